//! Integer division that does not trap.

use crate::compiler::llvm::{Builder, Class, Compare, Module, Opcode};
use crate::compiler::passes::all_instructions;

/// OpenCL gives `x / 0` and `MIN / -1` some value, where x86 raises a signal. They divide by 1 instead.
pub fn guard(module: &Module<'_>) {
    for division in all_instructions(module) {
        let signed = match division.opcode() {
            Some(Opcode::LLVMSDiv | Opcode::LLVMSRem) => true,
            Some(Opcode::LLVMUDiv | Opcode::LLVMURem) => false,
            _ => continue,
        };
        let ty = division.ty();
        let Class::Integer(bits) = ty.lanes().0.class() else { continue };
        let builder = Builder::before(module.context, division);
        // An undefined lane, such as the fourth of a 3-vector, must be the same in the test and in the division.
        let fixed = |index| match division.operand(index) {
            operand if operand.as_integer().is_some() => operand,
            operand => builder.freeze(operand),
        };
        let divisor = fixed(1);
        let mut traps = builder.compare(Compare::LLVMIntEQ, divisor, ty.constant(0));
        if signed && divisor.as_integer().is_none_or(|_| divisor == ty.all_ones()) {
            let dividend = fixed(0);
            let lowest = builder.binary(Opcode::LLVMShl, ty.constant(1), ty.constant(u64::from(bits) - 1));
            let is_lowest = builder.compare(Compare::LLVMIntEQ, dividend, lowest);
            let by_minus_one = builder.compare(Compare::LLVMIntEQ, divisor, ty.all_ones());
            traps = builder.binary(Opcode::LLVMOr, traps, builder.binary(Opcode::LLVMAnd, is_lowest, by_minus_one));
            division.set_operand(0, dividend);
        }
        division.set_operand(1, builder.select(traps, ty.constant(1), divisor));
    }
}
