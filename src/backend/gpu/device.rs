//! A GPU as the runtime sees it, which outlives a reset.

use super::api::{PEER_ACCESS_ALREADY_ENABLED, SUCCESS, Vendor};
use super::call::Call;
use super::{Gpu, GpuStream, interop, memory, module, registrations, transfer};
use crate::backend::{
    Address, Caps, Device, Exported, Fault, Found, Memory, Pitched, Placement, Program, Shareable, Stream, Transfer,
};
use crate::compiler::Code;
use crate::process::{InUse, VENDORS};
use parking_lot::Mutex;
use std::os::fd::BorrowedFd;
use std::sync::Arc;

struct GpuDevice {
    caps: &'static Caps,
    present: Mutex<&'static Gpu>,
    _in_use: InUse,
}

impl GpuDevice {
    fn gpu(&self) -> &'static Gpu {
        let known = *self.present.lock();
        if known.check_loss().is_ok() {
            return known;
        }
        let mut present = self.present.lock();
        if std::ptr::eq(*present, known) {
            *present = Gpu::new(known.vendor, known.ordinal, known.caps.clone(), known.max_groups);
        }
        *present
    }
}

impl Gpu {
    /// Whether `other` is another GPU of this vendor that the hardware lets this one reach.
    fn is_peer(&self, other: &Self) -> bool {
        let mut can = 0;
        if self.shares_vendor(other) && self.ordinal != other.ordinal {
            _ = Call::begin(self.vendor)
                .and_then(|call| vendor!(call.can_reach_peer(&mut can, self.ordinal, other.ordinal)));
        }
        can != 0
    }

    fn connect(&self, peer: &'static Self) -> bool {
        let mut connections = self.connections.lock();
        if let Some(&(_, outcome)) = connections.iter().find(|(known, _)| std::ptr::eq(*known, peer)) {
            return outcome;
        }
        let enable =
            || Ok::<_, Fault>((peer.opened()?.context, self.enter()?)).map(|(to, call)| call.vendor.enable_peer(to));
        let is_connected = self.is_peer(peer) && matches!(enable(), Ok(SUCCESS | PEER_ACCESS_ALREADY_ENABLED));
        connections.push_mut((peer, is_connected)).1
    }
}

impl Device for GpuDevice {
    fn caps(&self) -> &Caps {
        self.caps
    }

    fn allocate(&self, bytes: usize, placement: Placement) -> Result<Box<dyn Memory>, Fault> {
        memory::allocate(self.gpu(), bytes, placement)
    }

    fn load(&self, code: &Code) -> Result<Program, Fault> {
        module::load(self.gpu(), code)
    }

    fn stream(&self) -> Result<Box<dyn Stream>, Fault> {
        Ok(Box::new(GpuStream::new(self.gpu())?))
    }

    fn free_memory(&self) -> Result<u64, Fault> {
        memory::free_bytes(self.gpu())
    }

    fn as_gpu(&self) -> Option<&'static Gpu> {
        Some(self.gpu())
    }

    fn is_peer(&self, other: &dyn Device) -> bool {
        other.as_gpu().is_some_and(|other| self.gpu().is_peer(other))
    }

    fn connect(&self, other: &dyn Device) -> bool {
        other.as_gpu().is_some_and(|other| self.gpu().connect(other))
    }

    unsafe fn register(&self, address: Address, bytes: usize) -> Result<Box<dyn Memory>, Fault> {
        registrations::register(self.gpu(), address..address + bytes as Address)
    }

    fn allocate_shareable(&self, bytes: usize) -> Result<Arc<dyn Shareable>, Fault> {
        Ok(Arc::new(interop::Mapped::allocate(self.gpu(), bytes)?))
    }

    fn import(&self, descriptor: BorrowedFd<'_>, kind: Exported, bytes: usize) -> Result<Box<dyn Memory>, Fault> {
        Ok(match kind {
            Exported::Shareable => Box::new(interop::Mapped::import(self.gpu(), descriptor, bytes)?),
            Exported::Opaque | Exported::DmaBuf => Box::new(interop::Imported::new(self.gpu(), descriptor, bytes)?),
        })
    }

    unsafe fn copy_now(&self, to: Pitched, from: Pitched, bytes: usize) -> Result<(), Fault> {
        let (gpu, copy) = (self.gpu(), Transfer { to, from, extent: [bytes, 1, 1] });
        // SAFETY: the caller vouches for both ranges, and we wait for the copy.
        gpu.on_own_stream(|call, stream| unsafe { transfer::copy(gpu, call, stream, copy).map(drop) })
    }
}

/// Offers each GPU that can be described, and notes why the others are left out. A description ends with the most
/// groups that one launch takes.
pub fn offer_all(
    vendor: &'static dyn Vendor,
    note: String,
    describe: impl Fn(&Call, i32) -> Result<(Caps, [u64; 3]), Fault>,
) -> Found {
    let mut found = Found { devices: Vec::new(), notes: vec![note] };
    let listed = Call::begin(vendor).and_then(|call| {
        for ordinal in 0..call.count_devices()? {
            match describe(&call, ordinal).map(|(caps, max_groups)| Gpu::new(vendor, ordinal, caps, max_groups)) {
                Ok(gpu) => {
                    let device = GpuDevice { caps: &gpu.caps, present: gpu.into(), _in_use: VENDORS.begin_use() };
                    found.devices.push(Arc::new(device));
                }
                Err(fault) => found.notes.push(format!("GPU {ordinal} is left out: {fault}.")),
            }
        }
        Ok(())
    });
    found.notes.extend(listed.err().map(|fault| format!("the GPUs cannot be listed: {fault}.")));
    found
}
