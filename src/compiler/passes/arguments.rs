//! What variants for every device do with a kernel's arguments.

use crate::compiler::abi::{ArgumentKind, Kernel};
use crate::compiler::llvm::Opcode::*;
use crate::compiler::llvm::{Function, Module};
use crate::compiler::variant::Opaque;

/// Puts in each image's format and each sampler, as far as they are known.
pub fn fix_opaque<'c>(module: &Module<'c>, function: Function<'c>, kernel: &Kernel, known: Opaque) {
    let opaque = kernel.arguments.iter().zip(function.parameters()).filter(|(argument, _)| argument.kind.is_opaque());
    for ((argument, parameter), known) in opaque.zip(known).filter(|&(_, known)| known != 0) {
        let is_sampler = argument.kind == ArgumentKind::Sampler;
        let reads = parameter.users().filter(|user| user.is(if is_sampler { LLVMPtrToInt } else { LLVMLoad }));
        reads
            .filter(|read| is_sampler || read.ty() == module.context.int(32))
            .for_each(|read| read.replace(read.ty().constant(known.into())));
    }
}
