//! Makes atomic operations on local memory plain ones, since one thread runs all work-items of a group.
//!
//! Needs the vectoriser to have put the lanes' operations in order.

use crate::compiler::llvm::{Editor, Value};
use crate::compiler::target::space;

pub fn unlock(module: &Editor<'_>) {
    let is_local = |instruction: &Value<'_>| {
        instruction.address().is_some_and(|at| at.root().ty().address_space() == Some(space::LOCAL))
    };
    module.instructions().filter(is_local).filter(|access| access.is_atomic()).for_each(Value::make_non_atomic);
}
