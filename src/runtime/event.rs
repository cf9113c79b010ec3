//! Events: the state of one command, and who waits for it.

use super::cl::*;
use super::handle::{Handle, object};
use super::queue::{Queue, Scheduler, Wait};
use super::{Context, Result, callbacks};
use crate::backend::Ticket;
use crate::clock::{self, Times};
use crate::heap;
use parking_lot::{Condvar, Mutex};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

pub type Callback = Box<dyn FnOnce(&Arc<Event>, cl_int) + Send>;

pub struct Event {
    handle: Handle,
    pub context: Arc<Context>,
    /// `None` for a user event.
    pub queue: Option<Arc<Queue>>,
    pub command_type: cl_command_type,
    /// Whether the queue was profiling when the command came.
    pub(super) is_timed: bool,
    state: Mutex<State>,
    changed: Condvar,
}

object!(Event, "event", CL_INVALID_EVENT, context);

#[derive(Default)]
struct State {
    status: cl_int,
    /// The command's place in its queue's stream, once it is there.
    ticket: Option<Ticket>,
    /// Queued, submitted, started and ended.
    times: [u64; 4],
    dependents: Vec<Dependent>,
    /// Each with the status that it waits for.
    callbacks: Vec<(cl_int, Callback)>,
    cause: Option<Cause>,
}

/// What a failed event has in common with those that failed for waiting on it.
#[derive(Clone, Default)]
pub(super) struct Cause(Arc<AtomicBool>);

impl Cause {
    /// Whether the application has seen the status of one of those commands.
    pub fn is_seen(&self) -> bool {
        self.0.load(Relaxed)
    }
}

impl PartialEq for Cause {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl State {
    fn is_awaited(&self) -> bool {
        !self.dependents.is_empty() || !self.callbacks.is_empty()
    }
}

/// A held command that waits for this event.
struct Dependent {
    scheduler: Arc<Scheduler>,
    sequence: u64,
    /// Its device can do the waiting, so submission is enough.
    follows: bool,
}

/// How far an event is, as a command that waits for it sees it.
pub(super) enum Progress<'a> {
    Complete,
    Failed,
    InStream(&'a Scheduler, Ticket),
    Held,
}

impl Event {
    pub fn user(context: Arc<Context>) -> Arc<Self> {
        let event = Self::new(context, None, CL_COMMAND_USER, CL_SUBMITTED);
        event.context.add_user_event(&event);
        event
    }

    /// For a fence of OpenGL's.
    pub(super) fn linked(context: Arc<Context>) -> Arc<Self> {
        Self::new(context, None, CL_COMMAND_GL_FENCE_SYNC_OBJECT_KHR, CL_SUBMITTED)
    }

    pub(super) fn queued(queue: &Arc<Queue>, command_type: cl_command_type) -> Arc<Self> {
        Self::new(queue.context.clone(), Some(queue.clone()), command_type, CL_QUEUED)
    }

    fn new(
        context: Arc<Context>,
        queue: Option<Arc<Queue>>,
        command_type: cl_command_type,
        status: cl_int,
    ) -> Arc<Self> {
        let is_timed = queue.as_ref().is_some_and(|queue| queue.properties() & CL_QUEUE_PROFILING_ENABLE != 0);
        let state = State { status, times: [if is_timed { clock::now() } else { 0 }; 4], ..State::default() }.into();
        Arc::new(Self {
            handle: Handle::default(),
            context,
            queue,
            command_type,
            is_timed,
            state,
            changed: Condvar::new(),
        })
    }

    fn scheduler(&self) -> Option<&Scheduler> {
        self.queue.as_ref().map(|queue| &*queue.scheduler)
    }

    pub(super) fn progress(&self) -> Progress<'_> {
        let state = self.state.lock();
        match (state.status, self.scheduler().zip(state.ticket)) {
            (CL_COMPLETE, _) => Progress::Complete,
            (..CL_COMPLETE, _) => Progress::Failed,
            (_, Some((scheduler, ticket))) => Progress::InStream(scheduler, ticket),
            (_, None) => Progress::Held,
        }
    }

    /// The execution status, after asking the device.
    pub fn status(&self) -> cl_int {
        if let Progress::InStream(scheduler, _) = self.progress() {
            scheduler.poll();
        }
        let status = self.state.lock().status;
        self.shown(status)
    }

    /// Passes on a status that the application is about to see.
    pub(super) fn shown(&self, status: cl_int) -> cl_int {
        if status < CL_COMPLETE && self.queue.is_some() {
            self.cause().inspect(|cause| cause.0.store(true, Relaxed));
        }
        status
    }

    /// `None` unless it has failed.
    pub(super) fn cause(&self) -> Option<Cause> {
        let mut state = self.state.lock();
        (state.status < CL_COMPLETE).then(|| state.cause.get_or_insert_default().clone())
    }

    pub(super) fn set_cause(&self, cause: Cause) {
        self.state.lock().cause = Some(cause);
    }

    /// Blocks until the command has ended, and returns how.
    pub fn wait(&self) -> cl_int {
        let mut state = self.state.lock();
        while state.status > CL_COMPLETE {
            match self.scheduler().zip(state.ticket) {
                Some((scheduler, ticket)) => {
                    parking_lot::MutexGuard::unlocked(&mut state, || scheduler.wait_for(ticket))
                }
                None => self.changed.wait(&mut state),
            }
        }
        state.status
    }

    /// Blocks while the host holds the command. Returns its ticket, or `None` if it is complete.
    pub(super) fn await_submission(&self) -> Result<Option<Ticket>> {
        let mut state = self.state.lock();
        self.changed.wait_while(&mut state, |state| state.status > CL_COMPLETE && state.ticket.is_none());
        let (status, ticket) = (state.status, state.ticket);
        drop(state);
        ensure!(self.shown(status) >= CL_COMPLETE, status, "the command failed");
        Ok(ticket.filter(|_| status != CL_COMPLETE))
    }

    pub fn wait_for_all(events: &[Arc<Self>]) -> Result<()> {
        events.windows(2).try_for_each(|pair| pair[0].context.check_same(&pair[1].context, "event"))?;
        events.iter().skip(1).filter_map(|event| event.queue.as_ref()).for_each(|queue| queue.flush());
        let worst = events.iter().map(|event| event.shown(event.wait())).min().unwrap_or(CL_COMPLETE);
        events.iter().try_for_each(|event| event.context.check_not_terminated())?;
        ensure!(worst == CL_COMPLETE, CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, "an event has status {worst}");
        events.iter().filter_map(|event| event.scheduler()).try_for_each(|queue| queue.take_failure(Wait::ForCommands))
    }

    pub fn set_user_status(self: &Arc<Self>, status: cl_int) -> Result<()> {
        ensure!(self.command_type == CL_COMMAND_USER, CL_INVALID_EVENT, "the event is not a user event");
        ensure!(status <= CL_COMPLETE, CL_INVALID_VALUE, "status {status} is neither CL_COMPLETE nor negative");
        ensure!(
            self.end(status) || self.context.check_not_terminated().is_err(),
            CL_INVALID_OPERATION,
            "the user event's status is already set"
        );
        Ok(())
    }

    pub fn on_status(self: &Arc<Self>, wanted: cl_int, callback: Callback) -> Result<()> {
        let is_valid = [CL_SUBMITTED, CL_RUNNING, CL_COMPLETE].contains(&wanted);
        ensure!(is_valid, CL_INVALID_VALUE, "there are no callbacks for status {wanted}");
        let mut state = self.state.lock();
        let (status, ticket) = (state.status, state.ticket);
        if status <= wanted {
            drop(state);
            callback(self, if status < 0 { self.shown(status) } else { wanted });
        } else {
            heap::check()?;
            state.callbacks.try_reserve(1)?;
            state.callbacks.push((wanted, callback));
            drop(state);
            self.watch(ticket);
        }
        Ok(())
    }

    /// Queued, submitted, started and ended, in nanoseconds.
    pub fn times(&self) -> Result<[u64; 4]> {
        ensure!(self.is_timed, CL_PROFILING_INFO_NOT_AVAILABLE, "the event is not from a profiling queue");
        let is_complete = self.status() == CL_COMPLETE && self.context.check_not_terminated().is_ok();
        ensure!(is_complete, CL_PROFILING_INFO_NOT_AVAILABLE, "the command is not complete");
        Ok(self.state.lock().times)
    }

    /// Has a thread see to it that this event ends as soon as its command does.
    fn watch(&self, ticket: Option<Ticket>) {
        if let Some((scheduler, ticket)) = self.scheduler().zip(ticket) {
            scheduler.watch(ticket);
        }
    }

    /// Comes before [`Event::add_dependent`], which cannot fail.
    pub(super) fn make_room_for_dependent(&self) -> Result<()> {
        let mut state = self.state.lock();
        let more = usize::from(state.status > CL_COMPLETE);
        Ok(state.dependents.try_reserve(more)?)
    }

    /// Tells `scheduler`, now or later, when its command `sequence` no longer has to be held for this event.
    pub(super) fn add_dependent(&self, scheduler: &Arc<Scheduler>, sequence: u64) {
        let follows = self.scheduler().is_some_and(|own| scheduler.can_follow(own));
        let mut state = self.state.lock();
        let ticket = state.ticket;
        if state.status <= CL_COMPLETE || (follows && ticket.is_some()) {
            drop(state);
            scheduler.dependency_met(sequence);
        } else {
            state.dependents.push(Dependent { scheduler: scheduler.clone(), sequence, follows });
            drop(state);
            self.watch(ticket);
        }
    }

    /// Notes that the command went into its stream. The stream may have finished it already.
    pub(super) fn submitted(self: &Arc<Self>, ticket: Ticket) {
        let mut state = self.state.lock();
        state.status = state.status.min(CL_SUBMITTED);
        state.ticket = Some(ticket);
        let followers = match state.dependents.iter().all(|dependent| dependent.follows) {
            true => std::mem::take(&mut state.dependents),
            false => state.dependents.extract_if(.., |dependent| dependent.follows).collect(),
        };
        let due: Vec<_> = state.callbacks.extract_if(.., |(wanted, _)| *wanted == CL_SUBMITTED).collect();
        let is_awaited = state.is_awaited();
        drop(state);
        self.changed.notify_all();
        followers.into_iter().for_each(Dependent::release);
        self.watch(is_awaited.then_some(ticket));
        due.into_iter().for_each(|(wanted, callback)| callback(self, wanted));
    }

    /// Whether anyone but its command, which calls this, can still ask about the event or has to be told of it.
    pub(super) fn is_wanted(self: &Arc<Self>) -> bool {
        Arc::strong_count(self) > 1 || self.state.lock().is_awaited()
    }

    pub(super) fn note_submit_time(&self) {
        self.state.lock().times[1..].fill(clock::now());
    }

    pub(super) fn submit_time(&self) -> u64 {
        self.state.lock().times[1]
    }

    pub(super) fn note_run_times(&self, times: Times) {
        self.state.lock().times[2..].copy_from_slice(&times);
    }

    /// Ends the event, unless it has ended. Callbacks run on the callback thread.
    pub(super) fn end(self: &Arc<Self>, status: cl_int) -> bool {
        let mut state = self.state.lock();
        if state.status <= CL_COMPLETE {
            return false;
        }
        state.status = status;
        let (dependents, mut due) = (std::mem::take(&mut state.dependents), std::mem::take(&mut state.callbacks));
        drop(state);
        self.changed.notify_all();
        dependents.into_iter().for_each(Dependent::release);
        due.sort_by_key(|&(wanted, _)| -wanted);
        for (wanted, callback) in due {
            let event = self.clone();
            callbacks::post(Box::new(move || callback(&event, if status < 0 { event.shown(status) } else { wanted })));
        }
        true
    }
}

impl Dependent {
    fn release(self) {
        self.scheduler.dependency_met(self.sequence);
    }
}

/// A user event of the driver's own, which fails if it is dropped before it has been handed on.
pub(super) struct Gate {
    event: Arc<Event>,
    is_handed_on: bool,
}

impl Gate {
    pub fn new(context: &Arc<Context>) -> Self {
        Self::of(Event::user(context.clone()))
    }

    pub fn of(event: Arc<Event>) -> Self {
        Self { event, is_handed_on: false }
    }

    pub fn open(self) {
        self.into_event().end(CL_COMPLETE);
    }

    pub fn event(&self) -> Arc<Event> {
        self.event.clone()
    }

    pub fn into_event(mut self) -> Arc<Event> {
        self.is_handed_on = true;
        self.event()
    }
}

impl Drop for Gate {
    fn drop(&mut self) {
        if !self.is_handed_on {
            self.event.end(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
        }
    }
}
