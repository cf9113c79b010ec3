//! Sub-groups, the functions of a whole group, and groups of different sizes.

use crate::support::*;

fn lanes(env: Env) -> usize {
    one!(usize, clGetDeviceInfo(env.device, CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE))
}

pub fn sub_group_sizes(env: Env) -> Vec<usize> {
    ask!(clGetDeviceInfo(env.device, CL_DEVICE_SUB_GROUP_SIZES_INTEL))
}

/// Runs `statement` on `x` in one group of 7 by 11, and holds that against `model`, which gets the values of a
/// sub-group (or of the group) and a place among them. It does so at each size of sub-group.
#[track_caller]
fn check(statement: &str, is_whole_group: bool, model: impl Fn(&[u64], usize) -> u64) {
    check_at(&sub_group_sizes(Env::new()), statement, is_whole_group, model);
}

/// The kernels share a function. That of the device's own size requires none.
#[track_caller]
fn check_at(sizes: &[usize], statement: &str, is_whole_group: bool, model: impl Fn(&[u64], usize) -> u64) {
    let env = Env::new();
    let kernel = |&size: &usize| {
        let required = if size == lanes(env) { String::new() } else { format!("intel_reqd_sub_group_size({size})") };
        format!(
            "__attribute__(({required})) kernel void k{size}(global ulong *p) {{
                local ulong shared[78];
                p[get_local_linear_id()] = changed(p[get_local_linear_id()], get_sub_group_local_id(), shared);
            }}"
        )
    };
    let source = format!(
        "#pragma OPENCL EXTENSION cl_khr_fp16 : enable
         ulong changed(ulong x, uint lane, local ulong *shared) {{ {statement}; return x; }} {}",
        String::from_iter(sizes.iter().map(kernel))
    );
    let program = env.build(source, "-w -cl-std=CL3.0");
    let values: Vec<_> = (0..77u64).map(|i| ((i * 37 % 101) << 30) | (i % 3)).collect();
    for &size in sizes {
        let (buffer, name) = (env.buffer(&values), format!("k{size}\0"));
        env.run(make!(clCreateKernel(program, name.as_ptr().cast())), &[Arg::Mem(buffer)], &[7, 11], &[7, 11]);
        let parts = values.chunks(if is_whole_group { 77 } else { size });
        let expected: Vec<_> = parts.flat_map(|part| (0..part.len()).map(|at| model(part, at))).collect();
        assert_eq!(env.read::<u64>(buffer), expected, "{statement}, in sub-groups of {size}");
    }
}

#[test]
fn a_whole_sub_group_reduces_scans_and_shuffles() {
    check("x = get_sub_group_size() * 100 + lane", false, |part, at| (part.len() * 100 + at) as u64);
    check("x = sub_group_reduce_add(x)", false, |part, _| part.iter().sum());
    check("x = sub_group_scan_exclusive_max(x)", false, |part, at| part[..at].iter().copied().max().unwrap_or(0));
    check("x = sub_group_scan_inclusive_add((half)(x & 3))", false, |part, at| part[..=at].iter().map(|x| x & 3).sum());
    check("x = sub_group_broadcast((ulong2)(1, x), 3).y", false, |part, _| part[3.min(part.len() - 1)]);
    check("x = sub_group_shuffle(x, get_sub_group_size() - 1 - lane)", false, |part, at| part[part.len() - 1 - at]);
    check("x = sub_group_all(x & 3) * 2 + sub_group_any(x & 1)", false, |part, _| {
        2 * u64::from(part.iter().all(|x| x & 3 != 0)) + u64::from(part.iter().any(|x| x & 1 != 0))
    });
}

#[test]
fn part_of_a_sub_group_votes_and_scans() {
    let among = |model: fn(&[(usize, u64)], usize) -> u64| {
        move |part: &[u64], at: usize| {
            let active: Vec<_> = part.iter().copied().enumerate().filter(|(_, x)| x & 3 != 0).collect();
            if part[at] & 3 == 0 { part[at] } else { model(&active, at) }
        }
    };
    check(
        "if (x & 3) x = as_ulong(sub_group_ballot(x & 1).xy)",
        false,
        among(|active, _| active.iter().map(|(lane, x)| (x & 1) << lane).sum()),
    );
    check(
        "if (x & 3) x = sub_group_broadcast_first(x) + sub_group_elect()",
        false,
        among(|active, at| active[0].1 + u64::from(active[0].0 == at)),
    );
    check(
        "if (x & 3) x = sub_group_non_uniform_scan_exclusive_add(x)",
        false,
        among(|active, at| active.iter().filter(|(lane, _)| *lane < at).map(|(_, x)| x).sum()),
    );
    check(
        "if (x & 3) x = sub_group_clustered_reduce_xor(x, 4)",
        false,
        among(|active, at| active.iter().filter(|(lane, _)| lane / 4 == at / 4).fold(0, |all, (_, x)| all ^ x)),
    );
}

#[test]
fn a_sub_group_barrier_orders_its_lanes_accesses() {
    let statement = "uint me = get_local_linear_id();
        shared[me] = x;
        sub_group_barrier(CLK_LOCAL_MEM_FENCE);
        if (lane) x = shared[me - 1];
        sub_group_barrier(CLK_LOCAL_MEM_FENCE);
        shared[me] = 1;
        sub_group_barrier(CLK_LOCAL_MEM_FENCE);
        if (lane) x += shared[me - 1]";
    check(statement, false, |part, at| if at == 0 { part[0] } else { part[at - 1] + 1 });
}

#[test]
fn sub_groups_make_progress_while_others_wait_for_them() {
    let statement = "local atomic_uint *turn = (local atomic_uint *)shared;
        if (get_local_linear_id() == 0) atomic_init(turn, get_num_sub_groups() - 1);
        barrier(CLK_LOCAL_MEM_FENCE);
        if (lane == 0) {
            while (atomic_load(turn) != get_sub_group_id()) {}
            x = atomic_fetch_sub(turn, 1) - get_sub_group_id();
        }";
    check_at(&[lanes(Env::new())], statement, false, |part, at| if at == 0 { 0 } else { part[at] });
}

#[test]
fn a_whole_group_reduces_scans_and_broadcasts() {
    check("x = work_group_reduce_min(x + 5) + work_group_reduce_add(x)", true, |all, _| 5 + all.iter().sum::<u64>());
    check("x = work_group_scan_exclusive_add(x)", true, |all, at| all[..at].iter().sum());
    check("x = work_group_scan_inclusive_max((double)x)", true, |all, at| *all[..=at].iter().max().unwrap());
    check("x = work_group_broadcast(x, 2, 9) + work_group_all(x) + work_group_any(!x)", true, |all, _| all[65] + 1);
}

#[test]
fn the_host_counts_sub_groups_as_kernels_do() {
    let env = Env::new();
    let (kernel, local) = (env.kernel(ADD_ONE), [7usize, 11]);
    let ask = |name| one!(usize, clGetKernelSubGroupInfo(kernel, env.device, name, 16, from(&local)));
    assert_eq!(ask(CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE), lanes(env));
    assert_eq!(ask(CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE), 77usize.div_ceil(lanes(env)));
    assert_eq!(ask(CL_KERNEL_COMPILE_SUB_GROUP_SIZE_INTEL), 0);

    assert!([8, 16, 32, lanes(env)].iter().all(|size| sub_group_sizes(env).contains(size)));
    let kernel = env.kernel(&format!("__attribute__((intel_reqd_sub_group_size(16))) {ADD_ONE}"));
    let ask = |name| one!(usize, clGetKernelSubGroupInfo(kernel, env.device, name, 16, from(&local)));
    let names = [
        CL_KERNEL_COMPILE_SUB_GROUP_SIZE_INTEL,
        CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE,
        CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE,
    ];
    assert_eq!(names.map(ask), [16, 16, 5]);
}

#[test]
fn the_groups_at_the_edges_may_be_smaller_from_opencl_c_2_on() {
    let env = Env::new();
    let source = "__attribute__((reqd_work_group_size(8, 4, 1))) kernel void k(global uint4 *out) {
        local uint count;
        count = 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        atomic_inc(&count);
        barrier(CLK_LOCAL_MEM_FENCE);
        out[get_global_id(1) * 19 + get_global_id(0)] = (uint4)(count, get_group_id(0), get_local_id(1), get_local_size(0) * get_num_groups(1));
    }";
    let out = env.buffer(&[[0u32; 4]; 19 * 6]);
    env.run(kernel_of(env.build(source, "-cl-std=CL3.0")), &[Arg::Mem(out)], &[19, 6], &[8, 4]);
    let model = |(x, y): (u32, u32)| {
        let (width, height) = (if x < 16 { 8 } else { 3 }, if y < 4 { 4 } else { 2 });
        [width * height, x / 8, y % 4, width * 2]
    };
    assert_eq!(env.read::<[u32; 4]>(out), (0..19 * 6).map(|at| model((at % 19, at / 19))).collect::<Vec<_>>());
    for options in ["", "-cl-std=CL3.0 -cl-uniform-work-group-size"] {
        let kernel = kernel_of(env.build(source, options));
        set_arguments(kernel, &[Arg::Mem(out)]);
        assert_eq!(env.try_launch(kernel, &[19, 6], &[8, 4], &[]), Err(CL_INVALID_WORK_GROUP_SIZE));
    }
}

/// The rest of the kernel is faster one work-item at a time.
#[test]
fn a_small_table_that_neighbours_fill_may_be_read_with_no_barrier() {
    let env = Env::new();
    let kernel = env.kernel(
        "kernel void k(global ulong *p, uint count) {
        local ulong table[8], sum;
        uint me = get_local_id(0);
        ulong x = p[me];
        if (me < count) table[me] = x;
        if (me == 0) {
            ulong all = 0;
            for (uint i = 0; i < count; i++) all += table[i];
            sum = all;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        while (x > 3) for (ulong start = x; x > 3 && x > start / 100; x /= me + 2) {}
        p[me] = sum + x;
    }",
    );
    let values: Vec<_> = (0..64u64).map(|i| 1_000_003 * (i + 1)).collect();
    let (buffer, count) = (env.buffer(&values), lanes(env).min(8));
    env.run(kernel, &[Arg::Mem(buffer), Arg::Int(count as i32)], &[64], &[64]);
    let rest =
        |(me, &x): (u64, &u64)| std::iter::successors(Some(x), |x| Some(x / (me + 2))).find(|&x| x <= 3).unwrap();
    let expected: Vec<_> = (0..).zip(&values).map(|each| values[..count].iter().sum::<u64>() + rest(each)).collect();
    assert_eq!(env.read::<u64>(buffer), expected);
}
