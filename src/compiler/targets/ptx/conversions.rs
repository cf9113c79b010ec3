//! Converts bytes and shorts to floats by putting them in the low bits of 1.5 * 2^23 and subtracting that. The `cvt`
//! instruction runs at an eighth of the rate of an addition.

use super::vectors::{lane_of, replace_lanes};
use crate::compiler::llvm::{Builder, Class, Editor, Opcode, Value};

pub fn by_adding(module: &Editor<'_>) {
    const BIAS: u32 = ((3 << 22) as f32).to_bits();
    let context = module.context;
    let is_small = |value: Value<'_>| matches!(value.ty().lanes().0.class(), Class::Integer(8 | 16));
    for conversion in module.instructions().filter(|each| each.is(Opcode::LLVMUIToFP) || each.is(Opcode::LLVMSIToFP)) {
        let (small, float) = (conversion.operand(0), conversion.ty().lanes().0);
        if float.class() != Class::Float(32) || !is_small(small) {
            continue;
        }
        let (builder, word) = (Builder::before(context, conversion), context.int(32));
        replace_lanes(&builder, conversion, |lane| {
            let number = || lane_of(&builder, small, lane);
            let biased = match conversion.is(Opcode::LLVMUIToFP) {
                // One instruction takes a byte out of its word and puts it in place.
                true if small.ty() == context.int(8).vector(4) => {
                    let bytes = builder.cast(Opcode::LLVMBitCast, small, word);
                    builder.intrinsic("nvvm.prmt", word, &[bytes, context.u32(BIAS), context.u32(0x7650 + lane)])
                }
                true => builder.with(Opcode::LLVMOr, builder.resize(number(), word), BIAS.into()),
                false => builder.with(Opcode::LLVMAdd, builder.resize_signed(number(), word), BIAS.into()),
            };
            let [biased, bias] = [biased, context.u32(BIAS)].map(|bits| builder.cast(Opcode::LLVMBitCast, bits, float));
            builder.binary(Opcode::LLVMFSub, biased, bias)
        });
    }
}
