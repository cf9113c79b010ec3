//! Recorded launches, which cl_khr_command_buffer_mutable_dispatch lets the application change.

use super::CommandBuffer;
use super::replay::Recorded;
use crate::heap;
use crate::runtime::cl::*;
use crate::runtime::handle::{Handle, object};
use crate::runtime::{Command, Kernel, NdRange, Result, property_pairs};
use parking_lot::Mutex;
use std::collections::btree_map::{BTreeMap, Entry};
use std::sync::{Arc, Weak};

pub struct MutableCommand {
    handle: Handle,
    pub buffer: Weak<CommandBuffer>,
    /// As given, with the terminator.
    pub properties: Vec<u64>,
    pub kernel: Arc<Kernel>,
    index: usize,
    updatable: cl_bitfield,
    dispatch: Mutex<Dispatch>,
}

object!(MutableCommand, "mutable command", CL_INVALID_MUTABLE_COMMAND_KHR);

#[derive(Clone)]
struct Dispatch {
    /// A copy of the kernel, which holds the command's own arguments.
    arguments: Arc<Kernel>,
    range: NdRange,
}

/// A change to one command.
pub struct Update<'a> {
    pub command: Arc<MutableCommand>,
    /// Which of `CL_MUTABLE_DISPATCH_*_KHR` change.
    pub fields: cl_bitfield,
    pub apply: Apply<'a>,
}

/// Sets the new arguments, and gives the new range for the old.
type Apply<'a> = Box<dyn FnOnce(&Kernel, &NdRange) -> Result<NdRange> + 'a>;

pub(super) fn asserts_groups(asserts: u64) -> Result<bool> {
    ensure!(
        asserts <= CL_MUTABLE_DISPATCH_ASSERT_NO_ADDITIONAL_WORK_GROUPS_KHR,
        CL_INVALID_VALUE,
        "{asserts:#x} asserts nothing"
    );
    Ok(asserts != 0)
}

impl MutableCommand {
    pub const UPDATABLE: cl_bitfield = CL_MUTABLE_DISPATCH_GLOBAL_OFFSET_KHR
        | CL_MUTABLE_DISPATCH_GLOBAL_SIZE_KHR
        | CL_MUTABLE_DISPATCH_LOCAL_SIZE_KHR
        | CL_MUTABLE_DISPATCH_ARGUMENTS_KHR
        | CL_MUTABLE_DISPATCH_EXEC_INFO_KHR;

    pub fn range(&self) -> NdRange {
        self.dispatch.lock().range
    }
}

impl CommandBuffer {
    /// Returns the sync point too.
    pub fn record_launch(
        self: &Arc<Self>,
        kernel: Arc<Kernel>,
        range: NdRange,
        properties: Vec<u64>,
    ) -> Result<(u32, Arc<MutableCommand>)> {
        let (mut updatable, mut asserts) = (MutableCommand::UPDATABLE, self.asserts_groups);
        for &[name, value] in property_pairs(&properties, CL_INVALID_VALUE)? {
            match u32::try_from(name) {
                Ok(CL_MUTABLE_DISPATCH_UPDATABLE_FIELDS_KHR) if value & !updatable == 0 => updatable = value,
                Ok(CL_MUTABLE_DISPATCH_ASSERTS_KHR) => asserts |= asserts_groups(value)?,
                _ => return Err(error!(CL_INVALID_VALUE, "command property {name:#x} = {value:#x} is not supported")),
            }
        }
        ensure!(!asserts || range.local.is_some(), CL_INVALID_VALUE, "a promise about groups needs a local size");
        let dispatch = Dispatch { arguments: kernel.duplicate()?, range };
        let recorded = self.bind(&dispatch, updatable)?;
        let (handle, buffer, dispatch) = (Handle::default(), Arc::downgrade(self), dispatch.into());
        self.push(recorded, |state, index| {
            let command = MutableCommand { handle, buffer, properties, kernel, index, updatable, dispatch };
            state.mutable.push_mut(Arc::new(command)).clone()
        })
    }

    /// `None` if arguments are missing that can still be given.
    fn bind(&self, Dispatch { arguments, range }: &Dispatch, updatable: cl_bitfield) -> Result<Option<Arc<Recorded>>> {
        crate::runtime::capture::leave_out_recorded(&self.queue, arguments);
        match Command::launch(CL_COMMAND_NDRANGE_KERNEL, &self.queue, arguments, range) {
            Err(error)
                if error.code == CL_INVALID_KERNEL_ARGS
                    && self.is_mutable
                    && updatable & CL_MUTABLE_DISPATCH_ARGUMENTS_KHR != 0 =>
            {
                range.header(arguments.on(&self.queue.device)?, self.queue.device.caps()).map(|_| None)
            }
            command => Recorded::of(command?).map(Some),
        }
    }

    pub fn check_updatable(&self) -> Result<()> {
        ensure!(self.state.lock().is_final, CL_INVALID_OPERATION, "the command buffer is not finalised");
        ensure!(self.is_mutable, CL_INVALID_OPERATION, "the command buffer is not mutable");
        Ok(())
    }

    /// Makes all of the changes or none. What has been enqueued runs as it was.
    pub fn update(self: &Arc<Self>, updates: Vec<Update<'_>>) -> Result<()> {
        let mut changed = BTreeMap::<_, (Arc<MutableCommand>, Dispatch)>::new();
        for Update { command, fields, apply } in updates {
            let is_ours = command.buffer.as_ptr() == Arc::as_ptr(self);
            ensure!(is_ours, CL_INVALID_MUTABLE_COMMAND_KHR, "the command is another command buffer's");
            ensure!(
                fields & !command.updatable == 0,
                CL_INVALID_OPERATION,
                "the command was recorded without leave to change that"
            );
            let (_, dispatch) = match changed.entry(command.index) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(place) => {
                    heap::check()?;
                    let old = command.dispatch.lock().clone();
                    place.insert((command, Dispatch { arguments: old.arguments.duplicate()?, ..old }))
                }
            };
            let range = apply(&dispatch.arguments, &dispatch.range)?;
            // The range's own errors come first.
            range.header(dispatch.arguments.on(&self.queue.device)?, self.queue.device.caps())?;
            ensure!(
                range.is_uniform() == dispatch.range.is_uniform(),
                CL_INVALID_OPERATION,
                "the groups' uniformity would change"
            );
            dispatch.range = range;
        }
        let captured = changed.values().map(|(command, dispatch)| self.bind(dispatch, command.updatable));
        let mut captured = captured.collect::<Result<Vec<_>>>()?;

        // The old ones are swapped out, to be dropped once the lock is let go.
        let mut state = self.state.lock();
        for ((command, dispatch), recorded) in changed.values_mut().zip(&mut captured) {
            std::mem::swap(&mut *command.dispatch.lock(), dispatch);
            std::mem::swap(&mut state.commands[command.index], recorded);
        }
        let _stale = state.replay.take_if(|_| !captured.is_empty());
        drop(state);
        Ok(())
    }
}
