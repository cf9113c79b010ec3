//! Moves one queue's commands into its device's stream, and out again when they have ended.
//!
//! A command that is ready and cannot block is submitted by the thread that enqueues it. Any other waits in the
//! [`Backlog`] for a thread of the [`pool`]. So the stream holds only work that will end by itself, and it is always
//! safe to wait for. Whoever learns that the stream has advanced retires the commands behind it.

mod failures;
mod pool;
mod retire;
mod serve;
mod submit;

pub use failures::Wait;

use super::Command;
use super::backlog::Backlog;
use super::command::{Resources, Work};
use crate::backend::{Stream, Ticket};
use crate::clock::Times;
use crate::process::{InUse, THREADS};
use crate::runtime::attendant::Attendant;
use crate::runtime::cl::*;
use crate::runtime::context::{Reporter, check_running};
use crate::runtime::event::Progress;
use crate::runtime::{Context, Device, Error, Event, Result};
use crate::trace::{Label, Track};
use failures::Failures;
use parking_lot::{Condvar, Mutex, MutexGuard};
use smallvec::SmallVec;
use std::collections::{BTreeSet, VecDeque};
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Weak};
use std::thread::{self, ThreadId};

pub(super) struct Job {
    pub command: Command,
    pub waits: SmallVec<[Arc<Event>; 2]>,
    pub event: Option<Arc<Event>>,
    /// The application holds the event.
    pub is_observed: bool,
    /// What the trace calls the command, if there is a trace.
    pub label: Option<Box<Label>>,
}

struct InFlight {
    ticket: Ticket,
    event: Option<Arc<Event>>,
    /// Dependencies that had not ended at submission, and so may still fail.
    waits: SmallVec<[Arc<Event>; 2]>,
    /// For work done on the host.
    times: Option<Times>,
    label: Option<Box<Label>>,
    has_effect: bool,
    _resources: Resources,
}

pub struct Scheduler {
    this: Weak<Self>,
    reporter: Reporter,
    stop_flag: Option<Arc<AtomicBool>>,
    device: Arc<Device>,
    stream: Box<dyn Stream>,
    state: Mutex<State>,
    /// A command has left the host.
    dispatched: Condvar,
    /// Held while commands are retired, so that their events end in order. Holds when the last timed one ended.
    retiring: Mutex<u64>,
    attendant: Attendant,
    track: Option<Track>,
    _needs_threads: InUse,
}

#[derive(Default)]
struct State {
    enqueued: u64,
    backlog: Backlog<Job>,
    /// The command that some thread is submitting. There is one at a time.
    dispatching: Option<Dispatching>,
    in_flight: VecDeque<InFlight>,
    /// Tickets whose events have callbacks or dependents.
    watched: BTreeSet<Ticket>,
    failures: Failures,
    /// A thread is serving the queue, or has been asked to.
    is_served: bool,
    server: Option<ThreadId>,
    own_thread: Option<serve::OwnThread>,
    is_ticking: bool,
}

#[derive(Clone, Copy)]
struct Dispatching {
    sequence: u64,
    /// It runs on the host, where nothing can stop it.
    is_host_work: bool,
}

impl State {
    fn begin_dispatch(&mut self, sequence: u64, job: &Job) {
        self.dispatching = Some(Dispatching { sequence, is_host_work: matches!(job.command.work, Work::Host(_)) });
    }
}

impl Scheduler {
    pub(super) fn start(context: &Arc<Context>, device: &Arc<Device>) -> Result<Arc<Self>> {
        let stream = device.backend.stream()?;
        pool::start().map_err(|error| error!(CL_OUT_OF_HOST_MEMORY, "no thread: {error}"))?;
        let scheduler = Arc::new_cyclic(|this| Self {
            this: this.clone(),
            reporter: context.reporter.clone(),
            stop_flag: context.stop_flag.clone(),
            device: device.clone(),
            stream,
            state: Mutex::default(),
            dispatched: Condvar::new(),
            retiring: Mutex::new(0),
            attendant: Attendant::default(),
            track: Track::named(|| format!("queue on {}", device.caps().board)),
            _needs_threads: THREADS.begin_use(),
        });
        context.add_scheduler(&scheduler);
        Ok(scheduler)
    }

    /// Fails if the context is terminated.
    fn check_alive(&self) -> Result<()> {
        check_running(self.stop_flag.as_deref())
    }

    /// Waits for the kernels of a terminated context, which stop by themselves, and then fails the held commands.
    pub fn abandon(&self) {
        let mut state = self.state.lock();
        self.dispatched.wait_while(&mut state, |state| state.dispatching.is_some_and(|one| !one.is_host_work));
        let held = state.backlog.take_all();
        self.drain(state);
        self.dispatched.notify_all();
        held.filter_map(|job| job.event).for_each(|event| _ = event.end(CL_CONTEXT_TERMINATED_KHR));
    }

    /// An error means that the command was refused, and its event is of no use.
    pub(super) fn enqueue(self: &Arc<Self>, job: Job, may_block: bool) -> Result<()> {
        let can_go = job.waits.iter().all(|event| self.is_met(event)) && (may_block || !self.is_slow(&job.command));
        if !can_go {
            job.waits.iter().try_for_each(|event| event.make_room_for_dependent())?;
        }
        let mut state = self.state.lock();
        let sequence = state.enqueued;
        state.enqueued += 1;
        if can_go && state.dispatching.is_none() && state.backlog.lets_pass(job.command.order) {
            state.begin_dispatch(sequence, &job);
            drop(state);
            return self.dispatch(job, false);
        }
        let (waits, order) = (job.waits.clone(), job.command.order);
        state.backlog.hold(sequence, job, order, waits.len() + 1);
        drop(state);
        waits.iter().for_each(|event| event.add_dependent(self, sequence));
        self.dependency_met(sequence);
        Ok(())
    }

    pub(super) fn stream(&self) -> &dyn Stream {
        &*self.stream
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
        self.request_service(&mut state);
    }

    pub fn watch(&self, ticket: Ticket) {
        let mut state = self.state.lock();
        state.watched.insert(ticket);
        self.request_service(&mut state);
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

    pub(super) fn finish(&self) -> Result<()> {
        let mut state = self.state.lock();
        let limit = state.enqueued;
        let is_on_host = |state: &mut State| {
            state.backlog.first().into_iter().chain(state.dispatching.map(|one| one.sequence)).any(|s| s < limit)
        };
        self.dispatched.wait_while(&mut state, is_on_host);
        self.drain(state);
        self.take_failure(Wait::ForCommands)
    }

    pub(super) fn settle(&self) {
        let mut state = self.state.lock();
        // A callback may release the queue whose command it runs for.
        if state.server != Some(thread::current().id()) {
            self.dispatched
                .wait_while(&mut state, |state| state.dispatching.is_some() || state.backlog.next().is_some());
            self.drain(state);
        }
    }

    fn drain(&self, state: MutexGuard<'_, State>) {
        let last = state.in_flight.back().map_or(0, |command| command.ticket);
        drop(state);
        self.wait_for(last);
    }
}

fn failed_dependency() -> Error {
    error!(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, "an event in its wait list failed")
}
