//! Host code loaded into the process.

use super::shim::{
    ferricl_jit_add, ferricl_jit_create, ferricl_jit_find, ferricl_jit_show_to_debuggers, ferricl_jit_unload, logged,
};
use std::ffi::c_void;
use std::ptr::NonNull;

/// Loaded object files, which see each other's symbols. They are unmapped on drop.
pub struct Image(NonNull<c_void>);

// SAFETY: an ORC session locks internally and is tied to no thread.
unsafe impl Send for Image {}
// SAFETY: every operation takes `&mut self`.
unsafe impl Sync for Image {}

impl Image {
    pub fn new() -> Result<Self, String> {
        super::isolate::watch_failures();
        let (image, log) = logged(|log| llvm!(ferricl_jit_create(log)));
        NonNull::new(image).map(Self).ok_or(log)
    }

    /// Has gdb learn of each object file with debug information that is added from now on.
    pub fn show_to_debuggers(&mut self) -> Result<(), String> {
        let (succeeded, log) = logged(|log| llvm!(ferricl_jit_show_to_debuggers(self.0.as_ptr(), log)));
        if succeeded { Ok(()) } else { Err(log) }
    }

    pub fn add(&mut self, object: &[u8]) -> Result<(), String> {
        let (succeeded, log) = logged(|log| llvm!(ferricl_jit_add(self.0.as_ptr(), object.into(), log)));
        if succeeded { Ok(()) } else { Err(log) }
    }

    pub fn find(&mut self, symbol: &str) -> Result<NonNull<c_void>, String> {
        let (address, log) = logged(|log| llvm!(ferricl_jit_find(self.0.as_ptr(), symbol.as_bytes().into(), log)));
        NonNull::new(address).ok_or(log)
    }
}

impl Drop for Image {
    fn drop(&mut self) {
        llvm!(ferricl_jit_unload(self.0.as_ptr()));
    }
}
