//! Beside an application that uses the CUDA driver itself. `stand_in` has the same for HIP.

use crate::extensions::*;
use crate::support::{Arg::*, *};
use std::ffi::CStr;

/// Calls a function of the CUDA driver, which has to succeed. Each argument fits a register.
macro_rules! cuda {
    ($name:literal $(, $argument:expr)*) => {
        assert_eq!(call($name, &[$($argument as usize),*]), 0, "{:?}", $name)
    };
}

fn call(name: &CStr, arguments: &[usize]) -> i32 {
    call_c(function_in("libcuda.so.1", name.to_str().unwrap()), arguments) as i32
}

fn nvidia() -> Env {
    let env = Env::new();
    if !env.has("cl_nv_device_attribute_query") {
        skip!("the device is not NVIDIA's");
    }
    env
}

fn use_primary_context() {
    let mut context = 0usize;
    cuda!(c"cuDevicePrimaryCtxRetain", &raw mut context, 0);
    cuda!(c"cuCtxSetCurrent", context);
}

/// Builds, allocates, imports, launches, waits, transfers and frees.
fn work(env: Env, round: usize) {
    let (program, count, memory) = (env.build(ADD_ONE, ""), (round + 1) << 20, pages(1));
    let (kernel, buffer) = (kernel_of(program), env.buffer(&ramp(count)));
    let imported = make!(clImportMemoryARM(env.context, 0, null(), memory, 4096));
    for (argument, items) in [(buffer, count), (imported, 1024)] {
        let event = env.run(kernel, &[Mem(argument)], &[items], &[]);
        wait(event);
        ok!(clReleaseEvent(event));
    }
    assert!(env.read::<u32>(buffer)[..] == ramp(count + 1)[1..] && words(memory, 1024) == [1; 1024]);
    ok!(clReleaseMemObject(buffer)
        | clReleaseMemObject(imported)
        | clReleaseKernel(kernel)
        | clReleaseProgram(program));
}

#[test]
fn a_thread_keeps_its_own_context() {
    let env = nvidia();
    let (program, mut own, mut found) = (env.build(ADD_ONE, ""), 0usize, 0usize);
    assert_eq!(env.apply(program, &[1]), [2]);
    cuda!(c"cuCtxCreate_v2", &raw mut own, 0, 0);
    assert_eq!(env.apply(program, &[2]), [3]);
    cuda!(c"cuCtxGetCurrent", &raw mut found);
    assert_eq!(found, own);
    cuda!(c"cuCtxDestroy_v2", own);
    assert_eq!(env.apply(program, &[3]), [4]);
}

#[test]
fn work_on_any_thread_leaves_a_capture_whole() {
    nvidia();
    continue_alone!();
    let (mut stream, mut word, mut graph, mut executable, mut found) = (0usize, 0usize, 0usize, 0usize, 0u32);
    use_primary_context();
    cuda!(c"cuStreamCreate", &raw mut stream, 1);
    cuda!(c"cuMemAlloc_v2", &raw mut word, 4);
    cuda!(c"cuStreamBeginCapture_v2", stream, 0);
    let other =
        std::thread::spawn(|| (0..4).for_each(|round| work(Env::new().with_queue(CL_QUEUE_PROFILING_ENABLE), round)));
    work(Env::new(), 4);
    other.join().unwrap();
    cuda!(c"cuMemsetD32Async", word, 77, 1, stream);
    cuda!(c"cuStreamEndCapture", stream, &raw mut graph);
    cuda!(c"cuGraphInstantiateWithFlags", &raw mut executable, graph, 0);
    cuda!(c"cuGraphLaunch", executable, stream);
    cuda!(c"cuStreamSynchronize", stream);
    cuda!(c"cuMemcpyDtoH_v2", &raw mut found, word, 4);
    assert_eq!(found, 77);
}

#[test]
fn after_a_reset_the_old_context_gives_errors_and_a_new_one_works() {
    nvidia();
    continue_alone!();
    for round in 0..3 {
        let env = Env::new();
        work(env, round);
        let (kernel, buffer, shared) =
            (env.kernel(ADD_ONE), env.buffer(&[1u32]), raw!(clSVMAlloc(env.context, 0, 4096, 0)));
        after!([], clEnqueueSVMMap(env.queue, CL_TRUE, CL_MAP_READ, shared, 4096));
        set_arguments(kernel, &[Mem(buffer)]);

        // The application's next allocation is likely to get an address that was ours.
        let reset = || {
            let mut own = 0usize;
            cuda!(c"cuDevicePrimaryCtxReset_v2", 0);
            use_primary_context();
            cuda!(c"cuMemAlloc_v2", &raw mut own, 1 << 20);
            cuda!(c"cuMemsetD32_v2", own, 5, 1 << 18);
            own
        };
        let (own, mut found) = (std::thread::spawn(reset).join().unwrap(), vec![0u32; 1 << 18]);
        assert_eq!(env.try_launch(kernel, &[1], &[], &[]), Err(CL_OUT_OF_RESOURCES));
        assert_eq!(
            enqueue!(clEnqueueReadBuffer(env.queue, buffer, CL_TRUE, 0, 4, into(&mut 0u32))),
            CL_OUT_OF_RESOURCES
        );
        assert_eq!(try_make!(clCreateCommandQueue(env.context, env.device, 0)), Err(CL_OUT_OF_RESOURCES));
        raw!(clSVMFree(env.context, shared));
        ok!(clReleaseMemObject(buffer) | clReleaseKernel(kernel) | clReleaseCommandQueue(env.queue));
        work(Env::new(), round);
        use_primary_context();
        cuda!(c"cuMemcpyDtoH_v2", found.as_mut_ptr(), own, 1 << 20);
        assert!(found.iter().all(|&word| word == 5));
    }
}

#[test]
fn memory_that_the_application_has_pinned_may_be_imported_and_stays_pinned() {
    let (env, memory) = (nvidia(), pages(2));
    use_primary_context();
    cuda!(c"cuMemHostRegister_v2", memory, 8192, 3);
    let buffer = make!(clImportMemoryARM(env.context, 0, null(), memory.wrapping_byte_add(4096), 4096));
    wait(env.run(env.kernel(ADD_ONE), &[Mem(buffer)], &[1024], &[]));
    ok!(clReleaseMemObject(buffer));
    assert_eq!(words(memory, 2048)[1023..1025], [0, 1]);
    cuda!(c"cuMemHostUnregister", memory);
}

#[test]
fn a_device_has_the_uuid_of_its_instance() {
    let (env, mut uuid) = (nvidia(), [0u8; 16]);
    cuda!(c"cuDeviceGetUuid_v2", uuid.as_mut_ptr(), 0);
    assert_eq!(one!([u8; 16], clGetDeviceInfo(env.device, CL_DEVICE_UUID_KHR)), uuid);
}
