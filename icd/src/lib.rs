//! FerriCL's C entry points, a module per chapter of the specification or per extension.
//!
//! An entry point converts its arguments with the types of [`args`], and leaves the rules to the runtime.
//! Only the few functions in [`loader`] are exported; all others are reached through the dispatch table.

#![allow(non_snake_case, non_upper_case_globals)]
#![allow(clippy::too_many_arguments, reason = "the signatures are OpenCL's")]

#[macro_use]
extern crate driver;

mod absent;
mod allocator;
mod amd;
mod args;
mod arm;
mod buffer;
mod command_buffer;
mod context;
mod device;
mod device_info;
mod dispatch;
mod enqueue;
mod event;
mod gl;
mod guard;
mod image;
mod image_transfer;
mod kernel;
mod loader;
mod partition;
mod platform;
mod program;
mod queue;
mod reply;
mod sampler;
mod semaphore;
mod sharing;
mod svm;
mod tools;
mod transfer;
mod usm;
mod variables;

/// What every module of entry points uses.
mod prelude {
    pub use crate::args::{Callback, In, Out, Raw, Text, UserData};
    pub use crate::enqueue::Waits;
    pub use crate::guard::{create, guard, guard_value};
    pub use crate::reply::Reply;
    pub use driver::heap;
    pub use driver::runtime::cl::*;
    pub use driver::runtime::handle::{self, Object};
    pub use driver::runtime::{Command, Context, Device, Event, Kernel, Memory, Platform, Program, Queue, Result};
    pub use std::sync::Arc;
}
