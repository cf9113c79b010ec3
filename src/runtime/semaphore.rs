//! cl_khr_semaphore. Signals and waits pair up in the order in which they are enqueued, and a wait is then a
//! dependency on its signal's event: on a GPU, one that the device itself waits for.

use super::cl::*;
use super::event::Gate;
use super::handle::{self, Handle, object};
use super::{Command, Context, Device, Event, Queue, Result, Submission};
use parking_lot::Mutex;
use std::collections::VecDeque;
use std::sync::Arc;

pub struct Semaphore {
    handle: Handle,
    pub context: Arc<Context>,
    /// As given, with the terminator.
    pub properties: Vec<u64>,
    pub device: Arc<Device>,
    unpaired: Mutex<Unpaired>,
}

object!(Semaphore, "semaphore", CL_INVALID_SEMAPHORE_KHR, context);

/// One of the two is empty.
#[derive(Default)]
struct Unpaired {
    signals: VecDeque<Arc<Event>>,
    waits: VecDeque<Gate>,
}

impl Semaphore {
    pub fn new(context: Arc<Context>, properties: Vec<u64>) -> Result<Arc<Self>> {
        let (mut rest, mut has_type, mut device) = (&properties[..], false, None);
        while let [name @ (1..), values @ ..] = rest {
            rest = match (u32::try_from(*name), values) {
                (Ok(CL_SEMAPHORE_TYPE_KHR), [kind, rest @ ..])
                    if !has_type && *kind == u64::from(CL_SEMAPHORE_TYPE_BINARY_KHR) =>
                {
                    has_type = true;
                    rest
                }
                (Ok(CL_SEMAPHORE_DEVICE_HANDLE_LIST_KHR), _) if device.is_none() => {
                    let [raw, 0, rest @ ..] = values else {
                        return Err(error!(CL_INVALID_DEVICE, "a semaphore is for exactly one device"));
                    };
                    context.check_device(device.insert(handle::find(*raw as usize)?))?;
                    rest
                }
                _ => {
                    return Err(error!(
                        CL_INVALID_PROPERTY,
                        "semaphore property {name:#x} is unknown, invalid or given twice"
                    ));
                }
            };
        }
        ensure!(has_type, CL_INVALID_VALUE, "CL_SEMAPHORE_TYPE_KHR is not given");
        let device = device.or_else(|| context.only_device().cloned());
        let device =
            device.ok_or_else(|| error!(CL_INVALID_PROPERTY, "a context of several devices has to name one"))?;
        Ok(Arc::new(Self { handle: Handle::default(), context, properties, device, unpaired: Mutex::default() }))
    }

    pub fn is_signalled(&self) -> bool {
        let first = self.unpaired.lock().signals.front().cloned();
        first.is_some_and(|signal| signal.status() == CL_COMPLETE)
    }

    fn signal(&self, signal: &Arc<Event>) -> Result<()> {
        let mut unpaired = self.unpaired.lock();
        let Some(gate) = unpaired.waits.pop_front() else {
            unpaired.signals.push_back(signal.clone());
            return Ok(());
        };
        drop(unpaired);
        signal.on_status(CL_COMPLETE, Box::new(move |_, status| _ = gate.into_event().end(status)))
    }

    /// The event that the next wait depends on.
    fn next_signal(&self) -> Arc<Event> {
        let unpaired = &mut *self.unpaired.lock();
        unpaired.signals.pop_front().unwrap_or_else(|| unpaired.waits.push_back_mut(Gate::new(&self.context)).event())
    }
}

impl Queue {
    pub fn signal(self: &Arc<Self>, semaphores: &[Arc<Semaphore>], how: Submission) -> Result<Option<Arc<Event>>> {
        self.check_semaphores(semaphores, &how)?;
        let (wants_event, how) = (how.wants_event, Submission { wants_event: true, ..how });
        let event = self.enqueue(Command::empty(CL_COMMAND_SEMAPHORE_SIGNAL_KHR), how)?;
        event.iter().try_for_each(|event| semaphores.iter().try_for_each(|semaphore| semaphore.signal(event)))?;
        Ok(event.filter(|_| wants_event))
    }

    pub fn wait_for(
        self: &Arc<Self>,
        semaphores: &[Arc<Semaphore>],
        mut how: Submission,
    ) -> Result<Option<Arc<Event>>> {
        self.check_semaphores(semaphores, &how)?;
        how.waits.extend(semaphores.iter().map(|semaphore| semaphore.next_signal()));
        self.enqueue(Command::empty(CL_COMMAND_SEMAPHORE_WAIT_KHR), how)
    }

    /// Makes every check before a semaphore is touched.
    fn check_semaphores(&self, semaphores: &[Arc<Semaphore>], how: &Submission) -> Result<()> {
        for semaphore in semaphores {
            let is_its = self.device.lineage().any(|device| *device == semaphore.device);
            ensure!(is_its, CL_INVALID_COMMAND_QUEUE, "the semaphore is for another device");
            self.context.check_same(&semaphore.context, "semaphore")?;
        }
        for event in &how.waits {
            self.context.check_same(&event.context, "event in the wait list")?;
            ensure!(
                event.status() >= CL_COMPLETE,
                CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST,
                "an event in the wait list failed"
            );
        }
        Ok(())
    }
}
