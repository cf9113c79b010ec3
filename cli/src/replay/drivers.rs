//! Chooses the drivers of a replay.

use super::Request;
use super::worker::{Assignment, Kind, Worker};
use crate::install::VENDORS;
use anyhow::{Context, Result, ensure};
use std::path::{Path, PathBuf};
use std::time::Duration;

/// FerriCL's worker, and then at least one peer's.
pub fn start(request: &Request) -> Result<Vec<Worker>> {
    let start = |kind, device| {
        let (capture, repeat) = (request.capture.clone(), request.repeat);
        Worker::start(Assignment { capture, repeat, device, kind }, Duration::from_secs(request.time_limit))
    };
    let own = start(Kind::default(), request.device).context("FerriCL cannot replay")?;
    let device = Some(own.greeting.device_type);
    let other = |file: &Path| start(Kind { library: Some(library_in(file)?), unoptimised: false }, device);

    let mut workers = vec![own];
    for file in &request.driver {
        workers.push(other(file).with_context(|| format!("{} cannot replay", file.display()))?);
    }
    if request.driver.is_empty() && !request.alone {
        let peers = installed().into_iter().filter_map(|file| other(&file).ok());
        workers.extend(peers.filter(|peer| peer.greeting.platform != "FerriCL"));
    }
    if workers.len() == 1 {
        workers.push(start(Kind { library: None, unoptimised: true }, device)?);
    }
    Ok(workers)
}

/// The drivers that the loader would offer.
fn installed() -> Vec<PathBuf> {
    let variable = |name| std::env::var_os(name).filter(|value| !value.is_empty());
    let vendors = PathBuf::from(variable("OCL_ICD_VENDORS").unwrap_or(VENDORS.into()));
    let mut files = match std::fs::read_dir(&vendors) {
        Ok(listing) => listing.flatten().map(|entry| entry.path()).filter(|path| is_icd_file(path)).collect(),
        Err(_) => vec![vendors],
    };
    files.extend(variable("OCL_ICD_FILENAMES").iter().flat_map(std::env::split_paths));
    let mut libraries: Vec<_> = files.iter().filter_map(|file| library_in(file).ok()).collect();
    libraries.sort();
    libraries.dedup();
    libraries
}

fn is_icd_file(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "icd")
}

/// The library that an .icd file names. Any other file is a library itself.
fn library_in(file: &Path) -> Result<PathBuf> {
    if !is_icd_file(file) {
        return Ok(file.canonicalize().unwrap_or_else(|_| file.into()));
    }
    let text = std::fs::read_to_string(file)?;
    ensure!(!text.trim().is_empty(), "it names no library");
    Ok(text.trim().into())
}
