//! The ways in which a seed's kernel is built and run, and the check of each against the interpreter.

use crate::device::{self, Code, DeviceInfo, Job, Observation, Workers};
use crate::interpret::{self, Byte, Snapshot, Undefined};
use crate::print;
use crate::spirv::Producer;
use crate::tree::{Case, Storage};
use anyhow::{Result, bail};
use fastrand::Rng;
use std::fmt;
use std::path::PathBuf;

/// Each trial on a CPU takes one of these. Other drivers ignore them.
const CPU_SETTINGS: [&str; 14] = [
    "",
    "",
    "",
    "",
    "FERRICL_CPU_TEAM=1",
    "FERRICL_CPU_TEAM=4 FERRICL_CPU_LEVEL=x86-64",
    "FERRICL_CPU_TEAM=8x2",
    "FERRICL_CPU_TEAM=4x2y",
    "FERRICL_CPU_TEAM=8y",
    "FERRICL_CPU_TEAM=16",
    "FERRICL_CPU_TEAM=32",
    "FERRICL_CPU_TEAM=4x4 FERRICL_CPU_LEVEL=x86-64-v3",
    "FERRICL_CPU_LEVEL=x86-64-v2",
    "FERRICL_CPU_LEVEL=x86-64-v3",
];

/// These give a GPU's general code and its variants. The default source runs with both.
const GPU_SETTINGS: [&str; 2] = ["FERRICL_SPECIALISE=off", "FERRICL_SPECIALISE=always"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, clap::ValueEnum)]
pub enum Mode {
    /// Source, with the default options
    Source,
    /// Source, with -cl-opt-disable
    OptDisable,
    /// SPIR-V from clang-22
    SpirvClang,
    /// SPIR-V from clang-15 and llvm-spirv-15
    SpirvTranslator,
}

impl Mode {
    /// Every seed runs as source, a quarter of them also as SPIR-V, and an eighth also without optimisation.
    pub fn of_seed(seed: u64) -> Vec<Self> {
        let other = match seed % 8 {
            1 => Some(Self::SpirvClang),
            3 => Some(Self::OptDisable),
            5 => Some(Self::SpirvTranslator),
            _ => None,
        };
        [Self::Source].into_iter().chain(other).collect()
    }

    pub fn producer(self) -> Option<Producer> {
        match self {
            Self::Source | Self::OptDisable => None,
            Self::SpirvClang => Some(Producer::Clang),
            Self::SpirvTranslator => Some(Producer::Translator),
        }
    }
}

impl fmt::Display for Mode {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(clap::ValueEnum::to_possible_value(self).ok_or(fmt::Error)?.get_name())
    }
}

pub struct Trial {
    pub seed: u64,
    pub mode: Mode,
    /// The worker's environment, as [`Workers`] takes it.
    pub setting: String,
}

impl Trial {
    /// The trials of a seed. It chooses the modes and the settings, unless they are given.
    pub fn of_seed(seed: u64, device: &DeviceInfo, mode: Option<Mode>, setting: Option<&str>) -> Vec<Self> {
        let mut trials = Vec::new();
        for mode in mode.map_or_else(|| Mode::of_seed(seed), |mode| vec![mode]) {
            let mut random = Rng::with_seed(!seed ^ (mode as u64) << 32);
            let settings = match (setting, device.is_gpu) {
                (Some(setting), _) => vec![setting],
                (None, true) if mode == Mode::Source => GPU_SETTINGS.into(),
                (None, true) => random.choice(GPU_SETTINGS).into_iter().collect(),
                (None, false) => random.choice(CPU_SETTINGS).into_iter().collect(),
            };
            trials.extend(settings.into_iter().map(|setting| Self { seed, mode, setting: setting.into() }));
        }
        trials
    }
}

/// Writes the arguments that repeat the trial.
impl fmt::Display for Trial {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} --mode {} --setting '{}'", self.seed, self.mode, self.setting)
    }
}

pub enum Verdict {
    Passed,
    /// The trial cannot run, for this reason.
    Skipped(String),
    /// The device gave another result than the interpreter.
    Wrong(String),
    /// The driver returned an error, crashed or hung.
    Broke(String),
    /// The case has no right result, which is the fault of whatever made it.
    Invalid(Undefined),
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Passed => f.write_str("passed"),
            Self::Skipped(text) | Self::Wrong(text) | Self::Broke(text) => f.write_str(text),
            Self::Invalid(undefined) => write!(f, "the generated case is invalid: {undefined:?}"),
        }
    }
}

pub struct Tester {
    pub device: DeviceInfo,
    pub workers: Workers,
    /// Where the SPIR-V modules are, if they are not to be made on the spot.
    pub spirv_folder: Option<PathBuf>,
}

impl Tester {
    pub fn try_case(&mut self, case: &Case, trial: &Trial) -> Verdict {
        let job = match self.job(case, trial) {
            Ok(job) => job,
            Err(reason) => return Verdict::Skipped(reason.to_string()),
        };
        let observations = match self.workers.run(&trial.setting, &job) {
            Ok(observations) => observations,
            Err(error) => return Verdict::Broke(format!("{error:#}")),
        };
        let sub_group_sizes: Vec<_> = observations.iter().map(|observation| observation.sub_group_size).collect();
        match interpret::run(case, &sub_group_sizes).map(|expected| first_difference(case, &expected, &observations)) {
            Ok(None) => Verdict::Passed,
            Ok(Some(difference)) => {
                self.workers.retire(&trial.setting);
                Verdict::Wrong(difference)
            }
            Err(undefined) => Verdict::Invalid(undefined),
        }
    }

    /// Fails with the reason to skip the trial.
    fn job(&self, Case { program, schedule }: &Case, trial: &Trial) -> Result<Job> {
        let source = print::source(program);
        let mut needs = source.needs.clone();
        needs
            .extend(schedule.allocations.iter().any(|memory| memory.storage != Storage::Buffer).then_some(device::SVM));
        needs.extend(
            schedule.launches.iter().any(|launch| !launch.range.is_uniform()).then_some(device::NON_UNIFORM_GROUPS),
        );
        needs.extend(trial.mode.producer().map(|_| device::SPIRV));
        if let Some(missing) = needs.iter().find(|&&need| !self.device.features.contains(need)) {
            bail!("the device lacks {missing}");
        }
        let (code, options) = match (trial.mode.producer(), &self.spirv_folder) {
            (None, _) if trial.mode == Mode::OptDisable => {
                (Code::Source(source.text), "-cl-std=CL3.0 -w -cl-opt-disable")
            }
            (None, _) => (Code::Source(source.text), "-cl-std=CL3.0 -w"),
            (Some(producer), None) => (Code::Spirv(producer.compile(&source)?), ""),
            (Some(producer), Some(folder)) => (Code::Spirv(producer.load(folder, trial.seed, &source)?), ""),
        };
        Ok(Job {
            code,
            options: options.into(),
            kernel: program.kernel.name.clone(),
            address_literal: source.address_literal,
            uses_sub_groups: needs.iter().any(|need| need.contains("subgroup")),
            schedule: schedule.clone(),
        })
    }
}

fn first_difference(case: &Case, expected: &[Snapshot], observations: &[Observation]) -> Option<String> {
    let differs = |(expected, found): &(&Byte, &u8)| expected.is_some_and(|expected| expected != **found);
    for (launch, (snapshot, observation)) in expected.iter().zip(observations).enumerate() {
        let allocations = case.schedule.allocations.iter().zip(snapshot.iter().zip(&observation.memory));
        for (allocation, (expected, found)) in allocations.filter(|(allocation, _)| allocation.is_compared) {
            let words = expected.chunks(4).zip(found.chunks(4)).enumerate();
            let mut wrong =
                words.filter(|(_, (expected, found))| expected.iter().zip(*found).any(|pair| differs(&pair)));
            if let Some((index, (expected, found))) = wrong.next() {
                let (found, expected) = (hex(found.iter().copied().map(Some)), hex(expected.iter().copied()));
                let (name, count) = (&allocation.name, 1 + wrong.count());
                return Some(format!(
                    "after launch {launch}, {name}[{index}] is {found}, not {expected} (wrong words: {count})"
                ));
            }
        }
    }
    None
}

fn hex(word: impl DoubleEndedIterator<Item = Byte>) -> String {
    word.rfold("0x".into(), |text, byte| text + &byte.map_or("??".into(), |byte| format!("{byte:02x}")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_specified_bytes_are_compared() {
        let case = crate::generate::case(0, true);
        let expected = [vec![vec![None, None, None, None, Some(1), None, Some(3), Some(4)]]];
        let difference = |bytes: [u8; 8]| {
            first_difference(&case, &expected, &[Observation { sub_group_size: 1, memory: vec![bytes.into()] }])
        };
        assert_eq!(difference([9, 9, 9, 9, 1, 9, 3, 4]), None);
        let report = "after launch 0, out[1] is 0x05030901, not 0x0403??01 (wrong words: 1)";
        assert_eq!(difference([9, 9, 9, 9, 1, 9, 3, 5]).as_deref(), Some(report));
    }
}
