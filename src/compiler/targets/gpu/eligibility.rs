//! Fails for a kernel that is to have no variants, with the reason. Needs that kernel alone in the module.

use super::is_local;
use crate::compiler::llvm::Editor;
use crate::compiler::pipeline::Job;

/// A larger kernel gains too little from a variant for the time that it takes.
const MOST_INSTRUCTIONS: usize = 20_000;

pub fn check(module: &Editor<'_>, _: &mut Job) -> Result<(), String> {
    // Each module that the vendor loads has variables of its own.
    if module.variables().any(|variable| !variable.is_read_only() && !is_local(variable)) {
        Err("it uses the program's variables".into())
    } else if module.instructions().count() > MOST_INSTRUCTIONS {
        Err("it is too large".into())
    } else {
        Ok(())
    }
}
