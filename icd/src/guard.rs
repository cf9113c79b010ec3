//! The boundary of every entry point: calls are traced, errors become codes and are logged, and neither a panic nor the
//! application's floating-point mode crosses it.

use crate::args::{Out, Raw};
use driver::float_mode::FloatMode;
use driver::runtime::cl::*;
use driver::runtime::handle::Object;
use driver::runtime::{Context, Result};
use driver::{heap, process, trace};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

/// The entry point that `F`, a closure, is written in.
fn caller<F>() -> &'static str {
    std::any::type_name::<F>().rsplit("::").find(|part| part.starts_with("cl")).unwrap_or("a call")
}

/// A child that has lost the driver's threads may still ask what devices there are.
#[cold]
fn check_after_fork(name: &str) -> Result<()> {
    let is_harmless = ["clIcd", "clGetPlatform", "clGetDevice"].iter().any(|start| name.starts_with(start));
    ensure!(is_harmless, CL_OUT_OF_RESOURCES, "this process was forked from one that was using OpenCL");
    Ok(())
}

fn run<T, F: FnOnce() -> Result<T>>(name: fn() -> &'static str, body: F) -> Result<T, cl_int> {
    let _span = trace::is_on().then(|| trace::Span::of_call(name()));
    let _mode = FloatMode::enter_default();
    let allowed = if process::THREADS.is_lost() { check_after_fork(name()) } else { Ok(()) };
    let result = catch_unwind(AssertUnwindSafe(|| allowed.and_then(|()| body())));
    result.unwrap_or_else(|_| Err(error!(CL_OUT_OF_HOST_MEMORY, "internal error"))).map_err(|error| {
        log::warn!("{}: {error}", name());
        error.code
    })
}

/// For an entry point that returns a status.
pub fn guard<F: FnOnce() -> Result<()>>(body: F) -> cl_int {
    // A forked child that tidies up what it inherited has nothing to free, and does nothing wrong.
    if process::THREADS.is_lost() && caller::<F>().starts_with("clRelease") {
        return CL_SUCCESS;
    }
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
    let make = || {
        heap::check()?;
        let object = body()?;
        object.context().map_or(Ok(()), Context::check_alive).map(|()| Raw::give(&object))
    };
    let result = run(caller::<F>, make);
    status.set(result.err().unwrap_or(CL_SUCCESS));
    result.unwrap_or(Raw::NULL)
}
