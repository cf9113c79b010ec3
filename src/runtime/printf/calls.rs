//! `printf` on the CPU: a kernel calls the host, so there is no buffer to fill.

use super::Output;
use crate::backend::Address;
use crate::float_mode::FloatMode;
use parking_lot::Mutex;
use std::ffi::{CStr, c_char};

/// `Host` in `builtins/cl/printf.h`.
#[repr(C)]
struct Host {
    print: unsafe extern "C" fn(&Self, *const c_char, *const u8, u32),
    output: Mutex<Output>,
}

/// `run` gets the launch's `printf_buffer`, and returns when the kernel has ended.
pub fn around<T>(run: impl FnOnce(Address) -> T) -> T {
    let host = Host { print, output: Mutex::default() };
    run(std::ptr::from_ref(&host).expose_provenance() as Address)
}

/// # Safety
/// The format, and each argument for a `%s`, is a C string or null. The arguments have so many bytes.
unsafe extern "C" fn print(host: &Host, format: *const c_char, arguments: *const u8, bytes: u32) {
    let _mode = FloatMode::enter_default();
    // SAFETY: the kernel vouches for its strings and its arguments.
    unsafe {
        let string = |at: *const c_char| if at.is_null() { c"(null)" } else { CStr::from_ptr(at) };
        let arguments = if bytes == 0 { &[] } else { std::slice::from_raw_parts(arguments, bytes as usize) };
        host.output.lock().print(string(format), arguments, &|address| Some(string(address as *const c_char)));
    }
}
