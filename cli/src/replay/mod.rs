//! `ferricl replay`: runs a capture's launches on FerriCL and on its peers, and compares them.

mod compare;
mod drivers;
mod launch;
mod memory;
mod programs;
mod report;
mod worker;

pub use worker::{Assignment, serve};

use anyhow::{Context, Result, ensure};
use ferricl_capture::{Contents, Reader};
use report::{Report, Row};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Request {
    /// Compare with this driver: an .icd file or a library. By default, with all that are installed
    #[arg(long, value_name = "FILE")]
    driver: Vec<PathBuf>,
    /// Compare with FerriCL's unoptimised code, as when no other driver is installed
    #[arg(long, conflicts_with = "driver")]
    alone: bool,
    /// The type of device; by default that of FerriCL's first
    #[arg(long)]
    device: Option<worker::DeviceType>,
    /// Replay only this kernel
    #[arg(long, value_name = "NAME")]
    kernel: Vec<String>,
    /// How far floating-point results may differ, relative to their size or to that of their buffer's values
    #[arg(long, default_value_t = 1e-4)]
    tolerance: f64,
    /// How long to repeat each launch on each driver
    #[arg(long, value_name = "MS", default_value_t = 300)]
    repeat: u64,
    /// Give up a launch after this long, with its build and its repeats
    #[arg(long, value_name = "SECONDS", default_value_t = 300, value_parser = clap::value_parser!(u64).range(1..))]
    time_limit: u64,
    /// The folder that `ferricl run --capture` wrote
    capture: PathBuf,
}

/// Returns whether FerriCL ran every launch, and agreed with its peers.
pub fn run(request: &Request) -> Result<bool> {
    let (capture, refused) = (Reader(&request.capture), "the capture is refused");
    let mut records = capture.records().context(refused)?;
    records.retain(|(_, record)| request.kernel.is_empty() || request.kernel.contains(&record.kernel));
    print!("{}", crate::capture::remarks(records.iter().map(|(_, record)| record)));
    let launches = records.iter().filter_map(|(path, record)| match &record.contents {
        Contents::Launch(launch) => Some((path, record, launch)),
        Contents::LeftOut(_) => None,
    });
    let mut launches: Vec<_> = launches.collect();
    ensure!(!launches.is_empty(), "{} holds no such launch", request.capture.display());
    capture.check_blobs(launches.iter().map(|&(.., launch)| launch)).context(refused)?;
    // A worker keeps the program that it built last.
    launches.sort_by_key(|&(_, record, launch)| (&launch.program, &record.kernel, record.number));

    let mut workers = drivers::start(request)?;
    let mut report = Report::begin(&workers);
    for (path, record, launch) in launches {
        let before = memory::read_blobs(&capture, launch)?;
        let outcomes: Vec<_> = workers.iter_mut().map(|worker| worker.replay(path, launch)).collect();
        let comparison = compare::Comparison { launch, before: &before, tolerance: request.tolerance };
        report.add(&Row { record, outcomes: &outcomes, comparison });
    }
    Ok(report.end())
}
