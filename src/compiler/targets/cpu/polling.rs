//! Lets a work-item wait for another of its group, given that one thread runs them all: each loop that polls gets a
//! pause.

use super::assume::{Order, Walk};
use super::flow::{Flow, Graph, Loop, Shape, Team};
use super::{BARRIER, PAUSE};
use crate::compiler::builtins::is_built_in;
use crate::compiler::facts::is_poll;
use crate::compiler::llvm::{Block, Builder, Editor, Function, Opcode, Place, Value};
use crate::compiler::pipeline::Job;
use rustc_hash::FxHashSet;

/// Only a kernel can pause, so these have to be inlined. A built-in that stays a call, such as `printf`, never waits.
pub fn functions_that_poll<'c>(module: &Editor<'c>) -> Vec<Function<'c>> {
    let stays_call =
        |function: Function<'_>| is_built_in(function) && function.has_attribute(Place::Function, "noinline");
    module.functions().filter(|&function| !stays_call(function) && function.instructions().any(is_poll)).collect()
}

/// The last instruction of each loop that may be waiting for another work-item: one whose end depends on what it reads
/// atomically, through a volatile pointer, or after a fence.
pub fn polling_loops<'c>(module: &Editor<'c>, graph: &Graph<'c>) -> Vec<Value<'c>> {
    let blocks = |found: &Loop| (found.header..found.repeat).filter_map(|node| graph.block(node));
    let polls_in = |found: &Loop| -> Vec<_> {
        let instructions = || blocks(found).flat_map(Block::instructions);
        // A barrier has fences too, but lets the rest of the group run by itself.
        let is_fenced =
            instructions().any(|each| each.is(Opcode::LLVMFence)) && !instructions().any(|each| each.calls(BARRIER));
        instructions().filter(|&each| is_poll(each) || is_fenced && each.is(Opcode::LLVMLoad)).collect()
    };
    let (mut loops, mut polls) = (Vec::<&Loop>::new(), FxHashSet::default());
    for found in &graph.loops {
        let own = polls_in(found);
        loops.extend((!own.is_empty()).then_some(found));
        polls.extend(own);
    }
    if !loops.is_empty() {
        // These are the loops that would diverge if work-items differed in nothing but what their polls find.
        let given = |value: Value<'c>, flow: &Flow<'c>| match value.is(Opcode::LLVMCall) && !value.is_pure() {
            _ if polls.contains(&value) => Some(Shape::VARYING),
            true if value.arguments().all(|argument| flow.shape(argument).is_uniform()) => Some(Shape::UNIFORM),
            _ => None,
        };
        let flow = Flow::of(module, graph, Team { lanes: 1, rows: 2 }, given);
        loops.retain(|found| flow.visits[found.header].starts_divergent_loop);
    }
    loops.into_iter().filter_map(|found| Some(blocks(found).next_back()?.terminator())).collect()
}

/// Lets the rest of the group run before each further round of those loops. Needs the kernel in normal form.
pub fn pause_in_loops(module: &Editor<'_>, job: &mut Job) -> Result<(), String> {
    if let Ok(graph) = Graph::of(job.function(module)?)
        && Walk::of(job).order != Order::Range
    {
        for last in polling_loops(module, &graph) {
            Builder::before(module.context, last).call(module.declare(PAUSE, module.context.void(), &[]), &[]);
        }
    }
    Ok(())
}
