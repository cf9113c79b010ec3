//! The entry points of optional features that no device has. Each checks its object, then gives the error that
//! OpenCL 3.0 prescribes. C lets a function ignore trailing parameters, so most are not declared.

use crate::prelude::*;

/// A parameter that is not looked at.
type Any = usize;

fn lacks<T: Object, R>(object: Raw<T>, feature: &str) -> Result<R> {
    object.get()?;
    Err(error!(CL_INVALID_OPERATION, "no device supports {feature}"))
}

/// Defines entry points that return a status.
macro_rules! lacking {
    ($feature:literal: $($name:ident($object:ty)),* $(,)?) => {$(
        pub extern "C" fn $name(object: Raw<$object>) -> cl_int {
            guard(|| lacks(object, $feature))
        }
    )*};
}

/// Defines entry points that return an object or a pointer. Their last parameter receives the status.
macro_rules! lacking_value {
    ($feature:literal: $($name:ident($object:ty $(, $other:ty)*)),* $(,)?) => {$(
        pub extern "C" fn $name(object: Raw<$object>, $(_: $other,)* status: Out<cl_int>) -> usize {
            guard_value(status, || lacks(object, $feature))
        }
    )*};
}

lacking_value!("pipes": clCreatePipe(Context, Any, Any, Any, Any));
lacking!("program-scope destructors": clSetProgramReleaseCallback(Program));
lacking!("device-side queues": clSetDefaultDeviceCommandQueue(Context));

pub extern "C" fn clGetPipeInfo() -> cl_int {
    guard(|| Err(error!(CL_INVALID_MEM_OBJECT, "the object is not a pipe")))
}

/// Fills the slots of extensions that we do not list.
pub extern "C" fn refuse() -> cl_int {
    guard(|| Err(error!(CL_INVALID_OPERATION, "the extension is not supported")))
}

/// The same for functions that return an object, by the number of parameters before the status.
macro_rules! refuse_object {
    ($($name:ident($($other:ty),*)),*) => {$(
        pub extern "C" fn $name($(_: $other,)* status: Out<cl_int>) -> usize {
            status.set(refuse());
            0
        }
    )*};
}

refuse_object!(refuse_3(Any, Any, Any), refuse_4(Any, Any, Any, Any), refuse_5(Any, Any, Any, Any, Any));
