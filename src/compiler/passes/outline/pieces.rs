//! Chooses where to cut a function: into runs of its [`Graph`]'s nodes.

use super::weight::{LOOP_WEIGHT, weight};
use crate::compiler::graph::{Graph, Loop};
use crate::compiler::llvm::Value;
use std::ops::Range;

pub struct Pieces {
    /// The nodes of each, in order.
    pub nodes: Vec<Range<usize>>,
    /// The loops that are too large for one piece, outer ones first. Each is a whole number of pieces.
    pub cut_loops: Vec<Loop>,
}

impl Pieces {
    /// A piece weighs at most `most`, unless a single block does more.
    pub fn of(graph: &Graph<'_>, most: usize) -> Self {
        let mut weight_before = vec![0];
        for node in 0..graph.nodes.len() {
            let own = graph.block(node).map_or(0, weight) + graph.loop_at(node).map_or(0, |_| LOOP_WEIGHT);
            weight_before.push(weight_before[node] + own);
        }
        let weight_of = |nodes: Range<usize>| weight_before[nodes.end] - weight_before[nodes.start];
        let converges = convergent_subtrees(graph);

        let mut this = Self { nodes: Vec::new(), cut_loops: Vec::new() };
        let (mut node, mut is_closed) = (0, true);
        while node < graph.nodes.len() {
            let mut end = node + 1;
            match graph.loop_at(node) {
                Some(found) if weight_of(node..found.repeat) <= most => end = found.repeat + 1,
                Some(found) => {
                    this.cut_loops.push(found);
                    is_closed = true;
                }
                None => {}
            }
            // Work-items that come in by different entries need not meet again within the piece. So an operation
            // that they do together has to be dominated by its first block.
            let fits = |piece: &Range<usize>| {
                weight_of(piece.start..end) <= most && (graph.nodes[node].dominator >= piece.start || !converges[node])
            };
            match this.nodes.last_mut() {
                _ if graph.block(node).is_none() => {}
                Some(piece) if !is_closed && fits(piece) => piece.end = end,
                _ => this.nodes.push(node..end),
            }
            (node, is_closed) = (end, graph.block(node).is_none());
        }
        this
    }

    /// The piece that holds a node, or else the last before it.
    pub fn at(&self, node: usize) -> usize {
        self.nodes.partition_point(|piece| piece.start <= node) - 1
    }

    pub fn is_repeated(&self, piece: usize) -> bool {
        self.cut_loops.iter().any(|found| (found.header..found.repeat).contains(&self.nodes[piece].start))
    }

    /// The pieces during which a value has to be kept, if `first` and `last` are the outermost that access it.
    pub fn live_range(&self, first: usize, last: usize) -> Range<usize> {
        let loops = self.cut_loops.iter().map(|found| self.at(found.header)..self.at(found.repeat) + 1);
        let mut entered = loops.filter(|pieces| first < pieces.start && pieces.contains(&last));
        first..entered.next().map_or(last + 1, |pieces| pieces.end)
    }
}

/// For each node, whether it dominates a call that involves other work-items.
fn convergent_subtrees(graph: &Graph<'_>) -> Vec<bool> {
    let mut converges = vec![false; graph.nodes.len()];
    for node in (0..graph.nodes.len()).rev() {
        converges[node] |= graph.block(node).is_some_and(|block| block.instructions().any(Value::is_convergent));
        converges[graph.nodes[node].dominator] |= converges[node];
    }
    converges
}
