//! An application's side of OpenGL.

use crate::support::*;

#[path = "../../../src/runtime/gl/tokens.rs"]
#[allow(dead_code)]
mod tokens;
pub use tokens::*;

pub const STATIC_DRAW: u32 = 0x88E4;

/// Calls a function of EGL, or with `gl` in its name one of OpenGL. Each argument is an integer or a pointer.
macro_rules! gl {
    ($name:ident($($argument:expr),*)) => {
        call_c($crate::gl::support::function(stringify!($name)), &[$($argument as usize),*])
    };
}

/// With the vendor-neutral libraries, the functions that EGL finds serve a context of GLX too.
pub fn function(name: &str) -> Handle {
    let name = std::ffi::CString::new(name).unwrap();
    call_c(function_in("libEGL.so.1", "eglGetProcAddress"), &[name.as_ptr() as usize]) as Handle
}

/// A context with no surface, which is current on this thread.
#[derive(Clone, Copy)]
pub struct Gl {
    pub display: usize,
    pub context: usize,
    /// The property that names the display.
    pub system: u32,
}

impl Gl {
    pub fn desktop() -> Self {
        Self::over_egl(0x30A2, [4, 3])
    }

    pub fn embedded() -> Self {
        Self::over_egl(0x30A0, [3, 1])
    }

    fn over_egl(api: u32, [major, minor]: [i32; 2]) -> Self {
        let (mut device, mut count) = (0usize, 0i32);
        if function("eglQueryDevicesEXT").is_null()
            || gl!(eglQueryDevicesEXT(1, &raw mut device, &raw mut count)) as u32 == 0
            || count == 0
        {
            skip!("EGL has no device");
        }
        let display = gl!(eglGetPlatformDisplayEXT(0x313F, device, 0));
        assert_eq!([gl!(eglInitialize(display, 0, 0)), gl!(eglBindAPI(api))].map(|done| done as u32), [1; 2]);
        let context = gl!(eglCreateContext(display, 0, 0, [0x3098, major, 0x30FB, minor, 0x3038].as_ptr()));
        assert_eq!(gl!(eglMakeCurrent(display, 0, 0, context)) as u32, 1);
        [PACK_ALIGNMENT, UNPACK_ALIGNMENT].into_iter().for_each(|name| _ = gl!(glPixelStorei(name, 1)));
        Self { display, context, system: CL_EGL_DISPLAY_KHR }
    }

    pub fn properties(self) -> [isize; 7] {
        let (platform, context) = (platform() as isize, self.context as isize);
        [
            CL_CONTEXT_PLATFORM as isize,
            platform,
            CL_GL_CONTEXT_KHR as isize,
            context,
            self.system as isize,
            self.display as isize,
            0,
        ]
    }

    /// A queue on the first of these devices, which are in one context.
    pub fn shared_with(self, devices: &[Handle]) -> Env {
        let context = make!(clCreateContext(
            self.properties().as_ptr(),
            devices.len() as u32,
            devices.as_ptr(),
            None,
            null_mut()
        ));
        Env { device: devices[0], context, queue: null_mut() }.with_queue(0)
    }

    /// Each device alone, and then all together.
    pub fn each_way(self) -> Vec<Env> {
        let mut all: Vec<_> = devices().into_iter().map(|device| self.shared_with(&[device])).collect();
        all.extend((all.len() > 1).then(|| self.shared_with(&devices())));
        all
    }
}

fn generated(function: &str) -> u32 {
    let mut name = 0u32;
    call_c(self::function(function), &[1, &raw mut name as usize]);
    name
}

pub fn integer(name: u32) -> u32 {
    let mut value = 0u32;
    gl!(glGetIntegerv(name, &raw mut value));
    value
}

/// It is left bound.
pub fn buffer<T>(values: &[T]) -> u32 {
    let name = generated("glGenBuffers");
    gl!(glBindBuffer(ARRAY_BUFFER, name));
    gl!(glBufferData(ARRAY_BUFFER, size_of_val(values), values.as_ptr(), STATIC_DRAW));
    name
}

pub fn contents(name: u32, count: usize) -> Vec<u32> {
    gl!(glBindBuffer(COPY_READ_BUFFER, name));
    let values = words(gl!(glMapBufferRange(COPY_READ_BUFFER, 0, 4 * count, MAP_READ_BIT)) as Handle, count).to_vec();
    gl!(glUnmapBuffer(COPY_READ_BUFFER));
    values
}

/// An internal format, and the `format` and `type` of its pixels.
pub type Layout = [u32; 3];
pub const COLOUR: Layout = [RGBA8, RGBA, UNSIGNED_BYTE];

/// It is left bound, and has no level yet.
pub fn texture(target: u32, filter: u32) -> u32 {
    let name = generated("glGenTextures");
    gl!(glBindTexture(target, name));
    gl!(glTexParameteri(target, TEXTURE_MIN_FILTER, filter));
    gl!(glTexParameteri(target, TEXTURE_MAG_FILTER, NEAREST));
    name
}

/// Defines a level of the bound texture.
pub fn define<T>(target: u32, level: i32, [internal, format, kind]: Layout, [x, y, z]: [usize; 3], pixels: &[T]) {
    let pixels = or_null(pixels);
    match target {
        TEXTURE_1D => gl!(glTexImage1D(target, level, internal, x, 0, format, kind, pixels)),
        TEXTURE_3D | TEXTURE_2D_ARRAY => gl!(glTexImage3D(target, level, internal, x, y, z, 0, format, kind, pixels)),
        _ => gl!(glTexImage2D(target, level, internal, x, y, 0, format, kind, pixels)),
    };
    assert_eq!(gl!(glGetError()) as u32, NO_ERROR);
}

/// A level of the bound texture.
pub fn level_of<T: bytemuck::Pod>(target: u32, level: i32, [_, format, kind]: Layout, count: usize) -> Vec<T> {
    let mut pixels = vec![T::zeroed(); count];
    gl!(glGetTexImage(target, level, format, kind, pixels.as_mut_ptr()));
    pixels
}

/// It is left bound.
pub fn renderbuffer(internal: u32, samples: u32, [width, height]: [usize; 2]) -> u32 {
    let name = generated("glGenRenderbuffers");
    gl!(glBindRenderbuffer(RENDERBUFFER, name));
    gl!(glRenderbufferStorageMultisample(RENDERBUFFER, samples, internal, width, height));
    name
}

pub const FRAMEBUFFER: u32 = 0x8D40;

pub fn bind_new_framebuffer() {
    gl!(glBindFramebuffer(FRAMEBUFFER, generated("glGenFramebuffers")));
}

pub fn framebuffer_pixels([width, height]: [usize; 2]) -> Vec<[u8; 4]> {
    let mut pixels = vec![[0u8; 4]; width * height];
    gl!(glReadPixels(0, 0, width, height, RGBA, UNSIGNED_BYTE, pixels.as_mut_ptr()));
    pixels
}

pub fn acquire(env: Env, objects: &[Handle]) -> cl_int {
    enqueue!(clEnqueueAcquireGLObjects(env.queue, objects.len() as u32, or_null(objects)))
}

pub fn release(env: Env, objects: &[Handle]) -> cl_int {
    enqueue!(clEnqueueReleaseGLObjects(env.queue, objects.len() as u32, or_null(objects)))
}

/// Runs `work` between an acquire and a release, and waits for nothing.
pub fn borrowing<T>(env: Env, objects: &[Handle], work: impl FnOnce() -> T) -> T {
    assert_eq!(acquire(env, objects), CL_SUCCESS);
    let result = work();
    assert_eq!(release(env, objects), CL_SUCCESS);
    result
}
