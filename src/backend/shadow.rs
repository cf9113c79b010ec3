//! Host pages at the address of device memory.
//!
//! Both vendors keep the addresses of device memory reserved and inaccessible in the process. A shadow puts real
//! pages there, so that the host can use the same pointers as a kernel. The vendor takes those addresses to mean
//! the device, so the same pages also appear at a second address, for transfers.

use super::{Address, Fault};
use crate::files;
use libc::{
    MAP_ANONYMOUS, MAP_FAILED, MAP_FIXED, MAP_NORESERVE, MAP_PRIVATE, MAP_SHARED, PROT_NONE, PROT_READ, PROT_WRITE,
    c_void,
};
use std::os::fd::AsRawFd;

pub struct Shadow {
    start: Address,
    alias: Address,
    bytes: usize,
}

impl Shadow {
    /// # Safety
    /// The range is whole pages of device memory, which the host does not map, and which outlives the shadow.
    pub unsafe fn new(start: Address, bytes: usize) -> Result<Self, Fault> {
        let file = files::in_memory(c"ferricl-svm").map_err(|_| Fault::OutOfMemory)?;
        files::growing(|| file.set_len(bytes as u64)).map_err(|_| Fault::OutOfMemory)?;
        // SAFETY: the file is ours alone, and the caller gives us the range.
        unsafe {
            let map = |at: Address, flags| {
                libc::mmap(at as *mut c_void, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | flags, file.as_raw_fd(), 0)
            };
            let alias = map(0, 0);
            let shadow = (alias != MAP_FAILED).then(|| Self { start, alias: alias as Address, bytes });
            shadow.filter(|_| map(start, MAP_FIXED) != MAP_FAILED).ok_or(Fault::OutOfMemory)
        }
    }

    /// Gives up the first address, which the vendor has taken back, to whoever has it now.
    pub fn abandon(self) {
        // SAFETY: this undoes our second mapping.
        unsafe { libc::munmap(self.alias as *mut c_void, self.bytes) };
        std::mem::forget(self);
    }

    /// The second address of the byte at `address`.
    pub fn alias_of(&self, address: Address) -> Address {
        address - self.start + self.alias
    }
}

impl Drop for Shadow {
    fn drop(&mut self) {
        // SAFETY: this undoes our two mappings, and leaves the range reserved as the vendor had it.
        unsafe {
            let reserved = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED;
            libc::mmap(self.start as *mut c_void, self.bytes, PROT_NONE, reserved, -1, 0);
            libc::munmap(self.alias as *mut c_void, self.bytes);
        }
    }
}
