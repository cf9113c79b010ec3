//! cl_khr_command_buffer, with mutable dispatch.

use crate::extensions::*;
use crate::support::{Arg::*, *};

const COUNT: usize = 256;

#[derive(Clone, Copy)]
pub struct Recording(pub Handle);

/// A command, its new arguments by their indices, and a global size unless that is 0.
type Change<'a> = (Handle, &'a [(usize, &'a [u8])], usize);

/// Records with no queue, properties or sync points.
macro_rules! record {
    ($function:ident($recording:expr, $($argument:expr),*)) => {
        raw!($function($recording.0, null_mut(), null(), $($argument,)* 0, null(), null_mut(), null_mut()))
    };
}

impl Recording {
    pub fn new(env: Env, flags: u64) -> Self {
        Self(make!(clCreateCommandBufferKHR(1, &env.queue, [CL_COMMAND_BUFFER_FLAGS_KHR.into(), flags, 0].as_ptr())))
    }

    /// Returns the mutable command.
    pub fn launch(self, kernel: Handle, arguments: &[Arg<'_>], items: usize) -> Handle {
        set_arguments(kernel, arguments);
        let (mut command, no_queue) = (null_mut(), null_mut());
        let (none, no_waits, no_point) = (null(), null(), null_mut());
        ok!(clCommandNDRangeKernelKHR(
            self.0,
            no_queue,
            null(),
            kernel,
            1,
            none,
            &items,
            none,
            0,
            no_waits,
            no_point,
            &mut command
        ));
        command
    }

    pub fn finalise(self) {
        ok!(clFinalizeCommandBufferKHR(self.0));
    }

    pub fn replay(self, waits: &[Handle]) -> Handle {
        after!(*waits, clEnqueueCommandBufferKHR(0, null(), self.0))
    }

    fn state(self) -> u32 {
        one!(u32, clGetCommandBufferInfoKHR(self.0, CL_COMMAND_BUFFER_STATE_KHR))
    }

    fn update(self, changes: &[Change<'_>]) -> cl_int {
        let setting = |&(index, value): &(usize, &[u8])| [index, value.len(), value.as_ptr() as usize];
        let lists: Vec<Vec<_>> =
            changes.iter().map(|(_, arguments, _)| arguments.iter().map(setting).collect()).collect();
        let config = |((command, _, items), list): (&(Handle, _, usize), &Vec<_>)| {
            let global = if *items == 0 { 0 } else { from(items) as usize };
            [*command as usize, list.len(), 0, or_null(list) as usize, 0, 0, 0, global, 0]
        };
        let configs: Vec<_> = changes.iter().zip(&lists).map(config).collect();
        let (kinds, pointers) = (vec![0; configs.len()], configs.iter().map(from).collect::<Vec<_>>());
        raw!(clUpdateMutableCommandsKHR(self.0, kinds.len() as u32, kinds.as_ptr(), pointers.as_ptr()))
    }
}

fn stepped(value: u32, adds: impl IntoIterator<Item = u32>) -> u32 {
    adds.into_iter().fold(value, |value, add| value.wrapping_mul(3).wrapping_add(add))
}

#[test]
fn each_replay_runs_the_commands_in_order_with_the_arguments_that_were_recorded() {
    let env = Env::new();
    let (recording, kernel) = (Recording::new(env, 0), env.kernel(STEP));
    let (work, copy, mut expected) = (env.buffer(&ramp(COUNT)), env.buffer(&[0u32; COUNT]), ramp(COUNT));
    (0..6).for_each(|add| _ = recording.launch(kernel, &[Mem(work), Int(add)], COUNT));
    assert_eq!(record!(clCommandFillBufferKHR(recording, work, from(&5u32), 4, 0, 8)), CL_SUCCESS);
    (6..12).for_each(|add| _ = recording.launch(kernel, &[Mem(work), Int(add)], COUNT));
    assert_eq!(record!(clCommandCopyBufferKHR(recording, work, copy, 0, 0, 4 * COUNT)), CL_SUCCESS);
    recording.finalise();
    ok!(clReleaseKernel(kernel));
    ok!(clReleaseMemObject(work));
    assert_eq!(env.read::<u32>(copy), [0; COUNT]);

    for _ in 0..12 {
        assert_eq!(command_type(recording.replay(&[])), CL_COMMAND_COMMAND_BUFFER_KHR);
        expected.iter_mut().for_each(|value| *value = stepped(*value, 0..12));
        expected[..2].fill(stepped(5, 6..12));
        assert_eq!(env.read::<u32>(copy), expected);
    }
}

#[test]
fn replays_in_flight_outlive_their_command_buffer_and_ignore_later_updates() {
    let env = Env::new();
    let recording = Recording::new(env, CL_COMMAND_BUFFER_MUTABLE_KHR | CL_COMMAND_BUFFER_SIMULTANEOUS_USE_KHR);
    let (kernel, buffer, gate) = (env.kernel(STEP), env.buffer(&ramp(COUNT)), env.gate());
    let commands: Vec<_> = (0..4).map(|add| recording.launch(kernel, &[Mem(buffer), Int(add)], COUNT)).collect();
    recording.finalise();
    (0..3).for_each(|_| _ = recording.replay(&[gate]));
    assert_eq!(recording.update(&[(commands[3], &[(1, &9u32.to_ne_bytes())], COUNT / 2)]), CL_SUCCESS);
    (0..3).for_each(|_| _ = recording.replay(&[]));
    ok!(clReleaseCommandBufferKHR(recording.0));
    open(gate);
    let model = |x: u32| {
        let changed: &[u32] = if (x as usize) < COUNT / 2 { &[0, 1, 2, 9] } else { &[0, 1, 2] };
        stepped(stepped(x, [0, 1, 2, 3].repeat(3)), changed.repeat(3))
    };
    assert_eq!(env.read::<u32>(buffer), ramp(COUNT).into_iter().map(model).collect::<Vec<_>>());
}

#[test]
fn an_update_with_a_mistake_changes_nothing_and_missing_arguments_can_come_later() {
    let env = Env::new();
    let (recording, buffer) = (Recording::new(env, CL_COMMAND_BUFFER_MUTABLE_KHR), env.buffer(&[1u32]));
    let command = recording.launch(env.kernel(STEP), &[Mem(buffer)], 1);
    let add = 4u32.to_ne_bytes();
    assert_eq!(recording.update(&[(command, &[(1, &add)], 0)]), CL_INVALID_OPERATION);
    recording.finalise();
    assert_eq!(recording.update(&[(command, &[(1, &add)], 0), (command, &[(1, &[0])], 0)]), CL_INVALID_ARG_SIZE);
    assert_eq!(recording.state(), CL_COMMAND_BUFFER_STATE_FINALIZED_KHR);
    assert_eq!(enqueue!(clEnqueueCommandBufferKHR(0, null(), recording.0)), CL_INVALID_OPERATION);
    assert_eq!(recording.update(&[(command, &[(1, &add)], 0)]), CL_SUCCESS);
    assert_eq!(recording.state(), CL_COMMAND_BUFFER_STATE_EXECUTABLE_KHR);
    recording.replay(&[]);
    assert_eq!(env.read::<u32>(buffer), [7]);
}

#[test]
fn a_recorded_kernel_prints_at_each_replay() {
    if child_task().is_none() {
        return assert!(in_child("", &[]).0.contains("<4>\n<13>\n<40>\n"));
    }
    let env = Env::new();
    let (recording, buffer) = (Recording::new(env, 0), env.buffer(&[1u32]));
    recording.launch(env.kernel(STEP), &[Mem(buffer), Int(1)], 1);
    recording.launch(env.kernel(r#"kernel void k(global uint *p) { printf("<%u>\n", *p); }"#), &[Mem(buffer)], 1);
    recording.finalise();
    (0..3).for_each(|_| wait(recording.replay(&[])));
}

#[test]
fn commands_are_checked_when_they_are_recorded() {
    let env = Env::new();
    let (recording, buffer) = (Recording::new(env, 0), env.buffer(&[0u32; 4]));
    let copy = |to_at| record!(clCommandCopyBufferKHR(recording, buffer, buffer, 0, to_at, 8));
    assert_eq!([4, 12, 8].map(copy), [CL_MEM_COPY_OVERLAP, CL_INVALID_VALUE, CL_SUCCESS]);
    let (no_queue, no_point) = (null_mut(), null_mut());
    let fill = |wait: u32| {
        raw!(clCommandFillBufferKHR(
            recording.0,
            no_queue,
            null(),
            buffer,
            from(&0u8),
            1,
            0,
            1,
            1,
            &wait,
            no_point,
            null_mut()
        ))
    };
    assert_eq!([2, 1].map(fill), [CL_INVALID_SYNC_POINT_WAIT_LIST_KHR, CL_SUCCESS]);
    assert_eq!(enqueue!(clEnqueueCommandBufferKHR(0, null(), recording.0)), CL_INVALID_OPERATION);
    recording.finalise();
    assert_eq!(copy(8), CL_INVALID_OPERATION);
    assert_eq!(recording.update(&[]), CL_INVALID_OPERATION);
    assert_eq!(enqueue!(clEnqueueCommandBufferKHR(1, &Env::new().queue, recording.0)), CL_INVALID_CONTEXT);
    fails!(CL_INVALID_COMMAND_BUFFER_KHR, clFinalizeCommandBufferKHR(buffer));
}
