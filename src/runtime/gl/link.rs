//! Gives a GPU the memory of a GL buffer that is on that GPU. CUDA lends NVIDIA's buffers between a map and an unmap.
//! Mesa exports one as a dma-buf, which HIP imports for good.

use super::ShareGroup;
use super::system::loaded;
use super::tokens::{ARRAY_BUFFER, VENDOR};
use super::worker::Session;
use crate::backend::gpu::GlBuffer;
use crate::backend::{Address, Exported, Memory, PciAddress};
use crate::runtime::cl::*;
use crate::runtime::{Device, Result, platform};
use libloading::os::unix::Library;
use std::os::fd::{AsFd, FromRawFd, OwnedFd};
use std::slice;
use std::sync::Arc;

/// The first versions of the structures in `mesa_glinterop.h`.
#[derive(Default)]
#[repr(C)]
struct DeviceInfo {
    version: u32,
    pci: [u32; 4],
    vendor_and_device: [u32; 2],
}

#[derive(Default)]
#[repr(C)]
struct ExportIn {
    version: u32,
    target: u32,
    object: u32,
    level_access_and_room: [u32; 3],
    driver_data: usize,
}

#[derive(Default)]
#[repr(C)]
struct ExportOut {
    version: u32,
    dma_buf: i32,
    internal_format: u32,
    offset: usize,
    size: usize,
    view_and_data_size: [u32; 5],
}

#[derive(Clone)]
pub enum Link {
    Registered(Arc<GlBuffer>),
    /// With the buffer's offset in it.
    Imported(Arc<dyn Memory>, usize),
}

impl Session {
    /// Older releases only export these from their library, and newer ones only give them as extensions.
    ///
    /// # Safety
    /// `F` is the function's type.
    unsafe fn mesa_function<F: Copy>(&self, name: &str) -> Option<F> {
        let system = self.system.name();
        let (symbol, prefix) = (format!("MesaGLInterop{system}{name}"), if system == "EGL" { "egl" } else { "glX" });
        // SAFETY: the caller vouches for the type.
        unsafe {
            let find = |library: &Library| library.get::<F>(&symbol).ok().map(|found| *found);
            let exported = find(&Library::this()).or_else(|| find(&loaded(&[&format!("lib{system}_mesa.so.0")]).ok()?));
            exported.or_else(|| self.system.typed(&format!("{prefix}GLInterop{name}MESA")).ok())
        }
    }

    fn mesa_pci_address(&self) -> Option<[u32; 4]> {
        let ([display, context], mut info) =
            (self.context.handles(), DeviceInfo { version: 1, ..DeviceInfo::default() });
        // SAFETY: that is the function's type, and the structure has the version that it says.
        let status = unsafe {
            let query: unsafe extern "C" fn(usize, usize, *mut DeviceInfo) -> i32 =
                self.mesa_function("QueryDeviceInfo")?;
            query(display, context, &mut info)
        };
        // GLX gives a function that does nothing for any name that it does not know.
        (status == 0 && info.vendor_and_device != [0; 2]).then_some(info.pci)
    }

    /// The descriptor, and the buffer's offset in that.
    fn mesa_export(&self, object: u32) -> Option<(OwnedFd, usize)> {
        let [display, context] = self.context.handles();
        let mut asked = ExportIn { version: 1, target: ARRAY_BUFFER, object, ..ExportIn::default() };
        let mut given = ExportOut { version: 1, dma_buf: -1, ..ExportOut::default() };
        // SAFETY: as above. The descriptor is a new one.
        unsafe {
            let export: unsafe extern "C" fn(usize, usize, *mut ExportIn, *mut ExportOut) -> i32 =
                self.mesa_function("ExportObject")?;
            let is_exported = export(display, context, &mut asked, &mut given) == 0 && given.dma_buf >= 0;
            is_exported.then(|| (OwnedFd::from_raw_fd(given.dma_buf), given.offset))
        }
    }

    pub fn find_gpu(&self) -> Option<Arc<Device>> {
        let is_nvidias = self.text(VENDOR).starts_with("NVIDIA");
        let pci = if is_nvidias { None } else { self.mesa_pci_address() };
        let is_it = |device: &&Arc<Device>| match &device.caps().gpu {
            Some(gpu) if gpu.imports_dma_bufs => {
                let PciAddress { domain, bus, device, function } = gpu.pci;
                pci == Some([domain, bus, device, function])
            }
            _ => is_nvidias && device.backend.as_gpu().is_some_and(|gpu| gpu.lends_gl_buffers()),
        };
        platform::all_devices().find(is_it).cloned()
    }
}

fn is_lent_by_runtime(device: &Device) -> bool {
    device.caps().gpu.as_ref().is_some_and(|gpu| !gpu.imports_dma_bufs)
}

impl Link {
    pub(super) fn open(session: &Session, device: &Device, number: u32, bytes: usize) -> Result<Self> {
        if is_lent_by_runtime(device) {
            return Self::register(device, number, bytes);
        }
        let exported = session.mesa_export(number);
        let (dma_buf, offset) = exported.ok_or_else(|| error!(CL_OUT_OF_RESOURCES, "Mesa does not export it"))?;
        // The export may have moved the bytes to an allocation of their own.
        session.finish();
        Ok(Self::Imported(device.backend.import(dma_buf.as_fd(), Exported::DmaBuf, offset + bytes)?.into(), offset))
    }

    fn register(device: &Device, number: u32, bytes: usize) -> Result<Self> {
        let gpu = device.backend.as_gpu().ok_or_else(|| error!(CL_OUT_OF_RESOURCES, "the device is no GPU"))?;
        Ok(Self::Registered(GlBuffer::register(gpu, number, bytes)?))
    }

    /// Needs a current context.
    pub(super) fn close(&self) {
        if let Self::Registered(buffer) = self {
            buffer.unregister();
        }
    }

    fn address(&self) -> Address {
        match self {
            Self::Registered(buffer) => buffer.address(),
            Self::Imported(memory, offset) => memory.address() + *offset as Address,
        }
    }

    /// Lets `work` have the memory once our context's commands are done.
    pub(super) fn borrow(&self, session: &Session, work: impl FnOnce(Address) -> Result<()>) -> Result<()> {
        let Self::Registered(buffer) = self else {
            session.finish();
            return work(self.address());
        };
        GlBuffer::map(slice::from_ref(buffer), None)?;
        let outcome = work(self.address());
        GlBuffer::unmap(slice::from_ref(buffer), None)?;
        outcome
    }
}

/// The link to one of the application's buffers.
pub struct InPlace {
    pub link: Link,
    group: Arc<ShareGroup>,
}

impl InPlace {
    pub(super) fn open(group: Arc<ShareGroup>, device: &Arc<Device>, number: u32, bytes: usize) -> Result<Self> {
        // Registration or export gives it other memory than the application has mapped.
        let is_persistent = group.worker.run(move |session| Ok(session.is_persistent(number)))?;
        ensure!(!is_persistent, CL_OUT_OF_RESOURCES, "it may stay mapped");
        let own = device.clone();
        let link = match is_lent_by_runtime(device) {
            true => group.in_any_context(move || Link::register(&own, number, bytes)),
            false => group.worker.run(move |session| Link::open(session, &own, number, bytes)),
        };
        Ok(Self { link: link?, group })
    }
}

impl Memory for InPlace {
    fn address(&self) -> Address {
        self.link.address()
    }
}

impl Drop for InPlace {
    fn drop(&mut self) {
        let link = self.link.clone();
        _ = self.group.in_any_context(move || {
            link.close();
            Ok(())
        });
    }
}
