//! Expressions whose values are specified.

use super::scope::{ARRAY_WORDS, Input};
use super::{Generator, when};
use crate::tree::Builtin::*;
use crate::tree::Scalar::*;
use crate::tree::*;

/// One way to write an integer, given the type that is wanted and the depth of the operands. It may give another type.
type Form = fn(&mut Generator, Scalar, usize) -> Expr;

const INTEGER_BUILTINS: [Builtin; 18] = [
    Abs, Clz, Ctz, Popcount, AbsDiff, AddSat, SubSat, Hadd, Rhadd, Min, Max, MulHi, MulHi, Rotate, MadSat, MadSat,
    MadSat, Bitselect,
];

/// Computes in an unsigned type that C does not promote, since signed overflow is undefined.
pub fn wrapping(binary: Binary, a: &Expr, b: Expr) -> Expr {
    a.to(a.ty.scalar().promoted().unsigned()).binary(binary, b).to(a.ty.clone())
}

impl Generator {
    pub(super) fn word(&mut self) -> Expr {
        self.integer(UInt, 2)
    }

    /// A `uint` that is less than a limit.
    pub(super) fn below(&mut self, limit: impl Into<Expr>) -> Expr {
        self.integer(UInt, 1) % limit
    }

    pub(super) fn small(&mut self) -> Expr {
        self.random.usize(..9).into()
    }

    /// A `uint` that the whole group agrees on.
    pub(super) fn uniform(&mut self) -> Expr {
        let value = self.pick_from(|scope| &scope.uniforms);
        match self.random.u32(..4) {
            0 => value >> self.small(),
            1 => value + self.small(),
            _ => value,
        }
    }

    pub(super) fn integer(&mut self, ty: Scalar, depth: usize) -> Expr {
        if depth == 0 || self.chance(25) {
            return self.leaf(ty);
        }
        let (scope, features) = (&self.scope, self.features);
        let forms: &[(usize, Form)] = &[
            (8, Self::arithmetic),
            (3, Self::shift),
            (2, Self::division),
            (5, Self::integer_builtin),
            (1, Self::signed_arithmetic),
            (3, Self::conversion),
            (2, Self::conditional),
            (when(scope.input.is_some(), 5), Self::load),
            (when(!scope.owned.is_empty(), 3), |this, _, _| this.owned()),
            (when(!scope.arrays.is_empty(), 4), |this, _, _| this.element()),
            (when(!scope.records.is_empty(), 3), |this, _, _| this.field()),
            (when(features.vectors, 3), Self::lane),
            (when(features.floats, 5), Self::rounded),
        ];
        self.weighted(forms)(self, ty, depth - 1).to(ty)
    }

    fn leaf(&mut self, ty: Scalar) -> Expr {
        match self.random.u32(..10) {
            0..5 => self.pick_from(|scope| &scope.numbers).to(ty),
            5..7 => self.pick_from(|scope| &scope.inputs).to(ty),
            7 => self.uniform().to(ty),
            8 => Expr::integer(ty, self.random.i128(1..20)),
            _ => self.edge_literal(ty),
        }
    }

    fn edge_literal(&mut self, ty: Scalar) -> Expr {
        let power = 1 << self.random.u32(..ty.bits());
        Expr::integer(ty, self.pick(&[0, -1, ty.min(), ty.max(), power, power - 1]))
    }

    /// A value next to zero or to an end of its type's range, which the compiler cannot work out.
    fn edge(&mut self, ty: Scalar) -> Expr {
        let edge = self.pick(&[0, 0, 0, ty.min(), ty.max()]);
        wrapping(Binary::Add, &(self.leaf(UInt) % 3).to(ty), Expr::integer(ty, edge - 1))
    }

    fn arithmetic(&mut self, ty: Scalar, depth: usize) -> Expr {
        use Binary::*;
        let binary = self.pick(&[Add, Add, Sub, Mul, And, Or, Xor]);
        wrapping(binary, &self.integer(ty, depth), self.integer(ty, depth))
    }

    /// The operands are too narrow to overflow, so the compiler gets operators that it may assume do not.
    fn signed_arithmetic(&mut self, _: Scalar, depth: usize) -> Expr {
        let (narrow, wide) = self.pick(&[(Short, Int), (Int, Long)]);
        let binary = self.pick(&[Binary::Add, Binary::Sub, Binary::Mul]);
        self.integer(narrow, depth).to(wide).binary(binary, self.integer(narrow, depth))
    }

    /// OpenCL takes the count modulo the width, so any count is valid.
    fn shift(&mut self, ty: Scalar, depth: usize) -> Expr {
        let value = self.integer(ty, depth);
        let count = if self.chance(50) { self.random.usize(..70).into() } else { self.leaf(UInt) };
        if self.chance(50) { wrapping(Binary::Shl, &value, count) } else { value.to(ty.promoted()) >> count }
    }

    fn division(&mut self, ty: Scalar, depth: usize) -> Expr {
        let divisor = match self.random.u32(..3) {
            0 => Expr::integer(ty.promoted(), self.pick(&[3, 32, 1000, -7])),
            1 if !ty.is_signed() => self.integer(ty, depth).to(ty.promoted()).binary(Binary::Or, 1),
            _ => self.integer(UInt, depth) % 9 + 1,
        };
        let binary = self.pick(&[Binary::Div, Binary::Rem]);
        self.integer(ty, depth).to(ty.promoted()).binary(binary, divisor)
    }

    pub(super) fn integer_builtin(&mut self, _: Scalar, depth: usize) -> Expr {
        let (builtin, ty) = (self.pick(&INTEGER_BUILTINS), self.pick(&[&Scalar::INTEGERS[..], &[Int, Long]].concat()));
        let operand = |_| if self.chance(40) { self.edge(ty) } else { self.integer(ty, depth) };
        Expr::builtin(builtin, (0..builtin.arity()).map(operand).collect())
    }

    fn conversion(&mut self, ty: Scalar, depth: usize) -> Expr {
        let from = self.pick(&Scalar::INTEGERS);
        match self.random.u32(..4) {
            0 => Expr::new(ty, Operator::ConvertSaturated, [self.integer(from, depth)]),
            1 => self.integer(ULong, depth + 1) >> self.random.usize(20..40),
            _ => self.integer(from, depth + 1),
        }
    }

    fn conditional(&mut self, ty: Scalar, depth: usize) -> Expr {
        let condition = self.condition(depth);
        if self.chance(25) { condition } else { condition.choose(self.integer(ty, depth), self.integer(ty, depth)) }
    }

    /// A condition on which work-items may differ.
    pub(super) fn condition(&mut self, depth: usize) -> Expr {
        use Comparison::*;
        match self.random.u32(..10) {
            0 if depth > 0 => self.condition(depth - 1).and(self.condition(depth - 1)),
            1 if depth > 0 => self.condition(depth - 1).or(self.condition(depth - 1)),
            0..4 => self.integer(UInt, depth) & 1 << self.random.u32(..4),
            4 => (self.integer(UInt, depth) % 5).equals(0),
            5 => self.pick_from(|scope| &scope.inputs).less(self.random.usize(..70)),
            6 => self.uniform_condition(),
            _ => {
                let (ty, comparison) =
                    (self.pick(&[UInt, Int, Long, UChar]), self.pick(&[Less, LessOrEqual, NotEqual]));
                self.integer(ty, depth).compare(comparison, self.integer(ty, depth))
            }
        }
    }

    pub(super) fn uniform_condition(&mut self) -> Expr {
        if self.chance(70) { self.uniform() & 1 << self.random.u32(..3) } else { self.uniform().less(self.uniform()) }
    }

    /// Reads the input in one of the patterns that a vectoriser tells apart.
    fn load(&mut self, _: Scalar, depth: usize) -> Expr {
        let Input { words, id, items } = self.scope.input.clone().expect("the form is open only with an input");
        let index = match self.random.u32(..9) {
            0 => self.integer(UInt, depth) % items,
            1 => id * self.random.usize(2..5) + self.small(),
            2 => items - id,
            3 => id + self.uniform() % 512,
            4 => self.uniform() % 512,
            5 => id / 64,
            6 => {
                // The load would be far out of bounds in the work-items that skip it.
                let index = self.pick(&[self.scope.numbers[0].clone(), id - 3]);
                return index.less(items).choose(words.at(&index), 5.into());
            }
            _ => id + self.small(),
        };
        let element = self.pick(&[UInt, UInt, UInt, UChar, Short]);
        words.to(Type::from(element).pointer(Space::Global)).at(index)
    }

    pub(super) fn owned(&mut self) -> Expr {
        let place = self.pick_from(|scope| &scope.owned);
        self.perhaps_volatile(place)
    }

    pub(super) fn index(&mut self, length: usize) -> Expr {
        match self.random.u32(..4) {
            0 => self.random.usize(..length).into(),
            1 => self.uniform() % length,
            _ => self.leaf(UInt) % length,
        }
    }

    /// A place in an array, which may be reached through an integer or a pointer of another width.
    pub(super) fn element(&mut self) -> Expr {
        let array = self.pick_from(|scope| &scope.arrays);
        let first = array.at(0);
        match self.random.u32(..10) {
            0..4 if self.features.punning => {
                let ty = self.pick(&[UShort, Short, ULong, UChar]);
                first.address_as(ty).at(self.index(4 * ARRAY_WORDS / ty.size()))
            }
            4 => (first.address().to(ULong) + self.index(ARRAY_WORDS) * 4).to(first.address().ty).at(0),
            5 => array.at(self.index(ARRAY_WORDS)).volatile(),
            _ => array.at(self.index(ARRAY_WORDS)),
        }
    }

    pub(super) fn field(&mut self) -> Expr {
        let place = self.pick_from(|scope| &scope.records);
        let Type::Record(record) = place.ty else { unreachable!("the scope lists only records here") };
        let field = place.field(self.pick(&record.fields()).0);
        if let Type::Array(_, length) = field.ty { field.at(self.index(length)) } else { field }
    }

    fn lane(&mut self, ty: Scalar, depth: usize) -> Expr {
        if self.chance(30) {
            return self.vector(&Type::Vector(UChar, 4), depth + 1).reinterpret(UInt);
        }
        let vector = self.vector(&Type::Vector(ty, 4), depth);
        Expr::new(ty, Operator::Swizzle(vec![self.random.usize(..4)]), [vector])
    }

    pub(super) fn vector(&mut self, ty: &Type, depth: usize) -> Expr {
        let lanes = ty.size() / ty.scalar().size();
        let unsigned = ty.with_scalar(ty.scalar().unsigned());
        match self.random.u32(..8) {
            0..3 if depth > 0 => {
                let binary = self.pick(&[Binary::Add, Binary::Mul, Binary::Xor, Binary::Shl, Binary::Shr]);
                self.vector(&unsigned, depth - 1).binary(binary, self.vector(&unsigned, depth - 1)).to(ty.clone())
            }
            3 | 4 if depth > 0 => {
                let builtin = self.pick(&INTEGER_BUILTINS);
                Expr::builtin(builtin, (0..builtin.arity()).map(|_| self.vector(ty, depth - 1)).collect())
                    .to(ty.clone())
            }
            0 | 5 if let Some(Input { words, id, .. }) = self.scope.input.clone() => {
                let loaded = words.at(id * self.random.usize(1..5)).unaligned(lanes);
                let saturates = self.chance(30);
                if saturates {
                    Expr::new(ty.clone(), Operator::ConvertSaturated, [loaded])
                } else {
                    loaded.to(ty.clone())
                }
            }
            0..7 if !self.scope.vectors.is_empty() => {
                let from = self.pick_from(|scope| &scope.vectors);
                let order = (0..lanes).map(|_| self.random.usize(..from.ty.size() / from.ty.scalar().size())).collect();
                Expr::new(Type::Vector(from.ty.scalar(), lanes), Operator::Swizzle(order), [from]).to(ty.clone())
            }
            _ => {
                Expr::new(ty.clone(), Operator::Compose, (0..lanes).map(|_| self.leaf(ty.scalar())).collect::<Vec<_>>())
            }
        }
    }

    /// An integer that is made of a float.
    fn rounded(&mut self, ty: Scalar, _: usize) -> Expr {
        let from = self.pick(&[Float, Float, Double]);
        let value = self.real(from, 2);
        match self.random.u32(..4) {
            0 => Expr::new(ty, Operator::ConvertSaturated, [value]),
            1 => value.less(self.real(from, 1)),
            _ => value.reinterpret(from.unsigned()),
        }
    }

    /// Uses only correctly rounded operations. Up to a depth of two, nothing overflows or becomes subnormal.
    pub(super) fn real(&mut self, ty: Scalar, depth: usize) -> Expr {
        let literal = |value: f32| Expr::new(Float, Operator::Literal(value.to_bits().into()), []).to(ty);
        if depth == 0 {
            let from = self.pick(&[Int, Int, Short, UChar]);
            return if self.chance(30) { literal(self.pick(&[0.37, 1.5, 1e-3])) } else { self.leaf(from).to(ty) };
        }
        match self.random.u32(..8) {
            0 if ty == Double => {
                self.real(ty, depth - 1) / (Expr::builtin(Fabs, vec![self.real(ty, 0)]) + literal(1.5))
            }
            0..3 => {
                let builtin = self.pick(&[Fabs, Floor, Rint, Fma, Fma]);
                Expr::builtin(builtin, (0..builtin.arity()).map(|_| self.real(ty, depth - 1)).collect())
            }
            _ => {
                let binary = self.pick(&[Binary::Add, Binary::Sub, Binary::Mul, Binary::Mul]);
                self.real(ty, depth - 1).binary(binary, self.real(ty, depth - 1))
            }
        }
    }
}
