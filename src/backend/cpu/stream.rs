//! A CPU stream has no thread of its own: a waiting thread runs its operations, or else a worker of the pool.

use super::execute::Work;
use super::launch::lacks_code;
use super::pool::{Pool, Task, spin_for, spin_until};
use crate::backend::{Fault, Op, Prepared, Stream, Ticket, Tracking};
use crate::clock::{Times, now};
use parking_lot::{Condvar, Mutex, MutexGuard};
use std::collections::{TryReserveError, VecDeque};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::*};
use std::time::Duration;

/// A program that waits at once does so within this time. Its thread had better run the operation than sleep.
const GRACE: Duration = Duration::from_micros(2);

pub struct CpuStream(Arc<Shared>);

struct Shared {
    pool: Arc<Pool>,
    waiters_work: bool,
    state: Mutex<State>,
    reached: AtomicU64,
    progress: Condvar,
}

#[derive(Default)]
struct State {
    ops: VecDeque<(Work, Tracking)>,
    submitted: Ticket,
    /// Some thread is running operations.
    driven: bool,
    /// A worker has been asked to.
    posted: bool,
    /// Only the timed and the failed are listed.
    outcomes: VecDeque<(Ticket, Result<Option<Times>, Fault>)>,
}

impl State {
    /// For one more operation, and for the outcome of each.
    fn make_room(&mut self) -> Result<(), TryReserveError> {
        self.ops.try_reserve(1).and_then(|()| self.outcomes.try_reserve(self.ops.len() + 1))
    }
}

impl CpuStream {
    pub(super) fn new(pool: Arc<Pool>, waiters_work: bool) -> Self {
        Self(Arc::new(Shared {
            pool,
            waiters_work,
            state: Mutex::default(),
            reached: AtomicU64::new(0),
            progress: Condvar::new(),
        }))
    }

    /// # Safety
    /// As for [`Prepared::submit`].
    pub(in crate::backend) unsafe fn submit(&self, work: Work, tracking: Tracking) -> Ticket {
        // A small operation waits for a flush or a waiter, who can do it in less time than a wake-up takes.
        let is_large = work.is_large();
        let mut state = self.0.state.lock();
        state.ops.push_back((work, tracking));
        state.submitted += 1;
        let ticket = state.submitted;
        if is_large {
            self.hand_to_worker(state);
        }
        ticket
    }

    fn hand_to_worker(&self, mut state: MutexGuard<'_, State>) {
        if !state.ops.is_empty() && !state.driven && !std::mem::replace(&mut state.posted, true) {
            drop(state);
            self.0.pool.post(self.0.clone(), 1);
        }
    }
}

impl Shared {
    fn drive(&self, state: &mut MutexGuard<'_, State>, until: Ticket) {
        state.driven = true;
        while self.reached.load(Relaxed) < until
            && let Some((op, tracking)) = state.ops.pop_front()
        {
            let outcome = MutexGuard::unlocked(state, || {
                let start = (tracking == Tracking::Times).then(now);
                // SAFETY: whoever submitted the operation vouched for it until its ticket is reached, below.
                let ran = catch_unwind(AssertUnwindSafe(|| unsafe { op.run(&self.pool) }));
                ran.unwrap_or_else(|_| Err(Fault::Failed("internal error".into()))).map(|()| start.map(|t| [t, now()]))
            });
            let ticket = self.reached.load(Relaxed) + 1;
            if !matches!(outcome, Ok(None)) {
                state.outcomes.push_back((ticket, outcome));
            }
            self.reached.store(ticket, Release);
            self.progress.notify_all();
        }
        state.driven = false;
    }
}

impl Task for Shared {
    fn run(&self) {
        spin_for(GRACE, || !self.waiters_work);
        let mut state = self.state.lock();
        state.posted = false;
        if !state.driven {
            self.drive(&mut state, Ticket::MAX);
        }
    }
}

impl Stream for CpuStream {
    fn prepare(&self, op: Op) -> Result<Prepared<'_>, Fault> {
        self.0.state.lock().make_room().map_err(|_| Fault::OutOfMemory)?;
        Work::of(op, &self.0.pool).map(|work| Prepared::Cpu(self, work))
    }

    fn blocks_on(&self, op: &Op) -> bool {
        match op {
            Op::Launch(launch) => lacks_code(launch, &self.0.pool),
            Op::Sequence(sequence) => sequence.ops.iter().any(|op| self.blocks_on(op)),
            Op::Nothing | Op::Hint(..) | Op::Handshake(_) | Op::Copy(_) | Op::Fill(_) => false,
        }
    }

    fn can_follow(&self, _: &dyn Stream) -> bool {
        false
    }

    fn after(&self, _: &dyn Stream, _: Ticket) -> Result<(), Fault> {
        Err(Fault::Failed("a CPU stream cannot wait for another stream".into()))
    }

    fn flush(&self) {
        self.hand_to_worker(self.0.state.lock());
    }

    fn reached(&self) -> Ticket {
        self.0.reached.load(Acquire)
    }

    fn wait(&self, ticket: Ticket) -> Ticket {
        if !self.0.waiters_work {
            self.flush();
        }
        let works = self.0.waiters_work || !self.0.pool.has_threads();
        let is_in_hand = |state: &State| state.driven || !works;
        let mut state = self.0.state.lock();
        while self.reached() < ticket {
            if !is_in_hand(&state) {
                self.0.drive(&mut state, ticket);
                continue;
            }
            MutexGuard::unlocked(&mut state, || spin_until(|| self.reached() >= ticket));
            if is_in_hand(&state) && self.reached() < ticket {
                self.0.progress.wait(&mut state);
            }
        }
        self.hand_to_worker(state);
        self.reached()
    }

    fn outcome(&self, ticket: Ticket) -> Result<Option<Times>, Fault> {
        self.0.state.lock().outcomes.pop_front_if(|(listed, _)| *listed == ticket).map_or(Ok(None), |(_, found)| found)
    }
}
