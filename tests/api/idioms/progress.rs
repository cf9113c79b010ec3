//! Groups and sub-groups that wait for each other. Each gives up after a while, so that a failure is no hang.

use super::*;

const PATIENCE: &str = "#define PATIENCE 200000000\n";

fn units(env: Env) -> usize {
    one!(u32, clGetDeviceInfo(env.device, CL_DEVICE_MAX_COMPUTE_UNITS)) as usize
}

#[test]
fn as_many_groups_as_units_meet_at_a_counter() {
    also_as_variants!();
    let env = Env::new();
    for (is_leader, read) in [
        ("get_local_id(0) == 0", "atomic_or(state, 0)"),
        ("get_global_id(0) % 32 == 0", "*(volatile global uint *)state"),
        ("get_local_id(0) == 0", "(mem_fence(CLK_GLOBAL_MEM_FENCE), *state)"),
        ("get_local_id(0) == 0", "look(state)"),
    ] {
        let source = format!(
            "{PATIENCE} __attribute__((noinline)) uint look(global uint *state) {{ return atomic_add(state, 0); }}
            kernel void k(global uint *state, uint goal) {{
                if (!({is_leader})) return;
                atomic_inc(state);
                for (uint tries = 0; {read} < goal; tries++)
                    if (tries == PATIENCE) {{ state[1] = 1; return; }}
            }}"
        );
        // A GPU runs the smaller group at the edge after the others.
        let items = 32 * units(env) - if env.is_cpu() { 5 } else { 0 };
        // SPIR-V's producers give `mem_fence` the scope of a group.
        let builds = if read.contains("mem_fence") { source_builds } else { builds };
        for (way, program) in builds(env, &source) {
            let (kernel, state) = (kernel_of(program), env.buffer(&[0u32; 2]));
            for turn in 1..=30 {
                let goal = (turn * units(env)) as u32;
                env.run(kernel, &[Mem(state), Int(goal as i32)], &[items], &[32]);
                assert_eq!(env.read::<u32>(state), [goal, 0], "{read}, {way}");
            }
        }
    }
}

#[test]
fn groups_wait_for_earlier_ones_on_several_queues() {
    also_as_variants!();
    let source = "kernel void k(volatile global uint *sums) {
        size_t group = get_group_id(1) * get_num_groups(0) + get_group_id(0);
        if (get_local_id(0) != 0) return;
        uint before = 0;
        for (uint tries = 0; group && !(before = sums[group - 1]) && tries < PATIENCE; tries++) {}
        sums[group] = before + 1;
    }";
    let env = Env::new();
    let kernel = env.kernel(&format!("{PATIENCE}{source}"));
    let queues: Vec<_> = (0..2 * units(env).min(4)).map(|_| env.with_queue(0)).collect();
    for _ in 0..5 {
        let sums: Vec<_> = queues.iter().map(|_| env.buffer(&[0u32; 600])).collect();
        for (env, &sums) in queues.iter().zip(&sums) {
            env.run(kernel, &[Mem(sums)], &[20 * 8, 30], &[8, 1]);
            ok!(clFlush(env.queue));
        }
        for (env, sums) in queues.iter().zip(sums) {
            assert_eq!(env.read::<u32>(sums), ramp(601)[1..]);
        }
    }
}

#[test]
fn sub_groups_wait_for_a_later_one() {
    also_as_variants!();
    for (inlining, is_set) in [
        ("", "FLAG"),
        ("__attribute__((noinline))", "FLAG"),
        ("", "sub_group_any(FLAG)"),
        ("", "sub_group_broadcast(get_sub_group_local_id() ? 0 : FLAG, 0)"),
        ("", "work_it_out(FLAG)"),
        ("", "(sub_group_barrier(CLK_LOCAL_MEM_FENCE, memory_scope_work_group), *(local uint *)flag)"),
    ] {
        let source = format!(
            "#define FLAG atomic_load_explicit(flag, memory_order_relaxed, memory_scope_work_group)
            __attribute__((noinline)) uint work_it_out(uint x) {{ return x * x; }}
            {inlining} uint wait(volatile local atomic_uint *flag) {{
                for (uint tries = 0; tries < 2000000; tries++) if ({is_set}) return 1;
                return 0;
            }}
            kernel void k(global uint *out) {{
                local atomic_uint flag;
                if (get_local_id(0) == 0) atomic_init(&flag, 0);
                barrier(CLK_LOCAL_MEM_FENCE);
                uint seen = 1;
                if (get_sub_group_id() + 1 < get_num_sub_groups()) seen = wait(&flag);
                else atomic_store_explicit(&flag, 1, memory_order_relaxed, memory_scope_work_group);
                out[get_global_id(0)] = seen;
            }}"
        );
        let env = Env::new();
        for (way, program) in builds(env, &source) {
            let out = env.buffer(&[0u32; 256]);
            env.run(kernel_of(program), &[Mem(out)], &[256], &[128]);
            assert_eq!(env.read::<u32>(out), [1; 256], "{inlining} {is_set}, {way}");
        }
    }
}
