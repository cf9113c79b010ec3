//! Works round a fault of LLVM 22 on processors with AVX512-FP16.

use crate::compiler::llvm::{Builder, Class, Editor, Opcode};

/// The code generator makes one operation of `rint` and a conversion to integers, and for three halves then forgets
/// to round. It does not look through a `freeze`.
pub fn keep_rounding(module: &Editor<'_>) {
    for conversion in module.instructions().filter(|instruction| instruction.is(Opcode::LLVMFPToSI)) {
        let (rounded, (element, lanes)) = (conversion.operand(0), conversion.operand(0).ty().lanes());
        if element.class() == Class::Float(16) && !lanes.is_power_of_two() {
            conversion.set_operand(0, Builder::before(module.context, conversion).freeze(rounded));
        }
    }
}
