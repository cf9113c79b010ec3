//! A device as OpenCL sees it.

use super::cl::*;
use super::handle::{Handle, object};
use super::memory::Location;
use crate::backend::{self, Caps};
use std::sync::Arc;

pub struct Device {
    handle: Handle,
    pub(super) backend: Arc<dyn backend::Device>,
    /// Where this device keeps its copy of a buffer.
    pub(super) location: Location,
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
        Some(Arc::new(Self { handle: Handle::default(), backend, location }))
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
        (total - (total / 16).min(2 << 30)) & !0xfffff
    }
}

impl PartialEq for Device {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}
