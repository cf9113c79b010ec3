//! Defines each built-in that the module uses, directly or not. Leaves a name that the library lacks undefined.

use crate::compiler::builtins;
use crate::compiler::llvm::Module;
use crate::compiler::pipeline::Job;

pub fn builtins(module: &mut Module<'_>, job: &mut Job) -> Result<(), String> {
    builtins::link(module, job.target.family.libraries())
}
