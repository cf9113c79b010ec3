//! What a thread shares with the application's own use of HIP: its last error, and its part in stream capture.

use crate::device;
use std::cell::Cell;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

const NOT_READY: i32 = 600;
const CAPTURE_UNSUPPORTED: i32 = 900;
const RELAXED: i32 = 2;
const SPOIL_A_CAPTURE: [&str; 9] = [
    "hipMalloc",
    "hipFree",
    "hipHostMalloc",
    "hipHostFree",
    "hipHostRegister",
    "hipHostUnregister",
    "hipModuleUnload",
    "hipStreamQuery",
    "hipEventQuery",
];

thread_local! {
    static LAST_ERROR: Cell<i32> = const { Cell::new(0) };
    static CAPTURE_MODE: Cell<i32> = const { Cell::new(0) };
}

static IS_CAPTURING: AtomicBool = AtomicBool::new(false);

pub fn is_capturing() -> bool {
    IS_CAPTURING.load(SeqCst)
}

/// Some thread begins or ends a capture in global mode.
#[unsafe(no_mangle)]
extern "C" fn stand_in_capture(is_capturing: bool) {
    IS_CAPTURING.store(is_capturing, SeqCst);
}

#[unsafe(no_mangle)]
extern "C" fn hipPeekAtLastError() -> i32 {
    LAST_ERROR.get()
}

#[unsafe(no_mangle)]
extern "C" fn hipGetLastError() -> i32 {
    LAST_ERROR.take()
}

/// What every other function does around its own work.
pub fn call(name: &str, body: impl FnOnce() -> i32) -> i32 {
    let is_capturing = IS_CAPTURING.load(SeqCst);
    let spoils = is_capturing && CAPTURE_MODE.get() != RELAXED && SPOIL_A_CAPTURE.contains(&name);
    rule!(!spoils, "{name} spoils a capture");
    let is_refused = is_capturing && name == "hipStreamQuery" && device::version() == [6, 0];
    let status = if is_refused { CAPTURE_UNSUPPORTED } else { body() };
    if ![0, NOT_READY].contains(&status) || device::version()[0] < 7 {
        LAST_ERROR.set(status);
    }
    status
}

exports! {
    #[Bookkeeping] fn hipThreadExchangeStreamCaptureMode(mode: &mut i32) { *mode = CAPTURE_MODE.replace(*mode); }
}
