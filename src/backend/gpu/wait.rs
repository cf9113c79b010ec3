//! Waiting for the GPU. The vendors' own waits either keep a core busy throughout or wake late.

use crate::backend::Fault;
use std::time::{Duration, Instant};
use std::{hint, thread};

const SPIN: Duration = Duration::from_millis(4);
/// After that, a wait oversleeps by at most this share of the time that it has taken.
const NAP_SHARE: u32 = 128;
const LONGEST_NAP: Duration = Duration::from_millis(4);

/// Asks until there is an answer.
pub fn until<T>(mut ask: impl FnMut() -> Result<Option<T>, Fault>) -> Result<T, Fault> {
    let start = Instant::now();
    loop {
        if let Some(answer) = ask()? {
            return Ok(answer);
        }
        match start.elapsed() {
            // The pause lets other threads have the vendor's locks.
            waited if waited < SPIN => (0..4).for_each(|_| hint::spin_loop()),
            waited => thread::sleep((waited / NAP_SHARE).min(LONGEST_NAP)),
        }
    }
}
