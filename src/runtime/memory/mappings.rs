//! The ranges of a buffer or an SVM allocation that the host has mapped.

use crate::backend::Address;
use crate::runtime::Result;
use crate::runtime::cl::CL_INVALID_VALUE;
use crate::runtime::commands::Rectangle;
use parking_lot::Mutex;

#[derive(Clone, Copy)]
pub struct Mapping {
    pub address: Address,
    pub size: usize,
    /// Which bytes of the whole memory object.
    pub shape: Rectangle,
    pub is_written: bool,
}

#[derive(Default)]
pub struct Mappings(Mutex<Vec<Mapping>>);

impl Mappings {
    pub fn count(&self) -> usize {
        self.0.lock().len()
    }

    pub(in crate::runtime) fn cover(&self, address: Address) -> bool {
        self.0.lock().iter().any(|mapping| address.wrapping_sub(mapping.address) < mapping.size as Address)
    }

    pub(in crate::runtime) fn add(&self, mapping: Mapping) {
        self.0.lock().push(mapping);
    }

    /// Ends the latest mapping at `address`, unless `unmap` fails.
    pub(in crate::runtime) fn end<T>(&self, address: Address, unmap: impl FnOnce(Mapping) -> Result<T>) -> Result<T> {
        let mut mappings = self.0.lock();
        let index = mappings.iter().rposition(|mapping| mapping.address == address);
        let mapping = mappings.remove(index.ok_or_else(|| error!(CL_INVALID_VALUE, "{address:#x} is not mapped"))?);
        drop(mappings);
        unmap(mapping).inspect_err(|_| self.add(mapping))
    }
}
