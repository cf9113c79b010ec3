//! For PTX instructions that have no vector form.

use crate::compiler::llvm::{Builder, Value};

/// Replaces an instruction by what `make` gives for each of its lanes. A scalar has one.
pub fn replace_lanes<'c>(builder: &Builder<'c>, old: Value<'c>, make: impl Fn(u32) -> Value<'c>) {
    old.replace(match old.ty().lanes() {
        (element, _) if element == old.ty() => make(0),
        (_, lanes) => (0..lanes).fold(old.ty().poison(), |all, lane| builder.insert(all, lane, make(lane))),
    });
}

pub fn lane_of<'c>(builder: &Builder<'c>, value: Value<'c>, lane: u32) -> Value<'c> {
    if value.ty().lanes().0 == value.ty() { value } else { builder.extract(value, lane) }
}
