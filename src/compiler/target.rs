//! The processors that the compiler knows.

use super::llvm::{Machine, host_processor};
use crate::settings::SETTINGS;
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
    /// An AMD device's `xnack` and `sramecc` settings, such as `xnack-`. Our own code suits any.
    modes: Vec<String>,
    /// An NVIDIA device's own compute capability, which may be later than its processor's.
    capability: u32,
    /// Whether loops poll [`Header::stop_flag`](super::abi::Header::stop_flag). Only for the CPU.
    pub stoppable: bool,
}

/// What a CPU's vector unit can do.
#[derive(Clone, Copy)]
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

/// The levels of the x86-64 psABI, each with the features that [`Target::simd`] asks about.
const X86_LEVELS: [(&str, &str); 4] = [
    ("x86-64", ""),
    ("x86-64-v2", ""),
    ("x86-64-v3", "+avx,+avx2,+fma"),
    ("x86-64-v4", "+avx,+avx2,+fma,+avx512f,+avx512bw"),
];

/// The processors whose gather instructions lose to a load for each lane.
const SLOW_GATHERS: [&str; 5] = ["haswell", "bdver4", "znver1", "znver2", "x86-64-v3"];

/// The AMD processors that both LLVM and ROCm's runtime know, each with its number in an ELF header.
#[rustfmt::skip]
pub(super) const AMD_PROCESSORS: &[(&str, u32)] = &[
    ("gfx900", 0x2c), ("gfx902", 0x2d), ("gfx904", 0x2e), ("gfx906", 0x2f), ("gfx908", 0x30), ("gfx909", 0x31),
    ("gfx90a", 0x3f), ("gfx90c", 0x32), ("gfx942", 0x4c), ("gfx950", 0x4f),
    ("gfx1010", 0x33), ("gfx1011", 0x34), ("gfx1012", 0x35), ("gfx1013", 0x42),
    ("gfx1030", 0x36), ("gfx1031", 0x37), ("gfx1032", 0x38), ("gfx1033", 0x39), ("gfx1034", 0x3e), ("gfx1035", 0x3d),
    ("gfx1036", 0x45),
    ("gfx1100", 0x41), ("gfx1101", 0x46), ("gfx1102", 0x47), ("gfx1103", 0x44),
    ("gfx1150", 0x43), ("gfx1151", 0x4a), ("gfx1152", 0x55), ("gfx1153", 0x58),
    ("gfx1200", 0x48), ("gfx1201", 0x4e), ("gfx1250", 0x49),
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
    /// The most work-items in a group on the CPU.
    pub const CPU_GROUP_ITEMS: u32 = 4096;

    /// The size of the largest variable that a program may have.
    pub const MOST_VARIABLE_BYTES: u64 = 128 << 20;

    fn new(family: Family, processor: String, features: String) -> Self {
        Self { family, processor, features, modes: Vec::new(), capability: 0, stoppable: false }
    }

    pub fn host() -> Self {
        let (processor, features) = host_processor();
        let host = Self::new(Family::X86_64, processor, features);
        let can_run = |features: &str| features.split_terminator(',').all(|feature| host.has(&feature[1..]));
        match X86_LEVELS
            .iter()
            .find(|&&(name, features)| SETTINGS.cpu_level.as_deref() == Some(name) && can_run(features))
        {
            Some(&(name, features)) => Self::new(Family::X86_64, name.into(), features.into()),
            None => host,
        }
    }

    fn has(&self, feature: &str) -> bool {
        self.features.split(',').any(|listed| listed.strip_prefix('+') == Some(feature))
    }

    pub fn simd(&self) -> Simd {
        let is_avx512 = self.has("avx512f") && self.has("avx512bw");
        Simd {
            register_bits: if is_avx512 {
                512
            } else if self.has("avx2") {
                256
            } else {
                128
            },
            registers: if is_avx512 { 32 } else { 16 },
            has_mask_registers: is_avx512,
            masks_from_bytes: if is_avx512 {
                1
            } else if self.has("avx") {
                4
            } else {
                u32::MAX
            },
            gathers: self.has("avx2") && !SLOW_GATHERS.contains(&&*self.processor),
            scatters: is_avx512,
        }
    }

    /// From a target id such as `gfx90a:sramecc+:xnack-`.
    pub fn amd(id: &str) -> Option<Self> {
        let mut parts = id.split(':').map(str::to_owned);
        let processor = parts.next().filter(|processor| Self::amd_processors().any(|known| known == processor))?;
        Some(Self { modes: parts.collect(), ..Self::new(Family::Amdgcn, processor, String::new()) })
    }

    pub fn amd_processors() -> impl Iterator<Item = &'static str> {
        AMD_PROCESSORS.iter().map(|&(name, _)| name)
    }

    /// The newest known target that a GPU of this compute capability (90 for 9.0) runs.
    pub fn nvidia(capability: u32) -> Option<Self> {
        let (sm, ptx) = NVIDIA_PROCESSORS.iter().rfind(|(sm, _)| *sm <= capability)?;
        Some(Self { capability, ..Self::new(Family::Ptx, format!("sm_{sm}"), format!("+ptx{ptx}")) })
    }

    /// An AMD processor's major and minor version: 9 and 0 for gfx90a. Zeros for any other.
    pub fn gfx_version(&self) -> [u32; 2] {
        let digits = self.processor.strip_prefix("gfx").and_then(|digits| digits.get(..digits.len() - 1)?.parse().ok());
        digits.map_or([0, 0], |digits: u32| [digits / 10, digits % 10])
    }

    pub fn sub_group_size(&self) -> u32 {
        match self.family {
            Family::X86_64 => self.simd().lanes(),
            _ if self.gfx_version()[0] == 9 => 64,
            _ => 32,
        }
    }

    /// Whether one instruction multiplies four pairs of unsigned bytes and adds them up, and another signed ones.
    pub fn has_byte_dot_products(&self) -> bool {
        match self.family {
            Family::Ptx => self.processor[3..].parse().is_ok_and(|capability: u32| capability >= 61),
            Family::Amdgcn => {
                let older = ["gfx906", "gfx908", "gfx90a", "gfx1011", "gfx1012"].contains(&&*self.processor);
                older || matches!(self.gfx_version(), [9, 4 | 5] | [10, 3] | [11, _] | [12, 0])
            }
            Family::X86_64 => false,
        }
    }

    /// Whether a binary made for the processor or target id `built_for` suits this target; if not, why.
    pub fn accepts(&self, family: Family, built_for: &str) -> Result<(), String> {
        let mut parts = built_for.split(':');
        let processor = parts.next().unwrap_or_default();
        let sm = |name: &str| name.strip_prefix("sm_")?.parse::<u32>().ok();
        let suits = match family {
            _ if family != self.family => false,
            Family::Amdgcn => {
                processor == self.processor
                    && (self.modes.is_empty() || parts.all(|mode| self.modes.iter().any(|own| own == mode)))
            }
            // PTX runs on later processors too, unless a suffix ties it to one.
            Family::Ptx => {
                sm(processor.trim_end_matches(['a', 'f'])) == Some(self.capability)
                    || sm(processor).is_some_and(|number| number <= self.capability)
            }
            Family::X86_64 => true,
        };
        let own = [&self.processor].into_iter().chain(&self.modes).cloned().collect::<Vec<_>>().join(":");
        let built_for = if family == Family::X86_64 { "x86-64" } else { built_for };
        if suits { Ok(()) } else { Err(format!("it was built for {built_for}, not {own}")) }
    }

    /// The triple that clang sees. For the host that is NVPTX too: its names and calls match libclc's, and its
    /// pointers keep their address spaces.
    pub(super) fn source_triple(&self) -> &'static str {
        if self.family == Family::Amdgcn { "amdgcn-amd-amdhsa" } else { "nvptx64-nvidia-cuda" }
    }

    /// For [`Target::source_triple`].
    pub(super) fn source_machine(&self) -> Result<Machine, String> {
        if self.family == Family::X86_64 { Machine::new(self.source_triple(), "", "") } else { self.machine() }
    }

    pub(super) fn machine(&self) -> Result<Machine, String> {
        let triple = if self.family == Family::X86_64 { "x86_64-unknown-linux-gnu" } else { self.source_triple() };
        let tuning = if self.family == Family::X86_64 && self.simd().gathers { ",+fast-gather" } else { "" };
        Machine::new(triple, &self.processor, &format!("{}{tuning}", self.features))
    }
}

/// The address spaces on which both source triples agree.
pub(super) mod space {
    pub const GENERIC: u32 = 0;
    pub const GLOBAL: u32 = 1;
    pub const LOCAL: u32 = 3;
    pub const CONSTANT: u32 = 4;
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_gpu_between_two_known_ones_takes_ptx_up_to_its_own_capability() {
        let target = Target::nvidia(87).unwrap();
        assert_eq!(target.processor, "sm_86");
        let accepted = ["sm_86", "sm_87", "sm_89"].map(|name| target.accepts(Family::Ptx, name).is_ok());
        assert_eq!(accepted, [true, true, false]);
    }
}
