//! The whole-function vectoriser: from a function for one work-item to a function for a [`Team`] of them.
//!
//! It emits a new function. What is the same in all lanes stays a scalar, and so does what rises by a stride from
//! lane to lane; the rest becomes one vector for each row and each component of the source's type. Whatever has no
//! vector form runs lane by lane, so every function in normal form can be widened.

mod access;
mod addresses;
mod arithmetic;
mod control;
mod masks;
pub mod plan;
pub mod private;
mod segments;
mod serial;
mod streams;
pub mod sub_groups;
mod values;

use super::flow::{Flow, Graph, Shape, Spread, Team};
use crate::compiler::llvm::{Block, Builder, Function, Module, Opcode, Place, Type, Value};
use crate::compiler::passes::signature::Input;
use crate::compiler::target::Simd;
use rustc_hash::FxHashMap;
use values::Wide;

/// `i32 ()`: the place of a work-item in its team, row after row.
pub const MEMBER: &str = "__ferricl_member";

/// Marks a variable that holds nothing beyond one widened instruction.
pub const TEMPORARY: &str = "ferricl.temporary";

/// How the work-items of a team lie in the range. Lanes always run along x.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    pub team: Team,
    /// Rows follow each other along x (0) or lie side by side along y (1).
    pub row_axis: usize,
    /// The size of a mask's lanes, which suits the values that they select.
    pub mask_bits: u32,
}

impl Layout {
    pub const SCALAR: Self = Self { team: Team::ALONE, row_axis: 0, mask_bits: 1 };

    /// The team's extent in x and y.
    pub fn tile(self) -> [u32; 2] {
        let mut tile = [self.team.lanes, 1];
        tile[self.row_axis] *= self.team.rows;
        tile
    }

    /// The shapes that do not follow from an instruction's operands.
    fn given<'c>(self, inputs: &[(Value<'c>, Input)], value: Value<'c>, flow: &Flow<'c>) -> Option<Shape> {
        let counting =
            |by_row| Shape { spread: Spread::Strided { stride: 1, bits: 32 }, by_row, zeros: self.team.lanes.ilog2() };
        match value.opcode() {
            None => match inputs.iter().find(|&&(parameter, _)| parameter == value)?.1 {
                Input::Position(0) => Some(counting(self.row_axis == 0)),
                Input::Position(axis) => Some(Shape { by_row: axis == self.row_axis, ..Shape::UNIFORM }),
                _ => None,
            },
            Some(Opcode::LLVMAlloca | Opcode::LLVMFence) => Some(Shape::UNIFORM),
            Some(Opcode::LLVMCall) => match &*value.callee()?.name() {
                MEMBER => Some(counting(true)),
                super::BARRIER | super::PAUSE | "llvm.stacksave.p0" => Some(Shape::UNIFORM),
                name => sub_groups::shape(name, value, flow),
            },
            _ => None,
        }
    }
}

/// What the vectoriser knows of the machine and the launch.
#[derive(Clone, Copy)]
pub struct Setting {
    pub simd: Simd,
    /// Two addresses within one object that agree in this many low bits are the same.
    pub reach_bits: u32,
    /// If each work-item writes this much, the launch writes more than the cache holds.
    pub streams_from_bytes: u32,
}

struct Widener<'a, 'c> {
    module: &'a Module<'c>,
    builder: Builder<'c>,
    layout: Layout,
    setting: Setting,
    flow: &'a Flow<'c>,
    entry: Block<'c>,
    values: FxHashMap<Value<'c>, Wide<'c>>,
    /// The active lanes of each row; `None` if all are. Some lane of some row always is.
    mask: Option<Vec<Value<'c>>>,
}

/// Replaces `item` by a function with the same parameters, whose position is that of a team's first work-item.
/// Its private variables have been through [`private::share_out`].
pub fn widen<'c>(
    module: &Module<'c>,
    item: Function<'c>,
    inputs: &[Input],
    layout: Layout,
    setting: Setting,
) -> Result<(), &'static str> {
    let graph = Graph::of(item)?;
    let inputs: Vec<_> = item.parameters().into_iter().zip(inputs.iter().copied()).collect();
    let analyse = || Flow::of(module, &graph, layout.team, |value, flow| layout.given(&inputs, value, flow));
    let first = analyse();
    streams::fetch_ahead(module, &graph, &first);
    if layout.team.lanes > 1 {
        access::split_shared_loads(module, item, &first);
    }
    streams::mark_filling_stores(item, &graph, setting.streams_from_bytes);
    let flow = analyse();

    let types: Vec<_> = inputs.iter().map(|(parameter, _)| parameter.ty()).collect();
    let wide = module.add_function("", module.context.void(), &types);
    for place in (0..types.len()).map(Place::Parameter).chain([Place::Function]) {
        item.attributes(place).into_iter().for_each(|attribute| wide.add_attribute(place, attribute));
    }
    let entry = wide.add_block();
    let builder = Builder::at_end(module.context, entry);
    let values = FxHashMap::default();
    let mut widener = Widener { module, builder, layout, setting, flow: &flow, entry, values, mask: None };
    for (&(old, input), new) in inputs.iter().zip(wide.parameters()) {
        let step = if input == Input::Position(0) { layout.team.lanes } else { 1 };
        let in_row =
            |row| if row == 0 { new } else { widener.builder.add(new, new.ty().constant(row * u64::from(step))) };
        let bases = widener.rows_of(old).map(|row| in_row(row as u64)).collect();
        widener.values.insert(old, Wide::of_bases(bases));
    }
    control::emit(&mut widener, &graph);

    let name = item.name();
    item.erase();
    wide.set_name(&name);
    Ok(())
}

/// Calls that only advise the optimiser about one work-item.
fn is_advice(instruction: Value<'_>) -> bool {
    let names = ["lifetime.start", "lifetime.end", "assume", "experimental.noalias.scope.decl"];
    instruction.intrinsic().is_some_and(|name| names.contains(&&*name))
}

impl<'c> Widener<'_, 'c> {
    fn lanes(&self) -> u32 {
        self.layout.team.lanes
    }

    fn all_rows(&self) -> std::ops::Range<usize> {
        0..self.layout.team.rows as usize
    }

    /// The rows for which a value is computed: the first stands for all if they agree.
    fn rows_of(&self, value: Value<'c>) -> std::ops::Range<usize> {
        if self.flow.shape(value).by_row { self.all_rows() } else { 0..1 }
    }

    fn variable(&self, of: Type<'c>) -> Value<'c> {
        Builder::before(self.module.context, self.entry.terminator()).alloca(of)
    }

    /// Emits anything but a phi or a terminator.
    fn instruction(&self, instruction: Value<'c>) -> Wide<'c> {
        let each_row = |emit: &dyn Fn(usize) -> Vec<Value<'c>>| self.rows_of(instruction).map(emit).collect::<Vec<_>>();
        if instruction.is(Opcode::LLVMAlloca) {
            let variable = self.variable(instruction.allocated_type());
            variable.set_alignment(instruction.alignment());
            Wide::of_bases(vec![variable])
        } else if instruction.calls(MEMBER) {
            Wide::of_bases(
                self.rows_of(instruction).map(|row| self.module.context.u32(row as u32 * self.lanes())).collect(),
            )
        } else if let Some(wide) = self.sub_group_operation(instruction) {
            wide
        } else if instruction.intrinsic().is_some_and(|name| name == "prefetch") {
            self.prefetch(instruction);
            Wide::default()
        } else if instruction.is_pure() {
            self.arithmetic(instruction)
        } else if instruction.is_plain_access() && instruction.is(Opcode::LLVMStore) {
            self.store(instruction);
            Wide::default()
        } else if self.flow.shape(instruction).is_uniform() {
            Wide::of_bases(vec![self.copy(instruction, |operand| self.base(operand, 0))])
        } else if instruction.is_plain_access() {
            self.wide_from(instruction, each_row(&|row| self.load(instruction, row)))
        } else {
            self.wide_from(instruction, each_row(&|row| self.lane_by_lane(instruction, row)))
        }
    }
}
