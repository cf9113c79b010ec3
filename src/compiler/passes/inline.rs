//! Inlining that LLVM would not do by its own judgement.

use super::{KERNEL_BODY, PRIMITIVE};
use crate::compiler::llvm::{Function, Machine, Module, Place, Value};
use std::collections::{HashMap, HashSet};

/// The instructions that a kernel may grow to when everything is inlined.
const GROWTH_LIMIT: usize = 100_000;

fn force<'c>(module: &Module<'c>, function: Function<'c>) {
    function.remove_attribute(Place::Function, "noinline");
    function.add_attribute(Place::Function, module.context.attribute("alwaysinline", 0));
}

/// Inlines into the kernels every function that needs to know about the launch: primitives become kernel parameters,
/// which only the kernel itself can see. `also` are further functions that must end up inside kernels.
pub fn into_kernels<'c>(module: &Module<'c>, machine: &Machine, also: Vec<Function<'c>>) -> Result<(), String> {
    let named = |function: &Function<'_>| [PRIMITIVE, KERNEL_BODY].iter().any(|p| function.name().starts_with(p));
    let mut pending: Vec<_> = module.functions().filter(named).chain(also).collect();
    let mut seen = HashSet::new();
    while let Some(function) = pending.pop() {
        if function.is_kernel() || !seen.insert(function) {
            continue;
        }
        if !function.is_declaration() {
            force(module, function);
        }
        for call in function.users().filter(|user| user.callee() == Some(function)) {
            call.remove_call_attribute(Place::Function, "noinline");
            pending.extend(call.function());
        }
    }
    machine.run(module, "function(sroa),always-inline,globaldce,function(sroa,early-cse,simplifycfg)")
}

/// The vectoriser sees through no call, so all that is not marked `noinline` goes into the kernel if it fits.
pub fn everything<'c>(module: &Module<'c>, machine: &Machine, kernel: Function<'c>) -> Result<(), String> {
    if inlined_size(kernel, &mut HashMap::new()) > GROWTH_LIMIT {
        return machine.run(module, "cgscc(inline),globaldce");
    }
    module
        .functions()
        .filter(|&function| function != kernel && may_inline(function))
        .for_each(|function| force(module, function));
    machine.run(module, "always-inline,globaldce")
}

fn may_inline(function: Function<'_>) -> bool {
    !function.is_declaration() && !function.has_attribute(Place::Function, "noinline")
}

fn inlined_size<'c>(function: Function<'c>, known: &mut HashMap<Function<'c>, usize>) -> usize {
    if let Some(&size) = known.get(&function) {
        return size;
    }
    let size_of = |instruction: Value<'c>| {
        instruction.callee().filter(|&callee| may_inline(callee)).map_or(1, |callee| inlined_size(callee, known))
    };
    let size = function.instructions().map(size_of).fold(0, usize::saturating_add);
    known.insert(function, size);
    size
}
