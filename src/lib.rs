//! FerriCL, an OpenCL driver for AMD GPUs, NVIDIA GPUs and the CPU. The C entry points are in the `icd` crate.
//!
//! Imports point down: [`runtime`] uses [`backend`], which uses [`compiler`].

pub mod backend;
pub mod clock;
pub mod compiler;
mod files;
pub mod float_mode;
pub mod heap;
mod json_log;
pub mod logging;
pub mod process;
mod rocm;
pub mod runtime;
pub mod settings;
mod signals;
mod threads;
pub mod trace;
