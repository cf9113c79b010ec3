//! Keeps freed SVM and USM for a while, so that no new allocation gets its address and an old pointer can be told apart.

use super::checks;
use crate::backend::Address;
use crate::runtime::pointers::{Allocation, Backing};
use parking_lot::Mutex;
use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;

/// The latest allocation stays, however large it is.
const MOST_BYTES: u64 = 256 << 20;
const MOST_ALLOCATIONS: usize = 1024;

/// Unused bytes, so that a pointer just past one allocation is never the start of another.
pub fn gap_after_allocation() -> usize {
    if checks().is_some() { 16 } else { 0 }
}

/// The latest comes first.
#[derive(Default)]
pub struct Quarantine(Mutex<VecDeque<(Range<Address>, Arc<Backing>)>>);

impl Quarantine {
    pub fn admit(&self, freed: &Allocation) {
        let Some(backing) = freed.backing().filter(|_| checks().is_some()) else { return };
        let (mut kept, mut bytes) = (self.0.lock(), 0);
        kept.push_front((freed.base..freed.base + freed.size as u64, backing.clone()));
        let fitting = kept.iter().take(MOST_ALLOCATIONS).take_while(|(range, _)| {
            bytes += range.end - range.start;
            bytes <= MOST_BYTES
        });
        let count = fitting.count().max(1);
        let _released = kept.split_off(count);
        drop(kept);
    }

    pub fn ranges(&self) -> Vec<Range<Address>> {
        self.0.lock().iter().map(|(range, _)| range.clone()).collect()
    }
}
