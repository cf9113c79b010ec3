//! Unrolls the built-in scans and reductions, whose rounds follow from the width of a sub-group. Once they are inlined
//! that would be done again for each call, on several times the code.
//!
//! Needs the built-ins, not yet inlined. Does nothing if the program's kernels differ in that width.

use super::SUB_GROUP_WIDTH;
use crate::compiler::llvm::{Editor, Function, Module};
use crate::compiler::pipeline::Job;
use std::collections::BTreeSet;

const UNROLL: &str = "instcombine<no-verify-fixpoint>,simplifycfg,loop(loop-rotate,loop-unroll-full),early-cse,\
                      instcombine<no-verify-fixpoint>,simplifycfg";

pub fn unroll(module: &mut Module<'_>, job: &mut Job) -> Result<(), String> {
    let mut widths = job.kernels.iter().map(|kernel| kernel.sub_group_size(&job.target));
    let Some(width) = widths.next().filter(|&first| widths.all(|other| other == first)) else { return Ok(()) };
    let scans = module.edit(|module| give_width(module, width));
    scans.iter().try_for_each(|name| job.machine.run_on(module, name, UNROLL))
}

/// Answers the functions that have a loop, and returns their names. The others go on asking, which is how the CPU tells
/// that a kernel uses sub-groups; a scan shows that by its shuffles.
fn give_width(module: &Editor<'_>, width: u32) -> BTreeSet<String> {
    let has_loop = |function: &Function<'_>| !function.back_edge_targets().is_empty();
    let mut scans = BTreeSet::new();
    for call in module.calls_of(SUB_GROUP_WIDTH) {
        if let Some(scan) = call.function().filter(has_loop) {
            scans.insert(scan.name());
            call.replace(module.context.u32(width));
        }
    }
    scans
}
