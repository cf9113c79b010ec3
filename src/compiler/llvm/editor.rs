//! The contents of a module, while it is [being edited](super::Module::edit).

use super::{Function, Type, Value, c_string, shim, walk};
use llvm_sys::core::*;
use llvm_sys::prelude::*;
use llvm_sys::target::{LLVMABIAlignmentOfType, LLVMABISizeOfType, LLVMGetModuleDataLayout, LLVMOffsetOfElement};

/// Makes types, constants and attributes.
pub struct Context {
    pub(super) raw: LLVMContextRef,
}

pub struct Editor<'c> {
    pub(super) raw: LLVMModuleRef,
    pub context: &'c Context,
}

impl<'c> Editor<'c> {
    pub fn functions(&self) -> impl Iterator<Item = Function<'c>> + use<'c> {
        walk(llvm!(LLVMGetFirstFunction(self.raw)), |f| llvm!(LLVMGetNextFunction(f))).map(|f| Function(Value::new(f)))
    }

    /// Of all functions.
    pub fn instructions(&self) -> impl Iterator<Item = Value<'c>> + use<'c> {
        self.functions().flat_map(Function::instructions)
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

    /// A function that has to be there.
    pub fn kernel(&self, name: &str) -> Result<Function<'c>, String> {
        self.function(name).ok_or_else(|| format!("error: internal compiler error: '{name}' was lost\n"))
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

    /// The first field of any type lies at 0.
    pub fn offset_of_field(&self, of: Type<'c>, index: usize) -> u64 {
        match of.element() {
            _ if index == 0 => 0,
            Some(element) => index as u64 * self.size_of(element),
            None => {
                assert!(index < of.fields().len(), "the type has no such field");
                llvm!(LLVMOffsetOfElement(LLVMGetModuleDataLayout(self.raw), of.raw, index as u32))
            }
        }
    }
}
