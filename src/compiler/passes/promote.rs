//! Promotes the plain variables of each function with very many blocks, where LLVM's `sroa` would take time for each
//! pair of a variable and a block. Leaves the other variables to that.

use crate::compiler::llvm::{Editor, Module};
use crate::compiler::pipeline::Job;

pub fn has_many_blocks(module: &Editor<'_>, job: &Job) -> bool {
    module.functions().any(|function| function.blocks().count() > job.budget.blocks)
}

pub fn variables(module: &mut Module<'_>, job: &mut Job) -> Result<(), String> {
    module.promote_variables(job.budget.blocks + 1);
    Ok(())
}
