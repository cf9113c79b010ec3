//! cl_intel_unified_shared_memory.

use crate::extensions::*;
use crate::support::*;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

/// A host, a device and a shared allocation.
fn one_of_each(env: Env, size: usize) -> [Handle; 3] {
    [
        make!(clHostMemAllocINTEL(env.context, null(), size, 0)),
        make!(clDeviceMemAllocINTEL(env.context, env.device, null(), size, 64)),
        make!(clSharedMemAllocINTEL(
            env.context,
            env.device,
            [CL_MEM_ALLOC_FLAGS_INTEL.into(), 3, 0].as_ptr(),
            size,
            0
        )),
    ]
}

#[test]
fn data_passes_through_every_kind_of_allocation_on_every_device() {
    let (envs, mut expected) = (Env::sharing(&devices()), ramp(100));
    let (kernel, mut previous, mut got) = (envs[0].kernel(ADD_ONE), from(&ramp(100).leak()[..]), vec![0u32; 100]);
    for env in &envs {
        for pointer in one_of_each(*env, 400) {
            let copy = after!([], clEnqueueMemcpyINTEL(env.queue, CL_FALSE, pointer, previous, 400));
            let fill =
                after!([], clEnqueueMemFillINTEL(env.queue, pointer.wrapping_byte_add(392), from(&[7u32, 8]), 8, 8));
            let hints = [
                after!([], clEnqueueMigrateMemINTEL(env.queue, pointer, 400, 0)),
                after!([], clEnqueueMemAdviseINTEL(env.queue, pointer, 400, CL_MEM_ADVICE_SET_READ_MOSTLY_FERRICL)),
            ];
            assert!(
                [fill, copy, hints[0], hints[1]]
                    .map(command_type)
                    .into_iter()
                    .eq(CL_COMMAND_MEMFILL_INTEL..=CL_COMMAND_MEMADVISE_INTEL)
            );
            ok!(clSetKernelArgMemPointerINTEL(kernel, 0, pointer.wrapping_byte_add(4)));
            wait(env.run(kernel, &[], &[99], &[]));
            expected[98..].copy_from_slice(&[7, 8]);
            expected[1..].iter_mut().for_each(|value| *value += 1);
            previous = pointer;
        }
        assert_eq!(words(previous, 100), expected, "the host reads shared memory directly");
    }
    // Through each device's own memory, whichever queue copies.
    for env in &envs {
        let pointer = one_of_each(*env, 400)[1];
        after!([], clEnqueueMemcpyINTEL(envs[envs.len() - 1].queue, CL_TRUE, pointer, previous, 400));
        previous = pointer;
    }
    after!([], clEnqueueMemcpyINTEL(envs[0].queue, CL_TRUE, into(&mut got[..]), previous, 400));
    assert_eq!(got, expected);
}

#[test]
fn any_pointer_can_be_looked_up() {
    // No other test may take a freed address.
    continue_alone!();
    let (env, other) = (Env::new(), Env::new());
    let describe = |context, pointer| {
        let word = |name| one!(usize, clGetMemAllocInfoINTEL(context, pointer, name));
        let kind = one!(u32, clGetMemAllocInfoINTEL(context, pointer, CL_MEM_ALLOC_TYPE_INTEL));
        (
            kind,
            [CL_MEM_ALLOC_BASE_PTR_INTEL, CL_MEM_ALLOC_SIZE_INTEL, CL_MEM_ALLOC_DEVICE_INTEL, CL_MEM_ALLOC_FLAGS_INTEL]
                .map(word),
        )
    };
    let (unknown, device) = ((CL_MEM_TYPE_UNKNOWN_INTEL, [0; 4]), env.device as usize);
    let kinds =
        [(CL_MEM_TYPE_HOST_INTEL, 0, 0), (CL_MEM_TYPE_DEVICE_INTEL, device, 0), (CL_MEM_TYPE_SHARED_INTEL, device, 3)];
    for (base, (kind, device, flags)) in one_of_each(env, 100).into_iter().zip(kinds) {
        let known = (kind, [base as usize, 100, device, flags]);
        assert_eq!(
            [0, 99, 100].map(|offset| describe(env.context, base.wrapping_byte_add(offset))),
            [known, known, unknown]
        );
        assert_eq!(describe(other.context, base), unknown);
        fails!(CL_INVALID_VALUE, clMemFreeINTEL(other.context, base));
        fails!(CL_INVALID_VALUE, clMemFreeINTEL(env.context, base.wrapping_byte_add(1)));
        ok!(clMemFreeINTEL(env.context, base));
        assert_eq!(describe(env.context, base), unknown);
        fails!(CL_INVALID_VALUE, clMemBlockingFreeINTEL(env.context, base));
    }
    assert_eq!([null_mut(), from(&0)].map(|foreign| describe(env.context, foreign)), [unknown; 2]);
}

#[test]
fn a_blocking_free_waits_for_the_commands_that_may_use_the_memory_and_no_others() {
    let env = Env::new();
    for is_indirect in [false, true] {
        let ([unused, used, _], kernel, gate) =
            (one_of_each(env, 4), env.kernel("kernel void k(global uint *p) {}"), env.gate());
        ok!(clSetKernelArgMemPointerINTEL(kernel, 0, if is_indirect { null_mut() } else { used }));
        ok!(clSetKernelExecInfo(
            kernel,
            CL_KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL,
            4,
            from(&u32::from(is_indirect))
        ));
        let launch = env.try_launch(kernel, &[1], &[], &[gate]).unwrap();
        if !is_indirect {
            ok!(clMemBlockingFreeINTEL(env.context, unused));
        }
        let (is_open, gate) = (&AtomicBool::new(false), gate as usize);
        std::thread::scope(|scope| {
            scope.spawn(move || {
                std::thread::sleep(std::time::Duration::from_millis(30));
                is_open.store(true, SeqCst);
                open(gate as Handle);
            });
            ok!(clMemBlockingFreeINTEL(env.context, used));
            assert!(is_open.load(SeqCst) && status(launch) == CL_COMPLETE);
        });
    }
}

#[test]
fn errors() {
    let env = Env::new();
    let flags = |bits: u64| [CL_MEM_ALLOC_FLAGS_INTEL.into(), bits, 0];
    let host = |properties: [u64; 3], size, alignment| {
        try_make!(clHostMemAllocINTEL(env.context, properties.as_ptr(), size, alignment))
    };
    assert_eq!([host([0; 3], 0, 0), host([0; 3], usize::MAX, 0)], [Err(CL_INVALID_BUFFER_SIZE); 2]);
    assert_eq!([host([0; 3], 8, 3), host([0; 3], 8, 1 << 30)], [Err(CL_INVALID_VALUE); 2]);
    assert_eq!([host([1, 1, 0], 8, 0), host(flags(2), 8, 0), host(flags(64), 8, 0)], [Err(CL_INVALID_PROPERTY); 3]);
    assert_eq!(
        try_make!(clSharedMemAllocINTEL(env.context, null_mut(), flags(6).as_ptr(), 8, 0)),
        Err(CL_INVALID_PROPERTY)
    );
    for device in [null_mut(), offline("gfx942").device] {
        assert_eq!(try_make!(clDeviceMemAllocINTEL(env.context, device, null(), 8, 0)), Err(CL_INVALID_DEVICE));
    }
    assert_eq!(try_make!(clHostMemAllocINTEL(env.queue, null(), 8, 0)), Err(CL_INVALID_CONTEXT));
    ok!(clMemFreeINTEL(env.context, null_mut()));
    fails!(CL_INVALID_VALUE, clMemFreeINTEL(env.context, clSVMAlloc(env.context, 0, 8, 0)));

    let pointer = one_of_each(env, 64)[1];
    fails!(CL_INVALID_VALUE, clGetMemAllocInfoINTEL(env.context, pointer, 0, 0, null_mut(), null_mut()));
    assert_eq!(enqueue!(clEnqueueMemcpyINTEL(env.queue, CL_TRUE, pointer, pointer, 4)), CL_MEM_COPY_OVERLAP);
    assert_eq!(enqueue!(clEnqueueMemFillINTEL(env.queue, pointer, from(&0u32), 4, 6)), CL_INVALID_VALUE);
    assert_eq!(enqueue!(clEnqueueMigrateMemINTEL(env.queue, pointer, 4, 8)), CL_INVALID_VALUE);
    assert_eq!(enqueue!(clEnqueueMemAdviseINTEL(env.queue, pointer, 4, 7)), CL_INVALID_VALUE);
}
