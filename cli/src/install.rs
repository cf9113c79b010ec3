//! Finding the driver, and registering it.

use anyhow::{Context, Result};
use std::fs::{self, Permissions};
use std::io::{self, ErrorKind, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

pub const VENDORS: &str = "/etc/OpenCL/vendors";
pub const ICD_FILE: &str = "ferricl.icd";
const LIBRARY: &str = "libferricl.so";

/// The driver that came with this command: beside it, or in the `lib` beside its `bin`.
pub fn library() -> Result<PathBuf> {
    let command = std::env::current_exe().context("cannot tell where this command is")?;
    let folder = command.parent().unwrap_or(&command);
    let found =
        [folder.join(LIBRARY), folder.join("../lib").join(LIBRARY)].iter().find_map(|path| path.canonicalize().ok());
    found.with_context(|| format!("{LIBRARY} is neither in {} nor in ../lib", folder.display()))
}

fn explain(error: io::Error, file: &Path) -> anyhow::Error {
    let advice = match error.kind() {
        ErrorKind::PermissionDenied => "; use sudo, or `ferricl run -- PROGRAM`, which needs no registration",
        _ => "",
    };
    anyhow::anyhow!("cannot change {}: {error}{advice}", file.display())
}

pub fn install(vendors: &Path) -> Result<()> {
    let (library, file) = (library()?, vendors.join(ICD_FILE));
    // A program that starts meanwhile sees the old registration or the new one.
    let write = || {
        fs::create_dir_all(vendors)?;
        let mut draft = tempfile::NamedTempFile::new_in(vendors)?;
        draft.write_all(&[library.as_os_str().as_bytes(), b"\n"].concat())?;
        draft.as_file().set_permissions(Permissions::from_mode(0o644))?;
        draft.persist(&file).map_err(|failure| failure.error)
    };
    write().map_err(|error| explain(error, &file))?;
    println!("Registered {} in {}.", library.display(), file.display());
    Ok(())
}

pub fn uninstall(vendors: &Path) -> Result<()> {
    let file = vendors.join(ICD_FILE);
    match fs::remove_file(&file) {
        Ok(()) => println!("Removed {}.", file.display()),
        Err(error) if error.kind() == ErrorKind::NotFound => println!("{} is not there.", file.display()),
        Err(error) => return Err(explain(error, &file)),
    }
    Ok(())
}
