//! Settles how each floating-point operation rounds, so that all code made from one module gives the same bits.
//!
//! Two things would otherwise depend on what the optimiser knows: what it makes of the fast-math flags, and whether
//! an approximate operation runs on the GPU or is worked out exactly by a compiler.

use crate::compiler::llvm::Opcode::*;
use crate::compiler::llvm::{Builder, Class, Editor, FastMath, Value};
use crate::compiler::pipeline::Job;

/// The optimiser does not look through this.
const ARITHMETIC_FENCE: &str = "arithmetic.fence";

/// LLVM's own intrinsics that a GPU approximates, whatever their flags.
const APPROXIMATED: [&str; 9] = ["exp", "exp2", "exp10", "log", "log2", "log10", "pow", "sin", "cos"];

/// Fuses what may be fused, drops the other fast-math flags, and puts a fence before each approximate operation.
pub fn pin(module: &Editor<'_>) {
    module.instructions().for_each(|instruction| fuse(module, instruction));
    for instruction in module.instructions() {
        if !is_approximate(instruction) {
            instruction.set_fast_math_flags(0);
            continue;
        }
        instruction.set_fast_math_flags(instruction.fast_math_flags() & (FastMath::APPROXIMATE | FastMath::CONTRACT));
        let builder = Builder::before(module.context, instruction);
        for (index, input) in instruction.inputs().into_iter().enumerate() {
            if is_float(input) && !input.is_constant() && !is_approximate(input) {
                instruction.set_operand(index, builder.intrinsic(ARITHMETIC_FENCE, input.ty(), &[input]));
            }
        }
    }
}

/// Removes the fences. An input that has become a constant is XORed with an opaque zero, since LLVM or NVIDIA's
/// assembler would otherwise fold the operation exactly, and the variant would differ from the general code.
pub fn release(module: &Editor<'_>, job: &mut Job) -> Result<(), String> {
    for fence in
        module.instructions().filter(|instruction| instruction.intrinsic().as_deref() == Some(ARITHMETIC_FENCE))
    {
        let (context, input) = (module.context, fence.operand(0));
        if !input.is_constant() {
            fence.replace(input);
            continue;
        }
        let builder = Builder::before(context, fence);
        let zero = job.target.family.opaque_zero(&builder);
        let (number, lanes) = input.ty().lanes();
        let bits = context.int(number.bits() * lanes);
        let hidden = builder.binary(LLVMXor, builder.cast(LLVMBitCast, input, bits), builder.resize(zero, bits));
        fence.replace(builder.cast(LLVMBitCast, hidden, input.ty()));
    }
    Ok(())
}

fn is_float(value: Value<'_>) -> bool {
    matches!(value.ty().lanes().0.class(), Class::Float(_))
}

fn is_approximate(value: Value<'_>) -> bool {
    let may_be = || value.has_metadata("fpmath") || value.fast_math_flags() & FastMath::APPROXIMATE != 0;
    is_float(value)
        && match value.intrinsic().as_deref() {
            None => value.is(LLVMFDiv) && may_be(),
            Some("sqrt") => may_be(),
            Some(name) => APPROXIMATED.contains(&name) || value.is_machine_specific() && value.is_pure(),
        }
}

/// Makes a fused multiply-add of whatever may be one.
fn fuse<'c>(module: &Editor<'c>, sum: Value<'c>) {
    let may_contract = |value: Value<'c>| value.fast_math_flags() & FastMath::CONTRACT != 0;
    let builder = || Builder::before(module.context, sum);
    if sum.intrinsic().as_deref() == Some("fmuladd") {
        return sum.replace(builder().intrinsic("fma", sum.ty(), &sum.inputs()));
    } else if !(sum.is(LLVMFAdd) || sum.is(LLVMFSub)) || !may_contract(sum) {
        return;
    }
    // A product with other users is computed anyway, so one without is the better choice.
    let products = [0, 1].into_iter().filter(|&side| sum.operand(side).is(LLVMFMul) && may_contract(sum.operand(side)));
    let Some(side) = products.min_by_key(|&side| sum.operand(side).users().count()) else { return };
    let (builder, product) = (builder(), sum.operand(side));
    let signed = |value, side| if sum.is(LLVMFSub) && side == 1 { builder.negate(value) } else { value };
    let inputs = [signed(product.operand(0), side), product.operand(1), signed(sum.operand(1 - side), 1 - side)];
    sum.replace(builder.intrinsic("fma", sum.ty(), &inputs));
}
