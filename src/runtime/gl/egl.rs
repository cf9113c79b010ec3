//! EGL. It checks every handle, and any thread may call it.

use super::system::{Sibling, System, library};
use std::ffi::{CStr, c_char};
use std::sync::Arc;

const CONFIG_ID: i32 = 0x3028;
const NONE: i32 = 0x3038;
const CONTEXT_CLIENT_TYPE: i32 = 0x3097;
const CONTEXT_MAJOR_VERSION: i32 = 0x3098;
const CONTEXT_MINOR_VERSION: i32 = 0x30FB;
const OPENGL_ES_API: i32 = 0x30A0;

/// Contexts share objects only if they agree on resets and on errors, and there is no asking which the application's has.
const HABITS: [&[i32]; 4] = [
    &[],
    // EGL_CONTEXT_OPENGL_RESET_NOTIFICATION_STRATEGY, and the same for ES: EGL_LOSE_CONTEXT_ON_RESET.
    &[0x31BD, 0x31BF],
    &[0x3138, 0x31BF],
    // EGL_CONTEXT_OPENGL_NO_ERROR_KHR.
    &[0x31B3, 1],
];

library! {
    Functions in ["libEGL.so.1"] {
        eglGetProcAddress(*const c_char) -> usize;
        eglGetCurrentContext() -> usize;
        eglQueryContext(usize, usize, i32, *mut i32) -> u32;
        eglChooseConfig(usize, *const i32, *mut usize, i32, *mut i32) -> u32;
        eglBindAPI(i32) -> u32;
        eglCreateContext(usize, usize, usize, *const i32) -> usize;
        eglDestroyContext(usize, usize) -> u32;
        eglMakeCurrent(usize, usize, usize, usize) -> u32;
        eglReleaseThread() -> u32;
    }
}

pub struct Egl {
    functions: &'static Functions,
    display: usize,
}

impl Egl {
    pub fn open(display: usize) -> Result<Self, String> {
        Ok(Self { functions: Functions::get()?, display })
    }
}

impl System for Egl {
    fn name(&self) -> &'static str {
        "EGL"
    }

    fn function(&self, name: &CStr) -> usize {
        // SAFETY: the name is a C string.
        unsafe { (self.functions.eglGetProcAddress)(name.as_ptr()) }
    }

    fn current_context(&self) -> usize {
        // SAFETY: the call takes nothing.
        unsafe { (self.functions.eglGetCurrentContext)() }
    }

    fn sibling_of(self: Arc<Self>, theirs: usize) -> Result<Box<dyn Sibling>, String> {
        let (Self { functions: egl, display }, mut api, mut id, mut config) = (&*self, 0, 0, 0);
        // SAFETY: each output has room for one value, and each list ends with `NONE`.
        let context = unsafe {
            if (egl.eglQueryContext)(*display, theirs, CONTEXT_CLIENT_TYPE, &mut api) == 0 {
                return Err("it is no context of that display".into());
            }
            // One that has no configuration gives the id 0.
            if (egl.eglQueryContext)(*display, theirs, CONFIG_ID, &mut id) != 0 && id != 0 {
                (egl.eglChooseConfig)(*display, [CONFIG_ID, id, NONE].as_ptr(), &mut config, 1, &mut 0);
            }
            (egl.eglBindAPI)(api);
            let version = [CONTEXT_MAJOR_VERSION, 3, CONTEXT_MINOR_VERSION, if api == OPENGL_ES_API { 1 } else { 2 }];
            let create = |habit| {
                (egl.eglCreateContext)(*display, config, theirs, [&version[..], habit, &[NONE]].concat().as_ptr())
            };
            HABITS.into_iter().map(create).find(|&context| context != 0)
        };
        let context = context.ok_or("no context of OpenGL 3.2 or OpenGL ES 3.1 can share its objects")?;
        Ok(Box::new(Own { egl: self, context }))
    }
}

/// It is current only while we work. A current context would keep the display alive after the application has
/// terminated it, and past the end of the connection that the display is for.
struct Own {
    egl: Arc<Egl>,
    context: usize,
}

impl Sibling for Own {
    fn handles(&self) -> [usize; 2] {
        [self.egl.display, self.context]
    }

    fn enter(&self) -> bool {
        // SAFETY: the call takes only handles.
        unsafe { (self.egl.functions.eglMakeCurrent)(self.egl.display, 0, 0, self.context) != 0 }
    }

    fn leave(&self) {
        // SAFETY: as above.
        unsafe { (self.egl.functions.eglMakeCurrent)(self.egl.display, 0, 0, 0) };
    }
}

impl Drop for Own {
    fn drop(&mut self) {
        // SAFETY: as above.
        unsafe {
            (self.egl.functions.eglDestroyContext)(self.egl.display, self.context);
            (self.egl.functions.eglReleaseThread)();
        }
    }
}
