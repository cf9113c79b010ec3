//! What programs use once they have seen NVIDIA's name.

use crate::extensions::*;
use crate::support::*;

/// Needs some 70 registers, unless it is made to spill.
const HUNGRY: &str = "kernel void k(global uint *p) {
    uint v[64];
    #pragma unroll
    for (int i = 0; i < 64; i++) v[i] = p[i];
    for (uint round = p[64]; round; round--) {
        #pragma unroll
        for (int i = 0; i < 64; i++) v[i] = v[i] * 3 + v[(i + 1) % 64];
    }
    #pragma unroll
    for (int i = 0; i < 64; i++) p[i] = v[i];
}";

#[test]
fn the_options_limit_the_registers_and_the_log_counts_them() {
    let env = Env::new();
    if !env.has("cl_nv_compiler_options") {
        assert_eq!(env.log(env.build(HUNGRY, "-cl-nv-verbose -cl-nv-maxrregcount=32 -cl-nv-opt-level 0")), "");
        skip!("the device only ignores them");
    }
    let mut expected = ramp(65);
    (0..64 * 64).for_each(|i| expected[i % 64] = expected[i % 64].wrapping_mul(3).wrapping_add(expected[(i + 1) % 64]));
    let registers = |options: &str| -> u32 {
        let (program, buffer) = (env.build(HUNGRY, &format!("-cl-nv-verbose {options}")), env.buffer(&ramp(65)));
        env.run(kernel_of(program), &[Arg::Mem(buffer)], &[1], &[]);
        assert_eq!(env.read::<u32>(buffer), expected, "{options}");
        env.log(program).split_once("Used ").unwrap().1.split(' ').next().unwrap().parse().unwrap()
    };
    assert!(registers("") > 64 && registers("-cl-nv-maxrregcount=40") <= 40);
    assert_ne!(registers("-cl-nv-opt-level=0"), registers(""));
    assert_eq!(env.log(env.build(HUNGRY, "")), "");
}

#[test]
fn the_compiler_has_nvidias_macro_for_nvidias_gpus_alone() {
    let source = "#if __NV_CL_C_VERSION != 120\n#error\n#endif\nkernel void k(global uint *p) { asm(\"mov.u32 %0, %%laneid;\" : \"=r\"(*p)); }";
    offline("sm_90").build_here(source, "");
    for env in [offline("gfx942"), cpu!()] {
        env.build_here("#ifdef __NV_CL_C_VERSION\n#error\n#endif\nkernel void k() {}", "");
    }
}

#[test]
fn a_buffer_works_wherever_it_is_placed() {
    let env = Env::new();
    let create = |placement| {
        try_make!(clCreateBufferNV(env.context, CL_MEM_COPY_HOST_PTR, placement, 4000, from(&ramp(1000)[..])))
    };
    for placement in [0, CL_MEM_LOCATION_HOST_NV, CL_MEM_PINNED_NV, CL_MEM_LOCATION_HOST_NV | CL_MEM_PINNED_NV] {
        let buffer = create(placement).unwrap();
        env.run(env.kernel(ADD_ONE), &[Arg::Mem(buffer)], &[1000], &[]);
        let mapped = make!(clEnqueueMapBuffer(env.queue, buffer, CL_TRUE, CL_MAP_READ, 0, 4000, 0, null(), null_mut()));
        assert!(words(mapped, 1000).iter().copied().eq(1..=1000) && env.read::<u32>(buffer) == words(mapped, 1000));
        assert_eq!(one!(usize, clGetMemObjectInfo(buffer, CL_MEM_HOST_PTR)), 0);
    }
    assert_eq!(create(4), Err(CL_INVALID_VALUE));
}
