//! Keeps a call at every so many levels of a deep chain of calls. LLVM inlines from the leaves up and optimises at each
//! level, which takes time for each pair of levels.
//!
//! Needs a program with no recursion. Comes before the passes that mark what has to be inlined, which overrule it.

use crate::compiler::llvm::{Editor, Function, Place, Value};
use crate::compiler::pipeline::Job;
use rustc_hash::FxHashMap;

pub fn limit(module: &Editor<'_>, job: &mut Job) -> Result<(), String> {
    let mut known = FxHashMap::default();
    module.functions().for_each(|function| _ = levels(module, function, job.budget.call_levels, &mut known));
    Ok(())
}

/// The levels of calls that inlining `function` would bring along, its own included.
fn levels<'c>(
    module: &Editor<'c>,
    function: Function<'c>,
    most: usize,
    known: &mut FxHashMap<Function<'c>, usize>,
) -> usize {
    if let Some(&count) = known.get(&function) {
        return count;
    }
    // This stands if the function is to stay a call.
    known.insert(function, 0);
    let callees = function.instructions().filter_map(Value::callee).filter(|callee| !callee.is_declaration());
    let count = 1 + callees.map(|callee| levels(module, callee, most, known)).max().unwrap_or(0);
    if count < most || function.is_kernel() {
        known.insert(function, count);
        return count;
    }
    function.remove_attribute(Place::Function, "alwaysinline");
    function.add_attribute(Place::Function, module.context.attribute("noinline", 0));
    0
}
