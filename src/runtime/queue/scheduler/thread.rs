//! The queue's own thread.

use super::{Job, Scheduler, State};
use parking_lot::MutexGuard;
use std::time::Duration;

/// While commands are in flight and nobody waits, the queue's thread looks this often, to free what they held.
const TICK: Duration = Duration::from_millis(5);

impl Scheduler {
    pub(super) fn serve(&self) {
        let mut state = self.state.lock();
        loop {
            if state.dispatching.is_none()
                && let Some((sequence, job)) = state.backlog.take_next()
            {
                state.dispatching = Some(sequence);
                let is_watched = !state.watched.is_empty();
                MutexGuard::unlocked(&mut state, || self.serve_job(job, is_watched));
            } else if let Some(ticket) = state.watched.pop_first() {
                MutexGuard::unlocked(&mut state, || self.wait_for(ticket));
            } else if state.in_flight.is_empty() && state.closed && state.backlog.first().is_none() {
                return;
            } else {
                self.idle(&mut state);
            }
        }
    }

    fn serve_job(&self, job: Job, is_watched: bool) {
        if let Err(error) = self.dispatch(job, true) {
            self.report(&error);
        }
        if is_watched { self.poll() } else { self.flush() }
    }

    /// Sleeps for good only after a whole tick without work, so that a busy queue never has to wake this thread.
    fn idle(&self, state: &mut MutexGuard<'_, State>) {
        let before = state.enqueued;
        if !self.wake.wait_for(state, TICK).timed_out() {
            return;
        }
        let has_work = state.backlog.next().is_some() || !state.watched.is_empty();
        if !state.in_flight.is_empty() {
            MutexGuard::unlocked(state, || self.poll());
        } else if state.enqueued == before && !has_work && (!state.closed || state.backlog.first().is_some()) {
            state.asleep = true;
            self.wake.wait(state);
            state.asleep = false;
        }
    }
}
