//! Atomics, given that one thread runs all work-items of a group.

use super::PAUSE;
use super::flow::{Flow, Graph, Loop, Shape, Team};
use crate::compiler::llvm::{Block, Builder, Function, Module, Opcode, Value};
use crate::compiler::passes::all_instructions;
use crate::compiler::target::space;

/// No other thread sees local memory, so its atomics need no lock. Comes after the lanes have been put in order.
pub fn unlock_local(module: &Module<'_>) {
    let is_local = |instruction: &Value<'_>| {
        instruction.address().is_some_and(|at| at.root().ty().address_space() == Some(space::LOCAL))
    };
    all_instructions(module).filter(is_local).filter(|access| access.is_atomic()).for_each(Value::make_non_atomic);
}

fn is_poll(access: Value<'_>) -> bool {
    access.address().is_some_and(|address| !access.is_plain_access() && !address.root().is(Opcode::LLVMAlloca))
}

/// The last instruction of each loop that may be waiting for another work-item: one whose end depends on what an
/// atomic or volatile access in it finds.
pub fn polling_loops<'c>(module: &Module<'c>, graph: &Graph<'c>) -> Vec<Value<'c>> {
    let blocks = |found: &Loop| (found.header..found.repeat).filter_map(|node| graph.block(node));
    let mut loops: Vec<_> =
        graph.loops.iter().filter(|found| blocks(found).flat_map(Block::instructions).any(is_poll)).collect();
    if !loops.is_empty() {
        // These are the loops that would diverge if work-items differed in nothing else.
        let given = |value: Value<'c>, _: &Flow<'c>| {
            value.is(Opcode::LLVMCall).then_some(Shape::UNIFORM).filter(|_| !value.is_pure())
        };
        let flow = Flow::of(module, graph, Team { lanes: 1, rows: 2 }, given);
        loops.retain(|found| flow.visits[found.header].starts_divergent_loop);
    }
    loops.into_iter().filter_map(|found| Some(blocks(found).next_back()?.terminator())).collect()
}

/// Whether a function that was not inlined may be waiting, or be part of a loop that is.
pub fn callees_poll<'c>(module: &Module<'c>, kernel: Function<'c>) -> bool {
    module.functions().filter(|&function| function != kernel).flat_map(Function::instructions).any(is_poll)
}

/// Lets the rest of the group run before each further round of those loops.
pub fn pause_in<'c>(module: &Module<'c>, latches: &[Value<'c>]) {
    let pause = module.declare(PAUSE, module.context.void(), &[]);
    latches.iter().for_each(|&last| _ = Builder::before(module.context, last).call(pause, &[]));
}
