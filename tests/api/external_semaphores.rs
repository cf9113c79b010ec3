//! cl_khr_external_semaphore. `examples/graphics/vulkan.c` has Vulkan's opaque descriptors.

use crate::extensions::*;
use crate::external_memory::went_on_with_kernel_files;
use crate::support::{Arg::*, *};
use std::io::Write;
use std::os::fd::{AsRawFd, IntoRawFd};

const OPAQUE: u64 = CL_SEMAPHORE_HANDLE_OPAQUE_FD_KHR as u64;
const SYNC_FILE: u64 = CL_SEMAPHORE_HANDLE_SYNC_FD_KHR as u64;
const EXPORT: u64 = CL_SEMAPHORE_EXPORT_HANDLE_TYPES_KHR as u64;

fn semaphore(env: Env, more: &[u64]) -> Result<Handle, cl_int> {
    let list = [&[CL_SEMAPHORE_TYPE_KHR.into(), CL_SEMAPHORE_TYPE_BINARY_KHR.into()], more, &[0]].concat();
    try_make!(clCreateSemaphoreWithPropertiesKHR(env.context, list.as_ptr()))
}

fn wait_for(env: Env, semaphore: Handle) -> Handle {
    after!([], clEnqueueWaitSemaphoresKHR(env.queue, 1, &semaphore, null()))
}

fn is_signalled(semaphore: Handle) -> bool {
    one!(u64, clGetSemaphoreInfoKHR(semaphore, CL_SEMAPHORE_PAYLOAD_KHR)) == 1
}

#[test]
fn an_exported_semaphore_and_its_imports_are_one() {
    continue_alone!();
    let [first, second] = [cpu!(), cpu!()];
    let exported = semaphore(first, &[EXPORT, OPAQUE, 0]).unwrap();
    let descriptor = one!(i32, clGetSemaphoreHandleForTypeKHR(exported, first.device, OPAQUE as u32));
    let imported = semaphore(second, &[OPAQUE, descriptor as u64]).unwrap();
    assert_eq!(
        [exported, imported].map(|each| one!(u32, clGetSemaphoreInfoKHR(each, CL_SEMAPHORE_EXPORTABLE_KHR))),
        [1, 0]
    );

    let (memory, kernels) = (pages(1), [first, second].map(|env| env.kernel(STEP)));
    for (from, to, [signalled, awaited]) in [(0, 1, [exported, imported]), (1, 0, [imported, exported])] {
        let envs = [first, second];
        let waited = wait_for(envs[to], awaited);
        envs[to].run(kernels[to], &[Pointer(memory), Int(2)], &[1], &[]);
        wait(envs[from].run(kernels[from], &[Pointer(memory), Int(1)], &[1], &[]));
        assert!(status(waited) > CL_COMPLETE);
        after!([], clEnqueueSignalSemaphoresKHR(envs[from].queue, 1, &signalled, null()));
        envs[to].finish();
        assert!(!is_signalled(exported));
    }
    assert_eq!(words(memory, 1), [((3 + 2) * 3 + 1) * 3 + 2]);
    wait(after!([], clEnqueueSignalSemaphoresKHR(first.queue, 1, &exported, null())));
    assert!(is_signalled(imported));
    let before = count_own("fd");
    ok!(clReleaseSemaphoreKHR(exported) | clReleaseSemaphoreKHR(imported));
    eventually(|| count_own("fd") == before - 2);
}

#[test]
fn a_sync_file_is_one_signal_and_a_failed_fence_fails_the_next_read() {
    if went_on_with_kernel_files(&[]) {
        return;
    }
    for env in each_device() {
        let ((fence, mut work), buffer) = (std::io::pipe().unwrap(), env.buffer(&[7u32]));
        let descriptor = fence.into_raw_fd();
        let semaphore = semaphore(env, &[SYNC_FILE, descriptor as u64]).unwrap();
        assert!(!is_open(descriptor) && !is_signalled(semaphore));
        let waited = wait_for(env, semaphore);
        assert!(status(waited) > CL_COMPLETE);
        work.write_all(&[1]).unwrap();
        wait(waited);

        ok!(clReImportSemaphoreSyncFdKHR(semaphore, null(), -1));
        assert!(is_signalled(semaphore));
        wait(wait_for(env, semaphore));

        let (fence, mut work) = std::io::pipe().unwrap();
        ok!(clReImportSemaphoreSyncFdKHR(semaphore, [0].as_ptr(), fence.into_raw_fd()));
        wait_for(env, semaphore);
        work.write_all(&[0]).unwrap();
        let read = enqueue!(clEnqueueReadBuffer(env.queue, buffer, CL_TRUE, 0, 4, into(&mut 0u32)));
        assert_eq!(read, CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    }
}

#[test]
fn errors() {
    for env in each_device() {
        let file = crate::external_memory::file_with(c"other", &[0]);
        let (wrong, closed) = (file.as_raw_fd() as u64, 1 << 20);
        let opaque_error =
            if env.has("cl_khr_external_semaphore_opaque_fd") { CL_INVALID_PROPERTY } else { CL_INVALID_DEVICE };
        let refusals = [
            (vec![SYNC_FILE, wrong], CL_INVALID_PROPERTY),
            (vec![SYNC_FILE, closed], CL_INVALID_PROPERTY),
            (vec![OPAQUE, wrong], opaque_error),
            (vec![OPAQUE, closed], opaque_error),
            (vec![SYNC_FILE, u64::MAX, OPAQUE, wrong], CL_INVALID_PROPERTY),
            (vec![EXPORT, SYNC_FILE, 0], CL_INVALID_PROPERTY),
            (vec![EXPORT, OPAQUE, SYNC_FILE, 0], CL_INVALID_VALUE),
            (vec![EXPORT, OPAQUE, 0, SYNC_FILE, u64::MAX], CL_INVALID_OPERATION),
        ];
        for (properties, error) in refusals {
            assert_eq!(semaphore(env, &properties), Err(error), "{properties:x?}");
        }
        let [plain, imported] = [&[][..], &[SYNC_FILE, u32::MAX.into()]].map(|more| semaphore(env, more).unwrap());
        fails!(CL_INVALID_SEMAPHORE_KHR, clReImportSemaphoreSyncFdKHR(plain, null(), -1));
        fails!(CL_INVALID_VALUE, clReImportSemaphoreSyncFdKHR(imported, null(), wrong as i32));
        fails!(
            CL_INVALID_VALUE,
            clGetSemaphoreHandleForTypeKHR(plain, env.device, OPAQUE as u32, 4, into(&mut 0), null_mut())
        );
        assert!(is_open(wrong as i32) && is_signalled(imported));
    }
}

#[test]
fn a_gpus_exported_semaphore_orders_two_contexts() {
    let [first, second] = [Env::new(), Env::new()];
    let exports: Vec<u32> = ask!(clGetDeviceInfo(first.device, CL_DEVICE_SEMAPHORE_EXPORT_HANDLE_TYPES_KHR));
    if first.is_cpu() || exports.is_empty() {
        skip!("the device is not a GPU that Vulkan has");
    }
    let exported = semaphore(first, &[EXPORT, OPAQUE, 0]).unwrap();
    let descriptor = one!(i32, clGetSemaphoreHandleForTypeKHR(exported, first.device, OPAQUE as u32));
    let (imported, memory) = (semaphore(second, &[OPAQUE, descriptor as u64]).unwrap(), pages(1));
    let (own, kernel) = (make!(clImportMemoryARM(first.context, 0, null(), memory, 4096)), first.kernel(ADD_ONE));
    for round in 1..4 {
        (0..100).for_each(|_| _ = first.run(kernel, &[Mem(own)], &[1], &[]));
        after!([], clEnqueueSignalSemaphoresKHR(first.queue, 1, &exported, null()));
        wait(wait_for(second, imported));
        assert_eq!(words(memory, 1), [100 * round]);
    }
}
