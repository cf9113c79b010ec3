//! Mapping and unmapping. A mapping is a part of the host's copy, so on the CPU nothing is copied.

use super::Span;
use super::buffer::transfer;
use crate::backend::Address;
use crate::runtime::cl::*;
use crate::runtime::memory::{Access, Mapping};
use crate::runtime::queue::Use;
use crate::runtime::transfer::End;
use crate::runtime::{Command, Event, Memory, Queue, Result, Submission};
use std::sync::Arc;

type Enqueued = Result<Option<Arc<Event>>>;

/// Checks the flags and the size. No flags mean reading and writing.
fn mapping(address: Address, size: usize, flags: cl_map_flags) -> Result<Mapping> {
    let is_valid = flags & !(CL_MAP_READ | CL_MAP_WRITE) == 0 || flags == CL_MAP_WRITE_INVALIDATE_REGION;
    ensure!(is_valid, CL_INVALID_VALUE, "the map flags {flags:#x} are not valid");
    ensure!(size > 0, CL_INVALID_VALUE, "the size to map is 0");
    Ok(Mapping { address, size, is_written: flags != CL_MAP_READ })
}

fn copy(kind: cl_command_type, to: &End, from: &End, size: usize) -> Command {
    Command::new(kind, transfer(to.linear(), from.linear(), [size, 1, 1]))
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
        let mapping = mapping(memory.address(None)? + range.start as Address, range.len(), flags)?;
        memory.check_host_access(flags & CL_MAP_READ != 0, flags & !CL_MAP_READ != 0)?;
        let (host, device) = (memory.mapped_end()?.at(range.start), memory.end(Some(&self.device))?.at(range.start));
        let command = match flags {
            CL_MAP_WRITE_INVALIDATE_REGION => Command::empty(CL_COMMAND_MAP_BUFFER).keeping(memory.clone()),
            _ => copy(CL_COMMAND_MAP_BUFFER, &host, &device, range.len()).using([span.read()]),
        };
        let event = self.enqueue(command, how)?;
        memory.mappings.add(mapping);
        Ok((mapping.address, event))
    }

    pub fn unmap(self: &Arc<Self>, memory: &Arc<Memory>, address: Address, how: Submission) -> Enqueued {
        self.context.check_same(&memory.context, "buffer")?;
        memory.mappings.end(address, |Mapping { size, is_written, .. }| {
            let (kind, start) = (CL_COMMAND_UNMAP_MEM_OBJECT, (address - memory.address(None)?) as usize);
            if !is_written {
                return self.enqueue(Command::empty(kind).keeping(memory.clone()), how);
            }
            let (host, device) = (memory.mapped_end()?.at(start), memory.end(Some(&self.device))?.at(start));
            self.enqueue(
                copy(kind, &device, &host, size).using([Use::new(memory, start..start + size, Access::Overwrite)]),
                how,
            )
        })
    }

    /// Only memory of a GPU needs mapping. For any other pointer this and the unmap merely order commands.
    pub fn map_svm(self: &Arc<Self>, address: Address, size: usize, flags: cl_map_flags, how: Submission) -> Enqueued {
        let (mapping, (_, allocation)) = (mapping(address, size, flags)?, self.context.locate(address, size)?);
        let Some(backing) =
            allocation.as_ref().and_then(|found| found.backing()).filter(|backing| backing.gpu.is_some())
        else {
            return self.enqueue(Command::empty(CL_COMMAND_SVM_MAP), how);
        };
        let fetched = if flags == CL_MAP_WRITE_INVALIDATE_REGION { 0 } else { size };
        let command = copy(CL_COMMAND_SVM_MAP, &backing.host_side(address)?, &backing.device_side(address), fetched);
        self.enqueue(command.keeping(backing.clone()), how).inspect(|_| backing.mappings.add(mapping))
    }

    pub fn unmap_svm(self: &Arc<Self>, address: Address, how: Submission) -> Enqueued {
        let (_, allocation) = self.context.locate(address, 0)?;
        let Some(backing) =
            allocation.as_ref().and_then(|found| found.backing()).filter(|backing| backing.gpu.is_some())
        else {
            return self.enqueue(Command::empty(CL_COMMAND_SVM_UNMAP), how);
        };
        backing.mappings.end(address, |Mapping { size, is_written, .. }| {
            let (device, host) = (backing.device_side(address), backing.host_side(address)?);
            self.enqueue(
                copy(CL_COMMAND_SVM_UNMAP, &device, &host, if is_written { size } else { 0 }).keeping(backing.clone()),
                how,
            )
        })
    }
}
