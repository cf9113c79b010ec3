//! The choice of each next statement, and the statements that concern one work-item alone.

use super::numbers::wrapping;
use super::scope::{ARRAY_WORDS, Input, Jumps, Scope};
use super::{Generator, when};
use crate::tree::Scalar::{Float, UInt, ULong};
use crate::tree::*;

/// Leaves the uniform flow. No jump may then pass over a barrier that the others wait in.
pub fn diverge(scope: &mut Scope) {
    if scope.group.take().is_some() {
        scope.jumps = Jumps::default();
    }
    scope.is_uniform = false;
}

impl Generator {
    pub(super) fn block(&mut self) -> Block {
        let count = if self.budget == 0 { 1 } else { self.random.usize(1..3) };
        self.within(|scope| scope.depth -= 1, |this| (0..count).flat_map(|_| this.statement()).collect())
    }

    pub(super) fn statement(&mut self) -> Block {
        self.budget = self.budget.saturating_sub(1);
        let (scope, features) = (&self.scope, self.features);
        let may_nest = scope.depth > 0 && self.budget > 0;
        self.one_of(&[
            (6, Self::assignment),
            (3, Self::builtin_update),
            (when(!scope.owned.is_empty(), 4), Self::store),
            (when(!scope.arrays.is_empty(), 5), Self::array_update),
            (when(!scope.arrays.is_empty() && features.punning, 5), Self::punned_update),
            (when(!scope.records.is_empty(), 5), Self::record_update),
            (when(!scope.vectors.is_empty(), 6), Self::vector_update),
            (when(features.atomics && !scope.counters.is_empty(), 5), Self::atomic),
            (when(scope.aliases.is_some(), 6), Self::aliased_stores),
            (when(!scope.sinks.is_empty(), 12), Self::unspecified),
            (when(features.helpers && may_nest, 7), Self::call),
            (when(scope.group.is_some(), 28), Self::together),
            (when(scope.is_uniform && scope.same.is_some(), 1), Self::uniform_update),
            (when(may_nest && scope.is_uniform, 7), Self::control),
            (when(may_nest, 16), |this| this.within(diverge, Self::control)),
            (when(!self.jumps().is_empty(), 5), Self::jump),
        ])
    }

    /// Folds a value into one of the numbers, so that both it and the number's old value show in the result.
    pub(super) fn mix(&mut self, value: impl Into<Expr>) -> Statement {
        let value = value.into();
        let number = self.scope.numbers[usize::from(value.ty.size() == 8)].clone();
        number.set(if self.chance(50) { &number * 5 + value } else { &number ^ value })
    }

    /// Assigns to an integer place a value that mostly depends on its old one.
    pub(super) fn update(&mut self, place: &Expr) -> Statement {
        let (value, binary) = (self.integer(place.ty.scalar(), 2), self.pick(&[Binary::Add, Binary::Xor]));
        place.set(if self.chance(25) { value } else { wrapping(binary, place, value) })
    }

    fn assignment(&mut self) -> Block {
        let number = self.pick_from(|scope| &scope.numbers);
        vec![self.update(&number)]
    }

    fn builtin_update(&mut self) -> Block {
        let value = self.integer_builtin(UInt, 0);
        vec![self.mix(value)]
    }

    fn uniform_update(&mut self) -> Block {
        let value = self.uniform();
        self.scope.same.iter().map(|same| same.set(same * 3 + &value)).collect()
    }

    fn store(&mut self) -> Block {
        let place = self.owned();
        vec![self.update(&place)]
    }

    fn array_update(&mut self) -> Block {
        if self.chance(80) {
            let element = self.element();
            return vec![self.update(&element)];
        }
        let array = self.pick_from(|scope| &scope.arrays);
        let [one, other] = [(); 2].map(|()| array.at(self.index(ARRAY_WORDS)).address());
        let pointer = self.fresh("p", one.ty.clone());
        vec![pointer.set(self.condition(1).choose(one, other)), self.update(&pointer.at(0))]
    }

    /// Writes a word, overwrites some of the array through a pointer of another type, and reads the word again.
    fn punned_update(&mut self) -> Block {
        let array = self.pick_from(|scope| &scope.arrays);
        let (index, ty) = (self.fresh("i", UInt), self.pick(&[Scalar::UShort, ULong, Float]));
        let overlapping = array.at(0).address_as(ty).at(&index * 4 / ty.size());
        let value = if ty == Float { self.real(Float, 1) } else { self.integer(ty, 1) };
        let word = array.at(&index);
        vec![index.set(self.index(ARRAY_WORDS)), self.update(&word), overlapping.set(value), self.mix(word)]
    }

    fn record_update(&mut self) -> Block {
        let (to, from) = (self.pick_from(|scope| &scope.records), self.pick_from(|scope| &scope.records));
        if to != from && to.ty == from.ty {
            return vec![to.set(from)];
        }
        let field = self.field();
        vec![self.update(&field)]
    }

    fn vector_update(&mut self) -> Block {
        let vector = self.pick_from(|scope| &scope.vectors);
        if matches!(vector.operator, Operator::Variable(_)) && self.chance(25) {
            let lane = vector.at(self.index(vector.ty.size() / vector.ty.scalar().size()));
            return vec![self.update(&lane)];
        }
        vec![vector.set(&vector ^ self.vector(&vector.ty, 2))]
    }

    pub(super) fn commutative_atomic(&mut self) -> Atomic {
        use Atomic::*;
        self.pick(&[Add, Add, Sub, Inc, And, Or, Xor, Min, Max])
    }

    /// An owned `uint` that the atomic functions accept, if there is one.
    pub(super) fn owned_word(&mut self) -> Option<Expr> {
        let words = self.scope.owned.iter().filter(|place| place.ty == UInt.into() && place.space() != Space::Generic);
        self.random.choice(words.cloned().collect::<Vec<_>>())
    }

    fn atomic(&mut self) -> Block {
        let operand = self.integer(UInt, 1);
        if let Some(place) = self.owned_word().filter(|_| !self.features.is_mergeable && self.chance(40)) {
            let operation = if self.chance(20) { Atomic::Xchg } else { self.commutative_atomic() };
            let old = self.fresh("old", UInt);
            return vec![Statement::Atomic { operation, place, operand, result: Some(old.clone()) }, self.mix(old)];
        }
        let (operation, counters) = self.pick_from(|scope| &scope.counters);
        vec![Statement::Atomic { operation, place: counters.at(self.index(4)), operand, result: None }]
    }

    /// Copies and clears large structs, for which a compiler may call `memcpy` and `memset`, beside helpers of the
    /// program's own that have those names. The first three work-items copy theirs to `copies`.
    pub(super) fn big_records(&mut self, copies: &Expr) -> Block {
        let Input { words, id, .. } = self.scope.input.clone().expect("the kernel has an input");
        let (copy, cleared) = (self.fresh("copy", Record::Big), self.variable("cleared", Record::Big));
        let cleared = self.declare(Variable { initial: Some(vec![0]), ..cleared });
        let mut word_of = |big: &Expr| big.field("words").at(self.index(Record::BIG_WORDS));
        let [first, second, third, fourth] = [&cleared, &copy, &cleared, &copy].map(&mut word_of);
        let mut block = vec![copy.set(words.at(0).address_as(Record::Big).at(self.below(5)))];
        block.extend(["memcpy", "memset"].into_iter().flat_map(|name| self.call_namesake(name)));
        block.extend([self.update(&first), self.update(&second), self.mix(third), self.mix(fourth)]);
        block.push(id.less(3).then([copies.at(&id).set(self.pick(&[copy, cleared]))]));
        block
    }
}
