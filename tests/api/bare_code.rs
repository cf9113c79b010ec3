//! cl_amd_assembly_program, and code objects and PTX as binaries.

use crate::extensions::*;
use crate::support::{Arg::*, *};

const PTX: &str = "// p[tid] += add
.version 7.0
.target sm_50
.address_size 64
.visible .entry k(.param .u64 p, .param .u64 add) {
    .reg .b32 %r<3>;
    .reg .b64 %d<3>;
    ld.param.u64 %d0, [p];
    ld.param.u32 %r0, [add];
    mov.u32 %r1, %tid.x;
    mad.wide.u32 %d1, %r1, 4, %d0;
    atom.global.add.u32 %r2, [%d1], %r0;
    ret;
}";

fn amdgpu_assembly(processor: &str) -> String {
    let (wave32, extra) = match &processor[..4] {
        "gfx1" => (true, ".amdhsa_wavefront_size32 1"),
        _ => (false, if ["gfx90a", "gfx942", "gfx950"].contains(&processor) { ".amdhsa_accum_offset 4" } else { "" }),
    };
    let lanes = if wave32 { 32 } else { 64 };
    format!(
        r#".amdgcn_target "amdgcn-amd-amdhsa--{processor}"
.amdhsa_code_object_version 5
.text
.globl k
.p2align 8
.type k,@function
k:  s_load_dwordx4 s[4:7], s[0:1], 0
    v_and_b32 v0, 1023, v0
    v_lshlrev_b32 v0, 2, v0
    s_waitcnt lgkmcnt(0)
    v_mov_b32 v1, s6
    global_atomic_add v0, v1, s[4:5]
    s_endpgm
.rodata
.p2align 6
.amdhsa_kernel k
    .amdhsa_user_sgpr_kernarg_segment_ptr 1
    .amdhsa_kernarg_size 16
    .amdhsa_next_free_vgpr 4
    .amdhsa_next_free_sgpr 8
    {extra}
.end_amdhsa_kernel
.amdgpu_metadata
amdhsa.version: [1, 2]
amdhsa.target: amdgcn-amd-amdhsa--{processor}
amdhsa.kernels:
  - {{.name: k, .symbol: k.kd, .kernarg_segment_size: 16, .kernarg_segment_align: 8, .group_segment_fixed_size: 0,
     .private_segment_fixed_size: 0, .wavefront_size: {lanes}, .sgpr_count: 8, .vgpr_count: 4, .max_flat_workgroup_size: 256,
     .args: [{{.offset: 0, .size: 8, .value_kind: global_buffer, .address_space: global}},
             {{.offset: 8, .size: 8, .value_kind: by_value}}]}}
.end_amdgpu_metadata
"#
    )
}

fn assemble(env: Env, text: &str) -> Result<Handle, (cl_int, String)> {
    let (head, tail) = text.split_at(20);
    let tail = format!("{tail}\0");
    env.try_build(
        make!(clCreateProgramWithAssemblyAMD(
            env.context,
            2,
            [head.as_ptr(), tail.as_ptr()].as_ptr(),
            [20, 0].as_ptr()
        )),
        "",
    )
}

fn load(env: Env, code: &[u8]) -> Handle {
    env.try_build(with_binary(env, code).unwrap(), "").unwrap()
}

#[test]
fn assembly_runs_and_so_do_its_binary_and_its_bare_code() {
    let env = Env::new();
    if !env.has("cl_amd_assembly_program") {
        assert_eq!(assemble(env, PTX).unwrap_err().0, CL_BUILD_PROGRAM_FAILURE);
        skip!("the device is not a GPU");
    }
    let name = text!(clGetDeviceInfo(env.device, CL_DEVICE_NAME));
    let text = if name.starts_with("gfx") { amdgpu_assembly(name.split(':').next().unwrap()) } else { PTX.to_owned() };
    let (program, buffer) = (assemble(env, &text).unwrap(), env.buffer(&ramp(4)));
    for program in [program, load(env, &binary_of(program)), load(env, &form_of(program, c"code"))] {
        let kernel = kernel_of(program);
        env.run(kernel, &[Mem(buffer), Bytes(&10u64.to_ne_bytes())], &[4], &[4]);
        assert_eq!(enqueue!(clEnqueueNDRangeKernel(env.queue, kernel, 1, &1, &4, null())), CL_INVALID_GLOBAL_OFFSET);
    }
    assert_eq!(env.read::<u32>(buffer), [30, 31, 32, 33]);
    let (status, log) = assemble(env, &text.replace("    ret;", "    oops;").replace("s_endpgm", "oops")).unwrap_err();
    assert!(status == CL_BUILD_PROGRAM_FAILURE && log.contains("oops"), "{log}");
}

#[test]
fn our_own_bare_code_keeps_its_arguments_offsets_and_required_size() {
    let source =
        "kernel __attribute__((reqd_work_group_size(2, 1, 1))) void k(global uint *p, local uint *pair, ulong add) {
        pair[get_local_id(0)] = get_global_id(0) + add;
        barrier(CLK_LOCAL_MEM_FENCE);
        p[get_global_id(0)] = pair[1 - get_local_id(0)];
    }";
    let real = Some(Env::new()).filter(|env| !env.is_cpu());
    for env in [offline("gfx90a"), offline("sm_90")].into_iter().chain(real) {
        let kernel = kernel_of(load(env, &form_of(env.build(source, ""), c"code")));
        assert_eq!(one!(u32, clGetKernelInfo(kernel, CL_KERNEL_NUM_ARGS)), 3);
        assert_eq!(text!(clGetKernelArgInfo(kernel, 1, CL_KERNEL_ARG_NAME)), "pair");
        assert_eq!(
            one!([usize; 3], clGetKernelWorkGroupInfo(kernel, env.device, CL_KERNEL_COMPILE_WORK_GROUP_SIZE)),
            [2, 1, 1]
        );
        if !env.queue.is_null() {
            let buffer = env.buffer(&[0u32; 5]);
            set_arguments(kernel, &[Mem(buffer), Local(8), Bytes(&10u64.to_ne_bytes())]);
            after!([], clEnqueueNDRangeKernel(env.queue, kernel, 1, &1, &4, null()));
            assert_eq!(env.read::<u32>(buffer), [0, 12, 11, 14, 13]);
        }
    }
}

#[test]
fn assembly_is_checked_without_a_gpu() {
    let (amd, nvidia, text) = (offline("gfx942"), offline("sm_80"), amdgpu_assembly("gfx942"));
    assert_eq!(one!(u32, clGetKernelInfo(kernel_of(assemble(amd, &text).unwrap()), CL_KERNEL_NUM_ARGS)), 2);
    assert!(assemble(nvidia, PTX).is_ok() && assemble(amd, &text.replace("--gfx942", "--gfx942:xnack-")).is_ok());
    let faults = [
        (amd, text.replace("s_endpgm", "s_oops"), "<source>:13:"),
        (amd, text.replace("s_endpgm", "s_branch nowhere"), "nowhere"),
        (amd, text.replace("by_value", "image"), "image"),
        (amd, amdgpu_assembly("gfx1100"), "gfx1100"),
        (amd, text[..text.find(".amdgpu_metadata").unwrap()].to_owned(), "metadata"),
        (nvidia, PTX.replace("sm_50", "sm_90"), "sm_90"),
        (nvidia, PTX.replace(".u64 p", ".u64 .ptr .shared p"), "parameter"),
    ];
    for (env, text, reason) in faults {
        let (status, log) = assemble(env, &text).unwrap_err();
        assert!(status == CL_BUILD_PROGRAM_FAILURE && log.contains(reason), "{reason}: {log}");
    }
    for (count, strings) in
        [(0, &c"x".as_ptr().cast() as *const *const u8), (1, null()), (1, &null()), (1, &c"".as_ptr().cast())]
    {
        assert_eq!(
            try_make!(clCreateProgramWithAssemblyAMD(amd.context, count, strings, null())),
            Err(CL_INVALID_VALUE)
        );
    }
}

#[test]
fn truncated_and_corrupt_code_is_refused_or_harmless() {
    for env in [offline("gfx1100"), offline("sm_90")] {
        let code = form_of(env.build(ADD_ONE, ""), c"code");
        // PTX that is cut between two statements of the outermost level is still PTX.
        let start = code.windows(6).position(|word| word == b".entry").unwrap_or(1);
        for length in start..code.trim_ascii_end().len() - 1 {
            assert_eq!(with_binary(env, &code[..length]), Err(CL_INVALID_BINARY), "{length} of {} bytes", code.len());
        }
        for at in 0..code.len() {
            let mut damaged = code.clone();
            damaged[at] ^= 0xa5;
            match with_binary(env, &damaged) {
                Ok(program) => ok!(clReleaseProgram(program)),
                Err(status) => assert_eq!(status, CL_INVALID_BINARY),
            }
        }
    }
}
