//! `ferricl run`.

use crate::crash::{self, Witness};
use crate::profile::Profile;
use crate::sanitize::Sanitizer;
use crate::{capture, child, loader};
use anyhow::{Context, Result};
use std::ffi::OsString;
use std::path::PathBuf;
use std::process::Command;

pub const IDENTITY: &str = "FERRICL_IDENTITY";

#[derive(clap::Args)]
pub struct Request {
    /// Check its kernels as they run, and fail if they make a mistake. CHECKS is a list of bounds, flags, barriers,
    /// local-races, host, global-races, unwritten, default (the first five) and all; -NAME leaves one out
    #[arg(long, value_name = "CHECKS", num_args = 0..=1, require_equals = true, default_missing_value = "default")]
    sanitize: Option<String>,
    /// Write the sanitizer's findings to this file too, as JSON
    #[arg(long, value_name = "FILE")]
    sanitize_report: Option<PathBuf>,
    /// When it has ended, print the time that each kernel took, and what its code is like
    #[arg(long)]
    profile: bool,
    /// Let `perf` name the CPU's kernels
    #[arg(long)]
    perf_map: bool,
    /// Present the platform under a vendor's name: that of each device's maker, or the one given
    #[arg(long, value_name = "NAME", value_parser = ["vendor", "amd", "nvidia", "intel"])]
    identity: Option<String>,
    /// Record a few launches of each kernel in this folder, for `ferricl replay`
    #[arg(long, value_name = "DIR")]
    capture: Option<PathBuf>,
    #[arg(required = true, trailing_var_arg = true, allow_hyphen_values = true, value_name = "PROGRAM")]
    program: Vec<OsString>,
}

/// Returns the program's exit status, or 1 if that is 0 and the sanitizer has found a mistake.
pub fn run(request: &Request) -> Result<i32> {
    let mut command = command(&request.program)?;
    command.envs(request.identity.iter().map(|name| (IDENTITY, name)));
    command.envs(request.perf_map.then_some(("FERRICL_PERF_MAP", "1")));
    let sanitizer = Sanitizer::begin(&mut command, request.sanitize.as_deref(), request.sanitize_report.as_deref())?;
    let profile = request.profile.then(|| Profile::begin(&mut command)).transpose()?;
    request.capture.iter().try_for_each(|folder| capture::begin(folder, &mut command))?;
    let witness = Witness::begin(&mut command);

    let status = child::run(&mut command).with_context(|| format!("cannot run {}", request.program[0].display()))?;
    let code = child::code_of(status);
    profile.into_iter().for_each(|profile| eprint!("{}", profile.table(crash::is_crash(code))));
    request.capture.iter().for_each(|folder| eprint!("{}", capture::summary(folder)));
    witness.and_then(|witness| witness.testimony(code, sanitizer.is_some())).inspect(|text| eprint!("{text}"));
    let errors = sanitizer.map_or(0, Sanitizer::errors);
    if errors > 0 {
        eprintln!("ferricl: the sanitizer found {errors} mistake{}", if errors == 1 { "" } else { "s" });
    }
    child::share_fate(status);
    Ok(if code == 0 { (errors > 0).into() } else { code })
}

/// The program, with FerriCL as its only driver.
fn command(words: &[OsString]) -> Result<Command> {
    let library = crate::install::library()?;
    let mut command = Command::new(&words[0]);
    loader::confine(command.args(&words[1..]), &library);
    Ok(command)
}
