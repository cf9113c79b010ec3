//! The host's processor as a device.

mod describe;
mod execute;
mod pool;
mod stream;

use super::{
    Address, Caps, Device, Fault, Found, Function, HostMemory, Memory, Op, Pitched, Placement, Stream, Transfer,
};
use crate::compiler::Code;
use pool::Pool;
use std::sync::Arc;

pub struct Cpu {
    caps: Caps,
    pool: Arc<Pool>,
}

pub fn discover() -> Found {
    let caps = describe::host();
    let pool = Pool::new(caps.compute_units as usize);
    Found { devices: vec![Arc::new(Cpu { caps, pool })], notes: Vec::new() }
}

impl Device for Cpu {
    fn caps(&self) -> &Caps {
        &self.caps
    }

    fn allocate(&self, bytes: usize, _: Placement) -> Result<Box<dyn Memory>, Fault> {
        Ok(Box::new(HostMemory::new(bytes)?))
    }

    fn load(&self, code: &Code) -> Result<Vec<Arc<dyn Function>>, Fault> {
        execute::load(code, self.caps.max_group_items).map_err(Fault::Failed)
    }

    fn stream(&self) -> Result<Box<dyn Stream>, Fault> {
        Ok(Box::new(stream::CpuStream::new(self.pool.clone())))
    }

    unsafe fn copy_now(&self, to: Address, from: Address, bytes: usize) -> Result<(), Fault> {
        let [to, from] = [to, from].map(|address| Pitched::linear(address, true));
        // SAFETY: the caller vouches for both ranges.
        unsafe { execute::run(&self.pool, Op::Copy(Transfer { to, from, extent: [bytes, 1, 1] })) }
    }
}
