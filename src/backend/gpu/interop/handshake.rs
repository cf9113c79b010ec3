//! Orders our streams with work that the application gives the GPU through another API.

use super::ExternalSemaphore;
use super::api::{CAPTURE_STATUS_NONE, SemaphoreParameters};
use crate::backend::gpu::GpuStream;
use crate::backend::gpu::api::Handle;
use crate::backend::gpu::call::Call;
use crate::backend::gpu::marker::Marker;
use crate::backend::{Fault, Ticket};
use std::sync::Arc;

/// A step of one of our streams.
pub enum Handshake {
    Signal(Vec<Arc<ExternalSemaphore>>),
    Wait(Vec<Arc<ExternalSemaphore>>),
    /// Waits for a point in the application's stream.
    Follow(Marker),
}

impl Handshake {
    pub(in crate::backend::gpu) fn issue(&self, call: &Call, stream: Handle) -> Result<(), Fault> {
        const BINARY: &SemaphoreParameters = &[0; _];
        match self {
            Self::Signal(semaphores) => semaphores.iter().try_for_each(|each| {
                let functions = each.functions;
                vendor!(call, functions.signal(&each.handle, BINARY, 1, stream))
            }),
            Self::Wait(semaphores) => semaphores.iter().try_for_each(|each| {
                let functions = each.functions;
                vendor!(call, functions.wait(&each.handle, BINARY, 1, stream))
            }),
            Self::Follow(marker) => vendor!(call.stream_wait_event(stream, marker.handle, 0)),
        }
    }
}

/// In these, `theirs` is a live stream of the application's on the same GPU, or 0 for its default one.
impl GpuStream {
    /// Our event in a stream that is being captured would become a part of the application's graph.
    pub fn is_captured(&self, theirs: usize) -> Result<bool, Fault> {
        let (call, mut status) = (self.gpu.enter()?, CAPTURE_STATUS_NONE);
        vendor!(call.stream_is_capturing(Handle(theirs), &mut status)).map(|()| status != CAPTURE_STATUS_NONE)
    }

    /// The step that waits for what their stream has now.
    pub fn follow_foreign(&self, theirs: usize) -> Result<Handshake, Fault> {
        Marker::record(self.gpu, &self.gpu.enter()?, Handle(theirs), false).map(Handshake::Follow)
    }

    /// Makes their stream's later work wait until this one reaches `ticket`.
    pub fn lead_foreign(&self, ticket: Ticket, theirs: usize) -> Result<(), Fault> {
        self.lead(ticket, self.gpu, Handle(theirs))
    }
}
