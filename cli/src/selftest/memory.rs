//! Checks of the memory extensions and of SVM.

use super::core::{COUNT, ramp};
use super::{Bench, Check, same};
use crate::cl::*;
use crate::client::Argument::Buffer;
use crate::client::{Handle, NONE, Object, call, make, query};
use anyhow::Result;
use std::os::fd::AsRawFd;

pub const CHECKS: &[Check] = &[
    Check::of("shared virtual memory", &[], svm),
    Check::of("unified shared memory", &["cl_intel_unified_shared_memory"], usm),
    Check::of("device addresses", &["cl_ext_buffer_device_address"], device_address),
    Check::of("a copy between contexts", &["cl_amd_copy_buffer_p2p"], p2p),
    Check::of("bus-addressable memory", &[], bus),
    Check::of("file transfers", &["cl_amd_liquid_flash"], files),
    Check::of("imported host memory", &["cl_arm_import_memory", "cl_arm_import_memory_host"], import_host),
    Check::of("an imported descriptor", &["cl_arm_import_memory_dma_buf"], import_descriptor),
];

/// This works whether it is listed or not, so its check always runs.
pub const BUS: &str = "cl_amd_bus_addressable_memory";

pub const BYTES: usize = 4 * COUNT;
const DOUBLE: &[u8] = b"kernel void run(global uint *p) { p[get_global_id(0)] *= 2; }";

pub fn doubled() -> impl Iterator<Item = u32> {
    ramp().into_iter().map(|value| 2 * value)
}

pub fn double(bench: &Bench, buffer: &Object) -> Result<()> {
    bench.queue.launch(&bench.context.build(DOUBLE, "")?, &[Buffer(buffer)], [0, COUNT, 0]).map(drop)
}

/// Doubles the values behind a pointer, which `set` makes the kernel's argument.
fn double_pointer(bench: &Bench, set: impl Fn(Handle) -> Result<()>) -> Result<()> {
    let program = bench.context.build(DOUBLE, "")?;
    let kernel = make!(clCreateKernel(program.raw, c"run".as_ptr()), "clReleaseKernel")?;
    set(kernel.raw)?;
    call!(clEnqueueNDRangeKernel(bench.queue.0.raw, kernel.raw, 1u32, NONE, &COUNT, NONE, 0u32, NONE, NONE))
}

fn svm(bench: &Bench) -> Result<()> {
    let (context, queue, mut values) = (bench.context.object.raw, bench.queue.0.raw, ramp());
    let pointer = call!(clSVMAlloc(context, CL_MEM_READ_WRITE, BYTES, 0u32) -> Handle);
    call!(clEnqueueSVMMemcpy(queue, CL_TRUE, pointer, values.as_ptr(), BYTES, 0u32, NONE, NONE))?;
    double_pointer(bench, |kernel| call!(clSetKernelArgSVMPointer(kernel, 0u32, pointer)))?;
    call!(clEnqueueSVMMemcpy(queue, CL_TRUE, values.as_mut_ptr(), pointer, BYTES, 0u32, NONE, NONE))?;
    same(values, doubled())
}

fn usm(bench: &Bench) -> Result<()> {
    let (context, device, queue) = (bench.context.object.raw, bench.context.device, bench.queue.0.raw);
    for pointer in [
        call!(clHostMemAllocINTEL(context, NONE, BYTES, 0u32, NONE) -> Handle),
        call!(clDeviceMemAllocINTEL(context, device, NONE, BYTES, 0u32, NONE) -> Handle),
        call!(clSharedMemAllocINTEL(context, device, NONE, BYTES, 0u32, NONE) -> Handle),
    ] {
        let mut values = ramp();
        call!(clEnqueueMemcpyINTEL(queue, CL_TRUE, pointer, values.as_ptr(), BYTES, 0u32, NONE, NONE))?;
        double_pointer(bench, |kernel| call!(clSetKernelArgMemPointerINTEL(kernel, 0u32, pointer)))?;
        call!(clEnqueueMemcpyINTEL(queue, CL_TRUE, values.as_mut_ptr(), pointer, BYTES, 0u32, NONE, NONE))?;
        call!(clMemBlockingFreeINTEL(context, pointer))?;
        same(values, doubled())?;
    }
    Ok(())
}

fn device_address(bench: &Bench) -> Result<()> {
    let (context, values) = (bench.context.object.raw, ramp());
    let properties = [u64::from(CL_MEM_DEVICE_PRIVATE_ADDRESS_EXT), 1, 0];
    let buffer = make!(
        clCreateBufferWithProperties(context, properties.as_ptr(), CL_MEM_COPY_HOST_PTR, BYTES, values.as_ptr()),
        "clReleaseMemObject"
    )?;
    let addresses: Vec<u64> =
        query(|room, value, size| call!(clGetMemObjectInfo(buffer.raw, CL_MEM_DEVICE_ADDRESS_EXT, room, value, size)))?;
    double_pointer(bench, |kernel| call!(clSetKernelArgDevicePointerEXT(kernel, 0u32, addresses[0])))?;
    same(bench.queue.read(&buffer, COUNT)?, doubled())
}

/// To every device, this one included.
fn p2p(bench: &Bench) -> Result<()> {
    let (source, queue) = (bench.context.buffer(&ramp())?, bench.queue.0.raw);
    double(bench, &source)?;
    for device in crate::client::Driver::get()?.devices()? {
        let other = Bench::new(device)?;
        let target = other.context.buffer(&ramp())?;
        call!(clEnqueueCopyBufferP2PAMD(queue, source.raw, target.raw, 0usize, 0usize, BYTES, 0u32, NONE, NONE))?;
        call!(clFinish(queue))?;
        same(other.queue.read(&target, COUNT)?, doubled())?;
    }
    Ok(())
}

fn bus(bench: &Bench) -> Result<()> {
    let (producer, queue, values, mut address) =
        (Bench::new(bench.context.device)?, bench.queue.0.raw, ramp(), [0u64; 2]);
    let create = |on: &Bench, flags: u64, host: *const c_void| {
        make!(clCreateBuffer(on.context.object.raw, flags, BYTES, host), "clReleaseMemObject")
    };
    let surface = create(bench, CL_MEM_BUS_ADDRESSABLE_AMD, NONE)?;
    call!(clEnqueueMakeBuffersResidentAMD(queue, 1u32, &surface.raw, CL_TRUE, &raw mut address, 0u32, NONE, NONE))?;
    let (window, writer) =
        (create(&producer, CL_MEM_EXTERNAL_PHYSICAL_AMD, address.as_ptr().cast())?, producer.queue.0.raw);
    call!(clEnqueueWriteBuffer(writer, window.raw, CL_TRUE, 0usize, BYTES, values.as_ptr(), 0u32, NONE, NONE))?;
    call!(clEnqueueWriteSignalAMD(writer, window.raw, 1u32, 0u64, 0u32, NONE, NONE))?;
    call!(clFlush(writer))?;
    call!(clEnqueueWaitSignalAMD(queue, surface.raw, 1u32, 0u32, NONE, NONE))?;
    same(bench.queue.read(&surface, COUNT)?, values)
}

pub fn ramp_file() -> Result<tempfile::NamedTempFile> {
    let file = tempfile::NamedTempFile::new()?;
    std::fs::write(&file, bytemuck::cast_slice(&ramp()))?;
    Ok(file)
}

fn files(bench: &Bench) -> Result<()> {
    let (path, buffer, queue) = (ramp_file()?, bench.context.buffer(&[0u32; COUNT])?, bench.queue.0.raw);
    let name: Vec<u32> = path.path().to_string_lossy().chars().map(u32::from).chain([0]).collect();
    let file = make!(
        clCreateSsgFileObjectAMD(bench.context.object.raw, CL_FILE_READ_WRITE_AMD, name.as_ptr()),
        "clReleaseSsgFileObjectAMD"
    )?;
    call!(clEnqueueReadSsgFileAMD(queue, buffer.raw, CL_TRUE, 0usize, BYTES, file.raw, 0usize, 0u32, NONE, NONE))?;
    double(bench, &buffer)?;
    call!(clEnqueueWriteSsgFileAMD(queue, buffer.raw, CL_TRUE, 0usize, BYTES, file.raw, 0usize, 0u32, NONE, NONE))?;
    same(bytemuck::pod_collect_to_vec(&std::fs::read(&path)?), doubled())
}

fn double_imported(bench: &Bench, kind: cl_uint, memory: *const c_void) -> Result<()> {
    let (context, properties) = (bench.context.object.raw, [CL_IMPORT_TYPE_ARM.into(), kind.into(), 0u64]);
    let buffer =
        make!(clImportMemoryARM(context, CL_MEM_READ_WRITE, properties.as_ptr(), memory, BYTES), "clReleaseMemObject")?;
    double(bench, &buffer)?;
    call!(clFinish(bench.queue.0.raw))
}

fn import_host(bench: &Bench) -> Result<()> {
    #[repr(align(4096))]
    struct Page([u32; COUNT]);
    // The driver may let go of the page only after the buffer's release has returned.
    let page = Box::leak(Box::new(Page(std::array::from_fn(|index| index as u32))));
    double_imported(bench, CL_IMPORT_TYPE_HOST_ARM, page.0.as_mut_ptr().cast())?;
    same(page.0.to_vec(), doubled())
}

/// A file stands in for a dma-buf: the driver maps both alike.
fn import_descriptor(bench: &Bench) -> Result<()> {
    let file = ramp_file()?;
    double_imported(bench, CL_IMPORT_TYPE_DMA_BUF_ARM, std::ptr::from_ref(&file.as_raw_fd()).cast())?;
    same(bytemuck::pod_collect_to_vec(&std::fs::read(&file)?), doubled())
}
