//! The thread's signal mask.

use libc::{SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGSYS, SIGTRAP, c_int, sigset_t};
use std::ptr::null_mut;

/// A thread raises these on itself. If it has them blocked, the process dies without running its handlers.
const FAULTS: [c_int; 6] = [SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGSYS, SIGTRAP];

/// Restores this mask when it is dropped.
struct Saved(sigset_t);

impl Drop for Saved {
    fn drop(&mut self) {
        // SAFETY: the set is initialised.
        unsafe { libc::pthread_sigmask(libc::SIG_SETMASK, &self.0, null_mut()) };
    }
}

/// Runs `work` with every signal blocked but the faults. A thread that it starts inherits that mask.
pub fn blocked<T>(work: impl FnOnce() -> T) -> T {
    // SAFETY: an all-zero set is valid, and both sets outlive the calls.
    let _saved = unsafe {
        let (mut all, mut before) = std::mem::zeroed();
        libc::sigfillset(&mut all);
        FAULTS.into_iter().for_each(|fault| _ = libc::sigdelset(&mut all, fault));
        libc::pthread_sigmask(libc::SIG_BLOCK, &all, &mut before);
        Saved(before)
    };
    work()
}

/// Takes back a signal that this thread has raised while it was blocked.
pub fn discard(signal: c_int) {
    // SAFETY: an all-zero set is valid, and the call does not wait.
    unsafe {
        let mut one = std::mem::zeroed();
        libc::sigaddset(&mut one, signal);
        libc::sigtimedwait(&one, null_mut(), &libc::timespec { tv_sec: 0, tv_nsec: 0 });
    }
}
