//! Reading, writing, copying, filling and migrating buffers.

use super::Rectangle;
use crate::backend::{Address, Op, Pitched, Transfer};
use crate::runtime::cl::*;
use crate::runtime::memory::Access;
use crate::runtime::queue::{Use, Work};
use crate::runtime::{Command, HostPointer, Memory, Queue, Result};
use std::sync::Arc;

/// Bytes that lie within a buffer of a queue's context.
pub struct Span {
    pub(super) memory: Arc<Memory>,
    shape: Rectangle,
}

impl Span {
    pub fn new(queue: &Queue, memory: Arc<Memory>, shape: Rectangle) -> Result<Self> {
        queue.context.check_same(&memory.context, "buffer")?;
        memory.range(shape.start, shape.end - shape.start)?;
        Ok(Self { memory, shape })
    }

    pub(super) fn range(&self) -> std::ops::Range<usize> {
        self.shape.start..self.shape.end
    }

    fn read(&self) -> Use {
        Use::new(&self.memory, self.range(), Access::Read)
    }

    fn written(&self) -> Use {
        Use::new(&self.memory, self.range(), if self.shape.is_solid() { Access::Overwrite } else { Access::Modify })
    }

    fn on_device(&self, queue: &Queue) -> Result<Pitched> {
        Ok(pitched(self.memory.address(Some(&queue.device))?, &self.shape, queue.device.is_cpu()))
    }
}

/// The application's side of a transfer.
pub struct Side(pub Option<HostPointer>, pub Rectangle);

impl Side {
    fn pitched(&self) -> Result<Pitched> {
        let pointer = self.0.ok_or_else(|| error!(CL_INVALID_VALUE, "the host pointer is null"))?;
        let fits = pointer.address().checked_add(self.1.end as Address).is_some();
        ensure!(fits, CL_INVALID_VALUE, "the host region overflows the address space");
        Ok(pitched(pointer.address(), &self.1, true))
    }
}

fn pitched(base: Address, shape: &Rectangle, on_host: bool) -> Pitched {
    Pitched {
        address: base + shape.start as Address,
        row_pitch: shape.row_pitch,
        slice_pitch: shape.slice_pitch,
        on_host,
    }
}

/// A transfer of no bytes still takes its place in the queue.
pub(super) fn transfer(to: Pitched, from: Pitched, extent: [usize; 3]) -> Work {
    let moves_nothing = extent[0] == 0 || (to.address == from.address && extent[1..] == [1, 1]);
    Work::Device(if moves_nothing { Op::Nothing } else { Op::Copy(Transfer { to, from, extent }) })
}

pub(super) fn fill(to: Address, bytes: usize, pattern: &[u8]) -> Work {
    Work::Device(if bytes == 0 { Op::Nothing } else { Op::Fill { to, bytes, pattern: pattern.into() } })
}

/// Checks a fill pattern's size, and that it divides the fill's `start` and `size`.
pub(super) fn check_pattern(pattern: &[u8], start: usize, size: usize) -> Result<()> {
    let length = pattern.len();
    ensure!(length.is_power_of_two() && length <= 128, CL_INVALID_VALUE, "a pattern cannot have {length} bytes");
    ensure!((start | size).is_multiple_of(length), CL_INVALID_VALUE, "the range is not made of whole patterns");
    Ok(())
}

impl Command {
    pub fn read(kind: cl_command_type, queue: &Queue, from: Span, to: Side) -> Result<Self> {
        let to = to.pitched()?;
        from.memory.check_host_access(true, false)?;
        Ok(Self::new(kind, transfer(to, from.on_device(queue)?, from.shape.extent)).using([from.read()]))
    }

    pub fn write(kind: cl_command_type, queue: &Queue, to: Span, from: Side) -> Result<Self> {
        let from = from.pitched()?;
        to.memory.check_host_access(false, true)?;
        Ok(Self::new(kind, transfer(to.on_device(queue)?, from, to.shape.extent)).using([to.written()]))
    }

    pub fn copy(kind: cl_command_type, queue: &Queue, from: Span, to: Span) -> Result<Self> {
        let (a, b) = (&from.shape, &to.shape);
        let is_askew =
            Arc::ptr_eq(&from.memory, &to.memory) && a.row_pitch != b.row_pitch && a.slice_pitch != b.slice_pitch;
        ensure!(!is_askew, CL_INVALID_VALUE, "a copy within one buffer has two different layouts");
        let overlaps = from.memory.shares_storage(&to.memory) && a.overlaps(from.memory.origin, b, to.memory.origin);
        ensure!(!overlaps, CL_MEM_COPY_OVERLAP, "the source and the destination overlap");
        let work = transfer(to.on_device(queue)?, from.on_device(queue)?, a.extent);
        Ok(Self::new(kind, work).using([from.read(), to.written()]))
    }

    pub fn fill(queue: &Queue, to: Span, pattern: &[u8]) -> Result<Self> {
        check_pattern(pattern, to.shape.start, to.range().len())?;
        let work = fill(to.on_device(queue)?.address, to.range().len(), pattern);
        Ok(Self::new(CL_COMMAND_FILL_BUFFER, work).using([to.written()]))
    }

    pub fn migrate(queue: &Queue, buffers: &[Arc<Memory>], flags: cl_mem_migration_flags) -> Result<Self> {
        let known = CL_MIGRATE_MEM_OBJECT_HOST | CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED;
        ensure!(flags & !known == 0, CL_INVALID_VALUE, "{flags:#x} are not migration flags");
        let access =
            if flags & CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED == 0 { Access::Read } else { Access::Overwrite };
        let mut command = Self::new(CL_COMMAND_MIGRATE_MEM_OBJECTS, Work::Device(Op::Nothing));
        for memory in buffers {
            queue.context.check_same(&memory.context, "buffer")?;
            let used =
                Use { on_host: flags & CL_MIGRATE_MEM_OBJECT_HOST != 0, ..Use::new(memory, 0..memory.size, access) };
            memory.address(used.place(&queue.device))?;
            command = command.using([used]);
        }
        Ok(command)
    }
}
