//! Orders a queue with a stream that the application has from HIP or CUDA. The GPU does the waiting.

use crate::backend::Op;
use crate::backend::gpu::GpuStream;
use crate::runtime::cl::*;
use crate::runtime::queue::Work;
use crate::runtime::{Command, Error, Event, Queue, Result, Submission};
use std::sync::Arc;

fn invalid(fault: impl Into<Error>) -> Error {
    fault.into().with_code(CL_INVALID_VALUE)
}

impl Queue {
    fn beside(&self, theirs: usize) -> Result<&GpuStream> {
        let own = self.gpu_stream().ok_or_else(|| error!(CL_INVALID_OPERATION, "the queue's device is no GPU"))?;
        self.context.check_alive()?;
        ensure!(!own.is_captured(theirs).map_err(invalid)?, CL_INVALID_OPERATION, "the stream is being captured");
        Ok(own)
    }

    /// Later commands wait for what the stream has now.
    pub fn wait_for_stream(self: &Arc<Self>, theirs: usize, how: Submission) -> Result<Option<Arc<Event>>> {
        let handshake = self.beside(theirs)?.follow_foreign(theirs).map_err(invalid)?;
        let handshake = Arc::new(handshake);
        let mut command = Command::new(CL_COMMAND_BARRIER, Work::Device(Op::Handshake(handshake.clone())));
        command.order.before_all = true;
        self.enqueue(command.keeping(handshake), how)
    }

    /// The stream's later work waits for the wait list, or if that is empty for all commands so far.
    pub fn signal_stream(self: &Arc<Self>, theirs: usize, how: Submission) -> Result<Option<Arc<Event>>> {
        let own = self.beside(theirs)?;
        let (event, ticket) = self.submit_now(Command::marker(how.waits.is_empty()), how)?;
        ticket.map_or(Ok(()), |ticket| own.lead_foreign(ticket, theirs)).map_err(invalid)?;
        Ok(event)
    }
}
