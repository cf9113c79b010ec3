//! Unrolls the built-in scans and reductions, whose rounds follow from the width of a sub-group. Once they are inlined
//! that would be done again for each call, on several times the code.
//!
//! Needs the built-ins, not yet inlined. Does nothing if the program's kernels differ in that width.

use super::SUB_GROUP_WIDTH;
use crate::compiler::llvm::{Editor, Module};
use crate::compiler::pipeline::Job;
use std::collections::BTreeMap;

const UNROLL: &str = "instcombine<no-verify-fixpoint>,simplifycfg,loop(loop-rotate,loop-unroll-full),early-cse,\
                      instcombine<no-verify-fixpoint>,simplifycfg";

pub fn unroll(module: &mut Module<'_>, job: &mut Job) -> Result<(), String> {
    let mut widths = job.kernels.iter().map(|kernel| kernel.sub_group_size(&job.target));
    let Some(width) = widths.next().filter(|&first| widths.all(|other| other == first)) else { return Ok(()) };
    let scans = module.edit(|module| fix_rounds(module, width));
    scans.iter().try_for_each(|name| job.machine.run_on(module, name, UNROLL))
}

/// Gives the width to the functions that have a loop, and returns their names. The others go on asking, which is how
/// the CPU tells that a kernel uses sub-groups; a scan shows that by its shuffles.
fn fix_rounds(module: &Editor<'_>, width: u32) -> Vec<String> {
    let mut has_loop = BTreeMap::new();
    for call in module.calls_of(SUB_GROUP_WIDTH) {
        let function = call.block().function();
        if *has_loop.entry(function.name()).or_insert_with(|| !function.back_edge_targets().is_empty()) {
            call.replace(module.context.u32(width));
        }
    }
    has_loop.into_iter().filter_map(|(name, is_scan)| is_scan.then_some(name)).collect()
}
