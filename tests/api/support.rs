//! The objects and steps that most tests need.

pub use ferricl::runtime::cl::*;
pub use std::ptr::{null, null_mut};

use bytemuck::Pod;
use std::ffi::CString;
use std::process::{Command, Output};
use std::sync::Mutex;
use std::time::{Duration, Instant};

pub type Handle = *mut c_void;

// The functions that cl-sys lacks.
unsafe extern "C" {
    pub fn clCreateBufferWithProperties(
        context: Handle,
        properties: *const u64,
        flags: u64,
        size: usize,
        host: Handle,
        status: *mut cl_int,
    ) -> Handle;
    pub fn clCreateImageWithProperties(
        context: Handle,
        properties: *const u64,
        flags: u64,
        format: *const cl_image_format,
        description: *const cl_image_desc,
        host: Handle,
        status: *mut cl_int,
    ) -> Handle;
    pub fn clSetProgramSpecializationConstant(program: Handle, id: u32, size: usize, value: Handle) -> cl_int;
    pub fn clSetContextDestructorCallback(
        context: Handle,
        callback: extern "C" fn(Handle, Handle),
        data: Handle,
    ) -> cl_int;
}

#[track_caller]
pub fn answer<T: Pod>(ask: impl Fn(usize, Handle, *mut usize) -> cl_int) -> Vec<T> {
    let mut size = usize::MAX;
    assert_eq!(ask(0, null_mut(), &mut size), CL_SUCCESS);
    assert!(size.is_multiple_of(size_of::<T>()), "the answer has {size} bytes");
    let mut values = vec![T::zeroed(); size / size_of::<T>()];
    assert_eq!(ask(size, values.as_mut_ptr().cast(), null_mut()), CL_SUCCESS);
    values
}

pub fn from<T: ?Sized>(value: &T) -> Handle {
    std::ptr::from_ref(value).cast_mut().cast()
}

pub fn into<T: ?Sized>(value: &mut T) -> Handle {
    std::ptr::from_mut(value).cast()
}

pub fn platform() -> Handle {
    let mut platform = null_mut();
    ok!(clGetPlatformIDs(1, &mut platform, null_mut()));
    assert!(text!(clGetPlatformInfo(platform, CL_PLATFORM_VERSION)).contains("FerriCL"));
    platform
}

pub fn devices() -> Vec<Handle> {
    let (mut devices, mut count) = (vec![null_mut(); 64], 0);
    ok!(clGetDeviceIDs(platform(), CL_DEVICE_TYPE_ALL, 64, devices.as_mut_ptr(), &mut count));
    devices.truncate(count as usize);
    devices
}

/// Each device in a context of its own.
pub fn each_device() -> impl Iterator<Item = Env> {
    devices().into_iter().map(|device| Env::sharing(&[device])[0])
}

/// Every ordered pair of devices, each side in a context of its own. A device is paired with itself too.
pub fn pairs() -> Vec<[Env; 2]> {
    devices()
        .iter()
        .flat_map(|&a| devices().into_iter().map(move |b| [a, b].map(|device| Env::sharing(&[device])[0])))
        .collect()
}

pub fn command_type(event: Handle) -> u32 {
    one!(u32, clGetEventInfo(event, CL_EVENT_COMMAND_TYPE))
}

pub fn words(pointer: Handle, count: usize) -> &'static mut [u32] {
    raw!(std::slice::from_raw_parts_mut(pointer.cast(), count))
}

pub fn status(event: Handle) -> cl_int {
    one!(cl_int, clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS))
}

/// Waits for something that another thread does. The limit only keeps a failure from hanging.
#[track_caller]
pub fn eventually(condition: impl Fn() -> bool) {
    assert!(holds_soon(condition), "it never happened");
}

pub fn holds_soon(condition: impl Fn() -> bool) -> bool {
    let start = Instant::now();
    while !condition() {
        if start.elapsed() > Duration::from_secs(60) {
            return false;
        }
        std::thread::sleep(Duration::from_millis(1));
    }
    true
}

/// Fresh pages of ordinary memory.
pub fn pages(count: usize) -> Handle {
    let (rights, flags) = (libc::PROT_READ | libc::PROT_WRITE, libc::MAP_PRIVATE | libc::MAP_ANONYMOUS);
    raw!(libc::mmap(null_mut(), 4096 * count, rights, flags, -1, 0))
}

/// The bytes of the process's address space.
pub fn address_space() -> u64 {
    4096 * std::fs::read_to_string("/proc/self/statm").unwrap().split(' ').next().unwrap().parse::<u64>().unwrap()
}

/// Lets the address space grow by only so many bytes from now on.
pub fn cap_memory(bytes: u64) {
    let limit = libc::rlimit { rlim_cur: address_space() + bytes, rlim_max: libc::RLIM_INFINITY };
    assert_eq!(raw!(libc::setrlimit(libc::RLIMIT_AS, &limit)), 0);
}

/// How many entries `/proc/self/fd` or `/proc/self/task` has.
pub fn count_own(folder: &str) -> usize {
    std::fs::read_dir(format!("/proc/self/{folder}")).unwrap().count()
}

pub fn is_open(descriptor: i32) -> bool {
    raw!(libc::fcntl(descriptor, libc::F_GETFD)) != -1
}

/// Calls a C function whose arguments are all integers or pointers. It ignores those that it does not have.
pub fn call_c(function: Handle, arguments: &[usize]) -> usize {
    type Function = extern "C" fn(usize, usize, usize, usize, usize, usize, usize, usize, usize, usize, usize) -> usize;
    assert!(!function.is_null());
    let [a, b, c, d, e, f, g, h, i, j, k] = std::array::from_fn(|index| arguments.get(index).copied().unwrap_or(0));
    raw!(std::mem::transmute::<Handle, Function>(function))(a, b, c, d, e, f, g, h, i, j, k)
}

/// Loads a library for the whole process, and finds a function in it. Skips the test if there is no such library.
pub fn function_in(library: &str, name: &str) -> Handle {
    let [path, name] = [library, name].map(|text| CString::new(text).unwrap());
    match raw!(libc::dlopen(path.as_ptr(), libc::RTLD_NOW | libc::RTLD_GLOBAL)) {
        opened if opened.is_null() => skip!("{library} is not installed"),
        opened => raw!(libc::dlsym(opened, name.as_ptr())),
    }
}

/// The command that runs the present test again in a process of its own.
pub fn child(task: &str) -> Command {
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.args([&test_name(), "--exact", "--nocapture"]).env("TEST_CHILD_TASK", task).env_remove("FERRICL_LOG");
    command
}

pub fn ramp(count: usize) -> Vec<u32> {
    (0..count as u32).collect()
}

pub struct Random(pub u64);

impl Random {
    /// SplitMix64.
    pub fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e3779b97f4a7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58476d1ce4e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d049bb133111eb);
        mixed ^ mixed >> 31
    }

    pub fn below(&mut self, limit: usize) -> usize {
        (self.next() % limit as u64) as usize
    }

    pub fn pick<T: Copy>(&mut self, from: &[T]) -> T {
        from[self.below(from.len())]
    }
}

pub fn test_name() -> String {
    std::thread::current().name().unwrap().to_owned()
}

/// What the parent passed to [`in_child`], if this is the child.
pub fn child_task() -> Option<String> {
    std::env::var("TEST_CHILD_TASK").ok()
}

/// Runs the present test again in a process of its own, which has to succeed.
#[track_caller]
pub fn in_child(task: &str, environment: &[(&str, &str)]) -> (String, String) {
    let Output { status, stdout, stderr } = child(task).envs(environment.iter().copied()).output().unwrap();
    let [stdout, stderr] = [stdout, stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    if let Some((_, reason)) = stdout.split_once("... ignored (").filter(|_| status.success()) {
        skip!("{}", reason.lines().next().unwrap().trim_end_matches(')'));
    }
    assert!(status.success() && stdout.contains("1 passed"), "the child failed: {status}\n{stdout}\n{stderr}");
    (stdout, stderr)
}

pub enum Arg<'a> {
    Mem(Handle),
    Pointer(Handle),
    Int(i32),
    Bytes(&'a [u8]),
    Local(usize),
}

/// A context, with an in-order queue on one of its devices. Tests leave their objects to the process's exit.
#[derive(Clone, Copy)]
pub struct Env {
    pub device: Handle,
    pub context: Handle,
    pub queue: Handle,
}

// SAFETY: OpenCL's handles may be used from any thread.
unsafe impl Sync for Env {}

impl Env {
    pub fn new() -> Self {
        Self::sharing(&devices()[..1])[0]
    }

    /// One per device, all in one context.
    pub fn sharing(devices: &[Handle]) -> Vec<Self> {
        let context = make!(clCreateContext(null(), devices.len() as u32, devices.as_ptr(), None, null_mut()));
        devices.iter().map(|&device| Self { device, context, queue: null_mut() }.with_queue(0)).collect()
    }

    /// The first device, with what its context's callback has been told.
    pub fn listening() -> (Self, &'static Mutex<Vec<String>>) {
        extern "C" fn tell(text: *const c_char, _: *const c_void, _: usize, told: Handle) {
            let text = raw!(std::ffi::CStr::from_ptr(text)).to_string_lossy().into_owned();
            raw!(&*told.cast::<Mutex<Vec<String>>>()).lock().unwrap().push(text);
        }
        let (device, told) = (devices()[0], &*Box::leak(Box::default()));
        let context = make!(clCreateContext(null(), 1, &device, Some(tell), from(told)));
        (Self { device, context, queue: null_mut() }.with_queue(0), told)
    }

    pub fn with_queue(self, properties: u64) -> Self {
        Self { queue: make!(clCreateCommandQueue(self.context, self.device, properties)), ..self }
    }

    pub fn is_cpu(self) -> bool {
        one!(u64, clGetDeviceInfo(self.device, CL_DEVICE_TYPE)) == CL_DEVICE_TYPE_CPU
    }

    pub fn has_svm(self, capability: u64) -> bool {
        one!(u64, clGetDeviceInfo(self.device, CL_DEVICE_SVM_CAPABILITIES)) & capability != 0
    }

    pub fn extensions(self) -> Vec<String> {
        text!(clGetDeviceInfo(self.device, CL_DEVICE_EXTENSIONS)).split(' ').map(str::to_owned).collect()
    }

    pub fn has(self, extension: &str) -> bool {
        self.extensions().iter().any(|name| name == extension)
    }

    pub fn program(self, source: impl AsRef<[u8]>) -> Handle {
        let text = [source.as_ref(), &[0]].concat();
        make!(clCreateProgramWithSource(self.context, 1, &text.as_ptr().cast(), &(text.len() - 1)))
    }

    pub fn log(self, program: Handle) -> String {
        text!(clGetProgramBuildInfo(program, self.device, CL_PROGRAM_BUILD_LOG))
    }

    /// The program, or the status with the log.
    pub fn try_build(self, program: Handle, options: &str) -> Result<Handle, (cl_int, String)> {
        let options = CString::new(options).unwrap();
        match raw!(clBuildProgram(program, 0, null(), options.as_ptr(), None, null_mut())) {
            CL_SUCCESS => Ok(program),
            status => Err((status, self.log(program))),
        }
    }

    /// With `TEST_AMD_TOO` set, whatever is built for the CPU has to compile for AMD's processors as well.
    #[track_caller]
    pub fn build(self, source: impl AsRef<[u8]>, options: &str) -> Handle {
        if std::env::var_os("TEST_AMD_TOO").is_some() && child_task().is_none() && self.is_cpu() {
            for processor in crate::amd_code::AMD_PROCESSORS {
                crate::extensions::offline(processor).build_here(source.as_ref(), options);
            }
        }
        self.build_here(source, options)
    }

    /// For a source that suits only this device.
    #[track_caller]
    pub fn build_here(self, source: impl AsRef<[u8]>, options: &str) -> Handle {
        match self.try_build(self.program(source), options) {
            Ok(program) => program,
            Err((status, log)) => panic!("the build failed with {status}:\n{log}"),
        }
    }

    /// The kernel `k` of a source.
    #[track_caller]
    pub fn kernel(self, source: &str) -> Handle {
        kernel_of(self.build(source, ""))
    }

    pub fn buffer<T: Pod>(self, values: &[T]) -> Handle {
        make!(clCreateBuffer(self.context, CL_MEM_COPY_HOST_PTR, size_of_val(values), from(values)))
    }

    pub fn read<T: Pod>(self, buffer: Handle) -> Vec<T> {
        let size = one!(usize, clGetMemObjectInfo(buffer, CL_MEM_SIZE));
        let mut values = vec![T::zeroed(); size / size_of::<T>()];
        ok!(clEnqueueReadBuffer(self.queue, buffer, CL_TRUE, 0, size, into(&mut values[..]), 0, null(), null_mut()));
        values
    }

    /// Launches with the present arguments. Empty lists are passed as null.
    pub fn try_launch(
        self,
        kernel: Handle,
        global: &[usize],
        local: &[usize],
        waits: &[Handle],
    ) -> Result<Handle, cl_int> {
        let (mut event, count) = (null_mut(), waits.len() as u32);
        let (dimensions, local, waits) = (global.len() as u32, or_null(local), or_null(waits));
        match raw!(clEnqueueNDRangeKernel(
            self.queue,
            kernel,
            dimensions,
            null(),
            global.as_ptr(),
            local,
            count,
            waits,
            &mut event
        )) {
            CL_SUCCESS => Ok(event),
            status => Err(status),
        }
    }

    /// Sets the arguments and launches; returns the event.
    #[track_caller]
    pub fn run(self, kernel: Handle, arguments: &[Arg<'_>], global: &[usize], local: &[usize]) -> Handle {
        set_arguments(kernel, arguments);
        self.try_launch(kernel, global, local, &[]).unwrap()
    }

    /// Runs a program's kernel `k` with one work-item per value, and returns what it left in them.
    #[track_caller]
    pub fn apply<T: Pod>(self, program: Handle, values: &[T]) -> Vec<T> {
        let buffer = self.buffer(values);
        self.run(kernel_of(program), &[Arg::Mem(buffer)], &[values.len()], &[]);
        self.read(buffer)
    }

    pub fn gate(self) -> Handle {
        make!(clCreateUserEvent(self.context))
    }

    pub fn finish(self) {
        ok!(clFinish(self.queue));
    }
}

pub fn wait(event: Handle) {
    ok!(clWaitForEvents(1, &event));
}

pub fn open(gate: Handle) {
    ok!(clSetUserEventStatus(gate, CL_COMPLETE));
}

pub fn or_null<T>(list: &[T]) -> *const T {
    if list.is_empty() { null() } else { list.as_ptr() }
}

pub fn kernel_of(program: Handle) -> Handle {
    make!(clCreateKernel(program, c"k".as_ptr()))
}

#[track_caller]
pub fn set_arguments(kernel: Handle, arguments: &[Arg<'_>]) {
    for (index, argument) in (0..).zip(arguments) {
        let (size, value) = match argument {
            Arg::Mem(buffer) => (8, from(buffer)),
            Arg::Pointer(pointer) => {
                ok!(clSetKernelArgSVMPointer(kernel, index, *pointer));
                continue;
            }
            Arg::Int(value) => (4, from(value)),
            Arg::Bytes(bytes) => (bytes.len(), from(*bytes)),
            Arg::Local(size) => (*size, null_mut()),
        };
        ok!(clSetKernelArg(kernel, index, size, value));
    }
}

pub fn sub_buffer(parent: Handle, flags: u64, origin: usize, size: usize) -> Result<Handle, cl_int> {
    try_make!(clCreateSubBuffer(parent, flags, CL_BUFFER_CREATE_TYPE_REGION, from(&[origin, size])))
}

/// The first device's binary.
pub fn binary_of(program: Handle) -> Vec<u8> {
    let sizes: Vec<usize> = ask!(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES));
    let (mut binary, mut targets) = (vec![0u8; sizes[0]], vec![null_mut(); sizes.len()]);
    targets[0] = binary.as_mut_ptr();
    ok!(clGetProgramInfo(program, CL_PROGRAM_BINARIES, 8 * targets.len(), into(&mut targets[..]), null_mut()));
    binary
}

pub fn with_binary(env: Env, binary: &[u8]) -> Result<Handle, cl_int> {
    let mut status = 1;
    let program =
        try_make!(clCreateProgramWithBinary(env.context, 1, &env.device, &binary.len(), &binary.as_ptr(), &mut status));
    assert_eq!(status, program.err().unwrap_or(CL_SUCCESS));
    program
}

pub const ADD_ONE: &str = "kernel void k(global uint *p) { p[get_global_id(0)] += 1; }";
pub const STEP: &str = "kernel void k(global uint *p, int add) { size_t i = get_global_id(0); p[i] = p[i] * 3 + add; }";
