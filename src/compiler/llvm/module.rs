//! Contexts and modules.

use super::shim::{self, File, Sink, logged};
use super::{Function, Machine, Type, Value, c_string, take_buffer, take_message, walk};
use llvm_sys::LLVMDiagnosticSeverity;
use llvm_sys::analysis::{LLVMVerifierFailureAction, LLVMVerifyModule};
use llvm_sys::bit_reader::{LLVMGetBitcodeModuleInContext2, LLVMParseBitcodeInContext2};
use llvm_sys::core::*;
use llvm_sys::prelude::*;
use llvm_sys::target::{LLVMABIAlignmentOfType, LLVMABISizeOfType, LLVMGetModuleDataLayout};
use std::cell::RefCell;
use std::ffi::c_void;
use std::mem::ManuallyDrop;
use std::ptr::null_mut;

/// Owns all IR of one job, and collects the errors that LLVM reports about it.
pub struct Context {
    pub(super) raw: LLVMContextRef,
    errors: Box<RefCell<String>>,
}

/// Without a handler LLVM prints warnings, and exits on an error.
extern "C" fn on_diagnostic(info: LLVMDiagnosticInfoRef, errors: *mut c_void) {
    if llvm!(LLVMGetDiagInfoSeverity(info)) == LLVMDiagnosticSeverity::LLVMDSError {
        let text = take_message(llvm!(LLVMGetDiagInfoDescription(info)));
        // SAFETY: the context that calls us owns the boxed string.
        let errors = unsafe { &*errors.cast::<RefCell<String>>() };
        errors.borrow_mut().push_str(&format!("error: {}\n", text.trim_end()));
    }
}

impl Default for Context {
    fn default() -> Self {
        let context = Self { raw: llvm!(LLVMContextCreate()), errors: Box::default() };
        let errors = std::ptr::from_ref(&*context.errors).cast_mut().cast();
        llvm!(LLVMContextSetDiagnosticHandler(context.raw, Some(on_diagnostic), errors));
        context
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        llvm!(LLVMContextDispose(self.raw));
    }
}

impl Context {
    /// Fails with the errors reported since the last check.
    pub(super) fn check(&self) -> Result<(), String> {
        Some(self.errors.take()).filter(|errors| !errors.is_empty()).map_or(Ok(()), Err)
    }

    fn own(&self, raw: LLVMModuleRef) -> Result<Module<'_>, String> {
        if raw.is_null() { Err(self.errors.take()) } else { Ok(Module { raw, context: self }) }
    }

    /// Runs `clang -cc1` with `files` laid over the disk, telling `probed` each disk path that it looks at.
    /// Returns the module, unless there were errors, and the log.
    pub fn compile(
        &self,
        arguments: &[Vec<u8>],
        files: &[(&[u8], &[u8])],
        mut probed: impl FnMut(&[u8]),
    ) -> (Option<Module<'_>>, String) {
        let arguments: Vec<_> = arguments.iter().map(c_string).collect();
        let argv: Vec<_> = arguments.iter().map(|argument| argument.as_ptr()).collect();
        let files: Vec<_> = files.iter().map(|&(name, text)| File(name.into(), text.into())).collect();
        let probed = Sink::new(&mut probed);
        let (raw, log) = logged(|log| {
            llvm!(shim::ferricl_compile(self.raw, argv.as_ptr(), argv.len(), files.as_ptr(), files.len(), log, probed))
        });
        (self.own(raw).ok(), log)
    }

    /// A module of the function `name` and what it refers to. No other function's body is read.
    pub fn extract(&self, bitcode: &[u8], name: &str, machine: &Machine) -> Result<Module<'_>, String> {
        let module = self.own(llvm!(LLVMModuleCreateWithNameInContext(c"".as_ptr(), self.raw)))?;
        machine.adopt(&module);
        module.add_function(name, self.void(), &[]);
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
    pub(super) raw: LLVMModuleRef,
    pub context: &'c Context,
}

impl Drop for Module<'_> {
    fn drop(&mut self) {
        llvm!(LLVMDisposeModule(self.raw));
    }
}

impl<'c> Module<'c> {
    pub fn bitcode(&self) -> Vec<u8> {
        take_buffer(llvm!(llvm_sys::bit_writer::LLVMWriteBitcodeToMemoryBuffer(self.raw)))
    }

    pub fn duplicate(&self) -> Self {
        Self { raw: llvm!(LLVMCloneModule(self.raw)), context: self.context }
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

    pub fn link(&self, other: Self) -> Result<(), String> {
        llvm!(llvm_sys::linker::LLVMLinkModules2(self.raw, ManuallyDrop::new(other).raw));
        self.context.check()
    }

    /// Takes from `library` the definitions that this module lacks, reading no other function's body.
    pub fn link_needed(&self, library: &[u8]) -> Result<(), String> {
        let mut raw = null_mut();
        llvm!(LLVMGetBitcodeModuleInContext2(self.context.raw, view(library), &mut raw));
        let library = ManuallyDrop::new(self.context.own(raw)?);
        llvm!(shim::ferricl_link_needed(self.raw, library.raw));
        self.context.check()
    }

    /// Moves every pointer and variable of one address space into another. All handles dangle afterwards.
    pub fn merge_address_space(&self, from: u32, to: u32) {
        llvm!(shim::ferricl_merge_address_space(self.raw, from, to));
    }

    pub fn functions(&self) -> impl Iterator<Item = Function<'c>> + use<'c> {
        walk(llvm!(LLVMGetFirstFunction(self.raw)), |f| llvm!(LLVMGetNextFunction(f))).map(|f| Function(Value::new(f)))
    }

    pub fn variables(&self) -> impl Iterator<Item = Value<'c>> + use<'c> {
        walk(llvm!(LLVMGetFirstGlobal(self.raw)), |v| llvm!(LLVMGetNextGlobal(v))).map(Value::new)
    }

    /// Each other name for a function or a variable. Its operand is what it stands for.
    pub fn aliases(&self) -> impl Iterator<Item = Value<'c>> + use<'c> {
        walk(llvm!(LLVMGetFirstGlobalAlias(self.raw)), |a| llvm!(LLVMGetNextGlobalAlias(a))).map(Value::new)
    }

    /// Removes an attribute from the parameters and results of all but kernels and intrinsics, in calls too.
    pub fn remove_value_attribute(&self, name: &str) {
        llvm!(shim::ferricl_remove_value_attribute(self.raw, super::function::kind_of(name)));
    }

    /// Functions and variables alike.
    pub fn symbols(&self) -> impl Iterator<Item = Value<'c>> + use<'c> {
        self.functions().map(|function| *function).chain(self.variables())
    }

    pub fn function(&self, name: &str) -> Option<Function<'c>> {
        Value::maybe(llvm!(LLVMGetNamedFunctionWithLength(self.raw, name.as_ptr().cast(), name.len()))).map(Function)
    }

    pub fn variable(&self, name: &str) -> Option<Value<'c>> {
        Value::maybe(llvm!(LLVMGetNamedGlobalWithLength(self.raw, name.as_ptr().cast(), name.len())))
    }

    /// The calls of the function `name`, anywhere in the module.
    pub fn calls_of(&self, name: &str) -> Vec<Value<'c>> {
        let Some(function) = self.function(name) else { return Vec::new() };
        function.users().filter(|user| user.callee() == Some(function)).collect()
    }

    pub fn add_function(&self, name: &str, result: Type<'c>, parameters: &[Type<'c>]) -> Function<'c> {
        let signature = Type::function(result, parameters);
        Function(Value::new(llvm!(LLVMAddFunction(self.raw, c_string(name).as_ptr(), signature.raw))))
    }

    /// The function `name`, declared first if need be.
    pub fn declare(&self, name: &str, result: Type<'c>, parameters: &[Type<'c>]) -> Function<'c> {
        self.function(name).unwrap_or_else(|| self.add_function(name, result, parameters))
    }

    pub fn declare_variable(&self, name: &str, contents: Type<'c>, address_space: u32) -> Value<'c> {
        let add = || llvm!(LLVMAddGlobalInAddressSpace(self.raw, contents.raw, c_string(name).as_ptr(), address_space));
        self.variable(name).unwrap_or_else(|| Value::new(add()))
    }

    /// A variable of this module's own, defined first if need be.
    pub fn define_variable(&self, name: &str, value: Value<'c>, address_space: u32) -> Value<'c> {
        let variable = self.declare_variable(name, value.ty(), address_space);
        variable.set_initial_value(value);
        variable.set_linkage(super::Linkage::LLVMInternalLinkage);
        variable
    }

    /// The same, read-only.
    pub fn constant(&self, name: &str, value: Value<'c>, address_space: u32) -> Value<'c> {
        let variable = self.define_variable(name, value, address_space);
        variable.set_read_only(true);
        variable
    }

    /// Bytes from one array element of this type to the next.
    pub fn size_of(&self, of: Type<'c>) -> u64 {
        llvm!(LLVMABISizeOfType(LLVMGetModuleDataLayout(self.raw), of.raw))
    }

    pub fn alignment_of(&self, of: Type<'c>) -> u32 {
        llvm!(LLVMABIAlignmentOfType(LLVMGetModuleDataLayout(self.raw), of.raw))
    }
}
