//! The accuracy of the math functions that we define ourselves, against the host's double precision.

use crate::support::*;

unsafe extern "C" {
    safe fn erf(x: f64) -> f64;
    safe fn erfc(x: f64) -> f64;
    safe fn tgamma(x: f64) -> f64;
}

/// How many units in the last place `got` is from `exact`.
fn ulps(got: f32, exact: f64) -> f64 {
    if got == exact as f32 || (got.is_nan() && exact.is_nan()) {
        return 0.0;
    }
    (f64::from(got) - exact).abs() / (exact.abs().log2().floor().max(-126.0) - 23.0).exp2()
}

fn floats() -> Vec<f32> {
    let edges = [0.0, -0.0, 1.0, 1e-45, 88.72, 88.73, -87.4, -103.9, 9.5, 10.05, f32::INFINITY, f32::NEG_INFINITY];
    let every_size = (0..4096u32).map(|i| f32::from_bits(i.wrapping_mul(0x9e37_79b9)));
    let dense =
        (-2048..2048).flat_map(|i| [0.0519, 0.00501, 64.1, std::f32::consts::FRAC_PI_2].map(|step| i as f32 * step));
    edges.into_iter().chain([f32::NAN; 52]).chain(every_size).chain(dense).collect()
}

fn in_place(env: Env, ty: &str, expression: &str) -> Handle {
    env.build(format!("kernel void k(global {ty} *p) {{ p += get_global_id(0); {expression}; }}"), "")
}

#[test]
fn functions_of_one_float_stay_within_their_bounds() {
    let (env, inputs) = (Env::new(), floats());
    let check = |name: &str, exact: fn(f64) -> f64, bound: f64| {
        for (&x, got) in inputs.iter().zip(env.apply(in_place(env, "float", &format!("*p = {name}(*p)")), &inputs)) {
            let error = ulps(got, exact(x.into()));
            assert!(error <= bound, "{name}({x:e}) is {got:e}, which is {error} ulp off");
        }
    };
    check("exp", f64::exp, 3.0);
    check("exp2", f64::exp2, 3.0);
    check("exp10", |x| 10f64.powf(x), 3.0);
    check("erfc", |x| erfc(x), 16.0);
    check("log", f64::ln, 3.0);
    check("log2", f64::log2, 3.0);
    check("log10", f64::log10, 3.0);
    check("tgamma", |x| tgamma(x), 16.0);
    check("sinh", f64::sinh, 4.0);
    check("cosh", f64::cosh, 4.0);
    check("sin", f64::sin, 4.0);
    check("cos", f64::cos, 4.0);
    check("tan", f64::tan, 5.0);
    check("asin", f64::asin, 4.0);
    check("acos", f64::acos, 4.0);
    check("atan", f64::atan, 5.0);
    check("tanh", f64::tanh, 5.0);
    check("erf", |x| erf(x), 16.0);
    check("cbrt", f64::cbrt, 2.0);
    check("log1p", f64::ln_1p, 2.0);
}

#[test]
fn native_exponentials_are_near_and_keep_their_limits() {
    let (env, inputs) = (Env::new(), floats());
    for (name, base) in [("exp", std::f64::consts::E), ("exp2", 2.0), ("exp10", 10.0)] {
        let results = env.apply(in_place(env, "float", &format!("*p = native_{name}(*p)")), &inputs);
        for (&x, got) in inputs.iter().zip(results) {
            let is_right = match base.powf(x.into()) {
                exact if exact.is_nan() => got.is_nan(),
                ..1e-37 => (0.0..1.1e-37).contains(&got),
                2e38.. => got > 1.9e38,
                exact => (f64::from(got) / exact - 1.0).abs() < 2e-5,
            };
            assert!(is_right, "native_{name}({x:e}) is {got:e}");
        }
    }
}

#[test]
fn powers_stay_within_their_bound() {
    let env = Env::new();
    let exponents = [0.0, 0.5, -1.0, 2.0, 3.0, -7.25, 127.0, 1e4, -1e30, f32::INFINITY, f32::NEG_INFINITY, f32::NAN];
    let pairs: Vec<_> = floats()
        .into_iter()
        .step_by(5)
        .chain([-0.0, -1.0, 1.0, 1.001])
        .flat_map(|x| exponents.map(|y| [x, y]))
        .collect();
    for (&[x, y], [got, _]) in pairs.iter().zip(env.apply(in_place(env, "float2", "p->x = pow(p->x, p->y)"), &pairs)) {
        // Rust's own function may not see that a NaN is a quiet one.
        let exact = f64::from(if x.is_nan() { f32::NAN } else { x }).powf(y.into());
        assert!(
            ulps(got, exact) <= 16.0 && (got != 0.0 || got.is_sign_negative() == exact.is_sign_negative()),
            "pow({x:e}, {y:e}) is {got:e}"
        );
    }
}

#[test]
fn whole_powers_stay_within_their_bound() {
    let env = Env::new();
    let exponents = [0, 1, 2, 3, 4, 5, -1, -2, -7, 100, (1 << 24) + 1, -(1 << 24) - 3, i32::MAX, i32::MIN];
    let near_one = [1.0, -1.0, 1.0 + f32::EPSILON, -1.0 - 3.0 * f32::EPSILON, -0.0];
    let bases = floats().into_iter().step_by(7).chain(near_one).map(|x| if x.is_nan() { f32::NAN } else { x });
    let inputs: Vec<_> = bases.flat_map(|x| exponents.map(|n| [f64::from(x), n.into()])).collect();
    let program = in_place(env, "double2", "*p = (double2)(pown((float)p->x, (int)p->y), pown(p->x, (int)p->y))");
    for (&[x, n], [narrow, wide]) in inputs.iter().zip(env.apply(program, &inputs)) {
        let exact = x.powf(n);
        let is_near = wide.to_bits().abs_diff(exact.to_bits()) <= 15 || wide.is_nan() && exact.is_nan();
        let has_sign = exact.is_nan() || narrow.is_sign_negative() == exact.is_sign_negative();
        assert!(ulps(narrow as f32, exact) <= 16.0 && has_sign && is_near, "pown({x:e}, {n}) is {narrow:e}, {wide:e}");
    }
}

#[test]
fn the_angle_of_a_point_is_right_in_every_quadrant_and_on_the_axes() {
    let env = Env::new();
    let sides = [0.0, 1.0, 0.99, 3.7, 1e-42, 3e38, f32::INFINITY, f32::NAN].map(|side| [side, -side]);
    let others = floats().into_iter().step_by(11).chain(sides.concat());
    let inputs: Vec<_> = others.flat_map(|y| sides.concat().into_iter().map(move |x| [y, x].map(f64::from))).collect();
    let program = in_place(env, "double2", "*p = (double2)(atan2((float)p->x, (float)p->y), atan2(p->x, p->y))");
    for (&[y, x], [narrow, wide]) in inputs.iter().zip(env.apply(program, &inputs)) {
        let exact = y.atan2(x);
        let is_near = wide.to_bits().abs_diff(exact.to_bits()) <= 5 || wide.is_nan() && exact.is_nan();
        let has_sign = exact.is_nan() || narrow.is_sign_negative() == exact.is_sign_negative();
        assert!(
            ulps(narrow as f32, exact) <= 6.0 && has_sign && is_near,
            "atan2({y:e}, {x:e}) is {narrow:e}, {wide:e}"
        );
    }
}

#[test]
fn a_hypotenuse_neither_overflows_nor_underflows() {
    let env = Env::new();
    let sides = [0.0, -1.0, 1e-45, 3e-23, 9e-16, 1.1e15, 2e19, 3e38, f32::NEG_INFINITY, f32::NAN];
    let inputs = floats().into_iter().step_by(3).map(|x| if x.is_nan() { f32::NAN } else { x });
    let pairs: Vec<_> = inputs.flat_map(|x| sides.into_iter().chain([0.7 * x]).map(move |y| [x, y])).collect();
    let results = env.apply(in_place(env, "float2", "p->x = hypot(p->x, p->y)"), &pairs);
    for (&[x, y], [got, _]) in pairs.iter().zip(results) {
        assert!(ulps(got, f64::hypot(x.into(), y.into())) <= 4.0, "hypot({x:e}, {y:e}) is {got:e}");
    }
}

#[test]
fn halves_round_away_from_zero_and_their_neighbours_do_not() {
    let env = Env::new();
    let halves = [0.5, 1.5, 2.5, 4194303.5, 8388607.5, 8388609.0, 2f64.powi(52) - 0.5, 2f64.powi(52) + 1.0, 0.0];
    let around = |x: f64| [x, x.next_down(), x.next_up(), (x as f32).next_down().into(), (x as f32).next_up().into()];
    let inputs: Vec<_> = halves.into_iter().flat_map(around).flat_map(|x| [[x; 2], [-x; 2]]).collect();
    let results = env.apply(in_place(env, "double2", "*p = (double2)(round((float)p->x), round(p->x))"), &inputs);
    for (&[x, _], got) in inputs.iter().zip(results) {
        assert_eq!(got.map(f64::to_bits), [(x as f32).round().into(), x.round()].map(f64::to_bits), "round({x:e})");
    }
}

#[test]
fn a_modulus_is_exact() {
    let env = Env::new();
    let divisors = [1.0, -0.1, 3.0, 0.0519, 1e-40, 7e30, 0.0, f32::INFINITY, f32::NAN];
    let pairs: Vec<_> = floats().into_iter().step_by(3).flat_map(|x| divisors.map(|y| [x, y])).collect();
    for (&[x, y], [got, _]) in pairs.iter().zip(env.apply(in_place(env, "float2", "p->x = fmod(p->x, p->y)"), &pairs)) {
        assert!(
            got.to_bits() == (x % y).to_bits() || got.is_nan() && (x % y).is_nan(),
            "fmod({x:e}, {y:e}) is {got:e}"
        );
    }
}

/// The host's functions are within one unit themselves.
#[test]
fn functions_of_one_double_stay_within_their_bounds() {
    let env = Env::new();
    let every_size = (0..4096u64).map(|i| f64::from_bits(i.wrapping_mul(0x9e37_79b9_7f4a_7c15)));
    let inputs: Vec<_> = floats()
        .into_iter()
        .map(|x| f64::from(x) * 7.01)
        .chain(every_size)
        .chain([5e-324, 709.78, 710.4, -745.1])
        .collect();
    for (name, exact) in [
        ("exp", f64::exp as fn(f64) -> f64),
        ("log", f64::ln),
        ("sinh", f64::sinh),
        ("cosh", f64::cosh),
        ("tanh", f64::tanh),
        ("sin", f64::sin),
        ("cos", f64::cos),
        ("asin", f64::asin),
        ("acos", f64::acos),
        ("atan", f64::atan),
        ("rsqrt", |x| x.sqrt().recip()),
    ] {
        for (&x, got) in inputs.iter().zip(env.apply(in_place(env, "double", &format!("*p = {name}(*p)")), &inputs)) {
            let is_near = got.to_bits().abs_diff(exact(x).to_bits()) <= 3 || got.is_nan() && exact(x).is_nan();
            assert!(is_near, "{name}({x:e}) is {got:e}");
        }
    }
}

#[test]
fn subnormals_huge_exponents_and_signed_zeros_are_kept() {
    let (env, tiny) = (Env::new(), f32::from_bits(7));
    let floats = "float x = *p; float results[] = {ldexp(x, 149), ldexp(1.5f, -149), fmod(x, as_float(4)), remainder(x, as_float(4)),
        remquo(x, as_float(2), (global int *)p), rootn(x, 1), sinpi(-3.0f), cospi(2.5f), tanpi(1.0f)}; for (int i = 0; i < 9; i++) p[i] = results[i]";
    let buffer = env.buffer(&[tiny; 9]);
    env.run(kernel_of(in_place(env, "float", floats)), &[Arg::Mem(buffer)], &[1], &[]);
    let negative = 1 << 31;
    assert_eq!(env.read::<u32>(buffer), [7f32.to_bits(), 2, 3, negative | 1, negative | 1, 7, negative, 0, negative]);

    let doubles = "double x = p->x; *p = (double8)(asinpi(x), atanpi(x), asin(x), atan(x), sinh(x), ldexp(p->y, -1074),
        ldexp(p->z, 2000), isnan(ldexp(p->w, 1 << 30)))";
    let [got] = env.apply(in_place(env, "double8", doubles), &[[-0.0, 1.5, 5e-324, f64::NAN, 0.0, 0.0, 0.0, 0.0]])[..]
    else {
        unreachable!()
    };
    assert_eq!(got.map(f64::to_bits), [-0.0, -0.0, -0.0, -0.0, -0.0, 1e-323, 2f64.powi(926), 1.0].map(f64::to_bits));

    let pairs = [[1e100, -1e100], [0.5, -1e300], [-2.0, -1073.0], [1.0000001, 7e9], [3.7, 500.3], [0.71, -2000.5]];
    for ([x, y], [got, _]) in
        pairs.into_iter().zip(env.apply(in_place(env, "double2", "p->x = pow(p->x, p->y)"), &pairs))
    {
        assert!(f64::to_bits(got).abs_diff(f64::powf(x, y).to_bits()) <= 8, "pow({x:e}, {y:e}) is {got:e}");
    }
}
