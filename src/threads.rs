//! Starts the driver's threads. None of them takes a signal that is sent to the process.

use crate::process::THREADS;
use crate::{heap, signals};
use std::io;
use std::ops::Range;
use std::thread::{Builder, JoinHandle, Scope, ScopedJoinHandle};

/// Room for the application's callbacks and kernels, and for a vendor's compiler.
pub const STACK_BYTES: usize = 16 << 20;

pub fn named(name: &str) -> Builder {
    // The C library aborts if it has no memory for a new thread's variables. A failed probe spends the reserve.
    _ = heap::check_room(2 << 20);
    Builder::new().name(format!("ferricl-{name}"))
}

/// Starts a thread that outlives the call.
pub fn spawn<T: Send + 'static>(name: &str, body: impl FnOnce() -> T + Send + 'static) -> io::Result<JoinHandle<T>> {
    let in_use = THREADS.begin_use();
    signals::blocked(|| {
        named(name).stack_size(STACK_BYTES).spawn(move || {
            let _in_use = in_use;
            body()
        })
    })
}

pub fn spawn_scoped<'scope, T: Send + 'scope>(
    thread: Builder,
    scope: &'scope Scope<'scope, '_>,
    body: impl FnOnce() -> T + Send + 'scope,
) -> io::Result<ScopedJoinHandle<'scope, T>> {
    signals::blocked(|| thread.spawn_scoped(scope, body))
}

/// The bytes of this thread's stack that are still free. A coroutine's stack is of unknown size, and counts as full.
pub fn stack_left() -> usize {
    thread_local! {
        /// For the main thread, the C library reads this from `/proc`.
        static STACK: Range<usize> = own_stack();
    }
    let marker = 0u8;
    let here = (&raw const marker).addr();
    STACK.with(|stack| if stack.contains(&here) { here - stack.start } else { 0 })
}

fn own_stack() -> Range<usize> {
    let (mut start, mut bytes) = (std::ptr::null_mut(), 0);
    // SAFETY: the attributes are read and destroyed only once they have been filled in.
    unsafe {
        let mut attributes = std::mem::zeroed();
        if libc::pthread_getattr_np(libc::pthread_self(), &mut attributes) == 0 {
            libc::pthread_attr_getstack(&attributes, &mut start, &mut bytes);
            libc::pthread_attr_destroy(&mut attributes);
        }
    }
    start.addr()..start.addr() + bytes
}
