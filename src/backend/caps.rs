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
#[derive(Clone)]
pub struct Maker {
    pub name: String,
    pub id: u32,
}
