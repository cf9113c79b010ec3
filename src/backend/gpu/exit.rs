//! Keeps us out of a vendor's runtime once the process has begun to exit, when that runtime tears itself down,
//! and in a forked child, where it has lost its threads.

use crate::backend::Fault;
use std::ffi::{c_int, c_void};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::time::{Duration, Instant};

static EXITING: AtomicBool = AtomicBool::new(false);
static CALLS: Work = Work::waited_for(Duration::from_secs(3));
/// NVIDIA's driver compiles as it loads, which takes many seconds for a large kernel.
static LOADS: Work = Work::waited_for(Duration::from_secs(60));

/// One kind of work in the runtime.
struct Work {
    threads: AtomicUsize,
    /// A call that is stuck behind a kernel must not keep the process from exiting.
    patience: Duration,
}

impl Work {
    const fn waited_for(patience: Duration) -> Self {
        Self { threads: AtomicUsize::new(0), patience }
    }

    fn begin(&'static self) -> Result<Running, Fault> {
        if crate::process::VENDORS.is_lost() {
            return Err(Fault::Failed("this process was forked from one that had opened the GPU".into()));
        }
        self.threads.fetch_add(1, SeqCst);
        let running = Running(self);
        if EXITING.load(SeqCst) { Err(Fault::Failed("the process is exiting".into())) } else { Ok(running) }
    }

    fn await_end(&self) {
        let start = Instant::now();
        while self.threads.load(SeqCst) > 0 && start.elapsed() < self.patience {
            std::thread::sleep(Duration::from_millis(1));
        }
    }
}

/// Held during a sequence of vendor calls.
pub struct Running(&'static Work);

impl Running {
    pub fn begin() -> Result<Self, Fault> {
        CALLS.begin()
    }

    pub fn begin_load() -> Result<Self, Fault> {
        LOADS.begin()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.0.threads.fetch_sub(1, SeqCst);
    }
}

/// Exit handlers run last to first, so call this after the vendor has registered all its own: see
/// [`Vendor::warm_up`](super::api::Vendor::warm_up).
pub fn watch() {
    // `atexit` does nothing in this library: see `destructors.cpp` in the compiler's shim.
    unsafe extern "C" {
        fn on_exit(handler: extern "C" fn(c_int, *mut c_void), argument: *mut c_void) -> c_int;
    }
    extern "C" fn stand_back(_: c_int, _: *mut c_void) {
        // A forked child has the counts of its parent, but not the threads.
        if !EXITING.swap(true, SeqCst) && !crate::process::VENDORS.is_lost() {
            LOADS.await_end();
            CALLS.await_end();
        }
    }
    // SAFETY: the library is never unloaded, so the handler stays valid.
    unsafe { on_exit(stand_back, std::ptr::null_mut()) };
}
