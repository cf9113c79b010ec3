//! A vendor's stream. A marker is recorded only where somebody needs to know about one point in it.

use super::api::{Handle, STREAM_NON_BLOCKING};
use super::call::Call;
use super::clock::Reference;
use super::marker::Marker;
use super::{Gpu, graph, launch, managed, memory, transfer, wait};
use crate::backend::{Fault, Op, Prepared, Stream, Ticket, Tracking, Transfer};
use crate::clock::Times;
use parking_lot::{Mutex, MutexGuard};
use std::collections::VecDeque;
use std::sync::Arc;

/// Returns whether the operation has ended, and with it all that the stream had.
///
/// # Safety
/// As for [`Prepared::submit`].
pub unsafe fn issue(gpu: &'static Gpu, call: &Call, stream: Handle, op: Op) -> Result<bool, Fault> {
    // SAFETY: the caller vouches for the operation.
    unsafe {
        match op {
            Op::Nothing => {}
            Op::Copy(copy) => return transfer::copy(gpu, call, stream, copy),
            Op::Fill(fill) => transfer::fill(gpu, call, stream, &fill)?,
            Op::Launch(launch) => launch::launch(call, stream, launch)?,
            Op::Hint(hint, ranges) => ranges.iter().for_each(|range| managed::hint(gpu, call, stream, hint, range)),
            Op::Sequence(sequence) => graph::replay(gpu, call, stream, &sequence)?,
            Op::Handshake(handshake) => handshake.issue(call, stream)?,
        }
    }
    Ok(false)
}

pub struct GpuStream {
    pub(super) gpu: &'static Gpu,
    pub(super) handle: Handle,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    submitted: Ticket,
    reached: Ticket,
    /// Each marker follows the operation with its ticket, which is not reached yet.
    markers: VecDeque<(Ticket, Arc<Marker>)>,
    timers: VecDeque<Timer>,
    /// Someone waits for the last operation, which has no marker.
    is_awaited: bool,
    /// Operations that were in flight when the device reported a fault. It does not say which one caused it.
    failed: Option<(std::ops::RangeInclusive<Ticket>, Fault)>,
}

struct Timer {
    ticket: Ticket,
    reference: Arc<Reference>,
    start: Marker,
    end: Arc<Marker>,
}

impl GpuStream {
    pub fn new(gpu: &'static Gpu) -> Result<Self, Fault> {
        let (call, idle) = (gpu.enter()?, gpu.idle_streams.lock().pop());
        let mut handle = idle.unwrap_or_default();
        if idle.is_none() {
            vendor!(call.stream_create(&mut handle, STREAM_NON_BLOCKING, 0))?;
        }
        Ok(Self { gpu, handle, state: Mutex::default() })
    }

    /// The first marker at or after a ticket that is not reached, recorded now if there is none.
    fn marker_for(&self, call: &Call, state: &mut State, ticket: Ticket) -> Result<(Ticket, Arc<Marker>), Fault> {
        let index = state.markers.partition_point(|(marked, _)| *marked < ticket);
        if index == state.markers.len() {
            state.markers.push_back((state.submitted, Arc::new(Marker::record(self.gpu, call, self.handle, false)?)));
        }
        Ok(state.markers[index].clone())
    }

    fn poll(&self, state: &mut State) -> Result<Ticket, Fault> {
        let call = self.gpu.enter()?;
        if call.is_idle(self.handle)? == Some(true) {
            return Ok(state.submitted);
        }
        // A stream that is never idle must show progress too, so leave a marker for the next poll.
        let mut passed = state.reached;
        for (ticket, marker) in &state.markers {
            if !call.has_passed(marker.handle)? {
                return Ok(passed);
            }
            passed = *ticket;
        }
        if passed < state.submitted {
            self.marker_for(&call, state, state.submitted)?;
        }
        Ok(passed)
    }

    /// A reached ticket of at least `ticket`, if there is one yet.
    fn look_for(&self, ticket: Ticket) -> Result<Option<Ticket>, Fault> {
        let mut state = self.state.lock();
        if state.reached >= ticket {
            return Ok(Some(state.reached));
        }
        let call = self.gpu.enter()?;
        if state.submitted == ticket {
            state.is_awaited = true;
            drop(state);
            if let Some(is_idle) = call.is_idle(self.handle)? {
                return Ok(is_idle.then_some(ticket));
            }
            state = self.state.lock();
        }
        let (marked, marker) = self.marker_for(&call, &mut state, ticket)?;
        drop(state);
        Ok(call.has_passed(marker.handle)?.then_some(marked))
    }

    fn advance(&self, mut guard: MutexGuard<'_, State>, progress: Result<Ticket, Fault>) -> Ticket {
        let state = &mut *guard;
        let was_busy = state.reached < state.submitted;
        match progress {
            Ok(ticket) => state.reached = state.reached.max(ticket),
            Err(fault) => {
                let first = state.failed.take().map_or(state.reached + 1, |(earlier, _)| *earlier.start());
                state.failed = Some((first..=state.submitted, fault));
                state.reached = state.submitted;
            }
        }
        while state.markers.pop_front_if(|(ticket, _)| *ticket <= state.reached).is_some() {}
        let (reached, is_idle) = (state.reached, state.reached == state.submitted);
        state.is_awaited &= !is_idle;
        drop(guard);
        if was_busy && is_idle {
            self.gpu.note_stream_idle();
        }
        reached
    }

    /// Makes the later work of a stream on `gpu` wait until this one reaches `ticket`.
    pub(super) fn lead(&self, ticket: Ticket, gpu: &Gpu, follower: Handle) -> Result<(), Fault> {
        let (_, marker) = {
            let mut state = self.state.lock();
            if state.reached >= ticket {
                return Ok(());
            }
            self.marker_for(&self.gpu.enter()?, &mut state, ticket)?
        };
        let call = gpu.enter()?;
        vendor!(call.stream_wait_event(follower, marker.handle, 0))
    }

    fn sibling<'a>(&self, other: &'a dyn Stream) -> Option<&'a Self> {
        other.as_gpu().filter(|other| other.gpu.shares_vendor(self.gpu))
    }

    /// # Safety
    /// As for [`Prepared::submit`].
    pub(in crate::backend) unsafe fn submit(&self, op: Op, tracking: Tracking) -> Result<Ticket, Fault> {
        let call = self.gpu.enter()?;
        if std::mem::take(&mut self.state.lock().is_awaited) {
            self.mark()?;
        }
        let record = || Marker::record(self.gpu, &call, self.handle, true);
        let timer = match tracking {
            Tracking::Times => Some((self.gpu.clock.reference(self.gpu)?, record()?)),
            Tracking::None => None,
        };
        let mut has_ended = false;
        // SAFETY: the caller keeps the memory until the ticket is reached.
        let issued = unsafe { issue(self.gpu, &call, self.handle, op) }.map(|ended| has_ended = ended);
        let end = issued.and_then(|()| timer.as_ref().map(|_| record()).transpose());
        // Part of a failed operation may be running, and the caller is about to free its memory.
        let end = end.inspect_err(|_| drop(self.gpu.drain(self.handle)))?.map(Arc::new);

        let mut state = self.state.lock();
        if state.reached == state.submitted {
            self.gpu.note_stream_busy();
        }
        state.submitted += 1;
        let ticket = state.submitted;
        if let Some(end) = end {
            state.timers.extend(timer.map(|(reference, start)| Timer { ticket, reference, start, end: end.clone() }));
            state.markers.push_back((ticket, end));
        } else if has_ended {
            self.advance(state, Ok(ticket));
        }
        Ok(ticket)
    }
}

impl Stream for GpuStream {
    fn prepare(&self, op: Op) -> Result<Prepared<'_>, Fault> {
        match &op {
            Op::Launch(launch) => launch::prepare(launch),
            Op::Sequence(sequence) => graph::prepare(self.gpu, sequence),
            _ => {}
        }
        Ok(Prepared::Gpu(self, op))
    }

    fn as_gpu(&self) -> Option<&Self> {
        Some(self)
    }

    fn mark(&self) -> Result<(), Fault> {
        let mut state = self.state.lock();
        match state.submitted {
            last if last > state.reached => self.marker_for(&self.gpu.enter()?, &mut state, last).map(drop),
            _ => Ok(()),
        }
    }

    fn blocks_on(&self, op: &Op) -> bool {
        match op {
            Op::Copy(Transfer { to, from, .. }) => {
                [to, from].into_iter().any(|side| memory::is_pageable(self.gpu, side)) || (to.on_host && from.on_host)
            }
            Op::Fill(fill) => fill.to.on_host,
            Op::Sequence(sequence) => sequence.ops.iter().any(|op| self.blocks_on(op)),
            Op::Launch(launch) => launch::lacks_code(launch),
            Op::Nothing | Op::Hint(..) | Op::Handshake(_) => false,
        }
    }

    fn can_follow(&self, other: &dyn Stream) -> bool {
        self.sibling(other).is_some()
    }

    fn after(&self, other: &dyn Stream, ticket: Ticket) -> Result<(), Fault> {
        let other = self.sibling(other).ok_or_else(|| Fault::Failed("the stream is another back end's".into()))?;
        other.lead(ticket, self.gpu, self.handle)
    }

    fn flush(&self) {}

    fn reached(&self) -> Ticket {
        let mut state = self.state.lock();
        let progress = if state.reached == state.submitted { Ok(state.reached) } else { self.poll(&mut state) };
        self.advance(state, progress)
    }

    fn wait(&self, ticket: Ticket) -> Ticket {
        let progress = wait::until(|| self.look_for(ticket));
        self.advance(self.state.lock(), progress)
    }

    fn outcome(&self, ticket: Ticket) -> Result<Option<Times>, Fault> {
        let mut state = self.state.lock();
        let timer = state.timers.pop_front_if(|timer| timer.ticket == ticket);
        if let Some((_, fault)) = state.failed.as_ref().filter(|(tickets, _)| tickets.contains(&ticket)) {
            return Err(fault.clone());
        }
        drop(state);
        let Some(Timer { reference, start, end, .. }) = timer else { return Ok(None) };
        let call = self.gpu.enter()?;
        let started = reference.host_time.saturating_add_signed(start.since(&reference.marker, &call)?);
        Ok(Some([started, started + end.since(&start, &call)?.max(0) as u64]))
    }
}

impl Drop for GpuStream {
    fn drop(&mut self) {
        self.gpu.idle_streams.lock().push(self.handle);
    }
}
