//! Mapping and unmapping. A mapping is a part of the buffer's host copy, so on the CPU nothing is copied.

use super::Span;
use super::buffer::transfer;
use crate::backend::{Address, Op, Pitched};
use crate::runtime::cl::*;
use crate::runtime::memory::{Access, Mapping};
use crate::runtime::queue::{Use, Work};
use crate::runtime::{Command, Event, Memory, Queue, Result, Submission};
use std::ops::Range;
use std::sync::Arc;

/// Checks map flags; returns whether the host will read and whether it will write. No flags mean both.
pub(super) fn map_access(flags: cl_map_flags) -> Result<(bool, bool)> {
    let is_valid = flags & !(CL_MAP_READ | CL_MAP_WRITE) == 0 || flags == CL_MAP_WRITE_INVALIDATE_REGION;
    ensure!(is_valid, CL_INVALID_VALUE, "the map flags {flags:#x} are not valid");
    Ok((flags & CL_MAP_READ != 0, flags != CL_MAP_READ))
}

impl Queue {
    /// The host's and the device's side of a mapped range.
    fn sides(&self, memory: &Memory, range: &Range<usize>) -> Result<[Pitched; 2]> {
        let side =
            |place, on_host| memory.address(place).map(|base| Pitched::linear(base + range.start as Address, on_host));
        Ok([side(None, true)?, side(Some(&self.device), self.device.is_cpu())?])
    }

    pub fn map(
        self: &Arc<Self>,
        span: Span,
        flags: cl_map_flags,
        how: Submission,
    ) -> Result<(Address, Option<Arc<Event>>)> {
        let (memory, range) = (&span.memory, span.range());
        ensure!(!range.is_empty(), CL_INVALID_VALUE, "the size to map is 0");
        let (reads, writes) = map_access(flags)?;
        memory.check_host_access(reads, writes && flags != 0)?;
        let [host, device] = self.sides(memory, &range)?;

        let command = if flags == CL_MAP_WRITE_INVALIDATE_REGION {
            Command::new(CL_COMMAND_MAP_BUFFER, Work::Device(Op::Nothing)).keeping(memory.clone())
        } else {
            let work = transfer(host, device, [range.len(), 1, 1]);
            Command::new(CL_COMMAND_MAP_BUFFER, work).using([Use::new(memory, range.clone(), Access::Read)])
        };
        let event = self.enqueue(command, how)?;
        memory.add_mapping(Mapping { address: host.address, range, is_written: writes });
        Ok((host.address, event))
    }

    pub fn unmap(
        self: &Arc<Self>,
        memory: &Arc<Memory>,
        address: Address,
        how: Submission,
    ) -> Result<Option<Arc<Event>>> {
        self.context.check_same(&memory.context, "buffer")?;
        let mapping = memory.take_mapping(address)?;
        let command = || -> Result<_> {
            if !mapping.is_written {
                return Ok(Command::new(CL_COMMAND_UNMAP_MEM_OBJECT, Work::Device(Op::Nothing)).keeping(memory.clone()));
            }
            let [host, device] = self.sides(memory, &mapping.range)?;
            let work = transfer(device, host, [mapping.range.len(), 1, 1]);
            let written = Use::new(memory, mapping.range.clone(), Access::Overwrite);
            Ok(Command::new(CL_COMMAND_UNMAP_MEM_OBJECT, work).using([written]))
        };
        command().and_then(|command| self.enqueue(command, how)).inspect_err(|_| memory.add_mapping(mapping))
    }
}
