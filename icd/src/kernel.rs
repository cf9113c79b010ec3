//! Kernels and their launches.

use crate::prelude::*;
use driver::compiler::abi::ArgumentKind;
use driver::runtime::{Indirect, NdRange};

pub extern "C" fn clCreateKernel(program: Raw<Program>, name: Text, status: Out<cl_int>) -> Raw<Kernel> {
    create(status, || {
        let (program, name) = (program.get()?, name.required("kernel_name")?);
        // The name may be copied as text, and into an error's reason.
        heap::check_room(8 * name.len())?;
        Kernel::new(&program, &String::from_utf8_lossy(name))
    })
}

pub extern "C" fn clCreateKernelsInProgram(
    program: Raw<Program>,
    room: cl_uint,
    kernels: Out<Raw<Kernel>>,
    count: Out<cl_uint>,
) -> cl_int {
    guard(|| {
        let program = program.get()?;
        // A kernel that differs between the devices is left out.
        let all: Vec<_> = program.kernel_names()?.iter().filter_map(|name| Kernel::new(&program, name).ok()).collect();
        if !kernels.is_null() {
            ensure!(room as usize >= all.len(), CL_INVALID_VALUE, "there are {} kernels, not {room}", all.len());
            kernels.set_all(&all.iter().map(Raw::give).collect::<Vec<_>>());
        }
        count.set(all.len() as cl_uint);
        Ok(())
    })
}

pub extern "C" fn clCloneKernel(kernel: Raw<Kernel>, status: Out<cl_int>) -> Raw<Kernel> {
    create(status, || kernel.get()?.duplicate())
}

pub extern "C" fn clRetainKernel(kernel: Raw<Kernel>) -> cl_int {
    guard(|| kernel.retain())
}

pub extern "C" fn clReleaseKernel(kernel: Raw<Kernel>) -> cl_int {
    guard(|| kernel.release())
}

pub extern "C" fn clSetKernelArg(kernel: Raw<Kernel>, index: cl_uint, size: usize, value: In<u8>) -> cl_int {
    guard(|| set_argument(&*kernel.get()?, index, size, value))
}

pub fn set_argument(kernel: &Kernel, index: cl_uint, size: usize, value: In<u8>) -> Result<()> {
    kernel.set_argument(index, size, |bytes| (!value.is_null()).then(|| value.slice(bytes)))
}

pub extern "C" fn clSetKernelArgSVMPointer(kernel: Raw<Kernel>, index: cl_uint, pointer: u64) -> cl_int {
    guard(|| kernel.get()?.set_pointer(index, pointer, CL_INVALID_ARG_VALUE))
}

pub extern "C" fn clSetKernelArgDevicePointerEXT(kernel: Raw<Kernel>, index: cl_uint, address: u64) -> cl_int {
    guard(|| kernel.get()?.set_pointer(index, address, CL_INVALID_ARG_INDEX))
}

pub extern "C" fn clSetKernelExecInfo(kernel: Raw<Kernel>, name: cl_uint, size: usize, value: In<u8>) -> cl_int {
    guard(|| set_exec_info(&*kernel.get()?, name, size, value))
}

pub fn set_exec_info(kernel: &Kernel, name: cl_uint, size: usize, value: In<u8>) -> Result<()> {
    let has_cpu = kernel.program.context.devices.iter().any(|device| device.is_cpu());
    let word = || {
        ensure!(size == 4, CL_INVALID_VALUE, "the value has 4 bytes, not {size}");
        value.cast::<cl_uint>().required("param_value")
    };
    let list = |list| {
        let is_valid = size.is_multiple_of(8) && (size == 0 || !value.is_null());
        ensure!(is_valid, CL_INVALID_VALUE, "the value is not a list of pointers");
        let pointers = value.slice(size).chunks(8).map(|pointer| Ok(bytemuck::pod_read_unaligned(pointer)));
        kernel.set_indirect(list, crate::args::collect(pointers)?);
        Ok(())
    };
    match name {
        CL_KERNEL_EXEC_INFO_SVM_PTRS => list(Indirect::Svm),
        CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL => list(Indirect::Usm),
        CL_KERNEL_EXEC_INFO_DEVICE_PTRS_EXT => list(Indirect::DeviceAddresses),
        CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM => {
            let is_offered = kernel.program.context.devices.iter().any(|device| device.has_system_svm());
            ensure!(word()? == 0 || is_offered, CL_INVALID_OPERATION, "no device has system SVM");
            Ok(())
        }
        CL_KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL..=CL_KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL => word()
            .map(|on| {
                kernel.set_reaches_any((name - CL_KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL) as usize, on != 0)
            }),
        CL_KERNEL_EXEC_INFO_WORKGROUP_BATCH_SIZE_ARM if has_cpu => {
            word().map(|groups| kernel.change_batch(|batch| batch.groups = groups))
        }
        CL_KERNEL_EXEC_INFO_WORKGROUP_BATCH_SIZE_MODIFIER_ARM if has_cpu => {
            word().map(|modifier| kernel.change_batch(|batch| batch.modifier = modifier.cast_signed()))
        }
        // These only tag submissions that use desktop-capture textures, which Linux does not have.
        CL_KERNEL_EXEC_INFO_NEW_VCOP_AMD | CL_KERNEL_EXEC_INFO_PFPA_VCOP_AMD => word().map(drop),
        _ => Err(error!(CL_INVALID_VALUE, "{name:#x} is not a setting of this kernel")),
    }
}

pub extern "C" fn clGetKernelInfo(
    kernel: Raw<Kernel>,
    name: cl_uint,
    room: usize,
    value: Out<u8>,
    size: Out<usize>,
) -> cl_int {
    guard(|| {
        let (kernel, out) = (kernel.get()?, Reply::new(room, value, size));
        match name {
            CL_KERNEL_FUNCTION_NAME => out.text(&kernel.info().name),
            CL_KERNEL_NUM_ARGS => out.put::<cl_uint>(kernel.info().arguments.len() as cl_uint),
            CL_KERNEL_REFERENCE_COUNT => out.references(&*kernel),
            CL_KERNEL_CONTEXT => out.handle(&kernel.program.context),
            CL_KERNEL_PROGRAM => out.handle(&kernel.program),
            CL_KERNEL_ATTRIBUTES => out.text(&kernel.info().attributes),
            _ => out.unknown(name),
        }
    })
}

pub extern "C" fn clGetKernelArgInfo(
    kernel: Raw<Kernel>,
    index: cl_uint,
    name: cl_uint,
    room: usize,
    value: Out<u8>,
    size: Out<usize>,
) -> cl_int {
    guard(|| {
        let (kernel, out) = (kernel.get()?, Reply::new(room, value, size));
        let argument = kernel.argument(index)?;
        let qualifier = |word| match word {
            "const" => CL_KERNEL_ARG_TYPE_CONST,
            "restrict" => CL_KERNEL_ARG_TYPE_RESTRICT,
            "volatile" => CL_KERNEL_ARG_TYPE_VOLATILE,
            _ => CL_KERNEL_ARG_TYPE_NONE,
        };
        match name {
            CL_KERNEL_ARG_ADDRESS_QUALIFIER => out.put::<cl_kernel_arg_address_qualifier>(match argument.kind {
                ArgumentKind::Value | ArgumentKind::Sampler => CL_KERNEL_ARG_ADDRESS_PRIVATE,
                ArgumentKind::Global | ArgumentKind::GlobalOrValue | ArgumentKind::Image { .. } => {
                    CL_KERNEL_ARG_ADDRESS_GLOBAL
                }
                ArgumentKind::Constant => CL_KERNEL_ARG_ADDRESS_CONSTANT,
                ArgumentKind::Local { .. } => CL_KERNEL_ARG_ADDRESS_LOCAL,
            }),
            CL_KERNEL_ARG_ACCESS_QUALIFIER => out.put::<cl_kernel_arg_access_qualifier>(match argument.kind {
                ArgumentKind::Image { writes: false, .. } => CL_KERNEL_ARG_ACCESS_READ_ONLY,
                ArgumentKind::Image { reads: false, .. } => CL_KERNEL_ARG_ACCESS_WRITE_ONLY,
                ArgumentKind::Image { .. } => CL_KERNEL_ARG_ACCESS_READ_WRITE,
                _ => CL_KERNEL_ARG_ACCESS_NONE,
            }),
            CL_KERNEL_ARG_TYPE_NAME => out.text(&argument.type_name),
            CL_KERNEL_ARG_TYPE_QUALIFIER => out.put::<cl_bitfield>(argument.qualifiers.split(' ').map(qualifier).sum()),
            CL_KERNEL_ARG_NAME => out.text(&argument.name),
            _ => out.unknown(name),
        }
    })
}

pub extern "C" fn clGetKernelWorkGroupInfo(
    kernel: Raw<Kernel>,
    device: Raw<Device>,
    name: cl_uint,
    room: usize,
    value: Out<u8>,
    size: Out<usize>,
) -> cl_int {
    guard(|| {
        let (kernel, out) = (kernel.get()?, Reply::new(room, value, size));
        let (device, needs) = kernel.needs(device.optional()?)?;
        let required = kernel.info().required_local().unwrap_or_default();
        match name {
            CL_KERNEL_WORK_GROUP_SIZE => out.put::<usize>(needs.max_group_items),
            CL_KERNEL_COMPILE_WORK_GROUP_SIZE => out.list::<usize>(&required),
            CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE => out.put::<usize>(device.caps().lanes),
            CL_KERNEL_LOCAL_MEM_SIZE => out.put::<cl_ulong>(needs.local_bytes),
            // The vendors do not tell spills from private variables.
            CL_KERNEL_PRIVATE_MEM_SIZE | CL_KERNEL_SPILL_MEM_SIZE_INTEL => out.put::<cl_ulong>(needs.private_bytes),
            _ => out.unknown(name),
        }
    })
}

pub extern "C" fn clGetKernelSubGroupInfo(
    kernel: Raw<Kernel>,
    device: Raw<Device>,
    name: cl_uint,
    input_size: usize,
    input: In<usize>,
    room: usize,
    value: Out<u8>,
    size: Out<usize>,
) -> cl_int {
    guard(|| {
        let (kernel, out) = (kernel.get()?, Reply::new(room, value, size));
        let ((device, needs), info) = (kernel.needs(device.optional()?)?, kernel.info());
        let lanes = info.sub_group_size(&device.caps().target) as usize;
        let words = |most: usize| {
            let is_valid = !input.is_null() && input_size.is_multiple_of(8) && (1..=most).contains(&(input_size / 8));
            ensure!(is_valid, CL_INVALID_VALUE, "the input is not 1 to {most} sizes");
            Ok(input.slice(input_size / 8).iter().fold(1, |product: usize, &side| product.saturating_mul(side)))
        };
        match name {
            CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE => words(3).and_then(|_| out.put::<usize>(lanes)),
            CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE => out.put::<usize>(words(3)?.div_ceil(lanes)),
            CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT => {
                let items = words(1)?.saturating_mul(lanes);
                let local = if (1..=needs.max_group_items).contains(&items) { [items, 1, 1] } else { [0; 3] };
                out.list::<usize>(&local[..if value.is_null() { 3 } else { (room / 8).clamp(1, 3) }])
            }
            CL_KERNEL_MAX_NUM_SUB_GROUPS => out.put::<usize>(needs.max_group_items.div_ceil(lanes)),
            CL_KERNEL_COMPILE_NUM_SUB_GROUPS => out.put(info.required_sub_groups.unwrap_or(0) as usize),
            CL_KERNEL_COMPILE_SUB_GROUP_SIZE_INTEL => out.put(info.required_sub_group_size.unwrap_or(0) as usize),
            _ => out.unknown(name),
        }
    })
}

pub fn range(dimensions: cl_uint, offset: In<usize>, global: In<usize>, local: In<usize>) -> Result<NdRange> {
    ensure!((1..=3).contains(&dimensions), CL_INVALID_WORK_DIMENSION, "work_dim is {dimensions}");
    let count = dimensions as usize;
    NdRange::new(count, offset.slice(count), global.slice(count), local.slice(count))
}

pub extern "C" fn clGetKernelSuggestedLocalWorkSize(
    queue: Raw<Queue>,
    kernel: Raw<Kernel>,
    dimensions: cl_uint,
    offset: In<usize>,
    global: In<usize>,
    local: Out<usize>,
) -> cl_int {
    guard(|| {
        let (queue, kernel) = (queue.get()?, kernel.get()?);
        let suggested = range(dimensions, offset, global, In::NULL)?.suggest(&queue, &kernel)?;
        ensure!(!local.is_null(), CL_INVALID_VALUE, "suggested_local_work_size is null");
        local.set_all(&suggested[..dimensions as usize]);
        Ok(())
    })
}

#[inline]
fn launch(kind: cl_command_type, queue: &Queue, kernel: &Kernel, range: &NdRange) -> Result<Command> {
    let mut command = Command::launch(kind, queue, kernel, range)?;
    command.capture(queue, kernel, range);
    Ok(command)
}

pub extern "C" fn clEnqueueNDRangeKernel(
    queue: Raw<Queue>,
    kernel: Raw<Kernel>,
    dimensions: cl_uint,
    offset: In<usize>,
    global: In<usize>,
    local: In<usize>,
    n: cl_uint,
    waits: In<Raw<Event>>,
    event: Out<Raw<Event>>,
) -> cl_int {
    guard(|| {
        Waits(n, waits, event).enqueue(queue, CL_FALSE, |queue| {
            launch(CL_COMMAND_NDRANGE_KERNEL, queue, &*kernel.get()?, &range(dimensions, offset, global, local)?)
        })
    })
}

pub extern "C" fn clEnqueueTask(
    queue: Raw<Queue>,
    kernel: Raw<Kernel>,
    n: cl_uint,
    waits: In<Raw<Event>>,
    event: Out<Raw<Event>>,
) -> cl_int {
    guard(|| {
        Waits(n, waits, event).enqueue(queue, CL_FALSE, |queue| {
            launch(CL_COMMAND_TASK, queue, &*kernel.get()?, &NdRange::new(1, &[], &[1], &[1])?)
        })
    })
}

pub extern "C" fn clEnqueueNativeKernel(
    queue: Raw<Queue>,
    function: Option<extern "C" fn(*mut u8)>,
    arguments: In<u8>,
    size: usize,
    count: cl_uint,
    buffers: In<Raw<Memory>>,
    places: In<usize>,
    n: cl_uint,
    waits: In<Raw<Event>>,
    event: Out<Raw<Event>>,
) -> cl_int {
    guard(|| {
        Waits(n, waits, event).enqueue(queue, CL_FALSE, |queue| {
            let function = function.ok_or_else(|| error!(CL_INVALID_VALUE, "user_func is null"))?;
            ensure!(arguments.is_null() == (size == 0), CL_INVALID_VALUE, "args does not go with a size of {size}");
            let offsets =
                places.list(count, "args_mem_loc")?.iter().map(|place| place.wrapping_sub(arguments.address()));
            let buffers = buffers.list(count, "mem_list")?.iter().zip(offsets);
            let buffers = crate::args::collect(buffers.map(|(raw, offset)| Ok((raw.optional()?, offset))))?;
            let call =
                move |block: &mut [u8]| function(if size == 0 { std::ptr::null_mut() } else { block.as_mut_ptr() });
            Command::native_kernel(queue, call, arguments.slice(size), &buffers)
        })
    })
}
