//! Builds [`Facts`] into a kernel.

use super::{Id, state_group_size};
use crate::compiler::Family;
use crate::compiler::abi::{Header, Kernel};
use crate::compiler::llvm::{Class, Function, Module, Place};
use crate::compiler::passes::{aliasing, arguments};
use crate::compiler::variant::gpu::{Facts, MOST_ITEMS, WIDE};

pub fn arguments<'c>(module: &Module<'c>, function: Function<'c>, kernel: &Kernel, facts: &Facts) {
    let context = module.context;
    arguments::fix_opaque(module, function, kernel, facts.traits.opaque);
    if facts.traits.has_distinct_buffers {
        aliasing::separate_buffers(module, function, kernel);
    }
    let counts = ["global_size", "group_count"].map(|field| [0, 1, 2].map(|d| Header::word(&format!("{field}_{d}"))));

    for (index, (parameter, &offset)) in function.parameters().into_iter().zip(&kernel.parameters).enumerate() {
        let place = Place::Parameter(index);
        if let Class::Integer(bits @ (8 | 16 | 32 | 64)) = parameter.ty().class() {
            match facts.value(offset, bits / 8) {
                Some(value) => parameter.replace_uses(parameter.ty().constant(value)),
                None if counts.as_flattened().contains(&Some(offset)) => {
                    function.add_attribute(place, context.range_attribute(bits, 1..MOST_ITEMS + 1))
                }
                None => {}
            }
        } else if kernel.is_buffer(index)
            && facts.is_aligned(offset)
            && u64::from(function.pointee_alignment(index)) < WIDE
        {
            function.add_attribute(place, context.attribute("align", WIDE));
        }
    }
}

/// Bounds the hardware's ids, which makes most indices fit 32 bits. Each of its groups runs `merged` of the range's.
pub fn range<'c>(module: &Module<'c>, function: Function<'c>, facts: &Facts, family: Family, merged: u32) {
    let (local, groups) = (facts.sizes("local_size"), facts.sizes("group_count"));
    if let [Some(x), Some(y), Some(z)] = local {
        state_group_size(module, function, Some([x, y, z].map(|side| side as u32)), true, family);
    }
    for instruction in function.instructions() {
        let bound = match Id::read_by(instruction) {
            Some(Id::Item(d)) => local[d],
            Some(Id::Group(d)) => {
                let groups = groups[d].unwrap_or(MOST_ITEMS / local[d].unwrap_or(1));
                Some(if d == 0 { groups / u64::from(merged) } else { groups })
            }
            None => None,
        };
        match bound {
            Some(..=1) => instruction.replace(instruction.ty().zero()),
            Some(bound) => instruction.add_call_attribute(Place::Result, module.context.range_attribute(32, 0..bound)),
            None => {}
        }
    }
}
