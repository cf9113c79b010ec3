//! A function's control flow as an acyclic graph, in an order that keeps each loop and each dominated region
//! together.
//!
//! The function has to be in the form that the pass `normalise` leaves: each loop has a preheader, one latch and at
//! most one exit block. The back edge becomes an edge to a node that ends the loop.

use super::llvm::{Block, Function, NaturalLoop};
use rustc_hash::{FxHashMap as HashMap, FxHashSet as HashSet};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Place<'c> {
    Block(Block<'c>),
    /// Where the work-items meet that go round the loop with this header again.
    Repeat(Block<'c>),
    /// Where they meet that have returned.
    End,
}

pub struct Node<'c> {
    pub place: Place<'c>,
    /// In the order of the terminator's targets. None for a [`Place::Repeat`].
    pub successors: Vec<usize>,
    /// A loop's exit counts as dominated by the block before the loop.
    pub dominator: usize,
    /// The nodes that this one dominates immediately.
    pub children: Vec<usize>,
    /// How many loops hold the node.
    pub depth: u32,
}

/// Its nodes are `header..=repeat`.
#[derive(Clone, Copy)]
pub struct Loop {
    pub header: usize,
    pub repeat: usize,
    /// The end of the function if the loop has no exit.
    pub exit: usize,
}

pub struct Graph<'c> {
    /// The entry is first and the end is last. Every edge leads to a later node.
    pub nodes: Vec<Node<'c>>,
    /// Outer ones first.
    pub loops: Vec<Loop>,
    pub index: HashMap<Place<'c>, usize>,
}

fn reverse_postorder<'c>(entry: Place<'c>, successors: impl Fn(Place<'c>) -> Vec<Place<'c>>) -> Vec<Place<'c>> {
    let (mut order, mut seen, mut path) = (Vec::new(), HashSet::from_iter([entry]), vec![(entry, successors(entry))]);
    while let Some((_, unvisited)) = path.last_mut() {
        match unvisited.pop() {
            Some(to) if seen.insert(to) => path.push((to, successors(to))),
            Some(_) => {}
            None => order.extend(path.pop().map(|(place, _)| place)),
        }
    }
    order.reverse();
    order
}

impl<'c> Graph<'c> {
    pub fn of(function: Function<'c>) -> Result<Self, &'static str> {
        let entry = function.blocks().next().ok_or("it has no body")?;
        let cycles = function.loops().ok_or("a loop could not be given one entry and one exit")?;
        let exit_of = |exit: Option<Block<'c>>| exit.map_or(Place::End, Place::Block);
        let back_edges: HashSet<_> = cycles.iter().map(|cycle| (cycle.latch, cycle.header)).collect();
        let successors = |place| match place {
            Place::Block(block) if block.successors().next().is_none() => vec![Place::End],
            Place::Block(block) => {
                let target = |to| if back_edges.contains(&(block, to)) { Place::Repeat(to) } else { Place::Block(to) };
                block.successors().map(target).collect()
            }
            _ => Vec::new(),
        };
        // These edges put a loop's exit after the loop, and outside the region of its header.
        let to_exits = cycles
            .iter()
            .flat_map(|c| [Place::Block(c.preheader), Place::Repeat(c.header)].map(|from| (from, exit_of(c.exit))));
        let to_exits: HashMap<_, _> = to_exits.collect();
        let all_edges = |place| [successors(place), to_exits.get(&place).into_iter().copied().collect()].concat();

        let sorted = reverse_postorder(Place::Block(entry), all_edges);
        let rank: HashMap<_, _> = sorted.iter().copied().zip(0usize..).collect();
        if sorted.iter().any(|&from| all_edges(from).iter().any(|to| rank[to] <= rank[&from])) {
            return Err("a loop has several entries");
        }
        let mut dominators = vec![0; sorted.len()];
        let of_blocks = function.dominators().into_iter().map(|(block, by)| (Place::Block(block), by));
        let of_repeats = cycles.iter().map(|c| (Place::Repeat(c.header), c.latch));
        let of_exits = cycles.iter().filter_map(|c| Some((Place::Block(c.exit?), c.preheader)));
        for (place, by) in of_blocks.chain(of_repeats).chain(of_exits) {
            dominators[rank[&place]] = rank[&Place::Block(by)];
        }
        let before_end = (0..sorted.len()).filter(|&node| all_edges(sorted[node]).contains(&Place::End));
        dominators[rank[&Place::End]] =
            before_end.reduce(|one, other| nearest_common(&dominators, one, other)).unwrap_or(0);

        let mut children = vec![Vec::new(); sorted.len()];
        (1..sorted.len()).for_each(|node| children[dominators[node]].push(node));
        let (mut order, mut pending) = (Vec::new(), vec![0]);
        while let Some(node) = pending.pop() {
            order.push(node);
            pending.extend(children[node].iter().rev());
        }

        let index: HashMap<_, _> = order.iter().map(|&node| sorted[node]).zip(0..).collect();
        let number = |place| index[&place];
        let numbered = |c: &NaturalLoop<'c>| Loop {
            header: number(Place::Block(c.header)),
            repeat: number(Place::Repeat(c.header)),
            exit: number(exit_of(c.exit)),
        };
        let mut loops: Vec<_> = cycles.iter().map(numbered).collect();
        loops.sort_by_key(|found| found.header);
        let node = |node: usize| Node {
            place: sorted[node],
            successors: successors(sorted[node]).into_iter().map(number).collect(),
            dominator: number(sorted[dominators[node]]),
            children: children[node].iter().map(|&child| number(sorted[child])).collect(),
            depth: 0,
        };
        let mut nodes: Vec<_> = order.into_iter().map(node).collect();
        loops.iter().flat_map(|found| found.header..=found.repeat).for_each(|node| nodes[node].depth += 1);
        Ok(Self { nodes, loops, index })
    }

    /// Each block with the number of its node.
    pub fn blocks(&self) -> impl Iterator<Item = (usize, Block<'c>)> {
        (0..self.nodes.len()).filter_map(|node| Some((node, self.block(node)?)))
    }

    pub fn block(&self, node: usize) -> Option<Block<'c>> {
        if let Place::Block(block) = self.nodes[node].place { Some(block) } else { None }
    }

    pub fn node_of(&self, block: Block<'c>) -> Option<usize> {
        self.index.get(&Place::Block(block)).copied()
    }

    /// The loop that starts at `node`.
    pub fn loop_at(&self, node: usize) -> Option<Loop> {
        self.loops.binary_search_by_key(&node, |found| found.header).ok().map(|at| self.loops[at])
    }

    /// The loop that `node` ends.
    pub fn loop_ending(&self, node: usize) -> Option<Loop> {
        let Place::Repeat(header) = self.nodes[node].place else { return None };
        self.loop_at(self.node_of(header)?)
    }
}

/// The nearest common dominator of two nodes, where each node comes after its dominator.
fn nearest_common(dominators: &[usize], mut one: usize, mut other: usize) -> usize {
    while one != other {
        (one, other) = (one.min(other), dominators[one.max(other)]);
    }
    one
}
