/* The extensions of FerriCL that Khronos's headers lack, or lacked until lately. For C and C++.
 * Each function comes from clGetExtensionFunctionAddressForPlatform; NAME_fn is the type of a pointer to it.
 *
 * SPDX-License-Identifier: MIT OR Apache-2.0 */
#ifndef CL_EXT_FERRICL_H
#define CL_EXT_FERRICL_H

#include <CL/cl_ext.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

#define CL_FERRICL_WAIT_ cl_uint num_events_in_wait_list, const cl_event *event_wait_list, cl_event *event

#ifndef cl_ext_buffer_device_address
#define cl_ext_buffer_device_address 1
#define CL_MEM_DEVICE_PRIVATE_ADDRESS_EXT 0x5000
#define CL_MEM_DEVICE_ADDRESS_EXT 0x5001
#define CL_KERNEL_EXEC_INFO_DEVICE_PTRS_EXT 0x5002
typedef cl_ulong cl_mem_device_address_ext;
typedef cl_int(CL_API_CALL *clSetKernelArgDevicePointerEXT_fn)(cl_kernel, cl_uint index, cl_mem_device_address_ext);
#endif

#ifndef CL_DEVICE_SINGLE_FP_ATOMIC_CAPABILITIES_EXT
#define CL_DEVICE_SINGLE_FP_ATOMIC_CAPABILITIES_EXT 0x4231
#define CL_DEVICE_DOUBLE_FP_ATOMIC_CAPABILITIES_EXT 0x4232
#define CL_DEVICE_HALF_FP_ATOMIC_CAPABILITIES_EXT 0x4233
#define CL_DEVICE_GLOBAL_FP_ATOMIC_LOAD_STORE_EXT (1 << 0)
#define CL_DEVICE_GLOBAL_FP_ATOMIC_ADD_EXT (1 << 1)
#define CL_DEVICE_GLOBAL_FP_ATOMIC_MIN_MAX_EXT (1 << 2)
#define CL_DEVICE_LOCAL_FP_ATOMIC_LOAD_STORE_EXT (1 << 16)
#define CL_DEVICE_LOCAL_FP_ATOMIC_ADD_EXT (1 << 17)
#define CL_DEVICE_LOCAL_FP_ATOMIC_MIN_MAX_EXT (1 << 18)
#endif

#ifndef cl_amd_planar_yuv
#define cl_amd_planar_yuv 1
#define CL_YUV_IMAGE_Y_PLANE_AMD 0
#define CL_YUV_IMAGE_UV_PLANE_AMD 1
typedef cl_mem(CL_API_CALL *clGetPlaneFromImageAMD_fn)(cl_context, cl_mem image, cl_uint plane, cl_int *errcode_ret);
#endif

#ifndef CL_IMAGE_BYTE_PITCH_AMD
#define CL_IMAGE_BYTE_PITCH_AMD 0x4059
#endif

#ifndef CL_DEVICE_TERMINATE_CAPABILITY_CONTEXT_KHR
#define CL_DEVICE_TERMINATE_CAPABILITY_CONTEXT_KHR (1 << 0)
#endif

#ifndef CL_DEVICE_ATTRIBUTE_ASYNC_ENGINE_COUNT_NV
#define CL_DEVICE_ATTRIBUTE_ASYNC_ENGINE_COUNT_NV 0x4007
#endif
#ifndef CL_DEVICE_PCI_BUS_ID_NV
#define CL_DEVICE_PCI_BUS_ID_NV 0x4008
#define CL_DEVICE_PCI_SLOT_ID_NV 0x4009 /* device << 3 | function */
#endif
#ifndef CL_DEVICE_PCI_DOMAIN_ID_NV
#define CL_DEVICE_PCI_DOMAIN_ID_NV 0x400A
#endif

#ifndef CL_MEM_LOCATION_HOST_NV
#define CL_MEM_LOCATION_HOST_NV (1 << 0) /* Kernels work on host memory. */
#define CL_MEM_PINNED_NV (1 << 1)        /* The host's copy is pinned. */
typedef cl_bitfield cl_mem_flags_NV;
#endif
typedef cl_mem(CL_API_CALL *clCreateBufferNV_fn)(cl_context, cl_mem_flags, cl_mem_flags_NV, size_t size, void *host_ptr,
                                                 cl_int *errcode_ret);

#ifndef CL_COMMAND_READ_GLOBAL_VARIABLE_INTEL
#define CL_COMMAND_READ_GLOBAL_VARIABLE_INTEL 0x418E
#define CL_COMMAND_WRITE_GLOBAL_VARIABLE_INTEL 0x418F
typedef cl_int(CL_API_CALL *clEnqueueReadGlobalVariableINTEL_fn)(cl_command_queue, cl_program, const char *name,
                                                                 cl_bool blocking, size_t size, size_t offset,
                                                                 void *ptr, CL_FERRICL_WAIT_);
typedef cl_int(CL_API_CALL *clEnqueueWriteGlobalVariableINTEL_fn)(cl_command_queue, cl_program, const char *name,
                                                                  cl_bool blocking, size_t size, size_t offset,
                                                                  const void *ptr, CL_FERRICL_WAIT_);
#endif

/* Advice for clEnqueueMemAdviseINTEL, about the queue's device. The numbers and meanings are CUDA's and HIP's. */
#define CL_MEM_ADVICE_SET_READ_MOSTLY_FERRICL 1
#define CL_MEM_ADVICE_UNSET_READ_MOSTLY_FERRICL 2
#define CL_MEM_ADVICE_SET_PREFERRED_LOCATION_FERRICL 3
#define CL_MEM_ADVICE_UNSET_PREFERRED_LOCATION_FERRICL 4
#define CL_MEM_ADVICE_SET_ACCESSED_BY_FERRICL 5
#define CL_MEM_ADVICE_UNSET_ACCESSED_BY_FERRICL 6

#ifndef CL_DEVICE_TOPOLOGY_TYPE_PCIE_AMD
#define CL_DEVICE_TOPOLOGY_TYPE_PCIE_AMD 1
typedef union {
  struct {
    cl_uint type, data[5];
  } raw;
  struct {
    cl_uint type;
    cl_uchar unused[17], bus, device, function;
  } pcie;
} cl_device_topology_amd;
#endif
#ifndef CL_DEVICE_MAX_REAL_TIME_COMPUTE_QUEUES_AMD
#define CL_DEVICE_MAX_REAL_TIME_COMPUTE_QUEUES_AMD 0x404D
#define CL_DEVICE_MAX_REAL_TIME_COMPUTE_UNITS_AMD 0x404E
#endif
#ifndef CL_DEVICE_MAX_REAL_TIME_COMPUTE_UNITS_GRANULARITY_AMD
#define CL_DEVICE_MAX_REAL_TIME_COMPUTE_UNITS_GRANULARITY_AMD 0x403A
#endif
#ifndef CL_DEVICE_MAX_ATOMIC_COUNTERS_EXT
#define CL_DEVICE_MAX_ATOMIC_COUNTERS_EXT 0x4032
#endif
#ifndef CL_MEM_USE_PERSISTENT_MEM_AMD
#define CL_MEM_USE_PERSISTENT_MEM_AMD (1 << 6)
#endif
#ifndef CL_CONTEXT_OFFLINE_DEVICES_AMD
#define CL_CONTEXT_OFFLINE_DEVICES_AMD 0x403F
#endif
#ifndef CL_QUEUE_THREAD_HANDLE_AMD
#define CL_QUEUE_THREAD_HANDLE_AMD 0x403E /* pthread_t */
#endif
#ifndef CL_KERNEL_EXEC_INFO_NEW_VCOP_AMD
#define CL_KERNEL_EXEC_INFO_NEW_VCOP_AMD 0x4120
#define CL_KERNEL_EXEC_INFO_PFPA_VCOP_AMD 0x4121
#endif

#ifndef cl_amd_assembly_program
#define cl_amd_assembly_program 1
typedef cl_program(CL_API_CALL *clCreateProgramWithAssemblyAMD_fn)(cl_context, cl_uint count, const char **strings,
                                                                   const size_t *lengths, cl_int *errcode_ret);
#endif

#ifndef cl_amd_copy_buffer_p2p
#define cl_amd_copy_buffer_p2p 1
#define CL_DEVICE_NUM_P2P_DEVICES_AMD 0x4088
#define CL_DEVICE_P2P_DEVICES_AMD 0x4089
typedef cl_int(CL_API_CALL *clEnqueueCopyBufferP2PAMD_fn)(cl_command_queue, cl_mem src, cl_mem dst, size_t src_offset,
                                                          size_t dst_offset, size_t size, CL_FERRICL_WAIT_);
#endif

#ifndef cl_amd_bus_addressable_memory
#define cl_amd_bus_addressable_memory 1
#define CL_MEM_BUS_ADDRESSABLE_AMD ((cl_mem_flags)1 << 30)
#define CL_MEM_EXTERNAL_PHYSICAL_AMD ((cl_mem_flags)1 << 31)
#define CL_COMMAND_WAIT_SIGNAL_AMD 0x4080
#define CL_COMMAND_WRITE_SIGNAL_AMD 0x4081
#define CL_COMMAND_MAKE_BUFFERS_RESIDENT_AMD 0x4082
typedef struct {
  cl_ulong surface_bus_address, marker_bus_address;
} cl_bus_address_amd;
typedef cl_int(CL_API_CALL *clEnqueueWaitSignalAMD_fn)(cl_command_queue, cl_mem, cl_uint value, CL_FERRICL_WAIT_);
typedef cl_int(CL_API_CALL *clEnqueueWriteSignalAMD_fn)(cl_command_queue, cl_mem, cl_uint value, cl_ulong offset,
                                                        CL_FERRICL_WAIT_);
typedef cl_int(CL_API_CALL *clEnqueueMakeBuffersResidentAMD_fn)(cl_command_queue, cl_uint count, cl_mem *buffers,
                                                                cl_bool blocking, cl_bus_address_amd *addresses,
                                                                CL_FERRICL_WAIT_);
#endif

/* Gives a new descriptor, which the caller closes, for a buffer that has CL_MEM_BUS_ADDRESSABLE_AMD. */
typedef cl_int(CL_API_CALL *clExportDmaBufFERRICL_fn)(cl_mem surface, int *fd_ret);

/* `stream` is a hipStream_t or a cudaStream_t on the queue's device. NULL is that device's default stream. */
#define cl_ferricl_native_streams 1
/* The queue's later commands wait for the work that the stream has now. */
typedef cl_int(CL_API_CALL *clEnqueueWaitStreamFERRICL_fn)(cl_command_queue, void *stream, CL_FERRICL_WAIT_);
/* The stream's later work waits for the events, or without any for the commands that the queue has now. */
typedef cl_int(CL_API_CALL *clEnqueueSignalStreamFERRICL_fn)(cl_command_queue, void *stream, CL_FERRICL_WAIT_);

#ifndef cl_amd_object_metadata
#define cl_amd_object_metadata 1
#define CL_INVALID_OBJECT_AMD 0x403A /* These two errors are positive. */
#define CL_INVALID_KEY_AMD 0x403B
#define CL_PLATFORM_MAX_KEYS_AMD 0x403C
typedef size_t cl_key_amd;
typedef cl_key_amd(CL_API_CALL *clCreateKeyAMD_fn)(cl_platform_id, void(CL_CALLBACK *destructor)(void *old_value),
                                                   cl_int *errcode_ret);
typedef cl_int(CL_API_CALL *clObjectGetValueForKeyAMD_fn)(void *object, cl_key_amd, void **value_ret);
typedef cl_int(CL_API_CALL *clObjectSetValueForKeyAMD_fn)(void *object, cl_key_amd, void *value);
#endif

#ifndef cl_amd_liquid_flash
#define cl_amd_liquid_flash 1
#define CL_FILE_READ_ONLY_AMD (1 << 0)
#define CL_FILE_WRITE_ONLY_AMD (1 << 1)
#define CL_FILE_READ_WRITE_AMD (1 << 2)
#define CL_COMMAND_READ_SSG_FILE_AMD 0x4083
#define CL_INVALID_FILE_OBJECT_AMD 0x4084 /* This error is positive. */
#define CL_FILE_BLOCK_SIZE_AMD 0x4085
#define CL_FILE_SIZE_AMD 0x4086
#define CL_COMMAND_WRITE_SSG_FILE_AMD 0x4087
typedef struct _cl_file_amd *cl_file_amd;
typedef cl_uint cl_file_flags_amd, cl_file_info_amd;
typedef cl_file_amd(CL_API_CALL *clCreateSsgFileObjectAMD_fn)(cl_context, cl_file_flags_amd, const wchar_t *name,
                                                              cl_int *errcode_ret);
typedef cl_int(CL_API_CALL *clGetSsgFileObjectInfoAMD_fn)(cl_file_amd, cl_file_info_amd, size_t size, void *value,
                                                          size_t *size_ret);
typedef cl_int(CL_API_CALL *clRetainSsgFileObjectAMD_fn)(cl_file_amd);
typedef cl_int(CL_API_CALL *clReleaseSsgFileObjectAMD_fn)(cl_file_amd);
/* Read goes from the file to the buffer, and Write the other way. */
typedef cl_int(CL_API_CALL *clEnqueueReadSsgFileAMD_fn)(cl_command_queue, cl_mem, cl_bool blocking,
                                                        size_t buffer_offset, size_t size, cl_file_amd,
                                                        size_t file_offset, CL_FERRICL_WAIT_);
typedef clEnqueueReadSsgFileAMD_fn clEnqueueWriteSsgFileAMD_fn;
#endif

/* Tokens of Khronos's that its older headers lack. */
#ifndef CL_DEVICE_SPIRV_EXTENDED_INSTRUCTION_SETS_KHR
#define CL_DEVICE_SPIRV_EXTENDED_INSTRUCTION_SETS_KHR 0x12B9
#endif
#ifndef CL_DEVICE_SPIRV_EXTENSIONS_KHR
#define CL_DEVICE_SPIRV_EXTENSIONS_KHR 0x12BA
#endif
#ifndef CL_DEVICE_SPIRV_CAPABILITIES_KHR
#define CL_DEVICE_SPIRV_CAPABILITIES_KHR 0x12BB
#endif
#ifndef CL_DEVICE_KERNEL_CLOCK_CAPABILITIES_KHR
#define CL_DEVICE_KERNEL_CLOCK_CAPABILITIES_KHR 0x1076
#endif
#ifndef CL_DEVICE_KERNEL_CLOCK_SCOPE_DEVICE_KHR
#define CL_DEVICE_KERNEL_CLOCK_SCOPE_DEVICE_KHR (1 << 0)
#endif
#ifndef CL_DEVICE_KERNEL_CLOCK_SCOPE_WORK_GROUP_KHR
#define CL_DEVICE_KERNEL_CLOCK_SCOPE_WORK_GROUP_KHR (1 << 1)
#endif
#ifndef CL_DEVICE_KERNEL_CLOCK_SCOPE_SUB_GROUP_KHR
#define CL_DEVICE_KERNEL_CLOCK_SCOPE_SUB_GROUP_KHR (1 << 2)
#endif
#ifndef CL_DEVICE_COMMAND_BUFFER_SUPPORTED_QUEUE_PROPERTIES_KHR
#define CL_DEVICE_COMMAND_BUFFER_SUPPORTED_QUEUE_PROPERTIES_KHR 0x129A
#endif
#ifndef CL_COMMAND_BUFFER_CONTEXT_KHR
#define CL_COMMAND_BUFFER_CONTEXT_KHR 0x1299
#endif
#ifndef CL_MUTABLE_COMMAND_PROPERTIES_ARRAY_KHR
#define CL_MUTABLE_COMMAND_PROPERTIES_ARRAY_KHR 0x12A2
#endif
#ifndef CL_COMMAND_BUFFER_MUTABLE_DISPATCH_ASSERTS_KHR
#define CL_COMMAND_BUFFER_MUTABLE_DISPATCH_ASSERTS_KHR 0x12B7
#endif
#ifndef CL_MUTABLE_DISPATCH_ASSERTS_KHR
#define CL_MUTABLE_DISPATCH_ASSERTS_KHR 0x12B8
#endif
#ifndef CL_MUTABLE_DISPATCH_ASSERT_NO_ADDITIONAL_WORK_GROUPS_KHR
#define CL_MUTABLE_DISPATCH_ASSERT_NO_ADDITIONAL_WORK_GROUPS_KHR (1 << 0)
#endif
#ifndef CL_COMMAND_BUFFER_STATE_FINALIZED_KHR
#define CL_COMMAND_BUFFER_STATE_FINALIZED_KHR 2
#endif
#ifndef CL_SEMAPHORE_DEVICE_HANDLE_LIST_KHR
#define CL_SEMAPHORE_DEVICE_HANDLE_LIST_KHR 0x2053
#endif
#ifndef CL_SEMAPHORE_EXPORTABLE_KHR
#define CL_SEMAPHORE_EXPORTABLE_KHR 0x2054
#endif
#ifndef CL_MEM_DEVICE_HANDLE_LIST_KHR
#define CL_MEM_DEVICE_HANDLE_LIST_KHR 0x2051
#define CL_MEM_DEVICE_HANDLE_LIST_END_KHR 0
#endif
#ifndef CL_DEVICE_EXTERNAL_MEMORY_IMPORT_ASSUME_LINEAR_IMAGES_HANDLE_TYPES_KHR
#define CL_DEVICE_EXTERNAL_MEMORY_IMPORT_ASSUME_LINEAR_IMAGES_HANDLE_TYPES_KHR 0x2052
#endif

#undef CL_FERRICL_WAIT_

#ifdef __cplusplus
}
#endif
#endif
