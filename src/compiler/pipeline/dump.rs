//! What `FERRICL_DUMP` writes: a folder for each program and each variant that is compiled.

use super::{Job, Pass};
use crate::compiler::llvm::Module;
use crate::files;
use std::fs::{DirBuilder, File};
use std::io;
use std::os::unix::fs::{DirBuilderExt, FileExt};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

pub struct Dump(PathBuf);

impl Dump {
    pub fn begin(parent: &Path, job: &Job, module: &Module<'_>) -> Result<Self, String> {
        static COUNT: AtomicU32 = AtomicU32::new(0);
        // A kernel from SPIR-V may have any name.
        let is_plain = |c: char| c.is_ascii_alphanumeric() || c == '_';
        let subject: String = job.entry.chars().take(100).map(|c| if is_plain(c) { c } else { '_' }).collect();
        let subject = if subject.is_empty() { "program".into() } else { format!("variant-of-{subject}") };
        let (process, count) = (std::process::id(), COUNT.fetch_add(1, Relaxed));
        let dump = Self(parent.join(format!("{process}-{count:03}-{}-{subject}", job.target.processor)));
        // It holds the user's code.
        DirBuilder::new().recursive(true).mode(0o700).create(&dump.0).map_err(|error| dump.failure(&error))?;
        if let [kernel] = &job.kernels[..] {
            dump.write("facts.txt", job.facts.describe(kernel).as_bytes())?;
        }
        dump.write("000-input.ll", module.text().as_bytes()).map(|()| dump)
    }

    /// Adds a line to the list of the passes that applied.
    pub fn note(&self, number: usize, pass: &Pass, remark: &str) -> Result<(), String> {
        let need = if pass.is_optional { "optional" } else { "required" };
        self.write("passes.txt", format!("{number:3} {:28} {need}  {remark}\n", pass.name).as_bytes())
    }

    pub fn write(&self, name: &str, contents: &[u8]) -> Result<(), String> {
        let append = |file: File| file.write_all_at(contents, file.metadata()?.len());
        files::growing(|| files::open_private(&self.0.join(name)).and_then(append))
            .map_err(|error| self.failure(&error))
    }

    fn failure(&self, error: &io::Error) -> String {
        format!("error: FERRICL_DUMP: cannot write to {}: {error}\n", self.0.display())
    }
}
