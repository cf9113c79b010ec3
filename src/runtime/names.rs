//! What a platform calls itself.
//!
//! Programs parse a vendor's version strings, and refuse releases that they know to be faulty. So each string starts in
//! the vendor's format, with the number of a recent release, and goes on to name FerriCL.

use crate::backend::Maker;
use crate::compiler;
use crate::settings::Brand;

const OPENCL: &str = "OpenCL 3.1";
const RELEASE: &str = env!("CARGO_PKG_VERSION");

pub struct Names {
    pub platform: &'static str,
    pub vendor: &'static str,
    pub platform_version: String,
    pub device_version: String,
    /// Programs key their own caches of binaries by this.
    pub driver_version: String,
}

impl Names {
    pub fn of(brand: Option<Brand>) -> Self {
        let (platform, vendor, [of_platform, of_device, of_driver]) = match brand {
            None => ("FerriCL", "The FerriCL project", [""; 3]),
            Some(Brand::Amd) => (
                "AMD Accelerated Parallel Processing",
                "Advanced Micro Devices, Inc.",
                ["AMD-APP (3635.0) ", "AMD-APP (3635.0) ", "3635.0 (HSA1.1,LC) FerriCL "],
            ),
            Some(Brand::Nvidia) => ("NVIDIA CUDA", "NVIDIA Corporation", ["CUDA 13.0.0 ", "CUDA ", "580.0 FerriCL "]),
            Some(Brand::Intel) => {
                ("Intel(R) OpenCL", "Intel(R) Corporation", ["LINUX ", "(Build 0) ", "2026.0.0.0 FerriCL "])
            }
        };
        Self {
            platform,
            vendor,
            platform_version: format!("{OPENCL} {of_platform}FerriCL {RELEASE}"),
            device_version: format!("{OPENCL} {of_device}FerriCL {RELEASE}"),
            driver_version: format!("{of_driver}{RELEASE} ({})", compiler::ID),
        }
    }
}

/// By the PCI vendor id, of which AMD has one for GPUs and one for CPUs.
pub fn brand_of(maker: &Maker) -> Option<Brand> {
    match maker.id {
        0x1002 | 0x1022 => Some(Brand::Amd),
        0x10de => Some(Brand::Nvidia),
        0x8086 => Some(Brand::Intel),
        _ => None,
    }
}

pub fn word_for(brand: Brand) -> &'static str {
    match brand {
        Brand::Amd => "AMD",
        Brand::Nvidia => "NVIDIA",
        Brand::Intel => "Intel",
    }
}
