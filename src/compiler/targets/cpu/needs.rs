//! Notes in each [`Kernel`](crate::compiler::abi::Kernel) what it needs of the CPU's back end: private memory, groups,
//! sub-groups and `printf`.
//!
//! Needs the primitives, and all that uses local variables, to be inlined.

use super::lanes::sub_groups;
use super::memory;
use crate::compiler::abi::split_dimension;
use crate::compiler::llvm::Editor;
use crate::compiler::passes::{primitive, sanitize};
use crate::compiler::pipeline::Job;
use crate::compiler::target::space;

/// The primitives that tell nothing about groups.
const OF_THE_RANGE: [&str; 5] = ["global_id", "global_size", "global_offset", "dimensions", "printf_buffer"];

pub fn find(module: &Editor<'_>, job: &mut Job) -> Result<(), String> {
    for kernel in &mut job.kernels {
        let function = module.kernel(&kernel.name)?;
        let used: Vec<_> = function.instructions().filter_map(primitive).collect();
        let is_of_range = |name: &String| {
            OF_THE_RANGE.contains(&split_dimension(name).map_or(name, |(word, _)| word))
                || sanitize::ignores_groups(name)
        };
        let has_local_variables = function
            .instructions()
            .flat_map(|each| each.operands())
            .any(|operand| operand.is_constant() && operand.root().ty().address_space() == Some(space::LOCAL));
        kernel.private_bytes = memory::private_bytes(module, function);
        kernel.ignores_groups = used.iter().all(is_of_range) && !has_local_variables && !kernel.has_local_arguments();
        kernel.uses_sub_groups = function.instructions().any(sub_groups::is_primitive);
        kernel.prints = used.iter().any(|name| name == "printf_buffer");
    }
    Ok(())
}
