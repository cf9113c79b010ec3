//! The device queries of cl_amd_device_attribute_query and cl_amd_copy_buffer_p2p. The CPU answers those that are not
//! about a GPU.

use crate::prelude::*;
use driver::backend::GpuCaps;
use std::sync::LazyLock;
use std::time::SystemTime;

/// What to add to a profiling time to get Unix time.
static TIMER_OFFSET: LazyLock<u64> = LazyLock::new(|| {
    SystemTime::UNIX_EPOCH.elapsed().map_or(0, |since| (since.as_nanos() as u64).saturating_sub(driver::clock::now()))
});

/// `None` for any other query.
pub fn answer(device: &Device, name: cl_uint, out: Reply) -> Option<Result<()>> {
    let caps = device.caps();
    Some(match name {
        CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_AMD => out.put::<usize>(256),
        CL_DEVICE_MAX_WORK_GROUP_SIZE_AMD => out.put::<usize>(caps.max_group_items),
        CL_DEVICE_MAX_ATOMIC_COUNTERS_EXT => out.put::<cl_uint>(0),
        CL_DEVICE_PREFERRED_CONSTANT_BUFFER_SIZE_AMD => out.put::<cl_ulong>(16 << 10),
        CL_DEVICE_PROFILING_TIMER_OFFSET_AMD => out.put::<cl_ulong>(*TIMER_OFFSET),
        CL_DEVICE_BOARD_NAME_AMD => out.text(&caps.board),
        CL_DEVICE_TOPOLOGY_AMD => out.list(&caps.gpu.as_ref().filter(|_| caps.is_present).map_or([0; 24], topology)),
        CL_DEVICE_NUM_P2P_DEVICES_AMD => out.put::<cl_uint>(device.peers().len() as cl_uint),
        CL_DEVICE_P2P_DEVICES_AMD => out.handles(device.peers()),
        _ => return of_gpu(device, caps.gpu.as_ref()?, name, out),
    })
}

/// `cl_device_topology_amd`, which has no PCI domain.
fn topology(gpu: &GpuCaps) -> [u8; 24] {
    let mut bytes = [0; 24];
    bytes[..4].copy_from_slice(&CL_DEVICE_TOPOLOGY_TYPE_PCIE_AMD.to_ne_bytes());
    bytes[21..].copy_from_slice(&[gpu.pci.bus, gpu.pci.device, gpu.pci.function].map(|part| part as u8));
    bytes
}

fn of_gpu(device: &Device, gpu: &GpuCaps, name: cl_uint, out: Reply) -> Option<Result<()>> {
    let caps = device.caps();
    if name == CL_DEVICE_GLOBAL_FREE_MEMORY_AMD {
        // In KiB: all that is free, and then the largest block if there is room. Device memory is paged, so they agree.
        let free = device.free_memory().map_err(|error| error.with_code(CL_INVALID_DEVICE));
        return Some(free.and_then(|bytes| out.list(&[bytes as usize >> 10; 2][..if out.room >= 16 { 2 } else { 1 }])));
    }
    let [major, minor] = caps.target.gfx_version();
    Some(out.put::<cl_uint>(match name {
        CL_DEVICE_PCIE_ID_AMD => caps.is_present.then(|| gpu.pci.device_id()).flatten().unwrap_or(0),
        // A compute unit is one of GCN, a work-group processor of RDNA or a multiprocessor of NVIDIA's: four
        // SIMDs each.
        CL_DEVICE_SIMD_PER_COMPUTE_UNIT_AMD => 4,
        CL_DEVICE_SIMD_WIDTH_AMD => {
            if major == 9 {
                16
            } else {
                32
            }
        }
        CL_DEVICE_SIMD_INSTRUCTION_WIDTH_AMD => 1,
        CL_DEVICE_WAVEFRONT_WIDTH_AMD => caps.lanes as cl_uint,
        CL_DEVICE_GLOBAL_MEM_CHANNELS_AMD => gpu.memory_bus_bits / 32,
        CL_DEVICE_GLOBAL_MEM_CHANNEL_BANKS_AMD => 4,
        CL_DEVICE_GLOBAL_MEM_CHANNEL_BANK_WIDTH_AMD => 256,
        CL_DEVICE_LOCAL_MEM_SIZE_PER_COMPUTE_UNIT_AMD => gpu.local_bytes_per_unit,
        CL_DEVICE_LOCAL_MEM_BANKS_AMD => 32,
        CL_DEVICE_THREAD_TRACE_SUPPORTED_AMD => CL_FALSE,
        CL_DEVICE_GFXIP_MAJOR_AMD => major,
        CL_DEVICE_GFXIP_MINOR_AMD => minor,
        CL_DEVICE_AVAILABLE_ASYNC_QUEUES_AMD => 8,
        // We have no real-time queues.
        CL_DEVICE_MAX_REAL_TIME_COMPUTE_QUEUES_AMD
        | CL_DEVICE_MAX_REAL_TIME_COMPUTE_UNITS_AMD
        | CL_DEVICE_MAX_REAL_TIME_COMPUTE_UNITS_GRANULARITY_AMD => 0,
        _ => return None,
    }))
}
