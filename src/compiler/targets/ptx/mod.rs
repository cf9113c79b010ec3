//! NVIDIA's GPUs, by way of PTX, which their driver assembles.

mod approximate;
mod arrays;
mod assembler;
mod bare;
mod constants;
mod conversions;
mod float_sums;
mod initialisers;
mod private_atomics;
mod processors;
mod registers;
mod system_atomics;
mod text;
mod vectors;
mod warp;
mod widen;

use super::gpu;
use crate::compiler::builtins::{Archive, GENERIC_LIBCLC, embedded};
use crate::compiler::llvm::{Builder, Editor, Function, Module, Opcode, Output, Place, Value};
use crate::compiler::passes::{self, CHECK_LINKING, FINISH_LINKING, LINK_BUILTINS, PREPARE_PROGRAM, debug, sanitize};
use crate::compiler::pipeline::{Job, Pass, Pipeline};
use crate::compiler::target::{BareCode, DebugInfo, Id, Isa, SourceAbi, Target, space};

pub const PIPELINE: Pipeline = Pipeline {
    program: &[
        &[Pass::edit("defer-initial-addresses", initialisers::defer_addresses)],
        PREPARE_PROGRAM,
        &[gpu::RELAX_MATH, LINK_BUILTINS],
        CHECK_LINKING,
        sanitize::INSERT_CHECKS,
        FINISH_LINKING,
        gpu::LOWER,
        &[Pass::whole("move-constants-to-global", constants::move_to_global).verified(), gpu::SIMPLIFY],
        PROMOTE_ARRAYS,
        &[
            Pass::whole("select-float-sums", float_sums::select).optional().when(gpu::retries::may_exist).verified(),
            gpu::PIN_ROUNDING,
            gpu::combine_retries::<Ptx>(),
        ],
    ],
    general: &[gpu::FINISH, SELECT_INSTRUCTIONS],
    variant: &[
        &[gpu::CHECK_VARIANT],
        passes::INLINE_IMAGE_ACCESSES,
        passes::ASSUME_MEMORY,
        gpu::ASSUME,
        &[gpu::SIMPLIFY],
        PROMOTE_ARRAYS,
        &[gpu::TRANSPOSE],
        gpu::MERGE,
        &[gpu::SIMPLIFY.when(gpu::has_merged), gpu::UNROLL_SMALL_LOOPS],
        gpu::FINISH,
        SELECT_INSTRUCTIONS,
    ],
    has_general_code: true,
};

pub const PROMOTE_ARRAYS: &[Pass] = &[
    Pass::edit("mark-array-loops", arrays::mark_loops).optional().when(arrays::are_left),
    // A loop that ends early or at a small bound leaves mostly fixed indices.
    Pass::llvm(
        "unroll-to-bounds",
        "function(loop-unroll<O3;upperbound;no-partial;no-runtime>,instcombine<no-verify-fixpoint>)",
    )
    .optional()
    .when(arrays::are_left),
    Pass::with_job("select-array-elements", arrays::select_elements).optional().when(arrays::are_left),
    Pass::llvm("promote-arrays", "function(sroa,early-cse,instcombine<no-verify-fixpoint>,simplifycfg)")
        .optional()
        .when(arrays::are_left),
];

const SELECT_INSTRUCTIONS: &[Pass] = &[
    Pass::edit("unlock-private-atomics", private_atomics::unlock),
    Pass::edit("select-system-atomics", system_atomics::select).when(system_atomics::are_offered),
    Pass::edit("approximate-division", approximate::select).optional(),
    Pass::edit("convert-by-adding", conversions::by_adding).optional(),
    Pass::edit("widen-integers", widen::narrow_integers).optimising(),
    passes::DROP_COMPILER_FENCES,
    passes::OUTLINE,
    Pass::whole("give-loops-one-entry", assembler::give_loops_one_entry),
    Pass::edit("set-registers", assembler::set_registers),
    Pass::with_job("limit-registers", registers::limit),
    sanitize::LINK_ROUTINES,
    debug::DESCRIBE_FUNCTIONS,
];

/// The CPU shares this, since NVPTX's names and calls match libclc's, and its pointers keep their address spaces.
pub const SOURCE_ABI: SourceAbi = SourceAbi {
    triple: "nvptx64-nvidia-cuda",
    private_space: space::GENERIC,
    image_space: space::GLOBAL,
    kernel_convention: ("ptx_kernel", Function::PTX_KERNEL),
    struct_parameter: ("ptr", "byval"),
    module_flags: "",
};

static OVERLAY: Archive = embedded!("overlay.ptx");

pub struct Ptx;

impl Isa for Ptx {
    fn number(&self) -> u32 {
        2
    }

    fn source_abi(&self) -> &'static SourceAbi {
        &SOURCE_ABI
    }

    fn clang_arguments<'a>(&self, target: &'a Target) -> Vec<&'a str> {
        // Sources shared with CUDA take the first macro to mean CUDA C++, and the second that they may use inline PTX.
        let macros = ["-U__CUDA_ARCH__", "-D__NV_CL_C_VERSION=__OPENCL_C_VERSION__"];
        [&["-target-cpu", &target.processor, "-target-feature", &target.features][..], &macros].concat()
    }

    fn debug_info(&self) -> DebugInfo {
        DebugInfo::LineDirectives
    }

    fn promises_warps(&self) -> bool {
        true
    }

    fn libraries(&self) -> [&'static Archive; 2] {
        [&OVERLAY, &GENERIC_LIBCLC]
    }

    fn pipeline(&self, _: &Target) -> &'static Pipeline {
        &PIPELINE
    }

    fn emit(&self, module: &mut Module<'_>, job: &Job, _: Output) -> Result<Vec<u8>, String> {
        let ptx = job.machine.emit(module, Output::Assembly)?;
        Ok(module.edit(|module| text::finish(module, &String::from_utf8_lossy(&ptx))).into())
    }

    fn runs(&self, target: &Target, built_for: &str) -> bool {
        processors::runs(target, built_for)
    }

    fn read_bare<'a>(&self, bytes: &'a [u8]) -> Option<Result<BareCode<'a>, String>> {
        let text = str::from_utf8(bytes).ok().filter(|text| text.contains(".version"))?.trim_end_matches('\0');
        Some(bare::read(text).map(|(processor, kernels)| BareCode { processor, kernels, bytes: text.as_bytes() }))
    }

    fn assemble(&self, _: &Target, source: &[u8]) -> Result<(Vec<u8>, String), String> {
        Ok((source.to_vec(), String::new()))
    }

    fn id_read_by(&self, instruction: Value<'_>) -> Option<Id> {
        gpu::id_read_by(instruction, "nvvm.read.ptx.sreg.tid", "nvvm.read.ptx.sreg.ctaid")
    }

    fn is_barrier(&self, instruction: Value<'_>) -> bool {
        instruction.intrinsic().as_deref() == Some("nvvm.barrier.cta.sync.aligned.all")
    }

    /// The top bit of the size of the `local` arguments.
    fn opaque_zero<'c>(&self, builder: &Builder<'c>) -> Value<'c> {
        let bytes = builder.intrinsic("nvvm.read.ptx.sreg.dynamic_smem_size", builder.context.int(32), &[]);
        builder.with(Opcode::LLVMLShr, bytes, 31)
    }

    fn limit_group<'c>(&self, module: &Editor<'c>, kernel: Function<'c>, most: u32, exact: Option<[u32; 3]>) {
        let set = |key, value: &str| kernel.add_attribute(Place::Function, module.context.text_attribute(key, value));
        if let Some([x, y, z]) = exact {
            kernel.remove_attribute(Place::Function, "nvvm.maxntid");
            set("nvvm.reqntid", &format!("{x},{y},{z}"));
        } else if most < 1024 {
            // The assembler would take the largest size for a demand, and keep to the registers that it allows.
            set("nvvm.maxntid", &most.to_string());
        }
    }
}
