//! Works round a fault of LLVM 22's code generator. Where the high word of an operand is itself a sum, as a product's
//! is, it folds that sum into a 64-bit addition with carry, and the carry out is then wrong.
//!
//! Hides such operands behind `softwqm`, which in a compute kernel is a plain copy. Comes after the optimiser.

use crate::compiler::llvm::Opcode::*;
use crate::compiler::llvm::{Builder, Editor, Value};

const WITH_CARRY: [&str; 4] = ["uadd.with.overflow", "usub.with.overflow", "uadd.sat", "usub.sat"];

pub fn protect(module: &Editor<'_>) {
    for sum in module.instructions().filter(|&instruction| may_need_carry(instruction)) {
        let builder = Builder::before(module.context, sum);
        for (index, operand) in sum.operands().take(2).enumerate().filter(|&(_, operand)| may_be_folded(operand)) {
            let (ty, double) = (operand.ty(), module.context.double());
            let doubles = if ty.bits() == 64 { double } else { double.vector(ty.bits() / 64) };
            let hidden = builder.intrinsic("amdgcn.softwqm", doubles, &[builder.cast(LLVMBitCast, operand, doubles)]);
            sum.set_operand(index, builder.cast(LLVMBitCast, hidden, ty));
        }
    }
}

fn may_need_carry(instruction: Value<'_>) -> bool {
    let is_compared = |value: Value<'_>| !value.is_constant() && value.users().any(|user| user.is(LLVMICmp));
    let bits = || instruction.operand(0).ty().lanes().0.bits();
    match instruction.opcode() {
        // The code generator turns some comparisons of a sum or its operands into tests of the carry.
        Some(LLVMAdd | LLVMSub) if bits() == 64 => is_compared(instruction) || instruction.operands().any(is_compared),
        Some(LLVMAdd | LLVMSub) => bits() == 128,
        _ => instruction.intrinsic().is_some_and(|name| WITH_CARRY.contains(&&*name)) && bits().is_multiple_of(64),
    }
}

/// The code generator sees one block at a time, and never the words of what is loaded or extended as sums.
fn may_be_folded(operand: Value<'_>) -> bool {
    let is_extended = (operand.is(LLVMZExt) || operand.is(LLVMSExt)) && operand.operand(0).ty().lanes().0.bits() <= 32;
    operand.opcode().is_some_and(|opcode| opcode != LLVMPHI && opcode != LLVMLoad) && !is_extended
}
