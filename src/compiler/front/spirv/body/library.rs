//! Calls of the built-in library.

use super::{Body, Value};
use crate::compiler::front::spirv::Result;
use crate::compiler::front::spirv::mangle::{self, Parameter};
use crate::compiler::front::spirv::types::{Space, Ty, Type};

/// A value, with the type that it has in OpenCL C.
pub struct Argument(pub Value, pub Parameter);

impl Value {
    pub(super) fn with_sign(self, is_signed: bool) -> Result<Argument> {
        Parameter::of(&self.ty, is_signed).map(|parameter| Argument(self, parameter))
    }

    /// Also for what has no sign.
    pub(super) fn signed(self) -> Result<Argument> {
        self.with_sign(true)
    }

    pub(super) fn unsigned(self) -> Result<Argument> {
        self.with_sign(false)
    }
}

impl Body<'_> {
    /// The library gives an `int` where SPIR-V has a truth value.
    pub(super) fn call(&mut self, name: &str, ty: &Ty, arguments: impl IntoIterator<Item = Argument>) -> Result<Value> {
        self.call_with(name, ty, arguments, "")
    }

    /// For a function that has no effect, and may be dropped before the library is linked.
    pub(super) fn query(
        &mut self,
        name: &str,
        ty: &Ty,
        arguments: impl IntoIterator<Item = Argument>,
    ) -> Result<Value> {
        self.call_with(name, ty, arguments, " nounwind willreturn memory(none)")
    }

    fn call_with(
        &mut self,
        name: &str,
        ty: &Ty,
        arguments: impl IntoIterator<Item = Argument>,
        attributes: &str,
    ) -> Result<Value> {
        let (values, parameters): (Vec<_>, Vec<_>) = arguments.into_iter().map(|each| (each.0, each.1)).unzip();
        let given = if *ty == Type::bool() { Type::int(32) } else { ty.clone() };
        let result = self.call_symbol(&mangle::symbol(name, &parameters), &given, &values, attributes)?;
        Ok(if given == *ty { result } else { emit!(self, ty, "icmp ne {result}, 0") })
    }

    pub(super) fn call_symbol(&mut self, symbol: &str, ty: &Ty, values: &[Value], attributes: &str) -> Result<Value> {
        let list = |spell: fn(&Value) -> String| values.iter().map(spell).collect::<Vec<_>>().join(", ");
        let symbol = format!("@\"{symbol}\"");
        let declare = || format!("declare {ty} {symbol}({}) convergent nounwind\n", list(|value| value.ty.to_string()));
        self.reader.imports.borrow_mut().entry(symbol.clone()).or_insert_with(declare);
        Ok(emit!(self, ty, "call {ty} {symbol}({}){attributes}", list(Value::to_string)))
    }

    /// A number, or an `int` for a truth value.
    pub(super) fn number(&mut self, value: Value, is_signed: bool) -> Result<Argument> {
        if value.ty == Type::bool() { self.resize(value, 32, false)?.signed() } else { value.with_sign(is_signed) }
    }

    pub(super) fn uint(&mut self, value: Value) -> Result<Argument> {
        self.resize(value, 32, false)?.unsigned()
    }

    pub(super) fn size_t(&mut self, value: Value) -> Result<Argument> {
        self.resize(value, 64, false)?.unsigned()
    }

    /// A private pointer is passed as a generic one, for which every function has an overload.
    pub(super) fn pointer(&mut self, value: Value, to: Parameter, qualifier: &'static str) -> Result<Argument> {
        let family = self.reader.target.family;
        let (value, space) = match value.ty.space() {
            Some(Space::Private) => {
                (self.cast_space(value, &Type::pointer(Space::Generic, 0, family))?, Space::Generic)
            }
            Some(space) => (value, space),
            None => refuse!("a pointer is needed, not {}", value.ty),
        };
        Ok(Argument(value, to.pointer(space.number(family), qualifier)))
    }
}
