//! A device as OpenCL sees it.

use super::cl::*;
use super::handle::{Handle, object};
use super::memory::Location;
use super::partition::Scheme;
use super::{Result, platform};
use crate::backend::{self, Caps, Maker};
use crate::compiler::Target;
use std::sync::Arc;

pub struct Device {
    handle: Handle,
    pub(super) backend: Arc<dyn backend::Device>,
    /// Where this device keeps its copy of a buffer.
    pub(super) location: Location,
    /// For a sub-device, its parent and how that was divided.
    pub origin: Option<(Arc<Device>, Scheme)>,
}

object!(Device, "device", CL_INVALID_DEVICE);

impl Device {
    /// The alignment of every buffer and sub-buffer, in bytes.
    pub const BUFFER_ALIGNMENT: usize = backend::HostMemory::ALIGNMENT;
    pub const PRINTF_BUFFER_BYTES: usize = 4 << 20;
    /// With the launch header, this fits the 4 KiB that both GPU vendors take.
    pub const MAX_PARAMETER_BYTES: usize = 3840;

    /// `gpus` counts the GPUs so far.
    pub(super) fn new(backend: Arc<dyn backend::Device>, gpus: &mut usize) -> Option<Arc<Self>> {
        let location = match backend.caps().gpu {
            Some(_) => Location::gpu(std::mem::replace(gpus, *gpus + 1))?,
            None => Location::HOST,
        };
        Some(Arc::new(Self { handle: Handle::default(), backend, location, origin: None }))
    }

    /// It never holds a buffer, so its location does not matter.
    pub(super) fn offline(target: Target) -> Arc<Self> {
        let backend = backend::offline::device(target);
        Arc::new(Self { handle: Handle::default(), backend, location: Location::HOST, origin: None })
    }

    pub(super) fn part(self: &Arc<Self>, units: &[usize], scheme: Scheme) -> Option<Arc<Self>> {
        let (backend, origin) = (self.backend.subdivide(units)?, Some((self.clone(), scheme)));
        Some(Arc::new(Self { handle: Handle::default(), backend, location: self.location, origin }))
    }

    /// This device, its parent, and so on.
    pub(super) fn lineage(self: &Arc<Self>) -> impl Iterator<Item = &Arc<Self>> {
        std::iter::successors(Some(self), |device| device.origin.as_ref().map(|(parent, _)| parent))
    }

    /// The other GPUs whose memory the hardware lets this one reach.
    pub fn peers(&self) -> Vec<&'static Arc<Self>> {
        platform::all_devices().filter(|other| self.backend.is_peer(&*other.backend)).collect()
    }

    /// Whether this device's kernels and transfers can use the memory of `other`, which is set up if need be.
    pub(super) fn reaches(&self, other: &Self) -> bool {
        self.location == other.location || self.backend.connect(&*other.backend)
    }

    pub fn free_memory(&self) -> Result<u64> {
        Ok(self.backend.free_memory()?)
    }

    pub fn caps(&self) -> &Caps {
        self.backend.caps()
    }

    pub fn is_cpu(&self) -> bool {
        self.caps().gpu.is_none()
    }

    pub fn kind(&self) -> cl_device_type {
        if self.is_cpu() { CL_DEVICE_TYPE_CPU } else { CL_DEVICE_TYPE_GPU }
    }

    /// A GPU's runtime needs some of the memory for itself.
    pub fn max_allocation(&self) -> u64 {
        let total = self.caps().memory_bytes;
        // HIP 6 gives one allocation at most three quarters of a small GPU, and ours are rounded up.
        if self.caps().maker == Maker::amd() && !self.is_cpu() && total <= 512 << 20 {
            return (total / 4 * 3) & !0x1fffff;
        }
        (total - (total / 16).min(2 << 30)) & !0xfffff
    }
}

impl PartialEq for Device {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}
