//! LLVM's analyses of control flow and addresses.

use super::shim::{self, Sink};
use super::{Block, Editor, Function, Value};
use llvm_sys::core::LLVMIsAGetElementPtrInst;
use rustc_hash::{FxHashMap, FxHashSet};
use std::ops::Range;
use std::ptr::with_exposed_provenance_mut as pointer;

/// A loop in LoopSimplify form that has at most one exit block.
pub struct NaturalLoop<'c> {
    pub preheader: Block<'c>,
    pub header: Block<'c>,
    pub latch: Block<'c>,
    pub exit: Option<Block<'c>>,
}

/// What a `getelementptr` adds to its pointer, in bytes.
pub struct Offset<'c> {
    pub constant: i64,
    /// Each index with its factor.
    pub terms: Vec<(Value<'c>, i64)>,
}

/// Collects the rows of `N` words that the shim writes to a sink.
fn rows<const N: usize, T>(call: impl FnOnce(Sink<'_>) -> T) -> (T, Vec<[usize; N]>) {
    let mut rows = Vec::new();
    (call(Sink::new(&mut |row: &[u8]| rows.push(bytemuck::pod_read_unaligned(row)))), rows)
}

fn block_at<'c>(address: usize) -> Block<'c> {
    Block::new(pointer(address))
}

impl<'c> Function<'c> {
    pub(super) fn definition(self) -> llvm_sys::prelude::LLVMValueRef {
        assert!(!self.is_declaration(), "the function has no body");
        self.raw
    }

    /// The immediate dominator of each block that can be reached, but for the entry.
    pub fn dominators(self) -> FxHashMap<Block<'c>, Block<'c>> {
        let ((), pairs) = rows(|list| llvm!(shim::ferricl_dominators(self.definition(), list)));
        pairs.into_iter().map(|pair: [_; 2]| pair.map(block_at).into()).collect()
    }

    /// Gives a test of whether one block dominates another. One that cannot be reached dominates only itself.
    pub fn dominance(self) -> impl Fn(Block<'c>, Block<'c>) -> bool + use<'c> {
        let mut children = FxHashMap::<_, Vec<_>>::default();
        self.dominators().into_iter().for_each(|(block, by)| children.entry(by).or_default().push(block));
        // When a walk of the tree enters each block, and when it leaves it.
        let mut spans = FxHashMap::<_, Range<usize>>::default();
        let mut pending: Vec<_> = self.blocks().take(1).collect();
        while let Some(block) = pending.pop() {
            let now = spans.len();
            if let Some(span) = spans.get_mut(&block) {
                span.end = now;
            } else {
                spans.insert(block, now..now);
                pending.push(block);
                pending.extend(children.remove(&block).into_iter().flatten());
            }
        }
        move |one, other| {
            one == other || spans.get(&one).zip(spans.get(&other)).is_some_and(|(all, own)| all.contains(&own.start))
        }
    }

    /// Outer ones first. `None` if some loop is not of that form.
    pub fn loops(self) -> Option<Vec<NaturalLoop<'c>>> {
        let (are_simple, loops) = rows(|list| llvm!(shim::ferricl_loops(self.definition(), list)));
        let natural = |[preheader, header, latch, exit]: [usize; 4]| NaturalLoop {
            preheader: block_at(preheader),
            header: block_at(header),
            latch: block_at(latch),
            exit: (exit != 0).then(|| block_at(exit)),
        };
        are_simple.then(|| loops.into_iter().map(natural).collect())
    }

    pub fn blocks_in_cycles(self) -> FxHashSet<Block<'c>> {
        let ((), blocks) = rows(|list| llvm!(shim::ferricl_blocks_in_cycles(self.definition(), list)));
        blocks.into_iter().map(|[block]| block_at(block)).collect()
    }

    /// Every cycle has one of these blocks, reducible or not.
    pub fn back_edge_targets(self) -> Vec<Block<'c>> {
        let ((), blocks) = rows(|list| llvm!(shim::ferricl_back_edge_targets(self.definition(), list)));
        blocks.into_iter().map(|[block]| block_at(block)).collect()
    }
}

impl<'c> Editor<'c> {
    pub fn offset_of(&self, element_pointer: Value<'c>) -> Offset<'c> {
        let address = element_pointer.cast(LLVMIsAGetElementPtrInst);
        let (constant, terms) = rows(|list| llvm!(shim::ferricl_offset_of(self.raw, address, list)));
        let term = |[index, factor]: [usize; 2]| (Value::new(pointer(index)), factor as i64);
        Offset { constant, terms: terms.into_iter().map(term).collect() }
    }
}
