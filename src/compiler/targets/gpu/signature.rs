//! Gives each kernel the parameters of the launch ABI, and tells the code generator how large its groups may be.
//!
//! Needs all that asks about the launch to be inlined. Leaves in each [`Kernel`](crate::compiler::abi::Kernel) where in
//! the launch block each parameter is.

use super::DYNAMIC_LOCAL;
use crate::compiler::abi::LOCAL_ALIGNMENT;
use crate::compiler::llvm::{Class, Editor};
use crate::compiler::passes::signature::{self, Input};
use crate::compiler::pipeline::Job;
use crate::compiler::target::space;

pub fn lower(module: &Editor<'_>, job: &mut Job) -> Result<(), String> {
    let dynamic = module.declare_variable(DYNAMIC_LOCAL, module.context.int(8).array(0), space::LOCAL);
    dynamic.set_alignment(LOCAL_ALIGNMENT);
    for kernel in &mut job.kernels {
        let function = signature::rebuild(module, kernel, Some(dynamic))?;
        kernel.parameters = signature::inputs(function, kernel).into_iter().filter_map(Input::offset).collect();
        for (argument, parameter) in kernel.arguments.iter_mut().zip(function.parameters()) {
            argument.is_integer = matches!(parameter.ty().class(), Class::Integer(..=64));
        }
        // The size bounds how many registers a work-item may have. One that can never be launched would not compile.
        let items = |size: [u32; 3]| size.into_iter().fold(1, u32::saturating_mul);
        let required = kernel.required_size.filter(|&size| items(size) <= job.target.max_group_items);
        let most = required.map_or(job.target.max_group_items, items);
        job.target.family.limit_group(module, function, most, required.filter(|_| !kernel.allows_non_uniform));
    }
    Ok(())
}
