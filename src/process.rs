//! What a child that is forked from the process has to do without.
//!
//! A child has only the thread that forked. It would wait for ever for any other, or for a lock that one held.

use std::sync::Once;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed, Ordering::SeqCst};

/// Something that works in the process that started it, and in no child.
pub struct Unforkable {
    users: AtomicUsize,
    is_lost: AtomicBool,
}

/// The driver's own threads.
pub static THREADS: Unforkable = Unforkable::new();
/// HIP and CUDA.
pub static VENDORS: Unforkable = Unforkable::new();

pub struct InUse(&'static Unforkable);

impl Unforkable {
    const fn new() -> Self {
        Self { users: AtomicUsize::new(0), is_lost: AtomicBool::new(false) }
    }

    pub fn begin_use(&'static self) -> InUse {
        extern "C" fn in_child() {
            for each in [&THREADS, &VENDORS] {
                each.is_lost.fetch_or(each.users.load(SeqCst) > 0, SeqCst);
            }
        }
        static WATCH: Once = Once::new();
        // SAFETY: the handler only touches atomics, and the library is never unloaded.
        WATCH.call_once(|| _ = unsafe { libc::pthread_atfork(None, None, Some(in_child)) });
        self.users.fetch_add(1, SeqCst);
        InUse(self)
    }

    /// Whether this process was forked while it was in use.
    #[inline]
    pub fn is_lost(&self) -> bool {
        self.is_lost.load(Relaxed)
    }
}

impl Drop for InUse {
    fn drop(&mut self) {
        self.0.users.fetch_sub(1, SeqCst);
    }
}
