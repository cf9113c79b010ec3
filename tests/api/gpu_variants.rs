//! A GPU's hot kernels get variants, which change nothing but their speed.

use crate::support::{Arg::*, *};

/// The last lets some of these tests run where there is no GPU.
const ALWAYS: [(&str, &str); 3] =
    [("FERRICL_SPECIALISE", "always"), ("FERRICL_LOG", "debug"), ("FERRICL_CPU_AS_GPU", "1")];

/// Runs `work` in a process that specialises every launch, and returns the number of groups that each variant merged.
fn specialised(work: impl Fn(Env)) -> Option<Vec<u32>> {
    if child_task().is_some() {
        work(Env::new());
        return None;
    }
    let (_, log) = in_child("", &ALWAYS);
    Some(
        log.lines()
            .filter_map(|line| line.split_once("has a variant, of ")?.1.split(' ').next()?.parse().ok())
            .collect(),
    )
}

macro_rules! need_gpu {
    () => {
        if Env::new().is_cpu() {
            skip!("there is no GPU")
        }
    };
}

#[test]
fn a_variant_serves_only_the_launches_that_it_is_for_and_there_are_few() {
    need_gpu!();
    let merged = specialised(|env| {
        let kernel = env.kernel(
            "kernel void k(global uint *to, global const uint *from, uint add) {
            size_t i = get_global_id(0);
            to[i] = add;
            to[i] += from[i] + get_num_groups(0);
        }",
        );
        for (add, items, local) in (0..12).map(|step| (step / 3, 256 + 64 * (step as usize / 6), 32 << (step % 2))) {
            let (to, from) = (env.buffer(&vec![0u32; items]), env.buffer(&ramp(items)));
            let groups = (items / local) as u32;
            env.run(kernel, &[Mem(to), Mem(from), Int(add as i32)], &[items], &[local]);
            assert_eq!(env.read::<u32>(to), ramp(items).iter().map(|x| x + add + groups).collect::<Vec<_>>());
            env.run(kernel, &[Mem(to), Mem(to), Int(add as i32)], &[items], &[local]);
            assert_eq!(env.read::<u32>(to), vec![2 * add + groups; items]);
        }
    });
    merged.inspect(|merged| assert_eq!(merged.len(), 8));
}

#[test]
fn merged_groups_keep_their_local_memory_apart_and_the_rest_of_the_range_is_run() {
    need_gpu!();
    let merged = specialised(|env| {
        let kernel = env.kernel(
            "kernel void k(global uint *p, local uint *sums) {
            local uint first, same[32];
            uint me = get_local_id(0);
            sums[me] = p[get_global_id(0)];
            same[me] = me * me;
            if (me == 0) first = sums[0];
            for (uint step = 16; step > 0; step /= 2) {
                barrier(CLK_LOCAL_MEM_FENCE);
                if (me < step && sums[me + step] % 3 != 0) sums[me] += sums[me + step];
            }
            barrier(CLK_LOCAL_MEM_FENCE);
            p[get_global_id(0)] = sums[0] + first + same[31 - me];
        }",
        );
        let buffer = env.buffer(&ramp(7 * 32));
        env.run(kernel, &[Mem(buffer), Local(128)], &[7 * 32], &[32]);
        let model = |group: &[u32]| {
            let mut sums = group.to_vec();
            for (step, me) in [16, 8, 4, 2, 1].into_iter().flat_map(|step| (0..step).map(move |me| (step, me))) {
                sums[me] += if sums[me + step].is_multiple_of(3) { 0 } else { sums[me + step] };
            }
            (0..32).rev().map(|other| sums[0] + group[0] + other * other).collect::<Vec<_>>()
        };
        assert_eq!(env.read::<u32>(buffer), ramp(7 * 32).chunks(32).flat_map(model).collect::<Vec<_>>());
    });
    merged.inspect(|merged| assert!(merged[0] > 1, "{merged:?}"));
}

#[test]
fn merged_groups_may_end_at_different_places() {
    let merged = specialised(|env| {
        let kernel =
            env.kernel("kernel void k(global uint *p, uint n) { uint i = get_global_id(0); if (i < n) p[i] += i; }");
        let buffer = env.buffer(&ramp(512));
        env.run(kernel, &[Mem(buffer), Int(333)], &[512], &[64]);
        assert_eq!(env.read::<u32>(buffer), (0..512).map(|i| if i < 333 { 2 * i } else { i }).collect::<Vec<_>>());
    });
    merged.inspect(|merged| assert_eq!(merged, &[4]));
}

#[test]
fn a_kernel_with_its_rows_in_dimension_0_is_transposed_and_sees_its_own_ids() {
    const SHAPES: [[usize; 3]; 3] = [[16, 16, 1], [32, 4, 2], [12, 10, 1]];
    if child_task().is_none() {
        let (_, log) = in_child("", &ALWAYS);
        return assert_eq!(log.matches("are transposed").count(), SHAPES.len(), "{log}");
    }
    let env = Env::new();
    let kernel = env.kernel(
        "kernel void k(global uint *p) {
        uint me = (get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_local_id(0);
        p[(get_global_id(2) * 96 + get_global_id(0)) * 80 + get_global_id(1)] += me + 1;
    }",
    );
    for local @ [width, height, depth] in SHAPES {
        let buffer = env.buffer(&[0u32; 96 * 80 * 2]);
        env.run(kernel, &[Mem(buffer)], &[96, 80, 2], &local);
        let linear_id = |i: usize| (i / (96 * 80) % depth * height + i % 80 % height) * width + i / 80 % 96 % width;
        assert_eq!(env.read::<u32>(buffer), Vec::from_iter((0..96 * 80 * 2).map(|i| linear_id(i) as u32 + 1)));
    }
}

#[test]
fn a_range_of_a_prime_size_gets_whole_warps_unless_the_kernel_could_tell() {
    need_gpu!();
    const ITEMS: usize = 40_009;
    let merged = specialised(|env| {
        let buffer = env.buffer(&[0u32; ITEMS + 1]);
        env.run(
            env.kernel("kernel void k(global uint *p) { p[get_global_id(0)] += get_global_id(0); }"),
            &[Mem(buffer)],
            &[ITEMS],
            &[],
        );
        assert_eq!(env.read::<u32>(buffer), [ramp(ITEMS), vec![0]].concat());
        env.run(
            env.kernel("kernel void k(global uint *p) { p[get_global_id(0)] = get_local_size(0); }"),
            &[Mem(buffer)],
            &[1009],
            &[],
        );
        let sizes = &env.read::<u32>(buffer)[..1009];
        assert!(sizes.iter().all(|&size| size == sizes[0] && 1009 % size == 0), "{sizes:?}");
    });
    merged.inspect(|merged| assert_eq!(merged[0], 4));
}

#[test]
fn groups_that_may_wait_for_each_other_are_not_merged() {
    let merged = specialised(|env| {
        let kernel = env.kernel("kernel void k(global uint *p) { p[1 + atomic_inc(p)] = 7; }");
        let buffer = env.buffer(&[0u32; 257]);
        env.run(kernel, &[Mem(buffer)], &[256], &[32]);
        assert_eq!(env.read::<u32>(buffer), [&[256][..], &[7; 256]].concat());
    });
    merged.inspect(|merged| assert_eq!(merged, &[1]));
}

#[test]
fn a_variant_rounds_as_the_general_code_does() {
    need_gpu!();
    let source = "kernel void k(global float *p, int n, int count) {
        float x = p[get_global_id(0)], sum = 0;
        for (int i = 1; i <= count; i++) sum += x / n * i + native_sin(i) * x + sqrt((float)n * i) + 1.1f * n * i;
        p[get_global_id(0)] = sum + exp((float)n / 64) + log((float)n) - x * n;
    }";
    let Some(options) = child_task() else {
        for options in ["-w", "-cl-fast-relaxed-math"] {
            let (general, _) = in_child(options, &[("FERRICL_SPECIALISE", "off")]);
            let (special, log) = in_child(options, &ALWAYS);
            let bits = |output: &str| output.lines().find(|line| line.contains("bits")).unwrap().to_owned();
            assert_eq!(bits(&special), bits(&general), "{options}");
            assert!(log.contains("has a variant"), "{log}");
        }
        return;
    };
    let env = Env::new();
    let buffer = env.buffer(&(0..256).map(|i| (i as f32).powf(1.7)).collect::<Vec<_>>());
    env.run(kernel_of(env.build(source, &options)), &[Mem(buffer), Int(49), Int(5)], &[256], &[64]);
    println!("bits {:x?}", env.read::<u32>(buffer));
}

#[test]
fn a_kernel_with_the_program_s_variables_keeps_the_one_copy_of_them() {
    need_gpu!();
    let merged = specialised(|env| {
        let program =
            env.build("global int total; kernel void k(global int *p) { *p = total += *p; }", "-cl-std=CL3.0");
        assert_eq!([3, 4].map(|value| env.apply(program, &[value])[0]), [3, 7]);
    });
    merged.inspect(|merged| assert!(merged.is_empty()));
}
