//! Operations across the lanes of a wave, whose active lanes always take part.

use crate::compiler::llvm::{Builder, Opcode, Value};
use crate::compiler::targets::gpu::Warp;

impl Warp for super::Amdgcn {
    fn lane<'c>(builder: &Builder<'c>) -> Value<'c> {
        let word = builder.context.int(32);
        let count_before = |sum, half| builder.intrinsic(half, word, &[word.all_ones(), sum]);
        ["amdgcn.mbcnt.lo", "amdgcn.mbcnt.hi"].into_iter().fold(word.zero(), count_before)
    }

    fn active<'c>(builder: &Builder<'c>) -> Value<'c> {
        builder.intrinsic("amdgcn.ballot", builder.context.int(64), &[builder.context.int(1).all_ones()])
    }

    fn ballot<'c>(builder: &Builder<'c>, vote: Value<'c>, members: Value<'c>) -> Value<'c> {
        builder.intrinsic("amdgcn.ballot", members.ty(), &[vote])
    }

    fn read<'c>(builder: &Builder<'c>, word: Value<'c>, lane: Value<'c>, _: Value<'c>) -> Value<'c> {
        builder.intrinsic("amdgcn.ds.bpermute", word.ty(), &[builder.with(Opcode::LLVMMul, lane, 4), word])
    }
}
