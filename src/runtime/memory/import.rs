//! cl_arm_import_memory: buffers over memory that the application already has. Nothing is ever copied.

use super::storage::Storage;
use super::{HostPointer, Memory, flags};
use crate::backend::file_memory::{FileMapping, size_of_file};
use crate::backend::{Address, HostMemory, Memory as _};
use crate::files::Offered;
use crate::runtime::cl::*;
use crate::runtime::{Context, Result, property_pairs};
use parking_lot::Mutex;
use rustix::fs::OFlags;
use std::collections::BTreeSet;
use std::io;
use std::os::fd::{AsFd, RawFd};
use std::sync::Arc;

const PAGE: Address = HostMemory::PAGE as Address;

/// What the properties of an import say that its `memory` parameter is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Import {
    Host,
    DmaBuf,
}

impl Import {
    pub fn parse(properties: &[u64]) -> Result<Self> {
        let (mut kind, mut asks_for_consistency) = (Self::Host, false);
        for &[name, value] in property_pairs(properties, CL_INVALID_PROPERTY)? {
            match (u32::try_from(name), u32::try_from(value)) {
                (Ok(CL_IMPORT_TYPE_ARM), Ok(CL_IMPORT_TYPE_HOST_ARM)) => kind = Self::Host,
                (Ok(CL_IMPORT_TYPE_ARM), Ok(CL_IMPORT_TYPE_DMA_BUF_ARM)) => kind = Self::DmaBuf,
                // Our mapping is one of the host's, so the two always agree.
                (Ok(CL_IMPORT_DMA_BUF_DATA_CONSISTENCY_WITH_HOST_ARM), Ok(0 | 1)) => asks_for_consistency = true,
                _ => {
                    return Err(error!(CL_INVALID_PROPERTY, "import property {name:#x} = {value:#x} is not supported"));
                }
            }
        }
        ensure!(kind == Self::DmaBuf || !asks_for_consistency, CL_INVALID_PROPERTY, "data consistency is for dma-bufs");
        Ok(kind)
    }
}

impl Memory {
    pub fn import_host(
        context: Arc<Context>,
        flags: cl_mem_flags,
        memory: HostPointer,
        size: usize,
    ) -> Result<Arc<Self>> {
        let flags = flags::for_import(flags)?;
        super::check_size(&context, size)?;
        let claim = PageClaim::new(memory.address(), size)?;
        // SAFETY: the application keeps imported memory mapped until it releases the buffer.
        let storage = unsafe { Storage::imported(&context, memory.address(), size, Box::new(claim)) }?;
        Ok(Arc::new(Self::over(storage.into(), context, flags, size)))
    }

    /// A `size` of `usize::MAX` means all of it.
    pub fn import_dma_buf(
        context: Arc<Context>,
        flags: cl_mem_flags,
        descriptor: RawFd,
        size: usize,
    ) -> Result<Arc<Self>> {
        let mut flags = flags::for_import(flags)?;
        let unusable =
            |error: io::Error| error!(CL_INVALID_OPERATION, "descriptor {descriptor} cannot be mapped: {error}");
        let file = Offered::new(descriptor).map_err(unusable)?;
        let whole = size_of_file(file.as_fd()).map_err(unusable)?;
        let is_writable = rustix::fs::fcntl_getfl(&file).is_ok_and(|mode| mode & OFlags::ACCMODE == OFlags::RDWR);
        let size = if size == usize::MAX { whole } else { size };
        ensure!(size <= whole, CL_INVALID_BUFFER_SIZE, "the allocation has {whole} bytes, not {size}");
        super::check_size(&context, size)?;
        if !is_writable {
            flags = flags::read_only(flags);
        }
        let mapping = FileMapping::new(file.as_fd(), size, is_writable).map_err(unusable)?;
        // SAFETY: the storage owns the mapping.
        let storage = unsafe { Storage::imported(&context, mapping.address(), size, Box::new(mapping)) }?;
        Ok(Arc::new(Self { is_immutable: !is_writable, ..Self::over(storage.into(), context, flags, size) }))
    }
}

/// The pages that live imports cover only in part.
static SHARED_PAGES: Mutex<BTreeSet<Address>> = Mutex::new(BTreeSet::new());

/// An import's entries in [`SHARED_PAGES`].
struct PageClaim(Vec<Address>);

impl PageClaim {
    fn new(start: Address, size: usize) -> Result<Self> {
        let first = start / PAGE * PAGE;
        // SAFETY: an asynchronous `msync` changes nothing, and fails for a range that is not wholly mapped.
        let is_mapped =
            unsafe { libc::msync(first as *mut libc::c_void, (start - first) as usize + size, libc::MS_ASYNC) } == 0;
        ensure!(is_mapped, CL_INVALID_OPERATION, "some pages of the range are not mapped");
        let edges = [start, start + size as Address].into_iter().filter(|edge| edge % PAGE != 0);
        let (own, mut shared): (Vec<_>, _) = (edges.map(|edge| edge / PAGE).collect(), SHARED_PAGES.lock());
        let is_free = own.iter().all(|page| !shared.contains(page));
        ensure!(is_free, CL_INVALID_OPERATION, "the range shares a page with another unaligned import");
        shared.extend(&own);
        Ok(Self(own))
    }
}

impl Drop for PageClaim {
    fn drop(&mut self) {
        let mut shared = SHARED_PAGES.lock();
        self.0.iter().for_each(|page| _ = shared.remove(page));
    }
}
