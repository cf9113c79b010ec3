//! What the extensions tell about a device and a queue.

use crate::extensions::*;
use crate::support::{Arg::*, *};
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

#[test]
fn every_form_of_the_pci_address_agrees() {
    for env in Env::sharing(&devices()) {
        let topology: Vec<u8> = ask!(clGetDeviceInfo(env.device, CL_DEVICE_TOPOLOGY_AMD));
        let word = |name| one!(u32, clGetDeviceInfo(env.device, name));
        assert!(!text!(clGetDeviceInfo(env.device, CL_DEVICE_BOARD_NAME_AMD)).is_empty());
        assert_eq!(env.has("cl_khr_pci_bus_info"), !env.is_cpu());
        assert_ne!(env.has("cl_amd_device_attribute_query"), env.has("cl_nv_device_attribute_query"));
        if env.is_cpu() {
            assert_eq!(topology, [0; 24]);
            fails!(CL_INVALID_VALUE, clGetDeviceInfo(env.device, CL_DEVICE_WAVEFRONT_WIDTH_AMD, 0, null_mut(), &mut 0));
            continue;
        }
        let pci: Vec<u32> = ask!(clGetDeviceInfo(env.device, CL_DEVICE_PCI_BUS_INFO_KHR));
        assert_eq!([0, 21, 22, 23].map(|at| u32::from(topology[at])), [1, pci[1], pci[2], pci[3]]);
        let lanes = one!(usize, clGetDeviceInfo(env.device, CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE));
        assert_eq!(word(CL_DEVICE_WAVEFRONT_WIDTH_AMD) as usize, lanes);
        let counts = (CL_DEVICE_SIMD_PER_COMPUTE_UNIT_AMD..=CL_DEVICE_LOCAL_MEM_BANKS_AMD).map(word);
        assert!(counts.clone().all(|count| count > 0), "{:?}", counts.collect::<Vec<_>>());
        assert_eq!(word(CL_DEVICE_GFXIP_MAJOR_AMD) == 0, env.has("cl_nv_device_attribute_query"));
        if env.has("cl_nv_device_attribute_query") {
            let nvidia = [CL_DEVICE_PCI_DOMAIN_ID_NV, CL_DEVICE_PCI_BUS_ID_NV, CL_DEVICE_PCI_SLOT_ID_NV].map(word);
            assert_eq!(nvidia, [pci[0], pci[1], pci[2] << 3 | pci[3]]);
        }
    }
}

#[test]
fn free_memory_is_live() {
    let env = Env::new();
    if env.is_cpu() {
        skip!("the query is for GPUs");
    }
    let free = || {
        let mut kib = [0usize; 2];
        ok!(clGetDeviceInfo(env.device, CL_DEVICE_GLOBAL_FREE_MEMORY_AMD, 16, into(&mut kib), null_mut()));
        assert_eq!(kib[0], kib[1]);
        kib[0]
    };
    // Other tests allocate meanwhile, so try until one round is undisturbed.
    eventually(|| {
        let (before, pointer) =
            (free(), try_make!(clDeviceMemAllocINTEL(env.context, env.device, null(), 256 << 20, 0)));
        let taken = before.wrapping_sub(free());
        ok!(clMemFreeINTEL(env.context, pointer.unwrap_or(null_mut())));
        (250 << 10..270 << 10).contains(&taken)
    });
    assert!(one!(usize, clGetDeviceInfo(env.device, CL_DEVICE_GLOBAL_FREE_MEMORY_AMD)) > 0);
}

#[test]
fn uuids_are_the_same_in_another_process() {
    let device = Env::new().device;
    let uuids = [CL_DEVICE_UUID_KHR, CL_DRIVER_UUID_KHR].map(|name| one!([u8; 16], clGetDeviceInfo(device, name)));
    assert_eq!(one!(u32, clGetDeviceInfo(device, CL_DEVICE_LUID_VALID_KHR)), CL_FALSE);
    match child_task() {
        Some(parents) => assert_eq!(format!("{uuids:?}"), parents),
        None => drop(in_child(&format!("{uuids:?}"), &[])),
    }
}

#[test]
fn the_timer_offset_turns_event_times_into_unix_time() {
    let env = Env::new().with_queue(CL_QUEUE_PROFILING_ENABLE);
    let unix = || std::time::UNIX_EPOCH.elapsed().unwrap().as_secs();
    let (before, marker) = (unix(), after!([], clEnqueueMarkerWithWaitList(env.queue)));
    env.finish();
    let time = one!(u64, clGetEventProfilingInfo(marker, CL_PROFILING_COMMAND_END))
        + one!(u64, clGetDeviceInfo(env.device, CL_DEVICE_PROFILING_TIMER_OFFSET_AMD));
    assert!((before - 1..=unix() + 1).contains(&(time / 1_000_000_000)));
}

#[test]
fn a_held_command_is_submitted_on_the_queues_thread() {
    static THREAD: AtomicUsize = AtomicUsize::new(0);
    extern "C" fn note(_: Handle, _: cl_int, _: Handle) {
        THREAD.store(raw!(libc::pthread_self()) as usize, SeqCst);
    }
    let env = Env::new();
    let gate = env.gate();
    let write = after!([gate], clEnqueueWriteBuffer(env.queue, env.buffer(&[0u32]), CL_FALSE, 0, 4, from(&1u32)));
    ok!(clSetEventCallback(write, CL_SUBMITTED, Some(note), null_mut()));
    let handle = one!(usize, clGetCommandQueueInfo(env.queue, CL_QUEUE_THREAD_HANDLE_AMD));
    open(gate);
    eventually(|| THREAD.load(SeqCst) != 0);
    assert_eq!(THREAD.load(SeqCst), handle);
}

#[test]
fn small_tokens() {
    let env = Env::new();
    let (kernel, mut wide) = (env.kernel(ADD_ONE), u64::MAX);
    ok!(clGetDeviceInfo(env.device, CL_DEVICE_MAX_ATOMIC_COUNTERS_EXT, 8, into(&mut wide), null_mut()));
    assert_eq!(wide, 0, "the unused tail is zeroed");
    assert_eq!(one!(u32, clGetDeviceInfo(env.device, CL_DEVICE_OPENCL_C_NUMERIC_VERSION_KHR)), version(1, 2, 0));
    for name in [CL_KERNEL_EXEC_INFO_NEW_VCOP_AMD, CL_KERNEL_EXEC_INFO_PFPA_VCOP_AMD] {
        ok!(clSetKernelExecInfo(kernel, name, 4, from(&CL_TRUE)));
        fails!(CL_INVALID_VALUE, clSetKernelExecInfo(kernel, name, 4, null()));
        fails!(CL_INVALID_VALUE, clSetKernelExecInfo(kernel, name, 1, from(&CL_TRUE)));
    }
    let (list, cell) = ([CL_QUEUE_PROPERTIES.into(), CL_QUEUE_PROFILING_ENABLE, 0], env.buffer(&[1u32]));
    let env =
        Env { queue: make!(clCreateCommandQueueWithPropertiesKHR(env.context, env.device, list.as_ptr())), ..env };
    env.run(kernel, &[Mem(cell)], &[1], &[]);
    assert_eq!(
        (env.read::<u32>(cell), ask!(clGetCommandQueueInfo(env.queue, CL_QUEUE_PROPERTIES_ARRAY))),
        (vec![2], list.to_vec())
    );
}
