//! What LLVM may assume about which pointers overlap.
//!
//! LLVM's `noalias` says that nothing but the pointer touches its memory while the function runs, not even another
//! thread. Work-items that synchronise break that promise with one and the same pointer.

use super::all_instructions;
use crate::compiler::abi::Kernel;
use crate::compiler::facts::{self, Origin, Provenance};
use crate::compiler::llvm::{Function, Module, Place};
use rustc_hash::FxHashSet;
use std::collections::BTreeSet;

/// Drops the rule that an object is accessed only by its own type. Kernels fill and read arrays through pointers of
/// other widths, and the vendors' drivers run them.
pub fn allow_type_punning(module: &Module<'_>) {
    for instruction in all_instructions(module) {
        ["tbaa", "tbaa.struct"].into_iter().for_each(|name| instruction.remove_metadata(name));
    }
}

/// Drops `restrict` from each function that synchronises, or calls one that does. Needs the built-ins, and has to come
/// before any inlining.
pub fn limit_restrict(module: &Module<'_>) {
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

/// Uses a launch's promise that its buffers do not overlap, if the kernel reaches no memory but through them.
///
/// Returns whether they are also left alone by all but the kernel's own group. Code that runs all of a group's
/// work-items between two barriers may then call every buffer `noalias`.
pub fn separate_buffers<'c>(module: &Module<'c>, function: Function<'c>, kernel: &Kernel) -> bool {
    let provenance = Provenance::of(function, kernel);
    if !provenance.is_complete() {
        return false;
    }
    let [synchronises, listens] =
        [facts::synchronises, facts::listens].map(|fact| facts::instructions_run_by(function).any(fact));
    if synchronises {
        give_scopes(module, &provenance);
    }
    let written: BTreeSet<_> = provenance.accesses().iter().flat_map(|&access| provenance.written_by(access)).collect();
    for (index, parameter) in function.parameters().into_iter().enumerate() {
        let origin = match parameter.ty().address_space() {
            Some(crate::compiler::target::space::LOCAL) => Origin::Local,
            _ if kernel.is_buffer(index) => Origin::Argument(index),
            _ => continue,
        };
        if !synchronises || !listens && !written.contains(&origin) {
            function.add_attribute(Place::Parameter(index), module.context.attribute("noalias", 0));
        }
    }
    !listens
}

/// Says of each plain access which objects it may touch. Unlike `noalias` that holds across work-items, and leaves
/// barriers and atomics free to change any memory.
fn give_scopes<'c>(module: &Module<'c>, provenance: &Provenance<'c>) {
    let plain = || provenance.accesses().iter().copied().filter(|access| access.is_plain_access());
    let all: BTreeSet<_> = plain().flat_map(|access| provenance.accessed_by(access)).collect();
    let context = module.context;
    let domain = context.node(&[context.text("objects")]);
    let scope = |origin: &Origin| context.node(&[context.text(&format!("{origin:?}")), domain]);
    let mut known = rustc_hash::FxHashMap::default();
    for access in plain() {
        let [own, others] = *known.entry(provenance.accessed_by(access)).or_insert_with_key(|own| {
            [own, &(&all - own)].map(|origins| context.node(&origins.iter().map(scope).collect::<Vec<_>>()))
        });
        access.attach("alias.scope", own);
        access.attach("noalias", others);
    }
}
