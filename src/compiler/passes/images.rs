//! Makes constants of each image's format and each sampler, as far as a launch's facts have them.
//!
//! Needs the image built-ins to be inlined. The format is the first word of an image's descriptor.

use crate::compiler::abi::ArgumentKind;
use crate::compiler::llvm::Editor;
use crate::compiler::llvm::Opcode::*;
use crate::compiler::pipeline::Job;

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
