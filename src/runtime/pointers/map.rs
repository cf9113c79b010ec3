//! The one map of every SVM, USM and device-address allocation in the process.
//!
//! With many allocations a lookup costs what its cache misses do. So this is a B-tree of two levels whose keys lie
//! in arrays of their own, and each entry has a copy of what a query may ask.

use super::{Allocation, Facts};
use crate::backend::Address;
use parking_lot::RwLock;
use std::sync::Arc;

/// A leaf is split when it grows past this.
const LEAF_ENTRIES: usize = 256;

static MAP: RwLock<Map> = RwLock::new(Map { firsts: Vec::new(), leaves: Vec::new() });

/// Sorted by address. No leaf is empty, and no two allocations overlap.
struct Map {
    /// The first key of each leaf.
    firsts: Vec<Address>,
    leaves: Vec<Leaf>,
}

#[derive(Default)]
struct Leaf {
    bases: Vec<Address>,
    entries: Vec<Entry>,
}

#[repr(align(64))]
struct Entry(Facts, Arc<Allocation>);

fn last_up_to(keys: &[Address], address: Address) -> Option<usize> {
    keys.partition_point(|&key| key <= address).checked_sub(1)
}

impl Map {
    /// The leaf and index of the last allocation that starts at or below `address`.
    fn at_or_below(&self, address: Address) -> Option<(usize, usize)> {
        let leaf = last_up_to(&self.firsts, address)?;
        Some((leaf, last_up_to(&self.leaves[leaf].bases, address)?))
    }

    fn entry(&self, (leaf, index): (usize, usize)) -> &Entry {
        &self.leaves[leaf].entries[index]
    }

    fn insert(&mut self, allocation: &Arc<Allocation>) -> bool {
        let below = self.at_or_below(allocation.end() - 1);
        if below.is_some_and(|place| self.entry(place).0.end() > allocation.base) {
            return false;
        }
        if self.leaves.is_empty() {
            self.firsts.push(0);
            self.leaves.push(Leaf::default());
        }
        let (at, index) = below.map_or((0, 0), |(leaf, index)| (leaf, index + 1));
        let leaf = &mut self.leaves[at];
        leaf.bases.insert(index, allocation.base);
        leaf.entries.insert(index, Entry(allocation.facts.clone(), allocation.clone()));
        self.firsts[at] = leaf.bases[0];
        if leaf.bases.len() > LEAF_ENTRIES {
            let upper = Leaf {
                bases: leaf.bases.split_off(LEAF_ENTRIES / 2),
                entries: leaf.entries.split_off(LEAF_ENTRIES / 2),
            };
            leaf.bases.shrink_to_fit();
            leaf.entries.shrink_to_fit();
            self.firsts.insert(at + 1, upper.bases[0]);
            self.leaves.insert(at + 1, upper);
        }
        true
    }

    fn remove(&mut self, (at, index): (usize, usize)) -> Arc<Allocation> {
        let leaf = &mut self.leaves[at];
        leaf.bases.remove(index);
        let Entry(_, allocation) = leaf.entries.remove(index);
        match leaf.bases.first() {
            Some(&first) => self.firsts[at] = first,
            None => drop((self.firsts.remove(at), self.leaves.remove(at))),
        }
        allocation
    }
}

/// Looks at the allocation of a context that holds `address`.
pub fn inspect<T>(context: u64, address: Address, look: impl FnOnce(&Facts, &Arc<Allocation>) -> T) -> Option<T> {
    let map = MAP.read();
    let Entry(facts, allocation) = map.entry(map.at_or_below(address)?);
    (address < facts.end() && facts.context == context).then(|| look(facts, allocation))
}

/// Whether an allocation of any context holds `address`.
pub fn holds(address: Address) -> bool {
    let map = MAP.read();
    map.at_or_below(address).is_some_and(|place| address < map.entry(place).0.end())
}

/// Returns whether the range was free.
pub fn insert(allocation: &Arc<Allocation>) -> bool {
    MAP.write().insert(allocation)
}

/// Takes out the allocation that starts at `base`, if it is `wanted`.
pub fn remove(base: Address, wanted: impl FnOnce(&Facts) -> bool) -> Option<Arc<Allocation>> {
    let mut map = MAP.write();
    let place = map.at_or_below(base)?;
    let Entry(facts, _) = map.entry(place);
    (facts.base == base && wanted(facts)).then(|| map.remove(place))
}

pub fn all_of(context: u64) -> Vec<Arc<Allocation>> {
    let is_its = |Entry(facts, allocation): &Entry| (facts.context == context).then(|| allocation.clone());
    MAP.read().leaves.iter().flat_map(|leaf| &leaf.entries).filter_map(is_its).collect()
}

pub fn remove_all(context: u64) {
    let is_its = |Entry(facts, _): &Entry| (facts.context == context).then_some(facts.base);
    let bases: Vec<_> = MAP.read().leaves.iter().flat_map(|leaf| &leaf.entries).filter_map(is_its).collect();
    bases.into_iter().rev().for_each(|base| drop(remove(base, |facts| facts.context == context)));
}

#[cfg(test)]
mod tests {
    use super::super::{Kind, Owner};
    use super::*;

    #[test]
    fn agrees_with_a_table_of_owners_through_splits_and_removals() {
        let (context, mut owners, mut seed) = (u64::MAX, vec![None; 20_010], 1u64);
        for round in 0..30_000 {
            seed = seed.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
            let (start, size) = ((seed >> 33) as usize % 20_000, 1 + (seed >> 20) as usize % 9);
            assert_eq!(inspect(context, start as u64, |facts, _| facts.base), owners[start]);
            if round < 10_000 {
                let facts = Facts { kind: Kind::Buffer, base: start as u64, size, context, device: None, flags: 0 };
                let is_free = owners[start..start + size].iter().all(Option::is_none);
                assert_eq!(insert(&Arc::new(Allocation { facts, owner: Owner::Buffer(Default::default()) })), is_free);
                owners[start..start + size]
                    .iter_mut()
                    .filter(|_| is_free)
                    .for_each(|owner| *owner = Some(start as u64));
            } else if let Some(base) = owners[start] {
                owners[base as usize..][..remove(base, |_| true).unwrap().size].fill(None);
            }
        }
        remove_all(context);
        assert!(MAP.read().leaves.is_empty());
    }
}
