//! The commands of cl_amd_bus_addressable_memory.

use crate::runtime::cl::*;
use crate::runtime::memory::Access;
use crate::runtime::memory::bus::{PAGE, Role, Surface};
use crate::runtime::{BusAddress, Command, Event, Memory, Queue, Result, Submission};
use std::sync::Arc;

fn surface_of(queue: &Queue, memory: &Memory) -> Result<Arc<Surface>> {
    let surface = memory.surface()?;
    queue.context.check_same(&memory.context, "buffer").map(|()| surface.clone())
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
        Ok(Self::on_host(CL_COMMAND_MAKE_BUFFERS_RESIDENT_AMD, move || {
            deliver(&addresses);
            Ok(())
        }))
    }

    /// Waits watch only the marker page's first word, so a write to another has no effect.
    pub fn write_signal(queue: &Queue, window: Arc<Memory>, value: u32, offset: u64) -> Result<Self> {
        ensure!(window.is_window(), CL_INVALID_MEM_OBJECT, "the buffer is not a window");
        queue.context.check_same(&window.context, "buffer")?;
        ensure!(offset <= PAGE as u64 - 4, CL_INVALID_BUFFER_SIZE, "offset {offset} lies outside the marker's page");
        window.admit(Access::Modify)?;
        let own = window.clone();
        let signal = move || {
            match own.bus.as_ref().filter(|_| offset == 0) {
                Some(Role::Window(local)) => local.0.marker.signal(value),
                Some(Role::RemoteWindow(line)) => line.signal(value)?,
                _ => {}
            }
            Ok(())
        };
        let mut command = Self::on_host(CL_COMMAND_WRITE_SIGNAL_AMD, signal).keeping(window);
        command.order.after_all = true;
        Ok(command)
    }
}

impl Queue {
    pub fn wait_signal(
        self: &Arc<Self>,
        buffer: &Arc<Memory>,
        value: u32,
        mut how: Submission,
    ) -> Result<Option<Arc<Event>>> {
        let surface = surface_of(self, buffer)?;
        self.gate_when_reached(&mut how, move |gate| surface.marker.complete_at(value, gate.into_event()))?;
        let mut wait = Command::empty(CL_COMMAND_WAIT_SIGNAL_AMD).keeping(buffer.clone());
        wait.order.before_all = true;
        self.enqueue(wait, how)
    }
}
