//! What a queue needs done while none of the application's threads is in a call. An idle queue has no thread.

use super::{Scheduler, State, pool};
use crate::runtime::Result;
use crate::runtime::cl::CL_OUT_OF_HOST_MEMORY;
use crate::threads;
use parking_lot::MutexGuard;
use std::os::unix::thread::JoinHandleExt;
use std::sync::{Arc, mpsc};
use std::thread::{self, JoinHandle};

/// A thread that serves one queue in place of the pool, and ends with it.
pub struct OwnThread {
    handle: JoinHandle<()>,
    requests: mpsc::Sender<Arc<Scheduler>>,
}

impl Scheduler {
    /// The `pthread_t` of the thread that submits held commands from now on.
    pub(in crate::runtime::queue) fn own_thread(&self) -> Result<usize> {
        let own = match &mut self.state.lock().own_thread {
            Some(own) => own.handle.as_pthread_t(),
            none => {
                let (requests, arrivals) = mpsc::channel::<Arc<Self>>();
                let handle = threads::spawn("queue", move || arrivals.iter().for_each(|queue| queue.serve()));
                let handle = handle.map_err(|error| error!(CL_OUT_OF_HOST_MEMORY, "no thread: {error}"))?;
                none.insert(OwnThread { handle, requests }).handle.as_pthread_t()
            }
        };
        Ok(own as usize)
    }

    /// Has a thread serve the queue, if there is something to do and none is at it.
    pub(super) fn request_service(&self, state: &mut State) {
        let has_work = !state.watched.is_empty() || state.dispatching.is_none() && state.backlog.next().is_some();
        if has_work
            && !state.is_served
            && let Some(this) = self.this.upgrade()
        {
            state.is_served = true;
            match &state.own_thread {
                Some(own) => _ = own.requests.send(this),
                None => pool::post(move || this.serve()),
            }
        }
    }

    /// Submits the held commands that are ready, and waits for the watched ones.
    fn serve(&self) {
        let mut state = self.state.lock();
        state.server = Some(thread::current().id());
        loop {
            if state.dispatching.is_none()
                && let Some((sequence, job)) = state.backlog.take_next()
            {
                state.begin_dispatch(sequence, &job);
                let is_watched = !state.watched.is_empty();
                MutexGuard::unlocked(&mut state, || {
                    _ = self.dispatch(job, true);
                    if is_watched { self.poll() } else { self.flush() }
                });
            } else if let Some(ticket) = state.watched.pop_first() {
                // If this thread cannot be spared, a tick finds that the command has ended.
                MutexGuard::unlocked(
                    &mut state,
                    || if pool::is_crowded() { self.poll() } else { self.wait_for(ticket) },
                );
            } else {
                (state.is_served, state.server) = (false, None);
                return;
            }
        }
    }

    /// Polls the queue at every tick from now on, to free what ended commands held though nobody waits for them.
    pub(super) fn start_ticking(&self, state: &mut State) {
        if !state.is_ticking
            && let Some(this) = self.this.upgrade()
        {
            state.is_ticking = true;
            let enqueued = state.enqueued;
            pool::post_at_next_tick(move || this.tick(enqueued));
        }
    }

    /// Stops only after a whole tick with no command, so that a busy queue never has to start again.
    fn tick(&self, enqueued_before: u64) {
        self.poll();
        let mut state = self.state.lock();
        state.is_ticking = false;
        if !state.in_flight.is_empty() || state.enqueued != enqueued_before {
            self.start_ticking(&mut state);
        }
    }
}
