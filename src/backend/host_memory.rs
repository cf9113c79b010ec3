//! Ordinary host memory.

use super::{Address, Fault, Memory};
use std::alloc::{self, Layout};
use std::ptr::null_mut;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// Aligned for every OpenCL type. Pages cost nothing until they are touched.
pub struct HostMemory {
    address: Address,
    layout: Layout,
    /// How far into its mapping the memory starts.
    stagger: usize,
}

/// From this size on the memory is mapped directly, in huge pages where the system gives them.
const MAPPED_FROM: usize = 4 << 20;

/// Huge pages would put the same element of every large buffer in one cache set, so each starts some pages later.
fn next_stagger() -> usize {
    static COUNT: AtomicUsize = AtomicUsize::new(0);
    COUNT.fetch_add(5, Relaxed) % 64 * HostMemory::PAGE
}

impl HostMemory {
    pub const ALIGNMENT: usize = 128;
    pub const PAGE: usize = 4096;

    pub fn new(bytes: usize) -> Result<Self, Fault> {
        let alignment = if bytes >= 16 * Self::PAGE { Self::PAGE } else { Self::ALIGNMENT };
        let layout = Layout::from_size_align(bytes.max(1), alignment).map_err(|_| Fault::OutOfMemory)?;
        let stagger = next_stagger();
        // SAFETY: the size is not zero, and a new anonymous mapping aliases nothing.
        let pointer = unsafe {
            if bytes < MAPPED_FROM {
                alloc::alloc(layout)
            } else {
                let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE;
                match libc::mmap(null_mut(), stagger + bytes, libc::PROT_READ | libc::PROT_WRITE, flags, -1, 0) {
                    libc::MAP_FAILED => null_mut(),
                    mapped => {
                        libc::madvise(mapped, stagger + bytes, libc::MADV_HUGEPAGE);
                        mapped.cast::<u8>().add(stagger)
                    }
                }
            }
        };
        if pointer.is_null() {
            Err(Fault::OutOfMemory)
        } else {
            Ok(Self { address: pointer as Address, layout, stagger })
        }
    }

    pub fn size(&self) -> usize {
        self.layout.size()
    }
}

impl Memory for HostMemory {
    fn address(&self) -> Address {
        self.address
    }
}

impl Drop for HostMemory {
    fn drop(&mut self) {
        // SAFETY: `new` got this memory in the same way, and nothing refers to it any more.
        unsafe {
            if self.size() < MAPPED_FROM {
                alloc::dealloc(self.address as *mut u8, self.layout);
            } else {
                libc::munmap((self.address as usize - self.stagger) as *mut libc::c_void, self.stagger + self.size());
            }
        }
    }
}
