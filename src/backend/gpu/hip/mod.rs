//! AMD GPUs, through ROCm's HIP runtime.

mod interop;
mod locate;
mod runtime;

use super::call::Call;
use super::device::offer_all;
use crate::backend::{Caps, Fault, Found, GpuCaps, Maker, PciAddress};
use crate::compiler::Target;
use runtime::{Hip, attribute::*};

/// HIP up to 6.2 takes no more groups than this in y and z, whatever the device reports.
const MAX_GROUPS: [u64; 3] = [i32::MAX as u64, 65535, 65535];

/// The processors that share the host's memory. HIP before 6.2 says of every GPU that it does not.
const APUS: [&str; 10] =
    ["gfx902", "gfx909", "gfx90c", "gfx1013", "gfx1033", "gfx1035", "gfx1036", "gfx1103", "gfx1150", "gfx1151"];

pub fn discover() -> Found {
    let (hip, note) = match locate::runtime() {
        Ok(found) => found,
        Err(note) => return Found { devices: Vec::new(), notes: vec![note] },
    };
    offer_all(hip, note, |call, ordinal| describe(hip, call, ordinal))
}

fn describe(hip: &Hip, call: &Call, ordinal: i32) -> Result<(Caps, [u64; 3]), Fault> {
    let ask = |attribute| call.attribute(attribute, ordinal);
    let (board, uuid, memory_bytes) = call.identify(ordinal)?;
    let name = hip.target_id(ordinal)?;
    let processor = name.split(':').next().unwrap_or_default();
    let unknown = || {
        let remedy = "If it runs the code of a known one, set HSA_OVERRIDE_GFX_VERSION to that";
        Fault::Failed(format!("the compiler does not know the processor {processor}. {remedy}"))
    };
    let integrated = ask(INTEGRATED)? != 0 || hip.version < [6, 2] && APUS.contains(&processor);
    let has_managed_memory = ask(CONCURRENT_MANAGED_ACCESS)? != 0;
    let caps = Caps {
        target: Target::amd(&name).ok_or_else(unknown)?,
        board: if board.is_empty() { name.clone() } else { board },
        name,
        maker: Maker::amd(),
        uuid,
        compute_units: ask(MULTIPROCESSOR_COUNT)?,
        clock_mhz: ask(CLOCK_RATE)? / 1000,
        memory_bytes,
        cache_bytes: ask(L2_CACHE_SIZE)?.into(),
        cache_line_bytes: 64,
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
            integrated,
            memory_bus_bits: ask(MEMORY_BUS_WIDTH)?,
            local_bytes_per_unit: ask(MAX_SHARED_MEMORY_PER_MULTIPROCESSOR)?,
            memory_is_mapped: ask(IS_LARGE_BAR)? != 0,
            has_managed_memory,
            shares_atomics: has_managed_memory && ask(HOST_NATIVE_ATOMIC_SUPPORTED)? != 0,
            reaches_pageable_memory: ask(PAGEABLE_MEMORY_ACCESS)? != 0,
            imports_dma_bufs: true,
            ..GpuCaps::default()
        }),
    };
    Ok((caps, MAX_GROUPS))
}
