//! Reading, writing, copying, filling and migrating buffers and images.

use super::Rectangle;
use crate::backend::{Address, Fill, Op, Pitched, Transfer};
use crate::runtime::cl::*;
use crate::runtime::memory::Access;
use crate::runtime::pointers::Allocation;
use crate::runtime::queue::{Place, Use, Work};
use crate::runtime::transfer::End;
use crate::runtime::{Command, HostPointer, Memory, Queue, Result};
use std::sync::Arc;

/// Bytes that lie within a buffer or an image.
pub struct Span {
    pub(super) memory: Arc<Memory>,
    pub(super) shape: Rectangle,
}

impl Span {
    pub fn new(queue: &Queue, memory: Arc<Memory>, shape: Rectangle) -> Result<Self> {
        queue.context.check_same(&memory.context, "buffer")?;
        Self::of_any_context(memory, shape)
    }

    pub fn of_any_context(memory: Arc<Memory>, shape: Rectangle) -> Result<Self> {
        memory.check_buffer()?;
        memory.range(shape.start, shape.end - shape.start)?;
        Ok(Self { memory, shape })
    }

    pub fn of_image(queue: &Queue, memory: &Arc<Memory>, origin: [usize; 3], region: [usize; 3]) -> Result<Self> {
        let image = memory.image()?;
        queue.context.check_same(&memory.context, "image")?;
        ensure!(!image.format.has_stencil(), CL_INVALID_OPERATION, "only kernels can use an image with a stencil");
        Ok(Self { shape: image.rectangle(origin, region)?, memory: memory.clone() })
    }

    pub(super) fn range(&self) -> std::ops::Range<usize> {
        self.shape.start..self.shape.end
    }

    pub(super) fn read(&self) -> Use {
        Use::new(&self.memory, self.range(), Access::Read)
    }

    pub(super) fn written(&self) -> Use {
        Use::new(&self.memory, self.range(), if self.shape.is_solid() { Access::Overwrite } else { Access::Modify })
    }

    pub(super) fn on_device(&self, queue: &Queue) -> Result<Pitched> {
        Ok(pitched(&self.memory.end(Some(&queue.device))?, &self.shape))
    }

    fn check_apart_from(&self, other: &Self) -> Result<()> {
        let (mine, theirs) = (&self.memory, &other.memory);
        let overlaps = mine.shares_storage(theirs) && self.shape.overlaps(mine.origin, &other.shape, theirs.origin);
        ensure!(!overlaps, CL_MEM_COPY_OVERLAP, "the source and the destination overlap");
        Ok(())
    }
}

/// The application's side of a transfer. It may be SVM or USM.
pub struct Side(pub Option<HostPointer>, pub Rectangle);

impl Side {
    fn locate(&self, queue: &Queue) -> Result<(Pitched, Option<Arc<Allocation>>)> {
        let (end, allocation) =
            queue.context.locate(Some(&queue.device), self.0.map_or(0, HostPointer::address), self.1.end)?;
        ensure!(end.is_reached_by(&queue.device), CL_INVALID_VALUE, "the pointer is into another device's memory");
        Ok((pitched(&end, &self.1), allocation))
    }
}

pub(super) fn pitched(base: &End, shape: &Rectangle) -> Pitched {
    let (address, on_host) = (base.address + shape.start as Address, base.gpu.is_none());
    Pitched { address, row_pitch: shape.row_pitch, slice_pitch: shape.slice_pitch, on_host }
}

/// A transfer of no bytes still takes its place in the queue.
pub(super) fn transfer(to: Pitched, from: Pitched, extent: [usize; 3]) -> Work {
    let moves_nothing = extent[0] == 0
        || (to.address == from.address
            && (extent[1..] == [1, 1] || [to.row_pitch, to.slice_pitch] == [from.row_pitch, from.slice_pitch]));
    Work::Device(if moves_nothing { Op::Nothing } else { Op::Copy(Transfer { to, from, extent }) })
}

/// A copy between any two memories: in the queue's stream if its device reaches both.
pub(super) fn copy_anywhere(queue: &Queue, to: End, from: End, bytes: usize) -> Work {
    if to.is_reached_by(&queue.device) && from.is_reached_by(&queue.device) {
        return transfer(to.linear(), from.linear(), [bytes, 1, 1]);
    }
    Work::Relay(to, from, bytes)
}

pub(super) fn fill(to: Pitched, bytes: usize, pattern: &[u8]) -> Work {
    Work::Device(if bytes == 0 {
        Op::Nothing
    } else {
        Op::Fill(Fill { to, extent: [bytes, 1, 1], pattern: pattern.into() })
    })
}

pub(super) fn check_migration(flags: cl_mem_migration_flags) -> Result<()> {
    let known = CL_MIGRATE_MEM_OBJECT_HOST | CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED;
    ensure!(flags & !known == 0, CL_INVALID_VALUE, "{flags:#x} are not migration flags");
    Ok(())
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
        let (to, allocation) = to.locate(queue)?;
        from.memory.check_host_access(true, false)?;
        Ok(Self::new(kind, transfer(to, from.on_device(queue)?, from.shape.extent))
            .using([from.read()])
            .keeping_all(allocation))
    }

    pub fn write(kind: cl_command_type, queue: &Queue, to: Span, from: Side) -> Result<Self> {
        let (from, allocation) = from.locate(queue)?;
        to.memory.check_host_access(false, true)?;
        Ok(Self::new(kind, transfer(to.on_device(queue)?, from, to.shape.extent))
            .using([to.written()])
            .keeping_all(allocation))
    }

    pub fn copy(kind: cl_command_type, queue: &Queue, from: Span, to: Span) -> Result<Self> {
        let (a, b) = (&from.shape, &to.shape);
        let is_askew =
            Arc::ptr_eq(&from.memory, &to.memory) && a.row_pitch != b.row_pitch && a.slice_pitch != b.slice_pitch;
        ensure!(!is_askew, CL_INVALID_VALUE, "a copy within one buffer has two different layouts");
        from.check_apart_from(&to)?;
        let work = transfer(to.on_device(queue)?, from.on_device(queue)?, a.extent);
        Ok(Self::new(kind, work).using([from.read(), to.written()]))
    }

    /// cl_amd_copy_buffer_p2p.
    pub fn copy_between_contexts(queue: &Queue, from: Span, to: Span) -> Result<Self> {
        let is_ours = |span: &Span| Arc::ptr_eq(&span.memory.context, &queue.context);
        ensure!(is_ours(&from) || is_ours(&to), CL_INVALID_CONTEXT, "neither buffer belongs to the queue's context");
        ensure!(!from.range().is_empty(), CL_INVALID_VALUE, "the size to copy is 0");
        [&from, &to].into_iter().try_for_each(|span| span.memory.context.check_not_reset())?;
        from.check_apart_from(&to)?;
        let mut uses = [from.read(), to.written()];
        for (used, span) in uses.iter_mut().zip([&from, &to]) {
            if let Some(device) = span.memory.usual_device().filter(|_| !is_ours(span)) {
                used.place = Place::Device(device.clone());
            }
        }
        let [source, target] =
            uses.each_ref().map(|used| used.memory.end(used.place(&queue.device)).map(|end| end.at(used.range.start)));
        let mut command =
            Self::new(CL_COMMAND_COPY_BUFFER, copy_anywhere(queue, target?, source?, from.range().len())).using(uses);
        command.spans_contexts = true;
        Ok(command)
    }

    pub fn fill(queue: &Queue, to: Span, pattern: &[u8]) -> Result<Self> {
        check_pattern(pattern, to.shape.start, to.range().len())?;
        let work = fill(to.on_device(queue)?, to.range().len(), pattern);
        Ok(Self::new(CL_COMMAND_FILL_BUFFER, work).using([to.written()]))
    }

    /// `colour` has [`Format::colour_words`](crate::runtime::Format::colour_words).
    pub fn fill_image(queue: &Queue, span: Span, colour: &[u32]) -> Result<Self> {
        let (to, pattern) = (span.on_device(queue)?, span.memory.image()?.format.pixel(colour));
        let extent = if span.shape.is_solid() { [span.range().len(), 1, 1] } else { span.shape.extent };
        Ok(Self::new(CL_COMMAND_FILL_IMAGE, Work::Device(Op::Fill(Fill { to, extent, pattern })))
            .using([span.written()]))
    }

    pub fn migrate(queue: &Queue, buffers: &[Arc<Memory>], flags: cl_mem_migration_flags) -> Result<Self> {
        check_migration(flags)?;
        let access =
            if flags & CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED == 0 { Access::Read } else { Access::Overwrite };
        let bytes = buffers.iter().fold(0usize, |bytes, memory| bytes.saturating_add(memory.size));
        let mut command = Self::empty(CL_COMMAND_MIGRATE_MEM_OBJECTS).transferring(bytes);
        command.resources.uses.try_reserve(buffers.len())?;
        for memory in buffers {
            queue.context.check_same(&memory.context, "buffer")?;
            let place = if flags & CL_MIGRATE_MEM_OBJECT_HOST != 0 { Place::Host } else { Place::QueueDevice };
            let used = Use { place, ..Use::whole(memory.clone(), access) };
            memory.address(used.place(&queue.device))?;
            command = command.using([used]);
        }
        Ok(command)
    }
}
