//! `ferricl doctor`.

use crate::client::Driver;
use crate::install::{self, ICD_FILE, VENDORS};
use anyhow::Result;
use std::io::Write;
use std::path::Path;

const BACKENDS: [(&str, &str); 3] = [("hip", "AMD GPUs (HIP)"), ("cuda", "NVIDIA GPUs (CUDA)"), ("cpu", "CPU")];

/// Returns whether there is any device.
pub fn report(out: &mut impl Write) -> Result<bool> {
    let library = install::library()?;
    writeln!(out, "FerriCL {}\n  library       {}", env!("CARGO_PKG_VERSION"), library.display())?;
    writeln!(out, "  registration  {}", registration(&library))?;
    let loader = crate::run::default_loader().map(|path| path.display().to_string());
    let missing = "none, and programs need one. Install ocl-icd-libopencl1 (Debian) or ocl-icd (Fedora).";
    writeln!(out, "  ICD loader    {}", loader.as_deref().unwrap_or(missing))?;

    let diagnosis = Driver::get()?.diagnosis()?;
    let findings = |backend, kind| {
        let prefix = format!("{backend}\t{kind}\t");
        diagnosis.lines().filter_map(|line| line.strip_prefix(&prefix)).collect::<Vec<_>>()
    };
    for (backend, title) in BACKENDS {
        writeln!(out, "\n{title}")?;
        let devices = findings(backend, "device");
        devices.iter().try_for_each(|device| writeln!(out, "  found         {device}"))?;
        let label = if devices.is_empty() { "none" } else { "note" };
        findings(backend, "note").iter().try_for_each(|note| writeln!(out, "  {label}          {note}"))?;
    }
    Ok(BACKENDS.iter().any(|(backend, _)| !findings(backend, "device").is_empty()))
}

fn registration(library: &Path) -> String {
    let file = Path::new(VENDORS).join(ICD_FILE);
    let remedy = "Run `sudo ferricl install`, or start programs with `ferricl run --`.";
    let is_ours = |named: &Path| {
        library.file_name() == Some(named.as_os_str()) || named.canonicalize().is_ok_and(|path| path == library)
    };
    match std::fs::read_to_string(&file).as_deref().map(str::trim) {
        Ok(named) if is_ours(Path::new(named)) => file.display().to_string(),
        Ok(named) => format!("{} names another copy, {named}. {remedy}", file.display()),
        Err(_) => format!("none. {remedy}"),
    }
}
