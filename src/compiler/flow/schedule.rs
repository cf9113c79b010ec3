//! The order in which work-items that run together visit the blocks of a function.
//!
//! This is partial linearisation (Moll and Hack, 2018). A branch on which all agree stays a branch. Where they
//! disagree, some are left *waiting* at later nodes, and control always goes on to the earliest node at which
//! anyone may wait. The same walk tells which nodes need a mask of their own, and where work-items that took
//! different ways meet.

use super::Graph;
use std::collections::BTreeMap;

#[derive(Clone, Default)]
pub struct Visit {
    /// The node whose mask is also this one's. At the entry, node 0, everyone is active.
    pub mask_of: usize,
    /// Work-items may arrive together by different edges, or leave a loop for here after different rounds.
    pub is_join: bool,
    /// Work-items may leave the loop that starts here after different rounds.
    pub starts_divergent_loop: bool,
    /// The other nodes at which someone may be waiting meanwhile, in order.
    pub waiting: Vec<usize>,
}

impl Visit {
    /// Where control goes if work-items leave for any of `targets`, or if nobody is here.
    pub fn next(&self, targets: &[usize]) -> Option<usize> {
        self.waiting.first().into_iter().chain(targets).copied().min()
    }
}

/// For each node at which someone may wait, the latest node that they may have come from.
type Waiting = BTreeMap<usize, usize>;

pub fn schedule(graph: &Graph<'_>, diverges: impl Fn(usize) -> bool) -> Vec<Visit> {
    let mut visits = vec![Visit::default(); graph.nodes.len()];
    let mut arrivals = vec![Waiting::new(); graph.nodes.len()];
    let mut has_own_mask = vec![false; graph.nodes.len()];
    for (index, node) in graph.nodes.iter().enumerate() {
        let mut waiting = std::mem::take(&mut arrivals[index]);
        waiting.remove(&index);
        visits[index].waiting = waiting.keys().copied().collect();
        has_own_mask[index] = waiting.values().any(|&from| from >= node.dominator);
        let mut go_on = |targets: &[usize]| {
            let Some(next) = visits[index].next(targets) else { return };
            targets.iter().for_each(|&target| visits[target].is_join |= waiting.contains_key(&target));
            for (target, from) in waiting.clone().into_iter().chain(targets.iter().map(|&target| (target, index))) {
                let latest = arrivals[next].entry(target).or_default();
                *latest = from.max(*latest);
            }
        };
        if has_own_mask[index] {
            go_on(&[]);
        }
        if diverges(index) {
            go_on(&node.successors);
        } else {
            node.successors.chunks(1).for_each(go_on);
        }
        if let Some(found) = graph.loop_ending(index).filter(|found| waiting.get(&found.exit) >= Some(&found.header)) {
            visits[found.exit].is_join = true;
            visits[found.header].starts_divergent_loop = true;
        }
    }
    for (index, node) in graph.nodes.iter().enumerate().skip(1) {
        let is_own = has_own_mask[index] || visits[index].starts_divergent_loop;
        visits[index].mask_of = if is_own { index } else { visits[node.dominator].mask_of };
    }
    visits
}
