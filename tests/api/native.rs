//! The application's own memory and streams, from HIP or CUDA.

use crate::extensions::*;
use crate::support::{Arg::*, *};

const COUNT: usize = 1 << 22;

/// The runtime of the first device, used as an application would.
#[derive(Clone, Copy)]
struct Native {
    env: Env,
    is_cuda: bool,
}

impl Native {
    fn new() -> Self {
        let env = Env::new();
        if !env.has("cl_ferricl_native_streams") {
            assert_eq!(enqueue!(clEnqueueWaitStreamFERRICL(env.queue, 0)), CL_INVALID_OPERATION);
            skip!("the device is not a GPU");
        }
        let (this, mut context) = (Self { env, is_cuda: env.has("cl_nv_device_attribute_query") }, 0usize);
        if this.is_cuda {
            this.call(["cuDevicePrimaryCtxRetain", ""], &[&raw mut context as usize, 0]);
            this.call(["cuCtxSetCurrent", ""], &[context]);
        }
        this
    }

    /// Takes CUDA's name and HIP's.
    fn try_call(self, [cuda, hip]: [&str; 2], arguments: &[usize]) -> i32 {
        let maps = std::fs::read_to_string("/proc/self/maps").unwrap();
        let is_hip = |path: &&str| path.contains("/libamdhip64") || path.contains("/libhip_stand_in");
        let function = match self.is_cuda {
            true => function_in("libcuda.so.1", cuda),
            false => function_in(maps.split_whitespace().find(is_hip).unwrap(), hip),
        };
        call_c(function, arguments) as i32
    }

    fn call(self, names: [&str; 2], arguments: &[usize]) {
        assert_eq!(self.try_call(names, arguments), 0, "{names:?}");
    }

    fn allocate(self, bytes: usize) -> Handle {
        let mut address = null_mut();
        self.call(["cuMemAlloc_v2", "hipMalloc"], &[&raw mut address as usize, bytes]);
        address
    }

    fn stream(self) -> usize {
        let mut stream = 0;
        self.call(["cuStreamCreateWithPriority", "hipStreamCreateWithPriority"], &[&raw mut stream as usize, 1, 0]);
        stream
    }

    fn fill(self, stream: usize, to: Handle, value: u32, count: usize) {
        self.call(["cuMemsetD32Async", "hipMemsetD32Async"], &[to as usize, value as usize, count, stream]);
    }

    fn read(self, stream: usize, from: Handle, count: usize) -> Vec<u32> {
        let mut values = vec![0u32; count];
        let last = if self.is_cuda { [stream, 0] } else { [4, stream] };
        self.call(
            ["cuMemcpyAsync", "hipMemcpyAsync"],
            &[values.as_mut_ptr() as usize, from as usize, 4 * count, last[0], last[1]],
        );
        eventually(|| self.try_call(["cuStreamQuery", "hipStreamQuery"], &[stream]) == 0);
        values
    }
}

fn kind_of(env: Env, pointer: Handle) -> u32 {
    one!(u32, clGetMemAllocInfoINTEL(env.context, pointer, CL_MEM_ALLOC_TYPE_INTEL))
}

fn wrap(env: Env, pointer: Handle, bytes: usize) -> Result<Handle, cl_int> {
    try_make!(clCreateBuffer(env.context, CL_MEM_USE_HOST_PTR, bytes, pointer))
}

#[test]
fn the_address_map_answers_for_an_allocation_for_as_long_as_it_lives() {
    // Another test might be given the address that is freed here.
    continue_alone!();
    let native @ Native { env, .. } = Native::new();
    let memory = native.allocate(4 * COUNT);
    let inside = memory.wrapping_byte_add(1000);
    assert_eq!(kind_of(env, inside), CL_MEM_TYPE_DEVICE_INTEL);
    let facts = [CL_MEM_ALLOC_BASE_PTR_INTEL, CL_MEM_ALLOC_SIZE_INTEL, CL_MEM_ALLOC_DEVICE_INTEL];
    let facts = facts.map(|name| one!(usize, clGetMemAllocInfoINTEL(env.context, inside, name)));
    assert_eq!(facts, [memory as usize, 4 * COUNT, env.device as usize]);
    assert_eq!(wrap(env, inside, 4 * COUNT), Err(CL_INVALID_BUFFER_SIZE));
    fails!(CL_INVALID_VALUE, clMemFreeINTEL(env.context, memory));
    native.call(["cuMemFree_v2", "hipFree"], &[memory as usize]);
    assert_eq!(kind_of(env, inside), CL_MEM_TYPE_UNKNOWN_INTEL);
}

#[test]
fn transfers_reach_it_in_place_and_in_order_with_the_stream() {
    let native @ Native { env, .. } = Native::new();
    let (memory, stream, own) = (native.allocate(4 * COUNT), native.stream(), env.buffer(&vec![0u32; COUNT]));
    let half = wrap(env, memory.wrapping_byte_add(2 * COUNT), 2 * COUNT).unwrap();
    for round in 1..4 {
        (0..8).rev().for_each(|value| native.fill(stream, memory, round + value, COUNT));
        after!([], clEnqueueWaitStreamFERRICL(env.queue, stream));
        after!([], clEnqueueWriteBuffer(env.queue, own, CL_FALSE, 0, 4 * COUNT, memory));
        (0..8).rev().for_each(|value| {
            _ = after!([], clEnqueueFillBuffer(env.queue, half, from(&(100 + value)), 4, 0, 2 * COUNT))
        });
        after!([], clEnqueueSignalStreamFERRICL(env.queue, stream));
        assert!(native.read(stream, memory, COUNT) == [vec![round; COUNT / 2], vec![100; COUNT / 2]].concat());
        assert!(env.read::<u32>(own) == vec![round; COUNT]);
    }
}

#[test]
fn the_stream_reaches_our_addresses_and_waits_for_a_command_that_the_host_holds() {
    let native @ Native { env, .. } = Native::new();
    let properties = [CL_MEM_DEVICE_PRIVATE_ADDRESS_EXT.into(), 1, 0];
    let buffer = make!(clCreateBufferWithProperties(env.context, properties.as_ptr(), 0, 4 * COUNT, null_mut()));
    let (address, stream, values) =
        (one!(usize, clGetMemObjectInfo(buffer, CL_MEM_DEVICE_ADDRESS_EXT)) as Handle, native.stream(), ramp(COUNT));
    after!([], clEnqueueWriteBuffer(env.queue, buffer, CL_FALSE, 0, 4 * COUNT, from(&values[..])));
    after!([], clEnqueueSignalStreamFERRICL(env.queue, stream));
    native.fill(stream, address, 7, 2);
    after!([], clEnqueueWaitStreamFERRICL(env.queue, stream));
    let found = env.read::<u32>(buffer);
    assert!(found[..2] == [7, 7] && found[2..] == values[2..]);
}

#[test]
fn kernels_take_it_as_a_buffer_and_as_a_pointer() {
    let native @ Native { env, .. } = Native::new();
    let (memory, stream, kernel) = (native.allocate(4096), native.stream(), env.kernel(STEP));
    native.fill(stream, memory, 1, 1024);
    after!([], clEnqueueWaitStreamFERRICL(env.queue, stream));
    env.run(kernel, &[Mem(wrap(env, memory, 4096).unwrap()), Int(1)], &[1024], &[]);
    env.run(kernel, &[Pointer(memory.wrapping_byte_add(4)), Int(2)], &[1023], &[]);
    after!([], clEnqueueSignalStreamFERRICL(env.queue, stream));
    assert_eq!(native.read(stream, memory, 1024), [vec![4], vec![14; 1023]].concat());
}

#[test]
fn a_cuda_kernel_takes_our_address() {
    const PTX: &std::ffi::CStr = c".version 7.0\n.target sm_50\n.address_size 64
        .visible .entry twice(.param .u64 word) {
            .reg .u64 %p; .reg .u32 %v;
            ld.param.u64 %p, [word]; ld.u32 %v, [%p]; add.u32 %v, %v, %v; st.u32 [%p], %v; ret;
        }";
    let native @ Native { env, .. } = Native::new();
    if !native.is_cuda {
        skip!("the device is not NVIDIA's");
    }
    let (mut module, mut function, stream) = (0usize, 0usize, native.stream());
    native.call(["cuModuleLoadData", ""], &[&raw mut module as usize, PTX.as_ptr() as usize]);
    native.call(["cuModuleGetFunction", ""], &[&raw mut function as usize, module, c"twice".as_ptr() as usize]);
    let word = make!(clDeviceMemAllocINTEL(env.context, env.device, null(), 4, 0));
    after!([], clEnqueueMemFillINTEL(env.queue, word, from(&21u32), 4, 4));
    after!([], clEnqueueSignalStreamFERRICL(env.queue, stream));
    let arguments = [&raw const word];
    native.call(["cuLaunchKernel", ""], &[function, 1, 1, 1, 1, 1, 1, 0, stream, arguments.as_ptr() as usize, 0]);
    assert_eq!(native.read(stream, word, 1), [42]);
}
