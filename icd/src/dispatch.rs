//! The one list of entry points.

use crate::absent::*;
use crate::amd::*;
use crate::arm::*;
use crate::buffer::*;
use crate::command_buffer::*;
use crate::context::*;
use crate::device::*;
use crate::enqueue::*;
use crate::event::*;
use crate::gl::*;
use crate::image::*;
use crate::image_transfer::*;
use crate::kernel::*;
use crate::loader::*;
use crate::partition::*;
use crate::platform::*;
use crate::program::*;
use crate::queue::*;
use crate::sampler::*;
use crate::semaphore::*;
use crate::sharing::*;
use crate::svm::*;
use crate::tools::*;
use crate::transfer::*;
use crate::usm::*;
use crate::variables::*;

#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Function(*const ());

// SAFETY: it is the address of code, or a tag.
unsafe impl Sync for Function {}

/// Pairs each name with the function of that name, or with the one after `=`.
macro_rules! functions {
    (@function $name:ident) => { $name };
    (@function $name:ident $other:ident) => { $other };
    ($($name:ident $(= $other:ident)?,)*) => {
        &[$((stringify!($name), Function(functions!(@function $name $($other)?) as *const ())),)*]
    };
}

/// In the order of `cl_icd_dispatch`.
const SLOTS: &[(&str, Function)] = functions![
    clGetPlatformIDs = clIcdGetPlatformIDsKHR,
    clGetPlatformInfo,
    clGetDeviceIDs,
    clGetDeviceInfo,
    clCreateContext,
    clCreateContextFromType,
    clRetainContext,
    clReleaseContext,
    clGetContextInfo,
    clCreateCommandQueue,
    clRetainCommandQueue,
    clReleaseCommandQueue,
    clGetCommandQueueInfo,
    clSetCommandQueueProperty,
    clCreateBuffer,
    clCreateImage2D,
    clCreateImage3D,
    clRetainMemObject,
    clReleaseMemObject,
    clGetSupportedImageFormats,
    clGetMemObjectInfo,
    clGetImageInfo,
    clCreateSampler,
    clRetainSampler,
    clReleaseSampler,
    clGetSamplerInfo,
    clCreateProgramWithSource,
    clCreateProgramWithBinary,
    clRetainProgram,
    clReleaseProgram,
    clBuildProgram,
    clUnloadCompiler,
    clGetProgramInfo,
    clGetProgramBuildInfo,
    clCreateKernel,
    clCreateKernelsInProgram,
    clRetainKernel,
    clReleaseKernel,
    clSetKernelArg,
    clGetKernelInfo,
    clGetKernelWorkGroupInfo,
    clWaitForEvents,
    clGetEventInfo,
    clRetainEvent,
    clReleaseEvent,
    clGetEventProfilingInfo,
    clFlush,
    clFinish,
    clEnqueueReadBuffer,
    clEnqueueWriteBuffer,
    clEnqueueCopyBuffer,
    clEnqueueReadImage,
    clEnqueueWriteImage,
    clEnqueueCopyImage,
    clEnqueueCopyImageToBuffer,
    clEnqueueCopyBufferToImage,
    clEnqueueMapBuffer,
    clEnqueueMapImage,
    clEnqueueUnmapMemObject,
    clEnqueueNDRangeKernel,
    clEnqueueTask,
    clEnqueueNativeKernel,
    clEnqueueMarker,
    clEnqueueWaitForEvents,
    clEnqueueBarrier,
    clGetExtensionFunctionAddress,
    clCreateFromGLBuffer,
    clCreateFromGLTexture2D,
    clCreateFromGLTexture3D,
    clCreateFromGLRenderbuffer,
    clGetGLObjectInfo,
    clGetGLTextureInfo,
    clEnqueueAcquireGLObjects,
    clEnqueueReleaseGLObjects,
    clGetGLContextInfoKHR,
    clGetDeviceIDsFromD3D10KHR = refuse,
    clCreateFromD3D10BufferKHR = refuse_3,
    clCreateFromD3D10Texture2DKHR = refuse_4,
    clCreateFromD3D10Texture3DKHR = refuse_4,
    clEnqueueAcquireD3D10ObjectsKHR = refuse,
    clEnqueueReleaseD3D10ObjectsKHR = refuse,
    clSetEventCallback,
    clCreateSubBuffer,
    clSetMemObjectDestructorCallback,
    clCreateUserEvent,
    clSetUserEventStatus,
    clEnqueueReadBufferRect,
    clEnqueueWriteBufferRect,
    clEnqueueCopyBufferRect,
    clCreateSubDevicesEXT,
    clRetainDeviceEXT = clRetainDevice,
    clReleaseDeviceEXT = clReleaseDevice,
    clCreateEventFromGLsyncKHR,
    clCreateSubDevices,
    clRetainDevice,
    clReleaseDevice,
    clCreateImage,
    clCreateProgramWithBuiltInKernels,
    clCompileProgram,
    clLinkProgram,
    clUnloadPlatformCompiler,
    clGetKernelArgInfo,
    clEnqueueFillBuffer,
    clEnqueueFillImage,
    clEnqueueMigrateMemObjects,
    clEnqueueMarkerWithWaitList,
    clEnqueueBarrierWithWaitList,
    clGetExtensionFunctionAddressForPlatform,
    clCreateFromGLTexture,
    clGetDeviceIDsFromD3D11KHR = refuse,
    clCreateFromD3D11BufferKHR = refuse_3,
    clCreateFromD3D11Texture2DKHR = refuse_4,
    clCreateFromD3D11Texture3DKHR = refuse_4,
    clCreateFromDX9MediaSurfaceKHR = refuse_5,
    clEnqueueAcquireD3D11ObjectsKHR = refuse,
    clEnqueueReleaseD3D11ObjectsKHR = refuse,
    clGetDeviceIDsFromDX9MediaAdapterKHR = refuse,
    clEnqueueAcquireDX9MediaSurfacesKHR = refuse,
    clEnqueueReleaseDX9MediaSurfacesKHR = refuse,
    clCreateFromEGLImageKHR = refuse_5,
    clEnqueueAcquireEGLObjectsKHR = refuse,
    clEnqueueReleaseEGLObjectsKHR = refuse,
    clCreateEventFromEGLSyncKHR = refuse_3,
    clCreateCommandQueueWithProperties,
    clCreatePipe,
    clGetPipeInfo,
    clSVMAlloc,
    clSVMFree,
    clEnqueueSVMFree,
    clEnqueueSVMMemcpy,
    clEnqueueSVMMemFill,
    clEnqueueSVMMap,
    clEnqueueSVMUnmap,
    clCreateSamplerWithProperties,
    clSetKernelArgSVMPointer,
    clSetKernelExecInfo,
    clGetKernelSubGroupInfoKHR = clGetKernelSubGroupInfo,
    clCloneKernel,
    clCreateProgramWithIL,
    clEnqueueSVMMigrateMem,
    clGetDeviceAndHostTimer,
    clGetHostTimer,
    clGetKernelSubGroupInfo,
    clSetDefaultDeviceCommandQueue,
    clSetProgramReleaseCallback,
    clSetProgramSpecializationConstant,
    clCreateBufferWithProperties,
    clCreateImageWithProperties,
    clSetContextDestructorCallback,
    clGetKernelSuggestedLocalWorkSize,
];

const EXTENSIONS: &[(&str, Function)] = functions![
    clIcdGetPlatformIDsKHR,
    clIcdGetFunctionAddressForPlatformKHR,
    clIcdSetPlatformDispatchDataKHR,
    clCreateCommandQueueWithPropertiesKHR = clCreateCommandQueueWithProperties,
    clTerminateContextKHR,
    clGetKernelSuggestedLocalWorkSizeKHR = clGetKernelSuggestedLocalWorkSize,
    clCreateProgramWithILKHR = clCreateProgramWithIL,
    clGetKernelSubGroupInfoKHR = clGetKernelSubGroupInfo,
    clCreateCommandBufferKHR,
    clRetainCommandBufferKHR,
    clReleaseCommandBufferKHR,
    clFinalizeCommandBufferKHR,
    clEnqueueCommandBufferKHR,
    clGetCommandBufferInfoKHR,
    clCommandBarrierWithWaitListKHR,
    clCommandCopyBufferKHR,
    clCommandCopyBufferRectKHR,
    clCommandCopyBufferToImageKHR,
    clCommandCopyImageKHR,
    clCommandCopyImageToBufferKHR,
    clCommandFillBufferKHR,
    clCommandFillImageKHR,
    clCommandSVMMemcpyKHR,
    clCommandSVMMemFillKHR,
    clCommandNDRangeKernelKHR,
    clUpdateMutableCommandsKHR,
    clGetMutableCommandInfoKHR,
    clCreateSemaphoreWithPropertiesKHR,
    clRetainSemaphoreKHR,
    clReleaseSemaphoreKHR,
    clEnqueueSignalSemaphoresKHR,
    clEnqueueWaitSemaphoresKHR,
    clGetSemaphoreInfoKHR,
    clGetSemaphoreHandleForTypeKHR,
    clReImportSemaphoreSyncFdKHR,
    clEnqueueAcquireExternalMemObjectsKHR,
    clEnqueueReleaseExternalMemObjectsKHR,
    clCreateFromGLBuffer,
    clCreateFromGLTexture2D,
    clCreateFromGLTexture3D,
    clCreateFromGLRenderbuffer,
    clGetGLObjectInfo,
    clGetGLTextureInfo,
    clEnqueueAcquireGLObjects,
    clEnqueueReleaseGLObjects,
    clGetGLContextInfoKHR,
    clCreateEventFromGLsyncKHR,
    clCreateFromGLTexture,
    clExportDmaBufFERRICL,
    clEnqueueWaitStreamFERRICL,
    clEnqueueSignalStreamFERRICL,
    clGetPlaneFromImageAMD,
    clCreateSubDevicesEXT,
    clRetainDeviceEXT = clRetainDevice,
    clReleaseDeviceEXT = clReleaseDevice,
    clSetKernelArgDevicePointerEXT,
    clImportMemoryARM,
    clHostMemAllocINTEL,
    clDeviceMemAllocINTEL,
    clSharedMemAllocINTEL,
    clMemFreeINTEL,
    clMemBlockingFreeINTEL,
    clGetMemAllocInfoINTEL,
    clSetKernelArgMemPointerINTEL = clSetKernelArgSVMPointer,
    clEnqueueMemFillINTEL,
    clEnqueueMemsetINTEL,
    clEnqueueMemcpyINTEL,
    clEnqueueMigrateMemINTEL,
    clEnqueueMemAdviseINTEL,
    clEnqueueReadGlobalVariableINTEL,
    clEnqueueWriteGlobalVariableINTEL,
    clCreateBufferNV,
    clEnqueueCopyBufferP2PAMD,
    clCreateProgramWithAssemblyAMD,
    clEnqueueMakeBuffersResidentAMD,
    clEnqueueWaitSignalAMD,
    clEnqueueWriteSignalAMD,
    clCreateKeyAMD,
    clObjectGetValueForKeyAMD,
    clObjectSetValueForKeyAMD,
    clCreateSsgFileObjectAMD,
    clRetainSsgFileObjectAMD,
    clReleaseSsgFileObjectAMD,
    clGetSsgFileObjectInfoAMD,
    clEnqueueReadSsgFileAMD,
    clEnqueueWriteSsgFileAMD,
    clGetCacheFERRICL,
    clGetDiagnosisFERRICL,
    clGetOfflineDeviceFERRICL,
    clGetProgramFormFERRICL,
    clCheckBinaryFERRICL,
];

/// `CL_ICD2_TAG_KHR`, in the two slots that no loader calls: `clGetPlatformIDs` and `clUnloadCompiler`.
const ICD2_TAG: usize = 0x4F50_454E_434C_3331;
const TAGGED_SLOTS: [usize; 2] = [0, 31];

pub static TABLE: [Function; SLOTS.len()] = {
    let mut table = [Function(std::ptr::without_provenance(ICD2_TAG)); SLOTS.len()];
    let mut index = 0;
    while index < SLOTS.len() {
        if index != TAGGED_SLOTS[0] && index != TAGGED_SLOTS[1] {
            table[index] = SLOTS[index].1;
        }
        index += 1;
    }
    table
};

fn find(functions: &[(&str, Function)], name: &[u8]) -> Option<usize> {
    functions.iter().find(|(known, _)| known.as_bytes() == name).map(|(_, function)| function.0.expose_provenance())
}

pub fn extension_function(name: &[u8]) -> Option<usize> {
    find(EXTENSIONS, name)
}

pub fn any_function(name: &[u8]) -> Option<usize> {
    find(SLOTS, name).or_else(|| extension_function(name))
}
