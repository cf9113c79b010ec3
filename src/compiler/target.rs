//! What the compiler asks of a target. [`targets`](super::targets) has the answers, in a folder for each.

use super::abi::Kernel;
use super::builtins::Archive;
use super::llvm::{Builder, Editor, Function, Machine, Module, Output, Value};
use super::pipeline::{Job, Pipeline};
use crate::settings::{CompilerSettings, SETTINGS};
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use std::ops::Deref;

/// A processor to compile for. Two targets are equal only if they get the same code.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Target {
    pub family: Family,
    pub processor: String,
    /// In LLVM's spelling.
    pub(super) features: String,
    /// What else decides which binaries the device runs: AMD's `xnack-`, for one, or NVIDIA's compute capability.
    pub(super) details: Vec<String>,
    pub sub_group_size: u32,
    pub max_group_items: u32,
    pub dot_products: DotProducts,
    /// A CPU's vector unit.
    pub(super) simd: Simd,
    /// Whether loops poll [`Header::stop_flag`](super::abi::Header::stop_flag). Only for the CPU.
    pub stoppable: bool,
    pub(super) settings: CompilerSettings,
}

/// Which dot products of four bytes are one instruction.
#[derive(Clone, Copy, PartialEq, PartialOrd, Serialize, Deserialize)]
pub enum DotProducts {
    None,
    SameSigns,
    AnySigns,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Simd {
    pub register_bits: u32,
    pub registers: u32,
    pub has_mask_registers: bool,
    /// The size of the narrowest elements that it loads and stores under a mask.
    pub masks_from_bytes: u32,
    pub gathers: bool,
    pub scatters: bool,
}

impl Simd {
    /// The 32-bit lanes of a register.
    pub fn lanes(self) -> u32 {
        self.register_bits / 32
    }
}

impl Target {
    /// The sizes that a kernel may require, in rising order. A GPU's narrow sub-group is a part of a warp or wave.
    pub fn sub_group_sizes(&self) -> Vec<u32> {
        BTreeSet::from([8, 16, 32, self.sub_group_size]).into_iter().collect()
    }

    /// The size of the largest variable that a program may have.
    pub const MOST_VARIABLE_BYTES: u64 = 128 << 20;

    /// With the limits that every GPU has, and nothing optional.
    pub(super) fn new(isa: &'static dyn Isa, processor: String, features: String) -> Self {
        Self {
            family: Family(isa),
            processor,
            features,
            details: Vec::new(),
            sub_group_size: 32,
            max_group_items: 1024,
            dot_products: DotProducts::None,
            simd: Simd::default(),
            stoppable: false,
            settings: SETTINGS.compiler.clone(),
        }
    }

    /// Whether a binary made for the processor or target id `built_for` suits this target; if not, why.
    pub fn accepts(&self, family: Family, built_for: &str) -> Result<(), String> {
        if family == self.family && family.runs(self, built_for) {
            return Ok(());
        }
        Err(format!("it was built for {}, not {}", family.binary_name(built_for), self.family.device_name(self)))
    }

    pub fn is_sanitized(&self) -> bool {
        self.settings.checks.is_some()
    }

    pub(super) fn pipeline(&self) -> &'static Pipeline {
        self.family.pipeline(self)
    }
}

/// An instruction set, as a value that can be compared and stored.
#[derive(Clone, Copy)]
pub struct Family(pub(super) &'static dyn Isa);

impl PartialEq for Family {
    fn eq(&self, other: &Self) -> bool {
        self.number() == other.number()
    }
}

impl Deref for Family {
    type Target = dyn Isa;

    fn deref(&self) -> &Self::Target {
        self.0
    }
}

/// How clang writes IR for the triple that it sees. The SPIR-V reader writes the same.
pub struct SourceAbi {
    pub triple: &'static str,
    pub private_space: u32,
    pub image_space: u32,
    /// The calling convention of a kernel, as text and as a number.
    pub kernel_convention: (&'static str, u32),
    /// The type and the attribute of a kernel's parameter that stands for a struct.
    pub struct_parameter: (&'static str, &'static str),
    /// As text.
    pub module_flags: &'static str,
}

/// The address spaces on which all source triples agree.
pub(super) mod space {
    pub const GENERIC: u32 = 0;
    pub const GLOBAL: u32 = 1;
    pub const LOCAL: u32 = 3;
    pub const CONSTANT: u32 = 4;
}

/// How much the code tells a debugger or a profiler.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum DebugInfo {
    /// `.loc` directives, from which the vendor's assembler makes the tables.
    LineDirectives,
    LineTables,
    /// Line tables, and the variables with their types.
    Variables,
}

/// An id within one launch of the device, by dimension.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Id {
    Item(usize),
    Group(usize),
}

/// Machine code with no container around it.
pub struct BareCode<'a> {
    pub processor: String,
    pub kernels: Vec<Kernel>,
    pub bytes: &'a [u8],
}

/// All that differs between instruction sets. Shared code asks this, and never which one it has.
pub trait Isa: Sync {
    /// Stored in program binaries.
    fn number(&self) -> u32;

    // From source to machine code

    fn source_abi(&self) -> &'static SourceAbi;
    fn clang_arguments<'a>(&self, target: &'a Target) -> Vec<&'a str>;
    /// What `-g` gives.
    fn debug_info(&self) -> DebugInfo;
    /// The overlay of built-ins, and libclc under it.
    fn libraries(&self) -> [&'static Archive; 2];
    fn pipeline(&self, target: &Target) -> &'static Pipeline;
    /// [`Output::Object`] stands for whatever the device loads.
    fn emit(&self, module: &mut Module<'_>, job: &Job, output: Output) -> Result<Vec<u8>, String>;

    fn machine(&self, target: &Target) -> Result<Machine, String> {
        self.source_machine(target)
    }

    fn source_machine(&self, target: &Target) -> Result<Machine, String> {
        Machine::new(self.source_abi().triple, &target.processor, &target.features)
    }

    /// Whether the back end, and not the code, makes the processor flush subnormals.
    fn launch_sets_float_mode(&self) -> bool {
        false
    }

    /// Whether a kernel can call a function of the driver.
    fn can_call_host(&self) -> bool {
        false
    }

    /// Whether programs take the vendor's name to mean sub-groups of a whole warp.
    fn promises_warps(&self) -> bool {
        false
    }

    /// Changes when a library does that the target links from the disk.
    fn libraries_on_disk(&self) -> String {
        String::new()
    }

    // Binaries

    /// Whether `target` runs a binary that is built for this processor of the family.
    fn runs(&self, target: &Target, built_for: &str) -> bool;

    fn binary_name<'a>(&self, built_for: &'a str) -> &'a str {
        built_for
    }

    fn device_name(&self, target: &Target) -> String {
        target.processor.clone()
    }

    /// `None` if the bytes are not this family's kind of file.
    fn read_bare<'a>(&self, _bytes: &'a [u8]) -> Option<Result<BareCode<'a>, String>> {
        None
    }

    /// Makes bare code of a whole file of assembly, and returns that with the warnings.
    fn assemble(&self, _target: &Target, _source: &[u8]) -> Result<(Vec<u8>, String), String> {
        Err("error: the device takes no assembly programs\n".into())
    }

    // What the passes that several targets share ask about instructions

    fn id_read_by(&self, instruction: Value<'_>) -> Option<Id>;
    fn is_barrier(&self, instruction: Value<'_>) -> bool;
    /// An integer that is zero, which neither LLVM nor the vendor's assembler can tell.
    fn opaque_zero<'c>(&self, builder: &Builder<'c>) -> Value<'c>;

    /// Tells the code generator that a group has at most so many work-items, and perhaps exactly this size.
    fn limit_group<'c>(&self, _module: &Editor<'c>, _kernel: Function<'c>, _most: u32, _exact: Option<[u32; 3]>) {}
}
