//! Keeps us out of a vendor's runtime once the process has begun to exit, when that runtime tears itself down,
//! and in a forked child, where it has lost its threads.

use crate::backend::Fault;
use std::ffi::{c_int, c_void};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::time::{Duration, Instant};

static EXITING: AtomicBool = AtomicBool::new(false);
static RUNNING: AtomicUsize = AtomicUsize::new(0);

/// Long enough to load a large module. A call that is stuck behind a kernel must not keep the process from exiting.
const PATIENCE: Duration = Duration::from_secs(3);

/// Held during a sequence of vendor calls.
pub struct Running(());

impl Running {
    pub fn begin() -> Result<Self, Fault> {
        if crate::process::VENDORS.is_lost() {
            return Err(Fault::Failed("this process was forked from one that had opened the GPU".into()));
        }
        RUNNING.fetch_add(1, SeqCst);
        let running = Self(());
        if EXITING.load(SeqCst) { Err(Fault::Failed("the process is exiting".into())) } else { Ok(running) }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        RUNNING.fetch_sub(1, SeqCst);
    }
}

/// Exit handlers run last to first, so call this after the vendor has registered its own.
pub fn watch() {
    // `atexit` does nothing in this library: see `destructors.cpp` in the compiler's shim.
    unsafe extern "C" {
        fn on_exit(handler: extern "C" fn(c_int, *mut c_void), argument: *mut c_void) -> c_int;
    }
    extern "C" fn stand_back(_: c_int, _: *mut c_void) {
        let start = Instant::now();
        if !EXITING.swap(true, SeqCst) {
            while RUNNING.load(SeqCst) > 0 && start.elapsed() < PATIENCE {
                std::thread::sleep(Duration::from_millis(1));
            }
        }
    }
    // SAFETY: the library is never unloaded, so the handler stays valid.
    unsafe { on_exit(stand_back, std::ptr::null_mut()) };
}
