//! Makes atomic operations on private memory plain ones. PTX has none for that space, which a generic pointer may turn
//! out to be in, and no other work-item sees it.
//!
//! Needs the inlining to be done.

use crate::compiler::llvm::{Editor, Opcode, Value};

pub fn unlock(module: &Editor<'_>) {
    let is_private = |access: &Value<'_>| access.address().is_some_and(|address| address.root().is(Opcode::LLVMAlloca));
    module.instructions().filter(is_private).filter(|access| access.is_atomic()).for_each(Value::make_non_atomic);
}
