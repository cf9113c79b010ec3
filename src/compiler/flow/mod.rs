//! Finds out where work-items that run together agree, in their values and in the way that they take.
//!
//! The vectoriser asks this about the work-items of one vector, and the barrier pass and the sanitizer about those of
//! a whole group.

mod schedule;
mod shape;

pub use crate::compiler::graph::{Graph, Loop};
pub use schedule::Visit;
pub use shape::{Shape, Spread};

use crate::compiler::llvm::{Editor, Opcode, Value};
use rustc_hash::FxHashMap;

/// The work-items that run together: `rows` vectors of `lanes` each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Team {
    pub lanes: u32,
    pub rows: u32,
}

impl Team {
    pub const ALONE: Self = Self { lanes: 1, rows: 1 };

    pub fn items(self) -> u32 {
        self.lanes * self.rows
    }

    /// A single lane cannot differ from its neighbours, nor a single row.
    fn fit(self, shape: Shape) -> Shape {
        Shape {
            spread: if self.lanes == 1 { Spread::Same } else { shape.spread },
            by_row: shape.by_row && self.rows > 1,
            ..shape
        }
    }
}

pub struct Flow<'c> {
    /// One for each node of the graph.
    pub visits: Vec<Visit>,
    shapes: FxHashMap<Value<'c>, Shape>,
    team: Team,
}

impl<'c> Flow<'c> {
    /// `given` has the shapes of the parameters and instructions that only the caller understands.
    pub fn of(
        module: &Editor<'c>,
        graph: &Graph<'c>,
        team: Team,
        given: impl Fn(Value<'c>, &Self) -> Option<Shape>,
    ) -> Self {
        let mut flow = Self { visits: schedule::schedule(graph, |_| false), shapes: FxHashMap::default(), team };
        for parameter in graph.block(0).iter().flat_map(|entry| entry.function().parameters()) {
            flow.shapes.insert(parameter, team.fit(given(parameter, &flow).unwrap_or(Shape::UNIFORM)));
        }
        let blocks: Vec<(_, Vec<_>)> =
            graph.blocks().map(|(node, block)| (node, block.instructions().collect())).collect();
        // Everything starts as uniform as it can be. A phi only ever gets less so, which ends the loop.
        loop {
            let mut changed = false;
            for (node, instructions) in &blocks {
                for &value in instructions {
                    let shape = team.fit(given(value, &flow).unwrap_or_else(|| flow.infer(module, value, *node)));
                    changed |= flow.shapes.insert(value, shape) != Some(shape);
                }
            }
            if !changed {
                return flow;
            }
            flow.visits = schedule::schedule(graph, |node| flow.diverges(graph, node));
        }
    }

    pub fn shape(&self, value: Value<'c>) -> Shape {
        self.shapes.get(&value).copied().unwrap_or_else(|| Shape::of_constant(value))
    }

    /// Whether work-items may leave a node by different edges.
    pub fn diverges(&self, graph: &Graph<'c>, node: usize) -> bool {
        let is_branch = matches!(graph.nodes[node].successors[..], [one, other] if one != other);
        is_branch && graph.block(node).is_some_and(|block| !self.shape(block.terminator().operand(0)).is_uniform())
    }

    fn infer(&self, module: &Editor<'c>, value: Value<'c>, node: usize) -> Shape {
        if value.is(Opcode::LLVMPHI) {
            let known = value.operands().chain([value]).filter(|v| v.opcode().is_none() || self.shapes.contains_key(v));
            let met = known.map(|value| self.shape(value)).reduce(Shape::meet).unwrap_or(Shape::UNIFORM);
            return if self.visits[node].is_join { Shape { by_row: true, ..met.doubted() } } else { met };
        }
        if value.is_pure() {
            return shape::of_pure(module, value, self.team.lanes, |operand| self.shape(operand));
        }
        match value.address().filter(|_| value.is_plain_access()).map(|address| self.shape(address)) {
            Some(Shape { spread: Spread::Same, by_row, .. }) => Shape { by_row, ..Shape::UNIFORM },
            Some(Shape { by_row, .. }) => Shape { by_row, ..Shape::VARYING },
            None => Shape::VARYING,
        }
    }
}
