//! Kernels and their arguments.

use super::cl::*;
use super::handle::{self, Handle, object};
use super::memory::Access;
use super::pointers::Owner;
use super::program::{Attachment, Entry};
use super::queue::{Resources, Use};
use super::{Device, Memory, Program, Result, Sampler};
use crate::backend::recycled::Recycled;
use crate::backend::{Address, Batch, Launch, Needs, Reach};
use crate::compiler::abi::{self, Argument, ArgumentKind};
use crate::compiler::facts::Opaque;
use crate::heap;
use parking_lot::Mutex;
use smallvec::SmallVec;
use std::ops::Range;
use std::sync::{Arc, Weak};

pub struct Kernel {
    handle: Handle,
    pub program: Arc<Program>,
    /// The code for each device that the program is built for; at least one.
    entries: Vec<(Arc<Device>, Arc<Entry>)>,
    arguments: Mutex<Arguments>,
    _attachment: Arc<Attachment>,
}

object!(Kernel, "kernel", CL_INVALID_KERNEL, program.context);

#[derive(Clone, Default)]
struct Arguments {
    /// The launch block, with the plain values in place.
    block: Vec<u64>,
    slots: Vec<Slot>,
    /// The pointers that the kernel reaches other than through its arguments, by [`Indirect`].
    indirect: [Vec<Address>; 3],
    /// Whether it may reach any host, device or shared USM allocation.
    reaches_any: [bool; 3],
    batch: Batch,
}

impl Arguments {
    /// A launch or a copy of the kernel keeps something for each indirect pointer.
    fn check_room_for_indirect(&self) -> Result<()> {
        match self.indirect.iter().map(Vec::len).sum::<usize>() {
            0 => Ok(()),
            count => Ok(heap::check_room(2 * size_of::<Use>() * count)?),
        }
    }
}

/// The lists of pointers that `clSetKernelExecInfo` replaces one by one.
#[derive(Clone, Copy)]
pub enum Indirect {
    Svm,
    Usm,
    DeviceAddresses,
}

#[derive(Clone)]
enum Slot {
    Unset,
    InBlock,
    /// A kernel does not keep its arguments alive.
    Buffer(Weak<Memory>),
    Local(usize),
    /// In the block already; what it points into is looked up at each launch.
    Pointer(Address),
}

/// What the application has given for an argument.
pub(super) enum Given {
    Bytes(Vec<u8>),
    Memory(Arc<Memory>),
    Local(usize),
    Pointer(Address),
    /// The value of its literal.
    Sampler(u32),
}

fn put(block: &mut [u64], argument: &Argument, bytes: &[u8]) {
    bytemuck::cast_slice_mut::<_, u8>(block)[argument.offset as usize..][..bytes.len()].copy_from_slice(bytes);
}

fn check_suits(memory: &Memory, Argument { name, kind, .. }: &Argument) -> Result<()> {
    let ArgumentKind::Image { shape, reads, writes } = *kind else { return memory.check_buffer() };
    ensure!(memory.image()?.shape == shape, CL_INVALID_MEM_OBJECT, "argument '{name}' needs another kind of image");
    let is_forbidden =
        !writes && memory.flags & CL_MEM_WRITE_ONLY != 0 || !reads && memory.flags & CL_MEM_READ_ONLY != 0;
    ensure!(!is_forbidden, CL_INVALID_ARG_VALUE, "the image's flags forbid what argument '{name}' is for");
    Ok(())
}

impl Kernel {
    pub fn new(program: &Arc<Program>, name: &str) -> Result<Arc<Self>> {
        let (executables, attachment) = program.attach()?;
        let found = executables.iter().filter_map(|(device, executable)| {
            Some((device.clone(), executable.kernels.iter().find(|entry| entry.info.name == name)?.clone()))
        });
        let entries: Vec<_> = found.collect();
        let (_, first) =
            entries.first().ok_or_else(|| error!(CL_INVALID_KERNEL_NAME, "there is no kernel '{name}'"))?;
        let shape = |entry: &Entry| entry.info.arguments.iter().map(|a| (a.kind, a.offset, a.size)).collect::<Vec<_>>();
        let agrees =
            entries.len() == executables.len() && entries.iter().all(|(_, entry)| shape(entry) == shape(first));
        ensure!(agrees, CL_INVALID_KERNEL_DEFINITION, "kernel '{name}' differs between the devices");

        let block = vec![0; first.info.block_bytes.div_ceil(8) as usize];
        let arguments =
            Arguments { block, slots: vec![Slot::Unset; first.info.arguments.len()], ..Arguments::default() }.into();
        Ok(Arc::new(Self {
            handle: Handle::default(),
            program: program.clone(),
            entries,
            arguments,
            _attachment: attachment,
        }))
    }

    pub fn duplicate(&self) -> Result<Arc<Self>> {
        self.arguments.lock().check_room_for_indirect()?;
        Ok(Arc::new(Self {
            handle: Handle::default(),
            program: self.program.clone(),
            entries: self.entries.clone(),
            arguments: self.arguments.lock().clone().into(),
            _attachment: self._attachment.clone(),
        }))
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
        let is_right_size = is_local || size == argument.size as usize;
        ensure!(is_right_size, CL_INVALID_ARG_SIZE, "argument {index} ('{name}') cannot have {size} bytes");

        let value = value(if is_local { 0 } else { size });
        let null = [0; 8];
        let (slot, bytes) = match (kind, value) {
            (ArgumentKind::Value, Some(bytes)) => (Slot::InBlock, bytes),
            (ArgumentKind::GlobalOrValue, Some(bytes))
                if handle::find::<Memory>(bytemuck::pod_read_unaligned(bytes)).is_err() =>
            {
                (Slot::InBlock, bytes)
            }
            (ArgumentKind::Value, None) => {
                return Err(error!(CL_INVALID_ARG_VALUE, "argument {index} ('{name}') needs a value"));
            }
            (ArgumentKind::Local { .. }, None) => (Slot::Local(size), &[][..]),
            (ArgumentKind::Local { .. }, Some(_)) => {
                return Err(error!(CL_INVALID_ARG_VALUE, "local argument {index} ('{name}') takes no value"));
            }
            (ArgumentKind::Sampler, bytes) => {
                let sampler = handle::find::<Sampler>(bytes.map_or(0, bytemuck::pod_read_unaligned))?;
                let is_ours = Arc::ptr_eq(&sampler.context, &self.program.context);
                ensure!(is_ours, CL_INVALID_SAMPLER, "the sampler for argument {index} belongs to another context");
                self.store(index, argument, Slot::InBlock, &sampler.bits().to_ne_bytes());
                return Ok(());
            }
            (ArgumentKind::Image { .. }, None) => {
                return Err(error!(CL_INVALID_ARG_VALUE, "argument {index} ('{name}') needs an image"));
            }
            (_, Some(bytes)) if bytes != null || kind.is_opaque() => {
                let memory = handle::find::<Memory>(bytemuck::pod_read_unaligned(bytes))?;
                let is_ours = Arc::ptr_eq(&memory.context, &self.program.context);
                ensure!(is_ours, CL_INVALID_MEM_OBJECT, "the buffer for argument {index} belongs to another context");
                check_suits(&memory, argument)?;
                (Slot::Buffer(Arc::downgrade(&memory)), &[][..])
            }
            _ => (Slot::InBlock, &null[..]),
        };
        self.store(index, argument, slot, bytes);
        Ok(())
    }

    fn store(&self, index: u32, argument: &Argument, slot: Slot, bytes: &[u8]) {
        let mut arguments = self.arguments.lock();
        put(&mut arguments.block, argument, bytes);
        arguments.slots[index as usize] = slot;
    }

    /// Any address will do, so long as the kernel follows only valid ones. `not_a_pointer` is the error for an
    /// argument of another kind.
    pub fn set_pointer(&self, index: u32, address: Address, not_a_pointer: cl_int) -> Result<()> {
        let argument = self.argument(index)?;
        let is_pointer =
            matches!(argument.kind, ArgumentKind::Global | ArgumentKind::Constant | ArgumentKind::GlobalOrValue);
        ensure!(is_pointer, not_a_pointer, "argument {index} ('{}') is not a global pointer", argument.name);
        self.store(index, argument, Slot::Pointer(address), &address.to_ne_bytes());
        Ok(())
    }

    pub fn set_indirect(&self, list: Indirect, pointers: Vec<Address>) {
        self.arguments.lock().indirect[list as usize] = pointers;
    }

    /// `kind` counts host, device and shared allocations from 0.
    pub fn set_reaches_any(&self, kind: usize, reaches: bool) {
        self.arguments.lock().reaches_any[kind] = reaches;
    }

    pub fn change_batch(&self, change: impl FnOnce(&mut Batch)) {
        change(&mut self.arguments.lock().batch);
    }

    pub(super) fn on(&self, device: &Arc<Device>) -> Result<&Arc<Entry>> {
        let built_for = |wanted| self.entries.iter().find(|(device, _)| device == wanted).map(|(_, entry)| entry);
        let entry = device.lineage().find_map(built_for);
        entry.ok_or_else(|| error!(CL_INVALID_PROGRAM_EXECUTABLE, "the program is not built for this device"))
    }

    /// What a launch takes with the present arguments, and on which device. `None` stands for the only one.
    pub fn needs(&self, device: Option<Arc<Device>>) -> Result<(Arc<Device>, Needs)> {
        let only = || (self.program.devices.len() == 1).then(|| self.program.devices[0].clone());
        let device = device.or_else(only).ok_or_else(|| error!(CL_INVALID_DEVICE, "the kernel has several devices"))?;
        let mut needs = self.on(&device).map_err(|error| error.with_code(CL_INVALID_DEVICE))?.function.needs();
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

    /// The present arguments, which [`Kernel::bind`] has accepted.
    pub(super) fn given(&self) -> Vec<Given> {
        let Arguments { block, slots, .. } = &*self.arguments.lock();
        let given = |(argument, slot): (&Argument, &Slot)| {
            let bytes = &bytemuck::cast_slice::<_, u8>(block)[argument.offset as usize..][..argument.size as usize];
            match slot {
                Slot::Buffer(memory) => memory.upgrade().map_or(Given::Pointer(0), Given::Memory),
                &Slot::Local(size) => Given::Local(size),
                &Slot::Pointer(address) => Given::Pointer(address),
                _ if argument.kind == ArgumentKind::Sampler => {
                    Given::Sampler(bytemuck::pod_read_unaligned(&bytes[..4]))
                }
                Slot::InBlock | Slot::Unset => Given::Bytes(bytes.to_vec()),
            }
        };
        self.info().arguments.iter().zip(slots).map(given).collect()
    }

    /// A launch with the present arguments and an empty header, and what it uses.
    pub(super) fn bind(&self, entry: &Entry, device: &Arc<Device>) -> Result<(Launch, Resources)> {
        // Declared before the lock is taken, so that no buffer is dropped under it.
        let mut resources = Resources::default();
        let arguments = self.arguments.lock();
        let mut block = Recycled::from(&arguments.block[..]);
        let mut allocations = SmallVec::<[_; 16]>::new();
        let mut opaque = Opaque::default();
        let mut next_opaque = opaque.iter_mut();
        let mut note_opaque = |bits| next_opaque.next().map(|place| *place = bits);
        for (index, (argument, slot)) in self.info().arguments.iter().zip(&arguments.slots).enumerate() {
            let missing = |why| error!(CL_INVALID_KERNEL_ARGS, "argument {index} ('{}') {why}", argument.name);
            match slot {
                Slot::Unset => return Err(missing("is not set")),
                Slot::Buffer(memory) => {
                    let memory = memory.upgrade().ok_or_else(|| missing("was released"))?;
                    let access = match argument.kind {
                        ArgumentKind::Constant | ArgumentKind::Image { writes: false, .. } => Access::Read,
                        _ => memory.kernel_access(),
                    };
                    let memory = &resources.uses.push_mut(Use::whole(memory, access)).memory;
                    let address = memory.address(Some(device))?;
                    allocations.push(address..address + memory.size as u64);
                    memory.image.as_ref().and_then(|image| note_opaque(image.format_bits()));
                    let address =
                        memory.image.as_ref().map_or(Ok(address), |image| image.descriptor(device, address))?;
                    put(&mut block, argument, &address.to_ne_bytes());
                }
                // Memory that we know nothing of may be anywhere.
                Slot::Pointer(address) => {
                    allocations.push(self.reach(*address, &mut resources).unwrap_or(0..Address::MAX))
                }
                Slot::InBlock if argument.kind == ArgumentKind::Sampler => {
                    _ = note_opaque(block[argument.offset as usize / 8] as u32)
                }
                Slot::InBlock | Slot::Local(_) => {}
            }
        }
        arguments.check_room_for_indirect()?;
        arguments.indirect.iter().flatten().for_each(|&address| _ = self.reach(address, &mut resources));
        if arguments.reaches_any.contains(&true) {
            resources.others.push(self.program.context.begin_indirect_access());
        }
        let local =
            self.lay_out_local(&arguments.slots, |argument, at| put(&mut block, argument, &(at as u32).to_ne_bytes()));
        let (needed, limit) =
            (entry.function.needs().local_bytes.saturating_add(local as u64), device.caps().local_bytes);
        ensure!(needed <= limit, CL_OUT_OF_RESOURCES, "the kernel needs {needed} bytes of local memory, of {limit}");
        let (function, reach) = (entry.function.clone(), Reach::of(&mut allocations));
        Ok((Launch { function, block, local_bytes: local as u32, batch: arguments.batch, reach, opaque }, resources))
    }

    /// Notes that a launch uses whatever allocation holds `address`, and returns where that lies.
    fn reach(&self, address: Address, resources: &mut Resources) -> Option<Range<Address>> {
        let allocation = self.program.context.find_pointer(address)?;
        let extent = allocation.base..allocation.base + allocation.size as u64;
        match &allocation.owner {
            Owner::Buffer(buffer) => {
                resources
                    .uses
                    .extend(buffer.upgrade().map(|buffer| Use::whole(buffer.clone(), buffer.kernel_access())));
            }
            Owner::Itself(_) => resources.others.push(allocation),
        }
        Some(extent)
    }
}
