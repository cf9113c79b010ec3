//! Records a few launches of each kernel in the folder that `FERRICL_CAPTURE` names, for `ferricl replay`.
//!
//! The application notices only the time: no failure here fails a call.

mod recipe;
mod snapshot;

pub(super) use recipe::Recipe;

use super::queue::Work;
use super::{Command, Kernel, NdRange, Queue};
use crate::backend::Op;
use crate::files;
use crate::settings::SETTINGS;
use dashmap::DashMap;
use ferricl_capture::{Blob, Contents, Launch, Record, Writer};
use snapshot::Snapshot;
use std::io::ErrorKind;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, LazyLock};

/// The launches of a kernel that are recorded. The first is often unlike the rest.
const NUMBERS: [u64; 3] = [1, 10, 100];

static WRITER: LazyLock<Option<Writer>> = LazyLock::new(|| {
    let folder = SETTINGS.capture.as_ref()?;
    let writer = files::growing(|| Writer::open(folder, SETTINGS.capture_bytes));
    writer.inspect_err(|error| log::error!("cannot capture in {}: {error}", folder.display())).ok()
});

/// A kernel, however often its program is built.
pub(super) struct Subject {
    name: String,
    recipe: Arc<Recipe>,
    launches: AtomicU64,
}

pub(super) fn is_on() -> bool {
    SETTINGS.capture.is_some() && WRITER.is_some()
}

impl Command {
    /// Has this launch of `kernel` record itself just before it runs, if it is one of those that are captured.
    #[inline]
    pub fn capture(&mut self, queue: &Queue, kernel: &Kernel, range: &NdRange) {
        if is_on() && self.has_effect() {
            let work = std::mem::replace(&mut self.work, Work::Device(Op::Nothing));
            self.work = with_recording(work, queue, kernel, range);
        }
    }
}

#[cold]
fn with_recording(work: Work, queue: &Queue, kernel: &Kernel, range: &NdRange) -> Work {
    let Some(subject) = Subject::of(queue, kernel) else { return work };
    let number = subject.launches.fetch_add(1, Relaxed) + 1;
    if !NUMBERS.contains(&number) {
        return work;
    }
    let (snapshot, range) = (Snapshot::plan(kernel, &queue.device), *range);
    let record = move || {
        if let Err(why) = snapshot.and_then(|snapshot| subject.record(number, &range, snapshot)) {
            subject.leave_out(number, why);
        }
    };
    Work::After(Box::new(record), Box::new(work))
}

/// Notes a launch that goes into a command buffer.
pub(super) fn leave_out_recorded(queue: &Queue, kernel: &Kernel) {
    if let Some(subject) = is_on().then(|| Subject::of(queue, kernel)).flatten() {
        subject.leave_out(1, "it is launched by a command buffer".into());
    }
}

impl Subject {
    /// `None` for a kernel that is not wanted.
    fn of(queue: &Queue, kernel: &Kernel) -> Option<Arc<Self>> {
        static SUBJECTS: LazyLock<DashMap<(recipe::Key, String), Arc<Subject>>> = LazyLock::new(DashMap::new);
        let (entry, name) = (kernel.on(&queue.device).ok()?, &kernel.info().name);
        let find = || {
            let is_wanted = SETTINGS.captured_kernels.as_ref().is_none_or(|wanted| wanted.contains(name));
            let binary = kernel.program.build_for(&queue.device).ok()?.binary.filter(|_| is_wanted)?;
            let new = || Arc::new(Self { name: name.clone(), recipe: Recipe::behind(&binary), launches: 0.into() });
            Some(SUBJECTS.entry((recipe::key(&binary), name.clone())).or_insert_with(new).clone())
        };
        entry.subject.get_or_init(find).clone()
    }

    /// A failure is the reason to leave the launch out.
    fn record(&self, number: u64, range: &NdRange, snapshot: Snapshot) -> Result<(), String> {
        let (program, sides) = (self.recipe.program.clone()?, |sides: [usize; 3]| sides[..range.dimensions].to_vec());
        let device = snapshot.device.caps().board.clone();
        let taken = snapshot.take(WRITER.as_ref().map_or(0, Writer::room_for_launches))?;
        let names: Vec<_> = taken.memory.iter().map(|block| block.contents.clone()).collect();
        let texts = self.recipe.texts.iter().map(|(blob, text)| (blob, &text[..]));
        let blobs: Vec<_> = names.iter().zip(taken.contents.iter().map(Vec::as_slice)).chain(texts).collect();
        let (offset, global, local) = (sides(range.offset), sides(range.global), range.local.map(sides));
        let launch =
            Launch { device, program, offset, global, local, arguments: taken.arguments, memory: taken.memory };
        self.store(number, Contents::Launch(launch), &blobs)
    }

    fn leave_out(&self, number: u64, why: String) {
        log::warn!("launch {number} of '{}' is not captured: {why}", self.name);
        _ = self.store(number, Contents::LeftOut(why), &[]);
    }

    fn store(&self, number: u64, contents: Contents, blobs: &[(&Blob, &[u8])]) -> Result<(), String> {
        let Some(writer) = &*WRITER else { return Ok(()) };
        files::growing(|| writer.add(&Record::new(&self.name, number, contents), blobs)).map_err(|error| {
            match (error.kind(), error.raw_os_error()) {
                (ErrorKind::QuotaExceeded, None) => snapshot::TOO_LARGE.into(),
                _ => format!("it cannot be written: {error}"),
            }
        })
    }
}
