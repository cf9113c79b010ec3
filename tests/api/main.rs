//! Tests of the driver through the system's ICD loader.
//!
//! They run on the platform's first device, so `FERRICL_BACKENDS` picks the back end. Tests of several devices use
//! all that there are.

#[macro_use]
extern crate test_attribute;

#[macro_use]
mod macros;

mod extensions;
mod harness;
mod support;

mod amd_code;
mod bad_input;
mod bare_code;
mod beside_cuda;
mod buffers;
mod builtins;
mod bus;
mod bus_processes;
mod cache;
mod command_buffers;
mod cpu_code;
mod debugging;
mod device_address;
mod device_queries;
mod devices;
mod edges;
mod events;
mod external_memory;
mod external_semaphores;
mod faults;
mod files;
mod float_atomics;
mod gl;
mod gpu_variants;
mod groups;
mod identity;
mod idioms;
mod images;
mod import;
mod integers;
mod intel_sub_groups;
mod kernels;
mod language;
mod large_kernels;
mod lifetime;
mod loader;
mod math;
mod memory_cap;
mod metadata;
mod native;
mod nvidia;
mod offline;
mod p2p;
mod passes;
mod printf;
mod programs;
mod retries;
mod sanitizer;
mod semaphores;
mod sources;
mod spirv;
mod stand_in;
mod stress;
mod sub_devices;
mod svm;
mod terminate;
mod threads;
mod tokens;
mod trace;
mod usm;

fn main() -> std::process::ExitCode {
    harness::main()
}
