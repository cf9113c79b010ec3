//! Puts `constant` memory in the global address space. PTX's constant space is a bank of 64 KiB that no buffer can be
//! in.
//!
//! Needs the built-ins, which have such pointers too. Leaves each load of it invariant, so that it keeps to the
//! read-only cache.

use crate::compiler::llvm::{Module, Opcode};
use crate::compiler::pipeline::Job;
use crate::compiler::target::space;

pub fn move_to_global(module: &mut Module<'_>, _: &mut Job) -> Result<(), String> {
    module.edit(|module| {
        for load in module.instructions().filter(|instruction| instruction.is(Opcode::LLVMLoad)) {
            if load.operand(0).ty().address_space() == Some(space::CONSTANT) && !load.is_volatile() {
                load.mark("invariant.load");
            }
        }
    });
    module.merge_address_space(space::CONSTANT, space::GLOBAL);
    Ok(())
}
