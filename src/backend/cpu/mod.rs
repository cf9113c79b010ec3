//! The host's processor as a device.

mod batch;
mod describe;
mod execute;
mod function;
mod launch;
mod perf_map;
mod pool;
mod running;
mod stream;
mod topology;

pub use execute::Work;
pub use function::CpuFunction;
pub use stream::CpuStream;

use super::{
    Address, Caps, Device, Domain, Exported, Fault, Found, HostMemory, Memory, Pitched, Placement, Program, Shareable,
    Stream, Transfer, file_memory,
};
use crate::compiler::Code;
use pool::Pool;
use std::os::fd::BorrowedFd;
use std::sync::Arc;

pub struct Cpu {
    caps: Caps,
    /// The processor behind each compute unit.
    cores: Vec<usize>,
    pool: Arc<Pool>,
    /// A sub-device keeps to its cores, so the application's threads do none of its work.
    is_confined: bool,
}

pub fn discover() -> Found {
    let mut cores = topology::allowed_cores();
    let caps = describe::host(topology::usable(&cores) as u32);
    // Under a quota there are more cores to run on than time to fill them.
    let pool = Pool::new(caps.compute_units as usize, cores.clone());
    cores.truncate(caps.compute_units as usize);
    Found { devices: vec![Arc::new(Cpu { caps, cores, pool, is_confined: false })], notes: Vec::new() }
}

impl Drop for Cpu {
    fn drop(&mut self) {
        self.pool.close();
    }
}

impl Device for Cpu {
    fn caps(&self) -> &Caps {
        &self.caps
    }

    fn allocate(&self, bytes: usize, _: Placement) -> Result<Box<dyn Memory>, Fault> {
        Ok(Box::new(HostMemory::new(bytes)?))
    }

    fn load(&self, code: &Code) -> Result<Program, Fault> {
        function::load(code, &self.caps).map_err(Fault::Failed)
    }

    fn stream(&self) -> Result<Box<dyn Stream>, Fault> {
        Ok(Box::new(CpuStream::new(self.pool.clone(), !self.is_confined)))
    }

    fn free_memory(&self) -> Result<u64, Fault> {
        Ok(describe::available_memory().unwrap_or(0).min(self.caps.memory_bytes))
    }

    fn subdivide(&self, units: &[usize]) -> Option<Arc<dyn Device>> {
        let cores: Vec<_> = units.iter().map(|&unit| self.cores.get(unit).copied()).collect::<Option<_>>()?;
        let caps = Caps { compute_units: cores.len() as u32, ..self.caps.clone() };
        Some(Arc::new(Self { caps, pool: Pool::new(cores.len(), cores.clone()), cores, is_confined: true }))
    }

    fn units_sharing(&self, domain: Domain) -> Vec<Vec<usize>> {
        topology::group(&self.cores, domain).unwrap_or_default()
    }

    unsafe fn register(&self, address: Address, _: usize) -> Result<Box<dyn Memory>, Fault> {
        Ok(Box::new(address))
    }

    fn allocate_shareable(&self, bytes: usize) -> Result<Arc<dyn Shareable>, Fault> {
        Ok(Arc::new(file_memory::SharedPages::new(bytes)?))
    }

    fn import(&self, descriptor: BorrowedFd<'_>, kind: Exported, bytes: usize) -> Result<Box<dyn Memory>, Fault> {
        file_memory::import(descriptor, kind, bytes)
    }

    unsafe fn copy_now(&self, to: Pitched, from: Pitched, bytes: usize) -> Result<(), Fault> {
        // SAFETY: the caller vouches for both ranges.
        unsafe { Work::Copy(Transfer { to, from, extent: [bytes, 1, 1] }).run(&self.pool) }
    }
}
