//! Checks of sharing with OpenGL, with exporters and with the GPU's own runtime.

use super::core::{COUNT, ramp};
use super::memory::{BYTES, double, doubled, ramp_file};
use super::{Bench, Check, Skipped, same};
use crate::cl::*;
use crate::client::{Context, Handle, NONE, Object, Queue, call, make};
use anyhow::{Context as _, Result, ensure};
use std::os::fd::IntoRawFd;

pub const CHECKS: &[Check] = &[
    Check::of("OpenGL", &["cl_khr_gl_sharing", "cl_khr_gl_event", "cl_khr_gl_depth_images"], opengl),
    Check::of("opaque memory", &["cl_khr_external_memory", "cl_khr_external_memory_opaque_fd"], opaque_memory),
    Check::of("a dma-buf", &["cl_khr_external_memory_dma_buf"], dma_buf),
    Check::of("an opaque semaphore", &["cl_khr_external_semaphore_opaque_fd"], opaque_semaphore),
    Check::of("a sync file", &["cl_khr_external_semaphore", "cl_khr_external_semaphore_sync_fd"], sync_file),
    Check::of("the runtime's stream", &["cl_ferricl_native_streams"], native_stream),
];

/// Calls a function of EGL or OpenGL. Each argument is an integer or a pointer.
macro_rules! gl {
    ($egl:ident.$name:ident($($argument:expr),*)) => {
        // SAFETY: each use passes the arguments of the function's specification.
        unsafe {
            let find = $egl.get::<extern "C" fn(*const u8) -> Option<_>>("eglGetProcAddress")?;
            let function: unsafe extern "C" fn($(call!(@infer $argument)),*) -> usize =
                find(concat!(stringify!($name), "\0").as_ptr()).context(Skipped("EGL is too old"))?;
            function($($argument as usize),*)
        }
    };
}

fn opengl(bench: &Bench) -> Result<()> {
    const PLATFORM_DEVICE: u32 = 0x313F;
    const OPENGL_API: u32 = 0x30A2;
    const ARRAY_BUFFER: u32 = 0x8892;
    const DYNAMIC_DRAW: u32 = 0x88E8;
    // SAFETY: EGL does nothing until it is called. It stays loaded, since its context is never destroyed.
    let egl =
        Box::leak(Box::new(unsafe { libloading::Library::new("libEGL.so.1") }.context(Skipped("there is no EGL"))?));
    let (mut screen, mut count, mut name, mut values) = (0usize, 0u32, 0u32, ramp());
    gl!(egl.eglQueryDevicesEXT(1, &raw mut screen, &raw mut count));
    ensure!(count > 0, Skipped("EGL has no device"));
    let display = gl!(egl.eglGetPlatformDisplayEXT(PLATFORM_DEVICE, screen, 0));
    gl!(egl.eglInitialize(display, 0, 0));
    gl!(egl.eglBindAPI(OPENGL_API));
    let theirs = gl!(egl.eglCreateContext(display, 0, 0, 0));
    ensure!(theirs != 0, Skipped("EGL's first device has no OpenGL"));
    gl!(egl.eglMakeCurrent(display, 0, 0, theirs));
    gl!(egl.glGenBuffers(1, &raw mut name));
    gl!(egl.glBindBuffer(ARRAY_BUFFER, name));
    gl!(egl.glBufferData(ARRAY_BUFFER, BYTES, values.as_ptr(), DYNAMIC_DRAW));

    let (device, properties) =
        (bench.context.device, [CL_GL_CONTEXT_KHR as usize, theirs, CL_EGL_DISPLAY_KHR as usize, display, 0]);
    let object = make!(clCreateContext(properties.as_ptr(), 1u32, &raw const device, NONE, NONE), "clReleaseContext")?;
    let shared = Bench::in_context(Context { device, object })?;
    let buffer = make!(clCreateFromGLBuffer(shared.context.object.raw, CL_MEM_READ_WRITE, name), "clReleaseMemObject")?;
    call!(clEnqueueAcquireGLObjects(shared.queue.0.raw, 1u32, &buffer.raw, 0u32, NONE, NONE))?;
    double(&shared, &buffer)?;
    call!(clEnqueueReleaseGLObjects(shared.queue.0.raw, 1u32, &buffer.raw, 0u32, NONE, NONE))?;
    gl!(egl.glGetBufferSubData(ARRAY_BUFFER, 0, BYTES, values.as_mut_ptr()));
    same(values, doubled())
}

fn double_external(bench: &Bench, kind: cl_uint, descriptor: i32) -> Result<()> {
    let (context, queue, properties) =
        (bench.context.object.raw, bench.queue.0.raw, [kind.into(), descriptor as u64, 0]);
    let buffer =
        make!(clCreateBufferWithProperties(context, properties.as_ptr(), 0u64, BYTES, NONE), "clReleaseMemObject")?;
    call!(clEnqueueAcquireExternalMemObjectsKHR(queue, 1u32, &buffer.raw, 0u32, NONE, NONE))?;
    double(bench, &buffer)?;
    call!(clEnqueueReleaseExternalMemObjectsKHR(queue, 1u32, &buffer.raw, 0u32, NONE, NONE))?;
    call!(clFinish(queue))
}

fn opaque_memory(bench: &Bench) -> Result<()> {
    let is_cpu = bench.context.device.info::<cl_device_type>(CL_DEVICE_TYPE)? == [CL_DEVICE_TYPE_CPU];
    ensure!(is_cpu, Skipped("a GPU takes only Vulkan's"));
    let file = ramp_file()?;
    double_external(bench, CL_EXTERNAL_MEMORY_HANDLE_OPAQUE_FD_KHR, file.reopen()?.into_raw_fd())?;
    same(bytemuck::pod_collect_to_vec(&std::fs::read(&file)?), doubled())
}

/// A bus-addressable surface is the exporter.
fn dma_buf(bench: &Bench) -> Result<()> {
    let (context, queue, mut descriptor) = (bench.context.object.raw, bench.queue.0.raw, -1);
    let surface = make!(clCreateBuffer(context, CL_MEM_BUS_ADDRESSABLE_AMD, BYTES, NONE), "clReleaseMemObject")?;
    call!(clEnqueueWriteBuffer(queue, surface.raw, CL_TRUE, 0usize, BYTES, ramp().as_ptr(), 0u32, NONE, NONE))?;
    call!(clExportDmaBufFERRICL(surface.raw, &raw mut descriptor)).context(Skipped("this system exports none"))?;
    double_external(bench, CL_EXTERNAL_MEMORY_HANDLE_DMA_BUF_KHR, descriptor)?;
    same(bench.queue.read(&surface, COUNT)?, doubled())
}

fn semaphore(bench: &Bench, property: cl_uint, values: &[u64]) -> Result<Object> {
    let kind = [CL_SEMAPHORE_TYPE_KHR, CL_SEMAPHORE_TYPE_BINARY_KHR, property].map(u64::from);
    let properties = [&kind, values, &[0]].concat();
    make!(clCreateSemaphoreWithPropertiesKHR(bench.context.object.raw, properties.as_ptr()), "clReleaseSemaphoreKHR")
}

fn wait_for(queue: &Queue, semaphore: Handle) -> Result<()> {
    call!(clEnqueueWaitSemaphoresKHR(queue.0.raw, 1u32, &semaphore, NONE, 0u32, NONE, NONE))
}

/// Only the semaphore and its import order the two queues.
fn opaque_semaphore(bench: &Bench) -> Result<()> {
    const OPAQUE: cl_uint = CL_SEMAPHORE_HANDLE_OPAQUE_FD_KHR;
    let exports = bench.context.device.info::<cl_uint>(CL_DEVICE_SEMAPHORE_EXPORT_HANDLE_TYPES_KHR)?;
    ensure!(exports.contains(&OPAQUE), Skipped("no Vulkan driver has the GPU"));
    let (exported, mut descriptor) =
        (semaphore(bench, CL_SEMAPHORE_EXPORT_HANDLE_TYPES_KHR, &[OPAQUE.into(), 0])?, -1i32);
    call!(clGetSemaphoreHandleForTypeKHR(
        exported.raw,
        bench.context.device,
        OPAQUE,
        4usize,
        &raw mut descriptor,
        NONE
    ))?;
    let (imported, buffer) = (semaphore(bench, OPAQUE, &[descriptor as u64])?, bench.context.buffer(&ramp())?);
    double(bench, &buffer)?;
    call!(clEnqueueSignalSemaphoresKHR(bench.queue.0.raw, 1u32, &exported.raw, NONE, 0u32, NONE, NONE))?;
    call!(clFlush(bench.queue.0.raw))?;
    let other = bench.context.queue()?;
    wait_for(&other, imported.raw)?;
    same(other.read(&buffer, COUNT)?, doubled())
}

/// The descriptor -1 stands for a fence that is signalled.
fn sync_file(bench: &Bench) -> Result<()> {
    let (fence, buffer) =
        (semaphore(bench, CL_SEMAPHORE_HANDLE_SYNC_FD_KHR, &[u64::MAX])?, bench.context.buffer(&ramp())?);
    wait_for(&bench.queue, fence.raw)?;
    same(bench.queue.read(&buffer, COUNT)?, ramp())
}

/// Only the default stream orders the two queues.
fn native_stream(bench: &Bench) -> Result<()> {
    let (buffer, other) = (bench.context.buffer(&ramp())?, bench.context.queue()?);
    double(bench, &buffer)?;
    call!(clEnqueueSignalStreamFERRICL(bench.queue.0.raw, NONE, 0u32, NONE, NONE))?;
    call!(clEnqueueWaitStreamFERRICL(other.0.raw, NONE, 0u32, NONE, NONE))?;
    same(other.read(&buffer, COUNT)?, doubled())
}
