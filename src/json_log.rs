//! A file with a JSON array that only grows, for the trace and the sanitizer's report.
//!
//! Each element is one line, and is written together with a new closing bracket over the old one. So the file is whole
//! however the process ends. Processes that run at the same time share it, and take turns by a lock.

use crate::files;
use crate::process::THREADS;
use parking_lot::Mutex;
use std::ffi::c_int;
use std::fs::File;
use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::fs::FileExt;
use std::path::Path;

const EMPTY: &str = "[\n]\n";
const ENDING: &str = "\n]\n";

/// Every process that has the file open holds a shared lock on this byte. `ferricl run` does too.
const PRESENCE_BYTE: i64 = 0;
/// The one that is writing has this byte.
const WRITER_BYTE: i64 = 1;

/// The mutex is for the threads, which share their process's locks.
pub struct JsonLog(Mutex<File>);

impl JsonLog {
    pub fn open(path: &Path) -> io::Result<Self> {
        open(path).map(|file| Self(file.into()))
    }

    pub fn append(&self, element: &str) -> io::Result<()> {
        // In a forked child, a thread that is gone may have the mutex.
        if THREADS.is_lost() { Ok(()) } else { append(&self.0.lock(), element) }
    }
}

/// A process that finds no other starts the file afresh.
fn open(path: &Path) -> io::Result<File> {
    let file = files::open_private(path)?;
    as_writer(&file, || {
        let is_alone = lock(&file, libc::F_OFD_SETLK, libc::F_WRLCK, PRESENCE_BYTE);
        lock(&file, libc::F_OFD_SETLK, libc::F_RDLCK, PRESENCE_BYTE);
        let is_shared = !is_alone && file.metadata()?.len() >= EMPTY.len() as u64;
        if is_shared { Ok(()) } else { file.set_len(0).and_then(|()| file.write_all_at(EMPTY.as_bytes(), 0)) }
    })?;
    Ok(file)
}

fn append(file: &File, element: &str) -> io::Result<()> {
    as_writer(file, || {
        let length = file.metadata()?.len();
        let (end, comma) =
            (length.saturating_sub(ENDING.len() as u64), if length > EMPTY.len() as u64 { "," } else { "" });
        file.write_all_at(format!("{comma}\n{element}{ENDING}").as_bytes(), end).inspect_err(|_| {
            // The disk is full, and may have taken a part.
            _ = file.set_len(length).and_then(|()| file.write_all_at(ENDING.as_bytes(), end));
        })
    })
}

/// The lock is the process's and not the descriptor's, which a forked child shares.
fn as_writer(file: &File, write: impl FnOnce() -> io::Result<()>) -> io::Result<()> {
    files::growing(|| {
        lock(file, libc::F_SETLKW, libc::F_WRLCK, WRITER_BYTE);
        let outcome = write();
        lock(file, libc::F_SETLK, libc::F_UNLCK, WRITER_BYTE);
        outcome
    })
}

/// Returns false if another process has the byte. On a file system with no locks, one process at a time still gets its file.
fn lock(file: &File, command: c_int, kind: c_int, byte: i64) -> bool {
    let range = libc::flock { l_type: kind as i16, l_whence: libc::SEEK_SET as i16, l_start: byte, l_len: 1, l_pid: 0 };
    // SAFETY: the range outlives the call.
    let status = unsafe { libc::fcntl(file.as_raw_fd(), command, &range) };
    status == 0 || !matches!(io::Error::last_os_error().raw_os_error(), Some(libc::EAGAIN | libc::EACCES))
}
