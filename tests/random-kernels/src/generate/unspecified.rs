//! Values that OpenCL leaves unspecified and that LLVM would take for undefined behaviour. They are computed, stored
//! and branched on, but never decide a result that is compared.

use super::Generator;
use crate::tree::Scalar::{Float, Int, Long, UInt, ULong};
use crate::tree::*;

impl Generator {
    pub(super) fn unspecified(&mut self) -> Block {
        self.one_of(&[
            (4, Self::divisor_tested_afterwards),
            (3, Self::branch_on_anything),
            (2, Self::lookup_of_anything),
            (2, Self::set_only_where_used),
            (1, |this| vec![this.pick_from(|scope| &scope.sinks).set(this.anything())]),
        ])
    }

    /// A divisor that is often zero or minus one.
    fn risky_divisor(&mut self, ty: Scalar) -> Expr {
        match self.random.u32(..5) {
            0 | 1 if let Some(zero) = &self.scope.zero => zero.to(ty),
            2 => (self.below(3).to(Int) - 1).to(ty),
            _ => (self.integer(UInt, 0) & 3).to(ty),
        }
    }

    fn risky_quotient(&mut self, divisor: Expr) -> Expr {
        let ty = divisor.ty.scalar();
        let dividend = if self.chance(20) { Expr::integer(ty, ty.min()) } else { self.integer(ty, 1) };
        dividend.binary(self.pick(&[Binary::Div, Binary::Rem]), divisor)
    }

    /// A `uint` that may be unspecified.
    pub(super) fn anything(&mut self) -> Expr {
        let ty = self.pick(&[UInt, Int, Int, Long, ULong]);
        let value = match self.random.u32(..8) {
            0 => (self.real(Float, 1) * self.real(Float, 1)).to(ty),
            1 => self.fresh("unset", ty),
            2 => self.pick_from(|scope| &scope.sinks),
            _ => {
                let divisor = self.risky_divisor(ty);
                self.risky_quotient(divisor)
            }
        };
        if self.chance(25) { value.to(UInt) + self.integer(UInt, 0) } else { value.to(UInt) }
    }

    fn divisor_tested_afterwards(&mut self) -> Block {
        let ty = self.pick(&[UInt, Int, Int, Long, ULong]);
        let (divisor, quotient) = (self.fresh("divisor", ty), self.fresh("quotient", ty));
        let mut block = vec![divisor.set(self.risky_divisor(ty)), quotient.set(self.risky_quotient(divisor.clone()))];
        if self.chance(70) {
            block.push(self.pick_from(|scope| &scope.sinks).set(&quotient));
        }
        let is_risky = if ty.is_signed() {
            divisor.equals(0).or(divisor.equals(Expr::integer(ty, -1)))
        } else {
            divisor.equals(0)
        };
        block.push(match self.chance(50) {
            true => self.mix(is_risky.choose(Expr::integer(ty, 77), quotient)),
            false => {
                Statement::If { condition: is_risky, then: vec![self.mix(77)], otherwise: vec![self.mix(quotient)] }
            }
        });
        block
    }

    /// The arms differ, so that the compiler keeps the branch, but they touch only the sinks.
    fn branch_on_anything(&mut self) -> Block {
        let condition = (self.anything() & 3).equals(0);
        let [one, other] = [(); 2].map(|()| self.pick_from(|scope| &scope.sinks));
        let count = match other.space() {
            Space::Global => {
                Statement::Atomic { operation: Atomic::Inc, place: other, operand: 0.into(), result: None }
            }
            _ => other.set(&other + 1),
        };
        vec![Statement::If { condition, then: vec![one.set(self.integer(UInt, 1))], otherwise: vec![count] }]
    }

    /// Any index gives the same value, as long as the compiler keeps the mask that holds it within the table.
    fn lookup_of_anything(&mut self) -> Block {
        let id = self.id();
        let table = Variable::new(id, &format!("table{id}"), Type::from(UInt).array(4));
        let space = if self.features.arrays { self.pick(&[Space::Constant, Space::Private]) } else { Space::Constant };
        let initial = Some(vec![self.random.u32(1..1000); 4]);
        let table = self.declare(Variable { space, initial, ..table });
        let entry = Expr::new(UInt, Operator::Lookup, [table, self.anything()]);
        vec![self.mix(entry)]
    }

    /// A variable is set under a condition, and read under the same one. It may pass through a helper on the way.
    fn set_only_where_used(&mut self) -> Block {
        let (flag, value) = (self.fresh("is_set", Int), self.fresh("value", UInt));
        let mut block = vec![flag.set(self.condition(1)), flag.then([value.set(self.word())])];
        if self.features.is_mergeable || self.chance(40) {
            let (between, entry) = (self.word(), flag.choose(value, 3.into()));
            block.extend([self.mix(between), self.mix(entry)]);
        } else {
            block.extend(self.call_chooser(flag, value));
        }
        block
    }
}
