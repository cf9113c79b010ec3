//! A module does what its source does.

use super::{build, by_translator, try_program};
use crate::extensions::*;
use crate::support::{Arg::*, *};

const ITEMS: usize = 128;

/// Runs a kernel's body over `p`, which it may read and write at `i`, from source and from each module.
fn agrees(declarations: &str, body: &str) {
    let source = format!(
        "{declarations}
        kernel void k(global uint *p, local uint *shared, int seven) {{
            uint i = get_global_id(0), x = p[i];
            {body}
        }}"
    );
    let env = Env::new();
    let run = |program| {
        let buffer = env.buffer(&ramp(ITEMS));
        env.run(kernel_of(program), &[Mem(buffer), Local(4 * ITEMS), Int(7)], &[ITEMS], &[ITEMS / 2]);
        env.read::<u32>(buffer)
    };
    let expected = run(env.build(&source, "-cl-std=CL2.0"));
    assert_ne!(expected, ramp(ITEMS));
    for module in modules!(&source) {
        assert_eq!(run(build(env, &module)), expected);
    }
}

#[test]
fn control_flow_arrays_and_constants() {
    agrees(
        "constant uint table[4] = {3, 1, 4, 1};
        __attribute__((noinline)) uint odd(uint *total, uint x) { *total += x; return x & 1; }",
        "uint own[5] = {0}, total = 0;
        for (int n = 0; n < seven + x % 3; n++) {
            if (odd(&total, n + x)) continue;
            switch (n % 3) { case 0: own[n % 5] += table[x % 4]; break; case 1: total ^= n; default: total *= 3; }
        }
        p[i] = total + own[x % 5];",
    );
}

#[test]
fn vectors_conversions_and_the_standard_set() {
    agrees(
        "",
        "float4 v = (float4)(x, seven, -2.5f, x * 0.25f), whole;
        v = fma(v.wzyx, fract(v, &whole), floor(v)) + whole + fmax(v, 3.0f);
        uchar4 bytes = convert_uchar4_sat_rte(v) + as_uchar4(rotate(x, 9u));
        int4 picked = select((int4)1, abs(convert_int4(v)) > 9, isgreater(v, 20));
        p[i] = as_uint(bytes) + clz(x) + mul_hi(x, ~0u) + picked.x + picked.w + (uint)ldexp((double)x, 3);",
    );
}

#[test]
fn barriers_atomics_and_group_functions() {
    agrees(
        "",
        "local uint count;
        uint me = get_local_id(0);
        if (me == 0) count = 0;
        shared[me] = x * seven;
        barrier(CLK_LOCAL_MEM_FENCE);
        atomic_add(&count, x);
        barrier(CLK_LOCAL_MEM_FENCE);
        p[i] = shared[get_local_size(0) - 1 - me] + count + work_group_scan_inclusive_add(x) + get_group_id(0);",
    );
}

#[test]
fn images_and_samplers() {
    let source = "kernel void k(global float *p, read_only image2d_t image) {
        const sampler_t blend = CLK_FILTER_LINEAR | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_NORMALIZED_COORDS_FALSE;
        *p = read_imagef(image, blend, (float2)(1, 0.5f)).x + get_image_width(image);
    }";
    let env = Env::new();
    let (format, description) = ([CL_R, CL_FLOAT], [CL_MEM_OBJECT_IMAGE2D as usize, 2, 1, 0, 0, 0, 0, 0, 0]);
    let (format, description) = (from(&format).cast(), from(&description).cast());
    let image = make!(clCreateImage(env.context, CL_MEM_COPY_HOST_PTR, format, description, from(&[10f32, 20.0])));
    for module in modules!(source) {
        let out = env.buffer(&[0f32]);
        env.run(kernel_of(build(env, &module)), &[Mem(out), Mem(image)], &[1], &[]);
        assert_eq!(env.read::<f32>(out), [17.0]);
    }
}

#[test]
fn a_program_keeps_its_module_and_has_a_binary() {
    let (env, [module, _]) = (Env::new(), modules!(ADD_ONE));
    let program = make!(clCreateProgramWithILKHR(env.context, module.as_ptr(), module.len()));
    assert_eq!(module, ask!(clGetProgramInfo(program, CL_PROGRAM_IL)) as Vec<u8>);
    assert_eq!(text!(clGetProgramInfo(program, CL_PROGRAM_SOURCE)), "");
    let reloaded = with_binary(env, &binary_of(build(env, &module))).unwrap();
    assert_eq!(env.apply(env.try_build(reloaded, "").unwrap(), &[4u32]), [5]);
}

#[test]
fn each_build_takes_the_specialisation_constants_as_they_are_then() {
    let source = "#define constant_of(type) __attribute__((overloadable)) type __spirv_SpecConstant(int, type)
    constant_of(int); constant_of(float); constant_of(bool);
    kernel void k(global int *p) {
        *p = __spirv_SpecConstant(1, 10) * __spirv_SpecConstant(2, 1.5f) + __spirv_SpecConstant(3, (bool)0);
    }";
    let Some(module) = by_translator(source) else { skip!("clang-15 or llvm-spirv-15 is not installed") };
    let env = Env::new();
    let program = try_program(env, &module).unwrap();
    let set = |id, value: &[u8]| raw!(clSetProgramSpecializationConstant(program, id, value.len(), from(value)));
    let result = || {
        let (kernel, buffer) = (kernel_of(env.try_build(program, "").unwrap()), env.buffer(&[0]));
        env.run(kernel, &[Mem(buffer)], &[1], &[]);
        ok!(clReleaseKernel(kernel));
        env.read::<i32>(buffer)[0]
    };
    assert_eq!(result(), 15);
    assert_eq!([set(1, &(-4i32).to_ne_bytes()), set(3, &[1])], [CL_SUCCESS; 2]);
    assert_eq!(result(), -5);
    assert_eq!([set(2, &[0; 8]), set(4, &[0; 4])], [CL_INVALID_VALUE, CL_INVALID_SPEC_ID]);
    assert_eq!(set(2, &0.5f32.to_ne_bytes()), CL_SUCCESS);
    assert_eq!(result(), -1);
}

#[test]
fn a_built_in_variable_may_be_in_constant_memory() {
    use rspirv::{binary::Assemble, dr::Operand::StorageClass, spirv::StorageClass::*};
    let (env, [_, translated]) = (Env::new(), modules!(ADD_ONE));
    let mut module = rspirv::dr::load_bytes(translated).unwrap();
    let operands = module.types_global_values.iter_mut().flat_map(|instruction| &mut instruction.operands);
    let inputs = operands.filter(|operand| **operand == StorageClass(Input));
    assert_eq!(inputs.map(|operand| *operand = StorageClass(UniformConstant)).count(), 2);
    assert_eq!(env.apply(build(env, bytemuck::cast_slice(&module.assemble())), &[5u32, 7]), [6, 8]);
}

#[test]
fn blocks_of_an_image_are_read_and_written() {
    let source = "uint2 __attribute__((overloadable)) intel_sub_group_block_read2(read_only image2d_t, int2);
        void __attribute__((overloadable)) intel_sub_group_block_write2(write_only image2d_t, int2, uint2);
        __attribute__((intel_reqd_sub_group_size(8))) kernel void k(read_only image2d_t from, write_only image2d_t to) {
            intel_sub_group_block_write2(to, (int2)0, intel_sub_group_block_read2(from, (int2)0).yx);
        }";
    let clang = "clang-15 --target=spir64 -cl-std=CL2.0 -w -O1 -Xclang -no-opaque-pointers -emit-llvm -c -xcl - -o -";
    let translate = |bitcode: Vec<u8>| super::filter("llvm-spirv-15 --spirv-ext=+SPV_INTEL_subgroups - -o -", &bitcode);
    let Some(module) = super::filter(clang, source.as_bytes()).and_then(translate) else {
        skip!("clang-15 or llvm-spirv-15 is not installed")
    };
    let (env, values) = (Env::new(), ramp(16));
    let [from, to] =
        [(); 2].map(|()| crate::images::image(env, [CL_R, CL_FLOAT], CL_MEM_OBJECT_IMAGE2D, [8, 2, 1], &values));
    env.run(kernel_of(build(env, &module)), &[Arg::Mem(from), Arg::Mem(to)], &[8], &[8]);
    assert_eq!(crate::images::pixels::<u32>(env, to, [8, 2, 1]), [&values[8..], &values[..8]].concat());
}
