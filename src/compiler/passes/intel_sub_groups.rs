//! Gives sub-groups of 8 to a kernel that calls the functions of cl_intel_subgroups and requires no size. Such kernels
//! are written for Intel's GPUs, and many count on that size without asking for it.
//!
//! SPIR-V is left alone: SYCL's compiler uses these functions for sub-groups of any size.
//!
//! Where the vendor's name promises whole warps, a kernel whose rows have to be whole warps keeps them.
//!
//! Needs the kernels' descriptions, and the built-ins not yet linked.

use crate::compiler::builtins::source_name;
use crate::compiler::front::spirv::FROM_SPIRV;
use crate::compiler::llvm::{Editor, Function};
use crate::compiler::pipeline::Job;
use rustc_hash::FxHashSet;

const INTELS_SIZE: u32 = 8;

pub fn imply_size(module: &Editor<'_>, job: &mut Job) -> Result<(), String> {
    let is_intels = |function: &Function<'_>| source_name(&function.name()).starts_with("intel_sub_group_");
    let mut pending: Vec<_> =
        module.functions().filter(|function| function.is_declaration()).filter(is_intels).collect();
    let mut callers = FxHashSet::default();
    while let Some(function) = pending.pop() {
        pending.extend(
            function
                .users()
                .filter_map(|user| user.callee().and(user.function()))
                .filter(|&caller| caller.text_attribute(FROM_SPIRV).is_none() && callers.insert(caller)),
        );
    }
    let target = &job.target;
    let has_whole_warps =
        |[row, ..]: [u32; 3]| target.family.promises_warps() && row.is_multiple_of(target.sub_group_size);
    for kernel in &mut job.kernels {
        if callers.contains(&module.kernel(&kernel.name)?) && !kernel.required_size.is_some_and(has_whole_warps) {
            kernel.implied_sub_group_size = Some(INTELS_SIZE);
        }
    }
    Ok(())
}
