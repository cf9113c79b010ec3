//! The one table of what a device offers. The extension queries and the compiler's macros both come from it, and a
//! test holds `docs/extensions.md` against it. A row is added only when its feature works in full.

use super::Device;
use super::cl::*;
use crate::backend::Maker;
use crate::settings::{Brand, SETTINGS};

pub struct Feature {
    pub name: &'static str,
    pub version: cl_version,
    offered: fn(&Device) -> bool,
}

const V1: cl_version = version(1, 0, 0);
const V3: cl_version = version(3, 0, 0);

const fn row(name: &'static str, version: cl_version, offered: fn(&Device) -> bool) -> Feature {
    Feature { name, version, offered }
}

fn always(_: &Device) -> bool {
    true
}

fn on_cuda(device: &Device) -> bool {
    !device.is_cpu() && device.caps().maker == Maker::nvidia()
}

fn if_present(device: &Device) -> bool {
    device.caps().is_present
}

fn on_cpu(device: &Device) -> bool {
    device.is_cpu()
}

fn on_gpus(device: &Device) -> bool {
    !device.is_cpu()
}

/// Programs that see cl_intel_subgroups take kernels for Intel's small GPUs, which are slower on ours than their usual
/// ones. The functions work all the same.
fn suits_intels_kernels(device: &Device) -> bool {
    device.is_cpu() || device.platform().brand == Some(Brand::Intel)
}

/// Every device lists these too.
pub const PLATFORM: &[Feature] = &[
    row("cl_khr_icd", version(2, 0, 0), always),
    row("cl_khr_extended_versioning", V1, always),
    row("cl_amd_event_callback", V1, always),
    row("cl_amd_object_metadata", V1, always),
    row("cl_amd_offline_devices", V1, always),
];

const EXTENSIONS: &[Feature] = &[
    row("cl_khr_byte_addressable_store", V1, always),
    row("cl_khr_fp64", V1, always),
    row("cl_khr_global_int32_base_atomics", V1, always),
    row("cl_khr_global_int32_extended_atomics", V1, always),
    row("cl_khr_int64_base_atomics", V1, always),
    row("cl_khr_int64_extended_atomics", V1, always),
    row("cl_khr_local_int32_base_atomics", V1, always),
    row("cl_khr_local_int32_extended_atomics", V1, always),
    row("cl_khr_fp16", V1, always),
    row("cl_khr_3d_image_writes", V1, always),
    row("cl_khr_depth_images", V1, always),
    row("cl_khr_image2d_from_buffer", V1, always),
    row("cl_khr_srgb_image_writes", V1, always),
    row("cl_khr_subgroups", V1, always),
    row("cl_khr_subgroup_ballot", V1, always),
    row("cl_khr_subgroup_clustered_reduce", V1, always),
    row("cl_khr_subgroup_extended_types", V1, always),
    row("cl_khr_subgroup_non_uniform_arithmetic", V1, always),
    row("cl_khr_subgroup_non_uniform_vote", V1, always),
    row("cl_khr_subgroup_rotate", V1, always),
    row("cl_khr_subgroup_shuffle", V1, always),
    row("cl_khr_subgroup_shuffle_relative", V1, always),
    row("cl_khr_extended_bit_ops", V1, always),
    row("cl_khr_integer_dot_product", version(2, 0, 0), always),
    row("cl_khr_kernel_clock", V1, always),
    row("cl_khr_il_program", V1, always),
    row("cl_khr_expect_assume", V1, always),
    row("cl_khr_spirv_extended_debug_info", V1, always),
    row("cl_khr_spirv_linkonce_odr", V1, always),
    row("cl_khr_spirv_no_integer_wrap_decoration", V1, always),
    row("cl_khr_spirv_queries", V1, always),
    row("cl_khr_suggested_local_work_size", V1, always),
    row("cl_khr_command_buffer", version(0, 9, 8), always),
    row("cl_khr_command_buffer_mutable_dispatch", version(0, 9, 5), always),
    row("cl_khr_semaphore", V1, always),
    row("cl_khr_external_memory", version(1, 0, 1), if_present),
    row("cl_khr_external_memory_dma_buf", V1, |device| {
        device.external_memory_types().contains(&CL_EXTERNAL_MEMORY_HANDLE_DMA_BUF_KHR)
    }),
    row("cl_khr_external_memory_opaque_fd", V1, if_present),
    row("cl_khr_external_semaphore", version(1, 0, 1), if_present),
    row("cl_khr_external_semaphore_opaque_fd", V1, |device| {
        device.semaphore_import_types().contains(&CL_SEMAPHORE_HANDLE_OPAQUE_FD_KHR)
    }),
    row("cl_khr_external_semaphore_sync_fd", V1, if_present),
    row("cl_khr_gl_sharing", V1, if_present),
    row("cl_khr_gl_event", V1, if_present),
    row("cl_khr_gl_depth_images", V1, if_present),
    row("cl_khr_create_command_queue", V1, always),
    row("cl_khr_device_uuid", V1, always),
    row("cl_khr_pci_bus_info", V1, |device| on_gpus(device) && if_present(device)),
    row("cl_khr_terminate_context", V1, on_cpu),
    row("cl_ext_buffer_device_address", version(1, 0, 2), always),
    row("cl_ext_cxx_for_opencl", V1, always),
    row("cl_ext_device_fission", V1, on_cpu),
    row("cl_ext_float_atomics", V1, always),
    row("cl_amd_assembly_program", V1, on_gpus),
    // Its addresses are not true ones, and a capture card must not be pointed at them.
    row("cl_amd_bus_addressable_memory", V1, |_| SETTINGS.bus_addressable),
    row("cl_amd_copy_buffer_p2p", V1, always),
    // Programs take this name to mean AMD's hardware. CUDA devices answer its queries all the same.
    row("cl_amd_device_attribute_query", V1, |device| !on_cuda(device)),
    row("cl_amd_fp64", V1, always),
    row("cl_amd_liquid_flash", V1, always),
    row("cl_amd_media_ops", V1, always),
    row("cl_amd_media_ops2", V1, always),
    row("cl_amd_planar_yuv", V1, always),
    row("cl_amd_popcnt", V1, always),
    row("cl_amd_printf", V1, always),
    row("cl_amd_vec3", V1, always),
    row("cl_arm_import_memory", version(1, 1, 0), always),
    row("cl_arm_import_memory_dma_buf", version(1, 1, 0), on_cpu),
    row("cl_arm_import_memory_host", version(1, 1, 0), always),
    row("cl_arm_scheduling_controls", version(0, 1, 0), on_cpu),
    row("cl_ferricl_native_streams", V1, |device| on_gpus(device) && if_present(device)),
    row("cl_intel_required_subgroup_size", V1, always),
    row("cl_intel_spirv_subgroups", V1, suits_intels_kernels),
    row("cl_intel_subgroups", V1, suits_intels_kernels),
    row("cl_intel_subgroups_char", V1, suits_intels_kernels),
    row("cl_intel_subgroups_long", V1, suits_intels_kernels),
    row("cl_intel_subgroups_short", version(1, 1, 0), suits_intels_kernels),
    row("cl_intel_unified_shared_memory", version(1, 1, 0), always),
    row("cl_nv_compiler_options", V1, on_cuda),
    row("cl_nv_create_buffer", V1, on_cuda),
    row("cl_nv_device_attribute_query", V1, on_cuda),
    row("cl_nv_pragma_unroll", V1, on_cuda),
];

const LANGUAGE: &[Feature] = &[
    row("__opencl_c_atomic_order_acq_rel", V3, always),
    row("__opencl_c_atomic_order_seq_cst", V3, always),
    row("__opencl_c_atomic_scope_all_devices", V3, Device::shares_atomics),
    row("__opencl_c_atomic_scope_device", V3, always),
    row("__opencl_c_fp64", V3, always),
    row("__opencl_c_int64", V3, always),
    row("__opencl_c_3d_image_writes", V3, always),
    row("__opencl_c_generic_address_space", V3, always),
    row("__opencl_c_images", V3, always),
    row("__opencl_c_integer_dot_product_input_4x8bit", V3, always),
    row("__opencl_c_integer_dot_product_input_4x8bit_packed", V3, always),
    row("__opencl_c_kernel_clock_scope_device", V3, always),
    row("__opencl_c_kernel_clock_scope_work_group", V3, always),
    row("__opencl_c_kernel_clock_scope_sub_group", V3, always),
    row("__opencl_c_program_scope_global_variables", V3, always),
    row("__opencl_c_read_write_images", V3, always),
    row("__opencl_c_subgroups", V3, always),
    row("__opencl_c_work_group_collective_functions", V3, always),
    row("__opencl_c_ext_fp16_global_atomic_load_store", V3, always),
    row("__opencl_c_ext_fp16_global_atomic_add", V3, always),
    row("__opencl_c_ext_fp16_global_atomic_min_max", V3, always),
    row("__opencl_c_ext_fp16_local_atomic_load_store", V3, always),
    row("__opencl_c_ext_fp16_local_atomic_add", V3, always),
    row("__opencl_c_ext_fp16_local_atomic_min_max", V3, always),
    row("__opencl_c_ext_fp32_global_atomic_add", V3, always),
    row("__opencl_c_ext_fp32_global_atomic_min_max", V3, always),
    row("__opencl_c_ext_fp32_local_atomic_add", V3, always),
    row("__opencl_c_ext_fp32_local_atomic_min_max", V3, always),
    row("__opencl_c_ext_fp64_global_atomic_add", V3, always),
    row("__opencl_c_ext_fp64_global_atomic_min_max", V3, always),
    row("__opencl_c_ext_fp64_local_atomic_add", V3, always),
    row("__opencl_c_ext_fp64_local_atomic_min_max", V3, always),
];

impl Device {
    pub fn extensions(&self) -> impl Iterator<Item = &'static Feature> {
        PLATFORM.iter().chain(EXTENSIONS).filter(|feature| (feature.offered)(self))
    }

    /// The optional features of OpenCL C 3.0.
    pub fn language_features(&self) -> impl Iterator<Item = &'static Feature> {
        LANGUAGE.iter().filter(|feature| (feature.offered)(self))
    }

    pub fn has_extension(&self, name: &str) -> bool {
        self.extensions().any(|feature| feature.name == name)
    }

    /// The macros that kernels see.
    pub(super) fn language(&self) -> Vec<&'static str> {
        self.extensions().chain(self.language_features()).map(|feature| feature.name).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_manual_lists_exactly_the_table() {
        let rows = include_str!("../../docs/extensions.md").lines().filter_map(|line| line.strip_prefix("| `"));
        let names = rows.filter_map(|row| row.split('`').next());
        let mut documented: Vec<_> =
            names.filter(|name| name.starts_with("cl_") || name.starts_with("__opencl_c_")).collect();
        let mut offered: Vec<_> =
            [PLATFORM, EXTENSIONS, LANGUAGE].iter().flat_map(|table| *table).map(|row| row.name).collect();
        documented.sort_unstable();
        offered.sort_unstable();
        assert_eq!(documented, offered);
    }
}
