//! x86-64 processors.

mod alignment;
mod halves;
mod processors;
mod products;

use super::{cpu, gpu, ptx};
use crate::compiler::builtins::{Archive, GENERIC_LIBCLC};
use crate::compiler::llvm::{Builder, Machine, Module, Opcode, Output, Value};
use crate::compiler::passes::{self, CHECK_LINKING, FINISH_LINKING, LINK_BUILTINS, PREPARE_PROGRAM, debug, sanitize};
use crate::compiler::pipeline::{Job, Pass, Pipeline};
use crate::compiler::target::{DebugInfo, Id, Isa, SourceAbi, Target};

pub const PIPELINE: Pipeline = Pipeline {
    program: &[
        PREPARE_PROGRAM,
        &[LINK_BUILTINS],
        CHECK_LINKING,
        sanitize::INSERT_CHECKS,
        FINISH_LINKING,
        cpu::LOWER,
        &[cpu::PLACE_LOCAL_VARIABLES],
        cpu::EXPORT_VARIABLES,
    ],
    general: &[cpu::KEEP_ONLY_VARIABLES],
    variant: &[&[cpu::IMPORT_VARIABLES], cpu::ASSUME, cpu::VECTORISE, cpu::FINISH, SELECT_INSTRUCTIONS],
    has_general_code: false,
};

/// For tests: the passes that the GPUs share run first, so that a machine with no GPU can check their results.
pub const PIPELINE_AS_GPU: Pipeline = Pipeline {
    program: &[
        PREPARE_PROGRAM,
        &[LINK_BUILTINS],
        CHECK_LINKING,
        sanitize::INSERT_CHECKS,
        FINISH_LINKING,
        cpu::LOWER,
        &[cpu::ENTER_GPU_FORM, gpu::LOWER_SIGNATURES, gpu::SIMPLIFY],
        ptx::PROMOTE_ARRAYS,
        &[gpu::PIN_ROUNDING],
        cpu::EXPORT_VARIABLES,
    ],
    general: &[cpu::KEEP_ONLY_VARIABLES],
    variant: &[
        &[cpu::IMPORT_VARIABLES],
        passes::ASSUME_MEMORY,
        gpu::ASSUME,
        &[gpu::SIMPLIFY],
        ptx::PROMOTE_ARRAYS,
        &[gpu::TRANSPOSE],
        gpu::MERGE,
        &[gpu::SIMPLIFY.when(gpu::has_merged), gpu::UNROLL_SMALL_LOOPS],
        gpu::FINISH,
        &[passes::INLINE_MARKED, cpu::LEAVE_GPU_FORM, cpu::PLACE_LOCAL_VARIABLES],
        cpu::ASSUME,
        cpu::VECTORISE,
        cpu::FINISH,
        SELECT_INSTRUCTIONS,
    ],
    has_general_code: false,
};

const SELECT_INSTRUCTIONS: &[Pass] = &[
    Pass::edit("forget-alignment", alignment::forget),
    Pass::edit("keep-half-rounding", halves::keep_rounding),
    Pass::edit("protect-products", products::protect),
    sanitize::LINK_ROUTINES,
    debug::DESCRIBE_FUNCTIONS,
];

pub struct X86_64;

impl Isa for X86_64 {
    fn number(&self) -> u32 {
        3
    }

    fn source_abi(&self) -> &'static SourceAbi {
        &ptx::SOURCE_ABI
    }

    fn clang_arguments<'a>(&self, _: &'a Target) -> Vec<&'a str> {
        vec!["-U__NVPTX__", "-U__PTX__", "-U__CUDA_ARCH__"]
    }

    fn debug_info(&self) -> DebugInfo {
        DebugInfo::Variables
    }

    fn can_call_host(&self) -> bool {
        true
    }

    fn libraries(&self) -> [&'static Archive; 2] {
        [&cpu::OVERLAY, &GENERIC_LIBCLC]
    }

    fn pipeline(&self, target: &Target) -> &'static Pipeline {
        if target.settings.cpu_as_gpu { &PIPELINE_AS_GPU } else { &PIPELINE }
    }

    fn emit(&self, module: &mut Module<'_>, job: &Job, output: Output) -> Result<Vec<u8>, String> {
        cpu::emit(module, job, output)
    }

    fn machine(&self, target: &Target) -> Result<Machine, String> {
        let tuning = if target.simd.gathers { ",+fast-gather" } else { "" };
        Machine::new("x86_64-unknown-linux-gnu", &target.processor, &format!("{}{tuning}", target.features))
    }

    fn source_machine(&self, _: &Target) -> Result<Machine, String> {
        Machine::new(self.source_abi().triple, "", "")
    }

    fn launch_sets_float_mode(&self) -> bool {
        true
    }

    /// A binary for another processor is compiled afresh from its bitcode.
    fn runs(&self, _: &Target, _: &str) -> bool {
        true
    }

    fn binary_name<'a>(&self, _: &'a str) -> &'a str {
        "x86-64"
    }

    fn id_read_by(&self, instruction: Value<'_>) -> Option<Id> {
        cpu::id_read_by(instruction)
    }

    fn is_barrier(&self, instruction: Value<'_>) -> bool {
        instruction.calls(cpu::BARRIER)
    }

    /// The top bit of the stack pointer.
    fn opaque_zero<'c>(&self, builder: &Builder<'c>) -> Value<'c> {
        let stack = builder.intrinsic("stacksave", builder.context.pointer(0), &[]);
        builder.with(Opcode::LLVMLShr, builder.cast(Opcode::LLVMPtrToInt, stack, builder.context.int(64)), 63)
    }
}
