//! Drops `volatile` from private integers whose address goes nowhere. Kernels mark them so to steer a GPU's register
//! allocator, and nothing can observe them.

use crate::compiler::llvm::{Class, Editor, Opcode, Value};

pub fn ignore_on_private_integers(module: &Editor<'_>) {
    let is_integer = |variable: &Value<'_>| {
        variable.is(Opcode::LLVMAlloca) && matches!(variable.allocated_type().class(), Class::Integer(_))
    };
    for variable in module.instructions().filter(is_integer) {
        let is_access =
            |user: &Value<'_>| user.is(Opcode::LLVMLoad) || user.is(Opcode::LLVMStore) && user.operand(0) != variable;
        if variable
            .users()
            .all(|user| is_access(&user) || user.intrinsic().is_some_and(|name| name.starts_with("lifetime")))
        {
            variable.users().filter(is_access).for_each(|access| access.set_volatile(false));
        }
    }
}
