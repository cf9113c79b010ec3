//! The local memory that the work-group functions use, which OpenCL C cannot declare outside a kernel.

use crate::compiler::llvm::Module;
use crate::compiler::target::space;
use crate::compiler::{Family, Target};

pub fn give_memory(module: &Module<'_>, target: &Target) {
    let sub_groups = if target.family == Family::X86_64 { Target::CPU_GROUP_ITEMS / target.simd().lanes() } else { 32 };
    let parts = module.context.int(64).array(sub_groups.into()).poison();
    for call in module.calls_of("__ferricl_parts") {
        let variable = module.define_variable("ferricl_parts", parts, space::LOCAL);
        variable.set_alignment(8);
        call.replace(variable);
    }
}
