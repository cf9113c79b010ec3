//! cl_khr_semaphore. Signals and waits pair up in the order in which they are enqueued, and a wait is then a
//! dependency on its signal's event: on a GPU, one that the device itself waits for. A semaphore that is shared by
//! reference has its state [elsewhere](external).

mod external;
mod properties;

use super::cl::*;
use super::event::Gate;
use super::handle::{Handle, object};
use super::queue::Work;
use super::{Command, Context, Device, Event, Queue, Result, Submission};
use crate::backend::Op;
use crate::backend::gpu::{ExternalSemaphore, Handshake};
use external::Counter;
use parking_lot::Mutex;
use properties::Properties;
use std::collections::VecDeque;
use std::sync::Arc;

pub struct Semaphore {
    handle: Handle,
    pub context: Arc<Context>,
    /// As given, with the terminator.
    pub properties: Vec<u64>,
    pub device: Arc<Device>,
    /// The type of handle that it may be exported as.
    pub export: Option<cl_uint>,
    /// The type of handle that it was imported from.
    import: Option<cl_uint>,
    payload: Payload,
}

object!(Semaphore, "semaphore", CL_INVALID_SEMAPHORE_KHR, context);

/// The semaphores of one device have at most one of the last two kinds.
enum Payload {
    Own(Mutex<Unpaired>),
    Counter(Arc<Counter>),
    Vendor(Arc<ExternalSemaphore>),
}

/// One of the two is empty.
#[derive(Default)]
struct Unpaired {
    signals: VecDeque<Arc<Event>>,
    waits: VecDeque<Gate>,
}

impl Semaphore {
    pub fn new(context: Arc<Context>, properties: Vec<u64>) -> Result<Arc<Self>> {
        let Properties { device, export, import } = Properties::parse(&context, &properties)?;
        let payload = match import {
            Some((kind, value)) => external::import(&context, &device, kind, value)?,
            None if export.is_some() => external::exportable(&device)?,
            None => Payload::Own(Mutex::default()),
        };
        let (handle, import) = (Handle::default(), import.map(|(kind, _)| kind));
        Ok(Arc::new(Self { handle, context, properties, device, export, import, payload }))
    }

    /// CUDA does not tell the state of its semaphores.
    pub fn is_signalled(&self) -> bool {
        match &self.payload {
            Payload::Own(unpaired) => {
                let first = unpaired.lock().signals.front().cloned();
                first.is_some_and(|signal| signal.status() == CL_COMPLETE)
            }
            Payload::Counter(counter) => counter.is_raised(),
            Payload::Vendor(_) => false,
        }
    }

    fn note_signal(&self, signal: &Arc<Event>) -> Result<()> {
        let Payload::Own(unpaired) = &self.payload else { return Ok(()) };
        let mut unpaired = unpaired.lock();
        let Some(gate) = unpaired.waits.pop_front() else {
            unpaired.signals.push_back(signal.clone());
            return Ok(());
        };
        drop(unpaired);
        signal.on_status(CL_COMPLETE, Box::new(move |_, status| _ = gate.into_event().end(status)))
    }

    /// The event that the next wait depends on.
    fn next_signal(&self) -> Option<Arc<Event>> {
        let Payload::Own(unpaired) = &self.payload else { return None };
        let Unpaired { signals, waits } = &mut *unpaired.lock();
        Some(signals.pop_front().unwrap_or_else(|| waits.push_back_mut(Gate::new(&self.context)).event()))
    }
}

/// The payloads that are shared by reference.
fn shared(semaphores: &[Arc<Semaphore>]) -> (Vec<Arc<Counter>>, Vec<Arc<ExternalSemaphore>>) {
    let (mut counters, mut vendors) = (Vec::new(), Vec::new());
    for semaphore in semaphores {
        match &semaphore.payload {
            Payload::Own(_) => {}
            Payload::Counter(counter) => counters.push(counter.clone()),
            Payload::Vendor(vendor) => vendors.push(vendor.clone()),
        }
    }
    (counters, vendors)
}

impl Queue {
    pub fn signal(self: &Arc<Self>, semaphores: &[Arc<Semaphore>], how: Submission) -> Result<Option<Arc<Event>>> {
        self.check_semaphores(semaphores, &how)?;
        let (wants_event, how) = (how.wants_event, Submission { wants_event: true, ..how });
        let (kind, (counters, vendors)) = (CL_COMMAND_SEMAPHORE_SIGNAL_KHR, shared(semaphores));
        let event = if !vendors.is_empty() {
            self.shake_hands(kind, Handshake::Signal(vendors), how)?
        } else if !counters.is_empty() {
            self.enqueue(Command::on_host(kind, move || counters.iter().try_for_each(|counter| counter.raise())), how)?
        } else {
            self.enqueue(Command::empty(kind), how)?
        };
        event.iter().try_for_each(|event| semaphores.iter().try_for_each(|semaphore| semaphore.note_signal(event)))?;
        Ok(event.filter(|_| wants_event))
    }

    pub fn wait_for(
        self: &Arc<Self>,
        semaphores: &[Arc<Semaphore>],
        mut how: Submission,
    ) -> Result<Option<Arc<Event>>> {
        self.check_semaphores(semaphores, &how)?;
        let (kind, (counters, vendors)) = (CL_COMMAND_SEMAPHORE_WAIT_KHR, shared(semaphores));
        if !counters.is_empty() {
            self.gate_when_reached(&mut how, move |gate| Counter::lower_all(counters, gate))?;
        }
        how.waits.extend(semaphores.iter().filter_map(|semaphore| semaphore.next_signal()));
        if vendors.is_empty() {
            self.enqueue(Command::empty(kind), how)
        } else {
            self.shake_hands(kind, Handshake::Wait(vendors), how)
        }
    }

    /// Vulkan may submit the matching step as soon as the call returns, and that has to come second.
    fn shake_hands(
        self: &Arc<Self>,
        kind: cl_command_type,
        step: Handshake,
        how: Submission,
    ) -> Result<Option<Arc<Event>>> {
        let step = Arc::new(step);
        let command = Command::new(kind, Work::Device(Op::Handshake(step.clone()))).keeping(step);
        self.submit_now(command, how).map(|(event, _)| event)
    }

    /// Makes every check before a semaphore is touched.
    fn check_semaphores(&self, semaphores: &[Arc<Semaphore>], how: &Submission) -> Result<()> {
        for semaphore in semaphores {
            let is_its = self.device.lineage().any(|device| *device == semaphore.device);
            ensure!(is_its, CL_INVALID_COMMAND_QUEUE, "the semaphore is for another device");
            self.context.check_same(&semaphore.context, "semaphore")?;
        }
        self.check_waits(CL_COMMAND_SEMAPHORE_WAIT_KHR, how)?;
        how.check_none_has_failed()
    }
}
