//! The options that are accepted and have no effect: hints, things that we always do, and the vendors' own options,
//! which programs pass on seeing a vendor's name or extensions. None of them changes what a valid program computes.

/// A name that ends in `*` stands for all that start so.
#[rustfmt::skip]
const ALONE: &[&str] = &[
    "-cl-kernel-arg-info", "-cl-strict-aliasing", "-cl-no-subgroup-ifp",
    "-g", "-g0", "-g1", "-g2", "-g3", "-gdwarf*", "-gline-tables-only",
    "-O", "-O1", "-O2", "-O3", "-O4", "-O5", "-Os", "-Oz", "-Og",
    // NVIDIA, Intel, Arm and Qualcomm
    "-cl-nv-*", "-nv-*", "-cl-intel-*", "-ze-opt-*", "-profiling", "-auto-prefetch-level=*", "-cl-arm-*", "-qcom-*",
    // AMD
    "-save-temps*", "-dump-*", "-frontend*", "-legacy", "-m64", "-time", "-kernel-cache*", "-print-compile-phases",
    "-cl-internal-kernel", "-Wf,*", "-Wb,*", "-Wh,*", "-unroll-*", "-scopt=*", "-scras=*", "-srt=*", "-apt=*", "-slc=*",
    "-ilcth=*", "-ilsth=*", "-ilkth=*", "-wokth=*", "-xnack", "-force-wave-size-32", "-force-wgp-mode",
    "-code-object-version*", "-mcode-object-version=*", "-mcpu=*",
];

/// Each is a switch that comes after `-f` or `-fno-`, or else `-m` or `-mno-`.
#[rustfmt::skip]
const SWITCHES: &[&str] = &[
    "bin-*", "only-bin-source", "sc-*", "alias", "per-pointer-uav", "use-jit", "force-jit", "force-llvm", "use-native*",
    "inline", "user-no-inline", "lib-no-inline", "enable-dump", "mad-enable", "fma-enable", "disable-avx", "c99-inline",
    "strict-aliasing", "unroll-loops", "builtin",
    "fast-fma", "fast-fmaf", "image-support", "small-global-objects", "cumode", "xnack", "wavefrontsize64",
];

/// These take the next word as their value.
const WITH_VALUE: &[&str] = &["-cl-nv-arch", "-cl-nv-cstd", "-mllvm"];

fn lists(patterns: &[&str], name: &str) -> bool {
    patterns.iter().any(|pattern| pattern.strip_suffix('*').map_or(name == *pattern, |start| name.starts_with(start)))
}

pub fn is_ignored(option: &str) -> bool {
    let switch = ["-fno-", "-f", "-mno-", "-m"].iter().find_map(|start| option.strip_prefix(start));
    lists(ALONE, option) || switch.is_some_and(|switch| lists(SWITCHES, switch))
}

pub fn is_ignored_with_next_word(option: &str) -> bool {
    WITH_VALUE.contains(&option)
}
