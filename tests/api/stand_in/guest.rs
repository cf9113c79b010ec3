//! Beside an application that uses HIP itself, and on each release and kind of GPU.

use super::*;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

const HIP_6_0: (&str, &str) = ("STAND_IN_VERSION", "60032830");

/// Runs the rest of the test on the stand-in, once with each of these lists of settings.
macro_rules! continue_with {
    ($($settings:expr),+) => {
        need_stand_in!();
        if child_task().is_none() {
            $(on_stand_in("", &$settings);)+
            return;
        }
    };
}

fn both_devices() -> Handle {
    make!(clCreateContext(null(), 2, devices().as_ptr(), None, null_mut()))
}

fn last_error() -> i32 {
    control!(c"hipGetLastError", extern "C" fn() -> i32)
}

#[test]
fn a_capture_is_not_spoilt_and_the_thread_keeps_its_mode() {
    continue_with!([], [HIP_6_0]);
    control!(c"stand_in_capture", extern "C" fn(bool), true);
    use_both_devices(both_devices()).unwrap();
    let mut mode = 0;
    control!(c"hipThreadExchangeStreamCaptureMode", extern "C" fn(*mut i32) -> i32, &mut mode);
    assert_eq!(mode, 0);
}

#[test]
fn the_last_error_is_the_applications_alone() {
    continue_with!([]);
    let env = Env::new();
    let most = one!(u64, clGetDeviceInfo(env.device, CL_DEVICE_MAX_MEM_ALLOC_SIZE)) as usize;
    let allocations = [(); 2].map(|()| raw!(clSVMAlloc(env.context, 0, most, 0)).is_null());
    assert_eq!((allocations, last_error()), ([false, true], 0));

    let refusal = control!(c"hipMalloc", extern "C" fn(*mut usize, usize) -> i32, &mut 0, most);
    assert_eq!(env.read::<u32>(env.buffer(&[7u32])), [7]);
    assert_eq!((refusal, last_error()), (2, 2));
}

#[test]
fn after_a_reset_the_old_context_gives_errors_and_a_new_one_works() {
    continue_with!([]);
    let (env, mixed) = (Env::new(), Env::sharing(&devices()));
    let (buffer, program, (published, address)) = (env.buffer(&ramp(COUNT)), env.build(ADD_ONE, ""), surface(env));
    let (kernel, shared, idle) = (kernel_of(program), raw!(clSVMAlloc(env.context, 0, BYTES, 0)), env.with_queue(0));
    let event = env.run(kernel, &[Mem(buffer)], &[COUNT], &[]);
    after!([], clEnqueueSVMMap(env.queue, CL_TRUE, CL_MAP_READ, shared, BYTES));
    use_both_devices(mixed[0].context).unwrap();

    control!(c"stand_in_reset", extern "C" fn());
    assert_eq!(env.try_launch(kernel, &[COUNT], &[], &[]), Err(CL_OUT_OF_RESOURCES));
    fails!(CL_OUT_OF_RESOURCES, clFinish(idle.queue));
    assert_eq!(use_both_devices(mixed[0].context), Err(CL_OUT_OF_RESOURCES));

    let fresh = Env::new();
    use_both_devices(both_devices()).unwrap();
    let (own, stale) = (fresh.buffer(&ramp(COUNT)), window(fresh, 0, address).unwrap());
    assert_eq!(enqueue!(clEnqueueCopyBufferP2PAMD(fresh.queue, buffer, own, 0, 0, 4)), CL_OUT_OF_RESOURCES);
    assert_eq!(enqueue!(clEnqueueCopyBuffer(fresh.queue, own, stale, 0, 0, 4)), CL_OUT_OF_RESOURCES);
    raw!(clSVMFree(env.context, shared));
    ok!(clReleaseEvent(event) | clReleaseKernel(kernel) | clReleaseProgram(program) | clReleaseMemObject(buffer));
    ok!(clReleaseMemObject(published) | clReleaseCommandQueue(env.queue) | clReleaseContext(env.context));
    assert_eq!((fresh.read::<u32>(own), last_error()), (ramp(COUNT), 0));
}

#[test]
fn the_applications_own_copy_of_hip_is_the_one_that_is_used() {
    need_stand_in!();
    let Some(path) = child_task() else {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("libamdhip64.so");
        std::fs::copy(library().unwrap(), &path).unwrap();
        return drop(in_child(path.to_str().unwrap(), &[("FERRICL_BACKENDS", "hip"), ("FERRICL_HIP_LIBRARY", "")]));
    };
    assert!(!raw!(libc::dlopen(CString::new(path).unwrap().as_ptr(), libc::RTLD_NOW)).is_null());
    assert_eq!(text!(clGetDeviceInfo(devices()[0], CL_DEVICE_BOARD_NAME_AMD)), "Stand-in");
}

#[test]
fn a_kernel_is_told_when_its_atomics_may_cross_the_bus() {
    continue_with!([("STAND_IN_TARGET", "gfx90a")]);
    let ([env, peer], maximum) = (
        [0, 1].map(|index| Env::sharing(&devices()[index..=index])[0]),
        "kernel void k(global int *p) { atomic_max(p, 7); }",
    );
    let kernel = env.kernel(maximum);
    let crosses = |argument| {
        wait(env.run(kernel, &[argument], &[1], &[]));
        control!(c"stand_in_last_crosses_bus", extern "C" fn() -> i64)
    };
    let allocate = |flags| Pointer(raw!(clSVMAlloc(env.context, flags, 4, 0)));
    assert_eq!([crosses(Mem(env.buffer(&[0]))), crosses(allocate(0))], [0, 0]);
    assert_eq!(crosses(Mem(make!(clImportMemoryARM(env.context, 0, null(), pages(1), 4096)))), 1);
    assert_eq!(crosses(Mem(window(env, 0, surface(peer).1).unwrap())), 1);
    assert_eq!(crosses(allocate(CL_MEM_SVM_FINE_GRAIN_BUFFER)), 1);
}

#[test]
fn a_long_kernel_holds_up_no_buffers_creation() {
    continue_with!([]);
    let (shared, is_made) = (&Env::new(), AtomicBool::new(false));
    control!(c"stand_in_pause", extern "C" fn(bool), true);
    std::thread::scope(|scope| {
        scope.spawn(|| is_made.store(!shared.buffer(&[7u32]).is_null(), SeqCst));
        let was_made = holds_soon(|| is_made.load(SeqCst));
        control!(c"stand_in_pause", extern "C" fn(bool), false);
        assert!(was_made);
    });
}

#[test]
fn the_callers_thread_loads_only_what_is_brief_and_fits_its_stack() {
    continue_with!([]);
    let env = Env::new();
    let loads_itself = |source: &str| {
        Env::new().build(source, "");
        control!(c"stand_in_last_loader", extern "C" fn() -> i32) == raw!(libc::gettid())
    };
    assert!(loads_itself(ADD_ONE));
    assert!(!loads_itself("constant int table[1 << 16] = {1}; kernel void k(global int *p) { *p = table[*p]; }"));

    let small = std::thread::Builder::new().stack_size(128 << 10);
    assert!(!small.spawn(move || loads_itself(ADD_ONE)).unwrap().join().unwrap());

    let (kernel, buffer) = (env.kernel(ADD_ONE), env.buffer(&[0u32]));
    control!(c"stand_in_pause", extern "C" fn(bool), true);
    let launch = env.run(kernel, &[Mem(buffer)], &[1], &[]);
    ok!(clFlush(env.queue));
    eventually(|| status(launch) <= CL_SUBMITTED);
    let behind_a_kernel = loads_itself(ADD_ONE);
    control!(c"stand_in_pause", extern "C" fn(bool), false);
    assert!(!behind_a_kernel);
}

#[test]
fn a_small_gpu_gives_the_largest_allocation_that_it_reports() {
    continue_with!([("STAND_IN_MEMORY", "512")], [("STAND_IN_MEMORY", "250")]);
    let env = Env::new();
    let most = one!(u64, clGetDeviceInfo(env.device, CL_DEVICE_MAX_MEM_ALLOC_SIZE)) as usize;
    wait(fill(env, make!(clCreateBuffer(env.context, 0, most, null_mut())), 1, most / 4 - 1, &[]));
    assert!(most as u64 > one!(u64, clGetDeviceInfo(env.device, CL_DEVICE_GLOBAL_MEM_SIZE)) / 3 * 2);
}

#[test]
fn an_apu_has_unified_memory_in_every_release() {
    continue_with!([("STAND_IN_TARGET", "gfx1103")], [("STAND_IN_TARGET", "gfx1103"), HIP_6_0]);
    assert_eq!(one!(u32, clGetDeviceInfo(devices()[0], CL_DEVICE_HOST_UNIFIED_MEMORY)), CL_TRUE);
}

#[test]
fn hip_6_gets_no_second_registration_and_the_direction_of_each_rectangle() {
    continue_with!([HIP_6_0]);
    let (env, memory, mut own) = (Env::new(), pages(4), null_mut());
    let import = |at: Handle, bytes| try_make!(clImportMemoryARM(env.context, 0, null(), at, bytes));
    let twice = [import(memory, 8192), import(memory, 8192)].map(Result::unwrap);
    assert_eq!(import(memory.wrapping_byte_add(4096), 8192), Err(CL_INVALID_OPERATION));
    twice.into_iter().for_each(|buffer| ok!(clReleaseMemObject(buffer)));

    control!(c"hipHostMalloc", extern "C" fn(*mut Handle, usize, u32) -> i32, &mut own, 4096, 3);
    let (borrowed, origin, region) = (import(own, 4096).unwrap(), [4usize, 0, 0], [4usize, 2, 1]);
    let (source, origin, region) = (env.buffer(&ramp(4)), origin.as_ptr(), region.as_ptr());
    wait(after!([], clEnqueueCopyBufferRect(env.queue, source, borrowed, origin, origin, region, 8, 0, 12, 0)));
    ok!(clReleaseMemObject(borrowed));
    assert_eq!(words(own, 5), [0, 1, 0, 0, 3]);
}

/// Only a read that follows a write through the BAR shows that the earlier ones have arrived.
#[test]
fn unmapping_through_a_large_bar_writes_the_last_byte_again() {
    continue_with!([("STAND_IN_LARGE_BAR", "1")]);
    let env = Env::new();
    let shared = raw!(clSVMAlloc(env.context, 0, 3 * 4096, 4096));
    let touched = || {
        let mut flags = [0u8; 3];
        assert_eq!(raw!(libc::mincore(shared, 3 * 4096, flags.as_mut_ptr())), 0);
        flags.map(|flags| flags & 1)
    };
    raw!(libc::madvise(shared, 3 * 4096, libc::MADV_NOHUGEPAGE));
    for (flags, expected) in [(CL_MAP_READ, [0, 0, 0]), (CL_MAP_WRITE, [0, 0, 1])] {
        after!([], clEnqueueSVMMap(env.queue, CL_TRUE, flags, shared, 3 * 4096));
        wait(after!([], clEnqueueSVMUnmap(env.queue, shared)));
        assert_eq!(touched(), expected);
    }
}

/// The CPU reaches no GPU's memory, so it works on a copy.
#[test]
fn a_device_that_works_on_a_copy_keeps_anothers_bytes_in_the_same_line() {
    continue_with!([("FERRICL_BACKENDS", "hip,cpu")]);
    crate::bus::write_neighbouring_bytes(Env::new(), cpu!(), 8);
}
