//! How a value differs between the work-items that run together, and what each operation makes of that.

use crate::compiler::llvm::{Class, Compare, Editor, Opcode, Value};

/// Alignment beyond this many bits is of no use, and a bound keeps the fixed point near.
const MOST_ZEROS: u32 = 10;

/// From lane to lane of one row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spread {
    Same,
    /// Each lane has `stride` more than the one before, as far as the low `bits` go. An extension of what may have
    /// wrapped leaves fewer bits than the type has. With none, the stride is a guess that is worth testing.
    Strided {
        stride: i64,
        bits: u32,
    },
    Varying,
}

impl Spread {
    pub fn stride(self) -> Option<i64> {
        if let Self::Strided { stride, .. } = self { Some(stride) } else { None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    pub spread: Spread,
    /// Whether the rows may differ.
    pub by_row: bool,
    /// How many low bits are zero in a row's first lane.
    pub zeros: u32,
}

impl Shape {
    pub const UNIFORM: Self = Self { spread: Spread::Same, by_row: false, zeros: 0 };
    pub const VARYING: Self = Self { spread: Spread::Varying, by_row: true, zeros: 0 };

    pub fn of_constant(value: Value<'_>) -> Self {
        Self { zeros: value.as_integer().map_or(0, |value| value.trailing_zeros().min(MOST_ZEROS)), ..Self::UNIFORM }
    }

    pub fn is_uniform(self) -> bool {
        self.spread == Spread::Same && !self.by_row
    }

    /// Whether the first lane tells all the others, for a type of this size.
    pub fn is_exact(self, width: u32) -> bool {
        match self.spread {
            Spread::Same => true,
            Spread::Strided { bits, .. } => bits >= width,
            Spread::Varying => false,
        }
    }

    /// Whether the lanes of a row count up from a multiple of their number.
    pub fn counts_lanes(self, width: u32, lanes: u32) -> bool {
        Line::of(self, width).is_some_and(|line| line.stride == 1 && line.low_bits(lanes).is_some())
    }

    /// What holds for both.
    pub fn meet(self, other: Self) -> Self {
        use Spread::*;
        let spread = match (self.spread, other.spread) {
            (Same, Same) => Same,
            (Strided { stride, bits }, Strided { stride: same, bits: other }) if stride == same => {
                Strided { stride, bits: bits.min(other) }
            }
            (Same, Strided { stride, .. }) | (Strided { stride, .. }, Same) => Strided { stride, bits: 0 },
            _ => Varying,
        };
        Self { spread, by_row: self.by_row || other.by_row, zeros: self.zeros.min(other.zeros) }
    }

    /// What is left if each lane may have this value or some other.
    pub fn doubted(self) -> Self {
        let spread = match self.spread {
            Spread::Strided { stride, .. } => Spread::Strided { stride, bits: 0 },
            _ => Spread::Varying,
        };
        Self { spread, zeros: 0, ..self }
    }
}

/// The lanes of an integer or a pointer of `width` bits, as an arithmetic progression.
#[derive(Clone, Copy)]
struct Line {
    stride: i64,
    bits: u32,
    zeros: u32,
    width: u32,
}

impl Line {
    fn of(shape: Shape, width: u32) -> Option<Self> {
        let (stride, bits) = match shape.spread {
            Spread::Same => (0, width),
            Spread::Strided { stride, bits } => (stride, bits),
            Spread::Varying => return None,
        };
        (1..=64).contains(&width).then_some(Self { stride, bits, zeros: shape.zeros.min(bits), width })
    }

    fn shape(self, by_row: bool) -> Shape {
        let (spare, bits) = (64 - self.width, self.bits.min(self.width));
        let stride = self.stride << spare >> spare;
        let spread = if stride == 0 && bits == self.width { Spread::Same } else { Spread::Strided { stride, bits } };
        Shape { spread, by_row, zeros: self.zeros.min(bits).min(MOST_ZEROS) }
    }

    fn is_exact(self) -> bool {
        self.bits >= self.width
    }

    fn plus(self, other: Self) -> Self {
        let (bits, zeros) = (self.bits.min(other.bits), self.zeros.min(other.zeros));
        Self { stride: self.stride.wrapping_add(other.stride), bits, zeros, ..self }
    }

    fn times(self, factor: i64) -> Self {
        let more = factor.trailing_zeros();
        Self { stride: self.stride.wrapping_mul(factor), bits: self.bits + more, zeros: self.zeros + more, ..self }
    }

    fn guess(self, stride: i64) -> Self {
        Self { stride, bits: 0, zeros: 0, ..self }
    }

    /// How many low bits differ between lanes, if they start as zeros and so never carry into the rest.
    fn low_bits(self, lanes: u32) -> Option<u32> {
        let span = u64::try_from(self.stride).ok()?.checked_mul(u64::from(lanes) - 1)?;
        let low = 64 - span.leading_zeros();
        (self.is_exact() && low <= self.zeros && low < self.width).then_some(low)
    }

    fn resized(self, width: u32, lanes: u32) -> Self {
        Self { width, bits: if self.low_bits(lanes).is_some() { width } else { self.bits.min(self.width) }, ..self }
    }

    /// Whether a row is likely to lie between two multiples of `period`.
    fn is_within(self, period: u64, lanes: u32) -> bool {
        self.stride.unsigned_abs().saturating_mul(lanes.into()) <= period
    }

    fn shifted_right(self, count: u32, lanes: u32) -> Option<Self> {
        let (low, zeros) = (self.low_bits(lanes), self.zeros.saturating_sub(count));
        if low.is_some_and(|low| low <= count) {
            Some(Self { stride: 0, zeros, ..self })
        } else if self.stride.trailing_zeros() >= count {
            let bits = if low.is_some() { self.width } else { self.bits.saturating_sub(count) };
            Some(Self { stride: self.stride >> count, bits, zeros, ..self })
        } else {
            self.is_within(1 << count, lanes).then(|| self.guess(0))
        }
    }

    fn masked(self, mask: u64, lanes: u32) -> Option<Self> {
        let (cleared, zeros) = (mask.trailing_zeros(), self.zeros.max(mask.trailing_zeros()));
        // The bits below the stride's lowest are the same in all lanes, kept or not.
        let kept = (mask | ((1 << self.stride.trailing_zeros().min(63)) - 1)).trailing_ones();
        match self.low_bits(lanes) {
            Some(low) if cleared >= low => Some(Self { stride: 0, zeros, ..self }),
            Some(low) if kept >= low => Some(Self { zeros, ..self }),
            _ if self.is_within(1 << kept.min(63), lanes) => Some(Self { bits: self.bits.min(kept), ..self }),
            _ => self.is_within(1 << cleared.min(63), lanes).then(|| self.guess(0)),
        }
    }
}

/// The shape of an instruction's result, if it depends on its operands alone.
pub fn of_pure<'c>(module: &Editor<'c>, value: Value<'c>, lanes: u32, shape: impl Fn(Value<'c>) -> Shape) -> Shape {
    let (mut by_row, mut is_same) = (false, true);
    for operand in value.operands().map(&shape) {
        by_row |= operand.by_row;
        is_same &= operand.spread == Spread::Same;
    }
    let is_number = matches!(value.ty().class(), Class::Integer(..=64) | Class::Pointer { .. });
    match is_number.then(|| line(module, value, lanes, &shape)).flatten().map(|line| line.shape(by_row)) {
        Some(found) if is_same => Shape { spread: Spread::Same, ..found },
        Some(found) if value.ty().bits() > 1 || found.spread == Spread::Same => found,
        _ => Shape { spread: if is_same { Spread::Same } else { Spread::Varying }, by_row, zeros: 0 },
    }
}

fn line<'c>(module: &Editor<'c>, value: Value<'c>, lanes: u32, shape: &impl Fn(Value<'c>) -> Shape) -> Option<Line> {
    use Opcode::*;
    let width = value.ty().bits();
    let of = |value: Value<'c>| Line::of(shape(value), value.ty().bits()).filter(|_| value.ty().element().is_none());
    let operand = |index| of(value.operand(index));
    let constant = || value.operand(1).as_signed();
    let count = || value.operand(1).as_integer().filter(|&count| count < width.into()).map(|count| count as u32);
    // For an operation that mostly passes one of two values on.
    let either = |one: Line, other: Line| match (one.stride, other.stride) {
        (stride, 0) | (0, stride) => Some(one.guess(stride)),
        (stride, same) => (stride == same).then(|| one.guess(stride)),
    };
    match value.operation()? {
        LLVMAdd => Some(operand(0)?.plus(operand(1)?)),
        LLVMSub => Some(operand(0)?.plus(operand(1)?.times(-1))),
        LLVMXor if constant() == Some(-1) => Some(Line { zeros: 0, ..operand(0)?.times(-1) }),
        LLVMMul if constant().is_some() => Some(operand(0)?.times(constant()?)),
        LLVMShl if count().is_some() => Some(operand(0)?.times(1 << count()?)),
        LLVMMul | LLVMShl => {
            let (left, right) = (operand(0)?, operand(1)?);
            let zeros = left.zeros + if value.is(LLVMMul) { right.zeros } else { 0 };
            let is_same = left.is_exact() && right.is_exact();
            (left.stride == 0 && right.stride == 0)
                .then(|| if is_same { Line { zeros, ..left } } else { left.guess(0) })
        }
        LLVMLShr | LLVMAShr if count().is_some() => operand(0)?.shifted_right(count()?, lanes),
        LLVMAnd if constant().is_some() => operand(0)?.masked(constant()? as u64, lanes),
        LLVMOr | LLVMXor | LLVMUDiv | LLVMSDiv | LLVMURem | LLVMSRem
            if constant().is_some_and(|by| operand(0).is_some_and(|row| !row.is_within(by.unsigned_abs(), lanes))) =>
        {
            None
        }
        LLVMLShr | LLVMAShr | LLVMUDiv | LLVMSDiv => (operand(1)?.stride == 0).then_some(operand(0)?.guess(0)),
        LLVMAnd | LLVMOr | LLVMXor | LLVMURem | LLVMSRem => either(operand(0)?, operand(1)?),
        LLVMTrunc | LLVMZExt | LLVMSExt => Some(operand(0)?.resized(width, lanes)),
        LLVMPtrToInt | LLVMIntToPtr | LLVMAddrSpaceCast | LLVMFreeze => operand(0).filter(|line| line.width == width),
        LLVMGetElementPtr => {
            let mut terms = module.offset_of(value).terms.into_iter();
            let add = |sum: Line, (index, factor)| Some(sum.plus(of(index)?.resized(64, lanes).times(factor)));
            terms.try_fold(Line { zeros: 0, ..operand(0)? }, add)
        }
        LLVMSelect if shape(value.operand(0)).spread == Spread::Same => {
            Line::of(shape(value.operand(1)).meet(shape(value.operand(2))), width)
        }
        LLVMSelect => either(operand(1)?, operand(2)?),
        LLVMICmp => {
            // All lanes of an aligned row lie on one side of an aligned bound.
            let (row, bound) = (operand(0)?, operand(1).filter(|bound| bound.stride == 0 && bound.is_exact())?);
            let zeros = match value.predicate() {
                Compare::LLVMIntULT | Compare::LLVMIntSLT | Compare::LLVMIntUGE | Compare::LLVMIntSGE => bound.zeros,
                Compare::LLVMIntUGT | Compare::LLVMIntSGT => constant()?.trailing_ones(),
                _ => return None,
            };
            (row.low_bits(lanes)? <= zeros).then_some(Line { stride: 0, bits: 1, zeros: 0, width })
        }
        LLVMCall if matches!(&*value.intrinsic()?, "smin" | "smax" | "umin" | "umax") => {
            either(operand(0)?, operand(1)?)
        }
        _ => None,
    }
}
