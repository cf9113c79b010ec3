//! The threads that serve all queues.
//!
//! A task may block for as long as a kernel runs, or until another task has run. So the pool has no fixed size: it
//! grows at once to [`PROMPT_THREADS`], and past that only while no task gets a thread. A timer thread watches for
//! that, and posts the tasks that are due at the next tick.

use crate::{heap, threads};
use parking_lot::{Condvar, Mutex, MutexGuard};
use std::collections::VecDeque;
use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::{Duration, Instant};

const TICK: Duration = Duration::from_millis(5);
const PROMPT_THREADS: usize = 16;
/// The pool is stalled if tasks have waited this long with none starting.
const STALL: Duration = Duration::from_millis(20);
/// A thread ends after this long without a task, unless it is the last.
const LINGER: Duration = Duration::from_millis(500);

type Task = Box<dyn FnOnce() + Send>;

struct State {
    tasks: VecDeque<Task>,
    next_tick: Vec<Task>,
    threads: usize,
    /// The threads that are running a task.
    busy: usize,
    /// The threads that are asleep, and have not been woken.
    idle: usize,
    /// How many tasks have ever started.
    started: u64,
    has_timer: bool,
    timer_sleeps: bool,
}

static STATE: Mutex<State> = Mutex::new(State {
    tasks: VecDeque::new(),
    next_tick: Vec::new(),
    threads: 0,
    busy: 0,
    idle: 0,
    started: 0,
    has_timer: false,
    timer_sleeps: false,
});
static WAKE_WORKER: Condvar = Condvar::new();
static WAKE_TIMER: Condvar = Condvar::new();

/// Once this has succeeded, every task will run even if the system gives no more threads.
pub fn start() -> io::Result<()> {
    let mut state = STATE.lock();
    if state.threads == 0 {
        state.add_thread()?;
    }
    if !state.has_timer {
        state.has_timer = threads::spawn("timer", keep_time).map(|_| true)?;
    }
    Ok(())
}

pub fn post(task: impl FnOnce() + Send + 'static) {
    let mut state = STATE.lock();
    state.tasks.push_back(Box::new(task));
    state.find_thread();
}

pub fn post_at_next_tick(task: impl FnOnce() + Send + 'static) {
    let mut state = STATE.lock();
    state.next_tick.push(Box::new(task));
    state.start_timer();
}

/// Whether a task should keep from waiting where it has the choice.
pub fn is_crowded() -> bool {
    STATE.lock().busy > PROMPT_THREADS / 4 * 3
}

impl State {
    fn add_thread(&mut self) -> io::Result<()> {
        threads::spawn("queue", work).map(|_| self.threads += 1)
    }

    /// Sees to it that one thread is on its way to the tasks. That one finds the next.
    fn find_thread(&mut self) {
        if self.tasks.is_empty() || self.threads > self.busy + self.idle {
            return;
        }
        if WAKE_WORKER.notify_one() {
            self.idle -= 1;
        } else if self.idle == 0 && (self.threads >= PROMPT_THREADS || heap::is_short() || self.add_thread().is_err()) {
            self.start_timer();
        }
    }

    fn start_timer(&mut self) {
        if std::mem::take(&mut self.timer_sleeps) {
            WAKE_TIMER.notify_one();
        }
    }
}

fn work() {
    let mut state = STATE.lock();
    loop {
        while let Some(task) = state.tasks.pop_front() {
            state.busy += 1;
            state.started += 1;
            state.find_thread();
            // The panic is logged.
            MutexGuard::unlocked(&mut state, || drop(catch_unwind(AssertUnwindSafe(task))));
            state.busy -= 1;
        }
        state.idle += 1;
        if state.threads == 1 {
            WAKE_WORKER.wait(&mut state);
        } else if WAKE_WORKER.wait_for(&mut state, LINGER).timed_out() {
            state.idle -= 1;
            if state.tasks.is_empty() && state.threads > 1 {
                state.threads -= 1;
                return;
            }
        }
    }
}

fn keep_time() {
    let mut state = STATE.lock();
    loop {
        let (mut started, mut progress) = (state.started, Instant::now());
        while !state.tasks.is_empty() || !state.next_tick.is_empty() {
            MutexGuard::unlocked(&mut state, || std::thread::sleep(TICK));
            if state.tasks.is_empty() || state.started != started {
                (started, progress) = (state.started, Instant::now());
            } else if progress.elapsed() > STALL && state.busy == state.threads {
                _ = state.add_thread().inspect_err(|error| log::warn!("no further thread for the queues: {error}"));
            }
            let State { tasks, next_tick, .. } = &mut *state;
            tasks.extend(next_tick.drain(..));
            state.find_thread();
        }
        state.timer_sleeps = true;
        WAKE_TIMER.wait(&mut state);
    }
}
