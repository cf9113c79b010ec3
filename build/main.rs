//! Builds what Cargo cannot: the C++ shim over clang and lld, and the packed built-in library.

mod builtins;
mod llvm;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

fn main() {
    println!("cargo::rerun-if-changed=build");
    println!("cargo::rerun-if-changed=src/compiler");
    println!("cargo::rerun-if-changed={}", builtins::libclc().display());
    let llvm = llvm::Installation::find();
    llvm.build_shim();
    llvm.link();
    builtins::pack(&llvm);

    // Machine code is reused only by the compiler that made it; this names that compiler.
    let sources = [Path::new("build"), Path::new("src/compiler"), &builtins::libclc()];
    println!("cargo::rustc-env=FERRICL_COMPILER_ID={}", &digest(&llvm.version(), &sources)[..12]);
}

fn out_dir() -> PathBuf {
    env::var_os("OUT_DIR").expect("Cargo sets OUT_DIR").into()
}

/// Runs a tool to completion and returns what it printed.
fn run(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}; `make setup` installs it"));
    assert!(output.status.success(), "{command:?} failed:\n{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).trim().to_owned()
}

/// The regular files at or below `path`, in a fixed order.
fn files(path: &Path) -> Vec<PathBuf> {
    let Ok(entries) = fs::read_dir(path) else { return vec![path.to_owned()] };
    let mut entries: Vec<_> = entries.flatten().filter(|e| e.file_type().is_ok_and(|t| !t.is_symlink())).collect();
    entries.sort_by_key(fs::DirEntry::path);
    entries.iter().flat_map(|entry| files(&entry.path())).collect()
}

fn digest(seed: &str, inputs: &[&Path]) -> String {
    let mut hasher = blake3::Hasher::new();
    hasher.update(seed.as_bytes());
    for file in inputs.iter().flat_map(|input| files(input)) {
        hasher.update(&fs::read(&file).unwrap_or_else(|error| panic!("{}: {error}", file.display())));
    }
    hasher.finalize().to_hex().to_string()
}

/// Runs `step` unless it last ran on the same inputs. Cargo reruns this script for any edit to the compiler.
fn when_changed(name: &str, seed: &str, inputs: &[&Path], step: impl FnOnce()) {
    let (stamp, now) =
        (out_dir().join(format!("{name}.stamp")), digest(seed, &[inputs, &[Path::new("build")]].concat()));
    if fs::read_to_string(&stamp).ok().as_ref() != Some(&now) {
        step();
        fs::write(stamp, now).expect("OUT_DIR is writable");
    }
}
