//! Allocations that the application has from HIP or CUDA itself. It may free them at any time and we would not know, so
//! they are not entered in the map. The vendor is asked each time.

use super::{Allocation, Backing, Facts, Kind, Owner, map};
use crate::backend::Address;
use crate::runtime::cl::*;
use crate::runtime::{Context, Result, platform};
use std::sync::Arc;

impl Context {
    /// The one that holds `address`, as USM that is nobody's to free.
    pub(super) fn find_foreign(&self, address: Address) -> Result<Option<Arc<Allocation>>> {
        let described = self.gpu_states.iter().find_map(|&gpu| Some((gpu, gpu.describe_pointer(address)?)));
        let Some((finder, pointee)) = described.filter(|_| !map::holds(address)) else { return Ok(None) };
        let mut gpus = platform::all_devices().filter_map(|device| Some((device, device.backend.as_gpu()?)));
        let holder = gpus.find(|(_, gpu)| gpu.holds(finder, &pointee));
        let Some((device, gpu)) = holder.filter(|(_, gpu)| !gpu.is_own(address)) else { return Ok(None) };
        gpu.check_reaches(&pointee)
            .map_err(|fault| error!(CL_INVALID_VALUE, "{address:#x} cannot be used: {fault}"))?;

        let (base, size) = (pointee.range.start, (pointee.range.end - pointee.range.start) as usize);
        let kind = if pointee.is_managed { Kind::SharedUsm } else { Kind::DeviceUsm };
        self.pointers.note_memory(!pointee.is_managed && self.only_device() == Some(device));
        let facts = Facts { kind, base, size, context: self.pointers.context, device: Some(device.clone()), flags: 0 };
        let backing = Backing::foreign(device, base, pointee.is_managed);
        Ok(Some(Arc::new(Allocation { facts, owner: Owner::Itself(backing.into()) })))
    }
}
