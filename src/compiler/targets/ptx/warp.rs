//! Operations across the lanes of a warp.

use crate::compiler::llvm::{Builder, Value};
use crate::compiler::targets::gpu::Warp;

impl Warp for super::Ptx {
    fn lane<'c>(builder: &Builder<'c>) -> Value<'c> {
        builder.intrinsic("nvvm.read.ptx.sreg.laneid", builder.context.int(32), &[])
    }

    fn active<'c>(builder: &Builder<'c>) -> Value<'c> {
        builder.intrinsic("nvvm.activemask", builder.context.int(32), &[])
    }

    fn ballot<'c>(builder: &Builder<'c>, vote: Value<'c>, members: Value<'c>) -> Value<'c> {
        builder.intrinsic("nvvm.vote.ballot.sync", members.ty(), &[members, vote])
    }

    fn read<'c>(builder: &Builder<'c>, word: Value<'c>, lane: Value<'c>, members: Value<'c>) -> Value<'c> {
        let last_lane = builder.context.u32(31);
        builder.intrinsic("nvvm.shfl.sync.idx.i32", word.ty(), &[members, word, lane, last_lane])
    }
}
