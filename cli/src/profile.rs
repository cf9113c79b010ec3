//! `ferricl run --profile`, which sums up a trace.

use anyhow::{Context, Result};
use serde_json::Value;
use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs::File;
use std::io::{BufRead, BufReader, Write};
use std::os::unix::process::ExitStatusExt;
use std::path::PathBuf;

/// The trace's categories, each with its heading.
const SECTIONS: [(&str, &str); 4] =
    [("kernel", "kernel"), ("transfer", "transfer"), ("command", "other command"), ("build", "build of")];

#[derive(Default)]
struct Sum {
    count: u64,
    microseconds: f64,
}

/// Returns the program's exit status, as a shell would.
pub fn run(words: &[OsString]) -> Result<i32> {
    let scratch = tempfile::tempdir().context("cannot make a folder for the trace")?;
    let asked = std::env::var_os("FERRICL_TRACE").filter(|path| !path.is_empty());
    let path = std::path::absolute(asked.map_or_else(|| scratch.path().join("trace.json"), PathBuf::from))?;
    // While this lock is held, each of the program's processes adds to the file and none starts it afresh.
    let mut trace = File::create(&path).with_context(|| format!("cannot write {}", path.display()))?;
    trace.write_all(b"[\n").and_then(|()| trace.lock_shared())?;

    let child = crate::run::command(words)?.env("FERRICL_TRACE", &path).spawn();
    let mut child = child.with_context(|| format!("cannot run {}", words[0].display()))?;
    // SAFETY: no handler is installed. Ctrl-C should end the program, and leave us to tell what it did until then.
    unsafe { libc::signal(libc::SIGINT, libc::SIG_IGN) };
    let status = child.wait()?;
    eprint!("{}", table(&sums(File::open(&path)?)));
    Ok(status.code().unwrap_or(128 + status.signal().unwrap_or(0)))
}

/// By category and name.
fn sums(trace: File) -> BTreeMap<(String, String), Sum> {
    let lines = BufReader::new(trace).lines().map_while(Result::ok);
    let mut sums = BTreeMap::<_, Sum>::new();
    for event in lines.filter_map(|line| serde_json::from_str::<Value>(line.trim_end_matches(',')).ok()) {
        if let (Some(category), Some(name)) = (event["cat"].as_str(), event["name"].as_str()) {
            let sum = sums.entry((category.into(), name.into())).or_default();
            sum.count += 1;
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
        for ((_, name), &Sum { count, microseconds }) in rows {
            let (share, mean) = (100.0 * microseconds / total.max(f64::MIN_POSITIVE), microseconds / count as f64);
            text += &format!("{:12.3} {share:5.1}% {count:9} {mean:12.1}  {name}\n", microseconds / 1000.0);
        }
    }
    text
}
