//! How far a device shares memory with the host, and which kind of memory a context takes for that.

use crate::backend::GpuCaps;
use crate::runtime::cl::*;
use crate::runtime::{Context, Device};
use std::sync::Arc;

impl Device {
    /// The CPU has all that a GPU may.
    fn has(&self, ability: fn(&GpuCaps) -> bool) -> bool {
        self.caps().gpu.as_ref().is_none_or(ability)
    }

    /// Whether its atomics and the host's work together, in shared USM and fine-grained SVM.
    pub fn shares_atomics(&self) -> bool {
        self.has(|gpu| gpu.shares_atomics)
    }

    pub fn has_system_svm(&self) -> bool {
        self.has(|gpu| gpu.reaches_pageable_memory)
    }

    pub fn svm_capabilities(&self) -> cl_device_svm_capabilities {
        let system = if self.has_system_svm() { CL_DEVICE_SVM_FINE_GRAIN_SYSTEM } else { 0 };
        let atomics = if self.shares_atomics() { CL_DEVICE_SVM_ATOMICS } else { 0 };
        CL_DEVICE_SVM_COARSE_GRAIN_BUFFER | CL_DEVICE_SVM_FINE_GRAIN_BUFFER | system | atomics
    }
}

impl Context {
    /// A GPU to allocate managed memory, if all of them reach what it does: a vendor knows only its own.
    pub(super) fn manager(&self) -> Option<&Arc<Device>> {
        let first = self.gpus().next()?;
        let agrees =
            |gpu: &Arc<Device>| gpu.has(|gpu| gpu.has_managed_memory) && gpu.caps().maker == first.caps().maker;
        self.gpus().all(agrees).then_some(first)
    }

    /// Whether some device shares atomics, and the context's memory lets each of those do so.
    pub(super) fn has_svm_atomics(&self) -> bool {
        let sharers = || self.present_devices().filter(|device| device.shares_atomics());
        sharers().next().is_some() && (self.manager().is_some() || sharers().all(|device| device.is_cpu()))
    }
}
