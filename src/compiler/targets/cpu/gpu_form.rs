//! Lets the passes of the GPUs run on a kernel for the CPU, so that their results can be checked where there is no GPU.

use super::call_primitive;
use crate::compiler::abi::{Argument, ArgumentKind, split_dimension};
use crate::compiler::facts::{Facts, Traits};
use crate::compiler::llvm::Opcode::*;
use crate::compiler::llvm::{Builder, Editor, Place, Value};
use crate::compiler::passes::primitive;
use crate::compiler::pipeline::Job;

/// Makes each global id of a group id and a local id, as a GPU does. Needs the primitives to be inlined.
pub fn enter(module: &Editor<'_>, job: &mut Job) -> Result<(), String> {
    for (call, name) in module.instructions().filter_map(|call| Some((call, primitive(call)?))) {
        if let Some(("global_id", dimension)) = split_dimension(&name) {
            let builder = Builder::before(module.context, call);
            let [first, group, size, local] = ["first_item", "group_id", "local_size", "local_id"]
                .map(|word| call_primitive(module, &builder, (word, dimension), 64));
            let before = builder.binary(LLVMAdd, first, builder.binary(LLVMMul, group, size));
            call.replace(builder.binary(LLVMAdd, before, local));
        }
    }
    // A GPU's ids are registers, whose reads the optimiser moves freely.
    for id in module.instructions().filter(|&call| super::id_read_by(call).is_some()).filter_map(Value::callee) {
        for name in ["memory", "nounwind", "willreturn", "speculatable"] {
            id.add_attribute(Place::Function, module.context.attribute(name, 0));
        }
        id.remove_attribute(Place::Function, "convergent");
    }
    job.kernels.iter_mut().for_each(|kernel| kernel.ignores_groups = false);
    Ok(())
}

/// Describes the kernel as one whose arguments are the parameters of the GPU's launch ABI. Leaves the CPU's own passes
/// no facts about memory, which the GPU's have used.
pub fn leave(module: &Editor<'_>, job: &mut Job) -> Result<(), String> {
    let (parameters, kernel) = (job.function(module)?.parameters(), &mut job.kernels[0]);
    let argument = |(index, &offset): (usize, &u32)| {
        let own = kernel.arguments.get(index).filter(|own| !matches!(own.kind, ArgumentKind::Local { .. }));
        let size = module.size_of(parameters[index].ty()) as u32;
        own.cloned().unwrap_or_else(|| Argument::new(String::new(), ArgumentKind::Value, offset, size))
    };
    kernel.arguments = kernel.parameters.iter().enumerate().map(argument).collect();
    job.facts = Facts::of(&[], Traits { groups: job.facts.traits.groups, ..Traits::NONE });
    Ok(())
}
