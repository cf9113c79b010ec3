//! Programs.

use crate::args::{check_callback, collect, objects};
use crate::prelude::*;
use driver::compiler::Input;

/// Joins the strings of a source.
pub fn joined(count: cl_uint, strings: In<Text>, lengths: In<usize>) -> Result<Vec<u8>> {
    let lengths = lengths.slice(count as usize).iter().copied().chain(std::iter::repeat(0));
    let mut source = Vec::new();
    for (string, length) in strings.non_empty(count, "strings")?.iter().zip(lengths) {
        let mut part = string.counted(length).ok_or_else(|| error!(CL_INVALID_VALUE, "one of the strings is null"))?;
        // Programs count the terminator into the length.
        while let Some(shorter) = part.strip_suffix(&[0]) {
            part = shorter;
        }
        source.try_reserve(part.len())?;
        source.extend(part);
    }
    Ok(source)
}

pub extern "C" fn clCreateProgramWithSource(
    context: Raw<Context>,
    count: cl_uint,
    strings: In<Text>,
    lengths: In<usize>,
    status: Out<cl_int>,
) -> Raw<Program> {
    create(status, || Ok(Program::with_source(context.get()?, joined(count, strings, lengths)?)))
}

pub extern "C" fn clCreateProgramWithIL(
    context: Raw<Context>,
    il: In<u8>,
    size: usize,
    status: Out<cl_int>,
) -> Raw<Program> {
    create(status, || Program::with_il(context.get()?, il.slice(size)))
}

pub extern "C" fn clSetProgramSpecializationConstant(
    program: Raw<Program>,
    id: cl_uint,
    size: usize,
    value: In<u8>,
) -> cl_int {
    guard(|| program.get()?.specialise(id, size, || (!value.is_null()).then(|| value.slice(size))))
}

fn devices_of(context: &Context, count: cl_uint, list: In<Raw<Device>>) -> Result<Vec<Arc<Device>>> {
    let devices = objects(list.non_empty(count, "device_list")?)?;
    devices.iter().try_for_each(|device| context.check_device(device))?;
    Ok(devices)
}

pub extern "C" fn clCreateProgramWithBinary(
    context: Raw<Context>,
    count: cl_uint,
    devices: In<Raw<Device>>,
    lengths: In<usize>,
    binaries: In<In<u8>>,
    statuses: Out<cl_int>,
    status: Out<cl_int>,
) -> Raw<Program> {
    create(status, || {
        let context = context.get()?;
        let devices = devices_of(&context, count, devices)?;
        let given = binaries.list(count, "binaries")?.iter().zip(lengths.list(count, "lengths")?);
        let read = devices
            .iter()
            .zip(given)
            .map(|(device, (bytes, &length))| Program::read_binary(device, bytes.slice(length)));
        let read = collect(read.map(Ok))?;
        statuses.set_all(
            &read.iter().map(|binary| binary.as_ref().map_or_else(|e| e.code, |_| CL_SUCCESS)).collect::<Vec<_>>(),
        );
        Ok(Program::with_binaries(context, devices, read.into_iter().collect::<Result<_>>()?))
    })
}

pub extern "C" fn clCreateProgramWithBuiltInKernels(
    context: Raw<Context>,
    count: cl_uint,
    devices: In<Raw<Device>>,
    _names: Text,
    status: Out<cl_int>,
) -> Raw<Program> {
    create(status, || {
        devices_of(&*context.get()?, count, devices)?;
        Err(error!(CL_INVALID_VALUE, "no device has built-in kernels"))
    })
}

pub extern "C" fn clRetainProgram(program: Raw<Program>) -> cl_int {
    guard(|| program.retain())
}

pub extern "C" fn clReleaseProgram(program: Raw<Program>) -> cl_int {
    guard(|| program.release())
}

/// The callback hears of every build that began, however it ended.
fn notify(program: Raw<Program>, callback: Callback<Program>, data: UserData, result: Result<()>) -> Result<()> {
    let failures = [CL_BUILD_PROGRAM_FAILURE, CL_COMPILE_PROGRAM_FAILURE, CL_LINK_PROGRAM_FAILURE];
    if let Some(callback) =
        callback.filter(|_| result.as_ref().err().is_none_or(|error| failures.contains(&error.code)))
    {
        callback(program, data);
    }
    result
}

pub extern "C" fn clBuildProgram(
    raw: Raw<Program>,
    count: cl_uint,
    devices: In<Raw<Device>>,
    options: Text,
    callback: Callback<Program>,
    data: UserData,
) -> cl_int {
    guard(|| {
        let program = raw.get()?;
        check_callback(&callback, data)?;
        let devices = objects(devices.list(count, "device_list")?)?;
        notify(raw, callback, data, program.build(&devices, options.bytes().unwrap_or_default()))
    })
}

pub extern "C" fn clCompileProgram(
    raw: Raw<Program>,
    count: cl_uint,
    devices: In<Raw<Device>>,
    options: Text,
    header_count: cl_uint,
    headers: In<Raw<Program>>,
    names: In<Text>,
    callback: Callback<Program>,
    data: UserData,
) -> cl_int {
    guard(|| {
        let program = raw.get()?;
        check_callback(&callback, data)?;
        let devices = objects(devices.list(count, "device_list")?)?;
        let headers =
            names.list(header_count, "header_include_names")?.iter().zip(headers.list(header_count, "input_headers")?);
        let headers =
            headers.map(|(name, header)| Ok((heap::copy_of(name.required("a header's name")?)?, header.get()?)));
        let headers = collect(headers)?;
        notify(raw, callback, data, program.compile(&devices, options.bytes().unwrap_or_default(), &headers))
    })
}

pub extern "C" fn clLinkProgram(
    context: Raw<Context>,
    count: cl_uint,
    devices: In<Raw<Device>>,
    options: Text,
    input_count: cl_uint,
    inputs: In<Raw<Program>>,
    callback: Callback<Program>,
    data: UserData,
    status: Out<cl_int>,
) -> Raw<Program> {
    // A failed link still yields a program, for its log.
    let mut raw = Raw::NULL;
    status.set(guard(|| {
        let context = context.get()?;
        check_callback(&callback, data)?;
        let (devices, inputs) = (devices.list(count, "device_list")?, inputs.non_empty(input_count, "input_programs")?);
        let (program, linked) =
            Program::link(context, objects(devices)?, options.bytes().unwrap_or_default(), &objects(inputs)?)?;
        raw = Raw::give(&program);
        notify(raw, callback, data, linked)
    }));
    raw
}

pub extern "C" fn clGetProgramInfo(
    program: Raw<Program>,
    name: cl_uint,
    room: usize,
    value: Out<u8>,
    size: Out<usize>,
) -> cl_int {
    guard(|| {
        let (program, out) = (program.get()?, Reply::new(room, value, size));
        match name {
            CL_PROGRAM_REFERENCE_COUNT => out.references(&*program),
            CL_PROGRAM_CONTEXT => out.handle(&program.context),
            CL_PROGRAM_NUM_DEVICES => out.put::<cl_uint>(program.devices.len() as cl_uint),
            CL_PROGRAM_DEVICES => out.handles(&program.devices),
            CL_PROGRAM_SOURCE => out.text(program.source().map_or(&[][..], |source| source)),
            CL_PROGRAM_IL if let Some(Input::Spirv(module)) = program.input() => out.list(module.bytes()),
            CL_PROGRAM_IL => out.list::<u8>(&[]),
            CL_PROGRAM_BINARY_SIZES => out.list::<usize>(&program.binaries()?.iter().map(Vec::len).collect::<Vec<_>>()),
            CL_PROGRAM_BINARIES => {
                out.reserve(program.devices.len() * size_of::<usize>())?;
                let targets = out.value.as_input::<Out<u8>>().slice(program.devices.len());
                targets.iter().zip(program.binaries()?).for_each(|(target, binary)| target.set_all(&binary));
                Ok(())
            }
            CL_PROGRAM_NUM_KERNELS => out.put::<usize>(program.kernel_names()?.len()),
            CL_PROGRAM_KERNEL_NAMES => out.text(program.kernel_names()?.join(";")),
            CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT => out.flag(program.has_constructors()),
            CL_PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT => out.flag(false),
            _ => out.unknown(name),
        }
    })
}

pub extern "C" fn clGetProgramBuildInfo(
    program: Raw<Program>,
    device: Raw<Device>,
    name: cl_uint,
    room: usize,
    value: Out<u8>,
    size: Out<usize>,
) -> cl_int {
    guard(|| {
        let (build, out) = (program.get()?.build_for(&device.get()?)?, Reply::new(room, value, size));
        match name {
            CL_PROGRAM_BUILD_STATUS => out.put::<cl_build_status>(build.status),
            CL_PROGRAM_BUILD_OPTIONS => out.text(&build.options),
            CL_PROGRAM_BUILD_LOG => out.text(&*build.log),
            CL_PROGRAM_BINARY_TYPE => out.put::<cl_program_binary_type>(build.binary_type()),
            CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE => out.put::<usize>(
                build.binary.and_then(|binary| Some(binary.code.as_ref()?.variable_bytes)).unwrap_or(0) as usize,
            ),
            _ => out.unknown(name),
        }
    })
}
