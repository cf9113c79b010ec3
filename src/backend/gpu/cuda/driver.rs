//! Binds `libcuda.so.1`.

use super::interop::Sharing;
use crate::backend::gpu::api::{Functions, Handle, Loaded, SUCCESS, Status, Vendor, c_text, open_library, symbol};
use crate::backend::gpu::launch::Dispatch;
use crate::backend::{Address, Fault, Pitched};
use crate::compiler::Flags;
use libloading::Library;
use std::ffi::{CStr, c_char, c_int, c_uint, c_void};
use std::ptr::{null, null_mut};
use std::sync::OnceLock;

/// `CUdevice_attribute`.
pub mod attribute {
    pub const MAX_THREADS_PER_BLOCK: i32 = 1;
    pub const MAX_BLOCK_DIM_X: i32 = 2;
    pub const MAX_BLOCK_DIM_Y: i32 = 3;
    pub const MAX_BLOCK_DIM_Z: i32 = 4;
    pub const MAX_GRID_DIM_X: i32 = 5;
    pub const MAX_GRID_DIM_Y: i32 = 6;
    pub const MAX_GRID_DIM_Z: i32 = 7;
    pub const MAX_SHARED_MEMORY_PER_BLOCK: i32 = 8;
    pub const WARP_SIZE: i32 = 10;
    pub const MAX_REGISTERS_PER_BLOCK: i32 = 12;
    pub const CLOCK_RATE: i32 = 13;
    pub const MULTIPROCESSOR_COUNT: i32 = 16;
    pub const KERNEL_EXEC_TIMEOUT: i32 = 17;
    pub const INTEGRATED: i32 = 18;
    pub const ECC_ENABLED: i32 = 32;
    pub const PCI_BUS_ID: i32 = 33;
    pub const PCI_DEVICE_ID: i32 = 34;
    pub const GLOBAL_MEMORY_BUS_WIDTH: i32 = 37;
    pub const L2_CACHE_SIZE: i32 = 38;
    pub const ASYNC_ENGINE_COUNT: i32 = 40;
    pub const PCI_DOMAIN_ID: i32 = 50;
    pub const COMPUTE_CAPABILITY_MAJOR: i32 = 75;
    pub const COMPUTE_CAPABILITY_MINOR: i32 = 76;
    pub const MAX_SHARED_MEMORY_PER_MULTIPROCESSOR: i32 = 81;
    pub const PAGEABLE_MEMORY_ACCESS: i32 = 88;
    pub const CONCURRENT_MANAGED_ACCESS: i32 = 89;
    pub const GPU_DIRECT_RDMA_WITH_VMM: i32 = 110;
}

const LIBRARY: &str = "libcuda.so.1";
const OLDEST_VERSION: c_int = 11_000;
const NO_DEVICE: Status = 100;
const JIT_ERROR_LOG_BUFFER: c_int = 5;
const JIT_ERROR_LOG_BUFFER_SIZE_BYTES: c_int = 6;
const JIT_OPTIMIZATION_LEVEL: c_int = 7;
const JIT_GENERATE_LINE_INFO: c_int = 13;
/// The threads that compile a module's functions, or 0 for one on each core.
const JIT_SPLIT_COMPILE: c_int = 34;
const SPLITS_FROM_VERSION: c_int = 13_000;
/// Less PTX than this is not worth starting them.
const SPLITS_FROM_BYTES: usize = 64 << 10;
const MEMORY_TYPE_UNIFIED: c_uint = 4;

/// The source or the destination half of `CUDA_MEMCPY2D`.
#[repr(C)]
pub struct CopySide {
    x_and_y: [usize; 2],
    memory_type: c_uint,
    host: usize,
    device: Address,
    array: usize,
    pitch: usize,
}

#[repr(C)]
pub struct Copy2d {
    from: CopySide,
    to: CopySide,
    width: usize,
    rows: usize,
}

/// `CUDA_KERNEL_NODE_PARAMS`, in its first version.
#[repr(C)]
pub struct KernelNode {
    function: Handle,
    groups: [c_uint; 3],
    local_size: [c_uint; 3],
    local_bytes: c_uint,
    values: *const *mut c_void,
    extra: usize,
}

function_table! {
    Own {
        init(c_uint);
        version(*mut c_int);
        error_name(Status, *mut *const c_char);
        retain_context(*mut Handle, c_int);
        current_context(*mut Handle);
        set_context(Handle);
        enable_peer(Handle, c_uint);
        load_module(*mut Handle, *const u8, c_uint, *mut c_int, *mut *mut c_void);
        copy(Address, Address, usize, Handle);
        add_kernel_node(*mut Handle, Handle, *const Handle, usize, *const KernelNode);
        copy_2d(*const Copy2d, Handle);
    }
}

function_table! {
    /// Since CUDA 12.
    Libraries {
        load(*mut Handle, *const u8, *mut c_int, *mut *mut c_void, c_uint, *mut c_int, *mut *mut c_void, c_uint);
        module(*mut Handle, Handle);
        unload(Handle);
    }
}

pub struct Cuda {
    shared: Functions,
    pub(super) sharing: Sharing,
    own: Own,
    libraries: Option<Libraries>,
    pub version: c_int,
    /// The first GPU's context, which CUDA's own runtime takes on a thread that has none.
    default_context: OnceLock<Handle>,
}

impl Cuda {
    /// An error says why there are no CUDA devices, and what to do about it.
    pub fn open() -> Result<&'static Self, String> {
        let library = open_library(LIBRARY.as_ref())
            .map_err(|error| format!("{error}. To use an NVIDIA GPU, install NVIDIA's driver."))?;
        let too_old = |why| format!("{LIBRARY} is too old: {why}. Install a driver for CUDA 11 or later.");
        let mut cuda = Self::bind(library).map_err(too_old)?;
        // SAFETY: both calls may be the first, and the version is writable.
        let status = unsafe {
            (cuda.own.version)(&mut cuda.version);
            (cuda.own.init)(0)
        };
        match status {
            _ if cuda.version < OLDEST_VERSION => Err(too_old(format!("its version is {}", cuda.version))),
            SUCCESS => Ok(Box::leak(Box::new(cuda))),
            NO_DEVICE => Err("NVIDIA's driver finds no GPU. Check `nvidia-smi` and CUDA_VISIBLE_DEVICES.".into()),
            _ => Err(format!("NVIDIA's driver does not start: {}. Check `nvidia-smi`.", cuda.error_name(status))),
        }
    }

    fn bind(library: &Library) -> Result<Self, String> {
        let mut shared = resolve!(
            library,
            Functions {
                device_count: "cuDeviceGetCount",
                device_attribute: "cuDeviceGetAttribute",
                device_name: "cuDeviceGetName",
                device_uuid: "cuDeviceGetUuid",
                device_memory: "cuDeviceTotalMem_v2",
                can_reach_peer: "cuDeviceCanAccessPeer",
                memory_info: "cuMemGetInfo_v2",
                register_host: "cuMemHostRegister_v2",
                unregister_host: "cuMemHostUnregister",
                registered_address: "cuMemHostGetDevicePointer_v2",
                allocate: "cuMemAlloc_v2",
                free: "cuMemFree_v2",
                allocate_managed: "cuMemAllocManaged",
                prefetch: "cuMemPrefetchAsync",
                advise: "cuMemAdvise",
                allocate_host: "cuMemHostAlloc",
                free_host: "cuMemFreeHost",
                set_8: "cuMemsetD8Async",
                set_16: "cuMemsetD16Async",
                set_32: "cuMemsetD32Async",
                pointer_attribute: "cuPointerGetAttribute",
                exchange_capture_mode: "cuThreadExchangeStreamCaptureMode",
                stream_create: "cuStreamCreateWithPriority",
                stream_query: "cuStreamQuery",
                stream_wait_event: "cuStreamWaitEvent",
                event_create: "cuEventCreate",
                event_destroy: "cuEventDestroy_v2",
                event_record: "cuEventRecord",
                event_query: "cuEventQuery",
                event_elapsed: "cuEventElapsedTime",
                module_unload: "cuModuleUnload",
                module_function: "cuModuleGetFunction",
                module_variable: "cuModuleGetGlobal_v2",
                function_attribute: "cuFuncGetAttribute",
                occupancy: "cuOccupancyMaxActiveBlocksPerMultiprocessor",
                launch: "cuLaunchKernel",
                graph_create: "cuGraphCreate",
                graph_destroy: "cuGraphDestroy",
                graph_instantiate: "cuGraphInstantiate_v2",
                graph_launch: "cuGraphLaunch",
                executable_destroy: "cuGraphExecDestroy",
                stream_is_capturing: "cuStreamIsCapturing",
                physical_granularity: "cuMemGetAllocationGranularity",
                physical_create: "cuMemCreate",
                physical_export: "cuMemExportToShareableHandle",
                physical_import: "cuMemImportFromShareableHandle",
                physical_release: "cuMemRelease",
                reserve: "cuMemAddressReserve",
                unreserve: "cuMemAddressFree",
                map: "cuMemMap",
                unmap: "cuMemUnmap",
                set_access: "cuMemSetAccess",
                external_import: "cuImportExternalMemory",
                external_map: "cuExternalMemoryGetMappedBuffer",
                external_destroy: "cuDestroyExternalMemory",
            }
        );
        // Since CUDA 11.4 this tells the instances of a partitioned GPU apart.
        // SAFETY: it has the signature of the first version.
        shared.device_uuid = unsafe { symbol(library, "cuDeviceGetUuid_v2") }.unwrap_or(shared.device_uuid);
        let own = resolve!(
            library,
            Own {
                init: "cuInit",
                version: "cuDriverGetVersion",
                error_name: "cuGetErrorName",
                retain_context: "cuDevicePrimaryCtxRetain",
                current_context: "cuCtxGetCurrent",
                set_context: "cuCtxSetCurrent",
                enable_peer: "cuCtxEnablePeerAccess",
                load_module: "cuModuleLoadDataEx",
                copy: "cuMemcpyAsync",
                add_kernel_node: "cuGraphAddKernelNode",
                copy_2d: "cuMemcpy2DAsync_v2",
            }
        );
        let libraries = || -> Result<_, String> {
            Ok(resolve!(
                library,
                Libraries { load: "cuLibraryLoadData", module: "cuLibraryGetModule", unload: "cuLibraryUnload" }
            ))
        };
        Ok(Self {
            shared,
            sharing: Sharing::bind(library)?,
            own,
            libraries: libraries().ok(),
            version: 0,
            default_context: OnceLock::new(),
        })
    }
}

impl Vendor for Cuda {
    fn functions(&self) -> &Functions {
        &self.shared
    }

    fn error_name(&self, status: Status) -> String {
        let mut name = null();
        // SAFETY: on success the driver points `name` at a static string.
        unsafe {
            match (self.own.error_name)(status, &mut name) {
                SUCCESS => CStr::from_ptr(name).to_string_lossy().into_owned(),
                _ => format!("CUDA error {status}"),
            }
        }
    }

    /// The primary context, which an application that uses CUDA itself shares with us.
    fn open(&self, ordinal: c_int) -> Result<Handle, Fault> {
        let mut context = Handle::default();
        // SAFETY: the context is writable.
        self.check(unsafe { (self.own.retain_context)(&mut context, ordinal) }, "opening the GPU")?;
        Ok(if ordinal == 0 { *self.default_context.get_or_init(|| context) } else { context })
    }

    /// The driver starts its compiler at the first PTX that is not in its cache, which never holds PTX that fails.
    fn warm_up(&self) {
        _ = self.load_module(b".version 7.0\n.target sm_50\n.entry\0", Flags::default());
    }

    fn activate(&self, context: Handle) -> Result<Option<Handle>, Fault> {
        let mut previous = Handle::default();
        // SAFETY: `previous` is writable.
        self.check(unsafe { (self.own.current_context)(&mut previous) }, "finding the current context")?;
        if previous == context {
            return Ok(None);
        }
        // SAFETY: the context is ours and never released, or the one that was current.
        self.check(unsafe { (self.own.set_context)(context) }, "selecting the GPU")?;
        // Leaving the default in place saves each later call on this thread two changes of context.
        let may_stay = previous == Handle::default() && self.default_context.get() == Some(&context);
        Ok((!may_stay).then_some(previous))
    }

    fn enable_peer(&self, context: Handle) -> Status {
        // SAFETY: the context is ours and never released.
        unsafe { (self.own.enable_peer)(context, 0) }
    }

    fn load_module(&self, code: &[u8], flags: Flags) -> Result<Handle, Fault> {
        let (mut module, mut log) = (Handle::default(), vec![0u8; 1 << 14]);
        let logging =
            [(JIT_ERROR_LOG_BUFFER, log.as_mut_ptr().cast()), (JIT_ERROR_LOG_BUFFER_SIZE_BYTES, log.len() as _)];
        let is_split = self.version >= SPLITS_FROM_VERSION && code.len() >= SPLITS_FROM_BYTES;
        let all =
            logging.into_iter().chain(options_for(flags)).chain(is_split.then_some((JIT_SPLIT_COMPILE, null_mut())));
        let (mut options, mut values): (Vec<_>, Vec<_>) = all.unzip();
        let count = options.len() as c_uint;
        // SAFETY: the text ends in a NUL, and each option has its value.
        let status = unsafe {
            (self.own.load_module)(&mut module, code.as_ptr(), count, options.as_mut_ptr(), values.as_mut_ptr())
        };
        self.check(status, format!("{}\nloading the PTX", c_text(&log)).trim_start()).map(|()| module)
    }

    /// Loading a module holds the context's lock while it assembles the PTX. Loading a library does not. Nor does the
    /// linker, but its code is relocatable, and takes up to twice the registers.
    fn load_module_aside(&self, code: &[u8], flags: Flags) -> Result<Loaded, Fault> {
        let Some(libraries) = &self.libraries else { return self.load_module(code, flags).map(Loaded::Module) };
        let (mut library, mut module) = Default::default();
        let check = |status| self.check(status, "loading the PTX");
        let (mut options, mut values): (Vec<_>, Vec<_>) = options_for(flags).unzip();
        // SAFETY: the text ends in a NUL, each option has its value, and the library is live until it is unloaded.
        unsafe {
            check((libraries.load)(
                &mut library,
                code.as_ptr(),
                options.as_mut_ptr(),
                values.as_mut_ptr(),
                options.len() as c_uint,
                null_mut(),
                null_mut(),
                0,
            ))?;
            check((libraries.module)(&mut module, library)).inspect_err(|_| _ = (libraries.unload)(library))?;
        }
        Ok(Loaded::Library { library, module })
    }

    fn unload(&self, loaded: Loaded) -> Status {
        // SAFETY: the handle is live, and nothing uses its code any more.
        unsafe {
            match (loaded, &self.libraries) {
                (Loaded::Library { library, .. }, Some(libraries)) => (libraries.unload)(library),
                _ => (self.shared.module_unload)(loaded.module()),
            }
        }
    }

    fn add_kernel_node(&self, graph: Handle, after: &[Handle], dispatch: &Dispatch<'_>) -> Result<Handle, Fault> {
        let (Dispatch { entry, groups, local_size, local_bytes, values }, mut node) = (*dispatch, Handle::default());
        let launch =
            KernelNode { function: entry.handle, groups, local_size, local_bytes, values: values.as_ptr(), extra: 0 };
        let before = after.first().map_or(std::ptr::null(), std::ptr::from_ref);
        // SAFETY: the handles are live, and the vendor copies the values.
        let status = unsafe { (self.own.add_kernel_node)(&mut node, graph, before, after.len(), &launch) };
        self.check(status, "adding to a graph").map(|()| node)
    }

    unsafe fn copy(&self, to: Address, from: Address, bytes: usize, stream: Handle) -> Result<(), Fault> {
        // SAFETY: the caller vouches for both ranges.
        self.check(unsafe { (self.own.copy)(to, from, bytes, stream) }, "copy")
    }

    unsafe fn copy_rows(
        &self,
        to: Pitched,
        from: Pitched,
        width: usize,
        rows: usize,
        stream: Handle,
    ) -> Result<(), Fault> {
        let side = |Pitched { address: device, row_pitch: pitch, .. }| CopySide {
            x_and_y: [0; 2],
            memory_type: MEMORY_TYPE_UNIFIED,
            host: 0,
            device,
            array: 0,
            pitch,
        };
        // SAFETY: the caller vouches for both sides.
        self.check(
            unsafe { (self.own.copy_2d)(&Copy2d { from: side(from), to: side(to), width, rows }, stream) },
            "copy",
        )
    }
}

/// The assembler's options that a program's own decide, each with its value.
fn options_for(flags: Flags) -> impl Iterator<Item = (c_int, *mut c_void)> {
    let lines = flags.has(Flags::DEBUG).then_some((JIT_GENERATE_LINE_INFO, 1));
    let all = [(JIT_OPTIMIZATION_LEVEL, flags.assembler_level() as usize)].into_iter().chain(lines);
    all.map(|(option, value)| (option, value as *mut c_void))
}
