//! Uses a launch's promise that its buffers do not overlap, if the kernel reaches no memory but through them.
//!
//! LLVM's `noalias` says that nothing but the pointer touches its memory while the function runs, not even another
//! thread. So a kernel that synchronises gets alias scopes, and `noalias` only on what nobody writes.

use crate::compiler::facts::{self, Origin, Provenance};
use crate::compiler::llvm::{Editor, Place};
use crate::compiler::pipeline::Job;
use crate::compiler::target::space;
use std::collections::BTreeSet;

/// An attribute of a kernel whose buffers neither overlap nor change through any other group. Code that runs a group's
/// work-items from one barrier to the next may then call every buffer `noalias`.
pub const BUFFERS_ARE_APART: &str = "ferricl-buffers-apart";

pub fn separate(module: &Editor<'_>, job: &mut Job) -> Result<(), String> {
    if !job.facts.traits.has_distinct_buffers {
        return Ok(());
    }
    let (function, kernel) = (job.function(module)?, job.kernel());
    let provenance = Provenance::of(function, kernel);
    if !provenance.is_complete() {
        return Ok(());
    }
    let [synchronises, polls_outside_group] =
        [facts::synchronises, facts::polls_outside_group].map(|fact| facts::instructions_run_by(function).any(fact));
    if synchronises {
        give_scopes(module, &provenance);
    }
    let written: BTreeSet<_> = provenance.accesses().iter().flat_map(|&access| provenance.written_by(access)).collect();
    for (index, parameter) in function.parameters().into_iter().enumerate() {
        let origin = match parameter.ty().address_space() {
            Some(space::LOCAL) => Origin::Local,
            _ if kernel.is_buffer(index) => Origin::Argument(index),
            _ => continue,
        };
        if !synchronises || !polls_outside_group && !written.contains(&origin) {
            function.add_attribute(Place::Parameter(index), module.context.attribute("noalias", 0));
        }
    }
    if !polls_outside_group {
        function.add_attribute(Place::Function, module.context.text_attribute(BUFFERS_ARE_APART, ""));
    }
    Ok(())
}

/// Says of each plain access which objects it may touch. Unlike `noalias` that holds across work-items, and leaves
/// barriers and atomics free to change any memory.
fn give_scopes<'c>(module: &Editor<'c>, provenance: &Provenance<'c>) {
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
