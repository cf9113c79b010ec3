//! Ordering, events, callbacks and profiling.

use crate::support::{Arg::*, *};
use std::sync::Mutex;
use std::sync::atomic::{AtomicI32, Ordering::SeqCst};

/// Enqueues `p = p * 3 + add`, whose results tell the order.
fn step(env: Env, kernel: Handle, cell: Handle, add: i32, waits: &[Handle]) -> Handle {
    set_arguments(kernel, &[Mem(cell), Int(add)]);
    env.try_launch(kernel, &[1], &[], waits).unwrap()
}

#[test]
fn in_order_nothing_overtakes_a_waiting_command() {
    let env = Env::new();
    let (kernel, cell, gate) = (env.kernel(STEP), env.buffer(&[0u32]), env.gate());
    step(env, kernel, cell, 1, &[gate]);
    let second = step(env, kernel, cell, 2, &[]);
    ok!(clFlush(env.queue));
    assert_eq!((env.with_queue(0).read::<u32>(cell)[0], status(second)), (0, CL_QUEUED));
    open(gate);
    assert_eq!(env.read::<u32>(cell), [5]);
}

#[test]
fn out_of_order_a_command_overtakes_until_a_barrier() {
    let env = Env::new().with_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    let (kernel, cell, gate, mut marker) = (env.kernel(STEP), env.buffer(&[0u32]), env.gate(), null_mut());
    let waiting = step(env, kernel, cell, 1, &[gate]);
    ok!(clEnqueueMarkerWithWaitList(env.queue, 0, null(), &mut marker));
    wait(step(env, kernel, cell, 2, &[]));
    ok!(clEnqueueBarrierWithWaitList(env.queue, 0, null(), null_mut()));
    let behind = step(env, kernel, cell, 4, &[]);
    assert_eq!([waiting, marker, behind].map(status), [CL_QUEUED; 3]);
    open(gate);
    env.finish();
    assert_eq!(env.read::<u32>(cell), [(2 * 3 + 1) * 3 + 4]);
}

#[test]
fn a_chain_across_queues_keeps_its_order_without_any_flush() {
    let env = Env::new();
    let queues = [env, env.with_queue(0), env.with_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)];
    let (kernel, cell, mut last) = (env.kernel(STEP), env.buffer(&[0u32]), Vec::new());
    (0..60).for_each(|add| last = vec![step(queues[add as usize % 3], kernel, cell, add, &last)]);
    eventually(|| status(last[0]) == CL_COMPLETE);
    assert_eq!(env.read::<u32>(cell), [(0..60).fold(0u32, |value, add| value.wrapping_mul(3).wrapping_add(add))]);
}

#[test]
fn a_failed_user_event_fails_its_dependents_and_nothing_else() {
    let env = Env::new();
    let (kernel, cell, gate) = (env.kernel(STEP), env.buffer(&[0u32]), env.gate());
    let first = step(env, kernel, cell, 1, &[gate]);
    let second = step(env.with_queue(0), kernel, cell, 2, &[first]);
    step(env, kernel, cell, 4, &[]);
    fails!(CL_INVALID_VALUE, clSetUserEventStatus(gate, CL_RUNNING));
    fails!(CL_INVALID_EVENT, clSetUserEventStatus(first, CL_COMPLETE));
    ok!(clSetUserEventStatus(gate, -99));
    fails!(CL_INVALID_OPERATION, clSetUserEventStatus(gate, CL_COMPLETE));

    let failed = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
    fails!(failed, clWaitForEvents(1, &second));
    assert_eq!([gate, first, second].map(status), [-99, failed, failed]);
    fails!(failed, clEnqueueReadBuffer(env.queue, cell, CL_TRUE, 0, 4, into(&mut 0u32), 1, &gate, null_mut()));
    assert_eq!(env.read::<u32>(cell), [4]);
}

#[test]
fn a_kernel_that_never_ran_fails_the_next_blocking_call_and_the_context_is_told() {
    let ((env, told), failed) = (Env::listening(), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    let (kernel, cell) = (env.kernel(STEP), env.buffer(&[0u32]));
    let read = || enqueue!(clEnqueueReadBuffer(env.queue, cell, CL_TRUE, 0, 4, into(&mut 0u32)));
    let finish = || raw!(clFinish(env.queue));
    let wait_for_later = || raw!(clWaitForEvents(1, &step(env, kernel, cell, 0, &[])));
    let cancelled = || {
        let gate = env.gate();
        let event = step(env, kernel, cell, 1, &[gate]);
        (gate, event)
    };
    for blocking_call in [&read as &dyn Fn() -> cl_int, &finish, &wait_for_later] {
        let (gate, event) = cancelled();
        ok!(clReleaseEvent(event) | clSetUserEventStatus(gate, -1));
        assert_eq!([blocking_call(), blocking_call()], [failed, CL_SUCCESS]);
    }
    eventually(|| told.lock().unwrap().len() == 3);

    // Whoever holds the event may ask it after a finish, but gets no bytes without having heard.
    ok!(clSetUserEventStatus(cancelled().0, -1));
    assert_eq!([finish(), read(), read()], [CL_SUCCESS, failed, CL_SUCCESS]);
}

#[test]
fn callbacks_come_for_each_status_with_nobody_waiting() {
    static SEEN: Mutex<Vec<cl_int>> = Mutex::new(Vec::new());
    extern "C" fn note(_: Handle, status: cl_int, _: Handle) {
        SEEN.lock().unwrap().push(status);
    }
    let env = Env::new();
    let gate = env.gate();
    let event = step(env, env.kernel(STEP), env.buffer(&[0u32]), 1, &[gate]);
    [CL_COMPLETE, CL_RUNNING, CL_SUBMITTED]
        .into_iter()
        .for_each(|wanted| ok!(clSetEventCallback(event, wanted, Some(note), null_mut())));
    ok!(clReleaseEvent(event));
    assert!(SEEN.lock().unwrap().is_empty());
    open(gate);
    eventually(|| SEEN.lock().unwrap().len() == 3);
    SEEN.lock().unwrap().sort_unstable();
    assert_eq!(*SEEN.lock().unwrap(), [CL_COMPLETE, CL_RUNNING, CL_SUBMITTED]);
}

#[test]
fn a_callback_hears_of_failure_and_may_wait_for_its_own_queue() {
    static SEEN: AtomicI32 = AtomicI32::new(0);
    extern "C" fn finish_then_note(_: Handle, status: cl_int, queue: Handle) {
        ok!(clFinish(queue));
        SEEN.store(status, SeqCst);
    }
    let env = Env::new();
    let (kernel, cell, gate) = (env.kernel(STEP), env.buffer(&[0u32]), env.gate());
    ok!(clSetEventCallback(step(env, kernel, cell, 1, &[gate]), CL_COMPLETE, Some(finish_then_note), env.queue));
    step(env, kernel, cell, 2, &[]);
    ok!(clSetUserEventStatus(gate, -1));
    eventually(|| SEEN.load(SeqCst) == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
}

#[test]
fn a_released_buffer_is_destroyed_once_its_command_ends_with_nobody_asking() {
    static DESTROYED: AtomicI32 = AtomicI32::new(0);
    extern "C" fn note(_: Handle, _: Handle) {
        DESTROYED.fetch_add(1, SeqCst);
    }
    let env = Env::new();
    let (buffer, gate) = (env.buffer(&[0u32]), env.gate());
    ok!(clSetMemObjectDestructorCallback(buffer, Some(note), null_mut()));
    ok!(clEnqueueFillBuffer(env.queue, buffer, from(&1u32), 4, 0, 4, 1, &gate, null_mut()));
    ok!(clReleaseMemObject(buffer));
    assert_eq!(DESTROYED.load(SeqCst), 0);
    open(gate);
    eventually(|| DESTROYED.load(SeqCst) == 1);
}

#[test]
fn releasing_a_queue_completes_its_transfers() {
    let env = Env::new();
    let (buffer, mut host) = (env.buffer(&ramp(100_000)), vec![0u32; 100_000]);
    ok!(clEnqueueReadBuffer(env.queue, buffer, CL_FALSE, 0, 400_000, into(&mut host[..]), 0, null(), null_mut()));
    ok!(clReleaseCommandQueue(env.queue));
    assert!(host == ramp(100_000));
}

#[test]
fn profiling_times_rise_within_and_between_commands() {
    let plain = Env::new();
    let env = plain.with_queue(CL_QUEUE_PROFILING_ENABLE);
    let (kernel, cell, gate) = (env.kernel(STEP), env.buffer(&[0u32]), env.gate());
    let events = [step(env, kernel, cell, 1, &[gate]), step(env, kernel, cell, 2, &[])];
    let unavailable = |event| {
        fails!(
            CL_PROFILING_INFO_NOT_AVAILABLE,
            clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, 0, null_mut(), &mut 0)
        )
    };
    unavailable(events[0]);
    open(gate);
    env.finish();
    let times = events.map(|event| {
        [0, 1, 2, 3].map(|index| one!(u64, clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_QUEUED + index)))
    });
    assert!(times.iter().all(|times| times.is_sorted() && times[0] < times[1] && times[2] < times[3]), "{times:?}");
    assert!(times[0][3] <= times[1][2], "{times:?}");
    let untimed = step(plain, kernel, cell, 3, &[]);
    plain.finish();
    [untimed, gate].into_iter().for_each(unavailable);
}

#[test]
fn threads_share_one_queue() {
    let env = &Env::new();
    let (program, cell) =
        (env.build("kernel void k(global uint *p) { atomic_inc(p); }", "") as usize, env.buffer(&[0u32]) as usize);
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(move || {
                let kernel = kernel_of(program as Handle);
                for round in 0..50 {
                    let event = env.run(kernel, &[Mem(cell as Handle)], &[2], &[]);
                    match round % 8 {
                        0 => env.finish(),
                        1 => ok!(clWaitForEvents(1, &event)),
                        _ => ok!(clReleaseEvent(event)),
                    }
                }
            });
        }
    });
    assert_eq!(env.read::<u32>(cell as Handle), [400]);
}

#[test]
fn the_timers_tell_the_time_of_events() {
    let env = Env::new().with_queue(CL_QUEUE_PROFILING_ENABLE);
    let (mut before, mut on_host, mut after) = (0, 0, 0);
    ok!(clGetDeviceAndHostTimer(env.device, &mut before, &mut on_host));
    let event = env.run(env.kernel(ADD_ONE), &[Arg::Mem(env.buffer(&[0]))], &[1], &[]);
    wait(event);
    ok!(clGetHostTimer(env.device, &mut after));
    assert!(
        [on_host, before, one!(u64, clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_QUEUED)), after].is_sorted()
    );
}
