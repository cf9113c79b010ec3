//! Lets a running kernel be stopped: each loop polls a flag, and the work-item returns once that is set.

use crate::compiler::llvm::{Block, Builder, Compare, Function, Module, Opcode};
use std::collections::HashSet;

/// The blocks that a jump backwards leads to. Every cycle has one, reducible or not.
fn loop_heads(function: Function<'_>) -> Vec<Block<'_>> {
    let (mut heads, mut seen, mut on_path) = (Vec::new(), HashSet::new(), HashSet::new());
    let mut pending: Vec<_> = function.blocks().take(1).map(|entry| (entry, true)).collect();
    while let Some((block, is_entering)) = pending.pop() {
        if !is_entering {
            on_path.remove(&block);
        } else if seen.insert(block) {
            on_path.insert(block);
            pending.push((block, false));
            pending.extend(block.successors().map(|next| (next, true)));
        } else if on_path.contains(&block) && !heads.contains(&block) {
            heads.push(block);
        }
    }
    heads
}

/// Only a kernel can return for the whole work-item, so these have to be inlined.
pub fn functions_with_loops<'c>(module: &Module<'c>) -> Vec<Function<'c>> {
    module.functions().filter(|&function| !loop_heads(function).is_empty()).collect()
}

pub fn poll_in_loops<'c>(module: &Module<'c>, kernel: Function<'c>) {
    let (context, heads) = (module.context, loop_heads(kernel));
    let flag = module.declare("__ferricl_stop_flag", context.int(64), &[]);
    let stop = kernel.add_block();
    Builder::at_end(context, stop).ret(None);
    for head in heads {
        let builder = Builder::before(context, head.first_after_phis());
        let value = builder
            .load(context.int(8), builder.cast(Opcode::LLVMIntToPtr, builder.call(flag, &[]), context.pointer(0)));
        value.set_volatile();
        let is_set = builder.compare(Compare::LLVMIntNE, value, context.int(8).constant(0));
        let rest = head.split_after(is_set, context);
        is_set.block().terminator().erase();
        Builder::at_end(context, is_set.block()).branch(is_set, stop, rest);
    }
}
