//! What EGL and GLX both give us.

use super::worker::Worker;
use libloading::os::unix::{Library, RTLD_LAZY};
use std::ffi::{CStr, CString};
use std::sync::Arc;

/// One of the application's displays.
pub trait System: Send + Sync {
    /// `EGL` or `GLX`.
    fn name(&self) -> &'static str;

    /// The address of a function of GL or of an extension; 0 if there is none.
    fn function(&self, name: &CStr) -> usize;

    /// That of the calling thread, or 0.
    fn current_context(&self) -> usize;

    /// Makes a context for the calling thread, which shares the objects of `theirs`.
    fn sibling_of(self: Arc<Self>, theirs: usize) -> Result<Box<dyn Sibling>, String>;

    /// Sees to it that the worker stops before the display is closed, if it has to.
    fn stop_with_display(&self, _worker: &Arc<Worker>) {}
}

/// Our context. It is destroyed on drop.
pub trait Sibling {
    /// The display and the context.
    fn handles(&self) -> [usize; 2];

    /// Makes it current. That fails once the application has terminated the display.
    fn enter(&self) -> bool;

    fn leave(&self);
}

impl dyn System + '_ {
    /// # Safety
    /// `F` is the function's type.
    pub unsafe fn typed<F: Copy>(&self, name: &str) -> Result<F, String> {
        match CString::new(name).map_or(0, |name| self.function(&name)) {
            0 => Err(format!("there is no {name}")),
            // SAFETY: the caller vouches for the type.
            address => Ok(unsafe { std::mem::transmute_copy(&address) }),
        }
    }
}

/// One of these libraries. We never load it: an application that has a context has it already.
pub fn loaded(names: &[&str]) -> Result<Library, String> {
    // SAFETY: no initialiser runs for a library that is loaded.
    let found = names.iter().find_map(|&name| unsafe { Library::open(Some(name), RTLD_LAZY | libc::RTLD_NOLOAD) }.ok());
    found.ok_or_else(|| format!("the process has not loaded {}", names[0]))
}

/// Declares a table of a library's functions, which `get` finds once.
macro_rules! library {
    ($table:ident in $files:tt { $($name:ident($($parameter:ty),*) -> $result:ty;)* }) => {
        #[allow(non_snake_case, reason = "the names are the library's")]
        struct $table {
            $($name: unsafe extern "C" fn($($parameter),*) -> $result,)*
        }

        impl $table {
            fn get() -> Result<&'static Self, String> {
                static TABLE: std::sync::OnceLock<$table> = std::sync::OnceLock::new();
                if let Some(table) = TABLE.get() {
                    return Ok(table);
                }
                let library = super::system::loaded(&$files)?;
                // SAFETY: each symbol has the signature of its field, as the library's header declares it.
                let table = unsafe { Self { $($name: *library.get(stringify!($name)).map_err(|error| error.to_string())?,)* } };
                std::mem::forget(library);
                Ok(TABLE.get_or_init(|| table))
            }
        }
    };
}
pub(super) use library;
