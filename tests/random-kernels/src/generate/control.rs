//! Branches, loops and jumps. In uniform flow they decide by uniforms, so their blocks may hold barriers.

use super::scope::{ARRAY_WORDS, Input, Scope};
use super::{Generator, when};
use crate::tree::Scalar::{Int, UInt};
use crate::tree::*;

impl Generator {
    pub(super) fn control(&mut self) -> Block {
        let (scope, features) = (&self.scope, self.features);
        let may_loop = scope.is_uniform || !features.is_mergeable;
        let may_stride = may_loop && !scope.is_uniform;
        self.one_of(&[
            (8, Self::branch),
            (2, Self::switch),
            (when(may_loop, 6), Self::counted_loop),
            (when(may_loop, 2), Self::do_while),
            (when(may_stride && scope.input.is_some(), 1), Self::strided_loop),
            (when(may_stride && !scope.arrays.is_empty(), 1), Self::pointer_loop),
            (when(features.gotos, 10), Self::irreducible_loop),
            (when(features.gotos, 5), Self::loops_with_exit),
        ])
    }

    /// A condition that suits the present flow.
    fn decision(&mut self) -> Expr {
        if self.scope.is_uniform { self.uniform_condition() } else { self.condition(1) }
    }

    /// A `uint` below a limit, that suits the present flow.
    fn count(&mut self, limit: usize) -> Expr {
        if self.scope.is_uniform { self.uniform() % limit } else { self.below(limit) }
    }

    fn branch(&mut self) -> Block {
        let (condition, then) = (self.decision(), self.block());
        vec![Statement::If { condition, then, otherwise: if self.chance(40) { self.block() } else { Vec::new() } }]
    }

    fn switch(&mut self) -> Block {
        let mut cases: Vec<_> = (0..self.random.usize(2..5)).map(|_| self.block()).collect();
        for case in &mut cases {
            case.extend(self.chance(70).then_some(Statement::Break));
        }
        vec![Statement::Switch { selector: self.count(5), cases }]
    }

    fn loop_body(&mut self, counter: &Expr) -> Block {
        let enter = |scope: &mut Scope| {
            scope.jumps.is_in_loop = true;
            if scope.is_uniform { &mut scope.uniforms } else { &mut scope.inputs }.push(counter.to(UInt));
        };
        self.within(enter, Self::block)
    }

    fn counted_loop(&mut self) -> Block {
        let ty = self.pick(&[UInt, Int]);
        let counter = self.fresh("i", ty);
        let limit = if self.chance(25) { self.random.usize(2..5).into() } else { self.count(5) };
        let (start, condition, next) = (Expr::integer(ty, 0), counter.less(limit), &counter + 1);
        vec![Statement::For { body: self.loop_body(&counter), counter, start, condition, next }]
    }

    fn do_while(&mut self) -> Block {
        let counter = self.fresh("i", UInt);
        let body = [vec![counter.set(&counter + 1)], self.loop_body(&counter)].concat();
        vec![counter.set(0), Statement::DoWhile { body, condition: counter.less(4).and(self.decision()) }]
    }

    fn strided_loop(&mut self) -> Block {
        let Input { words, id, items } = self.scope.input.clone().expect("the pattern is open only with an input");
        let counter = self.fresh("i", UInt);
        let body = [vec![self.mix(words.at(&counter))], self.loop_body(&counter)].concat();
        let (condition, next) = (counter.less(&items), &counter + (items / 3 + 1));
        vec![Statement::For { counter, start: id, condition, next, body }]
    }

    fn pointer_loop(&mut self) -> Block {
        let array = self.pick_from(|scope| &scope.arrays);
        let (start, end) = (array.at(0).address(), array.at(self.below(ARRAY_WORDS)).address());
        let counter = self.fresh("p", start.ty.clone());
        let (condition, next, body) = (counter.less(end), counter.at(1).address(), vec![self.update(&counter.at(0))]);
        vec![Statement::For { counter, start, condition, next, body }]
    }

    /// Two to four labelled blocks. Any may be entered first, and each may jump to any other a few times.
    fn irreducible_loop(&mut self) -> Block {
        let labels: Vec<_> = (0..self.pick(&[2, 3, 3, 4])).map(|_| self.id()).collect();
        let jumps = self.fresh("jumps", UInt);
        let mut block = vec![jumps.set(0)];
        block.extend(labels[1..].iter().map(|&label| self.decision().then([Statement::Goto(label)])));
        for (position, &label) in labels.iter().enumerate() {
            block.push(Statement::Label(label));
            block.extend(if self.chance(30) { self.block() } else { vec![self.mix(&jumps + position)] });
            // Jumps to the block before, and from the first to the last, are sure to close a cycle through all.
            let before = labels[(position + labels.len() - 1) % labels.len()];
            let target = if self.chance(70) { before } else { self.pick(&labels) };
            let condition = jumps.less(self.random.usize(3..6)).and(self.decision());
            block.extend([jumps.set(&jumps + 1), condition.then([Statement::Goto(target)])]);
        }
        block
    }

    /// Nested loops that a `goto` leaves from the innermost.
    fn loops_with_exit(&mut self) -> Block {
        let (label, skipped) = (self.id(), self.word());
        let mut block = self.within(|scope| scope.jumps.exits.push(label), Self::block);
        block.push(self.decision().then([Statement::Goto(label)]));
        for _ in 0..2 {
            let counter = self.fresh("i", UInt);
            let (condition, next) = (counter.less(self.count(3) + 1), &counter + 1);
            block.insert(0, self.mix(&counter));
            block = vec![Statement::For { counter, start: 0.into(), condition, next, body: block }];
        }
        block.extend([self.mix(skipped), Statement::Label(label)]);
        block
    }

    /// The jumps that are open here.
    pub(super) fn jumps(&self) -> Vec<Statement> {
        let open = &self.scope.jumps;
        let mut jumps: Vec<_> = open.exits.iter().map(|&label| Statement::Goto(label)).collect();
        if open.is_in_loop && !self.features.is_mergeable {
            jumps.extend([Statement::Break, Statement::Continue]);
        }
        // A return at the top would only hide the rest of the function.
        if open.may_return && !self.scope.is_uniform {
            let is_kernel = self.scope.input.is_some();
            jumps.push(Statement::Return((!is_kernel).then(|| self.scope.numbers[0].clone())));
        }
        jumps
    }

    pub(super) fn jump(&mut self) -> Block {
        let jump = self.pick(&self.jumps());
        vec![self.decision().then([jump])]
    }
}
