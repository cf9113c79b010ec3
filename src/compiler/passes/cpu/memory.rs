//! Where a CPU kernel's variables live.

use crate::compiler::abi::{Kernel, LOCAL_ALIGNMENT};
use crate::compiler::llvm::{Builder, Class, Function, Module, Opcode, Place, Value};
use crate::compiler::passes::all_instructions;
use crate::compiler::target::space;

/// A kernel keeps this much of its private variables on the stack, and the rest in the thread's scratch memory.
const STACK_BYTES: u64 = 16 << 10;

fn size_of_variable<'c>(module: &Module<'c>, instruction: Value<'c>) -> u64 {
    if instruction.is(Opcode::LLVMAlloca) { module.size_of(instruction.allocated_type()) } else { 0 }
}

pub fn private_bytes<'c>(module: &Module<'c>, function: Function<'c>) -> u64 {
    function.instructions().map(|instruction| size_of_variable(module, instruction)).sum()
}

/// The private variables that belong in scratch memory, and those that can stay on the stack.
pub fn place_private_variables<'c>(
    module: &Module<'c>,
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

fn local_variables<'c>(module: &Module<'c>) -> impl Iterator<Item = Value<'c>> + use<'c> {
    module.variables().filter(|variable| variable.ty().address_space() == Some(space::LOCAL))
}

/// Only a kernel can reach the worker's scratch memory, so these have to be inlined.
pub fn functions_needing_scratch<'c>(module: &Module<'c>) -> Vec<Function<'c>> {
    local_variables(module).for_each(Value::expand_constant_users);
    let large = module.functions().filter(|&function| private_bytes(module, function) > STACK_BYTES / 8);
    local_variables(module).flat_map(Value::users).filter_map(Value::function).chain(large).collect()
}

/// Puts the local variables that `function` uses at the start of its local memory. Returns their size, which is
/// where its `local` arguments start.
pub fn place_local_variables<'c>(module: &Module<'c>, function: Function<'c>, kernel: &Kernel) -> u64 {
    local_variables(module).for_each(Value::expand_constant_users);
    let (context, Some(first)) = (module.context, function.instructions().next()) else { return 0 };
    let builder = Builder::before(context, first);
    let base = || builder.call(module.declare("__ferricl_local_memory", context.pointer(space::LOCAL), &[]), &[]);

    let mut end = 0u64;
    for variable in local_variables(module) {
        let users: Vec<_> = variable.users().filter(|user| user.function() == Some(function)).collect();
        if !users.is_empty() {
            let alignment = variable.alignment().max(module.alignment_of(variable.contents()));
            let offset = end.next_multiple_of(alignment.into());
            end = offset + module.size_of(variable.contents());
            let address = builder.offset(base(), context.u64(offset));
            users.into_iter().for_each(|user| user.replace_operand(variable, address));
        }
    }
    if kernel.has_local_arguments() { end.next_multiple_of(LOCAL_ALIGNMENT.into()) } else { end }
}

/// Kernels mark private integers `volatile` to steer a GPU's register allocator. Nothing can observe them.
pub fn ignore_volatile_integers(module: &Module<'_>) {
    let is_integer = |variable: &Value<'_>| {
        variable.is(Opcode::LLVMAlloca) && matches!(variable.allocated_type().class(), Class::Integer(_))
    };
    for variable in all_instructions(module).filter(is_integer) {
        let is_access =
            |user: &Value<'_>| user.is(Opcode::LLVMLoad) || user.is(Opcode::LLVMStore) && user.operand(0) != variable;
        if variable
            .users()
            .all(|user| is_access(&user) || user.intrinsic().is_some_and(|name| name.starts_with("lifetime")))
        {
            variable.users().filter(is_access).for_each(|access| access.set_volatile(false));
        }
    }
}

/// Gives each work-item its own copy of the struct arguments, which it may change.
pub fn copy_structs<'c>(module: &Module<'c>, function: Function<'c>) {
    let context = module.context;
    for (index, parameter) in function.parameters().into_iter().enumerate() {
        let (Some(contents), Some(first)) = (function.passed_by_value(index), function.instructions().next()) else {
            continue;
        };
        let builder = Builder::before(context, first);
        let copy = builder.alloca(contents);
        copy.set_alignment(function.pointee_alignment(index));
        parameter.replace_uses(copy);
        builder.copy_bytes(copy, parameter, module.size_of(contents));
        ["byval", "align"].iter().for_each(|name| function.remove_attribute(Place::Parameter(index), name));
        for name in ["noalias", "readonly"] {
            function.add_attribute(Place::Parameter(index), context.attribute(name, 0));
        }
    }
}

/// `CL_MEM_USE_HOST_PTR` memory is used where it lies, however aligned, and x86's aligned vector moves would fault
/// on it. The unaligned ones are as fast.
pub fn forget_alignment(module: &Module<'_>) {
    let is_buffer = |value: Value<'_>| match value.ty().address_space() {
        Some(space::GENERIC) => !value.root().is(Opcode::LLVMAlloca),
        space => matches!(space, Some(space::GLOBAL | space::CONSTANT)),
    };
    for instruction in all_instructions(module) {
        let pointer = match instruction.opcode() {
            Some(Opcode::LLVMLoad) => instruction.operand(0),
            Some(Opcode::LLVMStore) => instruction.operand(1),
            Some(Opcode::LLVMCall) if instruction.intrinsic().is_some() => {
                let buffers = instruction.arguments().enumerate().filter(|&(_, argument)| is_buffer(argument));
                buffers.for_each(|(index, _)| instruction.remove_call_attribute(Place::Parameter(index), "align"));
                continue;
            }
            _ => continue,
        };
        // A streaming store has tested its address.
        if is_buffer(pointer) && !instruction.is_atomic() && !instruction.has_metadata("nontemporal") {
            instruction.set_alignment(instruction.alignment().min(8));
        }
    }
}
