//! As in HIP, the first stream starts a part of the runtime that has an exit handler of its own.

use std::sync::Once;
use std::sync::atomic::{AtomicU32, Ordering::SeqCst};
use std::time::Duration;

static LOADS: AtomicU32 = AtomicU32::new(0);
static SECONDS_A_LOAD: AtomicU32 = AtomicU32::new(0);

#[unsafe(no_mangle)]
extern "C" fn stand_in_slow_loads(seconds: u32) {
    SECONDS_A_LOAD.store(seconds, SeqCst);
}

#[unsafe(no_mangle)]
extern "C" fn stand_in_is_loading() -> bool {
    LOADS.load(SeqCst) > 0
}

pub fn start_late_part() {
    static STARTED: Once = Once::new();
    extern "C" fn tear_down() {
        rule!(!stand_in_is_loading(), "a module is being loaded while the runtime is torn down");
    }
    // SAFETY: the C library runs the handler before it unloads this one.
    STARTED.call_once(|| _ = unsafe { libc::atexit(tear_down) });
}

/// Takes the time of loading a module.
pub fn use_late_part() {
    LOADS.fetch_add(1, SeqCst);
    std::thread::sleep(Duration::from_secs(SECONDS_A_LOAD.load(SeqCst).into()));
    LOADS.fetch_sub(1, SeqCst);
}
