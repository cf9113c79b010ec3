//! Sub-devices, cl_ext_device_fission and cl_arm_scheduling_controls.

use crate::extensions::*;
use crate::support::{Arg::*, *};

fn core(device: Handle, list: &[u64]) -> Result<Vec<Handle>, cl_int> {
    parts(|devices, count| raw!(clCreateSubDevices(device, list.as_ptr().cast(), 1024, devices, count)))
}

fn fission(device: Handle, list: &[u64]) -> Result<Vec<Handle>, cl_int> {
    parts(|devices, count| raw!(clCreateSubDevicesEXT(device, list.as_ptr(), 1024, devices, count)))
}

fn parts(create: impl Fn(*mut Handle, *mut u32) -> cl_int) -> Result<Vec<Handle>, cl_int> {
    let (mut devices, mut count) = ([null_mut(); 1024], 0);
    match create(devices.as_mut_ptr(), &mut count) {
        CL_SUCCESS => Ok(devices[..count as usize].to_vec()),
        status => Err(status),
    }
}

fn units(device: Handle) -> u64 {
    one!(u32, clGetDeviceInfo(device, CL_DEVICE_MAX_COMPUTE_UNITS)).into()
}

macro_rules! divisible_cpu {
    () => {
        match cpu!() {
            env if units(env.device) > 1 => env,
            _ => skip!("the CPU has one core"),
        }
    };
}

const EQUALLY: u64 = CL_DEVICE_PARTITION_EQUALLY as u64;
const BY_COUNTS: u64 = CL_DEVICE_PARTITION_BY_COUNTS as u64;
const BY_NAMES: u64 = CL_DEVICE_PARTITION_BY_NAMES_EXT as u64;

/// The cores that a device's work-items ran on. Linux keeps the core's number in the limit of segment 0x7b.
fn cores_used(env: Env) -> Vec<u32> {
    let source = r#"kernel void k(global uint *p) {
        __asm__ volatile("movl $0x7b, %0; lsl %0, %0; andl $0xfff, %0" : "=r"(p[get_global_id(0)]));
    }"#;
    let mut cores = env.apply(env.build_here(source, ""), &[0u32; 512]);
    cores.sort_unstable();
    cores.dedup();
    cores
}

#[test]
fn each_part_runs_on_its_own_core_and_describes_itself() {
    let root = divisible_cpu!();
    let parts = core(root.device, &[EQUALLY, 1, 0]).unwrap();
    assert_eq!(parts.len() as u64, units(root.device));
    let used: Vec<_> = parts.iter().map(|&part| cores_used(Env::sharing(&[part])[0])).collect();
    assert!(used.iter().all(|cores| cores.len() == 1) && used.is_sorted_by(|a, b| a < b), "{used:?}");

    let kind: Vec<u64> = ask!(clGetDeviceInfo(parts[0], CL_DEVICE_PARTITION_TYPE));
    assert_eq!(
        (kind, one!(usize, clGetDeviceInfo(parts[0], CL_DEVICE_PARENT_DEVICE))),
        (vec![EQUALLY, 1, 0], root.device as usize)
    );
    ok!(clRetainDevice(parts[0]));
    assert_eq!(one!(u32, clGetDeviceInfo(parts[0], CL_DEVICE_REFERENCE_COUNT)), 2);

    let family = Env::sharing(&[parts[0], root.device]);
    let program = family[0].program(ADD_ONE);
    ok!(clBuildProgram(program, 1, &root.device, null(), None, null_mut()));
    assert_eq!(one!(cl_int, clGetProgramBuildInfo(program, parts[0], CL_PROGRAM_BUILD_STATUS)), CL_BUILD_SUCCESS);

    // By name, in the context of its parent.
    let named = fission(root.device, &[BY_NAMES, 1, u64::MAX, 0]).unwrap()[0];
    assert_eq!(cores_used(Env { device: named, ..root }.with_queue(0)), used[1]);
    let style: Vec<u64> = ask!(clGetDeviceInfo(named, CL_DEVICE_PARTITION_STYLE_EXT));
    assert_eq!(style, [BY_NAMES, 1, u64::MAX, 0]);
}

#[test]
fn counts_and_domains_divide_the_units() {
    let device = divisible_cpu!().device;
    let all = units(device);
    let parts = core(device, &[BY_COUNTS, 1, all - 1, 0, 0]).unwrap();
    assert_eq!(parts.iter().map(|&part| units(part)).collect::<Vec<_>>(), [1, all - 1]);
    ok!(clReleaseDeviceEXT(parts[0]));
    fails!(CL_INVALID_DEVICE, clRetainDevice(parts[0]));
    let domains: Vec<u64> = ask!(clGetDeviceInfo(device, CL_DEVICE_AFFINITY_DOMAINS_EXT));
    for domain in domains {
        let parts = fission(device, &[CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN_EXT.into(), domain, 0]).unwrap();
        assert!(parts.len() > 1 && parts.into_iter().map(units).sum::<u64>() == all);
    }
}

#[test]
fn errors() {
    let device = divisible_cpu!().device;
    let too_many = units(device) + 1;
    assert_eq!(
        [[EQUALLY, 0, 0], [BY_NAMES, u64::MAX, 0]].map(|list| core(device, &list)),
        [const { Err(CL_INVALID_VALUE) }; 2]
    );
    assert_eq!(core(device, &[EQUALLY, too_many - 1, 0]), Err(CL_DEVICE_PARTITION_FAILED));
    assert_eq!(core(device, &[EQUALLY, too_many, 0]), Err(CL_INVALID_DEVICE_PARTITION_COUNT));
    assert_eq!(core(device, &[BY_COUNTS, too_many, 0, 0]), Err(CL_INVALID_DEVICE_PARTITION_COUNT));
    fails!(
        CL_INVALID_VALUE,
        clCreateSubDevices(device, [EQUALLY, 1, 0].as_ptr().cast(), 1, &mut null_mut(), null_mut())
    );

    let [equally, by_counts] = [CL_DEVICE_PARTITION_EQUALLY_EXT, CL_DEVICE_PARTITION_BY_COUNTS_EXT].map(u64::from);
    assert_eq!(fission(device, &[equally, too_many - 1, 0]), Err(CL_DEVICE_PARTITION_FAILED_EXT));
    assert_eq!(fission(device, &[by_counts, too_many, 0, 0]), Err(CL_INVALID_PARTITION_COUNT_EXT));
    assert_eq!(fission(device, &[BY_NAMES, too_many, u64::MAX, 0]), Err(CL_INVALID_PARTITION_NAME_EXT));
    assert_eq!(fission(device, &[EQUALLY, 1, 0]), Err(CL_INVALID_PROPERTY));
    fails!(CL_INVALID_VALUE, clCreateSubDevicesEXT(device, [equally, 1, 0].as_ptr(), 0, null_mut(), null_mut()));
    let mut count = 0;
    ok!(clCreateSubDevicesEXT(device, [equally, 1, 0].as_ptr(), 1, &mut null_mut(), &mut count));
    assert_eq!(u64::from(count), units(device), "a short list is truncated");
}

#[test]
fn one_batch_of_all_groups_runs_them_in_order() {
    let env = cpu!();
    let unbatched = [CL_QUEUE_KERNEL_BATCHING_ARM.into(), 0, 0];
    let env =
        Env { queue: make!(clCreateCommandQueueWithPropertiesKHR(env.context, env.device, unbatched.as_ptr())), ..env };
    let kernel = env.kernel("kernel void k(global uint *p) { p[1 + get_group_id(0)] = atomic_inc(p); }");
    assert_eq!(one!(u64, clGetDeviceInfo(env.device, CL_DEVICE_SCHEDULING_CONTROLS_CAPABILITIES_ARM)), 7);
    for (size, modifier) in [(200_000u32, 0i32), (1, 199_999)] {
        ok!(clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_WORKGROUP_BATCH_SIZE_ARM, 4, from(&size)));
        ok!(clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_WORKGROUP_BATCH_SIZE_MODIFIER_ARM, 4, from(&modifier)));
        let tickets = env.buffer(&vec![0u32; 200_001]);
        env.run(kernel, &[Mem(tickets)], &[200_000], &[1]);
        assert!(env.read::<u32>(tickets)[1..] == ramp(200_000));
    }
    fails!(CL_INVALID_VALUE, clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_WORKGROUP_BATCH_SIZE_ARM, 8, from(&0u64)));
    fails!(CL_INVALID_VALUE, clSetKernelExecInfo(kernel, 0x41E8, 4, from(&0u32)));
}

#[test]
fn a_first_call_from_a_pinned_thread_leaves_the_cpu_all_its_cores() {
    let units = |env: Env| one!(u32, clGetDeviceInfo(env.device, CL_DEVICE_MAX_COMPUTE_UNITS)).to_string();
    let Some(expected) = child_task() else {
        let expected = units(cpu!());
        return drop(in_child(&expected, &[]));
    };
    std::thread::spawn(|| {
        let mut only = raw!(std::mem::zeroed());
        raw!(libc::CPU_SET(libc::sched_getcpu() as usize, &mut only));
        assert_eq!(raw!(libc::sched_setaffinity(0, size_of_val(&only), &only)), 0);
        devices();
    })
    .join()
    .unwrap();
    assert_eq!(units(cpu!()), expected);
}
