//! Memory and semaphores that another API has exported.

use super::SemaphoreMaker;
use super::api::*;
use crate::backend::gpu::Gpu;
use crate::backend::gpu::api::Handle;
use crate::backend::{Address, Fault, Memory};
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, IntoRawFd, OwnedFd};

/// Has `import` take a duplicate of the descriptor, which is closed afterwards unless the vendor has kept it.
fn with_duplicate(
    gpu: &Gpu,
    descriptor: BorrowedFd<'_>,
    import: impl FnOnce(ExternalHandle) -> Result<(), Fault>,
) -> Result<(), Fault> {
    let duplicate = descriptor.try_clone_to_owned()?;
    import(ExternalHandle { descriptor: duplicate.as_raw_fd(), for_windows: 0 })?;
    if gpu.vendor.keeps_descriptors() {
        _ = duplicate.into_raw_fd();
    }
    Ok(())
}

pub struct Imported {
    gpu: &'static Gpu,
    handle: Handle,
    /// 0 until it is mapped.
    address: Address,
}

impl Imported {
    pub fn new(gpu: &'static Gpu, descriptor: BorrowedFd<'_>, bytes: usize) -> Result<Self, Fault> {
        let (call, mut imported, size) = (gpu.enter()?, Handle::default(), bytes as u64);
        let mut attempt = |flags| {
            with_duplicate(gpu, descriptor, |handle| {
                let source = ExternalMemory { kind: EXTERNAL_OPAQUE_DESCRIPTOR, handle, size, flags, reserved: [0; _] };
                vendor!(call.external_import(&mut imported, &source))
            })
        };
        // OpenCL has no way to say that the exporter's allocation is a dedicated one. To HIP, any refusal is a lack of memory.
        attempt(0)
            .or_else(|_| attempt(EXTERNAL_DEDICATED))
            .map_err(|fault| Fault::Failed(format!("it is refused ({fault})")))?;
        let mut this = Self { gpu, handle: imported, address: 0 };
        vendor!(call.external_map(&mut this.address, imported, &ExternalRange { size, ..ExternalRange::default() }))?;
        Ok(this)
    }
}

impl Memory for Imported {
    fn address(&self) -> Address {
        self.address
    }
}

impl Drop for Imported {
    fn drop(&mut self) {
        let Self { handle, address, .. } = *self;
        self.gpu.when_idle(move |call| {
            let freed = if address != 0 { vendor!(call.free(address)) } else { Ok(()) };
            freed.and(vendor!(call.external_destroy(handle)))
        });
    }
}

/// A binary semaphore of Vulkan's. A wait for it may be submitted only after its signal has been.
pub struct ExternalSemaphore {
    gpu: &'static Gpu,
    pub(super) functions: &'static Semaphores,
    pub(super) handle: Handle,
    /// Its descriptor, if we have made it.
    pub exported: Option<OwnedFd>,
}

impl Gpu {
    /// Vulkan is loaded by the first call.
    pub fn semaphore_maker(&self) -> Option<&SemaphoreMaker> {
        self.vendor.semaphores()?;
        self.semaphore_maker.get_or_init(|| SemaphoreMaker::for_gpu(self.caps.uuid)).as_ref()
    }
}

impl ExternalSemaphore {
    /// The descriptor stays the caller's.
    pub fn import(gpu: &'static Gpu, descriptor: BorrowedFd<'_>) -> Result<Self, Fault> {
        let functions = gpu.vendor.semaphores().ok_or_else(|| Fault::Failed("the GPU imports no semaphores".into()))?;
        let (call, mut imported) = (gpu.enter()?, Handle::default());
        with_duplicate(gpu, descriptor, |handle| {
            let source = SemaphoreSource { kind: EXTERNAL_OPAQUE_DESCRIPTOR, handle, ..SemaphoreSource::default() };
            vendor!(call, functions.import(&mut imported, &source))
        })?;
        Ok(Self { gpu, functions, handle: imported, exported: None })
    }

    pub fn exportable(gpu: &'static Gpu) -> Result<Self, Fault> {
        let maker = gpu.semaphore_maker().ok_or_else(|| Fault::Failed("the GPU exports no semaphores".into()))?;
        let descriptor = maker.make()?;
        let mut this = Self::import(gpu, descriptor.as_fd())?;
        this.exported = Some(descriptor);
        Ok(this)
    }
}

impl Drop for ExternalSemaphore {
    fn drop(&mut self) {
        let Self { functions, handle, .. } = *self;
        self.gpu.when_idle(move |call| vendor!(call, functions.destroy(handle)));
    }
}
