//! The table that a replay prints.

use super::compare::{Comparison, Verdict};
use super::launch::Outcome;
use super::worker::Worker;
use crate::capture::printable;
use anyhow::Result;
use ferricl_capture::Record;

pub struct Row<'a> {
    pub record: &'a Record,
    /// FerriCL's, and then each peer's.
    pub outcomes: &'a [Result<Outcome>],
    pub comparison: Comparison<'a>,
}

#[derive(Default)]
pub struct Report {
    names: Vec<String>,
    /// For each launch that was compared, the best peer's time over FerriCL's.
    ratios: Vec<f64>,
    /// For each driver, over the launches that all have run.
    build_seconds: Vec<f64>,
    differing: usize,
    failed: usize,
    uncompared: usize,
}

impl Report {
    pub fn begin(workers: &[Worker]) -> Self {
        let mut names = Vec::new();
        for worker in workers {
            let platform = printable(&worker.greeting.platform);
            let name = match platform.split(|character: char| !character.is_alphanumeric()).next().unwrap_or_default() {
                _ if worker.is_unoptimised() => "unoptimised".into(),
                "Portable" => "PoCL".into(),
                word if names.iter().any(|name| name == word) => format!("{word}-{}", names.len()),
                word => word.to_owned(),
            };
            println!("{name}: {} of {platform}", printable(&worker.greeting.device));
            names.push(name);
        }
        let columns: String = names.iter().map(|name| format!(" {:>14}", format!("{name} us"))).collect();
        println!("\n{columns} {:>7}  {:8} launch", "ratio", "result");
        Self { build_seconds: vec![0.0; names.len()], names, ..Self::default() }
    }

    pub fn add(&mut self, &Row { record, outcomes, ref comparison }: &Row<'_>) {
        let mut remarks = Vec::new();
        for (name, outcome) in self.names.iter().zip(outcomes) {
            remarks.extend(outcome.as_ref().err().map(|error| format!("{name}: {error:#}")));
        }
        let peers = self.names.iter().zip(outcomes).skip(1);
        let peers: Vec<_> = peers.filter_map(|(name, outcome)| Some((name, outcome.as_ref().ok()?))).collect();
        let (ratio, result) = match &outcomes[0] {
            Err(_) => (None, count(&mut self.failed, "FAILED")),
            Ok(_) if peers.is_empty() => (None, count(&mut self.uncompared, "-")),
            Ok(ours) => {
                let verdicts: Vec<_> =
                    peers.iter().map(|&(name, peer)| (comparison.verdict(ours, peer), name)).collect();
                for (verdict, name) in &verdicts {
                    if let Verdict::Differs(how) = verdict {
                        remarks.push(format!("beside {name}, {how}"));
                    }
                }
                // Where the peers disagree, either is a witness for FerriCL.
                let result = match verdicts.iter().map(|(verdict, _)| verdict).min() {
                    Some(Verdict::Same) => "same",
                    Some(Verdict::Close) => "close",
                    Some(Verdict::Varies) => "varies",
                    _ => count(&mut self.differing, "DIFFERS"),
                };
                let best = peers.iter().map(|(_, peer)| peer.seconds).fold(f64::INFINITY, f64::min);
                (Some(best / ours.seconds).filter(|ratio| ratio.is_normal()), result)
            }
        };
        self.ratios.extend(ratio);
        if outcomes.iter().all(Result::is_ok) {
            self.build_seconds
                .iter_mut()
                .zip(outcomes.iter().flatten())
                .for_each(|(sum, own)| *sum += own.build_seconds);
        }

        let time =
            |outcome: &Result<Outcome>| outcome.as_ref().map_or("-".into(), |own| format!("{:.1}", own.seconds * 1e6));
        let times: String = outcomes.iter().map(|outcome| format!(" {:>14}", time(outcome))).collect();
        let ratio = ratio.map_or("-".into(), |ratio| format!("{ratio:.2}"));
        println!("{times} {ratio:>7}  {result:8} {} #{}", record.kernel.escape_debug(), record.number);
        remarks.iter().flat_map(|remark| remark.lines().take(12)).for_each(|line| println!("    {}", printable(line)));
    }

    /// Returns whether all went well.
    pub fn end(self) -> bool {
        let builds = self.names.iter().zip(&self.build_seconds).map(|(name, seconds)| format!("{name} {seconds:.2} s"));
        println!("\nBuilds with no cache: {}.", builds.collect::<Vec<_>>().join(", "));
        if let Some(least) = self.ratios.iter().copied().reduce(f64::min) {
            let mean = (self.ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / self.ratios.len() as f64).exp();
            println!("FerriCL's speed over the best of the others: geometric mean {mean:.2}, least {least:.2}.");
        }
        let Self { differing, failed, uncompared, .. } = self;
        println!("{} compared, {differing} differ, {failed} failed, {uncompared} ran on no other.", self.ratios.len());
        differing + failed == 0 && !self.ratios.is_empty()
    }
}

fn count(counter: &mut usize, word: &'static str) -> &'static str {
    *counter += 1;
    word
}
