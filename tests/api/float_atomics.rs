//! cl_ext_float_atomics.

use crate::support::*;

#[test]
fn floats_are_added_and_compared_atomically() {
    let source = "#pragma OPENCL EXTENSION cl_khr_fp16 : enable
    kernel void k(global double *p) {
        local atomic_float sum;
        atomic_init(&sum, 0);
        barrier(CLK_LOCAL_MEM_FENCE);
        atomic_fetch_add(&sum, 0.5f);
        barrier(CLK_LOCAL_MEM_FENCE);
        atomic_fetch_sub((global atomic_double *)p, atomic_load(&sum));
        atomic_fetch_max((global atomic_half *)(p + 1), (half)((uint)get_global_id(0) * 37 % 256));
        atomic_fetch_add((global atomic_float *)(p + 2), 0x1p-149f);
        atomic_store((global atomic_half *)(p + 3), atomic_exchange((global atomic_half *)(p + 3) + 1, (half)0) + 1);
    }";
    let env = Env::new();
    let buffer = env.buffer(&[0f64; 4]);
    env.run(kernel_of(env.build(source, "-cl-std=CL3.0")), &[Arg::Mem(buffer)], &[256], &[64]);
    assert_eq!(env.read::<u64>(buffer), [(-256.0 * 32f64).to_bits(), 0x5bf8, 256, 0x3c00]);
}

#[test]
fn adding_a_zero_changes_only_a_negative_zero() {
    let source = "kernel void k(global float2 *p) {
        p += get_global_id(0);
        p->y = atomic_fetch_add((global atomic_float *)p, p->y);
    }";
    let (env, olds) = (Env::new(), [0.0, -0.0, 1e-45, -2.5, f32::INFINITY]);
    let pairs: Vec<_> = olds.into_iter().flat_map(|old| [[old, 0.0], [old, -0.0]]).collect();
    for (&[old, zero], got) in pairs.iter().zip(env.apply(env.build(source, "-cl-std=CL3.0"), &pairs)) {
        assert_eq!(got.map(f32::to_bits), [old + zero, old].map(f32::to_bits), "{old:e} + {zero:e}");
    }
}

#[test]
fn an_atomic_sum_of_halves_keeps_the_payload_of_nan() {
    let source = "#pragma OPENCL EXTENSION cl_khr_fp16 : enable
    kernel void k(global ushort2 *p) { p += get_global_id(0); atomic_fetch_add((global atomic_half *)p, as_half(p->y)); }";
    let env = Env::new();
    let sums = env.apply(env.build(source, "-cl-std=CL3.0"), &[[0xfe01u16, 0x3c00], [0x3c00, 0x7e02]]);
    assert_eq!([sums[0][0], sums[1][0]], [0xfe01, 0x7e02]);
}

/// Each item updates one of `halves` halves twice, unless its lane sits the turn out. Returns for each half what the
/// items found in it and what they left, in rising order.
fn history(call: &str, space: &str, halves: usize) -> Vec<Vec<u32>> {
    let source = "#pragma OPENCL EXTENSION cl_khr_fp16 : enable
    kernel void k(global int *found, global half *in_global) {
        local half in_local[ITEMS];
        uint id = get_local_id(0);
        HOME[id] = 0;
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
        for (uint turn = id; turn < 2 * ITEMS; turn += ITEMS)
            if (turn % 7)
                found[turn] = CALL;
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
        found[2 * ITEMS + id] = HOME[id];
    }";
    let source = source.replace("CALL", &call.replace('@', &format!("(atomic_half *)HOME + id % {halves}")));
    let env = Env::new();
    let program = env.build(&source, &format!("-cl-std=CL3.0 -DITEMS={ITEMS} -DHOME=in_{space}"));
    let (found, memory) = (env.buffer(&[0u32; 3 * ITEMS]), env.buffer(&[0u16; ITEMS]));
    env.run(kernel_of(program), &[Arg::Mem(found), Arg::Mem(memory)], &[ITEMS], &[ITEMS]);
    let found = env.read::<u32>(found);
    let of_half = |half| {
        let mut values: Vec<_> = turns(half, halves).chain([2 * ITEMS + half]).map(|at| found[at]).collect();
        values.sort_unstable();
        values
    };
    (0..halves).map(of_half).collect()
}

/// The last sub-group is partial.
const ITEMS: usize = 150;

fn turns(half: usize, halves: usize) -> impl Iterator<Item = usize> {
    (0..2 * ITEMS).filter(move |turn| turn % 7 != 0 && turn % ITEMS % halves == half)
}

#[test]
fn items_that_contend_for_a_half_update_it_one_after_another() {
    for (space, halves) in [("global", 1), ("global", 3), ("global", ITEMS), ("local", 1), ("local", 4)] {
        let sums = history("atomic_fetch_add(@, (half)1)", space, halves);
        let exchanges = history("atomic_exchange(@, (half)turn)", space, halves);
        for half in 0..halves {
            let stored: Vec<_> = [0].into_iter().chain(turns(half, halves)).map(|turn| turn as u32).collect();
            assert_eq!(sums[half], Vec::from_iter(0..stored.len() as u32), "{half} of {halves} in {space}");
            assert_eq!(exchanges[half], stored, "{half} of {halves} in {space}");
        }
    }
}
