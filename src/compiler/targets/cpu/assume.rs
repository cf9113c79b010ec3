//! Builds what is known about a launch into a kernel, and expresses its ids by a work-item's *position*.
//!
//! The position is what the loops around the kernel count, and [`Walk`] says what it means.

use super::call_primitive;
use super::lanes::plan::Room;
use crate::compiler::abi::{Header, split_dimension};
use crate::compiler::facts::Groups;
use crate::compiler::llvm::Opcode::*;
use crate::compiler::llvm::{Builder, Compare, Editor, Place, Value};
use crate::compiler::passes::signature::{self, Input};
use crate::compiler::passes::{SUB_GROUP_WIDTH, primitive};
use crate::compiler::pipeline::Job;

/// No team is wider, and no group has more work-items than the second.
const WIDEST_TEAM: u32 = 64;
const GROUP_LIMIT: u32 = 1 << 16;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Order {
    /// The position is the global id, less the offset.
    Range,
    /// It is the local id.
    Group,
    /// Its x is the linear local id.
    Line,
}

#[derive(Clone, Copy)]
pub struct Walk {
    pub order: Order,
    /// The local size, if it is known.
    pub size: Option<[u32; 3]>,
    pub room: Room,
    /// Whether the kernel tests that its position is in range, so that a team may stick out.
    is_guarded: bool,
}

impl Walk {
    pub fn of(job: &Job) -> Self {
        // The lanes of a sub-group need consecutive linear ids.
        let (groups, kernel) = (job.facts.traits.groups, job.kernel());
        let sub_group = kernel.uses_sub_groups.then(|| kernel.sub_group_size(&job.target));
        let power_in = |size: u32| 1 << size.trailing_zeros().min(WIDEST_TEAM.ilog2());
        let (order, size) = match groups {
            Groups::Ignored { tile, is_ragged } => {
                return Self {
                    order: Order::Range,
                    size: None,
                    room: Room { tile, items: tile[0] },
                    is_guarded: is_ragged,
                };
            }
            Groups::Any => (if sub_group.is_some() { Order::Line } else { Order::Group }, None),
            Groups::Sized(size @ [x, y, z]) => {
                let is_awkward = sub_group.map_or(x < 8 && x != 4, |lanes| x % lanes != 0);
                (if is_awkward && y * z > 1 { Order::Line } else { Order::Group }, Some(size))
            }
        };
        let (tile, is_guarded) = match extent(order, size) {
            None => ([WIDEST_TEAM / 4, 1], true),
            Some([x, y, _]) if sub_group.map_or(x % 8 == 0 || x <= 4, |lanes| x % lanes == 0) => {
                ([power_in(x), power_in(y)], false)
            }
            Some([x, y, _]) => ([x.next_power_of_two().min(WIDEST_TEAM / 2), power_in(y)], true),
        };
        Self { order, size, room: Room { tile, items: WIDEST_TEAM }, is_guarded }
    }

    /// The positions in a group, if they are known.
    pub fn extent(self) -> Option<[u32; 3]> {
        extent(self.order, self.size)
    }
}

fn extent(order: Order, size: Option<[u32; 3]>) -> Option<[u32; 3]> {
    size.map(|[x, y, z]| if order == Order::Line { [x * y * z, 1, 1] } else { [x, y, z] })
}

struct Ids<'a, 'c> {
    module: &'a Editor<'c>,
    builder: Builder<'c>,
    walk: Walk,
    are_small: bool,
}

impl<'c> Ids<'_, 'c> {
    fn input(&self, name: &str, dimension: usize, bits: u32) -> Value<'c> {
        call_primitive(self.module, &self.builder, (name, dimension), bits)
    }

    fn wide(&self, value: Value<'c>) -> Value<'c> {
        self.builder.resize(value, self.module.context.int(64))
    }

    fn narrow(&self, value: Value<'c>) -> Value<'c> {
        self.builder.resize(value, self.module.context.int(32))
    }

    fn size(&self, dimension: usize) -> Value<'c> {
        let known = self.walk.size.map(|size| self.module.context.u32(size[dimension]));
        known.unwrap_or_else(|| self.narrow(self.input("local_size", dimension, 64)))
    }

    fn local(&self, dimension: usize) -> Value<'c> {
        if self.walk.size.is_some_and(|size| size[dimension] == 1) {
            return self.module.context.u32(0);
        }
        if self.walk.order != Order::Line {
            return self.input("position", dimension, 32);
        }
        let above = (0..dimension)
            .fold(self.input("position", 0, 32), |id, below| self.builder.binary(LLVMUDiv, id, self.size(below)));
        self.builder.binary(LLVMURem, above, self.size(dimension))
    }

    fn group(&self, dimension: usize) -> Value<'c> {
        if self.are_small { self.input("small_group", dimension, 32) } else { self.input("group", dimension, 64) }
    }

    fn global(&self, dimension: usize) -> Value<'c> {
        let (builder, local) = (&self.builder, self.local(dimension));
        let from_origin = match self.walk.order {
            Order::Range => local,
            _ if self.are_small => builder.add(builder.multiply(self.group(dimension), self.size(dimension)), local),
            _ => builder.binary(
                LLVMAdd,
                builder.binary(LLVMMul, self.group(dimension), self.wide(self.size(dimension))),
                self.wide(local),
            ),
        };
        if self.are_small {
            from_origin
        } else {
            builder.binary(LLVMAdd, self.input("first_item", dimension, 64), self.wide(from_origin))
        }
    }

    /// Where the positions end in x.
    fn limit(&self) -> Value<'c> {
        match self.walk.order {
            Order::Range => self.narrow(self.input("global_size", 0, 64)),
            Order::Group => self.size(0),
            Order::Line => self.builder.multiply(self.builder.multiply(self.size(0), self.size(1)), self.size(2)),
        }
    }
}

/// Comes before the kernel's signature is rebuilt.
pub fn place_ids(module: &Editor<'_>, job: &mut Job) -> Result<(), String> {
    let (context, function, walk) = (module.context, job.function(module)?, Walk::of(job));
    let are_small = job.facts.traits.has_small_ids();
    let ids = |before| Ids { module, builder: Builder::before(context, before), walk, are_small };
    for (call, name) in function.instructions().filter_map(|call| Some((call, primitive(call)?))) {
        let ids = ids(call);
        let value = match split_dimension(&name) {
            Some(("local_id", dimension)) => ids.local(dimension),
            Some(("group_id", dimension)) => ids.group(dimension),
            Some(("global_id", dimension)) => ids.global(dimension),
            Some(("local_size" | "enqueued_size", dimension)) if walk.size.is_some() => ids.size(dimension),
            Some(("first_group" | "global_offset", _)) if are_small => context.u32(0),
            _ if call.calls(SUB_GROUP_WIDTH) => context.u32(job.kernel().sub_group_size(&job.target)),
            _ => continue,
        };
        call.replace(ids.builder.resize(value, call.ty()));
    }
    let Some(first) = function.instructions().find(|first| !first.is(LLVMAlloca)).filter(|_| walk.is_guarded) else {
        return Ok(());
    };
    let ids = ids(first);
    first
        .block()
        .instructions()
        .filter(|variable| variable.is(LLVMAlloca))
        .for_each(|variable| ids.builder.take(variable));
    let is_inside = ids.builder.compare(Compare::LLVMIntULT, ids.input("position", 0, 32), ids.limit());
    let (rest, outside) = (first.block().cut_after(is_inside, context), function.add_block());
    Builder::at_end(context, is_inside.block()).branch(is_inside, rest, outside);
    Builder::at_end(context, outside).ret(None);
    Ok(())
}

/// Bounds let LLVM keep index arithmetic narrow.
pub fn bound_inputs(module: &Editor<'_>, job: &mut Job) -> Result<(), String> {
    let (function, walk, are_small) = (job.function(module)?, Walk::of(job), job.facts.traits.has_small_ids());
    let inputs = signature::inputs(function, job.kernel());
    let is_word = |offset, name| (0..3).any(|dimension| Header::word(&format!("{name}_{dimension}")) == Some(offset));
    for (index, (&input, parameter)) in inputs.iter().zip(function.parameters()).enumerate() {
        let range = match input {
            Input::Position(_) if walk.order == Order::Range => 0..1 << 31,
            Input::Position(dimension) => {
                let beyond = if dimension == 0 && walk.is_guarded { WIDEST_TEAM } else { 0 };
                0..walk.extent().map_or(GROUP_LIMIT, |extent| extent[dimension] + beyond).into()
            }
            Input::GroupId(_) if are_small => 0..1 << 31,
            Input::Block(offset) if is_word(offset, "local_size") => 1..GROUP_LIMIT.into(),
            Input::Block(offset) if are_small && (is_word(offset, "global_size") || is_word(offset, "group_count")) => {
                1..1 << 31
            }
            _ => continue,
        };
        function.add_attribute(Place::Parameter(index), module.context.range_attribute(parameter.ty().bits(), range));
    }
    Ok(())
}
