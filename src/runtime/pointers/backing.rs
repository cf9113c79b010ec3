//! The memory behind an SVM or USM allocation.

use crate::backend::Maker;
use crate::backend::gpu::Gpu;
use crate::backend::{self, Address, Fault, HostMemory, Placement, Shadow};
use crate::runtime::cl::*;
use crate::runtime::memory::Mappings;
use crate::runtime::transfer::End;
use crate::runtime::{Context, Device, Result};
use parking_lot::Mutex;
use std::sync::Arc;

pub struct Backing {
    pub base: Address,
    /// The GPU whose memory this is. Otherwise the host and every device of the context reach it.
    pub gpu: Option<Arc<Device>>,
    /// Its pages move between the host and the GPUs.
    pub is_managed: bool,
    /// The size of the whole pages from `base` on, if they are this allocation's alone and so can be shadowed.
    own_pages: Option<usize>,
    pub mappings: Mappings,
    // Fields drop in order: the memory goes last.
    shadow: Mutex<Option<Shadow>>,
    /// The GPU as it was when the memory was allocated, if there may be a shadow.
    shadowed: Option<&'static Gpu>,
    _registration: Option<Box<dyn backend::Memory>>,
    _memory: Box<dyn backend::Memory>,
}

impl Backing {
    fn over(memory: Box<dyn backend::Memory>, alignment: usize) -> Self {
        let base = memory.address().next_multiple_of(alignment as Address);
        let (gpu, is_managed, own_pages, mappings, shadow, shadowed, _registration) = Default::default();
        Self { base, gpu, is_managed, own_pages, mappings, shadow, shadowed, _registration, _memory: memory }
    }

    pub fn on_gpu(gpu: &Arc<Device>, size: usize, alignment: usize, is_mappable: bool) -> Result<Self, Fault> {
        let needs_shadow = is_mappable && !memory_is_mapped(gpu);
        let alignment = if needs_shadow { alignment.max(HostMemory::PAGE) } else { alignment };
        let own_pages = needs_shadow.then(|| size.next_multiple_of(HostMemory::PAGE));
        let memory = gpu.backend.allocate(own_pages.unwrap_or(size) + slack(alignment), Placement::Device)?;
        let mut backing = Self::over(memory, alignment);
        (backing.gpu, backing.own_pages) = (Some(gpu.clone()), own_pages);
        backing.shadowed = own_pages.and_then(|_| gpu.backend.as_gpu());
        Ok(backing)
    }

    pub fn managed(gpu: &Device, size: usize, alignment: usize) -> Result<Self, Fault> {
        let mut backing = Self::over(gpu.backend.allocate(size + slack(alignment), Placement::Managed)?, alignment);
        backing.is_managed = true;
        Ok(backing)
    }

    /// Of an allocation that is not ours.
    pub fn foreign(gpu: &Arc<Device>, base: Address, is_managed: bool) -> Self {
        let mut backing = Self::over(Box::new(base), 1);
        (backing.gpu, backing.is_managed) = ((!is_managed).then(|| gpu.clone()), is_managed);
        backing
    }

    /// Only memory that HIP pins itself is sure to have its host address on an AMD GPU. CUDA can register any.
    pub fn on_host(context: &Context, size: usize, alignment: usize) -> Result<Self, Fault> {
        let [amd, nvidia] =
            [Maker::amd(), Maker::nvidia()].map(|maker| context.gpus().find(|gpu| gpu.caps().maker == maker));
        let second = amd.and(nvidia);
        // Two registrations cannot share a page.
        let alignment = if second.is_some() { alignment.max(HostMemory::PAGE) } else { alignment };
        let size = size.next_multiple_of(alignment);
        let memory = match amd.or(nvidia) {
            Some(gpu) => gpu.backend.allocate(size + slack(alignment), Placement::PinnedHost)?,
            None => Box::new(HostMemory::new(size + slack(alignment))?),
        };
        let mut backing = Self::over(memory, alignment);
        if let Some(gpu) = second {
            // SAFETY: the registration is dropped before the memory.
            let registration = backing._registration.insert(unsafe { gpu.backend.register(backing.base, size) }?);
            if registration.address() != backing.base {
                return Err(Fault::Failed("the GPUs cannot see host memory at one address".into()));
            }
        }
        Ok(backing)
    }

    /// What kernels mean by `address`.
    pub fn device_side(&self, address: Address) -> End {
        End { address, gpu: self.gpu.clone() }
    }

    /// The same for the transfers of `device`. A GPU makes those of managed memory itself, so that its pages stay.
    pub fn side_of(&self, device: Option<&Arc<Device>>, address: Address) -> End {
        match device.filter(|device| self.is_managed && !device.is_cpu()) {
            Some(gpu) => End { address, gpu: Some(gpu.clone()) },
            None => self.device_side(address),
        }
    }

    /// What the host means by `address` while it is mapped. If this differs from the device's side, a map and an
    /// unmap copy between the two.
    pub fn host_side(&self, address: Address) -> Result<End> {
        let Some(bytes) = self.own_pages else {
            let is_reachable = self.gpu.as_deref().is_none_or(memory_is_mapped);
            ensure!(is_reachable, CL_INVALID_VALUE, "the host cannot map a device allocation");
            return Ok(self.device_side(address));
        };
        self.shadowed.map_or(Ok(()), Gpu::check_loss)?;
        let mut slot = self.shadow.lock();
        let shadow = match &mut *slot {
            Some(shadow) => shadow,
            // SAFETY: the pages are this allocation's alone, and the shadow is dropped before them.
            empty => empty.insert(unsafe { Shadow::new(self.base, bytes) }?),
        };
        Ok(End::host(shadow.alias_of(address)))
    }
}

impl Drop for Backing {
    fn drop(&mut self) {
        let is_reset = |_: &mut _| self.shadowed.is_some_and(|gpu| gpu.check_loss().is_err());
        self.shadow.get_mut().take_if(is_reset).into_iter().for_each(Shadow::abandon);
    }
}

fn memory_is_mapped(gpu: &Device) -> bool {
    gpu.caps().gpu.as_ref().is_some_and(|gpu| gpu.memory_is_mapped)
}

/// What an allocation needs beyond its size to contain an aligned start.
fn slack(alignment: usize) -> usize {
    alignment.saturating_sub(Device::BUFFER_ALIGNMENT)
}
