//! The narrow interface to a vendor's runtime. HIP's module API mirrors CUDA's driver API, so most functions differ
//! in name alone.

use super::interop::api::{Access, AllocationKind, ExternalMemory, ExternalRange, Interop};
use super::launch::Dispatch;
use crate::backend::{Address, Fault, Pitched};
use crate::compiler::Flags;
use libloading::Library;
use std::ffi::{c_char, c_int, c_uint, c_void};

/// The vendor's context, stream, event, module, function or graph.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
#[repr(transparent)]
pub struct Handle(pub usize);

/// Code on a device.
#[derive(Clone, Copy)]
pub enum Loaded {
    Module(Handle),
    /// One of CUDA's libraries, which owns the module.
    Library {
        library: Handle,
        module: Handle,
    },
}

impl Loaded {
    pub fn module(self) -> Handle {
        let (Self::Module(module) | Self::Library { module, .. }) = self;
        module
    }
}

pub type Status = c_int;

// Both vendors use these numbers.
pub const SUCCESS: Status = 0;
pub const OUT_OF_MEMORY: Status = 2;
pub const NOT_READY: Status = 600;
pub const CAPTURE_UNSUPPORTED: Status = 900;
pub const CAPTURE_MODE_RELAXED: c_int = 2;
pub const POINTER_BUFFER_ID: c_int = 7;
pub const STREAM_NON_BLOCKING: c_uint = 1;
pub const EVENT_DISABLE_TIMING: c_uint = 2;
pub const PEER_ACCESS_ALREADY_ENABLED: Status = 704;
/// Host memory for every device, and for its kernels too.
pub const HOST_PORTABLE_AND_MAPPED: c_uint = 3;
/// Managed memory for every stream.
pub const MANAGED_GLOBAL: c_uint = 1;
pub const FUNCTION_MAX_THREADS: c_int = 0;
pub const FUNCTION_SHARED_BYTES: c_int = 1;
pub const FUNCTION_PRIVATE_BYTES: c_int = 3;
pub const FUNCTION_REGISTERS: c_int = 4;

/// Declares a table of C functions that return a [`Status`].
macro_rules! function_table {
    ($(#[$doc:meta])* $table:ident { $($name:ident($($parameter:ty),*);)* }) => {
        $(#[$doc])*
        pub struct $table {
            $(pub $name: unsafe extern "C" fn($($parameter),*) -> Status,)*
        }
    };
}

/// Fills a table from a library, or returns the name of a missing symbol as an error.
macro_rules! resolve {
    ($library:expr, $table:ident { $($name:ident: $symbol:literal),* $(,)? }) => {
        // SAFETY: each symbol has the signature of its field, as the vendor's header declares it.
        unsafe { $table { $($name: $crate::backend::gpu::api::symbol($library, $symbol)?,)* } }
    };
}

/// Calls a function of the shared table, or of the one that is named second, and checks its status.
macro_rules! vendor {
    ($call:ident.$function:ident($($argument:expr),*)) => { vendor!($call, $call.$function($($argument),*)) };
    ($call:ident, $table:ident.$function:ident($($argument:expr),*)) => {{
        // SAFETY: the handles belong to the current device and are live; pointers outlast the call, and device
        // addresses outlast the operation, as `Stream::submit` demands.
        let status = unsafe { ($table.$function)($($argument),*) };
        $call.vendor.check(status, stringify!($function))
    }};
}

/// # Safety
/// `T` is the symbol's type, and is not used after the library is closed.
pub unsafe fn symbol<T: Copy>(library: &Library, name: &str) -> Result<T, String> {
    // SAFETY: the caller vouches for the type.
    unsafe { library.get::<T>(name) }.map(|symbol| *symbol).map_err(|_| format!("it lacks {name}"))
}

/// Opens a vendor's library for good.
pub fn open_library(path: &std::ffi::OsStr) -> Result<&'static Library, String> {
    // SAFETY: the library's initialisers are the vendor's own, and it is never closed.
    match unsafe { Library::new(path) } {
        Ok(library) => Ok(Box::leak(Box::new(library))),
        Err(error) => Err(std::error::Error::source(&error).map_or(error.to_string(), ToString::to_string)),
    }
}

function_table! {
    /// The functions that have one signature in both runtimes.
    Functions {
        device_count(*mut c_int);
        device_attribute(*mut c_int, c_int, c_int);
        device_name(*mut c_char, c_int, c_int);
        device_uuid(*mut [u8; 16], c_int);
        device_memory(*mut usize, c_int);
        can_reach_peer(*mut c_int, c_int, c_int);
        memory_info(*mut usize, *mut usize);
        register_host(Address, usize, c_uint);
        unregister_host(Address);
        registered_address(*mut Address, Address, c_uint);
        allocate(*mut Address, usize);
        free(Address);
        allocate_managed(*mut Address, usize, c_uint);
        prefetch(Address, usize, c_int, Handle);
        advise(Address, usize, c_int, c_int);
        allocate_host(*mut Address, usize, c_uint);
        free_host(Address);
        set_8(Address, u8, usize, Handle);
        set_16(Address, u16, usize, Handle);
        set_32(Address, u32, usize, Handle);
        pointer_attribute(*mut c_void, c_int, Address);
        exchange_capture_mode(*mut c_int);
        stream_create(*mut Handle, c_uint, c_int);
        stream_query(Handle);
        stream_wait_event(Handle, Handle, c_uint);
        event_create(*mut Handle, c_uint);
        event_destroy(Handle);
        event_record(Handle, Handle);
        event_query(Handle);
        event_elapsed(*mut f32, Handle, Handle);
        module_unload(Handle);
        module_function(*mut Handle, Handle, *const c_char);
        module_variable(*mut Address, *mut usize, Handle, *const c_char);
        function_attribute(*mut c_int, c_int, Handle);
        occupancy(*mut c_int, Handle, c_int, usize);
        launch(Handle, c_uint, c_uint, c_uint, c_uint, c_uint, c_uint, c_uint, Handle, *mut *mut c_void, *mut *mut c_void);
        graph_create(*mut Handle, c_uint);
        graph_destroy(Handle);
        graph_instantiate(*mut Handle, Handle, *mut Handle, *mut c_char, usize);
        graph_launch(Handle, Handle);
        executable_destroy(Handle);
        stream_is_capturing(Handle, *mut c_int);
        physical_granularity(*mut usize, *const AllocationKind, c_int);
        physical_create(*mut Handle, usize, *const AllocationKind, u64);
        physical_export(*mut c_void, Handle, c_int, u64);
        physical_import(*mut Handle, Address, c_int);
        physical_release(Handle);
        reserve(*mut Address, usize, usize, Address, u64);
        unreserve(Address, usize);
        map(Address, usize, usize, Handle, u64);
        unmap(Address, usize);
        set_access(Address, usize, *const Access, usize);
        external_import(*mut Handle, *const ExternalMemory);
        external_map(*mut Address, Handle, *const ExternalRange);
        external_destroy(Handle);
    }
}

/// What the two runtimes do differently.
pub trait Vendor: Interop + Send + Sync {
    fn functions(&self) -> &Functions;
    fn error_name(&self, status: Status) -> String;

    /// The context for a device, to be given to [`Vendor::activate`].
    fn open(&self, ordinal: c_int) -> Result<Handle, Fault>;

    /// Starts the parts of the runtime that would start at their first use, beyond a stream's. Each registers exit
    /// handlers, and one that came after ours would tear its part down before we had left it.
    fn warm_up(&self) {}

    /// Whether the thread has no error that the application has yet to ask the runtime for.
    fn has_no_last_error(&self) -> bool {
        true
    }

    fn clear_last_error(&self) {}

    /// Makes a context current on this thread. Returns the one to put back, if any: the application may be using
    /// the runtime too.
    fn activate(&self, context: Handle) -> Result<Option<Handle>, Fault>;

    /// Lets the current device reach the memory of the one with this context.
    fn enable_peer(&self, context: Handle) -> Status;

    /// Loads a code object, or PTX with its NUL. The bytes have to outlive the module.
    fn load_module(&self, code: &[u8], flags: Flags) -> Result<Handle, Fault>;

    /// Loads as [`Vendor::load_module`] does, but lets other threads launch while it compiles.
    fn load_module_aside(&self, code: &[u8], flags: Flags) -> Result<Loaded, Fault> {
        self.load_module(code, flags).map(Loaded::Module)
    }

    fn unload(&self, loaded: Loaded) -> Status {
        // SAFETY: the module is live, and nothing uses it any more.
        unsafe { (self.functions().module_unload)(loaded.module()) }
    }

    /// # Safety
    /// Both ranges stay allocated until the stream has run the copy.
    unsafe fn copy(&self, to: Address, from: Address, bytes: usize, stream: Handle) -> Result<(), Fault>;

    /// # Safety
    /// As for [`Vendor::copy`].
    unsafe fn copy_rows(
        &self,
        to: Pitched,
        from: Pitched,
        width: usize,
        rows: usize,
        stream: Handle,
    ) -> Result<(), Fault>;

    /// Adds a launch to a graph, to follow these nodes. Returns its own.
    fn add_kernel_node(&self, graph: Handle, after: &[Handle], dispatch: &Dispatch<'_>) -> Result<Handle, Fault>;

    fn check(&self, status: Status, what: &str) -> Result<(), Fault> {
        match status {
            SUCCESS => Ok(()),
            OUT_OF_MEMORY => Err(Fault::OutOfMemory),
            _ => Err(Fault::Failed(format!("{what}: {}", self.error_name(status)))),
        }
    }
}

pub fn c_text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes.split(|&byte| byte == 0).next().unwrap_or_default()).into_owned()
}
