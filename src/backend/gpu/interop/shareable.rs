//! Device memory that passes between processes as a descriptor. It is physical memory that each process maps for itself.

use super::api::*;
use crate::backend::gpu::Gpu;
use crate::backend::gpu::api::Handle;
use crate::backend::gpu::call::Call;
use crate::backend::{Address, Fault, Memory, Shareable};
use std::ffi::c_int;
use std::os::fd::{BorrowedFd, FromRawFd, OwnedFd};

pub struct Mapped {
    gpu: &'static Gpu,
    physical: Handle,
    /// Whole units of the vendor's granularity.
    bytes: usize,
    /// 0 until a range is reserved.
    address: Address,
    is_mapped: bool,
}

/// The kind of allocation that we share, and the size of one that holds `bytes`.
fn layout(gpu: &Gpu, call: &Call, bytes: usize) -> Result<(AllocationKind, usize), Fault> {
    let kind = AllocationKind {
        kind: ALLOCATION_PINNED,
        handle_type: HANDLE_DESCRIPTOR,
        location: [LOCATION_DEVICE, gpu.ordinal],
        flags: AllocationFlags { is_for_rdma: call.vendor.has_rdma(gpu.ordinal).into(), ..Default::default() },
        ..AllocationKind::default()
    };
    let mut unit = 0;
    vendor!(call.physical_granularity(&mut unit, &kind, GRANULARITY_MINIMUM))?;
    Ok((kind, bytes.next_multiple_of(unit.max(1))))
}

impl Mapped {
    pub fn allocate(gpu: &'static Gpu, bytes: usize) -> Result<Self, Fault> {
        let (call, mut physical) = (gpu.enter()?, Handle::default());
        let (kind, bytes) = layout(gpu, &call, bytes)?;
        gpu.with_room(|| vendor!(call.physical_create(&mut physical, bytes, &kind, 0)))?;
        Self::map(gpu, &call, physical, bytes)
    }

    /// `bytes` is what the exporter asked for.
    pub fn import(gpu: &'static Gpu, descriptor: BorrowedFd<'_>, bytes: usize) -> Result<Self, Fault> {
        let call = gpu.enter()?;
        let (_, bytes) = layout(gpu, &call, bytes)?;
        Self::map(gpu, &call, call.vendor.import_physical(descriptor)?, bytes)
    }

    fn map(gpu: &'static Gpu, call: &Call, physical: Handle, bytes: usize) -> Result<Self, Fault> {
        let mut this = Self { gpu, physical, bytes, address: 0, is_mapped: false };
        vendor!(call.reserve(&mut this.address, bytes, 0, 0, 0))?;
        vendor!(call.map(this.address, bytes, 0, physical, 0))?;
        // Enabling peer access does not cover such a mapping, so it names the peers itself.
        let reaches = |&ordinal: &c_int| {
            let mut can = 0;
            ordinal == gpu.ordinal || vendor!(call.can_reach_peer(&mut can, ordinal, gpu.ordinal)).is_ok() && can != 0
        };
        let access = |ordinal| Access { location: [LOCATION_DEVICE, ordinal], flags: ACCESS_READ_WRITE };
        let opened = call.count_devices().and_then(|count| {
            let all: Vec<_> = (0..count).filter(reaches).map(access).collect();
            vendor!(call.set_access(this.address, bytes, all.as_ptr(), all.len()))
        });
        // HIP reports a mapping that has failed as a success, and crashes if that is unmapped.
        this.is_mapped = opened.is_ok() || call.vendor.describe_pointer(this.address).is_some();
        opened.map(|()| this)
    }
}

impl Memory for Mapped {
    fn address(&self) -> Address {
        self.address
    }
}

impl Shareable for Mapped {
    fn descriptor(&self) -> Result<OwnedFd, Fault> {
        let (call, mut descriptor): (_, c_int) = (self.gpu.enter()?, -1);
        vendor!(call.physical_export((&raw mut descriptor).cast(), self.physical, HANDLE_DESCRIPTOR, 0))?;
        // SAFETY: each export makes a new descriptor.
        Ok(unsafe { OwnedFd::from_raw_fd(descriptor) })
    }

    fn dma_buf(&self) -> Result<OwnedFd, Fault> {
        let descriptor = self.descriptor()?;
        self.gpu.enter()?.vendor.dma_buf(self.address..self.address + self.bytes as Address, descriptor)
    }
}

impl Drop for Mapped {
    fn drop(&mut self) {
        let Self { physical, bytes, address, is_mapped, .. } = *self;
        self.gpu.when_idle(move |call| {
            let unmapped = if is_mapped { vendor!(call.unmap(address, bytes)) } else { Ok(()) };
            let unreserved = if address != 0 { vendor!(call.unreserve(address, bytes)) } else { Ok(()) };
            unmapped.and(unreserved).and(vendor!(call.physical_release(physical)))
        });
    }
}
