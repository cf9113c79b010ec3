//! The threads that run CPU work. They start on first need, and use no time when there is none.

use parking_lot::{Condvar, Mutex};
use std::collections::VecDeque;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering::*};
use std::thread::{self, Thread};
use std::time::{Duration, Instant};

/// Work often follows work, and waking a thread costs about this much.
const SPIN: Duration = Duration::from_micros(30);
const STACK_BYTES: usize = 16 << 20;
/// Enough pieces that the threads finish together.
const PIECES_PER_THREAD: u64 = 16;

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
    closed: bool,
}

/// Polls for a short while; returns whether the condition came true.
pub fn spin_until(condition: impl Fn() -> bool) -> bool {
    let start = Instant::now();
    while !condition() {
        if start.elapsed() > SPIN {
            return false;
        }
        std::hint::spin_loop();
    }
    true
}

impl Pool {
    pub fn new(width: usize, cores: Vec<usize>) -> Arc<Self> {
        Arc::new(Self { width, cores, state: Mutex::default(), queued: AtomicUsize::new(0), posted: Condvar::new() })
    }

    /// Has `copies` threads run `task`. If the system gives no threads, whoever waits for the work does it.
    pub fn post(self: &Arc<Self>, task: Arc<dyn Task>, copies: usize) {
        let mut state = self.state.lock();
        state.tasks.extend(std::iter::repeat_n(task, copies));
        self.queued.store(state.tasks.len(), Release);
        for _ in 0..copies.min(state.tasks.len().saturating_sub(state.spinning)) {
            if !self.posted.notify_one() && state.threads < self.width {
                let pool = self.clone();
                let thread = thread::Builder::new().name("ferricl-cpu".into()).stack_size(STACK_BYTES);
                state.threads += usize::from(thread.spawn(move || pool.work()).is_ok());
            }
        }
    }

    /// Lets the threads end.
    pub fn close(&self) {
        self.state.lock().closed = true;
        self.posted.notify_all();
    }

    fn work(&self) {
        // A new thread inherits the affinity of whichever thread started it.
        super::topology::confine_thread(&self.cores);
        let mut state = self.state.lock();
        loop {
            if let Some(task) = state.tasks.pop_front() {
                self.queued.store(state.tasks.len(), Release);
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
                if state.closed {
                    state.threads -= 1;
                    return;
                }
                self.posted.wait(&mut state);
            }
        }
    }

    /// A good size for the pieces of `count` things.
    pub fn piece_of(&self, count: u64) -> u64 {
        count.div_ceil(self.width as u64 * PIECES_PER_THREAD).max(1)
    }

    /// Calls `body` on pieces that cover `0..count`, here and on other threads. Returns whether all returned true.
    pub fn for_each(
        self: &Arc<Self>,
        count: u64,
        piece: u64,
        body: impl Fn(Range<u64>) -> bool + Send + Sync + 'static,
    ) -> bool {
        let helpers = count.div_ceil(piece).min(self.width as u64).saturating_sub(1);
        if helpers == 0 {
            return body(0..count);
        }
        let (next, left) = (AtomicU64::new(0), AtomicU64::new(count));
        let batch = Arc::new(Batch { body, count, piece, next, left, failed: false.into(), owner: thread::current() });
        self.post(batch.clone(), helpers as usize);
        batch.run();
        while !spin_until(|| batch.left.load(Acquire) == 0) {
            thread::park();
        }
        !batch.failed.load(Relaxed)
    }
}

struct Batch<F> {
    body: F,
    count: u64,
    piece: u64,
    next: AtomicU64,
    left: AtomicU64,
    failed: AtomicBool,
    owner: Thread,
}

impl<F: Fn(Range<u64>) -> bool + Send + Sync> Task for Batch<F> {
    fn run(&self) {
        let claim = |start: u64| (start < self.count).then(|| start.saturating_add(self.piece));
        while let Ok(start) = self.next.fetch_update(Relaxed, Relaxed, claim) {
            let size = self.piece.min(self.count - start);
            if !catch_unwind(AssertUnwindSafe(|| (self.body)(start..start + size))).unwrap_or(false) {
                self.failed.store(true, Relaxed);
            }
            if self.left.fetch_sub(size, AcqRel) == size {
                self.owner.unpark();
            }
        }
    }
}
