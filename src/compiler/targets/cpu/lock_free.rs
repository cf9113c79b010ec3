//! Recognises the loops that poll and yet wait for nobody, since they would end if all other work-items stood still.
//! The lanes of a vector may run those together, and they need no pause.
//!
//! Needs normal form.

use crate::compiler::flow::{Graph, Loop};
use crate::compiler::llvm::Compare::*;
use crate::compiler::llvm::Opcode::*;
use crate::compiler::llvm::{Block, Value};
use rustc_hash::FxHashMap;

/// How far a value or a path is followed.
const MOST_STEPS: usize = 8;

#[derive(Clone, Copy)]
pub struct Body<'a, 'c>(pub &'a Graph<'c>, pub &'a Loop);

impl<'a, 'c> Body<'a, 'c> {
    pub fn blocks(self) -> impl DoubleEndedIterator<Item = Block<'c>> + use<'a, 'c> {
        (self.1.header..self.1.repeat).filter_map(move |node| self.0.block(node))
    }

    pub fn instructions(self) -> impl Iterator<Item = Value<'c>> + use<'a, 'c> {
        self.blocks().flat_map(Block::instructions)
    }

    fn has_block(self, block: Block<'c>) -> bool {
        self.0.node_of(block).is_some_and(|node| (self.1.header..self.1.repeat).contains(&node))
    }

    pub fn has(self, value: Value<'c>) -> bool {
        value.opcode().is_some() && self.has_block(value.block())
    }

    /// Whether a work-item leaves the loop if the branch on `test` goes this way. It may first pass blocks that branch on
    /// a constant which the way has set, as clang's code for a `break` out of a scope does.
    fn leaves_if(self, test: Value<'c>, outcome: bool) -> bool {
        let (mut block, mut known) = (test.block(), FxHashMap::from_iter([(test, Some(u64::from(outcome)))]));
        for _ in 0..MOST_STEPS {
            let value_of = |value: Value<'c>| value.as_integer().or_else(|| *known.get(&value)?);
            let holds = |condition: Value<'c>| match value_of(condition) {
                None if condition.is(LLVMICmp) && condition.predicate() == LLVMIntEQ => {
                    Some(value_of(condition.operand(0))? == value_of(condition.operand(1))?)
                }
                bits => Some(bits? != 0),
            };
            let next = match block.successors().collect::<Vec<_>>()[..] {
                [only] => only,
                [then, _] if holds(block.terminator().operand(0)) == Some(true) => then,
                [_, otherwise] if holds(block.terminator().operand(0)) == Some(false) => otherwise,
                _ => return false,
            };
            if !self.has_block(next) || self.0.block(self.1.header) == Some(next) {
                return !self.has_block(next);
            }
            let phis = next.instructions().take_while(|phi| phi.is(LLVMPHI));
            let set: Vec<_> = phis.map(|phi| (phi, phi.incoming_from(block).and_then(value_of))).collect();
            known.extend(set);
            block = next;
        }
        false
    }

    /// Whether the loop does nothing but repeat a compare-exchange until it succeeds, each time expecting what it saw
    /// last. That fails only if another has succeeded. A lock, by contrast, expects one value whatever it has seen.
    pub fn is_retry(self) -> bool {
        let has_effect =
            |each: &Value<'c>| !each.is_pure() && ![LLVMLoad, LLVMPHI, LLVMBr].iter().any(|&code| each.is(code));
        let mut effects = self.instructions().filter(has_effect);
        let (Some(exchange), None) = (effects.next().filter(|first| first.is(LLVMAtomicCmpXchg)), effects.next())
        else {
            return false;
        };
        let dominators = std::iter::successors(Some(self.1.repeat), |&node| Some(self.0.nodes[node].dominator));
        let mut in_every_round = dominators.take(MOST_STEPS).take_while(|&node| node >= self.1.header);
        let is_success =
            |flag: Value<'c>| flag.is(LLVMExtractValue) && flag.field_path() == [1] && flag.block() == exchange.block();
        in_every_round.any(|node| self.0.block(node) == Some(exchange.block()))
            && exchange.users().any(|flag| is_success(flag) && self.leaves_if(flag, true))
            && (self.1.header + 1..self.1.repeat).all(|node| self.0.loop_at(node).is_none())
            && !self.has(exchange.operand(0))
            && self.is_last_seen(exchange.operand(1), None, exchange, MOST_STEPS)
    }

    /// Whether a value, or this element of it, is what was at the address of `exchange` in this round or the last.
    fn is_last_seen(self, value: Value<'c>, element: Option<u64>, exchange: Value<'c>, steps: usize) -> bool {
        let from = |source, element| steps > 0 && self.is_last_seen(source, element, exchange, steps - 1);
        let index = |operand| value.operand(operand).as_integer();
        match value.opcode().filter(|_| self.has(value)) {
            Some(LLVMFreeze | LLVMBitCast)
                if element.is_none() || value.ty().lanes().1 == value.operand(0).ty().lanes().1 =>
            {
                from(value.operand(0), element)
            }
            Some(LLVMExtractElement) if index(1).is_some() => from(value.operand(0), index(1)),
            Some(LLVMInsertElement) if element.is_some() && index(2) == element => from(value.operand(1), None),
            Some(LLVMPHI) if self.0.block(self.1.header) == Some(value.block()) => {
                value.operands().filter(|&next| self.has(next)).any(|next| from(next, element))
            }
            Some(LLVMExtractValue) => element.is_none() && value.operand(0) == exchange && value.field_path() == [0],
            Some(LLVMLoad) => element.is_none() && value.operand(0) == exchange.operand(0),
            _ => false,
        }
    }

    /// Whether an instruction draws a ticket from a counter, and the loop ends once the counter has passed a bound. A
    /// semaphore's or a lock's loop ends only if another has turned the counter back.
    pub fn runs_out(self, ticket: Value<'c>) -> bool {
        let step = ticket.is_atomic_addition().then(|| ticket.operand(1).as_signed()).flatten();
        let Some(rises) = step.filter(|&step| step != 0).map(|step| step > 0) else { return false };
        let turns_back = |other: Value<'c>| {
            self.has(other)
                && other.address() == ticket.address()
                && !other.is(LLVMLoad)
                && !(other.is_atomic_addition() && other.operand(1) == ticket.operand(1))
        };
        if ticket.operand(0).users().any(turns_back) {
            return false;
        }
        let is_bound =
            |test: &Value<'c>| test.is(LLVMICmp) && test.block() == ticket.block() && !self.has(test.operand(1));
        ticket.users().filter(is_bound).any(|test| match test.predicate() {
            LLVMIntUGT | LLVMIntUGE | LLVMIntSGT | LLVMIntSGE => self.leaves_if(test, rises),
            LLVMIntULT | LLVMIntULE | LLVMIntSLT | LLVMIntSLE => self.leaves_if(test, !rises),
            LLVMIntEQ | LLVMIntNE => false,
        })
    }
}
