//! What a device is and can do.

use crate::compiler::Target;

#[derive(Clone)]
pub struct Caps {
    pub name: String,
    /// The product's name, where `name` is a processor's.
    pub board: String,
    pub maker: Maker,
    pub target: Target,
    pub uuid: [u8; 16],
    pub compute_units: u32,
    pub clock_mhz: u32,
    pub memory_bytes: u64,
    pub cache_bytes: u64,
    pub cache_line_bytes: u32,
    pub local_bytes: u64,
    pub max_group_items: usize,
    pub max_group_size: [usize; 3],
    /// Work-items that run together: a warp or wavefront, or the 32-bit lanes of a vector register.
    pub lanes: usize,
    /// False for a device that is only compiled for.
    pub is_present: bool,
    pub gpu: Option<GpuCaps>,
}

#[derive(Clone, Default)]
pub struct GpuCaps {
    pub pci: PciAddress,
    pub error_correction: bool,
    pub integrated: bool,
    pub has_watchdog: bool,
    pub copy_engines: u32,
    pub registers_per_group: u32,
    pub memory_bus_bits: u32,
    pub local_bytes_per_unit: u32,
    /// The host can load and store at a device address.
    pub memory_is_mapped: bool,
    /// It has managed memory, which the host may use while kernels run.
    pub has_managed_memory: bool,
    /// Atomics on that memory work between it and the host.
    pub shares_atomics: bool,
    /// Kernels reach all of the process's memory.
    pub reaches_pageable_memory: bool,
    /// Its runtime imports dma-bufs as well as opaque descriptors of memory.
    pub imports_dma_bufs: bool,
    /// Its runtime imports opaque descriptors of semaphores.
    pub imports_semaphores: bool,
    /// NVIDIA's major and minor version.
    pub compute_capability: [u32; 2],
}

#[derive(Clone, Copy, Default)]
pub struct PciAddress {
    pub domain: u32,
    pub bus: u32,
    pub device: u32,
    pub function: u32,
}

/// The vendor string and PCI vendor id, as that vendor's own driver reports them.
#[derive(Clone, PartialEq)]
pub struct Maker {
    pub name: String,
    pub id: u32,
}

impl PciAddress {
    /// The product's PCI device id, if the system tells it.
    pub fn device_id(self) -> Option<u32> {
        let Self { domain, bus, device, function } = self;
        let text = std::fs::read_to_string(format!(
            "/sys/bus/pci/devices/{domain:04x}:{bus:02x}:{device:02x}.{function}/device"
        ));
        u32::from_str_radix(text.ok()?.trim().strip_prefix("0x")?, 16).ok()
    }
}

impl Maker {
    pub fn amd() -> Self {
        Self { name: "Advanced Micro Devices, Inc.".into(), id: 0x1002 }
    }

    pub fn nvidia() -> Self {
        Self { name: "NVIDIA Corporation".into(), id: 0x10de }
    }
}
