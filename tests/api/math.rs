//! The accuracy of the math functions that we define ourselves, against the host's double precision.

use crate::support::*;

unsafe extern "C" {
    safe fn erfc(x: f64) -> f64;
}

/// How many units in the last place `got` is from `exact`.
fn ulps(got: f32, exact: f64) -> f64 {
    if got == exact as f32 || (got.is_nan() && exact.is_nan()) {
        return 0.0;
    }
    (f64::from(got) - exact).abs() / (exact.abs().log2().floor().max(-126.0) - 23.0).exp2()
}

#[test]
fn exponentials_and_logarithms_stay_within_their_bounds() {
    let env = Env::new();
    let edges = [0.0, -0.0, 1.0, 1e-45, 88.72, 88.73, -87.4, -103.9, 9.5, 10.05, f32::INFINITY, f32::NEG_INFINITY];
    let every_size = (0..4096u32).map(|i| f32::from_bits(i.wrapping_mul(0x9e37_79b9)));
    let dense = (-2048..2048).flat_map(|i| [i as f32 * 0.0519, i as f32 * 0.00501]);
    let inputs: Vec<_> = edges.into_iter().chain([f32::NAN; 52]).chain(every_size).chain(dense).collect();
    let check = |name: &str, exact: fn(f64) -> f64, bound: f64| {
        let source = format!("kernel void k(global float *p) {{ p += get_global_id(0); *p = {name}(*p); }}");
        for (&x, got) in inputs.iter().zip(env.apply(env.build(source, ""), &inputs)) {
            let error = ulps(got, exact(x.into()));
            assert!(error <= bound, "{name}({x:e}) is {got:e}, which is {error} ulp off");
        }
    };
    check("exp", f64::exp, 3.0);
    check("erfc", |x| erfc(x), 16.0);
    check("log", f64::ln, 3.0);
    check("log2", f64::log2, 3.0);
    check("log10", f64::log10, 3.0);
}
