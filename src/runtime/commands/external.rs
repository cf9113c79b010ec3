//! Acquires and releases external memory. Devices work on it in place, so only a dma-buf's exporter has to be told.

use crate::backend::file_memory;
use crate::runtime::cl::*;
use crate::runtime::memory::{Lender, Loan};
use crate::runtime::{Command, Event, Memory, Queue, Result, Submission};
use std::os::fd::{AsFd, BorrowedFd};
use std::sync::Arc;

fn dma_buf_of(loan: &Loan) -> Option<BorrowedFd<'_>> {
    if let Lender::External { dma_buf: Some(descriptor), .. } = &loan.lender { Some(descriptor.as_fd()) } else { None }
}

impl Queue {
    pub fn acquire_external(self: &Arc<Self>, objects: &[Arc<Memory>], how: Submission) -> Result<Option<Arc<Event>>> {
        self.hand_over(CL_COMMAND_ACQUIRE_EXTERNAL_MEM_OBJECTS_KHR, objects, how)
    }

    pub fn release_external(self: &Arc<Self>, objects: &[Arc<Memory>], how: Submission) -> Result<Option<Arc<Event>>> {
        self.hand_over(CL_COMMAND_RELEASE_EXTERNAL_MEM_OBJECTS_KHR, objects, how)
    }

    fn hand_over(
        self: &Arc<Self>,
        kind: cl_command_type,
        objects: &[Arc<Memory>],
        how: Submission,
    ) -> Result<Option<Arc<Event>>> {
        for memory in objects {
            let Some(Lender::External { devices, .. }) = memory.loan.as_ref().map(|loan| &loan.lender) else {
                return Err(error!(CL_INVALID_MEM_OBJECT, "the memory object was not made from an external handle"));
            };
            let is_listed = self.device.lineage().any(|device| devices.contains(device));
            ensure!(is_listed, CL_INVALID_COMMAND_QUEUE, "the memory was not imported for the queue's device");
            self.context.check_same(&memory.context, "memory object")?;
        }
        how.check_none_has_failed()?;
        let is_acquire = kind == CL_COMMAND_ACQUIRE_EXTERNAL_MEM_OBJECTS_KHR;
        let loans: Vec<_> =
            Memory::changing_hands(objects, is_acquire)?.into_iter().map(|(_, loan)| loan.clone()).collect();
        let own = loans.clone();
        let tell = move || {
            let mut dma_bufs = own.iter().filter_map(|loan| dma_buf_of(loan));
            Ok(dma_bufs.try_for_each(|dma_buf| file_memory::set_host_access(dma_buf, is_acquire))?)
        };
        let has_dma_bufs = loans.iter().any(|loan| dma_buf_of(loan).is_some());
        let command = if has_dma_bufs { Command::on_host(kind, tell) } else { Command::empty(kind) };
        let event = self.enqueue(command.keeping_all(objects.iter().cloned()), how)?;
        loans.iter().for_each(|loan| loan.set_acquired(is_acquire));
        Ok(event)
    }
}
