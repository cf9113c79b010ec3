//! Work-items see each other's stores across a barrier, whatever their pointers promise.

use super::*;
use crate::extensions::form_of;

/// Each work-item sets its cell, its neighbour overwrites that, and it reads the cell again.
const EXCHANGE: &str = "t[me] = 1; SYNC; t[me ^ 1] = 2 + me; SYNC; uint seen = t[me]";

fn from_neighbour(i: usize, _: &[u32]) -> u32 {
    2 + ((i % GROUP) ^ 1) as u32
}

#[test]
fn a_helper_exchanges_values_through_a_restrict_pointer() {
    also_as_variants!();
    let both = "(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)";
    let syncs = [format!("barrier{both}"), format!("sub_group_barrier{both}"), "meet()".into()];
    for (sync, inlining) in syncs.iter().zip(["", "", "__attribute__((noinline))"]) {
        for (space, cells) in [("local", "cells"), ("global", "out + 256 + i - me")] {
            let helpers = format!(
                "__attribute__((noinline)) void meet(void) {{ barrier{both}; }}
                {inlining} uint swap({space} uint *restrict t, uint me) {{ {}; return seen; }}",
                EXCHANGE.replace("SYNC", sync)
            );
            check(&helpers, &format!("local uint cells[64]; out[i] = swap({cells}, me);"), from_neighbour);
        }
    }
}

fn exchanging_kernel(space: &str) -> String {
    format!(
        "__attribute__((noinline)) void meet(void) {{ barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE); }}
        kernel void k(global uint *restrict out, {space} uint *restrict t) {{
            uint me = get_local_id(0); {}; out[me] = seen;
        }}",
        EXCHANGE.replace("SYNC", if space == "local" { "barrier(CLK_LOCAL_MEM_FENCE)" } else { "meet()" })
    )
}

#[test]
fn a_kernel_exchanges_values_through_a_restrict_argument() {
    also_as_variants!();
    let env = Env::new();
    for space in ["local", "global"] {
        for (way, program) in builds(env, &exchanging_kernel(space)) {
            let out = env.buffer(&[0u32; GROUP]);
            let cells = if space == "local" { Local(4 * GROUP) } else { Mem(env.buffer(&[0u32; GROUP])) };
            env.run(kernel_of(program), &[Mem(out), cells], &[GROUP], &[GROUP]);
            let expected: Vec<_> = (0..GROUP).map(|i| from_neighbour(i, &[])).collect();
            assert_eq!(env.read::<u32>(out), expected, "{space}, {way}");
        }
    }
}

#[test]
fn a_gpu_s_code_loads_a_restrict_cell_again_after_a_barrier() {
    let loads = [("sm_90", ["ld.shared", "ld.global.b32"]), ("gfx1100", ["ds_load", "global_load"])];
    for (processor, loads) in loads {
        for (space, load) in ["local", "global"].into_iter().zip(loads) {
            let listing = form_of(offline(processor).build_here(exchanging_kernel(space), ""), c"asm");
            let listing = String::from_utf8(listing).unwrap();
            assert!(listing.contains(load), "no {load} in\n{listing}");
        }
    }
}

#[test]
fn a_leader_keeps_the_value_that_it_has_overwritten() {
    also_as_variants!();
    for cell in ["own", "out[256 + get_group_id(0)]"] {
        for leader in [0, 17, 63] {
            let body = format!(
                "local uint own; uint old = 0;
                if (me == 0) {cell} = in[i];
                barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
                if (me == {leader}) old = {cell};
                if (me == {leader}) {cell} = 5;
                barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
                out[i] = old + {cell};"
            );
            check("", &body, |i, input| if i % GROUP == leader { input[i - leader].wrapping_add(5) } else { 5 });
        }
    }
}

#[test]
fn a_leader_counts_down_a_variable_that_ends_the_loop() {
    also_as_variants!();
    let body = "local uint left; uint sum = 0;
        if (me == 0) left = 4 + zero;
        barrier(CLK_LOCAL_MEM_FENCE);
        while (left) {
            uint old = 0;
            barrier(CLK_LOCAL_MEM_FENCE);
            if (me == 3) old = left;
            if (me == 3) left = old - 1;
            barrier(CLK_LOCAL_MEM_FENCE);
            sum += 10 * old + 1;
        }
        out[i] = sum;";
    check("", body, |i, _| if i % GROUP == 3 { 104 } else { 4 });
}

#[test]
fn the_last_group_reads_what_all_others_wrote_through_a_restrict_pointer() {
    also_as_variants!();
    let source = "kernel void k(global uint *restrict sums, global uint *restrict tickets) {
        if (get_local_id(0) != 0) return;
        uint before = sums[0], all = 0;
        sums[1 + get_group_id(0)] = before + get_group_id(0);
        mem_fence(CLK_GLOBAL_MEM_FENCE);
        if (atomic_inc(tickets) != get_num_groups(0) - 1) return;
        mem_fence(CLK_GLOBAL_MEM_FENCE);
        for (uint group = 0; group < get_num_groups(0); group++) all += sums[1 + group];
        tickets[1] = all;
    }";
    let env = Env::new();
    for (way, program) in source_builds(env, source) {
        let tickets = env.buffer(&[0u32; 2]);
        env.run(kernel_of(program), &[Mem(env.buffer(&[3u32; 101])), Mem(tickets)], &[100 * 32], &[32]);
        assert_eq!(env.read::<u32>(tickets), [100, 300 + 4950], "{way}");
    }
}
