//! AMD's extensions.

pub mod attributes;
mod bus;
mod files;
mod metadata;

pub use bus::*;
pub use files::*;
pub use metadata::*;

use crate::prelude::*;
use driver::runtime::commands::{Rectangle, Span};

pub extern "C" fn clEnqueueCopyBufferP2PAMD(
    queue: Raw<Queue>,
    from: Raw<Memory>,
    to: Raw<Memory>,
    from_offset: usize,
    to_offset: usize,
    size: usize,
    n: cl_uint,
    waits: In<Raw<Event>>,
    event: Out<Raw<Event>>,
) -> cl_int {
    guard(|| {
        Waits(n, waits, event).enqueue(queue, CL_FALSE, |queue| {
            let span =
                |buffer: Raw<Memory>, offset| Span::of_any_context(buffer.get()?, Rectangle::linear(offset, size)?);
            Command::copy_between_contexts(queue, span(from, from_offset)?, span(to, to_offset)?)
        })
    })
}

pub extern "C" fn clCreateProgramWithAssemblyAMD(
    context: Raw<Context>,
    count: cl_uint,
    strings: In<Text>,
    lengths: In<usize>,
    status: Out<cl_int>,
) -> Raw<Program> {
    create(status, || Program::with_assembly(context.get()?, crate::program::joined(count, strings, lengths)?))
}
