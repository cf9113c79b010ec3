//! Estimates the cycles that a work-item takes in a layout.
//!
//! Vectors divide the arithmetic among lanes, and more lanes or rows than one register holds hide latency. Against
//! that stand scattered accesses, idle lanes and spilled registers. The figures are typical of current cores.

use super::access::Unit;
use super::values::components;
use super::{Layout, Setting, fast_checks, is_hint};
use crate::compiler::flow::{Flow, Graph, Shape, Spread, Team};
use crate::compiler::llvm::Opcode::*;
use crate::compiler::llvm::{Class, Compare, Editor, Value};
use crate::compiler::passes::sanitize;
use crate::compiler::passes::signature::Input;
use crate::compiler::targets::cpu::BARRIER;
use crate::compiler::targets::cpu::lock_free::Body;
use rustc_hash::FxHashMap;

/// The rounds that a loop is taken to make.
const ROUNDS: f64 = 32.0;
/// How many cycles' worth of instructions a core looks ahead.
const WINDOW: f64 = 24.0;
/// Neighbouring work-items share cache lines, which makes running them apart slower than its instructions say.
const LANES_SHARE_LINES: f64 = 1.3;
/// Stands for the stride of interleaved memory, which is the size of whatever is accessed.
const PRIVATE: i64 = 1 << 40;

fn weight(graph: &Graph<'_>, node: usize) -> f64 {
    ROUNDS.powi(graph.nodes[node].depth.min(6) as i32)
}

/// 64 if the work is mostly on doubles.
pub fn element_bits(graph: &Graph<'_>) -> u32 {
    let vote = |instruction: Value<'_>| match instruction.ty().lanes().0.class() {
        Class::Float(64) => 1.0,
        Class::Float(_) | Class::Integer(8..=32) => -0.5,
        _ => 0.0,
    };
    let votes = graph.blocks().map(|(node, block)| weight(graph, node) * block.instructions().map(vote).sum::<f64>());
    if votes.sum::<f64>() > 0.0 { 64 } else { 32 }
}

#[derive(Clone, Copy)]
pub struct Estimate {
    /// For one work-item.
    pub cycles: f64,
    /// In machine instructions.
    pub size: f64,
}

/// A kernel, for which each layout is estimated once.
pub struct Estimator<'a, 'c> {
    module: &'a Editor<'c>,
    graph: &'a Graph<'c>,
    /// What each parameter is.
    inputs: &'a [(Value<'c>, Input)],
    setting: Setting,
    /// The sanitizer's checks are taken to pass.
    has_checks: bool,
    known: Vec<(Layout, Estimate)>,
}

impl<'a, 'c> Estimator<'a, 'c> {
    pub fn new(
        module: &'a Editor<'c>,
        graph: &'a Graph<'c>,
        inputs: &'a [(Value<'c>, Input)],
        setting: Setting,
    ) -> Self {
        Self { module, graph, inputs, setting, has_checks: sanitize::has_reports(module), known: Vec::new() }
    }

    pub fn flow_in(&self, layout: Layout) -> Flow<'c> {
        // Private variables will be interleaved.
        let private = Shape { spread: Spread::Strided { stride: PRIVATE, bits: 64 }, by_row: true, zeros: 0 };
        let given = |value: Value<'c>, flow: &Flow<'c>| match value.is(LLVMAlloca) {
            true => Some(private),
            false if self.has_checks && fast_checks::is_test(value) => Some(Shape::UNIFORM),
            false => layout.given(self.inputs, value, flow),
        };
        Flow::of(self.module, self.graph, layout.team, given)
    }

    pub fn estimate(&mut self, layout: Layout) -> Estimate {
        if let Some(&(_, estimate)) = self.known.iter().find(|(known, _)| *known == layout) {
            return estimate;
        }
        let Self { module, graph, setting, .. } = *self;
        let (flow, has_checks) = (self.flow_in(layout), self.has_checks);
        let estimate = Model { module, graph, flow, team: layout.team, setting, has_checks }.estimate();
        log::trace!(
            "{:?}: {:.1} cycles a work-item, in {:.0} instructions",
            layout.team,
            estimate.cycles,
            estimate.size
        );
        self.known.push((layout, estimate));
        estimate
    }
}

/// What one instruction of the source costs a team.
#[derive(Clone, Copy, Default)]
struct Cost {
    /// Cycles of the core's throughput.
    busy: f64,
    latency: f64,
    /// The vector registers that hold its result.
    registers: f64,
}

struct Model<'a, 'c> {
    module: &'a Editor<'c>,
    graph: &'a Graph<'c>,
    flow: Flow<'c>,
    team: Team,
    setting: Setting,
    has_checks: bool,
}

impl<'c> Model<'_, 'c> {
    fn estimate(&self) -> Estimate {
        let (whole, chances) = ((0, self.graph.nodes.len() - 1), self.chances());
        let mut total = Estimate { cycles: 0.0, size: 0.0 };
        for (first, last) in self.graph.loops.iter().map(|found| (found.header, found.repeat)).chain([whole]) {
            let depth = self.graph.nodes[first].depth;
            let own = (first..=last).filter(|&node| self.graph.nodes[node].depth == depth);
            let body = own.filter_map(|node| Some((node, self.graph.block(node)?)));
            let body: Vec<_> = body.flat_map(|(node, block)| block.instructions().map(move |i| (i, node))).collect();
            let costs: Vec<_> = body.iter().map(|&(instruction, node)| self.cost(instruction, node)).collect();
            total.size += 3.0 * costs.iter().map(|cost| cost.busy).sum::<f64>();
            let likely = |((instruction, node), cost): ((_, usize), Cost)| {
                let chance = (chances[node] / chances[first]).min(1.0);
                (
                    instruction,
                    Cost {
                        busy: chance * cost.busy,
                        latency: chance * cost.latency,
                        registers: chance * cost.registers,
                    },
                )
            };
            let body: Vec<_> = body.into_iter().zip(costs).map(likely).collect();
            // The larger the team, the longer its slowest member keeps the others idle.
            let around = self.graph.loops.iter().filter(|found| (found.header..=found.repeat).contains(&first));
            let divergent = around.filter(|found| self.flow.visits[found.header].starts_divergent_loop).count();
            let idle = (1.0 + 0.02 * f64::from(self.team.items().ilog2().pow(2))).powi(divergent.min(2) as i32);
            // Neighbours often update one place. Then only one of them succeeds in each round, and the next round's
            // vectors are loaded from lanes that were stored singly, which stalls as long again.
            let is_retry = self.graph.loop_at(first).is_some_and(|found| Body(self.graph, &found).is_retry());
            let rounds = if is_retry { f64::from(2 * self.team.items() - 1) / ROUNDS } else { 1.0 };
            total.cycles += chances[first] * weight(self.graph, first) * rounds * idle * self.round(&body, depth > 0);
        }
        let lanes_worth = if self.team.lanes == 1 { LANES_SHARE_LINES } else { 1.0 };
        Estimate { cycles: lanes_worth * total.cycles / f64::from(self.team.items()), ..total }
    }

    /// For each node, how likely the team is to visit it in a round of its loop. Most branches go either way.
    fn chances(&self) -> Vec<f64> {
        let nodes = &self.graph.nodes;
        let (mut alone, mut team) = (vec![0.0; nodes.len()], vec![1.0; nodes.len()]);
        alone[0] = 1.0;
        for (index, node) in nodes.iter().enumerate() {
            let odds = |to: usize| match self.graph.block(to) {
                _ if nodes[to].depth < node.depth => 0.0,
                Some(block) if self.has_checks && sanitize::reports(block) => 0.0,
                // Few work-items skip all the rest, or a whole loop.
                Some(block) if block.instructions().count() == 1 && block.terminator().is(LLVMRet) => 0.1,
                Some(_) if self.graph.loop_at(to + 1).is_some() => 10.0,
                _ if node.successors.len() == 2 && self.is_unlikely(index, to) => 0.05,
                _ => 1.0,
            };
            let sum = node.successors.iter().map(|&to| odds(to)).sum::<f64>().max(f64::MIN_POSITIVE);
            node.successors.iter().for_each(|&to| alone[to] += alone[index] * odds(to) / sum);
            if let Some(found) = self.graph.loop_at(index) {
                alone[found.exit] += alone[index];
            }
            let tries = if self.flow.visits[index].mask_of == index { self.team.items() as i32 } else { 1 };
            let share = (alone[index] / f64::max(alone[node.dominator], f64::MIN_POSITIVE)).min(1.0);
            team[index] = (team[node.dominator] * (1.0 - (1.0 - share).powi(tries))).max(1e-9);
        }
        team
    }

    /// Two values are seldom equal.
    fn is_unlikely(&self, node: usize, to: usize) -> bool {
        let Some(test) = self.graph.block(node).map(|block| block.terminator().operand(0)) else { return false };
        let rare = if self.graph.nodes[node].successors[0] == to { Compare::LLVMIntEQ } else { Compare::LLVMIntNE };
        let is_rare =
            |test: Value<'c>| test.is(LLVMICmp) && test.predicate() == rare && test.operand(1).as_integer() != Some(0);
        is_rare(test) || test.opcode().is_some() && test.operands().any(is_rare)
    }

    /// The cycles for one pass through a loop's own instructions, or the function's.
    fn round(&self, body: &[(Value<'c>, Cost)], is_loop: bool) -> f64 {
        let busy: f64 = body.iter().map(|(_, cost)| cost.busy).sum();
        let mut ready = FxHashMap::<Value<'c>, f64>::default();
        let mut pass = || {
            let finish = |&(instruction, cost): &(Value<'c>, Cost)| {
                let start =
                    instruction.operands().filter_map(|operand| ready.get(&operand).copied()).fold(0.0, f64::max);
                start + cost.latency - ready.insert(instruction, start + cost.latency).unwrap_or(0.0)
            };
            body.iter().map(finish).fold(0.0, f64::max)
        };
        let path = pass();
        let recurrence = if is_loop { [pass(), pass()][1] } else { 0.0 };
        let spare = f64::from(self.setting.simd.registers - 2);
        let spill = |((_, cost), live): (&(_, Cost), f64)| 1.5 * cost.busy * (1.0 - spare / live.max(spare));
        let spills: f64 = body.iter().zip(live_registers(body)).map(spill).sum();
        (1.0 + busy + spills).max(recurrence).max(path * (busy / (busy + WINDOW)))
    }

    fn cost(&self, instruction: Value<'c>, node: usize) -> Cost {
        let shape = self.flow.shape(instruction);
        let ty = if instruction.is(LLVMStore) { instruction.moved_type() } else { instruction.ty() };
        let rows = if shape.by_row || instruction.is(LLVMStore) { f64::from(self.team.rows) } else { 1.0 };
        let registers_of = |bits: u32| f64::from(bits.div_ceil(self.setting.simd.register_bits).max(1));
        let is_scalar = match shape.spread {
            Spread::Strided { bits, .. } => bits >= ty.bits().min(self.setting.reach_bits) && instruction.is_pure(),
            spread => spread == Spread::Same,
        };
        let operand_bits = instruction.operands().next().map_or(0, |operand| operand.ty().lanes().0.bits());
        let bits = |part: u32| {
            if instruction.is(LLVMGetElementPtr) {
                32
            } else if part == 1 {
                operand_bits.max(32)
            } else {
                part
            }
        };
        let width = match is_scalar {
            true => registers_of(ty.bits()),
            false => components(ty).iter().map(|part| registers_of(bits(part.bits()) * self.team.lanes)).sum(),
        };
        let in_integer_unit = is_scalar && matches!(ty.class(), Class::Integer(_) | Class::Pointer { .. });
        let (lanes, is_masked) = (f64::from(self.team.lanes), self.flow.visits[node].mask_of != 0);
        let each = |busy: f64, latency: f64| (rows * width * busy, latency);
        let name = instruction.intrinsic();

        let (busy, latency) = match instruction.opcode().unwrap_or(LLVMUnreachable) {
            _ if is_hint(instruction) || (self.has_checks && sanitize::is_report(instruction)) => (0.0, 0.0),
            LLVMPHI if self.flow.visits[node].is_join => each(0.5, 1.0),
            LLVMBr if self.flow.diverges(self.graph, node) => {
                (1.0 + f64::from(self.team.rows) * registers_of(32 * self.team.lanes), 0.0)
            }
            LLVMBr => (0.5, 0.0),
            LLVMExtractElement | LLVMInsertElement | LLVMShuffleVector if self.team.lanes == 1 => (rows * 0.5, 2.0),
            LLVMPHI | LLVMBitCast | LLVMFreeze | LLVMAlloca | LLVMFence | LLVMRet | LLVMExtractElement
            | LLVMInsertElement | LLVMShuffleVector | LLVMExtractValue | LLVMAddrSpaceCast => (0.0, 0.0),
            LLVMZExt | LLVMSExt | LLVMGetElementPtr
                if instruction.users().all(|user| user.is(LLVMGetElementPtr) || user.address().is_some()) =>
            {
                (0.0, 0.0)
            }
            _ if instruction.is_plain_access() => {
                let (busy, latency) = self.access(instruction, width, is_masked);
                (rows * busy, latency)
            }
            _ if instruction.calls(BARRIER) => (4.0, 0.0),
            _ if !instruction.is_pure() => (rows * if self.team.lanes == 1 { 3.0 } else { 2.5 * lanes + 2.0 }, 10.0),
            _ if instruction.is_division() && instruction.operand(1).is_constant() => {
                each(if is_scalar { 1.0 } else { 3.0 }, 8.0)
            }
            _ if instruction.is_division() && !is_scalar && ty.lanes().0.bits() > 32 => (rows * 10.0 * lanes, 20.0),
            _ if instruction.is_division() => each(if is_scalar { 6.0 * f64::from(ty.lanes().1) } else { 12.0 }, 20.0),
            LLVMFDiv => each(4.0, 12.0),
            LLVMCall if name.as_deref() == Some("sqrt") => each(5.0, 15.0),
            _ if in_integer_unit => each(0.2, if instruction.is(LLVMMul) { 3.0 } else { 1.0 }),
            LLVMMul if ty.lanes().0.bits() > 32 => each(2.5, 8.0),
            LLVMCall if matches!(name.as_deref(), Some("fshl" | "fshr")) => each(0.9, 2.0),
            LLVMMul | LLVMFMul | LLVMFAdd | LLVMFSub | LLVMCall => each(0.45, 4.0),
            _ => each(0.3, 1.0),
        };
        let is_held = !in_integer_unit && !instruction.is(LLVMStore) && ty.bits() > 0;
        Cost { busy, latency, registers: if is_held { rows * width } else { 0.0 } }
    }

    /// For one row, whose values fill `width` registers.
    fn access(&self, access: Value<'c>, width: f64, is_masked: bool) -> (f64, f64) {
        let (is_store, lanes) = (access.is(LLVMStore), f64::from(self.team.lanes));
        let (spread, unit) =
            (self.flow.shape(access.address().unwrap_or(access)).spread, Unit::of(self.module, access.moved_type()));
        let moves = if is_store { 1.0 + f64::from(is_masked) } else { 0.5 };
        let scattered = |count: u32| (lanes * (moves + 0.9) + width * f64::from(count - 1), 20.0);
        match (spread, unit) {
            (Spread::Same, _) => {
                (moves * f64::from(access.moved_type().bits().div_ceil(self.setting.simd.register_bits)), 5.0)
            }
            (Spread::Strided { stride: PRIVATE, .. }, _) => (moves * width, 7.0),
            (Spread::Strided { stride, bits }, Some(unit)) => match unit.step(stride, is_store) {
                Some(step) => {
                    let test = if bits < self.setting.reach_bits { 2.0 + lanes / 8.0 } else { 0.0 };
                    let step = step.unsigned_abs().max(1) as f64;
                    (test + width * (moves * step / f64::from(unit.count) + 0.7 * (step - 1.0).min(3.0)), 7.0)
                }
                None => scattered(unit.count),
            },
            (_, unit) => scattered(unit.map_or(2, |unit| unit.count)),
        }
    }
}

/// The vector registers that a loop's own values need, at each of its instructions.
fn live_registers(body: &[(Value<'_>, Cost)]) -> Vec<f64> {
    let place: FxHashMap<_, _> = body.iter().map(|&(instruction, _)| instruction).zip(0usize..).collect();
    let mut changes = vec![0.0; body.len() + 1];
    for (at, (instruction, cost)) in body.iter().enumerate().filter(|(_, (_, cost))| cost.registers > 0.0) {
        // A use at or before the definition is in the next round.
        let uses =
            instruction.users().map(|user| place.get(&user).copied().filter(|&used| used > at).unwrap_or(body.len()));
        changes[at] += cost.registers;
        changes[uses.max().unwrap_or(at)] -= cost.registers;
    }
    (1..changes.len()).for_each(|at| changes[at] += changes[at - 1]);
    changes
}
