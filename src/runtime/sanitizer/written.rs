//! Which bytes of a buffer anyone has written.

use super::checks;
use crate::runtime::Device;
use crate::runtime::memory::Access;
use crate::runtime::queue::{Resources, Work};
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// A bit for each byte.
pub struct Written(Vec<AtomicU64>);

impl Written {
    /// `None` also if there is no memory for it.
    pub fn if_wanted(bytes: usize) -> Option<Arc<Self>> {
        checks().filter(|checks| checks.unwritten).and_then(|_| Self::new(bytes)).map(Arc::new)
    }

    pub fn new(bytes: usize) -> Option<Self> {
        let mut words = Vec::new();
        words.try_reserve_exact(bytes.div_ceil(64)).ok()?;
        words.resize_with(bytes.div_ceil(64), AtomicU64::default);
        Some(Self(words))
    }

    /// Each word that has bits for these bytes, with those bits.
    fn bits(&self, bytes: Range<usize>) -> impl Iterator<Item = (&AtomicU64, u64)> {
        (bytes.start / 64..bytes.end.div_ceil(64)).map_while(move |index| {
            let below = |end: usize| u64::MAX.unbounded_shr(64 - end.saturating_sub(64 * index).min(64) as u32);
            Some((self.0.get(index)?, below(bytes.end) & !below(bytes.start)))
        })
    }

    pub fn add(&self, bytes: Range<usize>) {
        let lacking = self.bits(bytes).filter(|(word, bits)| word.load(Relaxed) & bits != *bits);
        lacking.for_each(|(word, bits)| _ = word.fetch_or(bits, Relaxed));
    }

    pub fn has_any(&self, bytes: Range<usize>) -> bool {
        self.bits(bytes).any(|(word, bits)| word.load(Relaxed) & bits != 0)
    }

    pub fn clear(&mut self) {
        self.0.fill_with(AtomicU64::default);
    }
}

/// Takes all that a command may write for written, but for the buffers of a launch that tells of each access itself.
#[inline]
pub fn note_writes(work: &Work, resources: &Resources, device: &Device) {
    if checks().is_some_and(|checks| checks.unwritten) {
        let is_observed = device.is_cpu() && matches!(work, Work::Attended(launch) if launch.checks.is_some());
        let unseen = resources.uses.iter().filter(|used| !is_observed || used.memory.image.is_some());
        for used in unseen.filter(|used| used.access != Access::Read) {
            let origin = used.memory.origin;
            used.memory.written().inspect(|written| written.add(origin + used.range.start..origin + used.range.end));
        }
    }
}
