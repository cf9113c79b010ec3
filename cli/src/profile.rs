//! `ferricl run --profile`, which sums up a trace.

use anyhow::{Context, Result};
use serde_json::Value;
use std::collections::BTreeMap;
use std::fs::File;
use std::io::{BufRead, BufReader};
use std::os::fd::AsRawFd;
use std::os::unix::fs::{FileExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::process::Command;

/// The trace's categories, each with its heading.
const SECTIONS: [(&str, &str); 4] =
    [("kernel", "kernel"), ("transfer", "transfer"), ("command", "other command"), ("build", "build of")];

#[derive(Default)]
struct Sum {
    count: u64,
    microseconds: f64,
    bytes: u64,
}

pub struct Profile {
    trace: File,
    _scratch: tempfile::TempDir,
}

impl Profile {
    /// Has the program write a trace.
    pub fn begin(program: &mut Command) -> Result<Self> {
        let scratch = tempfile::tempdir().context("cannot make a folder for the trace")?;
        let asked = std::env::var_os("FERRICL_TRACE").filter(|path| !path.is_empty());
        let path = std::path::absolute(asked.map_or_else(|| scratch.path().join("trace.json"), PathBuf::from))?;
        let trace = begin(&path).with_context(|| format!("cannot write {}", path.display()))?;
        program.env("FERRICL_TRACE", &path);
        Ok(Self { trace, _scratch: scratch })
    }

    pub fn table(self) -> String {
        table(&sums(self.trace))
    }
}

/// Starts the trace as the driver would. While the file is open, each of the program's processes adds to it and none
/// starts it afresh.
fn begin(path: &Path) -> Result<File> {
    // An earlier trace is replaced. A link is neither followed nor removed.
    if path.symlink_metadata().is_ok_and(|found| found.is_file()) {
        std::fs::remove_file(path)?;
    }
    let trace = File::options().read(true).write(true).create_new(true).mode(0o600).open(path)?;
    trace.write_all_at(b"[\n]\n", 0)?;
    let first_byte = libc::flock { l_type: libc::F_RDLCK as i16, l_whence: 0, l_start: 0, l_len: 1, l_pid: 0 };
    // SAFETY: the range outlives the call.
    unsafe { libc::fcntl(trace.as_raw_fd(), libc::F_OFD_SETLK, &first_byte) };
    Ok(trace)
}

/// By category and name.
fn sums(trace: File) -> BTreeMap<(String, String), Sum> {
    let lines = BufReader::new(trace).lines().map_while(Result::ok);
    let mut sums = BTreeMap::<_, Sum>::new();
    for event in lines.filter_map(|line| serde_json::from_str::<Value>(line.trim_end_matches(',')).ok()) {
        if let (Some(category), Some(name)) = (event["cat"].as_str(), event["name"].as_str()) {
            let sum = sums.entry((category.into(), name.into())).or_default();
            sum.count += 1;
            sum.bytes += event["args"]["bytes"].as_u64().unwrap_or(0);
            sum.microseconds += event["dur"].as_f64().unwrap_or(0.0);
        }
    }
    sums
}

fn table(sums: &BTreeMap<(String, String), Sum>) -> String {
    let mut text = String::new();
    for (category, heading) in SECTIONS {
        let mut rows: Vec<_> = sums.iter().filter(|((own, _), _)| own == category).collect();
        rows.sort_by(|(_, one), (_, other)| other.microseconds.total_cmp(&one.microseconds));
        let total: f64 = rows.iter().map(|(_, sum)| sum.microseconds).sum();
        if !rows.is_empty() {
            text += &format!("\n{:>12} {:>6} {:>9} {:>12}  {heading}\n", "total ms", "share", "count", "mean us");
        } else if category == "kernel" {
            text += "\nNo kernel ran on FerriCL.\n";
        }
        for ((_, name), &Sum { count, microseconds, bytes }) in rows {
            let (share, mean) = (100.0 * microseconds / total.max(f64::MIN_POSITIVE), microseconds / count as f64);
            text += &format!("{:12.3} {share:5.1}% {count:9} {mean:12.1}  {name}", microseconds / 1000.0);
            text += &if category == "transfer" { format!(", {bytes} bytes\n") } else { "\n".into() };
        }
    }
    text
}
