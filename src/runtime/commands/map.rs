//! Mapping and unmapping. A mapping is a part of the host's copy, so on the CPU nothing is copied.

use super::buffer::{pitched, transfer};
use super::{Rectangle, Span};
use crate::backend::{Address, Pitched};
use crate::runtime::cl::*;
use crate::runtime::memory::Mapping;
use crate::runtime::queue::Work;
use crate::runtime::{Command, Event, Memory, Queue, Result, Submission};
use std::sync::Arc;
use std::sync::atomic::{Ordering::SeqCst, fence};

type Enqueued = Result<Option<Arc<Event>>>;

/// Checks the flags and the size. No flags mean reading and writing.
fn mapping(address: Address, shape: Rectangle, flags: cl_map_flags) -> Result<Mapping> {
    let size = shape.end - shape.start;
    let is_valid = flags & !(CL_MAP_READ | CL_MAP_WRITE) == 0 || flags == CL_MAP_WRITE_INVALIDATE_REGION;
    ensure!(is_valid, CL_INVALID_VALUE, "the map flags {flags:#x} are not valid");
    ensure!(size > 0, CL_INVALID_VALUE, "the size to map is 0");
    Ok(Mapping { address, size, shape, is_written: flags != CL_MAP_READ })
}

/// Makes what the host has written to a mapping the device's.
fn write_back(device: Pitched, mapped: Pitched, extent @ [width, rows, slices]: [usize; 3]) -> Work {
    if mapped.on_host || width == 0 {
        return transfer(device, mapped, extent);
    }
    // The host has written to the GPU's own memory. The writes may still be in this core, on the bus, or in a buffer of
    // the GPU. A read of the last write comes behind all of them.
    fence(SeqCst);
    let last = mapped.row(rows - 1, slices - 1) + width as Address - 1;
    Work::Host(Box::new(move || {
        // SAFETY: the byte is mapped for writing until this command has run.
        unsafe {
            let last = last as *mut u8;
            last.write_volatile(last.read_volatile());
            fence(SeqCst);
            last.read_volatile();
        }
        Ok(())
    }))
}

impl Queue {
    pub fn map(
        self: &Arc<Self>,
        span: Span,
        flags: cl_map_flags,
        how: Submission,
    ) -> Result<(Address, Option<Arc<Event>>)> {
        let (memory, range) = (&span.memory, span.range());
        ensure!(!memory.is_window(), CL_INVALID_OPERATION, "a window on bus-addressable memory cannot be mapped");
        let mapping = mapping(memory.address(None)? + range.start as Address, span.shape, flags)?;
        memory.check_host_access(flags & CL_MAP_READ != 0, flags & !CL_MAP_READ != 0)?;
        let (host, device) = (pitched(&memory.mapped_end()?, &span.shape), span.on_device(self)?);
        let kind = if memory.image.is_some() { CL_COMMAND_MAP_IMAGE } else { CL_COMMAND_MAP_BUFFER };
        let command = match flags {
            CL_MAP_WRITE_INVALIDATE_REGION => Command::empty(kind).keeping(memory.clone()),
            _ => Command::new(kind, transfer(host, device, span.shape.extent)).using([span.read()]),
        };
        let event = self.enqueue(command.transferring(span.shape.extent.iter().product()), how)?;
        memory.mappings.add(mapping);
        Ok((mapping.address, event))
    }

    pub fn unmap(self: &Arc<Self>, memory: &Arc<Memory>, address: Address, how: Submission) -> Enqueued {
        self.context.check_same(&memory.context, "buffer")?;
        memory.mappings.end(address, |Mapping { shape, is_written, .. }| {
            let (kind, span) = (CL_COMMAND_UNMAP_MEM_OBJECT, Span { memory: memory.clone(), shape });
            if !is_written || memory.is_immutable {
                return self.enqueue(Command::empty(kind).keeping(memory.clone()), how);
            }
            let work = write_back(span.on_device(self)?, pitched(&memory.mapped_end()?, &shape), shape.extent);
            self.enqueue(
                Command::new(kind, work).transferring(shape.extent.iter().product()).using([span.written()]),
                how,
            )
        })
    }

    /// Only memory of a GPU needs mapping. For any other pointer this and the unmap merely order commands.
    pub fn map_svm(self: &Arc<Self>, address: Address, size: usize, flags: cl_map_flags, how: Submission) -> Enqueued {
        let (mapping, (_, allocation)) =
            (mapping(address, Rectangle::linear(0, size)?, flags)?, self.context.locate(None, address, size)?);
        let Some(backing) = allocation.as_ref().and_then(|found| found.gpu_backing()) else {
            return self.enqueue(Command::empty(CL_COMMAND_SVM_MAP), how);
        };
        let fetched = if flags == CL_MAP_WRITE_INVALIDATE_REGION { 0 } else { size };
        let work =
            transfer(backing.host_side(address)?.linear(), backing.device_side(address).linear(), [fetched, 1, 1]);
        let command = Command::new(CL_COMMAND_SVM_MAP, work).transferring(fetched);
        self.enqueue(command.keeping(backing.clone()), how).inspect(|_| backing.mappings.add(mapping))
    }

    pub fn unmap_svm(self: &Arc<Self>, address: Address, how: Submission) -> Enqueued {
        let (_, allocation) = self.context.locate(None, address, 0)?;
        let Some(backing) = allocation.as_ref().and_then(|found| found.gpu_backing()) else {
            return self.enqueue(Command::empty(CL_COMMAND_SVM_UNMAP), how);
        };
        backing.mappings.end(address, |Mapping { size, is_written, .. }| {
            let (device, host, size) =
                (backing.device_side(address), backing.host_side(address)?, if is_written { size } else { 0 });
            let work = write_back(device.linear(), host.linear(), [size, 1, 1]);
            self.enqueue(Command::new(CL_COMMAND_SVM_UNMAP, work).transferring(size).keeping(backing.clone()), how)
        })
    }
}
