//! The processors, and what each has.

use super::X86_64;
use crate::compiler::llvm::host_processor;
use crate::compiler::target::{Simd, Target};
use crate::compiler::targets::cpu;
use crate::settings::SETTINGS;

/// The levels of the x86-64 psABI, each with the features that the vectoriser asks about.
const LEVELS: [(&str, &str); 4] = [
    ("x86-64", ""),
    ("x86-64-v2", ""),
    ("x86-64-v3", "+avx,+avx2,+fma"),
    ("x86-64-v4", "+avx,+avx2,+fma,+avx512f,+avx512bw"),
];

/// The processors whose gather instructions lose to a load for each lane.
const SLOW_GATHERS: [&str; 5] = ["haswell", "bdver4", "znver1", "znver2", "x86-64-v3"];

fn has(features: &str, feature: &str) -> bool {
    features.split(',').any(|listed| listed.strip_prefix('+') == Some(feature))
}

impl Target {
    /// This machine's processor, or the lesser level that the user asks for.
    pub fn host() -> Self {
        let (processor, features) = host_processor();
        let can_run = |level: &Self| level.features.split_terminator(',').all(|each| has(&features, &each[1..]));
        let level = SETTINGS.cpu_level.as_deref().and_then(Self::x86_64_level).filter(can_run);
        level.unwrap_or_else(|| Self::x86_64(processor, features))
    }

    pub(in crate::compiler) fn x86_64_level(name: &str) -> Option<Self> {
        LEVELS.iter().find(|level| level.0 == name).map(|&(name, features)| Self::x86_64(name.into(), features.into()))
    }

    fn x86_64(processor: String, features: String) -> Self {
        let has = |feature| has(&features, feature);
        let is_avx512 = has("avx512f") && has("avx512bw");
        let (register_bits, masks_from_bytes) = match () {
            () if is_avx512 => (512, 1),
            () if has("avx2") => (256, 4),
            () if has("avx") => (128, 4),
            () => (128, u32::MAX),
        };
        let simd = Simd {
            register_bits,
            registers: if is_avx512 { 32 } else { 16 },
            has_mask_registers: is_avx512,
            masks_from_bytes,
            gathers: has("avx2") && !SLOW_GATHERS.contains(&&*processor),
            scatters: is_avx512,
        };
        let target = Self::new(&X86_64, processor, features);
        Self { simd, sub_group_size: simd.lanes(), max_group_items: cpu::MAX_GROUP_ITEMS, ..target }
    }
}
