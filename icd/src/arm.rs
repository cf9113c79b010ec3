//! Arm's extensions.

use crate::prelude::*;
use driver::runtime::Import;

pub const SCHEDULING_CONTROLS: cl_bitfield = CL_DEVICE_SCHEDULING_KERNEL_BATCHING_ARM
    | CL_DEVICE_SCHEDULING_WORKGROUP_BATCH_SIZE_ARM
    | CL_DEVICE_SCHEDULING_WORKGROUP_BATCH_SIZE_MODIFIER_ARM;

pub extern "C" fn clImportMemoryARM(
    context: Raw<Context>,
    flags: cl_mem_flags,
    properties: In<u64>,
    memory: In<u8>,
    size: usize,
    status: Out<cl_int>,
) -> Raw<Memory> {
    create(status, || {
        let (context, pointer) =
            (context.get()?, memory.host_pointer().ok_or_else(|| error!(CL_INVALID_VALUE, "memory is null"))?);
        match Import::parse(&properties.properties()?)? {
            Import::Host => Memory::import_host(context, flags, pointer, size),
            Import::DmaBuf => Memory::import_dma_buf(context, flags, memory.cast().required("memory")?, size),
        }
    })
}
