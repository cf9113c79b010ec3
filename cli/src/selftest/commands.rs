//! Checks of command buffers and semaphores.

use super::core::{COUNT, ramp};
use super::{Bench, Check, same};
use crate::cl::*;
use crate::client::Argument::Buffer;
use crate::client::{Handle, NONE, call, make};
use anyhow::Result;

pub const CHECKS: &[Check] = &[
    Check::of("command buffers", &["cl_khr_command_buffer", "cl_khr_command_buffer_mutable_dispatch"], replay),
    Check::of("semaphores", &["cl_khr_semaphore"], semaphore),
];

const TRIPLE: &[u8] = b"kernel void run(global uint *p) { p[get_global_id(0)] *= 3; }";

/// A GPU has made a graph of the launches by the third replay.
fn replay(bench: &Bench) -> Result<()> {
    let (program, buffer) = (bench.context.build(TRIPLE, "")?, bench.context.buffer(&ramp())?);
    let kernel = make!(clCreateKernel(program.raw, c"run".as_ptr()), "clReleaseKernel")?;
    call!(clSetKernelArg(kernel.raw, 0u32, size_of::<Handle>(), &buffer.raw))?;
    let properties = [CL_COMMAND_BUFFER_FLAGS_KHR.into(), CL_COMMAND_BUFFER_MUTABLE_KHR, 0];
    let commands =
        make!(clCreateCommandBufferKHR(1u32, &bench.queue.0.raw, properties.as_ptr()), "clReleaseCommandBufferKHR")?;
    let (raw, mut last) = (commands.raw, 0usize);
    for _ in 0..4 {
        let last = &raw mut last;
        call!(clCommandNDRangeKernelKHR(
            raw, NONE, NONE, kernel.raw, 1u32, NONE, &COUNT, NONE, 0u32, NONE, NONE, last
        ))?;
    }
    call!(clFinalizeCommandBufferKHR(raw))?;
    let enqueue = || call!(clEnqueueCommandBufferKHR(0u32, NONE, raw, 0u32, NONE, NONE));
    (0..3).try_for_each(|_| enqueue())?;

    // A `cl_mutable_dispatch_config_khr` that changes the global size alone.
    let half = COUNT / 2;
    let config = [last, 0, 0, 0, 0, 0, 0, &raw const half as usize, 0];
    call!(clFinish(bench.queue.0.raw))?;
    call!(clUpdateMutableCommandsKHR(raw, 1u32, &0u32, &config.as_ptr()))?;
    enqueue()?;
    let model = |x: u32| x.wrapping_mul(3u32.pow(if x < half as u32 { 16 } else { 15 }));
    same(bench.queue.read(&buffer, COUNT)?, ramp().into_iter().map(model))
}

fn semaphore(bench: &Bench) -> Result<()> {
    let (context, properties) =
        (&bench.context, [CL_SEMAPHORE_TYPE_KHR, CL_SEMAPHORE_TYPE_BINARY_KHR, 0].map(u64::from));
    let semaphore =
        make!(clCreateSemaphoreWithPropertiesKHR(context.object.raw, properties.as_ptr()), "clReleaseSemaphoreKHR")?;
    let (other, buffer) = (context.queue()?, context.buffer(&ramp())?);
    call!(clEnqueueWaitSemaphoresKHR(other.0.raw, 1u32, &semaphore.raw, NONE, 0u32, NONE, NONE))?;
    bench.queue.launch(&context.build(TRIPLE, "")?, &[Buffer(&buffer)], [0, COUNT, 0])?;
    call!(clEnqueueSignalSemaphoresKHR(bench.queue.0.raw, 1u32, &semaphore.raw, NONE, 0u32, NONE, NONE))?;
    call!(clFlush(bench.queue.0.raw))?;
    same(other.read(&buffer, COUNT)?, ramp().into_iter().map(|x| 3 * x))
}
