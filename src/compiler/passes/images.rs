//! Makes constants of each image's format and each sampler, as far as a launch's facts have them.
//!
//! The format is the first word of an image's descriptor.

use super::inline;
use crate::compiler::abi::ArgumentKind;
use crate::compiler::builtins::{is_built_in, source_name};
use crate::compiler::llvm::Opcode::*;
use crate::compiler::llvm::{Editor, Function};
use crate::compiler::pipeline::Job;

const ACCESSES: [&str; 4] = ["read_image", "write_image", "__spirv_read_integers", "__spirv_write_integers"];

fn accesses<'c>(module: &Editor<'c>) -> impl Iterator<Item = Function<'c>> + use<'c> {
    let is_access = |name: &str| ACCESSES.iter().any(|start| source_name(name).starts_with(start));
    module.functions().filter(move |&function| is_built_in(function) && is_access(&function.name()))
}

pub fn has_accesses(module: &Editor<'_>, _: &Job) -> bool {
    accesses(module).next().is_some()
}

/// Marks for inlining the built-ins that read and write images, and their callers. A GPU's general code calls them.
pub fn mark_accesses(module: &Editor<'_>) {
    inline::mark_with_callers(module, accesses(module).collect());
}

/// Needs those to be inlined.
pub fn assume(module: &Editor<'_>, job: &mut Job) -> Result<(), String> {
    let arguments = job.kernel().arguments.iter().zip(job.function(module)?.parameters());
    let opaque = arguments.filter(|(argument, _)| argument.kind.is_opaque());
    for ((argument, parameter), known) in opaque.zip(job.facts.traits.opaque).filter(|&(_, known)| known != 0) {
        let is_sampler = argument.kind == ArgumentKind::Sampler;
        let reads = parameter.users().filter(|user| user.is(if is_sampler { LLVMPtrToInt } else { LLVMLoad }));
        reads
            .filter(|read| is_sampler || read.ty() == module.context.int(32))
            .for_each(|read| read.replace(read.ty().constant(known.into())));
    }
    Ok(())
}
