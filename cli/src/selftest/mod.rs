//! `ferricl selftest`.

mod commands;
mod core;
mod extensions;
mod language;
mod memory;
mod sharing;
mod speed;
mod spirv;

use crate::cl::{CL_DEVICE_EXTENSIONS, CL_DEVICE_NAME, CL_DRIVER_VERSION};
use crate::client::{Context, Device, Driver, Queue};
use anyhow::{Context as _, Result, bail, ensure};
use indicatif::ProgressBar;
use std::fmt::{Debug, Display, Formatter};
use std::fs::File;
use std::io::Write;
use std::path::Path;

/// What a check runs on.
struct Bench {
    context: Context,
    queue: Queue,
}

impl Bench {
    fn new(device: Device) -> Result<Self> {
        Context::new(device).and_then(Self::in_context)
    }

    fn in_context(context: Context) -> Result<Self> {
        Ok(Self { queue: context.queue()?, context })
    }
}

/// The error of a check that this machine cannot run, with the reason.
#[derive(Debug)]
struct Skipped(&'static str);

impl Display for Skipped {
    fn fmt(&self, out: &mut Formatter<'_>) -> std::fmt::Result {
        out.write_str(self.0)
    }
}

struct Check {
    name: &'static str,
    /// The check runs where all of these are listed.
    extensions: &'static [&'static str],
    run: fn(&Bench) -> Result<()>,
}

impl Check {
    const fn of(name: &'static str, extensions: &'static [&'static str], run: fn(&Bench) -> Result<()>) -> Self {
        Self { name, extensions, run }
    }
}

fn same<T: PartialEq + Debug>(got: Vec<T>, expected: impl IntoIterator<Item = T>) -> Result<()> {
    let expected: Vec<_> = expected.into_iter().collect();
    ensure!(got.len() == expected.len(), "{} values, expected {}", got.len(), expected.len());
    match got.iter().zip(&expected).position(|(got, expected)| got != expected) {
        Some(index) => bail!("value {index} is {:?}, expected {:?}", got[index], expected[index]),
        None => Ok(()),
    }
}

/// Each line reaches the report at once: a GPU fault can end the process.
struct Output {
    progress: ProgressBar,
    report: Option<File>,
}

impl Output {
    fn record(&self, line: &str) -> Result<()> {
        Ok(self.report.as_ref().map_or(Ok(()), |mut file| writeln!(file, "{line}"))?)
    }

    fn show(&self, line: &str) -> Result<()> {
        self.progress.suspend(|| println!("{line}"));
        self.record(line)
    }
}

fn start_report(path: &Path) -> Result<File> {
    let mut file = File::create(path).with_context(|| format!("cannot write {}", path.display()))?;
    crate::doctor::report(&mut file, None)?;
    writeln!(file, "\n{}", std::fs::read_to_string("/proc/version").unwrap_or_default())?;
    let prefixes = ["FERRICL_", "HIP_", "ROCR_", "ROCM_PATH", "HSA_", "CUDA_VISIBLE_DEVICES"];
    for (name, value) in std::env::vars_os() {
        if prefixes.iter().any(|prefix| name.to_string_lossy().starts_with(prefix)) {
            writeln!(file, "{}={}", name.display(), value.display())?;
        }
    }
    Ok(file)
}

pub fn run(report: Option<&Path>) -> Result<bool> {
    let report = report.map(start_report).transpose()?;
    let devices = Driver::get()?.devices()?;
    let checks: Vec<_> = [
        core::CHECKS,
        language::CHECKS,
        spirv::CHECKS,
        memory::CHECKS,
        commands::CHECKS,
        extensions::CHECKS,
        sharing::CHECKS,
    ]
    .into_iter()
    .flatten()
    .collect();
    let out = Output { progress: ProgressBar::new((devices.len() * checks.len()) as u64), report };
    let (mut passed, mut failed) = (0, 0);
    for device in devices {
        let listed = device.text(CL_DEVICE_EXTENSIONS)?;
        let mut unchecked: Vec<_> = listed.split(' ').filter(|&name| name != memory::BUS).collect();
        out.show(&device.text(CL_DEVICE_NAME)?)?;
        out.record(&format!("  driver  {}\n  lists   {listed}", device.text(CL_DRIVER_VERSION)?))?;
        for check in &checks {
            out.progress.inc(1);
            if !check.extensions.iter().all(|&needed| listed.split(' ').any(|name| name == needed)) {
                continue;
            }
            unchecked.retain(|name| !check.extensions.contains(name));
            let outcome = Bench::new(device).and_then(|bench| (check.run)(&bench));
            let is_skipped = outcome.as_ref().is_err_and(|error| error.is::<Skipped>());
            passed += usize::from(outcome.is_ok());
            failed += usize::from(outcome.is_err() && !is_skipped);
            out.show(&match outcome {
                Ok(()) => format!("  ok      {}", check.name),
                Err(why) if is_skipped => format!("  skipped {}: {why}", check.name),
                Err(error) => format!("  FAILED  {}: {error:#}", check.name),
            })?;
        }
        unchecked.iter().try_for_each(|name| out.show(&format!("  skipped {name}: it has no check")))?;
        if out.report.is_some() {
            let speed = Bench::new(device).and_then(|bench| speed::measure(&bench));
            failed += usize::from(speed.is_err());
            out.show(
                &speed.map_or_else(|error| format!("  FAILED  speed: {error:#}"), |text| format!("  speed   {text}")),
            )?;
        }
    }
    out.progress.finish_and_clear();
    out.show(&format!("{passed} passed, {failed} failed"))?;
    Ok(failed == 0)
}
