//! Moves one queue's commands into its device's stream, and out again when they have ended.
//!
//! A command that is ready and cannot block is submitted by the thread that enqueues it. Any other waits in the
//! [`Backlog`] for the queue's own thread. So the stream holds only work that will end by itself, and it is always
//! safe to wait for. Whoever learns that the stream has advanced retires the commands behind it.

use super::Command;
use super::backlog::Backlog;
use super::command::{Resources, Work};
use crate::backend::{self, Op, Stream, Ticket, Times, Tracking};
use crate::runtime::cl::*;
use crate::runtime::event::Progress;
use crate::runtime::{Context, Device, Error, Event, Result, printf, transfer};
use parking_lot::{Condvar, Mutex, MutexGuard};
use smallvec::SmallVec;
use std::collections::{BTreeSet, VecDeque};
use std::os::unix::thread::JoinHandleExt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, OnceLock, Weak};
use std::thread::{self, JoinHandle};
use std::time::Duration;

/// While commands are in flight and nobody waits, the queue's thread looks this often, to free what they held.
const TICK: Duration = Duration::from_millis(5);

pub(super) struct Job {
    pub command: Command,
    pub waits: SmallVec<[Arc<Event>; 2]>,
    pub event: Option<Arc<Event>>,
    /// The application holds the event.
    pub is_observed: bool,
}

struct InFlight {
    ticket: Ticket,
    event: Option<Arc<Event>>,
    /// Dependencies that had not ended at submission, and so may still fail.
    waits: SmallVec<[Arc<Event>; 2]>,
    /// For work done on the host.
    times: Option<Times>,
    _resources: Resources,
}

pub struct Scheduler {
    context: Weak<Context>,
    stop_flag: Option<Arc<AtomicBool>>,
    device: Arc<Device>,
    stream: Box<dyn Stream>,
    state: Mutex<State>,
    /// The queue's thread has something to do.
    wake: Condvar,
    /// A command has left the host.
    dispatched: Condvar,
    /// Held while commands are retired, so that their events end in order. Holds when the last timed one ended.
    retiring: Mutex<u64>,
    printf: printf::Buffer,
    thread: OnceLock<JoinHandle<()>>,
}

#[derive(Default)]
struct State {
    enqueued: u64,
    backlog: Backlog<Job>,
    /// The command that some thread is submitting. There is one at a time.
    dispatching: Option<u64>,
    in_flight: VecDeque<InFlight>,
    /// Tickets whose events have callbacks or dependents.
    watched: BTreeSet<Ticket>,
    /// A device's failure that no call has returned yet.
    failure: Option<Error>,
    /// The queue's thread waits with no time limit.
    asleep: bool,
    closed: bool,
}

impl Scheduler {
    pub(super) fn start(context: &Arc<Context>, device: &Arc<Device>) -> Result<Arc<Self>> {
        let scheduler = Arc::new(Self {
            context: Arc::downgrade(context),
            stop_flag: context.stop_flag.clone(),
            device: device.clone(),
            stream: device.backend.stream()?,
            state: Mutex::default(),
            wake: Condvar::new(),
            dispatched: Condvar::new(),
            retiring: Mutex::new(0),
            printf: printf::Buffer::default(),
            thread: OnceLock::new(),
        });
        let (own, thread) =
            (scheduler.clone(), thread::Builder::new().name("ferricl-queue".into()).stack_size(16 << 20));
        let thread = thread.spawn(move || own.serve()).map_err(|e| error!(CL_OUT_OF_HOST_MEMORY, "no thread: {e}"))?;
        scheduler.thread.get_or_init(|| thread);
        context.add_scheduler(&scheduler);
        Ok(scheduler)
    }

    pub(super) fn thread(&self) -> usize {
        self.thread.get().map_or(0, |thread| thread.as_pthread_t() as usize)
    }

    /// Fails if the context is terminated.
    fn check_alive(&self) -> Result<()> {
        ensure!(
            !self.stop_flag.as_ref().is_some_and(|flag| flag.load(SeqCst)),
            CL_CONTEXT_TERMINATED_KHR,
            "the context is terminated"
        );
        Ok(())
    }

    /// Fails the held commands of a terminated context. Those in flight stop by themselves.
    pub fn abandon(&self) {
        let held = self.state.lock().backlog.take_all();
        self.dispatched.notify_all();
        self.wake.notify_one();
        held.iter().filter_map(|job| job.event.as_ref()).for_each(|event| _ = event.end(CL_CONTEXT_TERMINATED_KHR));
    }

    /// An error means that the command was refused, and its event is of no use.
    pub(super) fn enqueue(self: &Arc<Self>, job: Job, may_block: bool) -> Result<()> {
        let can_go = job.waits.iter().all(|event| self.is_met(event)) && (may_block || !self.is_slow(&job.command));
        let mut state = self.state.lock();
        let sequence = state.enqueued;
        state.enqueued += 1;
        if can_go && state.dispatching.is_none() && state.backlog.lets_pass(job.command.order) {
            state.dispatching = Some(sequence);
            drop(state);
            return self.dispatch(job);
        }
        let (waits, order) = (job.waits.clone(), job.command.order);
        state.backlog.hold(sequence, job, order, waits.len() + 1);
        drop(state);
        waits.iter().for_each(|event| event.add_dependent(self, sequence));
        self.dependency_met(sequence);
        Ok(())
    }

    pub fn can_follow(&self, other: &Self) -> bool {
        std::ptr::eq(self, other) || self.stream.can_follow(&*other.stream)
    }

    /// A failed event does not count: a command that waits for one is accepted, and fails later.
    fn is_met(&self, event: &Event) -> bool {
        match event.progress() {
            Progress::Complete => true,
            Progress::InStream(other, _) => self.can_follow(other),
            Progress::Held | Progress::Failed => false,
        }
    }

    fn is_slow(&self, command: &Command) -> bool {
        let Work::Device(op) = &command.work else { return true };
        self.stream.blocks_on(op) || self.needs_migration(&command.resources)
    }

    fn needs_migration(&self, resources: &Resources) -> bool {
        !resources.uses.iter().all(|used| used.memory.is_ready(used, &self.device))
    }

    pub fn dependency_met(&self, sequence: u64) {
        let mut state = self.state.lock();
        state.backlog.meet(sequence);
        if state.backlog.next().is_some() {
            self.wake.notify_one();
        }
    }

    /// Submits the command that the caller has marked as `dispatching`, or ends its event with the error.
    fn dispatch(&self, mut job: Job) -> Result<()> {
        let work = std::mem::replace(&mut job.command.work, Work::Device(Op::Nothing));
        let submitted = catch_unwind(AssertUnwindSafe(|| self.submit(work, &mut job)));
        let submitted = submitted.unwrap_or_else(|_| Err(error!(CL_OUT_OF_RESOURCES, "internal error")));
        let Job { command, waits, event, .. } = job;
        if let (Err(error), Some(event)) = (&submitted, &event) {
            event.end(error.code);
        }

        let mut state = self.state.lock();
        if let Ok((ticket, times)) = submitted {
            state.in_flight.push_back(InFlight {
                ticket,
                event: event.clone(),
                waits,
                times,
                _resources: command.resources,
            });
        }
        state.dispatching = None;
        if state.asleep || state.backlog.next().is_some() {
            state.asleep = false;
            self.wake.notify_one();
        }
        drop(state);
        self.dispatched.notify_all();
        let (ticket, _) = submitted?;
        event.inspect(|event| event.submitted(ticket));
        Ok(())
    }

    fn submit(&self, work: Work, job: &mut Job) -> Result<(Ticket, Option<Times>)> {
        self.check_alive()?;
        if self.state.lock().in_flight.back().and_then(|last| last.event.as_ref()).is_some_and(Event::is_wanted) {
            self.stream.mark()?;
        }
        self.follow(&mut job.waits)?;
        let resources = &job.command.resources;
        // Buffers move between devices synchronously, and so only once their writers have ended.
        if matches!(work, Work::Host(_) | Work::Relay(..)) || self.needs_migration(resources) {
            self.wait_for(self.issue(Op::Nothing, Tracking::None)?);
        }
        let mut staged = Vec::new();
        for used in resources.uses.iter() {
            staged.extend(used.memory.prepare(used, &self.device)?);
        }
        let (ticket, times) = self.start_work(work, job)?;
        if !staged.is_empty() {
            self.stream.wait(ticket);
            staged.into_iter().try_for_each(|staged| staged.write_back())?;
        }
        Ok((ticket, times))
    }

    fn start_work(&self, work: Work, job: &Job) -> Result<(Ticket, Option<Times>)> {
        let timed = job.event.as_ref().filter(|event| job.is_observed && event.is_timed);
        let tracking = timed.inspect(|event| event.note_submit_time()).map_or(Tracking::None, |_| Tracking::Times);
        match work {
            Work::Device(op) => Ok((self.issue(op, tracking)?, None)),
            Work::Printing(launch) => {
                let run =
                    |launch| self.issue(Op::Launch(launch), tracking).inspect(|&ticket| _ = self.stream.wait(ticket));
                Ok((self.printf.around(&self.device, launch, run)?, None))
            }
            Work::Relay(to, from, bytes) => {
                // SAFETY: the command is validated, and keeps both ends.
                self.start_work(Work::Host(Box::new(move || unsafe { transfer::copy(&to, &from, bytes) })), job)
            }
            Work::Host(work) => {
                let start = backend::now();
                work()?;
                Ok((self.issue(Op::Nothing, Tracking::None)?, Some([start, backend::now()])))
            }
        }
    }

    /// Makes the stream wait for the events that are still in other streams, and forgets those that are complete.
    fn follow(&self, waits: &mut SmallVec<[Arc<Event>; 2]>) -> Result<()> {
        for event in std::mem::take(waits) {
            match event.progress() {
                Progress::Complete => continue,
                Progress::InStream(other, _) if std::ptr::eq(self, other) => {}
                Progress::InStream(other, ticket) => self.stream.after(&*other.stream, ticket)?,
                Progress::Failed | Progress::Held => return Err(failed_dependency()),
            }
            waits.push(event);
        }
        Ok(())
    }

    fn issue(&self, op: Op, tracking: Tracking) -> Result<Ticket> {
        // SAFETY: only `commands` makes operations, which it validates, and `InFlight` keeps what they refer to.
        // The application vouches for its own memory.
        Ok(unsafe { self.stream.submit(op, tracking) }?)
    }

    pub fn watch(&self, ticket: Ticket) {
        self.state.lock().watched.insert(ticket);
        self.wake.notify_one();
    }

    pub fn flush(&self) {
        self.stream.flush();
    }

    pub fn poll(&self) {
        self.stream.flush();
        self.retire(self.stream.reached());
    }

    pub fn wait_for(&self, ticket: Ticket) {
        self.retire(self.stream.wait(ticket));
    }

    fn retire(&self, reached: Ticket) {
        let mut last_end = self.retiring.lock();
        let mut state = self.state.lock();
        let count = state.in_flight.partition_point(|command| command.ticket <= reached);
        let ended: SmallVec<[_; 2]> = state.in_flight.drain(..count).collect();
        drop(state);

        let mut problem = None;
        for command in &ended {
            let outcome = self.stream.outcome(command.ticket).map_err(Error::from);
            if let Err(error) = &outcome {
                self.state.lock().failure = Some(problem.get_or_insert_with(|| error.clone()).clone());
            }
            let Some(event) = &command.event else { continue };
            let lost_input = command.waits.iter().any(|event| matches!(event.progress(), Progress::Failed));
            match self
                .check_alive()
                .and(outcome)
                .and_then(|times| if lost_input { Err(failed_dependency()) } else { Ok(times) })
            {
                Ok(times) => {
                    if let Some(times) = command.times.or(times) {
                        *last_end = event.note_run_times(times, *last_end);
                    }
                    event.end(CL_COMPLETE)
                }
                Err(error) => event.end(error.code),
            };
        }
        // Dropping the commands may run destructor callbacks.
        drop(last_end);
        problem.inspect(|error| self.report(error));
    }

    fn report(&self, error: &Error) {
        log::warn!("a command failed: {error}");
        let is_news = ![CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, CL_CONTEXT_TERMINATED_KHR].contains(&error.code);
        if let Some(context) = self.context.upgrade().filter(|_| is_news) {
            context.report(format!("FerriCL: a command failed: {error}"));
        }
    }

    pub(super) fn finish(&self) -> Result<()> {
        let mut state = self.state.lock();
        let limit = state.enqueued;
        let is_on_host =
            |state: &mut State| state.backlog.first().into_iter().chain(state.dispatching).any(|s| s < limit);
        self.dispatched.wait_while(&mut state, is_on_host);
        self.drain(state);
        self.state.lock().failure.take().map_or(Ok(()), Err)
    }

    pub(super) fn settle(&self) {
        if self.thread.get().is_some_and(|own| own.thread().id() != thread::current().id()) {
            let mut state = self.state.lock();
            self.dispatched.wait_while(&mut state, |state| state.dispatching.or(state.backlog.next()).is_some());
            self.drain(state);
        }
    }

    fn drain(&self, state: MutexGuard<'_, State>) {
        let last = state.in_flight.back().map_or(0, |command| command.ticket);
        drop(state);
        self.wait_for(last);
    }

    /// Lets the queue's thread end once all commands have.
    pub(super) fn close(&self) {
        self.state.lock().closed = true;
        self.wake.notify_one();
    }

    /// The queue's thread.
    fn serve(&self) {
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
        if let Err(error) = self.dispatch(job) {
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

fn failed_dependency() -> Error {
    error!(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, "an event in its wait list failed")
}
