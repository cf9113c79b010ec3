//! Every integer built-in and conversion at the edges of every type, against arithmetic in 128 bits.

use crate::support::{Arg::*, *};

#[derive(Clone, Copy)]
struct Integer {
    name: &'static str,
    bits: u32,
    is_signed: bool,
}

fn integers() -> impl Iterator<Item = Integer> {
    let names = ["char", "uchar", "short", "ushort", "int", "uint", "long", "ulong"];
    (0..).zip(names).map(|(index, name)| Integer { name, bits: 8 << (index / 2), is_signed: index % 2 == 0 })
}

impl Integer {
    fn least(self) -> i128 {
        if self.is_signed { -1 << (self.bits - 1) } else { 0 }
    }

    fn most(self) -> i128 {
        self.least() + (1 << self.bits) - 1
    }

    fn wrap(self, value: i128) -> i128 {
        value.wrapping_sub(self.least()).rem_euclid(1 << self.bits) + self.least()
    }

    fn saturate(self, value: i128) -> i128 {
        value.clamp(self.least(), self.most())
    }

    fn pattern(self, value: i128) -> u64 {
        value.rem_euclid(1 << self.bits) as u64
    }

    /// The product of two `ulong` needs all 128 bits.
    fn high_product(self, a: i128, b: i128) -> i128 {
        if self.is_signed { (a * b) >> self.bits } else { ((a as u128 * b as u128) >> self.bits) as i128 }
    }

    /// Around zero, the ends of the type, and the powers of two at which products and halves carry.
    fn edges(self) -> Vec<i128> {
        let centres = [0, 1 << (self.bits / 2), -1 << (self.bits / 2), 1 << (self.bits - 2), 1 << (self.bits - 1)];
        let near = centres.into_iter().flat_map(|centre| [centre - 1, centre, centre + 1]);
        near.chain([-3, 9, self.bits.into(), 0x5a3c_96e1_d2b4_78f1]).map(|value| self.wrap(value)).collect()
    }
}

/// Evaluates expressions of `a`, `b` and `c` for each row of operands, as scalars and in vectors. Operands and results
/// travel as `ulong`, and `load` makes an operand of such an `x`. In any of these, `$` stands for the vector's width.
fn check(ty: &str, load: &str, rows: &[[u64; 3]], cases: &[(String, Vec<Option<u64>>)]) {
    let env = Env::new();
    // Whole vectors of any width.
    let count = rows.len().next_multiple_of(48);
    let columns: Vec<_> = (0..3 * count).map(|at| rows[at % count % rows.len()][at / count]).collect();
    for width in [1, 3, 16] {
        let n = if width == 1 { String::new() } else { width.to_string() };
        let mut source = format!(
            "#pragma OPENCL EXTENSION cl_khr_fp16 : enable
            #define vload(at, p) (p)[at]
            #define vstore(x, at, p) (p)[at] = x
            #define LOAD(x) {load}
            kernel void k(global const ulong *in, global ulong *out) {{ size_t i = get_global_id(0);\n"
        );
        for (index, name) in ["a", "b", "c"].into_iter().enumerate() {
            source += &format!("{ty}$ {name} = LOAD(vload$(i, in + {}));\n", index * count);
        }
        for (index, (expression, _)) in cases.iter().enumerate() {
            source += &format!("vstore$(convert_ulong$({expression}), i, out + {});\n", index * count);
        }
        let out = env.buffer(&vec![0u64; cases.len() * count]);
        let kernel = kernel_of(env.build_here(source.replace('$', &n) + "}", "-cl-std=CL3.0"));
        env.run(kernel, &[Mem(env.buffer(&columns)), Mem(out)], &[count / width], &[]);
        for ((expression, expected), found) in cases.iter().zip(env.read::<u64>(out).chunks(count)) {
            for ((row, expected), &found) in rows.iter().zip(expected).zip(found) {
                assert!(
                    expected.is_none_or(|value| value == found),
                    "{expression} of {ty}{n} {row:x?} gives {found:x}, not {expected:x?}"
                );
            }
        }
    }
}

type Model = fn(Integer, [i128; 3]) -> Option<i128>;

/// `None` where OpenCL leaves the result open. `abs` and `abs_diff` give an unsigned type.
const FUNCTIONS: [(&str, Model); 19] = [
    ("abs(a)", |_, [a, ..]| Some(a.abs())),
    ("abs_diff(a, b)", |_, [a, b, _]| Some((a - b).abs())),
    ("add_sat(a, b)", |ty, [a, b, _]| Some(ty.saturate(a + b))),
    ("sub_sat(a, b)", |ty, [a, b, _]| Some(ty.saturate(a - b))),
    ("hadd(a, b)", |_, [a, b, _]| Some((a + b) >> 1)),
    ("rhadd(a, b)", |_, [a, b, _]| Some((a + b + 1) >> 1)),
    ("clamp(a, b, c)", |_, [a, b, c]| (b <= c).then(|| a.clamp(b, c))),
    ("min(a, b)", |_, [a, b, _]| Some(a.min(b))),
    ("max(a, b)", |_, [a, b, _]| Some(a.max(b))),
    ("clz(a)", |ty, [a, ..]| Some((ty.pattern(a).leading_zeros() + ty.bits - 64).into())),
    ("ctz(a)", |ty, [a, ..]| Some(a.trailing_zeros().min(ty.bits).into())),
    ("popcount(a)", |ty, [a, ..]| Some(ty.pattern(a).count_ones().into())),
    ("bit_reverse(a)", |ty, [a, ..]| Some(ty.wrap((ty.pattern(a).reverse_bits() >> (64 - ty.bits)).into()))),
    ("mul_hi(a, b)", |ty, [a, b, _]| Some(ty.high_product(a, b))),
    ("mad_hi(a, b, c)", |ty, [a, b, c]| Some(ty.wrap(ty.high_product(a, b) + c))),
    ("mad_sat(a, b, c)", |ty, [a, b, c]| Some(ty.saturate(a.saturating_mul(b).saturating_add(c)))),
    ("bitselect(a, b, c)", |_, [a, b, c]| Some(a & !c | b & c)),
    ("rotate(a, b)", |ty, [a, b, _]| {
        let shifted = u128::from(ty.pattern(a)) << b.rem_euclid(ty.bits.into());
        Some(ty.wrap((shifted | shifted >> ty.bits) as i128))
    }),
    ("a / b", |ty, [a, b, _]| a.checked_div(b).filter(|&quotient| quotient <= ty.most())),
];

#[test]
fn integer_functions_are_exact() {
    for ty in integers() {
        let mut edges = ty.edges();
        edges.extend(
            [(1 << 23) - 1, -1 << 23, (1 << 24) - 1].map(|value| ty.wrap(value)).iter().filter(|_| ty.bits == 32),
        );
        let pairs = edges.iter().flat_map(|&a| edges.iter().map(move |&b| [a, b]));
        let rows: Vec<_> = pairs.flat_map(|[a, b]| edges.iter().map(move |&c| [a, b, c])).collect();
        let case = |expression: &str, model: &dyn Fn([i128; 3]) -> Option<i128>| {
            (expression.to_owned(), rows.iter().map(|&row| model(row).map(|value| value as u64)).collect())
        };
        let mut cases: Vec<_> = FUNCTIONS.iter().map(|(name, model)| case(name, &|row| model(ty, row))).collect();
        if ty.bits < 64 {
            let expression = format!("upsample(a, as_u{}$(b))", ty.name.trim_start_matches('u'));
            cases.push(case(&expression, &|[a, b, _]| Some(a << ty.bits | i128::from(ty.pattern(b)))));
        }
        if ty.bits == 32 {
            let fit = |a, b| [a, b].iter().all(|&value| Integer { bits: 24, ..ty }.wrap(value) == value);
            cases.push(case("mul24(a, b)", &|[a, b, _]| fit(a, b).then(|| ty.wrap(a * b))));
            cases.push(case("mad24(a, b, c)", &|[a, b, c]| fit(a, b).then(|| ty.wrap(a * b + c))));
        }
        let rows: Vec<_> = rows.iter().map(|row| row.map(|value| value as u64)).collect();
        check(ty.name, &format!("convert_{}$(x)", ty.name), &rows, &cases);
    }
}

const MODES: [&str; 4] = ["_rte", "_rtz", "_rtp", "_rtn"];

/// A floating-point type's name, the unsigned type of its size, the bits of its significand, and its largest number.
const FLOATS: [(&str, &str, u32, f64); 3] =
    [("half", "ushort", 11, 65504.0), ("float", "uint", 24, f32::MAX as f64), ("double", "ulong", 53, f64::MAX)];

/// Around each power of two, with the ties of each floating-point type.
fn near_powers_of_two() -> impl Iterator<Item = i128> {
    let around = |power: u32| {
        let halves = FLOATS.map(|(_, _, digits, _)| 1i128 << power >> digits);
        let steps =
            halves.into_iter().flat_map(|half| [half, half + 1, 3 * half, 3 * half - 1, -half / 2, -half / 2 - 1]);
        steps.chain([-1, 0, 1]).map(move |step| (1 << power) + step)
    };
    [0, 7, 8, 11, 15, 16, 24, 30, 31, 32, 53, 62, 63, 64].into_iter().flat_map(around).flat_map(|value| [value, -value])
}

/// The number with so many significant bits that an integer rounds to.
fn rounded(value: i128, digits: u32, mode: &str) -> i128 {
    let step = 1i128 << (128 - value.abs().leading_zeros()).saturating_sub(digits);
    let (below, rest) = (value - value.rem_euclid(step), value.rem_euclid(step));
    let goes_up = match mode {
        "_rte" => 2 * rest > step || 2 * rest == step && below / step % 2 != 0,
        "_rtz" => value < 0,
        mode => mode == "_rtp",
    };
    if goes_up && rest != 0 { below + step } else { below }
}

fn bits_of(name: &str, value: f64) -> u64 {
    match name {
        "half" => half::f16::from_f64(value).to_bits().into(),
        "float" => (value as f32).to_bits().into(),
        _ => value.to_bits(),
    }
}

#[test]
fn integers_convert_to_every_type_in_every_mode() {
    for ty in integers() {
        let values: Vec<_> = near_powers_of_two().map(|value| ty.wrap(value)).collect();
        let case =
            |expression, model: &dyn Fn(i128) -> u64| (expression, values.iter().map(|&a| Some(model(a))).collect());
        let mut cases = Vec::new();
        for to in integers() {
            cases.push(case(format!("convert_{}$(a)", to.name), &|a| to.wrap(a) as u64));
            for mode in ["", "_rtn"] {
                cases.push(case(format!("convert_{}$_sat{mode}(a)", to.name), &|a| to.saturate(a) as u64));
            }
        }
        for ((name, unsigned, digits, most), mode) in FLOATS.into_iter().flat_map(|to| MODES.map(|mode| (to, mode))) {
            let model = |a: i128| {
                // Past the largest number, only rounding towards zero stays finite.
                let stays_finite = mode == "_rtz" || mode == if a < 0 { "_rtp" } else { "_rtn" };
                let value = rounded(a, digits, mode) as f64;
                bits_of(name, if stays_finite { value.clamp(-most, most) } else { value })
            };
            cases.push(case(format!("as_{unsigned}$(convert_{name}${mode}(a))"), &model));
        }
        let rows: Vec<_> = values.iter().map(|&value| [value as u64; 3]).collect();
        check(ty.name, &format!("convert_{}$(x)", ty.name), &rows, &cases);
    }
}

#[test]
fn floats_convert_to_every_integer_type_in_every_mode() {
    let whole = near_powers_of_two().map(|value| value as f64);
    let candidates = whole.flat_map(|value| [value, value - 0.5, value + 0.25]);
    let candidates: Vec<_> =
        candidates.chain([f64::NAN, f64::INFINITY, f64::NEG_INFINITY, 1e-7, -1e-7, 1e300]).collect();
    for (name, unsigned, ..) in FLOATS {
        let rows: Vec<_> = candidates.iter().map(|&value| [bits_of(name, value); 3]).collect();
        let value_of = |&[bits, ..]: &[u64; 3]| match name {
            "half" => half::f16::from_bits(bits as u16).to_f64(),
            "float" => f32::from_bits(bits as u32).into(),
            _ => f64::from_bits(bits),
        };
        let mut cases = Vec::new();
        let roundings = MODES.into_iter().zip([f64::round_ties_even, f64::trunc, f64::ceil, f64::floor]);
        for (to, (mode, round)) in roundings.flat_map(|rounding| integers().map(move |to| (to, rounding))) {
            let whole = || rows.iter().map(value_of).map(round);
            let exact =
                whole().map(|x| (!x.is_nan() && to.saturate(x as i128) == x as i128).then_some(x as i128 as u64));
            cases.push((format!("convert_{}${mode}(a)", to.name), exact.collect()));
            let saturated = whole().map(|x| Some(to.saturate(x as i128) as u64));
            cases.push((format!("convert_{}$_sat{mode}(a)", to.name), saturated.collect()));
        }
        check(name, &format!("as_{name}$(convert_{unsigned}$(x))"), &rows, &cases);
    }
}
