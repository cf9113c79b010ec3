//! What the optimiser may assume: what a launch promises, and what a kernel's code lets us infer.
//!
//! Every target asks here, and a fact is false unless it is shown.

mod communication;
mod launch;
mod provenance;

pub use launch::{Facts, Groups, MERGE_COUNTS, Opaque, SMALL_RANGE, Traits};

pub(super) use communication::{is_poll, may_wait_for_groups, polls_outside_group, synchronises};
pub(super) use launch::WIDE_ALIGNMENT;
pub(super) use provenance::{Origin, Provenance};

use super::llvm::{Function, Value};
use rustc_hash::FxHashSet;

/// `root` and the defined functions that it calls, directly or not.
pub(super) fn call_tree(root: Function<'_>) -> Vec<Function<'_>> {
    let (mut functions, mut seen, mut next) = (vec![root], FxHashSet::from_iter([root]), 0);
    while let Some(function) = functions.get(next) {
        let callees = function.instructions().filter_map(Value::callee);
        functions.extend(callees.filter(|&callee| !callee.is_declaration() && seen.insert(callee)));
        next += 1;
    }
    functions
}

/// The instructions of a [`call_tree`].
pub(super) fn instructions_run_by(root: Function<'_>) -> impl Iterator<Item = Value<'_>> {
    call_tree(root).into_iter().flat_map(Function::instructions)
}
