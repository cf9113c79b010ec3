//! Tests an OpenCL driver with random kernels.
//!
//! A seed gives a typed tree and a schedule of launches (`generate`). The tree is spelled in OpenCL C (`print`) and
//! run on a device (`device`), and the results are compared with those of an interpreter (`interpret`). The program
//! is an ordinary client of OpenCL, so its oracle shares no code and no assumption with the driver's compiler.

mod campaign;
mod device;
mod generate;
mod interpret;
mod print;
mod shrink;
mod spirv;
mod tree;
mod trial;

use anyhow::{Context, Result, ensure};
use clap::{Args, Parser};
use device::Workers;
use std::mem::discriminant;
use std::num::{NonZeroU64, NonZeroUsize};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;
use tree::Case;
use trial::{Mode, Tester, Trial, Verdict};

/// Tests an OpenCL driver with random kernels, whose results it works out by itself.
#[derive(Parser)]
enum Command {
    /// Run the kernels of a range of seeds; the exit status is 0 if some pass and none fails
    Run {
        #[arg(long, value_name = "FIRST..END", value_parser = parse_seeds)]
        seeds: Range<u64>,
        /// How many kernels to run at once
        #[arg(long, default_value = "1")]
        jobs: NonZeroUsize,
        /// Take the SPIR-V modules from this folder, which `spirv` has filled
        #[arg(long, value_name = "FOLDER")]
        spirv_from: Option<PathBuf>,
        #[command(flatten)]
        selection: Selection,
    },
    /// Print a seed's kernel and launches
    Show {
        seed: u64,
        /// Keep the ranges small enough for an emulator
        #[arg(long)]
        small: bool,
    },
    /// Reduce a seed's kernel while it still fails, and print it
    Shrink {
        seed: u64,
        #[command(flatten)]
        selection: Selection,
    },
    /// Write the SPIR-V modules of a range of seeds, for a machine that has no clang
    Spirv {
        #[arg(long, value_name = "FIRST..END", value_parser = parse_seeds)]
        seeds: Range<u64>,
        /// Keep the ranges small enough for an emulator
        #[arg(long)]
        small: bool,
        folder: PathBuf,
    },
    #[command(hide = true)]
    Worker { device: String },
}

#[derive(Args)]
struct Selection {
    /// `cpu`, `gpu`, or a part of the device's name [default: the first device]
    #[arg(long)]
    device: Option<String>,
    /// Use this mode alone, in place of those that each seed chooses
    #[arg(long)]
    mode: Option<Mode>,
    /// Use these environment variables, in place of those that each seed chooses; '' leaves the defaults
    #[arg(long, value_name = "NAME=VALUE ...", value_parser = parse_setting)]
    setting: Option<String>,
    /// Keep the ranges small enough for an emulator
    #[arg(long)]
    small: bool,
    /// The time after which one build and its launches count as hung
    #[arg(long, value_name = "SECONDS", default_value = "60")]
    time_limit: NonZeroU64,
}

fn parse_seeds(text: &str) -> Result<Range<u64>> {
    let (first, end) = text.split_once("..").context("expected a range such as 0..200")?;
    Ok(first.parse()?..end.parse()?)
}

fn parse_setting(text: &str) -> Result<String> {
    ensure!(text.split_whitespace().all(|pair| pair.contains('=')), "expected NAME=VALUE");
    Ok(text.into())
}

impl Selection {
    fn testers(&self, count: usize, spirv_folder: Option<PathBuf>) -> Result<Vec<Tester>> {
        let time_limit = Duration::from_secs(self.time_limit.get());
        let workers = || Workers::new(self.device.as_deref().unwrap_or_default(), time_limit);
        let device = workers().describe_device()?;
        let tester = |_| Tester { device: device.clone(), workers: workers(), spirv_folder: spirv_folder.clone() };
        Ok((0..count).map(tester).collect())
    }
}

fn show(case: &Case) {
    let source = print::source(&case.program);
    if let Some(allocation) = source.address_literal {
        println!("// ADDRESS is that of allocation {allocation}.");
    }
    print!("{}{}", case.schedule, source.text);
}

fn shrink_seed(seed: u64, selection: &Selection) -> Result<()> {
    let (case, mut tester) = (generate::case(seed, selection.small), selection.testers(1, None)?.remove(0));
    let trials = Trial::of_seed(seed, &tester.device, selection.mode, selection.setting.as_deref());
    let mut verdicts = trials.iter().map(|trial| (trial, tester.try_case(&case, trial)));
    let failure = verdicts.find(|(_, verdict)| matches!(verdict, Verdict::Wrong(_) | Verdict::Broke(_)));
    let (trial, mut failure) = failure.with_context(|| format!("seed {seed} does not fail"))?;
    let small = shrink::shrink(case, |candidate| {
        let verdict = tester.try_case(candidate, trial);
        let fails_alike = discriminant(&verdict) == discriminant(&failure);
        if fails_alike {
            failure = verdict;
        }
        fails_alike
    });
    format!("Seed {trial}: {failure}").lines().for_each(|line| println!("// {line}"));
    show(&small);
    Ok(())
}

fn write_spirv(seeds: Range<u64>, is_small: bool, folder: &Path) -> Result<()> {
    std::fs::create_dir_all(folder).with_context(|| format!("cannot create {}", folder.display()))?;
    for seed in seeds {
        for producer in Mode::of_seed(seed).into_iter().filter_map(Mode::producer) {
            let source = print::source(&generate::case(seed, is_small).program);
            match producer.compile(&source) {
                Ok(module) => producer.save(folder, seed, &source, &module)?,
                Err(reason) => println!("skipped seed {seed}: {reason}"),
            }
        }
    }
    Ok(())
}

/// Returns whether all went well.
fn execute(command: Command) -> Result<bool> {
    match command {
        Command::Run { seeds, jobs, spirv_from, selection } => {
            let testers = selection.testers(jobs.get(), spirv_from)?;
            println!("testing {}", testers[0].device.name);
            let counts = campaign::run(seeds, &selection, testers);
            println!("{counts}");
            return Ok(counts.is_success());
        }
        Command::Show { seed, small } => show(&generate::case(seed, small)),
        Command::Shrink { seed, selection } => shrink_seed(seed, &selection)?,
        Command::Spirv { seeds, small, folder } => write_spirv(seeds, small, &folder)?,
        Command::Worker { device } => device::serve(&device)?,
    }
    Ok(true)
}

fn main() -> ExitCode {
    let outcome = execute(Command::parse()).inspect_err(|error| eprintln!("random-kernels: {error:#}"));
    if outcome.unwrap_or(false) { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
