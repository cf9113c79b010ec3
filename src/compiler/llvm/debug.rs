//! Debug information.

use super::{Builder, Context, Editor, Function, Module, Value, copy_text, shim};
use llvm_sys::core::{LLVMGetNamedMetadataNumOperands, LLVMIsAAllocaInst};
use llvm_sys::debuginfo::*;
use llvm_sys::prelude::LLVMMetadataRef;
use std::marker::PhantomData;

/// A place in the source, with the calls that were inlined on the way to it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Location<'c>(LLVMMetadataRef, PhantomData<&'c Context>);

/// A source file, as debug information describes it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct File<'c>(LLVMMetadataRef, PhantomData<&'c Context>);

impl<'c> Location<'c> {
    fn maybe(raw: LLVMMetadataRef) -> Option<Self> {
        (!raw.is_null()).then_some(Self(raw, PhantomData))
    }

    /// From 1; 0 if it is not known.
    pub fn line(self) -> u32 {
        llvm!(LLVMDILocationGetLine(self.0))
    }

    pub fn column(self) -> u32 {
        llvm!(LLVMDILocationGetColumn(self.0))
    }

    pub fn caller(self) -> Option<Self> {
        Self::maybe(llvm!(LLVMDILocationGetInlinedAt(self.0)))
    }

    pub fn function(self) -> String {
        shim::logged(|name| llvm!(shim::ferricl_function_at(self.0, name))).1
    }

    pub fn file(self) -> Option<File<'c>> {
        let raw = llvm!(LLVMDIScopeGetFile(LLVMDILocationGetScope(self.0)));
        (!raw.is_null()).then_some(File(raw, PhantomData))
    }
}

impl File<'_> {
    pub fn name(self) -> String {
        let mut length = 0;
        copy_text(llvm!(LLVMDIFileGetFilename(self.0, &mut length)), length as usize)
    }

    /// Empty unless it was embedded.
    pub fn source(self) -> String {
        let mut length = 0;
        copy_text(llvm!(LLVMDIFileGetSource(self.0, &mut length)), length as usize)
    }
}

impl<'c> Value<'c> {
    /// Of an instruction.
    pub fn location(self) -> Option<Location<'c>> {
        Location::maybe(llvm!(LLVMInstructionGetDebugLoc(self.instruction())))
    }

    /// What debug information calls a variable of the module or an `alloca`.
    pub fn described_name(self) -> Option<String> {
        Some(shim::logged(|name| llvm!(shim::ferricl_variable_name(self.raw, name))).1).filter(|name| !name.is_empty())
    }

    /// Shows an `alloca` of three words to debuggers, if its function has debug information.
    pub fn describe_as_triple(self, name: &str) {
        llvm!(shim::ferricl_declare_triple(self.cast(LLVMIsAAllocaInst), name.as_bytes().into()));
    }
}

impl<'c> Builder<'c> {
    /// Lets debuggers find an `alloca` at `address`, where it is about to move. They can follow only the stack.
    pub fn describe_move(&self, variable: Value<'c>, address: Value<'c>) {
        let pointer = self.alloca(address.ty());
        self.store(address, pointer).set_volatile(true);
        llvm!(shim::ferricl_describe_through(variable.cast(LLVMIsAAllocaInst), pointer.raw));
    }
}

impl Function<'_> {
    /// Shows this function to debuggers in the place of a kernel that only calls it.
    pub fn describe_as(self, kernel: Self) {
        llvm!(shim::ferricl_describe_as_kernel(self.raw, kernel.raw));
    }
}

impl Editor<'_> {
    pub fn has_debug_info(&self) -> bool {
        llvm!(LLVMGetNamedMetadataNumOperands(self.raw, c"llvm.dbg.cu".as_ptr())) > 0
    }
}

impl Module<'_> {
    pub fn strip_debug_info(&mut self) {
        llvm!(LLVMStripModuleDebugInfo(self.raw_mut()));
    }

    /// Describes each function that has no description but holds locations, as if they had been inlined into it.
    pub fn adopt_locations(&mut self) {
        llvm!(shim::ferricl_adopt_locations(self.raw_mut()));
    }
}
