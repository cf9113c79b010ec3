//! The passes that lower a program to the launch ABI. `lower.rs` gives their order.

pub mod aliasing;
pub mod alignment;
mod arguments;
pub mod attributes;
pub mod calls;
pub mod checks;
pub mod collectives;
pub mod constructors;
pub mod counters;
pub mod cpu;
pub mod division;
pub mod gpu;
mod graph;
mod inline;
pub mod math_intrinsics;
pub mod precision;
pub mod printf;
pub mod processor;
mod signature;
pub mod symbols;
pub mod unset;
pub mod unspecified;

use super::llvm::{Function, Module, Value};

/// Starts the name of each function that the built-in library leaves for a pass to replace.
const PRIMITIVE: &str = "__ferricl_";

/// Clang puts a kernel's body in a function of this name, so that other kernels can call it.
const KERNEL_BODY: &str = "__clang_ocl_kern_imp_";

/// The metadata that names each parameter of a lowered kernel by its [`role`](super::bare::role).
const ROLES: &str = "kernel_arg_name";

/// The name of the primitive that `instruction` calls, less the prefix.
fn primitive(instruction: Value<'_>) -> Option<String> {
    let callee = instruction.callee().filter(|callee| callee.is_declaration())?;
    callee.name().strip_prefix(PRIMITIVE).map(str::to_owned)
}

/// Finds a function again after a pipeline has run.
fn find<'c>(module: &Module<'c>, name: &str) -> Result<Function<'c>, String> {
    module.function(name).ok_or_else(|| format!("error: internal compiler error: '{name}' was lost\n"))
}

fn all_instructions<'c>(module: &Module<'c>) -> impl Iterator<Item = Value<'c>> + use<'c> {
    module.functions().flat_map(Function::instructions)
}

/// For a loop that deletes instructions after the one that it is at. A lazy filter would go on to read those.
fn found_first<'c>(all: impl Iterator<Item = Value<'c>>, is_wanted: impl Fn(&Value<'c>) -> bool) -> Vec<Value<'c>> {
    all.filter(is_wanted).collect()
}

/// The built-in library brackets barriers and fences with these, so that the optimiser sees them order all memory.
/// They have no machine code.
fn remove_compiler_fences(module: &Module<'_>) {
    all_instructions(module).filter(|instruction| instruction.is_compiler_fence()).for_each(Value::erase);
}
