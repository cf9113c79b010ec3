//! Which copies of a buffer hold the current value of each byte.

use parking_lot::Mutex;
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::atomic::{AtomicU32, Ordering::*};
use std::time::Duration;

/// The host's memory or one GPU's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Location(u32);

impl Location {
    pub const HOST: Self = Self(0);

    /// `None` past the number of GPUs that can be told apart.
    pub fn gpu(index: usize) -> Option<Self> {
        (index + 1 < Holders::BITS as usize).then_some(Self(index as u32 + 1))
    }

    fn bit(self) -> Holders {
        1 << self.0
    }
}

/// A bit per location. With none, the bytes have never been written, and any copy is as good as another.
type Holders = u128;

/// Runs of bytes with the same holders: the holders by the run's end. Neighbours differ.
pub struct Residency(BTreeMap<usize, Holders>);

impl Residency {
    fn new(size: usize, initial: Option<Location>) -> Self {
        Self([(size, initial.map_or(0, Location::bit))].into())
    }

    fn runs(&self, range: Range<usize>) -> impl Iterator<Item = (Range<usize>, Holders)> {
        self.0.range(range.start + 1..).scan(range.start, move |start, (&end, &holders)| {
            let end = end.min(range.end);
            (*start < end).then(|| (std::mem::replace(start, end)..end, holders))
        })
    }

    /// The parts of `range` that are stale at `location`, each with a place to get it from: the host if possible.
    pub fn missing(&self, range: Range<usize>, location: Location) -> impl Iterator<Item = (Range<usize>, Location)> {
        let stale = self.runs(range).filter(move |&(_, holders)| holders != 0 && holders & location.bit() == 0);
        stale.map(|(part, holders)| (part, Location(holders.trailing_zeros())))
    }

    /// `location` has received a copy of `range`.
    pub fn share(&mut self, range: Range<usize>, location: Location) {
        self.update(range, |holders| holders | location.bit());
    }

    /// `range` is written at `location`.
    pub fn claim(&mut self, range: Range<usize>, location: Location) {
        self.update(range, |_| location.bit());
    }

    fn update(&mut self, range: Range<usize>, change: impl Fn(Holders) -> Holders) {
        if self.runs(range.clone()).all(|(_, holders)| change(holders) == holders) {
            return;
        }
        for edge in [range.start, range.end].into_iter().filter(|&edge| edge > 0) {
            let around = self.0.range(edge..).next().map_or(0, |(_, &holders)| holders);
            self.0.insert(edge, around);
        }
        // From the run after the range back to the one before it, each that is like the next is joined to that.
        let mut next = self.0.range(range.end + 1..).next().map(|(_, &holders)| holders);
        let mut joined = Vec::new();
        for (&end, holders) in self.0.range_mut(range.start..=range.end).rev() {
            if end > range.start {
                *holders = change(*holders);
            }
            joined.extend((next.replace(*holders) == Some(*holders)).then_some(end));
        }
        joined.iter().for_each(|end| _ = self.0.remove(end));
    }

    /// The location that has every byte, if no other has any.
    fn sole_holder(&self) -> Option<Location> {
        let &holders = self.0.values().next().filter(|_| self.0.len() == 1)?;
        holders.is_power_of_two().then(|| Location(holders.trailing_zeros()))
    }
}

/// A [`Residency`] that threads share. Most buffers stay at one location, where their use takes no lock.
pub struct Ledger {
    /// Locked while bytes move.
    residency: Mutex<Residency>,
    sole_holder: AtomicU32,
}

impl Ledger {
    const NOBODY: u32 = u32::MAX;

    pub fn new(size: usize, initial: Option<Location>) -> Self {
        Self { residency: Residency::new(size, initial).into(), sole_holder: Self::NOBODY.into() }
    }

    /// If so, no use at `location` moves a byte or makes one stale.
    pub fn is_only_at(&self, location: Location) -> bool {
        self.sole_holder.load(Acquire) == location.0
    }

    /// `None` while another thread is moving bytes.
    pub fn try_look<T>(&self, look: impl FnOnce(&Residency) -> T) -> Option<T> {
        self.residency.try_lock_for(Duration::from_micros(20)).map(|residency| look(&residency))
    }

    pub fn change<T>(&self, change: impl FnOnce(&mut Residency) -> T) -> T {
        let mut residency = self.residency.lock();
        self.sole_holder.store(Self::NOBODY, Release);
        let outcome = change(&mut residency);
        self.sole_holder.store(residency.sole_holder().map_or(Self::NOBODY, |location| location.0), Release);
        outcome
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agrees_with_a_model_of_single_bytes() {
        let (mut residency, mut model, mut seed) = (Residency::new(40, None), [0 as Holders; 40], 1u64);
        let mut random = |bound: u64| {
            seed = seed.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
            ((seed >> 33) % bound) as usize
        };
        for _ in 0..2000 {
            let (a, b, location) = (random(41), random(41), Location(random(3) as u32));
            let range = a.min(b)..a.max(b);
            let stale: Vec<_> = range.clone().filter(|&at| model[at] != 0 && model[at] & location.bit() == 0).collect();
            let missing: Vec<_> = residency.missing(range.clone(), location).collect();
            assert_eq!(missing.iter().flat_map(|(part, _)| part.clone()).collect::<Vec<_>>(), stale);
            assert!(missing.iter().all(|(part, from)| model[part.clone()].iter().all(|held| held & from.bit() != 0)));
            if random(2) == 0 {
                residency.claim(range.clone(), location);
                model[range].fill(location.bit());
            } else {
                residency.share(range.clone(), location);
                model[range].iter_mut().for_each(|held| *held |= location.bit());
            }
            assert!(residency.0.values().is_sorted_by(|one, next| one != next));
        }
    }

    #[test]
    fn a_buffer_is_only_at_one_location_while_no_other_has_a_byte() {
        let (ledger, [host, gpu]) = (Ledger::new(8, None), [Location::HOST, Location(1)]);
        let sole_holders = || [host, gpu].map(|location| ledger.is_only_at(location));
        ledger.change(|residency| residency.claim(0..7, gpu));
        assert_eq!(sole_holders(), [false, false]);
        ledger.change(|residency| residency.claim(7..8, gpu));
        assert_eq!(sole_holders(), [false, true]);
        ledger.change(|residency| {
            assert_eq!(sole_holders(), [false, false]);
            residency.share(0..8, host);
        });
        assert_eq!(sole_holders(), [false, false]);
        ledger.change(|residency| residency.claim(0..8, host));
        assert_eq!(sole_holders(), [true, false]);
    }
}
