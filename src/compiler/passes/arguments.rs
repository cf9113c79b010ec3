//! What variants for every device do with a kernel's arguments.

use super::all_instructions;
use crate::compiler::abi::{ArgumentKind, Kernel};
use crate::compiler::llvm::Opcode::*;
use crate::compiler::llvm::{Function, Module, Type, Value};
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

/// What the launch says of its buffers tells nothing about pointers that the kernel finds in memory, but for those
/// to an image's pixels.
pub fn finds_pointers<'c>(module: &Module<'c>, function: Function<'c>, kernel: &Kernel) -> bool {
    let images = kernel.arguments.iter().zip(function.parameters()).filter(|(argument, _)| argument.kind.is_opaque());
    let images: Vec<_> = images.map(|(_, parameter)| parameter).collect();
    let is_found = |value: Value<'c>| {
        value.is(LLVMIntToPtr) || value.address().is_some_and(|address| !images.contains(&address.root()))
    };
    all_instructions(module).any(|value| is_found(value) && has_pointer(value.ty()))
}

fn has_pointer(ty: Type<'_>) -> bool {
    ty.lanes().0.address_space().is_some() || ty.fields().into_iter().any(has_pointer)
}
