//! Commands on buffers.

use crate::args::objects;
use crate::prelude::*;
use driver::runtime::commands::{Rectangle, Side, Span};

pub type Triple = In<[usize; 3]>;

pub fn span(queue: &Queue, buffer: Raw<Memory>, offset: usize, size: usize) -> Result<Span> {
    Span::new(queue, buffer.get()?, Rectangle::linear(offset, size)?)
}

fn rectangle(origin: Triple, region: Triple, row_pitch: usize, slice_pitch: usize) -> Result<Rectangle> {
    Rectangle::new(origin.required("an origin")?, region.required("region")?, row_pitch, slice_pitch)
}

/// A pattern that is null or too long is empty, which the runtime refuses.
pub fn pattern<'a>(pattern: In<u8>, size: usize) -> &'a [u8] {
    pattern.slice(if size <= 128 { size } else { 0 })
}

pub extern "C" fn clEnqueueReadBuffer(
    queue: Raw<Queue>,
    buffer: Raw<Memory>,
    blocking: cl_bool,
    offset: usize,
    size: usize,
    host: In<u8>,
    n: cl_uint,
    waits: In<Raw<Event>>,
    event: Out<Raw<Event>>,
) -> cl_int {
    guard(|| {
        Waits(n, waits, event).enqueue(queue, blocking, |queue| {
            let (from, to) =
                (span(queue, buffer, offset, size)?, Side(host.host_pointer(), Rectangle::linear(0, size)?));
            Command::read(CL_COMMAND_READ_BUFFER, queue, from, to)
        })
    })
}

pub extern "C" fn clEnqueueWriteBuffer(
    queue: Raw<Queue>,
    buffer: Raw<Memory>,
    blocking: cl_bool,
    offset: usize,
    size: usize,
    host: In<u8>,
    n: cl_uint,
    waits: In<Raw<Event>>,
    event: Out<Raw<Event>>,
) -> cl_int {
    guard(|| {
        Waits(n, waits, event).enqueue(queue, blocking, |queue| {
            let (to, from) =
                (span(queue, buffer, offset, size)?, Side(host.host_pointer(), Rectangle::linear(0, size)?));
            Command::write(CL_COMMAND_WRITE_BUFFER, queue, to, from)
        })
    })
}

pub fn copy_buffer(
    queue: &Queue,
    from: Raw<Memory>,
    to: Raw<Memory>,
    from_offset: usize,
    to_offset: usize,
    size: usize,
) -> Result<Command> {
    let (from, to) = (span(queue, from, from_offset, size)?, span(queue, to, to_offset, size)?);
    Command::copy(CL_COMMAND_COPY_BUFFER, queue, from, to)
}

pub extern "C" fn clEnqueueCopyBuffer(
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
        Waits(n, waits, event)
            .enqueue(queue, CL_FALSE, |queue| copy_buffer(queue, from, to, from_offset, to_offset, size))
    })
}

pub extern "C" fn clEnqueueReadBufferRect(
    queue: Raw<Queue>,
    buffer: Raw<Memory>,
    blocking: cl_bool,
    origin: Triple,
    host_origin: Triple,
    region: Triple,
    row_pitch: usize,
    slice_pitch: usize,
    host_row_pitch: usize,
    host_slice_pitch: usize,
    host: In<u8>,
    n: cl_uint,
    waits: In<Raw<Event>>,
    event: Out<Raw<Event>>,
) -> cl_int {
    guard(|| {
        Waits(n, waits, event).enqueue(queue, blocking, |queue| {
            let from = Span::new(queue, buffer.get()?, rectangle(origin, region, row_pitch, slice_pitch)?)?;
            let to = Side(host.host_pointer(), rectangle(host_origin, region, host_row_pitch, host_slice_pitch)?);
            Command::read(CL_COMMAND_READ_BUFFER_RECT, queue, from, to)
        })
    })
}

pub extern "C" fn clEnqueueWriteBufferRect(
    queue: Raw<Queue>,
    buffer: Raw<Memory>,
    blocking: cl_bool,
    origin: Triple,
    host_origin: Triple,
    region: Triple,
    row_pitch: usize,
    slice_pitch: usize,
    host_row_pitch: usize,
    host_slice_pitch: usize,
    host: In<u8>,
    n: cl_uint,
    waits: In<Raw<Event>>,
    event: Out<Raw<Event>>,
) -> cl_int {
    guard(|| {
        Waits(n, waits, event).enqueue(queue, blocking, |queue| {
            let to = Span::new(queue, buffer.get()?, rectangle(origin, region, row_pitch, slice_pitch)?)?;
            let from = Side(host.host_pointer(), rectangle(host_origin, region, host_row_pitch, host_slice_pitch)?);
            Command::write(CL_COMMAND_WRITE_BUFFER_RECT, queue, to, from)
        })
    })
}

pub fn copy_rectangle(
    queue: &Queue,
    from: Raw<Memory>,
    to: Raw<Memory>,
    from_origin: Triple,
    to_origin: Triple,
    region: Triple,
    from_row_pitch: usize,
    from_slice_pitch: usize,
    to_row_pitch: usize,
    to_slice_pitch: usize,
) -> Result<Command> {
    let from = Span::new(queue, from.get()?, rectangle(from_origin, region, from_row_pitch, from_slice_pitch)?)?;
    let to = Span::new(queue, to.get()?, rectangle(to_origin, region, to_row_pitch, to_slice_pitch)?)?;
    Command::copy(CL_COMMAND_COPY_BUFFER_RECT, queue, from, to)
}

pub extern "C" fn clEnqueueCopyBufferRect(
    queue: Raw<Queue>,
    from: Raw<Memory>,
    to: Raw<Memory>,
    from_origin: Triple,
    to_origin: Triple,
    region: Triple,
    from_row_pitch: usize,
    from_slice_pitch: usize,
    to_row_pitch: usize,
    to_slice_pitch: usize,
    n: cl_uint,
    waits: In<Raw<Event>>,
    event: Out<Raw<Event>>,
) -> cl_int {
    guard(|| {
        Waits(n, waits, event).enqueue(queue, CL_FALSE, |queue| {
            copy_rectangle(
                queue,
                from,
                to,
                from_origin,
                to_origin,
                region,
                from_row_pitch,
                from_slice_pitch,
                to_row_pitch,
                to_slice_pitch,
            )
        })
    })
}

pub fn fill_buffer(
    queue: &Queue,
    buffer: Raw<Memory>,
    bytes: In<u8>,
    pattern_size: usize,
    offset: usize,
    size: usize,
) -> Result<Command> {
    Command::fill(queue, span(queue, buffer, offset, size)?, pattern(bytes, pattern_size))
}

pub extern "C" fn clEnqueueFillBuffer(
    queue: Raw<Queue>,
    buffer: Raw<Memory>,
    bytes: In<u8>,
    pattern_size: usize,
    offset: usize,
    size: usize,
    n: cl_uint,
    waits: In<Raw<Event>>,
    event: Out<Raw<Event>>,
) -> cl_int {
    guard(|| {
        Waits(n, waits, event)
            .enqueue(queue, CL_FALSE, |queue| fill_buffer(queue, buffer, bytes, pattern_size, offset, size))
    })
}

pub extern "C" fn clEnqueueMapBuffer(
    queue: Raw<Queue>,
    buffer: Raw<Memory>,
    blocking: cl_bool,
    flags: cl_map_flags,
    offset: usize,
    size: usize,
    n: cl_uint,
    waits: In<Raw<Event>>,
    event: Out<Raw<Event>>,
    status: Out<cl_int>,
) -> usize {
    guard_value(status, || {
        Waits(n, waits, event)
            .map(queue, blocking, |queue, how| queue.map(span(queue, buffer, offset, size)?, flags, how))
    })
}

pub extern "C" fn clEnqueueUnmapMemObject(
    queue: Raw<Queue>,
    memory: Raw<Memory>,
    address: u64,
    n: cl_uint,
    waits: In<Raw<Event>>,
    event: Out<Raw<Event>>,
) -> cl_int {
    guard(|| Waits(n, waits, event).submit(queue, CL_FALSE, |queue, how| queue.unmap(&memory.get()?, address, how)))
}

pub extern "C" fn clEnqueueMigrateMemObjects(
    queue: Raw<Queue>,
    count: cl_uint,
    buffers: In<Raw<Memory>>,
    flags: cl_mem_migration_flags,
    n: cl_uint,
    waits: In<Raw<Event>>,
    event: Out<Raw<Event>>,
) -> cl_int {
    guard(|| {
        Waits(n, waits, event).enqueue(queue, CL_FALSE, |queue| {
            Command::migrate(queue, &objects(buffers.non_empty(count, "mem_objects")?)?, flags)
        })
    })
}
