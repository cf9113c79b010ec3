//! Kernels and their arguments.

use super::cl::*;
use super::handle::{self, Handle, object};
use super::memory::Access;
use super::program::{Attachment, Entry};
use super::queue::Use;
use super::{Device, Memory, Program, Result};
use crate::backend::{Launch, Needs};
use crate::compiler::abi::{self, Argument, ArgumentKind};
use parking_lot::Mutex;
use smallvec::SmallVec;
use std::sync::{Arc, Weak};

pub struct Kernel {
    handle: Handle,
    pub program: Arc<Program>,
    /// The code for each device that the program is built for; at least one.
    entries: Vec<(Arc<Device>, Arc<Entry>)>,
    arguments: Mutex<Arguments>,
    _attachment: Arc<Attachment>,
}

object!(Kernel, "kernel", CL_INVALID_KERNEL);

#[derive(Clone)]
struct Arguments {
    /// The launch block, with the plain values in place.
    block: Vec<u64>,
    slots: Vec<Slot>,
}

#[derive(Clone)]
enum Slot {
    Unset,
    InBlock,
    /// A kernel does not keep its arguments alive.
    Buffer(Weak<Memory>),
    Local(usize),
}

fn put(block: &mut [u64], argument: &Argument, bytes: &[u8]) {
    bytemuck::cast_slice_mut::<_, u8>(block)[argument.offset as usize..][..bytes.len()].copy_from_slice(bytes);
}

impl Kernel {
    pub fn new(program: &Arc<Program>, name: &str) -> Result<Arc<Self>> {
        let (executables, attachment) = program.attach()?;
        let found = executables.iter().filter_map(|(device, entries)| {
            Some((device.clone(), entries.iter().find(|entry| entry.info.name == name)?.clone()))
        });
        let entries: Vec<_> = found.collect();
        let (_, first) =
            entries.first().ok_or_else(|| error!(CL_INVALID_KERNEL_NAME, "there is no kernel '{name}'"))?;
        let shape = |entry: &Entry| entry.info.arguments.iter().map(|a| (a.kind, a.offset, a.size)).collect::<Vec<_>>();
        let agrees =
            entries.len() == executables.len() && entries.iter().all(|(_, entry)| shape(entry) == shape(first));
        ensure!(agrees, CL_INVALID_KERNEL_DEFINITION, "kernel '{name}' differs between the devices");

        let block = vec![0; first.info.block_bytes.div_ceil(8) as usize];
        let arguments = Arguments { block, slots: vec![Slot::Unset; first.info.arguments.len()] }.into();
        Ok(Arc::new(Self {
            handle: Handle::default(),
            program: program.clone(),
            entries,
            arguments,
            _attachment: attachment,
        }))
    }

    pub fn duplicate(&self) -> Arc<Self> {
        Arc::new(Self {
            handle: Handle::default(),
            program: self.program.clone(),
            entries: self.entries.clone(),
            arguments: self.arguments.lock().clone().into(),
            _attachment: self._attachment.clone(),
        })
    }

    /// What all devices agree on: the name, the arguments and the attributes.
    pub fn info(&self) -> &abi::Kernel {
        &self.entries[0].1.info
    }

    pub fn argument(&self, index: u32) -> Result<&Argument> {
        let abi::Kernel { name, arguments, .. } = self.info();
        let count = arguments.len();
        arguments
            .get(index as usize)
            .ok_or_else(|| error!(CL_INVALID_ARG_INDEX, "'{name}' has {count} arguments, so no {index}"))
    }

    /// `value` reads as many bytes as it is asked for, or gives `None` for a null pointer.
    pub fn set_argument<'a>(
        &self,
        index: u32,
        size: usize,
        value: impl FnOnce(usize) -> Option<&'a [u8]>,
    ) -> Result<()> {
        let argument @ Argument { name, kind, .. } = self.argument(index)?;
        let is_local = matches!(kind, ArgumentKind::Local { .. });
        let is_right_size = if is_local { size > 0 } else { size == argument.size as usize };
        ensure!(is_right_size, CL_INVALID_ARG_SIZE, "argument {index} ('{name}') cannot have {size} bytes");

        let value = value(if is_local { 0 } else { size });
        let null = [0; 8];
        let (slot, bytes) = match (kind, value) {
            (ArgumentKind::Value, Some(bytes)) => (Slot::InBlock, bytes),
            (ArgumentKind::Value, None) => {
                return Err(error!(CL_INVALID_ARG_VALUE, "argument {index} ('{name}') needs a value"));
            }
            (ArgumentKind::Local { .. }, None) => (Slot::Local(size), &[][..]),
            (ArgumentKind::Local { .. }, Some(_)) => {
                return Err(error!(CL_INVALID_ARG_VALUE, "local argument {index} ('{name}') takes no value"));
            }
            (_, Some(bytes)) if bytes != null => {
                let memory = handle::find::<Memory>(bytemuck::pod_read_unaligned(bytes))?;
                let is_ours = Arc::ptr_eq(&memory.context, &self.program.context);
                ensure!(is_ours, CL_INVALID_MEM_OBJECT, "the buffer for argument {index} belongs to another context");
                (Slot::Buffer(Arc::downgrade(&memory)), &[][..])
            }
            _ => (Slot::InBlock, &null[..]),
        };
        let mut arguments = self.arguments.lock();
        put(&mut arguments.block, argument, bytes);
        arguments.slots[index as usize] = slot;
        Ok(())
    }

    pub(super) fn on(&self, device: &Arc<Device>) -> Result<&Arc<Entry>> {
        let entry = self.entries.iter().find(|(built_for, _)| built_for == device).map(|(_, entry)| entry);
        entry.ok_or_else(|| error!(CL_INVALID_PROGRAM_EXECUTABLE, "the program is not built for this device"))
    }

    /// What a launch takes with the present arguments, and on which device. `None` stands for the only one.
    pub fn needs(&self, device: Option<Arc<Device>>) -> Result<(Arc<Device>, Needs)> {
        let only = || (self.program.devices.len() == 1).then(|| self.program.devices[0].clone());
        let device = device.or_else(only).ok_or_else(|| error!(CL_INVALID_DEVICE, "the kernel has several devices"))?;
        let mut needs = self.on(&device).map_err(|error| error!(CL_INVALID_DEVICE, "{}", error.why))?.function.needs();
        let local = self.lay_out_local(&self.arguments.lock().slots, |_, _| ());
        needs.local_bytes = needs.local_bytes.saturating_add(local as u64);
        Ok((device, needs))
    }

    /// Tells `place` the offset of each `local` argument, and returns the size of them all.
    fn lay_out_local(&self, slots: &[Slot], mut place: impl FnMut(&Argument, usize)) -> usize {
        let mut end = 0usize;
        for (argument, slot) in self.info().arguments.iter().zip(slots) {
            if let (ArgumentKind::Local { alignment }, &Slot::Local(size)) = (argument.kind, slot) {
                // Kernels cast byte arrays to wider types.
                let alignment = size.min(16).next_power_of_two().max(alignment as usize);
                let start = end.checked_next_multiple_of(alignment).unwrap_or(usize::MAX);
                place(argument, start);
                end = start.saturating_add(size);
            }
        }
        end
    }

    /// A launch with the present arguments and an empty header, and the buffers that it uses.
    pub(super) fn capture(&self, entry: &Entry, device: &Arc<Device>) -> Result<(Launch, SmallVec<[Use; 3]>)> {
        // Declared before the lock is taken, so that no buffer is dropped under it.
        let mut uses = SmallVec::<[Use; 3]>::new();
        let arguments = self.arguments.lock();
        let mut block = SmallVec::from_slice(&arguments.block);
        for (index, (argument, slot)) in self.info().arguments.iter().zip(&arguments.slots).enumerate() {
            let missing = |why| error!(CL_INVALID_KERNEL_ARGS, "argument {index} ('{}') {why}", argument.name);
            match slot {
                Slot::Unset => return Err(missing("is not set")),
                Slot::Buffer(memory) => {
                    let memory = memory.upgrade().ok_or_else(|| missing("was released"))?;
                    let is_read_only = argument.kind == ArgumentKind::Constant || memory.flags & CL_MEM_READ_ONLY != 0;
                    uses.push(Use::new(
                        &memory,
                        0..memory.size,
                        if is_read_only { Access::Read } else { Access::Modify },
                    ));
                    put(&mut block, argument, &memory.address(Some(device))?.to_ne_bytes());
                }
                Slot::InBlock | Slot::Local(_) => {}
            }
        }
        let local =
            self.lay_out_local(&arguments.slots, |argument, at| put(&mut block, argument, &(at as u32).to_ne_bytes()));
        let (needed, limit) =
            (entry.function.needs().local_bytes.saturating_add(local as u64), device.caps().local_bytes);
        ensure!(needed <= limit, CL_OUT_OF_RESOURCES, "the kernel needs {needed} bytes of local memory, of {limit}");
        Ok((Launch { function: entry.function.clone(), block, local_bytes: local as u32 }, uses))
    }
}
