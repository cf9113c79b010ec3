//! cl_khr_terminate_context.

use crate::extensions::*;
use crate::support::{Arg::*, *};
use std::sync::atomic::{AtomicI32, AtomicU32, Ordering::SeqCst};

const TERMINABLE: [isize; 3] = [CL_CONTEXT_TERMINATE_KHR as isize, 1, 0];

#[test]
fn endless_kernels_stop_and_pending_events_fail() {
    static REPORTS: AtomicI32 = AtomicI32::new(0);
    extern "C" fn report(_: *const c_char, _: *const c_void, _: usize, _: Handle) {
        REPORTS.fetch_add(1, SeqCst);
    }
    let plain = cpu!();
    let endless = [
        (
            "__attribute__((noinline)) void spin(global uint *p) { for (;;) atomic_inc(p); } kernel void k(global uint *p) { spin(p); }",
            4,
        ),
        ("kernel void k(global uint *p) { again: atomic_inc(p); barrier(CLK_LOCAL_MEM_FENCE); goto again; }", 4),
        ("kernel void k(global uint *p) { atomic_inc(p); }", 1 << 50),
        ("kernel void k(global uint *p) { for (;;) if (atomic_or(p, 1) == 2) printf(\"never\"); }", 4),
    ];
    for (round, (source, items)) in (1..).zip(endless) {
        let context = make!(clCreateContext(TERMINABLE.as_ptr(), 1, &plain.device, Some(report), null_mut()));
        let (env, progress) = (Env { context, ..plain }.with_queue(CL_QUEUE_PROFILING_ENABLE), AtomicU32::new(0));
        // A binary from an ordinary context is made stoppable too.
        let program = env.try_build(with_binary(env, &binary_of(plain.build(source, ""))).unwrap(), "").unwrap();
        let (kernel, gate, buffer) = (kernel_of(program), env.gate(), env.buffer(&[0u32]));
        let earlier = after!([], clEnqueueMarkerWithWaitList(env.queue));
        let running = env.run(kernel, &[Pointer(from(&progress))], &[items], &[2]);
        let (behind, held) = (env.run(kernel, &[], &[2], &[]), env.try_launch(kernel, &[2], &[], &[gate]).unwrap());
        ok!(clFlush(env.queue));
        eventually(|| progress.load(SeqCst) > 0);

        ok!(clTerminateContextKHR(context));
        let terminated = CL_CONTEXT_TERMINATED_KHR;
        assert_eq!(
            [earlier, running, behind, held, gate].map(status),
            [CL_COMPLETE, terminated, terminated, terminated, terminated]
        );
        fails!(terminated, clWaitForEvents(1, &behind));
        eventually(|| REPORTS.load(SeqCst) == round);
        fails!(
            CL_PROFILING_INFO_NOT_AVAILABLE,
            clGetEventProfilingInfo(earlier, CL_PROFILING_COMMAND_END, 0, null_mut(), &mut 0)
        );
        fails!(terminated, clTerminateContextKHR(context));
        assert_eq!(env.try_launch(kernel, &[2], &[], &[]), Err(terminated));
        assert_eq!(try_make!(clCreateBuffer(context, 0, 4, null_mut())), Err(terminated));
        assert_eq!(try_make!(clCreateKernel(program, c"k".as_ptr())), Err(terminated));
        assert_eq!(one!(usize, clGetMemObjectInfo(buffer, CL_MEM_SIZE)), 4);
        open(gate);
        ok!(clReleaseCommandQueue(env.queue));
    }
}

#[test]
fn only_a_context_that_asks_pays_and_only_the_cpu_can() {
    let env = Env::new();
    fails!(CL_INVALID_OPERATION, clTerminateContextKHR(env.context));
    let asking = try_make!(clCreateContext(TERMINABLE.as_ptr(), 1, &env.device, None, null_mut()));
    assert_eq!(asking.err(), (!env.is_cpu()).then_some(CL_INVALID_PROPERTY));
    assert_eq!(one!(u64, clGetDeviceInfo(env.device, CL_DEVICE_TERMINATE_CAPABILITY_KHR)), u64::from(env.is_cpu()));
    let program = env.build("kernel void k(global uint *p) { while (atomic_inc(p) < 9) {} }", "");
    assert!(!String::from_utf8(form_of(program, c"ir")).unwrap().contains("load volatile"));
}
