//! Leaves each function in the normal form that [`Graph`](crate::compiler::graph::Graph) needs: no switches, LCSSA, and
//! loops with one entry, one latch and one exit block. Any simplification may undo that.

use crate::compiler::llvm::Module;
use crate::compiler::pipeline::Job;

pub fn normalise(module: &mut Module<'_>, job: &mut Job) -> Result<(), String> {
    module.make_reducible();
    job.machine.run(module, "function(lower-switch,loop-simplify,unify-loop-exits,loop-simplify,lcssa)")
}
