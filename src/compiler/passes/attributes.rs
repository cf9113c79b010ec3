//! Gives the program and the built-in library the same view of the machine, so that each can inline the other.

use crate::compiler::Flags;
use crate::compiler::llvm::{Editor, Module, Place};
use crate::compiler::pipeline::Job;

/// The target machine supplies the first two.
const REPLACED: [&str; 5] =
    ["target-cpu", "target-features", "denormal-fp-math", "denormal-fp-math-f32", "frame-pointer"];

/// Gives the module the triple and the data layout of the machine, which for a CPU are not those that clang saw.
pub fn retarget(module: &mut Module<'_>, job: &mut Job) -> Result<(), String> {
    job.machine.adopt(module);
    Ok(())
}

pub fn unify(module: &Editor<'_>, job: &mut Job) -> Result<(), String> {
    let context = module.context;
    // Clang has a caller extend a narrow integer and a callee rely on that. SPIR-V need not say either.
    ["signext", "zeroext"].into_iter().for_each(|name| module.remove_value_attribute(name));
    for function in module.functions().filter(|function| !function.is_intrinsic()) {
        REPLACED.iter().for_each(|name| function.remove_attribute(Place::Function, name));
        // LLVM's passes skip a function that has this, also those that later ones rely on.
        function.remove_attribute(Place::Function, "optnone");
        if job.flags.has(Flags::FLUSH_SUBNORMALS) && !job.target.family.launch_sets_float_mode() {
            let flush = context.text_attribute("denormal-fp-math-f32", "preserve-sign,preserve-sign");
            function.add_attribute(Place::Function, flush);
        }
    }
    Ok(())
}
