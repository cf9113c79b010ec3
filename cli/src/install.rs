//! Finding the driver, and registering it.

use anyhow::{Context, Result, ensure};
use std::fs::{self, Permissions};
use std::io::{self, ErrorKind, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

pub const VENDORS: &str = "/etc/OpenCL/vendors";
const ICD_FILE: &str = "ferricl.icd";
/// The wheel has the same under another name, which is pip's to remove.
const PYTHON_FILE: &str = "ferricl-install.pth";
const LIBRARY: &str = "libferricl.so";

/// The driver that came with this command: beside it, or in the `lib` beside its `bin`.
pub fn library() -> Result<PathBuf> {
    let command = std::env::current_exe().context("cannot tell where this command is")?;
    let folder = command.parent().unwrap_or(&command);
    let found =
        [folder.join(LIBRARY), folder.join("../lib").join(LIBRARY)].iter().find_map(|path| path.canonicalize().ok());
    found.with_context(|| format!("{LIBRARY} is neither in {} nor in ../lib", folder.display()))
}

/// The prefix of the active virtual environment, or else of the active conda environment.
pub fn environment() -> Option<PathBuf> {
    ["VIRTUAL_ENV", "CONDA_PREFIX"]
        .into_iter()
        .filter_map(std::env::var_os)
        .find(|prefix| !prefix.is_empty())
        .map(PathBuf::from)
}

/// The files that make up the registration in a vendors folder, or else in the active environment or the system.
fn files(vendors: Option<&Path>) -> Result<Vec<PathBuf>> {
    let Some(prefix) = environment().filter(|_| vendors.is_none()) else {
        return Ok(vec![vendors.unwrap_or(Path::new(VENDORS)).join(ICD_FILE)]);
    };
    // conda has a second name for each Python's folder, as a link.
    let folders =
        fs::read_dir(prefix.join("lib")).into_iter().flatten().flatten().filter(|entry| !entry.path().is_symlink());
    let sites = folders.map(|entry| entry.path().join("site-packages")).filter(|site| site.is_dir());
    let for_conda = prefix.join("conda-meta").is_dir().then(|| prefix.join("etc/OpenCL/vendors").join(ICD_FILE));
    let files: Vec<_> = for_conda.into_iter().chain(sites.map(|site| site.join(PYTHON_FILE))).collect();
    ensure!(!files.is_empty(), "{} is active, but is no virtual or conda environment", prefix.display());
    Ok(files)
}

fn text_of(file: &Path, library: &Path) -> Vec<u8> {
    let library = library.as_os_str().as_bytes();
    if file.ends_with(ICD_FILE) {
        return [library, b"\n"].concat();
    }
    let literal = format!("os.fsdecode(b'{}')", library.escape_ascii());
    include_str!("ferricl.pth").replace("LIBRARY", &literal).into()
}

fn explain(error: io::Error, file: &Path) -> anyhow::Error {
    let advice = match error.kind() {
        ErrorKind::PermissionDenied => {
            "; use sudo, activate an environment of your own, or use `ferricl run -- PROGRAM`, which needs no registration"
        }
        _ => "",
    };
    anyhow::anyhow!("cannot change {}: {error}{advice}", file.display())
}

/// A program that starts meanwhile sees the old file or the new one.
fn replace(file: &Path, text: &[u8]) -> io::Result<()> {
    let folder = file.parent().unwrap_or(file);
    fs::create_dir_all(folder)?;
    let mut draft = tempfile::NamedTempFile::new_in(folder)?;
    draft.write_all(text)?;
    draft.as_file().set_permissions(Permissions::from_mode(0o644))?;
    draft.persist(file).map(drop).map_err(|failure| failure.error)
}

pub fn install(vendors: Option<&Path>) -> Result<()> {
    let library = library()?;
    for file in files(vendors)? {
        replace(&file, &text_of(&file, &library)).map_err(|error| explain(error, &file))?;
        println!("Registered {} in {}.", library.display(), file.display());
    }
    Ok(())
}

pub fn uninstall(vendors: Option<&Path>) -> Result<()> {
    for file in files(vendors)? {
        match fs::remove_file(&file) {
            Ok(()) => println!("Removed {}.", file.display()),
            Err(error) if error.kind() == ErrorKind::NotFound => println!("{} is not there.", file.display()),
            Err(error) => return Err(explain(error, &file)),
        }
    }
    Ok(())
}
