//! Keeps atomic updates right in memory across the bus: the host's, or a peer's.
//!
//! PCIe carries only sums of integers, exchanges and compare-exchanges. Any other atomic instruction may do nothing
//! there. Clang promises that no update reaches such memory, which lets LLVM use those instructions. This keeps the
//! promise only where the launch's `crosses_bus` is 0. Otherwise LLVM makes a loop of compare-exchanges if the processor
//! needs one.
//!
//! Needs the built-ins. Leaves a call of a primitive, which a variant makes a constant.

use crate::compiler::llvm::{Builder, Compare, Editor, Opcode, Value};
use crate::compiler::passes::PRIMITIVE;
use crate::compiler::target::space;

const PROMISES: [&str; 2] = ["amdgpu.no.fine.grained.memory", "amdgpu.no.remote.memory"];

pub fn guard(module: &Editor<'_>) {
    let updates: Vec<_> = module.instructions().filter(|&instruction| may_be_lost(instruction)).collect();
    let (context, word) = (module.context, module.context.int(64));
    for update in updates {
        let question = module.declare(&format!("{PRIMITIVE}crosses_bus"), word, &[]);
        let rest = update.block().cut_after(update, context);
        let builder = Builder::at_end(context, update.block());
        let crosses = builder.compare(Compare::LLVMIntNE, builder.call(question, &[]), word.zero());
        let across = || {
            let copy = builder.copy(update);
            PROMISES.into_iter().for_each(|promise| copy.remove_metadata(promise));
            // The optimiser would join two arms that differ only in their metadata. An atomic needs no `volatile`.
            copy.set_volatile(!update.is_volatile());
            vec![copy]
        };
        let old = builder.either(crosses, across, || vec![builder.copy(update)])[0];
        builder.jump(rest);
        update.replace(old);
    }
}

fn may_be_lost(instruction: Value<'_>) -> bool {
    instruction.is(Opcode::LLVMAtomicRMW)
        && !instruction.is_atomic_sum_or_exchange()
        && matches!(instruction.operand(0).ty().address_space(), Some(space::GENERIC | space::GLOBAL))
        && PROMISES.into_iter().any(|promise| instruction.has_metadata(promise))
}
