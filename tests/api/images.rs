//! Images and samplers.

use crate::extensions::*;
use crate::support::*;

pub fn description(kind: u32, [width, height, depth]: [usize; 3]) -> cl_image_desc {
    let is_lines = kind == CL_MEM_OBJECT_IMAGE1D_ARRAY;
    cl_image_desc {
        image_type: kind,
        image_width: width,
        image_height: height,
        image_depth: depth,
        image_array_size: if is_lines { height } else { depth },
        image_row_pitch: 0,
        image_slice_pitch: 0,
        num_mip_levels: 0,
        num_samples: 0,
        buffer: null_mut(),
    }
}

fn try_image(
    env: Env,
    flags: u64,
    [order, channel]: [u32; 2],
    description: &cl_image_desc,
    host: Handle,
) -> Result<Handle, cl_int> {
    let format = cl_image_format { image_channel_order: order, image_channel_data_type: channel };
    try_make!(clCreateImage(env.context, flags, &format, description, host))
}

pub fn image<T>(env: Env, format: [u32; 2], kind: u32, size: [usize; 3], pixels: &[T]) -> Handle {
    try_image(env, CL_MEM_COPY_HOST_PTR, format, &description(kind, size), from(pixels)).unwrap()
}

pub fn pixels<T: bytemuck::Pod>(env: Env, image: Handle, size: [usize; 3]) -> Vec<T> {
    let bytes = one!(usize, clGetImageInfo(image, CL_IMAGE_ELEMENT_SIZE)) * size.iter().product::<usize>();
    let mut values = vec![T::zeroed(); bytes / size_of::<T>()];
    ok!(clEnqueueReadImage(
        env.queue,
        image,
        CL_TRUE,
        [0; 3].as_ptr(),
        size.as_ptr(),
        0,
        0,
        into(&mut values[..]),
        0,
        null(),
        null_mut()
    ));
    values
}

const WORDS: [u32; 2] = [CL_R, CL_UNSIGNED_INT32];

#[test]
fn every_addressing_mode_and_filter_finds_its_pixels() {
    let env = Env::new();
    let picture =
        image(env, [CL_R, CL_FLOAT], CL_MEM_OBJECT_IMAGE2D, [4, 2, 1], &[1f32, 2.0, 4.0, 8.0, 0.0, 0.0, 0.0, 16.0]);
    let kernel = env.kernel(
        "kernel void k(global float *p, read_only image2d_t image, sampler_t sampler) {
             p[get_global_id(0)] = read_imagef(image, sampler, (float2)(p[get_global_id(0)], 0.25f)).x;
         }",
    );
    // In pixels these are -1.5, 0, 1.25, 4 and 5.5.
    let places = [-0.375f32, 0.0, 0.3125, 1.0, 1.375];
    for (addressing, filter, expected) in [
        (CL_ADDRESS_CLAMP_TO_EDGE, CL_FILTER_NEAREST, [1.0, 1.0, 2.0, 8.0, 8.0]),
        (CL_ADDRESS_CLAMP, CL_FILTER_NEAREST, [0.0, 1.0, 2.0, 0.0, 0.0]),
        (CL_ADDRESS_REPEAT, CL_FILTER_NEAREST, [4.0, 1.0, 2.0, 1.0, 2.0]),
        (CL_ADDRESS_MIRRORED_REPEAT, CL_FILTER_NEAREST, [2.0, 1.0, 2.0, 8.0, 4.0]),
        (CL_ADDRESS_CLAMP_TO_EDGE, CL_FILTER_LINEAR, [1.0, 1.0, 1.75, 8.0, 8.0]),
        (CL_ADDRESS_CLAMP, CL_FILTER_LINEAR, [0.0, 0.5, 1.75, 4.0, 0.0]),
        (CL_ADDRESS_REPEAT, CL_FILTER_LINEAR, [4.0, 4.5, 1.75, 4.5, 2.0]),
        (CL_ADDRESS_MIRRORED_REPEAT, CL_FILTER_LINEAR, [2.0, 1.0, 1.75, 8.0, 4.0]),
    ] {
        let (sampler, buffer) = (make!(clCreateSampler(env.context, CL_TRUE, addressing, filter)), env.buffer(&places));
        env.run(kernel, &[Arg::Mem(buffer), Arg::Mem(picture), Arg::Mem(sampler)], &[places.len()], &[]);
        assert_eq!(env.read::<f32>(buffer), expected, "{addressing:#x}, {filter:#x}");
    }
}

#[test]
fn a_kernel_and_a_fill_store_a_colour_alike_in_every_format_and_it_reads_back() {
    let env = Env::new();
    let source = |ty: &str, suffix: &str| {
        env.kernel(&format!(
            "kernel void k(global {ty}4 *colour, read_only image2d_t from, write_only image2d_t to) {{
                 write_image{suffix}(to, (int2)(1, 0), *colour);
                 *colour = read_image{suffix}(from, (int2)(1, 0));
             }}"
        ))
    };
    let (real, signed, unsigned) = (source("float", "f"), source("int", "i"), source("uint", "ui"));
    let (mut formats, mut count) = ([[0u32; 2]; 128], 0);
    ok!(clGetSupportedImageFormats(
        env.context,
        0,
        CL_MEM_OBJECT_IMAGE2D,
        128,
        formats.as_mut_ptr().cast(),
        &mut count
    ));
    assert_eq!(count, 72);
    for &format @ [order, channel] in formats[..count as usize].iter().filter(|[order, _]| *order != CL_DEPTH) {
        let (kernel, colour) = match channel {
            CL_SIGNED_INT8..=CL_SIGNED_INT32 => (signed, [-7, 100, 3, -128].map(i32::cast_unsigned)),
            CL_UNSIGNED_INT8..=CL_UNSIGNED_INT32 => (unsigned, [7, 200, 3, 255]),
            _ => (real, [0.2, 0.75, 0.001, 1.0].map(f32::to_bits)),
        };
        let ([filled, written], buffer) =
            ([(); 2].map(|()| image(env, format, CL_MEM_OBJECT_IMAGE2D, [3, 1, 1], &[0u128; 3])), env.buffer(&colour));
        ok!(clEnqueueFillImage(
            env.queue,
            filled,
            from(&colour),
            [1, 0, 0].as_ptr(),
            [1; 3].as_ptr(),
            0,
            null(),
            null_mut()
        ));
        env.run(kernel, &[Arg::Mem(buffer), Arg::Mem(filled), Arg::Mem(written)], &[1], &[]);
        assert_eq!(pixels::<u8>(env, filled, [3, 1, 1]), pixels::<u8>(env, written, [3, 1, 1]), "{format:x?}");
        let component = if order == CL_A { 3 } else { 0 };
        let (got, given) = (env.read::<u32>(buffer)[component], colour[component]);
        assert!(
            got == given || kernel == real && (f32::from_bits(got) - f32::from_bits(given)).abs() < 0.005,
            "{format:x?}: {got:#x}"
        );
    }
}

/// On a GPU, only the first of these runs code for its formats. The others run the general code.
#[test]
fn a_kernel_converts_pixels_whether_or_not_it_can_be_specialised() {
    let source = "kernel void k(read_only image2d_t from, write_only image2d_t to) {
        int2 at = (int2)(get_global_id(0), 0);
        write_imagef(to, at, (float4)(255 * read_imagef(from, at).z + BIAS));
    }";
    let env = Env::new();
    for (head, options) in [("", "-DBIAS=1"), ("", "-DBIAS=1 -cl-opt-disable"), ("volatile global int BIAS = 1;", "")] {
        let kernel = kernel_of(env.build(format!("{head} {source}"), &format!("-cl-std=CL3.0 {options}")));
        for (order, expected) in [(CL_RGBA, [1f32, 256.0]), (CL_BGRA, [256.0, 1.0])] {
            let from = image(env, [order, CL_UNORM_INT8], CL_MEM_OBJECT_IMAGE2D, [2, 1, 1], &[0xffu32, 0xff_0000]);
            let to = image(env, [CL_R, CL_FLOAT], CL_MEM_OBJECT_IMAGE2D, [2, 1, 1], &[0f32; 2]);
            env.run(kernel, &[Arg::Mem(from), Arg::Mem(to)], &[2], &[]);
            assert_eq!(pixels::<f32>(env, to, [2, 1, 1]), expected, "{head}{options}, {order:#x}");
        }
    }
}

#[test]
fn every_kind_of_image_is_read_written_and_measured() {
    let env = Env::new();
    for (kind, name, size, place) in [
        (CL_MEM_OBJECT_IMAGE1D, "image1d_t", [5, 1, 1], "at.x"),
        (CL_MEM_OBJECT_IMAGE1D_ARRAY, "image1d_array_t", [5, 3, 1], "at.xy"),
        (CL_MEM_OBJECT_IMAGE2D, "image2d_t", [5, 3, 1], "at.xy"),
        (CL_MEM_OBJECT_IMAGE2D_ARRAY, "image2d_array_t", [5, 3, 2], "at"),
        (CL_MEM_OBJECT_IMAGE3D, "image3d_t", [5, 3, 2], "at"),
    ] {
        let source = format!(
            "kernel void k(read_write {name} image) {{
                 int4 at = (int4)(get_global_id(0), get_global_id(1), get_global_id(2), 0);
                 write_imageui(image, {place}, read_imageui(image, {place}) * get_image_width(image));
             }}"
        );
        let (count, kernel) = (size.iter().product(), kernel_of(env.build(source, "-cl-std=CL3.0")));
        let picture = image(env, WORDS, kind, size, &ramp(count));
        env.run(kernel, &[Arg::Mem(picture)], &size, &[]);
        assert_eq!(pixels::<u32>(env, picture, size), ramp(count).iter().map(|i| 5 * i).collect::<Vec<_>>(), "{name}");
    }
}

#[test]
fn regions_are_filled_copied_and_mapped_within_their_pitches() {
    let (env, size, mut host) = (Env::new(), [4, 3, 3], vec![1u32; 6 * 4 * 3]);
    let pitched =
        cl_image_desc { image_row_pitch: 24, image_slice_pitch: 96, ..description(CL_MEM_OBJECT_IMAGE3D, size) };
    let [volume, copy] = [CL_MEM_USE_HOST_PTR, CL_MEM_COPY_HOST_PTR]
        .map(|flag| try_image(env, flag, WORDS, &pitched, into(&mut host[..])).unwrap());
    let (origin, region) = ([1usize, 0, 0], [2usize, 3, 3]);
    ok!(clEnqueueFillImage(
        env.queue,
        volume,
        from(&[7u32; 4]),
        origin.as_ptr(),
        region.as_ptr(),
        0,
        null(),
        null_mut()
    ));
    ok!(clEnqueueCopyImage(
        env.queue,
        volume,
        copy,
        origin.as_ptr(),
        [2, 0, 0].as_ptr(),
        region.as_ptr(),
        0,
        null(),
        null_mut()
    ));
    assert_eq!(pixels::<u32>(env, copy, size), [1, 1, 7, 7].repeat(9));

    let (mut row, mut slice) = (0, 0);
    let mapped = make!(clEnqueueMapImage(
        env.queue,
        volume,
        CL_TRUE,
        CL_MAP_WRITE,
        origin.as_ptr(),
        region.as_ptr(),
        &mut row,
        &mut slice,
        0,
        null(),
        null_mut()
    ));
    assert_eq!((mapped, row, slice, &host[..6]), (from(&host[1]), 24, 96, &[1, 7, 7, 1, 1, 1][..]));
    raw!(mapped.cast::<u32>().write(9));
    ok!(clEnqueueUnmapMemObject(env.queue, volume, mapped, 0, null(), null_mut()));
    assert_eq!(pixels::<u32>(env, volume, size), [vec![1, 9, 7, 1], [1, 7, 7, 1].repeat(8)].concat());
    assert_eq!(one!(usize, clGetImageInfo(volume, CL_IMAGE_BYTE_PITCH_AMD)), 24);
}

#[test]
fn a_buffer_s_image_and_its_planes_share_its_bytes() {
    let env = Env::new();
    let buffer = env.buffer(&(0..36).collect::<Vec<u8>>());
    let over = cl_image_desc { image_row_pitch: 6, buffer, ..description(CL_MEM_OBJECT_IMAGE2D, [4, 6, 1]) };
    let frame = try_image(env, 0, [CL_R, CL_UNSIGNED_INT8], &over, null_mut()).unwrap();
    let plane = |image: Handle, plane: u32| try_make!(clGetPlaneFromImageAMD(env.context, image, plane));
    assert_eq!(pixels::<u8>(env, plane(frame, 0).unwrap(), [4, 4, 1])[12..], [18, 19, 20, 21]);
    let kernel = env
        .kernel("kernel void k(write_only image2d_t uv) { write_imageui(uv, (int2)(1, 1), (uint4)(100, 999, 0, 0)); }");
    env.run(kernel, &[Arg::Mem(plane(frame, 1).unwrap())], &[1], &[]);
    assert_eq!(env.read::<u8>(buffer)[30..], [30, 31, 100, 255, 34, 35]);
    assert_eq!([plane(frame, 2), plane(buffer, 0)], [Err(CL_INVALID_VALUE), Err(CL_INVALID_MEM_OBJECT)]);
}

#[test]
fn bad_images_and_samplers_get_their_errors() {
    let env = Env::new();
    let (flat, buffer) = (|size| description(CL_MEM_OBJECT_IMAGE2D, size), env.buffer(&[0u32; 15]));
    for (format, description, error) in [
        ([CL_RGB, CL_FLOAT], flat([4, 4, 1]), CL_INVALID_IMAGE_FORMAT_DESCRIPTOR),
        ([CL_RGB, CL_UNORM_SHORT_565], flat([4, 4, 1]), CL_IMAGE_FORMAT_NOT_SUPPORTED),
        (WORDS, flat([0, 4, 1]), CL_INVALID_IMAGE_DESCRIPTOR),
        (WORDS, flat([usize::MAX, 4, 1]), CL_INVALID_IMAGE_SIZE),
        (WORDS, cl_image_desc { image_row_pitch: 64, ..flat([4, 4, 1]) }, CL_INVALID_IMAGE_DESCRIPTOR),
        (WORDS, cl_image_desc { buffer, ..flat([4, 4, 1]) }, CL_INVALID_IMAGE_SIZE),
        (WORDS, description(CL_MEM_OBJECT_IMAGE1D_BUFFER, [4, 1, 1]), CL_INVALID_IMAGE_DESCRIPTOR),
    ] {
        assert_eq!(try_image(env, 0, format, &description, null_mut()), Err(error), "{format:x?}");
    }
    assert_eq!(try_make!(clCreateSampler(env.context, CL_TRUE, 0, CL_FILTER_LINEAR)), Err(CL_INVALID_VALUE));

    let picture = try_image(env, CL_MEM_WRITE_ONLY, WORDS, &flat([4, 4, 1]), null_mut()).unwrap();
    let kernel =
        env.kernel("kernel void k(global int *p, read_only image2d_t a, write_only image1d_t b, sampler_t s) {}");
    for (index, value, error) in [
        (0, picture, CL_INVALID_MEM_OBJECT),
        (1, buffer, CL_INVALID_MEM_OBJECT),
        (1, picture, CL_INVALID_ARG_VALUE),
        (2, picture, CL_INVALID_MEM_OBJECT),
        (3, buffer, CL_INVALID_SAMPLER),
    ] {
        fails!(error, clSetKernelArg(kernel, index, 8, from(&value)));
    }
    let mut room = [0u32; 16];
    fails!(
        CL_INVALID_MEM_OBJECT,
        clEnqueueReadBuffer(env.queue, picture, CL_TRUE, 0, 4, into(&mut room), 0, null(), null_mut())
    );
    fails!(
        CL_INVALID_VALUE,
        clEnqueueReadImage(
            env.queue,
            picture,
            CL_TRUE,
            [1, 0, 0].as_ptr(),
            [4, 1, 1].as_ptr(),
            0,
            0,
            into(&mut room),
            0,
            null(),
            null_mut()
        )
    );
}
