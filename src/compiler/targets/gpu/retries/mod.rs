//! Loops that update one word of global memory by compare-exchange until they succeed. OpenCL C 1.2 has no other way to
//! add a float atomically, so programs are full of them.

pub mod combine;

use crate::compiler::llvm::Opcode::*;
use crate::compiler::llvm::{Block, Builder, Editor, Module, Value};
use crate::compiler::pipeline::Job;
use crate::compiler::target::space;
use rustc_hash::FxHashMap;

/// The passes make copies of a loop's body.
const MOST_INSTRUCTIONS: usize = 128;

/// A loop of one block, which does nothing else, and ends exactly when its exchange succeeds.
pub struct Retry<'c> {
    pub block: Block<'c>,
    pub exit: Block<'c>,
    pub exchange: Value<'c>,
}

/// What each instruction of a loop is in one copy of its body.
type Round<'c> = FxHashMap<Value<'c>, Value<'c>>;

pub fn may_exist(module: &Editor<'_>, job: &Job) -> bool {
    job.is_optimised() && module.instructions().any(|instruction| Retry::around(instruction).is_some())
}

/// Calls `edit` for each such loop, whose exit block then has a phi for every value that is used after it.
pub fn edit_each(module: &mut Module<'_>, job: &Job, edit: for<'c> fn(&Editor<'c>, Retry<'c>)) -> Result<(), String> {
    job.machine.run(module, "function(loop-simplify,lcssa)")?;
    module.edit(|module| {
        let loops: Vec<_> = module.instructions().filter_map(Retry::around).collect();
        loops.into_iter().for_each(|retry| edit(module, retry));
    });
    Ok(())
}

pub fn without_bitcasts(value: Value<'_>) -> Value<'_> {
    if value.is(LLVMBitCast) { without_bitcasts(value.operand(0)) } else { value }
}

impl<'c> Retry<'c> {
    fn around(exchange: Value<'c>) -> Option<Self> {
        let block = exchange.is(LLVMAtomicCmpXchg).then(|| exchange.block())?;
        let [exit, again] = block.successors().take(3).collect::<Vec<_>>().try_into().ok()?;
        let (retry, address) = (Self { block, exit, exchange }, exchange.operand(0));
        let is_harmless = |instruction: Value<'c>| {
            [exchange, block.terminator()].contains(&instruction)
                || retry.is_reload(instruction)
                || (instruction.is(LLVMPHI) || instruction.is_pure())
                    && !(instruction.is(LLVMCall) && instruction.is_convergent())
        };
        let is_retry = again == block
            && exit != block
            && block.terminator().is(LLVMBr)
            && retry.is_field(block.terminator().operand(0), 1)
            && !retry.varies(address)
            && address.root().ty().address_space() == Some(space::GLOBAL)
            && [32, 64].contains(&exchange.operand(1).ty().bits())
            && exchange.operand(1).ty().address_space().is_none()
            && block.instructions().nth(MOST_INSTRUCTIONS).is_none()
            && block.instructions().all(is_harmless)
            && retry.expects_what_it_saw();
        is_retry.then_some(retry)
    }

    pub fn varies(&self, value: Value<'c>) -> bool {
        value.opcode().is_some() && value.block() == self.block
    }

    /// The exchange gives the old word, and whether it succeeded.
    fn is_field(&self, value: Value<'c>, index: u32) -> bool {
        value.is(LLVMExtractValue) && value.operand(0) == self.exchange && value.field_path() == [index]
    }

    /// A load of the word from which the exchange takes what it expects.
    fn is_reload(&self, value: Value<'c>) -> bool {
        value.is(LLVMLoad)
            && self.varies(value)
            && value.operand(0) == self.exchange.operand(0)
            && value == without_bitcasts(self.exchange.operand(1))
    }

    /// Whether each try but the first expects the word that the last one found, or loads it anew.
    fn expects_what_it_saw(&self) -> bool {
        let expected = without_bitcasts(self.exchange.operand(1));
        let carried = |value| Some(without_bitcasts(value)).filter(|&phi| phi.is(LLVMPHI) && self.varies(phi));
        let last_of = |phi: Value<'c>| phi.incoming_from(self.block);
        let is_old = |value| self.is_field(without_bitcasts(value), 0);
        // A union with a vector leaves the word in one of its lanes.
        let is_old_lane = || {
            let vector = carried(expected.operand(0)).filter(|&phi| phi == expected.operand(0)).and_then(last_of);
            vector.is_some_and(|last| {
                let lane = expected.operand(1);
                last.is(LLVMInsertElement) && lane.is_constant() && last.operand(2) == lane && is_old(last.operand(1))
            })
        };
        self.is_reload(expected)
            || carried(expected).and_then(last_of).is_some_and(is_old)
            || expected.is(LLVMExtractElement) && is_old_lane()
    }

    /// Emits the arithmetic of the body, for a try that expects `word` and finds it.
    ///
    /// Unless it `is_first`, that try follows one that has run, and found `word` too.
    pub fn copy_round(&self, builder: &Builder<'c>, word: Value<'c>, is_first: bool) -> Round<'c> {
        let outcome = |succeeded: bool| {
            let pair = builder.set_field(self.exchange.ty().zero(), 0, word);
            builder.set_field(pair, 1, builder.context.int(1).constant(succeeded.into()))
        };
        let phis = || self.block.instructions().take_while(|instruction| instruction.is(LLVMPHI));
        let mut round = Round::default();
        if is_first {
            round.extend(phis().map(|phi| (phi, builder.cast(LLVMBitCast, word, phi.ty()))));
        } else {
            let mut failed = Round::from_iter([(self.exchange, outcome(false))]);
            self.copy_rest(builder, &mut failed, self.block.instructions().skip_while(|&each| each != self.exchange));
            round.extend(phis().filter_map(|phi| Some((phi, value_in(&failed, phi.incoming_from(self.block)?)))));
        }
        let reloads = self.block.instructions().filter(|&instruction| self.is_reload(instruction));
        round.extend(reloads.map(|load| (load, builder.cast(LLVMBitCast, word, load.ty()))));
        round.insert(self.exchange, outcome(true));
        self.copy_rest(builder, &mut round, self.block.instructions());
        round
    }

    /// Copies those of the instructions that have no value in the round yet.
    fn copy_rest(&self, builder: &Builder<'c>, round: &mut Round<'c>, instructions: impl Iterator<Item = Value<'c>>) {
        for instruction in instructions.filter(|&each| each != self.block.terminator()) {
            if !round.contains_key(&instruction) && !self.is_reload(instruction) {
                let copy = builder.copy(instruction);
                (0..)
                    .zip(instruction.operands())
                    .for_each(|(at, operand)| copy.set_operand(at, value_in(round, operand)));
                round.insert(instruction, copy);
            }
        }
    }

    /// The word that a round stores.
    pub fn stored_in(&self, round: &Round<'c>) -> Value<'c> {
        value_in(round, self.exchange.operand(2))
    }

    /// Ends the builder's block by leaving the loop, as if that round had been its last.
    pub fn leave_after(&self, builder: &Builder<'c>, round: &Round<'c>) {
        for phi in self.exit.instructions().take_while(|instruction| instruction.is(LLVMPHI)) {
            phi.incoming_from(self.block).inspect(|&value| phi.add_incoming(value_in(round, value), builder.block()));
        }
        builder.jump(self.exit);
    }
}

fn value_in<'c>(round: &Round<'c>, original: Value<'c>) -> Value<'c> {
    round.get(&original).copied().unwrap_or(original)
}
