//! Replaces a loop that adds a float to global memory by compare-exchange with the instruction for it.
//!
//! That flushes the subnormals of single precision, so the loop stays for an addend small enough to show it.
//!
//! Needs the loops simplified.

use crate::compiler::llvm::Opcode::*;
use crate::compiler::llvm::{Builder, Class, Compare, Editor, Module, Value};
use crate::compiler::pipeline::Job;
use crate::compiler::targets::gpu::retries::{self, Retry, without_bitcasts};

/// The bits of 2^-100, as in `float_atomics.h`.
const LEAST_ADDEND: u32 = 27 << 23;

pub fn select(module: &mut Module<'_>, job: &mut Job) -> Result<(), String> {
    retries::edit_each(module, job, |module, retry| {
        _ = addend(&retry).inspect(|&addend| add_at_once(module, &retry, addend))
    })
}

/// What the loop adds to the word, if that is all that it carries from one try to the next.
fn addend<'c>(retry: &Retry<'c>) -> Option<Value<'c>> {
    let [word, sum] = [1, 2].map(|index| without_bitcasts(retry.exchange.operand(index)));
    let is_sum = sum.is(LLVMFAdd) && matches!(sum.ty().class(), Class::Float(_));
    let carries_only_word = retry.block.instructions().all(|each| !each.is(LLVMPHI) || each == word);
    let side =
        (is_sum && carries_only_word).then(|| (0..2).find(|&side| without_bitcasts(sum.operand(side)) == word))??;
    Some(sum.operand(1 - side)).filter(|&addend| !retry.varies(addend))
}

fn add_at_once<'c>(module: &Editor<'c>, retry: &Retry<'c>, addend: Value<'c>) {
    let (context, word) = (module.context, retry.exchange.operand(1).ty());
    let Some(entry) = retry.block.label().users().find(|jump| jump.block() != retry.block) else { return };
    let (builder, direct) = (Builder::before(context, entry), retry.block.function().add_block());
    let is_exact = match word.bits() {
        32 => {
            let magnitude = builder.with(LLVMAnd, builder.cast(LLVMBitCast, addend, word), i32::MAX.into());
            builder.compare(Compare::LLVMIntUGE, magnitude, context.u32(LEAST_ADDEND))
        }
        _ => context.int(1).all_ones(),
    };
    builder.branch(is_exact, direct, retry.block);
    entry.erase();
    builder.go_to(direct);
    let old = builder.cast(LLVMBitCast, builder.atomic_float_sum(retry.exchange, addend), word);
    retry.leave_after(&builder, &retry.copy_round(&builder, old, true));
}
