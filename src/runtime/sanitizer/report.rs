//! Where reports go: to standard error, the context's callback and the JSON file, once for each place.

use super::{checks, host};
use crate::compiler::sites::Frame;
use crate::json_log::JsonLog;
use crate::process::THREADS;
use crate::runtime::context::Reporter;
use crate::settings::{Checks, SETTINGS};
use parking_lot::Mutex;
use serde::Serialize;
use std::collections::BTreeMap;
use std::fmt::{self, Display};
use std::io::Write;
use std::sync::OnceLock;

static FILE: OnceLock<JsonLog> = OnceLock::new();
/// The process that has started the sanitizer. A forked child has a copy of its counts.
static PROCESS: OnceLock<u32> = OnceLock::new();
/// The first report of each mistake, and how often that has been made since.
static SENT: Mutex<BTreeMap<Mistake, (Report, u64)>> = Mutex::new(BTreeMap::new());

/// Its kind, its kernel and its identity.
type Mistake = (&'static str, Option<String>, String);

/// `docs/debugging.md` describes the fields, which are those of the JSON file.
#[derive(Clone, Default, Serialize)]
pub struct Report {
    pub kind: &'static str,
    pub is_error: bool,
    pub message: String,
    pub count: u64,
    pub kernel: Option<String>,
    /// From the access to the kernel.
    pub place: Vec<Place>,
    pub other_place: Vec<Place>,
    pub work_item: Option<[u64; 3]>,
    pub object: Option<Subject>,
    pub offset: Option<i64>,
    pub bytes: Option<u64>,
}

#[derive(Clone, Serialize)]
pub struct Subject {
    pub name: String,
    pub size: Option<u64>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Place {
    pub function: String,
    pub file: String,
    pub line: u32,
    pub column: u32,
    pub text: String,
}

impl Place {
    pub fn of(frame: &Frame) -> Self {
        let Frame { function, file, line, column, text, .. } = frame.clone();
        Self { function, file, line, column, text }
    }
}

impl Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { function, file, line, column, .. } = self;
        match line {
            0 => write!(f, "an unknown line of {}", Text(function)),
            _ => write!(f, "{}:{line}:{column} in {}", Text(file), Text(function)),
        }
    }
}

/// The application's text, in which nothing may act on a terminal or start a line.
struct Text<'a>(&'a str);

impl Display for Text<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.chars().try_for_each(|c| if c.is_control() && c != '\t' { c.escape_default().fmt(f) } else { c.fmt(f) })
    }
}

impl Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(kernel) = &self.kernel else { return write!(f, "note: {}", Text(&self.message)) };
        let times = if self.count == 1 { "once".into() } else { format!("{} times", self.count) };
        write!(f, "{} in kernel '{}', {times}\n  {}", self.kind, Text(kernel), Text(&self.message))?;
        for (first, places) in [("at", &self.place), ("the other is at", &self.other_place)] {
            for (depth, place) in places.iter().enumerate() {
                write!(f, "\n  {} {place}", if depth == 0 { first } else { "called from" })?;
                if !place.text.is_empty() {
                    write!(f, "\n      {}", Text(&place.text))?;
                }
            }
        }
        Ok(())
    }
}

impl Report {
    pub fn new(kind: &'static str, message: String) -> Self {
        Self { is_error: true, ..Self::note(kind, message) }
    }

    pub fn note(kind: &'static str, message: String) -> Self {
        Self { kind, message, count: 1, ..Self::default() }
    }

    /// If one of its kind and kernel has had this identity, it is only counted.
    pub(in crate::runtime) fn send(self, identity: String, reporter: &Reporter) {
        let (mut sent, key) = (SENT.lock(), (self.kind, self.kernel.clone(), identity));
        if let Some((_, since)) = sent.get_mut(&key) {
            return *since = since.saturating_add(self.count);
        }
        sent.insert(key, (self.clone(), 0));
        drop(sent);
        self.write();
        reporter.report(self.to_string());
    }

    fn write(&self) {
        _ = std::io::stderr().write_all(format!("FerriCL: {self}\n").as_bytes());
        FILE.get().zip(serde_json::to_string(self).ok()).inspect(|(file, json)| _ = file.append(json));
    }
}

pub fn start() {
    if checks().is_none() || PROCESS.set(std::process::id()).is_err() {
        return;
    }
    if let Some(path) = &SETTINGS.sanitizer_report {
        match JsonLog::open(path) {
            Ok(file) => _ = FILE.set(file),
            Err(error) => Report::note("setting", format!("cannot write {}: {error}", path.display())).write(),
        }
    }
    if let Some(Err(why)) = SETTINGS.sanitize.as_deref().map(Checks::parse) {
        Report::note("setting", format!("FERRICL_SANITIZE: {why}; the default checks run")).write();
    }
}

/// This runs after the application's exit handlers and destructors, which may still release objects.
#[used]
#[unsafe(link_section = ".fini_array")]
static AT_EXIT: extern "C" fn() = sum_up;

extern "C" fn sum_up() {
    if PROCESS.get() != Some(&std::process::id()) || THREADS.is_lost() {
        return;
    }
    for (first, since) in SENT.try_lock().iter().flat_map(|sent| sent.values()).filter(|(_, since)| *since > 0) {
        let (count, kernel) = (first.count.saturating_add(*since), first.kernel.as_deref().unwrap_or_default());
        let place = first.place.first().map(|place| format!(" at {place}")).unwrap_or_default();
        let message = format!("{} in kernel '{kernel}'{place}: {count} times in all launches", first.kind);
        Report { count, place: first.place.clone(), ..Report::note("total", message) }.write();
    }
    checks().filter(|checks| checks.host).and_then(|_| host::unreleased_objects()).inspect(Report::write);
}
