//! cl_khr_semaphore.

use crate::extensions::*;
use crate::support::{Arg::*, *};

const TYPE: u64 = CL_SEMAPHORE_TYPE_KHR as u64;
const BINARY: u64 = CL_SEMAPHORE_TYPE_BINARY_KHR as u64;

fn semaphore(env: Env) -> Handle {
    make!(clCreateSemaphoreWithPropertiesKHR(env.context, [TYPE, BINARY, 0].as_ptr()))
}

fn payload(semaphore: Handle) -> u64 {
    one!(u64, clGetSemaphoreInfoKHR(semaphore, CL_SEMAPHORE_PAYLOAD_KHR))
}

#[test]
fn two_queues_take_turns_whether_the_wait_or_the_signal_is_enqueued_first() {
    let first = Env::new();
    let (envs, turns) = ([first, first.with_queue(0)], [semaphore(first), semaphore(first)]);
    let (kernel, buffer, gate) = (first.kernel(STEP), first.buffer(&[0u32]), first.gate());
    after!([gate], clEnqueueSignalSemaphoresKHR(first.queue, 1, &turns[0], null()));
    for side in [1, 0] {
        for round in 0..5 {
            after!([], clEnqueueWaitSemaphoresKHR(envs[side].queue, 1, &turns[side], null()));
            envs[side].run(kernel, &[Mem(buffer), Int(2 * round + side as i32)], &[1], &[]);
            after!([], clEnqueueSignalSemaphoresKHR(envs[side].queue, 1, &turns[1 - side], null()));
        }
    }
    assert_eq!(turns.map(payload), [0, 0]);
    open(gate);
    envs.iter().for_each(|env| env.finish());
    assert_eq!(first.read::<u32>(buffer), [(0..10).fold(0, |value, add| value * 3 + add)]);
    assert_eq!(turns.map(payload), [1, 0]);
}

#[test]
fn a_wait_fails_if_its_signal_does_or_can_no_longer_come() {
    let env = Env::new();
    let (failing, abandoned, gate) = (semaphore(env), semaphore(env), env.gate());
    let waits = [failing, abandoned]
        .map(|each| after!([], clEnqueueWaitSemaphoresKHR(env.with_queue(0).queue, 1, &each, null())));
    after!([gate], clEnqueueSignalSemaphoresKHR(env.queue, 1, &failing, null()));
    ok!(clSetUserEventStatus(gate, -1));
    ok!(clReleaseSemaphoreKHR(abandoned));
    waits.iter().for_each(|wait| fails!(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, clWaitForEvents(1, wait)));
}

#[test]
fn bad_semaphores() {
    let env = Env::new();
    let create = |list: &[u64]| try_make!(clCreateSemaphoreWithPropertiesKHR(env.context, list.as_ptr())).err();
    assert_eq!(create(&[0]), Some(CL_INVALID_VALUE));
    assert_eq!(create(&[TYPE, 7, 0]), Some(CL_INVALID_PROPERTY));
    assert_eq!(create(&[TYPE, BINARY, TYPE, BINARY, 0]), Some(CL_INVALID_PROPERTY));
    let signal = |count, each: Handle| enqueue!(clEnqueueSignalSemaphoresKHR(env.queue, count, &each, null()));
    assert_eq!(signal(0, semaphore(env)), CL_INVALID_VALUE);
    assert_eq!(signal(1, env.queue), CL_INVALID_SEMAPHORE_KHR);
    assert_eq!(signal(1, semaphore(Env::new())), CL_INVALID_CONTEXT);
}
