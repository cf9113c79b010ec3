//! Stores past the cache where a kernel fills a buffer that is too large for it, whose lines then need not be read
//! first.
//!
//! Needs a team, and normal form. Leaves a mark on each such store, for the vectoriser.

use super::Widener;
use crate::compiler::facts;
use crate::compiler::graph::Graph;
use crate::compiler::llvm::Opcode::*;
use crate::compiler::llvm::{Compare, Editor, Value};
use crate::compiler::pipeline::Job;

pub const FILLING: &str = "ferricl.filling";
pub const LINE_BYTES: u32 = 64;

pub fn mark_stores<'c>(module: &Editor<'c>, job: &mut Job) -> Result<(), String> {
    let (function, from_bytes) = (job.function(module)?, job.facts.traits.streams_from_bytes);
    // Only a fence instruction orders a non-temporal store, and an acquire or release fence has none on x86.
    if from_bytes == u32::MAX || facts::instructions_run_by(function).any(facts::polls_outside_group) {
        return Ok(());
    }
    let is_only_use_of_buffer = |store: Value<'c>| {
        let (buffer, mut pointer) = (store.operand(1).root(), store.operand(1));
        while pointer.users().count() == 1 && pointer != buffer {
            pointer = pointer.operand(0);
        }
        pointer.users().count() == 1 && function.parameters().contains(&buffer)
    };
    let graph = Graph::of(function)?;
    let outside_loops = graph.blocks().filter(|&(node, _)| graph.nodes[node].depth == 0);
    let stores = outside_loops.flat_map(|(_, block)| block.instructions()).filter(|store| store.is(LLVMStore));
    let large = stores.filter(|store| store.moved_type().bits() / 8 >= from_bytes);
    large.filter(|&store| is_only_use_of_buffer(store)).for_each(|store| store.mark(FILLING));
    Ok(())
}

impl<'c> Widener<'_, 'c> {
    /// Stores a whole row, past the cache if `source` fills a buffer and the row is whole cache lines.
    pub(super) fn store_block(&self, source: Value<'c>, block: Value<'c>, address: Value<'c>, alignment: u32) {
        let (builder, context) = (&self.builder, self.module.context);
        let store = |alignment| {
            let store = builder.store(block, address);
            store.set_alignment(alignment);
            store
        };
        if !source.has_metadata(FILLING) || !block.ty().bits().is_multiple_of(8 * LINE_BYTES) {
            store(alignment);
            return;
        }
        let within_line =
            builder.with(LLVMAnd, builder.cast(LLVMPtrToInt, address, context.int(64)), i64::from(LINE_BYTES) - 1);
        let is_aligned = builder.compare(Compare::LLVMIntEQ, within_line, context.u64(0));
        builder.if_else(is_aligned, || store(LINE_BYTES).mark_streaming(), || _ = store(alignment));
    }
}
