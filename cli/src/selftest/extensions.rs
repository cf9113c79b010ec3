//! Checks of the extensions to the language, to queries and to objects.

use super::core::{COUNT, ramp};
use super::{Bench, Check, same};
use crate::cl::*;
use crate::client::Argument::Buffer;
use crate::client::{Context, Device, Handle, NONE, Object, Queue, call, make, query};
use anyhow::{Result, ensure};

pub const CHECKS: &[Check] = &[
    Check::of("media operations", &["cl_amd_media_ops", "cl_amd_media_ops2", "cl_amd_popcnt", "cl_amd_vec3"], media),
    Check::of("printf", &["cl_amd_printf"], printf),
    Check::of("C++ for OpenCL", &["cl_ext_cxx_for_opencl"], cxx),
    Check::of("programs from assembly", &["cl_amd_assembly_program"], assembly),
    Check::of("offline devices", &["cl_amd_offline_devices"], offline),
    Check::of("object metadata", &["cl_amd_object_metadata"], metadata),
    Check::of("event callbacks", &["cl_amd_event_callback", "cl_khr_create_command_queue"], callback),
    Check::of("versions and identity", &["cl_khr_icd", "cl_khr_extended_versioning", "cl_khr_device_uuid"], identity),
    Check::of("the suggested local size", &["cl_khr_suggested_local_work_size"], suggestion),
    Check::of("AMD's attributes", &["cl_amd_device_attribute_query"], amd_attributes),
    Check::of("NVIDIA's attributes", &["cl_nv_device_attribute_query"], nvidia_attributes),
    Check::of("NVIDIA's options and buffers", NVIDIA, nvidia_options),
    Check::of("the PCI address", &["cl_khr_pci_bus_info"], pci_address),
    Check::of("sub-devices", &["cl_ext_device_fission"], fission),
    Check::of("scheduling controls", &["cl_arm_scheduling_controls"], scheduling),
    Check::of("terminating a context", &["cl_khr_terminate_context"], terminate),
];

const NVIDIA: &[&str] = &["cl_nv_compiler_options", "cl_nv_create_buffer", "cl_nv_pragma_unroll"];

const NEXT: &[u8] = b"kernel void run(global uint *p) { p[get_global_id(0)]++; }";

fn increments(bench: &Bench, program: &Object) -> Result<()> {
    let buffer = bench.context.buffer(&ramp())?;
    bench.queue.launch(program, &[Buffer(&buffer)], [0, COUNT, 0])?;
    same(bench.queue.read(&buffer, COUNT)?, 1..=COUNT as u32)
}

fn media(bench: &Bench) -> Result<()> {
    let source = "#pragma OPENCL EXTENSION cl_amd_media_ops : enable
    #pragma OPENCL EXTENSION cl_amd_media_ops2 : enable
    #pragma OPENCL EXTENSION cl_amd_popcnt : enable
    kernel void run(global uint *p) {
        uint x = p[get_global_id(0)];
        uint3 parts = (uint3)(amd_bitalign(x, 0u, 24u), amd_bfe(x, 2u, 3u), amd_sad(x, 0u, 0u));
        p[get_global_id(0)] = parts.x + parts.y + parts.z + popcnt(x);
    }";
    let model = |x: u32| (x << 8) + (x >> 2 & 7) + (x & 255) + (x >> 8) + x.count_ones();
    same(bench.transform(source, &ramp())?, ramp().into_iter().map(model))
}

/// Prints nothing, but takes a place in the device's buffer.
fn printf(bench: &Bench) -> Result<()> {
    let source = "kernel void run(global uint *p) { p[get_global_id(0)] = 1 + printf(\"%.0d\", 0); }";
    same(bench.transform(source, &ramp())?, [1; COUNT])
}

fn cxx(bench: &Bench) -> Result<()> {
    let source =
        b"template <class T> void step(T &x) { x++; } kernel void run(global uint *p) { step(p[get_global_id(0)]); }";
    increments(bench, &bench.context.build(source, "-cl-std=CLC++")?)
}

fn assembly(bench: &Bench) -> Result<()> {
    let (context, compiled) = (&bench.context, bench.context.build(NEXT, "")?);
    let text: Vec<u8> =
        query(|room, value, size| call!(clGetProgramFormFERRICL(compiled.raw, c"asm".as_ptr(), room, value, size)))?;
    let program = make!(
        clCreateProgramWithAssemblyAMD(context.object.raw, 1u32, &text.as_ptr(), &text.len()),
        "clReleaseProgram"
    )?;
    increments(bench, &context.finish_build(program, "")?)
}

fn offline(_: &Bench) -> Result<()> {
    let context = Context::new(Device(call!(clGetOfflineDeviceFERRICL(c"gfx942".as_ptr()) -> Handle)))?;
    let binary = context.binary(&context.build(NEXT, "")?)?;
    context.program_with_binary(&binary).map(drop)
}

fn metadata(bench: &Bench) -> Result<()> {
    // A platform has few keys, and never frees one.
    static KEY: std::sync::OnceLock<usize> = std::sync::OnceLock::new();
    let platform = bench.context.device.info::<usize>(CL_DEVICE_PLATFORM)?[0];
    if KEY.get().is_none() {
        _ = KEY.set(call!(clCreateKeyAMD(platform, NONE, NONE) -> usize));
    }
    let (key, mut value) = (*KEY.wait(), 0usize);
    call!(clObjectSetValueForKeyAMD(bench.queue.0.raw, key, 77usize))?;
    call!(clObjectGetValueForKeyAMD(bench.queue.0.raw, key, &raw mut value))?;
    same(vec![value], [77])
}

fn callback(bench: &Bench) -> Result<()> {
    type Sender = std::sync::mpsc::Sender<cl_int>;
    extern "C" fn tell(_: Handle, status: cl_int, sender: Box<Sender>) {
        _ = sender.send(status);
    }
    let (context, (sender, receiver)) = (&bench.context, std::sync::mpsc::channel());
    let queue = Queue(make!(
        clCreateCommandQueueWithPropertiesKHR(context.object.raw, context.device, NONE),
        "clReleaseCommandQueue"
    )?);
    let event = queue.launch(&context.build(NEXT, "")?, &[Buffer(&context.buffer(&ramp())?)], [0, COUNT, 0])?;
    call!(clSetEventCallback(event.raw, CL_COMPLETE, tell as *const (), Box::<Sender>::into_raw(Box::new(sender))))?;
    call!(clFlush(queue.0.raw))?;
    same(vec![receiver.recv_timeout(std::time::Duration::from_secs(60))?], [CL_COMPLETE])
}

fn suggestion(bench: &Bench) -> Result<()> {
    let program = bench.context.build(b"kernel void run(global uint *p) { *p = get_local_size(0); }", "")?;
    let (kernel, buffer) =
        (make!(clCreateKernel(program.raw, c"run".as_ptr()), "clReleaseKernel")?, bench.context.buffer(&[0u32])?);
    let (global, mut local) = (COUNT, 0usize);
    call!(clSetKernelArg(kernel.raw, 0u32, size_of::<Handle>(), &raw const buffer.raw))?;
    call!(clGetKernelSuggestedLocalWorkSizeKHR(
        bench.queue.0.raw,
        kernel.raw,
        1u32,
        NONE,
        &raw const global,
        &raw mut local
    ))?;
    bench.queue.launch(&program, &[Buffer(&buffer)], [0, COUNT, 0])?;
    same(bench.queue.read(&buffer, 1)?, [local as u32])
}

fn identity(bench: &Bench) -> Result<()> {
    let device = bench.context.device;
    ensure!(device.info::<u8>(CL_DEVICE_UUID_KHR)?.len() == 16, "the UUID has a wrong length");
    let versioned = device.info::<cl_name_version>(CL_DEVICE_EXTENSIONS_WITH_VERSION)?;
    let names = versioned.into_iter().map(|entry| crate::client::text(entry.name.into())).collect();
    same(names, device.text(CL_DEVICE_EXTENSIONS)?.split(' ').map(str::to_owned))
}

fn agrees_with_the_wave_size(bench: &Bench, attribute: cl_uint) -> Result<()> {
    let device = bench.context.device;
    same(
        device.info::<u32>(attribute)?,
        [device.info::<usize>(CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE)?[0] as u32],
    )
}

fn amd_attributes(bench: &Bench) -> Result<()> {
    let device = bench.context.device;
    ensure!(!device.text(CL_DEVICE_BOARD_NAME_AMD)?.is_empty(), "the board has no name");
    if device.info::<u64>(CL_DEVICE_TYPE)? == [CL_DEVICE_TYPE_CPU] {
        return Ok(());
    }
    agrees_with_the_wave_size(bench, CL_DEVICE_WAVEFRONT_WIDTH_AMD)
}

fn nvidia_attributes(bench: &Bench) -> Result<()> {
    agrees_with_the_wave_size(bench, CL_DEVICE_WARP_SIZE_NV)
}

fn nvidia_options(bench: &Bench) -> Result<()> {
    let source = b"kernel void run(global uint *p) {
        #pragma unroll 2
        for (int i = 0; i < 4; i++) p[get_global_id(0)]++;
    }";
    let (context, values) = (&bench.context, ramp());
    let program = context.build(source, "-cl-nv-verbose -cl-nv-maxrregcount=32")?;
    ensure!(context.log(&program)?.contains("registers"), "the log does not count the registers");
    let (flags, bytes) = (CL_MEM_COPY_HOST_PTR, size_of_val(&values[..]));
    let buffer = make!(
        clCreateBufferNV(context.object.raw, flags, CL_MEM_LOCATION_HOST_NV, bytes, values.as_ptr()),
        "clReleaseMemObject"
    )?;
    bench.queue.launch(&program, &[Buffer(&buffer)], [0, COUNT, 0])?;
    same(bench.queue.read(&buffer, COUNT)?, values.iter().map(|x| x + 4))
}

fn pci_address(bench: &Bench) -> Result<()> {
    let (device, topology) = (bench.context.device, bench.context.device.info::<u8>(CL_DEVICE_TOPOLOGY_AMD)?);
    same(device.info::<u32>(CL_DEVICE_PCI_BUS_INFO_KHR)?[1..].to_vec(), topology[21..].iter().map(|&part| part.into()))
}

fn fission(bench: &Bench) -> Result<()> {
    if bench.context.device.info::<u32>(CL_DEVICE_MAX_COMPUTE_UNITS)? == [1] {
        return same(bench.context.device.info::<u32>(CL_DEVICE_PARTITION_MAX_SUB_DEVICES)?, [0]);
    }
    let (mut part, one_unit) = (Device(std::ptr::null_mut()), [CL_DEVICE_PARTITION_BY_COUNTS_EXT.into(), 1u64, 0, 0]);
    call!(clCreateSubDevicesEXT(bench.context.device, one_unit.as_ptr(), 1u32, &raw mut part, NONE))?;
    same(part.info::<u32>(CL_DEVICE_MAX_COMPUTE_UNITS)?, [1])?;
    let bench = Bench::new(part)?;
    increments(&bench, &bench.context.build(NEXT, "")?)
}

/// One batch that holds every group runs them in order.
fn scheduling(bench: &Bench) -> Result<()> {
    let source = b"kernel void run(global uint *p) { p[1 + get_global_id(0)] = atomic_inc(p); }";
    let (program, buffer) = (bench.context.build(source, "")?, bench.context.buffer(&[0u32; COUNT + 1])?);
    let kernel = make!(clCreateKernel(program.raw, c"run".as_ptr()), "clReleaseKernel")?;
    call!(clSetKernelExecInfo(kernel.raw, CL_KERNEL_EXEC_INFO_WORKGROUP_BATCH_SIZE_ARM, 4usize, &(COUNT as u32)))?;
    call!(clSetKernelArg(kernel.raw, 0u32, size_of::<Handle>(), &buffer.raw))?;
    call!(clEnqueueNDRangeKernel(bench.queue.0.raw, kernel.raw, 1u32, NONE, &COUNT, &1usize, 0u32, NONE, NONE))?;
    same(bench.queue.read(&buffer, COUNT + 1)?.split_off(1), ramp())
}

fn terminate(bench: &Bench) -> Result<()> {
    let (device, properties) = (bench.context.device, [CL_CONTEXT_TERMINATE_KHR as usize, 1, 0]);
    let object = make!(clCreateContext(properties.as_ptr(), 1u32, &device, NONE, NONE), "clReleaseContext")?;
    let context = Context { device, object };
    let program = context.build(b"kernel void run(global uint *p) { for (;;) atomic_inc(p); }", "")?;
    let (queue, buffer) = (context.queue()?, context.buffer(&[0u32])?);
    let endless = queue.launch(&program, &[Buffer(&buffer)], [0, 1, 1])?;
    call!(clFlush(queue.0.raw))?;
    call!(clTerminateContextKHR(context.object.raw))?;
    same(vec![call!(clWaitForEvents(1u32, &endless.raw) -> cl_int)], [CL_CONTEXT_TERMINATED_KHR])
}
