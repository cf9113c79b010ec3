//! The host's half of `printf`. A kernel on the CPU calls the host, and one on a GPU leaves records in a buffer.

mod calls;
mod format;
mod records;

use super::context::Reporter;
use super::{Device, Result};
use crate::backend::Launch;
use std::ffi::CStr;

/// Text is written once there is this much. A short call can ask for a wide field, so all of it may not fit the memory.
const GATHERED_BYTES: usize = 1 << 20;

/// What a queue keeps for its kernels that print.
#[derive(Default)]
pub struct Printer(records::Buffer);

impl Printer {
    /// Gives `launch` somewhere to print, and has `run` carry it out to its end.
    pub fn around<T>(
        &self,
        device: &Device,
        reporter: &Reporter,
        mut launch: Launch,
        run: impl FnOnce(Launch) -> Result<T>,
    ) -> Result<T> {
        let run = |address| {
            launch.header_mut().printf_buffer = address;
            run(launch)
        };
        if device.is_cpu() {
            return calls::around(run);
        }
        let (result, dropped) = self.0.around(device, run)?;
        if dropped > 0 {
            let room = Device::PRINTF_BUFFER_BYTES >> 20;
            let problem = format!("{dropped} calls of printf were dropped, as a kernel filled its {room} MiB buffer");
            log::warn!("{problem}");
            reporter.report(problem);
        }
        Ok(result)
    }
}

/// Text on its way to standard output. What is left is written on drop.
#[derive(Default)]
struct Output(Vec<u8>);

impl Output {
    fn print(&mut self, format: &CStr, arguments: &[u8], string_at: format::StringAt<'_>) {
        format::write(format.to_bytes(), arguments, string_at, &mut self.0);
        if self.0.len() >= GATHERED_BYTES {
            self.flush();
        }
    }

    /// Goes through C's `stdout`, to keep its order with the application's own output.
    fn flush(&mut self) {
        unsafe extern "C" {
            static stdout: *mut libc::FILE;
        }
        // SAFETY: `stdout` is the C library's stream, which locks internally.
        unsafe {
            libc::fwrite(self.0.as_ptr().cast(), 1, self.0.len(), stdout);
            libc::fflush(stdout);
        }
        self.0.clear();
    }
}

impl Drop for Output {
    fn drop(&mut self) {
        if !self.0.is_empty() {
            self.flush();
        }
    }
}
