//! Writes as assembly each atomic update whose scope is the whole system. LLVM 22 gives every update the GPU's scope,
//! in which it is not atomic for the host.
//!
//! Needs the optimiser to be done. The orders are relaxed, and fences supply the rest.

use crate::compiler::llvm::{Builder, Class, Editor, Opcode, Update, Value};
use crate::compiler::pipeline::Job;
use crate::compiler::target::space;

/// Maxwell has no such scope, and shares no atomics.
pub fn are_offered(_: &Editor<'_>, job: &Job) -> bool {
    !["sm_50", "sm_52"].contains(&&*job.target.processor)
}

pub fn select(module: &Editor<'_>) {
    let is_of_system = |update: &Value<'_>| update.is(Opcode::LLVMAtomicRMW) && update.has_scope("");
    for update in module.instructions().filter(is_of_system).collect::<Vec<_>>() {
        let Some((text, register)) = assembly(update) else { continue };
        let (builder, [address, mut operand]) =
            (Builder::before(module.context, update), [0, 1].map(|i| update.operand(i)));
        if update.update() == Update::LLVMAtomicRMWBinOpSub {
            operand = builder.binary(Opcode::LLVMSub, operand.ty().zero(), operand);
        }
        let constraints = format!("={register},l,{register},~{{memory}}");
        update.replace(builder.assembly(&text, &constraints, update.ty(), &[address, operand]));
    }
}

/// With the letter of its values' registers. `None` where LLVM makes a loop of compare-exchanges, which keep their scope.
fn assembly(update: Value<'_>) -> Option<(String, char)> {
    use Update::*;
    let space = match update.operand(0).ty().address_space()? {
        space::GLOBAL => ".global",
        space::GENERIC => "",
        _ => return None,
    };
    let (bits, register) = match update.ty().class() {
        Class::Integer(32) => (32, 'r'),
        Class::Integer(64) => (64, 'l'),
        Class::Float(32) => (32, 'f'),
        Class::Float(64) => (64, 'd'),
        _ => return None,
    };
    let operation = match update.update() {
        LLVMAtomicRMWBinOpAdd | LLVMAtomicRMWBinOpSub => "add.u",
        LLVMAtomicRMWBinOpFAdd => "add.f",
        LLVMAtomicRMWBinOpXchg => "exch.b",
        LLVMAtomicRMWBinOpAnd => "and.b",
        LLVMAtomicRMWBinOpOr => "or.b",
        LLVMAtomicRMWBinOpXor => "xor.b",
        LLVMAtomicRMWBinOpMin => "min.s",
        LLVMAtomicRMWBinOpMax => "max.s",
        LLVMAtomicRMWBinOpUMin => "min.u",
        LLVMAtomicRMWBinOpUMax => "max.u",
        _ => return None,
    };
    Some((format!("atom.sys{space}.{operation}{bits} $0, [$1], $2;"), register))
}
