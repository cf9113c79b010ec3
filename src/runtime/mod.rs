//! OpenCL's objects and their rules.
//!
//! Objects are shared through `Arc`; the application's reference counts live in their [`handle`]s. No application
//! callback runs, and nothing that could trigger one is dropped, while a lock is held.

#[macro_use]
mod error;

mod attendant;
mod callbacks;
mod capture;
pub mod cl;
mod command_buffer;
pub mod commands;
mod context;
mod device;
mod event;
pub mod features;
mod file;
pub mod gl;
pub mod handle;
mod kernel;
mod memory;
pub mod metadata;
mod names;
pub mod partition;
pub mod platform;
pub mod pointers;
mod printf;
mod program;
mod properties;
mod queue;
mod range;
mod sampler;
pub mod sanitizer;
mod semaphore;
mod transfer;
mod watcher;

pub use callbacks::Destructors;
pub use command_buffer::{CommandBuffer, MutableCommand, Update};
pub use context::{Context, Notify};
pub use device::Device;
pub use error::{Error, Result};
pub use event::Event;
pub use file::File;
pub use kernel::{Indirect, Kernel};
pub use memory::{BusAddress, Format, Geometry, HostPointer, Image, Import, Memory};
pub use platform::Platform;
pub use program::{Build, Program};
pub use properties::PropertyNames;
pub use queue::{Command, Queue, Submission};
pub use range::NdRange;
pub use sampler::Sampler;
pub use semaphore::Semaphore;

use properties::property_pairs;
