//! Uses the fast division (2 ulp) and square root (1 ulp) wherever `fpmath` metadata allows OpenCL's 2.5 and 3 ulp.
//! NVPTX ignores that metadata, and heeds only the `afn` flag, which allows more.
//!
//! Comes after the optimiser, which does not understand the intrinsics.

use super::vectors::{lane_of, replace_lanes};
use crate::compiler::llvm::{Builder, Class, Editor, FastMath, Opcode, Value};

pub fn select(module: &Editor<'_>) {
    for instruction in module.instructions().filter(|instruction| instruction.has_metadata("fpmath")) {
        if instruction.ty().lanes().0.class() != Class::Float(32)
            || instruction.fast_math_flags() & FastMath::APPROXIMATE != 0
        {
            continue;
        }
        if instruction.is(Opcode::LLVMFDiv) {
            call_for_each_lane(module, instruction, "llvm.nvvm.div.full", 2);
        } else if instruction.callee().is_some_and(|callee| callee.name().starts_with("llvm.sqrt.")) {
            call_for_each_lane(module, instruction, "llvm.nvvm.sqrt.approx.f", 1);
        }
    }
}

fn call_for_each_lane<'c>(module: &Editor<'c>, instruction: Value<'c>, intrinsic: &str, arity: usize) {
    let (builder, float) = (Builder::before(module.context, instruction), instruction.ty().lanes().0);
    let function = module.declare(intrinsic, float, &vec![float; arity]);
    replace_lanes(&builder, instruction, |lane| {
        let operands: Vec<_> = instruction.operands().take(arity).map(|each| lane_of(&builder, each, lane)).collect();
        builder.call(function, &operands)
    });
}
