//! SPIR-V, as two producers write it.

/// The modules that each producer makes of a source, or ends the test.
macro_rules! modules {
    ($source:expr) => {
        match [$crate::spirv::by_clang($source), $crate::spirv::by_translator($source)] {
            [Some(one), Some(other)] => [one, other],
            _ => skip!("clang-22, clang-15 or llvm-spirv-15 is not installed"),
        }
    };
}

mod bad_modules;
mod dpcpp;
mod host_variables;
mod linking;
mod programs;

use crate::support::*;
use std::io::Write;
use std::process::{Command, Stdio};

/// `None` if the program is not installed.
fn filter(command: &str, input: &[u8]) -> Option<Vec<u8>> {
    let (program, arguments) = command.split_once(' ')?;
    let (mut command, pipe) = (Command::new(program), Stdio::piped);
    let mut child = command.args(arguments.split(' ')).stdin(pipe()).stdout(pipe()).spawn().ok()?;
    child.stdin.take()?.write_all(input).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success(), "{program} failed");
    Some(output.stdout)
}

fn by_clang(source: &str) -> Option<Vec<u8>> {
    filter("clang-22 --target=spirv64v1.4 -cl-std=CL2.0 -O2 -c -xcl - -o -", source.as_bytes())
}

/// Unoptimised, so that it differs from clang's as much as it can.
pub fn by_translator(source: &str) -> Option<Vec<u8>> {
    by_translator_with(source, "-g0")
}

pub fn by_translator_with(source: &str, option: &str) -> Option<Vec<u8>> {
    let clang = "clang-15 --target=spir64 -cl-std=CL2.0 -w -O0 -Xclang -no-opaque-pointers -emit-llvm -c -xcl - -o -";
    filter("llvm-spirv-15 - -o -", &filter(&format!("{clang} {option}"), source.as_bytes())?)
}

pub fn try_program(env: Env, module: &[u8]) -> Result<Handle, cl_int> {
    try_make!(clCreateProgramWithIL(env.context, from(module), module.len()))
}

/// As with a source, a module that is built for the CPU has to compile for AMD's processors too.
#[track_caller]
pub fn build(env: Env, module: &[u8]) -> Handle {
    if std::env::var_os("TEST_AMD_TOO").is_some() && env.is_cpu() {
        for amd in ["gfx942", "gfx1100"].map(crate::extensions::offline) {
            amd.try_build(try_program(amd, module).unwrap(), "").unwrap();
        }
    }
    env.try_build(try_program(env, module).unwrap(), "").unwrap_or_else(|(_, log)| panic!("{log}"))
}
