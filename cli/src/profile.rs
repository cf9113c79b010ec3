//! `ferricl run --profile`, which sums up a trace.

use crate::json_log::JsonLog;
use anyhow::Result;
use std::collections::BTreeMap;
use std::process::Command;

/// The trace's categories, each with its heading.
const SECTIONS: [(&str, &str); 4] =
    [("kernel", "kernel"), ("transfer", "transfer"), ("command", "other command"), ("build", "build of")];

#[derive(Default)]
struct Sum {
    count: u64,
    microseconds: f64,
    bytes: u64,
    /// Of a kernel, what each of its codes is like.
    codes: Vec<String>,
}

pub struct Profile(JsonLog);

impl Profile {
    /// Has the program write a trace.
    pub fn begin(program: &mut Command) -> Result<Self> {
        JsonLog::begin(program, "FERRICL_TRACE", None).map(Self)
    }

    pub fn table(self, has_crashed: bool) -> String {
        table(&sums(self.0), has_crashed)
    }
}

/// By category and name.
fn sums(trace: JsonLog) -> BTreeMap<(String, String), Sum> {
    let mut sums = BTreeMap::<_, Sum>::new();
    for event in trace.values() {
        let (Some(category), Some(name)) = (event["cat"].as_str(), event["name"].as_str()) else { continue };
        let code = event["args"]["code"].as_str();
        let sum = sums.entry((code.map_or(category, |_| "kernel").into(), name.into())).or_default();
        match code {
            Some(code) if sum.codes.iter().any(|known| known == code) => {}
            Some(code) => sum.codes.push(code.into()),
            None => {
                sum.count += 1;
                sum.bytes += event["args"]["bytes"].as_u64().unwrap_or(0);
                sum.microseconds += event["dur"].as_f64().unwrap_or(0.0);
            }
        }
    }
    sums.retain(|_, sum| sum.count > 0);
    sums
}

fn table(sums: &BTreeMap<(String, String), Sum>, has_crashed: bool) -> String {
    let mut text = String::new();
    for (category, heading) in SECTIONS {
        let mut rows: Vec<_> = sums.iter().filter(|((own, _), _)| own == category).collect();
        rows.sort_by(|(_, one), (_, other)| other.microseconds.total_cmp(&one.microseconds));
        let total: f64 = rows.iter().map(|(_, sum)| sum.microseconds).sum();
        if !rows.is_empty() {
            text += &format!("\n{:>12} {:>6} {:>9} {:>12}  {heading}\n", "total ms", "share", "count", "mean us");
        } else if category == "kernel" {
            text += if has_crashed { "\nNo kernel ran to its end.\n" } else { "\nNo kernel ran on FerriCL.\n" };
        }
        for ((_, name), &Sum { count, microseconds, bytes, ref codes }) in rows {
            let (share, mean) = (100.0 * microseconds / total.max(f64::MIN_POSITIVE), microseconds / count as f64);
            text += &format!("{:12.3} {share:5.1}% {count:9} {mean:12.1}  {name}", microseconds / 1000.0);
            text += &if category == "transfer" { format!(", {bytes} bytes\n") } else { "\n".into() };
            text.extend(codes.iter().map(|code| format!("{:46}{code}\n", "")));
        }
    }
    text
}
