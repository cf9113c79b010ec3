//! Removes the single-thread fences with which the built-in library brackets barriers, so that the optimiser sees them
//! order all memory. They have no machine code.
//!
//! Needs to follow every pass that moves one work-item's accesses.

use crate::compiler::llvm::{Editor, Value};

pub fn drop_compiler_fences(module: &Editor<'_>) {
    module.instructions().filter(|instruction| instruction.is_compiler_fence()).for_each(Value::erase);
}
