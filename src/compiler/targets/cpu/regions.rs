//! Prepares a kernel for being [split](super::barriers) into regions at its barriers.

use super::BARRIER;
use crate::compiler::llvm::{Editor, Place};
use crate::compiler::passes::BUFFERS_ARE_APART;
use crate::compiler::passes::signature::{self, Input};
use crate::compiler::pipeline::Job;

/// Unrolling a loop with a barrier would only multiply the regions.
pub fn forbid_duplicates(module: &Editor<'_>) {
    if let Some(barrier) = module.function(BARRIER) {
        barrier.add_attribute(Place::Function, module.context.attribute("noduplicate", 0));
    }
}

/// The function is about to return at each barrier, so no other work-item runs during one call of it. `noalias` then
/// holds for buffers that are apart, and for local memory.
pub fn mark_noalias(module: &Editor<'_>, job: &mut Job) -> Result<(), String> {
    let (team, kernel) = (job.function(module)?, job.kernel());
    if team.text_attribute(BUFFERS_ARE_APART).is_some() {
        let inputs = signature::inputs(team, kernel).into_iter().enumerate();
        for (index, _) in inputs.filter(|&(index, input)| kernel.is_buffer(index) || input == Input::LocalMemory) {
            team.add_attribute(Place::Parameter(index), module.context.attribute("noalias", 0));
        }
    }
    Ok(())
}
