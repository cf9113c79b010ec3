//! The files to which the driver adds JSON values: the trace and the sanitizer's report.

use anyhow::{Context, Result};
use serde_json::Value;
use std::fs::File;
use std::io::{BufRead, BufReader};
use std::os::fd::AsRawFd;
use std::os::unix::fs::{FileExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::process::Command;

pub struct JsonLog {
    file: File,
    _scratch: tempfile::TempDir,
}

impl JsonLog {
    /// Has the program write to the file that is `asked` for, or that the `setting` names, or else to one of our own.
    pub fn begin(program: &mut Command, setting: &str, asked: Option<&Path>) -> Result<Self> {
        let scratch = tempfile::tempdir().context("cannot make a temporary folder")?;
        let asked =
            asked.map(PathBuf::from).or(std::env::var_os(setting).filter(|path| !path.is_empty()).map(PathBuf::from));
        let path = std::path::absolute(asked.unwrap_or_else(|| scratch.path().join("log.json")))?;
        let file = begin(&path).with_context(|| format!("cannot write {}", path.display()))?;
        program.env(setting, &path);
        Ok(Self { file, _scratch: scratch })
    }

    pub fn values(self) -> impl Iterator<Item = Value> {
        let lines = BufReader::new(self.file).lines().map_while(Result::ok);
        lines.filter_map(|line| serde_json::from_str(line.trim_end_matches(',')).ok())
    }
}

/// Starts the file as the driver would. While it is open, each of the program's processes adds to it and none
/// starts it afresh.
fn begin(path: &Path) -> Result<File> {
    // An earlier one is replaced. A link is neither followed nor removed.
    if path.symlink_metadata().is_ok_and(|found| found.is_file()) {
        std::fs::remove_file(path)?;
    }
    let file = File::options().read(true).write(true).create_new(true).mode(0o600).open(path)?;
    file.write_all_at(b"[\n]\n", 0)?;
    let first_byte = libc::flock { l_type: libc::F_RDLCK as i16, l_whence: 0, l_start: 0, l_len: 1, l_pid: 0 };
    // SAFETY: the range outlives the call.
    unsafe { libc::fcntl(file.as_raw_fd(), libc::F_OFD_SETLK, &first_byte) };
    Ok(file)
}
