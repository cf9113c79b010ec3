//! cl_khr_semaphore and cl_khr_external_semaphore.

use crate::args::objects;
use crate::prelude::*;
use driver::runtime::Semaphore;
use std::os::fd::{IntoRawFd, RawFd};

pub extern "C" fn clCreateSemaphoreWithPropertiesKHR(
    context: Raw<Context>,
    list: In<u64>,
    status: Out<cl_int>,
) -> Raw<Semaphore> {
    create(status, || Semaphore::new(context.get()?, list.properties_of(&Semaphore::PROPERTY_NAMES)?))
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
            CL_SEMAPHORE_EXPORT_HANDLE_TYPES_KHR => out.list::<cl_uint>(semaphore.export.as_slice()),
            CL_SEMAPHORE_EXPORTABLE_KHR => out.flag(semaphore.export.is_some()),
            _ => out.unknown(name),
        }
    })
}

pub extern "C" fn clGetSemaphoreHandleForTypeKHR(
    semaphore: Raw<Semaphore>,
    device: Raw<Device>,
    kind: cl_uint,
    room: usize,
    value: Out<u8>,
    size: Out<usize>,
) -> cl_int {
    guard(|| {
        let (semaphore, out) = (semaphore.get()?, Reply::new(room, value, size));
        let descriptor = semaphore.exportable(&device.get()?, kind)?;
        out.reserve(size_of::<RawFd>())?;
        if value.is_null() { Ok(()) } else { out.put::<RawFd>(descriptor.try_clone_to_owned()?.into_raw_fd()) }
    })
}

pub extern "C" fn clReImportSemaphoreSyncFdKHR(
    semaphore: Raw<Semaphore>,
    properties: In<u64>,
    sync_file: RawFd,
) -> cl_int {
    guard(|| {
        let semaphore = semaphore.get()?;
        ensure!(properties.slice(1).iter().all(|&name| name == 0), CL_INVALID_VALUE, "a re-import has no properties");
        semaphore.import_again(sync_file)
    })
}
