//! The one platform.

use super::cl::*;
use super::handle::{Handle, object};
use super::{Device, Result};
use crate::backend;
use crate::compiler::Target;
use parking_lot::Mutex;
use std::sync::{Arc, LazyLock, OnceLock};

#[derive(Default)]
pub struct Platform {
    handle: Handle,
    /// Filled on first use: a loader lists platforms even for programs that go on to use another.
    backends: OnceLock<Vec<Backend>>,
    /// The compile-only devices that have been asked for.
    offline: Mutex<Vec<Arc<Device>>>,
}

object!(Platform, "platform", CL_INVALID_PLATFORM);

pub struct Backend {
    pub name: &'static str,
    pub devices: Vec<Arc<Device>>,
    /// The library in use, and each thing that is missing with its remedy.
    pub notes: Vec<String>,
}

impl Platform {
    pub fn get() -> &'static Arc<Self> {
        static PLATFORM: LazyLock<Arc<Platform>> = LazyLock::new(Arc::default);
        &PLATFORM
    }

    pub fn backends(&self) -> &[Backend] {
        self.backends.get_or_init(|| {
            let mut gpus = 0;
            let backend = |(name, found): (_, backend::Found)| {
                let devices = found.devices.into_iter().filter_map(|device| Device::new(device, &mut gpus)).collect();
                Backend { name, devices, notes: found.notes }
            };
            backend::discover().into_iter().map(backend).collect()
        })
    }

    /// GPUs come first, so the first device is the default.
    pub fn devices(&self) -> impl Iterator<Item = &Arc<Device>> {
        self.backends().iter().flat_map(|backend| &backend.devices)
    }

    /// The compile-only device for a GPU's processor.
    pub fn offline_device(&self, target: Target) -> Arc<Device> {
        let mut offline = self.offline.lock();
        let known = offline.iter().find(|device| device.caps().target == target).cloned();
        known.unwrap_or_else(|| offline.push_mut(Device::offline(target)).clone())
    }

    /// With `offline`, GPUs include a compile-only device for each AMD processor that is not installed.
    pub fn devices_of_type(&self, wanted: cl_device_type, offline: bool) -> Result<Vec<Arc<Device>>> {
        const KNOWN: cl_device_type = CL_DEVICE_TYPE_DEFAULT
            | CL_DEVICE_TYPE_CPU
            | CL_DEVICE_TYPE_GPU
            | CL_DEVICE_TYPE_ACCELERATOR
            | CL_DEVICE_TYPE_CUSTOM;
        let is_valid = wanted & CL_DEVICE_TYPE_ALL == CL_DEVICE_TYPE_ALL || (wanted != 0 && wanted & !KNOWN == 0);
        ensure!(is_valid, CL_INVALID_DEVICE_TYPE, "{wanted:#x} is not a device type");
        let default = |index| if index == 0 { CL_DEVICE_TYPE_DEFAULT } else { 0 };
        let found =
            self.devices().enumerate().filter(|&(index, device)| wanted & (device.kind() | default(index)) != 0);
        let mut found: Vec<_> = found.map(|(_, device)| device.clone()).collect();
        if offline && wanted & CL_DEVICE_TYPE_GPU != 0 {
            let missing =
                Target::amd_processors().filter(|&name| self.devices().all(|d| d.caps().target.processor != name));
            found.extend(missing.filter_map(Target::amd).map(|target| self.offline_device(target)));
        }
        ensure!(!found.is_empty(), CL_DEVICE_NOT_FOUND, "no device has type {wanted:#x}; `ferricl doctor` says why");
        Ok(found)
    }
}
