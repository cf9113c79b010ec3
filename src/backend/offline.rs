//! A GPU that is not there, but that programs can be built for.

use super::{
    Address, Caps, Device, Exported, Fault, Function, GpuCaps, Maker, Memory, Needs, Pitched, Placement, Program,
    Shareable, Stream,
};
use crate::compiler::{Code, Target};
use std::os::fd::BorrowedFd;
use std::sync::Arc;

struct Offline(Caps);

/// The limits are those that every GPU with this processor has.
pub fn device(target: Target) -> Arc<dyn Device> {
    let is_amd = target.gfx_version() != [0, 0];
    let local_bytes = if is_amd { 64 << 10 } else { 48 << 10 };
    Arc::new(Offline(Caps {
        name: target.processor.clone(),
        board: target.processor.clone(),
        maker: if is_amd { Maker::amd() } else { Maker::nvidia() },
        uuid: [0; 16],
        compute_units: 1,
        clock_mhz: 0,
        memory_bytes: 0,
        cache_bytes: 0,
        cache_line_bytes: 64,
        local_bytes,
        max_group_items: target.max_group_items as usize,
        max_group_size: [1024, 1024, if is_amd { 1024 } else { 64 }],
        lanes: target.sub_group_size as usize,
        is_present: false,
        gpu: Some(GpuCaps { local_bytes_per_unit: local_bytes as u32, ..GpuCaps::default() }),
        target,
    }))
}

fn absent<T>() -> Result<T, Fault> {
    Err(Fault::Failed("an offline device only compiles".into()))
}

impl Device for Offline {
    fn caps(&self) -> &Caps {
        &self.0
    }

    fn load(&self, code: &Code) -> Result<Program, Fault> {
        let needs = Needs { max_group_items: self.0.max_group_items, ..Needs::default() };
        let functions = code.kernels.iter().map(|_| Function::Offline(Arc::new(needs))).collect();
        Ok(Program { functions, variables: Vec::new() })
    }

    fn free_memory(&self) -> Result<u64, Fault> {
        Ok(0)
    }

    fn allocate(&self, _: usize, _: Placement) -> Result<Box<dyn Memory>, Fault> {
        absent()
    }

    fn stream(&self) -> Result<Box<dyn Stream>, Fault> {
        absent()
    }

    unsafe fn register(&self, _: Address, _: usize) -> Result<Box<dyn Memory>, Fault> {
        absent()
    }

    fn allocate_shareable(&self, _: usize) -> Result<Arc<dyn Shareable>, Fault> {
        absent()
    }

    fn import(&self, _: BorrowedFd<'_>, _: Exported, _: usize) -> Result<Box<dyn Memory>, Fault> {
        absent()
    }

    unsafe fn copy_now(&self, _: Pitched, _: Pitched, _: usize) -> Result<(), Fault> {
        absent()
    }
}
