//! What the CPU's compiler assumes about a launch, and what it must never assume.

use crate::support::*;

/// Runs the test again on the CPU alone for each of `teams`, and returns the logs. `None` in the child.
fn logs_in_teams(teams: &[&str]) -> Option<Vec<String>> {
    let run = |team: &&str| {
        in_child("run", &[("FERRICL_CPU_TEAM", team), ("FERRICL_BACKENDS", "cpu"), ("FERRICL_LOG", "debug")]).1
    };
    child_task().is_none().then(|| teams.iter().map(run).collect())
}

/// Pages that the process may touch, between two that it may not.
fn fenced(bytes: usize) -> &'static mut [u8] {
    let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE;
    let start = raw!(libc::mmap(null_mut(), bytes + 8192, libc::PROT_NONE, flags, -1, 0).byte_add(4096));
    assert_eq!(raw!(libc::mprotect(start, bytes, libc::PROT_READ | libc::PROT_WRITE)), 0);
    raw!(std::slice::from_raw_parts_mut(start.cast(), bytes))
}

fn in_place(env: Env, memory: &mut [u8]) -> Handle {
    make!(clCreateBuffer(env.context, CL_MEM_USE_HOST_PTR, memory.len(), into(memory)))
}

#[test]
fn lanes_run_along_y_where_the_rows_are_in_dimension_0() {
    if child_task().is_none() {
        let log = in_child("run", &[("FERRICL_BACKENDS", "cpu"), ("FERRICL_LOG", "info")]).1;
        return assert_eq!(log.matches("with the lanes along y").count(), 3, "{log}");
    }
    let env = Env::new();
    let free = "size_t row = get_global_id(0), column = get_global_id(1); uint found = in[row * n + column];";
    let grouped = "local uint tile[8][16]; size_t row = get_global_id(0), column = get_global_id(1);
        tile[get_local_id(0)][15 - get_local_id(1)] = in[row * n + column];
        barrier(CLK_LOCAL_MEM_FENCE);
        uint found = tile[get_local_id(0)][15 - get_local_id(1)];";
    // The rows of the second range are no multiple of any team.
    for (start, rows, local) in [(free, 128, &[][..]), (free, 101, &[]), (grouped, 128, &[8, 16])] {
        let source = format!(
            "kernel void k(global uint *out, global const uint *in, uint n) {{ {start} out[row * n + column] = found * 3 + row; }}"
        );
        let (out, from) = (env.buffer(&vec![0u32; 128 * 96]), env.buffer(&ramp(128 * 96)));
        env.run(
            kernel_of(env.build_here(source, "")),
            &[Arg::Mem(out), Arg::Mem(from), Arg::Int(96)],
            &[rows, 96],
            local,
        );
        let expected = (0..128 * 96).map(|at| if at / 96 < rows as u32 { at * 3 + at / 96 } else { 0 });
        assert!(env.read::<u32>(out).into_iter().eq(expected), "{rows} rows in {local:?}");
    }
}

#[test]
fn retries_and_tickets_run_in_teams_and_lose_no_update() {
    if let Some(logs) = logs_in_teams(&["8", "16x2", "1x4"]) {
        return assert!(logs.iter().all(|log| log.contains("runs in teams")), "{logs:?}");
    }
    let source = "kernel void k(volatile global uint *bins, global uint *next) {
        for (;;) {
            uint job = atomic_inc(next), seen, old;
            if (job >= 50000) break;
            seen = bins[job / 100 % 7];
            do {
                old = seen;
                seen = atomic_cmpxchg(bins + job / 100 % 7, old, as_uint(as_float(old) + (job & 3)));
            } while (seen != old);
        }
    }";
    let env = Env::new();
    let (bins, next) = (env.buffer(&[0f32; 7]), env.buffer(&[0u32]));
    env.run(kernel_of(env.build_here(source, "")), &[Arg::Mem(bins), Arg::Mem(next)], &[256, 2], &[32, 2]);
    let sum_of = |bin| (0..50000).filter(|job| job / 100 % 7 == bin).map(|job| (job & 3) as f32).sum::<f32>();
    assert_eq!(env.read::<f32>(bins), (0..7).map(sum_of).collect::<Vec<_>>());
    assert_eq!(env.read::<u32>(next), [50000 + 512]);
}

#[test]
fn an_inactive_lane_touches_no_memory() {
    if let Some(logs) = logs_in_teams(&["4", "8", "32", "8x4", "1x4"]) {
        return assert!(
            logs.iter().all(|log| log.contains("runs in teams") && !log.contains("not vectorised")),
            "{logs:?}"
        );
    }
    let env = Env::new();
    // The first and the last active lane are in the middle of a vector, and at the very edge of the memory.
    for (ty, index) in ["uchar", "short", "uint", "ulong", "uchar4", "float4"]
        .into_iter()
        .zip(["i", "n - 1 - i"].into_iter().cycle())
        .chain([("uint", "i * 2 % n + i * 2 / n"), ("uint", "i ^ 1")])
    {
        let source = format!(
            "kernel void k(global {ty} *to, global const {ty} *from) {{
                 uint n = 4096 / sizeof({ty}), i = get_global_id(0) - 3;
                 if (i < n && get_global_id(1) == 2) to[{index}] = from[{index}];
             }}"
        );
        let (to, from) = (fenced(4096), fenced(4096));
        from.iter_mut().zip(1u32..).for_each(|(byte, at)| *byte = (at % 61) as u8);
        let arguments = [Arg::Mem(in_place(env, to)), Arg::Mem(in_place(env, from))];
        wait(env.run(kernel_of(env.build_here(source, "")), &arguments, &[4160, 64], &[]));
        assert!(to == from, "{ty} at {index}");
    }
}

#[test]
fn an_index_that_wraps_in_a_large_buffer_is_followed() {
    let device = cpu!().device;
    if one!(u64, clGetDeviceInfo(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE)) < 1 << 32 {
        skip!("the device allows no buffer of 4 GiB");
    }
    if logs_in_teams(&["16"]).is_some() {
        return;
    }
    let (env, memory) = (Env::new(), fenced(1 << 32));
    let kernel =
        env.kernel("kernel void k(global uchar *ring, uint start) { ring[start + (uint)get_global_id(0)] = 1; }");
    wait(env.run(kernel, &[Arg::Mem(in_place(env, memory)), Arg::Int(-5)], &[1 << 16], &[]));
    assert_eq!(memory[(1 << 32) - 7..], [0, 0, 1, 1, 1, 1, 1]);
    assert_eq!(memory.iter().position(|&byte| byte == 0), Some((1 << 16) - 5));
}

#[test]
fn one_buffer_may_be_two_arguments() {
    let env = Env::new();
    let kernel = env.kernel(
        "kernel void k(global uint *to, global const uint *from) {
             size_t i = get_global_id(0);
             for (int round = 0; round < 3; round++) to[i] += from[i];
         }",
    );
    let [one, other] = [(); 2].map(|()| env.buffer(&[1u32; 8192]));
    env.run(kernel, &[Arg::Mem(one), Arg::Mem(other)], &[8192], &[]);
    env.run(kernel, &[Arg::Mem(one), Arg::Mem(one)], &[8192], &[]);
    env.run(kernel, &[Arg::Mem(one), Arg::Mem(sub_buffer(one, 0, 0, 4 * 8192).unwrap())], &[8192], &[]);
    assert_eq!(env.read::<u32>(one), [4 * 8 * 8; 8192]);
}

#[test]
fn variants_are_few_and_share_the_program_s_variables() {
    if let Some(logs) = logs_in_teams(&[""]) {
        return assert_eq!(logs[0].matches("needs a variant").count(), 9, "{}", logs[0]);
    }
    let env = Env::new();
    let source = "global int launches;
        kernel void k(global int *out) {
            local int first;
            if (get_local_id(0) == 0) first = ++launches;
            barrier(CLK_LOCAL_MEM_FENCE);
            out[get_local_id(0)] = first * 100 + get_local_size(0);
        }";
    let (kernel, out) = (kernel_of(env.build_here(source, "-cl-std=CL2.0")), env.buffer(&[0; 40]));
    for size in 1..=40 {
        env.run(kernel, &[Arg::Mem(out)], &[size], &[size]);
        assert_eq!(env.read::<i32>(out), [vec![101 * size as i32; size], vec![0; 40 - size]].concat());
    }
}

#[test]
fn a_lock_among_work_items_is_not_taken_in_lockstep_and_the_log_says_so() {
    if let Some(logs) = logs_in_teams(&[""]) {
        return assert!(logs[0].contains("'k' is not vectorised: a loop in it polls"), "{}", logs[0]);
    }
    let env = Env::new();
    let kernel = env.kernel(
        "kernel void k(volatile global int *p) {
             while (atomic_cmpxchg(p, 0, 1)) {}
             p[1] += get_local_id(0) + 1;
             atomic_xchg(p, 0);
         }",
    );
    let buffer = env.buffer(&[0; 2]);
    env.run(kernel, &[Arg::Mem(buffer)], &[4096], &[64]);
    assert_eq!(env.read::<i32>(buffer), [0, 64 * 64 * 65 / 2]);
}

#[test]
fn work_items_of_a_group_can_wait_for_each_other() {
    if logs_in_teams(&[""]).is_some() {
        return;
    }
    let env = Env::new();
    // The turn passes from the last work-item to the first, and in another loop back again.
    let kernel = env.kernel(
        "kernel void k(volatile global int *turn) {
             int me = get_local_id(0);
             while (atomic_cmpxchg(turn, 15 - me, 16 - me) != 15 - me) {}
             while (atomic_cmpxchg(turn, 16 + me, 17 + me) != 16 + me) {}
         }",
    );
    let buffer = env.buffer(&[0]);
    env.run(kernel, &[Arg::Mem(buffer)], &[16], &[16]);
    assert_eq!(env.read::<i32>(buffer), [32]);
}

#[test]
fn output_larger_than_the_cache_arrives_whatever_its_alignment() {
    if logs_in_teams(&[""]).is_some() {
        return;
    }
    let env = Env::new();
    let count =
        (one!(u64, clGetDeviceInfo(env.device, CL_DEVICE_GLOBAL_MEM_CACHE_SIZE)) as usize / 4).next_multiple_of(1024);
    let kernel = env.kernel("kernel void k(global uint *out) { out[get_global_id(0)] = get_global_id(0); }");
    for skipped in [0, 4] {
        let memory = &mut fenced(4 * count + 4096)[skipped..][..4 * count];
        wait(env.run(kernel, &[Arg::Mem(in_place(env, memory))], &[count], &[]));
        assert!(bytemuck::cast_slice::<_, u32>(memory) == ramp(count));
    }
}

#[test]
fn a_thread_with_a_small_stack_can_wait_for_a_kernel() {
    let env = &Env::new();
    let kernel = env.kernel(
        "kernel void k(global uint *p) {
             uint table[4000];
             for (uint i = 0; i < 4000; i++) table[i] = i * i;
             *p = table[*p];
         }",
    );
    let buffer = env.buffer(&[3000u32]);
    env.run(kernel, &[Arg::Mem(buffer)], &[1], &[]);
    let buffer = buffer as usize;
    std::thread::scope(|scope| {
        let small = std::thread::Builder::new().stack_size(24 << 10);
        assert_eq!(
            small.spawn_scoped(scope, move || env.read::<u32>(buffer as Handle)).unwrap().join().unwrap(),
            [9_000_000]
        );
    });
}
