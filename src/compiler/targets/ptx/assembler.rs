//! Avoids what NVIDIA's PTX assembler miscompiles (seen in CUDA 13.0). See also `text.rs` and the shim's `emit.cpp`.
//!
//! Comes after the optimiser.

use crate::compiler::llvm::{Editor, Module, Opcode};
use crate::compiler::pipeline::Job;

/// The assembler may keep the counter of an outer loop in one register for the whole warp, although the lanes part for
/// good in an inner loop that has two entries. Each group of lanes then counts for all.
pub fn give_loops_one_entry(module: &mut Module<'_>, _: &mut Job) -> Result<(), String> {
    module.make_reducible();
    Ok(())
}

/// Where a register is set on one path and unset on another, the assembler may drop a later load that would set it to
/// the same value on the second. So no phi takes an undefined input.
pub fn set_registers(module: &Editor<'_>) {
    for phi in module.instructions().filter(|instruction| instruction.is(Opcode::LLVMPHI)) {
        let unset = phi.operands().enumerate().filter(|(_, input)| input.is_undefined());
        unset.for_each(|(index, input)| phi.set_operand(index, input.ty().zero()));
    }
}
