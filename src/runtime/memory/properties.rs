//! The properties that a buffer or an image is created with.

use super::Memory;
use super::external::External;
use crate::backend::Exported;
use crate::runtime::cl::*;
use crate::runtime::{Context, PropertyNames, Result, handle, properties};

#[derive(Default)]
pub struct Properties {
    pub wants_addresses: bool,
    pub external: Option<External>,
}

impl Memory {
    pub const PROPERTY_NAMES: PropertyNames = PropertyNames {
        single: &[
            CL_MEM_DEVICE_PRIVATE_ADDRESS_EXT,
            CL_EXTERNAL_MEMORY_HANDLE_OPAQUE_FD_KHR,
            CL_EXTERNAL_MEMORY_HANDLE_DMA_BUF_KHR,
        ],
        lists: &[CL_MEM_DEVICE_HANDLE_LIST_KHR],
    };
}

impl Properties {
    pub fn parse(context: &Context, list: &[u64]) -> Result<Self> {
        let (mut wants_addresses, mut source, mut devices, invalid) = (false, None, None, CL_INVALID_PROPERTY);
        for (name, values) in Memory::PROPERTY_NAMES.split(list, invalid)? {
            match (name, values) {
                (CL_MEM_DEVICE_PRIVATE_ADDRESS_EXT, &[value @ (0 | 1)]) => wants_addresses = value == 1,
                (CL_MEM_DEVICE_HANDLE_LIST_KHR, [_, ..]) => {
                    devices = Some(values.iter().map(|&raw| handle::find(raw as usize)).collect::<Result<Vec<_>>>()?)
                }
                (CL_EXTERNAL_MEMORY_HANDLE_OPAQUE_FD_KHR | CL_EXTERNAL_MEMORY_HANDLE_DMA_BUF_KHR, &[value]) => {
                    ensure!(source.replace((name, value)).is_none(), invalid, "there are two external handles");
                }
                _ => return Err(error!(invalid, "property {name:#x} cannot be {values:x?}")),
            }
        }
        let Some((name, value)) = source else {
            ensure!(devices.is_none(), invalid, "there is a list of devices, but no external handle");
            return Ok(Self { wants_addresses, external: None });
        };
        let devices = devices.unwrap_or_else(|| context.devices.clone());
        for device in &devices {
            context.check_device(device)?;
            let takes_it = device.external_memory_types().contains(&name);
            ensure!(takes_it, CL_INVALID_DEVICE, "{} cannot import handles of type {name:#x}", device.caps().name);
        }
        let kind = if name == CL_EXTERNAL_MEMORY_HANDLE_DMA_BUF_KHR { Exported::DmaBuf } else { Exported::Opaque };
        let descriptor = properties::descriptor(value, CL_INVALID_VALUE)?;
        Ok(Self { wants_addresses, external: Some(External { kind, descriptor, devices }) })
    }
}
