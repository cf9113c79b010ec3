//! Two pointers may overlap, however the kernel came by them and whatever their types.

use super::*;

/// In `WAY`, `bits` and `table[0]` hold the address of `a`, and `@` is that as a literal.
const WAYS: [&str; 8] = [
    "(global uint *)@ul",
    "(global uint *)bits",
    "(global uint *)table[0]",
    "*(global uint *const global *)table",
    "(Pun){bits}.p",
    "(global uint *)((global char *)0 + bits)",
    "(global uint *)((global char *)out + (bits - (ulong)out))",
    "fetch(table)",
];

#[test]
fn a_pointer_from_anywhere_may_be_an_argument_too() {
    also_as_variants!();
    let env = Env::new();
    let a = raw!(clSVMAlloc(env.context, CL_MEM_READ_WRITE, 4 * ITEMS, 0));
    for way in WAYS {
        let source = format!(
            "typedef union {{ ulong bits; global uint *p; }} Pun;
            __attribute__((noinline)) global uint *fetch(global const ulong *at) {{ return (global uint *)*at; }}
            kernel void k(global uint *a, global const ulong *table, ulong bits, global uint *out) {{
                size_t i = get_global_id(0);
                global uint *b = {};
                a[i] = 1, b[i] = 2, out[i] = a[i];
            }}",
            way.replace('@', &format!("{a:p}"))
        );
        for (build, program) in builds(env, &source) {
            let (table, out, bits) = (env.buffer(&[a.addr()]), env.buffer(&[0u32; ITEMS]), a.addr().to_ne_bytes());
            env.run(kernel_of(program), &[Pointer(a), Mem(table), Bytes(&bits), Mem(out)], &[ITEMS], &[]);
            assert_eq!(env.read::<u32>(out), [2; ITEMS], "{way}, {build}");
        }
    }
}

#[test]
fn an_argument_may_point_at_a_program_s_variable() {
    also_as_variants!();
    let source = "global uint cells[256];
    kernel void address(global ulong *out) { *out = (ulong)cells; }
    kernel void k(global uint *a) {
        size_t i = get_global_id(0);
        a[i] = 1, cells[i] = 2, a[i] += 10 * a[i];
    }
    kernel void copy(global uint *out) { out[get_global_id(0)] = cells[get_global_id(0)]; }";
    let env = Env::new();
    for (way, program) in builds(env, source) {
        let named = |name: &std::ffi::CStr| make!(clCreateKernel(program, name.as_ptr()));
        let (address, out) = (env.buffer(&[0usize]), env.buffer(&[0u32; ITEMS]));
        env.run(named(c"address"), &[Mem(address)], &[1], &[]);
        env.run(named(c"k"), &[Pointer(env.read::<usize>(address)[0] as Handle)], &[ITEMS], &[]);
        env.run(named(c"copy"), &[Mem(out)], &[ITEMS], &[]);
        assert_eq!(env.read::<u32>(out), [22; ITEMS], "{way}");
    }
}

#[test]
fn words_are_written_through_pointers_of_other_types() {
    also_as_variants!();
    let halves = |i: usize, input: &[u32]| input[16 * i + 2] & 0xffff | input[16 * i + 3] << 16;
    for (space, words) in [("private", "own"), ("local", "cells + 4 * me"), ("global", "out + 256 + i")] {
        let start = format!("uint own[16]; local uint cells[256]; {space} uint *w = {words};");
        let count = if space == "global" { 2 } else { 8 };
        let body = format!(
            "{start} w[0] = 0;
            for (uint j = 0; j < {count} + zero; j++) (({space} ushort *)w)[j] = in[16 * i + 2 + j];
            out[i] = w[0];"
        );
        check("", &body, halves);
        check("", &format!("{start} w[zero] = 5; *({space} float *)w = 1; out[i] = w[zero];"), |_, _| 1f32.to_bits());
    }
    let body = "uint w[16];
        for (int j = 0; j < 16; j++) w[j] = in[16 * i + j];
        uint before = w[zero + 2];
        ((ulong *)w)[zero + 1] ^= 0x3636363636363636ul;
        out[i] = w[zero + 2] ^ before;";
    check("", body, |_, _| 0x3636_3636);
}

#[test]
fn an_array_of_bytes_is_read_as_vectors() {
    also_as_variants!();
    let body = "uchar odd[3], bytes[128]; local uchar first, shared[128];
        for (uint j = 0; j < 128; j++) bytes[j] = odd[(j + zero) % 3] = j + i;
        shared[me] = me, shared[64 + me] = 64 + me, first = odd[zero] & 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        out[i] = ((uint4 *)bytes)[in[i] % 8].y + ((local uint4 *)shared)[me % 8].x + first;";
    let word = |start: usize| u32::from_le_bytes([0, 1, 2, 3].map(|byte| (start + byte) as u8));
    check("", body, |i, input| word(i + input[i] as usize % 8 * 16 + 4).wrapping_add(word(i % 8 * 16)));
}
