//! The ranges of a buffer or an SVM allocation that the host has mapped.

use crate::backend::Address;
use crate::runtime::Result;
use crate::runtime::cl::CL_INVALID_VALUE;
use crate::runtime::commands::Rectangle;
use parking_lot::Mutex;
use std::collections::BTreeMap;
use std::ops::Range;

#[derive(Clone, Copy)]
pub struct Mapping {
    pub address: Address,
    pub size: usize,
    /// Which bytes of the whole memory object.
    pub shape: Rectangle,
    pub is_written: bool,
}

#[derive(Default)]
pub struct Mappings(Mutex<State>);

#[derive(Default)]
struct State {
    /// By address, and then in the order in which they were made.
    open: BTreeMap<(Address, u64), Mapping>,
    made: u64,
    /// How many mappings have each [window](windows).
    windows: BTreeMap<Window, usize>,
}

/// A power of two of bytes, by its exponent and its start.
type Window = (u32, Address);

/// Two windows that may overlap, and together are the mapping. Among windows of one size, a search of their starts
/// finds those that hold an address, which it would not among the mappings.
fn windows(mapping: &Mapping) -> [Window; 2] {
    let exponent = mapping.size.ilog2();
    [(exponent, mapping.address), (exponent, mapping.address + (mapping.size - (1 << exponent)) as Address)]
}

impl Mappings {
    pub fn count(&self) -> usize {
        self.0.lock().open.len()
    }

    pub(in crate::runtime) fn cover(&self, address: Address) -> bool {
        let windows = &self.0.lock().windows;
        let sizes = windows.last_key_value().map_or(0, |(&(exponent, _), _)| exponent + 1);
        let holding = |exponent: u32| (exponent, address.saturating_sub((1 << exponent) - 1))..=(exponent, address);
        (0..sizes).any(|exponent| windows.range(holding(exponent)).next().is_some())
    }

    /// Whether any of these bytes of the memory object are mapped for writing.
    pub(in crate::runtime) fn are_written(&self, bytes: Range<usize>) -> bool {
        self.0.lock().open.values().any(|mapping| mapping.is_written && mapping.shape.spans_any_of(&bytes))
    }

    pub(in crate::runtime) fn has_all_of(&self, size: usize) -> bool {
        self.0.lock().open.values().any(|mapping| mapping.size == size)
    }

    pub(in crate::runtime) fn add(&self, mapping: Mapping) {
        let state = &mut *self.0.lock();
        state.made += 1;
        state.open.insert((mapping.address, state.made), mapping);
        windows(&mapping).into_iter().for_each(|window| *state.windows.entry(window).or_default() += 1);
    }

    /// Ends the latest mapping at `address`, unless `unmap` fails.
    pub(in crate::runtime) fn end<T>(&self, address: Address, unmap: impl FnOnce(Mapping) -> Result<T>) -> Result<T> {
        let mapping = self.take(address).ok_or_else(|| error!(CL_INVALID_VALUE, "{address:#x} is not mapped"))?;
        unmap(mapping).inspect_err(|_| self.add(mapping))
    }

    fn take(&self, address: Address) -> Option<Mapping> {
        let state = &mut *self.0.lock();
        let (&latest, _) = state.open.range((address, 0)..=(address, u64::MAX)).next_back()?;
        let mapping = state.open.remove(&latest)?;
        for window in windows(&mapping) {
            match state.windows.get_mut(&window) {
                Some(count @ 2..) => *count -= 1,
                _ => _ = state.windows.remove(&window),
            }
        }
        Some(mapping)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_is_covered_while_any_mapping_holds_it() {
        let (mappings, mut open) = (Mappings::default(), vec![(3, 37), (10, 1), (10, 5), (41, 8), (0, 2)]);
        for &(address, size) in &open {
            mappings.add(Mapping { address, size, shape: Rectangle::linear(0, size).unwrap(), is_written: true });
        }
        for ended in [0, 1, 0, 1, 0] {
            for at in 0..60 {
                assert_eq!(
                    mappings.cover(at),
                    open.iter().any(|&(start, size)| (start..start + size as u64).contains(&at))
                );
            }
            let (address, size) = open.remove(ended);
            assert_eq!(mappings.end(address, |mapping| Ok(mapping.size)).unwrap(), size);
        }
        assert!(mappings.count() == 0 && !mappings.cover(10));
    }
}
