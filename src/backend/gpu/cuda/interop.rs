//! CUDA's side of sharing with other APIs and processes.

use super::driver::{Cuda, attribute};
use crate::backend::gpu::api::{Handle, SUCCESS, Status, Vendor, symbol};
use crate::backend::gpu::interop::api::*;
use crate::backend::{Address, Fault};
use libloading::Library;
use std::ffi::{c_int, c_uint, c_void};
use std::ops::Range;
use std::os::fd::{AsRawFd, BorrowedFd, FromRawFd, OwnedFd};

const POINTER_CONTEXT: c_int = 1;
const POINTER_MEMORY_TYPE: c_int = 2;
const POINTER_IS_MANAGED: c_int = 8;
const POINTER_DEVICE_ORDINAL: c_int = 9;
const POINTER_RANGE_START: c_int = 11;
const POINTER_RANGE_SIZE: c_int = 12;
const RANGE_AS_DMA_BUF: c_int = 1;

pub struct Sharing {
    /// Unlike the function for one attribute, this one does not fail for ordinary memory.
    pointer_attributes: unsafe extern "C" fn(c_uint, *const c_int, *const *mut c_void, Address) -> Status,
    /// Since CUDA 11.7.
    export_range: Option<unsafe extern "C" fn(*mut c_int, Address, usize, c_int, u64) -> Status>,
    semaphores: Semaphores,
    graphics: Graphics,
}

impl Sharing {
    pub fn bind(library: &Library) -> Result<Self, String> {
        let semaphores = resolve!(
            library,
            Semaphores {
                import: "cuImportExternalSemaphore",
                destroy: "cuDestroyExternalSemaphore",
                signal: "cuSignalExternalSemaphoresAsync",
                wait: "cuWaitExternalSemaphoresAsync",
            }
        );
        let graphics = resolve!(
            library,
            Graphics {
                devices: "cuGLGetDevices_v2",
                register_buffer: "cuGraphicsGLRegisterBuffer",
                unregister: "cuGraphicsUnregisterResource",
                map: "cuGraphicsMapResources",
                unmap: "cuGraphicsUnmapResources",
                mapped_range: "cuGraphicsResourceGetMappedPointer_v2",
            }
        );
        // SAFETY: the fields have the signatures in CUDA's header.
        let (pointer_attributes, export_range) = unsafe {
            (symbol(library, "cuPointerGetAttributes")?, symbol(library, "cuMemGetHandleForAddressRange").ok())
        };
        Ok(Self { pointer_attributes, export_range, semaphores, graphics })
    }
}

impl Interop for Cuda {
    fn describe_pointer(&self, address: Address) -> Option<Pointee> {
        let names = [
            POINTER_MEMORY_TYPE,
            POINTER_IS_MANAGED,
            POINTER_DEVICE_ORDINAL,
            POINTER_CONTEXT,
            POINTER_RANGE_START,
            POINTER_RANGE_SIZE,
        ];
        let mut values = [0u64; 6];
        let places = values.each_mut().map(|value| std::ptr::from_mut(value).cast());
        // SAFETY: each attribute has a place, and none is wider than that.
        let status = unsafe { (self.sharing.pointer_attributes)(6, names.as_ptr(), places.as_ptr(), address) };
        let [kind, is_managed, ordinal, context, start, size] = values;
        (status == SUCCESS && (kind == u64::from(MEMORY_TYPE_DEVICE) || is_managed != 0)).then(|| Pointee {
            range: start..start + size,
            is_managed: is_managed != 0,
            ordinal: ordinal as c_int,
            context: (context != 0).then_some(Handle(context as usize)),
        })
    }

    fn has_rdma(&self, ordinal: c_int) -> bool {
        let mut has = 0;
        // SAFETY: `has` is writable. An older driver does not know the attribute, and leaves it.
        unsafe { (self.functions().device_attribute)(&mut has, attribute::GPU_DIRECT_RDMA_WITH_VMM, ordinal) };
        has != 0
    }

    fn import_physical(&self, descriptor: BorrowedFd<'_>) -> Result<Handle, Fault> {
        let (mut physical, value) = (Handle::default(), descriptor.as_raw_fd() as Address);
        // SAFETY: CUDA takes the descriptor itself for a pointer.
        let status = unsafe { (self.functions().physical_import)(&mut physical, value, HANDLE_DESCRIPTOR) };
        self.check(status, "importing memory").map(|()| physical)
    }

    fn dma_buf(&self, range: Range<Address>, _: OwnedFd) -> Result<OwnedFd, Fault> {
        let export = self.sharing.export_range.ok_or_else(|| Fault::Failed("that needs CUDA 11.7".into()))?;
        let (mut descriptor, bytes) = (-1, (range.end - range.start) as usize);
        // SAFETY: the range is mapped, and each export makes a new descriptor.
        unsafe {
            self.check(export(&mut descriptor, range.start, bytes, RANGE_AS_DMA_BUF, 0), "exporting a dma-buf")?;
            Ok(OwnedFd::from_raw_fd(descriptor))
        }
    }

    fn keeps_descriptors(&self) -> bool {
        true
    }

    fn semaphores(&self) -> Option<&Semaphores> {
        Some(&self.sharing.semaphores)
    }

    fn graphics(&self) -> Option<&Graphics> {
        Some(&self.sharing.graphics)
    }
}
