//! Buffers: host pointers, maps, fills, rectangles and lifetime.

use crate::support::{Arg::*, *};
use std::sync::Mutex;

fn map(env: Env, buffer: Handle, flags: u64, first: usize, count: usize) -> &'static mut [u32] {
    let mapped =
        make!(clEnqueueMapBuffer(env.queue, buffer, CL_TRUE, flags, 4 * first, 4 * count, 0, null(), null_mut()));
    raw!(std::slice::from_raw_parts_mut(mapped.cast(), count))
}

fn unmap(env: Env, buffer: Handle, mapped: &mut [u32]) {
    ok!(clEnqueueUnmapMemObject(env.queue, buffer, into(mapped), 0, null(), null_mut()));
}

#[test]
fn maps_see_kernels_and_kernels_see_maps_in_every_host_pointer_mode() {
    let env = Env::new();
    let kernel = env.kernel(ADD_ONE);
    for flags in [CL_MEM_USE_HOST_PTR, CL_MEM_COPY_HOST_PTR, CL_MEM_COPY_HOST_PTR | CL_MEM_ALLOC_HOST_PTR] {
        let mut host = ramp(1000);
        let buffer = make!(clCreateBuffer(env.context, flags, 4000, into(&mut host[..])));
        env.run(kernel, &[Mem(buffer)], &[1000], &[]);
        let mapped = map(env, buffer, CL_MAP_READ | CL_MAP_WRITE, 10, 3);
        assert_eq!(mapped, [11, 12, 13]);
        assert_eq!(mapped.as_ptr() == host[10..].as_ptr(), flags == CL_MEM_USE_HOST_PTR);
        mapped[1] = 500;
        let blank = map(env, buffer, CL_MAP_WRITE_INVALIDATE_REGION, 20, 2);
        blank.fill(7);
        assert_eq!(one!(u32, clGetMemObjectInfo(buffer, CL_MEM_MAP_COUNT)), 2);
        [mapped, blank].into_iter().for_each(|mapped| unmap(env, buffer, mapped));
        env.run(kernel, &[], &[1000], &[]);

        let mut expected: Vec<_> = (2..1002).collect();
        (expected[11], expected[20], expected[21]) = (501, 8, 8);
        assert_eq!(env.read::<u32>(buffer), expected);
    }
}

#[test]
fn a_host_pointer_need_not_be_aligned_for_the_kernels_vectors() {
    let env = Env::new();
    let mut host = ramp(16 * 8 + 1);
    let buffer = make!(clCreateBuffer(env.context, CL_MEM_USE_HOST_PTR, 64 * 8, into(&mut host[1..])));
    env.run(env.kernel("kernel void k(global uint16 *p) { p[get_global_id(0)] *= 2; }"), &[Mem(buffer)], &[8], &[]);
    let generic = "void twice(uint16 *p) { *p *= 2; } kernel void k(global uint16 *p) { twice(p + get_global_id(0)); }";
    env.run(kernel_of(env.build(generic, "-cl-std=CL2.0 -cl-opt-disable")), &[Mem(buffer)], &[8], &[]);
    assert_eq!(env.read::<u32>(buffer), (1..=128).map(|i| 4 * i).collect::<Vec<_>>());
}

#[test]
fn fills_of_every_pattern_size() {
    let env = Env::new();
    for (length, repeats) in
        (0..8).map(|power| 1usize << power).flat_map(|length| [(length, 1), (length, 37)]).chain([(16, 40_001)])
    {
        let pattern: Vec<u8> = (1..=length).map(|byte| byte as u8).collect();
        let buffer = env.buffer(&vec![0u8; length * (repeats + 2)]);
        ok!(clEnqueueFillBuffer(
            env.queue,
            buffer,
            from(&pattern[..]),
            length,
            length,
            length * repeats,
            0,
            null(),
            null_mut()
        ));
        assert!(
            env.read::<u8>(buffer) == [vec![0; length], pattern.repeat(repeats), vec![0; length]].concat(),
            "{repeats} of {length}"
        );
    }
}

#[derive(Clone, Copy)]
struct Layout([usize; 3], usize, usize);

fn copy_in_model(to: &mut [u8], at: Layout, source: &[u8], from: Layout, region: [usize; 3]) {
    let index = |Layout([x0, y0, z0], row, slice): Layout, x, y, z| x0 + x + (y0 + y) * row + (z0 + z) * slice;
    for (x, y, z) in
        (0..region[2]).flat_map(|z| (0..region[1]).flat_map(move |y| (0..region[0]).map(move |x| (x, y, z))))
    {
        to[index(at, x, y, z)] = source[index(from, x, y, z)];
    }
}

#[test]
fn rectangles_are_written_copied_and_read() {
    let env = Env::new();
    let source: Vec<u8> = (0..4096).map(|i| (i * 7 % 251) as u8).collect();
    let (a, b, packed) = (Layout([3, 1, 1], 20, 200), Layout([0, 2, 0], 16, 128), Layout([0; 3], 16, 64));
    for (x, y, region) in
        [(a, b, [9, 4, 3]), (b, a, [9, 1, 3]), (packed, packed, [16, 4, 5]), (packed, b, [16, 4, 2]), (a, a, [1, 1, 1])]
    {
        let (first, second, mut got) = (env.buffer(&[1u8; 4096]), env.buffer(&[2u8; 4096]), vec![3u8; 4096]);
        let (queue, x0, y0, size) = (env.queue, x.0.as_ptr(), y.0.as_ptr(), region.as_ptr());
        ok!(clEnqueueWriteBufferRect(
            queue,
            first,
            CL_FALSE,
            y0,
            x0,
            size,
            y.1,
            y.2,
            x.1,
            x.2,
            from(&source[..]),
            0,
            null(),
            null_mut()
        ));
        ok!(clEnqueueCopyBufferRect(queue, first, second, y0, x0, size, y.1, y.2, x.1, x.2, 0, null(), null_mut()));
        ok!(clEnqueueReadBufferRect(
            queue,
            second,
            CL_TRUE,
            x0,
            y0,
            size,
            x.1,
            x.2,
            y.1,
            y.2,
            into(&mut got[..]),
            0,
            null(),
            null_mut()
        ));
        for (actual, background, layout) in [(env.read(first), 1, y), (env.read(second), 2, x), (got, 3, y)] {
            let mut expected = vec![background; 4096];
            copy_in_model(&mut expected, layout, &source, x, region);
            assert!(actual == expected, "{region:?}, step {background}");
        }
    }
}

#[test]
fn interleaved_rectangles_in_one_buffer_do_not_overlap() {
    let env = Env::new();
    let buffer = env.buffer(&[1u8, 2, 0, 0, 3, 4, 0, 0]);
    let copy = |x: usize| {
        raw!(clEnqueueCopyBufferRect(
            env.queue,
            buffer,
            buffer,
            [0; 3].as_ptr(),
            [x, 0, 0].as_ptr(),
            [2, 2, 1].as_ptr(),
            4,
            0,
            4,
            0,
            0,
            null(),
            null_mut()
        ))
    };
    assert_eq!([copy(1), copy(2)], [CL_MEM_COPY_OVERLAP, CL_SUCCESS]);
    assert_eq!(env.read::<u8>(buffer), [1, 2, 1, 2, 3, 4, 3, 4]);
}

#[test]
fn a_sub_buffer_describes_itself() {
    let env = Env::new();
    let mut host = [0u8; 512];
    let flags = CL_MEM_READ_ONLY | CL_MEM_USE_HOST_PTR;
    let parent = make!(clCreateBufferWithProperties(env.context, &0, flags, 512, into(&mut host)));
    let part = sub_buffer(parent, CL_MEM_HOST_NO_ACCESS, 128, 64).unwrap();
    let word = |name| one!(usize, clGetMemObjectInfo(part, name));
    assert_eq!(word(CL_MEM_FLAGS) as u64, flags | CL_MEM_HOST_NO_ACCESS);
    assert_eq!([word(CL_MEM_OFFSET), word(CL_MEM_SIZE)], [128, 64]);
    assert_eq!(
        [word(CL_MEM_ASSOCIATED_MEMOBJECT), word(CL_MEM_HOST_PTR)],
        [parent as usize, host[128..].as_ptr() as usize]
    );
    let properties = |buffer| -> Vec<u64> { ask!(clGetMemObjectInfo(buffer, CL_MEM_PROPERTIES)) };
    assert_eq!([properties(parent), properties(part)], [vec![0], vec![]]);
}

#[test]
fn destructors_run_last_to_first_and_children_first() {
    static CALLS: Mutex<Vec<usize>> = Mutex::new(Vec::new());
    extern "C" fn note(_: Handle, label: Handle) {
        CALLS.lock().unwrap().push(label as usize);
    }
    let env = Env::new();
    let parent = env.buffer(&[0u8; 256]);
    let part = sub_buffer(parent, 0, 0, 4).unwrap();
    ok!(clSetContextDestructorCallback(env.context, note, 4 as Handle));
    for (buffer, label) in [(parent, 3), (parent, 2), (part, 10)] {
        ok!(clSetMemObjectDestructorCallback(buffer, Some(note), label as Handle));
    }
    ok!(clReleaseCommandQueue(env.queue));
    ok!(clReleaseContext(env.context));
    ok!(clReleaseMemObject(parent));
    assert!(CALLS.lock().unwrap().is_empty());
    ok!(clReleaseMemObject(part));
    assert_eq!(*CALLS.lock().unwrap(), [10, 2, 3, 4]);
}

#[test]
fn one_buffer_may_take_nearly_all_memory() {
    continue_alone!();
    let env = Env::new();
    let [total, most] = [CL_DEVICE_GLOBAL_MEM_SIZE, CL_DEVICE_MAX_MEM_ALLOC_SIZE]
        .map(|name| one!(usize, clGetDeviceInfo(env.device, name)));
    assert!(most > total / 10 * 9);
    // The other tests hold some of a GPU meanwhile.
    let size = if env.is_cpu() { most } else { most / 80 * 76 };
    let (buffer, mut last) = (make!(clCreateBuffer(env.context, 0, size, null_mut())), 0u32);
    let kernel = env.kernel("kernel void k(global uint *p, ulong at) { p[at] = 77; }");
    env.run(kernel, &[Mem(buffer), Bytes(&(size / 4 - 1).to_ne_bytes())], &[1], &[]);
    ok!(clEnqueueReadBuffer(env.queue, buffer, CL_TRUE, size - 4, 4, into(&mut last), 0, null(), null_mut()));
    assert_eq!(last, 77);
}

#[test]
fn large_transfers_of_odd_sizes_arrive_from_many_threads_at_once() {
    let shared = Env::new();
    let transfer = |bytes: usize| {
        let env = shared.with_queue(0);
        let sent: Vec<_> = (0..bytes + 3).map(|at| (at + at / 251 + at / 65_521) as u8).collect();
        let (buffer, mut got) = (make!(clCreateBuffer(env.context, 0, bytes + 5, null_mut())), vec![0u8; bytes + 2]);
        ok!(clEnqueueWriteBuffer(env.queue, buffer, CL_FALSE, 5, bytes, from(&sent[3..]), 0, null(), null_mut()));
        ok!(clEnqueueReadBuffer(env.queue, buffer, CL_TRUE, 5, bytes, into(&mut got[1..]), 0, null(), null_mut()));
        assert!(got[1..=bytes] == sent[3..] && [got[0], got[bytes + 1]] == [0, 0], "{bytes} bytes");
        ok!(clReleaseMemObject(buffer));
    };
    let sizes = [1, 256 << 10, (256 << 10) + 1, (3 << 20) - 7, (9 << 20) + 13, (33 << 20) + 1];
    std::thread::scope(|scope| sizes.into_iter().for_each(|bytes| _ = scope.spawn(move || transfer(bytes))));
}
