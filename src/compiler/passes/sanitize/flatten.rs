//! Inlines into each kernel the program's own functions, and the built-ins that access memory for it. Then promotes the
//! variables that hold pointers.
//!
//! Needs the built-ins, and a program with no recursion. Leaves in each kernel's attributes how it synchronises, which
//! only the built-ins' names show alike on every target.

use crate::compiler::builtins::{is_built_in, source_name};
use crate::compiler::facts::call_tree;
use crate::compiler::llvm::{Editor, Function, Module, Opcode, Place, Value};
use crate::compiler::passes::inline;
use crate::compiler::pipeline::Job;
use rustc_hash::FxHashMap;

/// An attribute of a kernel that calls a fence, or an atomic function that orders other memory.
pub const ORDERS_MEMORY: &str = "ferricl-orders-memory";
/// An attribute of a kernel whose inline assembly or processor's intrinsics might be anything, a barrier too.
pub const IS_OPAQUE: &str = "ferricl-opaque";

/// The instructions that a kernel may grow to.
const MOST_INSTRUCTIONS: usize = 20_000_000;

pub fn kernels(module: &mut Module<'_>, job: &mut Job) -> Result<(), String> {
    module.edit(|module| {
        let mut sizes = FxHashMap::default();
        for kernel in module.functions().filter(|function| function.is_kernel() && !function.is_declaration()) {
            note_synchronisation(module, kernel);
            if mark_callees(module, kernel, &mut sizes) > MOST_INSTRUCTIONS {
                let name = kernel.name();
                return Err(format!(
                    "error: kernel '{name}' is too large for the sanitizer once its calls are inlined\n"
                ));
            }
        }
        // The other built-ins stay calls, which the checks know by name.
        let others = module.functions().filter(|function| !sizes.contains_key(function));
        others
            .filter(|each| each.has_attribute(Place::Function, "alwaysinline"))
            .for_each(|each| hold_back(module, each));
        Ok(())
    })?;
    job.machine.run(module, "always-inline,globaldce,function(unreachableblockelim)")?;
    module.edit(|module| {
        for function in module.functions().filter(|function| function.text_attribute(HELD_BACK).is_some()) {
            function.remove_attribute(Place::Function, HELD_BACK);
            inline::mark(module, function);
        }
        module.instructions().filter(|cast| cast.is(Opcode::LLVMAddrSpaceCast)).for_each(access_directly);
    });
    module.promote_pointers();
    Ok(())
}

/// For AMD's GPUs, clang accesses each variable through a generic pointer, which would keep it from being promoted.
fn access_directly(cast: Value<'_>) {
    let is_access =
        |user: Value<'_>| user.is(Opcode::LLVMLoad) || user.is(Opcode::LLVMStore) && user.operand(0) != cast;
    if cast.operand(0).is(Opcode::LLVMAlloca) && cast.users().all(is_access) {
        cast.users().for_each(|access| access.replace_operand(cast, cast.operand(0)));
        cast.erase();
    }
}

const HELD_BACK: &str = "ferricl-held-back";

fn hold_back<'c>(module: &Editor<'c>, function: Function<'c>) {
    function.remove_attribute(Place::Function, "alwaysinline");
    function.add_attribute(Place::Function, module.context.text_attribute(HELD_BACK, ""));
}

/// Returns the size of `function` once they are inlined.
fn mark_callees<'c>(module: &Editor<'c>, function: Function<'c>, sizes: &mut FxHashMap<Function<'c>, usize>) -> usize {
    if let Some(&size) = sizes.get(&function) {
        return size;
    }
    let size_of = |call: Value<'c>| {
        let Some(callee) = call.callee().filter(|&callee| belongs_in_kernel(callee)) else { return 1 };
        call.remove_call_attribute(Place::Function, "noinline");
        inline::mark(module, callee);
        mark_callees(module, callee, sizes)
    };
    let size = function.instructions().map(size_of).fold(0, usize::saturating_add);
    sizes.insert(function, size);
    size
}

fn belongs_in_kernel(function: Function<'_>) -> bool {
    let symbol = function.name();
    let name = source_name(&symbol);
    // An atomic function of halves accesses the whole word, and the pointers of the others are no memory of the program's.
    let is_exempt = name.starts_with("atomic_") && symbol.contains("Dh")
        || name.contains("image")
        || ["__printf_packed", "wait_group_events", "prefetch"].contains(&name);
    let takes_pointer = || function.parameters().iter().any(|parameter| parameter.ty().address_space().is_some());
    !function.is_declaration() && (!is_built_in(function) || !is_exempt && takes_pointer())
}

fn note_synchronisation<'c>(module: &Editor<'c>, kernel: Function<'c>) {
    let own = call_tree(kernel).into_iter().filter(|&function| !is_built_in(function));
    for instruction in own.flat_map(Function::instructions) {
        let is_opaque = instruction.is_machine_specific() && !instruction.is_pure_call();
        let keys = [(IS_OPAQUE, is_opaque), (ORDERS_MEMORY, orders_memory(instruction))];
        for (key, _) in keys.into_iter().filter(|&(_, holds)| holds) {
            kernel.add_attribute(Place::Function, module.context.text_attribute(key, ""));
        }
    }
}

fn orders_memory(call: Value<'_>) -> bool {
    let Some(symbol) = call.callee().map(|callee| callee.name()) else { return false };
    let name = source_name(&symbol);
    // The place of the order among the arguments.
    let order = match name.strip_prefix("atomic_").and_then(|rest| rest.split('_').next()) {
        _ if name.ends_with("mem_fence") => return true,
        Some("load" | "flag" | "work") => 1,
        Some("store" | "exchange" | "fetch") => 2,
        Some("compare") => 3,
        _ => return false,
    };
    !call.arguments().nth(order).is_some_and(is_relaxed)
}

/// SPIR-V's order is a built-in's translation of the *memory semantics*.
fn is_relaxed(order: Value<'_>) -> bool {
    const ORDERS: u64 = 0b11110;
    match order.callee().filter(|callee| source_name(&callee.name()) == "__spirv_order") {
        Some(_) => order.operand(0).as_integer().is_some_and(|semantics| semantics & ORDERS == 0),
        None => order.as_integer() == Some(0),
    }
}
