//! Finds a usable HIP runtime, or says why there is none.

use super::runtime::Hip;
use crate::backend::gpu::api::open_library;
use crate::settings::SETTINGS;
use std::fs::OpenOptions;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

const KERNEL_DRIVER: &str = "/dev/kfd";
/// Version 5 is opened only to say that it is too old.
const NAMES: [&str; 3] = ["libamdhip64.so.7", "libamdhip64.so.6", "libamdhip64.so.5"];

/// The runtime, and a note that names it.
pub fn runtime() -> Result<(&'static Hip, String), String> {
    let candidates: Vec<PathBuf> = match &SETTINGS.hip_library {
        Some(path) => vec![path.clone()],
        // Opening HIP takes a fifth of a second, which a machine with no AMD GPU must not pay.
        None => {
            check_kernel_driver()?;
            NAMES.iter().flat_map(|name| [SETTINGS.rocm.join("lib").join(name), name.into()]).collect()
        }
    };
    let mut errors = Vec::new();
    for path in &candidates {
        match open_library(path.as_os_str()) {
            Ok(library) => return start(library, path),
            Err(error) if SETTINGS.hip_library.is_some() || !error.starts_with(&*path.to_string_lossy()) => {
                errors.push(error)
            }
            Err(_) => {}
        }
    }
    let why = errors.into_iter().next().unwrap_or_else(|| {
        format!("libamdhip64 is neither in {} nor on the library path", SETTINGS.rocm.join("lib").display())
    });
    Err(format!("{why}. Install ROCm 6.0 or later, or set ROCM_PATH or FERRICL_HIP_LIBRARY to where it is."))
}

fn start(library: &libloading::Library, path: &Path) -> Result<(&'static Hip, String), String> {
    let path = path.display();
    let hip = Hip::bind(library).map_err(|why| format!("{path} cannot be used: {why}. Install ROCm 6.0 or later."))?;
    hip.start().map_err(|fault| {
        let remedy = "Check `rocminfo`, HIP_VISIBLE_DEVICES and ROCR_VISIBLE_DEVICES.";
        check_kernel_driver().err().unwrap_or_else(|| format!("{path} finds no GPU ({fault}). {remedy}"))
    })?;
    let note = format!("using {path}, HIP {}", hip.version);
    Ok((Box::leak(Box::new(hip)), note))
}

fn check_kernel_driver() -> Result<(), String> {
    OpenOptions::new().read(true).write(true).open(KERNEL_DRIVER).map(drop).map_err(|error| explain(error.kind()))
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
    fn each_reason_not_to_open_the_kernel_driver_has_its_remedy() {
        for (errno, remedy) in [(libc::ENOENT, "load the amdgpu"), (libc::EACCES, "render,video"), (libc::EIO, "dmesg")]
        {
            assert!(explain(std::io::Error::from_raw_os_error(errno).kind()).contains(remedy), "{remedy}");
        }
    }
}
