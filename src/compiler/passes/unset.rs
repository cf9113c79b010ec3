//! Gives variables a value before the program does. A load from one that nobody has set is `undef` to LLVM, and an
//! indeterminate value to OpenCL C.
//!
//! A scalar or a vector starts as zero. Filling an array or a struct would take time where it stays in memory, so its
//! fill is a byte that the optimiser cannot know. [`release`] removes the fills that are left once it has run.

use crate::compiler::llvm::{Builder, Class, Editor, Opcode, Value};
use crate::compiler::target::space;

/// The variable whose address is the unknown byte.
const UNSET: &str = "__ferricl_unset";

/// The metadata of a fill, in a program that has debug information. The sanitizer takes it for no write.
pub const FILL: &str = "ferricl.fill";

fn unknown_byte<'c>(module: &Editor<'c>, variable: Value<'c>) -> Value<'c> {
    variable.address_as(module.context.int(8))
}

/// Has to come before any optimisation.
pub fn fill(module: &Editor<'_>) {
    let context = module.context;
    let is_local = |variable: &Value<'_>| variable.ty().address_space() == Some(space::LOCAL);
    module.variables().filter(is_local).for_each(Value::set_externally_initialised);

    for variable in module.instructions().filter(|instruction| instruction.is(Opcode::LLVMAlloca)) {
        let ty = variable.allocated_type();
        let starts: Vec<_> =
            variable.users().filter(|user| user.intrinsic().as_deref() == Some("lifetime.start")).collect();
        for start in if starts.is_empty() { vec![variable] } else { starts } {
            let builder = Builder::after(context, start);
            if ty.class() == Class::Other {
                let unset = module.declare_variable(UNSET, context.int(8), space::GLOBAL);
                unset.set_read_only(true);
                builder.fill_bytes(variable, unknown_byte(module, unset), module.size_of(ty), variable.alignment());
            } else {
                builder.store(ty.zero(), variable).set_alignment(variable.alignment());
            }
            start.next().filter(|_| module.has_debug_info()).inspect(|fill| fill.mark(FILL));
        }
    }
}

/// Comes after the last pass that folds branches.
pub fn release(module: &Editor<'_>) {
    let Some(unset) = module.variable(UNSET) else { return };
    let byte = unknown_byte(module, unset);
    byte.users().filter(|user| user.intrinsic().as_deref() == Some("memset")).for_each(Value::erase);
    unset.replace_uses(unset.ty().zero());
    unset.erase();
}
