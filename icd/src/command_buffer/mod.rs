//! cl_khr_command_buffer, with mutable dispatch.

mod mutable;
mod record;

pub use mutable::*;
pub use record::*;

use crate::prelude::*;
use driver::runtime::{CommandBuffer, MutableCommand};

pub extern "C" fn clCreateCommandBufferKHR(
    count: cl_uint,
    queues: In<Raw<Queue>>,
    properties: In<u64>,
    status: Out<cl_int>,
) -> Raw<CommandBuffer> {
    create(status, || {
        ensure!(count == 1, CL_INVALID_VALUE, "a command buffer has one queue, not {count}");
        CommandBuffer::new(queues.required("queues")?.get()?, properties.properties()?)
    })
}

pub extern "C" fn clRetainCommandBufferKHR(buffer: Raw<CommandBuffer>) -> cl_int {
    guard(|| buffer.retain())
}

pub extern "C" fn clReleaseCommandBufferKHR(buffer: Raw<CommandBuffer>) -> cl_int {
    guard(|| buffer.release())
}

pub extern "C" fn clFinalizeCommandBufferKHR(buffer: Raw<CommandBuffer>) -> cl_int {
    guard(|| buffer.get()?.finalise())
}

pub extern "C" fn clEnqueueCommandBufferKHR(
    count: cl_uint,
    queues: In<Raw<Queue>>,
    buffer: Raw<CommandBuffer>,
    n: cl_uint,
    waits: In<Raw<Event>>,
    event: Out<Raw<Event>>,
) -> cl_int {
    guard(|| {
        let buffer = buffer.get()?;
        ensure!(count <= 1, CL_INVALID_VALUE, "a command buffer has one queue, not {count}");
        let queue = queues.list(count, "queues")?.first().copied().unwrap_or_else(|| Raw::of(&buffer.queue));
        Waits(n, waits, event).submit(queue, CL_FALSE, |queue, how| buffer.enqueue(queue, how))
    })
}

pub extern "C" fn clGetCommandBufferInfoKHR(
    buffer: Raw<CommandBuffer>,
    name: cl_uint,
    room: usize,
    value: Out<u8>,
    size: Out<usize>,
) -> cl_int {
    guard(|| {
        let (buffer, out) = (buffer.get()?, Reply::new(room, value, size));
        match name {
            CL_COMMAND_BUFFER_NUM_QUEUES_KHR => out.put::<cl_uint>(1),
            CL_COMMAND_BUFFER_QUEUES_KHR => out.handle(&buffer.queue),
            CL_COMMAND_BUFFER_CONTEXT_KHR => out.handle(&buffer.queue.context),
            CL_COMMAND_BUFFER_REFERENCE_COUNT_KHR => out.references(&*buffer),
            CL_COMMAND_BUFFER_STATE_KHR => out.put::<cl_uint>(buffer.state()),
            CL_COMMAND_BUFFER_PROPERTIES_ARRAY_KHR => out.list::<u64>(&buffer.properties),
            _ => out.unknown(name),
        }
    })
}

/// The device's queries.
pub fn answer(_: &Device, name: cl_uint, out: Reply) -> Option<Result<()>> {
    Some(out.put::<cl_bitfield>(match name {
        CL_DEVICE_COMMAND_BUFFER_CAPABILITIES_KHR => {
            CL_COMMAND_BUFFER_CAPABILITY_KERNEL_PRINTF_KHR | CL_COMMAND_BUFFER_CAPABILITY_SIMULTANEOUS_USE_KHR
        }
        CL_DEVICE_COMMAND_BUFFER_SUPPORTED_QUEUE_PROPERTIES_KHR => Queue::SUPPORTED,
        CL_DEVICE_COMMAND_BUFFER_REQUIRED_QUEUE_PROPERTIES_KHR => 0,
        CL_DEVICE_MUTABLE_DISPATCH_CAPABILITIES_KHR => MutableCommand::UPDATABLE,
        _ => return None,
    }))
}
