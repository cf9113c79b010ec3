//! The processors, and what each has.

use super::Amdgcn;
use crate::compiler::target::{DotProducts, Target};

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

impl Target {
    /// From a target id such as `gfx90a:sramecc+:xnack-`.
    pub fn amd(id: &str) -> Option<Self> {
        let mut parts = id.split(':').map(str::to_owned);
        let processor = parts.next().filter(|processor| Self::amd_processors().any(|known| known == processor))?;
        let target = Self::new(&Amdgcn, processor, String::new());
        let has_dot_products = matches!(target.gfx_version(), [9, 4 | 5] | [10, 3] | [11, _] | [12, 0])
            || ["gfx906", "gfx908", "gfx90a", "gfx1011", "gfx1012"].contains(&&*target.processor);
        Some(Self {
            details: parts.collect(),
            sub_group_size: if target.gfx_version()[0] == 9 { 64 } else { 32 },
            dot_products: if has_dot_products { DotProducts::SameSigns } else { DotProducts::None },
            ..target
        })
    }

    pub fn amd_processors() -> impl Iterator<Item = &'static str> {
        AMD_PROCESSORS.iter().map(|&(name, _)| name)
    }

    /// An AMD processor's major and minor version: 9 and 0 for gfx90a. Zeros for any other.
    pub fn gfx_version(&self) -> [u32; 2] {
        let digits = self.processor.strip_prefix("gfx").and_then(|digits| digits.get(..digits.len() - 1)?.parse().ok());
        digits.map_or([0, 0], |digits: u32| [digits / 10, digits % 10])
    }
}
