//! Shares a range of work among threads.
//!
//! Each thread has a share of its own, the same from one launch to the next so that its cache stays useful. It takes
//! ever smaller pieces of that, and then of the others' shares.

use super::pool::Task;
use std::cell::Cell;
use std::ops::{Range, RangeInclusive};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::*};
use std::thread::{self, Thread};

/// A piece is this part of what is left of its share.
const PIECE_PART: u64 = 8;

thread_local! {
    static LAST_SHARE: Cell<usize> = const { Cell::new(0) };
}

/// On a cache line of its own.
#[repr(align(128))]
struct Share {
    next: AtomicU64,
    end: u64,
    is_taken: AtomicBool,
}

pub struct Batch<F> {
    body: F,
    shares: Box<[Share]>,
    piece_sizes: RangeInclusive<u64>,
    left: AtomicU64,
    failed: AtomicBool,
    /// Is unparked at the end.
    owner: Thread,
}

impl<F> Batch<F> {
    pub fn new(range: Range<u64>, shares: usize, piece_sizes: RangeInclusive<u64>, body: F) -> Self {
        let count = range.end - range.start;
        let bound = |share: usize| range.start + (u128::from(count) * share as u128 / shares as u128) as u64;
        let share = |index| Share { next: bound(index).into(), end: bound(index + 1), is_taken: false.into() };
        let shares = (0..shares).map(share).collect();
        Self { body, shares, piece_sizes, left: count.into(), failed: false.into(), owner: thread::current() }
    }

    pub fn is_done(&self) -> bool {
        self.left.load(Acquire) == 0
    }

    pub fn succeeded(&self) -> bool {
        !self.failed.load(Relaxed)
    }

    fn starting_at(&self, first: usize) -> impl Iterator<Item = usize> {
        (first..first + self.shares.len()).map(|index| index % self.shares.len())
    }

    fn claim(&self, share: &Share) -> Option<Range<u64>> {
        let size = |left: u64| (left / PIECE_PART).clamp(*self.piece_sizes.start(), *self.piece_sizes.end()).min(left);
        let end = |start: u64| start + size(share.end - start);
        let start = share.next.fetch_update(Relaxed, Relaxed, |start| (start < share.end).then(|| end(start))).ok()?;
        Some(start..end(start))
    }
}

impl<F: Fn(Range<u64>) -> bool + Send + Sync> Task for Batch<F> {
    fn run(&self) {
        let own = self.starting_at(LAST_SHARE.get()).find(|&index| !self.shares[index].is_taken.swap(true, Relaxed));
        LAST_SHARE.set(own.unwrap_or(0));
        let mut done = 0;
        for index in self.starting_at(LAST_SHARE.get()) {
            while let Some(piece) = self.claim(&self.shares[index]) {
                done += piece.end - piece.start;
                if !catch_unwind(AssertUnwindSafe(|| (self.body)(piece))).unwrap_or(false) {
                    self.failed.store(true, Relaxed);
                }
            }
        }
        if done != 0 && self.left.fetch_sub(done, AcqRel) == done {
            self.owner.unpark();
        }
    }
}
