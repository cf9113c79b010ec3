//! ROCm's device libraries, for kernels that call `__ocml_*` or `__ockl_*` by name. Our own library never needs them.

use crate::compiler::builtins::undefined;
use crate::compiler::llvm::Module;
use crate::compiler::pipeline::Job;
use crate::settings::SETTINGS;
use std::fs;
use std::path::PathBuf;
use std::time::SystemTime;

/// AMD's older packages use the first, conda-forge's the second, and AMD's newer ones the third.
const FOLDERS: [&str; 3] = ["amdgcn/bitcode", "lib/amdgcn/bitcode", "lib/llvm/amdgcn/bitcode"];

fn folder() -> Option<PathBuf> {
    crate::rocm::roots()
        .into_iter()
        .flat_map(|root| FOLDERS.map(|folder| root.join(folder)))
        .find(|folder| folder.is_dir())
}

/// Changes when the installation does.
pub fn stamp() -> Option<(u64, SystemTime)> {
    let file = fs::metadata(folder()?.join("ocml.bc")).ok()?;
    Some((file.len(), file.modified().ok()?))
}

/// Defines what `module` uses of the libraries. A name that they lack is left undefined.
pub fn link(module: &mut Module<'_>, job: &mut Job) -> Result<(), String> {
    let (target, mut wanted) = (&job.target, module.edit(undefined).into_iter());
    let Some(name) = wanted.find(|name| name.starts_with("__ocml_") || name.starts_with("__ockl_")) else {
        return Ok(());
    };
    let folder = folder().ok_or_else(|| {
        format!("error: '{name}' needs ROCm's device libraries, which are not in {}\n", SETTINGS.rocm.display())
    })?;
    let isa = format!("oclc_isa_version_{}", target.processor.trim_start_matches("gfx"));
    let wave = if target.gfx_version()[0] < 10 { "oclc_wavefrontsize64_on" } else { "oclc_wavefrontsize64_off" };
    // Each `oclc` file defines one constant that the libraries branch on; releases differ in which they have.
    let exact = ["oclc_correctly_rounded_sqrt_on", "oclc_daz_opt_off", "oclc_finite_only_off", "oclc_unsafe_math_off"];
    for file in ["ockl", "ocml", &isa, wave, "oclc_abi_version_500"].into_iter().chain(exact) {
        if let Ok(bitcode) = fs::read(folder.join(file).with_extension("bc")) {
            module.link_needed(&bitcode)?;
        }
    }
    Ok(())
}
