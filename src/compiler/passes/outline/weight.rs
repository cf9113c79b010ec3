//! Tells whether a function is too large to compile whole. A *weight* is a count of instructions, with more
//! for what makes LLVM's passes slower still.

use crate::compiler::budget::Budget;
use crate::compiler::llvm::{Block, Function, Opcode, Value};
use rustc_hash::FxHashSet;

pub const BLOCK_WEIGHT: usize = 8;
pub const LOOP_WEIGHT: usize = 96;

pub fn weight(block: Block<'_>) -> usize {
    BLOCK_WEIGHT + block.instructions().count()
}

/// A block with many accesses is not scheduled. If many values are live in it too, AMD's register allocator then takes
/// a hundred times as long.
fn is_crowded(block: Block<'_>, budget: Budget) -> bool {
    if block.instructions().filter_map(Value::address).count() <= budget.accesses {
        return false;
    }
    let is_used_later = |value: &Value<'_>| value.users().any(|user| user.block() != block);
    let mut live: FxHashSet<_> = block.instructions().filter(is_used_later).collect();
    block.instructions().collect::<Vec<_>>().into_iter().rev().any(|each| {
        live.remove(&each);
        live.extend(each.operands().filter(|operand| operand.opcode().is_some()));
        live.len() > budget.live_values
    })
}

pub fn is_large(function: Function<'_>, budget: Budget) -> bool {
    if function.is_declaration() {
        return false;
    }
    let (mut all, mut has_large_block) = (LOOP_WEIGHT * function.back_edge_targets().len(), false);
    for (block, own) in function.blocks().map(|block| (block, weight(block))) {
        all += own;
        has_large_block |=
            own > budget.block || is_crowded(block, budget) || block.predecessor_count() > budget.predecessors;
    }
    // One statement of inline assembly may use the labels and registers that another declares.
    let is_assembly = |each: Value<'_>| each.is(Opcode::LLVMCall) && each.callee().is_none();
    (all > budget.function || has_large_block) && !function.instructions().any(is_assembly)
}
