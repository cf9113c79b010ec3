//! Contexts.

use crate::args::{check_callback, objects};
use crate::prelude::*;
use driver::runtime::Notify;
use std::ffi::{CString, c_char};

type ErrorCallback = Option<extern "C" fn(*const c_char, usize, usize, UserData)>;

fn notifier(callback: ErrorCallback, data: UserData) -> Result<Option<Notify>> {
    check_callback(&callback, data)?;
    Ok(callback
        .map(|call| Arc::new(move |text: &str| call(CString::new(text).unwrap_or_default().as_ptr(), 0, 0, data)) as _))
}

pub extern "C" fn clCreateContext(
    properties: In<u64>,
    count: cl_uint,
    devices: In<Raw<Device>>,
    callback: ErrorCallback,
    data: UserData,
    status: Out<cl_int>,
) -> Raw<Context> {
    create(status, || {
        let notify = notifier(callback, data)?;
        Context::new(properties.properties()?, objects(devices.non_empty(count, "devices")?)?, notify)
    })
}

pub extern "C" fn clCreateContextFromType(
    properties: In<u64>,
    kind: cl_device_type,
    callback: ErrorCallback,
    data: UserData,
    status: Out<cl_int>,
) -> Raw<Context> {
    create(status, || Context::of_type(properties.properties()?, kind, notifier(callback, data)?))
}

pub extern "C" fn clRetainContext(context: Raw<Context>) -> cl_int {
    guard(|| context.retain())
}

pub extern "C" fn clReleaseContext(context: Raw<Context>) -> cl_int {
    guard(|| context.release())
}

pub extern "C" fn clGetContextInfo(
    context: Raw<Context>,
    name: cl_uint,
    room: usize,
    value: Out<u8>,
    size: Out<usize>,
) -> cl_int {
    guard(|| {
        let (context, out) = (context.get()?, Reply::new(room, value, size));
        match name {
            CL_CONTEXT_REFERENCE_COUNT => out.references(&*context),
            CL_CONTEXT_NUM_DEVICES => out.put::<cl_uint>(context.devices.len() as cl_uint),
            CL_CONTEXT_DEVICES => out.handles(&context.devices),
            CL_CONTEXT_PROPERTIES => out.list::<u64>(&context.properties),
            _ => out.unknown(name),
        }
    })
}

pub extern "C" fn clSetContextDestructorCallback(
    raw: Raw<Context>,
    callback: Callback<Context>,
    data: UserData,
) -> cl_int {
    guard(|| {
        let (context, callback) = (raw.get()?, crate::args::required(callback)?);
        context.destructors.add(move || callback(raw, data));
        Ok(())
    })
}

pub extern "C" fn clTerminateContextKHR(context: Raw<Context>) -> cl_int {
    guard(|| context.get()?.terminate())
}
