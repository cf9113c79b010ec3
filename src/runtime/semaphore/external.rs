//! cl_khr_external_semaphore.
//!
//! A sync file is one signal, which the host waits for. An opaque descriptor is Vulkan's on a GPU, and on the CPU a
//! [`Counter`] of our own.

use super::{Payload, Semaphore, Unpaired};
use crate::backend::gpu::ExternalSemaphore;
use crate::runtime::cl::*;
use crate::runtime::event::Gate;
use crate::runtime::{Context, Device, Event, Result, properties, watcher};
use rustix::event::EventfdFlags;
use rustix::io::Errno;
use std::io;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd};
use std::sync::Arc;

const OPAQUE: cl_uint = CL_SEMAPHORE_HANDLE_OPAQUE_FD_KHR;
const SYNC_FILE: cl_uint = CL_SEMAPHORE_HANDLE_SYNC_FD_KHR;

impl Device {
    pub fn semaphore_import_types(&self) -> &'static [cl_uint] {
        match &self.caps().gpu {
            _ if !self.caps().is_present => &[],
            Some(gpu) if !gpu.imports_semaphores => &[SYNC_FILE],
            _ => &[OPAQUE, SYNC_FILE],
        }
    }

    /// Only a kernel driver makes a sync file.
    pub fn semaphore_export_types(&self) -> &'static [cl_uint] {
        let exports = self.is_cpu() || self.backend.as_gpu().is_some_and(|gpu| gpu.semaphore_maker().is_some());
        if exports { &[OPAQUE] } else { &[] }
    }
}

pub(super) fn exportable(device: &Device) -> Result<Payload> {
    Ok(match device.backend.as_gpu() {
        Some(gpu) => Payload::Vendor(ExternalSemaphore::exportable(gpu)?.into()),
        None => Payload::Counter(Counter::new()?),
    })
}

/// Takes the descriptor over if it succeeds.
pub(super) fn import(context: &Arc<Context>, device: &Device, kind: cl_uint, value: u64) -> Result<Payload> {
    let invalid = CL_INVALID_PROPERTY;
    if kind == SYNC_FILE {
        let signals = [signal_of_sync_file(context, value, invalid)?].into();
        return Ok(Payload::Own(Unpaired { signals, ..Unpaired::default() }.into()));
    }
    let descriptor = properties::descriptor(value, invalid)?;
    let Some(gpu) = device.backend.as_gpu() else {
        ensure!(Counter::is_one(descriptor.as_fd()), invalid, "the descriptor is not that of a semaphore of the CPU's");
        return Ok(Payload::Counter(Counter(descriptor.take()).into()));
    };
    let imported = ExternalSemaphore::import(gpu, descriptor.as_fd());
    let imported = imported.map_err(|fault| error!(invalid, "the descriptor cannot be imported: {fault}"))?;
    drop(descriptor.take());
    Ok(Payload::Vendor(imported.into()))
}

/// 0 while the fence is pending, 1 once it is signalled, and negative if its work has failed.
fn status_of_sync_file(file: BorrowedFd<'_>) -> io::Result<i32> {
    const SYNC_IOC_FILE_INFO: libc::Ioctl = 0xC038_3E04;
    #[derive(Default)]
    #[repr(C)]
    struct Info {
        name: [u8; 32],
        status: i32,
        rest: [u32; 5],
    }
    let mut info = Info::default();
    // SAFETY: the structure has the kernel's size, and asks for no list of fences.
    match unsafe { libc::ioctl(file.as_raw_fd(), SYNC_IOC_FILE_INFO, &mut info) } {
        -1 => Err(io::Error::last_os_error()),
        _ => Ok(info.status),
    }
}

/// -1 stands for a fence that is signalled. Takes the descriptor over if it succeeds.
fn signal_of_sync_file(context: &Arc<Context>, value: u64, invalid: cl_int) -> Result<Arc<Event>> {
    let gate = Gate::new(context);
    let signal = gate.event();
    if properties::integer(value) == Some(-1) {
        gate.open();
        return Ok(signal);
    }
    let descriptor = properties::descriptor(value, invalid)?;
    let file = descriptor.as_fd();
    status_of_sync_file(file).map_err(|error| error!(invalid, "the descriptor is not a sync file: {error}"))?;
    let own = file.try_clone_to_owned()?;
    let pass_on = move || {
        if status_of_sync_file(own.as_fd()).is_ok_and(|status| status > 0) {
            gate.open();
        }
    };
    if watcher::is_readable(&[file]) {
        pass_on()
    } else {
        watcher::when_readable(&[file], pass_on)?
    }
    drop(descriptor.take());
    Ok(signal)
}

impl Semaphore {
    /// Checks that it may be exported so, and returns what stands for it.
    pub fn exportable(&self, device: &Arc<Device>, kind: cl_uint) -> Result<BorrowedFd<'_>> {
        ensure!(
            device.lineage().any(|one| *one == self.device),
            CL_INVALID_DEVICE,
            "the semaphore is another device's"
        );
        let descriptor = match &self.payload {
            Payload::Own(_) => None,
            Payload::Counter(counter) => Some(&counter.0),
            Payload::Vendor(vendor) => vendor.exported.as_ref(),
        };
        let descriptor = descriptor.filter(|_| self.export == Some(kind)).map(AsFd::as_fd);
        descriptor.ok_or_else(|| error!(CL_INVALID_VALUE, "the semaphore was not made for export as type {kind:#x}"))
    }

    pub fn import_again(&self, sync_file: i32) -> Result<()> {
        let (Payload::Own(unpaired), Some(SYNC_FILE)) = (&self.payload, self.import) else {
            return Err(error!(CL_INVALID_SEMAPHORE_KHR, "the semaphore was not made from a sync file"));
        };
        let signal = signal_of_sync_file(&self.context, i64::from(sync_file).cast_unsigned(), CL_INVALID_VALUE)?;
        let old =
            std::mem::replace(&mut *unpaired.lock(), Unpaired { signals: [signal].into(), ..Unpaired::default() });
        drop(old);
        Ok(())
    }
}

/// An event descriptor that counts the signals which no wait has taken yet.
pub struct Counter(OwnedFd);

impl Counter {
    fn new() -> Result<Arc<Self>> {
        let flags = EventfdFlags::CLOEXEC | EventfdFlags::NONBLOCK | EventfdFlags::SEMAPHORE;
        Ok(Arc::new(Self(rustix::event::eventfd(0, flags).map_err(io::Error::from)?)))
    }

    fn is_one(descriptor: BorrowedFd<'_>) -> bool {
        let target = std::fs::read_link(format!("/proc/self/fd/{}", descriptor.as_raw_fd()));
        let never_blocks =
            rustix::fs::fcntl_getfl(descriptor).is_ok_and(|mode| mode.contains(rustix::fs::OFlags::NONBLOCK));
        never_blocks && target.is_ok_and(|target| target.as_os_str() == "anon_inode:[eventfd]")
    }

    pub fn is_raised(&self) -> bool {
        watcher::is_readable(&[self.0.as_fd()])
    }

    pub fn raise(&self) -> Result<()> {
        rustix::io::write(&self.0, &1u64.to_ne_bytes()).map_err(io::Error::from)?;
        Ok(())
    }

    /// Takes a signal from each as it comes, and then opens the gate.
    pub fn lower_all(mut counters: Vec<Arc<Self>>, gate: Gate) {
        while let Some(last) = counters.last().cloned() {
            match rustix::io::read(&last.0, &mut [0; 8]) {
                Ok(_) => drop(counters.pop()),
                Err(Errno::AGAIN) => {
                    // A gate that is dropped fails its wait.
                    _ = watcher::when_readable(&[last.0.as_fd()], move || Self::lower_all(counters, gate));
                    return;
                }
                Err(_) => return,
            }
        }
        gate.open();
    }
}
