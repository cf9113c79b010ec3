//! Honours `-cl-fp32-correctly-rounded-divide-sqrt` by removing the `fpmath` metadata, which lets a target approximate.
//!
//! Needs the built-ins, since their `sqrt` has that metadata whatever the options.

use crate::compiler::llvm::Editor;

pub fn require(module: &Editor<'_>) {
    module.instructions().for_each(|instruction| instruction.remove_metadata("fpmath"));
}
