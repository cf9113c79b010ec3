//! Where a CPU kernel's variables live.

use crate::compiler::abi::LOCAL_ALIGNMENT;
use crate::compiler::llvm::{Builder, Editor, Function, Opcode, Value};
use crate::compiler::pipeline::Job;
use crate::compiler::target::space;

/// A kernel keeps this much of its private variables on the stack, and the rest in the thread's scratch memory.
const STACK_BYTES: u64 = 16 << 10;

fn size_of_variable<'c>(module: &Editor<'c>, instruction: Value<'c>) -> u64 {
    if instruction.is(Opcode::LLVMAlloca) { module.size_of(instruction.allocated_type()) } else { 0 }
}

pub fn private_bytes<'c>(module: &Editor<'c>, function: Function<'c>) -> u64 {
    function.instructions().map(|instruction| size_of_variable(module, instruction)).sum()
}

/// The private variables that belong in scratch memory, and those that can stay on the stack.
pub fn place_private_variables<'c>(
    module: &Editor<'c>,
    function: Function<'c>,
    takes_turns: bool,
) -> (Vec<Value<'c>>, Vec<Value<'c>>) {
    let mut room = STACK_BYTES;
    function.instructions().filter(|instruction| instruction.is(Opcode::LLVMAlloca)).partition(|&variable| {
        let left = room.checked_sub(size_of_variable(module, variable)).filter(|_| !takes_turns);
        room = left.unwrap_or(room);
        left.is_none() && !variable.has_metadata(super::lanes::TEMPORARY)
    })
}

fn local_variables<'c>(module: &Editor<'c>) -> impl Iterator<Item = Value<'c>> + use<'c> {
    module.variables().filter(|variable| variable.ty().address_space() == Some(space::LOCAL))
}

/// Only a kernel can reach the worker's scratch memory, so these have to be inlined.
pub fn functions_needing_scratch<'c>(module: &Editor<'c>) -> Vec<Function<'c>> {
    local_variables(module).for_each(Value::expand_constant_users);
    let large = module.functions().filter(|&function| private_bytes(module, function) > STACK_BYTES / 8);
    local_variables(module).flat_map(Value::users).filter_map(Value::function).chain(large).collect()
}

/// Puts the local variables that each kernel uses at the start of its local memory. Leaves their size in the
/// [`Kernel`](crate::compiler::abi::Kernel), which is where its `local` arguments start.
pub fn place_local_variables(module: &Editor<'_>, job: &mut Job) -> Result<(), String> {
    local_variables(module).for_each(Value::expand_constant_users);
    for kernel in &mut job.kernels {
        let end = place_in(module, module.kernel(&kernel.name)?);
        kernel.local_bytes =
            if kernel.has_local_arguments() { end.next_multiple_of(LOCAL_ALIGNMENT.into()) } else { end };
    }
    Ok(())
}

fn place_in<'c>(module: &Editor<'c>, function: Function<'c>) -> u64 {
    let (context, Some(first)) = (module.context, function.instructions().next()) else { return 0 };
    let builder = Builder::before(context, first);
    let base = || builder.call(module.declare("__ferricl_local_memory", context.pointer(space::LOCAL), &[]), &[]);
    // In the GPUs' form, a declaration of no size stands for the `local` arguments.
    let (declared, defined): (Vec<_>, Vec<_>) = local_variables(module).partition(|variable| variable.is_declaration());

    let mut end = 0u64;
    for variable in defined.into_iter().chain(declared) {
        let users: Vec<_> = variable.users().filter(|user| user.function() == Some(function)).collect();
        if !users.is_empty() {
            let alignment = variable.alignment().max(module.alignment_of(variable.contents()));
            let offset = end.next_multiple_of(alignment.into());
            end = offset + module.size_of(variable.contents());
            let address = builder.offset(base(), context.u64(offset));
            users.into_iter().for_each(|user| user.replace_operand(variable, address));
        }
    }
    end
}
