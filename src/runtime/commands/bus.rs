//! The commands of cl_amd_bus_addressable_memory.

use crate::runtime::cl::*;
use crate::runtime::event::Gate;
use crate::runtime::memory::bus::{PAGE, Role, Surface};
use crate::runtime::queue::Work;
use crate::runtime::{BusAddress, Command, Event, Memory, Queue, Result, Submission};
use std::sync::Arc;

fn surface_of(queue: &Queue, memory: &Memory) -> Result<Arc<Surface>> {
    let Some(Role::Owner(surface)) = &memory.bus else {
        return Err(error!(CL_INVALID_MEM_OBJECT, "the buffer is not bus-addressable"));
    };
    queue.context.check_same(&memory.context, "buffer").map(|()| surface.clone())
}

fn on_host(kind: cl_command_type, work: impl FnOnce() + Send + 'static) -> Command {
    let work = || {
        work();
        Ok(())
    };
    Command::new(kind, Work::Host(Box::new(work)))
}

impl Command {
    /// `deliver` gets the addresses when the command runs.
    pub fn make_resident(
        queue: &Queue,
        buffers: &[Arc<Memory>],
        deliver: impl FnOnce(&[BusAddress]) + Send + 'static,
    ) -> Result<Self> {
        let addresses =
            buffers.iter().map(|buffer| Ok(surface_of(queue, buffer)?.address)).collect::<Result<Vec<_>>>()?;
        Ok(on_host(CL_COMMAND_MAKE_BUFFERS_RESIDENT_AMD, move || deliver(&addresses)))
    }

    /// Waits watch only the marker page's first word, so a write to another has no effect.
    pub fn write_signal(queue: &Queue, window: &Memory, value: u32, offset: u64) -> Result<Self> {
        let Some(Role::Window(surface)) = &window.bus else {
            return Err(error!(CL_INVALID_MEM_OBJECT, "the buffer is not a window"));
        };
        queue.context.check_same(&window.context, "buffer")?;
        ensure!(offset <= PAGE as u64 - 4, CL_INVALID_BUFFER_SIZE, "offset {offset} lies outside the marker's page");
        let surface = (offset == 0).then(|| surface.clone());
        let mut command =
            on_host(CL_COMMAND_WRITE_SIGNAL_AMD, move || surface.iter().for_each(|surface| surface.signal(value)));
        command.order.after_all = true;
        Ok(command)
    }
}

impl Queue {
    /// The marker is looked at only when the queue has come this far. The wait itself is a dependency on an event,
    /// so it takes no thread and holds no device queue.
    pub fn wait_signal(
        self: &Arc<Self>,
        buffer: &Arc<Memory>,
        value: u32,
        mut how: Submission,
    ) -> Result<Option<Arc<Event>>> {
        let (surface, gate) = (surface_of(self, buffer)?, Gate::new(&self.context));
        let signalled = gate.event();
        let watch = move || surface.complete_at(value, gate.into_event());
        let waits = std::mem::replace(&mut how.waits, [signalled].into_iter().collect());
        self.enqueue(on_host(CL_COMMAND_MARKER, watch), Submission { waits, ..Submission::default() })?;
        let mut wait = Command::empty(CL_COMMAND_WAIT_SIGNAL_AMD).keeping(buffer.clone());
        wait.order.before_all = true;
        self.enqueue(wait, how)
    }
}
