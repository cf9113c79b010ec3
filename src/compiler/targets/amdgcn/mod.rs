//! AMD's GPUs.

mod bus_atomics;
mod carries;
mod code_object;
mod events;
mod processors;
mod rocm;
mod wave;

use super::gpu;
use crate::compiler::builtins::{Archive, embedded};
use crate::compiler::llvm::{self, Builder, Editor, Function, Machine, Module, Opcode, Output, Place, Value, isolated};
use crate::compiler::passes::{self, CHECK_LINKING, FINISH_LINKING, LINK_BUILTINS, PREPARE_PROGRAM, debug, sanitize};
use crate::compiler::pipeline::{Job, Pass, Pipeline};
use crate::compiler::target::{BareCode, DebugInfo, Id, Isa, SourceAbi, Target, space};

pub const PIPELINE: Pipeline = Pipeline {
    program: &[
        PREPARE_PROGRAM,
        &[
            gpu::RELAX_MATH,
            LINK_BUILTINS,
            Pass::whole("link-rocm", rocm::link),
            Pass::edit("fit-event-calls", events::fit_calls),
        ],
        CHECK_LINKING,
        sanitize::INSERT_CHECKS,
        FINISH_LINKING,
        &[Pass::edit("guard-bus-atomics", bus_atomics::guard)],
        gpu::LOWER,
        &[gpu::SIMPLIFY, gpu::PIN_ROUNDING, gpu::combine_retries::<Amdgcn>()],
    ],
    general: &[gpu::FINISH, SELECT_INSTRUCTIONS],
    variant: &[
        &[gpu::CHECK_VARIANT],
        passes::INLINE_IMAGE_ACCESSES,
        passes::ASSUME_MEMORY,
        gpu::ASSUME,
        &[gpu::SIMPLIFY],
        &[gpu::TRANSPOSE],
        gpu::MERGE,
        &[gpu::SIMPLIFY.when(gpu::has_merged), gpu::UNROLL_SMALL_LOOPS],
        gpu::FINISH,
        SELECT_INSTRUCTIONS,
    ],
    has_general_code: true,
};

const SELECT_INSTRUCTIONS: &[Pass] = &[
    passes::OUTLINE,
    Pass::edit("protect-carries", carries::protect),
    sanitize::LINK_ROUTINES,
    debug::DESCRIBE_FUNCTIONS,
    // This drops the hidden arguments that a kernel does not use, some of which would make HIP set up host calls.
    Pass::llvm("infer-amdgpu-attributes", "amdgpu-attributor"),
];

static OVERLAY: Archive = embedded!("overlay.amdgcn");
static LIBCLC: Archive = embedded!("libclc.amdgcn");

pub struct Amdgcn;

impl Isa for Amdgcn {
    fn number(&self) -> u32 {
        1
    }

    fn source_abi(&self) -> &'static SourceAbi {
        &SourceAbi {
            triple: "amdgcn-amd-amdhsa",
            private_space: 5,
            image_space: space::CONSTANT,
            kernel_convention: ("amdgpu_kernel", Function::AMDGPU_KERNEL),
            struct_parameter: ("ptr addrspace(4)", "byref"),
            module_flags: "!llvm.module.flags = !{!0}\n!0 = !{i32 1, !\"amdhsa_code_object_version\", i32 500}\n",
        }
    }

    fn clang_arguments<'a>(&self, target: &'a Target) -> Vec<&'a str> {
        vec!["-target-cpu", &target.processor, "-mcode-object-version=5"]
    }

    fn debug_info(&self) -> DebugInfo {
        DebugInfo::LineTables
    }

    fn libraries(&self) -> [&'static Archive; 2] {
        [&OVERLAY, &LIBCLC]
    }

    fn pipeline(&self, _: &Target) -> &'static Pipeline {
        &PIPELINE
    }

    fn emit(&self, module: &mut Module<'_>, job: &Job, output: Output) -> Result<Vec<u8>, String> {
        let code = job.machine.emit(module, output)?;
        if output == Output::Object { llvm::link_shared_object(&code) } else { Ok(code) }
    }

    /// LLVM 22 crashes on some copies between the 16-bit halves of registers, which it uses from gfx11 on.
    fn machine(&self, target: &Target) -> Result<Machine, String> {
        Machine::new(self.source_abi().triple, &target.processor, "-real-true16")
    }

    fn libraries_on_disk(&self) -> String {
        format!("{:?}", rocm::stamp())
    }

    /// Our own code names no `xnack` or `sramecc` mode, and so suits any.
    fn runs(&self, target: &Target, built_for: &str) -> bool {
        let mut parts = built_for.split(':');
        parts.next() == Some(&target.processor)
            && (target.details.is_empty() || parts.all(|mode| target.details.iter().any(|own| own == mode)))
    }

    fn device_name(&self, target: &Target) -> String {
        [&target.processor].into_iter().chain(&target.details).cloned().collect::<Vec<_>>().join(":")
    }

    fn read_bare<'a>(&self, bytes: &'a [u8]) -> Option<Result<BareCode<'a>, String>> {
        let read = || code_object::read(bytes).map(|(processor, kernels)| BareCode { processor, kernels, bytes });
        bytes.starts_with(b"\x7fELF").then(read)
    }

    fn assemble(&self, target: &Target, source: &[u8]) -> Result<(Vec<u8>, String), String> {
        isolated(|| {
            let machine = Machine::new(self.source_abi().triple, &target.processor, &modes_named_in(source))?;
            let (object, log) = machine.assemble(source)?;
            Ok((llvm::link_shared_object(&object)?, log))
        })
    }

    fn id_read_by(&self, instruction: Value<'_>) -> Option<Id> {
        gpu::id_read_by(instruction, "amdgcn.workitem.id", "amdgcn.workgroup.id")
    }

    fn is_barrier(&self, instruction: Value<'_>) -> bool {
        instruction.intrinsic().as_deref() == Some("amdgcn.s.barrier")
    }

    /// The top bit of the program counter.
    fn opaque_zero<'c>(&self, builder: &Builder<'c>) -> Value<'c> {
        builder.with(Opcode::LLVMLShr, builder.intrinsic("amdgcn.s.getpc", builder.context.int(64), &[]), 63)
    }

    fn limit_group<'c>(&self, module: &Editor<'c>, kernel: Function<'c>, most: u32, exact: Option<[u32; 3]>) {
        let set = |key, value: &str| kernel.add_attribute(Place::Function, module.context.text_attribute(key, value));
        set("amdgpu-flat-work-group-size", &format!("{},{most}", if exact.is_some() { most } else { 1 }));
        set("uniform-work-group-size", "true");
        exact.inspect(|size| kernel.set_metadata("reqd_work_group_size", &size.map(|side| module.context.u32(side))));
    }
}

/// The assembler insists that its features are those of the `.amdgcn_target` line.
fn modes_named_in(source: &[u8]) -> String {
    let source = String::from_utf8_lossy(source);
    let line = source.lines().find(|line| line.trim_start().starts_with(".amdgcn_target")).unwrap_or_default();
    let modes = ["sramecc", "xnack"].into_iter().flat_map(|mode| ['+', '-'].map(|sign| (mode, sign)));
    let named = modes.filter(|(mode, sign)| line.contains(&format!(":{mode}{sign}")));
    named.map(|(mode, sign)| format!("{sign}{mode}")).collect::<Vec<_>>().join(",")
}
