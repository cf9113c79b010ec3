//! Settles how each floating-point operation rounds, so that all code made from one module gives the same bits.
//!
//! Two things would otherwise depend on what the optimiser knows: what it makes of the fast-math flags, and whether
//! an approximate operation runs on the GPU or is worked out exactly by a compiler.

use crate::compiler::Family;
use crate::compiler::llvm::Opcode::*;
use crate::compiler::llvm::{Builder, Class, FastMath, Module, Value};
use crate::compiler::passes::all_instructions;

/// The optimiser does not look through this.
const SCREEN: &str = "arithmetic.fence";

/// LLVM's own intrinsics that a GPU approximates, whatever their flags.
const APPROXIMATED: [&str; 9] = ["exp", "exp2", "exp10", "log", "log2", "log10", "pow", "sin", "cos"];

pub fn pin(module: &Module<'_>) {
    all_instructions(module).for_each(|instruction| fuse(module, instruction));
    for instruction in all_instructions(module) {
        if !is_approximate(instruction) {
            instruction.set_liberties(0);
            continue;
        }
        instruction.set_liberties(instruction.liberties() & (FastMath::APPROXIMATE | FastMath::CONTRACT));
        let builder = Builder::before(module.context, instruction);
        for (index, input) in instruction.inputs().into_iter().enumerate() {
            if is_float(input) && !input.is_constant() && !is_approximate(input) {
                instruction.set_operand(index, builder.intrinsic(SCREEN, input.ty(), &[input]));
            }
        }
    }
}

/// Removes the screens. What has become a constant behind one stays hidden, from NVIDIA's assembler too.
pub fn release(module: &Module<'_>, family: Family) {
    for screen in all_instructions(module).filter(|instruction| instruction.intrinsic().as_deref() == Some(SCREEN)) {
        let (context, input) = (module.context, screen.operand(0));
        if !input.is_constant() {
            screen.replace(input);
            continue;
        }
        let builder = Builder::before(context, screen);
        let zero = match family {
            Family::Amdgcn => builder.with(LLVMLShr, builder.intrinsic("amdgcn.s.getpc", context.int(64), &[]), 63),
            _ => builder.with(
                LLVMLShr,
                builder.intrinsic("nvvm.read.ptx.sreg.dynamic_smem_size", context.int(32), &[]),
                31,
            ),
        };
        let (number, lanes) = input.ty().lanes();
        let bits = context.int(number.bits() * lanes);
        let hidden = builder.binary(LLVMXor, builder.cast(LLVMBitCast, input, bits), builder.resize(zero, bits));
        screen.replace(builder.cast(LLVMBitCast, hidden, input.ty()));
    }
}

fn is_float(value: Value<'_>) -> bool {
    matches!(value.ty().lanes().0.class(), Class::Float(_))
}

fn is_approximate(value: Value<'_>) -> bool {
    let may_be = || value.has_metadata("fpmath") || value.liberties() & FastMath::APPROXIMATE != 0;
    is_float(value)
        && match value.intrinsic().as_deref() {
            None => value.is(LLVMFDiv) && may_be(),
            Some("sqrt") => may_be(),
            Some(name) => APPROXIMATED.contains(&name) || value.is_machine_specific() && value.is_pure(),
        }
}

/// Makes a fused multiply-add of whatever may be one.
fn fuse<'c>(module: &Module<'c>, sum: Value<'c>) {
    let may_contract = |value: Value<'c>| value.liberties() & FastMath::CONTRACT != 0;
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
