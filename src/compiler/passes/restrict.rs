//! Drops `restrict` from each function that synchronises, or calls one that does.
//!
//! Clang makes `noalias` of it, which says that nothing but the pointer touches its memory while the function runs, not
//! even another thread. Work-items that synchronise break that promise with one and the same pointer.
//!
//! Needs the built-ins, and to come before any inlining.

use crate::compiler::facts;
use crate::compiler::llvm::{Editor, Place};
use rustc_hash::FxHashSet;

pub fn limit(module: &Editor<'_>) {
    let mut pending: Vec<_> = module.functions().filter(|each| each.instructions().any(facts::synchronises)).collect();
    let mut seen = FxHashSet::default();
    while let Some(function) = pending.pop() {
        if !seen.insert(function) {
            continue;
        }
        for index in (0..function.parameters().len()).filter(|&index| function.pointee(index, "sret").is_none()) {
            function.remove_attribute(Place::Parameter(index), "noalias");
        }
        pending.extend(function.users().filter_map(|call| call.function()));
    }
}
