//! Command queues.

mod backlog;
mod command;
mod scheduler;

pub use command::Command;
pub(super) use command::{Order, Place, Resources, Use, Work};
pub(super) use scheduler::{Scheduler, Wait};

use super::cl::*;
use super::handle::{Handle, object};
use super::{Context, Device, Event, Result, property_pairs};
use crate::heap;
use scheduler::Job;
use smallvec::SmallVec;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// What a held command and its events keep for each entry of its wait list.
const BYTES_A_DEPENDENCY: usize = 64;

pub struct Queue {
    handle: Handle,
    pub context: Arc<Context>,
    pub device: Arc<Device>,
    /// The list given at creation, with its terminator.
    pub property_list: Vec<u64>,
    properties: AtomicU64,
    /// Whether small commands may wait for a flush, to be started together.
    batches: bool,
    pub(super) scheduler: Arc<Scheduler>,
}

object!(Queue, "command queue", CL_INVALID_COMMAND_QUEUE, context);

/// How a command is enqueued.
#[derive(Default)]
pub struct Submission {
    pub waits: SmallVec<[Arc<Event>; 2]>,
    pub blocking: bool,
    pub wants_event: bool,
}

impl Queue {
    pub const SUPPORTED: cl_command_queue_properties =
        CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE;

    pub fn with_list(context: Arc<Context>, device: Arc<Device>, list: Vec<u64>) -> Result<Arc<Self>> {
        context.check_device(&device)?;
        let (mut properties, mut is_sized, mut batches) = (0, false, true);
        for &[name, value] in property_pairs(&list, CL_INVALID_VALUE)? {
            match u32::try_from(name) {
                Ok(CL_QUEUE_PROPERTIES) => properties = value,
                Ok(CL_QUEUE_SIZE) => is_sized = true,
                Ok(CL_QUEUE_KERNEL_BATCHING_ARM) if device.has_extension("cl_arm_scheduling_controls") => {
                    batches = value != 0
                }
                _ => return Err(error!(CL_INVALID_VALUE, "{name:#x} is not a queue property of this device")),
            }
        }
        let is_on_device = properties & CL_QUEUE_ON_DEVICE != 0;
        ensure!(is_on_device || !is_sized, CL_INVALID_VALUE, "only a device-side queue has a size");
        Self::start(context, device, properties, list, batches)
    }

    pub fn new(context: Arc<Context>, device: Arc<Device>, properties: u64) -> Result<Arc<Self>> {
        context.check_device(&device)?;
        Self::start(context, device, properties, Vec::new(), true)
    }

    fn start(
        context: Arc<Context>,
        device: Arc<Device>,
        properties: u64,
        property_list: Vec<u64>,
        batches: bool,
    ) -> Result<Arc<Self>> {
        ensure!(device.caps().is_present, CL_INVALID_DEVICE, "an offline device runs nothing");
        Self::check(properties)?;
        let (scheduler, properties) = (Scheduler::start(&context, &device)?, properties.into());
        Ok(Arc::new(Self { handle: Handle::default(), context, device, property_list, properties, batches, scheduler }))
    }

    /// The `pthread_t` of the thread that submits held commands. The queue gets one of its own for this.
    pub fn thread(&self) -> Result<usize> {
        self.scheduler.own_thread()
    }

    fn check(properties: u64) -> Result<()> {
        let has = |bits| properties & bits != 0;
        let is_valid = !has(!(Self::SUPPORTED | CL_QUEUE_ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT))
            && (has(CL_QUEUE_ON_DEVICE) || !has(CL_QUEUE_ON_DEVICE_DEFAULT));
        ensure!(is_valid, CL_INVALID_VALUE, "the queue properties {properties:#x} are not valid");
        ensure!(!has(CL_QUEUE_ON_DEVICE), CL_INVALID_QUEUE_PROPERTIES, "device-side queues are not supported");
        Ok(())
    }

    pub fn properties(&self) -> cl_command_queue_properties {
        self.properties.load(Relaxed)
    }

    /// OpenCL 1.0's way to change a queue; returns the old properties. It affects later commands only.
    pub fn set_properties(&self, bits: u64, enable: bool) -> Result<u64> {
        Self::check(bits)?;
        Ok(if enable { self.properties.fetch_or(bits, Relaxed) } else { self.properties.fetch_and(!bits, Relaxed) })
    }

    /// Returns the command's event if one is wanted.
    pub fn enqueue(self: &Arc<Self>, mut command: Command, how: Submission) -> Result<Option<Arc<Event>>> {
        self.context.check_takes_commands()?;
        command.check_writable()?;
        // A blocking command leaves nothing behind, and lets the application save its results.
        if !how.blocking || how.waits.spilled() {
            heap::check_room(how.waits.len() * BYTES_A_DEPENDENCY)?;
        }
        if !command.spans_contexts {
            how.waits.iter().try_for_each(|event| self.context.check_same(&event.context, "event in the wait list"))?;
        }
        if self.properties() & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE == 0 {
            command.order = Order::TOTAL;
        }
        let event = (how.wants_event || how.blocking).then(|| Event::queued(self, command.kind));
        let label = crate::trace::is_on().then(|| command.label()).flatten();
        let job = Job { command, waits: how.waits, event: event.clone(), is_observed: how.wants_event, label };
        self.scheduler.enqueue(job, how.blocking)?;
        if !self.batches {
            self.flush();
        }
        if let Some(status) = event.as_ref().filter(|_| how.blocking).map(|event| event.shown(event.wait())) {
            let earlier = self.scheduler.take_failure(Wait::ForBytes);
            ensure!(status == CL_COMPLETE, status, "the command failed");
            earlier?;
        }
        Ok(event.filter(|_| how.wants_event))
    }

    pub fn flush(&self) {
        self.scheduler.flush();
    }

    /// Waits for every command so far. Fails if one has, and the application cannot know.
    pub fn finish(&self) -> Result<()> {
        self.scheduler.finish().and(self.context.check_alive())
    }

    /// Waits for the commands that wait for no event. The vendors' drivers do so on the last release, and programs
    /// that then free their memory or exit count on it.
    pub fn settle(&self) {
        self.scheduler.settle();
    }
}
