//! Checks of the optional parts of OpenCL C.

use super::core::{COUNT, ramp};
use super::{Bench, Check, same};
use crate::cl::*;
use crate::client::Argument::Buffer;
use crate::client::{Handle, NONE, Object, call, make};
use anyhow::Result;

pub const CHECKS: &[Check] = &[
    Check::of("half precision", &["cl_khr_fp16"], halves),
    Check::of("atomics on floats", &["cl_ext_float_atomics"], float_atomics),
    Check::of("bit fields and dot products", &["cl_khr_extended_bit_ops", "cl_khr_integer_dot_product"], bits),
    Check::of("the kernel clock", &["cl_khr_kernel_clock"], clock),
    Check::of("sub-groups and work-group functions", SUB_GROUPS, sub_groups),
    Check::of("sub-groups of a required size", &["cl_intel_required_subgroup_size"], sized_sub_groups),
    Check::of("Intel's sub-group functions", INTEL_SUB_GROUPS, intel_sub_groups),
    Check::of("images", &["cl_khr_3d_image_writes", "cl_khr_depth_images", "cl_khr_srgb_image_writes"], images),
    Check::of("the planes of a buffer's image", &["cl_khr_image2d_from_buffer", "cl_amd_planar_yuv"], planes),
];

const INTEL_SUB_GROUPS: &[&str] = &[
    "cl_intel_subgroups",
    "cl_intel_subgroups_char",
    "cl_intel_subgroups_short",
    "cl_intel_subgroups_long",
    "cl_intel_spirv_subgroups",
];

const SUB_GROUPS: &[&str] = &[
    "cl_khr_subgroups",
    "cl_khr_subgroup_ballot",
    "cl_khr_subgroup_clustered_reduce",
    "cl_khr_subgroup_extended_types",
    "cl_khr_subgroup_non_uniform_arithmetic",
    "cl_khr_subgroup_non_uniform_vote",
    "cl_khr_subgroup_rotate",
    "cl_khr_subgroup_shuffle",
    "cl_khr_subgroup_shuffle_relative",
];

fn halves(bench: &Bench) -> Result<()> {
    let source = "#pragma OPENCL EXTENSION cl_khr_fp16 : enable
    kernel void run(global uint *p) { p += get_global_id(0); *p = fmax(ldexp((half)*p, 1), (half)7) + (half)1; }";
    same(bench.transform(source, &ramp())?, ramp().into_iter().map(|x| (2 * x).max(7) + 1))
}

fn float_atomics(bench: &Bench) -> Result<()> {
    let source = "kernel void run(global atomic_float *p) { atomic_fetch_add(p, 0.5f); }";
    same(bench.transform(source, &[0f32])?, [COUNT as f32 / 2.0])
}

fn bits(bench: &Bench) -> Result<()> {
    let source = "kernel void run(global uint *p) {
        p += get_global_id(0);
        *p = bitfield_extract_unsigned(bit_reverse(*p), 28, 4) + dot_4x8packed_uu_uint(*p, 0x0302);
    }";
    same(
        bench.transform(source, &ramp())?,
        ramp().into_iter().map(|x| (x.reverse_bits() >> 28) + 2 * (x & 255) + 3 * (x >> 8)),
    )
}

fn clock(bench: &Bench) -> Result<()> {
    let source = "kernel void run(global uint *p) {
        ulong first = clock_read_device();
        for (int tries = 0; tries < 1000000 && clock_read_device() == first;) tries++;
        p[get_global_id(0)] = clock_read_device() > first;
    }";
    same(bench.transform(source, &ramp())?, [1; COUNT])
}

/// Every sub-group has a multiple of four lanes.
fn sub_groups(bench: &Bench) -> Result<()> {
    let source = "kernel void run(global uint *p) {
        p += get_global_id(0);
        uint x = *p, lane = get_sub_group_local_id();
        uint none = sub_group_ballot_exclusive_scan(sub_group_ballot(1)) - sub_group_scan_exclusive_add((uchar)1);
        if (lane & 1) none += sub_group_non_uniform_scan_inclusive_add(2) - lane - 1 + sub_group_non_uniform_any(!lane);
        none += (sub_group_shuffle_xor(x, 1) ^ x ^ 1) + (sub_group_clustered_rotate(x, 2, 4) ^ x ^ 2);
        uint before = sub_group_shuffle_up(x, 1);
        *p = none + (lane ? x - before : 1) + sub_group_clustered_reduce_max(x, 4) + work_group_reduce_min(x);
    }";
    same(bench.transform(source, &ramp())?, ramp().into_iter().map(|x| 1 + (x | 3) + (x & !63)))
}

fn sized_sub_groups(bench: &Bench) -> Result<()> {
    [8, 16, 32].into_iter().try_for_each(|size| {
        let source = format!(
            "__attribute__((intel_reqd_sub_group_size({size})))
            kernel void run(global uint *p) {{ p += get_global_id(0); *p = sub_group_reduce_max(*p); }}"
        );
        same(bench.transform(&source, &ramp())?, ramp().into_iter().map(|x| x | (size - 1)))
    })
}

fn intel_sub_groups(bench: &Bench) -> Result<()> {
    let source = "kernel void run(global uint *p) {
        p += get_global_id(0) - get_sub_group_local_id();
        uint x = intel_sub_group_block_read(p);
        intel_sub_group_block_write(p, intel_sub_group_shuffle_xor(x, 1) + intel_sub_group_reduce_max((uchar)(x % 8)));
    }";
    same(bench.transform(source, &ramp())?, ramp().into_iter().map(|x| (x ^ 1) + 7))
}

fn image(
    bench: &Bench,
    format: [cl_uint; 2],
    kind: cl_uint,
    [width, height, depth]: [usize; 3],
    parent: Option<&Object>,
) -> Result<Object> {
    let description = [kind as usize, width, height, depth, 0, 0, 0, 0, parent.map_or(0, |parent| parent.raw as usize)];
    make!(clCreateImage(bench.context.object.raw, CL_MEM_READ_WRITE, &format, &description, NONE), "clReleaseMemObject")
}

fn images(bench: &Bench) -> Result<()> {
    let source = b"kernel void run(global uint *p, read_write image3d_t volume, read_write image2d_depth_t depths) {
        int i = get_global_id(0);
        int4 at = (int4)(i % 16, i / 16 % 8, i / 128, 0);
        write_imagef(volume, at, (float4)(i % 4 / 3.0f));
        write_imagef(depths, (int2)(i % 32, i / 32), i);
        atomic_work_item_fence(CLK_IMAGE_MEM_FENCE, memory_order_acq_rel, memory_scope_work_item);
        p[i] = rint(3 * read_imagef(volume, at).y) + read_imagef(depths, (int2)(i % 32, i / 32));
    }";
    let volume = image(bench, [CL_sRGBA, CL_UNORM_INT8], CL_MEM_OBJECT_IMAGE3D, [16, 8, 8], None)?;
    let depths = image(bench, [CL_DEPTH, CL_FLOAT], CL_MEM_OBJECT_IMAGE2D, [32, 32, 0], None)?;
    let (program, buffer) = (bench.context.build(source, "-cl-std=CL3.0")?, bench.context.buffer(&ramp())?);
    bench.queue.launch(&program, &[Buffer(&buffer), Buffer(&volume), Buffer(&depths)], [0, COUNT, 0])?;
    same(bench.queue.read(&buffer, COUNT)?, ramp().into_iter().map(|i| i % 4 + i))
}

fn planes(bench: &Bench) -> Result<()> {
    let source = b"kernel void run(global float *p, read_only image2d_t uv) {
        const sampler_t blend = CLK_FILTER_LINEAR | CLK_ADDRESS_CLAMP_TO_EDGE;
        *p = rint(255 * read_imagef(uv, blend, (float2)(1, 0.5f)).y);
    }";
    let (context, bytes) = (&bench.context, bench.context.buffer(&[0u8, 0, 0, 0, 0, 0, 0, 0, 1, 20, 3, 40])?);
    let frame = image(bench, [CL_R, CL_UNORM_INT8], CL_MEM_OBJECT_IMAGE2D, [4, 3, 0], Some(&bytes))?;
    let plane =
        make!(clGetPlaneFromImageAMD(context.object.raw, frame.raw, CL_YUV_IMAGE_UV_PLANE_AMD), "clReleaseMemObject")?;
    let out = context.buffer(&[0f32])?;
    bench.queue.launch(&context.build(source, "")?, &[Buffer(&out), Buffer(&plane)], [0, 1, 0])?;
    same(bench.queue.read(&out, 1)?, [30f32])
}
