//! Command queues.

use crate::prelude::*;

pub extern "C" fn clCreateCommandQueue(
    context: Raw<Context>,
    device: Raw<Device>,
    properties: cl_command_queue_properties,
    status: Out<cl_int>,
) -> Raw<Queue> {
    create(status, || Queue::new(context.get()?, device.get()?, properties))
}

pub extern "C" fn clCreateCommandQueueWithProperties(
    context: Raw<Context>,
    device: Raw<Device>,
    properties: In<u64>,
    status: Out<cl_int>,
) -> Raw<Queue> {
    create(status, || Queue::with_list(context.get()?, device.get()?, properties.properties()?))
}

pub extern "C" fn clRetainCommandQueue(queue: Raw<Queue>) -> cl_int {
    guard(|| queue.retain())
}

pub extern "C" fn clReleaseCommandQueue(queue: Raw<Queue>) -> cl_int {
    guard(|| {
        let queue = queue.get()?;
        if handle::release(&queue)? {
            queue.settle()
        } else {
            queue.flush()
        }
        Ok(())
    })
}

pub extern "C" fn clGetCommandQueueInfo(
    queue: Raw<Queue>,
    name: cl_uint,
    room: usize,
    value: Out<u8>,
    size: Out<usize>,
) -> cl_int {
    guard(|| {
        let (queue, out) = (queue.get()?, Reply::new(room, value, size));
        match name {
            CL_QUEUE_CONTEXT => out.handle(&queue.context),
            CL_QUEUE_DEVICE => out.handle(&queue.device),
            CL_QUEUE_REFERENCE_COUNT => out.references(&*queue),
            CL_QUEUE_PROPERTIES => out.put::<cl_command_queue_properties>(queue.properties()),
            CL_QUEUE_PROPERTIES_ARRAY => out.list::<cl_queue_properties>(&queue.property_list),
            CL_QUEUE_DEVICE_DEFAULT => out.handle::<Queue>(None),
            CL_QUEUE_THREAD_HANDLE_AMD => out.put::<usize>(queue.thread()?),
            CL_QUEUE_SIZE => Err(error!(CL_INVALID_COMMAND_QUEUE, "only a device-side queue has a size")),
            _ => out.unknown(name),
        }
    })
}

pub extern "C" fn clSetCommandQueueProperty(queue: Raw<Queue>, bits: u64, enable: cl_bool, old: Out<u64>) -> cl_int {
    guard(|| queue.get()?.set_properties(bits, enable != 0).map(|properties| old.set(properties)))
}

pub extern "C" fn clFlush(queue: Raw<Queue>) -> cl_int {
    guard(|| queue.get().map(|queue| queue.flush()))
}

pub extern "C" fn clFinish(queue: Raw<Queue>) -> cl_int {
    guard(|| queue.get()?.finish())
}
