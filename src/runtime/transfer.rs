//! Moves bytes at once between any two memories, through bounded staging where no device reaches both.

use super::cl::CL_OUT_OF_HOST_MEMORY;
use super::{Device, Result};
use crate::backend::{Address, HostMemory, Memory, Pitched, Placement};
use crate::threads;
use std::ops::Range;
use std::sync::{Arc, mpsc};
use std::thread;

const CHUNK_BYTES: usize = 4 << 20;

/// An address, with the memory that it is in.
#[derive(Clone)]
pub struct End {
    pub address: Address,
    /// `None` for host memory.
    pub gpu: Option<Arc<Device>>,
}

impl End {
    pub fn host(address: Address) -> Self {
        Self { address, gpu: None }
    }

    pub fn at(&self, offset: usize) -> Self {
        Self { address: self.address + offset as Address, gpu: self.gpu.clone() }
    }

    pub fn linear(&self) -> Pitched {
        Pitched::linear(self.address, self.gpu.is_none())
    }

    /// Whether a stream of `device` can transfer to and from here.
    pub fn is_reached_by(&self, device: &Device) -> bool {
        self.gpu.as_ref().is_none_or(|gpu| device.reaches(gpu))
    }
}

/// # Safety
/// Both ranges are allocated and do not overlap.
pub unsafe fn copy(to: &End, from: &End, bytes: usize) -> Result<()> {
    let mut engines = [&to.gpu, &from.gpu].into_iter().flatten();
    // SAFETY: the caller vouches for the ends, and each chunk has the size of its part.
    unsafe {
        match (engines.clone().find(|gpu| to.is_reached_by(gpu) && from.is_reached_by(gpu)), engines.next()) {
            (Some(gpu), _) => gpu.backend.copy_now(to.linear(), from.linear(), bytes)?,
            (None, None) => std::ptr::copy(from.address as *const u8, to.address as *mut u8, bytes),
            (None, Some(gpu)) => {
                let download = |part: Range<usize>, chunk| copy(&End::host(chunk), &from.at(part.start), part.len());
                let upload = |part: Range<usize>, chunk| copy(&to.at(part.start), &End::host(chunk), part.len());
                in_chunks(gpu, bytes, download, upload)?;
            }
        }
    }
    Ok(())
}

/// Passes `bytes` through two host buffers, pinned for `gpu`: one is filled while the other is emptied.
/// Each closure gets a part of `0..bytes` and the buffer's address.
pub fn in_chunks(
    gpu: &Device,
    bytes: usize,
    fill: impl Fn(Range<usize>, Address) -> Result<()> + Send,
    empty: impl Fn(Range<usize>, Address) -> Result<()>,
) -> Result<()> {
    let size = bytes.min(CHUNK_BYTES);
    let allocate = || {
        gpu.backend
            .allocate(size, Placement::PinnedHost)
            .or_else(|_| HostMemory::new(size).map(|plain| Box::new(plain) as Box<dyn Memory>))
    };
    let first = allocate()?;
    if bytes == size {
        return fill(0..bytes, first.address()).and_then(|()| empty(0..bytes, first.address()));
    }
    let buffers = [first, allocate()?];
    let chunks = (0..bytes).step_by(size).map(|start| start..bytes.min(start + size));
    let chunks = chunks.zip(buffers.iter().map(|buffer| buffer.address()).cycle());
    thread::scope(|scope| {
        // With no room in the channel, a buffer is filled again only after the next one has been taken.
        let (filled, arrivals) = mpsc::sync_channel(0);
        let filler = move || {
            for (part, buffer) in chunks {
                if filled.send(fill(part.clone(), buffer).map(|()| (part, buffer))).is_err() {
                    break;
                }
            }
        };
        threads::spawn_scoped(threads::named("copy"), scope, filler)
            .map_err(|e| error!(CL_OUT_OF_HOST_MEMORY, "no thread: {e}"))?;
        arrivals.into_iter().try_for_each(|chunk| chunk.and_then(|(part, buffer)| empty(part, buffer)))
    })
}
