//! Files, as a guest in the process has to use them.

use std::ffi::CStr;
use std::fs::File;
use std::io;
use std::mem::MaybeUninit;
use std::os::fd::FromRawFd;
use std::ptr::null_mut;

/// Runs something that grows a file, even one in memory. Past `ulimit -f` it fails, and the process lives.
pub fn growing<T>(grow: impl FnOnce() -> io::Result<T>) -> io::Result<T> {
    let (mut signal, mut before) = (MaybeUninit::uninit(), MaybeUninit::uninit());
    // SAFETY: each set is written before it is read.
    unsafe {
        libc::sigemptyset(signal.as_mut_ptr());
        libc::sigaddset(signal.as_mut_ptr(), libc::SIGXFSZ);
        libc::pthread_sigmask(libc::SIG_BLOCK, signal.as_ptr(), before.as_mut_ptr());
    }
    let outcome = grow();
    // SAFETY: both sets were written above.
    unsafe {
        if outcome.as_ref().is_err_and(|error| error.kind() == io::ErrorKind::FileTooLarge) {
            libc::sigtimedwait(signal.as_ptr(), null_mut(), &libc::timespec { tv_sec: 0, tv_nsec: 0 });
        }
        libc::pthread_sigmask(libc::SIG_SETMASK, before.as_ptr(), null_mut());
    }
    outcome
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
