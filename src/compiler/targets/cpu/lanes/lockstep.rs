//! Finds the kernels that rely on neighbouring work-items to run in lockstep.
//!
//! Programs fill a small table in local memory, an element for each work-item, and read it with no barrier between.
//! That is a data race, but one that warps and vectors hide, so it is found in the field.

use crate::compiler::flow::{Flow, Graph, Spread};
use crate::compiler::llvm::{Opcode, Value};
use crate::compiler::target::space;
use crate::compiler::targets::cpu::BARRIER;
use std::cell::LazyCell;

/// Whether all lanes read one place in local memory after each has stored to its own, with no barrier between. `flow`
/// gives that of a team of several lanes.
pub fn is_relied_on<'c>(graph: &Graph<'c>, flow: impl FnOnce() -> Flow<'c>) -> bool {
    let is_local = |address: &Value<'c>| address.root().ty().address_space() == Some(space::LOCAL);
    let (flow, mut is_pending) = (LazyCell::new(flow), false);
    for instruction in graph.blocks().flat_map(|(_, block)| block.instructions()) {
        is_pending &= !instruction.calls(BARRIER);
        let Some(address) = instruction.address().filter(is_local) else { continue };
        let is_shared = flow.shape(address).spread == Spread::Same;
        if is_pending && is_shared && instruction.is(Opcode::LLVMLoad) {
            return true;
        }
        is_pending |= !is_shared && instruction.is(Opcode::LLVMStore);
    }
    false
}
