//! The answers to `clGetDeviceInfo`.

use crate::platform;
use crate::prelude::*;
use driver::backend::GpuCaps;
use driver::compiler::DotProducts;
use driver::compiler::{Target, spirv};
use driver::runtime::Image;
use std::ffi::CStr;

const IEEE: cl_device_fp_config =
    CL_FP_DENORM | CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST | CL_FP_ROUND_TO_ZERO | CL_FP_ROUND_TO_INF | CL_FP_FMA;
const ATOMICS: cl_bitfield = CL_DEVICE_ATOMIC_ORDER_RELAXED
    | CL_DEVICE_ATOMIC_ORDER_ACQ_REL
    | CL_DEVICE_ATOMIC_ORDER_SEQ_CST
    | CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP
    | CL_DEVICE_ATOMIC_SCOPE_DEVICE;
const FLOAT_ATOMICS: cl_bitfield = CL_DEVICE_GLOBAL_FP_ATOMIC_LOAD_STORE_EXT
    | CL_DEVICE_GLOBAL_FP_ATOMIC_ADD_EXT
    | CL_DEVICE_GLOBAL_FP_ATOMIC_MIN_MAX_EXT
    | CL_DEVICE_LOCAL_FP_ATOMIC_LOAD_STORE_EXT
    | CL_DEVICE_LOCAL_FP_ATOMIC_ADD_EXT
    | CL_DEVICE_LOCAL_FP_ATOMIC_MIN_MAX_EXT;
const LANGUAGE_VERSIONS: [cl_version; 5] =
    [version(1, 0, 0), version(1, 1, 0), version(1, 2, 0), version(3, 0, 0), version(3, 1, 0)];

pub fn answer(device: &Arc<Device>, name: cl_uint, out: Reply) -> Result<()> {
    let (caps, is_cpu) = (device.caps(), device.is_cpu());
    // A GPU's work-items are its lanes already.
    let native_width = |bytes: usize| if is_cpu { (4 * caps.lanes / bytes).min(16) as cl_uint } else { 1 };
    let atomics = ATOMICS | if device.shares_atomics() { CL_DEVICE_ATOMIC_SCOPE_ALL_DEVICES } else { 0 };
    match name {
        CL_DEVICE_TYPE => out.put::<cl_device_type>(device.kind()),
        CL_DEVICE_NAME => out.text(device.name()),
        CL_DEVICE_VENDOR => out.text(&caps.maker.name),
        CL_DEVICE_VENDOR_ID => out.put::<cl_uint>(caps.maker.id),
        CL_DEVICE_PLATFORM => out.handle(device.platform()),
        CL_DEVICE_PROFILE => out.text("FULL_PROFILE"),
        CL_DEVICE_VERSION => out.text(&device.platform().names.device_version),
        CL_DEVICE_NUMERIC_VERSION => out.put::<cl_version>(platform::NUMERIC_VERSION),
        CL_DRIVER_VERSION => {
            let offline = if caps.is_present { "" } else { " [Offline]" };
            // Programs that keep binaries look at this, and one from an ordinary run would give reports no lines.
            let sanitizer = if caps.target.is_sanitized() { " [Sanitizer]" } else { "" };
            out.text(format!("{}{sanitizer}{offline}", device.platform().names.driver_version))
        }
        CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED => out.text("v0000-01-01-00"),
        CL_DEVICE_EXTENSIONS => out.names(device.extensions()),
        CL_DEVICE_EXTENSIONS_WITH_VERSION => out.versions(device.extensions()),
        CL_DEVICE_AVAILABLE => out.flag(caps.is_present),
        CL_DEVICE_COMPILER_AVAILABLE | CL_DEVICE_LINKER_AVAILABLE => out.flag(true),

        CL_DEVICE_OPENCL_C_VERSION => out.text("OpenCL C 1.2 FerriCL"),
        CL_DEVICE_OPENCL_C_ALL_VERSIONS => out.list(&LANGUAGE_VERSIONS.map(|v| cl_name_version::new("OpenCL C", v))),
        CL_DEVICE_OPENCL_C_FEATURES => out.versions(device.language_features()),
        CL_DEVICE_SINGLE_FP_CONFIG => out.put::<cl_device_fp_config>(IEEE | CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT),
        CL_DEVICE_DOUBLE_FP_CONFIG => out.put::<cl_device_fp_config>(IEEE),
        CL_DEVICE_HALF_FP_CONFIG => out.put::<cl_device_fp_config>(IEEE),
        CL_DEVICE_SINGLE_FP_ATOMIC_CAPABILITIES_EXT..=CL_DEVICE_HALF_FP_ATOMIC_CAPABILITIES_EXT => {
            out.put::<cl_bitfield>(FLOAT_ATOMICS)
        }
        CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT
        | CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT
        | CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT
        | CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS => out.flag(true),
        CL_DEVICE_MAX_NUM_SUB_GROUPS => {
            out.put::<cl_uint>(caps.max_group_items as cl_uint / caps.target.sub_group_sizes()[0])
        }
        CL_DEVICE_SUB_GROUP_SIZES_INTEL => {
            out.list(&Vec::from_iter(caps.target.sub_group_sizes().iter().map(|&size| size as usize)))
        }
        CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE => out.put::<usize>(Target::MOST_VARIABLE_BYTES as usize),
        // Initial values make the program's binary as large as its variables.
        CL_DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE => out.put::<usize>(16 << 20),
        CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES => out.put::<cl_bitfield>(atomics),
        CL_DEVICE_ATOMIC_FENCE_CAPABILITIES => out.put::<cl_bitfield>(atomics | CL_DEVICE_ATOMIC_SCOPE_WORK_ITEM),
        CL_DEVICE_PRINTF_BUFFER_SIZE => out.put::<usize>(Device::PRINTF_BUFFER_BYTES),

        CL_DEVICE_MAX_COMPUTE_UNITS => out.put::<cl_uint>(caps.compute_units),
        CL_DEVICE_MAX_CLOCK_FREQUENCY => out.put::<cl_uint>(caps.clock_mhz),
        CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS => out.put::<cl_uint>(3),
        CL_DEVICE_MAX_WORK_ITEM_SIZES => out.list::<usize>(&caps.max_group_size),
        CL_DEVICE_MAX_WORK_GROUP_SIZE => out.put::<usize>(caps.max_group_items),
        CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE => out.put::<usize>(caps.lanes),
        CL_DEVICE_MAX_PARAMETER_SIZE => out.put::<usize>(Device::MAX_PARAMETER_BYTES),
        CL_DEVICE_EXECUTION_CAPABILITIES => {
            out.put::<cl_device_exec_capabilities>(CL_EXEC_KERNEL | if is_cpu { CL_EXEC_NATIVE_KERNEL } else { 0 })
        }
        CL_DEVICE_QUEUE_ON_HOST_PROPERTIES => out.put::<cl_command_queue_properties>(Queue::SUPPORTED),
        CL_DEVICE_PROFILING_TIMER_RESOLUTION => out.put::<usize>(if is_cpu { 1 } else { 1000 }),
        CL_DEVICE_PREFERRED_INTEROP_USER_SYNC => out.flag(true),

        CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR
        | CL_DEVICE_PREFERRED_VECTOR_WIDTH_SHORT
        | CL_DEVICE_PREFERRED_VECTOR_WIDTH_INT
        | CL_DEVICE_PREFERRED_VECTOR_WIDTH_LONG
        | CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF
        | CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT
        | CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE => out.put::<cl_uint>(1),
        CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR => out.put::<cl_uint>(native_width(1)),
        CL_DEVICE_NATIVE_VECTOR_WIDTH_SHORT => out.put::<cl_uint>(native_width(2)),
        CL_DEVICE_NATIVE_VECTOR_WIDTH_INT
        | CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF
        | CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT => out.put::<cl_uint>(native_width(4)),
        CL_DEVICE_NATIVE_VECTOR_WIDTH_LONG | CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE => {
            out.put::<cl_uint>(native_width(8))
        }

        CL_DEVICE_ADDRESS_BITS => out.put::<cl_uint>(64),
        CL_DEVICE_ENDIAN_LITTLE => out.flag(true),
        CL_DEVICE_GLOBAL_MEM_SIZE => out.put::<cl_ulong>(caps.memory_bytes),
        CL_DEVICE_MAX_MEM_ALLOC_SIZE => out.put::<cl_ulong>(device.max_allocation()),
        CL_DEVICE_MEM_BASE_ADDR_ALIGN => out.put::<cl_uint>(8 * Device::BUFFER_ALIGNMENT as cl_uint),
        CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE => out.put::<cl_uint>(Device::BUFFER_ALIGNMENT as cl_uint),
        CL_DEVICE_GLOBAL_MEM_CACHE_TYPE => out.put::<cl_device_mem_cache_type>(CL_READ_WRITE_CACHE),
        CL_DEVICE_GLOBAL_MEM_CACHE_SIZE => out.put::<cl_ulong>(caps.cache_bytes),
        CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE => out.put::<cl_uint>(caps.cache_line_bytes),
        // Constant memory is global memory on every device, so these two limits are not enforced.
        CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE => out.put::<cl_ulong>(64 << 20),
        CL_DEVICE_MAX_CONSTANT_ARGS => out.put::<cl_uint>(64),
        CL_DEVICE_LOCAL_MEM_TYPE => out.put::<cl_device_local_mem_type>(if is_cpu { CL_GLOBAL } else { CL_LOCAL }),
        CL_DEVICE_LOCAL_MEM_SIZE => out.put::<cl_ulong>(caps.local_bytes),
        CL_DEVICE_ERROR_CORRECTION_SUPPORT => out.flag(caps.gpu.as_ref().is_some_and(|gpu| gpu.error_correction)),
        CL_DEVICE_HOST_UNIFIED_MEMORY => out.flag(caps.gpu.as_ref().is_none_or(|gpu| gpu.integrated)),
        CL_DEVICE_PREFERRED_PLATFORM_ATOMIC_ALIGNMENT
        | CL_DEVICE_PREFERRED_GLOBAL_ATOMIC_ALIGNMENT
        | CL_DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT => out.put::<cl_uint>(0),

        CL_DEVICE_SVM_CAPABILITIES => out.put::<cl_device_svm_capabilities>(device.svm_capabilities()),

        CL_DEVICE_OPENCL_C_NUMERIC_VERSION_KHR => out.put::<cl_version>(version(1, 2, 0)),
        CL_DEVICE_CXX_FOR_OPENCL_NUMERIC_VERSION_EXT => out.put::<cl_version>(version(1, 0, 0)),
        CL_DEVICE_UUID_KHR => out.list::<u8>(&caps.uuid),
        CL_DRIVER_UUID_KHR => out.list::<u8>(format!("fcl-{}", driver::compiler::ID).as_bytes()),
        CL_DEVICE_LUID_VALID_KHR => out.flag(false),
        CL_DEVICE_LUID_KHR => out.list::<u8>(&[0; 8]),
        CL_DEVICE_NODE_MASK_KHR => out.put::<cl_uint>(0),
        // clinfo also asks by the number that the query had in OpenCL 1.2.
        CL_DEVICE_TERMINATE_CAPABILITY_KHR | 0x200F => {
            out.put::<cl_bitfield>(if is_cpu { CL_DEVICE_TERMINATE_CAPABILITY_CONTEXT_KHR } else { 0 })
        }
        CL_DEVICE_SCHEDULING_CONTROLS_CAPABILITIES_ARM if is_cpu => {
            out.put::<cl_bitfield>(crate::arm::SCHEDULING_CONTROLS)
        }
        // Of controls that we lack. clinfo asks for them all the same.
        CL_DEVICE_SUPPORTED_REGISTER_ALLOCATIONS_ARM if is_cpu => out.list::<cl_int>(&[]),
        CL_DEVICE_MAX_WARP_COUNT_ARM if is_cpu => out.put::<cl_uint>(0),
        CL_DEVICE_INTEGER_DOT_PRODUCT_CAPABILITIES_KHR => out.put(
            CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_PACKED_KHR | CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_KHR,
        ),
        CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_8BIT_KHR
        | CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_4x8BIT_PACKED_KHR => {
            let [alike, mixed] =
                [DotProducts::SameSigns, DotProducts::AnySigns].map(|least| caps.target.dot_products >= least);
            // Signed, unsigned and mixed, and then each of those with a saturating sum.
            out.list(&[alike, alike, mixed, alike, alike, mixed].map(cl_bool::from))
        }
        CL_DEVICE_SEMAPHORE_TYPES_KHR => out.put::<cl_uint>(CL_SEMAPHORE_TYPE_BINARY_KHR),
        CL_DEVICE_SEMAPHORE_IMPORT_HANDLE_TYPES_KHR => out.list(device.semaphore_import_types()),
        CL_DEVICE_SEMAPHORE_EXPORT_HANDLE_TYPES_KHR => out.list(device.semaphore_export_types()),
        CL_DEVICE_EXTERNAL_MEMORY_IMPORT_HANDLE_TYPES_KHR
        | CL_DEVICE_EXTERNAL_MEMORY_IMPORT_ASSUME_LINEAR_IMAGES_HANDLE_TYPES_KHR => {
            out.list(device.external_memory_types())
        }
        CL_DEVICE_KERNEL_CLOCK_CAPABILITIES_KHR => out.put(
            CL_DEVICE_KERNEL_CLOCK_SCOPE_DEVICE_KHR
                | CL_DEVICE_KERNEL_CLOCK_SCOPE_WORK_GROUP_KHR
                | CL_DEVICE_KERNEL_CLOCK_SCOPE_SUB_GROUP_KHR,
        ),
        CL_DEVICE_PCI_BUS_INFO_KHR if let Some(GpuCaps { pci, .. }) = caps.gpu.as_ref().filter(|_| caps.is_present) => {
            out.list::<cl_uint>(&[pci.domain, pci.bus, pci.device, pci.function])
        }

        _ => {
            let extensions = [
                images,
                intermediate_languages,
                crate::command_buffer::answer,
                crate::partition::answer,
                crate::usm::answer,
                crate::amd::attributes::answer,
                nvidia,
            ];
            extensions.iter().find_map(|answer| answer(device, name, out)).unwrap_or_else(|| absent_feature(name, out))
        }
    }
}

fn images(_: &Device, name: cl_uint, out: Reply) -> Option<Result<()>> {
    Some(match name {
        CL_DEVICE_IMAGE_SUPPORT => out.flag(true),
        // Each is only an argument of eight bytes, so these limits are not enforced.
        CL_DEVICE_MAX_READ_IMAGE_ARGS
        | CL_DEVICE_MAX_WRITE_IMAGE_ARGS
        | CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS
        | CL_DEVICE_MAX_SAMPLERS => out.put::<cl_uint>(128),
        CL_DEVICE_IMAGE_PITCH_ALIGNMENT | CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT => out.put::<cl_uint>(1),
        CL_DEVICE_IMAGE2D_MAX_WIDTH | CL_DEVICE_IMAGE2D_MAX_HEIGHT => out.put::<usize>(Image::MOST_IN_PLANE),
        CL_DEVICE_IMAGE3D_MAX_WIDTH
        | CL_DEVICE_IMAGE3D_MAX_HEIGHT
        | CL_DEVICE_IMAGE3D_MAX_DEPTH
        | CL_DEVICE_IMAGE_MAX_ARRAY_SIZE => out.put::<usize>(Image::MOST_IN_VOLUME),
        CL_DEVICE_IMAGE_MAX_BUFFER_SIZE => out.put::<usize>(Image::MOST_IN_BUFFER),
        _ => return None,
    })
}

fn intermediate_languages(_: &Device, name: cl_uint, out: Reply) -> Option<Result<()>> {
    let addresses = |names: &[&CStr]| names.iter().map(|name| name.as_ptr().expose_provenance()).collect::<Vec<_>>();
    let versions = spirv::MINOR_VERSIONS;
    Some(match name {
        CL_DEVICE_IL_VERSION => {
            out.text(versions.map(|minor| format!("SPIR-V_1.{minor}")).collect::<Vec<_>>().join(" "))
        }
        CL_DEVICE_ILS_WITH_VERSION => {
            out.list(&versions.map(|minor| cl_name_version::new("SPIR-V", version(1, minor, 0))).collect::<Vec<_>>())
        }
        CL_DEVICE_SPIRV_EXTENDED_INSTRUCTION_SETS_KHR => out.list(&addresses(spirv::INSTRUCTION_SETS)),
        CL_DEVICE_SPIRV_EXTENSIONS_KHR => out.list(&addresses(spirv::EXTENSIONS)),
        CL_DEVICE_SPIRV_CAPABILITIES_KHR => {
            out.list(&spirv::CAPABILITIES.iter().map(|&capability| capability as cl_uint).collect::<Vec<_>>())
        }
        _ => return None,
    })
}

/// cl_nv_device_attribute_query.
fn nvidia(device: &Device, name: cl_uint, out: Reply) -> Option<Result<()>> {
    let gpu = device.caps().gpu.as_ref().filter(|_| device.has_extension("cl_nv_device_attribute_query"))?;
    Some(match name {
        CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV => out.put::<cl_uint>(gpu.compute_capability[0]),
        CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV => out.put::<cl_uint>(gpu.compute_capability[1]),
        CL_DEVICE_REGISTERS_PER_BLOCK_NV => out.put::<cl_uint>(gpu.registers_per_group),
        CL_DEVICE_WARP_SIZE_NV => out.put::<cl_uint>(device.caps().lanes as cl_uint),
        CL_DEVICE_GPU_OVERLAP_NV => out.flag(gpu.copy_engines > 0),
        CL_DEVICE_KERNEL_EXEC_TIMEOUT_NV => out.flag(gpu.has_watchdog),
        CL_DEVICE_INTEGRATED_MEMORY_NV => out.flag(gpu.integrated),
        CL_DEVICE_ATTRIBUTE_ASYNC_ENGINE_COUNT_NV => out.put::<cl_uint>(gpu.copy_engines),
        CL_DEVICE_PCI_BUS_ID_NV => out.put::<cl_uint>(gpu.pci.bus),
        CL_DEVICE_PCI_SLOT_ID_NV => out.put::<cl_uint>(gpu.pci.device << 3 | gpu.pci.function),
        CL_DEVICE_PCI_DOMAIN_ID_NV => out.put::<cl_uint>(gpu.pci.domain),
        _ => return None,
    })
}

/// What OpenCL 3.0 prescribes for the optional features that no device has.
fn absent_feature(name: cl_uint, out: Reply) -> Result<()> {
    match name {
        CL_DEVICE_PIPE_SUPPORT => out.flag(false),
        CL_DEVICE_MAX_PIPE_ARGS
        | CL_DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS
        | CL_DEVICE_PIPE_MAX_PACKET_SIZE
        | CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE
        | CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE
        | CL_DEVICE_MAX_ON_DEVICE_QUEUES
        | CL_DEVICE_MAX_ON_DEVICE_EVENTS => out.put::<cl_uint>(0),
        CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES | CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES => out.put::<cl_bitfield>(0),
        CL_DEVICE_BUILT_IN_KERNELS => out.text(""),
        CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION => out.versions([]),
        _ => out.unknown(name),
    }
}
