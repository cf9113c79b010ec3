//! Leaves each function in the normal form that [`Graph`](crate::compiler::graph::Graph) needs: no switches, LCSSA, and
//! loops with one entry, one latch and one exit block. Any simplification may undo that.

use crate::compiler::llvm::Module;
use crate::compiler::pipeline::Job;

/// For a function whose loops have one entry each.
pub const NORMAL_FORM: &str = "lower-switch,loop-simplify,unify-loop-exits,loop-simplify,lcssa";

pub fn normalise(module: &mut Module<'_>, job: &mut Job) -> Result<(), String> {
    module.make_reducible();
    job.machine.run(module, &format!("function({NORMAL_FORM})"))
}
