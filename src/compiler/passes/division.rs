//! Gives every integer division a value. OpenCL C leaves `x / 0` and `MIN / -1` unspecified, where LLVM takes them for
//! undefined behaviour and x86 raises a signal.
//!
//! Has to come before any optimisation.

use crate::compiler::llvm::Opcode::*;
use crate::compiler::llvm::{Builder, Compare, Editor};

/// Divides by 1 in the place of 0 and -1, and negates the quotient for -1.
pub fn guard(module: &Editor<'_>) {
    for division in module.instructions().filter(|instruction| instruction.is_division()) {
        let (ty, is_signed) = (division.ty(), division.is(LLVMSDiv) || division.is(LLVMSRem));
        if division.operand(1).as_signed().is_some_and(|by| by != 0 && (by != -1 || !is_signed)) {
            continue;
        }
        let builder = Builder::before(module.context, division);
        // The test and the division must see the same value, even if it comes from an overflow.
        let (dividend, divisor, one) = (division.operand(0), builder.freeze(division.operand(1)), ty.constant(1));
        let is_zero = builder.compare(Compare::LLVMIntEQ, divisor, ty.zero());
        let is_minus_one = is_signed.then(|| builder.compare(Compare::LLVMIntEQ, divisor, ty.all_ones()));
        let is_replaced = is_minus_one.map_or(is_zero, |is_minus_one| builder.binary(LLVMOr, is_zero, is_minus_one));
        let safe_divisor = builder.select(is_replaced, one, divisor);
        let guarded = builder.like(division, &[dividend, safe_divisor], ty);
        division.replace(match is_minus_one.filter(|_| division.is(LLVMSDiv)) {
            Some(is_minus_one) => builder.select(is_minus_one, builder.binary(LLVMSub, ty.zero(), dividend), guarded),
            None => guarded,
        });
    }
}
