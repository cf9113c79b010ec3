//! Buffers and sub-buffers.

mod flags;
mod residency;
mod storage;

pub(super) use residency::Location;
pub(super) use storage::Access;

use super::cl::*;
use super::handle::{Handle, object};
use super::queue::Use;
use super::{Context, Destructors, Device, Result, property_pairs};
use crate::backend::Address;
use parking_lot::Mutex;
use std::ops::Range;
use std::sync::Arc;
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
    /// Where this starts in its parent.
    pub origin: usize,
    storage: Arc<Storage>,
    mappings: Mutex<Vec<Mapping>>,
    // Fields drop in order: the callbacks run once the storage is let go, and before the parent's and the context's.
    pub destructors: Destructors,
    handle: Handle,
    pub parent: Option<Arc<Memory>>,
    pub context: Arc<Context>,
}

object!(Memory, "memory object", CL_INVALID_MEM_OBJECT);

pub(super) struct Mapping {
    pub address: Address,
    pub range: Range<usize>,
    pub is_written: bool,
}

impl Memory {
    pub fn buffer(
        context: Arc<Context>,
        properties: Vec<u64>,
        flags: cl_mem_flags,
        size: usize,
        host: Option<HostPointer>,
    ) -> Result<Arc<Self>> {
        if let Some([name, _]) = property_pairs(&properties, CL_INVALID_PROPERTY)?.first() {
            return Err(error!(CL_INVALID_PROPERTY, "{name:#x} is not a buffer property"));
        }
        flags::check_for_buffer(flags)?;
        let fits = context.devices.iter().any(|device| size as u64 <= device.max_allocation());
        ensure!(size > 0 && fits, CL_INVALID_BUFFER_SIZE, "no device takes a buffer of {size} bytes");
        let needs_host = flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR) != 0;
        ensure!(host.is_some() == needs_host, CL_INVALID_HOST_PTR, "host_ptr does not go with the flags {flags:#x}");

        let storage = Storage::new(&context, flags, size, host)?;
        let flags = if flags == 0 { CL_MEM_READ_WRITE } else { flags };
        Ok(Arc::new(Self { properties, ..Self::over(storage.into(), context, flags, size) }))
    }

    pub fn sub_buffer(self: &Arc<Self>, flags: cl_mem_flags, origin: usize, size: usize) -> Result<Arc<Self>> {
        ensure!(self.parent.is_none(), CL_INVALID_MEM_OBJECT, "a sub-buffer cannot be divided again");
        let flags = flags::inherit(self.flags, flags)?;
        ensure!(size > 0, CL_INVALID_BUFFER_SIZE, "the region's size is 0");
        self.range(origin, size)?;
        let alignment = Device::BUFFER_ALIGNMENT;
        let is_aligned = origin.is_multiple_of(alignment);
        ensure!(is_aligned, CL_MISALIGNED_SUB_BUFFER_OFFSET, "origin {origin} is not a multiple of {alignment}");
        let view = Self::over(self.storage.clone(), self.context.clone(), flags, size);
        Ok(Arc::new(Self { origin, parent: Some(self.clone()), ..view }))
    }

    fn over(storage: Arc<Storage>, context: Arc<Context>, flags: cl_mem_flags, size: usize) -> Self {
        let (properties, mappings, destructors, handle) = Default::default();
        Self { flags, properties, size, origin: 0, storage, mappings, destructors, handle, parent: None, context }
    }

    /// The application's memory, for `CL_MEM_USE_HOST_PTR`.
    pub fn host_pointer(&self) -> Option<Address> {
        (self.flags & CL_MEM_USE_HOST_PTR != 0).then(|| self.address(None).ok())?
    }

    pub fn map_count(&self) -> usize {
        self.mappings.lock().len()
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
        Ok(self.storage.address(place)? + self.origin as Address)
    }

    fn in_storage(&self, range: &Range<usize>) -> Range<usize> {
        self.origin + range.start..self.origin + range.end
    }

    /// Whether a command on `device` can make this use with no bytes being moved first.
    pub(super) fn is_ready(&self, used: &Use, device: &Arc<Device>) -> bool {
        self.storage.is_ready(self.in_storage(&used.range), used.place(device), used.access)
    }

    /// Moves bytes as need be, and notes what the use makes stale. If any move, their writers have ended.
    pub(super) fn prepare(&self, used: &Use, device: &Arc<Device>) -> Result<()> {
        self.storage.prepare(self.in_storage(&used.range), used.place(device), used.access)
    }

    pub(super) fn add_mapping(&self, mapping: Mapping) {
        self.mappings.lock().push(mapping);
    }

    /// Of several mappings at one address, the latest goes first.
    pub(super) fn take_mapping(&self, address: Address) -> Result<Mapping> {
        let mut mappings = self.mappings.lock();
        let index = mappings.iter().rposition(|mapping| mapping.address == address);
        index.map(|index| mappings.remove(index)).ok_or_else(|| error!(CL_INVALID_VALUE, "{address:#x} is not mapped"))
    }

    /// Checks the host-access flags against what the host is about to do.
    pub(super) fn check_host_access(&self, reads: bool, writes: bool) -> Result<()> {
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
