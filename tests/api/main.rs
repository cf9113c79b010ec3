//! Tests of the driver through the system's ICD loader.
//!
//! They run on the platform's first device, so `FERRICL_BACKENDS` picks the back end. Tests of several devices use
//! all that there are.

#[macro_use]
mod support;

mod bad_input;
mod buffers;
mod builtins;
mod cache;
mod devices;
mod events;
mod kernels;
mod loader;
mod printf;
mod programs;
mod tokens;
