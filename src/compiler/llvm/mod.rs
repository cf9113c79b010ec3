//! The only module that calls LLVM.
//!
//! A [`Session`] owns all IR of one job. A [`Module`] is opaque, and whatever can free IR (LLVM's passes, the linker,
//! the code generator) needs it mutably. Its contents are seen only within [`Module::edit`], through copyable handles
//! that cannot leave that call. Erasing there only unlinks, and the memory is freed when the edit ends. So no handle
//! ever dangles.
//!
//! Asking one kind of value a question that is meant for another panics. The types of operands are left to LLVM's
//! verifier. Everything that can reach a fatal error runs under [`isolated`].

/// Calls into LLVM or the shim.
macro_rules! llvm {
    ($call:expr) => {
        // SAFETY: handles are live for as long as they can be named, as this module's documentation explains, and each
        // is checked to be of the kind that the call takes. Pointers come from references that outlast the call.
        unsafe { $call }
    };
}

mod analyses;
mod budgets;
mod builder;
mod clang;
mod constant;
mod debug;
mod editor;
mod function;
mod instruction;
mod isolate;
mod jit;
mod linker;
mod machine;
mod module;
mod shim;
mod types;
mod value;
mod vectors;

pub use analyses::NaturalLoop;
pub use builder::Builder;
pub use clang::Clang;
pub use debug::{File, Location};
pub use editor::{Context, Editor};
pub use function::{Attribute, Block, Function, Place};
pub use instruction::FastMath;
pub use isolate::{isolated, make_room, out_of_memory};
pub use jit::Image;
pub use linker::link_shared_object;
pub use llvm_sys::{
    LLVMAtomicRMWBinOp as Update, LLVMIntPredicate as Compare, LLVMLinkage as Linkage, LLVMOpcode as Opcode,
};
pub use machine::{Machine, Output, host_processor};
pub use module::{Module, Session};
pub use types::{Class, Type};
pub use value::Value;

use std::ffi::{CStr, CString, c_char};

/// Text for LLVM, cut at the first NUL as C would.
fn c_string(text: impl AsRef<[u8]>) -> CString {
    let bytes = text.as_ref().split(|&byte| byte == 0).next().unwrap_or_default();
    CString::new(bytes).unwrap_or_default()
}

/// Takes over a string that LLVM allocated.
fn take_message(message: *mut c_char) -> String {
    if message.is_null() {
        return String::new();
    }
    let text = llvm!(CStr::from_ptr(message)).to_string_lossy().into_owned();
    llvm!(llvm_sys::core::LLVMDisposeMessage(message));
    text
}

/// Copies a counted string that LLVM owns.
fn copy_text(text: *const c_char, length: usize) -> String {
    if length == 0 {
        return String::new();
    }
    String::from_utf8_lossy(llvm!(std::slice::from_raw_parts(text.cast(), length))).into_owned()
}

/// Takes over a buffer that LLVM allocated.
fn take_buffer(buffer: llvm_sys::prelude::LLVMMemoryBufferRef) -> Vec<u8> {
    use llvm_sys::core::{LLVMDisposeMemoryBuffer, LLVMGetBufferSize, LLVMGetBufferStart};
    let bytes =
        llvm!(std::slice::from_raw_parts(LLVMGetBufferStart(buffer).cast(), LLVMGetBufferSize(buffer))).to_vec();
    llvm!(LLVMDisposeMemoryBuffer(buffer));
    bytes
}

/// Collects one of LLVM's linked lists, so that the caller may edit it while iterating.
fn walk<T>(first: *mut T, next: impl Fn(*mut T) -> *mut T) -> std::vec::IntoIter<*mut T> {
    let present = |item: *mut T| (!item.is_null()).then_some(item);
    std::iter::successors(present(first), |&item| present(next(item))).collect::<Vec<_>>().into_iter()
}
