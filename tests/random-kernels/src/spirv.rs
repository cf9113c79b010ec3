//! Makes SPIR-V of a source, or takes it from a folder where it was made beforehand.
//!
//! No producer runs LLVM's optimiser, which would exploit what LLVM calls undefined and OpenCL does not. The module
//! would then mean something else than its source, through no fault of the driver.

use crate::print::Source;
use anyhow::{Context, Result, anyhow, bail, ensure};
use std::fs::{self, File};
use std::io::{Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;
use wait_timeout::ChildExt;

const TIME_LIMIT: Duration = Duration::from_secs(30);

/// At `-O0` clang would mark every function as one not to inline or optimise.
const FRONT_END: &str = "-cl-std=CL2.0 -w -O1 -Xclang -disable-llvm-passes -fno-strict-aliasing -c -xcl - -o -";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Producer {
    /// LLVM's own back end for SPIR-V.
    Clang,
    /// Khronos's translator.
    Translator,
}

/// Pipes bytes through a command. Files stand in for the pipes, so that a command that hangs can be ended.
fn filter(command: &str, input: &[u8]) -> Result<Vec<u8>> {
    let (program, arguments) = command.split_once(' ').context("a command has arguments")?;
    let (mut stdin, mut stdout): (File, File) = (tempfile::tempfile()?, tempfile::tempfile()?);
    stdin.write_all(input)?;
    stdin.rewind()?;
    let mut command = Command::new(program);
    command.args(arguments.split(' ')).stdin(stdin).stdout(stdout.try_clone()?).stderr(Stdio::null());
    let mut child = command.spawn().with_context(|| format!("{program} cannot be started"))?;
    let Some(status) = child.wait_timeout(TIME_LIMIT)? else {
        child.kill()?;
        child.wait()?;
        bail!("{program} hung");
    };
    ensure!(status.success(), "{program} failed");
    let mut output = Vec::new();
    stdout.rewind()?;
    stdout.read_to_end(&mut output)?;
    Ok(output)
}

impl Producer {
    /// Fails with the reason if this producer is known to make no faithful module of the source.
    fn check(self, source: &Source) -> Result<()> {
        ensure!(source.address_literal.is_none(), "a module cannot hold an SVM address");
        ensure!(
            self != Self::Clang || !source.has_doubtful_sign,
            "clang-22 may mistake the sign of a conversion's operand"
        );
        Ok(())
    }

    pub fn compile(self, source: &Source) -> Result<Vec<u8>> {
        self.check(source)?;
        let source = source.text.as_bytes();
        match self {
            Self::Clang => {
                let module =
                    filter(&format!("clang-22 --target=spirv64v1.4 -fno-crash-diagnostics {FRONT_END}"), source)?;
                // This back end often writes invalid modules, which a driver is free to refuse.
                filter("spirv-val -", &module).map_err(|error| anyhow!("{error} on clang-22's module"))?;
                Ok(module)
            }
            Self::Translator => {
                let clang = format!("clang-15 --target=spir64 -Xclang -no-opaque-pointers -emit-llvm {FRONT_END}");
                filter("llvm-spirv-15 - -o -", &filter(&clang, source)?)
            }
        }
    }

    fn path(self, folder: &Path, seed: u64) -> PathBuf {
        folder.join(format!("{seed}-{self:?}.spv").to_lowercase())
    }

    /// Saves the source beside the module, so that a module of another generator is never taken for this one's.
    pub fn save(self, folder: &Path, seed: u64, source: &Source, module: &[u8]) -> Result<()> {
        let path = self.path(folder, seed);
        fs::write(path.with_extension("cl"), &source.text)?;
        Ok(fs::write(path, module)?)
    }

    pub fn load(self, folder: &Path, seed: u64, source: &Source) -> Result<Vec<u8>> {
        self.check(source)?;
        let path = self.path(folder, seed);
        let saved = fs::read_to_string(path.with_extension("cl")).context("the folder has no module")?;
        ensure!(saved == source.text, "the folder's module is of another source");
        Ok(fs::read(path)?)
    }
}
