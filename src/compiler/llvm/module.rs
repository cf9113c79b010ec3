//! Sessions, and modules as wholes.

use super::shim;
use super::{Context, Editor, Machine, take_buffer, take_message};
use llvm_sys::LLVMDiagnosticSeverity;
use llvm_sys::analysis::{LLVMVerifierFailureAction, LLVMVerifyModule};
use llvm_sys::bit_reader::{LLVMGetBitcodeModuleInContext2, LLVMParseBitcodeInContext2};
use llvm_sys::core::*;
use llvm_sys::prelude::*;
use std::cell::RefCell;
use std::ffi::c_void;
use std::mem::ManuallyDrop;
use std::ptr::null_mut;

/// Owns all IR of one job, and collects the errors that LLVM reports about it.
pub struct Session {
    pub(super) raw: LLVMContextRef,
    errors: Box<RefCell<String>>,
}

/// Without a handler LLVM prints warnings, and exits on an error.
extern "C" fn on_diagnostic(info: LLVMDiagnosticInfoRef, errors: *mut c_void) {
    if llvm!(LLVMGetDiagInfoSeverity(info)) == LLVMDiagnosticSeverity::LLVMDSError {
        let text = take_message(llvm!(LLVMGetDiagInfoDescription(info)));
        // SAFETY: the session that calls us owns the boxed string.
        let errors = unsafe { &*errors.cast::<RefCell<String>>() };
        errors.borrow_mut().push_str(&format!("error: {}\n", text.trim_end()));
    }
}

impl Default for Session {
    fn default() -> Self {
        let session = Self { raw: llvm!(LLVMContextCreate()), errors: Box::default() };
        let errors = std::ptr::from_ref(&*session.errors).cast_mut().cast();
        llvm!(LLVMContextSetDiagnosticHandler(session.raw, Some(on_diagnostic), errors));
        session
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        llvm!(LLVMContextDispose(self.raw));
    }
}

impl Session {
    /// Fails with the errors reported since the last check.
    pub(super) fn check(&self) -> Result<(), String> {
        Some(self.errors.take()).filter(|errors| !errors.is_empty()).map_or(Ok(()), Err)
    }

    pub(super) fn own(&self, raw: LLVMModuleRef) -> Result<Module<'_>, String> {
        if raw.is_null() { Err(self.errors.take()) } else { Ok(Module { raw, session: self }) }
    }

    /// A module of the function `name` and what it refers to. No other function's body is read.
    pub fn extract(&self, bitcode: &[u8], name: &str, machine: &Machine) -> Result<Module<'_>, String> {
        let mut module = self.own(llvm!(LLVMModuleCreateWithNameInContext(c"".as_ptr(), self.raw)))?;
        machine.adopt(&mut module);
        module.edit(|module| _ = module.add_function(name, module.context.void(), &[]));
        module.link_needed(bitcode)?;
        Ok(module)
    }

    /// Reads IR as text. The parser checks every type, which the functions that build instructions take on trust.
    pub fn parse_text(&self, text: &str) -> Result<Module<'_>, String> {
        let (mut raw, mut message) = (null_mut(), null_mut());
        let buffer = llvm!(LLVMCreateMemoryBufferWithMemoryRangeCopy(text.as_ptr().cast(), text.len(), c"".as_ptr()));
        llvm!(llvm_sys::ir_reader::LLVMParseIRInContext2(self.raw, buffer, &mut raw, &mut message));
        llvm!(LLVMDisposeMemoryBuffer(buffer));
        let message = take_message(message);
        self.own(raw).map_err(|errors| errors + &message)
    }

    pub fn parse(&self, bitcode: &[u8]) -> Result<Module<'_>, String> {
        let (buffer, mut raw) = (view(bitcode), null_mut());
        llvm!(LLVMParseBitcodeInContext2(self.raw, buffer, &mut raw));
        llvm!(LLVMDisposeMemoryBuffer(buffer));
        self.own(raw)
    }
}

fn view(bytes: &[u8]) -> LLVMMemoryBufferRef {
    llvm!(LLVMCreateMemoryBufferWithMemoryRange(bytes.as_ptr().cast(), bytes.len(), c"".as_ptr(), 0))
}

pub struct Module<'c> {
    raw: LLVMModuleRef,
    pub(super) session: &'c Session,
}

impl Drop for Module<'_> {
    fn drop(&mut self) {
        llvm!(LLVMDisposeModule(self.raw));
    }
}

impl<'c> Module<'c> {
    /// For whatever may free IR. Modules share constants, so no other may be open for editing either.
    pub(super) fn raw_mut(&mut self) -> LLVMModuleRef {
        assert!(!shim::ferricl_is_editing(), "a module is being edited");
        self.raw
    }

    /// Shows the module's contents. What `body` erases is freed when it returns.
    pub fn edit<T>(&mut self, body: impl for<'e> FnOnce(&Editor<'e>) -> T) -> T {
        struct Open;
        impl Drop for Open {
            fn drop(&mut self) {
                llvm!(shim::ferricl_end_edit());
            }
        }
        let (raw, context) = (self.raw_mut(), Context { raw: self.session.raw });
        llvm!(shim::ferricl_begin_edit(context.raw));
        let _open = Open;
        body(&Editor { raw, context: &context })
    }

    pub fn bitcode(&self) -> Vec<u8> {
        take_buffer(llvm!(llvm_sys::bit_writer::LLVMWriteBitcodeToMemoryBuffer(self.raw)))
    }

    pub fn duplicate(&self) -> Self {
        Self { raw: llvm!(LLVMCloneModule(self.raw)), session: self.session }
    }

    pub fn text(&self) -> String {
        take_message(llvm!(LLVMPrintModuleToString(self.raw)))
    }

    pub fn verify(&self) -> Result<(), String> {
        let mut message = null_mut();
        let broken = llvm!(LLVMVerifyModule(self.raw, LLVMVerifierFailureAction::LLVMReturnStatusAction, &mut message));
        let message = take_message(message);
        if broken == 0 { Ok(()) } else { Err(format!("error: invalid intermediate code: {message}")) }
    }

    pub fn link(&mut self, other: Self) -> Result<(), String> {
        assert!(std::ptr::eq(self.session, other.session), "the modules are of different sessions");
        llvm!(llvm_sys::linker::LLVMLinkModules2(self.raw_mut(), ManuallyDrop::new(other).raw));
        self.session.check()
    }

    /// Takes from `library` the definitions that this module lacks, reading no other function's body.
    pub fn link_needed(&mut self, library: &[u8]) -> Result<(), String> {
        let mut raw = null_mut();
        llvm!(LLVMGetBitcodeModuleInContext2(self.session.raw, view(library), &mut raw));
        let library = ManuallyDrop::new(self.session.own(raw)?);
        llvm!(shim::ferricl_link_needed(self.raw_mut(), library.raw));
        self.session.check()
    }

    /// Moves every pointer and variable of one address space into another.
    pub fn merge_address_space(&mut self, from: u32, to: u32) {
        llvm!(shim::ferricl_merge_address_space(self.raw_mut(), from, to));
    }

    /// Promotes the variables that are only loaded and stored whole, in each function of at least so many blocks.
    pub fn promote_variables(&mut self, least_blocks: usize) {
        llvm!(shim::ferricl_promote_variables(self.raw_mut(), least_blocks));
    }

    /// The same for the variables that hold a pointer, in every function.
    pub fn promote_pointers(&mut self) {
        llvm!(shim::ferricl_promote_pointers(self.raw_mut()));
    }

    /// Gives every loop a single entry.
    pub fn make_reducible(&mut self) {
        llvm!(shim::ferricl_make_reducible(self.raw_mut()));
    }
}
