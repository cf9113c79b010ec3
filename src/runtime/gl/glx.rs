//! GLX. Xlib may have been set up for one thread, so we call it only while one of the application's waits for us: to make
//! our context, which then stays current, and to destroy that.

use super::system::{Sibling, System, library};
use super::worker::Worker;
use parking_lot::Mutex;
use std::collections::BTreeMap;
use std::ffi::{CStr, c_char, c_int};
use std::sync::{Arc, Weak};

const SCREEN: c_int = 0x800C;
const FBCONFIG_ID: c_int = 0x8013;
const CONTEXT_MAJOR_VERSION: c_int = 0x2091;
const CONTEXT_MINOR_VERSION: c_int = 0x2092;

/// Contexts share objects only if they agree on resets and on errors, and there is no asking which the application's has.
const HABITS: [&[c_int]; 3] = [
    &[],
    // GLX_CONTEXT_RESET_NOTIFICATION_STRATEGY_ARB: GLX_LOSE_CONTEXT_ON_RESET_ARB.
    &[0x8256, 0x8252],
    // GLX_CONTEXT_OPENGL_NO_ERROR_ARB.
    &[0x31B3, 1],
];

/// Takes a display, and an error or an extension's codes.
type Hook = extern "C" fn(usize, usize) -> c_int;
type CreateContext = unsafe extern "C" fn(usize, usize, usize, c_int, *const c_int) -> usize;

library! {
    Functions in ["libGLX.so.0", "libGL.so.1"] {
        glXGetProcAddressARB(*const c_char) -> usize;
        glXGetCurrentContext() -> usize;
        glXQueryContext(usize, usize, c_int, *mut c_int) -> c_int;
        glXChooseFBConfig(usize, c_int, *const c_int, *mut c_int) -> *mut usize;
        glXMakeContextCurrent(usize, usize, usize, usize) -> c_int;
        glXDestroyContext(usize, usize) -> ();
    }
}

library! {
    Xlib in ["libX11.so.6"] {
        XSetErrorHandler(Option<Hook>) -> Option<Hook>;
        XSync(usize, c_int) -> c_int;
        XFree(*mut usize) -> c_int;
        XAddExtension(usize) -> *const c_int;
        XESetCloseDisplay(usize, c_int, Hook) -> usize;
    }
}

/// The workers of each display that tells us when it is closed.
static WORKERS: Mutex<BTreeMap<usize, Vec<Weak<Worker>>>> = Mutex::new(BTreeMap::new());

pub struct Glx {
    functions: &'static Functions,
    xlib: &'static Xlib,
    display: usize,
}

impl Glx {
    pub fn open(display: usize) -> Result<Self, String> {
        Ok(Self { functions: Functions::get()?, xlib: Xlib::get()?, display })
    }

    /// By default, Xlib ends the process at an error.
    fn ignoring_errors<T>(&self, work: impl FnOnce() -> T) -> T {
        extern "C" fn ignore(_: usize, _: usize) -> c_int {
            0
        }
        static HANDLER: Mutex<()> = Mutex::new(());
        let (_alone, xlib) = (HANDLER.lock(), self.xlib);
        // SAFETY: the display is open. The errors of the application's own requests arrive before its handler goes.
        unsafe {
            (xlib.XSync)(self.display, 0);
            let theirs = (xlib.XSetErrorHandler)(Some(ignore));
            let result = work();
            (xlib.XSync)(self.display, 0);
            (xlib.XSetErrorHandler)(theirs);
            result
        }
    }

    /// That of a context, or else any of its screen.
    fn configuration(&self, context: usize) -> Option<usize> {
        let (glx, mut screen, mut id) = (self.functions, 0, 0);
        // SAFETY: each output has room for one value, each list ends with 0, and the array is freed after it is read.
        unsafe {
            let choose = |wishes: &[c_int], screen| {
                let found = (glx.glXChooseFBConfig)(self.display, screen, wishes.as_ptr(), &mut 0);
                found.as_ref().copied().inspect(|_| _ = (self.xlib.XFree)(found))
            };
            if (glx.glXQueryContext)(self.display, context, SCREEN, &mut screen) != 0 {
                return None;
            }
            (glx.glXQueryContext)(self.display, context, FBCONFIG_ID, &mut id);
            choose(&[FBCONFIG_ID, id, 0], screen).or_else(|| choose(&[0], screen))
        }
    }

    fn create_current(&self, theirs: usize) -> Result<usize, String> {
        let (glx, version) = (self.functions, [CONTEXT_MAJOR_VERSION, 3, CONTEXT_MINOR_VERSION, 2]);
        let config = self.configuration(theirs).ok_or("it is no context of that display")?;
        // SAFETY: that is the function's type, and each list ends with 0.
        unsafe {
            let create: CreateContext = (self as &dyn System).typed("glXCreateContextAttribsARB")?;
            let create = |habit| create(self.display, config, theirs, 1, [&version[..], habit, &[0]].concat().as_ptr());
            let context = HABITS.into_iter().map(create).find(|&context| context != 0);
            let context = context.ok_or("no context of OpenGL 3.2 can share its objects")?;
            if (glx.glXMakeContextCurrent)(self.display, 0, 0, context) == 0 {
                (glx.glXDestroyContext)(self.display, context);
                return Err("a context cannot be current without a window".into());
            }
            Ok(context)
        }
    }
}

impl System for Glx {
    fn name(&self) -> &'static str {
        "GLX"
    }

    fn function(&self, name: &CStr) -> usize {
        // SAFETY: the name is a C string.
        unsafe { (self.functions.glXGetProcAddressARB)(name.as_ptr()) }
    }

    fn current_context(&self) -> usize {
        // SAFETY: the call takes nothing.
        unsafe { (self.functions.glXGetCurrentContext)() }
    }

    fn sibling_of(self: Arc<Self>, theirs: usize) -> Result<Box<dyn Sibling>, String> {
        let context = self.ignoring_errors(|| self.create_current(theirs))?;
        Ok(Box::new(Own { glx: self, context }))
    }

    /// Programs close their display before they release their OpenCL context, such as at the end of a C++ scope.
    fn stop_with_display(&self, worker: &Arc<Worker>) {
        extern "C" fn on_close(display: usize, _: usize) -> c_int {
            let workers = WORKERS.lock().remove(&display).unwrap_or_default();
            workers.iter().filter_map(Weak::upgrade).for_each(|worker| worker.stop());
            0
        }
        let mut all = WORKERS.lock();
        let workers = all.entry(self.display).or_insert_with(|| {
            // SAFETY: the display is open, and an extension's codes start with its number. The hook that is set last
            // runs first, so ours comes before GLX's own.
            unsafe {
                let codes = (self.xlib.XAddExtension)(self.display);
                codes.as_ref().map(|&number| (self.xlib.XESetCloseDisplay)(self.display, number, on_close));
            }
            Vec::new()
        });
        workers.retain(|worker| worker.strong_count() > 0);
        workers.push(Arc::downgrade(worker));
    }
}

struct Own {
    glx: Arc<Glx>,
    context: usize,
}

impl Sibling for Own {
    fn handles(&self) -> [usize; 2] {
        [self.glx.display, self.context]
    }

    fn enter(&self) -> bool {
        true
    }

    fn leave(&self) {}
}

impl Drop for Own {
    fn drop(&mut self) {
        let Glx { functions: glx, display, .. } = *self.glx;
        // SAFETY: the display is open until the worker has stopped.
        self.glx.ignoring_errors(|| unsafe {
            (glx.glXMakeContextCurrent)(display, 0, 0, 0);
            (glx.glXDestroyContext)(display, self.context);
        });
    }
}
