//! The instruction sets, a folder for each. `gpu` and `cpu` hold the passes that those of one kind share.

mod amdgcn;
mod cpu;
mod gpu;
mod ptx;
mod x86_64;

use super::pipeline::Pipeline;
use super::target::{Family, Isa, Target};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

const ALL: [&dyn Isa; 3] = [&amdgcn::Amdgcn, &ptx::Ptx, &x86_64::X86_64];

/// Every table of passes.
pub(super) const PIPELINES: [&Pipeline; 4] =
    [&amdgcn::PIPELINE, &ptx::PIPELINE, &x86_64::PIPELINE, &x86_64::PIPELINE_AS_GPU];

impl Family {
    pub(super) fn all() -> impl Iterator<Item = Self> {
        ALL.into_iter().map(Self)
    }

    pub(super) fn with_number(number: u32) -> Option<Self> {
        Self::all().find(|family| family.number() == number)
    }
}

impl Serialize for Family {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.number().serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Family {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::with_number(u32::deserialize(deserializer)?).ok_or_else(|| de::Error::custom("unknown instruction set"))
    }
}

/// A misspelt name would otherwise clear a pass that is at fault. One setting serves every device, so a name may be any
/// target's.
pub(super) fn check_pass_names(target: &Target) -> Result<(), String> {
    let optional = || PIPELINES.into_iter().flat_map(Pipeline::passes).filter(|(.., pass)| pass.is_optional);
    let is_known = |word: &&String| optional().any(|(.., pass)| word.strip_prefix('-') == Some(pass.name));
    match target.settings.left_out.iter().find(|word| !is_known(word)) {
        Some(word) => {
            Err(format!("error: FERRICL_PASSES: '{word}' is not a minus sign and the name of an optional pass\n"))
        }
        None => Ok(()),
    }
}
