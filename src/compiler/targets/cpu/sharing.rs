//! Marks the values that all teams of a group share, which need to be kept only once across a barrier.
//!
//! Needs the kernel in normal form.

use super::{BARRIER, PAUSE};
use crate::compiler::abi::Kernel;
use crate::compiler::facts::{Origin, Provenance};
use crate::compiler::flow::{Flow, Graph, Shape, Team};
use crate::compiler::llvm::{Editor, Function, Opcode, Place, Value};
use crate::compiler::passes::BUFFERS_ARE_APART;
use crate::compiler::passes::signature::{self, Input};
use crate::compiler::pipeline::Job;
use rustc_hash::FxHashSet;
use std::collections::BTreeSet;

/// An attribute of a kernel whose teams are certain to reach every barrier together.
pub const IN_STEP: &str = "ferricl-in-step";
/// The metadata of a value that they then share.
pub const SHARED: &str = "ferricl.shared";

pub fn mark(module: &Editor<'_>, job: &mut Job) -> Result<(), String> {
    let team = job.function(module)?;
    if module.calls_of(BARRIER).len() > job.budget.stops {
        // Every value will be kept for each team.
        return Ok(());
    }
    if let Some(shared) = shared_values(module, team, job.kernel()) {
        team.add_attribute(Place::Function, module.context.text_attribute(IN_STEP, ""));
        shared.into_iter().for_each(|value| value.mark(SHARED));
    }
    Ok(())
}

/// `None` unless the teams are in step.
fn shared_values<'c>(module: &Editor<'c>, team: Function<'c>, kernel: &Kernel) -> Option<Vec<Value<'c>>> {
    (!module.calls_of(BARRIER).is_empty() && module.calls_of(PAUSE).is_empty()).then_some(())?;
    let graph = Graph::of(team).ok()?;
    let positions = team
        .parameters()
        .into_iter()
        .zip(signature::inputs(team, kernel))
        .filter(|(_, input)| matches!(input, Input::Position(_)));
    let mut own: FxHashSet<_> = positions.map(|(parameter, _)| parameter).collect();
    own.extend(team.instructions().filter(|instruction| instruction.is(Opcode::LLVMAlloca)));
    let analyse = |own: &FxHashSet<Value<'c>>| {
        Flow::of(module, &graph, Team { lanes: 1, rows: 2 }, |value, _| own.contains(&value).then_some(Shape::VARYING))
    };

    // A load that decides which barrier comes next counts for every work-item, so a store beside it would be a race.
    let flow = analyse(&own);
    let apart = graph.blocks().filter(|&(node, _)| flow.visits[node].mask_of != 0);
    (!apart.flat_map(|(_, block)| block.instructions()).any(|call| call.calls(BARRIER))).then_some(())?;

    let are_buffers_apart = team.text_attribute(BUFFERS_ARE_APART).is_some();
    let mut overwritten = overwritten_loads(team, &Provenance::of(team, kernel), are_buffers_apart);
    overwritten.retain(|&load| flow.shape(load).is_uniform());
    let flow = if overwritten.is_empty() { flow } else { analyse(&(&own | &overwritten)) };
    Some(team.instructions().filter(|&value| flow.shape(value).is_uniform()).collect())
}

/// The loads whose memory may be written between the same two barriers. Teams run one after another, so such a load
/// may give each another value. That is no race if only the work-item that writes uses the value, and the optimiser
/// has made the others load it too.
fn overwritten_loads<'c>(
    team: Function<'c>,
    provenance: &Provenance<'c>,
    are_buffers_apart: bool,
) -> FxHashSet<Value<'c>> {
    let may_overlap = |read: Origin, written: Origin| match (read, written) {
        (Origin::Constant, _) => false,
        (Origin::Unknown, _) | (_, Origin::Unknown) => true,
        (Origin::Argument(_), Origin::Argument(_)) => read == written || !are_buffers_apart,
        _ => read == written,
    };
    let written_by = |instruction: Value<'c>| match instruction.callee() {
        Some(callee) if !callee.is_declaration() && !instruction.is_pure_call() => [Origin::Unknown].into(),
        _ => provenance.written_by(instruction),
    };
    let after_barriers = team.instructions().filter(|call| call.calls(BARRIER)).filter_map(Value::next);
    let mut loads = FxHashSet::default();
    for region in team.instructions().take(1).chain(after_barriers).map(region_from) {
        let written: BTreeSet<_> = region.iter().flat_map(|&instruction| written_by(instruction)).collect();
        let is_overwritten = |&load: &Value<'c>| {
            provenance.accessed_by(load).into_iter().any(|read| written.iter().any(|&each| may_overlap(read, each)))
        };
        loads.extend(region.into_iter().filter(|load| load.is(Opcode::LLVMLoad)).filter(is_overwritten));
    }
    loads
}

/// The instructions that can be reached from `first` without passing a barrier.
fn region_from(first: Value<'_>) -> FxHashSet<Value<'_>> {
    let (mut pending, mut region) = (vec![first], FxHashSet::default());
    while let Some(instruction) = pending.pop() {
        if !instruction.calls(BARRIER) && region.insert(instruction) {
            match instruction.next() {
                Some(next) => pending.push(next),
                None => pending.extend(instruction.block().successors().filter_map(|next| next.instructions().next())),
            }
        }
    }
    region
}
