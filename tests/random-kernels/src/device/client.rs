//! A thin, safe client of OpenCL. It holds all of the program's `unsafe` code.

use crate::tree::NdRange;
use anyhow::{Context as _, Result, bail, ensure};
use cl_sys::*;
use std::ffi::{CString, c_void};

use std::ptr::{null, null_mut};

/// Calls a function that returns its status.
macro_rules! call {
    ($function:ident($($argument:expr),*)) => {
        check(stringify!($function), $function($($argument),*))
    };
}

/// Calls a function that makes an object, and returns its status through its last parameter.
macro_rules! create {
    ($function:ident($($argument:expr),*), $release:ident) => {{
        let mut status = 0;
        let raw = $function($($argument),*, &mut status);
        check(stringify!($function), status).map(|()| Handle { raw, release: $release })
    }};
}

fn check(function: &str, status: cl_int) -> Result<()> {
    ensure!(status == CL_SUCCESS, "{function} returned {status}");
    Ok(())
}

/// Runs a query twice: for the size of its answer, and for the answer.
fn answer(query: impl Fn(usize, *mut c_void, *mut usize) -> Result<()>) -> Result<Vec<u8>> {
    let mut size = 0;
    query(0, null_mut(), &mut size)?;
    let mut bytes = vec![0; size];
    query(size, bytes.as_mut_ptr().cast(), null_mut())?;
    Ok(bytes)
}

pub fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes.split(|&byte| byte == 0).next().unwrap_or_default()).into()
}

/// One reference to a live object.
struct Handle {
    raw: *mut c_void,
    release: unsafe extern "system" fn(*mut c_void) -> cl_int,
}

impl Drop for Handle {
    fn drop(&mut self) {
        // SAFETY: the handle owns this reference, and `release` is the function for its kind of object.
        unsafe { (self.release)(self.raw) };
    }
}

#[derive(Clone, Copy)]
pub struct Device(cl_device_id);

impl Device {
    /// The devices of all platforms.
    pub fn all() -> Result<Vec<Self>> {
        const MOST: usize = 64;
        let (mut platforms, mut count) = ([null_mut(); MOST], 0);
        // SAFETY: the list has room for as many as are asked for.
        unsafe { call!(clGetPlatformIDs(MOST as u32, platforms.as_mut_ptr(), &mut count)) }
            .context("no OpenCL driver")?;
        let mut all = Vec::new();
        for &platform in platforms.iter().take(count as usize) {
            let (mut devices, mut count) = ([null_mut(); MOST], 0);
            // SAFETY: as above. A platform with no device fails, and leaves the count at zero.
            unsafe { clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, MOST as u32, devices.as_mut_ptr(), &mut count) };
            all.extend(devices.into_iter().take(count as usize).map(Self));
        }
        Ok(all)
    }

    /// The answer is empty if the device does not know the query.
    pub fn info(self, name: cl_device_info) -> Vec<u8> {
        // SAFETY: root devices live for ever, and `answer` passes a buffer of the size that it states.
        answer(|size, to, needed| unsafe { call!(clGetDeviceInfo(self.0, name, size, to, needed)) }).unwrap_or_default()
    }
}

/// A context with one in-order queue. Every command is complete when its function returns.
pub struct Queue {
    device: Device,
    queue: Handle,
    context: Handle,
}

pub struct Kernel(Handle);

pub struct Buffer(Handle);

pub struct Svm<'a> {
    queue: &'a Queue,
    pointer: *mut c_void,
    size: usize,
}

impl Svm<'_> {
    pub fn address(&self) -> u64 {
        self.pointer as u64
    }

    pub fn write(&self, bytes: &[u8]) -> Result<()> {
        assert_eq!(bytes.len(), self.size);
        let (queue, from) = (self.queue.queue.raw, bytes.as_ptr().cast());
        // SAFETY: both sides have this size, and the copy blocks.
        unsafe { call!(clEnqueueSVMMemcpy(queue, CL_TRUE, self.pointer, from, self.size, 0, null(), null_mut())) }
    }

    pub fn read(&self) -> Result<Vec<u8>> {
        let mut bytes = vec![0; self.size];
        let (queue, to) = (self.queue.queue.raw, bytes.as_mut_ptr().cast());
        // SAFETY: both sides have this size, and the copy blocks.
        unsafe { call!(clEnqueueSVMMemcpy(queue, CL_TRUE, to, self.pointer, self.size, 0, null(), null_mut())) }?;
        Ok(bytes)
    }
}

impl Drop for Svm<'_> {
    fn drop(&mut self) {
        // SAFETY: the allocation is this context's, and no command is under way.
        unsafe { clSVMFree(self.queue.context.raw, self.pointer) }
    }
}

impl Buffer {
    pub fn sub_buffer(&self, origin: usize, size: usize) -> Result<Self> {
        let (region, kind) = (cl_buffer_region { origin, size }, CL_BUFFER_CREATE_TYPE_REGION);
        // SAFETY: the buffer is live, and this kind of sub-buffer is described by a region.
        unsafe { create!(clCreateSubBuffer(self.0.raw, 0, kind, (&raw const region).cast()), clReleaseMemObject) }
            .map(Self)
    }
}

impl Queue {
    pub fn new(device: Device) -> Result<Self> {
        // SAFETY: there is one device, and no property or callback.
        let context = unsafe { create!(clCreateContext(null(), 1, &device.0, None, null_mut()), clReleaseContext) }?;
        // SAFETY: the context is live, and has this device.
        let queue = unsafe { create!(clCreateCommandQueue(context.raw, device.0, 0), clReleaseCommandQueue) }?;
        Ok(Self { device, queue, context })
    }

    pub fn buffer(&self, contents: &[u8]) -> Result<Buffer> {
        let (context, from) = (self.context.raw, contents.as_ptr().cast_mut().cast());
        // SAFETY: the driver only reads the contents, and only during the call.
        unsafe { create!(clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, contents.len(), from), clReleaseMemObject) }
            .map(Buffer)
    }

    pub fn read(&self, buffer: &Buffer, size: usize) -> Result<Vec<u8>> {
        let mut bytes = vec![0; size];
        let (queue, to) = (self.queue.raw, bytes.as_mut_ptr().cast());
        // SAFETY: the destination has this size, and the read blocks.
        unsafe { call!(clEnqueueReadBuffer(queue, buffer.0.raw, CL_TRUE, 0, size, to, 0, null(), null_mut())) }?;
        Ok(bytes)
    }

    pub fn svm(&self, size: usize) -> Result<Svm<'_>> {
        // SAFETY: the context is live.
        let pointer = unsafe { clSVMAlloc(self.context.raw, CL_MEM_READ_WRITE, size, 0) };
        ensure!(!pointer.is_null(), "clSVMAlloc failed");
        Ok(Svm { queue: self, pointer, size })
    }

    pub fn kernel_from_source(&self, source: &str, options: &str, name: &str) -> Result<Kernel> {
        let (context, text, length) = (self.context.raw, source.as_ptr().cast(), source.len());
        // SAFETY: there is one string, of this length.
        let program = unsafe { create!(clCreateProgramWithSource(context, 1, &text, &length), clReleaseProgram) }?;
        self.build(&program, options, name)
    }

    pub fn kernel_from_spirv(&self, module: &[u8], options: &str, name: &str) -> Result<Kernel> {
        let (context, bytes) = (self.context.raw, module.as_ptr().cast());
        // SAFETY: the module has this length.
        let program = unsafe { create!(clCreateProgramWithIL(context, bytes, module.len()), clReleaseProgram) }?;
        self.build(&program, options, name)
    }

    fn build(&self, program: &Handle, options: &str, name: &str) -> Result<Kernel> {
        let (program, device, options, name) =
            (program.raw, self.device.0, CString::new(options)?, CString::new(name)?);
        // SAFETY: the program is live, the options end in a zero, and with no callback the build blocks.
        if let Err(error) = unsafe { call!(clBuildProgram(program, 1, &device, options.as_ptr(), None, null_mut())) } {
            // SAFETY: `answer` passes a buffer of the size that it states.
            let log = answer(|size, to, needed| unsafe {
                call!(clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, size, to, needed))
            })?;
            bail!("{error}: {}", text(&log).trim_end());
        }
        // SAFETY: the program is live, and the name ends in a zero.
        unsafe { create!(clCreateKernel(program, name.as_ptr()), clReleaseKernel) }.map(Kernel)
    }

    pub fn sub_group_size(&self, kernel: &Kernel, local: &[usize]) -> Result<usize> {
        let (mut size, name) = (0_usize, CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE);
        let (kernel, device, input, to) = (kernel.0.raw, self.device.0, local.as_ptr().cast(), (&raw mut size).cast());
        // SAFETY: the input and the answer have the stated sizes.
        unsafe {
            call!(clGetKernelSubGroupInfo(
                kernel,
                device,
                name,
                size_of_val(local),
                input,
                size_of::<usize>(),
                to,
                null_mut()
            ))
        }?;
        ensure!(size > 0, "the size of sub-groups is zero");
        Ok(size)
    }

    /// Runs a kernel to its end. It may reach the `indirect` allocations without having them as arguments.
    ///
    /// A kernel that is compiled wrongly can write anywhere in this process, which is why a worker has its own.
    pub fn run(&self, kernel: &Kernel, arguments: &[Bound], indirect: &[&Svm], range: &NdRange) -> Result<()> {
        let kernel = kernel.0.raw;
        for (index, argument) in (0..).zip(arguments) {
            // SAFETY: each value has the stated size and is copied by the call. What it names outlives the launch.
            unsafe {
                match argument {
                    Bound::Buffer(Buffer(handle)) => {
                        call!(clSetKernelArg(kernel, index, size_of::<cl_mem>(), (&raw const handle.raw).cast()))
                    }
                    Bound::Svm(svm, offset) => {
                        call!(clSetKernelArgSVMPointer(kernel, index, svm.pointer.wrapping_byte_add(*offset)))
                    }
                    Bound::Local(size) => call!(clSetKernelArg(kernel, index, *size, null())),
                    Bound::Value(bytes) => call!(clSetKernelArg(kernel, index, bytes.len(), bytes.as_ptr().cast())),
                }
            }?;
        }
        if !indirect.is_empty() {
            let pointers: Vec<_> = indirect.iter().map(|svm| svm.pointer).collect();
            let (size, list) = (size_of_val(&pointers[..]), pointers.as_ptr().cast());
            // SAFETY: the list has this size, and is copied by the call.
            unsafe { call!(clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS, size, list)) }?;
        }
        let (queue, dimensions) = (self.queue.raw, range.dimensions.min(3) as u32);
        let (offset, global) = (range.offset.as_ptr(), range.global.as_ptr());
        let local = range.local.as_ref().map_or(null(), |local| local.as_ptr());
        // SAFETY: each array has three entries, and the launch ends before its arguments are dropped.
        unsafe {
            call!(clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global, local, 0, null(), null_mut()))?;
            call!(clFinish(queue))
        }
    }
}

/// The argument of a launch.
pub enum Bound<'a> {
    Buffer(&'a Buffer),
    /// An allocation, and a byte offset in it.
    Svm(&'a Svm<'a>, usize),
    Local(usize),
    Value(Vec<u8>),
}
