//! cl_khr_semaphore.

use crate::args::objects;
use crate::prelude::*;
use driver::runtime::Semaphore;

/// The list with its terminator. The value of one property is itself a list that ends with 0.
fn properties(list: In<u64>) -> Result<Vec<u64>> {
    let mut length = 0;
    while let [name @ (1..)] = *list.skip(length).slice(1) {
        let is_list = name == u64::from(CL_SEMAPHORE_DEVICE_HANDLE_LIST_KHR);
        length += 2 + if is_list { list.skip(length + 1).until(0, 1).len() } else { 0 };
        // What follows a mistake need not be a list any more.
        if !is_list && (name != u64::from(CL_SEMAPHORE_TYPE_KHR) || ![2, 5].contains(&length)) || length > 5 {
            return Ok(heap::copy_of(list.slice(length))?);
        }
    }
    Ok(list.slice(length + 1).to_vec())
}

pub extern "C" fn clCreateSemaphoreWithPropertiesKHR(
    context: Raw<Context>,
    list: In<u64>,
    status: Out<cl_int>,
) -> Raw<Semaphore> {
    create(status, || Semaphore::new(context.get()?, properties(list)?))
}

pub extern "C" fn clRetainSemaphoreKHR(semaphore: Raw<Semaphore>) -> cl_int {
    guard(|| semaphore.retain())
}

pub extern "C" fn clReleaseSemaphoreKHR(semaphore: Raw<Semaphore>) -> cl_int {
    guard(|| semaphore.release())
}

macro_rules! enqueuing {
    ($($name:ident => $method:ident),*) => {$(
        pub extern "C" fn $name(
            queue: Raw<Queue>,
            count: cl_uint,
            semaphores: In<Raw<Semaphore>>,
            _payloads: In<cl_ulong>,
            n: cl_uint,
            waits: In<Raw<Event>>,
            event: Out<Raw<Event>>,
        ) -> cl_int {
            guard(|| {
                Waits(n, waits, event).submit(queue, CL_FALSE, |queue, how| {
                    queue.$method(&objects(semaphores.non_empty(count, "sema_objects")?)?, how)
                })
            })
        }
    )*};
}

enqueuing!(clEnqueueSignalSemaphoresKHR => signal, clEnqueueWaitSemaphoresKHR => wait_for);

pub extern "C" fn clGetSemaphoreInfoKHR(
    semaphore: Raw<Semaphore>,
    name: cl_uint,
    room: usize,
    value: Out<u8>,
    size: Out<usize>,
) -> cl_int {
    guard(|| {
        let (semaphore, out) = (semaphore.get()?, Reply::new(room, value, size));
        match name {
            CL_SEMAPHORE_CONTEXT_KHR => out.handle(&semaphore.context),
            CL_SEMAPHORE_REFERENCE_COUNT_KHR => out.references(&*semaphore),
            CL_SEMAPHORE_PROPERTIES_KHR => out.list::<u64>(&semaphore.properties),
            CL_SEMAPHORE_TYPE_KHR => out.put::<cl_uint>(CL_SEMAPHORE_TYPE_BINARY_KHR),
            CL_SEMAPHORE_PAYLOAD_KHR => out.put::<cl_ulong>(semaphore.is_signalled().into()),
            CL_SEMAPHORE_DEVICE_HANDLE_LIST_KHR => out.handle(&semaphore.device),
            _ => out.unknown(name),
        }
    })
}
