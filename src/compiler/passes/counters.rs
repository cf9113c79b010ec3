//! Narrows loop counters again. A producer of SPIR-V that knows no target may keep an `int` counter in 64 bits and
//! extend its low half at each use, which hides from later passes how it moves.

use crate::compiler::llvm::{Builder, Editor, Opcode, Value};

pub fn narrow(module: &Editor<'_>) {
    let (context, int) = (module.context, module.context.int(32));
    let takes_low_half = |user: Value<'_>| match user.opcode() {
        Some(Opcode::LLVMTrunc) => user.ty().bits() <= 32,
        Some(Opcode::LLVMShl) => user.operand(1).as_integer().is_some_and(|count| count >= 32),
        _ => false,
    };
    for phi in module.instructions().filter(|value| value.is(Opcode::LLVMPHI) && value.ty() == context.int(64)) {
        if !phi.users().all(takes_low_half) {
            continue;
        }
        // Their no-wrap flags speak of the high half, which is about to change.
        phi.users().for_each(Value::drop_promises);
        let (narrow, mut made) = (Builder::before(context, phi).phi(int), Vec::new());
        for (index, value) in phi.operands().enumerate() {
            // Two edges from one block have to bring the same value.
            let from = phi.incoming_block(index);
            let known = made.iter().find(|&&(block, _)| block == from).map(|&(_, low)| low);
            let low = known.unwrap_or_else(|| Builder::before(context, from.terminator()).resize(value, int));
            made.push((from, low));
            narrow.add_incoming(low, from);
        }
        phi.replace(Builder::after(context, narrow).resize(narrow, phi.ty()));
    }
}
