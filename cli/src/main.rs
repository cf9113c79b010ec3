//! The `ferricl` command. It is an ordinary client of `libferricl.so`.

mod capture;
#[allow(dead_code, reason = "only the driver acts on the checks")]
#[path = "../../src/settings/checks.rs"]
mod checks;
mod child;
#[allow(dead_code, reason = "these are all of the driver's tokens")]
#[path = "../../src/runtime/cl.rs"]
mod cl;
mod client;
mod compile;
mod crash;
mod doctor;
mod install;
mod json_log;
mod loader;
mod profile;
mod replay;
mod run;
mod sanitize;
mod selftest;

use anyhow::Result;
use clap::{Parser, Subcommand};
use std::path::PathBuf;
use std::process::ExitCode;

/// FerriCL, an OpenCL driver for AMD GPUs, NVIDIA GPUs and the CPU.
#[derive(Parser)]
#[command(name = "ferricl", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Run a program with FerriCL as its only OpenCL driver; needs no installation
    Run(run::Request),
    /// Run a capture's launches on FerriCL and other drivers, compare the results and time them; the exit status is 0
    /// if they agree
    Replay(replay::Request),
    #[command(hide = true)]
    ReplayWorker(replay::Assignment),
    /// Register this copy of the driver for the active virtual or conda environment, or else for the system
    Install(Registry),
    /// Remove the registration
    Uninstall(Registry),
    /// Show whether programs find FerriCL, its devices, and for each missing GPU or library the reason and the remedy
    Doctor {
        /// Ask about this program, Python or Python script; the exit status is 0 if it finds FerriCL
        program: Option<PathBuf>,
    },
    #[command(hide = true)]
    ProbeLoader { loader: PathBuf },
    /// Check every feature of every device; the exit status is 0 if all pass
    Selftest {
        /// Add a short benchmark, and write all that a bug report needs to this file
        #[arg(long, value_name = "FILE")]
        report: Option<PathBuf>,
    },
    /// Compile OpenCL C or SPIR-V ahead of time
    Compile(compile::Request),
    /// Tell for each device whether a binary, SPIR-V module, code object or PTX file suits it; the exit status is 0 if
    /// any does
    Check {
        /// Ask about this processor, in place of this machine's devices
        #[arg(long)]
        target: Vec<String>,
        file: PathBuf,
    },
    /// Show where the cache of compiled programs is, and how much it holds
    Cache {
        /// Empty it first
        #[arg(long)]
        clear: bool,
    },
}

#[derive(clap::Args)]
struct Registry {
    /// Use this folder of .icd files instead; a loader reads it if OCL_ICD_VENDORS names it
    #[arg(long, value_name = "DIR")]
    vendors: Option<PathBuf>,
}

/// Returns whether all went well.
fn execute(command: Command) -> Result<bool> {
    match command {
        Command::Run(request) => std::process::exit(run::run(&request)?),
        Command::Replay(request) => replay::run(&request),
        Command::ReplayWorker(assignment) => replay::serve(&assignment).map(|()| true),
        Command::Install(registry) => install::install(registry.vendors.as_deref()).map(|()| true),
        Command::Uninstall(registry) => install::uninstall(registry.vendors.as_deref()).map(|()| true),
        Command::Doctor { program } => doctor::report(&mut std::io::stdout(), program.as_deref()),
        Command::ProbeLoader { loader } => doctor::serve(&loader).map(|()| true),
        Command::Selftest { report } => selftest::run(report.as_deref()),
        Command::Compile(request) => compile::compile(&request).map(|()| true),
        Command::Check { target, file } => compile::check(&file, &target),
        Command::Cache { clear } => client::Driver::get()?.cache(clear).map(|text| println!("{text}")).map(|()| true),
    }
}

fn main() -> ExitCode {
    // SAFETY: no other thread exists yet. A closed pipe should end the command quietly, as it does any other.
    unsafe { libc::signal(libc::SIGPIPE, libc::SIG_DFL) };
    let command = Cli::parse().command;
    if !matches!(command, Command::Run(_)) {
        // SAFETY: no other thread exists yet. Our own commands expect all devices on one platform, called FerriCL.
        unsafe { std::env::remove_var(run::IDENTITY) };
    }
    if matches!(command, Command::Compile(_)) {
        // SAFETY: as above. What it writes is for ordinary runs.
        unsafe { std::env::remove_var(sanitize::SETTING) };
    }
    match execute(command) {
        Ok(succeeded) => ExitCode::from(u8::from(!succeeded)),
        Err(error) => {
            eprintln!("ferricl: {error:#}");
            ExitCode::FAILURE
        }
    }
}
