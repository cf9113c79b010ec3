//! Textures and renderbuffers.

use super::support::*;
use crate::images::pixels;
use crate::support::{Arg::*, *};

fn format_of(image: Handle) -> [u32; 2] {
    one!([u32; 2], clGetImageInfo(image, CL_IMAGE_FORMAT))
}

/// Reads `old` from an image, and writes those bytes backwards.
pub fn reverse(env: Env, image: Handle, size: [usize; 3], old: &[u8]) -> Vec<u8> {
    let new: Vec<_> = old.iter().rev().copied().collect();
    borrowing(env, &[image], || {
        assert!(pixels::<u8>(env, image, size) == old, "{:x?}", format_of(image));
        after!(
            [],
            clEnqueueWriteImage(env.queue, image, CL_TRUE, [0; 3].as_ptr(), size.as_ptr(), 0, 0, from(&new[..]))
        );
    });
    new
}

/// As halves or floats these are normal numbers, and as signed channels none is the least.
pub fn bytes(count: usize) -> Vec<u8> {
    (0..count).map(|index| 8 + (index * 7 % 101) as u8).collect()
}

#[test]
fn every_format_keeps_its_bits() {
    let rows = [
        ([R8, RED, UNSIGNED_BYTE], [CL_R, CL_UNORM_INT8], 1),
        ([RG8_SNORM, RG, BYTE], [CL_RG, CL_SNORM_INT8], 2),
        ([RGBA, RGBA, UNSIGNED_BYTE], [CL_RGBA, CL_UNORM_INT8], 4),
        ([SRGB8_ALPHA8, RGBA, UNSIGNED_BYTE], [CL_sRGBA, CL_UNORM_INT8], 4),
        ([RGBA16, RGBA, UNSIGNED_SHORT], [CL_RGBA, CL_UNORM_INT16], 8),
        ([R16_SNORM, RED, SHORT], [CL_R, CL_SNORM_INT16], 2),
        ([RG16F, RG, HALF_FLOAT], [CL_RG, CL_HALF_FLOAT], 4),
        ([RGBA32F, RGBA, FLOAT], [CL_RGBA, CL_FLOAT], 16),
        ([RGBA8I, RGBA_INTEGER, BYTE], [CL_RGBA, CL_SIGNED_INT8], 4),
        ([R16I, RED_INTEGER, SHORT], [CL_R, CL_SIGNED_INT16], 2),
        ([RG32I, RG_INTEGER, INT], [CL_RG, CL_SIGNED_INT32], 8),
        ([RG8UI, RG_INTEGER, UNSIGNED_BYTE], [CL_RG, CL_UNSIGNED_INT8], 2),
        ([RGBA16UI, RGBA_INTEGER, UNSIGNED_SHORT], [CL_RGBA, CL_UNSIGNED_INT16], 8),
        ([R32UI, RED_INTEGER, UNSIGNED_INT], [CL_R, CL_UNSIGNED_INT32], 4),
        ([DEPTH_COMPONENT16, DEPTH_COMPONENT, UNSIGNED_SHORT], [CL_DEPTH, CL_UNORM_INT16], 2),
    ];
    for env in Gl::desktop().each_way() {
        for (layout, format, pixel_bytes) in rows {
            let (name, size, old) = (texture(TEXTURE_2D, NEAREST), [13, 7, 1], bytes(91 * pixel_bytes));
            define(TEXTURE_2D, 0, layout, size, &old);
            let image = make!(clCreateFromGLTexture(env.context, 0, TEXTURE_2D, 0, name));
            assert_eq!(format_of(image), format);
            let new = reverse(env, image, size, &old);
            assert!(level_of::<u8>(TEXTURE_2D, 0, layout, new.len()) == new, "{format:x?}");
        }
    }
}

#[test]
fn every_target_is_an_image_of_its_shape() {
    let rows = [
        (TEXTURE_1D, [37, 1, 1], CL_MEM_OBJECT_IMAGE1D, CL_GL_OBJECT_TEXTURE1D),
        (TEXTURE_1D_ARRAY, [9, 4, 1], CL_MEM_OBJECT_IMAGE1D_ARRAY, CL_GL_OBJECT_TEXTURE1D_ARRAY),
        (TEXTURE_RECTANGLE, [9, 4, 1], CL_MEM_OBJECT_IMAGE2D, CL_GL_OBJECT_TEXTURE2D),
        (TEXTURE_2D_ARRAY, [5, 4, 3], CL_MEM_OBJECT_IMAGE2D_ARRAY, CL_GL_OBJECT_TEXTURE2D_ARRAY),
        (TEXTURE_3D, [5, 4, 3], CL_MEM_OBJECT_IMAGE3D, CL_GL_OBJECT_TEXTURE3D),
    ];
    for env in Gl::desktop().each_way() {
        for (target, size, kind, object) in rows {
            let (name, old) = (texture(target, NEAREST), bytes(4 * size.iter().product::<usize>()));
            define(target, 0, COLOUR, size, &old);
            let (image, mut found) = (make!(clCreateFromGLTexture(env.context, 0, target, 0, name)), 0);
            ok!(clGetGLObjectInfo(image, &mut found, null_mut()));
            assert_eq!([one!(u32, clGetMemObjectInfo(image, CL_MEM_TYPE)), found], [kind, object]);
            let new = reverse(env, image, size, &old);
            assert!(level_of::<u8>(target, 0, COLOUR, new.len()) == new, "{target:#x}");
        }
    }
}

#[test]
fn one_level_of_one_face_is_shared_and_no_other() {
    const WITH_MIPMAPS: u32 = 0x2700;
    for env in Gl::desktop().each_way() {
        let (name, face) = (texture(TEXTURE_CUBE_MAP, WITH_MIPMAPS), TEXTURE_CUBE_MAP_POSITIVE_X + 3);
        for target in TEXTURE_CUBE_MAP_POSITIVE_X..=TEXTURE_CUBE_MAP_NEGATIVE_Z {
            (0..4).for_each(|level| {
                define(target, level, COLOUR, [8 >> level, 8 >> level, 1], &bytes(256 >> (2 * level)))
            });
        }
        let image = make!(clCreateFromGLTexture(env.context, 0, face, 1, name));
        assert_eq!(
            [CL_GL_TEXTURE_TARGET, CL_GL_MIPMAP_LEVEL].map(|name| one!(u32, clGetGLTextureInfo(image, name))),
            [face, 1]
        );
        let new = reverse(env, image, [4, 4, 1], &bytes(64));
        assert_eq!(level_of::<u8>(face, 1, COLOUR, 64), new);
        assert_eq!(
            (level_of::<u8>(face - 1, 1, COLOUR, 64), level_of::<u8>(face, 0, COLOUR, 256)),
            (bytes(64), bytes(256))
        );
    }
}

#[test]
fn a_buffer_texture_is_its_range_of_the_buffer() {
    for env in Gl::desktop().each_way() {
        let (store, name) = (buffer(&ramp(256)), texture(TEXTURE_BUFFER, NEAREST));
        gl!(glGetError());
        gl!(glTexBufferRange(TEXTURE_BUFFER, R32UI, store, 256, 64));
        let image = make!(clCreateFromGLTexture(env.context, 0, TEXTURE_BUFFER, 0, name));
        let source = "kernel void k(write_only image1d_buffer_t i) { write_imageui(i, 3, (uint4)get_image_width(i)); }";
        borrowing(env, &[image], || env.run(env.kernel(source), &[Mem(image)], &[1], &[]));
        let mut expected = ramp(256);
        expected[67] = 16;
        assert_eq!(contents(store, 256), expected);
    }
}

/// GL clears the attachment of the bound framebuffer, a kernel changes every other column, and GL reads it.
pub fn draw_stripes(env: Env, image: Handle) {
    let source = "kernel void k(read_write image2d_t i) {
        int2 at = (int2)(2 * get_global_id(0), get_global_id(1));
        write_imagef(i, at, read_imagef(i, at).zyxw);
    }";
    // GL_COLOR.
    gl!(glClearBufferfv(0x1800, 0, [1f32, 0.0, 0.2, 1.0].as_ptr()));
    let kernel = kernel_of(env.build(source, "-cl-std=CL3.0"));
    borrowing(env, &[image], || env.run(kernel, &[Mem(image)], &[3, 5], &[]));
    assert_eq!(framebuffer_pixels([6, 5]), [[51, 0, 255, 255], [255, 0, 51, 255]].repeat(15));
}

#[test]
fn what_gl_draws_in_a_renderbuffer_or_a_texture_reaches_a_kernel_and_comes_back() {
    for gl in [Gl::desktop, Gl::embedded] {
        for env in gl().each_way() {
            let name = renderbuffer(RGBA8, 0, [6, 5]);
            bind_new_framebuffer();
            gl!(glFramebufferRenderbuffer(FRAMEBUFFER, COLOR_ATTACHMENT0, RENDERBUFFER, name));
            draw_stripes(env, make!(clCreateFromGLRenderbuffer(env.context, 0, name)));

            let name = texture(TEXTURE_2D_ARRAY, NEAREST);
            define(TEXTURE_2D_ARRAY, 0, COLOUR, [6, 5, 2], &bytes(240));
            let new = reverse(
                env,
                make!(clCreateFromGLTexture(env.context, 0, TEXTURE_2D_ARRAY, 0, name)),
                [6, 5, 2],
                &bytes(240),
            );
            gl!(glFramebufferTextureLayer(FRAMEBUFFER, COLOR_ATTACHMENT0, name, 0, 1));
            assert_eq!(framebuffer_pixels([6, 5]).as_flattened(), &new[120..]);

            let name = texture(TEXTURE_2D, LINEAR);
            gl!(glTexStorage2D(TEXTURE_2D, 1, RGBA8, 6, 5));
            gl!(glFramebufferTexture2D(FRAMEBUFFER, COLOR_ATTACHMENT0, TEXTURE_2D, name, 0));
            draw_stripes(env, make!(clCreateFromGLTexture(env.context, 0, TEXTURE_2D, 0, name)));
        }
    }
}

#[test]
fn a_kernel_changes_the_depth_and_leaves_the_stencil() {
    let source = "kernel void k(read_write image2d_depth_t i, global float *seen) {
        int2 at = (int2)(get_global_id(0), 0);
        write_imagef(i, at, 1 - (seen[at.x] = read_imagef(i, at)));
    }";
    let [zero, quarter, three_quarters, one] = [0f32, 0.25, 0.75, 1.0].map(f32::to_bits);
    let packed = ([DEPTH24_STENCIL8, DEPTH_STENCIL, UNSIGNED_INT_24_8], CL_UNORM_INT24, [0.0, 1.0]);
    let apart = ([DEPTH32F_STENCIL8, DEPTH_STENCIL, FLOAT_32_UNSIGNED_INT_24_8_REV], CL_FLOAT, [0.25, 1.0]);
    let rows = [
        (packed, vec![0x12, 0xffff_ff34], vec![0xffff_ff12, 0x34]),
        (apart, vec![quarter, 0x12, one, 0x34], vec![three_quarters, 0x12, zero, 0x34]),
    ];
    for env in Gl::desktop().each_way() {
        let kernel = kernel_of(env.build(source, "-cl-std=CL3.0"));
        for ((layout, channel, depths), old, new) in rows.clone() {
            let (name, seen) = (texture(TEXTURE_2D, NEAREST), env.buffer(&[9f32; 2]));
            define::<u32>(TEXTURE_2D, 0, layout, [2, 1, 1], &old);
            let image = make!(clCreateFromGLTexture(env.context, 0, TEXTURE_2D, 0, name));
            assert_eq!(format_of(image), [CL_DEPTH_STENCIL, channel]);
            borrowing(env, &[image], || {
                env.run(kernel, &[Mem(image), Mem(seen)], &[2], &[]);
                let (origin, region) = ([0; 3].as_ptr(), [1; 3].as_ptr());
                assert_eq!(
                    enqueue!(clEnqueueCopyImageToBuffer(env.queue, image, seen, origin, region, 0)),
                    CL_INVALID_OPERATION
                );
            });
            assert_eq!(env.read::<f32>(seen), depths);
            // The rest of a stencil's own word is unspecified.
            let known =
                |(index, word): (usize, u32)| if channel == CL_FLOAT && index % 2 == 1 { word & 0xff } else { word };
            assert_eq!(
                level_of(TEXTURE_2D, 0, layout, new.len()).into_iter().enumerate().map(known).collect::<Vec<_>>(),
                new
            );
        }
    }
}
