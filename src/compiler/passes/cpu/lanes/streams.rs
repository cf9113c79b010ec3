//! Helps memory that a kernel streams through past the cache.

use super::Widener;
use crate::compiler::llvm::Opcode::*;
use crate::compiler::llvm::{Builder, Compare, Function, Module, Value};
use crate::compiler::passes::cpu::flow::{Flow, Graph};

pub const FILLING: &str = "ferricl.filling";
/// How many rounds ahead a loop's loads are fetched.
const ROUNDS_AHEAD: i64 = 6;
const LINE_BYTES: u32 = 64;
/// The longest computation of an address that is repeated for that.
const ADDRESS_DEPTH: u32 = 5;

/// In `for (i = id; i < n; i += size)` a team takes a little from here and there, which no hardware foresees.
pub fn fetch_ahead<'c>(module: &Module<'c>, graph: &Graph<'c>, flow: &Flow<'c>) {
    for found in &graph.loops {
        let Some(header) = graph.block(found.header) else { continue };
        let is_inside = |value: Value<'c>| {
            value
                .opcode()
                .and_then(|_| graph.node_of(value.block()))
                .is_some_and(|node| (found.header..found.repeat).contains(&node))
        };
        let counter = |phi: Value<'c>| {
            let next = phi.operands().find(|&next| is_inside(next) && next.operation() == Some(LLVMAdd))?;
            let step = next.operands().find(|&step| !is_inside(step) && flow.shape(step).is_uniform())?;
            let strides = flow.shape(phi).spread.stride() == Some(1) && step.as_integer().is_none_or(|step| step >= 32);
            (strides && next.operands().any(|operand| operand == phi)).then_some((phi, step))
        };
        let Some((counter, step)) = header.instructions().take_while(|phi| phi.is(LLVMPHI)).find_map(counter) else {
            continue;
        };
        let is_streamed = |load: &Value<'c>| load.is(LLVMLoad) && flow.shape(load.operand(0)).spread.stride().is_some();
        for load in header.instructions().filter(is_streamed) {
            let (context, builder) = (module.context, Builder::before(module.context, load));
            let later = builder.binary(LLVMAdd, counter, builder.with(LLVMMul, step, ROUNDS_AHEAD));
            let address = with_value(&builder, load.operand(0), (counter, later), &is_inside, ADDRESS_DEPTH);
            if let Some(address) = address.filter(|&address| address != load.operand(0)) {
                builder.intrinsic(
                    "prefetch",
                    context.void(),
                    &[address, context.u32(0), context.u32(3), context.u32(1)],
                );
            }
        }
    }
}

/// `value`, computed again with one value in the place of another.
fn with_value<'c>(
    builder: &Builder<'c>,
    value: Value<'c>,
    (old, new): (Value<'c>, Value<'c>),
    is_inside: &dyn Fn(Value<'c>) -> bool,
    depth: u32,
) -> Option<Value<'c>> {
    if value == old || !is_inside(value) {
        return Some(if value == old { new } else { value });
    }
    (depth > 0 && (value.is_binary() && !value.is_division() || value.is_cast() || value.is(LLVMGetElementPtr)))
        .then_some(())?;
    let operands = value.operands().map(|operand| with_value(builder, operand, (old, new), is_inside, depth - 1));
    Some(builder.like(value, &operands.collect::<Option<Vec<_>>>()?, value.ty()))
}

/// Marks the stores that fill a buffer too large for the cache, which then need not be read first.
pub fn mark_filling_stores<'c>(function: Function<'c>, graph: &Graph<'c>, from_bytes: u32) {
    let is_only_store = |store: Value<'c>| {
        let (buffer, mut pointer) = (store.operand(1).root(), store.operand(1));
        while pointer.users().count() == 1 && pointer != buffer {
            pointer = pointer.operand(0);
        }
        pointer.users().count() == 1 && function.parameters().contains(&buffer)
    };
    let once =
        graph.blocks().filter(|&(node, _)| graph.nodes[node].depth == 0).flat_map(|(_, block)| block.instructions());
    let large = once.filter(|store| store.is(LLVMStore) && store.moved_type().bits() / 8 >= from_bytes);
    large.filter(|&store| is_only_store(store)).for_each(|store| store.mark(FILLING));
}

impl<'c> Widener<'_, 'c> {
    /// One for each cache line of a row. A prefetch cannot fault, so it needs no mask.
    pub(super) fn prefetch(&self, call: Value<'c>) {
        let pointer = call.operand(0);
        let bytes =
            self.flow.shape(pointer).spread.stride().map_or(0, |stride| stride.clamp(0, 16) as u32 * self.lanes());
        for (row, line) in self
            .rows_of(pointer)
            .flat_map(|row| (0..bytes.max(1)).step_by(LINE_BYTES as usize).map(move |line| (row, line)))
        {
            let address =
                self.builder.offset(self.builder.freeze(self.base(pointer, row)), self.module.context.u64(line.into()));
            self.copy(call, |operand| if operand == pointer { address } else { operand });
        }
    }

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
