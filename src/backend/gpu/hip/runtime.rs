//! Binds `libamdhip64`, versions 6 and 7.

use crate::backend::gpu::api::{Functions, Handle, SUCCESS, Status, Vendor, c_text, symbol};
use crate::backend::gpu::launch::Dispatch;
use crate::backend::{Address, Fault, Pitched};
use crate::compiler::Flags;
use libloading::Library;
use std::ffi::{CStr, c_char, c_int, c_uint, c_void};

/// `hipDeviceAttribute_t`.
pub mod attribute {
    pub const ECC_ENABLED: i32 = 0;
    pub const CLOCK_RATE: i32 = 5;
    pub const CONCURRENT_MANAGED_ACCESS: i32 = 9;
    pub const HOST_NATIVE_ATOMIC_SUPPORTED: i32 = 15;
    pub const INTEGRATED: i32 = 16;
    pub const L2_CACHE_SIZE: i32 = 19;
    pub const MAX_BLOCK_DIM_X: i32 = 26;
    pub const MAX_BLOCK_DIM_Y: i32 = 27;
    pub const MAX_BLOCK_DIM_Z: i32 = 28;
    pub const MAX_THREADS_PER_BLOCK: i32 = 56;
    pub const MEMORY_BUS_WIDTH: i32 = 59;
    pub const MULTIPROCESSOR_COUNT: i32 = 63;
    pub const PAGEABLE_MEMORY_ACCESS: i32 = 65;
    pub const PCI_BUS_ID: i32 = 67;
    pub const PCI_DEVICE_ID: i32 = 68;
    pub const PCI_DOMAIN_ID: i32 = 69;
    pub const MAX_SHARED_MEMORY_PER_BLOCK: i32 = 74;
    pub const WARP_SIZE: i32 = 87;
    pub const MAX_SHARED_MEMORY_PER_MULTIPROCESSOR: i32 = 10002;
    pub const IS_LARGE_BAR: i32 = 10011;
}

const OLDEST_MAJOR: c_int = 6;
/// `hipMemcpyDefault`: the addresses tell the direction.
const MEMCPY_DEFAULT: c_int = 4;
const MEMCPY_FROM_HOST: c_int = 1;
const MEMCPY_TO_HOST: c_int = 2;
const MEMCPY_ON_DEVICE: c_int = 3;

/// `hipDeviceProp_tR0600`, of which we need one field.
#[repr(C, align(8))]
pub struct Properties {
    before: [u8; 1160],
    gcn_arch_name: [u8; 256],
    after: [u8; 56],
}

/// `hipKernelNodeParams`.
#[repr(C)]
pub struct KernelNode {
    local_size: [c_uint; 3],
    extra: usize,
    function: Handle,
    groups: [c_uint; 3],
    values: *const *mut c_void,
    local_bytes: c_uint,
}

/// `hipPointerAttribute_t`.
#[derive(Default)]
#[repr(C)]
pub struct PointerAttributes {
    pub kind: c_uint,
    pub device: c_int,
    on_device: Address,
    on_host: Address,
    pub is_managed: c_int,
    flags: c_uint,
}

function_table! {
    Own {
        init(c_uint);
        peek_at_last_error();
        take_last_error();
        properties(*mut Properties, c_int);
        current_device(*mut c_int);
        set_device(c_int);
        enable_peer(c_int, c_uint);
        load_module(*mut Handle, *const u8);
        copy(Address, Address, usize, c_int, Handle);
        add_kernel_node(*mut Handle, Handle, *const Handle, usize, *const KernelNode);
        copy_2d(Address, usize, Address, usize, usize, usize, c_int, Handle);
        address_range(*mut Address, *mut usize, Address);
        pointer_attributes(*mut PointerAttributes, Address);
    }
}

pub struct Hip {
    shared: Functions,
    pub(super) own: Own,
    error_name: unsafe extern "C" fn(Status) -> *const c_char,
    /// Major and minor.
    pub version: [c_int; 2],
}

impl Hip {
    pub fn bind(library: &Library) -> Result<Self, String> {
        let mut number = 0;
        // SAFETY: this function has had one signature in every version, and needs no GPU.
        unsafe { symbol::<unsafe extern "C" fn(*mut c_int) -> Status>(library, "hipRuntimeGetVersion")?(&mut number) };
        let version @ [major, minor] = [number / 10_000_000, number / 100_000 % 100];
        if major < OLDEST_MAJOR {
            return Err(format!("it is HIP {major}.{minor}"));
        }
        let shared = resolve!(
            library,
            Functions {
                device_count: "hipGetDeviceCount",
                device_attribute: "hipDeviceGetAttribute",
                device_name: "hipDeviceGetName",
                device_uuid: "hipDeviceGetUuid",
                device_memory: "hipDeviceTotalMem",
                can_reach_peer: "hipDeviceCanAccessPeer",
                memory_info: "hipMemGetInfo",
                register_host: "hipHostRegister",
                unregister_host: "hipHostUnregister",
                registered_address: "hipHostGetDevicePointer",
                allocate: "hipMalloc",
                free: "hipFree",
                allocate_managed: "hipMallocManaged",
                prefetch: "hipMemPrefetchAsync",
                advise: "hipMemAdvise",
                allocate_host: "hipHostMalloc",
                free_host: "hipHostFree",
                set_8: "hipMemsetD8Async",
                set_16: "hipMemsetD16Async",
                set_32: "hipMemsetD32Async",
                pointer_attribute: "hipPointerGetAttribute",
                exchange_capture_mode: "hipThreadExchangeStreamCaptureMode",
                stream_create: "hipStreamCreateWithPriority",
                stream_query: "hipStreamQuery",
                stream_wait_event: "hipStreamWaitEvent",
                event_create: "hipEventCreateWithFlags",
                event_destroy: "hipEventDestroy",
                event_record: "hipEventRecord",
                event_query: "hipEventQuery",
                event_elapsed: "hipEventElapsedTime",
                module_unload: "hipModuleUnload",
                module_function: "hipModuleGetFunction",
                module_variable: "hipModuleGetGlobal",
                function_attribute: "hipFuncGetAttribute",
                occupancy: "hipModuleOccupancyMaxActiveBlocksPerMultiprocessor",
                launch: "hipModuleLaunchKernel",
                graph_create: "hipGraphCreate",
                graph_destroy: "hipGraphDestroy",
                graph_instantiate: "hipGraphInstantiate",
                graph_launch: "hipGraphLaunch",
                executable_destroy: "hipGraphExecDestroy",
                stream_is_capturing: "hipStreamIsCapturing",
                physical_granularity: "hipMemGetAllocationGranularity",
                physical_create: "hipMemCreate",
                physical_export: "hipMemExportToShareableHandle",
                physical_import: "hipMemImportFromShareableHandle",
                physical_release: "hipMemRelease",
                reserve: "hipMemAddressReserve",
                unreserve: "hipMemAddressFree",
                map: "hipMemMap",
                unmap: "hipMemUnmap",
                set_access: "hipMemSetAccess",
                external_import: "hipImportExternalMemory",
                external_map: "hipExternalMemoryGetMappedBuffer",
                external_destroy: "hipDestroyExternalMemory",
            }
        );
        let own = resolve!(
            library,
            Own {
                init: "hipInit",
                peek_at_last_error: "hipPeekAtLastError",
                take_last_error: "hipGetLastError",
                properties: "hipGetDevicePropertiesR0600",
                current_device: "hipGetDevice",
                set_device: "hipSetDevice",
                enable_peer: "hipDeviceEnablePeerAccess",
                load_module: "hipModuleLoadData",
                copy: "hipMemcpyAsync",
                add_kernel_node: "hipGraphAddKernelNode",
                copy_2d: "hipMemcpy2DAsync",
                address_range: "hipMemGetAddressRange",
                pointer_attributes: "hipPointerGetAttributes",
            }
        );
        // SAFETY: this is the signature in HIP's header.
        Ok(Self { shared, own, error_name: unsafe { symbol(library, "hipGetErrorName") }?, version })
    }

    pub fn start(&self) -> Result<(), Fault> {
        // SAFETY: the call takes no pointer.
        self.check(unsafe { (self.own.init)(0) }, "hipInit")
    }

    /// The processor with its features, such as `gfx90a:sramecc+:xnack-`.
    pub fn target_id(&self, ordinal: c_int) -> Result<String, Fault> {
        let mut properties = Properties { before: [0; _], gcn_arch_name: [0; _], after: [0; _] };
        // SAFETY: the struct has the size that this version of the function fills.
        self.check(unsafe { (self.own.properties)(&mut properties, ordinal) }, "reading the GPU's properties")?;
        Ok(c_text(&properties.gcn_arch_name))
    }
}

impl Vendor for Hip {
    fn functions(&self) -> &Functions {
        &self.shared
    }

    fn error_name(&self, status: Status) -> String {
        // SAFETY: HIP returns a static string for any status.
        unsafe { CStr::from_ptr((self.error_name)(status)) }.to_string_lossy().into_owned()
    }

    /// HIP has no contexts to speak of; the ordinal stands for one.
    fn open(&self, ordinal: c_int) -> Result<Handle, Fault> {
        Ok(Handle(ordinal as usize))
    }

    fn has_no_last_error(&self) -> bool {
        // SAFETY: the call takes no pointer.
        unsafe { (self.own.peek_at_last_error)() == SUCCESS }
    }

    fn clear_last_error(&self) {
        // SAFETY: the call takes no pointer.
        unsafe { (self.own.take_last_error)() };
    }

    fn activate(&self, context: Handle) -> Result<Option<Handle>, Fault> {
        let (wanted, mut previous) = (context.0 as c_int, 0);
        // SAFETY: `previous` is writable.
        self.check(unsafe { (self.own.current_device)(&mut previous) }, "finding the current device")?;
        if previous == wanted {
            return Ok(None);
        }
        // SAFETY: the call takes no pointer.
        self.check(unsafe { (self.own.set_device)(wanted) }, "selecting the GPU")
            .map(|()| Some(Handle(previous as usize)))
    }

    fn enable_peer(&self, context: Handle) -> Status {
        // SAFETY: the call takes no pointer.
        unsafe { (self.own.enable_peer)(context.0 as c_int, 0) }
    }

    fn load_module(&self, code: &[u8], _: Flags) -> Result<Handle, Fault> {
        let mut module = Handle::default();
        // SAFETY: HIP takes the size from the ELF headers, which the compiler wrote or checked.
        self.check(unsafe { (self.own.load_module)(&mut module, code.as_ptr()) }, "loading the code object")
            .map(|()| module)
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
        self.check(unsafe { (self.own.copy)(to, from, bytes, MEMCPY_DEFAULT, stream) }, "copy")
    }

    unsafe fn copy_rows(
        &self,
        to: Pitched,
        from: Pitched,
        width: usize,
        rows: usize,
        stream: Handle,
    ) -> Result<(), Fault> {
        // Left to find the direction itself, HIP 6.0 counts an offset into pinned memory twice.
        let kind = match (from.on_host, to.on_host) {
            (true, _) => MEMCPY_FROM_HOST,
            (_, true) => MEMCPY_TO_HOST,
            _ => MEMCPY_ON_DEVICE,
        };
        // SAFETY: the caller vouches for both sides.
        let status = unsafe {
            (self.own.copy_2d)(to.address, to.row_pitch, from.address, from.row_pitch, width, rows, kind, stream)
        };
        self.check(status, "copy")
    }
}
