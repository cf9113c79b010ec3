//! Programs and options that the vendors' drivers take, and so must we.

use super::*;
use crate::extensions::form_of;
use std::ffi::CString;

#[test]
fn brackets_one_after_another_are_not_nested() {
    let body = format!("uint a = in[i], b = in[0]; {} out[i] = a;", "a = (a + b);\nb = (uint)(b);\n".repeat(5000));
    let (env, source) = (Env::new(), kernel("", &body));
    let builds = vec![("optimised", env.build_here(&source, ""))];
    check_builds(env, builds, "", |i, input| input[i].wrapping_add(input[0].wrapping_mul(5000)));
}

#[test]
fn the_vendors_options_are_harmless_to_the_compiler_and_the_linker() {
    let env = Env::new();
    for options in [
        "-save-temps -save-temps=dump -save-temps-all=dump -fno-bin-source -fno-bin-llvmir -fno-bin-amdil -fbin-exe -O5",
        "-Wf,--c99 -Wb,-unroll -fper-pointer-uav -fuse-native=all -mllvm -amdgpu-early-inline-all -mno-xnack -Werror",
        "-cl-nv-verbose -cl-nv-maxrregcount=64 -cl-nv-opt-level 3 -cl-nv-arch sm_52 -cl-nv-cstd=CL1.2",
        "-cl-intel-greater-than-4GB-buffer-required -ze-opt-large-register-file -gline-tables-only -s k.cl",
        "-g -cl-mad-enable -cl-opt-disable -cl-std=CL1.2 -cl-no-signed-zeroes -w -I . -U M -cl-kernel-arg-info",
        "-x clc++ -ffp-contract=off",
    ] {
        let options = CString::new(format!("-DN=42 {options}")).unwrap();
        let program = link(env, &["kernel void k(global int *p) { *p = N; }"], &options).unwrap();
        assert_eq!(env.apply(program, &[0]), [42], "{options:?}");
    }
}

#[test]
fn options_that_change_the_language_are_honoured() {
    let (env, folder) = (Env::new(), tempfile::tempdir().unwrap());
    let header = folder.path().join("first.h");
    std::fs::write(&header, "template <int N> int twice() { return 2 * N; }").unwrap();
    let options = format!("-x clc++ -include {}", header.display());
    assert_eq!(env.apply(env.build("kernel void k(global int *p) { *p = twice<4>(); }", &options), &[0]), [8]);

    let (source, x) = ("kernel void k(global float2 *p) { p->x = p->x * p->x + p->y; }", 1.0 + f32::EPSILON);
    assert_eq!(env.apply(env.build(source, "-ffp-contract=off"), &[[x, -(x * x)]])[0][0], 0.0);
}

#[test]
fn integers_of_128_bits_are_divided_and_converted() {
    also_as_variants!();
    let body = "unsigned __int128 wide = (unsigned __int128)in[i] << 70 | in[i + 1];
        __int128 negative = -(__int128)(double)wide;
        out[i] = (uint)(wide / (in[i + 2] | 1)) + (uint)(negative >> 75) + as_uint((float)wide)
            + (uint)((unsigned __int128)(in[i] * 0x1p60f) >> 62) + as_uint((float)negative);";
    check_source("", body, |i, input| {
        let wide = u128::from(input[i]) << 70 | u128::from(input[i + 1]);
        let (negative, scaled) = (-(wide as f64 as i128), (input[i] as f32 * 2f32.powi(60)) as u128);
        let parts = [(wide / u128::from(input[i + 2] | 1)) as u32, (negative >> 75) as u32, (scaled >> 62) as u32];
        parts.into_iter().chain([wide as f32, negative as f32].map(f32::to_bits)).fold(0, u32::wrapping_add)
    });
}

#[test]
fn clang_s_own_math_functions_need_no_c_library() {
    let body = "float x = i / 256.0f;
        double y = __builtin_sinf(x) + __builtin_cos(x) + __builtin_expf(x) + __builtin_log(x + 1) + __builtin_tanhf(x)
            + __builtin_powf(x, 1.5f) + __builtin_powif(x, 2 + zero) + __builtin_fmod(1e9 + i, 7) + __builtin_lroundf(9 * x)
            + __builtin_elementwise_pow((float2)x, (float2)2).y;
        out[i] = fabs(y - as_double((uint2)(in[2 * i], in[2 * i + 1]))) < 1e-5;";
    let sum = |i: usize| {
        let x = i as f64 / 256.0;
        let first = x.sin() + x.cos() + x.exp() + x.ln_1p() + x.tanh();
        first + x.powf(1.5) + 2.0 * x * x + (1e9 + i as f64) % 7.0 + (9.0 * x).round()
    };
    let env = Env::new();
    for (way, program) in source_builds(env, &kernel("", body)) {
        let (out, sums) = (env.buffer(&[0u32; ITEMS]), env.buffer(&(0..ITEMS).map(sum).collect::<Vec<_>>()));
        env.run(kernel_of(program), &[Mem(out), Mem(sums), Int(0)], &[ITEMS], &[]);
        assert_eq!(env.read::<u32>(out), [1; ITEMS], "{way}");
    }
}

#[test]
fn variables_start_with_each_other_s_addresses() {
    also_as_variants!();
    let helpers = "struct Node { global struct Node *next; uint value; };
    global struct Node alone = {&alone, 3};
    struct Fixed { constant struct Fixed *next; uint value; };
    extern constant struct Fixed pong;
    constant struct Fixed ping = {&pong, 10}, pong = {&ping, 20};
    global uint cells[4] = {100, 200, 300, 400};
    global struct __attribute__((packed)) { char before; global uint *p; } packed = {1, cells + 1};
    uint *global anywhere = cells + 2;
    global ulong number = (ulong)&cells[3];
    local uint *global nowhere = 0;
    constant char *constant words[] = {\"a\", \"bc\"};";
    let body = "constant struct Fixed *at = &ping;
        for (uint step = 0; step < i; step++) at = at->next;
        out[i] = alone.next->next->value + at->value + *packed.p + *anywhere + *(global uint *)number + !nowhere
            + words[i % 2][0];
        if (zero) alone.next++, packed.p++, anywhere++, number++, nowhere++;";
    check_source(helpers, body, |i, _| 904 + [10 + 97, 20 + 98][i % 2]);
}

#[test]
fn a_kernel_marked_optnone_is_still_lowered() {
    let source = "__attribute__((optnone)) kernel void k(global uint *p) {
        switch (p[get_global_id(0)]) { case 1: p[0] = sub_group_reduce_add(2); break; case 2: p[0] = 9; break; case 3: p[0] = 8; }
    }";
    let env = Env::new();
    assert_eq!([1, 2, 4].map(|x| env.apply(env.build(source, MODERN), &[x])[0]), [2, 9, 4]);
}

#[test]
fn recursion_that_can_be_a_loop_runs() {
    let helpers = "uint gcd(uint a, uint b) { if (b == 0) return a; return gcd(b, a % b); }";
    check_source(helpers, "out[i] = gcd(i, 12);", |i, _| (1..=12).rfind(|d| i % d == 0 && 12 % d == 0).unwrap() as u32);
}

#[test]
fn a_constant_is_added_to_both_shorts_of_a_pair() {
    also_as_variants!();
    let body = "ushort2 pair = as_ushort2(in[i]);
        out[i] = as_uint(pair ^ (ushort2)(i, me) * ((ushort2)(15, 2047) + pair.s10));";
    check("", body, |i, input| {
        let [low, high] = [input[i] as u16, (input[i] >> 16) as u16];
        let product =
            |factor: usize, half: u16, constant| u32::from(half.wrapping_add(constant).wrapping_mul(factor as u16));
        input[i] ^ product(i, high, 15) ^ product(i % GROUP, low, 2047) << 16
    });
    // NVIDIA's assembler may lose the constant of a packed sum.
    let ptx = form_of(offline("sm_90").build_here(kernel("", body), ""), c"asm");
    assert!(!String::from_utf8(ptx).unwrap().contains("16x2"));
}

#[test]
fn the_high_word_of_a_product_may_be_multiplied_in_a_loop() {
    also_as_variants!();
    let body = "global const ulong *wide = (global const ulong *)in; ulong factor = wide[i]; uint hash = 0;
        #pragma nounroll
        for (uint round = 1; round < 5 + zero; round++)
            hash ^= (uint)(wide[i + round] * factor >> 32) * 77777;
        out[i] = hash;";
    check("", body, |i, input| {
        let wide = |at: usize| u64::from(input[2 * at + 1]) << 32 | u64::from(input[2 * at]);
        (1..5).fold(0, |hash, round| hash ^ ((wide(i + round).wrapping_mul(wide(i)) >> 32) as u32).wrapping_mul(77777))
    });
}
