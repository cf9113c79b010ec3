//! cl_khr_external_memory. `examples/graphics/vulkan.c` has a real exporter.

use crate::extensions::*;
use crate::images::{description, pixels};
use crate::support::{Arg::*, *};
use std::ffi::CStr;
use std::fs::File;
use std::os::fd::{FromRawFd, IntoRawFd};
use std::os::unix::fs::FileExt;

pub const OPAQUE: u64 = CL_EXTERNAL_MEMORY_HANDLE_OPAQUE_FD_KHR as u64;
pub const DMA_BUF: u64 = CL_EXTERNAL_MEMORY_HANDLE_DMA_BUF_KHR as u64;
const DEVICES: u64 = CL_MEM_DEVICE_HANDLE_LIST_KHR as u64;

/// In the parent, runs the test again with `kernel_files.c` preloaded, and returns true.
pub fn went_on_with_kernel_files(settings: &[(&str, &str)]) -> bool {
    if child_task().is_some() {
        return false;
    }
    let folder = tempfile::tempdir().unwrap();
    let [source, library] = ["files.c", "files.so"].map(|name| folder.path().join(name));
    std::fs::write(&source, include_str!("kernel_files.c")).unwrap();
    assert!(
        std::process::Command::new("cc")
            .args(["-shared", "-fPIC", "-o"])
            .args([&library, &source])
            .status()
            .unwrap()
            .success()
    );
    // AddressSanitizer's runtime has to come first.
    let preload = format!("{} {}", std::env::var("LD_PRELOAD").unwrap_or_default(), library.display());
    in_child("", &[settings, &[("LD_PRELOAD", &preload)]].concat());
    true
}

pub fn file_with(name: &CStr, values: &[u32]) -> File {
    let file = raw!(File::from_raw_fd(libc::memfd_create(name.as_ptr(), 0)));
    file.write_all_at(bytemuck::cast_slice(values), 0).map(|()| file).unwrap()
}

pub fn words_of(file: &File, count: usize) -> Vec<u32> {
    let mut values = vec![0; count];
    file.read_exact_at(bytemuck::cast_slice_mut(&mut values), 0).map(|()| values).unwrap()
}

pub fn duplicate(file: &File) -> u64 {
    file.try_clone().unwrap().into_raw_fd() as u64
}

pub fn import(env: Env, properties: &[u64], flags: u64, size: usize) -> Result<Handle, cl_int> {
    try_make!(clCreateBufferWithProperties(env.context, [properties, &[0]].concat().as_ptr(), flags, size, null_mut()))
}

pub fn acquire(env: Env, memory: Handle) -> cl_int {
    enqueue!(clEnqueueAcquireExternalMemObjectsKHR(env.queue, 1, &memory))
}

pub fn release(env: Env, memory: Handle) -> cl_int {
    enqueue!(clEnqueueReleaseExternalMemObjectsKHR(env.queue, 1, &memory))
}

#[test]
fn the_types_agree_with_the_extensions_and_the_platform_has_the_common_ones() {
    let common: Vec<u32> = ask!(clGetPlatformInfo(platform(), CL_PLATFORM_EXTERNAL_MEMORY_IMPORT_HANDLE_TYPES_KHR));
    for (kind, name) in [(OPAQUE as u32, "opaque_fd"), (DMA_BUF as u32, "dma_buf")] {
        let has = |env: Env| {
            let types: Vec<u32> = ask!(clGetDeviceInfo(env.device, CL_DEVICE_EXTERNAL_MEMORY_IMPORT_HANDLE_TYPES_KHR));
            assert_eq!(types.contains(&kind), env.has(&format!("cl_khr_external_memory_{name}")));
            types.contains(&kind)
        };
        assert_eq!(common.contains(&kind), each_device().filter(|&env| has(env)).count() == devices().len());
    }
}

#[test]
fn every_device_of_the_context_works_on_the_exporters_memory() {
    let (cpu, file) = (cpu!().device, file_with(c"memory", &ramp(2048)));
    let all = Env::sharing(&devices());
    let properties = [DEVICES, cpu as u64, devices()[0] as u64, 0, OPAQUE, duplicate(&file)];
    let buffer = import(all[0], &properties, 0, 4096).unwrap();
    assert_eq!(ask!(clGetMemObjectInfo(buffer, CL_MEM_PROPERTIES)) as Vec<u64>, [&properties[..], &[0]].concat());
    let upper = sub_buffer(buffer, 0, 2048, 2048).unwrap();
    for env in [all[0], all[all.len() - 1]] {
        let acquired = after!([], clEnqueueAcquireExternalMemObjectsKHR(env.queue, 1, &buffer));
        env.run(env.kernel(ADD_ONE), &[Mem(upper)], &[512], &[]);
        let released = after!([], clEnqueueReleaseExternalMemObjectsKHR(env.queue, 1, &buffer));
        wait(released);
        let kinds = [CL_COMMAND_ACQUIRE_EXTERNAL_MEM_OBJECTS_KHR, CL_COMMAND_RELEASE_EXTERNAL_MEM_OBJECTS_KHR];
        assert_eq!([acquired, released].map(command_type), kinds);
    }
    assert!(words_of(&file, 2048).into_iter().eq((0..2048).map(|index| index + if index / 512 == 1 { 2 } else { 0 })));
}

#[test]
fn an_image_is_linear_with_the_given_pitch() {
    let (env, file) = (cpu!(), file_with(c"memory", &ramp(24)));
    let format = cl_image_format { image_channel_order: CL_R, image_channel_data_type: CL_UNSIGNED_INT32 };
    let image_of = |rows| {
        let shape = cl_image_desc { image_row_pitch: 32, ..description(CL_MEM_OBJECT_IMAGE2D, [2, rows, 1]) };
        try_make!(clCreateImageWithProperties(
            env.context,
            [OPAQUE, duplicate(&file), 0].as_ptr(),
            0,
            &format,
            &shape,
            null_mut()
        ))
    };
    assert_eq!(image_of(4), Err(CL_INVALID_IMAGE_SIZE));
    let image = image_of(3).unwrap();
    assert_eq!(acquire(env, image), CL_SUCCESS);
    assert_eq!(pixels::<u32>(env, image, [2, 3, 1]), [0, 1, 8, 9, 16, 17]);
    env.run(
        env.kernel("kernel void k(write_only image2d_t i) { write_imageui(i, (int2)(1, 2), 99); }"),
        &[Mem(image)],
        &[1],
        &[],
    );
    assert_eq!(release(env, image), CL_SUCCESS);
    env.finish();
    assert_eq!(words_of(&file, 24)[16..19], [16, 99, 18]);
}

#[test]
fn a_dma_buf_is_open_to_the_host_from_its_acquire_to_its_release() {
    if went_on_with_kernel_files(&[]) {
        return;
    }
    let (env, file) = (cpu!(), file_with(c"dma-buf", &ramp(64)));
    let buffer = import(env, &[DMA_BUF, duplicate(&file)], 0, 252).unwrap();
    let is_open_to_host = || (env.finish(), words_of(&file, 64)[63] >> 24 == 1).1;
    assert!(!is_open_to_host() && acquire(env, buffer) == CL_SUCCESS && is_open_to_host());
    env.run(env.kernel(ADD_ONE), &[Mem(buffer)], &[63], &[]);
    assert!(release(env, buffer) == CL_SUCCESS && !is_open_to_host());
    assert_eq!(words_of(&file, 63), ramp(64)[1..]);
}

#[test]
fn only_a_successful_import_takes_the_descriptor_and_none_is_leaked() {
    continue_alone!();
    let (env, file) = (cpu!(), file_with(c"memory", &ramp(64)));
    let (before, own) = (count_own("fd"), duplicate(&file));
    let refusals = [
        (vec![OPAQUE, own], 0, 260, CL_INVALID_BUFFER_SIZE),
        (vec![OPAQUE, own], 0, 0, CL_INVALID_BUFFER_SIZE),
        (vec![OPAQUE, own], CL_MEM_ALLOC_HOST_PTR, 4, CL_INVALID_VALUE),
        (vec![DMA_BUF, own], 0, 4, CL_INVALID_PROPERTY),
        (vec![OPAQUE, own, DMA_BUF, own], 0, 4, CL_INVALID_PROPERTY),
        (vec![OPAQUE, own, OPAQUE, own], 0, 4, CL_INVALID_PROPERTY),
        (vec![OPAQUE + 1, own], 0, 4, CL_INVALID_PROPERTY),
        (vec![OPAQUE, own + (1 << 32)], 0, 4, CL_INVALID_VALUE),
        (vec![DEVICES, env.device as u64, 0], 0, 4, CL_INVALID_PROPERTY),
        (vec![OPAQUE, own, DEVICES, env.queue as u64, 0], 0, 4, CL_INVALID_DEVICE),
    ];
    for (properties, flags, size, error) in refusals {
        assert_eq!(import(env, &properties, flags, size), Err(error), "{properties:x?}");
    }
    let with_host = try_make!(clCreateBufferWithProperties(env.context, [OPAQUE, own, 0].as_ptr(), 0, 4, pages(1)));
    assert!(with_host == Err(CL_INVALID_HOST_PTR) && is_open(own as i32));

    let buffer = import(env, &[OPAQUE, own], 0, 256).unwrap();
    assert!(!is_open(own as i32));
    assert_eq!(import(env, &[OPAQUE, own], 0, 256), Err(CL_INVALID_VALUE));
    assert_eq!(import(env, &[OPAQUE, own], 0, 0), Err(CL_INVALID_BUFFER_SIZE));
    assert_eq!([release(env, buffer), acquire(env, env.buffer(&[0]))], [CL_INVALID_OPERATION, CL_INVALID_MEM_OBJECT]);
    assert_eq!(enqueue!(clEnqueueAcquireExternalMemObjectsKHR(env.queue, 0, &buffer)), CL_INVALID_VALUE);
    assert_eq!(enqueue!(clEnqueueAcquireExternalMemObjectsKHR(env.queue, 0, null())), CL_SUCCESS);
    ok!(clReleaseMemObject(buffer));
    assert_eq!(count_own("fd"), before);
}

#[test]
fn no_device_takes_a_pipe_for_memory() {
    for env in each_device() {
        let (pipe, _) = std::io::pipe().unwrap();
        let descriptor = std::os::fd::AsRawFd::as_raw_fd(&pipe);
        assert_eq!(import(env, &[OPAQUE, descriptor as u64], 0, 4096), Err(CL_INVALID_PROPERTY));
        let error = if env.has("cl_khr_external_memory_dma_buf") { CL_INVALID_PROPERTY } else { CL_INVALID_DEVICE };
        assert_eq!(import(env, &[DMA_BUF, descriptor as u64], 0, 4096), Err(error));
        assert!(is_open(descriptor));
    }
}
