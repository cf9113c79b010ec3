//! cl_intel_subgroups and its kin, in sources.

use crate::groups::sub_group_sizes;
use crate::images::{image, pixels};
use crate::support::{Arg::*, *};

const ITEMS: usize = 64;

fn kernel(env: Env, size: usize, parameters: &str, body: &str) -> Handle {
    let source = format!(
        "__attribute__((intel_reqd_sub_group_size({size}))) kernel void k({parameters}) {{
            uint id = get_global_id(0), first = id - get_sub_group_local_id();
            {body}
        }}"
    );
    // Only the extension brings Khronos's sub-group functions to OpenCL C 1.2, and a GPU lists it on request.
    kernel_of(env.build(source, "-cl-std=CL3.0"))
}

/// `model` gets all the values, a work-item's place among them, and the size of a sub-group.
fn check(expression: &str, model: impl Fn(&[u32], usize, usize) -> u32) {
    let (env, values) = (Env::new(), Vec::from_iter((0..4 * ITEMS as u32).map(|i| (i * 37 % 101) * 0x0102_0305)));
    for size in sub_group_sizes(env) {
        let body = format!("uint x = in[id]; out[id] = {expression};");
        let (kernel, out) =
            (kernel(env, size, "global uint *out, global const uint *in", &body), env.buffer(&[0u32; ITEMS]));
        env.run(kernel, &[Mem(out), Mem(env.buffer(&values))], &[ITEMS], &[ITEMS]);
        let expected: Vec<_> = (0..ITEMS).map(|at| model(&values, at, size)).collect();
        assert_eq!(env.read::<u32>(out), expected, "{expression}, in sub-groups of {size}");
    }
}

#[test]
fn shuffles_take_vectors_and_go_on_in_a_second_value() {
    check("as_uint(intel_sub_group_shuffle(as_char4(x), x % 8))", |all, at, size| {
        all[at - at % size + all[at] as usize % 8]
    });
    check("intel_sub_group_shuffle_xor((double)x, 5)", |all, at, _| all[at ^ 5]);
    check("as_uint(intel_sub_group_shuffle_down(as_short2(x), as_short2(~x), 3))", |all, at, size| {
        if at % size + 3 < size { all[at + 3] } else { !all[at + 3 - size] }
    });
    check("intel_sub_group_shuffle_up((uint3)(0, 0, ~x), (uint3)(0, 0, x), 3).z", |all, at, size| {
        if at % size >= 3 { all[at - 3] } else { !all[at + size - 3] }
    });
}

#[test]
fn narrow_integers_are_broadcast_and_scanned() {
    check("intel_sub_group_broadcast((ushort)x, 2)", |all, at, size| all[at - at % size + 2] & 0xffff);
    check("intel_sub_group_reduce_min((char)x)", |all, at, size| {
        all[at - at % size..][..size].iter().map(|&x| x as i8).min().unwrap() as u32
    });
    check("intel_sub_group_scan_exclusive_add((uchar)x)", |all, at, size| {
        all[at - at % size..at].iter().map(|x| x & 255).sum::<u32>() & 255
    });
}

#[test]
fn a_block_of_a_buffer_is_striped_over_the_lanes() {
    check("intel_sub_group_block_read2(in + first).y", |all, at, size| all[at + size]);
    check("intel_sub_group_block_read_uc16((global const uchar *)in).sf", |all, at, size| {
        bytemuck::cast_slice::<_, u8>(all)[15 * size + at % size].into()
    });
    check("intel_sub_group_block_read_ul((global const ulong *)in) >> 32", |all, at, size| all[at % size * 2 + 1]);
    let env = Env::new();
    for size in sub_group_sizes(env) {
        let (body, out) = (
            "intel_sub_group_block_write_us2(p + 2 * first, (ushort2)(id, 1000 + id));",
            env.buffer(&[0u16; 2 * ITEMS]),
        );
        env.run(kernel(env, size, "global ushort *p", body), &[Mem(out)], &[ITEMS], &[ITEMS]);
        let expected = (0..2 * ITEMS).map(|at| (at / (2 * size) * size + at % size + at / size % 2 * 1000) as u16);
        assert_eq!(env.read::<u16>(out), Vec::from_iter(expected));
    }
}

#[test]
fn a_block_of_an_image_is_bytes_that_stop_at_its_edges() {
    let (env, [width, height]) = (Env::new(), [6, 3]);
    let (values, size) =
        (Vec::from_iter((0..width * height).map(|i| 0x0403_0201 + 0x0404_0404 * i as u32)), [width, height, 1]);
    let picture = || image(env, [CL_RGBA, CL_UNORM_INT8], CL_MEM_OBJECT_IMAGE2D, size, &values);
    let byte = |x: isize, y: isize| {
        let pixel = y.clamp(0, 2) * 6 + x.div_euclid(4).clamp(0, 5);
        values[pixel as usize].to_le_bytes()[x.rem_euclid(4) as usize]
    };
    let parameters = "global uint4 *out, read_only image2d_t from, write_only image2d_t to, int x";
    let body = "out[id] = intel_sub_group_block_read4(from, (int2)(x, -1));
        intel_sub_group_block_write_us2(to, (int2)(12, 2), (ushort2)id);";
    for x in [-4, 3] {
        let (out, target) = (env.buffer(&[0u32; 32]), picture());
        env.run(kernel(env, 8, parameters, body), &[Mem(out), Mem(picture()), Mem(target), Int(x as i32)], &[8], &[8]);
        let expected = (0..128).map(|at| byte(x + at / 16 * 4 + at % 4, at / 4 % 4 - 1));
        assert_eq!(env.read::<u8>(out), Vec::from_iter(expected), "from {x}");
        assert_eq!(pixels::<u32>(env, target, size), [&values[..15], &[0x1_0000, 0x3_0002, 0x5_0004]].concat());
    }
}

#[test]
fn a_kernel_that_uses_them_and_requires_no_size_gets_eight_lanes() {
    let (env, mut size) = (Env::new(), 0usize);
    let kernel = env.kernel(
        "__attribute__((reqd_work_group_size(8, 4, 1))) kernel void k(global uint *p) {
            p[get_local_id(1) * 8 + get_local_id(0)] = intel_sub_group_shuffle((uint)get_local_id(1), 0);
        }",
    );
    let rows = env.buffer(&[9u32; 32]);
    env.run(kernel, &[Mem(rows)], &[8, 4], &[8, 4]);
    assert!(env.read::<u32>(rows).into_iter().eq((0..32).map(|at| at / 8)));
    let name = CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE;
    ok!(clGetKernelSubGroupInfo(kernel, env.device, name, 16, from(&[8usize, 4]), 8, into(&mut size), null_mut()));
    assert_eq!(size, 8);
}

#[test]
fn they_are_declared_in_every_version_and_a_program_may_have_its_own() {
    let env = Env::new();
    for standard in ["CL1.1", "CL1.2", "CL2.0", "CL3.0", "CLC++"] {
        let source = "kernel void k(global uint *p) { *p = intel_sub_group_shuffle(popcnt(*p), 0) + T; }";
        let program = env.build(source, &format!("-cl-std={standard} -Werror -DT=1 -DN=2 -DV"));
        assert_eq!(env.apply(program, &[7u32]), [4], "{standard}");
    }
    let own = "uint intel_sub_group_shuffle(uint x, uint lane) { return x + lane; }
        kernel void k(global uint *p) { *p = intel_sub_group_shuffle(*p, 5); }";
    assert_eq!(env.apply(env.build(own, ""), &[7u32]), [12]);
}
