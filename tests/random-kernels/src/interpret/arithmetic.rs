//! Arithmetic on scalars, as the specification defines it.
//!
//! Operands and results are bit patterns. Integers are computed exactly in 128 bits, and then wrapped or saturated.
//! A result of `None` is unspecified.

use super::{Result, Undefined};
use crate::tree::{Atomic, Binary, Builtin, Comparison, Scalar};

fn real(ty: Scalar, bits: u64) -> f64 {
    if ty == Scalar::Float { f32::from_bits(bits as u32).into() } else { f64::from_bits(bits) }
}

/// Rounds to nearest. A device may flush a subnormal and choose a NaN's bits, so neither is specified.
///
/// A double has over twice the digits of a float, so a sum or a product of floats is right though it is rounded twice.
fn round(ty: Scalar, value: f64) -> Option<u64> {
    match ty {
        Scalar::Float => (value == 0.0 || (value as f32).is_normal()).then(|| (value as f32).to_bits().into()),
        _ => (value == 0.0 || value.is_normal()).then(|| value.to_bits()),
    }
}

fn saturate(ty: Scalar, value: i128) -> u64 {
    ty.wrap(value.clamp(ty.min(), ty.max()))
}

fn in_range(ty: Scalar, value: i128) -> Option<u64> {
    (ty.min()..=ty.max()).contains(&value).then(|| ty.wrap(value))
}

pub fn convert(from: Scalar, to: Scalar, bits: u64) -> Option<u64> {
    match (from.is_float(), to) {
        (true, Scalar::Float | Scalar::Double) => round(to, real(from, bits)),
        (true, _) => {
            Some(real(from, bits)).filter(|value| !value.is_nan()).and_then(|value| in_range(to, value as i128))
        }
        (false, Scalar::Float) => Some((from.integer(bits) as f32).to_bits().into()),
        (false, Scalar::Double) => Some((from.integer(bits) as f64).to_bits()),
        (false, _) => Some(to.wrap(from.integer(bits))),
    }
}

pub fn convert_saturated(from: Scalar, to: Scalar, bits: u64) -> u64 {
    saturate(to, if from.is_float() { real(from, bits) as i128 } else { from.integer(bits) })
}

pub fn binary(binary: Binary, ty: Scalar, a: Option<u64>, b: Option<u64>) -> Result<Option<u64>> {
    let can_overflow = ty.is_signed() && matches!(binary, Binary::Add | Binary::Sub | Binary::Mul | Binary::Shl);
    let (Some(a), Some(b)) = (a, b) else {
        return if can_overflow { Err(Undefined::SignedOverflow) } else { Ok(None) };
    };
    if ty.is_float() {
        return Ok(float_binary(binary, ty, real(ty, a), real(ty, b)));
    }
    let (x, y, shift) = (ty.integer(a), ty.integer(b), b % u64::from(ty.bits()));
    let exact = match binary {
        Binary::Div | Binary::Rem if y == 0 || x / y > ty.max() => return Ok(None),
        Binary::Add => x + y,
        Binary::Sub => x - y,
        Binary::Mul => x.wrapping_mul(y),
        Binary::Div => x / y,
        Binary::Rem => x % y,
        Binary::And => x & y,
        Binary::Or => x | y,
        Binary::Xor => x ^ y,
        Binary::Shl => x << shift,
        Binary::Shr => x >> shift,
    };
    if can_overflow && in_range(ty, exact).is_none() {
        Err(Undefined::SignedOverflow)
    } else {
        Ok(Some(ty.wrap(exact)))
    }
}

fn float_binary(binary: Binary, ty: Scalar, x: f64, y: f64) -> Option<u64> {
    match binary {
        Binary::Add => round(ty, x + y),
        Binary::Sub => round(ty, x - y),
        Binary::Mul => round(ty, x * y),
        // Only the quotient of doubles has to be correctly rounded.
        Binary::Div => round(ty, x / y).filter(|_| ty == Scalar::Double),
        _ => unreachable!("{binary:?} takes integers"),
    }
}

pub fn compare(comparison: Comparison, ty: Scalar, a: u64, b: u64) -> bool {
    use std::cmp::Ordering::{Equal, Less};
    let order =
        if ty.is_float() { real(ty, a).partial_cmp(&real(ty, b)) } else { Some(ty.integer(a).cmp(&ty.integer(b))) };
    match comparison {
        Comparison::Equal => order == Some(Equal),
        Comparison::NotEqual => order != Some(Equal),
        Comparison::Less => order == Some(Less),
        Comparison::LessOrEqual => matches!(order, Some(Less | Equal)),
    }
}

/// `ty` is the type of the operands.
pub fn builtin(builtin: Builtin, ty: Scalar, operands: &[u64]) -> Option<u64> {
    let integer = |position: usize| ty.integer(operands[position]);
    let float = |position: usize| real(ty, operands[position]);
    let (x, width) = (integer(0), ty.bits());
    let exact = match builtin {
        Builtin::Abs => x.abs(),
        Builtin::Clz => (operands[0].leading_zeros() - (64 - width)).into(),
        Builtin::Ctz => operands[0].trailing_zeros().min(width).into(),
        Builtin::Popcount => operands[0].count_ones().into(),
        Builtin::AbsDiff => (x - integer(1)).abs(),
        Builtin::Hadd => (x + integer(1)) >> 1,
        Builtin::Rhadd => (x + integer(1) + 1) >> 1,
        Builtin::Min => x.min(integer(1)),
        Builtin::Max => x.max(integer(1)),
        // A product of two `ulong`s may wrap into the sign of an `i128`, which leaves its 128 bits right.
        Builtin::MulHi => x.wrapping_mul(integer(1)) >> width,
        Builtin::Rotate => {
            let shifted = u128::from(operands[0]) << (operands[1] % u64::from(width));
            (shifted | shifted >> width) as i128
        }
        Builtin::Bitselect => x & !integer(2) | integer(1) & integer(2),
        Builtin::AddSat => return Some(saturate(ty, x + integer(1))),
        Builtin::SubSat => return Some(saturate(ty, x - integer(1))),
        Builtin::MadSat => return Some(saturate(ty, x.saturating_mul(integer(1)).saturating_add(integer(2)))),
        Builtin::Fabs => return round(ty, float(0).abs()),
        Builtin::Floor => return round(ty, float(0).floor()),
        Builtin::Rint => return round(ty, float(0).round_ties_even()),
        Builtin::Fma if ty == Scalar::Float => {
            return round(ty, (float(0) as f32).mul_add(float(1) as f32, float(2) as f32).into());
        }
        Builtin::Fma => return round(ty, float(0).mul_add(float(1), float(2))),
    };
    Some(ty.wrap(exact))
}

pub fn atomic(operation: Atomic, old: u32, operand: u32) -> u32 {
    match operation {
        Atomic::Add => old.wrapping_add(operand),
        Atomic::Sub => old.wrapping_sub(operand),
        Atomic::Inc => old.wrapping_add(1),
        Atomic::And => old & operand,
        Atomic::Or => old | operand,
        Atomic::Xor => old ^ operand,
        Atomic::Min => old.min(operand),
        Atomic::Max => old.max(operand),
        Atomic::Xchg => operand,
    }
}
