//! Where NVPTX differs from what OpenCL means.

use super::all_instructions;
use crate::compiler::llvm::{Builder, Class, Module, Opcode, Value};
use crate::compiler::target::space;

/// PTX's constant space is a 64 KiB bank that no buffer can be in. Its loads keep the read-only cache.
pub fn move_constants_to_global(module: &Module<'_>) {
    for load in all_instructions(module).filter(|instruction| instruction.is(Opcode::LLVMLoad)) {
        if load.operand(0).ty().address_space() == Some(space::CONSTANT) && !load.is_volatile() {
            load.mark("invariant.load");
        }
    }
    module.merge_address_space(space::CONSTANT, space::GLOBAL);
}

/// Uses the fast division (2 ulp) and square root (1 ulp) wherever `fpmath` allows OpenCL's 2.5 and 3.
/// NVPTX ignores that metadata. This runs after the optimiser, which does not understand the intrinsics.
pub fn approximate(module: &Module<'_>) {
    for instruction in all_instructions(module).filter(|instruction| instruction.has_metadata("fpmath")) {
        if instruction.ty().lanes().0.class() != Class::Float(32) {
            continue;
        }
        if instruction.is(Opcode::LLVMFDiv) {
            replace_by_lanes(module, instruction, "llvm.nvvm.div.full", 2);
        } else if instruction.callee().is_some_and(|callee| callee.name().starts_with("llvm.sqrt.")) {
            replace_by_lanes(module, instruction, "llvm.nvvm.sqrt.approx.f", 1);
        }
    }
}

fn replace_by_lanes<'c>(module: &Module<'c>, instruction: Value<'c>, intrinsic: &str, arity: usize) {
    let builder = Builder::before(module.context, instruction);
    let (float, lanes) = instruction.ty().lanes();
    let function = module.declare(intrinsic, float, &vec![float; arity]);
    let operands: Vec<_> = instruction.operands().take(arity).collect();
    let result = if instruction.ty() == float {
        builder.call(function, &operands)
    } else {
        (0..lanes).fold(instruction.ty().poison(), |vector, lane| {
            let operands: Vec<_> = operands.iter().map(|&operand| builder.extract(operand, lane)).collect();
            builder.insert(vector, lane, builder.call(function, &operands))
        })
    };
    instruction.replace(result);
}
