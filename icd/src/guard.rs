//! The boundary of every entry point: errors become codes and are logged, and no panic crosses it.

use crate::args::{Out, Raw};
use driver::runtime::cl::*;
use driver::runtime::handle::Object;
use driver::runtime::{Context, Result};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

/// The entry point that `F`, a closure, is written in.
fn caller<F>() -> &'static str {
    std::any::type_name::<F>().rsplit("::").find(|part| part.starts_with("cl")).unwrap_or("a call")
}

fn run<T, F: FnOnce() -> Result<T>>(name: fn() -> &'static str, body: F) -> Result<T, cl_int> {
    let result = catch_unwind(AssertUnwindSafe(body));
    result.unwrap_or_else(|_| Err(error!(CL_OUT_OF_HOST_MEMORY, "internal error"))).map_err(|error| {
        log::warn!("{}: {error}", name());
        error.code
    })
}

/// For an entry point that returns a status.
pub fn guard<F: FnOnce() -> Result<()>>(body: F) -> cl_int {
    run(caller::<F>, body).err().unwrap_or(CL_SUCCESS)
}

/// For one that returns an address, which is 0 on failure.
pub fn guard_value<F: FnOnce() -> Result<usize>>(status: Out<cl_int>, body: F) -> usize {
    let result = run(caller::<F>, body);
    status.set(result.err().unwrap_or(CL_SUCCESS));
    result.unwrap_or(0)
}

/// For one that returns a new object.
pub fn create<T: Object, F: FnOnce() -> Result<Arc<T>>>(status: Out<cl_int>, body: F) -> Raw<T> {
    let make =
        || body().and_then(|object| object.context().map_or(Ok(()), Context::check_alive).map(|()| Raw::give(&object)));
    let result = run(caller::<F>, make);
    status.set(result.err().unwrap_or(CL_SUCCESS));
    result.unwrap_or(Raw::NULL)
}
