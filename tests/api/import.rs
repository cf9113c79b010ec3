//! cl_arm_import_memory.

use crate::extensions::*;
use crate::support::{Arg::*, *};
use std::os::fd::AsRawFd;
use std::os::unix::fs::FileExt;

const DMA_BUF: [u64; 3] = [CL_IMPORT_TYPE_ARM as u64, CL_IMPORT_TYPE_DMA_BUF_ARM as u64, 0];

#[test]
fn every_device_works_on_the_hosts_own_pages() {
    let (envs, memory) = (Env::sharing(&devices()), pages(2).wrapping_byte_add(128));
    let buffer = make!(clImportMemoryARM(envs[0].context, CL_MEM_USE_HOST_PTR, null(), memory, 4400));
    for env in &envs {
        words(memory, 1100).copy_from_slice(&ramp(1100));
        env.run(env.kernel(ADD_ONE), &[Mem(buffer)], &[1100], &[]);
        after!([], clEnqueueFillBuffer(env.queue, buffer, from(&0u32), 4, 0, 4));
        env.finish();
        assert!(words(memory, 1100).iter().copied().eq([0].into_iter().chain(2..=1100)), "no map is needed");
        assert_eq!(env.read::<u32>(buffer), words(memory, 1100));
        assert_eq!(
            make!(clEnqueueMapBuffer(env.queue, buffer, CL_TRUE, CL_MAP_READ, 0, 4, 0, null(), null_mut())),
            memory
        );
    }
}

/// A file stands in for a dma-buf: the driver maps both alike.
#[test]
fn a_descriptor_is_mapped_and_its_mode_wins() {
    let (env, file, mut word) = (cpu!(), tempfile::NamedTempFile::new().unwrap(), [0; 4]);
    std::fs::write(&file, bytemuck::cast_slice(&ramp(2048))).unwrap();
    let import = |descriptor: i32, size| {
        try_make!(clImportMemoryARM(env.context, CL_MEM_READ_WRITE, DMA_BUF.as_ptr(), from(&descriptor), size))
    };
    let buffer = import(file.reopen().unwrap().as_raw_fd(), usize::MAX).unwrap();
    wait(env.run(env.kernel(ADD_ONE), &[Mem(buffer)], &[2048], &[]));
    file.as_file().read_exact_at(&mut word, 8188).unwrap();
    assert_eq!(u32::from_ne_bytes(word), 2048);

    let read_only = import(std::fs::File::open(&file).unwrap().as_raw_fd(), 8).unwrap();
    assert_eq!(env.read::<u32>(read_only), [1, 2]);
    assert_ne!(one!(u64, clGetMemObjectInfo(read_only, CL_MEM_FLAGS)) & CL_MEM_READ_ONLY, 0);
    assert_eq!(enqueue!(clEnqueueFillBuffer(env.queue, read_only, from(&0u32), 4, 0, 4)), CL_INVALID_OPERATION);
    let mapped = make!(clEnqueueMapBuffer(env.queue, read_only, CL_TRUE, 0, 0, 8, 0, null(), null_mut()));
    assert_eq!(enqueue!(clEnqueueUnmapMemObject(env.queue, read_only, mapped)), CL_SUCCESS);
    assert_eq!(import(file.as_raw_fd(), 8193), Err(CL_INVALID_BUFFER_SIZE));
    assert_eq!(import(-1, 8), Err(CL_INVALID_OPERATION));
}

#[test]
fn errors() {
    let (env, memory) = (Env::new(), pages(1));
    let import = |flags, properties: &[u64], memory, size| {
        try_make!(clImportMemoryARM(env.context, flags, or_null(properties), memory, size))
    };
    assert_eq!(
        [import(CL_MEM_COPY_HOST_PTR, &[], memory, 8), import(0, &[], null_mut(), 8)],
        [Err(CL_INVALID_VALUE); 2]
    );
    assert_eq!(import(0, &[], memory, 0), Err(CL_INVALID_BUFFER_SIZE));
    let (protected, android, consistency) = (0x40B5, 0x41E2, CL_IMPORT_DMA_BUF_DATA_CONSISTENCY_WITH_HOST_ARM.into());
    for properties in [[protected, 1, 0], [DMA_BUF[0], android, 0], [consistency, 1, 0]] {
        assert_eq!(import(0, &properties, memory, 8), Err(CL_INVALID_PROPERTY));
    }
    assert_eq!(import(0, &[], 0x1000 as Handle, 4096), Err(CL_INVALID_OPERATION));
    let first = import(0, &[], memory, 128).unwrap();
    assert_eq!(import(0, &[], memory.wrapping_byte_add(128), 128), Err(CL_INVALID_OPERATION));
    ok!(clReleaseMemObject(first));
    assert!(import(0, &[], memory.wrapping_byte_add(128), 128).is_ok());
}

#[test]
fn a_part_of_an_import_may_be_imported_too_and_outlive_it() {
    let (env, memory) = (Env::new(), pages(4));
    let import = |first: usize, count: usize| {
        make!(clImportMemoryARM(env.context, 0, null(), memory.wrapping_byte_add(4096 * first), 4096 * count))
    };
    let (whole, same, part) = (import(0, 4), import(0, 4), import(1, 1));
    [whole, same].into_iter().for_each(|buffer| ok!(clReleaseMemObject(buffer)));
    wait(after!([], clEnqueueCopyBuffer(env.queue, env.buffer(&ramp(1024)), part, 0, 0, 4096)));
    assert_eq!(words(memory, 2048)[1024..], ramp(1024));
    ok!(clReleaseMemObject(part));
    eventually(|| try_make!(clImportMemoryARM(env.context, 0, null(), memory, 4 * 4096)).is_ok());
}

#[test]
fn a_transfer_may_run_past_the_end_of_an_import() {
    let (env, memory) = (Env::new(), pages(4));
    words(memory, 4096).copy_from_slice(&ramp(4096));
    make!(clImportMemoryARM(env.context, 0, null(), memory, 4096));
    let (buffer, origin, region) = (env.buffer(&[0u32; 4096]), [0usize; 3], [2048, 4, 1]);
    let origin = origin.as_ptr();
    after!([], clEnqueueWriteBuffer(env.queue, buffer, CL_TRUE, 0, 4 * 4096, memory));
    assert_eq!(env.read::<u32>(buffer), ramp(4096));
    after!(
        [],
        clEnqueueReadBufferRect(env.queue, buffer, CL_TRUE, origin, origin, region.as_ptr(), 0, 0, 3072, 0, memory)
    );
    assert_eq!([0, 768, 1024, 1536].map(|index| words(memory, 4096)[index]), [0, 512, 768, 1024]);
}
