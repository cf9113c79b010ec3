//! Inlines into the kernels every function that needs to know about the launch.
//!
//! Primitives become kernel parameters, which only the kernel itself can see. Other functions are left to LLVM's
//! own judgement.

use super::{PRIMITIVE, primitive};
use crate::compiler::llvm::{Function, Machine, Module, Place, Value};
use std::collections::HashSet;

/// Clang puts a kernel's body in a function of this name, so that other kernels can call it.
const KERNEL_BODY: &str = "__clang_ocl_kern_imp_";

/// `also` are further functions that must end up inside kernels.
pub fn into_kernels<'c>(module: &Module<'c>, machine: &Machine, also: Vec<Function<'c>>) -> Result<(), String> {
    let named = |function: &Function<'_>| [PRIMITIVE, KERNEL_BODY].iter().any(|p| function.name().starts_with(p));
    let mut pending: Vec<_> = module.functions().filter(named).chain(also).collect();
    let mut seen = HashSet::new();
    while let Some(function) = pending.pop() {
        if function.is_kernel() || !seen.insert(function) {
            continue;
        }
        if !function.is_declaration() {
            ["noinline", "optnone"].iter().for_each(|name| function.remove_attribute(Place::Function, name));
            function.add_attribute(Place::Function, module.context.attribute("alwaysinline", 0));
        }
        for call in function.users().filter(|user| user.callee() == Some(function)) {
            call.remove_call_attribute(Place::Function, "noinline");
            pending.extend(call.function());
        }
    }
    machine.run(module, "function(sroa),always-inline,globaldce,function(sroa,early-cse,simplifycfg)")?;

    let needs_launch = |instruction: Value<'_>| primitive(instruction).is_some();
    match module.functions().find(|function| !function.is_kernel() && function.instructions().any(needs_launch)) {
        Some(function) => Err(format!("error: '{}' is recursive, which OpenCL C does not allow\n", function.name())),
        None => Ok(()),
    }
}
