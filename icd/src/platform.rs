//! Platforms.

use crate::prelude::*;
use driver::runtime::{features, metadata};

pub const NUMERIC_VERSION: cl_version = version(3, 1, 0);

pub fn named_or_first(raw: Raw<Platform>) -> Result<Arc<Platform>> {
    Ok(raw.optional()?.unwrap_or_else(|| Platform::first().clone()))
}

/// The types of handle that all of the platform's devices have.
fn common(platform: &Platform, types: fn(&Device) -> &'static [cl_uint]) -> Vec<cl_uint> {
    let devices = platform.devices_of_type(CL_DEVICE_TYPE_ALL, false).unwrap_or_default();
    let of_first = devices.first().map_or(&[][..], |device| types(device));
    of_first.iter().copied().filter(|kind| devices.iter().all(|device| types(device).contains(kind))).collect()
}

pub extern "C" fn clGetPlatformInfo(
    raw: Raw<Platform>,
    name: cl_uint,
    room: usize,
    value: Out<u8>,
    size: Out<usize>,
) -> cl_int {
    guard(|| {
        let (platform, out) = (named_or_first(raw)?, Reply::new(room, value, size));
        match name {
            CL_PLATFORM_PROFILE => out.text("FULL_PROFILE"),
            CL_PLATFORM_VERSION => out.text(&platform.names.platform_version),
            CL_PLATFORM_NUMERIC_VERSION => out.put::<cl_version>(NUMERIC_VERSION),
            CL_PLATFORM_NAME => out.text(platform.names.platform),
            CL_PLATFORM_VENDOR => out.text(platform.names.vendor),
            CL_PLATFORM_EXTENSIONS => out.names(features::PLATFORM),
            CL_PLATFORM_EXTENSIONS_WITH_VERSION => out.versions(features::PLATFORM),
            CL_PLATFORM_HOST_TIMER_RESOLUTION => out.put::<cl_ulong>(1),
            CL_PLATFORM_ICD_SUFFIX_KHR => out.text("FERRICL"),
            CL_PLATFORM_SEMAPHORE_TYPES_KHR => out.put::<cl_uint>(CL_SEMAPHORE_TYPE_BINARY_KHR),
            CL_PLATFORM_SEMAPHORE_IMPORT_HANDLE_TYPES_KHR => {
                out.list(&common(&platform, Device::semaphore_import_types))
            }
            CL_PLATFORM_SEMAPHORE_EXPORT_HANDLE_TYPES_KHR => {
                out.list(&common(&platform, Device::semaphore_export_types))
            }
            CL_PLATFORM_EXTERNAL_MEMORY_IMPORT_HANDLE_TYPES_KHR => {
                out.list(&common(&platform, Device::external_memory_types))
            }
            CL_PLATFORM_MAX_KEYS_AMD => out.put::<usize>(metadata::MAX_KEYS),
            _ => out.unknown(name),
        }
    })
}

/// The compiler holds nothing between builds.
pub extern "C" fn clUnloadCompiler() -> cl_int {
    CL_SUCCESS
}

pub extern "C" fn clUnloadPlatformCompiler(raw: Raw<Platform>) -> cl_int {
    guard(|| raw.get().map(drop))
}
