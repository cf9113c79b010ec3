//! cl_amd_liquid_flash.

use crate::extensions::*;
use crate::support::{Arg::*, *};
use std::fs;
use tempfile::NamedTempFile;

const BLOCK: usize = 4096;

fn open_file(env: Env, flags: u32, path: &std::path::Path) -> Result<Handle, cl_int> {
    let name: Vec<u32> = path.to_str().unwrap().chars().map(u32::from).chain([0]).collect();
    try_make!(clCreateSsgFileObjectAMD(env.context, flags, name.as_ptr()))
}

fn file_of(bytes: &[u8]) -> NamedTempFile {
    let file = NamedTempFile::with_prefix("größe-€").unwrap();
    fs::write(&file, bytes).map(|()| file).unwrap()
}

#[test]
fn a_file_goes_through_a_kernel_and_back_and_grows() {
    // More than two staging chunks, and a partial last block.
    let (env, count) = (Env::new(), 2400 * BLOCK / 4 - 10);
    let (path, size) = (file_of(bytemuck::cast_slice(&ramp(count))), 2399 * BLOCK);
    let (file, buffer, gate) = (
        open_file(env, CL_FILE_READ_WRITE_AMD, path.path()).unwrap(),
        env.buffer(&vec![7u8; size + BLOCK]),
        env.gate(),
    );
    assert_eq!(one!(u32, clGetSsgFileObjectInfoAMD(file, CL_FILE_BLOCK_SIZE_AMD)) as usize, BLOCK);
    assert_eq!(one!(usize, clGetSsgFileObjectInfoAMD(file, CL_FILE_SIZE_AMD)), 4 * count);

    let read = after!([gate], clEnqueueReadSsgFileAMD(env.queue, buffer, CL_FALSE, 0, size, file, BLOCK));
    env.run(env.kernel(ADD_ONE), &[Mem(buffer)], &[64], &[]);
    let write = after!([], clEnqueueWriteSsgFileAMD(env.queue, buffer, CL_FALSE, 0, size + BLOCK, file, 2 * BLOCK));
    ok!(clRetainSsgFileObjectAMD(file));
    (0..2).for_each(|_| ok!(clReleaseSsgFileObjectAMD(file)));
    open(gate);
    env.finish();

    let moved = (1024..count as u32).map(|i| i + u32::from(i < 1088));
    let expected: Vec<u32> = (0..2048).chain(moved).chain([0; 10]).chain([0x0707_0707; 1024]).collect();
    assert!(fs::read(&path).unwrap() == bytemuck::cast_slice::<_, u8>(&expected));
    assert_eq!([read, write].map(command_type), [CL_COMMAND_READ_SSG_FILE_AMD, CL_COMMAND_WRITE_SSG_FILE_AMD]);
}

#[test]
fn a_failed_transfer_fails_its_event_and_nothing_else() {
    let (env, path) = (Env::new(), file_of(&[1; 2 * BLOCK]));
    let (file, buffer, gate) =
        (open_file(env, CL_FILE_READ_ONLY_AMD, path.path()).unwrap(), env.buffer(&[5u8; 2 * BLOCK]), env.gate());
    let full = open_file(env, CL_FILE_WRITE_ONLY_AMD, "/dev/full".as_ref()).unwrap();
    let read = after!([gate], clEnqueueReadSsgFileAMD(env.queue, buffer, CL_FALSE, 0, 2 * BLOCK, file, 0));
    let write = after!([], clEnqueueWriteSsgFileAMD(env.queue, buffer, CL_FALSE, 0, BLOCK, full, 0));
    let fill = after!([], clEnqueueFillBuffer(env.queue, buffer, from(&6u8), 1, 0, BLOCK));
    path.as_file().set_len(0).unwrap();
    open(gate);
    env.finish();
    assert_eq!([read, write, fill].map(status), [CL_INVALID_OPERATION, CL_INVALID_OPERATION, CL_COMPLETE]);
    assert!(env.read::<u8>(buffer) == [[6; BLOCK], [5; BLOCK]].concat());
}

#[test]
fn errors() {
    let (env, path) = (Env::new(), file_of(&[0; BLOCK + 1]));
    for (flags, path) in
        [(3, path.path()), (1, "/no/such/file".as_ref()), (2, &path.path().with_extension("new")), (1, "/".as_ref())]
    {
        assert_eq!(open_file(env, flags, path), Err(CL_INVALID_VALUE));
    }
    for name in [null(), [0xd800, 0].as_ptr()] {
        assert_eq!(try_make!(clCreateSsgFileObjectAMD(env.context, 1, name)), Err(CL_INVALID_VALUE));
    }
    let [input, output] =
        [CL_FILE_READ_ONLY_AMD, CL_FILE_WRITE_ONLY_AMD].map(|flags| open_file(env, flags, path.path()).unwrap());
    let buffer = |flags| make!(clCreateBuffer(env.context, flags, 4 * BLOCK, null_mut()));
    let read = |buffer, at, size, file, file_at| {
        enqueue!(clEnqueueReadSsgFileAMD(env.queue, buffer, CL_TRUE, at, size, file, file_at))
    };
    let write = |buffer, file| enqueue!(clEnqueueWriteSsgFileAMD(env.queue, buffer, CL_TRUE, 0, BLOCK, file, 0));
    let plain = buffer(0);
    for (at, size, file_at) in [
        (0, 0, 0),
        (1, BLOCK, 0),
        (0, 100, 0),
        (0, BLOCK, 1),
        (4 * BLOCK, BLOCK, 0),
        (0, 3 * BLOCK, 0),
        (0, BLOCK, !4095),
    ] {
        assert_eq!(read(plain, at, size, input, file_at), CL_INVALID_VALUE);
    }
    assert_eq!(read(input, 0, BLOCK, input, 0), CL_INVALID_MEM_OBJECT);
    assert_eq!(
        [read(plain, 0, BLOCK, plain, 0), raw!(clRetainSsgFileObjectAMD(null_mut()))],
        [CL_INVALID_FILE_OBJECT_AMD; 2]
    );
    assert_eq!([read(plain, 0, BLOCK, output, 0), write(plain, input)], [CL_INVALID_OPERATION; 2]);
    assert_eq!(
        [read(buffer(CL_MEM_HOST_READ_ONLY), 0, BLOCK, input, 0), write(buffer(CL_MEM_HOST_WRITE_ONLY), output)],
        [CL_INVALID_OPERATION; 2]
    );
    assert_eq!(write(plain, open_file(Env::new(), CL_FILE_WRITE_ONLY_AMD, path.path()).unwrap()), CL_INVALID_CONTEXT);
    fails!(CL_INVALID_VALUE, clGetSsgFileObjectInfoAMD(input, 0, 0, null_mut(), null_mut()));
}
