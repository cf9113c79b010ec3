//! Bad input.

use super::support::*;
use crate::extensions::*;
use crate::support::{Arg::*, *};

#[test]
fn contexts() {
    let (gl, device) = (Gl::desktop(), devices()[0]);
    let make = |more: &[u32], gl: Gl| {
        let list: Vec<_> =
            gl.properties()[..6].iter().copied().chain(more.iter().map(|&word| word as isize)).chain([0]).collect();
        try_make!(clCreateContext(list.as_ptr(), 1, &device, None, null_mut())).unwrap_err()
    };
    for bad in [Gl { context: 0x1230, ..gl }, Gl { context: 0, ..gl }, Gl { display: 0, ..gl }] {
        assert_eq!(make(&[], bad), CL_INVALID_GL_SHAREGROUP_REFERENCE_KHR);
    }
    assert_eq!([CL_GLX_DISPLAY_KHR, CL_WGL_HDC_KHR].map(|name| make(&[name, 8], gl)), [CL_INVALID_OPERATION; 2]);
    assert_eq!(make(&[CL_CONTEXT_INTEROP_USER_SYNC, 1], gl), CL_INVALID_PROPERTY);

    let plain = Env::new();
    assert_eq!(try_make!(clCreateFromGLBuffer(plain.context, 0, buffer(&ramp(4)))), Err(CL_INVALID_CONTEXT));
    assert_eq!(try_make!(clCreateEventFromGLsyncKHR(plain.context, 0)), Err(CL_INVALID_CONTEXT));
    assert_eq!(acquire(plain, &[]), CL_INVALID_CONTEXT);
}

#[test]
fn objects_that_cannot_be_shared() {
    const RGB8: u32 = 0x8051;
    const WITH_MIPMAPS: u32 = 0x2702;
    let env = Gl::desktop().shared_with(&devices()[..1]);
    let (deleted, good) = (buffer(&ramp(4)), buffer(&ramp(4)));
    gl!(glDeleteBuffers(1, &raw const deleted));
    for name in [0, deleted, 9999, buffer::<u32>(&[])] {
        assert_eq!(try_make!(clCreateFromGLBuffer(env.context, 0, name)), Err(CL_INVALID_GL_OBJECT));
    }
    for flags in [CL_MEM_ALLOC_HOST_PTR, CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY] {
        assert_eq!(try_make!(clCreateFromGLBuffer(env.context, flags, good)), Err(CL_INVALID_VALUE));
    }

    let share = |target, level, name| try_make!(clCreateFromGLTexture(env.context, 0, target, level, name)).err();
    let defined = |filter, layout| {
        let name = texture(TEXTURE_2D, filter);
        define::<u8>(TEXTURE_2D, 0, layout, [4, 4, 1], &[]);
        name
    };
    let (complete, undefined, one_face) =
        (defined(NEAREST, COLOUR), texture(TEXTURE_2D, NEAREST), texture(TEXTURE_CUBE_MAP, NEAREST));
    define::<u8>(TEXTURE_CUBE_MAP_POSITIVE_X, 0, COLOUR, [4, 4, 1], &[]);
    let rows = [
        (TEXTURE_2D, 0, defined(WITH_MIPMAPS, COLOUR), CL_INVALID_GL_OBJECT),
        (TEXTURE_2D, 0, undefined, CL_INVALID_GL_OBJECT),
        (TEXTURE_2D, 0, 9999, CL_INVALID_GL_OBJECT),
        (TEXTURE_3D, 0, complete, CL_INVALID_GL_OBJECT),
        (TEXTURE_2D, 1, complete, CL_INVALID_GL_OBJECT),
        (TEXTURE_CUBE_MAP_POSITIVE_X, 0, one_face, CL_INVALID_GL_OBJECT),
        (TEXTURE_2D, 3, complete, CL_INVALID_MIP_LEVEL),
        (TEXTURE_2D, -1, complete, CL_INVALID_MIP_LEVEL),
        (TEXTURE_CUBE_MAP, 0, one_face, CL_INVALID_VALUE),
        (RENDERBUFFER, 0, complete, CL_INVALID_VALUE),
        (TEXTURE_2D, 0, defined(NEAREST, [RGB8, RGBA, UNSIGNED_BYTE]), CL_INVALID_IMAGE_FORMAT_DESCRIPTOR),
    ];
    for (target, level, name, error) in rows {
        assert_eq!(share(target, level, name), Some(error), "{target:#x} {level} {name}");
    }
    assert_eq!(share(TEXTURE_2D, 0, complete), None);
    assert_eq!(try_make!(clCreateFromGLTexture3D(env.context, 0, TEXTURE_2D, 0, complete)), Err(CL_INVALID_VALUE));

    let errors = [9999, renderbuffer(RGBA8, 0, [0, 0]), renderbuffer(RGBA8, 4, [4, 4])]
        .map(|name| try_make!(clCreateFromGLRenderbuffer(env.context, 0, name)).unwrap_err());
    assert_eq!(errors, [CL_INVALID_GL_OBJECT, CL_INVALID_GL_OBJECT, CL_INVALID_OPERATION]);
    assert_eq!(try_make!(clCreateEventFromGLsyncKHR(env.context, 0x1230)), Err(CL_INVALID_GL_OBJECT));
}

#[test]
fn objects_that_are_not_acquired_or_have_changed() {
    for env in Gl::desktop().each_way() {
        let (name, plain) = (buffer(&ramp(4)), env.buffer(&ramp(4)));
        let (shared, kernel) = (make!(clCreateFromGLBuffer(env.context, 0, name)), env.kernel(ADD_ONE));
        set_arguments(kernel, &[Mem(shared)]);
        assert_eq!(env.try_launch(kernel, &[4], &[], &[]), Err(CL_INVALID_OPERATION));
        assert_eq!(
            [release(env, &[shared]), acquire(env, &[shared, plain])],
            [CL_INVALID_OPERATION, CL_INVALID_GL_OBJECT]
        );
        assert_eq!(enqueue!(clEnqueueCopyBuffer(env.queue, shared, plain, 0, 0, 4)), CL_INVALID_OPERATION);
        assert_eq!([acquire(env, &[]), release(env, &[])], [CL_SUCCESS; 2]);
        assert_eq!(enqueue!(clEnqueueAcquireGLObjects(env.queue, 0, &shared)), CL_INVALID_VALUE);
        assert_eq!(acquire(env, &[env.queue]), CL_INVALID_MEM_OBJECT);
        fails!(CL_INVALID_GL_OBJECT, clGetGLObjectInfo(plain, null_mut(), null_mut()));
        fails!(CL_INVALID_GL_OBJECT, clGetGLTextureInfo(shared, CL_GL_MIPMAP_LEVEL, 0, null_mut(), &mut 0));

        // A second acquire does not bring the old bytes back.
        borrowing(env, &[shared], || (env.try_launch(kernel, &[4], &[], &[]).unwrap(), acquire(env, &[shared])));
        assert_eq!(contents(name, 4), [1, 2, 3, 4]);
        gl!(glDeleteBuffers(1, &raw const name));
        assert_eq!(acquire(env, &[shared]), CL_INVALID_GL_OBJECT);
        ok!(clReleaseMemObject(shared));

        let name = texture(TEXTURE_2D, NEAREST);
        define::<u8>(TEXTURE_2D, 0, COLOUR, [4, 4, 1], &[]);
        let image = make!(clCreateFromGLTexture(env.context, 0, TEXTURE_2D, 0, name));
        define::<u8>(TEXTURE_2D, 0, COLOUR, [400, 400, 1], &[]);
        assert_eq!(acquire(env, &[image]), CL_INVALID_GL_OBJECT);
    }
}
