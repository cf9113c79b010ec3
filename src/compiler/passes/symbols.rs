//! What a finished program exports and imports.

use super::{KERNEL_BODY, PRIMITIVE, host_variables};
use crate::compiler::builtins::{OWN_SUFFIX, source_name};
use crate::compiler::llvm::{Editor, Linkage, Value};
use crate::compiler::pipeline::Job;

/// Makes all internal but the kernels and the variables that the host accesses, so that the rest can be dropped.
pub fn internalise(module: &Editor<'_>) {
    for alias in module.aliases() {
        alias.replace_uses(alias.operand(0));
        alias.set_linkage(Linkage::LLVMInternalLinkage);
    }
    for function in module.functions().filter(|function| !function.is_declaration()) {
        function.set_linkage(if function.is_kernel() {
            Linkage::LLVMExternalLinkage
        } else {
            Linkage::LLVMInternalLinkage
        });
    }
    for variable in
        module.variables().filter(|v| !v.is_declaration() && !v.is_llvm_list() && !host_variables::is_exposed(*v))
    {
        variable.set_linkage(Linkage::LLVMInternalLinkage);
    }
}

/// Renames what the program defines, so that a function of its own called `memcpy` or `fma` captures no call that the
/// code generator or the built-in library makes. Comes after [`internalise`], and before the built-ins are linked.
pub fn set_apart(module: &Editor<'_>) {
    for symbol in module.symbols().filter(|symbol| symbol.is_internal()) {
        symbol.set_name(&(symbol.name() + OWN_SUFFIX));
    }
}

/// What the programmer calls a function or a variable.
pub fn name_in_source(symbol: Value<'_>) -> String {
    let name = symbol.name();
    let name = name.split(OWN_SUFFIX).next().unwrap_or_default();
    // The SPIR-V reader adds an id to each name that is not exported.
    let name = name.split("$_").next().unwrap_or_default();
    source_name(name).trim_start_matches(KERNEL_BODY).to_owned()
}

pub fn check_defined(module: &Editor<'_>, _: &mut Job) -> Result<(), String> {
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
