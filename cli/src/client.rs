//! A small safe client of the driver. It needs no ICD loader: it finds functions the way a loader does. For a replay
//! it can use a loader instead, and so any other driver.

use anyhow::{Context as _, Result, bail, ensure};
use bytemuck::Pod;
use cl_sys::*;
use std::ffi::CString;
use std::ptr::{null, null_mut};
use std::sync::OnceLock;

/// Calls an entry point by name; the arguments' types make its signature.
macro_rules! call {
    (@infer $argument:expr) => { _ };
    ($name:ident($($argument:expr),*) -> $result:ty) => {{
        let address = $crate::client::Driver::get()?.function(stringify!($name))?;
        // SAFETY: each use passes the types of the specification's signature, and pointers that outlast the call.
        unsafe { std::mem::transmute::<usize, unsafe extern "C" fn($(call!(@infer $argument)),*) -> $result>(address)($($argument),*) }
    }};
    ($name:ident($($argument:expr),*)) => {
        $crate::client::check(stringify!($name), call!($name($($argument),*) -> cl_int))
    };
}

/// Calls an entry point that makes an object, adding the status parameter.
macro_rules! make {
    ($name:ident($($argument:expr),*), $release:literal) => {{
        let mut status: cl_int = 0;
        let raw = call!($name($($argument,)* &raw mut status) -> Handle);
        $crate::client::check(stringify!($name), status).map(|()| $crate::client::Object { raw, release: $release })
    }};
}
pub(crate) use {call, make};

pub type Handle = *mut c_void;
pub const NONE: *const c_void = null();

pub fn check(name: &str, status: cl_int) -> Result<()> {
    let is_other = DRIVER.get().is_some_and(|driver| matches!(driver.functions, Functions::OfLoader(_)));
    ensure!(
        status == CL_SUCCESS,
        "{name} returned {status}{}",
        if is_other { "" } else { "; FERRICL_LOG=warn says why" }
    );
    Ok(())
}

static DRIVER: OnceLock<Driver> = OnceLock::new();

pub struct Driver {
    platform: usize,
    functions: Functions,
}

enum Functions {
    Own(extern "C" fn(usize, *const c_char) -> usize),
    OfLoader(libloading::Library),
}

impl Driver {
    pub fn get() -> Result<&'static Self> {
        match DRIVER.get() {
            Some(driver) => Ok(driver),
            None => Self::open().map(|driver| DRIVER.get_or_init(|| driver)),
        }
    }

    fn open() -> Result<Self> {
        let path = crate::install::library()?;
        // SAFETY: the library is our own and is never closed; the signatures are those of cl_khr_icd.
        unsafe {
            let library = libloading::Library::new(&path).with_context(|| format!("cannot load {}", path.display()))?;
            let library = Box::leak(Box::new(library));
            let platforms =
                library.get::<extern "C" fn(cl_uint, &mut usize, usize) -> cl_int>("clIcdGetPlatformIDsKHR")?;
            let extension =
                library.get::<extern "C" fn(*const c_char) -> Option<_>>("clGetExtensionFunctionAddress")?;
            let mut platform = 0;
            check("clIcdGetPlatformIDsKHR", platforms(1, &mut platform, 0))?;
            let find = extension(c"clIcdGetFunctionAddressForPlatformKHR".as_ptr()).context("not a driver")?;
            Ok(Self { platform, functions: Functions::Own(find) })
        }
    }

    /// Makes this process a client of the loader's first platform. It comes before any other call.
    pub fn use_loader(name: &std::path::Path) -> Result<()> {
        let mut platform = 0;
        // SAFETY: a loader does nothing until it is called, and the signature is the specification's.
        let loader = unsafe {
            let loader = libloading::Library::new(name).context("cannot load an ICD loader")?;
            let platforms = loader.get::<extern "C" fn(cl_uint, &mut usize, usize) -> cl_int>("clGetPlatformIDs")?;
            ensure!(platforms(1, &mut platform, 0) == CL_SUCCESS && platform != 0, "it has no platform");
            loader
        };
        DRIVER.get_or_init(|| Self { platform, functions: Functions::OfLoader(loader) });
        Ok(())
    }

    pub fn name(&self) -> Result<String> {
        query(|room, value, size| call!(clGetPlatformInfo(self.platform, CL_PLATFORM_NAME, room, value, size)))
            .map(text)
    }

    pub fn function(&self, name: &str) -> Result<usize> {
        let address = match &self.functions {
            Functions::Own(find) => find(self.platform, CString::new(name)?.as_ptr()),
            // SAFETY: only the address is taken.
            Functions::OfLoader(loader) => *unsafe { loader.get::<usize>(name) }?,
        };
        ensure!(address != 0, "the driver has no {name}; is it from another release than this command?");
        Ok(address)
    }

    pub fn diagnosis(&self) -> Result<String> {
        query(|room, value, size| call!(clGetDiagnosisFERRICL(room, value, size))).map(text)
    }

    pub fn cache(&self, clears: bool) -> Result<String> {
        // Another process may change the cache, and so the text's length, between two calls.
        let mut bytes = vec![0u8; 1 << 16];
        call!(clGetCacheFERRICL(cl_bool::from(clears), bytes.len(), bytes.as_mut_ptr(), NONE))?;
        let described = text(bytes);
        if let Some(why) = described.strip_prefix("error: ") {
            anyhow::bail!("{why}");
        }
        Ok(described)
    }

    pub fn devices(&self) -> Result<Vec<Device>> {
        let (mut devices, mut count) = ([Device(null_mut()); 256], 0u32);
        match call!(clGetDeviceIDs(self.platform, CL_DEVICE_TYPE_ALL, 256u32, devices.as_mut_ptr(), &raw mut count) -> cl_int)
        {
            CL_DEVICE_NOT_FOUND => bail!("there is no device; `ferricl doctor` says why"),
            status => check("clGetDeviceIDs", status).map(|()| devices[..count as usize].to_vec()),
        }
    }
}

/// Asks for an answer's size, then for the answer.
pub fn query<T: Pod>(ask: impl Fn(usize, *mut T, *mut usize) -> Result<()>) -> Result<Vec<T>> {
    let mut size = 0;
    ask(0, null_mut(), &mut size)?;
    let mut answer = vec![T::zeroed(); size / size_of::<T>()];
    ask(size, answer.as_mut_ptr(), null_mut()).map(|()| answer)
}

/// In either byte order.
pub fn is_spirv(file: &[u8]) -> bool {
    [u32::to_le_bytes, u32::to_be_bytes].iter().any(|bytes_of| file.starts_with(&bytes_of(0x0723_0203)))
}

pub fn text(bytes: Vec<u8>) -> String {
    String::from_utf8_lossy(&bytes).trim_end_matches('\0').to_owned()
}

#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Device(pub Handle);

impl Device {
    pub fn info<T: Pod>(self, name: cl_uint) -> Result<Vec<T>> {
        query(|room, value, size| call!(clGetDeviceInfo(self, name, room, value, size)))
    }

    /// Why a binary does not suit the device, or what is wrong with the form of a SPIR-V module; empty if nothing.
    pub fn objection_to(self, file: &[u8]) -> Result<String> {
        query(|room, value, size| call!(clCheckBinaryFERRICL(self, file.as_ptr(), file.len(), room, value, size)))
            .map(text)
    }

    pub fn text(self, name: cl_uint) -> Result<String> {
        self.info(name).map(text)
    }
}

/// Released on drop.
pub struct Object {
    pub raw: Handle,
    pub release: &'static str,
}

impl Drop for Object {
    fn drop(&mut self) {
        if let Ok(address) = Driver::get().and_then(|driver| driver.function(self.release)) {
            // SAFETY: every release function takes one handle.
            unsafe { std::mem::transmute::<usize, extern "C" fn(Handle) -> cl_int>(address)(self.raw) };
        }
    }
}

pub enum Argument<'a> {
    Buffer(&'a Object),
    Value(&'a [u8]),
    Local(usize),
}

/// A context of one device.
pub struct Context {
    pub device: Device,
    pub object: Object,
}

impl Context {
    pub fn new(device: Device) -> Result<Self> {
        Ok(Self {
            device,
            object: make!(clCreateContext(NONE, 1u32, &raw const device, NONE, NONE), "clReleaseContext")?,
        })
    }

    pub fn queue(&self) -> Result<Queue> {
        make!(clCreateCommandQueue(self.object.raw, self.device, CL_QUEUE_PROFILING_ENABLE), "clReleaseCommandQueue")
            .map(Queue)
    }

    pub fn buffer<T: Pod>(&self, values: &[T]) -> Result<Object> {
        make!(
            clCreateBuffer(self.object.raw, CL_MEM_COPY_HOST_PTR, size_of_val(values), values.as_ptr()),
            "clReleaseMemObject"
        )
    }

    /// A failure holds the build log.
    pub fn build(&self, source: &[u8], options: &str) -> Result<Object> {
        let program = match is_spirv(source) {
            true => self.program_with_il(source).or_else(|_| bail!("{}", self.device.objection_to(source)?))?,
            false => self.program_with_source(source)?,
        };
        self.finish_build(program, options)
    }

    pub fn program_with_il(&self, module: &[u8]) -> Result<Object> {
        make!(clCreateProgramWithIL(self.object.raw, module.as_ptr(), module.len()), "clReleaseProgram")
    }

    pub fn program_with_source(&self, source: &[u8]) -> Result<Object> {
        let (text, length) = ([source, b"\0"].concat(), source.len());
        let strings = [text.as_ptr()];
        make!(clCreateProgramWithSource(self.object.raw, 1u32, strings.as_ptr(), &raw const length), "clReleaseProgram")
    }

    pub fn finish_build(&self, program: Object, options: &str) -> Result<Object> {
        let options = CString::new(options)?;
        match call!(clBuildProgram(program.raw, 0u32, NONE, options.as_ptr(), NONE, NONE)) {
            Ok(()) => Ok(program),
            Err(_) => bail!("the build failed:\n{}", self.log(&program)?.trim_end()),
        }
    }

    pub fn log(&self, program: &Object) -> Result<String> {
        query(|room, value, size| {
            call!(clGetProgramBuildInfo(program.raw, self.device, CL_PROGRAM_BUILD_LOG, room, value, size))
        })
        .map(text)
    }

    pub fn binary(&self, program: &Object) -> Result<Vec<u8>> {
        let sizes: Vec<usize> = query(|room, value, size| {
            call!(clGetProgramInfo(program.raw, CL_PROGRAM_BINARY_SIZES, room, value, size))
        })?;
        let mut binary = vec![0u8; sizes[0]];
        let targets = [binary.as_mut_ptr()];
        call!(clGetProgramInfo(program.raw, CL_PROGRAM_BINARIES, size_of_val(&targets), targets.as_ptr(), NONE))
            .map(|()| binary)
    }

    pub fn program_with_binary(&self, binary: &[u8]) -> Result<Object> {
        let (devices, lengths, binaries) = ([self.device], [binary.len()], [binary.as_ptr()]);
        make!(
            clCreateProgramWithBinary(
                self.object.raw,
                1u32,
                devices.as_ptr(),
                lengths.as_ptr(),
                binaries.as_ptr(),
                NONE
            ),
            "clReleaseProgram"
        )
    }
}

pub struct Queue(pub Object);

impl Queue {
    /// Runs the kernel `run` of a program over one dimension; a `local` size of 0 is left to the driver.
    pub fn launch(
        &self,
        program: &Object,
        arguments: &[Argument<'_>],
        [offset, global, local]: [usize; 3],
    ) -> Result<Object> {
        let kernel = make!(clCreateKernel(program.raw, c"run".as_ptr()), "clReleaseKernel")?;
        for (index, argument) in (0u32..).zip(arguments) {
            let (size, value) = match argument {
                Argument::Buffer(buffer) => (size_of::<Handle>(), std::ptr::from_ref(&buffer.raw).cast()),
                Argument::Value(bytes) => (bytes.len(), bytes.as_ptr()),
                Argument::Local(size) => (*size, null()),
            };
            call!(clSetKernelArg(kernel.raw, index, size, value))?;
        }
        let (local, mut event) = (if local == 0 { null() } else { &raw const local }, null_mut());
        call!(clEnqueueNDRangeKernel(
            self.0.raw,
            kernel.raw,
            1u32,
            &raw const offset,
            &raw const global,
            local,
            0u32,
            NONE,
            &raw mut event
        ))?;
        Ok(Object { raw: event, release: "clReleaseEvent" })
    }

    pub fn read<T: Pod>(&self, buffer: &Object, count: usize) -> Result<Vec<T>> {
        let mut values = vec![T::zeroed(); count];
        let (size, to) = (size_of_val(&values[..]), values.as_mut_ptr());
        call!(clEnqueueReadBuffer(self.0.raw, buffer.raw, CL_TRUE, 0usize, size, to, 0u32, NONE, NONE)).map(|()| values)
    }
}
