//! Gives a value to what OpenCL C leaves unspecified and LLVM makes `undef` or `poison`. LLVM deletes code that
//! branches on those, along with its stores.
//!
//! These passes have to come before any optimisation.

use crate::compiler::llvm::Opcode::*;
use crate::compiler::llvm::{Builder, Editor, FastMath, Value};

/// For the program's own code: undefined constants, the fourth lane of a 3-vector, lanes and shift counts that are out
/// of range, and NaNs and infinities under `-cl-finite-math-only`.
pub fn define_operands(module: &Editor<'_>) {
    for instruction in module.instructions() {
        for (index, constant) in instruction.operands().enumerate().filter(|(_, operand)| operand.is_constant()) {
            instruction.set_operand(index, constant.without_undefined());
        }
        instruction.set_fast_math_flags(instruction.fast_math_flags() & !FastMath::FINITE);
        match instruction.opcode() {
            Some(LLVMShuffleVector) => instruction.define_shuffled_lanes(),
            Some(LLVMShl | LLVMLShr | LLVMAShr) => wrap_shift_count(module, instruction),
            Some(LLVMExtractElement) => check_lane(module, instruction, 1),
            Some(LLVMInsertElement) => check_lane(module, instruction, 2),
            // These say that a `bool` in memory is 0 or 1, which one that nobody has set need not be.
            Some(LLVMLoad) => ["range", "noundef"].into_iter().for_each(|name| instruction.remove_metadata(name)),
            _ => {}
        }
    }
}

/// Clang has done this for source, where it is the rule. SPIR-V leaves the result unspecified.
fn wrap_shift_count<'c>(module: &Editor<'c>, shift: Value<'c>) {
    let (count, bits) = (shift.operand(1), shift.ty().lanes().0.bits());
    if bits.is_power_of_two() {
        shift.set_operand(1, Builder::before(module.context, shift).with(LLVMAnd, count, i64::from(bits) - 1));
    }
}

fn check_lane<'c>(module: &Editor<'c>, instruction: Value<'c>, index: usize) {
    let lanes = instruction.operand(0).ty().lanes().1;
    if instruction.operand(index).as_integer().is_none_or(|lane| lane >= lanes.into()) {
        freeze(module, instruction);
    }
}

/// For the program and the built-ins alike: a float that is out of the range of the integer that it is converted to.
pub fn define_conversions(module: &Editor<'_>) {
    for conversion in module.instructions().filter(|each| each.is(LLVMFPToSI) || each.is(LLVMFPToUI)) {
        if !conversion.users().all(|user| user.is(LLVMFreeze)) {
            freeze(module, conversion);
        }
    }
}

fn freeze<'c>(module: &Editor<'c>, instruction: Value<'c>) {
    let frozen = Builder::after(module.context, instruction).freeze(instruction);
    instruction.replace_uses(frozen);
    frozen.set_operand(0, instruction);
}

/// Lets a function take and return any value, as long as it is not used: the argument of a broadcast in the lanes that
/// do not give it, for one.
pub fn allow_in_calls(module: &Editor<'_>) {
    ["noundef", "nofpclass"].into_iter().for_each(|name| module.remove_value_attribute(name));
}
