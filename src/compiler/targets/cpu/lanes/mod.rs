//! The whole-function vectoriser: from a function for one work-item to a function for a [`Team`] of them.
//!
//! It emits a new function. What is the same in all lanes stays a scalar, and so does what rises by a stride from
//! lane to lane; the rest becomes one vector for each row and each component of the source's type. Whatever has no
//! vector form runs lane by lane, so every function in normal form can be widened.

mod access;
mod addresses;
mod arithmetic;
mod control;
mod estimate;
pub mod fast_checks;
mod lockstep;
mod masks;
pub mod plan;
pub mod prefetch;
pub mod private;
mod segments;
mod serial;
pub mod streaming;
pub mod sub_groups;
pub mod team;
pub mod uniform_loads;
mod values;

use crate::compiler::flow::{Flow, Graph, Shape, Spread, Team};
use crate::compiler::llvm::{Block, Builder, Editor, Function, Opcode, Place, Type, Value};
use crate::compiler::passes::signature::{self, Input};
use crate::compiler::pipeline::Job;
use crate::compiler::role::ROLES;
use crate::compiler::target::Simd;
use rustc_hash::FxHashMap;
use values::Wide;

/// `i32 ()`: the place of a work-item in its team, row after row.
pub const MEMBER: &str = "__ferricl_member";

/// Marks a variable that holds nothing beyond one widened instruction.
pub const TEMPORARY: &str = "ferricl.temporary";

/// The attribute of a kernel that has a team: the numbers of its [`Layout`], in the order of the fields.
const TEAM: &str = "ferricl-team";
/// The attribute that then has [`Setting::reach_bits`].
const REACH: &str = "ferricl-reach-bits";

pub fn has_team(module: &Editor<'_>, job: &Job) -> bool {
    job.function(module).ok().and_then(Layout::of).is_some()
}

pub fn has_vector_team(module: &Editor<'_>, job: &Job) -> bool {
    job.function(module).ok().and_then(Layout::of).is_some_and(|layout| layout.team.lanes > 1)
}

/// A kernel that has a team, in normal form, with the shape of each value.
struct Analysed<'c> {
    function: Function<'c>,
    layout: Layout,
    inputs: Vec<(Value<'c>, Input)>,
    graph: Graph<'c>,
    flow: Flow<'c>,
}

impl<'c> Analysed<'c> {
    fn of(module: &Editor<'c>, job: &Job) -> Result<Self, String> {
        let function = job.function(module)?;
        let layout = Layout::of(function).unwrap_or(Layout::SCALAR);
        let graph = Graph::of(function).map_err(|why| format!("error: '{}': {why}\n", job.kernel().name))?;
        let inputs: Vec<_> = function.parameters().into_iter().zip(signature::inputs(function, job.kernel())).collect();
        let flow = Flow::of(module, &graph, layout.team, |value, flow| layout.given(&inputs, value, flow));
        Ok(Self { function, layout, inputs, graph, flow })
    }
}

/// How the work-items of a team lie in the range.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    pub team: Team,
    /// Lanes run along x (0) or y (1).
    pub lane_axis: usize,
    /// Rows follow each other along the same axis, or lie side by side along the other.
    pub row_axis: usize,
    /// The size of a mask's lanes, which suits the values that they select.
    pub mask_bits: u32,
}

impl Layout {
    pub const SCALAR: Self = Self { team: Team::ALONE, lane_axis: 0, row_axis: 0, mask_bits: 1 };

    pub fn of(kernel: Function<'_>) -> Option<Self> {
        let numbers: Vec<u32> = kernel.text_attribute(TEAM)?.split(',').filter_map(|each| each.parse().ok()).collect();
        let [lanes, rows, lane_axis, row_axis, mask_bits] = numbers.try_into().ok()?;
        Some(Self { team: Team { lanes, rows }, lane_axis: lane_axis as usize, row_axis: row_axis as usize, mask_bits })
    }

    fn attach_to<'c>(self, module: &Editor<'c>, kernel: Function<'c>, setting: Setting) {
        let Self { team: Team { lanes, rows }, lane_axis, row_axis, mask_bits } = self;
        for (key, value) in [
            (TEAM, format!("{lanes},{rows},{lane_axis},{row_axis},{mask_bits}")),
            (REACH, setting.reach_bits.to_string()),
        ] {
            kernel.add_attribute(Place::Function, module.context.text_attribute(key, &value));
        }
    }

    /// The team's extent in x and y.
    pub fn tile(self) -> [u32; 2] {
        let mut tile = [1; 2];
        tile[self.lane_axis] = self.team.lanes;
        tile[self.row_axis] *= self.team.rows;
        tile
    }

    /// The same team, with x and y exchanged.
    fn transposed(self) -> Self {
        Self { lane_axis: 1 - self.lane_axis, row_axis: 1 - self.row_axis, ..self }
    }

    /// The shapes that do not follow from an instruction's operands.
    fn given<'c>(self, inputs: &[(Value<'c>, Input)], value: Value<'c>, flow: &Flow<'c>) -> Option<Shape> {
        let counting =
            |by_row| Shape { spread: Spread::Strided { stride: 1, bits: 32 }, by_row, zeros: self.team.lanes.ilog2() };
        match value.opcode() {
            None => match inputs.iter().find(|&&(parameter, _)| parameter == value)?.1 {
                Input::Position(axis) if axis == self.lane_axis => Some(counting(axis == self.row_axis)),
                Input::Position(axis) => Some(Shape { by_row: axis == self.row_axis, ..Shape::UNIFORM }),
                _ => None,
            },
            Some(Opcode::LLVMAlloca | Opcode::LLVMFence) => Some(Shape::UNIFORM),
            Some(Opcode::LLVMCall) => match &*value.callee()?.name() {
                MEMBER => Some(counting(true)),
                super::BARRIER | super::PAUSE | fast_checks::ALL_AGREE | "llvm.stacksave.p0" => Some(Shape::UNIFORM),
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
}

struct Widener<'a, 'c> {
    module: &'a Editor<'c>,
    builder: Builder<'c>,
    layout: Layout,
    setting: Setting,
    flow: &'a Flow<'c>,
    entry: Block<'c>,
    values: FxHashMap<Value<'c>, Wide<'c>>,
    /// The active lanes of each row; `None` if all are. Some lane of some row always is.
    mask: Option<Vec<Value<'c>>>,
}

/// Replaces the kernel by a function with the same parameters, whose position is that of a team's first work-item.
/// Needs its private variables to have been through [`private::share_out`].
pub fn widen(module: &Editor<'_>, job: &mut Job) -> Result<(), String> {
    let Analysed { function: item, layout, inputs, graph, flow } = Analysed::of(module, job)?;
    let reach_bits = item.text_attribute(REACH).and_then(|bits| bits.parse().ok()).unwrap_or(64);
    let setting = Setting { simd: job.target.simd, reach_bits };
    let types: Vec<_> = inputs.iter().map(|(parameter, _)| parameter.ty()).collect();
    let wide = module.add_function("", module.context.void(), &types);
    wide.copy_attributes(item);
    item.metadata(ROLES).inspect(|roles| wide.set_metadata(ROLES, roles));
    let entry = wide.add_block();
    let builder = Builder::at_end(module.context, entry);
    let values = FxHashMap::default();
    let mut widener = Widener { module, builder, layout, setting, flow: &flow, entry, values, mask: None };
    for (&(old, input), new) in inputs.iter().zip(wide.parameters()) {
        let step = if input == Input::Position(layout.lane_axis) { layout.team.lanes } else { 1 };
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
fn is_hint(instruction: Value<'_>) -> bool {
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
        } else if instruction.calls(fast_checks::ALL_AGREE) {
            self.all_agree(instruction)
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
