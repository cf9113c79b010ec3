//! cl_amd_liquid_flash.

use crate::prelude::*;
use crate::transfer::span;
use driver::runtime::File;

/// `name` is a `wchar_t` string, which on Linux is UTF-32.
pub extern "C" fn clCreateSsgFileObjectAMD(
    context: Raw<Context>,
    flags: cl_uint,
    name: In<u32>,
    status: Out<cl_int>,
) -> Raw<File> {
    create(status, || {
        let (context, name) = (context.get()?, name.until(0, 1));
        heap::check_room(4 * size_of_val(name))?;
        let path = name.iter().map(|&unit| char::from_u32(unit)).collect::<Option<String>>();
        File::open(context, flags, &path.ok_or_else(|| error!(CL_INVALID_VALUE, "file_name is not Unicode"))?)
    })
}

pub extern "C" fn clRetainSsgFileObjectAMD(file: Raw<File>) -> cl_int {
    guard(|| file.retain())
}

pub extern "C" fn clReleaseSsgFileObjectAMD(file: Raw<File>) -> cl_int {
    guard(|| file.release())
}

pub extern "C" fn clGetSsgFileObjectInfoAMD(
    file: Raw<File>,
    name: cl_uint,
    room: usize,
    value: Out<u8>,
    size: Out<usize>,
) -> cl_int {
    guard(|| {
        let (file, out) = (file.get()?, Reply::new(room, value, size));
        match name {
            CL_FILE_BLOCK_SIZE_AMD => out.put::<cl_uint>(File::BLOCK_BYTES as cl_uint),
            CL_FILE_SIZE_AMD => out.put::<cl_ulong>(file.size),
            _ => out.unknown(name),
        }
    })
}

pub extern "C" fn clEnqueueReadSsgFileAMD(
    queue: Raw<Queue>,
    buffer: Raw<Memory>,
    blocking: cl_bool,
    offset: usize,
    size: usize,
    file: Raw<File>,
    file_offset: usize,
    n: cl_uint,
    waits: In<Raw<Event>>,
    event: Out<Raw<Event>>,
) -> cl_int {
    guard(|| {
        Waits(n, waits, event).enqueue(queue, blocking, |queue| {
            Command::read_file(queue, span(queue, buffer, offset, size)?, file.get()?, file_offset)
        })
    })
}

pub extern "C" fn clEnqueueWriteSsgFileAMD(
    queue: Raw<Queue>,
    buffer: Raw<Memory>,
    blocking: cl_bool,
    offset: usize,
    size: usize,
    file: Raw<File>,
    file_offset: usize,
    n: cl_uint,
    waits: In<Raw<Event>>,
    event: Out<Raw<Event>>,
) -> cl_int {
    guard(|| {
        Waits(n, waits, event).enqueue(queue, blocking, |queue| {
            Command::write_file(queue, span(queue, buffer, offset, size)?, file.get()?, file_offset)
        })
    })
}
