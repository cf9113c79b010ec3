//! Shared virtual memory.

use crate::extensions::*;
use crate::support::{Arg::*, *};
use std::sync::atomic::{AtomicU32, AtomicUsize, Ordering::SeqCst};

fn allocate(env: Env, flags: u64, size: usize) -> Handle {
    let pointer = raw!(clSVMAlloc(env.context, flags, size, 0));
    assert!(!pointer.is_null());
    pointer
}

fn mapped(env: Env, pointer: Handle, count: usize, flags: u64, body: impl FnOnce(&mut [u32])) {
    after!([], clEnqueueSVMMap(env.queue, CL_TRUE, flags, pointer, 4 * count));
    body(words(pointer, count));
    wait(after!([], clEnqueueSVMUnmap(env.queue, pointer)));
}

#[test]
fn host_and_kernels_follow_the_same_pointers_alone_and_among_all_devices() {
    for envs in [vec![Env::new()], Env::sharing(&devices())] {
        for flags in [0, CL_MEM_SVM_FINE_GRAIN_BUFFER] {
            let (env, count) = (envs[0], 3000);
            let [link, data] = [8, 4 * count].map(|size| allocate(env, flags, size));
            mapped(env, link, 2, CL_MAP_WRITE, |words| {
                words.copy_from_slice(bytemuck::cast_slice(&[data as usize + 4]))
            });
            mapped(env, data, count, CL_MAP_WRITE_INVALIDATE_REGION, |words| words.copy_from_slice(&ramp(count)));
            let kernel = env.kernel("typedef struct { global uint *to; } Link; kernel void k(global Link *link) { link->to[get_global_id(0)] += 10; }");
            ok!(clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS, 8, from(&data)));
            envs.iter().for_each(|env| wait(env.run(kernel, &[Pointer(link)], &[count - 1], &[])));

            let added = 10 * envs.len() as u32;
            mapped(env, data.wrapping_byte_add(8000), 2, CL_MAP_READ | CL_MAP_WRITE, |words| words[0] = words[1]);
            let expected = (0..count as u32).map(|i| if i == 0 { 0 } else { i + added + u32::from(i == 2000) });
            mapped(env, data, count, CL_MAP_READ, |words| assert!(words.iter().copied().eq(expected)));
            [link, data].into_iter().for_each(|pointer| raw!(clSVMFree(env.context, pointer)));
        }
    }
}

#[test]
fn fills_copies_and_transfers_take_any_pointer_in_order() {
    let env = Env::new();
    let (queue, gate, mut got) = (env.queue, env.gate(), [0u32; 8]);
    let [coarse, fine] = [0, CL_MEM_SVM_FINE_GRAIN_BUFFER].map(|flags| allocate(env, flags, 32));
    after!([gate], clEnqueueSVMMemFill(queue, coarse, from(&[1u32, 2]), 8, 32));
    after!([], clEnqueueSVMMemFill(queue, fine, from(&3u32), 4, 32));
    after!([], clEnqueueSVMMemcpy(queue, CL_FALSE, fine, coarse.wrapping_byte_add(4), 12));
    let migrate = after!([], clEnqueueSVMMigrateMem(queue, 1, &fine.cast_const(), null(), 0));
    after!([], clEnqueueSVMMemcpy(queue, CL_FALSE, into(&mut got), fine, 32));
    open(gate);
    env.finish();
    assert_eq!((got, command_type(migrate)), ([2, 1, 2, 3, 3, 3, 3, 3], CL_COMMAND_SVM_MIGRATE_MEM));

    // While it is mapped, the pointer means the host's view.
    let buffer = env.buffer(&[0u32; 2]);
    mapped(env, coarse, 8, CL_MAP_WRITE, |words| {
        words[1] = 77;
        after!([], clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, 8, coarse));
    });
    assert_eq!(env.read::<u32>(buffer), [1, 77]);
}

#[test]
fn a_buffer_over_svm_is_a_view() {
    let env = Env::new();
    for flags in [0, CL_MEM_SVM_FINE_GRAIN_BUFFER] {
        let base = allocate(env, flags, 1024);
        let inner = base.wrapping_byte_add(256);
        after!([], clEnqueueSVMMemFill(env.queue, base, from(&4u32), 4, 1024));
        env.finish();
        let view = make!(clCreateBuffer(env.context, CL_MEM_USE_HOST_PTR, 256, inner));
        let (part, copy) =
            (sub_buffer(view, 0, 128, 8).unwrap(), make!(clCreateBuffer(env.context, CL_MEM_COPY_HOST_PTR, 8, inner)));
        assert_eq!(
            [view, part, copy].map(|buffer| one!(u32, clGetMemObjectInfo(buffer, CL_MEM_USES_SVM_POINTER))),
            [1, 1, 0]
        );
        assert_eq!(
            [CL_MEM_OFFSET, CL_MEM_HOST_PTR].map(|name| one!(usize, clGetMemObjectInfo(view, name))),
            [0, inner as usize]
        );

        env.run(env.kernel(ADD_ONE), &[Mem(part)], &[1], &[]);
        let pointer = make!(clEnqueueMapBuffer(env.queue, part, CL_TRUE, CL_MAP_WRITE, 0, 8, 0, null(), null_mut()));
        assert_eq!(pointer, inner.wrapping_byte_add(128));
        words(pointer, 2)[1] += words(pointer, 2)[0];
        after!([], clEnqueueUnmapMemObject(env.queue, part, pointer));
        mapped(env, base, 256, CL_MAP_READ, |words| assert_eq!(words[95..99], [4, 5, 9, 4]));
        assert_eq!((env.read::<u32>(part), env.read::<u32>(copy)), (vec![5, 9], vec![4, 4]));
        assert_eq!(
            try_make!(clCreateBuffer(env.context, CL_MEM_USE_HOST_PTR, 1024, inner)),
            Err(CL_INVALID_BUFFER_SIZE)
        );
    }
}

#[test]
fn an_enqueued_free_waits_its_turn() {
    static HANDED_BACK: AtomicUsize = AtomicUsize::new(0);
    extern "C" fn note(_: Handle, count: u32, pointers: *const *const c_void, _: Handle) {
        HANDED_BACK.store(raw!(*pointers) as usize + count as usize, SeqCst);
    }
    let env = Env::new();
    let (pointer, gate) = (allocate(env, 0, 64), env.gate());
    let size = || one!(usize, clGetMemAllocInfoINTEL(env.context, pointer, CL_MEM_ALLOC_SIZE_INTEL));
    wait(after!([], clEnqueueSVMFree(env.queue, 1, &pointer.cast_const(), Some(note), null_mut())));
    after!([gate], clEnqueueSVMFree(env.queue, 1, &pointer.cast_const(), None, null_mut()));
    assert_eq!((HANDED_BACK.load(SeqCst), size()), (pointer as usize + 1, 64));
    open(gate);
    env.finish();
    assert_eq!(size(), 0);
}

#[test]
fn a_cpu_kernel_and_the_host_talk_through_atomics_in_ordinary_memory() {
    let (env, turn) = (cpu!(), AtomicU32::new(0));
    let source = "kernel void k(global atomic_uint *turn) {
        for (uint mine = 1; mine < 20; mine += 2) {
            while (atomic_load_explicit(turn, memory_order_acquire, memory_scope_all_devices) != mine) {}
            atomic_store_explicit(turn, mine + 1, memory_order_release, memory_scope_all_devices);
        }
    }";
    env.run(kernel_of(env.build_here(source, "-cl-std=CL3.0")), &[Pointer(from(&turn))], &[1], &[]);
    ok!(clFlush(env.queue));
    for mine in (0..20).step_by(2) {
        eventually(|| turn.compare_exchange(mine, mine + 1, SeqCst, SeqCst).is_ok());
    }
    env.finish();
    assert_eq!(turn.into_inner(), 20);
}

#[test]
fn no_update_is_lost_while_the_host_and_a_kernel_count_together() {
    let env = Env::new();
    if !env.has_svm(CL_DEVICE_SVM_ATOMICS) {
        skip!("the device shares no atomics");
    }
    let source = "kernel void k(global atomic_uint *count) {
        for (int i = 0; i < 100; i++) atomic_fetch_add_explicit(count, 1, memory_order_relaxed, memory_scope_all_devices);
    }";
    let pointer = allocate(env, CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS, 4);
    let (count, mut own) = (raw!(AtomicU32::from_ptr(pointer.cast())), 0);
    count.store(0, SeqCst);
    let launch = env.run(kernel_of(env.build_here(source, "-cl-std=CL3.0")), &[Pointer(pointer)], &[1024], &[]);
    ok!(clFlush(env.queue));
    while status(launch) > CL_COMPLETE {
        (_, own) = (count.fetch_add(1, SeqCst), own + 1);
        std::thread::sleep(std::time::Duration::from_micros(20));
    }
    assert_eq!(count.load(SeqCst), 102_400 + own);
}

#[test]
fn a_kernel_follows_an_ordinary_pointer_where_there_is_system_svm() {
    let (env, mut values) = (Env::new(), ramp(5000));
    if !env.has_svm(CL_DEVICE_SVM_FINE_GRAIN_SYSTEM) {
        skip!("the device has no system SVM");
    }
    wait(env.run(env.kernel(ADD_ONE), &[Pointer(into(&mut values[..]))], &[5000], &[]));
    assert!(values.into_iter().eq(1..=5000));
}

#[test]
fn errors() {
    let env = Env::new();
    let bad = [
        (0, 0, 0),
        (0, usize::MAX, 0),
        (0, 8, 3),
        (0, 8, 1 << 30),
        (CL_MEM_SVM_ATOMICS, 8, 0),
        (CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY, 8, 0),
        (CL_MEM_USE_HOST_PTR, 8, 0),
    ];
    assert!(
        bad.into_iter().all(|(flags, size, alignment)| raw!(clSVMAlloc(env.context, flags, size, alignment)).is_null())
    );
    assert_eq!(
        raw!(clSVMAlloc(env.context, CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS, 8, 0)).is_null(),
        !env.has_svm(CL_DEVICE_SVM_ATOMICS)
    );
    assert_eq!(raw!(clSVMAlloc(env.context, 0, 8, 8192)) as usize % 8192, 0);

    let (queue, pointer) = (env.queue, allocate(env, 0, 64));
    let at = |offset| pointer.wrapping_byte_add(offset);
    assert_eq!(enqueue!(clEnqueueSVMMemcpy(queue, CL_TRUE, at(4), pointer, 8)), CL_MEM_COPY_OVERLAP);
    let invalid = [
        enqueue!(clEnqueueSVMMemcpy(queue, CL_TRUE, null_mut(), pointer, 8)),
        enqueue!(clEnqueueSVMMemcpy(queue, CL_TRUE, at(60), pointer, 8)),
        enqueue!(clEnqueueSVMMemFill(queue, at(2), from(&0u32), 4, 8)),
        enqueue!(clEnqueueSVMMemFill(queue, pointer, null(), 4, 8)),
        enqueue!(clEnqueueSVMMap(queue, CL_TRUE, CL_MAP_READ, pointer, 0)),
        enqueue!(clEnqueueSVMMap(queue, CL_TRUE, 64, pointer, 8)),
        enqueue!(clEnqueueSVMUnmap(queue, null_mut())),
        enqueue!(clEnqueueSVMMigrateMem(queue, 1, &pointer.cast_const(), &65, 0)),
        enqueue!(clEnqueueSVMMigrateMem(queue, 0, null(), null(), 0)),
        enqueue!(clEnqueueSVMFree(queue, 1, null(), None, null_mut())),
    ];
    assert_eq!(invalid, [CL_INVALID_VALUE; 10]);
    let kernel = env.kernel(STEP);
    fails!(CL_INVALID_ARG_VALUE, clSetKernelArgSVMPointer(kernel, 1, pointer));
    let system = if env.has_svm(CL_DEVICE_SVM_FINE_GRAIN_SYSTEM) { CL_SUCCESS } else { CL_INVALID_OPERATION };
    fails!(system, clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM, 4, from(&CL_TRUE)));
}

#[test]
fn every_atomic_update_works_on_host_memory() {
    let (env, items) = (Env::new(), 1000);
    let shared = raw!(clSVMAlloc(env.context, CL_MEM_SVM_FINE_GRAIN_BUFFER, 24, 0));
    let source = "kernel void k(global uint *p) {
        uint i = get_global_id(0);
        atomic_max(p, i), atomic_min(p + 1, i + 3), atomic_or(p + 2, i), atomic_and(p + 3, ~i), atomic_sub(p + 4, 2);
        atomic_xor(p + 5, i * i);
    }";
    words(shared, 6).copy_from_slice(&[0, 9999, 0, 4095, 5000, 0]);
    wait(env.run(env.kernel(source), &[Pointer(shared)], &[items as usize], &[]));
    assert_eq!(words(shared, 6), [999, 3, 1023, 3072, 3000, (0..items).fold(0, |all, i| all ^ (i * i))]);
}
