//! Memory that kernels and the host refer to by address: SVM, USM, and buffers with a device address.

mod backing;
mod foreign;
mod map;
mod sharing;

pub(super) use backing::Backing;

use super::cl::*;
use super::context::WeakList;
use super::sanitizer::{self, Quarantine};
use super::transfer::End;
use super::{Context, Device, Memory, Result, property_pairs};
use crate::backend::{Address, Fault};
use crate::heap;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Weak};
use std::time::Duration;

const MAX_ALIGNMENT: usize = 64 << 10;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    CoarseSvm,
    FineSvm,
    HostUsm,
    DeviceUsm,
    SharedUsm,
    Buffer,
}

impl Kind {
    pub fn is_usm(self) -> bool {
        matches!(self, Self::HostUsm | Self::DeviceUsm | Self::SharedUsm)
    }

    pub(super) fn is_svm(self) -> bool {
        matches!(self, Self::CoarseSvm | Self::FineSvm)
    }
}

/// Where a new allocation's bytes are to be.
#[derive(Clone, Copy)]
enum Home<'a> {
    Gpu(&'a Arc<Device>),
    Managed(&'a Device),
    Host,
}

impl<'a> Home<'a> {
    fn of(device: Option<&'a Arc<Device>>) -> Self {
        device.filter(|device| !device.is_cpu()).map_or(Self::Host, Self::Gpu)
    }
}

/// What can be asked about an allocation.
#[derive(Clone)]
pub struct Facts {
    pub kind: Kind,
    pub base: Address,
    pub size: usize,
    context: u64,
    /// The device that it was made for, if any.
    pub device: Option<Arc<Device>>,
    /// USM's allocation flags.
    pub flags: u64,
}

/// The map holds one reference, and each command that uses the allocation another.
pub(super) struct Allocation {
    facts: Facts,
    pub owner: Owner,
}

impl std::ops::Deref for Allocation {
    type Target = Facts;

    fn deref(&self) -> &Facts {
        &self.facts
    }
}

pub(super) enum Owner {
    /// A buffer over SVM shares it.
    Itself(Arc<Backing>),
    Buffer(Weak<Memory>),
}

impl Facts {
    fn end(&self) -> Address {
        self.base + self.size as Address
    }
}

impl Allocation {
    pub(super) fn backing(&self) -> Option<&Arc<Backing>> {
        if let Owner::Itself(backing) = &self.owner { Some(backing) } else { None }
    }

    pub(super) fn gpu_backing(&self) -> Option<&Arc<Backing>> {
        self.backing().filter(|backing| backing.gpu.is_some())
    }

    /// Checks that `size` bytes at `address`, which lies inside, do too.
    pub(super) fn check_holds(&self, address: Address, size: usize, invalid: cl_int) -> Result<()> {
        ensure!(size as u64 <= self.end() - address, invalid, "{size} bytes at {address:#x} go past their allocation");
        Ok(())
    }
}

/// A context's share of the address map. What is left of it is freed with the context.
pub(super) struct Pointers {
    context: u64,
    is_used: AtomicBool,
    /// Some allocation has been in other memory than that of the context's only GPU.
    crosses_bus: AtomicBool,
    /// The launches in flight that may reach any USM allocation.
    indirect: WeakList<()>,
    pub quarantine: Quarantine,
}

impl Default for Pointers {
    fn default() -> Self {
        static CONTEXTS: AtomicU64 = AtomicU64::new(0);
        let (is_used, crosses_bus, indirect, quarantine) = Default::default();
        Self { context: CONTEXTS.fetch_add(1, Relaxed), is_used, crosses_bus, indirect, quarantine }
    }
}

impl Pointers {
    fn note_memory(&self, is_of_only_gpu: bool) {
        self.crosses_bus.fetch_or(!is_of_only_gpu, Relaxed);
    }
}

impl Drop for Pointers {
    fn drop(&mut self) {
        if *self.is_used.get_mut() {
            map::remove_all(self.context);
        }
    }
}

/// A buffer's entry in the map, removed on drop.
pub(super) struct Listing(Address);

impl Drop for Listing {
    fn drop(&mut self) {
        map::remove(self.0, |_| true);
    }
}

fn check_alignment(alignment: u32) -> Result<usize> {
    let alignment = (alignment as usize).max(1);
    let is_valid = alignment.is_power_of_two() && alignment <= MAX_ALIGNMENT;
    ensure!(is_valid, CL_INVALID_VALUE, "the alignment {alignment} is not a power of two up to {MAX_ALIGNMENT}");
    Ok(alignment)
}

impl Context {
    /// Looks at the allocation that holds `address`, which may be any pointer. No allocation changes meanwhile.
    pub fn inspect_pointer<T>(&self, address: Address, look: impl Fn(&Facts) -> T) -> Option<T> {
        let own = map::inspect(self.pointers.context, address, |facts, _| look(facts));
        own.or_else(|| self.find_foreign(address).ok()?.map(|found| look(&found)))
    }

    pub(super) fn find_pointer(&self, address: Address) -> Option<Arc<Allocation>> {
        self.pointers
            .is_used
            .load(Relaxed)
            .then(|| map::inspect(self.pointers.context, address, |_, found| found.clone()))?
    }

    pub(super) fn allocations(&self) -> Vec<Arc<Allocation>> {
        map::all_of(self.pointers.context)
    }

    /// The SVM or USM allocation that holds `address`, or that of HIP or CUDA.
    pub(super) fn find_shared(&self, address: Address) -> Result<Option<Arc<Allocation>>> {
        match self.find_pointer(address) {
            Some(found) => Ok((found.kind != Kind::Buffer).then_some(found)),
            None => self.find_foreign(address),
        }
    }

    /// Where the current bytes at one of the application's pointers are for a transfer by `device`, and the
    /// allocation to keep meanwhile.
    pub(super) fn locate(
        &self,
        device: Option<&Arc<Device>>,
        address: Address,
        size: usize,
    ) -> Result<(End, Option<Arc<Allocation>>)> {
        ensure!(address != 0, CL_INVALID_VALUE, "a pointer is null");
        ensure!(address.checked_add(size as u64).is_some(), CL_INVALID_VALUE, "{size} bytes at {address:#x} overflow");
        let allocation = self.find_shared(address)?;
        allocation.iter().try_for_each(|found| found.check_holds(address, size, CL_INVALID_VALUE))?;
        let end = match allocation.as_ref().and_then(|found| found.backing()) {
            Some(backing) if backing.mappings.cover(address) => backing.host_side(address)?,
            Some(backing) => backing.side_of(device, address),
            None => End::host(address),
        };
        Ok((end, allocation))
    }

    /// Enters a buffer's copy on one device. Two buffers over the same host memory have one entry.
    pub(super) fn list_buffer(&self, buffer: &Arc<Memory>, device: &Arc<Device>, base: Address) -> Option<Listing> {
        let (context, owner) = (self.pointers.context, Owner::Buffer(Arc::downgrade(buffer)));
        let device = Some(device.clone());
        let facts = Facts { kind: Kind::Buffer, base, size: buffer.size, context, device, flags: 0 };
        self.enter(&Allocation { facts, owner }.into()).then(|| Listing(base))
    }

    /// A kernel can come by the address of any allocation, so this holds for all its launches.
    pub(super) fn has_memory_across_bus(&self) -> bool {
        self.pointers.crosses_bus.load(Relaxed)
    }

    /// A token for a launch that may reach any USM allocation to keep.
    pub(super) fn begin_indirect_access(&self) -> Arc<()> {
        let token = Arc::new(());
        self.pointers.indirect.add(&token);
        token
    }

    fn enter(&self, allocation: &Arc<Allocation>) -> bool {
        self.pointers.is_used.store(true, Relaxed);
        map::insert(allocation)
    }

    pub fn allocate_svm(&self, flags: cl_svm_mem_flags, size: usize, alignment: u32) -> Result<Address> {
        let access = CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY;
        let (is_fine, has_atomics) = (flags & CL_MEM_SVM_FINE_GRAIN_BUFFER != 0, flags & CL_MEM_SVM_ATOMICS != 0);
        let is_known = flags & !(access | CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS) == 0;
        let is_valid = is_known && (flags & access).count_ones() <= 1 && (is_fine || !has_atomics);
        ensure!(is_valid, CL_INVALID_VALUE, "the SVM flags {flags:#x} are not valid");
        ensure!(!has_atomics || self.has_svm_atomics(), CL_INVALID_VALUE, "the context has no SVM atomics");
        let (kind, home) = match is_fine {
            true => (Kind::FineSvm, self.manager().map_or(Home::Host, |gpu| Home::Managed(gpu))),
            false => (Kind::CoarseSvm, Home::of(self.only_device())),
        };
        self.allocate(kind, home, None, 0, size, alignment)
    }

    pub fn allocate_usm(
        &self,
        kind: Kind,
        device: Option<Arc<Device>>,
        properties: &[u64],
        size: usize,
        alignment: u32,
    ) -> Result<Address> {
        device.iter().try_for_each(|device| self.check_device(device))?;
        let placements = CL_MEM_ALLOC_INITIAL_PLACEMENT_DEVICE_INTEL | CL_MEM_ALLOC_INITIAL_PLACEMENT_HOST_INTEL;
        let allowed = CL_MEM_ALLOC_WRITE_COMBINED_INTEL | if kind == Kind::SharedUsm { placements } else { 0 };
        let mut flags = 0;
        for &[name, value] in property_pairs(properties, CL_INVALID_PROPERTY)? {
            let is_valid = name == u64::from(CL_MEM_ALLOC_FLAGS_INTEL)
                && value & !allowed == 0
                && value & placements != placements;
            ensure!(is_valid, CL_INVALID_PROPERTY, "allocation property {name:#x} = {value:#x} is not valid here");
            flags = value;
        }
        let home = match (kind, self.manager()) {
            (Kind::DeviceUsm, _) => Home::of(device.as_ref()),
            (Kind::SharedUsm, Some(gpu)) if device.as_ref().is_none_or(|device| !device.is_cpu()) => Home::Managed(gpu),
            _ => Home::Host,
        };
        self.allocate(kind, home, device.clone(), flags, size, alignment)
    }

    fn allocate(
        &self,
        kind: Kind,
        home: Home<'_>,
        device: Option<Arc<Device>>,
        flags: u64,
        size: usize,
        alignment: u32,
    ) -> Result<Address> {
        self.check_alive()?;
        let alignment = check_alignment(alignment)?;
        let limit = device
            .as_ref()
            .map(|one| one.max_allocation())
            .or(self.present_devices().map(|d| d.max_allocation()).min());
        ensure!(
            size > 0 && Some(size as u64) <= limit,
            CL_INVALID_BUFFER_SIZE,
            "an allocation cannot have {size} bytes"
        );
        heap::check()?;
        let is_on_gpu = matches!(home, Home::Gpu(_));
        self.pointers.note_memory(is_on_gpu && self.gpus().count() == 1);
        // Should a range that is still listed be handed out again, it is held while we ask for another.
        let (mut clashes, room) = (Vec::new(), size + sanitizer::gap_after_allocation());
        loop {
            let backing = match home {
                Home::Gpu(gpu) => Backing::on_gpu(gpu, room, alignment, kind.is_svm()),
                Home::Managed(gpu) => Backing::managed(gpu, room, alignment),
                Home::Host => Backing::on_host(self, room, alignment),
            };
            let code = |fault: &Fault| {
                if !is_on_gpu && matches!(fault, Fault::OutOfMemory) {
                    CL_OUT_OF_HOST_MEMORY
                } else {
                    CL_OUT_OF_RESOURCES
                }
            };
            let backing = backing.map_err(|fault| error!(code(&fault), "{size} bytes cannot be allocated: {fault}"))?;
            let (base, context, device) = (backing.base, self.pointers.context, device.clone());
            let facts = Facts { kind, base, size, context, device, flags };
            let allocation = Arc::new(Allocation { facts, owner: Owner::Itself(backing.into()) });
            if self.enter(&allocation) {
                return Ok(base);
            }
            clashes.push(allocation);
        }
    }

    fn withdraw(&self, base: Address, is_of_family: fn(Kind) -> bool) -> Result<Option<Arc<Allocation>>> {
        let found = map::remove(base, |found| found.context == self.pointers.context && is_of_family(found.kind));
        ensure!(
            found.is_some() || base == 0,
            CL_INVALID_VALUE,
            "{base:#x} does not start such an allocation of the context"
        );
        found.iter().for_each(|freed| self.pointers.quarantine.admit(freed));
        Ok(found)
    }

    /// The memory goes once the commands that name it have ended.
    pub fn free_svm(&self, base: Address) -> Result<()> {
        self.withdraw(base, Kind::is_svm).map(drop)
    }

    /// With `blocking`, returns once no command can be using the memory. Other commands are not waited for.
    pub fn free_usm(&self, base: Address, blocking: bool) -> Result<()> {
        if let Some(allocation) = self.withdraw(base, Kind::is_usm)?.filter(|_| blocking) {
            let indirect: Vec<_> = self.pointers.indirect.living().iter().map(Arc::downgrade).collect();
            while Arc::strong_count(&allocation) > 1 || indirect.iter().any(|launch| launch.strong_count() > 0) {
                self.poll();
                std::thread::sleep(Duration::from_micros(50));
            }
        }
        Ok(())
    }
}
