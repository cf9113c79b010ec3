//! The bytes behind a buffer and its views.

use super::merger::Merger;
use super::residency::{Ledger, Location, Residency};
use super::staging::Staged;
use crate::backend::gpu::Gpu;
use crate::backend::{self, Address, Fault, HostMemory, Placement};
use crate::runtime::cl::*;
use crate::runtime::pointers::Backing;
use crate::runtime::sanitizer::Written;
use crate::runtime::transfer::{self, End};
use crate::runtime::{Context, Device, Result};
use crate::trace::Span;
use parking_lot::Mutex;
use smallvec::SmallVec;
use std::any::Any;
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
    /// Made on first use.
    replicas: Mutex<SmallVec<[Replica; 2]>>,
    sharing: Sharing,
    /// If the sanitizer looks for reads of the bytes that nobody has written.
    pub written: Option<Arc<Written>>,
}

/// How the devices agree on the contents.
enum Sharing {
    /// Each location has a copy, and bytes move to where a command needs them.
    Copies(Ledger),
    /// All devices work on the memory of an SVM or USM allocation, from this address on.
    View(Arc<Backing>, Address),
    /// All devices work on host memory that this keeps mapped. Each has a replica for its own address of it.
    Imported { _source: Box<dyn Any + Send + Sync> },
    /// One device holds the bytes, and others may write them at any time. One that cannot reach them is [`Staged`].
    Homed(Home),
}

struct Home {
    device: Arc<Device>,
    /// Its GPU as it was when the bytes were allocated. Other contexts reach them, and may outlive a reset.
    gpu: Option<&'static Gpu>,
    /// Not even its peers reach them.
    is_private: bool,
    merger: Merger,
}

struct Replica {
    location: Location,
    end: End,
    memory: Box<dyn backend::Memory>,
}

impl Replica {
    fn new(location: Location, gpu: Place<'_>, memory: Box<dyn backend::Memory>) -> Self {
        Self { location, end: End { address: memory.address(), gpu: gpu.cloned() }, memory }
    }
}

impl Storage {
    fn with(size: usize, sharing: Sharing) -> Self {
        Self { size, pinned_by: None, replicas: Mutex::default(), sharing, written: None }
    }

    pub fn new(context: &Context, size: usize, is_pinned: bool) -> Self {
        let pinned_by = context.gpus().next().filter(|_| is_pinned).cloned();
        Self {
            pinned_by,
            written: Written::if_wanted(size),
            ..Self::with(size, Sharing::Copies(Ledger::new(size, None)))
        }
    }

    /// The application's memory is the host's copy.
    pub fn over_host(address: Address, size: usize) -> Self {
        let storage = Self::with(size, Sharing::Copies(Ledger::new(size, Some(Location::HOST))));
        storage.replicas.lock().push(Replica::new(Location::HOST, None, Box::new(address)));
        storage
    }

    pub fn view(backing: Arc<Backing>, address: Address, size: usize) -> Self {
        Self::with(size, Sharing::View(backing, address))
    }

    fn with_home(device: &Arc<Device>, size: usize, is_private: bool) -> Self {
        let (gpu, merger) = (device.backend.as_gpu(), Merger::default());
        Self::with(size, Sharing::Homed(Home { device: device.clone(), gpu, is_private, merger }))
    }

    pub fn homed(device: &Arc<Device>, size: usize) -> Result<Self> {
        let storage = Self::with_home(device, size, false);
        storage.end(Some(device)).map(|_| storage)
    }

    /// The bytes are `memory`, which is the device's. With `is_private`, its peers cannot reach that.
    pub fn homed_in(device: &Arc<Device>, memory: Box<dyn backend::Memory>, size: usize, is_private: bool) -> Self {
        let storage = Self::with_home(device, size, is_private);
        storage.replicas.lock().push(Replica::new(device.location, Some(device).filter(|_| !device.is_cpu()), memory));
        storage
    }

    /// For memory that another API lends us, and may have put elsewhere meanwhile.
    pub fn follow_move(&self) {
        self.replicas.lock().iter_mut().for_each(|replica| replica.end.address = replica.memory.address());
    }

    /// # Safety
    /// The range stays mapped while `source` lives.
    pub unsafe fn imported(
        context: &Context,
        address: Address,
        size: usize,
        source: Box<dyn Any + Send + Sync>,
    ) -> Result<Self> {
        let storage = Self::with(size, Sharing::Imported { _source: source });
        let mut replicas = SmallVec::from_iter([Replica::new(Location::HOST, None, Box::new(address))]);
        let mut registered = Vec::new();
        for gpu in context.gpus() {
            // One registration serves all of a vendor's GPUs.
            let family = gpu.caps().target.family;
            let memory: Box<dyn backend::Memory> = match registered.iter().find(|&&(known, _)| known == family) {
                Some(&(_, on_device)) => Box::new(on_device),
                // SAFETY: the replicas are dropped before the source.
                None => unsafe { gpu.backend.register(address, size) }.map_err(|fault| {
                    error!(CL_INVALID_OPERATION, "{} cannot map the memory: {fault}", gpu.caps().name)
                })?,
            };
            registered.push((family, memory.address()));
            replicas.push(Replica { location: gpu.location, end: End::host(memory.address()), memory });
        }
        *storage.replicas.lock() = replicas;
        Ok(storage)
    }

    /// Host memory that kernels work on in place.
    pub fn on_host(context: &Context, size: usize) -> Result<Self> {
        // Two registrations cannot share a page.
        let pages = size.next_multiple_of(HostMemory::PAGE);
        let memory = HostMemory::new(pages + HostMemory::PAGE)
            .map_err(|_| error!(CL_MEM_OBJECT_ALLOCATION_FAILURE, "a buffer of {size} bytes cannot be allocated"))?;
        let address = backend::Memory::address(&memory).next_multiple_of(HostMemory::PAGE as Address);
        // SAFETY: the pages lie within the memory.
        unsafe { Self::imported(context, address, pages, Box::new(memory)) }.map(|storage| Self { size, ..storage })
    }

    pub fn backing(&self) -> Option<&Arc<Backing>> {
        if let Sharing::View(backing, _) = &self.sharing { Some(backing) } else { None }
    }

    pub fn home(&self) -> Option<&Arc<Device>> {
        if let Sharing::Homed(home) = &self.sharing { Some(&home.device) } else { None }
    }

    /// Whether kernels on a GPU work on memory that is not its own. The context answers for SVM and USM.
    pub fn is_across_bus_from(&self, device: &Device) -> bool {
        matches!(self.sharing, Sharing::Imported { .. }) || self.home().is_some_and(|home| **home != *device)
    }

    fn is_staged(&self, place: Place<'_>) -> bool {
        let Sharing::Homed(Home { device: home, is_private, .. }) = &self.sharing else { return false };
        location_of(place) != home.location && (*is_private || !place.is_some_and(|device| device.reaches(home)))
    }

    /// Where kernels at `place` find the first byte. It never moves, but see [`Self::follow_move`].
    pub fn end(&self, place: Place<'_>) -> Result<End> {
        match &self.sharing {
            Sharing::View(backing, address) => Ok(backing.side_of(place, *address)),
            Sharing::Homed(home) => {
                home.gpu.map_or(Ok(()), Gpu::check_loss)?;
                self.replica(if self.is_staged(place) { place } else { Some(&home.device) })
            }
            _ => self.replica(place),
        }
    }

    /// Where transfers at `place` find it.
    pub fn transfer_end(&self, place: Place<'_>) -> Result<End> {
        self.end(place.filter(|_| !matches!(self.sharing, Sharing::Imported { .. })))
    }

    fn replica(&self, place: Place<'_>) -> Result<End> {
        let (mut replicas, location) = (self.replicas.lock(), location_of(place));
        if let Some(replica) = replicas.iter().find(|replica| replica.location == location) {
            return Ok(replica.end.clone());
        }
        let gpu = place.filter(|device| !device.is_cpu());
        let memory = self.allocate(gpu).map_err(|fault| {
            let code = if matches!(fault, Fault::OutOfMemory) {
                CL_MEM_OBJECT_ALLOCATION_FAILURE
            } else {
                CL_OUT_OF_RESOURCES
            };
            error!(code, "a buffer of {} bytes cannot be allocated: {fault}", self.size)
        })?;
        let replica = Replica::new(location, gpu, memory);
        let end = replica.end.clone();
        replicas.push(replica);
        Ok(end)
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

    /// Gives new storage its first `bytes`.
    ///
    /// # Safety
    /// `from` has that many.
    pub unsafe fn initialise(&self, place: Place<'_>, from: &End, bytes: usize) -> Result<()> {
        let (place, _span) = (self.home().or(place), Span::of_transfer("a buffer's first contents", bytes));
        // SAFETY: the caller vouches for the source, and nothing else has the storage yet.
        unsafe { transfer::copy(&self.transfer_end(place)?, from, bytes) }?;
        self.written.iter().for_each(|written| written.add(0..bytes));
        self.prepare(0..self.size, place, Access::Overwrite).map(drop)
    }

    /// Does not wait for bytes that another queue is moving.
    pub fn is_ready(&self, range: Range<usize>, place: Place<'_>, access: Access) -> bool {
        let Sharing::Copies(ledger) = &self.sharing else { return !self.is_staged(place) };
        let location = location_of(place);
        let suffices =
            |residency: &Residency| access == Access::Overwrite || residency.missing(range, location).next().is_none();
        ledger.is_only_at(location) || ledger.try_look(suffices) == Some(true)
    }

    pub fn prepare(&self, range: Range<usize>, place: Place<'_>, access: Access) -> Result<Option<Staged<'_>>> {
        if let Sharing::Copies(ledger) = &self.sharing {
            if !ledger.is_only_at(location_of(place)) {
                ledger.change(|residency| self.migrate(residency, range, place, access))?;
            }
        } else if let Sharing::Homed(Home { merger, .. }) = &self.sharing
            && self.is_staged(place)
        {
            let (home, here) = (self.end(self.home())?.at(range.start), self.end(place)?.at(range.start));
            // SAFETY: both are parts of this storage, which the command keeps.
            return unsafe { Staged::begin(home, merger, here, range.len(), access) }.map(Some);
        }
        Ok(None)
    }

    fn migrate(&self, residency: &mut Residency, range: Range<usize>, place: Place<'_>, access: Access) -> Result<()> {
        let location = location_of(place);
        let missing: Vec<_> =
            residency.missing(range.clone(), location).filter(|_| access != Access::Overwrite).collect();
        for (part, from) in missing {
            let source =
                self.replicas.lock().iter().find(|replica| replica.location == from).map(|replica| replica.end.clone());
            if let Some(source) = source {
                let _span = Span::of_transfer("a buffer's move between devices", part.len());
                // SAFETY: both are parts of this storage's replicas.
                unsafe { transfer::copy(&self.replica(place)?.at(part.start), &source.at(part.start), part.len()) }?;
            }
            residency.share(part, location);
        }
        if access != Access::Read {
            residency.claim(range, location);
        }
        Ok(())
    }
}
