//! Each mistake gets the specified error, and the context stays usable.

use crate::support::{Arg::*, *};

fn assert_usable(env: Env) {
    assert_eq!(env.apply(env.build(ADD_ONE, ""), &[1u32, 2]), [2, 3]);
}

#[test]
fn null_foreign_released_and_wrong_kind_handles() {
    let env = Env::new();
    let (kernel, buffer, released) = (env.kernel(ADD_ONE), env.buffer(&[0u32; 4]), env.buffer(&[0u32; 4]));
    ok!(clReleaseMemObject(released));
    let foreign = [0usize; 8];
    let copy = |source| raw!(clEnqueueCopyBuffer(env.queue, source, buffer, 0, 8, 4, 0, null(), null_mut()));
    for bad in [null_mut(), from(&foreign), 0xdead_beef as Handle, buffer.wrapping_byte_add(8), released, kernel] {
        assert_eq!(copy(bad), CL_INVALID_MEM_OBJECT);
        fails!(CL_INVALID_EVENT_WAIT_LIST, clEnqueueMarkerWithWaitList(env.queue, 1, &bad, null_mut()));
        assert_eq!(try_make!(clCreateCommandQueue(env.context, bad, 0)), Err(CL_INVALID_DEVICE));
        if !bad.is_null() {
            fails!(CL_INVALID_MEM_OBJECT, clSetKernelArg(kernel, 0, 8, from(&bad)));
        }
    }
    fails!(CL_INVALID_MEM_OBJECT, clReleaseMemObject(released));
    fails!(CL_INVALID_MEM_OBJECT, clRetainMemObject(released));
    fails!(CL_INVALID_COMMAND_QUEUE, clFinish(buffer));
    fails!(CL_INVALID_KERNEL, clReleaseKernel(env.queue));
    fails!(CL_INVALID_PROGRAM, clBuildProgram(kernel, 0, null(), null(), None, null_mut()));
    fails!(CL_INVALID_EVENT, clWaitForEvents(1, &env.context));
    fails!(CL_INVALID_CONTEXT, clRetainContext(env.device));
    assert_usable(env);
}

#[test]
fn an_object_that_others_keep_alive_cannot_be_released_twice() {
    let env = Env::new();
    ok!(clReleaseContext(env.context));
    fails!(CL_INVALID_CONTEXT, clReleaseContext(env.context));
    assert_eq!(one!(usize, clGetCommandQueueInfo(env.queue, CL_QUEUE_CONTEXT)), env.context as usize);
    assert_usable(env);
}

#[test]
fn objects_of_another_context() {
    let (env, other) = (Env::new(), Env::new());
    let (buffer, mut host) = (other.buffer(&[0u32]), 0u32);
    fails!(
        CL_INVALID_CONTEXT,
        clEnqueueReadBuffer(env.queue, buffer, CL_TRUE, 0, 4, into(&mut host), 0, null(), null_mut())
    );
    fails!(CL_INVALID_CONTEXT, clEnqueueMarkerWithWaitList(env.queue, 1, &other.gate(), null_mut()));
    fails!(CL_INVALID_CONTEXT, clWaitForEvents(2, [env.gate(), other.gate()].as_ptr()));
    fails!(CL_INVALID_MEM_OBJECT, clSetKernelArg(env.kernel(ADD_ONE), 0, 8, from(&buffer)));
    assert_eq!(env.try_launch(other.kernel("kernel void k() {}"), &[1], &[], &[]), Err(CL_INVALID_CONTEXT));
}

#[test]
fn ranges_that_overflow_or_lie_outside() {
    let env = Env::new();
    let (buffer, mut host, max) = (env.buffer(&[0u8; 256]), [0u8; 256], usize::MAX);
    let (queue, host) = (env.queue, into(&mut host));
    for (offset, size) in [(1, 256), (257, 0), (max, 2), (2, max), (max, max)] {
        fails!(
            CL_INVALID_VALUE,
            clEnqueueReadBuffer(queue, buffer, CL_TRUE, offset, size, host, 0, null(), null_mut())
        );
        fails!(
            CL_INVALID_VALUE,
            clEnqueueWriteBuffer(queue, buffer, CL_TRUE, offset, size, host, 0, null(), null_mut())
        );
        fails!(CL_INVALID_VALUE, clEnqueueCopyBuffer(queue, buffer, buffer, 0, offset, size, 0, null(), null_mut()));
        fails!(CL_INVALID_VALUE, clEnqueueFillBuffer(queue, buffer, host, 1, offset, size, 0, null(), null_mut()));
        let map =
            try_make!(clEnqueueMapBuffer(queue, buffer, CL_TRUE, CL_MAP_READ, offset, size, 0, null(), null_mut()));
        assert_eq!(map, Err(CL_INVALID_VALUE));
    }
    let shapes = [
        ([0, 0, 0], [1, 0, 1], 0),
        ([0, max, 0], [2, 1, 1], 0),
        ([0; 3], [2, 1 << 63, 2], 0),
        ([0; 3], [8, 2, 1], 4),
        ([0; 3], [8, 3, 1], 128),
    ];
    for (origin, region, pitch) in shapes {
        let (origin, region, zero) = (origin.as_ptr(), region.as_ptr(), &[0usize; 3] as *const usize);
        fails!(
            CL_INVALID_VALUE,
            clEnqueueReadBufferRect(
                queue,
                buffer,
                CL_TRUE,
                origin,
                zero,
                region,
                pitch,
                0,
                0,
                0,
                host,
                0,
                null(),
                null_mut()
            )
        );
    }
    fails!(
        CL_MEM_COPY_OVERLAP,
        clEnqueueCopyBuffer(queue, buffer, sub_buffer(buffer, 0, 128, 64).unwrap(), 100, 0, 32, 0, null(), null_mut())
    );
    fails!(CL_INVALID_VALUE, clEnqueueFillBuffer(queue, buffer, host, 3, 0, 6, 0, null(), null_mut()));
    fails!(CL_INVALID_VALUE, clEnqueueFillBuffer(queue, buffer, host, 4, 2, 8, 0, null(), null_mut()));
    fails!(CL_INVALID_VALUE, clEnqueueUnmapMemObject(queue, buffer, host, 0, null(), null_mut()));
    assert_usable(env);
}

#[test]
fn bad_buffers() {
    let env = Env::new();
    let create = |flags, size, host| try_make!(clCreateBuffer(env.context, flags, size, host));
    let host = from(&[0u8; 8]);
    assert_eq!(create(0, 0, null_mut()), Err(CL_INVALID_BUFFER_SIZE));
    assert_eq!(create(0, usize::MAX, null_mut()), Err(CL_INVALID_BUFFER_SIZE));
    assert_eq!(create(0, 8, host), Err(CL_INVALID_HOST_PTR));
    assert_eq!(create(CL_MEM_USE_HOST_PTR, 8, null_mut()), Err(CL_INVALID_HOST_PTR));
    assert_eq!(create(CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR, 8, host), Err(CL_INVALID_VALUE));
    assert_eq!(create(CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY, 8, null_mut()), Err(CL_INVALID_VALUE));
    assert_eq!(create(1 << 20, 8, null_mut()), Err(CL_INVALID_VALUE));
    assert_eq!(
        try_make!(clCreateBufferWithProperties(env.context, [1, 1, 0].as_ptr(), 0, 8, null_mut())),
        Err(CL_INVALID_PROPERTY)
    );

    let parent = create(CL_MEM_READ_ONLY | CL_MEM_HOST_WRITE_ONLY, 512, null_mut()).unwrap();
    assert_eq!(sub_buffer(parent, 0, 4, 4), Err(CL_MISALIGNED_SUB_BUFFER_OFFSET));
    assert_eq!(sub_buffer(parent, 0, 0, 0), Err(CL_INVALID_BUFFER_SIZE));
    assert_eq!(sub_buffer(parent, 0, 256, usize::MAX), Err(CL_INVALID_VALUE));
    assert_eq!(sub_buffer(parent, CL_MEM_READ_WRITE, 0, 4), Err(CL_INVALID_VALUE));
    assert_eq!(sub_buffer(parent, CL_MEM_HOST_READ_ONLY, 0, 4), Err(CL_INVALID_VALUE));
    assert_eq!(sub_buffer(sub_buffer(parent, 0, 0, 256).unwrap(), 0, 0, 4), Err(CL_INVALID_MEM_OBJECT));
    fails!(
        CL_INVALID_OPERATION,
        clEnqueueReadBuffer(env.queue, parent, CL_TRUE, 0, 4, into(&mut 0u32), 0, null(), null_mut())
    );
}

#[test]
fn bad_launches() {
    let env = Env::new();
    let kernel =
        env.kernel("kernel void k(global int *p, local int *scratch, int n) { scratch[n] = n; *p = scratch[0]; }");
    let launch = |global: &[usize], local: &[usize]| env.try_launch(kernel, global, local, &[]).err();
    assert_eq!(launch(&[1], &[]), Some(CL_INVALID_KERNEL_ARGS));
    fails!(CL_INVALID_ARG_INDEX, clSetKernelArg(kernel, 3, 4, from(&0)));
    fails!(CL_INVALID_ARG_SIZE, clSetKernelArg(kernel, 0, 4, from(&0)));
    ok!(clSetKernelArg(kernel, 1, 0, null()));
    fails!(CL_INVALID_ARG_VALUE, clSetKernelArg(kernel, 1, 4, from(&0)));
    fails!(CL_INVALID_ARG_VALUE, clSetKernelArg(kernel, 2, 4, null()));

    let buffer = env.buffer(&[0u32]);
    set_arguments(kernel, &[Mem(buffer), Local(usize::MAX), Int(0)]);
    assert_eq!(launch(&[1], &[]), Some(CL_OUT_OF_RESOURCES));
    set_arguments(kernel, &[Mem(buffer), Local(4)]);
    assert_eq!(launch(&[1; 4], &[]), Some(CL_INVALID_WORK_DIMENSION));
    assert_eq!(launch(&[10], &[3]), Some(CL_INVALID_WORK_GROUP_SIZE));
    assert_eq!(launch(&[10], &[0]), Some(CL_INVALID_WORK_GROUP_SIZE));
    assert_eq!(launch(&[1 << 20], &[1 << 20]), Some(CL_INVALID_WORK_GROUP_SIZE));
    assert_eq!(launch(&[1 << 40, 1 << 40], &[]), Some(CL_INVALID_GLOBAL_WORK_SIZE));
    fails!(
        CL_INVALID_GLOBAL_OFFSET,
        clEnqueueNDRangeKernel(env.queue, kernel, 1, &usize::MAX, &2, null(), 0, null(), null_mut())
    );
    assert_eq!(launch(&[0], &[]), None);
    ok!(clReleaseMemObject(buffer));
    assert_eq!(launch(&[1], &[]), Some(CL_INVALID_KERNEL_ARGS));
    assert_usable(env);
}

#[test]
fn queries_check_the_name_and_the_room() {
    let env = Env::new();
    fails!(CL_INVALID_VALUE, clGetDeviceInfo(env.device, CL_DEVICE_GLOBAL_MEM_SIZE, 4, into(&mut 0u32), null_mut()));
    fails!(CL_INVALID_VALUE, clGetDeviceInfo(env.device, 0, 0, null_mut(), &mut 0));
    ok!(clGetDeviceInfo(env.device, CL_DEVICE_NAME, 0, null_mut(), null_mut()));
}

#[test]
fn absent_features_say_so() {
    let env = Env::new();
    assert_eq!(one!(cl_bool, clGetDeviceInfo(env.device, CL_DEVICE_PIPE_SUPPORT)), CL_FALSE);
    assert_eq!(try_make!(clCreatePipe(env.context, 0, 4, 4, null())), Err(CL_INVALID_OPERATION));
    let on_device = [CL_QUEUE_PROPERTIES.into(), CL_QUEUE_ON_DEVICE | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, 0];
    let queue = try_make!(clCreateCommandQueueWithProperties(env.context, env.device, on_device.as_ptr()));
    assert_eq!(queue, Err(CL_INVALID_QUEUE_PROPERTIES));
}

#[test]
fn sources_that_cannot_be_built_never_end_the_process() {
    let env = Env::new();
    let cases = [
        ("kernel void k() { undeclared = 1; }", "undeclared"),
        ("int elsewhere(void); kernel void k(global int *p) { *p = elsewhere(); }", "'elsewhere'"),
        ("extern constant int elsewhere; kernel void k(global int *p) { *p = elsewhere; }", "'elsewhere'"),
        ("kernel void k() { __asm__ volatile(\"no such instruction\"); }", "error"),
        ("void f(void) __asm__(\"llvm.aarch64.clrex\"); kernel void k() { f(); }", "error"),
        (
            "int f(int n) { return n ? f(n - 1) * f(n / 2) : get_global_size(0); } kernel void k(global int *p) { *p = f(*p); }",
            "recursive",
        ),
        ("#pragma clang __debug crash\n#pragma clang __debug llvm_fatal_error\n#error stop\n", "stop"),
        ("#include \"no such file\"", "no such file"),
    ];
    for (source, reason) in cases {
        let program = env.program(source);
        let (status, log) = env.try_build(program, "").expect_err(source);
        assert!(status == CL_BUILD_PROGRAM_FAILURE && log.contains(reason), "{source}: {status}: {log}");
        assert_eq!(one!(cl_int, clGetProgramBuildInfo(program, env.device, CL_PROGRAM_BUILD_STATUS)), CL_BUILD_ERROR);
        assert_eq!(try_make!(clCreateKernel(program, c"k".as_ptr())), Err(CL_INVALID_PROGRAM_EXECUTABLE));
    }
    for options in ["-nonsense", "-cl-std=CL7.0", "-I", "-D \"open"] {
        assert_eq!(env.try_build(env.program(ADD_ONE), options).unwrap_err().0, CL_INVALID_BUILD_OPTIONS, "{options}");
    }
    assert_usable(env);
}
