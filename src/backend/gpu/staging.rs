//! Transfers between a GPU and ordinary host memory, which pass through pinned buffers.
//!
//! One core cannot copy as fast as the bus, so several threads share a large transfer. Each has two buffers, and
//! copies to or from one while the GPU works on the other.

use super::api::{HOST_PORTABLE_AND_MAPPED, Handle};
use super::marker::Marker;
use super::{Gpu, wait};
use crate::backend::{Address, Fault, Pitched, host_ops};
use crate::threads;
use parking_lot::Mutex;
use std::ops::Range;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::{ptr, thread};

const BUFFER_BYTES: usize = 2 << 20;
const MOST_BUFFERS: usize = 32;
const MOST_THREADS: usize = 12;
/// A thread has to copy this much to be worth starting.
const BYTES_FOR_A_THREAD: usize = 4 << 20;
/// A smaller copy does not fill the bus, and the vendors pass a smaller write with the command itself.
const LEAST_PIECE: usize = 256 << 10;

/// A GPU's buffers, which are made on demand and never freed.
#[derive(Default)]
pub struct Pool(Mutex<(Vec<Address>, usize)>);

struct Buffer {
    gpu: &'static Gpu,
    address: Address,
}

impl Buffer {
    fn take(gpu: &'static Gpu) -> Option<Self> {
        let (idle, made) = &mut *gpu.staging.0.lock();
        if idle.is_empty() && *made < MOST_BUFFERS {
            let (call, mut address) = (gpu.enter().ok()?, 0);
            vendor!(call.allocate_host(&mut address, BUFFER_BYTES, HOST_PORTABLE_AND_MAPPED)).ok()?;
            idle.push(address);
            *made += 1;
        }
        idle.pop().map(|address| Self { gpu, address })
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        self.gpu.staging.0.lock().0.push(self.address);
    }
}

struct Job {
    gpu: &'static Gpu,
    stream: Handle,
    host: Address,
    device: Address,
    is_upload: bool,
    bytes: usize,
    piece: usize,
    /// Where the first piece starts that nobody has taken.
    next: AtomicUsize,
}

/// Copies behind the stream's earlier operations, and waits for that. Returns false, having done nothing, where the
/// vendor's own copy will do as well or no buffer is free.
///
/// # Safety
/// One side is host memory and the other the device's, and each has `bytes`.
pub unsafe fn copy(gpu: &'static Gpu, stream: Handle, to: Pitched, from: Pitched, bytes: usize) -> Result<bool, Fault> {
    static CORES: LazyLock<usize> = LazyLock::new(|| thread::available_parallelism().map_or(1, usize::from));
    let is_upload = from.on_host;
    let Some(buffer) = (!is_upload || bytes > LEAST_PIECE).then(|| Buffer::take(gpu)).flatten() else {
        return Ok(false);
    };
    let (host, device) = if is_upload { (from.address, to.address) } else { (to.address, from.address) };
    let threads = (bytes / BYTES_FOR_A_THREAD).clamp(1, CORES.min(MOST_THREADS));
    let piece = (bytes / (8 * threads)).next_power_of_two().clamp(LEAST_PIECE, BUFFER_BYTES);
    let job = Job { gpu, stream, host, device, is_upload, bytes, piece, next: AtomicUsize::new(0) };
    if bytes <= piece {
        return job
            .start(buffer.address, 0..bytes)
            .and_then(|()| gpu.drain(stream))
            .map(|()| job.end(buffer.address, 0..bytes))
            .map(|()| true);
    }
    // Only one thread should wait for what came before.
    gpu.drain(stream)?;
    thread::scope(|scope| {
        let help = || Buffer::take(gpu).map_or(Ok(()), |buffer| job.work(buffer));
        let spawn = |_| threads::spawn_scoped(threads::named("copy"), scope, help).ok();
        let helpers: Vec<_> = (1..threads).take_while(|_| !crate::heap::is_short()).map_while(spawn).collect();
        let joined = |helper: thread::ScopedJoinHandle<'_, _>| {
            helper.join().unwrap_or(Err(Fault::Failed("internal error".into())))
        };
        job.work(buffer).and(helpers.into_iter().try_for_each(joined)).map(|()| true)
    })
}

impl Job {
    fn work(&self, first: Buffer) -> Result<(), Fault> {
        let buffers: Vec<_> = [first].into_iter().chain(Buffer::take(self.gpu)).collect();
        // No buffer may go back to the pool while the GPU has it.
        self.pass_pieces(&buffers).inspect_err(|_| _ = self.gpu.drain(self.stream))
    }

    fn pass_pieces(&self, buffers: &[Buffer]) -> Result<(), Fault> {
        let mut in_flight: [Option<(Marker, Range<usize>)>; 2] = [None, None];
        for (slot, buffer) in buffers.iter().enumerate().cycle() {
            if let Some((marker, piece)) = in_flight[slot].take() {
                wait::until(|| Ok(self.gpu.enter()?.has_passed(marker.handle)?.then_some(())))?;
                self.end(buffer.address, piece);
            }
            let start = self.next.fetch_add(self.piece, Relaxed);
            if start < self.bytes {
                let piece = start..self.bytes.min(start + self.piece);
                self.start(buffer.address, piece.clone())?;
                in_flight[slot] = Some((Marker::record(self.gpu, &self.gpu.enter()?, self.stream, false)?, piece));
            } else if in_flight.iter().all(Option::is_none) {
                break;
            }
        }
        Ok(())
    }

    fn start(&self, buffer: Address, piece: Range<usize>) -> Result<(), Fault> {
        let (call, [host, device]) =
            (self.gpu.enter()?, [self.host, self.device].map(|side| side + piece.start as Address));
        // SAFETY: the piece fits the buffer, which is kept until the copy has run, and `copy`'s caller vouches for
        // the rest.
        unsafe {
            if self.is_upload {
                ptr::copy_nonoverlapping(host as *const u8, buffer as *mut u8, piece.len());
                call.vendor.copy(device, buffer, piece.len(), self.stream)
            } else {
                call.vendor.copy(buffer, device, piece.len(), self.stream)
            }
        }
    }

    fn end(&self, buffer: Address, piece: Range<usize>) {
        let (from, to) = (buffer as *const u8, (self.host + piece.start as Address) as *mut u8);
        if !self.is_upload {
            let is_streamed = self.bytes >= host_ops::STREAMED_FROM;
            // SAFETY: as in `start`.
            unsafe {
                if is_streamed { host_ops::stream(from, to, piece.len()) } else { ptr::copy(from, to, piece.len()) }
            }
        }
    }
}
