//! Memory objects: buffers, sub-buffers and images.

pub(super) mod bus;
mod external;
mod flags;
mod format;
mod image;
mod import;
mod lent;
mod loan;
mod mappings;
mod merger;
mod properties;
mod residency;
mod staging;
mod storage;

pub use bus::BusAddress;
pub use format::Format;
pub use image::{Geometry, Image};
pub use import::Import;
pub(super) use loan::{Lender, Loan};
pub(super) use mappings::{Mapping, Mappings};
pub(super) use residency::Location;
pub(super) use storage::Access;

use super::cl::*;
use super::handle::{Handle, object};
use super::pointers::Listing;
use super::queue::Use;
use super::sanitizer::Written;
use super::transfer::End;
use super::{Context, Destructors, Device, Result};
use crate::backend::Address;
use bus::Role;
use properties::Properties;
use staging::Staged;
use std::ops::Range;
use std::sync::{Arc, OnceLock};
use storage::Storage;

/// An address in the application's memory.
#[derive(Clone, Copy)]
pub struct HostPointer(Address);

impl HostPointer {
    /// # Safety
    /// The memory stays valid for as much and as long as the specification asks of the call that it is given to.
    pub unsafe fn new(address: usize) -> Option<Self> {
        (address != 0).then_some(Self(address as Address))
    }

    pub fn address(self) -> Address {
        self.0
    }
}

pub struct Memory {
    /// As given, with what a sub-buffer inherits.
    pub flags: cl_mem_flags,
    /// As given, with the terminator.
    pub properties: Vec<u64>,
    pub size: usize,
    /// Where this starts in its storage, which for a sub-buffer is its parent.
    pub origin: usize,
    pub image: Option<Box<Image>>,
    pub uses_svm: bool,
    /// Its pages cannot be written at all.
    pub(super) is_immutable: bool,
    /// Its entries in the address map, if it has device addresses.
    listings: OnceLock<Vec<Listing>>,
    pub(super) bus: Option<Role>,
    pub(super) loan: Option<Arc<Loan>>,
    storage: Arc<Storage>,
    pub mappings: Mappings,
    // Fields drop in order: the callbacks run once the storage is let go, and before the parent's and the context's.
    pub destructors: Destructors,
    handle: Handle,
    pub parent: Option<Arc<Memory>>,
    pub context: Arc<Context>,
}

object!(Memory, "memory object", CL_INVALID_MEM_OBJECT, context);

fn check_size(context: &Context, size: usize) -> Result<()> {
    let fits = context.devices.iter().any(|device| size as u64 <= device.max_allocation());
    ensure!(size > 0 && fits, CL_INVALID_BUFFER_SIZE, "no device takes a buffer of {size} bytes");
    Ok(())
}

impl Memory {
    pub fn buffer(
        context: Arc<Context>,
        properties: Vec<u64>,
        flags: cl_mem_flags,
        size: usize,
        host: Option<HostPointer>,
    ) -> Result<Arc<Self>> {
        Self::placed_buffer(context, properties, [flags, 0], size, host)
    }

    /// The second flags are those of cl_nv_create_buffer.
    pub fn placed_buffer(
        context: Arc<Context>,
        properties: Vec<u64>,
        [flags, placement]: [cl_mem_flags; 2],
        size: usize,
        host: Option<HostPointer>,
    ) -> Result<Arc<Self>> {
        let flags = flags::for_buffer(flags)?;
        flags::check_placement(placement)?;
        check_size(&context, size)?;
        let Properties { wants_addresses, external } = Properties::parse(&context, &properties)?;
        let mut buffer = match &external {
            Some(external) => external.open(context, flags, size, host)?,
            None => Self::with_storage(context, [flags, placement], size, host)?,
        };
        if let Some(host) = host.filter(|_| flags & CL_MEM_COPY_HOST_PTR != 0) {
            // With one device it is clear where the bytes will be needed.
            let place = buffer.context.only_device();
            let (from, _kept) = buffer.context.locate(place, host.address(), size)?;
            // SAFETY: the application passes that many bytes.
            unsafe { buffer.storage.initialise(place, &from, size) }?;
        }
        buffer.properties = properties;
        let buffer = Arc::new(buffer);
        if wants_addresses {
            let devices = buffer.context.present_devices();
            let listed =
                devices.map(|device| Ok(buffer.context.list_buffer(&buffer, device, buffer.address(Some(device))?)));
            let listings = listed.filter_map(Result::transpose).collect::<Result<_>>()?;
            buffer.listings.get_or_init(|| listings);
        }
        external.into_iter().for_each(external::External::conclude);
        Ok(buffer)
    }

    fn with_storage(
        context: Arc<Context>,
        [flags, placement]: [cl_mem_flags; 2],
        size: usize,
        host: Option<HostPointer>,
    ) -> Result<Self> {
        let (has, pages) = (|flag| flags & flag != 0, size.next_multiple_of(bus::PAGE));
        let needs_host = has(CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR | CL_MEM_EXTERNAL_PHYSICAL_AMD);
        ensure!(host.is_some() == needs_host, CL_INVALID_HOST_PTR, "host_ptr does not go with the flags {flags:#x}");
        let on_bus =
            |(role, storage), context| Ok(Self { bus: Some(role), ..Self::over(storage, context, flags, pages) });
        let first_device = context.present_devices().next().cloned();
        let storage = match (host.map(HostPointer::address), first_device) {
            (Some(address), _) if has(CL_MEM_EXTERNAL_PHYSICAL_AMD) => {
                // SAFETY: with this flag, the application's pointer is to a `cl_bus_address_amd`.
                let address = unsafe { (address as *const BusAddress).read_unaligned() };
                return on_bus(Role::open_window(&context, address, pages)?, context);
            }
            (_, Some(home)) if has(CL_MEM_BUS_ADDRESSABLE_AMD) => {
                return on_bus(Role::publish(&home, pages)?, context);
            }
            (Some(address), _) if has(CL_MEM_USE_HOST_PTR) => {
                if let Some(allocation) = context.find_shared(address)?
                    && let Some(backing) = allocation.backing()
                {
                    allocation.check_holds(address, size, CL_INVALID_BUFFER_SIZE)?;
                    let is_shared = backing.gpu.is_none() || backing.gpu.as_ref() == context.only_device();
                    ensure!(is_shared, CL_INVALID_HOST_PTR, "host_ptr is memory of just one of the context's devices");
                    let view = Storage::view(backing.clone(), address, size).into();
                    return Ok(Self { uses_svm: allocation.kind.is_svm(), ..Self::over(view, context, flags, size) });
                }
                Storage::over_host(address, size)
            }
            _ if placement & CL_MEM_LOCATION_HOST_NV != 0 => Storage::on_host(&context, size)?,
            _ => Storage::new(&context, size, has(CL_MEM_ALLOC_HOST_PTR) || placement & CL_MEM_PINNED_NV != 0),
        };
        Ok(Self::over(storage.into(), context, flags, size))
    }

    pub fn sub_buffer(self: &Arc<Self>, flags: cl_mem_flags, origin: usize, size: usize) -> Result<Arc<Self>> {
        self.check_buffer()?;
        ensure!(self.parent.is_none(), CL_INVALID_MEM_OBJECT, "a sub-buffer cannot be divided again");
        let flags = flags::inherit(self.flags, flags)?;
        ensure!(size > 0, CL_INVALID_BUFFER_SIZE, "the region's size is 0");
        self.range(origin, size)?;
        let alignment = Device::BUFFER_ALIGNMENT;
        let is_aligned = origin.is_multiple_of(alignment);
        ensure!(is_aligned, CL_MISALIGNED_SUB_BUFFER_OFFSET, "origin {origin} is not a multiple of {alignment}");
        Ok(Arc::new(self.view(flags, origin, size)))
    }

    fn view(self: &Arc<Self>, flags: cl_mem_flags, offset: usize, size: usize) -> Self {
        let view = Self::over(self.storage.clone(), self.context.clone(), flags, size);
        let Self { uses_svm, is_immutable, .. } = **self;
        let (origin, loan, parent) = (self.origin + offset, self.loan.clone(), Some(self.clone()));
        Self { origin, uses_svm, is_immutable, loan, parent, ..view }
    }

    fn over(storage: Arc<Storage>, context: Arc<Context>, flags: cl_mem_flags, size: usize) -> Self {
        let (properties, origin, image, uses_svm, is_immutable, listings, bus, mappings, destructors, handle, parent) =
            Default::default();
        Self {
            flags,
            properties,
            size,
            origin,
            image,
            uses_svm,
            is_immutable,
            listings,
            bus,
            loan: None,
            storage,
            mappings,
            destructors,
            handle,
            parent,
            context,
        }
    }

    /// The address on each of the context's devices; 0 on an offline one.
    pub fn device_addresses(&self) -> Result<Vec<Address>> {
        let is_listed = self.parent.as_deref().unwrap_or(self).listings.get().is_some();
        ensure!(is_listed, CL_INVALID_OPERATION, "the buffer was made without CL_MEM_DEVICE_PRIVATE_ADDRESS_EXT");
        let address = |device: &Arc<Device>| if device.caps().is_present { self.address(Some(device)) } else { Ok(0) };
        self.context.devices.iter().map(address).collect()
    }

    pub(super) fn kernel_access(&self) -> Access {
        if self.flags & CL_MEM_READ_ONLY != 0 { Access::Read } else { Access::Modify }
    }

    pub(super) fn is_across_bus_from(&self, device: &Device) -> bool {
        self.storage.is_across_bus_from(device)
    }

    /// It counts from the start of the storage.
    pub(super) fn written(&self) -> Option<&Arc<Written>> {
        self.storage.written.as_ref()
    }

    pub(super) fn is_window(&self) -> bool {
        matches!(self.bus, Some(Role::Window(_) | Role::RemoteWindow(_)))
    }

    /// Checks that a command which is being enqueued may have the bytes, if they are another API's or process's.
    pub(super) fn admit(&self, access: Access) -> Result<()> {
        match (&self.loan, &self.bus) {
            (Some(loan), _) => loan.admit(access),
            (_, Some(Role::RemoteWindow(line))) => line.check_open(),
            _ => Ok(()),
        }
    }

    /// The device that a command of another context should find this buffer on.
    pub(super) fn usual_device(&self) -> Option<&Arc<Device>> {
        self.storage.home().or(self.context.present_devices().next())
    }

    /// The application's memory, for `CL_MEM_USE_HOST_PTR`.
    pub fn host_pointer(&self) -> Option<Address> {
        (self.flags & CL_MEM_USE_HOST_PTR != 0).then(|| self.address(None).ok())?
    }

    /// Checks that `size` bytes at `offset` lie inside.
    pub(super) fn range(&self, offset: usize, size: usize) -> Result<Range<usize>> {
        let end = offset.checked_add(size).filter(|&end| end <= self.size);
        end.map(|end| offset..end).ok_or_else(|| {
            error!(CL_INVALID_VALUE, "{size} bytes at offset {offset} lie outside the buffer's {} bytes", self.size)
        })
    }

    /// Whether the two are views of the same bytes; their origins then say where each lies.
    pub(super) fn shares_storage(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.storage, &other.storage)
    }

    /// Where a device's copy starts, or with `None` the host's. It is allocated on first use and never moves.
    pub(super) fn address(&self, place: Option<&Arc<Device>>) -> Result<Address> {
        Ok(self.storage.end(place)?.address + self.origin as Address)
    }

    /// The same copy as one end of a transfer.
    pub(super) fn end(&self, place: Option<&Arc<Device>>) -> Result<End> {
        Ok(self.storage.transfer_end(place)?.at(self.origin))
    }

    /// Where a transfer finds what the host sees at [`Memory::address`] of `None`.
    pub(super) fn mapped_end(&self) -> Result<End> {
        self.storage.backing().map_or_else(|| self.end(None), |backing| backing.host_side(self.address(None)?))
    }

    fn in_storage(&self, range: &Range<usize>) -> Range<usize> {
        self.origin + range.start..self.origin + range.end
    }

    /// Whether a command on `device` can make this use with no bytes being moved first.
    pub(super) fn is_ready(&self, used: &Use, device: &Arc<Device>) -> bool {
        self.storage.is_ready(self.in_storage(&used.range), used.place(device), used.access)
    }

    /// Moves bytes as need be, and notes what the use makes stale. If any move, their writers have ended.
    pub(super) fn prepare(&self, used: &Use, device: &Arc<Device>) -> Result<Option<Staged<'_>>> {
        self.storage.prepare(self.in_storage(&used.range), used.place(device), used.access)
    }

    /// Checks the host-access flags against what the host is about to do.
    pub(super) fn check_host_access(&self, reads: bool, writes: bool) -> Result<()> {
        ensure!(!(reads && self.is_window()), CL_INVALID_OPERATION, "a window on bus-addressable memory is write-only");
        let forbids = |flag| self.flags & (flag | CL_MEM_HOST_NO_ACCESS) != 0;
        ensure!(!(reads && forbids(CL_MEM_HOST_WRITE_ONLY)), CL_INVALID_OPERATION, "the host may not read this buffer");
        ensure!(
            !(writes && forbids(CL_MEM_HOST_READ_ONLY)),
            CL_INVALID_OPERATION,
            "the host may not write this buffer"
        );
        Ok(())
    }
}
