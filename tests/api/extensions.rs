//! The extensions' functions, found as an application finds them.

#![allow(non_snake_case, clippy::too_many_arguments)]

use crate::support::*;

macro_rules! functions {
    ($($name:ident($($parameter:ident: $type:ty),*) -> $result:ty;)*) => {$(
        pub unsafe fn $name($($parameter: $type),*) -> $result {
            let name = concat!(stringify!($name), "\0");
            let address = raw!(clGetExtensionFunctionAddressForPlatform(platform(), name.as_ptr().cast()));
            assert!(!address.is_null(), "{name}");
            raw!(std::mem::transmute::<Handle, extern "C" fn($($type),*) -> $result>(address)($($parameter),*))
        }
    )*};
}

type Waits = *const Handle;
type Event = *mut Handle;
type Status = *mut cl_int;

functions! {
    clCreateCommandQueueWithPropertiesKHR(context: Handle, device: Handle, properties: *const u64, status: Status) -> Handle;
    clGetPlaneFromImageAMD(context: Handle, image: Handle, plane: u32, status: Status) -> Handle;
    clGetKernelSuggestedLocalWorkSizeKHR(queue: Handle, kernel: Handle, dimensions: u32, offset: *const usize,
        global: *const usize, local: *mut usize) -> cl_int;
    clTerminateContextKHR(context: Handle) -> cl_int;
    clCreateSubDevicesEXT(device: Handle, list: *const u64, room: u32, devices: *mut Handle, count: *mut u32) -> cl_int;
    clReleaseDeviceEXT(device: Handle) -> cl_int;
    clSetKernelArgDevicePointerEXT(kernel: Handle, index: u32, address: u64) -> cl_int;
    clImportMemoryARM(context: Handle, flags: u64, properties: *const u64, memory: Handle, size: usize, status: Status) -> Handle;

    clHostMemAllocINTEL(context: Handle, properties: *const u64, size: usize, alignment: u32, status: Status) -> Handle;
    clDeviceMemAllocINTEL(context: Handle, device: Handle, properties: *const u64, size: usize, alignment: u32, status: Status) -> Handle;
    clSharedMemAllocINTEL(context: Handle, device: Handle, properties: *const u64, size: usize, alignment: u32, status: Status) -> Handle;
    clMemFreeINTEL(context: Handle, pointer: Handle) -> cl_int;
    clMemBlockingFreeINTEL(context: Handle, pointer: Handle) -> cl_int;
    clGetMemAllocInfoINTEL(context: Handle, pointer: Handle, name: u32, room: usize, value: Handle, size: *mut usize) -> cl_int;
    clSetKernelArgMemPointerINTEL(kernel: Handle, index: u32, pointer: Handle) -> cl_int;
    clEnqueueMemFillINTEL(queue: Handle, to: Handle, pattern: Handle, length: usize, size: usize, n: u32, w: Waits, e: Event) -> cl_int;
    clEnqueueMemcpyINTEL(queue: Handle, blocking: u32, to: Handle, from: Handle, size: usize, n: u32, w: Waits, e: Event) -> cl_int;
    clEnqueueMigrateMemINTEL(queue: Handle, pointer: Handle, size: usize, flags: u64, n: u32, w: Waits, e: Event) -> cl_int;
    clEnqueueMemAdviseINTEL(queue: Handle, pointer: Handle, size: usize, advice: u32, n: u32, w: Waits, e: Event) -> cl_int;
    clEnqueueReadGlobalVariableINTEL(queue: Handle, program: Handle, name: *const u8, blocking: u32, size: usize, offset: usize, to: Handle, n: u32, w: Waits, e: Event) -> cl_int;
    clEnqueueWriteGlobalVariableINTEL(queue: Handle, program: Handle, name: *const u8, blocking: u32, size: usize, offset: usize, from: Handle, n: u32, w: Waits, e: Event) -> cl_int;
    clCreateBufferNV(context: Handle, flags: u64, placement: u64, size: usize, host: Handle, status: Status) -> Handle;

    clEnqueueCopyBufferP2PAMD(queue: Handle, from: Handle, to: Handle, at: usize, to_at: usize, size: usize, n: u32, w: Waits, e: Event) -> cl_int;
    clCreateProgramWithAssemblyAMD(context: Handle, count: u32, strings: *const *const u8, lengths: *const usize, status: Status) -> Handle;
    clEnqueueMakeBuffersResidentAMD(queue: Handle, count: u32, buffers: *const Handle, blocking: u32, addresses: *mut [u64; 2], n: u32, w: Waits, e: Event) -> cl_int;
    clEnqueueWaitSignalAMD(queue: Handle, buffer: Handle, value: u32, n: u32, w: Waits, e: Event) -> cl_int;
    clEnqueueWriteSignalAMD(queue: Handle, window: Handle, value: u32, offset: u64, n: u32, w: Waits, e: Event) -> cl_int;
    clCreateKeyAMD(platform: Handle, destructor: Option<extern "C" fn(usize)>, status: Status) -> usize;
    clObjectGetValueForKeyAMD(object: Handle, key: usize, value: *mut usize) -> cl_int;
    clObjectSetValueForKeyAMD(object: Handle, key: usize, value: usize) -> cl_int;
    clCreateSsgFileObjectAMD(context: Handle, flags: u32, name: *const u32, status: Status) -> Handle;
    clRetainSsgFileObjectAMD(file: Handle) -> cl_int;
    clReleaseSsgFileObjectAMD(file: Handle) -> cl_int;
    clGetSsgFileObjectInfoAMD(file: Handle, name: u32, room: usize, value: Handle, size: *mut usize) -> cl_int;
    clEnqueueReadSsgFileAMD(queue: Handle, buffer: Handle, blocking: u32, at: usize, size: usize, file: Handle, file_at: usize, n: u32, w: Waits, e: Event) -> cl_int;
    clEnqueueWriteSsgFileAMD(queue: Handle, buffer: Handle, blocking: u32, at: usize, size: usize, file: Handle, file_at: usize, n: u32, w: Waits, e: Event) -> cl_int;

    clCreateProgramWithILKHR(context: Handle, il: *const u8, size: usize, status: Status) -> Handle;
    clCreateSemaphoreWithPropertiesKHR(context: Handle, properties: *const u64, status: Status) -> Handle;
    clEnqueueWaitSemaphoresKHR(queue: Handle, count: u32, list: *const Handle, payloads: *const u64, n: u32, w: Waits, e: Event) -> cl_int;
    clEnqueueSignalSemaphoresKHR(queue: Handle, count: u32, list: *const Handle, payloads: *const u64, n: u32, w: Waits, e: Event) -> cl_int;
    clGetSemaphoreInfoKHR(semaphore: Handle, name: u32, room: usize, value: Handle, size: *mut usize) -> cl_int;
    clReleaseSemaphoreKHR(semaphore: Handle) -> cl_int;
    clGetSemaphoreHandleForTypeKHR(semaphore: Handle, device: Handle, kind: u32, room: usize, value: Handle, size: *mut usize) -> cl_int;
    clReImportSemaphoreSyncFdKHR(semaphore: Handle, properties: *const u64, descriptor: i32) -> cl_int;
    clEnqueueAcquireExternalMemObjectsKHR(queue: Handle, count: u32, list: *const Handle, n: u32, w: Waits, e: Event) -> cl_int;
    clEnqueueReleaseExternalMemObjectsKHR(queue: Handle, count: u32, list: *const Handle, n: u32, w: Waits, e: Event) -> cl_int;
    clCreateEventFromGLsyncKHR(context: Handle, fence: usize, status: Status) -> Handle;
    clExportDmaBufFERRICL(surface: Handle, descriptor: *mut i32) -> cl_int;
    clEnqueueWaitStreamFERRICL(queue: Handle, stream: usize, n: u32, w: Waits, e: Event) -> cl_int;
    clEnqueueSignalStreamFERRICL(queue: Handle, stream: usize, n: u32, w: Waits, e: Event) -> cl_int;

    clCreateCommandBufferKHR(count: u32, queues: *const Handle, properties: *const u64, status: Status) -> Handle;
    clFinalizeCommandBufferKHR(buffer: Handle) -> cl_int;
    clReleaseCommandBufferKHR(buffer: Handle) -> cl_int;
    clGetCommandBufferInfoKHR(buffer: Handle, name: u32, room: usize, value: Handle, size: *mut usize) -> cl_int;
    clEnqueueCommandBufferKHR(count: u32, queues: *const Handle, buffer: Handle, n: u32, w: Waits, e: Event) -> cl_int;
    clCommandNDRangeKernelKHR(buffer: Handle, queue: Handle, properties: *const u64, kernel: Handle, dimensions: u32,
        offset: *const usize, global: *const usize, local: *const usize, n: u32, w: *const u32, point: *mut u32,
        mutable: *mut Handle) -> cl_int;
    clCommandCopyBufferKHR(buffer: Handle, queue: Handle, properties: *const u64, from: Handle, to: Handle, at: usize,
        to_at: usize, size: usize, n: u32, w: *const u32, point: *mut u32, mutable: *mut Handle) -> cl_int;
    clCommandFillBufferKHR(buffer: Handle, queue: Handle, properties: *const u64, to: Handle, pattern: Handle,
        length: usize, at: usize, size: usize, n: u32, w: *const u32, point: *mut u32, mutable: *mut Handle) -> cl_int;
    clUpdateMutableCommandsKHR(buffer: Handle, count: u32, kinds: *const u32, configs: *const Handle) -> cl_int;

    clGetDiagnosisFERRICL(room: usize, value: Handle, size: *mut usize) -> cl_int;
    clGetOfflineDeviceFERRICL(processor: *const c_char) -> Handle;
    clGetProgramFormFERRICL(program: Handle, form: *const c_char, room: usize, value: Handle, size: *mut usize) -> cl_int;
}

/// A context of one compile-only device. It has no queue.
pub fn offline(processor: &str) -> Env {
    let device = raw!(clGetOfflineDeviceFERRICL(format!("{processor}\0").as_ptr().cast()));
    Env { device, context: make!(clCreateContext(null(), 1, &device, None, null_mut())), queue: null_mut() }
}

/// A program as bare `code`, `asm` or `ir`.
pub fn form_of(program: Handle, form: &std::ffi::CStr) -> Vec<u8> {
    ask!(clGetProgramFormFERRICL(program, form.as_ptr()))
}
