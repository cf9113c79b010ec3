//! A histogram with local atomics on the first OpenCL device, with the result checked.
//!
//!     cargo run --release --example histogram

use cl_sys::*;
use std::ptr::{null, null_mut};

const SOURCE: &str = "
kernel void histogram(global const uchar *bytes, global uint *bins) {
    local uint mine[256];
    for (size_t i = get_local_id(0); i < 256; i += get_local_size(0)) mine[i] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_inc(&mine[bytes[get_global_id(0)]]);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (size_t i = get_local_id(0); i < 256; i += get_local_size(0)) atomic_add(&bins[i], mine[i]);
}";

#[track_caller]
fn check(status: cl_int) {
    assert_eq!(status, CL_SUCCESS, "an OpenCL call failed");
}

/// Calls a function whose last parameter receives the status.
#[track_caller]
fn create<T>(call: impl FnOnce(&mut cl_int) -> T) -> T {
    let mut status = 0;
    let created = call(&mut status);
    check(status);
    created
}

fn on_device(bytes: &[u8]) -> [u32; 256] {
    let mut bins = [0u32; 256];
    // SAFETY: each pointer refers to a live value of the size that is passed with it, and the read blocks.
    unsafe {
        let (mut platform, mut device) = (null_mut(), null_mut());
        check(clGetPlatformIDs(1, &mut platform, null_mut()));
        check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_DEFAULT, 1, &mut device, null_mut()));
        let context = create(|status| clCreateContext(null(), 1, &device, None, null_mut(), status));
        let queue = create(|status| clCreateCommandQueue(context, device, 0, status));
        let program =
            create(|status| clCreateProgramWithSource(context, 1, &SOURCE.as_ptr().cast(), &SOURCE.len(), status));
        check(clBuildProgram(program, 0, null(), null(), None, null_mut()));
        let kernel = create(|status| clCreateKernel(program, c"histogram".as_ptr(), status));

        let buffers = [bytes, bytemuck::cast_slice(&bins)].map(|data| {
            create(|status| {
                clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, data.len(), data.as_ptr().cast_mut().cast(), status)
            })
        });
        for (index, buffer) in (0..).zip(&buffers) {
            check(clSetKernelArg(kernel, index, size_of::<cl_mem>(), std::ptr::from_ref(buffer).cast()));
        }
        check(clEnqueueNDRangeKernel(queue, kernel, 1, null(), &bytes.len(), null(), 0, null(), null_mut()));
        check(clEnqueueReadBuffer(
            queue,
            buffers[1],
            CL_TRUE,
            0,
            size_of_val(&bins),
            bins.as_mut_ptr().cast(),
            0,
            null(),
            null_mut(),
        ));

        buffers.into_iter().for_each(|buffer| check(clReleaseMemObject(buffer)));
        check(clReleaseKernel(kernel));
        check(clReleaseProgram(program));
        check(clReleaseCommandQueue(queue));
        check(clReleaseContext(context));
    }
    bins
}

fn main() {
    let bytes: Vec<u8> = (0..1u32 << 16).map(|i| (i.wrapping_mul(i) >> 7) as u8).collect();
    let mut expected = [0; 256];
    bytes.iter().for_each(|&byte| expected[usize::from(byte)] += 1);
    assert_eq!(on_device(&bytes), expected);
    println!("histogram: all 256 bins are right");
}
