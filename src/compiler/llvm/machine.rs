//! A target machine: the optimiser and the code generator for one processor.

use super::budgets::allows;
use super::shim::{Sink, ferricl_assemble, ferricl_emit, ferricl_optimise, logged};
use super::{Module, c_string, take_message};
use llvm_sys::prelude::LLVMValueRef;
use llvm_sys::target::{LLVMDisposeTargetData, LLVMSetModuleDataLayout};
use llvm_sys::target_machine::*;
use std::ptr::null_mut;

pub struct Machine(LLVMTargetMachineRef);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Output {
    Object,
    Assembly,
}

/// LLVM's name for this machine's processor, and its feature string.
pub fn host_processor() -> (String, String) {
    (take_message(llvm!(LLVMGetHostCPUName())), take_message(llvm!(LLVMGetHostCPUFeatures())))
}

impl Machine {
    pub fn new(triple: &str, processor: &str, features: &str) -> Result<Self, String> {
        let [triple, processor, features] = [triple, processor, features].map(c_string);
        let (mut target, mut message) = (null_mut(), null_mut());
        if llvm!(LLVMGetTargetFromTriple(triple.as_ptr(), &mut target, &mut message)) != 0 {
            return Err(take_message(message));
        }
        let machine = Self(llvm!(LLVMCreateTargetMachine(
            target,
            triple.as_ptr(),
            processor.as_ptr(),
            features.as_ptr(),
            LLVMCodeGenOptLevel::LLVMCodeGenLevelAggressive,
            LLVMRelocMode::LLVMRelocPIC,
            LLVMCodeModel::LLVMCodeModelDefault,
        )));
        // A listing for an AMD GPU then ends with each kernel's registers and occupancy.
        llvm!(LLVMSetTargetMachineAsmVerbosity(machine.0, triple.as_bytes().starts_with(b"amdgcn").into()));
        Ok(machine)
    }

    /// Gives `module` this machine's triple and data layout.
    pub fn adopt(&self, module: &mut Module<'_>) {
        let triple = c_string(take_message(llvm!(LLVMGetTargetMachineTriple(self.0))));
        llvm!({
            llvm_sys::core::LLVMSetTarget(module.raw_mut(), triple.as_ptr());
            let layout = LLVMCreateTargetDataLayout(self.0);
            LLVMSetModuleDataLayout(module.raw_mut(), layout);
            LLVMDisposeTargetData(layout);
        });
    }

    /// Runs a pipeline written as for `opt -passes`.
    pub fn run(&self, module: &mut Module<'_>, pipeline: &str) -> Result<(), String> {
        self.run_within(module, None, pipeline)
    }

    /// Runs a pipeline of function passes on the function `name` alone.
    pub fn run_on(&self, module: &mut Module<'_>, name: &str, pipeline: &str) -> Result<(), String> {
        let function = module.edit(|module| module.kernel(name).map(|function| function.definition()))?;
        self.run_within(module, Some(function), pipeline)
    }

    fn run_within(&self, module: &mut Module<'_>, only: Option<LLVMValueRef>, pipeline: &str) -> Result<(), String> {
        let (raw, only) = (module.raw_mut(), only.unwrap_or(null_mut()));
        match logged(|log| llvm!(ferricl_optimise(self.0, raw, only, pipeline.as_bytes().into(), allows, log))) {
            (true, _) => module.session.check(),
            (false, complaint) => Err(complaint),
        }
    }

    /// Returns the object file and the warnings.
    pub fn assemble(&self, source: &[u8]) -> Result<(Vec<u8>, String), String> {
        let mut object = Vec::new();
        let mut collect = |bytes: &[u8]| object.extend(bytes);
        let (succeeded, log) =
            logged(|log| llvm!(ferricl_assemble(self.0, source.into(), Sink::new(&mut collect), log)));
        if succeeded { Ok((object, log)) } else { Err(log) }
    }

    /// For code that interleaves independent chains on purpose. LLVM's scheduler would put them back in a row, to
    /// save registers.
    pub fn emit_in_order(&self, module: &mut Module<'_>, output: Output) -> Result<Vec<u8>, String> {
        self.emitted(module, output, true)
    }

    pub fn emit(&self, module: &mut Module<'_>, output: Output) -> Result<Vec<u8>, String> {
        self.emitted(module, output, false)
    }

    fn emitted(&self, module: &mut Module<'_>, output: Output, in_order: bool) -> Result<Vec<u8>, String> {
        let (mut code, as_text) = (Vec::new(), matches!(output, Output::Assembly));
        let mut collect = |bytes: &[u8]| code.extend(bytes);
        let raw = module.raw_mut();
        if !llvm!(ferricl_emit(self.0, raw, as_text, in_order, allows, Sink::new(&mut collect))) {
            return Err("error: the code generator could not be set up\n".into());
        }
        module.session.check().map(|()| code)
    }
}

impl Drop for Machine {
    fn drop(&mut self) {
        llvm!(LLVMDisposeTargetMachine(self.0));
    }
}
