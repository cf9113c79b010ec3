//! Finding and holding devices.

use crate::prelude::*;

/// The rule for calls that fill a list of handles and report its length.
pub fn check_list_outputs<T: Copy>(room: cl_uint, list: Out<T>, count: Out<cl_uint>) -> Result<()> {
    ensure!(list.is_null() || room > 0, CL_INVALID_VALUE, "num_entries is 0");
    ensure!(!list.is_null() || !count.is_null(), CL_INVALID_VALUE, "both outputs are null");
    Ok(())
}

pub extern "C" fn clGetDeviceIDs(
    platform: Raw<Platform>,
    kind: cl_device_type,
    room: cl_uint,
    devices: Out<Raw<Device>>,
    count: Out<cl_uint>,
) -> cl_int {
    guard(|| {
        let platform = crate::platform::named_or_first(platform)?;
        check_list_outputs(room, devices, count)?;
        let found = platform.devices_of_type(kind, false).inspect_err(|_| count.set(0))?;
        devices.set_all(&found.iter().take(room as usize).map(Raw::of).collect::<Vec<_>>());
        count.set(found.len() as cl_uint);
        Ok(())
    })
}

pub extern "C" fn clGetDeviceInfo(
    device: Raw<Device>,
    name: cl_uint,
    room: usize,
    value: Out<u8>,
    size: Out<usize>,
) -> cl_int {
    guard(|| crate::device_info::answer(&device.get()?, name, Reply::new(room, value, size)))
}

/// Root devices are not counted.
pub extern "C" fn clRetainDevice(device: Raw<Device>) -> cl_int {
    guard(|| if device.get()?.origin.is_some() { device.retain() } else { Ok(()) })
}

pub extern "C" fn clReleaseDevice(device: Raw<Device>) -> cl_int {
    guard(|| if device.get()?.origin.is_some() { device.release() } else { Ok(()) })
}

/// Events are timed on the host's clock, so the two are one.
pub extern "C" fn clGetDeviceAndHostTimer(device: Raw<Device>, on_device: Out<u64>, on_host: Out<u64>) -> cl_int {
    guard(|| tell_time(device, &[on_device, on_host]))
}

pub extern "C" fn clGetHostTimer(device: Raw<Device>, on_host: Out<u64>) -> cl_int {
    guard(|| tell_time(device, &[on_host]))
}

fn tell_time(device: Raw<Device>, places: &[Out<u64>]) -> Result<()> {
    let (_, now) = (device.get()?, driver::clock::now());
    ensure!(!places.iter().any(|place| place.is_null()), CL_INVALID_VALUE, "there is nowhere to put the time");
    places.iter().for_each(|place| place.set(now));
    Ok(())
}
