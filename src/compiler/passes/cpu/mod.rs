//! Lowering for the CPU: from a function for one work-item to a function for a row of groups.

mod barriers;
mod division;
mod groups;
mod memory;
mod stopping;

use super::{find, inline, signature};
use crate::compiler::abi::Kernel;
use crate::compiler::llvm::{Machine, Module};

const BARRIER: &str = "__ferricl_barrier";

pub fn lower(
    module: &Module<'_>,
    machine: &Machine,
    kernels: &mut [Kernel],
    stoppable: bool,
    pipeline: &str,
) -> Result<(), String> {
    division::guard(module);
    let mut inlined = memory::functions_needing_scratch(module);
    if stoppable {
        inlined.extend(stopping::functions_with_loops(module));
    }
    inline::into_kernels(module, machine, inlined)?;

    let mut inputs = Vec::new();
    for kernel in kernels.iter_mut() {
        if stoppable {
            stopping::poll_in_loops(module, find(module, &kernel.name)?);
        }
        let (function, sources) = signature::rebuild(module, kernel, None)?;
        function.set_convention(0);
        kernel.local_bytes = memory::place_local_variables(module, function, kernel);
        memory::copy_structs(module, function);
        inputs.push(sources);
    }
    // What is in a register at a barrier is cheaper to keep than what is in an array, so simplify first.
    if !module.calls_of(BARRIER).is_empty() {
        machine.run(module, "thinlto-pre-link<O2>,function(lcssa)")?;
    }
    super::remove_compiler_fences(module);

    for (kernel, inputs) in kernels.iter_mut().zip(inputs) {
        let step = barriers::split(module, find(module, &kernel.name)?);
        kernel.private_bytes = step.state_bytes;
        kernel.has_barriers = step.regions > 1;
        groups::wrap(module, kernel, &step, &inputs);
    }
    module.verify()?;
    machine.run(module, &format!("always-inline,{pipeline}"))?;
    memory::forget_alignment(module);
    Ok(())
}
