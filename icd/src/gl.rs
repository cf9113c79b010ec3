//! cl_khr_gl_sharing and cl_khr_gl_event.

use crate::prelude::*;
use crate::sharing::handing_over;
use driver::runtime::gl::Name;

pub extern "C" fn clGetGLContextInfoKHR(
    properties: In<u64>,
    name: cl_uint,
    room: usize,
    value: Out<u8>,
    size: Out<usize>,
) -> cl_int {
    guard(|| {
        let (devices, out) = (Context::devices_for_gl(&properties.properties()?)?, Reply::new(room, value, size));
        match name {
            CL_CURRENT_DEVICE_FOR_GL_CONTEXT_KHR => out.handles(devices.first()),
            CL_DEVICES_FOR_GL_CONTEXT_KHR => out.handles(&devices),
            _ => out.unknown(name),
        }
    })
}

pub extern "C" fn clCreateFromGLBuffer(
    context: Raw<Context>,
    flags: cl_mem_flags,
    buffer: cl_GLuint,
    status: Out<cl_int>,
) -> Raw<Memory> {
    create(status, || Memory::of_gl(context.get()?, flags, Name::Buffer(buffer)))
}

pub extern "C" fn clCreateFromGLRenderbuffer(
    context: Raw<Context>,
    flags: cl_mem_flags,
    renderbuffer: cl_GLuint,
    status: Out<cl_int>,
) -> Raw<Memory> {
    create(status, || Memory::of_gl(context.get()?, flags, Name::Renderbuffer(renderbuffer)))
}

/// Defines the calls for textures, each with what it asks of the kind of object.
macro_rules! from_texture {
    ($($function:ident: $kind:pat),*) => {$(
        pub extern "C" fn $function(
            context: Raw<Context>,
            flags: cl_mem_flags,
            target: cl_GLenum,
            level: cl_GLint,
            texture: cl_GLuint,
            status: Out<cl_int>,
        ) -> Raw<Memory> {
            create(status, || {
                let (context, name) = (context.get()?, Name::texture(texture, target, level)?);
                ensure!(matches!(name.object_type(), $kind), CL_INVALID_VALUE, "the call does not take target {target:#x}");
                Memory::of_gl(context, flags, name)
            })
        }
    )*};
}

from_texture!(
    clCreateFromGLTexture: 1..,
    clCreateFromGLTexture2D: CL_GL_OBJECT_TEXTURE2D,
    clCreateFromGLTexture3D: CL_GL_OBJECT_TEXTURE3D
);

pub extern "C" fn clGetGLObjectInfo(
    memory: Raw<Memory>,
    kind: Out<cl_gl_object_type>,
    number: Out<cl_GLuint>,
) -> cl_int {
    guard(|| {
        let name = memory.get()?.gl_object()?.description.name;
        kind.set(name.object_type());
        number.set(name.number());
        Ok(())
    })
}

pub extern "C" fn clGetGLTextureInfo(
    memory: Raw<Memory>,
    name: cl_uint,
    room: usize,
    value: Out<u8>,
    size: Out<usize>,
) -> cl_int {
    guard(|| {
        let Name::Texture(texture) = memory.get()?.gl_object()?.description.name else {
            return Err(error!(CL_INVALID_GL_OBJECT, "the memory object was not made from a texture"));
        };
        ensure!(!value.is_null() || !size.is_null(), CL_INVALID_VALUE, "there is no place for the answer or its size");
        let out = Reply::new(room, value, size);
        match name {
            CL_GL_TEXTURE_TARGET => out.put::<cl_GLenum>(texture.target),
            CL_GL_MIPMAP_LEVEL => out.put::<cl_GLint>(texture.level),
            _ => out.unknown(name),
        }
    })
}

handing_over!(
    clEnqueueAcquireGLObjects => acquire_gl,
    clEnqueueReleaseGLObjects => release_gl
);

pub extern "C" fn clCreateEventFromGLsyncKHR(context: Raw<Context>, fence: usize, status: Out<cl_int>) -> Raw<Event> {
    create(status, || Event::of_gl_fence(context.get()?, fence))
}
