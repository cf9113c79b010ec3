//! Failures that a test injects.

use parking_lot::Mutex;

const OUT_OF_MEMORY: i32 = 2;
const LAUNCH_FAILURE: i32 = 719;

#[derive(PartialEq)]
pub enum Kind {
    Allocates,
    Plain,
    /// Comes with every other call, and so is not counted among those to pass.
    Bookkeeping,
}

struct Plan {
    calls_to_pass: usize,
    loses_device: bool,
    has_struck: bool,
}

static PLAN: Mutex<Option<Plan>> = Mutex::new(None);

/// After `calls_to_pass` more calls, one runs out of memory, or all report a lost device.
#[unsafe(no_mangle)]
extern "C" fn stand_in_fail(calls_to_pass: usize, loses_device: bool) {
    *PLAN.lock() = Some(Plan { calls_to_pass, loses_device, has_struck: false });
}

#[unsafe(no_mangle)]
extern "C" fn stand_in_has_failed() -> bool {
    PLAN.lock().as_ref().is_some_and(|plan| plan.has_struck)
}

pub fn inject(kind: Kind) -> Option<i32> {
    let mut plan = PLAN.lock();
    let plan = plan.as_mut().filter(|plan| plan.loses_device || (kind == Kind::Allocates && !plan.has_struck))?;
    if plan.calls_to_pass > 0 {
        plan.calls_to_pass -= usize::from(kind != Kind::Bookkeeping);
        return None;
    } else if kind == Kind::Bookkeeping && !plan.has_struck {
        return None;
    }
    plan.has_struck = true;
    if plan.loses_device {
        // A lost device has stopped working by the time that it says so.
        crate::stream::drain(|_| true);
    }
    Some(if plan.loses_device { LAUNCH_FAILURE } else { OUT_OF_MEMORY })
}
