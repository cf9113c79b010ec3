//! The vendors' structures for sharing, which are alike in both, and what each does in its own way.

use crate::backend::gpu::api::{Handle, Status};
use crate::backend::{Address, Fault};
use std::ffi::{c_int, c_uint};
use std::ops::Range;
use std::os::fd::{BorrowedFd, OwnedFd};

// Both vendors use these numbers.
pub const ALLOCATION_PINNED: c_int = 1;
pub const HANDLE_DESCRIPTOR: c_int = 1;
pub const LOCATION_DEVICE: c_int = 1;
pub const ACCESS_READ_WRITE: c_int = 3;
pub const GRANULARITY_MINIMUM: c_int = 0;
pub const EXTERNAL_OPAQUE_DESCRIPTOR: c_int = 1;
pub const EXTERNAL_DEDICATED: c_uint = 1;
pub const CAPTURE_STATUS_NONE: c_int = 0;
pub const MEMORY_TYPE_DEVICE: c_uint = 2;

/// `CUmemAllocationProp` and `hipMemAllocationProp`.
#[derive(Default)]
#[repr(C)]
pub struct AllocationKind {
    pub kind: c_int,
    pub handle_type: c_int,
    pub location: [c_int; 2],
    pub for_windows: usize,
    pub flags: AllocationFlags,
}

#[derive(Default)]
#[repr(C)]
pub struct AllocationFlags {
    pub compression: u8,
    pub is_for_rdma: u8,
    pub usage: [u16; 3],
}

/// `CUmemAccessDesc` and `hipMemAccessDesc`.
#[repr(C)]
pub struct Access {
    pub location: [c_int; 2],
    pub flags: c_int,
}

/// The union of handles that an import takes.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct ExternalHandle {
    pub descriptor: c_int,
    pub for_windows: usize,
}

/// `CUDA_EXTERNAL_MEMORY_HANDLE_DESC` and `hipExternalMemoryHandleDesc`.
#[derive(Default)]
#[repr(C)]
pub struct ExternalMemory {
    pub kind: c_int,
    pub handle: ExternalHandle,
    pub size: u64,
    pub flags: c_uint,
    pub reserved: [c_uint; 16],
}

/// `CUDA_EXTERNAL_MEMORY_BUFFER_DESC` and `hipExternalMemoryBufferDesc`.
#[derive(Default)]
#[repr(C)]
pub struct ExternalRange {
    pub offset: u64,
    pub size: u64,
    pub flags: c_uint,
    pub reserved: [c_uint; 16],
}

/// `CUDA_EXTERNAL_SEMAPHORE_HANDLE_DESC`.
#[derive(Default)]
#[repr(C)]
pub struct SemaphoreSource {
    pub kind: c_int,
    pub handle: ExternalHandle,
    pub flags: c_uint,
    pub reserved: [c_uint; 16],
}

/// The parameters of a signal or a wait, which are all zero for a binary semaphore.
pub type SemaphoreParameters = [u64; 18];

function_table! {
    /// Only CUDA has these: HIP's import of a semaphore ends the process on Linux.
    Semaphores {
        import(*mut Handle, *const SemaphoreSource);
        destroy(Handle);
        signal(*const Handle, *const SemaphoreParameters, c_uint, Handle);
        wait(*const Handle, *const SemaphoreParameters, c_uint, Handle);
    }
}

function_table! {
    /// Only CUDA's are of use: HIP's serve one device, and only under GLX. They need a current GL context.
    Graphics {
        devices(*mut c_uint, *mut c_int, c_uint, c_int);
        register_buffer(*mut Handle, c_uint, c_uint);
        unregister(Handle);
        map(c_uint, *const Handle, Handle);
        unmap(c_uint, *const Handle, Handle);
        mapped_range(*mut Address, *mut usize, Handle);
    }
}

/// A GPU's allocation, as the vendor tells of it.
pub struct Pointee {
    pub range: Range<Address>,
    pub is_managed: bool,
    pub(in crate::backend::gpu) ordinal: c_int,
    /// The context that has it, if only one does.
    pub(in crate::backend::gpu) context: Option<Handle>,
}

pub trait Interop {
    /// `None` for host memory.
    fn describe_pointer(&self, address: Address) -> Option<Pointee>;

    /// Whether memory of this device can be allocated such that other hardware on the bus may reach it.
    fn has_rdma(&self, _ordinal: c_int) -> bool {
        false
    }

    /// Imports the physical memory of a shareable allocation.
    fn import_physical(&self, descriptor: BorrowedFd<'_>) -> Result<Handle, Fault>;

    /// For a shareable allocation, which is mapped at `range` and has that descriptor.
    fn dma_buf(&self, range: Range<Address>, descriptor: OwnedFd) -> Result<OwnedFd, Fault>;

    /// Whether a successful import of external memory takes the descriptor over.
    fn keeps_descriptors(&self) -> bool;

    fn semaphores(&self) -> Option<&Semaphores> {
        None
    }

    fn graphics(&self) -> Option<&Graphics> {
        None
    }
}
