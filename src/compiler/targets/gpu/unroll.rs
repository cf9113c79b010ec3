//! Marks a variant's small loops for partial unrolling, so that several of their loads are in flight at once.
//!
//! Needs the trip counts that a launch's facts have bounded. Leaves the unrolling itself to LLVM.

use crate::compiler::llvm::Editor;
use crate::compiler::pipeline::Job;

const MOST_COPIES: u32 = 8;
/// The scalar operations that an unrolled body may have.
const MOST_OPERATIONS: u32 = 256;

pub fn mark_small_loops(module: &Editor<'_>, job: &mut Job) -> Result<(), String> {
    job.function(module).map(|function| function.unroll_small_loops(MOST_OPERATIONS, MOST_COPIES))
}
