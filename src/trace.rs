//! The timeline behind `FERRICL_TRACE`, in the JSON array form of the Trace Event Format.
//!
//! Each event is one line, and is written together with a new closing bracket over the old one. So the file is whole
//! however the process ends. Processes that run at the same time share it, and take turns by a lock.

use crate::clock::{Times, now};
use crate::files;
use crate::process::THREADS;
use crate::settings::SETTINGS;
use parking_lot::Mutex;
use std::cell::Cell;
use std::ffi::c_int;
use std::fs::File;
use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::fs::FileExt;
use std::path::Path;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicI32, Ordering::Relaxed};

const EMPTY: &str = "[\n]\n";
const ENDING: &str = "\n]\n";

/// Every process that has the file open holds a shared lock on this byte. `ferricl run --profile` does too.
const PRESENCE_BYTE: i64 = 0;
/// The one that is writing has this byte.
const WRITER_BYTE: i64 = 1;

/// The mutex is for the threads, which share their process's locks.
static FILE: OnceLock<Mutex<File>> = OnceLock::new();

thread_local! {
    static PRESENT_CALL: Cell<&'static str> = const { Cell::new("") };
}

pub fn start() {
    let Some(path) = SETTINGS.trace.as_ref().filter(|_| !is_on()) else { return };
    match open(path) {
        Ok(file) => _ = FILE.set(file.into()),
        Err(error) => log::error!("cannot write the trace to {}: {error}", path.display()),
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

fn append(file: &File, event: &str) -> io::Result<()> {
    as_writer(file, || {
        let length = file.metadata()?.len();
        let (end, comma) =
            (length.saturating_sub(ENDING.len() as u64), if length > EMPTY.len() as u64 { "," } else { "" });
        file.write_all_at(format!("{comma}\n{event}{ENDING}").as_bytes(), end).inspect_err(|_| {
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

/// Returns false if another process has the byte. On a file system with no locks, one process at a time still gets its trace.
fn lock(file: &File, command: c_int, kind: c_int, byte: i64) -> bool {
    let range = libc::flock { l_type: kind as i16, l_whence: libc::SEEK_SET as i16, l_start: byte, l_len: 1, l_pid: 0 };
    // SAFETY: the range outlives the call.
    let status = unsafe { libc::fcntl(file.as_raw_fd(), command, &range) };
    status == 0 || !matches!(io::Error::last_os_error().raw_os_error(), Some(libc::EAGAIN | libc::EACCES))
}

#[inline]
pub fn is_on() -> bool {
    FILE.get().is_some()
}

/// A row of the timeline: a thread, or a queue.
#[derive(Clone, Copy)]
pub struct Track(i32);

impl Track {
    pub fn named(name: impl FnOnce() -> String) -> Option<Self> {
        // Linux's own thread ids are lower.
        static NEXT: AtomicI32 = AtomicI32::new(1 << 22);
        let track = is_on().then(|| Self(NEXT.fetch_add(1, Relaxed)))?;
        track.write(format!(r#""ph":"M","name":"thread_name","args":{{"name":{}}}"#, quoted(&name())));
        Some(track)
    }

    fn of_thread() -> Self {
        // SAFETY: the call has no preconditions.
        Self(unsafe { libc::gettid() })
    }

    pub fn record(self, Label { category, name, bytes }: &Label, [start, end]: Times) {
        let [start, length] = [start, end - start].map(|time| format!("{}.{:03}", time / 1000, time % 1000));
        let (name, details) = (quoted(name), bytes.map(|bytes| format!(r#","args":{{"bytes":{bytes}}}"#)));
        let details = details.unwrap_or_default();
        self.write(format!(r#""ph":"X","cat":"{category}","name":{name},"ts":{start},"dur":{length}{details}"#));
    }

    fn write(self, fields: String) {
        let event = format!("{{\"pid\":{},\"tid\":{},{fields}}}", std::process::id(), self.0);
        // In a forked child, a thread that is gone may have the mutex.
        if let Some(file) = FILE.get().filter(|_| !THREADS.is_lost()) {
            _ = append(&file.lock(), &event).inspect_err(|error| log::warn!("the trace lacks an event: {error}"));
        }
    }
}

fn quoted(text: &str) -> String {
    let escaped = |c: char| if c < ' ' || c == '"' || c == '\\' { format!("\\u{:04x}", c as u32) } else { c.into() };
    format!("\"{}\"", text.chars().map(escaped).collect::<String>())
}

pub struct Label {
    pub category: &'static str,
    pub name: String,
    pub bytes: Option<usize>,
}

/// Work of this thread, which is recorded when this is dropped.
pub struct Span(Label, u64);

impl Span {
    pub fn of_build(name: impl FnOnce() -> String) -> Option<Self> {
        is_on().then(|| Self(Label { category: "build", name: name(), bytes: None }, now()))
    }

    pub fn of_transfer(name: &str, bytes: usize) -> Option<Self> {
        is_on().then(|| Self(Label { category: "transfer", name: name.into(), bytes: Some(bytes) }, now()))
    }

    pub fn of_call(name: &'static str) -> Self {
        PRESENT_CALL.set(name);
        Self(Label { category: "call", name: name.into(), bytes: None }, now())
    }
}

impl Drop for Span {
    fn drop(&mut self) {
        Track::of_thread().record(&self.0, [self.1, now()]);
    }
}

/// The entry point that this thread entered last.
pub fn present_call() -> &'static str {
    PRESENT_CALL.get()
}
