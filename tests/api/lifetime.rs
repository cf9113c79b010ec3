//! The driver in a process that lives long, forks, or leaves in the middle.

use crate::support::{Arg::*, *};
use std::fs;

/// The bytes that the C library has handed out, the mappings, the threads and the descriptors.
fn holdings() -> [usize; 4] {
    let (heap, count) = (raw!(libc::mallinfo2()), |folder| fs::read_dir(folder).unwrap().count());
    let mappings = fs::read_to_string("/proc/self/maps").unwrap().lines().count();
    [heap.uordblks + heap.hblkhd, mappings, count("/proc/self/task"), count("/proc/self/fd")]
}

/// The first rounds fill the pools.
fn stays_flat(rounds: usize, round: impl Fn()) {
    (0..rounds / 5).for_each(|_| round());
    let before = holdings();
    (0..rounds).for_each(|_| round());
    let slack = [1 << 20, 64, std::thread::available_parallelism().unwrap().get(), 0];
    let is_flat = || (0..4).all(|index| holdings()[index] <= before[index] + slack[index]);
    assert!(holds_soon(is_flat), "from {before:?} to {:?}", holdings());
}

#[test]
fn a_million_launches_leave_nothing_behind() {
    continue_alone!();
    let env = Env::new().with_queue(CL_QUEUE_PROFILING_ENABLE);
    let (kernel, buffer) = (env.kernel(ADD_ONE), env.buffer(&[0u32]));
    stays_flat(1000, || {
        for _ in 0..1000 {
            let event = env.run(kernel, &[Mem(buffer)], &[1], &[]);
            ok!(clReleaseEvent(event));
        }
        env.finish();
    });
    assert_eq!(env.read::<u32>(buffer), [1_200_000]);
}

#[test]
fn a_thousand_contexts_and_builds_leave_nothing_behind() {
    continue_alone!();
    stays_flat(1000, || {
        let env = Env::new();
        let (program, broken, buffer) = (env.build(ADD_ONE, ""), env.program("nonsense"), env.buffer(&[4u32]));
        let kernel = kernel_of(program);
        let event = env.run(kernel, &[Mem(buffer)], &[1], &[]);
        assert!(env.read::<u32>(buffer) == [5] && env.try_build(broken, "").is_err());
        ok!(clReleaseContext(env.context));
        ok!(clReleaseProgram(program) | clReleaseProgram(broken) | clReleaseKernel(kernel));
        ok!(clReleaseCommandQueue(env.queue) | clReleaseMemObject(buffer) | clReleaseEvent(event));
    });
}

#[test]
fn a_process_may_exit_with_kernels_builds_and_held_commands_in_flight() {
    continue_alone!();
    let env = Env::new();
    let busy = "kernel void k(global uint *p) { for (int i = 0; i < 100000; i++) atomic_inc(p); }";
    let (kernel, buffer) = (env.kernel(busy), env.buffer(&[0u32]));
    let first = env.run(kernel, &[Mem(buffer)], &[1], &[]);
    (0..50).for_each(|_| _ = env.run(kernel, &[Mem(buffer)], &[64], &[]));
    env.try_launch(kernel, &[1], &[], &[env.gate()]).unwrap();
    // This ends at the first error, which a GPU gives once the process is exiting.
    let maker = std::thread::spawn(|| -> Result<(), cl_int> {
        loop {
            let device = devices()[0];
            let context = try_make!(clCreateContext(null(), 1, &device, None, null_mut()))?;
            let env = Env { device, context, queue: try_make!(clCreateCommandQueue(context, device, 0))? };
            let program = env.try_build(env.program(STEP), "").map_err(|(status, _)| status)?;
            try_make!(clCreateKernel(program, c"k".as_ptr()))?;
        }
    });
    wait(first);
    assert!(!maker.is_finished(), "{:?}", maker.join());
}

#[test]
fn a_process_may_exit_at_any_stage_of_compiling_a_variant() {
    let env = Env::new();
    if env.is_cpu() {
        skip!("the device is not a GPU");
    }
    let Some(delay) = child_task() else {
        let exit_after = |delay: u64| in_child(&delay.to_string(), &[("CUDA_CACHE_DISABLE", "1")]).1;
        return (0..100).step_by(10).for_each(|delay| assert_eq!(exit_after(delay), ""));
    };
    let long = "kernel void k(global float *p) {
        float x = p[get_global_id(0)];
        #pragma unroll
        for (int i = 0; i < 40; i++) x = x * p[i + (int)x % 3] + sqrt(x);
        p[get_global_id(0)] = x;
    }";
    let (kernel, buffer) = (env.kernel(long), env.buffer(&[0f32; 64]));
    (0..8).for_each(|_| wait(env.run(kernel, &[Mem(buffer)], &[64], &[])));
    std::thread::sleep(std::time::Duration::from_millis(delay.parse().unwrap()));
}

/// Whether `body` returned true in a forked child.
fn in_fork(body: impl FnOnce() -> bool) -> bool {
    let (child, mut status) = (raw!(libc::fork()), -1);
    if child == 0 {
        raw!(libc::alarm(120));
        let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(body));
        raw!(libc::exit(if outcome.unwrap_or(false) { 0 } else { 1 }));
    }
    raw!(libc::waitpid(child, &mut status, 0)) == child && status == 0
}

fn computes() -> bool {
    let env = Env::new();
    env.apply(env.build(ADD_ONE, ""), &ramp(100_000))[..] == ramp(100_001)[1..]
}

#[test]
fn a_child_forked_before_first_use_works_and_a_later_one_gets_errors() {
    continue_alone!();
    platform();
    assert!(in_fork(computes));

    let device = devices()[0];
    let is_cpu = one!(u64, clGetDeviceInfo(device, CL_DEVICE_TYPE)) == CL_DEVICE_TYPE_CPU;
    let context = make!(clCreateContext(null(), 1, &device, None, null_mut()));
    assert!(in_fork(|| if is_cpu { computes() } else { try_make!(clCreateCommandQueue(context, device, 0)).is_err() }));

    let env = Env::new();
    let (buffer, gate) = (env.buffer(&[0u32]), env.gate());
    after!([gate], clEnqueueFillBuffer(env.queue, buffer, from(&7u32), 4, 0, 4));
    assert!(in_fork(|| {
        fails!(CL_OUT_OF_RESOURCES, clFinish(env.queue));
        ok!(clReleaseCommandQueue(env.queue));
        try_make!(clCreateContext(null(), 1, &devices()[0], None, null_mut())) == Err(CL_OUT_OF_RESOURCES)
    }));
    open(gate);
    assert!(env.read::<u32>(buffer) == [7] && computes());
}

#[test]
fn the_library_may_be_closed_with_work_in_flight() {
    continue_alone!();
    let env = Env::new();
    let (buffer, gate) = (env.buffer(&[0u32]), env.gate());
    after!([gate], clEnqueueFillBuffer(env.queue, buffer, from(&7u32), 4, 0, 4));
    let maps = fs::read_to_string("/proc/self/maps").unwrap();
    let line = maps.lines().find(|line| line.ends_with("libferricl.so")).unwrap();
    let path = std::ffi::CString::new(&line[line.find('/').unwrap()..]).unwrap();
    let library = raw!(libc::dlopen(path.as_ptr(), libc::RTLD_NOW));
    // The second gives up the loader's reference.
    assert_eq!([(); 2].map(|()| raw!(libc::dlclose(library))), [0; 2]);
    open(gate);
    assert_eq!(env.read::<u32>(buffer), [7]);
}
