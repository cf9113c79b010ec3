//! The driver's own threads.

use crate::support::{Arg::*, *};
use std::fs;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

/// The status file of each thread. If one ends meanwhile, Linux may leave later ones out of the folder, and shows no signal
/// mask for it. So the list counts only if each file agrees with its length.
fn threads() -> Vec<String> {
    let list = || {
        let tasks = fs::read_dir("/proc/self/task").unwrap().map(|task| task.unwrap().path().join("status"));
        Vec::from_iter(tasks.filter_map(|path| fs::read_to_string(path).ok()))
    };
    let is_whole = |all: &Vec<String>| all.iter().all(|status| field(status, "Threads:") == all.len().to_string());
    std::iter::repeat_with(list).find(is_whole).unwrap()
}

fn field<'a>(status: &'a str, name: &str) -> &'a str {
    status.lines().find_map(|line| line.strip_prefix(name)).unwrap().trim()
}

#[test]
fn no_thread_of_the_driver_takes_the_applications_signals() {
    continue_alone!();
    let ids = |threads: &[String]| threads.iter().map(|status| field(status, "Pid:").to_owned()).collect::<Vec<_>>();
    let (own, (env, told)) = (ids(&threads()), Env::listening());
    assert_eq!(env.apply(env.build(ADD_ONE, ""), &ramp(1 << 20))[7], 8);
    assert!(try_make!(clCreateProgramWithIL(env.context, from(b"no SPIR-V"), 8)).is_err());
    eventually(|| !told.lock().unwrap().is_empty());

    let (ours, theirs): (Vec<_>, Vec<_>) =
        threads().into_iter().partition(|status| !own.iter().any(|id| id == field(status, "Pid:")));
    let blocks =
        |status: &str, signal: i32| u64::from_str_radix(field(status, "SigBlk:"), 16).unwrap() >> (signal - 1) & 1 == 1;
    let sent =
        [libc::SIGINT, libc::SIGTERM, libc::SIGUSR1, libc::SIGALRM, libc::SIGCHLD, libc::SIGPROF, libc::SIGRTMIN()];
    assert!(ours.len() >= 3);
    for signal in sent {
        ours.iter().for_each(|status| assert!(blocks(status, signal), "{} takes {signal}", field(status, "Name:")));
        assert!(!theirs.iter().any(|status| blocks(status, signal)));
    }
}

#[test]
fn a_build_needs_little_of_the_callers_stack() {
    // The larger one is just enough for a GPU's code to be loaded on it.
    for kib in [128, 1100] {
        let work = move || {
            let (env, steps) = (Env::new(), "if (x & 1) p[1] = x; x = x * 3 + p[2];".repeat(100));
            let source = format!(
                "kernel void k(volatile global uint *p) {{ if (get_global_id(0)) return; uint x = *p; {steps} *p = x; }}"
            );
            assert_eq!(
                env.apply(env.build_here(source, ""), &[kib, 0, 0])[0],
                3u32.wrapping_pow(100).wrapping_mul(kib)
            );
        };
        std::thread::Builder::new().stack_size((kib as usize) << 10).spawn(work).unwrap().join().unwrap();
    }
}

#[test]
fn a_thousand_busy_queues_share_a_few_threads() {
    static ENDED: AtomicUsize = AtomicUsize::new(0);
    extern "C" fn count(_: Handle, _: cl_int, _: Handle) {
        ENDED.fetch_add(1, SeqCst);
    }
    continue_alone!();
    let env = cpu!();
    let (kernel, buffer, gate) =
        (env.kernel("kernel void k(global uint *p) { atomic_inc(p); }"), env.buffer(&[0u32]), env.gate());
    set_arguments(kernel, &[Mem(buffer)]);
    for _ in 0..1000 {
        let event = env.with_queue(0).try_launch(kernel, &[1], &[], &[gate]).unwrap();
        ok!(clSetEventCallback(event, CL_COMPLETE, Some(count), null_mut()));
    }
    let few = 10 + std::thread::available_parallelism().unwrap().get();
    assert!(threads().len() < few, "{}", threads().len());
    open(gate);
    eventually(|| ENDED.load(SeqCst) == 1000 && threads().len() < few);
    assert_eq!(env.read::<u32>(buffer), [1000]);
}

#[test]
fn commands_that_wait_for_each_other_get_as_many_threads_as_they_need() {
    const QUEUES: usize = 40;
    static BEGUN: AtomicUsize = AtomicUsize::new(0);
    extern "C" fn meet(_: Handle) {
        BEGUN.fetch_add(1, SeqCst);
        holds_soon(|| BEGUN.load(SeqCst) == QUEUES);
    }
    continue_alone!();
    let env = cpu!();
    for _ in 0..QUEUES {
        after!([], clEnqueueNativeKernel(env.with_queue(0).queue, Some(meet), null_mut(), 0, 0, null(), null()));
    }
    eventually(|| BEGUN.load(SeqCst) == QUEUES);
}

#[test]
fn a_build_that_ends_in_a_fatal_error_leaves_nothing_behind() {
    continue_alone!();
    let env = Env::new();
    let program = env.program(format!("kernel void k(global int *p) {{ *p = {}1; }}", "*p + ".repeat(30_000)));
    let fail = || assert!(env.try_build(program, "").unwrap_err().1.contains("50,000 operators"));
    let heap = || raw!(libc::mallinfo2()).uordblks + raw!(libc::mallinfo2()).hblkhd;
    (0..3).for_each(|_| fail());
    let before = (threads().len(), address_space(), heap());
    (0..20).for_each(|_| fail());
    let after = (threads().len(), address_space(), heap());
    assert!(
        after.0 == before.0 && after.1 < before.1 + (200 << 20) && after.2 < before.2 + (1 << 20),
        "{before:?} {after:?}"
    );
    assert_eq!(env.apply(env.build(ADD_ONE, ""), &[1u32]), [2]);
}
