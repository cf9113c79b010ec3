//! A function's control flow as an acyclic graph, in an order that keeps each loop and each dominated region
//! together.
//!
//! The function has to be in [normal form](normalise): each loop has one way in, one jump back and one block
//! that its exits lead to. The jump back becomes an edge to a node that ends the loop.

use crate::compiler::llvm::{Block, Function, Machine, Module};
use std::collections::{HashMap, HashSet};

/// Gives each function the form that [`Graph`] needs. Any simplification may undo it.
pub fn normalise(module: &Module<'_>, machine: &Machine) -> Result<(), String> {
    module.functions().filter(|function| !function.is_declaration()).for_each(Function::make_reducible);
    machine.run(module, "function(lower-switch,loop-simplify,unify-loop-exits,loop-simplify,lcssa)")
}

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

/// A depth-first search's results.
struct Search<T> {
    reverse_postorder: Vec<T>,
    back_edges: Vec<(T, T)>,
}

fn search<T: Copy + Eq + std::hash::Hash>(entry: T, successors: impl Fn(T) -> Vec<T>) -> Search<T> {
    let (mut order, mut back_edges) = (Vec::new(), Vec::new());
    let (mut is_on_path, mut path) = (HashMap::from([(entry, true)]), vec![(entry, successors(entry))]);
    while let Some((from, unvisited)) = path.last_mut() {
        let from = *from;
        let Some(to) = unvisited.pop() else {
            is_on_path.insert(from, false);
            order.push(from);
            path.pop();
            continue;
        };
        match is_on_path.get(&to) {
            Some(true) => back_edges.push((from, to)),
            Some(false) => {}
            None => {
                is_on_path.insert(to, true);
                path.push((to, successors(to)));
            }
        }
    }
    order.reverse();
    Search { reverse_postorder: order, back_edges }
}

/// The blocks that a jump backwards leads to. Every cycle has one, in normal form or not.
pub fn loop_heads(function: Function<'_>) -> Vec<Block<'_>> {
    let Some(entry) = function.blocks().next() else { return Vec::new() };
    let mut seen = HashSet::new();
    let heads = search(entry, |block| block.successors().collect()).back_edges.into_iter().map(|(_, head)| head);
    heads.filter(|&head| seen.insert(head)).collect()
}

/// A loop, before its nodes are numbered.
struct Cycle<'c> {
    before: Block<'c>,
    header: Block<'c>,
    latch: Block<'c>,
    exit: Place<'c>,
}

fn cycles<'c>(entry: Block<'c>) -> Result<Vec<Cycle<'c>>, &'static str> {
    let Search { reverse_postorder, back_edges } = search(entry, |block| block.successors().collect());
    let mut predecessors = HashMap::<_, Vec<_>>::new();
    for block in reverse_postorder {
        block.successors().for_each(|successor| predecessors.entry(successor).or_default().push(block));
    }
    let cycle = |(latch, header): (Block<'c>, Block<'c>)| {
        let (mut body, mut pending) = (HashSet::from([header]), vec![latch]);
        while let Some(block) = pending.pop() {
            if body.insert(block) {
                pending.extend(predecessors.get(&block).ok_or("a loop has several entries")?);
            }
        }
        let exits = body.iter().flat_map(|block| block.successors()).filter(|block| !body.contains(block));
        let exits: Vec<_> = exits.collect::<HashSet<_>>().into_iter().collect();
        let before = predecessors[&header].iter().copied().find(|&block| block != latch);
        match (before, predecessors[&header].len(), &exits[..]) {
            (Some(before), 2, []) => Ok(Cycle { before, header, latch, exit: Place::End }),
            (Some(before), 2, &[exit]) if predecessors[&exit].iter().all(|block| body.contains(block)) => {
                Ok(Cycle { before, header, latch, exit: Place::Block(exit) })
            }
            _ => Err("a loop could not be given one entry and one exit"),
        }
    };
    back_edges.into_iter().map(cycle).collect()
}

impl<'c> Graph<'c> {
    pub fn of(function: Function<'c>) -> Result<Self, &'static str> {
        let entry = function.blocks().next().ok_or("it has no body")?;
        let cycles = cycles(entry)?;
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
        let to_exits =
            cycles.iter().flat_map(|c| [(Place::Block(c.before), c.exit), (Place::Repeat(c.header), c.exit)]);
        let to_exits: HashMap<_, _> = to_exits.collect();
        let all_edges = |place| [successors(place), to_exits.get(&place).into_iter().copied().collect()].concat();

        let sorted = search(Place::Block(entry), all_edges).reverse_postorder;
        let dominators = dominators(&sorted, all_edges);
        let mut children = vec![Vec::new(); sorted.len()];
        (1..sorted.len()).for_each(|node| children[dominators[node]].push(node));
        let (mut order, mut pending) = (Vec::new(), vec![0]);
        while let Some(node) = pending.pop() {
            order.push(node);
            pending.extend(children[node].iter().rev());
        }

        let index: HashMap<_, _> = order.iter().map(|&node| sorted[node]).zip(0..).collect();
        let number = |place| index[&place];
        let numbered = |c: &Cycle<'c>| Loop {
            header: number(Place::Block(c.header)),
            repeat: number(Place::Repeat(c.header)),
            exit: number(c.exit),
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

/// The immediate dominator of each node of an acyclic graph that is `sorted` topologically.
fn dominators<'c>(sorted: &[Place<'c>], successors: impl Fn(Place<'c>) -> Vec<Place<'c>>) -> Vec<usize> {
    let index: HashMap<_, _> = sorted.iter().copied().zip(0..).collect();
    let mut dominators: Vec<Option<usize>> = vec![None; sorted.len()];
    for (from, &place) in sorted.iter().enumerate() {
        for to in successors(place).into_iter().map(|place| index[&place]) {
            let (mut one, mut other) = (from, dominators[to].unwrap_or(from));
            while one != other {
                (one, other) = (one.min(other), dominators[one.max(other)].unwrap_or(0));
            }
            dominators[to] = Some(one);
        }
    }
    dominators.into_iter().map(|dominator| dominator.unwrap_or(0)).collect()
}
