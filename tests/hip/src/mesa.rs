//! Makes Mesa's software GL look like a driver for the first device, in a process that has loaded us globally.

use crate::sharing::{map_file, new_file};
use std::ffi::CStr;
use std::os::fd::{AsRawFd, IntoRawFd};
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

const PAGE: usize = 4096;
const COPY_READ_BUFFER: usize = 0x8F36;
const BUFFER_SIZE: usize = 0x8764;

static EXPORTS: AtomicUsize = AtomicUsize::new(0);

#[unsafe(no_mangle)]
extern "C" fn stand_in_gl_exports() -> usize {
    EXPORTS.load(SeqCst)
}

fn gl(name: &CStr, [a, b, c]: [usize; 3]) -> usize {
    // SAFETY: the process has loaded EGL globally, and C lets a function ignore further arguments.
    unsafe {
        let find: extern "C" fn(*const i8) -> extern "C" fn(usize, usize, usize) -> usize =
            std::mem::transmute(libc::dlsym(libc::RTLD_DEFAULT, c"eglGetProcAddress".as_ptr()));
        find(name.as_ptr())(a, b, c)
    }
}

#[unsafe(no_mangle)]
extern "C" fn MesaGLInteropEGLQueryDeviceInfo(_display: usize, _context: usize, info: &mut [u32; 7]) -> i32 {
    rule!(info[0] == 1, "the structure has no version");
    *info = [1, 0, 1, 0, 0, 0x1002, 0x74a1];
    0
}

/// The software driver keeps a buffer in ordinary memory for good. A file with the same bytes takes the place of its pages.
#[unsafe(no_mangle)]
extern "C" fn MesaGLInteropEGLExportObject(
    _display: usize,
    _context: usize,
    asked: &[u32; 3],
    given: &mut [u32; 8],
) -> i32 {
    rule!(asked[..2] == [1, 0x8892] && given[0] == 1, "the object is no buffer, or a structure has no version");
    let mut size = 0u32;
    gl(c"glBindBuffer", [COPY_READ_BUFFER, asked[2] as usize, 0]);
    gl(c"glGetBufferParameteriv", [COPY_READ_BUFFER, BUFFER_SIZE, &raw mut size as usize]);
    let address = gl(c"glMapBuffer", [COPY_READ_BUFFER, 0x88BA, 0]);
    gl(c"glUnmapBuffer", [COPY_READ_BUFFER, 0, 0]);
    gl(c"glBindBuffer", [COPY_READ_BUFFER, 0, 0]);
    let offset = address % PAGE;
    let (start, bytes) = (address - offset, (offset + size as usize).next_multiple_of(PAGE));
    let file = new_file(bytes);
    // The pages reach past the buffer's allocation, so neither a slice nor the C library's checked call may cover them.
    // SAFETY: they are mapped. The test's buffers are so large that nothing else is in them.
    let written = unsafe { libc::syscall(libc::SYS_pwrite64, file.as_raw_fd(), start, bytes, 0usize) };
    assert_eq!(written, bytes as i64);
    map_file(&file, start, bytes);
    (given[1], given[4], given[6]) = (file.into_raw_fd() as u32, offset as u32, size);
    EXPORTS.fetch_add(1, SeqCst);
    0
}
