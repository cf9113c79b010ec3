//! The language extensions: AMD's media operations and aliases, and C++ for OpenCL.

use crate::support::{Arg::*, *};

fn bytes(word: u32) -> [u32; 4] {
    word.to_le_bytes().map(u32::from)
}

fn sad(a: u32, b: u32, is_masked: bool) -> u32 {
    bytes(a).into_iter().zip(bytes(b)).filter(|&(_, b)| !is_masked || b != 0).map(|(a, b)| a.abs_diff(b)).sum()
}

/// Both halves of `amd_qsad(a:c, b, c:a)`, folded into a word.
fn quad(a: u32, b: u32, c: u32, is_masked: bool) -> u32 {
    let (window, sums) = (u64::from(a) << 32 | u64::from(c), u64::from(c) << 32 | u64::from(a));
    let field = |k: u32| {
        u64::from((sad((window >> (8 * k)) as u32, b, is_masked) as u16).wrapping_add((sums >> (16 * k)) as u16))
            << (16 * k)
    };
    let all: u64 = (0..4).map(field).sum();
    (all ^ all >> 32) as u32
}

fn median<T: Ord + Copy>(mut three: [T; 3]) -> T {
    three.sort_unstable();
    three[1]
}

#[test]
fn media_operations_agree_with_their_definitions() {
    check(&[
        ("amd_bitalign(a, b, c)", |a, b, c| ((u64::from(a) << 32 | u64::from(b)) >> (c & 31)) as u32),
        ("amd_bitalign((uint2)(0, a), (uint2)(0, b), 8).y", |a, b, _| a << 24 | b >> 8),
        ("amd_bytealign(a, b, c)", |a, b, c| ((u64::from(a) << 32 | u64::from(b)) >> (8 * (c & 3))) as u32),
        ("amd_lerp(a, b, c)", |a, b, c| {
            (0..4).map(|i| (bytes(a)[i] + bytes(b)[i] + (bytes(c)[i] & 1)) >> 1 << (8 * i)).sum()
        }),
        ("amd_sad(a, b, c)", |a, b, c| c.wrapping_add(sad(a, b, false))),
        ("amd_sadhi(a, b, c)", |a, b, c| c.wrapping_add(sad(a, b, false) << 16)),
        ("amd_sad4((uint4)(a, b, c, 0), (uint4)(b, c, a, a), 5u)", |a, b, c| {
            5 + sad(a, b, false) + sad(b, c, false) + sad(c, a, false) + sad(0, a, false)
        }),
        ("amd_msad((uint3)a, (uint3)b, (uint3)c).z", |a, b, c| c.wrapping_add(sad(a, b, true))),
        ("amd_sadw(a, b, c)", |a, b, c| {
            c.wrapping_add((a & 0xffff).abs_diff(b & 0xffff) + (a >> 16).abs_diff(b >> 16))
        }),
        ("amd_sadd(a, b, c)", |a, b, c| c.wrapping_add(a.abs_diff(b))),
        ("amd_bfm(a, b)", |a, b, _| ((1u32 << (a & 31)) - 1) << (b & 31)),
        ("amd_bfe(a, b, c)", |a, b, c| a >> (b & 31) & ((1 << (c & 31)) - 1)),
        ("amd_bfe((int)a, b, c)", |a, b, c| {
            if c & 31 == 0 { 0 } else { ((a as i32 >> (b & 31)) << (32 - (c & 31)) >> (32 - (c & 31))) as u32 }
        }),
        ("amd_min3(a, b, c)", |a, b, c| a.min(b).min(c)),
        ("amd_max3((int16)a, (int16)b, (int16)c).sf", |a, b, c| (a as i32).max(b as i32).max(c as i32) as u32),
        ("amd_median3(a, b, c)", |a, b, c| median([a, b, c])),
        ("amd_median3((int)a, (int)b, (int)c)", |a, b, c| median([a, b, c].map(u32::cast_signed)) as u32),
        ("amd_median3(amd_unpack0(a), amd_unpack1(b), amd_unpack3(c))", |a, b, c| {
            median([bytes(a)[0], bytes(b)[1], bytes(c)[3]])
        }),
        ("amd_pack((float4)(amd_unpack3(a), amd_unpack2(a), amd_unpack1(a), amd_unpack0(a)))", |a, _, _| {
            a.swap_bytes()
        }),
        ("popcnt(a) + popcnt((uchar4)b).w", |a, b, _| a.count_ones() + (b as u8).count_ones()),
    ]);
}

#[test]
fn quad_sums_of_differences_agree_with_their_definitions() {
    check(&[
        ("fold(amd_qsad(upsample(a, c), b, upsample(c, a)))", |a, b, c| quad(a, b, c, false)),
        ("fold(amd_mqsad(upsample(a, c), b, upsample(c, a)))", |a, b, c| quad(a, b, c, true)),
    ]);
}

type Model = fn(u32, u32, u32) -> u32;

/// Holds expressions over the words `a`, `b` and `c` against their models.
fn check(operations: &[(&str, Model)]) {
    let count = operations.len();
    let env = Env::new();
    let special = [0, 1, 31, 32, 0xf0, 0xff00_ff00, 0x8000_0000, u32::MAX];
    let value =
        |n: u32| special.get(n as usize % 20).copied().unwrap_or(n.wrapping_mul(0x9e37_79b9).rotate_left(n % 32));
    let inputs: Vec<[u32; 3]> = (0..512).map(|i| [value(i), value(i * 7 / 3), value(i * 13 / 11)]).collect();
    let statements: String = operations.iter().map(|(call, _)| format!("*out++ = {call};\n")).collect();
    let kernel = env.kernel(&format!(
        "uint fold(ulong x) {{ return x ^ x >> 32; }}
        kernel void k(global uint *in, global uint *out) {{
            uint i = get_global_id(0), a = in[3 * i], b = in[3 * i + 1], c = in[3 * i + 2];
            out += {count} * i;
            {statements}
        }}"
    ));
    let out = env.buffer(&vec![0u32; count * 512]);
    env.run(kernel, &[Mem(env.buffer(&inputs)), Mem(out)], &[512], &[]);
    let results = env.read::<u32>(out);
    let wrong = operations.iter().enumerate().filter_map(|(index, (call, model))| {
        let case = inputs.iter().zip(results.chunks(count)).find(|&(&[a, b, c], got)| got[index] != model(a, b, c));
        case.map(|(&[a, b, c], got)| {
            format!("{call} of {a:#x}, {b:#x}, {c:#x} is {:#x}, not {:#x}", got[index], model(a, b, c))
        })
    });
    assert_eq!(wrong.collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn a_program_may_have_its_own_popcnt() {
    let env = Env::new();
    let source = "uint popcnt(uint x) { return 100 + popcount(x); } kernel void k(global uint *p) { *p = popcnt(*p); }";
    assert_eq!(env.apply(env.build(source, ""), &[7u32]), [103]);
}

#[test]
fn the_atomic_functions_of_opencl_1_1_take_longs_too() {
    let source = "kernel void k(global ulong *p) {
        local long own;
        own = -1;
        atomic_max(&own, 1L << 40);
        p[5] = own;
        atomic_add(p, 1u);
        atomic_inc(p + 1);
        p[4] = atomic_cmpxchg((volatile global unsigned long *)p + 2, 1UL << 33, 3UL << 33);
        atomic_add((global uint *)(p + 3), 1);
    }";
    let (env, full) = (Env::new(), u64::from(u32::MAX));
    for standard in ["", "-cl-std=CL3.0", "-cl-std=CLC++2021"] {
        let found = env.apply(env.build(source, standard), &[[full, full, 1 << 33, full, 0, 0]]);
        assert_eq!(found, [[1 << 32, 1 << 32, 3 << 33, 0, 1 << 33, 1 << 40]], "{standard}");
    }
}

#[test]
fn cxx_has_classes_templates_generic_pointers_and_constructed_variables() {
    let env = Env::new();
    let source = "template <typename T> struct Sum {
        T total;
        Sum(T start) : total(start + get_work_dim()) {}
        ~Sum() { total = 0; }
        Sum &operator+=(T x) { total += x; return *this; }
    };
    Sum<uint> everything(40);
    __attribute__((noinline)) uint space_of(uint *p) { return !!to_global(p) + 2 * !!to_local(p) + 4 * !!to_private(p); }
    kernel void k(global uint *p) {
        local uint shared;
        uint own = 0, large[1000];
        auto twice = [](uint x) { return 2 * x; };
        if (get_global_id(0)) return;
        p[0] = (everything += twice(p[0])).total;
        p[1] = __OPENCL_CPP_VERSION__;
        p[2] = space_of(p) + 10 * space_of(&shared) + 100 * space_of(&own) + 1000 * space_of(large + 999);
    }";
    assert_eq!(one!(u32, clGetDeviceInfo(env.device, CL_DEVICE_CXX_FOR_OPENCL_NUMERIC_VERSION_EXT)), version(1, 0, 0));
    let program = env.build(source, "-cl-std=CLC++");
    assert_eq!(text!(clGetProgramInfo(program, CL_PROGRAM_KERNEL_NAMES)), "k");
    assert_eq!([1u32, 2].map(|x| env.apply(program, &[x, 0, 0])), [[43, 100, 4421], [47, 100, 4421]]);
    let reloaded = env.try_build(with_binary(env, &binary_of(program)).unwrap(), "").unwrap();
    assert_eq!(env.apply(reloaded, &[1u32, 0, 0])[0], 43);
}

#[test]
fn halves_are_computed_converted_and_rounded() {
    let source = "#pragma OPENCL EXTENSION cl_khr_fp16 : enable
    kernel void k(global float *p) {
        half x = p[0];
        half4 v = sqrt((half4)(4, 9, 2, x));
        float results[] = {v.y + v.z, convert_half_rtp(2049), convert_half_rtz(-2051.0), convert_uchar_sat(x * x), nextafter(x, (half)0),
                           fma(x, x, (half)-1000), isnormal((half2)(0x1p-15f, x)).y, ldexp(x, -29), frexp(x, (global int *)p)};
        for (int i = 0; i < 9; i++) p[i] = results[i];
    }";
    let (env, tiny) = (Env::new(), 2f32.powi(-24));
    let buffer = env.buffer(&[32f32; 9]);
    env.run(env.kernel(source), &[Arg::Mem(buffer)], &[1], &[]);
    assert_eq!(env.read::<f32>(buffer), [4.414_062_5, 2050.0, -2050.0, 255.0, 31.984_375, 24.0, -1.0, tiny, 0.5]);
}

#[test]
fn a_program_s_variables_outlive_a_launch_and_generic_pointers_know_their_space() {
    let source = "global int total = 5, *global where = &total;
    int space_of(int *p) { return (to_global(p) ? 1 : 0) + (to_local(p) ? 2 : 0) + (to_private(p) ? 4 : 0); }
    kernel void other(global int *p) { *where += 2; }
    kernel void k(global int *p) {
        local int shared;
        int own;
        p[0] = total * 1000 + space_of(p) * 100 + space_of(&shared) * 10 + space_of(&own);
    }";
    let env = Env::new();
    let program = env.build(source, "-cl-std=CL3.0");
    env.run(make!(clCreateKernel(program, c"other".as_ptr())), &[Arg::Mem(null_mut())], &[1], &[]);
    assert_eq!(env.apply(program, &[0]), [7124]);
    assert_eq!(
        one!(usize, clGetProgramBuildInfo(program, env.device, CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE)),
        12
    );
}

#[test]
fn nan_saturates_to_zero_and_tiny_values_round_away_from_it() {
    let source = "kernel void k(global long *p) {
        float nan = as_float((int)p[0]), tiny = as_float((int)p[1]);
        p[0] = convert_uchar_sat(nan) | convert_int2_sat_rte((float2)nan).y | convert_long_sat((double)nan);
        vstore_half2_rtp((float2)(tiny, -tiny), 2, (global half *)p);
        vstore_half2_rtn((double2)(tiny, -tiny), 3, (global half *)p);
    }";
    let env = Env::new();
    let buffer = env.buffer(&[u64::from(f32::NAN.to_bits()), 1e-30f32.to_bits().into()]);
    env.run(env.kernel(source), &[Arg::Mem(buffer)], &[1], &[]);
    assert_eq!(env.read::<u16>(buffer), [0, 0, 0, 0, 1, 0x8000, 0, 0x8001]);
}

#[test]
fn a_built_in_s_store_of_halves_is_seen_by_a_plain_load() {
    let source = "#pragma OPENCL EXTENSION cl_khr_fp16 : enable
    kernel void k(global half *p, uint at) {
        half own[64] = {0};
        vstore3(vload3(0, p), at, own);
        vstore_half_rtp(4.f, 3 * at + 3, own);
        for (int i = 0; i < 4; i++) p[4 + i] = own[3 * at + i];
    }";
    let env = Env::new();
    let buffer = env.buffer(&[0x3c00u16, 0x4000, 0x4200, 0, 0, 0, 0, 0]);
    env.run(env.kernel(source), &[Mem(buffer), Int(5)], &[1], &[]);
    assert_eq!(env.read::<u16>(buffer)[4..], [0x3c00, 0x4000, 0x4200, 0x4400]);
}

#[test]
fn subnormals_are_flushed_only_on_request() {
    let (env, source) = (Env::new(), "kernel void k(global float2 *p) { p->x += p->y; }");
    let sum = |options| env.apply(env.build(source, options), &[[3u32, 4]])[0][0];
    assert_eq!(["-cl-denorms-are-zero", ""].map(sum), [0, 7]);
}

#[test]
fn an_undefined_component_leaves_its_neighbours_alone() {
    let source = "kernel void k(global char3 *p) { p += get_global_id(0); *(global char2 *)p = p->hi; }";
    let env = Env::new();
    let pixels: Vec<_> = (0..4096).map(|at| [0, 0, (at % 100 + 1) as u8, 0]).collect();
    assert!(env.apply(env.build(source, ""), &pixels).iter().zip(&pixels).all(|(new, old)| new[0] == old[2]));
}

#[test]
fn every_byte_and_short_converts_to_its_float() {
    let source = "kernel void k(global float8 *p) {
        uint x = get_global_id(0) * 0x01010101u ^ 0x80ff0100u;
        p[get_global_id(0)] = (float8)(convert_float4(as_uchar4(x)), convert_float2(as_short2(x)), (char)x, (ushort)x);
    }";
    let env = Env::new();
    let model = |id: u32| {
        let x = (id * 0x01010101) ^ 0x80ff0100;
        let [a, b, c, d] = x.to_le_bytes().map(f32::from);
        [a, b, c, d, (x as i16).into(), ((x >> 16) as i16).into(), (x as i8).into(), (x as u16).into()]
    };
    assert_eq!(env.apply(env.build(source, ""), &[[0f32; 8]; 256]), (0..256).map(model).collect::<Vec<_>>());
}

#[test]
fn a_small_private_array_is_sorted_through_variable_indices() {
    let source = "kernel void k(global ushort8 *p) {
        global ushort *own = (global ushort *)(p + get_global_id(0));
        ushort sorted[8];
        for (int count = 0; count < 8; count++) {
            int at = count;
            for (; at > 0 && sorted[at - 1] > own[count]; at--) sorted[at] = sorted[at - 1];
            sorted[at] = own[count];
        }
        for (int at = 0; at < 8; at++) own[at] = sorted[(at + sorted[0]) % 8];
    }";
    let env = Env::new();
    let rows: Vec<[u16; 8]> =
        (0..64).map(|row| std::array::from_fn(|at| (row * 37 + at * at * 101) as u16 % 251)).collect();
    let model = |mut row: [u16; 8]| {
        row.sort_unstable();
        std::array::from_fn(|at| row[(at + usize::from(row[0])) % 8])
    };
    assert_eq!(env.apply(env.build(source, ""), &rows), rows.iter().copied().map(model).collect::<Vec<[_; 8]>>());
}

#[test]
fn three_halves_round_to_the_nearest_integers() {
    let source = "#pragma OPENCL EXTENSION cl_khr_fp16 : enable
    kernel void k(global int4 *p) { vstore3(convert_int3_rte(vload3(0, (global half *)p)), 0, (global int *)p); }";
    let env = Env::new();
    // 1.5, -2.75 and 0.75.
    assert_eq!(env.apply(env.build(source, ""), &[[0xc180_3e00u32 as i32, 0x3a00, 0, 0]]), [[2, -3, 1, 0]]);
}
