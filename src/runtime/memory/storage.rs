//! The bytes behind a buffer and its views: a copy on the host and one per GPU, each made on first use.

use super::HostPointer;
use super::residency::{Location, Residency};
use crate::backend::{self, Address, Fault, HostMemory, Placement};
use crate::runtime::cl::*;
use crate::runtime::{Context, Device, Error, Result};
use parking_lot::Mutex;
use smallvec::SmallVec;
use std::ops::Range;
use std::sync::Arc;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    Read,
    /// Some of the range may be read, and some written.
    Modify,
    /// The old contents do not matter.
    Overwrite,
}

/// A device's copy, or with `None` the host's. The CPU device uses the host's.
type Place<'a> = Option<&'a Arc<Device>>;

fn location_of(place: Place<'_>) -> Location {
    place.map_or(Location::HOST, |device| device.location)
}

pub struct Storage {
    size: usize,
    /// The GPU that pins the host's copy, for `CL_MEM_ALLOC_HOST_PTR`.
    pinned_by: Option<Arc<Device>>,
    copies: Mutex<SmallVec<[Replica; 2]>>,
    /// Stays locked while bytes move.
    residency: Mutex<Residency>,
}

struct Replica {
    gpu: Option<Arc<Device>>,
    address: Address,
    /// `None` for the application's memory.
    _memory: Option<Box<dyn backend::Memory>>,
}

impl Storage {
    pub fn new(context: &Context, flags: cl_mem_flags, size: usize, host: Option<HostPointer>) -> Result<Self> {
        let first_gpu = context.devices.iter().find(|device| !device.is_cpu());
        let pinned_by = first_gpu.filter(|_| flags & CL_MEM_ALLOC_HOST_PTR != 0).cloned();
        let mut storage =
            Self { size, pinned_by, copies: Mutex::default(), residency: Residency::new(size, None).into() };
        let Some(host) = host else { return Ok(storage) };

        let mut home = None;
        if flags & CL_MEM_USE_HOST_PTR != 0 {
            storage.copies.get_mut().push(Replica { gpu: None, address: host.address(), _memory: None });
        } else {
            // With one device it is clear where the bytes will be needed.
            home = context.devices.first().filter(|_| context.devices.len() == 1);
            copy(home, storage.address(home)?, host.address(), size)?;
        }
        storage.residency.get_mut().claim(0..size, location_of(home));
        Ok(storage)
    }

    pub fn address(&self, place: Place<'_>) -> Result<Address> {
        let mut copies = self.copies.lock();
        if let Some(replica) = copies.iter().find(|replica| location_of(replica.gpu.as_ref()) == location_of(place)) {
            return Ok(replica.address);
        }
        let gpu = place.filter(|device| !device.is_cpu());
        let memory = self.allocate(gpu).map_err(|fault| self.allocation_error(fault))?;
        let address = memory.address();
        copies.push(Replica { gpu: gpu.cloned(), address, _memory: Some(memory) });
        Ok(address)
    }

    fn allocate(&self, gpu: Place<'_>) -> Result<Box<dyn backend::Memory>, Fault> {
        if let Some(gpu) = gpu {
            return gpu.backend.allocate(self.size, Placement::Device);
        }
        // Pinning only buys speed, and there is less memory that can be pinned.
        let pinned =
            self.pinned_by.as_ref().and_then(|gpu| gpu.backend.allocate(self.size, Placement::PinnedHost).ok());
        pinned.map_or_else(|| Ok(Box::new(HostMemory::new(self.size)?) as _), Ok)
    }

    fn allocation_error(&self, fault: Fault) -> Error {
        let code =
            if matches!(fault, Fault::OutOfMemory) { CL_MEM_OBJECT_ALLOCATION_FAILURE } else { CL_OUT_OF_RESOURCES };
        error!(code, "a buffer of {} bytes cannot be allocated: {fault}", self.size)
    }

    /// Does not wait for bytes that another queue is moving.
    pub fn is_ready(&self, range: Range<usize>, place: Place<'_>, access: Access) -> bool {
        let residency = self.residency.try_lock_for(std::time::Duration::from_micros(20));
        residency.is_some_and(|residency| {
            access == Access::Overwrite || residency.missing(range, location_of(place)).next().is_none()
        })
    }

    pub fn prepare(&self, range: Range<usize>, place: Place<'_>, access: Access) -> Result<()> {
        let (mut residency, location) = (self.residency.lock(), location_of(place));
        if access != Access::Overwrite {
            let missing: Vec<_> = residency.missing(range.clone(), location).collect();
            for (part, from) in missing {
                self.fetch(&mut residency, part, from, place)?;
            }
        }
        if access != Access::Read {
            residency.claim(range, location);
        }
        Ok(())
    }

    fn fetch(&self, residency: &mut Residency, part: Range<usize>, from: Location, to: Place<'_>) -> Result<()> {
        let source =
            self.copies.lock().iter().filter_map(|replica| replica.gpu.clone()).find(|gpu| gpu.location == from);
        let (source, target) = (source.as_ref(), to.filter(|device| !device.is_cpu()));
        let family = |gpu: &Arc<Device>| gpu.caps().target.family;
        // One vendor's runtime cannot reach another's memory.
        if source.zip(target).is_some_and(|(source, target)| family(source) != family(target)) {
            self.fetch(residency, part.clone(), from, None)?;
            return self.fetch(residency, part, Location::HOST, to);
        }
        let start = part.start as Address;
        copy(target.or(source), self.address(target)? + start, self.address(source)? + start, part.len())?;
        residency.share(part, location_of(to));
        Ok(())
    }
}

/// Has `device` copy, or with `None` this thread.
fn copy(device: Place<'_>, to: Address, from: Address, bytes: usize) -> Result<()> {
    // SAFETY: each side lies within a copy of the storage, or is a `HostPointer` of the storage's size.
    unsafe {
        match device {
            Some(device) => device.backend.copy_now(to, from, bytes)?,
            None => std::ptr::copy(from as *const u8, to as *mut u8, bytes),
        }
    }
    Ok(())
}
