//! `ferricl run`.

use anyhow::{Context, Result};
use std::ffi::OsString;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

const SYSTEM_LOADERS: [&str; 2] = ["/usr/lib/x86_64-linux-gnu/libOpenCL.so.1", "/usr/lib64/libOpenCL.so.1"];

/// Becomes the program, so it returns only an error.
pub fn exec(words: &[OsString]) -> Result<bool> {
    Err(command(words)?.exec()).with_context(|| format!("cannot run {}", words[0].display()))
}

/// The program, with FerriCL as its only driver.
pub fn command(words: &[OsString]) -> Result<Command> {
    let library = crate::install::library()?;
    let mut command = Command::new(&words[0]);
    // ocl-icd takes a library in the first variable. Khronos's loader finds no folder there, and reads the second.
    command.args(&words[1..]).env("OCL_ICD_VENDORS", &library).env("OCL_ICD_FILENAMES", &library);

    // The CUDA toolkit's loader ignores both.
    let is_cudas = default_loader().is_some_and(|loader| loader.to_string_lossy().contains("cuda"));
    if let Some(system) = SYSTEM_LOADERS.iter().find(|path| is_cudas && Path::new(path).exists()) {
        let mut preload = std::env::var_os("LD_PRELOAD").unwrap_or_default();
        preload.push(format!(" {system}"));
        command.env("LD_PRELOAD", preload);
    }
    Ok(command)
}

/// The ICD loader that programs get unless they bring their own.
pub fn default_loader() -> Option<PathBuf> {
    // SAFETY: a loader does nothing until it is called.
    let _loader = unsafe { libloading::Library::new("libOpenCL.so.1") }.ok()?;
    let maps = std::fs::read_to_string("/proc/self/maps").ok()?;
    maps.lines().filter(|line| line.contains("/libOpenCL.so")).find_map(|line| Some(line[line.find('/')?..].into()))
}
