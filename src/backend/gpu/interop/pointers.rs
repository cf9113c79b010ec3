//! Device memory that the application has from HIP or CUDA itself.

use super::Pointee;
use crate::backend::gpu::Gpu;
use crate::backend::gpu::call::Call;
use crate::backend::{Address, Fault};

impl Gpu {
    /// The allocation that holds `address`, on any of this vendor's GPUs.
    pub fn describe_pointer(&self, address: Address) -> Option<Pointee> {
        Call::begin(self.vendor).ok()?.vendor.describe_pointer(address)
    }

    /// Whether an allocation that `finder` has described is on this GPU.
    pub fn holds(&self, finder: &Self, pointee: &Pointee) -> bool {
        self.shares_vendor(finder) && self.ordinal == pointee.ordinal
    }

    /// Whether an address is in a block that we have allocated, be it in use or spare.
    pub fn is_own(&self, address: Address) -> bool {
        self.blocks.lock().range(..=address).next_back().is_some_and(|(_, &end)| address < end)
    }

    /// Fails for an allocation on this GPU that our kernels cannot reach.
    pub fn check_reaches(&self, pointee: &Pointee) -> Result<(), Fault> {
        match pointee.context {
            Some(theirs) if !pointee.is_managed && theirs != self.opened()?.context => {
                Err(Fault::Failed("it belongs to a CUDA context other than the GPU's primary one".into()))
            }
            _ => Ok(()),
        }
    }
}
