//! cl_amd_bus_addressable_memory.

use crate::extensions::*;
use crate::support::{Arg::*, *};

const WORDS: usize = 2048;

pub fn surface(env: Env) -> (Handle, [u64; 2]) {
    let flags = CL_MEM_BUS_ADDRESSABLE_AMD | CL_MEM_COPY_HOST_PTR;
    let (buffer, mut address) = (make!(clCreateBuffer(env.context, flags, 4 * WORDS, from(&[9u32; WORDS]))), [1; 2]);
    assert_eq!(enqueue!(clEnqueueMakeBuffersResidentAMD(env.queue, 1, &buffer, CL_TRUE, &mut address)), CL_SUCCESS);
    (buffer, address)
}

pub fn window(env: Env, flags: u64, address: [u64; 2]) -> Result<Handle, cl_int> {
    try_make!(clCreateBuffer(env.context, CL_MEM_EXTERNAL_PHYSICAL_AMD | flags, 4 * WORDS, from(&address)))
}

#[test]
fn writes_copies_and_kernels_arrive_before_their_signal_between_every_pair_of_devices() {
    for [consumer, producer] in pairs() {
        let (buffer, address) = surface(consumer);
        assert!(address[0] >= 1 << 52 && address[1] > address[0]);
        let (window, mut got) = (window(producer, 0, address).unwrap(), vec![0u32; WORDS]);
        let waited = after!([], clEnqueueWaitSignalAMD(consumer.queue, buffer, 2));
        let read = after!([], clEnqueueReadBuffer(consumer.queue, buffer, CL_FALSE, 0, 4 * WORDS, into(&mut got[..])));

        // The waiting queue stalls neither its neighbours nor a free.
        let neighbour = consumer.with_queue(0);
        wait(after!([], clEnqueueFillBuffer(neighbour.queue, buffer, from(&5u32), 4, 4000, 4)));
        ok!(clReleaseMemObject(consumer.buffer(&vec![0u8; 1 << 20])));

        let queue = producer.queue;
        after!([], clEnqueueWriteBuffer(queue, window, CL_TRUE, 8, 4, from(&100u32)));
        after!([], clEnqueueCopyBuffer(queue, producer.buffer(&[200u32, 201]), window, 0, 16, 8));
        after!([], clEnqueueWriteSignalAMD(queue, window, 1, 0));
        after!([], clEnqueueWriteSignalAMD(queue, window, 7, 4));
        producer.run(
            producer.kernel("kernel void k(global uint *p) { p[1500 + get_global_id(0)] = 300; }"),
            &[Mem(window)],
            &[100],
            &[],
        );
        producer.finish();
        assert_eq!([status(waited), status(read)], [CL_QUEUED; 2]);
        let signal = after!([], clEnqueueWriteSignalAMD(queue, window, 3, 0));
        wait(read);

        let mut expected = vec![9; WORDS];
        (expected[2], expected[4], expected[5], expected[1000]) = (100, 200, 201, 5);
        expected[1500..1600].fill(300);
        assert!(got == expected);
        assert_eq!([waited, signal].map(command_type), [CL_COMMAND_WAIT_SIGNAL_AMD, CL_COMMAND_WRITE_SIGNAL_AMD]);
    }
}

/// The CPU writes so many even bytes of a surface. While its kernel runs, the owner writes the odd ones between them.
pub fn write_neighbouring_bytes(owner: Env, cpu: Env, count: usize) {
    let source = "kernel void k(global uchar *p, volatile global int *step, int count) {
        step[0] = 1;
        while (!step[1]) {}
        for (int i = 0; i < count; i++) p[2 * i] = 100;
    }";
    let ((buffer, address), steps) = (surface(owner), pages(1));
    let arguments = [Mem(window(cpu, 0, address).unwrap()), Pointer(steps), Int(count as i32)];
    let launch = cpu.run(cpu.kernel(source), &arguments, &[1], &[]);
    ok!(clFlush(cpu.queue));
    eventually(|| raw!(steps.cast::<u32>().read_volatile()) == 1);
    (0..count)
        .for_each(|index| _ = after!([], clEnqueueFillBuffer(owner.queue, buffer, from(&200u8), 1, 2 * index + 1, 1)));
    owner.finish();
    raw!(steps.cast::<u32>().add(1).write_volatile(1));
    wait(launch);
    let found = owner.read::<u8>(buffer);
    assert_eq!(found[..2 * count], [100, 200].repeat(count));
    assert_eq!(found[2 * count..], [9, 0, 0, 0].repeat(WORDS - count / 2));
}

#[test]
fn two_devices_may_write_neighbouring_bytes_at_once() {
    if Env::new().is_cpu() {
        skip!("the device is not a GPU");
    }
    [8, 1000].into_iter().for_each(|count| write_neighbouring_bytes(Env::new(), cpu!(), count));
}

#[test]
fn addresses_are_zero_until_the_command_runs_and_a_failed_dependency_fails_a_wait() {
    let env = Env::new();
    let ((buffer, address), gate, mut again) = (surface(env), env.gate(), [1; 2]);
    let resident = after!([gate], clEnqueueMakeBuffersResidentAMD(env.queue, 1, &buffer, CL_FALSE, &mut again));
    assert_eq!(raw!(std::ptr::read_volatile(&again)), [0; 2]);
    open(gate);
    wait(resident);
    assert_eq!(
        (raw!(std::ptr::read_volatile(&again)), command_type(resident)),
        (address, CL_COMMAND_MAKE_BUFFERS_RESIDENT_AMD)
    );

    let gate = env.gate();
    let waiting = after!([gate], clEnqueueWaitSignalAMD(env.queue, buffer, 1));
    ok!(clSetUserEventStatus(gate, -1));
    fails!(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, clWaitForEvents(1, &waiting));
}

#[test]
fn flags_and_sizes() {
    let env = Env::new();
    let small = make!(clCreateBuffer(env.context, CL_MEM_BUS_ADDRESSABLE_AMD, 10, null_mut()));
    assert_eq!(one!(usize, clGetMemObjectInfo(small, CL_MEM_SIZE)), 4096);
    let (sign_extended, address) = (i32::MIN as u64, surface(env).1);
    for flags in [sign_extended, 0] {
        let opened = window(env, flags, address).unwrap();
        assert_eq!(
            one!(u64, clGetMemObjectInfo(opened, CL_MEM_FLAGS)),
            flags | CL_MEM_EXTERNAL_PHYSICAL_AMD | CL_MEM_WRITE_ONLY
        );
        ok!(clReleaseMemObject(opened));
    }
    let flags = CL_MEM_USE_PERSISTENT_MEM_AMD | CL_MEM_COPY_HOST_PTR;
    let persistent = make!(clCreateBuffer(env.context, flags, 4, from(&7u32)));
    assert_eq!((one!(u64, clGetMemObjectInfo(persistent, CL_MEM_FLAGS)), env.read::<u32>(persistent)[0]), (flags, 7));
}

#[test]
fn errors() {
    let env = Env::new();
    let ((buffer, address @ [start, marker]), plain, queue) = (surface(env), env.buffer(&[0u32]), env.queue);
    let (bus, persistent) = (CL_MEM_BUS_ADDRESSABLE_AMD, CL_MEM_USE_PERSISTENT_MEM_AMD);
    for flags in
        [bus | CL_MEM_ALLOC_HOST_PTR, bus | CL_MEM_USE_HOST_PTR, bus | persistent, persistent | CL_MEM_ALLOC_HOST_PTR]
    {
        assert_eq!(try_make!(clCreateBuffer(env.context, flags, 4, null_mut())), Err(CL_INVALID_VALUE));
    }
    for flags in [CL_MEM_COPY_HOST_PTR, CL_MEM_USE_HOST_PTR, CL_MEM_READ_WRITE, CL_MEM_READ_ONLY, persistent] {
        assert_eq!(window(env, flags, address), Err(CL_INVALID_VALUE));
    }
    assert_eq!(
        try_make!(clCreateBuffer(env.context, CL_MEM_EXTERNAL_PHYSICAL_AMD, 4, null_mut())),
        Err(CL_INVALID_HOST_PTR)
    );
    assert_eq!([[0, marker], [start, marker + 4]].map(|bad| window(env, 0, bad)), [Err(CL_INVALID_HOST_PTR); 2]);
    let refused = Err(CL_MEM_OBJECT_ALLOCATION_FAILURE);
    assert_eq!(
        [[0xe000_0000, 0xe001_0000], [start, marker + 4096]].map(|foreign| window(env, 0, foreign)),
        [refused; 2]
    );
    assert_eq!(try_make!(clCreateBuffer(env.context, CL_MEM_EXTERNAL_PHYSICAL_AMD, 1 << 20, from(&address))), refused);
    let opened = window(env, 0, address).unwrap();
    assert_eq!(window(env, 0, address), refused);

    assert_eq!([buffer, opened].map(|parent| sub_buffer(parent, 0, 0, 4)), [Err(CL_INVALID_VALUE); 2]);
    assert_eq!(enqueue!(clEnqueueReadBuffer(queue, opened, CL_TRUE, 0, 4, into(&mut 0u32))), CL_INVALID_OPERATION);
    let map = try_make!(clEnqueueMapBuffer(queue, opened, CL_TRUE, CL_MAP_WRITE, 0, 4, 0, null(), null_mut()));
    assert_eq!(map, Err(CL_INVALID_OPERATION));
    let resident = |count, buffers, addresses| {
        enqueue!(clEnqueueMakeBuffersResidentAMD(queue, count, buffers, CL_TRUE, addresses))
    };
    assert_eq!([resident(1, null(), &mut [0; 2]), resident(1, &plain, &mut [0; 2])], [CL_INVALID_MEM_OBJECT; 2]);
    assert_eq!([resident(0, &buffer, &mut [0; 2]), resident(1, &buffer, null_mut())], [CL_INVALID_VALUE; 2]);
    assert_eq!(enqueue!(clEnqueueWaitSignalAMD(queue, opened, 1)), CL_INVALID_MEM_OBJECT);
    assert_eq!(enqueue!(clEnqueueWaitSignalAMD(Env::new().queue, buffer, 1)), CL_INVALID_CONTEXT);
    assert_eq!(enqueue!(clEnqueueWriteSignalAMD(queue, buffer, 1, 0)), CL_INVALID_MEM_OBJECT);
    assert_eq!(enqueue!(clEnqueueWriteSignalAMD(queue, opened, 1, 4093)), CL_INVALID_BUFFER_SIZE);
    [opened, buffer].into_iter().for_each(|buffer| ok!(clReleaseMemObject(buffer)));
    assert_eq!(window(env, 0, address), refused);
}

#[test]
fn it_is_listed_only_on_request() {
    match child_task() {
        Some(setting) => assert_eq!(Env::new().has("cl_amd_bus_addressable_memory"), setting == "1"),
        None => {
            ["", "1"].into_iter().for_each(|setting| _ = in_child(setting, &[("FERRICL_BUS_ADDRESSABLE", setting)]))
        }
    }
}
