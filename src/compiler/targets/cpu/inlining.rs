//! Marks what has to be inlined into a CPU kernel, and what had better be. LLVM's `always-inline` then does it.

use super::{memory, polling, stopping};
use crate::compiler::llvm::{Editor, Function, Place, Value};
use crate::compiler::passes::inline;
use crate::compiler::pipeline::Job;
use rustc_hash::FxHashMap;

/// The instructions that a kernel may grow to when everything is inlined.
const GROWTH_LIMIT: usize = 100_000;

/// Only a kernel itself can see the launch, reach the thread's scratch memory, pause, or return for its work-item.
pub fn mark_kernel_code(module: &Editor<'_>, job: &mut Job) -> Result<(), String> {
    inline::mark_launch_users(module);
    let stopped = if job.target.stoppable { stopping::functions_with_loops(module) } else { Vec::new() };
    let others = [memory::functions_needing_scratch(module), polling::functions_that_poll(module), stopped];
    inline::mark_with_callers(module, others.concat());
    Ok(())
}

/// The vectoriser sees through no call, so all that is not marked `noinline` goes into the kernel if it fits.
pub fn mark_all(module: &Editor<'_>, job: &mut Job) -> Result<(), String> {
    let kernel = job.function(module)?;
    if inlined_size(kernel, &mut FxHashMap::default()) <= GROWTH_LIMIT {
        let callees = module.functions().filter(|&function| function != kernel && may_inline(function));
        callees.for_each(|function| inline::mark(module, function));
    }
    Ok(())
}

fn may_inline(function: Function<'_>) -> bool {
    !function.is_declaration() && !function.has_attribute(Place::Function, "noinline")
}

fn inlined_size<'c>(function: Function<'c>, known: &mut FxHashMap<Function<'c>, usize>) -> usize {
    if let Some(&size) = known.get(&function) {
        return size;
    }
    let size_of = |instruction: Value<'c>| {
        instruction.callee().filter(|&callee| may_inline(callee)).map_or(1, |callee| inlined_size(callee, known))
    };
    let size = function.instructions().map(size_of).fold(0, usize::saturating_add);
    known.insert(function, size);
    size
}
