//! Finds a usable HIP runtime, or says why there is none.

use super::runtime::Hip;
use crate::backend::gpu::api::open_library;
use crate::rocm;
use crate::settings::SETTINGS;
use std::ffi::{CStr, OsStr, c_int, c_void};
use std::fs::OpenOptions;
use std::io::ErrorKind;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

const KERNEL_DRIVER: &str = "/dev/kfd";
/// What WSL2 has in its place.
const WSL_DRIVER: &str = "/dev/dxg";
/// Version 5 is opened only to say that it is too old.
const NAMES: [&str; 3] = ["libamdhip64.so.7", "libamdhip64.so.6", "libamdhip64.so.5"];

/// The runtime, and a note that names it.
pub fn runtime() -> Result<(&'static Hip, String), String> {
    let is_new_enough = |path: &PathBuf| open_library(path.as_os_str()).and_then(Hip::bind).is_ok();
    let candidates: Vec<PathBuf> = match SETTINGS.hip_library.clone().or_else(|| loaded_copy().filter(is_new_enough)) {
        Some(path) => vec![path],
        // Opening HIP takes a fifth of a second, which a machine with no AMD GPU must not pay.
        None => {
            check_kernel_driver([KERNEL_DRIVER, WSL_DRIVER])?;
            let folders: Vec<_> = rocm::roots().iter().map(|root| root.join("lib")).chain([PathBuf::new()]).collect();
            NAMES.iter().flat_map(|name| folders.iter().map(move |folder| folder.join(name))).collect()
        }
    };
    let mut errors = Vec::new();
    for path in &candidates {
        match open_library(path.as_os_str()) {
            Ok(library) => return start(library, path),
            Err(error) if candidates.len() == 1 || !error.starts_with(&*path.to_string_lossy()) => errors.push(error),
            Err(_) => {}
        }
    }
    let why = errors
        .into_iter()
        .next()
        .unwrap_or_else(|| format!("libamdhip64 is neither under {} nor on the library path", SETTINGS.rocm.display()));
    Err(format!("{why}. Install ROCm 6.0 or later, or set ROCM_PATH or FERRICL_HIP_LIBRARY to where it is."))
}

/// The HIP that the application has loaded, such as PyTorch's own. A second one would fight it for the GPU.
fn loaded_copy() -> Option<PathBuf> {
    unsafe extern "C" fn visit(object: *mut libc::dl_phdr_info, _: usize, found: *mut c_void) -> c_int {
        // SAFETY: the loader gives each object a name, and `found` is the pointer that is given below.
        let (name, found) = unsafe { (CStr::from_ptr((*object).dlpi_name), &mut *found.cast::<Option<PathBuf>>()) };
        let path = Path::new(OsStr::from_bytes(name.to_bytes()));
        *found = path.file_name().filter(|name| name.as_bytes().starts_with(b"libamdhip64")).map(|_| path.into());
        found.is_some().into()
    }
    let mut found = None::<PathBuf>;
    // SAFETY: `found` outlives the call.
    unsafe { libc::dl_iterate_phdr(Some(visit), (&raw mut found).cast()) };
    found
}

fn start(library: &libloading::Library, path: &Path) -> Result<(&'static Hip, String), String> {
    let path = path.display();
    let hip = Hip::bind(library).map_err(|why| format!("{path} cannot be used: {why}. Install ROCm 6.0 or later."))?;
    hip.start().map_err(|fault| {
        let remedy = "Check `rocminfo`, HIP_VISIBLE_DEVICES and ROCR_VISIBLE_DEVICES.";
        check_kernel_driver([KERNEL_DRIVER, WSL_DRIVER])
            .err()
            .unwrap_or_else(|| format!("{path} finds no GPU ({fault}). {remedy}"))
    })?;
    let note = format!("using {path}, HIP {}.{}", hip.version[0], hip.version[1]);
    Ok((Box::leak(Box::new(hip)), note))
}

fn check_kernel_driver([native, wsl]: [&str; 2]) -> Result<(), String> {
    let open = |path| OpenOptions::new().read(true).write(true).open(path).map(drop);
    open(native).or_else(|error| open(wsl).map_err(|_| explain(error.kind())))
}

fn explain(error: ErrorKind) -> String {
    match error {
        ErrorKind::NotFound => format!(
            "{KERNEL_DRIVER} does not exist. To use an AMD GPU, load the amdgpu kernel driver; \
             in a container, pass in {KERNEL_DRIVER} and /dev/dri."
        ),
        ErrorKind::PermissionDenied => format!(
            "this user may not open {KERNEL_DRIVER}. Run `sudo usermod -aG render,video $USER` and log in again."
        ),
        _ => format!("{KERNEL_DRIVER} cannot be opened: {error}. Check `dmesg` for amdgpu's messages."),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn either_kernel_driver_will_do() {
        let (present, absent) = ("/dev/null", "/dev/null/absent");
        let outcomes = [[present, absent], [absent, present], [absent, absent]].map(check_kernel_driver);
        assert_eq!(outcomes.map(|outcome| outcome.is_ok()), [true, true, false]);
    }

    #[test]
    fn each_reason_not_to_open_the_kernel_driver_has_its_remedy() {
        for (errno, remedy) in [(libc::ENOENT, "load the amdgpu"), (libc::EACCES, "render,video"), (libc::EIO, "dmesg")]
        {
            assert!(explain(std::io::Error::from_raw_os_error(errno).kind()).contains(remedy), "{remedy}");
        }
    }
}
