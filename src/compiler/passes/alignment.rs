//! Aligns arrays and structs for the widest access that fits them. Kernels declare an array of bytes and access it as
//! words or vectors, which faults on a GPU, and in x86's vector moves, unless it happens to be aligned.

use crate::compiler::llvm::{Class, Editor, Opcode};

/// No access needs more.
const WIDEST_ACCESS: u64 = 16;

pub fn raise(module: &Editor<'_>) {
    let private = module.instructions().filter(|instruction| instruction.is(Opcode::LLVMAlloca));
    let private = private.map(|variable| (variable, variable.allocated_type()));
    let others = module.variables().filter(|variable| !variable.is_declaration() && !variable.is_llvm_list());
    for (variable, ty) in private.chain(others.map(|variable| (variable, variable.contents()))) {
        if ty.class() == Class::Other {
            let widest = 1 << module.size_of(ty).clamp(1, WIDEST_ACCESS).ilog2();
            variable.set_alignment(variable.alignment().max(module.alignment_of(ty)).max(widest));
        }
    }
}
