//! What kernels compute: ids, arguments, barriers and the language.

use crate::support::{Arg::*, *};

#[test]
fn work_item_functions_in_every_dimension() {
    let env = Env::new();
    let source = "kernel void k(global ulong *out) {
        out += 33 * get_global_linear_id();
        *out++ = get_work_dim() + 10 * get_local_linear_id();
        for (uint d = 0; d < 4; d++) {
            *out++ = get_global_id(d); *out++ = get_local_id(d); *out++ = get_group_id(d); *out++ = get_global_offset(d);
            *out++ = get_global_size(d); *out++ = get_local_size(d); *out++ = get_enqueued_local_size(d); *out++ = get_num_groups(d);
        }
    }";
    let kernel = kernel_of(env.build(source, "-cl-std=CL3.0"));
    for dimensions in 1..=3 {
        let used = |values: [usize; 3], unused| [0, 1, 2, 3].map(|d| if d < dimensions { values[d] } else { unused });
        let (global, local, offset) = (used([6, 4, 9], 1), used([3, 2, 3], 1), used([1 << 33, 7, 2], 0));
        let count: usize = global.iter().product();
        let out = env.buffer(&vec![0usize; 33 * count]);
        set_arguments(kernel, &[Mem(out)]);
        ok!(clEnqueueNDRangeKernel(
            env.queue,
            kernel,
            dimensions as u32,
            offset.as_ptr(),
            global.as_ptr(),
            local.as_ptr(),
            0,
            null(),
            null_mut()
        ));
        for (item, got) in env.read::<usize>(out).chunks(33).enumerate() {
            let id = [item % global[0], item / global[0] % global[1], item / global[0] / global[1], 0];
            let linear = (0..3).rfold(0, |linear, d| linear * local[d] + id[d] % local[d]);
            let per_dimension = (0..4).flat_map(|d| {
                [
                    id[d] + offset[d],
                    id[d] % local[d],
                    id[d] / local[d],
                    offset[d],
                    global[d],
                    local[d],
                    local[d],
                    global[d] / local[d],
                ]
            });
            assert_eq!(got, [dimensions + 10 * linear].into_iter().chain(per_dimension).collect::<Vec<_>>());
        }
    }
}

#[test]
fn more_groups_than_one_launch_takes() {
    let env = Env::new();
    let kernel =
        env.kernel("kernel void k(global uint *p) { p[get_global_id(1)] += get_group_id(1) + get_num_groups(1); }");
    let buffer = env.buffer(&vec![0u32; 66_000]);
    env.run(kernel, &[Mem(buffer)], &[1, 66_000], &[1, 1]);
    assert!(env.read::<u32>(buffer).into_iter().eq(66_000..132_000));
}

#[test]
fn the_largest_group_with_all_local_memory() {
    let env = Env::new();
    let kernel = env.kernel(
        "kernel void k(global uint *p, local uint *all, int words) {
            uint me = get_local_id(0), n = get_local_size(0);
            all[words - 1 - me] = p[me];
            barrier(CLK_LOCAL_MEM_FENCE);
            p[me] = all[words - n + me];
        }",
    );
    let items = one!(usize, clGetKernelWorkGroupInfo(kernel, env.device, CL_KERNEL_WORK_GROUP_SIZE));
    let bytes = one!(usize, clGetDeviceInfo(env.device, CL_DEVICE_LOCAL_MEM_SIZE));
    assert_eq!(items, one!(usize, clGetDeviceInfo(env.device, CL_DEVICE_MAX_WORK_GROUP_SIZE)));
    let buffer = env.buffer(&ramp(items));
    env.run(kernel, &[Mem(buffer), Local(bytes), Int(bytes as i32 / 4)], &[items], &[items]);
    assert_eq!(one!(usize, clGetKernelWorkGroupInfo(kernel, env.device, CL_KERNEL_LOCAL_MEM_SIZE)), bytes);
    assert!(env.read::<u32>(buffer).into_iter().eq((0..items as u32).rev()));
}

#[test]
fn private_arrays_and_pointers_to_them_live_across_barriers() {
    let env = Env::new();
    let source = "void pass_on(local uint *restrict ring, uint *value) {
        ring[get_local_id(0)] = *value;
        barrier(CLK_LOCAL_MEM_FENCE);
        *value = ring[(get_local_id(0) + 1) % 8];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    kernel void k(global uint *restrict p, int rounds) {
        local uint ring[8];
        uint x = p[get_global_id(0)], a[900], b[3] = {x, x, x};
        for (int i = 0; i < 900; i++) a[i] = x + i;
        uint *chosen = x & 1 ? &a[x] : &b[x % 3];
        for (int i = 0; i < rounds; i++) pass_on(ring, chosen);
        p[get_global_id(0)] = *chosen + a[899 - x];
    }";
    for options in ["", "-cl-opt-disable"] {
        let buffer = env.buffer(&ramp(32));
        env.run(kernel_of(env.build(source, options)), &[Mem(buffer), Int(3)], &[32], &[8]);
        let expected =
            (0..32).map(|i| i / 8 * 8 + (i + 3) % 8).map(|from| 899 + if from % 2 == 1 { 2 * from } else { from });
        assert_eq!(env.read::<u32>(buffer), expected.collect::<Vec<_>>(), "{options}");
    }
}

#[test]
fn work_items_may_return_before_a_barrier_as_on_gpus() {
    let env = Env::new();
    let kernel = env.kernel(
        "kernel void k(global uint *p, int n) {
            local uint first;
            if (get_global_id(0) >= n) return;
            uint mine = p[get_global_id(0)];
            if (get_local_id(0) == 0) first = mine;
            barrier(CLK_LOCAL_MEM_FENCE);
            p[get_global_id(0)] = mine + first;
        }",
    );
    let buffer = env.buffer(&ramp(8));
    env.run(kernel, &[Mem(buffer), Int(6)], &[8], &[4]);
    assert_eq!(env.read::<u32>(buffer), [0, 1, 2, 3, 8, 9, 6, 7]);
}

#[test]
fn a_large_private_array_does_not_need_the_callers_stack() {
    if !Env::new().is_cpu() {
        skip!("only the CPU runs kernels on the caller's thread");
    }
    let work = || {
        let env = Env::new();
        let source = "kernel void k(global uint *p) {
            volatile uint table[300000];
            for (uint i = 0; i < 300000; i += 1000) table[i] = i + 1;
            *p = table[*p];
        }";
        assert_eq!(env.apply(env.build_here(source, ""), &[29_000u32]), [29_001]);
    };
    std::thread::Builder::new().stack_size(96 << 10).spawn(work).unwrap().join().unwrap();
}

#[test]
fn vector_null_and_constant_arguments() {
    let env = Env::new();
    let kernel = env.kernel(
        "constant short steps[] = {1, 10, 100};
        constant short *constant ends[] = {steps, steps + 2};
        kernel void k(global long *out, char3 a, double2 b, long16 c, global int *none, constant int *table) {
            out[0] = a.x + a.z + b.y + c.sf; out[1] = none == 0; out[2] = table[1] * *ends[table[0]];
        }",
    );
    let (out, longs) = (env.buffer(&[0i64; 3]), std::array::from_fn::<i64, 16, _>(|i| 1000 * i as i64));
    let (doubles, table) = ([0.0f64, 40.0], env.buffer(&[1, 7]));
    let arguments = [
        Mem(out),
        Bytes(&[1, 0, 2, 9]),
        Bytes(bytemuck::bytes_of(&doubles)),
        Bytes(bytemuck::bytes_of(&longs)),
        Mem(null_mut()),
        Mem(table),
    ];
    env.run(kernel, &arguments, &[1], &[]);
    assert_eq!(env.read::<i64>(out), [15_043, 1, 700]);
}

#[test]
fn arguments_are_captured_at_enqueue_and_copied_by_a_clone() {
    let env = Env::new();
    let (kernel, cell, gate) = (env.kernel(STEP), env.buffer(&[0u32]), env.gate());
    set_arguments(kernel, &[Mem(cell), Int(1)]);
    let clone = make!(clCloneKernel(kernel));
    env.try_launch(kernel, &[1], &[], &[gate]).unwrap();
    env.run(kernel, &[Mem(cell), Int(2)], &[1], &[]);
    env.run(clone, &[], &[1], &[]);
    ok!(clSetUserEventStatus(gate, CL_COMPLETE));
    assert_eq!(env.read::<u32>(cell), [16]);
}

#[test]
fn a_kernel_describes_itself_and_keeps_its_required_size() {
    let env = Env::new();
    let kernel = env.kernel(
        "kernel __attribute__((reqd_work_group_size(4, 1, 1), vec_type_hint(uchar4)))
        void k(global volatile uint *restrict out, local const float2 *shared) { out[get_global_id(0)] = get_local_size(0); }",
    );
    assert_eq!(
        text!(clGetKernelInfo(kernel, CL_KERNEL_ATTRIBUTES)),
        "reqd_work_group_size(4,1,1) vec_type_hint(uchar4)"
    );
    assert_eq!(text!(clGetKernelArgInfo(kernel, 1, CL_KERNEL_ARG_NAME)), "shared");
    assert_eq!(text!(clGetKernelArgInfo(kernel, 1, CL_KERNEL_ARG_TYPE_NAME)), "float2*");
    assert_eq!(one!(u32, clGetKernelArgInfo(kernel, 1, CL_KERNEL_ARG_ADDRESS_QUALIFIER)), CL_KERNEL_ARG_ADDRESS_LOCAL);
    assert_eq!(
        one!(u64, clGetKernelArgInfo(kernel, 0, CL_KERNEL_ARG_TYPE_QUALIFIER)),
        CL_KERNEL_ARG_TYPE_VOLATILE | CL_KERNEL_ARG_TYPE_RESTRICT
    );
    let out = env.buffer(&[0u32; 8]);
    env.run(kernel, &[Mem(out), Local(8)], &[8], &[]);
    assert_eq!(env.read::<u32>(out), [4; 8]);
    assert_eq!(env.try_launch(kernel, &[8], &[2], &[]), Err(CL_INVALID_WORK_GROUP_SIZE));
}

#[test]
fn kernels_call_kernels_and_may_have_any_name() {
    let env = Env::new();
    let program = env.build(
        "kernel void memcpy(global uint *p) { p[get_global_id(0)] *= 2; }
        kernel void k(global uint *p) { memcpy(p); memcpy(p); }",
        "",
    );
    let buffer = env.buffer(&[1u32, 2]);
    for name in [c"k", c"memcpy"] {
        env.run(make!(clCreateKernel(program, name.as_ptr())), &[Mem(buffer)], &[2], &[]);
    }
    assert_eq!(env.read::<u32>(buffer), [8, 16]);
}

#[test]
fn division_and_square_root_are_exact_on_request() {
    let env = Env::new();
    let inputs: Vec<f32> = (1..2000).map(|i| i as f32 * 1.37e-3).collect();
    let source = "kernel void k(global float *p) { size_t i = get_global_id(0); p[i] = sqrt(p[i]) / (p[i] + 3); }";
    let got = env.apply(env.build(source, "-cl-fp32-correctly-rounded-divide-sqrt"), &inputs);
    assert!(got.into_iter().eq(inputs.iter().map(|x| x.sqrt() / (x + 3.0))));
}

#[test]
fn the_applications_floating_point_mode_neither_leaks_in_nor_is_lost() {
    let env = Env::new();
    let program = env.build("kernel void k(global float *p) { *p *= 0.5f; }", "");
    let (flushing, mut after) = (0x9fc0u32, 0u32);
    raw!(std::arch::asm!("ldmxcsr [{}]", in(reg) &flushing));
    let halved = env.apply(program, &[2u32]);
    raw!(std::arch::asm!("stmxcsr [{}]", "ldmxcsr [{}]", in(reg) &mut after, in(reg) &0x1f80u32));
    assert_eq!((halved[0], after & !0x3f), (1, flushing));
}

#[test]
fn the_vendors_inline_assembly_works() {
    let env = Env::new();
    let instruction = match one!(u32, clGetDeviceInfo(env.device, CL_DEVICE_VENDOR_ID)) {
        0x10de => r#"asm("add.u32 %0, %1, 5;" : "=r"(*p) : "r"(*p));"#,
        0x1002 => r#"__asm__("v_or_b32 %0, 5, %1" : "=v"(*p) : "v"(*p));"#,
        _ => skip!("the device is not a GPU"),
    };
    assert_eq!(env.apply(env.build(format!("kernel void k(global uint *p) {{ {instruction} }}"), ""), &[16u32]), [21]);
}

#[test]
fn a_kernel_may_start_with_the_address_of_a_local_variable() {
    let env = Env::new();
    let source = "kernel void k(global ulong *p) { local int4 a[3]; local long16 b; p[0] = (ulong)&a[1] % 16 + 1; p[1] = (ulong)&b % 128 + 2; }";
    assert_eq!(env.apply(env.build(source, ""), &[9u64; 2]), [1, 2]);
}

#[test]
fn a_native_kernel_runs_in_order_on_the_buffers_memory() {
    extern "C" fn scale(arguments: Handle) {
        let [factor, cell] = raw!(arguments.cast::<[usize; 2]>().read());
        raw!(*(cell as *mut u32) *= factor as u32);
    }
    let env = Env::new();
    let (kernel, cell) = (env.kernel(ADD_ONE), env.buffer(&[1u32]));
    env.run(kernel, &[Mem(cell)], &[1], &[]);
    let arguments = [10, cell as usize];
    let place = from(&arguments[1]).cast_const();
    let expected = if env.is_cpu() { CL_SUCCESS } else { CL_INVALID_OPERATION };
    fails!(
        expected,
        clEnqueueNativeKernel(env.queue, Some(scale), from(&arguments), 16, 1, &cell, &place, 0, null(), null_mut())
    );
    env.run(kernel, &[], &[1], &[]);
    assert_eq!(env.read::<u32>(cell), [if env.is_cpu() { 21 } else { 3 }]);
}

#[test]
fn a_native_kernel_takes_a_null_buffer_and_no_image() {
    extern "C" fn report(arguments: Handle) {
        let [seen, buffer] = raw!(arguments.cast::<[usize; 2]>().read());
        raw!(*(seen as *mut usize) = buffer);
    }
    let (env, mut seen) = (cpu!(), 1usize);
    let format = cl_image_format { image_channel_order: CL_R, image_channel_data_type: CL_FLOAT };
    let image = make!(clCreateImage2D(env.context, 0, from(&format).cast(), 4, 4, 0, null_mut()));
    let arguments = [into(&mut seen) as usize, 2];
    let place = from(&arguments[1]).cast_const();
    for (memory, expected) in [(image, CL_INVALID_MEM_OBJECT), (null_mut(), CL_SUCCESS)] {
        assert_eq!(
            enqueue!(clEnqueueNativeKernel(env.queue, Some(report), from(&arguments), 16, 1, &memory, &place)),
            expected
        );
    }
    env.finish();
    assert_eq!(seen, 0);
}

/// NVIDIA's assembler gets the obvious code for this wrong.
#[test]
fn the_low_bits_of_a_computed_float_are_stored_as_bits() {
    let env = Env::new();
    let source = "kernel void k(global ulong *p) {
        double wide = as_double(p[0]) * 3;
        float narrow = (float)wide + 1;
        if (get_global_id(0)) return;
        *(global uint *)(p + 1) = as_ulong(wide);
        *(global ushort *)(p + 2) = as_uint(narrow);
        *(global uchar *)(p + 3) = as_uint(narrow);
        *(global uchar *)(p + 4) = as_ulong(wide);
    }";
    let (wide, narrow) = ((2.1f64 * 3.0).to_bits(), u64::from(((2.1f64 * 3.0) as f32 + 1.0).to_bits()));
    let got = env.apply(env.build(source, ""), &[2.1f64.to_bits(), 0, 0, 0, 0]);
    assert_eq!(got[1..], [wide & 0xffff_ffff, narrow & 0xffff, narrow & 0xff, wide & 0xff]);
}

#[test]
fn a_group_copies_to_local_memory_and_back_in_every_language_version() {
    let source = "kernel void k(global uint *p, local uint *l) {
        event_t in = async_work_group_copy(l, p, 64, 0);
        wait_group_events(1, &in);
        event_t out = async_work_group_strided_copy(p + 64, l, 32, 2, 0);
        wait_group_events(1, &out);
    }";
    let (env, mut expected) = (Env::new(), ramp(128));
    (0..32).for_each(|index| expected[64 + 2 * index] = index as u32);
    for standard in ["CL1.2", "CL2.0", "CL3.0", "CLC++"] {
        let (kernel, buffer) = (kernel_of(env.build(source, &format!("-cl-std={standard}"))), env.buffer(&ramp(128)));
        env.run(kernel, &[Mem(buffer), Local(256)], &[16], &[16]);
        assert_eq!(env.read::<u32>(buffer), expected, "{standard}");
    }
}

#[test]
fn a_value_that_each_of_three_branches_widens_arrives_from_all_of_them() {
    let source = "kernel void k(global ulong *p) {
        ulong item = get_local_id(0), id = get_global_id(0);
        if (get_work_dim() == 2) {
            item += get_local_id(1) * get_local_size(0);
            id += get_global_id(1) * get_global_size(0);
        } else if (get_work_dim() != 1) {
            item += (get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0);
            id += (get_global_id(2) * get_global_size(1) + get_global_id(1)) * get_global_size(0);
        }
        p[id] = (item == get_local_linear_id()) + 2 * (id == get_global_linear_id());
    }";
    let env = Env::new();
    let kernel = kernel_of(env.build(source, "-cl-std=CL3.0"));
    for size in [&[24][..], &[4, 6], &[2, 3, 4]] {
        let buffer = env.buffer(&[0u64; 24]);
        env.run(kernel, &[Mem(buffer)], size, size);
        assert_eq!(env.read::<u64>(buffer), [3; 24], "{size:?}");
    }
}

#[test]
fn the_suggested_local_size_is_the_one_that_a_launch_gets() {
    use crate::extensions::clGetKernelSuggestedLocalWorkSizeKHR as suggest;
    let env = Env::new();
    let kernel = env.kernel("kernel void k(global ulong2 *p) { *p = (ulong2)(get_local_size(0), get_local_size(1)); }");
    let (buffer, mut local) = (env.buffer(&[0usize; 2]), [0; 2]);
    let mut ask =
        |global: [usize; 2]| (raw!(suggest(env.queue, kernel, 2, null(), global.as_ptr(), local.as_mut_ptr())), local);
    assert_eq!(ask([8, 8]).0, CL_INVALID_KERNEL_ARGS);
    for global in [[192, 50], [7, 300]] {
        env.run(kernel, &[Mem(buffer)], &global, &[]);
        assert_eq!(ask(global), (CL_SUCCESS, env.read::<usize>(buffer).try_into().unwrap()));
    }
    assert_eq!(ask([8, 0]).0, CL_INVALID_GLOBAL_WORK_SIZE);
    fails!(CL_INVALID_VALUE, suggest(env.queue, kernel, 1, null(), &8, null_mut()));
}
