//! cl_intel_unified_shared_memory.

use crate::prelude::*;
use crate::transfer::pattern;
use driver::runtime::pointers::Kind;

/// The device queries of this extension; `None` for any other.
pub fn answer(device: &Device, name: cl_uint, out: Reply) -> Option<Result<()>> {
    let (access, concurrent) =
        (CL_UNIFIED_SHARED_MEMORY_ACCESS_INTEL, CL_UNIFIED_SHARED_MEMORY_CONCURRENT_ACCESS_INTEL);
    let atomic = CL_UNIFIED_SHARED_MEMORY_ATOMIC_ACCESS_INTEL;
    let all = access | atomic | concurrent | CL_UNIFIED_SHARED_MEMORY_CONCURRENT_ATOMIC_ACCESS_INTEL;
    let shared = if device.shares_atomics() { all } else { access | concurrent };
    Some(out.put::<cl_bitfield>(match name {
        CL_DEVICE_HOST_MEM_CAPABILITIES_INTEL..=CL_DEVICE_SHARED_SYSTEM_MEM_CAPABILITIES_INTEL if device.is_cpu() => {
            all
        }
        CL_DEVICE_DEVICE_MEM_CAPABILITIES_INTEL => access | atomic,
        // These may be host memory, and not every bus carries a GPU's atomics.
        CL_DEVICE_HOST_MEM_CAPABILITIES_INTEL | CL_DEVICE_CROSS_DEVICE_SHARED_MEM_CAPABILITIES_INTEL => {
            access | concurrent
        }
        CL_DEVICE_SINGLE_DEVICE_SHARED_MEM_CAPABILITIES_INTEL => shared,
        CL_DEVICE_SHARED_SYSTEM_MEM_CAPABILITIES_INTEL if device.has_system_svm() => shared,
        CL_DEVICE_SHARED_SYSTEM_MEM_CAPABILITIES_INTEL => 0,
        _ => return None,
    }))
}

pub extern "C" fn clHostMemAllocINTEL(
    context: Raw<Context>,
    properties: In<u64>,
    size: usize,
    alignment: cl_uint,
    status: Out<cl_int>,
) -> usize {
    guard_value(status, || {
        Ok(context.get()?.allocate_usm(Kind::HostUsm, None, &properties.properties()?, size, alignment)? as usize)
    })
}

pub extern "C" fn clDeviceMemAllocINTEL(
    context: Raw<Context>,
    device: Raw<Device>,
    properties: In<u64>,
    size: usize,
    alignment: cl_uint,
    status: Out<cl_int>,
) -> usize {
    guard_value(status, || {
        Ok(context.get()?.allocate_usm(
            Kind::DeviceUsm,
            Some(device.get()?),
            &properties.properties()?,
            size,
            alignment,
        )? as usize)
    })
}

pub extern "C" fn clSharedMemAllocINTEL(
    context: Raw<Context>,
    device: Raw<Device>,
    properties: In<u64>,
    size: usize,
    alignment: cl_uint,
    status: Out<cl_int>,
) -> usize {
    guard_value(status, || {
        Ok(context.get()?.allocate_usm(
            Kind::SharedUsm,
            device.optional()?,
            &properties.properties()?,
            size,
            alignment,
        )? as usize)
    })
}

pub extern "C" fn clMemFreeINTEL(context: Raw<Context>, pointer: u64) -> cl_int {
    guard(|| context.get()?.free_usm(pointer, false))
}

pub extern "C" fn clMemBlockingFreeINTEL(context: Raw<Context>, pointer: u64) -> cl_int {
    guard(|| context.get()?.free_usm(pointer, true))
}

pub extern "C" fn clGetMemAllocInfoINTEL(
    context: Raw<Context>,
    pointer: u64,
    name: cl_uint,
    room: usize,
    value: Out<u8>,
    size: Out<usize>,
) -> cl_int {
    guard(|| {
        let out = Reply::new(room, value, size);
        let found = context.get()?.inspect_pointer(pointer, |found| {
            let kind = match found.kind {
                Kind::HostUsm | Kind::FineSvm => CL_MEM_TYPE_HOST_INTEL,
                Kind::DeviceUsm | Kind::Buffer => CL_MEM_TYPE_DEVICE_INTEL,
                Kind::SharedUsm | Kind::CoarseSvm => CL_MEM_TYPE_SHARED_INTEL,
            };
            (kind, found.base, found.size, found.flags, found.device.as_ref().map_or(0, handle::of))
        });
        let (kind, base, bytes, flags, device) = found.unwrap_or((CL_MEM_TYPE_UNKNOWN_INTEL, 0, 0, 0, 0));
        match name {
            CL_MEM_ALLOC_TYPE_INTEL => out.put::<cl_uint>(kind),
            CL_MEM_ALLOC_BASE_PTR_INTEL => out.put::<u64>(base),
            CL_MEM_ALLOC_SIZE_INTEL => out.put::<usize>(bytes),
            CL_MEM_ALLOC_FLAGS_INTEL => out.put::<cl_bitfield>(flags),
            CL_MEM_ALLOC_DEVICE_INTEL => out.put::<usize>(device),
            _ => out.unknown(name),
        }
    })
}

pub extern "C" fn clEnqueueMemFillINTEL(
    queue: Raw<Queue>,
    to: In<u8>,
    bytes: In<u8>,
    pattern_size: usize,
    size: usize,
    n: cl_uint,
    waits: In<Raw<Event>>,
    event: Out<Raw<Event>>,
) -> cl_int {
    guard(|| {
        Waits(n, waits, event).enqueue(queue, CL_FALSE, |queue| {
            Command::fill_pointer(
                CL_COMMAND_MEMFILL_INTEL,
                queue,
                to.host_pointer(),
                pattern(bytes, pattern_size),
                size,
            )
        })
    })
}

/// The extension's first revisions had this in place of the fill.
pub extern "C" fn clEnqueueMemsetINTEL(
    queue: Raw<Queue>,
    to: In<u8>,
    value: cl_int,
    size: usize,
    n: cl_uint,
    waits: In<Raw<Event>>,
    event: Out<Raw<Event>>,
) -> cl_int {
    guard(|| {
        Waits(n, waits, event).enqueue(queue, CL_FALSE, |queue| {
            Command::fill_pointer(CL_COMMAND_MEMFILL_INTEL, queue, to.host_pointer(), &[value as u8], size)
        })
    })
}

pub extern "C" fn clEnqueueMemcpyINTEL(
    queue: Raw<Queue>,
    blocking: cl_bool,
    to: In<u8>,
    from: In<u8>,
    size: usize,
    n: cl_uint,
    waits: In<Raw<Event>>,
    event: Out<Raw<Event>>,
) -> cl_int {
    guard(|| {
        Waits(n, waits, event).enqueue(queue, blocking, |queue| {
            Command::copy_pointers(CL_COMMAND_MEMCPY_INTEL, queue, to.host_pointer(), from.host_pointer(), size)
        })
    })
}

pub extern "C" fn clEnqueueMigrateMemINTEL(
    queue: Raw<Queue>,
    pointer: u64,
    size: usize,
    flags: cl_mem_migration_flags,
    n: cl_uint,
    waits: In<Raw<Event>>,
    event: Out<Raw<Event>>,
) -> cl_int {
    guard(|| {
        Waits(n, waits, event).enqueue(queue, CL_FALSE, |queue| {
            Command::migrate_pointers(CL_COMMAND_MIGRATEMEM_INTEL, queue, [(pointer, size)], flags)
        })
    })
}

pub extern "C" fn clEnqueueMemAdviseINTEL(
    queue: Raw<Queue>,
    pointer: u64,
    size: usize,
    advice: cl_uint,
    n: cl_uint,
    waits: In<Raw<Event>>,
    event: Out<Raw<Event>>,
) -> cl_int {
    guard(|| Waits(n, waits, event).enqueue(queue, CL_FALSE, |queue| Command::advise(queue, (pointer, size), advice)))
}
