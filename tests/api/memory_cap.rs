//! Whatever the application asks for under a cap on its memory, it gets an error and its context works afterwards.

use crate::command_buffers::Recording;
use crate::extensions::*;
use crate::support::{Arg::*, *};
use std::sync::{Barrier, OnceLock};

const MIB: usize = 1 << 20;
/// A build needs 256 MiB for its stack.
const ROOM: usize = 512 * MIB;

/// Runs the test again alone. `prepare` runs before the cap, and `exhaust` under it.
fn under_cap<T>(prepare: impl FnOnce(Env) -> T, exhaust: impl FnOnce(Env, T)) {
    continue_alone!();
    let env = cpu!();
    start_all_threads(env);
    let prepared = prepare(env);
    cap_memory(ROOM as u64);
    exhaust(env, prepared);
    let (kernel, buffer) = (env.kernel(STEP), env.buffer(&vec![2u32; 4 * MIB]));
    env.run(kernel, &[Mem(buffer), Int(1)], &[4 * MIB], &[]);
    assert_eq!(env.read::<u32>(buffer)[MIB], 7);
}

/// Each takes address space for its stack and its arena, which on many cores would be all the room.
fn start_all_threads(env: Env) {
    let meeting =
        env.kernel("kernel void k(volatile global uint *p) { atomic_inc(p); while (*p < get_num_groups(0)); }");
    let units = one!(u32, clGetDeviceInfo(env.device, CL_DEVICE_MAX_COMPUTE_UNITS));
    wait(env.run(meeting, &[Mem(env.buffer(&[0u32]))], &[units as usize], &[1]));
}

fn spaces(bytes: usize) -> Vec<u8> {
    [vec![b' '; bytes], vec![0]].concat()
}

#[test]
fn huge_buffers_sources_modules_and_binaries() {
    under_cap(
        |_| (pages(2 * ROOM / 4096), spaces(MIB)),
        |env, (zeros, line)| {
            let buffer = try_make!(clCreateBuffer(env.context, CL_MEM_COPY_HOST_PTR, 2 * ROOM, zeros));
            assert_eq!(buffer, Err(CL_MEM_OBJECT_ALLOCATION_FAILURE));
            let lines = [line.as_ptr().cast(); 1024];
            let programs = [
                try_make!(clCreateProgramWithSource(env.context, 1024, lines.as_ptr(), null())),
                try_make!(clCreateProgramWithIL(env.context, zeros, 2 * ROOM)),
                try_make!(clCreateProgramWithBinary(
                    env.context,
                    1,
                    &env.device,
                    &ROOM,
                    &zeros.cast_const().cast(),
                    null_mut()
                )),
            ];
            assert_eq!(programs, [Err(CL_OUT_OF_HOST_MEMORY); 3]);
        },
    );
}

#[test]
fn huge_lists_and_options() {
    under_cap(
        |env| (vec![env.gate(); ROOM / 8 + MIB], spaces(ROOM / 8)),
        |env, (events, options)| {
            for count in [events.len() as u32, events.len() as u32 / 4] {
                fails!(
                    CL_OUT_OF_HOST_MEMORY,
                    clEnqueueMarkerWithWaitList(env.queue, count, events.as_ptr(), null_mut())
                );
            }
            fails!(CL_OUT_OF_HOST_MEMORY, clWaitForEvents(events.len() as u32, events.as_ptr()));
            let program = env.program(ADD_ONE);
            fails!(
                CL_OUT_OF_HOST_MEMORY,
                clBuildProgram(program, 0, null(), options.as_ptr().cast(), None, null_mut())
            );
            std::mem::forget((events, options));
        },
    );
}

#[test]
fn builds_that_grow_without_end() {
    let doubling: String = (1..=22).map(|level| format!("#define S{level} S{0} S{0}\n", level - 1)).collect();
    let statements = format!("#define S0 p[p[0]] += p[p[1]] * 3;\n{doubling}kernel void k(global int *p) {{ S22 }}");
    under_cap(
        |env| [env.program(statements), env.program(spaces(200 * MIB))],
        |env, programs| {
            for program in [programs, programs].concat() {
                let (status, log) = env.try_build(program, "").unwrap_err();
                assert!(status == CL_OUT_OF_HOST_MEMORY && log.contains("out of memory"), "{status}: {log}");
            }
        },
    );
}

/// Leaves only a little room, so that small things soon use it up.
fn squeezed(fill: impl FnOnce()) {
    let mut cap = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
    assert_eq!(raw!(libc::getrlimit(libc::RLIMIT_AS, &mut cap)), 0);
    cap_memory(40 * MIB as u64);
    fill();
    assert_eq!(raw!(libc::setrlimit(libc::RLIMIT_AS, &cap)), 0);
}

#[test]
fn more_objects_than_fit() {
    under_cap(
        |_| Vec::with_capacity(20 * MIB),
        |env, mut events| {
            squeezed(|| {
                let mut attempts = std::iter::repeat_with(|| try_make!(clCreateUserEvent(env.context)));
                assert_eq!(
                    attempts.find_map(|made| made.map(|event| events.push(event)).err()),
                    Some(CL_OUT_OF_HOST_MEMORY)
                );
                events.iter().for_each(|&event| ok!(clReleaseEvent(event)));
                env.gate();
            });
        },
    );
}

/// The C library gives each thread an arena, and what is freed in one is of no use to the others.
#[test]
fn more_objects_than_fit_on_several_threads() {
    const THREADS: usize = 4;
    let (steps, sent) = (&Barrier::new(THREADS + 1), &OnceLock::new());
    std::thread::scope(|scope| {
        let fill_and_release = move || {
            let mut events = Vec::with_capacity(2 * MIB);
            steps.wait();
            steps.wait();
            for _ in 0..5 {
                let context = *sent.get().unwrap() as Handle;
                events.extend(std::iter::repeat_with(|| try_make!(clCreateUserEvent(context))).map_while(Result::ok));
                events.drain(..).for_each(|event| ok!(clReleaseEvent(event)));
            }
            steps.wait();
        };
        under_cap(
            |env| {
                sent.set(env.context as usize).unwrap();
                (0..THREADS).for_each(|_| _ = scope.spawn(fill_and_release));
                steps.wait();
            },
            |_, ()| squeezed(|| (0..2).for_each(|_| _ = steps.wait())),
        );
    });
}

/// It takes longer than its submission, so that launches pile up in the stream.
const SLOWLY_ADD_ONE: &str = "kernel void k(volatile global uint *p) {
    for (int i = 0; i < 20000; i++) *p ^= 1 << 31;
    ++*p;
}";

#[test]
fn more_commands_than_fit() {
    under_cap(
        |env| (env.buffer(&[0u32]), env.kernel(SLOWLY_ADD_ONE), env.gate(), Recording::new(env, 0)),
        |env, (buffer, kernel, gate, recording)| {
            wait(env.run(kernel, &[Mem(buffer)], &[1], &[]));
            squeezed(|| {
                let launch =
                    || raw!(clEnqueueNDRangeKernel(env.queue, kernel, 1, null(), &1, null(), 1, &gate, null_mut()));
                let accepted = std::iter::repeat_with(launch).take_while(|&status| status == CL_SUCCESS).count();
                assert_eq!(launch(), CL_OUT_OF_HOST_MEMORY);
                open(gate);
                assert_eq!(env.read::<u32>(buffer), [accepted as u32 + 1]);

                let record = || {
                    raw!(clCommandFillBufferKHR(
                        recording.0,
                        null_mut(),
                        null(),
                        buffer,
                        from(&0u32),
                        4,
                        0,
                        4,
                        0,
                        null(),
                        null_mut(),
                        null_mut()
                    ))
                };
                assert_eq!(
                    std::iter::repeat_with(record).find(|&status| status != CL_SUCCESS),
                    Some(CL_OUT_OF_HOST_MEMORY)
                );
                ok!(clReleaseCommandBufferKHR(recording.0));
            });
        },
    );
}
