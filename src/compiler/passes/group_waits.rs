//! Notes in each [`Kernel`](crate::compiler::abi::Kernel) whether a group may wait for another. The back end then has
//! to keep to the groups that the application asks for.
//!
//! Needs the built-ins to be inlined.

use crate::compiler::facts;
use crate::compiler::llvm::Editor;
use crate::compiler::pipeline::Job;

pub fn find(module: &Editor<'_>, job: &mut Job) -> Result<(), String> {
    for kernel in &mut job.kernels {
        kernel.waits_for_groups = facts::may_wait_for_groups(module.kernel(&kernel.name)?, |_| false);
        kernel.ignores_groups &= !kernel.waits_for_groups;
    }
    Ok(())
}
