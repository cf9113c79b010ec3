//! Keeps LLVM's fatal errors from ending the application.
//!
//! LLVM exits the process when its fatal-error handler returns, and cannot be unwound through. So each job gets a
//! thread of its own, and the handler reports the error and parks that thread for good. Its memory is lost;
//! later jobs are unaffected.

use llvm_sys::target::*;
use std::cell::RefCell;
use std::ffi::{CStr, c_char};
use std::sync::{Once, mpsc};
use std::thread;

/// Clang and LLVM recurse over the program; untouched pages cost nothing.
const STACK_BYTES: usize = 256 << 20;

type Report = Box<dyn FnOnce(String)>;

thread_local! {
    static REPORT: RefCell<Option<Report>> = const { RefCell::new(None) };
}

extern "C" fn on_fatal_error(reason: *const c_char) {
    if let Some(report) = REPORT.take() {
        report(format!("error: {}\n", llvm!(CStr::from_ptr(reason)).to_string_lossy()));
    }
    loop {
        thread::park();
    }
}

fn initialise() {
    llvm!({
        llvm_sys::error_handling::LLVMInstallFatalErrorHandler(Some(on_fatal_error));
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
pub fn isolated<T: Send + 'static>(job: impl FnOnce() -> Result<T, String> + Send + 'static) -> Result<T, String> {
    static READY: Once = Once::new();
    let _in_use = crate::process::THREADS.begin_use();
    READY.call_once(initialise);

    let (result, outcome) = mpsc::channel();
    let body = move || {
        let fatal = result.clone();
        REPORT.set(Some(Box::new(move |log| drop(fatal.send(Err(log))))));
        drop(result.send(job()));
    };
    let thread = thread::Builder::new().name("ferricl-compile".into()).stack_size(STACK_BYTES).spawn(body);
    thread.map_err(|error| format!("error: cannot start the compiler's thread: {error}\n"))?;
    outcome.recv().unwrap_or_else(|_| Err("error: internal compiler error; FERRICL_LOG=error shows where\n".into()))
}
