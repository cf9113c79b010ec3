//! Memory that runs out, and kernels that fault. `stand_in` does the same to each call of a GPU's runtime.

use crate::support::{Arg::*, *};

/// A buffer that is on the device.
fn claim(env: Env, bytes: usize) -> Result<Handle, cl_int> {
    let buffer = try_make!(clCreateBuffer(env.context, 0, bytes, null_mut()))?;
    match enqueue!(clEnqueueWriteBuffer(env.queue, buffer, CL_TRUE, 0, 4, from(&0))) {
        CL_SUCCESS => Ok(buffer),
        status => Err(status + raw!(clReleaseMemObject(buffer))),
    }
}

/// On a GPU this takes all of its memory, so it runs only with `TEST_FILL_GPU` set.
#[test]
fn a_context_works_after_memory_has_run_out() {
    if !Env::new().is_cpu() && std::env::var_os("TEST_FILL_GPU").is_none() {
        skip!("TEST_FILL_GPU is not set");
    }
    continue_alone!();
    let env = Env::new();
    let program = env.build(ADD_ONE, "");
    if env.is_cpu() {
        cap_memory(2 << 30);
    }
    let mut claimed = Vec::new();
    let status =
        std::iter::repeat_with(|| claim(env, 1 << 29).map(|buffer| claimed.push(buffer))).find_map(Result::err);
    assert!(matches!(status, Some(CL_MEM_OBJECT_ALLOCATION_FAILURE | CL_OUT_OF_HOST_MEMORY)), "{status:?}");
    assert!(raw!(clSVMAlloc(env.context, 0, 1 << 29, 0)).is_null());
    claimed.into_iter().for_each(|buffer| ok!(clReleaseMemObject(buffer)));
    assert!(claim(env, 1 << 29).is_ok());
    assert_eq!(env.apply(program, &[1u32]), [2]);
}

#[test]
fn a_kernel_that_faults_fails_its_event_and_those_after_it_and_the_context_is_told() {
    if !Env::new().has("cl_nv_device_attribute_query") {
        skip!("only CUDA lets a process outlive a kernel's fault");
    }
    continue_alone!();
    let (env, told) = Env::listening();
    let other = env.with_queue(0);
    let (wild, buffer, gate) =
        (env.kernel("kernel void k(global uint *p) { p[1L << 44] = 1; }"), env.buffer(&[0u32]), env.gate());
    set_arguments(wild, &[Mem(buffer)]);
    let faulty = env.try_launch(wild, &[1], &[], &[gate]).unwrap();
    let dependent = after!([faulty], clEnqueueFillBuffer(other.queue, buffer, from(&7u32), 4, 0, 4));
    open(gate);
    for event in [dependent, faulty] {
        fails!(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, clWaitForEvents(1, &event));
    }
    eventually(|| !told.lock().unwrap().is_empty());
    fails!(CL_OUT_OF_RESOURCES, clFinish(env.queue));
    ok!(clReleaseCommandQueue(env.queue) | clReleaseMemObject(buffer) | clReleaseContext(env.context));
}

#[test]
fn a_read_after_a_kernel_that_faults_fails_though_no_event_is_held() {
    if !Env::new().has("cl_nv_device_attribute_query") {
        skip!("only CUDA lets a process outlive a kernel's fault");
    }
    continue_alone!();
    let (env, told) = Env::listening();
    let (wild, buffer) = (env.kernel("kernel void k(global uint *p) { p[1L << 44] = 1; }"), env.buffer(&[0u32]));
    ok!(clReleaseEvent(env.run(wild, &[Mem(buffer)], &[1], &[])));
    for _ in 0..2 {
        assert_eq!(
            enqueue!(clEnqueueReadBuffer(env.queue, buffer, CL_TRUE, 0, 4, into(&mut 0u32))),
            CL_OUT_OF_RESOURCES
        );
    }
    eventually(|| told.lock().unwrap().concat().contains("ILLEGAL_ADDRESS"));
}
