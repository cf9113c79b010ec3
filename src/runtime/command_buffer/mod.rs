//! cl_khr_command_buffer: commands that are checked once and enqueued many times.
//!
//! They run in the order in which they were recorded, which meets whatever their sync points ask.

mod mutable;
mod replay;

pub use mutable::{MutableCommand, Update};

use super::cl::*;
use super::handle::{Handle, object};
use super::{Command, Event, Queue, Result, Submission, property_pairs};
use crate::heap;
use parking_lot::Mutex;
use replay::{Recorded, Replay};
use std::sync::Arc;

/// About what a replay allocates for a command.
const BYTES_TO_REPLAY: usize = 1024;

pub struct CommandBuffer {
    handle: Handle,
    pub queue: Arc<Queue>,
    /// As given, with the terminator.
    pub properties: Vec<u64>,
    is_mutable: bool,
    /// Whether every command promises to get no more groups.
    asserts_groups: bool,
    state: Mutex<State>,
}

object!(CommandBuffer, "command buffer", CL_INVALID_COMMAND_BUFFER_KHR, queue.context);

#[derive(Default)]
struct State {
    is_final: bool,
    /// A command's sync point is its index plus 1. `None` is a launch that still lacks arguments.
    commands: Vec<Option<Arc<Recorded>>>,
    mutable: Vec<Arc<MutableCommand>>,
    /// Made on the first enqueue after a change.
    replay: Option<Arc<Replay>>,
}

impl CommandBuffer {
    pub fn new(queue: Arc<Queue>, properties: Vec<u64>) -> Result<Arc<Self>> {
        let (mut flags, mut asserts) = (0, 0);
        for &[name, value] in property_pairs(&properties, CL_INVALID_VALUE)? {
            match u32::try_from(name) {
                Ok(CL_COMMAND_BUFFER_FLAGS_KHR) => flags = value,
                Ok(CL_COMMAND_BUFFER_MUTABLE_DISPATCH_ASSERTS_KHR) => asserts = value,
                _ => return Err(error!(CL_INVALID_VALUE, "{name:#x} is not a property of a command buffer")),
            }
        }
        let known = CL_COMMAND_BUFFER_SIMULTANEOUS_USE_KHR | CL_COMMAND_BUFFER_MUTABLE_KHR;
        ensure!(flags & !known == 0, CL_INVALID_VALUE, "{flags:#x} are not a command buffer's flags");
        let (is_mutable, asserts_groups) =
            (flags & CL_COMMAND_BUFFER_MUTABLE_KHR != 0, mutable::asserts_groups(asserts)?);
        let (handle, state) = Default::default();
        Ok(Arc::new(Self { handle, queue, properties, is_mutable, asserts_groups, state }))
    }

    pub fn state(&self) -> cl_uint {
        match &*self.state.lock() {
            State { is_final: false, .. } => CL_COMMAND_BUFFER_STATE_RECORDING_KHR,
            state if state.commands.iter().any(Option::is_none) => CL_COMMAND_BUFFER_STATE_FINALIZED_KHR,
            _ => CL_COMMAND_BUFFER_STATE_EXECUTABLE_KHR,
        }
    }

    /// Checks that a command may be recorded that waits for these sync points.
    pub fn check_recording(&self, waits: &[u32]) -> Result<()> {
        let state = self.state.lock();
        ensure!(!state.is_final, CL_INVALID_OPERATION, "the command buffer is finalised");
        let are_known = waits.iter().all(|&point| (1..=state.commands.len()).contains(&(point as usize)));
        ensure!(are_known, CL_INVALID_SYNC_POINT_WAIT_LIST_KHR, "a sync point is not one of this command buffer's");
        Ok(())
    }

    /// Returns the command's sync point.
    pub fn record(&self, command: Command) -> Result<u32> {
        self.push(Some(Recorded::of(command)?), |_, _| ()).map(|(point, ())| point)
    }

    /// `also` gets the state and the command's index.
    fn push<T>(&self, command: Option<Arc<Recorded>>, also: impl FnOnce(&mut State, usize) -> T) -> Result<(u32, T)> {
        let mut state = self.state.lock();
        ensure!(!state.is_final, CL_INVALID_OPERATION, "the command buffer is finalised");
        heap::check()?;
        state.commands.try_reserve(1)?;
        state.mutable.try_reserve(1)?;
        let index = state.commands.len();
        state.commands.push(command);
        Ok((index as u32 + 1, also(&mut state, index)))
    }

    pub fn finalise(&self) -> Result<()> {
        let was_final = std::mem::replace(&mut self.state.lock().is_final, true);
        ensure!(!was_final, CL_INVALID_OPERATION, "the command buffer is finalised already");
        Ok(())
    }

    pub fn enqueue(&self, queue: &Arc<Queue>, how: Submission) -> Result<Option<Arc<Event>>> {
        self.queue.context.check_same(&queue.context, "queue")?;
        ensure!(queue.device == self.queue.device, CL_INVALID_DEVICE, "the queue is another device's");
        queue.enqueue(self.replay()?.command(queue)?, how)
    }

    fn replay(&self) -> Result<Arc<Replay>> {
        let state = &mut *self.state.lock();
        ensure!(state.is_final, CL_INVALID_OPERATION, "the command buffer is not finalised");
        if let Some(replay) = &state.replay {
            return Ok(replay.clone());
        }
        heap::check_room(state.commands.len() * BYTES_TO_REPLAY)?;
        let commands = state.commands.iter().map(Option::as_deref).collect::<Option<Vec<_>>>();
        let commands = commands.ok_or_else(|| error!(CL_INVALID_OPERATION, "a kernel's arguments are not all set"))?;
        Ok(state.replay.insert(Arc::new(Replay::of(&commands))).clone())
    }
}
