//! Tells the built-in library how wide each kernel's sub-groups are. Needs all that asks to be inlined.

use crate::compiler::llvm::Editor;
use crate::compiler::passes::SUB_GROUP_WIDTH;
use crate::compiler::pipeline::Job;

pub fn give_width(module: &Editor<'_>, job: &mut Job) -> Result<(), String> {
    for kernel in &job.kernels {
        let width = module.context.u32(kernel.sub_group_size(&job.target));
        let instructions = module.kernel(&kernel.name)?.instructions();
        instructions.filter(|call| call.calls(SUB_GROUP_WIDTH)).for_each(|call| call.replace(width));
    }
    Ok(())
}
