//! The threads that run CPU work. They start on first need, and use no time when there is none.

use super::batch::Batch;
use parking_lot::{Condvar, Mutex};
use std::collections::VecDeque;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::*};
use std::thread;
use std::time::{Duration, Instant};

/// Work often follows work, and waking every thread of a large machine costs about this much.
const SPIN: Duration = Duration::from_micros(300);
/// After this long a spinning thread lets others have its processor.
const SELFISH: Duration = Duration::from_micros(20);
/// How many sleeping threads one thread wakes. Those wake more, so that none spends long on it.
const WAKE_UPS: usize = 2;

pub trait Task: Send + Sync {
    fn run(&self);
}

pub struct Pool {
    width: usize,
    /// The processors that the threads may run on.
    cores: Vec<usize>,
    state: Mutex<State>,
    /// The length of `State::tasks`, for spinning on.
    queued: AtomicUsize,
    posted: Condvar,
}

#[derive(Default)]
struct State {
    tasks: VecDeque<Arc<dyn Task>>,
    threads: usize,
    /// Threads that will look at `tasks` again without being woken.
    spinning: usize,
    /// Threads that may be held by work that waits for other work. The pool grows by as many meanwhile.
    reserved: usize,
    closed: bool,
}

/// Polls for a short while; returns whether the condition came true.
pub fn spin_until(condition: impl Fn() -> bool) -> bool {
    spin_for(SPIN, condition)
}

pub fn spin_for(limit: Duration, condition: impl Fn() -> bool) -> bool {
    let start = Instant::now();
    while !condition() {
        match start.elapsed() {
            spent if spent > limit => return false,
            spent if spent > SELFISH => thread::yield_now(),
            _ => std::hint::spin_loop(),
        }
    }
    true
}

impl Pool {
    pub fn new(width: usize, cores: Vec<usize>) -> Arc<Self> {
        Arc::new(Self { width, cores, state: Mutex::default(), queued: AtomicUsize::new(0), posted: Condvar::new() })
    }

    pub fn has_threads(&self) -> bool {
        self.state.lock().threads > 0
    }

    /// Has `copies` threads run `task`. If the system gives no threads, whoever waits for the work does it.
    pub fn post(self: &Arc<Self>, task: Arc<dyn Task>, copies: usize) {
        let mut state = self.state.lock();
        state.tasks.extend(std::iter::repeat_n(task, copies));
        self.queued.store(state.tasks.len(), Release);
        self.wake(&mut state);
    }

    fn wake(self: &Arc<Self>, state: &mut State) {
        for _ in 0..WAKE_UPS.min(state.tasks.len().saturating_sub(state.spinning)) {
            if !self.posted.notify_one() && state.threads < self.most_threads(state) {
                let pool = self.clone();
                state.threads += usize::from(crate::threads::spawn("cpu", move || pool.work()).is_ok());
            }
        }
    }

    fn most_threads(&self, state: &State) -> usize {
        state.reserved + if crate::heap::is_short() { 1 } else { self.width }
    }

    pub fn width(&self) -> usize {
        self.width
    }

    /// Lets the threads end.
    pub fn close(&self) {
        self.state.lock().closed = true;
        self.posted.notify_all();
    }

    fn work(self: &Arc<Self>) {
        // A new thread inherits the affinity of whichever thread started it.
        super::topology::confine_thread(&self.cores);
        let mut state = self.state.lock();
        loop {
            if let Some(task) = state.tasks.pop_front() {
                self.queued.store(state.tasks.len(), Release);
                self.wake(&mut state);
                // The panic is logged, and the task reports it to its owner.
                parking_lot::MutexGuard::unlocked(&mut state, move || {
                    drop(catch_unwind(AssertUnwindSafe(|| task.run())))
                });
                continue;
            }
            state.spinning += 1;
            parking_lot::MutexGuard::unlocked(&mut state, || spin_until(|| self.queued.load(Acquire) > 0));
            state.spinning -= 1;
            if state.tasks.is_empty() {
                if state.closed || state.threads > self.width + state.reserved {
                    state.threads -= 1;
                    return;
                }
                self.posted.wait(&mut state);
            }
        }
    }

    /// A size below which pieces of `count` things no longer help the threads to finish together.
    pub fn least_piece(&self, count: u64) -> u64 {
        count.div_ceil(self.width as u64 * 256)
    }

    /// Calls `body` on pieces that cover `range`, here and on other threads. Returns whether all returned true.
    pub fn for_each(
        self: &Arc<Self>,
        range: Range<u64>,
        least_piece: u64,
        body: impl Fn(Range<u64>) -> bool + Send + Sync + 'static,
    ) -> bool {
        let threads = (range.end - range.start).div_ceil(least_piece).min(self.width as u64) as usize;
        if threads < 2 {
            return range.is_empty() || body(range);
        }
        self.share(Batch::new(range, threads, least_piece..=u64::MAX, body), threads)
    }

    /// Calls `body` for each index below `count`, where a call may wait for others. They start in order, and as many
    /// run at once as the pool is wide, whatever else it is doing.
    pub fn for_each_in_order(self: &Arc<Self>, count: u64, body: impl Fn(u64) -> bool + Send + Sync + 'static) -> bool {
        let threads = count.min(self.width as u64) as usize;
        self.state.lock().reserved += threads;
        let succeeded = self.share(Batch::new(0..count, 1, 1..=1, move |one: Range<u64>| body(one.start)), threads);
        self.state.lock().reserved -= threads;
        succeeded
    }

    /// Runs a batch on so many threads, of which this is one.
    fn share<F>(self: &Arc<Self>, batch: Batch<F>, threads: usize) -> bool
    where
        F: Fn(Range<u64>) -> bool + Send + Sync + 'static,
    {
        let batch = Arc::new(batch);
        self.post(batch.clone(), threads - 1);
        batch.run();
        while !spin_until(|| batch.is_done()) {
            thread::park();
        }
        batch.succeeded()
    }
}
