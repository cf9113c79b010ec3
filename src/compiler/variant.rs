//! Kernels compiled for what is known about their launches.
//!
//! An executable keeps its [`Code::halfway`] bitcode, from which each variant is finished. Variants are kept in the
//! disk cache.

use super::abi::{Fit, Kernel};
use super::facts::Facts;
use super::llvm::{Module, Output, Session, isolated};
use super::pipeline::{Job, Stage};
use super::{Code, Flags, Target, cache};
use serde::{Deserialize, Serialize};
use std::sync::OnceLock;

#[derive(Serialize, Deserialize)]
pub struct Variant {
    pub symbol: String,
    pub fit: Fit,
    /// On the CPU, the reason if it runs one work-item at a time.
    pub why_scalar: String,
    /// As [`Code::bytes`].
    pub bytes: Vec<u8>,
}

/// Which of a GPU kernel's codes has proved the fastest for some facts.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Choice {
    /// The variant for those facts.
    Favourite,
    /// The one for the same facts that merges no groups.
    Unmerged,
    General,
}

/// What a program's variants are made from.
pub struct Source {
    target: Target,
    pub flags: Flags,
    halfway: Vec<u8>,
    digest: OnceLock<blake3::Hash>,
    /// As [`Job::local_limits`].
    local_limits: [u64; 2],
}

impl Source {
    pub(super) fn new(target: &Target, flags: Flags, halfway: Vec<u8>, local_limits: [u64; 2]) -> Self {
        Self { target: target.clone(), flags, halfway, digest: OnceLock::new(), local_limits }
    }

    /// `None` for code that has no variants. The limits are the local memory of a group and of a compute unit.
    pub fn of(code: &Code, local_limits: [u64; 2]) -> Option<Self> {
        let target = code.target.as_ref().filter(|_| !code.halfway.is_empty())?;
        Some(Self::new(target, code.flags, code.halfway.clone(), local_limits))
    }

    pub fn flushes_subnormals(&self) -> bool {
        self.flags.has(Flags::FLUSH_SUBNORMALS)
    }

    fn cache_entry(&self, what: &str, kernel: &Kernel, facts: &Facts) -> cache::Entry {
        let digest = self.digest.get_or_init(|| blake3::hash(&self.halfway)).as_bytes();
        cache::Entry::named(&(what, &self.target, self.flags, digest, self.local_limits, &kernel.name, facts))
    }

    pub fn kept_choice(&self, kernel: &Kernel, facts: &Facts) -> Option<Choice> {
        self.cache_entry("choice", kernel, facts).load_value()
    }

    pub fn keep_choice(&self, kernel: &Kernel, facts: &Facts, choice: Choice) {
        self.cache_entry("choice", kernel, facts).store_value(&choice);
    }

    /// An error says why there is none.
    pub fn variant(&self, kernel: &Kernel, facts: &Facts) -> Result<Variant, String> {
        let entry = self.cache_entry("variant", kernel, facts);
        if let Some(variant) = entry.load_value() {
            return Ok(variant);
        }
        isolated(|| self.generate(kernel, facts)).inspect(|variant| entry.store_value(variant))
    }

    pub(super) fn generate(&self, kernel: &Kernel, facts: &Facts) -> Result<Variant, String> {
        self.specialised(kernel, facts, |module, job| {
            let (bytes, why_scalar) = (job.emit(module, Output::Object)?, job.why_scalar.into());
            Ok(Variant { bytes, symbol: job.entry.clone(), fit: job.fit, why_scalar })
        })
    }

    /// Runs the variant's passes, and lets `finish` make something of the result.
    pub(super) fn specialised<T>(
        &self,
        kernel: &Kernel,
        facts: &Facts,
        finish: impl FnOnce(&mut Module<'_>, &Job) -> Result<T, String>,
    ) -> Result<T, String> {
        let (session, mut job) = (Session::default(), Job::for_variant(&self.target, self.flags, kernel, facts)?);
        job.local_limits = self.local_limits;
        let mut module = session.extract(&self.halfway, &kernel.name, &job.machine)?;
        job.run(&mut module, Stage::Variant)?;
        finish(&mut module, &job)
    }
}
