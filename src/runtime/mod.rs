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
mod queue;
mod range;
mod sampler;
pub mod sanitizer;
mod semaphore;
mod transfer;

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
pub use queue::{Command, Queue, Submission};
pub use range::NdRange;
pub use sampler::Sampler;
pub use semaphore::Semaphore;

/// Splits a zero-terminated property list into its pairs. A name that comes twice is an error of code `invalid`.
fn property_pairs(list: &[u64], invalid: cl::cl_int) -> Result<&[[u64; 2]]> {
    let pairs = list.as_chunks().0;
    ensure!(pairs.len() <= 64, invalid, "no object has {} properties", pairs.len());
    for (index, [name, _]) in pairs.iter().enumerate() {
        ensure!(
            pairs[..index].iter().all(|[earlier, _]| earlier != name),
            invalid,
            "property {name:#x} is given twice"
        );
    }
    Ok(pairs)
}
