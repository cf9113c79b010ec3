//! Runs a target's table of passes. This alone verifies, dumps, times and skips; `docs/compiler.md` shows how to use
//! that.

mod dump;
#[cfg(test)]
mod file_tests;
mod pass;

pub use pass::Pass;

use super::abi::{Fit, Kernel, Variable};
use super::budget::Budget;
use super::facts::Facts;
use super::llvm::{Editor, Function, Machine, Module, Output};
use super::target::DebugInfo;
use super::{Flags, Target};
use crate::settings::SETTINGS;
use dump::Dump;
use std::time::Instant;

/// A target's passes. Each stage is a list of sections, so that targets can share those.
pub struct Pipeline {
    /// From the front end's output to the *halfway* module, which holds what is the same for every launch.
    pub program: &'static [&'static [Pass]],
    /// From there to what the device loads when the program is built.
    pub general: &'static [&'static [Pass]],
    /// From one kernel of the halfway module to its code for some [`Facts`].
    pub variant: &'static [&'static [Pass]],
    /// Whether the general stage leaves code for the kernels. If not, each launch needs a variant.
    pub has_general_code: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stage {
    Program,
    General,
    Variant,
}

impl Pipeline {
    /// Each pass with its stage, and its number in the whole table.
    pub fn passes(&self) -> impl Iterator<Item = (usize, Stage, &'static Pass)> {
        let stages = [(Stage::Program, self.program), (Stage::General, self.general), (Stage::Variant, self.variant)];
        let passes = stages.into_iter().flat_map(|(stage, all)| all.iter().copied().flatten().map(move |p| (stage, p)));
        (1..).zip(passes).map(|(number, (stage, pass))| (number, stage, pass))
    }
}

/// One compilation: all that a pass may read or leave behind besides the IR.
pub struct Job {
    pub target: Target,
    pub flags: Flags,
    pub machine: Machine,
    /// Of a program, once they are described. A variant has one.
    pub kernels: Vec<Kernel>,
    pub host_variables: Vec<Variable>,
    /// What a variant may assume.
    pub facts: Facts,
    /// The local memory that a group may have, and a compute unit.
    pub local_limits: [u64; 2],
    pub budget: Budget,
    /// The symbol that the device finds a variant by.
    pub entry: String,
    /// Differs between the variants of one kernel.
    pub tag: String,
    /// How a variant has to be launched.
    pub fit: Fit,
    /// As [`Variant::why_scalar`](super::variant::Variant::why_scalar).
    pub why_scalar: &'static str,
    dump: Option<Dump>,
}

impl Job {
    pub fn for_program(target: &Target, flags: Flags) -> Result<Self, String> {
        Ok(Self {
            target: target.clone(),
            flags,
            machine: target.family.machine(target)?,
            kernels: Vec::new(),
            host_variables: Vec::new(),
            facts: Facts::NONE,
            local_limits: [0; 2],
            budget: Budget::USUAL,
            entry: String::new(),
            tag: String::new(),
            fit: Fit::PLAIN,
            why_scalar: "it is not optimised",
            dump: None,
        })
    }

    pub fn for_variant(target: &Target, flags: Flags, kernel: &Kernel, facts: &Facts) -> Result<Self, String> {
        let (kernels, facts, entry) = (vec![kernel.clone()], facts.clone(), kernel.name.clone());
        let tag = blake3::hash(format!("{facts:?}").as_bytes()).to_hex()[..16].to_owned();
        Ok(Self { kernels, facts, entry, tag, ..Self::for_program(target, flags)? })
    }

    /// Of a variant.
    pub fn kernel(&self) -> &Kernel {
        &self.kernels[0]
    }

    /// The function of a variant's kernel.
    pub fn function<'c>(&self, module: &Editor<'c>) -> Result<Function<'c>, String> {
        module.kernel(&self.kernel().name)
    }

    pub fn is_optimised(&self) -> bool {
        !self.flags.has(Flags::UNOPTIMISED) && !self.is_for_debugger()
    }

    /// Whether a debugger is to see the variables, and one work-item run at a time.
    pub fn is_for_debugger(&self) -> bool {
        self.flags.has(Flags::DEBUG)
            && self.target.family.debug_info() == DebugInfo::Variables
            && !self.target.is_sanitized()
    }

    pub fn run(&mut self, module: &mut Module<'_>, stage: Stage) -> Result<(), String> {
        if let Some(folder) = SETTINGS.dump.as_ref().filter(|_| self.dump.is_none()) {
            self.dump = Some(Dump::begin(folder, self, module)?);
        }
        let mut passes = self.target.pipeline().passes().filter(|&(_, own, _)| own == stage);
        passes.try_for_each(|(number, _, pass)| self.run_pass(module, number, pass))
    }

    fn run_pass(&mut self, module: &mut Module<'_>, number: usize, pass: &Pass) -> Result<(), String> {
        if !pass.applies(module, self) {
            return Ok(());
        } else if pass.is_optional && self.target.settings.leaves_out(number, pass.name) {
            return self.dump.as_ref().map_or(Ok(()), |dump| dump.note(number, pass, "left out"));
        }
        let start = Instant::now();
        let outcome = pass.run(module, self);
        if let Some(dump) = &self.dump {
            dump.note(number, pass, &format!("{:.2} ms", start.elapsed().as_secs_f64() * 1e3))?;
            dump.write(&format!("{number:03}-{}.ll", pass.name), module.text().as_bytes())?;
        }
        outcome?;
        if pass.is_verified || SETTINGS.verifies_passes {
            module.verify().map_err(|log| format!("{log}note: after the pass '{}'\n", pass.name))?;
        }
        Ok(())
    }

    /// Comes after the last stage.
    pub fn emit(&self, module: &mut Module<'_>, output: Output) -> Result<Vec<u8>, String> {
        if let Some(dump) = &self.dump {
            dump.write("code.s", &self.target.family.emit(&mut module.duplicate(), self, Output::Assembly)?)?;
        }
        self.target.family.emit(module, self, output)
    }
}
