//! Marks small loops for partial unrolling, so that several of their loads are in flight at once.
//!
//! Needs bounded trip counts, of which a launch's facts give more. Leaves the unrolling itself to LLVM.

use crate::compiler::llvm::Editor;

const MOST_COPIES: u32 = 8;
/// The scalar operations that an unrolled body may have.
const MOST_OPERATIONS: u32 = 256;

pub fn mark_small_loops(module: &Editor<'_>) {
    let defined = module.functions().filter(|function| !function.is_declaration());
    defined.for_each(|function| function.unroll_small_loops(MOST_OPERATIONS, MOST_COPIES));
}
