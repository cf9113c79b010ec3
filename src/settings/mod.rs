//! Every setting of the driver, read from the environment once. `docs/usage.md` has the same table.

mod checks;

pub use checks::Checks;

use serde::{Deserialize, Serialize};
use std::env;
use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::LazyLock;

pub struct Settings {
    /// `FERRICL_BACKENDS`: the back ends to offer; all of them if `None`.
    pub backends: Option<Vec<String>>,
    /// `FERRICL_IDENTITY`: whose names the platforms go by.
    pub identity: Identity,
    /// `FERRICL_HIP_LIBRARY`: the HIP runtime to open, in place of the search.
    pub hip_library: Option<PathBuf>,
    /// `ROCM_PATH`: where ROCm is installed.
    pub rocm: PathBuf,
    /// `FERRICL_CACHE`: the folder for compiled programs, unless the cache is off.
    pub cache: Option<PathBuf>,
    /// `FERRICL_CACHE_SIZE`: the most that the cache holds. The variable is in MiB.
    pub cache_bytes: u64,
    /// `FERRICL_BUS_ADDRESSABLE`: whether to list cl_amd_bus_addressable_memory.
    pub bus_addressable: bool,
    /// `FERRICL_CPU_LEVEL`: a level of x86-64 to compile for, in place of the host's processor.
    pub cpu_level: Option<String>,
    pub compiler: CompilerSettings,
    /// `FERRICL_DUMP`: the folder for the IR after each pass.
    pub dump: Option<PathBuf>,
    /// `verify` in `FERRICL_PASSES`: whether LLVM's verifier runs after each pass.
    pub verifies_passes: bool,
    /// `FERRICL_SPECIALISE`: which GPU kernels get variants.
    pub specialise: Specialise,
    /// `FERRICL_LOG`: the log filter.
    pub log: Option<String>,
    /// `FERRICL_TRACE`: the file for a timeline.
    pub trace: Option<PathBuf>,
    /// `FERRICL_SANITIZE`, as it is given.
    pub sanitize: Option<String>,
    /// `FERRICL_SANITIZE_REPORT`: the file for the sanitizer's findings.
    pub sanitizer_report: Option<PathBuf>,
    /// `FERRICL_PERF_MAP`: whether to tell `perf` the names of the CPU's kernels.
    pub perf_map: bool,
    /// `FERRICL_RUNNING`: the file in which `ferricl run` looks for the kernels that a crash cut short.
    pub running: Option<PathBuf>,
    /// `FERRICL_CAPTURE`: the folder to record launches in.
    pub capture: Option<PathBuf>,
    /// `FERRICL_CAPTURE_SIZE`: the most that a capture holds. The variable is in MiB.
    pub capture_bytes: u64,
    /// `FERRICL_CAPTURE_KERNELS`: the names of the kernels to capture; all of them if `None`.
    pub captured_kernels: Option<Vec<String>>,
}

/// The settings that change the machine code, and so are part of its identity in the cache and in binaries.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct CompilerSettings {
    /// The words in `FERRICL_PASSES` that should each be a minus sign and the name of a pass.
    pub left_out: Vec<String>,
    /// The number in `FERRICL_PASSES`: no optional pass after that one runs.
    pub last: Option<usize>,
    /// `FERRICL_CPU_TEAM`: the lanes and rows of work-items that run together and the lanes' axis, in place of the
    /// compiler's choice.
    pub cpu_team: Option<[u32; 3]>,
    /// `FERRICL_CPU_AS_GPU`: whether the CPU's kernels go through the GPUs' passes first.
    pub cpu_as_gpu: bool,
    /// `FERRICL_SANITIZE`; `None` if the sanitizer is off.
    pub checks: Option<Checks>,
}

impl CompilerSettings {
    /// Whether the optional pass with this number and name is to be skipped.
    pub fn leaves_out(&self, number: usize, name: &str) -> bool {
        self.last.is_some_and(|last| number > last)
            || self.left_out.iter().any(|word| word.strip_prefix('-') == Some(name))
    }
}

#[derive(Clone, Copy)]
pub enum Identity {
    Own,
    /// Each device is on a platform of its maker's.
    OfMaker,
    Of(Brand),
}

/// The vendors whose platforms programs know by name.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Brand {
    Amd,
    Nvidia,
    Intel,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Specialise {
    Off,
    Hot,
    /// Each launch waits for its variant, and groups are merged however few they are.
    Always,
}

pub static SETTINGS: LazyLock<Settings> = LazyLock::new(|| Settings {
    backends: text("FERRICL_BACKENDS").map(|list| list.split(',').map(|name| name.trim().to_lowercase()).collect()),
    identity: match text("FERRICL_IDENTITY").map(|name| name.to_lowercase()).as_deref() {
        Some("vendor") => Identity::OfMaker,
        Some("amd") => Identity::Of(Brand::Amd),
        Some("nvidia") => Identity::Of(Brand::Nvidia),
        Some("intel") => Identity::Of(Brand::Intel),
        _ => Identity::Own,
    },
    hip_library: variable("FERRICL_HIP_LIBRARY").map(PathBuf::from),
    rocm: variable("ROCM_PATH").unwrap_or("/opt/rocm".into()).into(),
    cache: match variable("FERRICL_CACHE") {
        Some(value) if value == "off" => None,
        Some(folder) => Some(folder.into()),
        None => user_cache().map(|folder| folder.join("ferricl")),
    },
    cache_bytes: size("FERRICL_CACHE_SIZE"),
    bus_addressable: variable("FERRICL_BUS_ADDRESSABLE").is_some_and(|value| value == "1"),
    cpu_level: text("FERRICL_CPU_LEVEL"),
    compiler: CompilerSettings {
        left_out: pass_words().into_iter().filter(|word| word != "verify" && word.parse::<usize>().is_err()).collect(),
        last: pass_words().iter().find_map(|word| word.parse().ok()),
        cpu_team: text("FERRICL_CPU_TEAM").and_then(|text| team(&text)),
        cpu_as_gpu: variable("FERRICL_CPU_AS_GPU").is_some_and(|value| value == "1"),
        checks: text("FERRICL_SANITIZE").and_then(|list| Checks::parse(&list).unwrap_or(Some(Checks::DEFAULT))),
    },
    dump: variable("FERRICL_DUMP").map(PathBuf::from),
    verifies_passes: pass_words().iter().any(|word| word == "verify"),
    specialise: match text("FERRICL_SPECIALISE").as_deref() {
        Some("off") => Specialise::Off,
        Some("always") => Specialise::Always,
        _ => Specialise::Hot,
    },
    log: text("FERRICL_LOG"),
    trace: variable("FERRICL_TRACE").map(PathBuf::from),
    sanitize: text("FERRICL_SANITIZE"),
    sanitizer_report: variable("FERRICL_SANITIZE_REPORT").map(PathBuf::from),
    perf_map: variable("FERRICL_PERF_MAP").is_some_and(|value| value == "1"),
    running: variable("FERRICL_RUNNING").map(PathBuf::from),
    capture: variable("FERRICL_CAPTURE").map(PathBuf::from),
    capture_bytes: size("FERRICL_CAPTURE_SIZE"),
    captured_kernels: text("FERRICL_CAPTURE_KERNELS")
        .map(|list| list.split(',').map(|name| name.trim().into()).collect()),
});

/// An empty variable counts as unset.
fn variable(name: &str) -> Option<OsString> {
    env::var_os(name).filter(|value| !value.is_empty())
}

fn text(name: &str) -> Option<String> {
    variable(name).map(|value| value.to_string_lossy().into_owned())
}

/// The bytes of a number of MiB, which is 1024 by default.
fn size(name: &str) -> u64 {
    text(name).and_then(|size| size.parse().ok()).unwrap_or(1024u64).saturating_mul(1 << 20)
}

fn pass_words() -> Vec<String> {
    let list = text("FERRICL_PASSES").unwrap_or_default();
    list.split([',', ' ']).filter(|word| !word.is_empty()).map(str::to_owned).collect()
}

fn user_cache() -> Option<PathBuf> {
    let xdg = variable("XDG_CACHE_HOME").map(PathBuf::from).filter(|folder| folder.is_absolute());
    xdg.or_else(|| Some(PathBuf::from(variable("HOME")?).join(".cache")))
}

/// `8`, `8x2` or `8x2y`.
pub(crate) fn team(text: &str) -> Option<[u32; 3]> {
    let (text, axis) = text.strip_suffix('y').map_or((text, 0), |rest| (rest, 1));
    let (lanes, rows) = text.split_once('x').unwrap_or((text, "1"));
    let side = |text: &str| text.parse().ok().filter(|&side: &u32| side.is_power_of_two() && side <= 64);
    Some([side(lanes)?, side(rows)?, axis])
}
