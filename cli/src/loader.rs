//! Finding an ICD loader, and making a program use one that can be pointed at FerriCL.

use crate::install;
use std::ffi::{CStr, OsStr, OsString, c_void};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::Command;

pub const NAME: &str = "libOpenCL.so.1";
const OF_SYSTEM: [&str; 2] = ["/usr/lib/x86_64-linux-gnu/libOpenCL.so.1", "/usr/lib64/libOpenCL.so.1"];

/// The file of the loaded library that has an address.
pub fn file_at(address: *const c_void) -> Option<PathBuf> {
    // SAFETY: any address may be asked about, and the name lasts as long as its library.
    unsafe {
        let mut found: libc::Dl_info = std::mem::zeroed();
        let name = (libc::dladdr(address, &mut found) != 0).then(|| CStr::from_ptr(found.dli_fname))?;
        Path::new(OsStr::from_bytes(name.to_bytes())).canonicalize().ok()
    }
}

pub fn file_of(loader: &libloading::Library) -> Option<PathBuf> {
    // SAFETY: only the function's address is taken.
    file_at(*unsafe { loader.get("clGetPlatformIDs") }.ok()?)
}

/// The one that programs get unless they bring their own.
fn usual() -> Option<PathBuf> {
    // SAFETY: a loader does nothing until it is called.
    file_of(&unsafe { libloading::Library::new(NAME) }.ok()?)
}

/// The system's ocl-icd, or else the copy that the wheel and the tarball have.
pub fn obedient() -> Option<PathBuf> {
    let own = install::library().ok().map(|library| library.with_file_name("ferricl").join(NAME));
    OF_SYSTEM.into_iter().map(PathBuf::from).chain(own).find(|path| path.exists())
}

/// Makes a library the program's only driver.
pub fn confine(command: &mut Command, driver: &Path) {
    // ocl-icd takes a library in the first variable. Khronos's loader finds no folder there, and reads the second.
    command.env("OCL_ICD_VENDORS", driver).env("OCL_ICD_FILENAMES", driver);
    let Some(obedient) = obedient() else { return };
    let (list, entry) = match usual() {
        // The CUDA toolkit's loader ignores both.
        Some(usual) if usual.to_string_lossy().contains("cuda") => ("LD_PRELOAD", &*obedient),
        None => ("LD_LIBRARY_PATH", obedient.parent().unwrap_or(&obedient)),
        Some(_) => return,
    };
    let entries: Vec<OsString> =
        std::env::var_os(list).filter(|old| !old.is_empty()).into_iter().chain([entry.into()]).collect();
    command.env(list, entries.join(":".as_ref()));
}
