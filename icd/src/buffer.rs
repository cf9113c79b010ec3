//! Creating, holding and asking about buffers.

use crate::prelude::*;

pub extern "C" fn clCreateBuffer(
    context: Raw<Context>,
    flags: cl_mem_flags,
    size: usize,
    host: In<u8>,
    status: Out<cl_int>,
) -> Raw<Memory> {
    create(status, || Memory::buffer(context.get()?, Vec::new(), flags, size, host.host_pointer()))
}

pub extern "C" fn clCreateBufferWithProperties(
    context: Raw<Context>,
    properties: In<u64>,
    flags: cl_mem_flags,
    size: usize,
    host: In<u8>,
    status: Out<cl_int>,
) -> Raw<Memory> {
    create(status, || {
        Memory::buffer(
            context.get()?,
            properties.properties_of(&Memory::PROPERTY_NAMES)?,
            flags,
            size,
            host.host_pointer(),
        )
    })
}

pub extern "C" fn clCreateBufferNV(
    context: Raw<Context>,
    flags: cl_mem_flags,
    placement: cl_mem_flags,
    size: usize,
    host: In<u8>,
    status: Out<cl_int>,
) -> Raw<Memory> {
    create(status, || Memory::placed_buffer(context.get()?, Vec::new(), [flags, placement], size, host.host_pointer()))
}

pub extern "C" fn clCreateSubBuffer(
    parent: Raw<Memory>,
    flags: cl_mem_flags,
    kind: cl_buffer_create_type,
    region: In<[usize; 2]>,
    status: Out<cl_int>,
) -> Raw<Memory> {
    create(status, || {
        let parent = parent.get()?;
        ensure!(kind == CL_BUFFER_CREATE_TYPE_REGION, CL_INVALID_VALUE, "{kind:#x} is not a buffer_create_type");
        let [origin, size] = region.required("buffer_create_info")?;
        parent.sub_buffer(flags, origin, size)
    })
}

pub extern "C" fn clRetainMemObject(memory: Raw<Memory>) -> cl_int {
    guard(|| memory.retain())
}

pub extern "C" fn clReleaseMemObject(memory: Raw<Memory>) -> cl_int {
    guard(|| memory.release())
}

pub extern "C" fn clSetMemObjectDestructorCallback(
    raw: Raw<Memory>,
    callback: Callback<Memory>,
    data: UserData,
) -> cl_int {
    guard(|| {
        let (memory, callback) = (raw.get()?, crate::args::required(callback)?);
        memory.destructors.add(move || callback(raw, data));
        Ok(())
    })
}

pub extern "C" fn clGetMemObjectInfo(
    memory: Raw<Memory>,
    name: cl_uint,
    room: usize,
    value: Out<u8>,
    size: Out<usize>,
) -> cl_int {
    guard(|| {
        let (memory, out) = (memory.get()?, Reply::new(room, value, size));
        match name {
            CL_MEM_TYPE => out.put::<cl_mem_object_type>(
                memory.image.as_ref().map_or(CL_MEM_OBJECT_BUFFER, |image| image.geometry.kind),
            ),
            CL_MEM_FLAGS => out.put::<cl_mem_flags>(memory.flags),
            CL_MEM_SIZE => out.put::<usize>(memory.size),
            CL_MEM_HOST_PTR => out.put::<u64>(memory.host_pointer().unwrap_or(0)),
            CL_MEM_MAP_COUNT => out.put::<cl_uint>(memory.mappings.count() as cl_uint),
            CL_MEM_REFERENCE_COUNT => out.references(&*memory),
            CL_MEM_CONTEXT => out.handle(&memory.context),
            CL_MEM_ASSOCIATED_MEMOBJECT => out.handle(memory.parent.as_ref()),
            CL_MEM_OFFSET => out.put::<usize>(if memory.image.is_some() { 0 } else { memory.origin }),
            CL_MEM_USES_SVM_POINTER => out.flag(memory.uses_svm),
            CL_MEM_DEVICE_ADDRESS_EXT => out.list::<u64>(&memory.device_addresses()?),
            CL_MEM_PROPERTIES => out.list::<u64>(&memory.properties),
            _ => out.unknown(name),
        }
    })
}
