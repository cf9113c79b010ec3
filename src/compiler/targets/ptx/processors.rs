//! The processors, and what each has.

use super::Ptx;
use crate::compiler::target::{DotProducts, Target};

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

/// The last version of PTX that a driver for CUDA 11 reads. It has sm_90, but not all of its instructions.
const PTX_OF_CUDA_11: u32 = 78;

impl Target {
    /// The newest known target that a GPU of this compute capability (90 for 9.0) runs.
    pub fn nvidia(capability: u32) -> Option<Self> {
        Self::nvidia_with_driver(capability, u32::MAX)
    }

    /// The same, under a driver for this major version of CUDA.
    pub fn nvidia_with_driver(capability: u32, cuda: u32) -> Option<Self> {
        let &(sm, ptx) = NVIDIA_PROCESSORS.iter().rfind(|(sm, _)| *sm <= capability)?;
        let ptx = if cuda < 12 { ptx.min(PTX_OF_CUDA_11) } else { ptx };
        Some(Self {
            details: vec![format!("sm_{capability}")],
            dot_products: if sm >= 61 { DotProducts::AnySigns } else { DotProducts::None },
            ..Self::new(&Ptx, format!("sm_{sm}"), format!("+ptx{ptx}"))
        })
    }
}

/// PTX runs on later processors too, unless a suffix ties it to one.
pub fn runs(target: &Target, built_for: &str) -> bool {
    let capability = |name: &str| name.strip_prefix("sm_")?.parse::<u32>().ok();
    let own = capability(&target.details[0]);
    capability(built_for.trim_end_matches(['a', 'f'])) == own || capability(built_for).is_some_and(|sm| Some(sm) <= own)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_gpu_between_two_known_ones_takes_ptx_up_to_its_own_capability() {
        let target = Target::nvidia(87).unwrap();
        assert_eq!(target.processor, "sm_86");
        assert_eq!(["sm_86", "sm_87", "sm_89"].map(|name| runs(&target, name)), [true, true, false]);
    }

    #[test]
    fn a_driver_for_cuda_11_gets_ptx_that_it_reads() {
        let version = |capability, cuda| Target::nvidia_with_driver(capability, cuda).unwrap().features;
        assert_eq!([version(90, 11), version(90, 12), version(80, 11)], ["+ptx78", "+ptx80", "+ptx70"]);
    }
}
