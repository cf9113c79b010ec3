//! Commands on SVM, USM and plain host pointers.

use super::buffer::{check_migration, check_pattern, copy_anywhere, fill};
use crate::backend::{Address, Advice, Hint, Op};
use crate::heap;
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
        let locate = |address| queue.context.locate(Some(&queue.device), address, size);
        let ((target, first), (source, second)) = (locate(to)?, locate(from)?);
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
        let (target, allocation) = queue.context.locate(Some(&queue.device), address_of(to), size)?;
        check_pattern(pattern, address_of(to) as usize, size)?;
        ensure!(target.is_reached_by(&queue.device), CL_INVALID_VALUE, "the pointer is into another device's memory");
        Ok(Self::new(kind, fill(target.linear(), size, pattern)).keeping_all(allocation))
    }

    /// A size of 0 stands for the whole allocation.
    pub fn migrate_pointers(
        kind: cl_command_type,
        queue: &Queue,
        ranges: impl IntoIterator<Item = (Address, usize)>,
        flags: cl_mem_migration_flags,
    ) -> Result<Self> {
        check_migration(flags)?;
        let hint = if flags & CL_MIGRATE_MEM_OBJECT_HOST != 0 { Hint::MoveToHost } else { Hint::MoveToDevice };
        Self::hint(kind, queue, hint, ranges)
    }

    pub fn advise(queue: &Queue, range: (Address, usize), advice: cl_uint) -> Result<Self> {
        let advice = match advice {
            0 => return queue.context.locate(None, range.0, range.1).map(|_| Self::empty(CL_COMMAND_MEMADVISE_INTEL)),
            CL_MEM_ADVICE_SET_READ_MOSTLY_FERRICL => Advice::ReadMostly,
            CL_MEM_ADVICE_UNSET_READ_MOSTLY_FERRICL => Advice::NotReadMostly,
            CL_MEM_ADVICE_SET_PREFERRED_LOCATION_FERRICL => Advice::PreferDevice,
            CL_MEM_ADVICE_UNSET_PREFERRED_LOCATION_FERRICL => Advice::PreferNothing,
            CL_MEM_ADVICE_SET_ACCESSED_BY_FERRICL => Advice::MapForDevice,
            CL_MEM_ADVICE_UNSET_ACCESSED_BY_FERRICL => Advice::UnmapForDevice,
            _ => return Err(error!(CL_INVALID_VALUE, "{advice:#x} is no advice")),
        };
        Self::hint(CL_COMMAND_MEMADVISE_INTEL, queue, Hint::Advice(advice), [range])
    }

    /// Only managed memory can move, so any other range is just checked.
    fn hint(
        kind: cl_command_type,
        queue: &Queue,
        hint: Hint,
        ranges: impl IntoIterator<Item = (Address, usize)>,
    ) -> Result<Self> {
        let (mut managed, mut kept) = (Vec::new(), Vec::new());
        for (address, size) in ranges {
            let (_, allocation) = queue.context.locate(None, address, size)?;
            if let Some(found) = allocation.filter(|found| found.backing().is_some_and(|backing| backing.is_managed)) {
                heap::check()?;
                let (start, size) = if size == 0 { (found.base, found.size) } else { (address, size) };
                managed.push(start..start + size as Address);
                kept.push(found);
            }
        }
        let op = if managed.is_empty() { Op::Nothing } else { Op::Hint(hint, managed) };
        Ok(Self::new(kind, Work::Device(op)).keeping_all(kept))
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
