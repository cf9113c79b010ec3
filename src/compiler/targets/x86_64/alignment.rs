//! Lowers the alignment of accesses to buffers. `CL_MEM_USE_HOST_PTR` memory is used where it lies, however aligned,
//! and x86's aligned vector moves would fault on it. The unaligned ones are as fast.

use crate::compiler::llvm::{Editor, Opcode, Place, Value};
use crate::compiler::target::space;

pub fn forget(module: &Editor<'_>) {
    let is_buffer = |value: Value<'_>| match value.ty().address_space() {
        Some(space::GENERIC) => !value.root().is(Opcode::LLVMAlloca),
        space => matches!(space, Some(space::GLOBAL | space::CONSTANT)),
    };
    for instruction in module.instructions() {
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
