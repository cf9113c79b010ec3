//! Prefetches in grid-stride loops. In `for (i = id; i < n; i += size)` a team takes a few cache lines from each of
//! many pages, which no hardware prefetcher foresees.
//!
//! Needs a team, and normal form.

use super::streaming::LINE_BYTES;
use super::{Analysed, Widener};
use crate::compiler::llvm::Opcode::*;
use crate::compiler::llvm::{Builder, Editor, Value};
use crate::compiler::pipeline::Job;

/// How many rounds ahead a loop's loads are fetched.
const ROUNDS_AHEAD: i64 = 6;
/// The longest computation of an address that is repeated for that.
const ADDRESS_DEPTH: u32 = 5;

pub fn strided_loads<'c>(module: &Editor<'c>, job: &mut Job) -> Result<(), String> {
    if job.function(module)?.back_edge_targets().is_empty() {
        return Ok(());
    }
    let Analysed { graph, flow, .. } = Analysed::of(module, job)?;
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
        for load in header.instructions().filter(|load| load.is(LLVMLoad)) {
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
    Ok(())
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

impl<'c> Widener<'_, 'c> {
    /// One for each cache line of a row. A prefetch cannot fault, so it needs no mask.
    pub(super) fn prefetch(&self, call: Value<'c>) {
        let pointer = call.operand(0);
        // Where the stride is an argument, as in BLAS, the lanes are most often neighbouring words.
        let stride = self.flow.shape(pointer).spread.stride().map_or(4, |stride| stride.clamp(0, 16) as u32);
        let bytes = stride * self.lanes();
        for (row, line) in self
            .rows_of(pointer)
            .flat_map(|row| (0..bytes.max(1)).step_by(LINE_BYTES as usize).map(move |line| (row, line)))
        {
            let address = self.builder.offset(
                self.builder.freeze(self.in_lane(pointer, row, self.first_lane(None))),
                self.module.context.u64(line.into()),
            );
            self.copy(call, |operand| if operand == pointer { address } else { operand });
        }
    }
}
