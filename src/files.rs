//! Files, as a guest in the process has to use them.

use crate::signals;
use std::ffi::CStr;
use std::fs::{File, Permissions};
use std::io;
use std::os::fd::{AsFd, BorrowedFd, FromRawFd, OwnedFd, RawFd};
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

/// A descriptor that the application has passed. It stays the application's unless we [take](Self::take) it.
pub struct Offered {
    theirs: RawFd,
    duplicate: OwnedFd,
}

impl Offered {
    /// Fails if it is not open.
    pub fn new(theirs: RawFd) -> io::Result<Self> {
        // SAFETY: `fcntl` takes any number, and a duplicate has no other owner.
        unsafe {
            match libc::fcntl(theirs, libc::F_DUPFD_CLOEXEC, 0) {
                -1 => Err(io::Error::last_os_error()),
                duplicate => Ok(Self { theirs, duplicate: OwnedFd::from_raw_fd(duplicate) }),
            }
        }
    }

    /// For a call that takes the descriptor over, once nothing can fail any more.
    pub fn take(self) -> OwnedFd {
        // SAFETY: by that call's rules, the application no longer uses it.
        drop(unsafe { OwnedFd::from_raw_fd(self.theirs) });
        self.duplicate
    }
}

impl AsFd for Offered {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.duplicate.as_fd()
    }
}
