//! HIP's side of sharing with other APIs and processes. Its descriptors of memory are all dma-bufs.

use super::runtime::{Hip, PointerAttributes};
use crate::backend::gpu::api::{Handle, SUCCESS, Vendor};
use crate::backend::gpu::interop::api::*;
use crate::backend::{Address, Fault, HostMemory};
use std::ffi::c_int;
use std::ops::Range;
use std::os::fd::{AsRawFd, BorrowedFd, OwnedFd};

/// Gives `call` an address that holds `value`, and whose low 32 bits are that value too.
fn at_own_value<T>(value: c_int, call: impl FnOnce(Address) -> T) -> Result<T, Fault> {
    const ROOM: usize = (1 << 32) + HostMemory::PAGE;
    let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE;
    // SAFETY: any 2^32 addresses in a row have one with those bits. Only its pages are touched, and all is ours alone.
    unsafe {
        let room = libc::mmap(std::ptr::null_mut(), ROOM, libc::PROT_NONE, flags, -1, 0);
        if room == libc::MAP_FAILED {
            return Err(Fault::OutOfMemory);
        }
        let place = room.byte_add((value as u32).wrapping_sub(room as u32) as usize);
        let in_page = place.addr() % HostMemory::PAGE;
        let is_open = libc::mprotect(place.byte_sub(in_page), in_page + 4, libc::PROT_READ | libc::PROT_WRITE) == 0;
        let result = is_open.then(|| place.cast::<c_int>().write_unaligned(value)).map(|()| call(place as Address));
        libc::munmap(room, ROOM);
        result.ok_or(Fault::OutOfMemory)
    }
}

impl Interop for Hip {
    /// Asking for single attributes would fail for host memory, and so replace the application's last error.
    fn describe_pointer(&self, address: Address) -> Option<Pointee> {
        let (mut facts, mut start, mut size) = (PointerAttributes::default(), 0, 0);
        // SAFETY: all three are writable.
        let is_on_device = unsafe {
            address != 0
                && (self.own.pointer_attributes)(&mut facts, address) == SUCCESS
                && (facts.kind == MEMORY_TYPE_DEVICE || facts.is_managed != 0)
                && (self.own.address_range)(&mut start, &mut size, address) == SUCCESS
        };
        let (range, is_managed) = (start..start + size as Address, facts.is_managed != 0);
        is_on_device.then_some(Pointee { range, is_managed, ordinal: facts.device, context: None })
    }

    /// HIP 6 takes a pointer to the descriptor, and at some point in HIP 7 that became the descriptor cast to a pointer.
    /// Ours is both.
    fn import_physical(&self, descriptor: BorrowedFd<'_>) -> Result<Handle, Fault> {
        let mut physical = Handle::default();
        // SAFETY: the pointer is readable during the call.
        let import = |pointer| unsafe { (self.functions().physical_import)(&mut physical, pointer, HANDLE_DESCRIPTOR) };
        self.check(at_own_value(descriptor.as_raw_fd(), import)?, "importing memory").map(|()| physical)
    }

    fn dma_buf(&self, _: Range<Address>, descriptor: OwnedFd) -> Result<OwnedFd, Fault> {
        Ok(descriptor)
    }

    fn keeps_descriptors(&self) -> bool {
        false
    }
}
