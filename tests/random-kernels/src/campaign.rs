//! Runs a range of seeds on several threads, and keeps the counts.

use crate::trial::{Mode, Tester, Trial, Verdict};
use crate::{Selection, generate};
use std::collections::BTreeMap;
use std::fmt;
use std::ops::Range;
use std::sync::Mutex;
use std::time::{Duration, Instant};

const PROGRESS_INTERVAL: Duration = Duration::from_secs(30);

#[derive(Default)]
pub struct Counts {
    kernels: usize,
    passed: BTreeMap<Mode, usize>,
    skipped: BTreeMap<String, usize>,
    failed: usize,
}

impl Counts {
    /// A run in which everything was skipped has shown nothing.
    pub fn is_success(&self) -> bool {
        self.failed == 0 && !self.passed.is_empty()
    }

    fn add(&mut self, trial: &Trial, verdict: Verdict) {
        match verdict {
            Verdict::Passed => *self.passed.entry(trial.mode).or_default() += 1,
            Verdict::Skipped(reason) => *self.skipped.entry(reason).or_default() += 1,
            failure => {
                println!("FAILED {trial}: {failure}");
                self.failed += 1;
            }
        }
    }
}

/// A total, and its parts in brackets.
fn itemised(what: &str, counts: &BTreeMap<impl fmt::Display, usize>) -> String {
    let parts: Vec<_> = counts.iter().map(|(name, count)| format!("{name}: {count}")).collect();
    let total = format!("{} {what}", counts.values().sum::<usize>());
    if parts.is_empty() { total } else { format!("{total} ({})", parts.join(", ")) }
}

impl fmt::Display for Counts {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (passed, skipped) = (itemised("trials passed", &self.passed), itemised("skipped", &self.skipped));
        write!(f, "{} kernels: {passed}, {skipped}, {} failed", self.kernels, self.failed)
    }
}

struct Progress {
    seeds: Range<u64>,
    counts: Counts,
    last_report: Instant,
}

/// Each tester gets a thread, and takes the next seed whenever it is free.
pub fn run(seeds: Range<u64>, selection: &Selection, testers: Vec<Tester>) -> Counts {
    let progress = Mutex::new(Progress { seeds, counts: Counts::default(), last_report: Instant::now() });
    std::thread::scope(|scope| {
        for tester in testers {
            scope.spawn(|| work(tester, selection, &progress));
        }
    });
    progress.into_inner().expect("no thread panicked").counts
}

fn work(mut tester: Tester, selection: &Selection, progress: &Mutex<Progress>) {
    let lock = || progress.lock().expect("no thread panicked");
    for seed in std::iter::from_fn(|| lock().seeds.next()) {
        let case = generate::case(seed, selection.small);
        for trial in Trial::of_seed(seed, &tester.device, selection.mode, selection.setting.as_deref()) {
            let verdict = tester.try_case(&case, &trial);
            lock().counts.add(&trial, verdict);
        }
        let mut progress = lock();
        progress.counts.kernels += 1;
        if progress.last_report.elapsed() > PROGRESS_INTERVAL {
            println!("so far, {} kernels and {} failures", progress.counts.kernels, progress.counts.failed);
            progress.last_report = Instant::now();
        }
    }
}
