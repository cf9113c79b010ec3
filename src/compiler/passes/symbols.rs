//! What a finished program exports and imports.

use super::PRIMITIVE;
use crate::compiler::builtins::source_name;
use crate::compiler::llvm::{Linkage, Machine, Module};

/// Makes all but the kernels internal, and drops what they do not reach.
pub fn keep_only_kernels(module: &Module<'_>, machine: &Machine) -> Result<(), String> {
    for function in module.functions().filter(|function| !function.is_declaration()) {
        function.set_linkage(if function.is_kernel() {
            Linkage::LLVMExternalLinkage
        } else {
            Linkage::LLVMInternalLinkage
        });
    }
    for variable in module.variables().filter(|v| !v.is_declaration() && !v.name().starts_with("llvm.")) {
        variable.set_linkage(Linkage::LLVMInternalLinkage);
    }
    machine.run(module, "globaldce")
}

pub fn check_defined(module: &Module<'_>) -> Result<(), String> {
    let functions = module.functions().filter(|function| !function.is_intrinsic()).map(|function| *function);
    let missing = functions.chain(module.variables()).filter(|symbol| symbol.is_declaration()).map(|s| s.name());
    let log: String = missing
        .filter(|symbol| !symbol.starts_with(PRIMITIVE))
        .map(|symbol| match source_name(&symbol) {
            name if name == symbol => format!("error: '{name}' is used but never defined\n"),
            name => format!("error: '{name}' ({symbol}) is not defined, nor built in on this device\n"),
        })
        .collect();
    if log.is_empty() { Ok(()) } else { Err(log) }
}
