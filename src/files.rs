//! Files, as a guest in the process has to use them.

use crate::signals;
use std::ffi::CStr;
use std::fs::{File, Permissions};
use std::io;
use std::os::fd::FromRawFd;
use std::os::unix::fs::{MetadataExt, OpenOptionsExt, PermissionsExt};
use std::path::Path;

/// Runs something that grows a file, even one in memory. Past `ulimit -f` it fails, and the process lives.
pub fn growing<T>(grow: impl FnOnce() -> io::Result<T>) -> io::Result<T> {
    signals::blocked(|| {
        grow().inspect_err(|error| {
            if error.kind() == io::ErrorKind::FileTooLarge {
                signals::discard(libc::SIGXFSZ);
            }
        })
    })
}

/// Opens or creates a regular file for this user alone. Another user may have put something at the path, so a link
/// of either kind is refused, and so is a file of theirs.
pub fn open_private(path: &Path) -> io::Result<File> {
    const PRIVATE: u32 = 0o600;
    let mut options = File::options();
    let file = options.read(true).write(true).create(true).mode(PRIVATE).custom_flags(libc::O_NOFOLLOW).open(path)?;
    let found = file.metadata()?;
    // SAFETY: the call has no preconditions.
    if !found.is_file() || found.nlink() > 1 || found.uid() != unsafe { libc::geteuid() } {
        return Err(io::Error::other("it is not a regular file of this user's with one name"));
    }
    file.set_permissions(Permissions::from_mode(PRIVATE)).map(|()| file)
}

/// A file with no path, which lives in memory.
pub fn in_memory(name: &CStr) -> io::Result<File> {
    // SAFETY: the name is a C string, and a descriptor that the call returns has no other owner.
    unsafe {
        match libc::memfd_create(name.as_ptr(), libc::MFD_CLOEXEC) {
            -1 => Err(io::Error::last_os_error()),
            descriptor => Ok(File::from_raw_fd(descriptor)),
        }
    }
}
