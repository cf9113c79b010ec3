//! `ferricl run`.

use crate::capture;
use crate::profile::Profile;
use anyhow::{Context, Result};
use std::ffi::OsString;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::{Path, PathBuf};
use std::process::Command;

pub const IDENTITY: &str = "FERRICL_IDENTITY";
const SYSTEM_LOADERS: [&str; 2] = ["/usr/lib/x86_64-linux-gnu/libOpenCL.so.1", "/usr/lib64/libOpenCL.so.1"];

#[derive(clap::Args)]
pub struct Request {
    /// When it has ended, print the time that each kernel took
    #[arg(long)]
    profile: bool,
    /// Present the platform under a vendor's name: that of each device's maker, or the one given
    #[arg(long, value_name = "NAME", value_parser = ["vendor", "amd", "nvidia", "intel"])]
    identity: Option<String>,
    /// Record a few launches of each kernel in this folder, for `ferricl replay`
    #[arg(long, value_name = "DIR")]
    capture: Option<PathBuf>,
    #[arg(required = true, trailing_var_arg = true, allow_hyphen_values = true, value_name = "PROGRAM")]
    program: Vec<OsString>,
}

/// Returns the program's exit status, as a shell would. With nothing to tell afterwards, it becomes the program.
pub fn run(request: &Request) -> Result<i32> {
    let mut command = command(&request.program)?;
    command.envs(request.identity.iter().map(|name| (IDENTITY, name)));
    let cannot_run = || format!("cannot run {}", request.program[0].display());
    let profile = request.profile.then(|| Profile::begin(&mut command)).transpose()?;
    request.capture.iter().try_for_each(|folder| capture::begin(folder, &mut command))?;
    if profile.is_none() && request.capture.is_none() {
        return Err(command.exec()).with_context(cannot_run);
    }
    let mut child = command.spawn().with_context(cannot_run)?;
    // SAFETY: no handler is installed. Ctrl-C should end the program, and leave us to tell what it did until then.
    unsafe { libc::signal(libc::SIGINT, libc::SIG_IGN) };
    let status = child.wait()?;
    profile.into_iter().for_each(|profile| eprint!("{}", profile.table()));
    request.capture.iter().for_each(|folder| eprint!("{}", capture::summary(folder)));
    Ok(status.code().unwrap_or(128 + status.signal().unwrap_or(0)))
}

/// The program, with FerriCL as its only driver.
fn command(words: &[OsString]) -> Result<Command> {
    let library = crate::install::library()?;
    let mut command = Command::new(&words[0]);
    // ocl-icd takes a library in the first variable. Khronos's loader finds no folder there, and reads the second.
    command.args(&words[1..]).env("OCL_ICD_VENDORS", &library).env("OCL_ICD_FILENAMES", &library);

    // The CUDA toolkit's loader ignores both.
    let is_cudas = default_loader().is_some_and(|loader| loader.to_string_lossy().contains("cuda"));
    if let Some(system) = system_loader().filter(|_| is_cudas) {
        let mut preload = std::env::var_os("LD_PRELOAD").unwrap_or_default();
        preload.push(format!(" {system}"));
        command.env("LD_PRELOAD", preload);
    }
    Ok(command)
}

pub fn system_loader() -> Option<&'static str> {
    SYSTEM_LOADERS.into_iter().find(|path| Path::new(path).exists())
}

/// The ICD loader that programs get unless they bring their own.
pub fn default_loader() -> Option<PathBuf> {
    // SAFETY: a loader does nothing until it is called.
    let _loader = unsafe { libloading::Library::new("libOpenCL.so.1") }.ok()?;
    let maps = std::fs::read_to_string("/proc/self/maps").ok()?;
    maps.lines().filter(|line| line.contains("/libOpenCL.so")).find_map(|line| Some(line[line.find('/')?..].into()))
}
