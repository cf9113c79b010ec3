//! NVIDIA GPUs, through the CUDA driver. The toolkit is not needed.

mod driver;
mod interop;

use super::call::Call;
use super::device::offer_all;
use crate::backend::{Caps, Fault, Found, GpuCaps, Maker, PciAddress};
use crate::compiler::Target;
use driver::{Cuda, attribute::*};

pub fn discover() -> Found {
    let cuda = match Cuda::open() {
        Ok(cuda) => cuda,
        Err(note) => return Found { devices: Vec::new(), notes: vec![note] },
    };
    let note = format!("using the driver for CUDA {}.{}", cuda.version / 1000, cuda.version % 1000 / 10);
    offer_all(cuda, note, |call, ordinal| describe(cuda, call, ordinal))
}

fn describe(cuda: &Cuda, call: &Call, ordinal: i32) -> Result<(Caps, [u64; 3]), Fault> {
    let ask = |attribute| call.attribute(attribute, ordinal);
    let (name, uuid, memory_bytes) = call.identify(ordinal)?;
    let [major, minor] = [ask(COMPUTE_CAPABILITY_MAJOR)?, ask(COMPUTE_CAPABILITY_MINOR)?];
    let too_old =
        || Fault::Failed(format!("{name} has compute capability {major}.{minor}; 5.0 is the oldest supported"));
    let has_managed_memory = ask(CONCURRENT_MANAGED_ACCESS)? != 0;
    let caps = Caps {
        target: Target::nvidia_with_driver(10 * major + minor, cuda.version as u32 / 1000).ok_or_else(too_old)?,
        board: name.clone(),
        name,
        maker: Maker::nvidia(),
        uuid,
        compute_units: ask(MULTIPROCESSOR_COUNT)?,
        clock_mhz: ask(CLOCK_RATE)? / 1000,
        memory_bytes,
        cache_bytes: ask(L2_CACHE_SIZE)?.into(),
        cache_line_bytes: 128,
        local_bytes: ask(MAX_SHARED_MEMORY_PER_BLOCK)?.into(),
        max_group_items: ask(MAX_THREADS_PER_BLOCK)? as usize,
        max_group_size: [ask(MAX_BLOCK_DIM_X)?, ask(MAX_BLOCK_DIM_Y)?, ask(MAX_BLOCK_DIM_Z)?].map(|n| n as usize),
        lanes: ask(WARP_SIZE)? as usize,
        is_present: true,
        gpu: Some(GpuCaps {
            pci: PciAddress {
                domain: ask(PCI_DOMAIN_ID)?,
                bus: ask(PCI_BUS_ID)?,
                device: ask(PCI_DEVICE_ID)?,
                function: 0,
            },
            error_correction: ask(ECC_ENABLED)? != 0,
            integrated: ask(INTEGRATED)? != 0,
            has_watchdog: ask(KERNEL_EXEC_TIMEOUT)? != 0,
            copy_engines: ask(ASYNC_ENGINE_COUNT)?,
            registers_per_group: ask(MAX_REGISTERS_PER_BLOCK)?,
            memory_bus_bits: ask(GLOBAL_MEMORY_BUS_WIDTH)?,
            local_bytes_per_unit: ask(MAX_SHARED_MEMORY_PER_MULTIPROCESSOR)?,
            memory_is_mapped: false,
            has_managed_memory,
            // An atomic of system scope draws its page over.
            shares_atomics: has_managed_memory,
            reaches_pageable_memory: ask(PAGEABLE_MEMORY_ACCESS)? != 0,
            imports_dma_bufs: false,
            imports_semaphores: true,
            compute_capability: [major, minor],
        }),
    };
    let max_groups = [ask(MAX_GRID_DIM_X)?, ask(MAX_GRID_DIM_Y)?, ask(MAX_GRID_DIM_Z)?].map(u64::from);
    Ok((caps, max_groups))
}
