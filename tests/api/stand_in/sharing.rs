//! Sharing with OpenGL, with exporters and with other processes. `tests-without-kernels.txt` has more.

use super::*;
use crate::external_memory::{DMA_BUF, OPAQUE, duplicate, file_with, import, went_on_with_kernel_files, words_of};
use crate::gl::support::*;

fn shared_handles() -> usize {
    control!(c"stand_in_shared_handles", extern "C" fn() -> usize)
}

#[test]
fn a_gl_buffer_on_the_same_gpu_is_used_in_place_and_a_texture_stays_there() {
    const WORDS: usize = 1 << 18;
    need_stand_in!();
    if child_task().is_none() {
        // Each of the software driver's large buffers then has pages of its own.
        return drop(on_stand_in("", &[("MALLOC_MMAP_THRESHOLD_", "65536"), ("LIBGL_ALWAYS_SOFTWARE", "1")]));
    }
    let exports = || call_c(function_in(&library().unwrap(), "stand_in_gl_exports"), &[]);
    let (_, gl) = (exports(), Gl::desktop());
    // The second device is not GL's, and copies.
    for (device, exported) in [(0, [1, 2]), (1, [2, 2])] {
        let (env, name) = (gl.shared_with(&devices()[device..][..1]), buffer(&ramp(WORDS)));
        let shared = make!(clCreateFromGLBuffer(env.context, 0, name));
        assert_eq!(exports(), exported[0]);
        let picture = texture(TEXTURE_2D, NEAREST);
        define(TEXTURE_2D, 0, COLOUR, [512, 512, 1], &vec![5u32; WORDS]);
        let image = make!(clCreateFromGLTexture(env.context, 0, TEXTURE_2D, 0, picture));
        borrowing(env, &[shared, image], || {
            let (origin, region) = ([0; 3].as_ptr(), [512, 1, 1].as_ptr());
            let to_image =
                enqueue!(clEnqueueCopyBufferToImage(env.queue, shared, image, 4096, [0, 1, 0].as_ptr(), region));
            assert_eq!(to_image | enqueue!(clEnqueueCopyImageToBuffer(env.queue, image, shared, origin, region, 0)), 0);
        });
        assert_eq!(exports(), exported[1]);
        assert_eq!(contents(name, WORDS)[510..514], [5, 5, 512, 513]);
        assert_eq!(level_of::<u32>(TEXTURE_2D, 0, COLOUR, WORDS)[510..514], [5, 5, 1024, 1025]);
        ok!(clReleaseMemObject(shared)
            | clReleaseMemObject(image)
            | clReleaseCommandQueue(env.queue)
            | clReleaseContext(env.context));
        eventually(|| shared_handles() == 0);
    }
}

#[test]
fn external_memory_is_the_first_devices_and_its_peer_works_on_a_copy() {
    need_stand_in!();
    if went_on_with_kernel_files(&[("FERRICL_BACKENDS", "hip"), ("FERRICL_HIP_LIBRARY", &library().unwrap())]) {
        return;
    }
    let (envs, before) = (Env::sharing(&devices()), count_own("fd"));
    for kind in [OPAQUE, DMA_BUF] {
        let file = file_with(c"dma-buf", &ramp(COUNT));
        let buffer = import(envs[0], &[kind, duplicate(&file)], 0, BYTES - 4).unwrap();
        for (index, env) in envs.iter().enumerate() {
            wait(after!([], clEnqueueCopyBuffer(env.queue, buffer, buffer, 400 + 4 * index, 4 * index, 4)));
        }
        assert_eq!(words_of(&file, 3), [100, 101, 2]);
        ok!(clReleaseMemObject(buffer));
    }
    eventually(|| shared_handles() == 0 && count_own("fd") == before);
}

#[test]
fn a_surface_passes_to_another_process_in_every_release_that_exports_memory() {
    need_stand_in!();
    let Some(task) = child_task() else {
        return ["60140093", "60241134", "71460850"]
            .into_iter()
            .for_each(|version| _ = on_stand_in("", &[("STAND_IN_VERSION", version)]));
    };
    let (env, can_export) = (Env::new(), std::env::var("STAND_IN_VERSION").unwrap() != "60140093");
    if let Some((start, marker)) = task.split_once(' ') {
        let opened = window(env, 0, [start, marker].map(|part| part.parse().unwrap()));
        assert_eq!(opened.err(), (!can_export).then_some(CL_MEM_OBJECT_ALLOCATION_FAILURE));
        return opened
            .into_iter()
            .for_each(|window| wait(after!([], clEnqueueFillBuffer(env.queue, window, from(&3u32), 4, 0, 4))));
    }
    let ((buffer, [start, marker]), mut descriptor) = (surface(env), -1);
    in_child(&format!("{start} {marker}"), &[]);
    assert_eq!(env.read::<u32>(buffer)[..2], [if can_export { 3 } else { 9 }, 9]);
    fails!(if can_export { CL_SUCCESS } else { CL_INVALID_OPERATION }, clExportDmaBufFERRICL(buffer, &mut descriptor));
    assert_eq!(is_open(descriptor), can_export);
    ok!(clReleaseMemObject(buffer));
    eventually(|| shared_handles() == 0);
}

#[test]
fn a_surface_that_hip_fails_to_map_serves_its_own_process() {
    need_stand_in!();
    if child_task().is_none() {
        return drop(on_stand_in("", &[("STAND_IN_NO_MAPPING", "1")]));
    }
    let (env, mut descriptor) = (Env::new(), -1);
    let (buffer, _) = surface(env);
    assert_eq!(env.read::<u32>(buffer)[0], 9);
    fails!(CL_INVALID_OPERATION, clExportDmaBufFERRICL(buffer, &mut descriptor));
    eventually(|| shared_handles() == 0);
}

#[test]
fn a_stream_that_is_being_captured_is_left_alone() {
    continue_on_stand_in!("");
    let (env, mut stream) = (Env::new(), 0usize);
    call_c(symbol(c"hipStreamCreateWithPriority"), &[&raw mut stream as usize, 1, 0]);
    control!(c"stand_in_capture", extern "C" fn(bool), true);
    assert_eq!(enqueue!(clEnqueueWaitStreamFERRICL(env.queue, stream)), CL_INVALID_OPERATION);
    assert_eq!(enqueue!(clEnqueueSignalStreamFERRICL(env.queue, stream)), CL_INVALID_OPERATION);
}
