//! Marks for inlining each function that asks about the launch, and its callers. The primitives that it calls become
//! parameters, which only the kernel itself can see.
//!
//! Needs the built-ins. Leaves the inlining to LLVM's `always-inline`.

use super::{KERNEL_BODY, PRIMITIVE};
use crate::compiler::llvm::{Editor, Function, Place};
use rustc_hash::FxHashSet;

pub fn mark_launch_users(module: &Editor<'_>) {
    let is_named = |function: &Function<'_>| [PRIMITIVE, KERNEL_BODY].iter().any(|p| function.name().starts_with(p));
    mark_with_callers(module, module.functions().filter(is_named).collect());
}

pub fn mark_with_callers<'c>(module: &Editor<'c>, mut pending: Vec<Function<'c>>) {
    let mut seen = FxHashSet::default();
    while let Some(function) = pending.pop() {
        if function.is_kernel() || !seen.insert(function) {
            continue;
        }
        if !function.is_declaration() {
            mark(module, function);
        }
        for call in function.users().filter(|user| user.callee() == Some(function)) {
            call.remove_call_attribute(Place::Function, "noinline");
            pending.extend(call.function());
        }
    }
}

pub fn mark<'c>(module: &Editor<'c>, function: Function<'c>) {
    function.remove_attribute(Place::Function, "noinline");
    function.add_attribute(Place::Function, module.context.attribute("alwaysinline", 0));
}
