//! What a module may ask for. Every device offers the same.

use super::Result;
use super::words::{Instruction, text};
use rspirv::spirv::Capability::{self, *};
use rspirv::spirv::{AddressingModel, ExecutionModel, MemoryModel, Op};
use std::ffi::CStr;
use std::ops::RangeInclusive;

/// Of SPIR-V 1.
pub const MINOR_VERSIONS: RangeInclusive<u32> = 0..=6;

/// The debug information is accepted, and not used. So is any set whose name starts with `NonSemantic.`.
pub const INSTRUCTION_SETS: &[&CStr] = &[c"OpenCL.std", c"OpenCL.DebugInfo.100", c"DebugInfo"];

pub const EXTENSIONS: &[&CStr] = &[
    c"SPV_EXT_shader_atomic_float16_add",
    c"SPV_EXT_shader_atomic_float_add",
    c"SPV_EXT_shader_atomic_float_min_max",
    c"SPV_INTEL_bfloat16_conversion",
    c"SPV_INTEL_fp_fast_math_mode",
    c"SPV_INTEL_global_variable_decorations",
    c"SPV_INTEL_global_variable_host_access",
    c"SPV_INTEL_memory_access_aliasing",
    c"SPV_INTEL_subgroups",
    c"SPV_KHR_bit_instructions",
    c"SPV_KHR_expect_assume",
    c"SPV_KHR_integer_dot_product",
    c"SPV_KHR_linkonce_odr",
    c"SPV_KHR_no_integer_wrap_decoration",
    c"SPV_KHR_non_semantic_info",
    c"SPV_KHR_shader_clock",
    c"SPV_KHR_subgroup_rotate",
    c"SPV_KHR_uniform_group_instructions",
];

#[rustfmt::skip]
pub const CAPABILITIES: &[Capability] = &[
    Addresses, Kernel, Linkage, GenericPointer, UniformDecoration,
    Int8, Int16, Int64, Float16, Float16Buffer, Float64, Vector16,
    ImageBasic, ImageReadWrite, Image1D, ImageBuffer, Sampled1D, SampledBuffer, LiteralSampler,
    Int64Atomics, AtomicFloat16AddEXT, AtomicFloat32AddEXT, AtomicFloat64AddEXT,
    AtomicFloat16MinMaxEXT, AtomicFloat32MinMaxEXT, AtomicFloat64MinMaxEXT,
    Groups, SubgroupDispatch, GroupNonUniform, GroupNonUniformVote, GroupNonUniformBallot, GroupNonUniformArithmetic,
    GroupNonUniformClustered, GroupNonUniformShuffle, GroupNonUniformShuffleRelative, GroupNonUniformRotateKHR,
    BitInstructions, DotProduct, DotProductInput4x8Bit, DotProductInput4x8BitPacked, ExpectAssumeKHR, ShaderClockKHR,
    GroupUniformArithmeticKHR, SubgroupShuffleINTEL, SubgroupBufferBlockIOINTEL, BFloat16ConversionINTEL,
    SubgroupImageBlockIOINTEL, FPFastMathModeINTEL, MemoryAccessAliasingINTEL, GlobalVariableHostAccessINTEL,
];

/// That of `SPV_INTEL_global_variable_decorations`, which DPC++ emits and Khronos's grammar lacks.
const GLOBAL_VARIABLE_DECORATIONS: u32 = 6146;

fn lists(names: &[&CStr], name: &str) -> bool {
    names.iter().any(|listed| listed.to_bytes() == name.as_bytes())
}

pub fn check(words: &[u32], instructions: &[Instruction<'_>]) -> Result<()> {
    let [_, minor, major, _] = words[1].to_le_bytes();
    if major != 1 || !MINOR_VERSIONS.contains(&minor.into()) {
        refuse!("the module is SPIR-V {major}.{minor}, and the device takes 1.0 to 1.{}", MINOR_VERSIONS.end());
    }
    // That a module is for graphics says more than which capability is missing.
    let is_of_kind = |instruction: &&Instruction<'_>| matches!(instruction.op, Op::EntryPoint | Op::MemoryModel);
    instructions.iter().rev().filter(is_of_kind).chain(instructions).try_for_each(check_one)
}

fn check_one(instruction: &Instruction<'_>) -> Result<()> {
    match instruction.op {
        Op::EntryPoint => match instruction.choice(0, ExecutionModel::from_u32)? {
            ExecutionModel::Kernel => {}
            model => refuse!("the module is for graphics: an entry point is a {model:?} shader, not a kernel"),
        },
        Op::MemoryModel => {
            match (instruction.choice(0, AddressingModel::from_u32)?, instruction.choice(1, MemoryModel::from_u32)?) {
                (AddressingModel::Physical64, MemoryModel::OpenCL) => {}
                (AddressingModel::Physical32, _) => refuse!("the module has 32-bit addresses, and the device 64-bit"),
                (addressing, memory) => {
                    refuse!("the module is for graphics: its models are {addressing:?} and {memory:?}")
                }
            }
        }
        Op::Capability => match Capability::from_u32(instruction.word(0)?) {
            Some(capability) if CAPABILITIES.contains(&capability) => {}
            Some(capability) => refuse!("the device lacks the capability {capability:?}"),
            None if instruction.word(0)? == GLOBAL_VARIABLE_DECORATIONS => {}
            None => refuse!("the device lacks the capability {}", instruction.word(0)?),
        },
        Op::Extension => match text(instruction.operands)? {
            (name, _) if lists(EXTENSIONS, &name) => {}
            (name, _) => refuse!("the device lacks the extension {name}"),
        },
        Op::ExtInstImport => match text(instruction.operands)? {
            (name, _) if lists(INSTRUCTION_SETS, &name) || name.starts_with("NonSemantic.") => {}
            (name, _) => refuse!("the device lacks the instruction set {name}"),
        },
        _ => {}
    }
    Ok(())
}
