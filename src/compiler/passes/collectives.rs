//! The local memory that the work-group functions use, which OpenCL C cannot declare outside a kernel.

use crate::compiler::llvm::Editor;
use crate::compiler::pipeline::Job;
use crate::compiler::target::space;

/// It has a word for each sub-group's partial result.
pub fn give_memory(module: &Editor<'_>, job: &mut Job) -> Result<(), String> {
    let narrowest = job.kernels.iter().map(|kernel| kernel.sub_group_size(&job.target)).min();
    let sub_groups = job.target.max_group_items / narrowest.unwrap_or(job.target.sub_group_size);
    let parts = module.context.int(64).array(sub_groups.into()).poison();
    for call in module.calls_of("__ferricl_parts") {
        let variable = module.define_variable("ferricl_parts", parts, space::LOCAL);
        variable.set_alignment(8);
        call.replace(variable);
    }
    Ok(())
}
