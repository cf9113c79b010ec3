//! Drops and reports an access that is outside its object, misaligned, or against the object's flags.

use super::access::Access;
use super::checker::Checker;
use super::shadow::Shadow;
use crate::compiler::llvm::Opcode::*;
use crate::compiler::llvm::{Builder, Compare};
use crate::compiler::sites::{Check, Effect};

pub fn check<'c>(checker: &Checker<'_, 'c>, access: &Access<'c>, shadow: &Shadow<'c>) {
    let (context, bytes) = (checker.module.context, access.bytes);
    let builder = Builder::before(context, access.instruction);
    let (size, effect) = match access.effect {
        _ if !access.may_change_memory() => (shadow.readable, Effect::Read),
        Effect::Atomic => (shadow.writable, Effect::Atomic),
        _ => (shadow.writable, Effect::Write),
    };
    // This part is the same for most of an object's accesses, which leaves one comparison for each.
    let starts = builder.with(LLVMAdd, builder.binary(LLVMSub, size, bytes), 1);
    let starts = builder.select(builder.compare(Compare::LLVMIntULT, size, bytes), context.u64(0), starts);
    let is_inside = builder.compare(Compare::LLVMIntULT, shadow.offset, starts);
    let is_zero = |value| builder.compare(Compare::LLVMIntEQ, value, context.u64(0));
    let is_aligned = is_zero(builder.with(LLVMAnd, shadow.offset, i64::from(access.alignment) - 1));
    let is_right = builder.binary(LLVMOr, builder.binary(LLVMAnd, is_inside, is_aligned), is_zero(bytes));
    if is_right.as_integer() != Some(1) {
        let site = checker.add_site(Check::Bounds(effect, access.alignment), access.instruction);
        checker.guard(access.instruction, is_right, site, shadow.evidence(bytes));
    }
}
