//! cl_khr_external_memory, and our own calls for sharing with other APIs.

use crate::prelude::*;
use std::os::fd::{IntoRawFd, RawFd};

/// Defines entry points that acquire or release a list of memory objects.
macro_rules! handing_over {
    ($($name:ident => $method:ident),*) => {$(
        pub extern "C" fn $name(
            queue: Raw<Queue>,
            count: cl_uint,
            list: In<Raw<Memory>>,
            n: cl_uint,
            waits: In<Raw<Event>>,
            event: Out<Raw<Event>>,
        ) -> cl_int {
            guard(|| {
                Waits(n, waits, event).submit(queue, CL_FALSE, |queue, how| queue.$method(&crate::args::objects(list.list(count, "mem_objects")?)?, how))
            })
        }
    )*};
}
pub(crate) use handing_over;

handing_over!(
    clEnqueueAcquireExternalMemObjectsKHR => acquire_external,
    clEnqueueReleaseExternalMemObjectsKHR => release_external
);

pub extern "C" fn clExportDmaBufFERRICL(surface: Raw<Memory>, descriptor: Out<RawFd>) -> cl_int {
    guard(|| {
        let surface = surface.get()?;
        ensure!(!descriptor.is_null(), CL_INVALID_VALUE, "fd_ret is null");
        surface.dma_buf().map(|dma_buf| descriptor.set(dma_buf.into_raw_fd()))
    })
}

pub extern "C" fn clEnqueueWaitStreamFERRICL(
    queue: Raw<Queue>,
    stream: usize,
    n: cl_uint,
    waits: In<Raw<Event>>,
    event: Out<Raw<Event>>,
) -> cl_int {
    guard(|| Waits(n, waits, event).submit(queue, CL_FALSE, |queue, how| queue.wait_for_stream(stream, how)))
}

pub extern "C" fn clEnqueueSignalStreamFERRICL(
    queue: Raw<Queue>,
    stream: usize,
    n: cl_uint,
    waits: In<Raw<Event>>,
    event: Out<Raw<Event>>,
) -> cl_int {
    guard(|| Waits(n, waits, event).submit(queue, CL_FALSE, |queue, how| queue.signal_stream(stream, how)))
}
