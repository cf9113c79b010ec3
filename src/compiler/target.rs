//! The processors that the compiler knows.

use super::llvm::{Machine, host_processor};
use serde::{Deserialize, Serialize};

/// The numbers are stored in program binaries.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Family {
    Amdgcn = 1,
    Ptx = 2,
    X86_64 = 3,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Target {
    pub family: Family,
    pub processor: String,
    pub(super) features: String,
}

/// The AMD processors that both LLVM and ROCm's runtime know.
const AMD_PROCESSORS: &[&str] = &[
    "gfx900", "gfx902", "gfx904", "gfx906", "gfx908", "gfx909", "gfx90a", "gfx90c", "gfx942", "gfx950", "gfx1010",
    "gfx1011", "gfx1012", "gfx1013", "gfx1030", "gfx1031", "gfx1032", "gfx1033", "gfx1034", "gfx1035", "gfx1036",
    "gfx1100", "gfx1101", "gfx1102", "gfx1103", "gfx1150", "gfx1151", "gfx1152", "gfx1153", "gfx1200", "gfx1201",
    "gfx1250",
];

/// NVIDIA compute capabilities, each with the PTX version that we write for it.
const NVIDIA_PROCESSORS: &[(u32, u32)] = &[
    (50, 70),
    (52, 70),
    (60, 70),
    (61, 70),
    (70, 70),
    (75, 70),
    (80, 70),
    (86, 71),
    (89, 78),
    (90, 80),
    (100, 86),
    (120, 87),
];

impl Target {
    pub fn host() -> Self {
        let (processor, features) = host_processor();
        Self { family: Family::X86_64, processor, features }
    }

    /// No `xnack` or `sramecc` is named, so the code suits either setting.
    pub fn amd(processor: &str) -> Option<Self> {
        let known = AMD_PROCESSORS.contains(&processor);
        known.then(|| Self { family: Family::Amdgcn, processor: processor.to_owned(), features: String::new() })
    }

    /// The newest known target that a GPU of this compute capability (90 for 9.0) runs.
    pub fn nvidia(capability: u32) -> Option<Self> {
        let (sm, ptx) = NVIDIA_PROCESSORS.iter().rfind(|(sm, _)| *sm <= capability)?;
        Some(Self { family: Family::Ptx, processor: format!("sm_{sm}"), features: format!("+ptx{ptx}") })
    }

    /// Whether bitcode made for another target can be compiled for this one; if not, why.
    pub fn accepts(&self, family: Family, processor: &str) -> Result<(), String> {
        let sm = |name: &str| name.strip_prefix("sm_")?.parse::<u32>().ok();
        let suits = match family {
            _ if family != self.family => false,
            Family::Amdgcn => processor == self.processor,
            Family::Ptx => sm(processor).is_some() && sm(processor) <= sm(&self.processor),
            Family::X86_64 => true,
        };
        if suits { Ok(()) } else { Err(format!("it was built for {processor}, not {}", self.processor)) }
    }

    /// The triple that clang sees. For the host that is NVPTX too: its names and calls match libclc's, and its
    /// pointers keep their address spaces.
    pub(super) fn source_triple(&self) -> &'static str {
        if self.family == Family::Amdgcn { "amdgcn-amd-amdhsa" } else { "nvptx64-nvidia-cuda" }
    }

    pub(super) fn machine(&self) -> Result<Machine, String> {
        let triple = if self.family == Family::X86_64 { "x86_64-unknown-linux-gnu" } else { self.source_triple() };
        Machine::new(triple, &self.processor, &self.features)
    }
}

/// The address spaces on which both source triples agree.
pub(super) mod space {
    pub const GLOBAL: u32 = 1;
    pub const LOCAL: u32 = 3;
    pub const CONSTANT: u32 = 4;
}
