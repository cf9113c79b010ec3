//! cl_amd_object_metadata.

use crate::prelude::*;
use driver::runtime::metadata::{self, Destructor};

/// Keys belong to the process, so the platform is not looked at.
pub extern "C" fn clCreateKeyAMD(_: Raw<Platform>, destructor: Destructor, status: Out<cl_int>) -> usize {
    guard_value(status, || metadata::create_key(destructor))
}

pub extern "C" fn clObjectGetValueForKeyAMD(object: usize, key: usize, value: Out<usize>) -> cl_int {
    guard(|| {
        ensure!(!value.is_null(), CL_INVALID_VALUE, "ret_val is null");
        value.set(0);
        metadata::get(object, key).map(|found| value.set(found))
    })
}

pub extern "C" fn clObjectSetValueForKeyAMD(object: usize, key: usize, value: usize) -> cl_int {
    guard(|| metadata::set(object, key, value))
}
