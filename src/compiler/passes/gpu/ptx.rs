//! Where NVPTX differs from what OpenCL means, or picks slow instructions.

use crate::compiler::llvm::{Builder, Class, FastMath, Module, Opcode, Value};
use crate::compiler::passes::all_instructions;
use crate::compiler::target::space;

/// PTX's constant space is a 64 KiB bank that no buffer can be in. Its loads keep the read-only cache.
pub fn move_constants_to_global(module: &Module<'_>) {
    for load in all_instructions(module).filter(|instruction| instruction.is(Opcode::LLVMLoad)) {
        if load.operand(0).ty().address_space() == Some(space::CONSTANT) && !load.is_volatile() {
            load.mark("invariant.load");
        }
    }
    module.merge_address_space(space::CONSTANT, space::GLOBAL);
}

/// PTX has no atomic operation on private memory, which a generic pointer may turn out to be in. No other
/// work-item sees that.
pub fn unlock_private(module: &Module<'_>) {
    let is_private = |access: &Value<'_>| access.address().is_some_and(|address| address.root().is(Opcode::LLVMAlloca));
    all_instructions(module).filter(is_private).filter(|access| access.is_atomic()).for_each(Value::make_non_atomic);
}

/// Uses the fast division (2 ulp) and square root (1 ulp) wherever `fpmath` allows OpenCL's 2.5 and 3.
/// NVPTX ignores that metadata, but not the flag that allows more.
/// This runs after the optimiser, which does not understand the intrinsics.
pub fn approximate(module: &Module<'_>) {
    for instruction in all_instructions(module).filter(|instruction| instruction.has_metadata("fpmath")) {
        if instruction.ty().lanes().0.class() != Class::Float(32)
            || instruction.liberties() & FastMath::APPROXIMATE != 0
        {
            continue;
        }
        if instruction.is(Opcode::LLVMFDiv) {
            call_for_each_lane(module, instruction, "llvm.nvvm.div.full", 2);
        } else if instruction.callee().is_some_and(|callee| callee.name().starts_with("llvm.sqrt.")) {
            call_for_each_lane(module, instruction, "llvm.nvvm.sqrt.approx.f", 1);
        }
    }
}

fn call_for_each_lane<'c>(module: &Module<'c>, instruction: Value<'c>, intrinsic: &str, arity: usize) {
    let (builder, float) = (Builder::before(module.context, instruction), instruction.ty().lanes().0);
    let function = module.declare(intrinsic, float, &vec![float; arity]);
    replace_lanes(&builder, instruction, |lane| {
        let operands: Vec<_> = instruction.operands().take(arity).map(|each| lane_of(&builder, each, lane)).collect();
        builder.call(function, &operands)
    });
}

/// Replaces an instruction by what `make` gives for each of its lanes. A scalar has one.
fn replace_lanes<'c>(builder: &Builder<'c>, old: Value<'c>, make: impl Fn(u32) -> Value<'c>) {
    old.replace(match old.ty().lanes() {
        (element, _) if element == old.ty() => make(0),
        (_, lanes) => (0..lanes).fold(old.ty().poison(), |all, lane| builder.insert(all, lane, make(lane))),
    });
}

fn lane_of<'c>(builder: &Builder<'c>, value: Value<'c>, lane: u32) -> Value<'c> {
    if value.ty().lanes().0 == value.ty() { value } else { builder.extract(value, lane) }
}

/// Converts bytes and shorts to floats by putting them in the low bits of 1.5 * 2^23 and subtracting that. The
/// instruction for it runs at an eighth of the rate.
pub fn convert_by_adding(module: &Module<'_>) {
    const BIAS: u32 = ((3 << 22) as f32).to_bits();
    let context = module.context;
    let is_small = |value: Value<'_>| matches!(value.ty().lanes().0.class(), Class::Integer(8 | 16));
    for conversion in all_instructions(module).filter(|each| each.is(Opcode::LLVMUIToFP) || each.is(Opcode::LLVMSIToFP))
    {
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

/// Drops the scaling of subnormals, three instructions, around roots of what cannot be one: a sum of squares plus a
/// constant, above all.
pub fn skip_needless_scaling(module: &Module<'_>) {
    for root in all_instructions(module) {
        let name = root.intrinsic().unwrap_or_default();
        if ["nvvm.rsqrt.approx.f", "nvvm.sqrt.approx.f"].contains(&&*name)
            && least(root.operand(0), 8) >= f32::MIN_POSITIVE.into()
        {
            root.replace(Builder::before(module.context, root).intrinsic(
                &name.replace(".f", ".ftz.f"),
                root.ty(),
                &[root.operand(0)],
            ));
        }
    }
}

/// What a number is at least, if it is known not to be negative. NaN does not count.
fn least(value: Value<'_>, depth: u32) -> f64 {
    const UNKNOWN: f64 = f64::NEG_INFINITY;
    let of = |index| if depth > 0 { least(value.operand(index), depth - 1) } else { UNKNOWN };
    let product = || if value.operand(0) == value.operand(1) || of(0).min(of(1)) >= 0.0 { 0.0 } else { UNKNOWN };
    // Rounding may lose the smaller term.
    let sum = |one: f64, other: f64| if one.min(other) >= 0.0 { one.max(other) } else { UNKNOWN };
    match (value.opcode(), value.intrinsic().as_deref()) {
        (Some(Opcode::LLVMFAdd), _) => sum(of(0), of(1)),
        (Some(Opcode::LLVMFMul), _) => product(),
        (_, Some("fma")) => sum(product(), of(2)),
        (_, Some("fabs")) => 0.0,
        _ => value.as_real().unwrap_or(UNKNOWN),
    }
}
