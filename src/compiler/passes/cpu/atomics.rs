//! Atomics, given that one thread runs all work-items of a group.

use super::PAUSE;
use super::flow::Graph;
use crate::compiler::llvm::{Builder, Module, Opcode, Value};
use crate::compiler::passes::all_instructions;
use crate::compiler::target::space;
use rustc_hash::FxHashSet;

/// No other thread sees local memory, so its atomics need no lock. Comes after the lanes have been put in order.
pub fn unlock_local(module: &Module<'_>) {
    let is_local = |instruction: &Value<'_>| {
        instruction.address().is_some_and(|at| at.root().ty().address_space() == Some(space::LOCAL))
    };
    all_instructions(module).filter(is_local).filter(|access| access.is_atomic()).for_each(Value::make_non_atomic);
}

/// The last instruction of each loop that may be waiting for another work-item: one that branches on what an
/// atomic or volatile access found.
pub fn polling_loops<'c>(graph: &Graph<'c>) -> Vec<Value<'c>> {
    let is_poll = |access: &Value<'c>| {
        access.address().is_some_and(|at| !access.is_plain_access() && !at.root().is(Opcode::LLVMAlloca))
    };
    let polls = graph.loops.iter().filter(|found| {
        let nodes = found.header..found.repeat;
        let mut pending: Vec<_> = nodes
            .clone()
            .filter_map(|node| graph.block(node))
            .flat_map(|block| block.instructions())
            .filter(is_poll)
            .collect();
        let mut seen = FxHashSet::default();
        while let Some(value) = pending.pop() {
            if value.is(Opcode::LLVMBr) {
                return true;
            }
            let is_inside = |user: &Value<'c>| graph.node_of(user.block()).is_some_and(|node| nodes.contains(&node));
            pending.extend(value.users().filter(is_inside).filter(|&user| seen.insert(user)));
        }
        false
    });
    polls.filter_map(|found| Some(graph.block(found.repeat - 1)?.terminator())).collect()
}

/// Lets the rest of the group run before each further round of those loops.
pub fn pause_in<'c>(module: &Module<'c>, latches: &[Value<'c>]) {
    let pause = module.declare(PAUSE, module.context.void(), &[]);
    latches.iter().for_each(|&last| _ = Builder::before(module.context, last).call(pause, &[]));
}
