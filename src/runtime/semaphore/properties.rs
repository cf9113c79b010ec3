//! The properties that a semaphore is created with.

use super::Semaphore;
use crate::runtime::cl::*;
use crate::runtime::{Context, Device, PropertyNames, Result, handle};
use std::sync::Arc;

pub struct Properties {
    pub device: Arc<Device>,
    pub export: Option<cl_uint>,
    /// A type of handle, and the handle.
    pub import: Option<(cl_uint, u64)>,
}

impl Semaphore {
    pub const PROPERTY_NAMES: PropertyNames = PropertyNames {
        single: &[CL_SEMAPHORE_TYPE_KHR, CL_SEMAPHORE_HANDLE_OPAQUE_FD_KHR, CL_SEMAPHORE_HANDLE_SYNC_FD_KHR],
        lists: &[CL_SEMAPHORE_DEVICE_HANDLE_LIST_KHR, CL_SEMAPHORE_EXPORT_HANDLE_TYPES_KHR],
    };
}

impl Properties {
    pub fn parse(context: &Context, list: &[u64]) -> Result<Self> {
        let (mut has_type, mut device, mut export, mut import) = (false, None, None, None);
        let invalid = CL_INVALID_PROPERTY;
        for (name, values) in Semaphore::PROPERTY_NAMES.split(list, invalid)? {
            match (name, values) {
                (CL_SEMAPHORE_TYPE_KHR, _) => {
                    has_type = values == [u64::from(CL_SEMAPHORE_TYPE_BINARY_KHR)];
                    ensure!(has_type, invalid, "only binary semaphores are supported");
                }
                (CL_SEMAPHORE_DEVICE_HANDLE_LIST_KHR, _) => {
                    ensure!(values.len() == 1, CL_INVALID_DEVICE, "a semaphore is for exactly one device");
                    context.check_device(device.insert(handle::find(values[0] as usize)?))?;
                }
                (CL_SEMAPHORE_EXPORT_HANDLE_TYPES_KHR, _) => {
                    ensure!(values.len() <= 1, CL_INVALID_VALUE, "a semaphore is exported as one type of handle");
                    export = values.first().map(|&kind| u32::try_from(kind).unwrap_or(0));
                }
                _ => ensure!(import.replace((name, values[0])).is_none(), invalid, "there are two external handles"),
            }
        }
        ensure!(has_type, CL_INVALID_VALUE, "CL_SEMAPHORE_TYPE_KHR is not given");
        ensure!(export.is_none() || import.is_none(), CL_INVALID_OPERATION, "an imported semaphore cannot be exported");
        let device = device.or_else(|| context.only_device().cloned());
        let device = device.ok_or_else(|| error!(invalid, "a context of several devices has to name one"))?;
        let can_export = export.is_none_or(|kind| device.semaphore_export_types().contains(&kind));
        ensure!(can_export, invalid, "the device exports no such handle");
        let can_import = import.is_none_or(|(kind, _)| device.semaphore_import_types().contains(&kind));
        ensure!(can_import, CL_INVALID_DEVICE, "the device imports no such handle");
        Ok(Self { device, export, import })
    }
}
