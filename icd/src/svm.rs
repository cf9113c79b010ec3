//! Shared virtual memory.

use crate::prelude::*;
use crate::transfer::pattern;

pub extern "C" fn clSVMAlloc(context: Raw<Context>, flags: cl_svm_mem_flags, size: usize, alignment: cl_uint) -> u64 {
    let mut pointer = 0;
    guard(|| context.get()?.allocate_svm(flags, size, alignment).map(|address| pointer = address));
    pointer
}

pub extern "C" fn clSVMFree(context: Raw<Context>, pointer: u64) {
    guard(|| context.get()?.free_svm(pointer));
}

pub extern "C" fn clEnqueueSVMFree(
    raw: Raw<Queue>,
    count: cl_uint,
    pointers: In<u64>,
    free: Option<extern "C" fn(Raw<Queue>, cl_uint, *mut u64, UserData)>,
    data: UserData,
    n: cl_uint,
    waits: In<Raw<Event>>,
    event: Out<Raw<Event>>,
) -> cl_int {
    guard(|| {
        Waits(n, waits, event).enqueue(raw, CL_FALSE, |queue| {
            let kept = queue.clone();
            let free =
                free.map(|free| move |pointers: &mut [u64]| free(Raw::of(&kept), count, pointers.as_mut_ptr(), data));
            Ok(Command::free_svm(queue, heap::copy_of(pointers.list(count, "svm_pointers")?)?, free))
        })
    })
}

pub fn copy_svm(queue: &Queue, to: In<u8>, from: In<u8>, size: usize) -> Result<Command> {
    Command::copy_pointers(CL_COMMAND_SVM_MEMCPY, queue, to.host_pointer(), from.host_pointer(), size)
}

pub extern "C" fn clEnqueueSVMMemcpy(
    queue: Raw<Queue>,
    blocking: cl_bool,
    to: In<u8>,
    from: In<u8>,
    size: usize,
    n: cl_uint,
    waits: In<Raw<Event>>,
    event: Out<Raw<Event>>,
) -> cl_int {
    guard(|| Waits(n, waits, event).enqueue(queue, blocking, |queue| copy_svm(queue, to, from, size)))
}

pub fn fill_svm(queue: &Queue, to: In<u8>, bytes: In<u8>, pattern_size: usize, size: usize) -> Result<Command> {
    Command::fill_pointer(CL_COMMAND_SVM_MEMFILL, queue, to.host_pointer(), pattern(bytes, pattern_size), size)
}

pub extern "C" fn clEnqueueSVMMemFill(
    queue: Raw<Queue>,
    to: In<u8>,
    bytes: In<u8>,
    pattern_size: usize,
    size: usize,
    n: cl_uint,
    waits: In<Raw<Event>>,
    event: Out<Raw<Event>>,
) -> cl_int {
    guard(|| Waits(n, waits, event).enqueue(queue, CL_FALSE, |queue| fill_svm(queue, to, bytes, pattern_size, size)))
}

pub extern "C" fn clEnqueueSVMMap(
    queue: Raw<Queue>,
    blocking: cl_bool,
    flags: cl_map_flags,
    pointer: u64,
    size: usize,
    n: cl_uint,
    waits: In<Raw<Event>>,
    event: Out<Raw<Event>>,
) -> cl_int {
    guard(|| Waits(n, waits, event).submit(queue, blocking, |queue, how| queue.map_svm(pointer, size, flags, how)))
}

pub extern "C" fn clEnqueueSVMUnmap(
    queue: Raw<Queue>,
    pointer: u64,
    n: cl_uint,
    waits: In<Raw<Event>>,
    event: Out<Raw<Event>>,
) -> cl_int {
    guard(|| Waits(n, waits, event).submit(queue, CL_FALSE, |queue, how| queue.unmap_svm(pointer, how)))
}

pub extern "C" fn clEnqueueSVMMigrateMem(
    queue: Raw<Queue>,
    count: cl_uint,
    pointers: In<u64>,
    sizes: In<usize>,
    flags: cl_mem_migration_flags,
    n: cl_uint,
    waits: In<Raw<Event>>,
    event: Out<Raw<Event>>,
) -> cl_int {
    guard(|| {
        Waits(n, waits, event).enqueue(queue, CL_FALSE, |queue| {
            let sizes = sizes.slice(count as usize).iter().copied().chain(std::iter::repeat(0));
            let ranges = pointers.non_empty(count, "svm_pointers")?.iter().copied().zip(sizes);
            Command::migrate_pointers(CL_COMMAND_SVM_MIGRATE_MEM, queue, ranges, flags)
        })
    })
}
