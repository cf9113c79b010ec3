//! Where a CPU kernel's variables live.

use crate::compiler::abi::{ArgumentKind, Kernel, LOCAL_ALIGNMENT};
use crate::compiler::llvm::{Builder, Function, Module, Opcode, Place, Value};
use crate::compiler::passes::all_instructions;
use crate::compiler::target::space;

/// Kernels also run on the application's threads, whose stacks may be small.
const LARGEST_ON_STACK: u64 = 2048;

pub fn is_too_large_for_stack<'c>(module: &Module<'c>, instruction: Value<'c>) -> bool {
    instruction.is(Opcode::LLVMAlloca) && module.size_of(instruction.allocated_type()) > LARGEST_ON_STACK
}

fn local_variables<'c>(module: &Module<'c>) -> impl Iterator<Item = Value<'c>> + use<'c> {
    module.variables().filter(|variable| variable.ty().address_space() == Some(space::LOCAL))
}

/// Only a kernel can reach the worker's scratch memory, so these have to be inlined.
pub fn functions_needing_scratch<'c>(module: &Module<'c>) -> Vec<Function<'c>> {
    local_variables(module).for_each(Value::expand_constant_users);
    let large = all_instructions(module).filter(|&instruction| is_too_large_for_stack(module, instruction));
    local_variables(module).flat_map(Value::users).chain(large).filter_map(Value::function).collect()
}

/// Puts the local variables that `function` uses at the start of its local memory, which is its last parameter,
/// and its `local` arguments after them. Returns the size of the variables.
pub fn place_local_variables<'c>(module: &Module<'c>, function: Function<'c>, kernel: &Kernel) -> u64 {
    local_variables(module).for_each(Value::expand_constant_users);
    let (context, parameters) = (module.context, function.parameters());
    let (Some(&base), Some(first)) = (parameters.last(), function.instructions().next()) else { return 0 };
    // The arguments' offsets vary; the built-in library's do not.
    let is_argument = |user: &Value<'_>| user.is(Opcode::LLVMGetElementPtr) && user.operand(1).as_integer().is_none();
    let (builder, arguments) = (Builder::before(context, first), base.users().filter(is_argument));

    let mut end = 0u64;
    for variable in local_variables(module) {
        let users: Vec<_> = variable.users().filter(|user| user.function() == Some(function)).collect();
        if !users.is_empty() {
            let alignment = variable.alignment().max(module.alignment_of(variable.contents()));
            let offset = end.next_multiple_of(alignment.into());
            end = offset + module.size_of(variable.contents());
            let address = builder.offset(base, context.u64(offset));
            users.into_iter().for_each(|user| user.replace_operand(variable, address));
        }
    }
    if kernel.arguments.iter().any(|argument| matches!(argument.kind, ArgumentKind::Local { .. })) {
        end = end.next_multiple_of(LOCAL_ALIGNMENT.into());
        let after = builder.offset(base, context.u64(end));
        arguments.for_each(|argument| argument.replace_operand(base, after));
    }
    end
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
    let is_buffer = |value: Value<'_>| matches!(value.ty().address_space(), Some(space::GLOBAL | space::CONSTANT));
    for instruction in all_instructions(module) {
        let pointer = match instruction.opcode() {
            Some(Opcode::LLVMLoad) => instruction.operand(0),
            Some(Opcode::LLVMStore) => instruction.operand(1),
            Some(Opcode::LLVMCall) => {
                let buffers = instruction.arguments().enumerate().filter(|&(_, argument)| is_buffer(argument));
                buffers.for_each(|(index, _)| instruction.remove_call_attribute(Place::Parameter(index), "align"));
                continue;
            }
            _ => continue,
        };
        if is_buffer(pointer) && !instruction.is_atomic() {
            instruction.set_alignment(instruction.alignment().min(8));
        }
    }
}
