//! Finds the accesses of local memory that cannot race, since all that may run between the same barriers do the same:
//! they only read, or are all atomic. Most reads of a tile are such, and so need no check.

use super::access::Access;
use crate::compiler::llvm::{Function, Value};
use crate::compiler::sites::Effect;
use rustc_hash::{FxHashMap, FxHashSet};

/// Those of `accesses` that may race. An *interval* is all code that is connected without passing one of `barriers`.
pub fn contested<'c>(
    function: Function<'c>,
    barriers: &FxHashSet<Value<'c>>,
    accesses: &[Access<'c>],
) -> FxHashSet<Value<'c>> {
    // A piece of a block goes by the barrier before it, or else by the block.
    let (mut intervals, mut pieces) = (Partition::default(), FxHashMap::default());
    for block in function.blocks() {
        let mut piece = block.label();
        for instruction in block.instructions() {
            piece = if barriers.contains(&instruction) { instruction } else { piece };
            pieces.insert(instruction, piece);
        }
        block.successors().for_each(|next| intervals.join(piece, next.label()));
    }
    let mut effects = FxHashMap::default();
    for access in accesses {
        let all = effects.entry(intervals.find(pieces[&access.instruction])).or_insert(access.effect);
        *all = if *all == access.effect { *all } else { Effect::Write };
    }
    let instructions = accesses.iter().map(|access| access.instruction);
    instructions.filter(|access| effects[&intervals.find(pieces[access])] == Effect::Write).collect()
}

/// Disjoint sets. Each value leads to another of its set, but for the one that stands for the set.
#[derive(Default)]
struct Partition<'c>(FxHashMap<Value<'c>, Value<'c>>);

impl<'c> Partition<'c> {
    fn find(&mut self, value: Value<'c>) -> Value<'c> {
        let path: Vec<_> = std::iter::successors(Some(value), |at| self.0.get(at).copied()).collect();
        let root = path[path.len() - 1];
        self.0.extend(path.into_iter().filter(|&at| at != root).map(|at| (at, root)));
        root
    }

    fn join(&mut self, one: Value<'c>, other: Value<'c>) {
        let (one, other) = (self.find(one), self.find(other));
        self.0.extend((one != other).then_some((other, one)));
    }
}
