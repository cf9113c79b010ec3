//! A command's way into the stream.

use super::{InFlight, Job, Scheduler, failed_dependency};
use crate::backend::{Op, Prepared, Ticket, Tracking};
use crate::clock::{self, Times};
use crate::heap;
use crate::runtime::cl::*;
use crate::runtime::event::Progress;
use crate::runtime::queue::Work;
use crate::runtime::{Event, Result, sanitizer, transfer};
use smallvec::SmallVec;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

/// A held command waits while so many are in flight.
const MOST_IN_FLIGHT: usize = 2048;

impl Scheduler {
    /// Submits the command that the caller has marked as `dispatching`, or ends its event with the error.
    pub(super) fn dispatch(&self, mut job: Job, was_held: bool) -> Result<()> {
        let has_effect = job.command.has_effect();
        let work = std::mem::replace(&mut job.command.work, Work::Device(Op::Nothing));
        let submitted = catch_unwind(AssertUnwindSafe(|| {
            if was_held {
                self.limit_in_flight();
            }
            self.submit(work, &mut job)
        }));
        let submitted = submitted.unwrap_or_else(|_| Err(error!(CL_OUT_OF_RESOURCES, "internal error")));
        let Job { command, waits, event, label, .. } = job;
        if let Err(error) = &submitted {
            if was_held {
                self.note_failure(error, event.as_ref(), &waits, has_effect);
            }
            event.as_ref().inspect(|event| _ = event.end(error.code));
        }

        let mut state = self.state.lock();
        if let Ok((ticket, times)) = submitted {
            let (event, _resources) = (event.clone(), command.resources);
            state.in_flight.push_back(InFlight { ticket, event, waits, times, label, has_effect, _resources });
            self.start_ticking(&mut state);
        }
        state.dispatching = None;
        self.request_service(&mut state);
        drop(state);
        self.dispatched.notify_all();
        let (ticket, _) = submitted?;
        event.inspect(|event| event.submitted(ticket));
        Ok(())
    }

    /// A held command has been accepted, so it should not fail for the host memory that those in flight take.
    fn limit_in_flight(&self) {
        let (most, state) = (if heap::is_short() { 1 } else { MOST_IN_FLIGHT }, self.state.lock());
        if state.in_flight.len() >= most {
            let ticket = state.in_flight[state.in_flight.len() - most.div_ceil(2)].ticket;
            drop(state);
            self.wait_for(ticket);
        }
    }

    fn submit(&self, work: Work, job: &mut Job) -> Result<(Ticket, Option<Times>)> {
        self.check_alive()?;
        let mut state = self.state.lock();
        state.in_flight.try_reserve(1)?;
        let is_last_wanted = state.in_flight.back().and_then(|last| last.event.as_ref()).is_some_and(Event::is_wanted);
        drop(state);
        if is_last_wanted {
            self.stream.mark()?;
        }
        self.follow(&mut job.waits)?;
        let resources = &job.command.resources;
        // Buffers move between devices synchronously, and so only once their writers have ended.
        if matches!(work, Work::Host(_) | Work::Relay(..) | Work::After(..)) || self.needs_migration(resources) {
            self.wait_for(self.take_ticket()?);
        }
        let mut staged = Vec::new();
        for used in resources.uses.iter() {
            staged.extend(used.memory.prepare(used, &self.device)?);
        }
        sanitizer::note_writes(&work, resources, &self.device);
        let (ticket, times) = self.start_work(work, job)?;
        if !staged.is_empty() {
            self.stream.wait(ticket);
            staged.into_iter().try_for_each(|staged| staged.write_back())?;
        }
        Ok((ticket, times))
    }

    fn start_work(&self, work: Work, job: &Job) -> Result<(Ticket, Option<Times>)> {
        // A command's times start once it is prepared, so that they hold no compilation.
        let start_timing = || {
            let timed = job.event.as_ref().filter(|event| job.is_observed && event.is_timed);
            let is_timed = timed.inspect(|event| event.note_submit_time()).is_some() || job.label.is_some();
            if is_timed { Tracking::Times } else { Tracking::None }
        };
        let issue = |op| self.issue(self.stream.prepare(op)?, start_timing());
        match work {
            Work::Device(op) => Ok((issue(op)?, None)),
            Work::Attended(launch) => {
                let run = |launch| issue(Op::Launch(launch)).inspect(|&ticket| _ = self.stream.wait(ticket));
                Ok((self.attendant.around(&self.device, &self.reporter, *launch, run)?, None))
            }
            Work::Relay(to, from, bytes) => {
                // SAFETY: the command is validated, and keeps both ends.
                self.start_work(Work::Host(Box::new(move || unsafe { transfer::copy(&to, &from, bytes) })), job)
            }
            Work::After(first, work) => {
                first();
                self.start_work(*work, job)
            }
            Work::Host(work) => {
                start_timing();
                let start = clock::now();
                work()?;
                Ok((self.take_ticket()?, Some([start, clock::now()])))
            }
        }
    }

    /// Makes the stream wait for the events that are still in other streams, and forgets those that are complete.
    fn follow(&self, waits: &mut SmallVec<[Arc<Event>; 2]>) -> Result<()> {
        waits.retain(|event| !matches!(event.progress(), Progress::Complete));
        for event in waits.iter() {
            match event.progress() {
                Progress::Complete => {}
                Progress::InStream(other, _) if std::ptr::eq(self, other) => {}
                Progress::InStream(other, ticket) => self.stream.after(&*other.stream, ticket)?,
                Progress::Failed | Progress::Held => return Err(failed_dependency()),
            }
        }
        Ok(())
    }

    /// Puts in the stream an operation that does nothing.
    fn take_ticket(&self) -> Result<Ticket> {
        self.issue(self.stream.prepare(Op::Nothing)?, Tracking::None)
    }

    fn issue(&self, op: Prepared<'_>, tracking: Tracking) -> Result<Ticket> {
        // SAFETY: only `commands` makes operations, which it validates, and `InFlight` keeps what they refer to.
        // The application vouches for its own memory.
        Ok(unsafe { op.submit(tracking) }?)
    }
}
