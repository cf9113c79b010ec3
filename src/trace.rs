//! The timeline behind `FERRICL_TRACE`, in the JSON array form of the Trace Event Format.

use crate::clock::{Times, now};
use crate::json_log::JsonLog;
use crate::settings::SETTINGS;
use serde_json::{Value, json};
use std::cell::Cell;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicI32, Ordering::Relaxed};

static FILE: OnceLock<JsonLog> = OnceLock::new();

thread_local! {
    static PRESENT_CALL: Cell<&'static str> = const { Cell::new("") };
}

pub fn start() {
    let Some(path) = SETTINGS.trace.as_ref().filter(|_| !is_on()) else { return };
    match JsonLog::open(path) {
        Ok(file) => _ = FILE.set(file),
        Err(error) => log::error!("cannot write the trace to {}: {error}", path.display()),
    }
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
        if let Some(file) = FILE.get() {
            _ = file.append(&event).inspect_err(|error| log::warn!("the trace lacks an event: {error}"));
        }
    }
}

fn quoted(text: &str) -> Value {
    json!(text)
}

/// Records what a kernel's machine code is like, in a phrase for `ferricl run --profile`.
pub fn note_code(kernel: &str, phrase: impl FnOnce() -> String) {
    if is_on() {
        let (name, details, time) = (quoted(kernel), json!({"code": phrase()}), now() / 1000);
        Track::of_thread().write(format!(r#""ph":"i","cat":"code","name":{name},"ts":{time},"args":{details}"#));
    }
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
