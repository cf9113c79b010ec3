//! cl_amd_bus_addressable_memory.

use crate::args::objects;
use crate::prelude::*;
use driver::runtime::BusAddress;

pub extern "C" fn clEnqueueMakeBuffersResidentAMD(
    queue: Raw<Queue>,
    count: cl_uint,
    buffers: In<Raw<Memory>>,
    blocking: cl_bool,
    addresses: Out<BusAddress>,
    n: cl_uint,
    waits: In<Raw<Event>>,
    event: Out<Raw<Event>>,
) -> cl_int {
    guard(|| {
        Waits(n, waits, event).enqueue(queue, blocking, |queue| {
            ensure!(!buffers.is_null(), CL_INVALID_MEM_OBJECT, "mem_objects is null");
            ensure!(
                count > 0 && !addresses.is_null(),
                CL_INVALID_VALUE,
                "there are no buffers, or bus_addresses is null"
            );
            addresses.clear(0..count as usize);
            Command::make_resident(queue, &objects(buffers.slice(count as usize))?, move |found| {
                addresses.set_all(found)
            })
        })
    })
}

pub extern "C" fn clEnqueueWaitSignalAMD(
    queue: Raw<Queue>,
    buffer: Raw<Memory>,
    value: cl_uint,
    n: cl_uint,
    waits: In<Raw<Event>>,
    event: Out<Raw<Event>>,
) -> cl_int {
    guard(|| Waits(n, waits, event).submit(queue, CL_FALSE, |queue, how| queue.wait_signal(&buffer.get()?, value, how)))
}

pub extern "C" fn clEnqueueWriteSignalAMD(
    queue: Raw<Queue>,
    window: Raw<Memory>,
    value: cl_uint,
    offset: cl_ulong,
    n: cl_uint,
    waits: In<Raw<Event>>,
    event: Out<Raw<Event>>,
) -> cl_int {
    guard(|| {
        Waits(n, waits, event)
            .enqueue(queue, CL_FALSE, |queue| Command::write_signal(queue, window.get()?, value, offset))
    })
}
