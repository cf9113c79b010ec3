//! From the front end's output to what a device loads when a program is built.

use super::facts::Facts;
use super::llvm::{Module, Output, Value};
use super::passes::describe;
use super::pipeline::{Job, Stage};
use super::variant::Source;
use super::{Code, Flags, Target, targets};

/// A readable form of the machine code.
#[derive(Clone, Copy)]
pub enum Listing {
    Assembly,
    /// The optimised LLVM IR.
    Ir,
}

pub fn generate(module: &mut Module<'_>, target: &Target, flags: Flags) -> Result<Code, String> {
    targets::check_pass_names(target)?;
    let (variable_bytes, mut job) = (module.edit(describe::variable_bytes), Job::for_program(target, flags)?);
    job.run(module, Stage::Program)?;
    let needs_variants = !target.pipeline().has_general_code;
    let halfway = if needs_variants || job.is_optimised() { module.bitcode() } else { Vec::new() };
    // Only the code generator can tell whether it knows these, and its complaints belong in the build log.
    if needs_variants && module.edit(|module| module.instructions().any(Value::is_machine_specific)) {
        let source = Source::new(target, flags, halfway.clone(), [0; 2]);
        job.kernels.iter().try_for_each(|kernel| source.generate(kernel, &Facts::NONE).map(drop))?;
    }
    job.run(module, Stage::General)?;
    let bytes = job.emit(module, Output::Object)?;
    let Job { kernels, host_variables, .. } = job;
    Ok(Code { target: Some(target.clone()), flags, kernels, variable_bytes, host_variables, halfway, bytes })
}

/// Where there is no general code, this lists each kernel's variant for a usual launch.
pub fn list(module: &mut Module<'_>, target: &Target, flags: Flags, listing: Listing) -> Result<Vec<u8>, String> {
    let text_of = |module: &mut Module<'_>, job: &Job| match listing {
        Listing::Assembly => job.emit(module, Output::Assembly),
        Listing::Ir => Ok(module.text().into_bytes()),
    };
    let mut job = Job::for_program(target, flags)?;
    job.run(module, Stage::Program)?;
    if target.pipeline().has_general_code {
        job.run(module, Stage::General)?;
        return text_of(module, &job);
    }
    let source = Source::new(target, flags, module.bitcode(), [0; 2]);
    let texts = job.kernels.iter().map(|kernel| source.specialised(kernel, &Facts::usual_for(kernel), text_of));
    Ok(texts.collect::<Result<Vec<_>, _>>()?.concat())
}
