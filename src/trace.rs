//! The timeline behind `FERRICL_TRACE`, in the JSON array form of the Trace Event Format.
//!
//! Each event is one line and one write, and the format needs no closing bracket. So nothing is lost however the
//! process ends, and processes that run at the same time share a file.

use crate::clock::{Times, now};
use crate::files;
use crate::settings::SETTINGS;
use std::cell::Cell;
use std::fs::{File, TryLockError};
use std::io::{self, Write};
use std::path::Path;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicI32, Ordering::Relaxed};

static FILE: OnceLock<File> = OnceLock::new();

thread_local! {
    static PRESENT_CALL: Cell<&'static str> = const { Cell::new("") };
}

pub fn start() {
    let Some(path) = &SETTINGS.trace else { return };
    match files::growing(|| open(path)) {
        Ok(file) => _ = FILE.set(file),
        Err(error) => log::error!("cannot write the trace to {}: {error}", path.display()),
    }
}

/// Every writer holds a shared lock. One that finds none starts the file afresh.
fn open(path: &Path) -> io::Result<File> {
    let mut file = File::options().append(true).create(true).open(path)?;
    if !matches!(file.try_lock(), Err(TryLockError::WouldBlock)) {
        // A pipe cannot be emptied, and need not be.
        _ = file.set_len(0);
        file.write_all(b"[\n")?;
    }
    _ = file.lock_shared();
    Ok(file)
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
        let line = format!("{{\"pid\":{},\"tid\":{},{fields}}},\n", std::process::id(), self.0);
        // A full disk must not fail the application's call.
        _ = FILE.get().map(|mut file| files::growing(|| file.write_all(line.as_bytes())));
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
