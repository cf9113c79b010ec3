//! Keeps LLVM's fatal errors, and its lack of memory, from ending the application.
//!
//! LLVM exits the process in both cases, and cannot be unwound through. So the shim jumps back to the start of the job,
//! and frees all that the job had allocated in C++. The job's frames are dropped without their destructors, so whatever
//! large Rust value it needs, it should borrow. Each job has a thread of its own, which takes LLVM's thread-local state
//! with it.

use super::shim::{Ending, ferricl_make_room, ferricl_run_job, ferricl_watch_failures, logged};
use crate::heap::{self, Exhausted};
use crate::threads;
use llvm_sys::target::*;
use std::ffi::c_void;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Once;
use std::thread;

/// Clang and LLVM recurse over the program; untouched pages cost nothing.
const STACK_BYTES: usize = 256 << 20;

const INTERNAL_ERROR: &str = "error: internal compiler error; FERRICL_LOG=error shows where\n";

/// The build log for a lack of memory.
pub fn out_of_memory(exhausted: Exhausted) -> String {
    format!("error: {exhausted}\n")
}

/// For an allocator that has failed. Abandons the thread's job if that is safe, and otherwise returns whether another try
/// may succeed.
pub fn make_room(bytes: usize) -> bool {
    llvm!(ferricl_make_room(bytes))
}

pub(super) fn watch_failures() {
    static WATCH: Once = Once::new();
    WATCH.call_once(|| llvm!(ferricl_watch_failures(heap::spend_reserve)));
}

fn initialise() {
    watch_failures();
    llvm!({
        LLVMInitializeX86TargetInfo();
        LLVMInitializeX86Target();
        LLVMInitializeX86TargetMC();
        LLVMInitializeX86AsmPrinter();
        LLVMInitializeX86AsmParser();
        LLVMInitializeAMDGPUTargetInfo();
        LLVMInitializeAMDGPUTarget();
        LLVMInitializeAMDGPUTargetMC();
        LLVMInitializeAMDGPUAsmPrinter();
        LLVMInitializeAMDGPUAsmParser();
        LLVMInitializeNVPTXTargetInfo();
        LLVMInitializeNVPTXTarget();
        LLVMInitializeNVPTXTargetMC();
        LLVMInitializeNVPTXAsmPrinter();
    });
}

/// Runs `job` to its end, or returns a build log that says what stopped it.
pub fn isolated<T: Send>(job: impl FnOnce() -> Result<T, String> + Send) -> Result<T, String> {
    static READY: Once = Once::new();
    let _in_use = crate::process::THREADS.begin_use();
    READY.call_once(initialise);
    thread::scope(|scope| {
        let thread = threads::named("compile").stack_size(STACK_BYTES);
        let thread = threads::spawn_scoped(thread, scope, || abandonable(false, job)).map_err(|error| {
            format!("error: the compiler's thread cannot start: {error}\n{}", out_of_memory(Exhausted))
        })?;
        thread.join().unwrap_or_else(|_| Err(INTERNAL_ERROR.into()))
    })
}

/// Runs a job on this thread. One that `is_locked` works on shared state, for which the caller holds a lock.
pub(super) fn abandonable<T>(is_locked: bool, job: impl FnOnce() -> Result<T, String>) -> Result<T, String> {
    unsafe extern "C" fn call(body: *mut c_void) {
        // SAFETY: the pointer is the one that is given below.
        unsafe { (*body.cast::<&mut dyn FnMut()>())() }
    }
    let (mut job, mut result) = (Some(job), None);
    let mut body: &mut dyn FnMut() =
        &mut || result = job.take().and_then(|job| catch_unwind(AssertUnwindSafe(job)).ok());
    match logged(|reason| llvm!(ferricl_run_job(call, (&raw mut body).cast(), is_locked, reason))) {
        (Ending::Returned, _) => result.unwrap_or_else(|| Err(INTERNAL_ERROR.into())),
        (Ending::FatalError, reason) => Err(format!("error: {reason}\n")),
        (Ending::OutOfMemory, _) => Err(out_of_memory(Exhausted)),
    }
}
