//! Contexts.

use super::cl::*;
use super::handle::{self, Handle, object};
use super::{Destructors, Device, Platform, Result, callbacks, property_pairs};
use std::sync::Arc;

/// Tells the application of an error that no call of its own can return.
pub type Notify = Arc<dyn Fn(&str) + Send + Sync>;

pub struct Context {
    /// As given, with the terminator.
    pub properties: Vec<u64>,
    pub devices: Vec<Arc<Device>>,
    notify: Option<Notify>,
    pub destructors: Destructors,
    handle: Handle,
}

object!(Context, "context", CL_INVALID_CONTEXT);

impl Context {
    pub fn new(properties: Vec<u64>, given: Vec<Arc<Device>>, notify: Option<Notify>) -> Result<Arc<Self>> {
        Self::check_properties(&properties)?;
        let mut devices = Vec::new();
        for device in given {
            if !devices.contains(&device) {
                devices.push(device);
            }
        }
        Ok(Arc::new(Self {
            properties,
            devices,
            notify,
            destructors: Destructors::default(),
            handle: Handle::default(),
        }))
    }

    pub fn of_type(properties: Vec<u64>, kind: cl_device_type, notify: Option<Notify>) -> Result<Arc<Self>> {
        Self::check_properties(&properties)?;
        Self::new(properties, Platform::get().devices_of_type(kind)?, notify)
    }

    fn check_properties(properties: &[u64]) -> Result<()> {
        for &[name, value] in property_pairs(properties, CL_INVALID_PROPERTY)? {
            match u32::try_from(name) {
                Ok(CL_CONTEXT_PLATFORM) => drop(handle::find::<Platform>(value as usize)?),
                Ok(CL_CONTEXT_INTEROP_USER_SYNC) if value <= 1 => {}
                _ => {
                    return Err(error!(
                        CL_INVALID_PROPERTY,
                        "context property {name:#x} = {value:#x} is not supported"
                    ));
                }
            }
        }
        Ok(())
    }

    pub fn check_device(&self, device: &Arc<Device>) -> Result<()> {
        ensure!(self.devices.contains(device), CL_INVALID_DEVICE, "the device is not in the context");
        Ok(())
    }

    /// Checks that `other`, the context of the object `what`, is this one.
    pub fn check_same(&self, other: &Self, what: &str) -> Result<()> {
        ensure!(std::ptr::eq(self, other), CL_INVALID_CONTEXT, "the {what} belongs to another context");
        Ok(())
    }

    pub(super) fn report(&self, problem: String) {
        if let Some(notify) = self.notify.clone() {
            callbacks::post(Box::new(move || notify(&problem)));
        }
    }
}
