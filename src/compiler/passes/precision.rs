//! `-cl-fp32-correctly-rounded-divide-sqrt`.

use super::all_instructions;
use crate::compiler::llvm::Module;

/// Withdraws the leave to approximate, which the built-in `sqrt` carries whatever the options.
pub fn make_exact(module: &Module<'_>) {
    all_instructions(module).for_each(|instruction| instruction.remove_metadata("fpmath"));
}
