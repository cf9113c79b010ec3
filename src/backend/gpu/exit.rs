//! Keeps us out of a vendor's runtime once the process has begun to exit, when that runtime tears itself down.

use crate::backend::Fault;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::time::{Duration, Instant};

static EXITING: AtomicBool = AtomicBool::new(false);
static RUNNING: AtomicUsize = AtomicUsize::new(0);

/// A thread that waits for a long kernel must not keep the process from exiting.
const PATIENCE: Duration = Duration::from_millis(500);

/// Held during a sequence of vendor calls.
pub struct Running(());

impl Running {
    pub fn begin() -> Result<Self, Fault> {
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
    extern "C" fn on_exit() {
        let start = Instant::now();
        if !EXITING.swap(true, SeqCst) {
            while RUNNING.load(SeqCst) > 0 && start.elapsed() < PATIENCE {
                std::thread::sleep(Duration::from_millis(1));
            }
        }
    }
    // SAFETY: the library is never unloaded, so the handler stays valid.
    unsafe { libc::atexit(on_exit) };
}
