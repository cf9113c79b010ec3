//! Puts a program's variables in an object file of their own, since all variants have to see the same ones.

use crate::compiler::llvm::{Editor, Linkage, Value};
use crate::compiler::passes::host_variables::is_exposed;
use crate::compiler::target::space;

fn defined<'c>(module: &Editor<'c>) -> impl Iterator<Item = Value<'c>> {
    let is_local = |variable: &Value<'_>| variable.ty().address_space() == Some(space::LOCAL);
    module
        .variables()
        .filter(move |variable| !variable.is_llvm_list() && !variable.is_declaration() && !is_local(variable))
}

/// Leaves them external, under names that no kernel can have. If none can change, each variant keeps its own copies.
pub fn export(module: &Editor<'_>) {
    if defined(module).any(|variable| !variable.is_read_only()) {
        for (number, variable) in defined(module).filter(|&variable| !is_exposed(variable)).enumerate() {
            variable.set_name(&format!("variable.{number}"));
            variable.set_linkage(Linkage::LLVMExternalLinkage);
        }
    }
}

/// Leaves of the halfway module only what goes into that object file.
pub fn drop_functions(module: &Editor<'_>) {
    let functions = module.functions().filter(|function| !function.is_declaration());
    functions.for_each(|function| function.set_linkage(Linkage::LLVMInternalLinkage));
}

/// Makes a variant refer to the variables that were exported.
pub fn import(module: &Editor<'_>) {
    defined(module).filter(|variable| !variable.is_internal()).for_each(Value::define_elsewhere);
}
