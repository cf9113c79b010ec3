//! The extensions that Intel's DPC++ uses.

use super::{build, filter};
use crate::groups::sub_group_sizes;
use crate::support::*;

const ITEMS: usize = 64;

/// A kernel of one group, in which `body` makes `%result` of `%x`, which is at `%own` in the buffer `%p`.
fn module(body: &str, sub_group_size: usize) -> Option<Vec<u8>> {
    let capabilities = "Addresses Kernel Linkage Int8 Int16 Int64 Groups SubgroupDispatch GroupUniformArithmeticKHR \
        SubgroupShuffleINTEL SubgroupBufferBlockIOINTEL MemoryAccessAliasingINTEL FPFastMathModeINTEL";
    let text = format!(
        r#"{}
        OpExtension "SPV_INTEL_subgroups"
        OpExtension "SPV_INTEL_memory_access_aliasing"
        OpExtension "SPV_INTEL_fp_fast_math_mode"
        OpExtension "SPV_KHR_uniform_group_instructions"
        OpMemoryModel Physical64 OpenCL
        OpEntryPoint Kernel %k "k" %id
        OpExecutionMode %k SubgroupSize {sub_group_size}
        %domain = OpAliasDomainDeclINTEL
        %scope = OpAliasScopeDeclINTEL %domain
        %scopes = OpAliasScopeListDeclINTEL %scope
        OpDecorate %id BuiltIn LocalInvocationIndex
        OpDecorate %less LinkageAttributes "llvm.usub.sat.i32" Import
        %void = OpTypeVoid  %bool = OpTypeBool  %float = OpTypeFloat 32
        %uchar = OpTypeInt 8 0  %ushort = OpTypeInt 16 0  %uint = OpTypeInt 32 0  %ulong = OpTypeInt 64 0
        %ushort2 = OpTypeVector %ushort 2  %uint2 = OpTypeVector %uint 2
        %global = OpTypePointer CrossWorkgroup %uint  %input = OpTypePointer Input %ulong
        %zero = OpConstant %uint 0  %one = OpConstant %uint 1  %three = OpConstant %uint 3  %many = OpConstant %uint 999
        %fences = OpConstant %uint 0x208  %group = OpConstant %uint 2  %sub_group = OpConstant %uint 3
        %of_kernel = OpTypeFunction %void %global  %of_two = OpTypeFunction %uint %uint %uint
        %id = OpVariable %input Input
        %less = OpFunction %uint None %of_two  %a = OpFunctionParameter %uint  %b = OpFunctionParameter %uint
        OpFunctionEnd
        %k = OpFunction %void None %of_kernel  %p = OpFunctionParameter %global  %entry = OpLabel
        %i = OpLoad %ulong %id
        %own = OpPtrAccessChain %global %p %i
        %x = OpLoad %uint %own Aligned|AliasScopeINTELMask|NoAliasINTELMask 4 %scopes %scopes
        OpControlBarrier %group %group %fences
        {body}
        OpControlBarrier %group %group %fences
        OpStore %own %result
        OpReturn
        OpFunctionEnd"#,
        String::from_iter(capabilities.split_whitespace().map(|name| format!("OpCapability {name}\n"))),
    );
    filter("spirv-as --target-env spv1.2 - -o -", text.as_bytes())
}

/// `model` gets all the values, a work-item's place among them, and the size of a sub-group.
macro_rules! check {
    ($body:expr, $model:expr) => {
        let (env, model): (_, fn(&[u32], usize, usize) -> u32) = (Env::new(), $model);
        let values: Vec<_> = (0..2 * ITEMS as u32).map(|i| (i * 37 % 101) * 66 + 1).collect();
        for size in sub_group_sizes(env) {
            let Some(module) = module($body, size) else { skip!("spirv-as is not installed") };
            let buffer = env.buffer(&values);
            env.run(kernel_of(build(env, &module)), &[Arg::Mem(buffer)], &[ITEMS], &[ITEMS]);
            let expected: Vec<_> = (0..ITEMS).map(|at| model(&values, at, size)).collect();
            assert_eq!(env.read::<u32>(buffer)[..ITEMS], expected, "{}, in sub-groups of {size}", $body);
        }
    };
}

#[test]
fn shuffles_go_on_in_a_second_value() {
    check!("%result = OpSubgroupShuffleINTEL %uint %x %three", |all, at, size| all[at - at % size + 3]);
    check!(
        "%v = OpBitcast %ushort2 %x  %w = OpSubgroupShuffleXorINTEL %ushort2 %v %three  %result = OpBitcast %uint %w",
        |all, at, _| all[at ^ 3]
    );
    check!("%y = OpNot %uint %x  %result = OpSubgroupShuffleDownINTEL %uint %x %y %three", |all, at, size| {
        if at % size + 3 < size { all[at + 3] } else { !all[at + 3 - size] }
    });
    check!("%y = OpNot %uint %x  %result = OpSubgroupShuffleUpINTEL %uint %y %x %three", |all, at, size| {
        if at % size >= 3 { all[at - 3] } else { !all[at + size - 3] }
    });
}

#[test]
fn a_block_is_striped_over_the_lanes() {
    check!("%v = OpSubgroupBlockReadINTEL %uint2 %p  %result = OpCompositeExtract %uint %v 1", |all, at, size| all
        [size + at % size]);
    check!(
        "%v = OpSubgroupBlockReadINTEL %uint2 %p  %w = OpNot %uint2 %v  
        OpControlBarrier %group %group %fences  OpSubgroupBlockWriteINTEL %p %w  OpControlBarrier %group %group %fences
        %result = OpLoad %uint %own",
        |all, at, size| if at < 2 * size { !all[at] } else { all[at] }
    );
}

#[test]
fn whole_groups_multiply_and_combine_bits() {
    fn product(values: &[u32]) -> u32 {
        values.iter().fold(1, |all, &x| all.wrapping_mul(x))
    }
    check!("%result = OpGroupIMulKHR %uint %group ExclusiveScan %x", |all, at, _| product(&all[..at]));
    check!("%result = OpGroupIMulKHR %uint %sub_group Reduce %x", |all, at, size| product(
        &all[at - at % size..][..size]
    ));
    check!(
        "%n = OpUConvert %uchar %x  %m = OpGroupBitwiseXorKHR %uchar %group InclusiveScan %n
        %result = OpUConvert %uint %m",
        |all, at, _| all[..=at].iter().fold(0, |bits, x| bits ^ x) & 255
    );
    check!(
        "%t = OpUGreaterThan %bool %x %many  %u = OpGroupLogicalAndKHR %bool %sub_group ExclusiveScan %t
        %result = OpSelect %uint %u %one %zero",
        |all, at, size| all[at - at % size..at].iter().all(|&x| x > 999).into()
    );
}

#[test]
fn an_intrinsic_that_the_producer_left_is_computed() {
    check!("%result = OpFunctionCall %uint %less %x %many", |all, at, _| all[at].saturating_sub(999));
}

#[test]
fn a_bfloat16_rounds_to_even_and_keeps_nan() {
    // Older assemblers know the two instructions only by their numbers.
    let body = "%f = OpBitcast %float %x  %n = OpConvertFToU %ushort %f  %g = OpConvertUToF %float %n
        %result = OpBitcast %uint %g";
    let Some(module) = module(body, 8) else { skip!("spirv-as is not installed") };
    let renumbered = |word: u32| match word {
        0x4_006d => 4 << 16 | 6116,
        0x4_0070 => 4 << 16 | 6117,
        other => other,
    };
    let words: Vec<u32> = bytemuck::pod_collect_to_vec(&module).into_iter().map(renumbered).collect();
    let cases: [[u32; 2]; 8] = [
        [0x3f80_8000, 0x3f80_0000],
        [0x3f81_8000, 0x3f82_0000],
        [0x3f80_8001, 0x3f81_0000],
        [0xff7f_ffff, 0xff80_0000],
        [0x7f80_0000, 0x7f80_0000],
        [0x7f80_0001, 0x7fc0_0000],
        [0xffff_ffff, 0xffff_0000],
        [0x8000_c000, 0x8001_0000],
    ];
    let env = Env::new();
    let buffer = env.buffer(&cases.map(|[given, _]| given));
    env.run(kernel_of(build(env, bytemuck::cast_slice(&words))), &[Arg::Mem(buffer)], &[8], &[8]);
    assert_eq!(env.read::<u32>(buffer), cases.map(|[_, rounded]| rounded));
}
