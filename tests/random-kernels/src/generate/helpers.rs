//! Helper functions. Each is written at its first call, and gets as parameters some of what the caller has in scope.

use super::Generator;
use super::scope::{Row, Scope};
use crate::tree::Scalar::{UInt, ULong};
use crate::tree::*;
use std::mem::replace;

/// A program may use these names, which a compiler might take for those of its own run-time library.
const LIBRARY_NAMES: [&str; 8] = ["memcpy", "memset", "memmove", "sinf", "fmaf", "floorf", "rintf", "floorl"];

impl Generator {
    /// Writes a helper, whose body `write` gives along with the caller's arguments.
    fn helper(&mut self, name: String, is_noinline: bool, write: impl FnOnce(&mut Self) -> Vec<Expr>) -> Block {
        let caller = replace(&mut self.function, Function { name: name.clone(), is_noinline, ..Function::default() });
        let arguments = self.within(|scope| *scope = Scope::default(), write);
        self.program.helpers.push(replace(&mut self.function, caller));
        let result = self.fresh("result", UInt);
        vec![Statement::Call { helper: name, arguments, result: result.clone() }, self.mix(result)]
    }

    fn helper_name(&mut self) -> String {
        let name = self.pick(&LIBRARY_NAMES);
        // A helper joins the program only once it is whole, so those of the kernel alone can tell that a name is free.
        let is_free = self.scope.input.is_some() && self.program.helpers.iter().all(|helper| helper.name != name);
        if is_free && self.chance(30) { name.into() } else { format!("helper{}", self.id()) }
    }

    /// Adds a parameter for an argument.
    fn receive(&mut self, name: &str, argument: Expr, arguments: &mut Vec<Expr>) -> Expr {
        let parameter = self.variable(name, argument.ty.clone());
        // A helper reaches memory through its parameters alone, and no two of them lead to the same bytes.
        let is_restrict = matches!(argument.ty, Type::Pointer(..)) && self.chance(60);
        arguments.push(argument);
        self.declare_parameter(Variable { is_restrict, ..parameter })
    }

    /// A pointer to a place, which is at times generic.
    fn pointer_to(&mut self, place: &Expr) -> Expr {
        if self.chance(20) { place.address().to(place.ty.clone().pointer(Space::Generic)) } else { place.address() }
    }

    pub(super) fn call(&mut self) -> Block {
        let (name, is_noinline, caller) = (self.helper_name(), self.chance(60), self.scope.clone());
        let numbers = [("x", self.integer(UInt, 1)), ("y", self.integer(ULong, 0)), ("u", self.uniform())];
        let anything = (!caller.sinks.is_empty()).then(|| self.anything());
        let block = self.helper(name, is_noinline, |this| {
            let mut arguments = Vec::new();
            let [x, y, u] = numbers.map(|(name, argument)| this.receive(name, argument, &mut arguments));
            this.scope.inputs = vec![Expr::query(Query::GlobalId, Some(0)), u.clone()];
            (this.scope.numbers, this.scope.uniforms) = (vec![x, y], vec![u]);
            this.scope.zero = caller.zero.clone().map(|zero| this.receive("zero", zero, &mut arguments));
            this.scope.sinks = anything.map(|value| this.receive("any", value, &mut arguments)).into_iter().collect();
            this.receive_places(&caller, &mut arguments);
            this.helper_body(&caller);
            arguments
        });
        // A second call keeps the compiler from inlining a helper just because it has one caller.
        if self.chance(30) { [block.clone(), block].concat() } else { block }
    }

    fn receive_places(&mut self, caller: &Scope, arguments: &mut Vec<Expr>) {
        if let Some(array) = self.random.choice(&caller.arrays).filter(|_| self.chance(60)) {
            let pointer = self.pointer_to(&array.at(0));
            self.scope.arrays = vec![self.receive("w", pointer, arguments)];
        }
        if let Some(record) = self.random.choice(&caller.records) {
            self.scope.records = vec![self.receive("record", record.clone(), arguments)];
        }
        if let Some(vector) = self.random.choice(&caller.vectors) {
            self.scope.vectors = vec![self.receive("v", vector.clone(), arguments)];
        }
        if let Some(group) = caller.group.as_ref().filter(|_| self.chance(75)) {
            let row = self.pick(&group.rows);
            let pointer = self.pointer_to(&row.at(0));
            let row = Row { pointer: self.receive("row", pointer, arguments), start: None, space: row.space };
            let mut group = self.local_ids();
            self.scope.owned = vec![row.at(&group.me)];
            group.rows.push(row);
            self.scope.group = Some(group);
        } else if let Some(place) = self.random.choice(&caller.owned).filter(|_| self.chance(50)) {
            let pointer = self.pointer_to(place);
            self.scope.owned = vec![self.receive("own", pointer, arguments).at(0)];
        }
    }

    fn helper_body(&mut self, caller: &Scope) {
        self.scope.is_uniform = self.scope.group.is_some();
        self.scope.jumps.may_return = self.scope.group.is_none();
        self.scope.depth = caller.depth.min(2) - 1;
        for _ in 0..self.random.usize(1..3) {
            let block = self.statement();
            self.function.body.extend(block);
        }
        let hash = self.hash();
        self.function.body.push(Statement::Return(Some(hash)));
    }

    /// Calls a helper that has the name of a library function, and does something else.
    pub(super) fn call_namesake(&mut self, name: &str) -> Block {
        let (argument, factor) = (self.integer(UInt, 1), self.random.usize(2..100));
        self.helper(name.into(), true, |this| {
            let mut arguments = Vec::new();
            let x = this.receive("x", argument, &mut arguments);
            this.function.body.push(Statement::Return(Some(x * factor)));
            arguments
        })
    }

    /// Calls a helper that uses `value` only if `flag` is set.
    pub(super) fn call_chooser(&mut self, flag: Expr, value: Expr) -> Block {
        let (name, is_noinline) = (self.helper_name(), self.chance(60));
        self.helper(name, is_noinline, |this| {
            let mut arguments = Vec::new();
            let (flag, value) =
                (this.receive("is_set", flag, &mut arguments), this.receive("value", value, &mut arguments));
            this.function.body.push(Statement::Return(Some(flag.choose(value, 3.into()))));
            arguments
        })
    }
}
