//! Lets the lanes of a warp or wave that contend for one word update it together.
//!
//! Of all who try a compare-exchange at once only one succeeds. So after a first try has failed, the lanes with the same
//! address apply their updates to the word in turn, in registers, and the first of them stores the outcome for all. Each
//! leaves the loop with the word as its turn found it.
//!
//! Needs the loops simplified, and their rounding pinned.

use super::Retry;
use crate::compiler::llvm::Opcode::*;
use crate::compiler::llvm::{Builder, Compare, Editor, Module, Value};
use crate::compiler::pipeline::Job;

/// A target's operations across lanes. A mask has a bit for each lane, and `members` are those that take part.
pub trait Warp {
    fn lane<'c>(builder: &Builder<'c>) -> Value<'c>;
    fn active<'c>(builder: &Builder<'c>) -> Value<'c>;
    fn ballot<'c>(builder: &Builder<'c>, vote: Value<'c>, members: Value<'c>) -> Value<'c>;
    /// For 32 bits.
    fn read<'c>(builder: &Builder<'c>, word: Value<'c>, lane: Value<'c>, members: Value<'c>) -> Value<'c>;
}

pub fn updates<W: Warp>(module: &mut Module<'_>, job: &mut Job) -> Result<(), String> {
    super::edit_each(module, job, combine::<W>)
}

fn combine<'c, W: Warp>(module: &Editor<'c>, retry: Retry<'c>) {
    let (context, block) = (module.context, retry.block);
    let builder = Builder::at_end(context, block.function().add_block());
    let (start, seen) = (builder.block(), builder.field(retry.exchange, 0));
    let (lane, peers) = (W::lane(&builder), with_same_address::<W>(&builder, retry.exchange.operand(0)));
    let leader = first_of(&builder, peers);
    let from_leader = |word| read::<W>(&builder, word, leader, peers);

    let own = until(&builder, [from_leader(seen)], |[expected]| {
        let [_, outcome, own] = until(&builder, [peers, expected, expected], |[waiting, word, own]| {
            let (turn, rest) = (first_of(&builder, waiting), without_first(&builder, waiting));
            let updated = retry.stored_in(&retry.copy_round(&builder, word, false));
            let own = builder.select(equal(&builder, turn, lane), word, own);
            let next = [rest, read::<W>(&builder, updated, turn, peers), own];
            (next, equal(&builder, rest, rest.ty().zero()), next)
        });
        let store = || {
            let exchange = builder.copy(retry.exchange);
            exchange.set_operand(1, expected);
            exchange.set_operand(2, outcome);
            vec![builder.field(exchange, 0)]
        };
        let found = from_leader(builder.either(equal(&builder, leader, lane), store, || vec![expected])[0]);
        ([found], equal(&builder, found, expected), own)
    });
    retry.leave_after(&builder, &retry.copy_round(&builder, own, false));

    // The block is no loop any more.
    let phis: Vec<_> = block.instructions().take_while(|instruction| instruction.is(LLVMPHI)).collect();
    phis.into_iter().for_each(|phi| phi.replace(phi.operand(usize::from(phi.incoming_block(0) == block))));
    block.terminator().replace_operand(block.label(), start.label());
}

/// Emits a loop. `round` takes the carried values, and gives the next ones, whether it is the last, and the result.
fn until<'c, const N: usize, T>(
    builder: &Builder<'c>,
    first: [Value<'c>; N],
    round: impl FnOnce([Value<'c>; N]) -> ([Value<'c>; N], Value<'c>, T),
) -> T {
    let (before, header) = (builder.block(), builder.add_block());
    builder.jump(header);
    builder.go_to(header);
    let carried = first.map(|value| builder.phi(value.ty()));
    let (next, is_last, result) = round(carried);
    for (phi, (first, next)) in carried.into_iter().zip(first.into_iter().zip(next)) {
        phi.add_incoming(first, before);
        phi.add_incoming(next, builder.block());
    }
    let after = builder.add_block();
    builder.branch(is_last, after, header);
    builder.go_to(after);
    result
}

/// The lanes that are here together, and have the same address as this one.
fn with_same_address<'c, W: Warp>(builder: &Builder<'c>, pointer: Value<'c>) -> Value<'c> {
    let (present, address) = (W::active(builder), builder.cast(LLVMPtrToInt, pointer, builder.context.int(64)));
    until(builder, [present, present], |[left, peers]| {
        let is_same = equal(builder, read::<W>(builder, address, first_of(builder, left), present), address);
        let same = W::ballot(builder, is_same, present);
        let (left, peers) = (builder.binary(LLVMXor, left, same), builder.select(is_same, same, peers));
        ([left, peers], equal(builder, left, left.ty().zero()), peers)
    })
}

/// For 32 or 64 bits.
fn read<'c, W: Warp>(builder: &Builder<'c>, value: Value<'c>, lane: Value<'c>, members: Value<'c>) -> Value<'c> {
    let half = |part| builder.resize(W::read(builder, builder.resize(part, lane.ty()), lane, members), value.ty());
    match value.ty().bits() {
        32 => half(value),
        _ => builder.binary(LLVMOr, half(value), builder.with(LLVMShl, half(builder.with(LLVMLShr, value, 32)), 32)),
    }
}

fn first_of<'c>(builder: &Builder<'c>, mask: Value<'c>) -> Value<'c> {
    let (context, is_never_empty) = (builder.context, builder.context.int(1).all_ones());
    builder.resize(builder.intrinsic("cttz", mask.ty(), &[mask, is_never_empty]), context.int(32))
}

fn without_first<'c>(builder: &Builder<'c>, mask: Value<'c>) -> Value<'c> {
    builder.binary(LLVMAnd, mask, builder.with(LLVMSub, mask, 1))
}

fn equal<'c>(builder: &Builder<'c>, one: Value<'c>, other: Value<'c>) -> Value<'c> {
    builder.compare(Compare::LLVMIntEQ, one, other)
}
