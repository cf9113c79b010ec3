//! Builds into a variant the sizes of the objects that its launches pass. Where the range and the integer arguments are
//! known too, the optimiser can then prove most accesses right, and drops their checks.
//!
//! Needs the launch ABI's parameters.

use crate::compiler::abi::Header;
use crate::compiler::llvm::{Class, Editor, Opcode, Value};
use crate::compiler::pipeline::Job;
use crate::compiler::sites::State;
use std::mem::offset_of;

pub fn assume(module: &Editor<'_>, job: &mut Job) -> Result<(), String> {
    let (function, kernel) = (job.function(module)?, job.kernel());
    let index = kernel.parameters.iter().position(|&offset| offset as usize == offset_of!(Header, checks));
    let Some(state) = index.map(|index| function.parameters()[index]) else { return Ok(()) };
    for load in function.instructions().filter(|load| load.is(Opcode::LLVMLoad)) {
        if let Class::Integer(bits @ (8 | 16 | 32 | 64)) = load.ty().class()
            && let Some(offset) = distance(module, state, load.operand(0))
            && let Some(offset) = kernel.extents().nth(offset.wrapping_sub(size_of::<State>()))
            && let Some(value) = job.facts.value(offset, bits / 8)
        {
            load.replace(load.ty().constant(value));
        }
    }
    Ok(())
}

/// How many bytes after `base` a pointer is, if that is constant.
fn distance<'c>(module: &Editor<'c>, base: Value<'c>, pointer: Value<'c>) -> Option<usize> {
    let is_direct = pointer.is(Opcode::LLVMGetElementPtr) && pointer.operand(0) == base;
    let step = is_direct.then(|| module.offset_of(pointer)).filter(|step| step.terms.is_empty())?;
    usize::try_from(step.constant).ok()
}
