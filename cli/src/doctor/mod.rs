//! `ferricl doctor`.

mod probe;

use crate::client::Driver;
use crate::install;
use anyhow::Result;
pub use probe::serve;
use probe::{Client, Sight};
use std::io::Write;
use std::path::Path;

const BACKENDS: [(&str, &str); 3] = [("hip", "AMD GPUs (HIP)"), ("cuda", "NVIDIA GPUs (CUDA)"), ("cpu", "CPU")];

/// Returns whether there is any device, and whether the program, if one is named, finds FerriCL.
pub fn report(out: &mut impl Write, program: Option<&Path>) -> Result<bool> {
    let library = install::library()?;
    let clients = program.map_or_else(Client::usual, Client::within)?;
    writeln!(out, "FerriCL {}\n  library       {}", env!("CARGO_PKG_VERSION"), library.display())?;
    let mut is_found = true;
    for client in clients {
        writeln!(out, "\n{}", client.title)?;
        is_found &= describe(out, client.look(), &library)?;
    }
    Ok(describe_devices(out)? && (is_found || program.is_none()))
}

/// Returns whether the client finds FerriCL.
fn describe(out: &mut impl Write, sight: Result<Sight>, library: &Path) -> Result<bool> {
    let Sight { loader, platforms } = match sight {
        Ok(sight) => sight,
        Err(why) => return Ok(writeln!(out, "  FerriCL       is not found: {why:#}").map(|()| false)?),
    };
    writeln!(out, "  ICD loader    {}", loader.display())?;
    for (number, platform) in platforms.iter().enumerate() {
        writeln!(out, "  platform {number:<4} {}", platform.name.escape_debug())?;
    }
    let own = platforms.iter().enumerate().find_map(|(number, platform)| Some((number, platform.ferricl.as_ref()?)));
    let verdict = match own {
        None => format!("is not found. {}", remedy()),
        Some((number, file)) if file != library => {
            format!("is platform {number}, but another copy: {}", file.display())
        }
        Some((0, _)) => "is the first platform".into(),
        Some((number, _)) => format!("is platform {number}. For a program that takes the first, use `ferricl run --`."),
    };
    writeln!(out, "  FerriCL       {verdict}")?;
    Ok(own.is_some())
}

fn remedy() -> String {
    let run = "Start the program with `ferricl run --`";
    match (std::env::var_os("OCL_ICD_VENDORS"), install::environment()) {
        (Some(chosen), _) => format!("OCL_ICD_VENDORS chooses {}. {run}, or unset that.", chosen.display()),
        (None, Some(_)) => format!("{run}. `ferricl install` serves the environment's own loaders."),
        (None, None) => format!("{run}, or run `sudo ferricl install`."),
    }
}

/// Returns whether there is any.
fn describe_devices(out: &mut impl Write) -> Result<bool> {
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
