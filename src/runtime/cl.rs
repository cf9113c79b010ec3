//! OpenCL's C types and tokens: those of `cl-sys`, and here the newer and the vendors' ones.
//!
//! A test holds every constant of this file against the C headers.

#![allow(non_camel_case_types, non_upper_case_globals)]

pub use cl_sys::*;

pub type cl_version = cl_uint;

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct cl_name_version {
    pub version: cl_version,
    pub name: [u8; 64],
}

impl cl_name_version {
    pub fn new(text: &str, version: cl_version) -> Self {
        let mut name = [0; 64];
        name[..text.len()].copy_from_slice(text.as_bytes());
        Self { version, name }
    }
}

pub const fn version(major: u32, minor: u32, patch: u32) -> cl_version {
    major << 22 | minor << 12 | patch
}

// OpenCL 2.2 and 3.0
pub const CL_PLATFORM_NUMERIC_VERSION: cl_uint = 0x0906;
pub const CL_PLATFORM_EXTENSIONS_WITH_VERSION: cl_uint = 0x0907;
pub const CL_DEVICE_NUMERIC_VERSION: cl_uint = 0x105E;
pub const CL_DEVICE_EXTENSIONS_WITH_VERSION: cl_uint = 0x1060;
pub const CL_DEVICE_ILS_WITH_VERSION: cl_uint = 0x1061;
pub const CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION: cl_uint = 0x1062;
pub const CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES: cl_uint = 0x1063;
pub const CL_DEVICE_ATOMIC_FENCE_CAPABILITIES: cl_uint = 0x1064;
pub const CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT: cl_uint = 0x1065;
pub const CL_DEVICE_OPENCL_C_ALL_VERSIONS: cl_uint = 0x1066;
pub const CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE: cl_uint = 0x1067;
pub const CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT: cl_uint = 0x1068;
pub const CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT: cl_uint = 0x1069;
pub const CL_DEVICE_OPENCL_C_FEATURES: cl_uint = 0x106F;
pub const CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES: cl_uint = 0x1070;
pub const CL_DEVICE_PIPE_SUPPORT: cl_uint = 0x1071;
pub const CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED: cl_uint = 0x1072;
pub const CL_QUEUE_PROPERTIES_ARRAY: cl_uint = 0x1098;
pub const CL_SAMPLER_PROPERTIES: cl_uint = 0x1158;
pub const CL_MEM_PROPERTIES: cl_uint = 0x110A;
pub const CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT: cl_uint = 0x116A;
pub const CL_PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT: cl_uint = 0x116B;
pub const CL_DEVICE_ATOMIC_ORDER_RELAXED: cl_bitfield = 1 << 0;
pub const CL_DEVICE_ATOMIC_ORDER_ACQ_REL: cl_bitfield = 1 << 1;
pub const CL_DEVICE_ATOMIC_ORDER_SEQ_CST: cl_bitfield = 1 << 2;
pub const CL_DEVICE_ATOMIC_SCOPE_WORK_ITEM: cl_bitfield = 1 << 3;
pub const CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP: cl_bitfield = 1 << 4;
pub const CL_DEVICE_ATOMIC_SCOPE_DEVICE: cl_bitfield = 1 << 5;
pub const CL_DEVICE_ATOMIC_SCOPE_ALL_DEVICES: cl_bitfield = 1 << 6;
pub const CL_INVALID_SPEC_ID: cl_int = -71;
pub const CL_COMMAND_SVM_MIGRATE_MEM: cl_uint = 0x120E;

// cl_khr_icd
pub const CL_PLATFORM_ICD_SUFFIX_KHR: cl_uint = 0x0920;

// cl_khr_fp16
pub const CL_DEVICE_HALF_FP_CONFIG: cl_uint = 0x1033;

// cl_ext_float_atomics
pub const CL_DEVICE_SINGLE_FP_ATOMIC_CAPABILITIES_EXT: cl_uint = 0x4231;
pub const CL_DEVICE_DOUBLE_FP_ATOMIC_CAPABILITIES_EXT: cl_uint = 0x4232;
pub const CL_DEVICE_HALF_FP_ATOMIC_CAPABILITIES_EXT: cl_uint = 0x4233;
pub const CL_DEVICE_GLOBAL_FP_ATOMIC_LOAD_STORE_EXT: cl_bitfield = 1 << 0;
pub const CL_DEVICE_GLOBAL_FP_ATOMIC_ADD_EXT: cl_bitfield = 1 << 1;
pub const CL_DEVICE_GLOBAL_FP_ATOMIC_MIN_MAX_EXT: cl_bitfield = 1 << 2;
pub const CL_DEVICE_LOCAL_FP_ATOMIC_LOAD_STORE_EXT: cl_bitfield = 1 << 16;
pub const CL_DEVICE_LOCAL_FP_ATOMIC_ADD_EXT: cl_bitfield = 1 << 17;
pub const CL_DEVICE_LOCAL_FP_ATOMIC_MIN_MAX_EXT: cl_bitfield = 1 << 18;

// cl_nv_device_attribute_query
pub const CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV: cl_uint = 0x4000;
pub const CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV: cl_uint = 0x4001;
pub const CL_DEVICE_REGISTERS_PER_BLOCK_NV: cl_uint = 0x4002;
pub const CL_DEVICE_WARP_SIZE_NV: cl_uint = 0x4003;
pub const CL_DEVICE_GPU_OVERLAP_NV: cl_uint = 0x4004;
pub const CL_DEVICE_KERNEL_EXEC_TIMEOUT_NV: cl_uint = 0x4005;
pub const CL_DEVICE_INTEGRATED_MEMORY_NV: cl_uint = 0x4006;
pub const CL_DEVICE_ATTRIBUTE_ASYNC_ENGINE_COUNT_NV: cl_uint = 0x4007;
pub const CL_DEVICE_PCI_BUS_ID_NV: cl_uint = 0x4008;
pub const CL_DEVICE_PCI_SLOT_ID_NV: cl_uint = 0x4009;
pub const CL_DEVICE_PCI_DOMAIN_ID_NV: cl_uint = 0x400A;

// cl_nv_create_buffer
pub const CL_MEM_LOCATION_HOST_NV: cl_mem_flags = 1 << 0;
pub const CL_MEM_PINNED_NV: cl_mem_flags = 1 << 1;

// cl_intel_global_variable_access
pub const CL_COMMAND_READ_GLOBAL_VARIABLE_INTEL: cl_uint = 0x418E;
pub const CL_COMMAND_WRITE_GLOBAL_VARIABLE_INTEL: cl_uint = 0x418F;

// Our advice for clEnqueueMemAdviseINTEL
pub const CL_MEM_ADVICE_SET_READ_MOSTLY_FERRICL: cl_uint = 1;
pub const CL_MEM_ADVICE_UNSET_READ_MOSTLY_FERRICL: cl_uint = 2;
pub const CL_MEM_ADVICE_SET_PREFERRED_LOCATION_FERRICL: cl_uint = 3;
pub const CL_MEM_ADVICE_UNSET_PREFERRED_LOCATION_FERRICL: cl_uint = 4;
pub const CL_MEM_ADVICE_SET_ACCESSED_BY_FERRICL: cl_uint = 5;
pub const CL_MEM_ADVICE_UNSET_ACCESSED_BY_FERRICL: cl_uint = 6;

// cl_khr_device_uuid, cl_khr_extended_versioning, cl_khr_pci_bus_info and cl_ext_cxx_for_opencl
pub const CL_DEVICE_UUID_KHR: cl_uint = 0x106A;
pub const CL_DRIVER_UUID_KHR: cl_uint = 0x106B;
pub const CL_DEVICE_LUID_VALID_KHR: cl_uint = 0x106C;
pub const CL_DEVICE_LUID_KHR: cl_uint = 0x106D;
pub const CL_DEVICE_NODE_MASK_KHR: cl_uint = 0x106E;
pub const CL_DEVICE_OPENCL_C_NUMERIC_VERSION_KHR: cl_uint = 0x105F;
pub const CL_DEVICE_PCI_BUS_INFO_KHR: cl_uint = 0x410F;
pub const CL_DEVICE_CXX_FOR_OPENCL_NUMERIC_VERSION_EXT: cl_uint = 0x4230;

// cl_khr_integer_dot_product
pub const CL_DEVICE_INTEGER_DOT_PRODUCT_CAPABILITIES_KHR: cl_uint = 0x1073;
pub const CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_8BIT_KHR: cl_uint = 0x1074;
pub const CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_4x8BIT_PACKED_KHR: cl_uint = 0x1075;
pub const CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_PACKED_KHR: cl_bitfield = 1 << 0;
pub const CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_KHR: cl_bitfield = 1 << 1;

// cl_khr_spirv_queries
pub const CL_DEVICE_SPIRV_EXTENDED_INSTRUCTION_SETS_KHR: cl_uint = 0x12B9;
pub const CL_DEVICE_SPIRV_EXTENSIONS_KHR: cl_uint = 0x12BA;
pub const CL_DEVICE_SPIRV_CAPABILITIES_KHR: cl_uint = 0x12BB;

// cl_khr_kernel_clock
pub const CL_DEVICE_KERNEL_CLOCK_CAPABILITIES_KHR: cl_uint = 0x1076;
pub const CL_DEVICE_KERNEL_CLOCK_SCOPE_DEVICE_KHR: cl_bitfield = 1 << 0;
pub const CL_DEVICE_KERNEL_CLOCK_SCOPE_WORK_GROUP_KHR: cl_bitfield = 1 << 1;
pub const CL_DEVICE_KERNEL_CLOCK_SCOPE_SUB_GROUP_KHR: cl_bitfield = 1 << 2;

// cl_khr_command_buffer and cl_khr_command_buffer_mutable_dispatch
pub const CL_DEVICE_COMMAND_BUFFER_CAPABILITIES_KHR: cl_uint = 0x12A9;
pub const CL_DEVICE_COMMAND_BUFFER_SUPPORTED_QUEUE_PROPERTIES_KHR: cl_uint = 0x129A;
pub const CL_DEVICE_COMMAND_BUFFER_REQUIRED_QUEUE_PROPERTIES_KHR: cl_uint = 0x12AA;
pub const CL_COMMAND_BUFFER_CAPABILITY_KERNEL_PRINTF_KHR: cl_bitfield = 1 << 0;
pub const CL_COMMAND_BUFFER_FLAGS_KHR: cl_uint = 0x1293;
pub const CL_INVALID_COMMAND_BUFFER_KHR: cl_int = -1138;
pub const CL_INVALID_SYNC_POINT_WAIT_LIST_KHR: cl_int = -1139;
pub const CL_COMMAND_BUFFER_QUEUES_KHR: cl_uint = 0x1294;
pub const CL_COMMAND_BUFFER_NUM_QUEUES_KHR: cl_uint = 0x1295;
pub const CL_COMMAND_BUFFER_REFERENCE_COUNT_KHR: cl_uint = 0x1296;
pub const CL_COMMAND_BUFFER_STATE_KHR: cl_uint = 0x1297;
pub const CL_COMMAND_BUFFER_PROPERTIES_ARRAY_KHR: cl_uint = 0x1298;
pub const CL_COMMAND_BUFFER_CONTEXT_KHR: cl_uint = 0x1299;
pub const CL_COMMAND_BUFFER_STATE_RECORDING_KHR: cl_uint = 0;
pub const CL_COMMAND_BUFFER_STATE_EXECUTABLE_KHR: cl_uint = 1;
pub const CL_COMMAND_COMMAND_BUFFER_KHR: cl_uint = 0x12A8;
pub const CL_COMMAND_BUFFER_SIMULTANEOUS_USE_KHR: cl_bitfield = 1 << 0;
pub const CL_COMMAND_BUFFER_MUTABLE_KHR: cl_bitfield = 1 << 1;
pub const CL_COMMAND_BUFFER_CAPABILITY_SIMULTANEOUS_USE_KHR: cl_bitfield = 1 << 2;
pub const CL_INVALID_MUTABLE_COMMAND_KHR: cl_int = -1141;
pub const CL_DEVICE_MUTABLE_DISPATCH_CAPABILITIES_KHR: cl_uint = 0x12B0;
pub const CL_MUTABLE_DISPATCH_UPDATABLE_FIELDS_KHR: cl_uint = 0x12B1;
pub const CL_MUTABLE_DISPATCH_GLOBAL_OFFSET_KHR: cl_bitfield = 1 << 0;
pub const CL_MUTABLE_DISPATCH_GLOBAL_SIZE_KHR: cl_bitfield = 1 << 1;
pub const CL_MUTABLE_DISPATCH_LOCAL_SIZE_KHR: cl_bitfield = 1 << 2;
pub const CL_MUTABLE_DISPATCH_ARGUMENTS_KHR: cl_bitfield = 1 << 3;
pub const CL_MUTABLE_DISPATCH_EXEC_INFO_KHR: cl_bitfield = 1 << 4;
pub const CL_MUTABLE_COMMAND_COMMAND_QUEUE_KHR: cl_uint = 0x12A0;
pub const CL_MUTABLE_COMMAND_COMMAND_BUFFER_KHR: cl_uint = 0x12A1;
pub const CL_MUTABLE_COMMAND_COMMAND_TYPE_KHR: cl_uint = 0x12AD;
pub const CL_MUTABLE_COMMAND_PROPERTIES_ARRAY_KHR: cl_uint = 0x12A2;
pub const CL_MUTABLE_DISPATCH_KERNEL_KHR: cl_uint = 0x12A3;
pub const CL_MUTABLE_DISPATCH_DIMENSIONS_KHR: cl_uint = 0x12A4;
pub const CL_MUTABLE_DISPATCH_GLOBAL_WORK_OFFSET_KHR: cl_uint = 0x12A5;
pub const CL_MUTABLE_DISPATCH_GLOBAL_WORK_SIZE_KHR: cl_uint = 0x12A6;
pub const CL_MUTABLE_DISPATCH_LOCAL_WORK_SIZE_KHR: cl_uint = 0x12A7;
pub const CL_COMMAND_BUFFER_MUTABLE_DISPATCH_ASSERTS_KHR: cl_uint = 0x12B7;
pub const CL_MUTABLE_DISPATCH_ASSERTS_KHR: cl_uint = 0x12B8;
pub const CL_MUTABLE_DISPATCH_ASSERT_NO_ADDITIONAL_WORK_GROUPS_KHR: cl_bitfield = 1 << 0;
pub const CL_COMMAND_BUFFER_STATE_FINALIZED_KHR: cl_uint = 2;

// cl_khr_semaphore
pub const CL_SEMAPHORE_TYPE_BINARY_KHR: cl_uint = 1;
pub const CL_PLATFORM_SEMAPHORE_TYPES_KHR: cl_uint = 0x2036;
pub const CL_DEVICE_SEMAPHORE_TYPES_KHR: cl_uint = 0x204C;
pub const CL_SEMAPHORE_CONTEXT_KHR: cl_uint = 0x2039;
pub const CL_SEMAPHORE_REFERENCE_COUNT_KHR: cl_uint = 0x203A;
pub const CL_SEMAPHORE_PROPERTIES_KHR: cl_uint = 0x203B;
pub const CL_SEMAPHORE_PAYLOAD_KHR: cl_uint = 0x203C;
pub const CL_SEMAPHORE_TYPE_KHR: cl_uint = 0x203D;
pub const CL_SEMAPHORE_DEVICE_HANDLE_LIST_KHR: cl_uint = 0x2053;
pub const CL_COMMAND_SEMAPHORE_WAIT_KHR: cl_uint = 0x2042;
pub const CL_COMMAND_SEMAPHORE_SIGNAL_KHR: cl_uint = 0x2043;
pub const CL_INVALID_SEMAPHORE_KHR: cl_int = -1142;

// cl_khr_external_semaphore and its kin
pub const CL_PLATFORM_SEMAPHORE_IMPORT_HANDLE_TYPES_KHR: cl_uint = 0x2037;
pub const CL_PLATFORM_SEMAPHORE_EXPORT_HANDLE_TYPES_KHR: cl_uint = 0x2038;
pub const CL_DEVICE_SEMAPHORE_IMPORT_HANDLE_TYPES_KHR: cl_uint = 0x204D;
pub const CL_DEVICE_SEMAPHORE_EXPORT_HANDLE_TYPES_KHR: cl_uint = 0x204E;
pub const CL_SEMAPHORE_EXPORT_HANDLE_TYPES_KHR: cl_uint = 0x203F;
pub const CL_SEMAPHORE_EXPORTABLE_KHR: cl_uint = 0x2054;
pub const CL_SEMAPHORE_HANDLE_OPAQUE_FD_KHR: cl_uint = 0x2055;
pub const CL_SEMAPHORE_HANDLE_SYNC_FD_KHR: cl_uint = 0x2058;

// cl_khr_external_memory and its kin
pub const CL_PLATFORM_EXTERNAL_MEMORY_IMPORT_HANDLE_TYPES_KHR: cl_uint = 0x2044;
pub const CL_DEVICE_EXTERNAL_MEMORY_IMPORT_HANDLE_TYPES_KHR: cl_uint = 0x204F;
pub const CL_DEVICE_EXTERNAL_MEMORY_IMPORT_ASSUME_LINEAR_IMAGES_HANDLE_TYPES_KHR: cl_uint = 0x2052;
pub const CL_MEM_DEVICE_HANDLE_LIST_KHR: cl_uint = 0x2051;
pub const CL_COMMAND_ACQUIRE_EXTERNAL_MEM_OBJECTS_KHR: cl_uint = 0x2047;
pub const CL_COMMAND_RELEASE_EXTERNAL_MEM_OBJECTS_KHR: cl_uint = 0x2048;
pub const CL_EXTERNAL_MEMORY_HANDLE_OPAQUE_FD_KHR: cl_uint = 0x2060;
pub const CL_EXTERNAL_MEMORY_HANDLE_DMA_BUF_KHR: cl_uint = 0x2067;

// cl_khr_gl_sharing, whose properties are signed in `cl-sys`, and cl_khr_gl_event
pub const CL_GL_CONTEXT_KHR: cl_uint = 0x2008;
pub const CL_EGL_DISPLAY_KHR: cl_uint = 0x2009;
pub const CL_GLX_DISPLAY_KHR: cl_uint = 0x200A;
pub const CL_WGL_HDC_KHR: cl_uint = 0x200B;
pub const CL_CGL_SHAREGROUP_KHR: cl_uint = 0x200C;
pub const CL_COMMAND_GL_FENCE_SYNC_OBJECT_KHR: cl_uint = 0x200D;

// cl_khr_terminate_context
pub const CL_DEVICE_TERMINATE_CAPABILITY_KHR: cl_uint = 0x2031;
pub const CL_DEVICE_TERMINATE_CAPABILITY_CONTEXT_KHR: cl_bitfield = 1 << 0;
pub const CL_CONTEXT_TERMINATE_KHR: cl_uint = 0x2032;
pub const CL_CONTEXT_TERMINATED_KHR: cl_int = -1121;

// cl_ext_buffer_device_address
pub const CL_MEM_DEVICE_PRIVATE_ADDRESS_EXT: cl_uint = 0x5000;
pub const CL_MEM_DEVICE_ADDRESS_EXT: cl_uint = 0x5001;
pub const CL_KERNEL_EXEC_INFO_DEVICE_PTRS_EXT: cl_uint = 0x5002;

// cl_ext_device_fission
pub const CL_DEVICE_PARTITION_EQUALLY_EXT: cl_uint = 0x4050;
pub const CL_DEVICE_PARTITION_BY_COUNTS_EXT: cl_uint = 0x4051;
pub const CL_DEVICE_PARTITION_BY_NAMES_EXT: cl_uint = 0x4052;
pub const CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN_EXT: cl_uint = 0x4053;
pub const CL_DEVICE_PARENT_DEVICE_EXT: cl_uint = 0x4054;
pub const CL_DEVICE_PARTITION_TYPES_EXT: cl_uint = 0x4055;
pub const CL_DEVICE_AFFINITY_DOMAINS_EXT: cl_uint = 0x4056;
pub const CL_DEVICE_REFERENCE_COUNT_EXT: cl_uint = 0x4057;
pub const CL_DEVICE_PARTITION_STYLE_EXT: cl_uint = 0x4058;
pub const CL_AFFINITY_DOMAIN_NUMA_EXT: cl_ulong = 0x10;
pub const CL_AFFINITY_DOMAIN_NEXT_FISSIONABLE_EXT: cl_ulong = 0x100;
pub const CL_DEVICE_PARTITION_FAILED_EXT: cl_int = -1057;
pub const CL_INVALID_PARTITION_COUNT_EXT: cl_int = -1058;
pub const CL_INVALID_PARTITION_NAME_EXT: cl_int = -1059;

// cl_intel_required_subgroup_size
pub const CL_DEVICE_SUB_GROUP_SIZES_INTEL: cl_uint = 0x4108;
pub const CL_KERNEL_SPILL_MEM_SIZE_INTEL: cl_uint = 0x4109;
pub const CL_KERNEL_COMPILE_SUB_GROUP_SIZE_INTEL: cl_uint = 0x410A;

// cl_intel_unified_shared_memory
pub const CL_DEVICE_HOST_MEM_CAPABILITIES_INTEL: cl_uint = 0x4190;
pub const CL_DEVICE_DEVICE_MEM_CAPABILITIES_INTEL: cl_uint = 0x4191;
pub const CL_DEVICE_SINGLE_DEVICE_SHARED_MEM_CAPABILITIES_INTEL: cl_uint = 0x4192;
pub const CL_DEVICE_CROSS_DEVICE_SHARED_MEM_CAPABILITIES_INTEL: cl_uint = 0x4193;
pub const CL_DEVICE_SHARED_SYSTEM_MEM_CAPABILITIES_INTEL: cl_uint = 0x4194;
pub const CL_UNIFIED_SHARED_MEMORY_ACCESS_INTEL: cl_bitfield = 1 << 0;
pub const CL_UNIFIED_SHARED_MEMORY_ATOMIC_ACCESS_INTEL: cl_bitfield = 1 << 1;
pub const CL_UNIFIED_SHARED_MEMORY_CONCURRENT_ACCESS_INTEL: cl_bitfield = 1 << 2;
pub const CL_UNIFIED_SHARED_MEMORY_CONCURRENT_ATOMIC_ACCESS_INTEL: cl_bitfield = 1 << 3;
pub const CL_MEM_ALLOC_FLAGS_INTEL: cl_uint = 0x4195;
pub const CL_MEM_ALLOC_WRITE_COMBINED_INTEL: cl_bitfield = 1 << 0;
pub const CL_MEM_ALLOC_INITIAL_PLACEMENT_DEVICE_INTEL: cl_bitfield = 1 << 1;
pub const CL_MEM_ALLOC_INITIAL_PLACEMENT_HOST_INTEL: cl_bitfield = 1 << 2;
pub const CL_MEM_TYPE_UNKNOWN_INTEL: cl_uint = 0x4196;
pub const CL_MEM_TYPE_HOST_INTEL: cl_uint = 0x4197;
pub const CL_MEM_TYPE_DEVICE_INTEL: cl_uint = 0x4198;
pub const CL_MEM_TYPE_SHARED_INTEL: cl_uint = 0x4199;
pub const CL_MEM_ALLOC_TYPE_INTEL: cl_uint = 0x419A;
pub const CL_MEM_ALLOC_BASE_PTR_INTEL: cl_uint = 0x419B;
pub const CL_MEM_ALLOC_SIZE_INTEL: cl_uint = 0x419C;
pub const CL_MEM_ALLOC_DEVICE_INTEL: cl_uint = 0x419D;
pub const CL_KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL: cl_uint = 0x4200;
pub const CL_KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL: cl_uint = 0x4201;
pub const CL_KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL: cl_uint = 0x4202;
pub const CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL: cl_uint = 0x4203;
pub const CL_COMMAND_MEMFILL_INTEL: cl_uint = 0x4204;
pub const CL_COMMAND_MEMCPY_INTEL: cl_uint = 0x4205;
pub const CL_COMMAND_MIGRATEMEM_INTEL: cl_uint = 0x4206;
pub const CL_COMMAND_MEMADVISE_INTEL: cl_uint = 0x4207;

// cl_arm_import_memory
pub const CL_IMPORT_TYPE_ARM: cl_uint = 0x40B2;
pub const CL_IMPORT_TYPE_HOST_ARM: cl_uint = 0x40B3;
pub const CL_IMPORT_TYPE_DMA_BUF_ARM: cl_uint = 0x40B4;
pub const CL_IMPORT_DMA_BUF_DATA_CONSISTENCY_WITH_HOST_ARM: cl_uint = 0x41E3;

// cl_arm_scheduling_controls
pub const CL_DEVICE_SCHEDULING_CONTROLS_CAPABILITIES_ARM: cl_uint = 0x41E4;
pub const CL_DEVICE_SCHEDULING_KERNEL_BATCHING_ARM: cl_bitfield = 1 << 0;
pub const CL_DEVICE_SCHEDULING_WORKGROUP_BATCH_SIZE_ARM: cl_bitfield = 1 << 1;
pub const CL_DEVICE_SCHEDULING_WORKGROUP_BATCH_SIZE_MODIFIER_ARM: cl_bitfield = 1 << 2;
pub const CL_DEVICE_SUPPORTED_REGISTER_ALLOCATIONS_ARM: cl_uint = 0x41EB;
pub const CL_DEVICE_MAX_WARP_COUNT_ARM: cl_uint = 0x41EA;
pub const CL_KERNEL_EXEC_INFO_WORKGROUP_BATCH_SIZE_ARM: cl_uint = 0x41E5;
pub const CL_KERNEL_EXEC_INFO_WORKGROUP_BATCH_SIZE_MODIFIER_ARM: cl_uint = 0x41E6;
pub const CL_QUEUE_KERNEL_BATCHING_ARM: cl_uint = 0x41E7;

// cl_amd_device_attribute_query
pub const CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_AMD: cl_uint = 0x4030;
pub const CL_DEVICE_MAX_WORK_GROUP_SIZE_AMD: cl_uint = 0x4031;
pub const CL_DEVICE_MAX_ATOMIC_COUNTERS_EXT: cl_uint = 0x4032;
pub const CL_DEVICE_PREFERRED_CONSTANT_BUFFER_SIZE_AMD: cl_uint = 0x4033;
pub const CL_DEVICE_PCIE_ID_AMD: cl_uint = 0x4034;
pub const CL_DEVICE_PROFILING_TIMER_OFFSET_AMD: cl_uint = 0x4036;
pub const CL_DEVICE_TOPOLOGY_AMD: cl_uint = 0x4037;
pub const CL_DEVICE_TOPOLOGY_TYPE_PCIE_AMD: cl_uint = 1;
pub const CL_DEVICE_BOARD_NAME_AMD: cl_uint = 0x4038;
pub const CL_DEVICE_GLOBAL_FREE_MEMORY_AMD: cl_uint = 0x4039;
pub const CL_DEVICE_MAX_REAL_TIME_COMPUTE_UNITS_GRANULARITY_AMD: cl_uint = 0x403A;
pub const CL_DEVICE_SIMD_PER_COMPUTE_UNIT_AMD: cl_uint = 0x4040;
pub const CL_DEVICE_SIMD_WIDTH_AMD: cl_uint = 0x4041;
pub const CL_DEVICE_SIMD_INSTRUCTION_WIDTH_AMD: cl_uint = 0x4042;
pub const CL_DEVICE_WAVEFRONT_WIDTH_AMD: cl_uint = 0x4043;
pub const CL_DEVICE_GLOBAL_MEM_CHANNELS_AMD: cl_uint = 0x4044;
pub const CL_DEVICE_GLOBAL_MEM_CHANNEL_BANKS_AMD: cl_uint = 0x4045;
pub const CL_DEVICE_GLOBAL_MEM_CHANNEL_BANK_WIDTH_AMD: cl_uint = 0x4046;
pub const CL_DEVICE_LOCAL_MEM_SIZE_PER_COMPUTE_UNIT_AMD: cl_uint = 0x4047;
pub const CL_DEVICE_LOCAL_MEM_BANKS_AMD: cl_uint = 0x4048;
pub const CL_DEVICE_THREAD_TRACE_SUPPORTED_AMD: cl_uint = 0x4049;
pub const CL_DEVICE_GFXIP_MAJOR_AMD: cl_uint = 0x404A;
pub const CL_DEVICE_GFXIP_MINOR_AMD: cl_uint = 0x404B;
pub const CL_DEVICE_AVAILABLE_ASYNC_QUEUES_AMD: cl_uint = 0x404C;
pub const CL_DEVICE_MAX_REAL_TIME_COMPUTE_QUEUES_AMD: cl_uint = 0x404D;
pub const CL_DEVICE_MAX_REAL_TIME_COMPUTE_UNITS_AMD: cl_uint = 0x404E;

// cl_amd_bus_addressable_memory
pub const CL_MEM_BUS_ADDRESSABLE_AMD: cl_bitfield = 1 << 30;
pub const CL_MEM_EXTERNAL_PHYSICAL_AMD: cl_bitfield = 0x80000000;
pub const CL_COMMAND_WAIT_SIGNAL_AMD: cl_uint = 0x4080;
pub const CL_COMMAND_WRITE_SIGNAL_AMD: cl_uint = 0x4081;
pub const CL_COMMAND_MAKE_BUFFERS_RESIDENT_AMD: cl_uint = 0x4082;

// cl_amd_liquid_flash
pub const CL_FILE_READ_ONLY_AMD: cl_uint = 1 << 0;
pub const CL_FILE_WRITE_ONLY_AMD: cl_uint = 1 << 1;
pub const CL_FILE_READ_WRITE_AMD: cl_uint = 1 << 2;
pub const CL_COMMAND_READ_SSG_FILE_AMD: cl_uint = 0x4083;
pub const CL_INVALID_FILE_OBJECT_AMD: cl_int = 0x4084;
pub const CL_FILE_BLOCK_SIZE_AMD: cl_uint = 0x4085;
pub const CL_FILE_SIZE_AMD: cl_uint = 0x4086;
pub const CL_COMMAND_WRITE_SSG_FILE_AMD: cl_uint = 0x4087;

// cl_amd_copy_buffer_p2p
pub const CL_DEVICE_NUM_P2P_DEVICES_AMD: cl_uint = 0x4088;
pub const CL_DEVICE_P2P_DEVICES_AMD: cl_uint = 0x4089;

// cl_amd_object_metadata
pub const CL_INVALID_OBJECT_AMD: cl_int = 0x403A;
pub const CL_INVALID_KEY_AMD: cl_int = 0x403B;
pub const CL_PLATFORM_MAX_KEYS_AMD: cl_uint = 0x403C;

// cl_amd_planar_yuv
pub const CL_YUV_IMAGE_Y_PLANE_AMD: cl_uint = 0;
pub const CL_YUV_IMAGE_UV_PLANE_AMD: cl_uint = 1;

// AMD's other tokens
pub const CL_IMAGE_BYTE_PITCH_AMD: cl_uint = 0x4059;
pub const CL_MEM_USE_PERSISTENT_MEM_AMD: cl_bitfield = 1 << 6;
pub const CL_QUEUE_THREAD_HANDLE_AMD: cl_uint = 0x403E;
pub const CL_CONTEXT_OFFLINE_DEVICES_AMD: cl_uint = 0x403F;
pub const CL_KERNEL_EXEC_INFO_NEW_VCOP_AMD: cl_uint = 0x4120;
pub const CL_KERNEL_EXEC_INFO_PFPA_VCOP_AMD: cl_uint = 0x4121;
