//! The platforms. There is one, unless `FERRICL_IDENTITY` asks for one of each device's maker.

use super::cl::*;
use super::handle::{Handle, object};
use super::names::{Names, brand_of, word_for};
use super::{Device, Result};
use crate::backend;
use crate::compiler::Target;
use crate::settings::{Brand, Identity, SETTINGS};
use parking_lot::Mutex;
use std::sync::{Arc, LazyLock};

pub struct Platform {
    handle: Handle,
    pub(super) brand: Option<Brand>,
    pub names: Names,
}

object!(Platform, "platform", CL_INVALID_PLATFORM);

pub struct Backend {
    pub name: &'static str,
    pub devices: Vec<Arc<Device>>,
    /// The library in use, and each thing that is missing with its remedy.
    pub notes: Vec<String>,
}

/// Found on first use: a loader lists platforms even for programs that go on to use another.
pub static BACKENDS: LazyLock<Vec<Backend>> = LazyLock::new(|| {
    let mut gpus = 0;
    let backend = |(name, found): (_, backend::Found)| {
        let devices = found.devices.into_iter().filter_map(|device| Device::new(device, &mut gpus)).collect();
        Backend { name, devices, notes: found.notes }
    };
    backend::discover().into_iter().map(backend).collect()
});

/// GPUs come first, so the first device is the default.
pub(super) fn all_devices() -> impl Iterator<Item = &'static Arc<Device>> {
    BACKENDS.iter().flat_map(|backend| &backend.devices)
}

/// The compile-only device for a GPU's processor.
pub fn offline_device(target: Target) -> Arc<Device> {
    static KNOWN: Mutex<Vec<Arc<Device>>> = Mutex::new(Vec::new());
    let mut offline = KNOWN.lock();
    let known = offline.iter().find(|device| device.caps().target == target).cloned();
    known.unwrap_or_else(|| offline.push_mut(Device::offline(target)).clone())
}

fn brands() -> Vec<Option<Brand>> {
    let mut brands = Vec::new();
    match SETTINGS.identity {
        Identity::Own => {}
        Identity::Of(brand) => brands.push(Some(brand)),
        Identity::OfMaker => {
            for brand in all_devices().map(|device| brand_of(&device.caps().maker)) {
                if !brands.contains(&brand) {
                    brands.push(brand);
                }
            }
        }
    }
    if brands.is_empty() { vec![None] } else { brands }
}

impl Device {
    /// Its maker's, if that has one.
    pub fn platform(&self) -> &'static Arc<Platform> {
        let brand = brand_of(&self.caps().maker);
        Platform::all().iter().find(|platform| platform.brand == brand).unwrap_or(Platform::first())
    }

    /// On another vendor's platform it has that one's name too, for the programs that look for it here.
    pub fn name(&self) -> String {
        let caps = self.caps();
        match self.platform().brand.filter(|&brand| caps.is_present && Some(brand) != brand_of(&caps.maker)) {
            Some(brand) => format!("{} (as {})", caps.name, word_for(brand)),
            None => caps.name.clone(),
        }
    }
}

impl Platform {
    pub fn all() -> &'static [Arc<Self>] {
        static ALL: LazyLock<Vec<Arc<Platform>>> = LazyLock::new(|| {
            let named = |brand| Arc::new(Platform { handle: Handle::default(), brand, names: Names::of(brand) });
            brands().into_iter().map(named).collect()
        });
        &ALL
    }

    /// What a call means that names none.
    pub fn first() -> &'static Arc<Self> {
        &Self::all()[0]
    }

    /// A device that only compiles suits any platform.
    pub(super) fn has(&self, device: &Device) -> bool {
        device.platform().brand == self.brand || !device.caps().is_present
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
        let own = all_devices().filter(|device| self.has(device));
        let found = own.enumerate().filter(|&(index, device)| wanted & (device.kind() | default(index)) != 0);
        let mut found: Vec<_> = found.map(|(_, device)| device.clone()).collect();
        if offline && wanted & CL_DEVICE_TYPE_GPU != 0 {
            let missing =
                Target::amd_processors().filter(|&name| all_devices().all(|d| d.caps().target.processor != name));
            found.extend(missing.filter_map(Target::amd).map(offline_device));
        }
        ensure!(!found.is_empty(), CL_DEVICE_NOT_FOUND, "no device has type {wanted:#x}; `ferricl doctor` says why");
        Ok(found)
    }
}
