//! Command queues.

mod backlog;
mod command;
mod scheduler;

pub use command::Command;
pub(super) use command::{Order, Place, Resources, Use, Work};
pub(super) use scheduler::{Scheduler, Wait};

use super::cl::*;
use super::event::Gate;
use super::handle::{Handle, object};
use super::{Context, Device, Event, Result, property_pairs};
use crate::backend::Ticket;
use crate::backend::gpu::GpuStream;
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

impl Submission {
    /// For the calls that have to refuse such a wait list at once.
    pub(super) fn check_none_has_failed(&self) -> Result<()> {
        let has_failed = self.waits.iter().any(|event| event.status() < CL_COMPLETE);
        ensure!(!has_failed, CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, "an event in the wait list failed");
        Ok(())
    }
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
        command.admit_uses()?;
        // A blocking command leaves nothing behind, and lets the application save its results.
        if !how.blocking || how.waits.spilled() {
            heap::check_room(how.waits.len() * BYTES_A_DEPENDENCY)?;
        }
        if !command.spans_contexts {
            self.check_waits(command.kind, &how)?;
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

    /// Checks the wait list of a command of this kind.
    pub(super) fn check_waits(&self, kind: cl_command_type, how: &Submission) -> Result<()> {
        how.waits.iter().try_for_each(|event| {
            let is_fit =
                event.command_type != CL_COMMAND_GL_FENCE_SYNC_OBJECT_KHR || kind == CL_COMMAND_ACQUIRE_GL_OBJECTS;
            ensure!(is_fit, CL_INVALID_EVENT, "only an acquire may wait for a fence of OpenGL's");
            self.context.check_same(&event.context, "event in the wait list")
        })
    }

    /// Enqueues a command, and blocks for as long as the host holds it. Also returns its place in the stream, unless
    /// it is complete.
    pub(super) fn submit_now(
        self: &Arc<Self>,
        command: Command,
        how: Submission,
    ) -> Result<(Option<Arc<Event>>, Option<Ticket>)> {
        let wants_event = how.wants_event;
        let event = self.enqueue(command, Submission { wants_event: true, ..how })?;
        let ticket = event.as_ref().map_or(Ok(None), |event| event.await_submission())?;
        Ok((event.filter(|_| wants_event), ticket))
    }

    /// For a command that waits for something outside OpenCL, which is to be looked at only once the queue has come that
    /// far and the wait list is done. `arm` is called then. The command gets its gate to wait for, so it takes no
    /// thread and holds no device queue.
    pub(super) fn gate_when_reached(
        self: &Arc<Self>,
        how: &mut Submission,
        arm: impl FnOnce(Gate) + Send + 'static,
    ) -> Result<()> {
        let gate = Gate::new(&self.context);
        let waits = std::mem::replace(&mut how.waits, [gate.event()].into_iter().collect());
        let arming = Command::on_host(CL_COMMAND_MARKER, move || {
            arm(gate);
            Ok(())
        });
        self.enqueue(arming, Submission { waits, ..Submission::default() }).map(drop)
    }

    pub(super) fn gpu_stream(&self) -> Option<&GpuStream> {
        self.scheduler.stream().as_gpu()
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
