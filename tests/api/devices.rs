//! Contexts over several devices.

use crate::support::{Arg::*, *};

/// Every device, in one context.
macro_rules! several {
    () => {
        match devices() {
            devices if devices.len() < 2 => skip!("there is one device"),
            devices => Env::sharing(&devices),
        }
    };
}

#[test]
fn a_buffer_follows_its_commands_from_device_to_device() {
    let envs = several!();
    let (kernel, buffer, mut expected) = (envs[0].kernel(STEP), envs[0].buffer(&ramp(5000)), ramp(5000));
    let gate = envs[0].gate();
    let mut last = gate;
    for (step, env) in (0..).zip(envs.iter().chain(envs.iter().rev()).cycle().take(4 * envs.len())) {
        set_arguments(kernel, &[Mem(buffer), Int(step)]);
        last = env.try_launch(kernel, &[5000], &[], &[last]).unwrap();
        expected.iter_mut().for_each(|value| *value = value.wrapping_mul(3).wrapping_add(step as u32));
    }
    ok!(clSetUserEventStatus(gate, CL_COMPLETE));
    wait(last);
    envs.iter().for_each(|env| assert!(env.read::<u32>(buffer) == expected));
}

#[test]
fn devices_write_their_own_sub_buffers_at_the_same_time() {
    let envs = several!();
    let (kernel, count) = (envs[0].kernel(STEP), 256 * envs.len());
    let parent = envs[0].buffer(&ramp(count + 5));
    for (index, env) in envs.iter().enumerate() {
        env.run(kernel, &[Mem(sub_buffer(parent, 0, 1024 * index, 1024).unwrap()), Int(index as i32)], &[256], &[]);
    }
    envs.iter().for_each(|env| env.finish());
    let expected: Vec<_> =
        ramp(count + 5).into_iter().map(|i| if i < count as u32 { 3 * i + i / 256 } else { i }).collect();
    envs.iter().for_each(|env| assert_eq!(env.read::<u32>(parent), expected));
}

#[test]
fn migration_and_partial_writes_keep_the_other_bytes() {
    let envs = several!();
    let (buffer, mut expected) = (envs[0].buffer(&ramp(64)), ramp(64));
    for (index, env) in envs.iter().enumerate() {
        ok!(clEnqueueFillBuffer(env.queue, buffer, from(&900u32), 4, 4 * index, 4, 0, null(), null_mut()));
        expected[index] = 900;
        let flags = if index % 2 == 0 { CL_MIGRATE_MEM_OBJECT_HOST } else { 0 };
        ok!(clEnqueueMigrateMemObjects(env.queue, 1, &buffer, flags, 0, null(), null_mut()));
        env.finish();
    }
    assert_eq!(envs[0].read::<u32>(buffer), expected);
}

#[test]
fn a_program_built_for_one_device_does_not_run_on_another() {
    let envs = several!();
    let program = envs[0].program("kernel void k() {}");
    ok!(clBuildProgram(program, 1, &envs[0].device, null(), None, null_mut()));
    assert_eq!(one!(cl_int, clGetProgramBuildInfo(program, envs[1].device, CL_PROGRAM_BUILD_STATUS)), CL_BUILD_NONE);
    assert_eq!(envs[1].try_launch(kernel_of(program), &[1], &[], &[]), Err(CL_INVALID_PROGRAM_EXECUTABLE));
    let cpu = envs[envs.len() - 1];
    if cpu.is_cpu() {
        assert_eq!(with_binary(cpu, &binary_of(program)), Err(CL_INVALID_BINARY));
    }
}
