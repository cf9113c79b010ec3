//! What one GPU cannot show, on the stand-in for HIP in `tests/hip`. It ends the process if we break a rule of HIP.

use crate::bus::{surface, window};
use crate::command_buffers::Recording;
use crate::extensions::*;
use crate::support::{Arg::*, *};
use std::ffi::{CStr, CString};

const COUNT: usize = 4096;
const BYTES: usize = 4 * COUNT;

fn library() -> Option<String> {
    let path = std::env::current_exe().unwrap().parent()?.with_file_name("libhip_stand_in.so");
    path.exists().then(|| path.display().to_string())
}

/// Runs the present test again with the stand-in's two devices, and returns what it printed.
fn on_stand_in(task: &str, settings: &[(&str, &str)]) -> String {
    let library = library().unwrap();
    in_child(task, &[&[("FERRICL_BACKENDS", "hip"), ("FERRICL_HIP_LIBRARY", &library)], settings].concat()).0
}

macro_rules! need_stand_in {
    () => {
        if library().is_none() {
            skip!("the stand-in for HIP has not been built here")
        }
    };
}

/// Runs the rest of the test in a process whose devices are the stand-in's.
macro_rules! continue_on_stand_in {
    ($task:literal) => {
        need_stand_in!();
        if child_task().is_none() {
            return drop(on_stand_in($task, &[]));
        }
    };
}

/// Calls one of the stand-in's own functions.
macro_rules! control {
    ($name:literal, $type:ty $(, $argument:expr)*) => {
        raw!(std::mem::transmute::<Handle, $type>(symbol($name))($($argument),*))
    };
}

// This comes after the macros, which it uses.
mod guest;
mod managed;
mod sharing;

fn symbol(name: &CStr) -> Handle {
    let path = CString::new(library().unwrap()).unwrap();
    raw!(libc::dlsym(libc::dlopen(path.as_ptr(), libc::RTLD_NOW), name.as_ptr()))
}

/// Runs `check` with and without peer access; it returns how many bytes should go straight across if they can.
fn with_and_without_peers(check: impl Fn() -> usize) {
    need_stand_in!();
    let Some(task) = child_task() else {
        on_stand_in("direct", &[]);
        on_stand_in("staged", &[("STAND_IN_NO_PEERS", "1")]);
        return;
    };
    let is_direct = task == "direct";
    assert_eq!(one!(u32, clGetDeviceInfo(devices()[0], CL_DEVICE_NUM_P2P_DEVICES_AMD)), u32::from(is_direct));
    let expected = check() * usize::from(is_direct);
    assert_eq!(control!(c"stand_in_peer_bytes", extern "C" fn() -> usize), expected);
}

fn fill(env: Env, buffer: Handle, value: u32, index: usize, waits: &[Handle]) -> Handle {
    after!(*waits, clEnqueueFillBuffer(env.queue, buffer, from(&value), 4, 4 * index, 4))
}

#[test]
fn a_buffer_follows_its_users_from_device_to_device() {
    with_and_without_peers(|| {
        let (envs, mut expected, mut last) = (Env::sharing(&devices()), ramp(COUNT), Vec::new());
        let (buffer, kernel) = (envs[0].buffer(&expected), envs[0].kernel(ADD_ONE));
        for (index, env) in envs.iter().cycle().take(6).enumerate() {
            fill(*env, buffer, 9999, index, &last);
            last = vec![env.run(kernel, &[Mem(buffer)], &[COUNT], &[])];
            expected[index] = 9999;
        }
        assert_eq!(envs[1].read::<u32>(buffer), expected);
        // Each move leaves out the word that the fill is about to replace.
        5 * (BYTES - 4)
    });
}

#[test]
fn a_p2p_copy_is_direct_between_peers_and_staged_otherwise() {
    with_and_without_peers(|| {
        let [a, b] = [0, 1].map(|index| Env::sharing(&devices()[index..=index])[0]);
        let (source, target, mut expected) = (a.buffer(&ramp(COUNT)), b.buffer(&[0u32; COUNT]), ramp(COUNT));
        wait(fill(b, target, 1, 0, &[]));
        fill(a, source, 9999, 7, &[]);
        wait(after!([], clEnqueueCopyBufferP2PAMD(a.queue, source, target, 0, 0, BYTES)));
        expected[7] = 9999;
        assert_eq!(b.read::<u32>(target), expected);
        BYTES
    });
}

#[test]
fn a_signal_from_one_device_releases_the_other_after_the_data() {
    need_stand_in!();
    if child_task().is_none() {
        on_stand_in("direct", &[]);
        return drop(on_stand_in("staged", &[("STAND_IN_NO_PEERS", "1")]));
    }
    for [consumer, producer] in pairs() {
        let ((buffer, address), mut got) = (surface(consumer), [0u32; 2]);
        after!([], clEnqueueWaitSignalAMD(consumer.queue, buffer, 1));
        let read = after!([], clEnqueueReadBuffer(consumer.queue, buffer, CL_FALSE, 0, 8, into(&mut got)));
        let window = window(producer, 0, address).unwrap();
        wait(after!([], clEnqueueCopyBuffer(producer.queue, producer.buffer(&[4u32, 5]), window, 0, 0, 8)));
        assert_eq!(status(read), CL_QUEUED);
        after!([], clEnqueueWriteSignalAMD(producer.queue, window, 1, 0));
        wait(read);
        assert_eq!(got, [4, 5]);
    }
}

/// The ordinary tests that need no kernel's result.
#[test]
fn transfers_signals_and_errors_keep_every_rule() {
    need_stand_in!();
    let tests = include_str!("../../hip/tests-without-kernels.txt").lines();
    for peers in [None, Some(("STAND_IN_NO_PEERS", "1"))] {
        let mut command = std::process::Command::new(std::env::current_exe().unwrap());
        command.env("FERRICL_BACKENDS", "hip,cpu").env("FERRICL_HIP_LIBRARY", library().unwrap()).envs(peers);
        let output = command.arg("--exact").args(tests.clone()).output().unwrap();
        let [stdout, stderr] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
        let ran_all = stdout.contains(&format!("running {} tests", tests.clone().count()));
        assert!(output.status.success() && ran_all, "{stdout}\n{stderr}");
    }
}

#[test]
fn a_range_beyond_hips_limits_is_split_and_unoptimised_code_needs_no_host_calls() {
    continue_on_stand_in!("launch");
    let (env, source) = (Env::new(), "kernel void k(global int *p, local int *l) { *l = printf(\"%d\", *p); }");
    for options in ["", "-cl-opt-disable"] {
        let (kernel, buffer) = (kernel_of(env.build(source, options)), env.buffer(&[0]));
        for (global, local) in [([1 << 33, 1, 1], [1024, 1, 1]), ([1, 70_000, 140_000], [1, 1, 2])] {
            let event = env.run(kernel, &[Mem(buffer), Local(1 << 16)], &global, &local);
            wait(event);
            assert_eq!(status(event), CL_COMPLETE);
        }
    }
}

#[test]
fn no_release_waits_for_a_busy_device_and_its_memory_is_handed_back_when_needed() {
    continue_on_stand_in!("release");
    let (env, busy) = (Env::new(), Env::new());
    let most = one!(u64, clGetDeviceInfo(env.device, CL_DEVICE_GLOBAL_MEM_SIZE)) as usize / 4 * 3;
    let used = |flags, size| {
        let buffer = make!(clCreateBuffer(env.context, flags, size, null_mut()));
        ok!(clReleaseEvent(fill(env, buffer, 1, 0, &[])));
        ok!(clEnqueueMigrateMemObjects(
            env.queue,
            1,
            &buffer,
            if flags == 0 { 0 } else { CL_MIGRATE_MEM_OBJECT_HOST },
            0,
            null(),
            null_mut()
        ));
        env.finish();
        buffer
    };
    let (buffers, program, other) =
        ([used(0, most), used(CL_MEM_ALLOC_HOST_PTR, BYTES)], env.build(ADD_ONE, ""), busy.buffer(&[0u32]));
    wait(fill(busy, other, 1, 0, &[]));

    control!(c"stand_in_pause", extern "C" fn(bool), true);
    fill(busy, other, 2, 0, &[]);
    buffers.into_iter().for_each(|buffer| ok!(clReleaseMemObject(buffer)));
    ok!(clReleaseProgram(program));
    control!(c"stand_in_pause", extern "C" fn(bool), false);
    used(0, most / 4 * 3);
    assert_eq!(busy.read::<u32>(other), [2]);
}

#[test]
fn only_an_event_that_is_still_held_is_recorded() {
    continue_on_stand_in!("records");
    let env = Env::new();
    let (kernel, buffer) = (env.kernel(ADD_ONE), env.buffer(&[0u32]));
    wait(env.run(kernel, &[Mem(buffer)], &[1], &[]));
    let records = || control!(c"stand_in_records", extern "C" fn() -> usize);
    control!(c"stand_in_pause", extern "C" fn(bool), true);
    let before = records();
    (0..100).for_each(|_| ok!(clReleaseEvent(env.try_launch(kernel, &[1], &[], &[]).unwrap())));
    // The queue's thread leaves one, to see a stream advance that is never idle.
    assert!(records() - before <= 1, "{}", records() - before);
    let held = [(); 5].map(|()| env.try_launch(kernel, &[1], &[], &[]).unwrap());
    assert!((4..=5).contains(&(records() - before)), "{}", records() - before);
    control!(c"stand_in_pause", extern "C" fn(bool), false);
    held.into_iter().for_each(wait);
}

#[test]
fn a_hot_kernel_gets_a_variant_in_the_background_for_the_launches_that_are_like_its_own() {
    continue_on_stand_in!("variant");
    let env = Env::new();
    let kernel = env.kernel("kernel void k(global int *p, int n) { p[get_global_id(0)] += n; }");
    let buffer = env.buffer(&[0]);
    let groups_for = |n| {
        wait(env.run(kernel, &[Mem(buffer), Int(n)], &[256 << 16], &[256]));
        control!(c"stand_in_last_groups", extern "C" fn() -> u32)
    };
    assert_eq!(groups_for(1), 1 << 16);
    eventually(|| groups_for(1) == 1 << 14);
    assert_eq!(groups_for(2), 1 << 16);
    // An argument that keeps changing is left out of the next variant.
    let next = std::cell::Cell::new(3);
    eventually(|| groups_for(next.replace(next.get() + 1)) == 1 << 14);
}

#[test]
fn a_variant_that_proves_slower_is_dropped_and_a_later_run_remembers() {
    need_stand_in!();
    let Some(task) = child_task() else {
        let cache = tempfile::tempdir().unwrap();
        let run = |task| on_stand_in(task, &[("FERRICL_CACHE", cache.path().to_str().unwrap())]);
        return drop(["races", "remembers"].map(run));
    };
    let env = Env::new();
    let (kernel, buffer) = (env.kernel("kernel void k(global int *p) { p[get_global_id(0)] += 1; }"), env.buffer(&[0]));
    let (merged, whole) = (1 << 14, 1 << 16);
    control!(c"stand_in_slow_groups", extern "C" fn(u32), merged);
    let groups = || {
        wait(env.run(kernel, &[Mem(buffer)], &[256 << 16], &[256]));
        control!(c"stand_in_last_groups", extern "C" fn() -> u32)
    };
    if task == "races" {
        eventually(|| groups() == merged);
        // Until the race is decided, some launches are merged.
        eventually(|| (0..20).all(|_| groups() == whole));
    }
    // That is time enough to store the choice, or to compile a variant in spite of it.
    assert!((0..1000).all(|_| groups() == whole));
}

#[test]
fn exit_waits_for_a_variant_that_takes_long_to_load() {
    continue_on_stand_in!("exit");
    let env = Env::new();
    let (kernel, buffer) = (env.kernel(ADD_ONE), env.buffer(&ramp(COUNT)));
    control!(c"stand_in_slow_loads", extern "C" fn(u32), 5);
    (0..8).for_each(|_| wait(env.run(kernel, &[Mem(buffer)], &[COUNT], &[])));
    eventually(|| control!(c"stand_in_is_loading", extern "C" fn() -> bool));
}

/// Reaches every kind of vendor call. Any error ends it; data that does arrive has to be right.
fn use_both_devices(context: Handle) -> Result<(), cl_int> {
    macro_rules! attempt {
        ($call:expr) => {
            Some(raw!($call)).filter(|&status| status != CL_SUCCESS).map_or(Ok(()), Err)?
        };
    }
    let queue = |index: usize| try_make!(clCreateCommandQueue(context, devices()[index], CL_QUEUE_PROFILING_ENABLE));
    let (a, b) = (queue(0)?, Env { device: devices()[1], context, queue: queue(1)? });
    let (mut expected, mut got) = (ramp(COUNT), vec![0u32; COUNT]);
    let buffer = try_make!(clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, BYTES, from(&expected[..])))?;
    let pinned = try_make!(clCreateBuffer(context, CL_MEM_ALLOC_HOST_PTR, BYTES, null_mut()))?;
    let program = b.try_build(b.program(ADD_ONE), "").map_err(|(status, _)| status)?;
    let kernel = try_make!(clCreateKernel(program, c"k".as_ptr()))?;
    set_arguments(kernel, &[Mem(buffer)]);

    let [mut filled, mut copied] = [null_mut(); 2];
    attempt!(clEnqueueFillBuffer(a, buffer, from(&[1u32, 2]), 8, 0, 16, 0, null(), &mut filled));
    let launched = b.try_launch(kernel, &[COUNT], &[], &[filled])?;
    let (origin, region) = ([0usize; 3], [BYTES / 2, 2, 1]);
    let (origin, region) = (origin.as_ptr(), region.as_ptr());
    attempt!(clEnqueueCopyBufferRect(a, buffer, pinned, origin, origin, region, 0, 0, 0, 0, 1, &launched, &mut copied));
    attempt!(clEnqueueReadBuffer(a, pinned, CL_TRUE, 0, BYTES, into(&mut got[..]), 1, &copied, null_mut()));
    expected[..4].copy_from_slice(&[1, 2, 1, 2]);
    assert_eq!(got, expected);

    [filled, launched, copied].into_iter().for_each(|event| ok!(clReleaseEvent(event)));
    [buffer, pinned].into_iter().for_each(|buffer| ok!(clReleaseMemObject(buffer)));
    [a, b.queue].into_iter().for_each(|queue| ok!(clReleaseCommandQueue(queue)));
    ok!(clReleaseKernel(kernel));
    ok!(clReleaseProgram(program));
    Ok(())
}

/// Fails the first call in one process, the second in the next, and so on until a process gets through.
fn fail_each_call(loses_device: bool) {
    need_stand_in!();
    let Some(task) = child_task() else {
        let outcomes = (0..).map(|call: usize| on_stand_in(&call.to_string(), &[]));
        let outcomes: Vec<_> = outcomes.take_while(|printed| printed.contains("struck")).collect();
        println!("{} calls were failed", outcomes.len());
        return assert!(outcomes.iter().filter(|printed| printed.contains("struck: Err")).count() >= 20);
    };
    let context = make!(clCreateContext(null(), 2, devices().as_ptr(), None, null_mut()));
    control!(c"stand_in_fail", extern "C" fn(usize, bool), task.parse().unwrap(), loses_device);
    let outcome = use_both_devices(context);
    if !control!(c"stand_in_has_failed", extern "C" fn() -> bool) {
        return outcome.unwrap();
    }
    println!("struck: {outcome:?}");
    assert_eq!(use_both_devices(context).is_err(), loses_device);
}

#[test]
fn any_call_may_run_out_of_memory_and_the_context_goes_on() {
    fail_each_call(false);
}

#[test]
fn finishing_tells_of_a_held_command_that_had_no_event_to_fail() {
    continue_on_stand_in!("held");
    let env = Env::new();
    let (buffer, gate) = (make!(clCreateBuffer(env.context, 0, BYTES, null_mut())), env.gate());
    ok!(clEnqueueFillBuffer(env.queue, buffer, from(&1u32), 4, 0, BYTES, 1, &gate, null_mut()));
    control!(c"stand_in_fail", extern "C" fn(usize, bool), 0, true);
    open(gate);
    assert_ne!(raw!(clFinish(env.queue)), CL_SUCCESS);
}

#[test]
fn the_device_may_be_lost_at_any_call_and_nothing_hangs() {
    fail_each_call(true);
}

#[test]
fn a_command_buffer_s_launches_become_a_graph_once_it_is_replayed_again() {
    continue_on_stand_in!("graphs");
    let env = Env::new();
    let (recording, kernel, buffer) = (Recording::new(env, 0), env.kernel(ADD_ONE), env.buffer(&ramp(COUNT)));
    (0..20).for_each(|_| _ = recording.launch(kernel, &[Mem(buffer)], COUNT));
    recording.finalise();
    for expected in [0, 20, 40] {
        wait(recording.replay(&[]));
        assert_eq!(control!(c"stand_in_graph_launches", extern "C" fn() -> usize), expected);
    }
}
