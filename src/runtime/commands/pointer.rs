//! Commands on SVM, USM and plain host pointers.

use super::buffer::{check_migration, check_pattern, copy_anywhere, fill};
use crate::backend::Address;
use crate::runtime::cl::*;
use crate::runtime::queue::Work;
use crate::runtime::{Command, HostPointer, Queue, Result};

fn address_of(pointer: Option<HostPointer>) -> Address {
    pointer.map_or(0, HostPointer::address)
}

impl Command {
    pub fn copy_pointers(
        kind: cl_command_type,
        queue: &Queue,
        to: Option<HostPointer>,
        from: Option<HostPointer>,
        size: usize,
    ) -> Result<Self> {
        let [to, from] = [to, from].map(address_of);
        let ((target, first), (source, second)) = (queue.context.locate(to, size)?, queue.context.locate(from, size)?);
        ensure!(to.abs_diff(from) >= size as u64, CL_MEM_COPY_OVERLAP, "the source and the destination overlap");
        Ok(Self::new(kind, copy_anywhere(queue, target, source, size)).keeping_all(first).keeping_all(second))
    }

    pub fn fill_pointer(
        kind: cl_command_type,
        queue: &Queue,
        to: Option<HostPointer>,
        pattern: &[u8],
        size: usize,
    ) -> Result<Self> {
        let (target, allocation) = queue.context.locate(address_of(to), size)?;
        check_pattern(pattern, address_of(to) as usize, size)?;
        ensure!(target.is_reached_by(&queue.device), CL_INVALID_VALUE, "the pointer is into another device's memory");
        Ok(Self::new(kind, fill(target.linear(), size, pattern)).keeping_all(allocation))
    }

    /// Each allocation is already where all its devices can use it, so this checks the ranges and moves nothing.
    pub fn migrate_pointers(
        kind: cl_command_type,
        queue: &Queue,
        ranges: impl IntoIterator<Item = (Address, usize)>,
        flags: cl_mem_migration_flags,
    ) -> Result<Self> {
        check_migration(flags)?;
        ranges.into_iter().try_for_each(|(address, size)| queue.context.locate(address, size).map(drop))?;
        Ok(Self::empty(kind))
    }

    /// Frees SVM allocations, or has the application's function do it.
    pub fn free_svm(
        queue: &Queue,
        pointers: Vec<Address>,
        instead: Option<impl FnOnce(&mut [Address]) + Send + 'static>,
    ) -> Self {
        let (context, mut pointers) = (queue.context.clone(), pointers);
        let free = move || {
            match instead {
                Some(function) => function(&mut pointers),
                None => pointers
                    .into_iter()
                    .for_each(|base| _ = context.free_svm(base).inspect_err(|error| log::warn!("{error}"))),
            }
            Ok(())
        };
        Self::new(CL_COMMAND_SVM_FREE, Work::Host(Box::new(free)))
    }
}
