//! Emits the widened function's blocks, in the order of the schedule.
//!
//! Masks and phis are kept in variables, which the edges write; LLVM then rebuilds the SSA form. Every other value
//! needs nothing, since the schedule preserves dominance.

use super::fast_checks::ALL_AGREE;
use super::values::{Wide, components};
use super::{Widener, is_hint};
use crate::compiler::flow::Graph;
use crate::compiler::llvm::{Block, Compare, Opcode, Value};

/// A block of at most this much arithmetic runs even with no lane active: the test would cost as much.
const CHEAPER_THAN_TEST: usize = 6;

struct Control<'w, 'a, 'c> {
    widener: &'w mut Widener<'a, 'c>,
    graph: &'w Graph<'c>,
    /// For each node.
    stops: Vec<Stop<'c>>,
}

struct Stop<'c> {
    start: Block<'c>,
    /// A variable for each row, if the node has a mask of its own.
    mask_cells: Vec<Value<'c>>,
    mask: Option<Vec<Value<'c>>>,
    /// Each phi with its variables.
    phis: Vec<(Value<'c>, Wide<'c>)>,
}

pub fn emit<'c>(widener: &mut Widener<'_, 'c>, graph: &Graph<'c>) {
    let starts: Vec<_> = graph.nodes.iter().map(|_| widener.builder.add_block()).collect();
    widener.builder.jump(starts[0]);
    let stop = |(node, start): (usize, _)| {
        let has_mask = node != 0 && widener.flow.visits[node].mask_of == node;
        let rows = widener.all_rows().filter(|_| has_mask);
        let phis = graph.block(node).into_iter().flat_map(Block::instructions).take_while(|i| i.is(Opcode::LLVMPHI));
        Stop {
            start,
            mask_cells: rows.map(|_| widener.variable(widener.mask_type())).collect(),
            mask: None,
            phis: phis.map(|phi| (phi, cells_for(widener, phi))).collect(),
        }
    };
    let stops = starts.into_iter().enumerate().map(stop).collect();
    let mut control = Control { widener, graph, stops };
    (0..graph.nodes.len()).for_each(|node| control.visit(node));
}

fn cells_for<'c>(widener: &Widener<'_, 'c>, phi: Value<'c>) -> Wide<'c> {
    let vectors =
        |_| components(phi.ty()).into_iter().map(|part| widener.variable(widener.vector_type(part))).collect();
    Wide {
        bases: widener.rows_of(phi).filter(|_| widener.has_bases(phi)).map(|_| widener.variable(phi.ty())).collect(),
        vectors: widener.rows_of(phi).filter(|_| widener.has_vectors(phi)).map(vectors).collect(),
    }
}

impl<'c> Control<'_, '_, 'c> {
    fn read(&self, cell: Value<'c>) -> Value<'c> {
        self.widener.builder.load(cell.allocated_type(), cell)
    }

    fn visit(&mut self, node: usize) {
        self.widener.builder.go_to(self.stops[node].start);
        self.take_mask(node);
        self.clear_children(node);
        if let Some(found) = self.graph.loop_ending(node) {
            let (builder, header) = (&self.widener.builder, &self.stops[found.header]);
            header.mask_cells.iter().zip(self.active()).for_each(|(&cell, mask)| _ = builder.store(mask, cell));
            return builder.jump(header.start);
        }
        let Some(block) = self.graph.block(node) else { return self.widener.builder.ret(None) };
        for (phi, cells) in &self.stops[node].phis {
            let wide = cells.with_parts(cells.parts().map(|(_, cell)| self.read(cell)));
            self.widener.values.insert(*phi, wide);
        }
        for instruction in block.instructions().skip(self.stops[node].phis.len()) {
            if instruction != block.terminator() && !is_hint(instruction) {
                let wide = self.widener.instruction(instruction);
                self.widener.values.insert(instruction, wide);
            }
        }
        self.leave(node, block);
    }

    /// Skips the node, and all that it dominates, if nobody is here.
    fn take_mask(&mut self, node: usize) {
        let visit = &self.widener.flow.visits[node];
        if !self.stops[node].mask_cells.is_empty() {
            let mask: Vec<_> = self.stops[node].mask_cells.iter().map(|&cell| self.read(cell)).collect();
            if let Some(next) = visit.next(&[]).filter(|_| !visit.starts_divergent_loop && !self.is_cheap(node)) {
                let builder = &self.widener.builder;
                let only_if = |condition| {
                    let body = builder.add_block();
                    builder.branch(condition, body, self.stops[next].start);
                    builder.go_to(body);
                };
                let (passes, before) = (self.does_any_lane_pass(node), self.graph.nodes[node].dominator);
                passes.inspect(|&passes| only_if(passes));
                if passes.is_none() || self.widener.flow.visits[before].mask_of != 0 {
                    only_if(self.widener.any(self.widener.union(&mask)));
                }
            }
            self.stops[node].mask = Some(mask);
        }
        self.widener.mask = self.stops[visit.mask_of].mask.clone();
    }

    /// For a node behind a test such as `id < n`, one scalar comparison tells whether any lane passed, active or not.
    fn does_any_lane_pass(&self, node: usize) -> Option<Value<'c>> {
        let (widener, before) = (&*self.widener, self.graph.nodes[node].dominator);
        let (builder, branch) = (&widener.builder, self.graph.block(before)?.terminator());
        let is_only_way =
            self.graph.block(node)?.predecessor_count() == 1 && self.graph.nodes[before].successors.len() == 2;
        let test = is_only_way
            .then(|| branch.operand(0))
            .filter(|&test| test.is(Opcode::LLVMICmp) && widener.rows_of(test).len() == 1)?;
        let [left, right] = [0, 1].map(|index| test.operand(index));
        let (id, bound) = if widener.is_same(right) { (left, right) } else { (right, left) };
        (widener.is_same(bound) && widener.flow.shape(id).counts_lanes(id.ty().bits(), widener.lanes()))
            .then_some(())?;

        let (first, last) = (widener.base(id, 0), i64::from(widener.lanes()) - 1);
        let is_then = self.graph.nodes[before].successors[0] == node;
        let passes = |lane| {
            let value = builder.with(Opcode::LLVMOr, first, lane);
            let holds = builder.like(
                test,
                &[left, right].map(|side| if side == id { value } else { widener.base(side, 0) }),
                test.ty(),
            );
            if is_then { holds } else { widener.not(holds) }
        };
        Some(builder.freeze(match (test.predicate(), is_then) {
            (Compare::LLVMIntEQ, true) | (Compare::LLVMIntNE, false) => {
                builder.compare(Compare::LLVMIntEQ, first, builder.with(Opcode::LLVMAnd, widener.base(bound, 0), !last))
            }
            _ => builder.binary(Opcode::LLVMOr, passes(0), passes(last)),
        }))
    }

    fn is_cheap(&self, node: usize) -> bool {
        let (Some(block), &[next]) = (self.graph.block(node), &self.graph.nodes[node].successors[..]) else {
            return false;
        };
        let is_free =
            |&i: &Value<'c>| i.is_pure() && !i.is_division() && !i.is(Opcode::LLVMFDiv) && !i.is(Opcode::LLVMCall);
        let instructions = block.instructions();
        self.widener.flow.visits[next].is_join
            && self.graph.nodes[node].children.is_empty()
            && self.graph.nodes[next].depth == self.graph.nodes[node].depth
            && instructions.enumerate().all(|(count, instruction)| count <= CHEAPER_THAN_TEST && is_free(&instruction))
    }

    /// Every edge to a child starts in this node's region, so nothing is carried over from an earlier round.
    fn clear_children(&self, node: usize) {
        let builder = &self.widener.builder;
        for child in self.graph.nodes[node].children.iter().map(|&child| &self.stops[child]) {
            child.mask_cells.iter().for_each(|&cell| _ = builder.store(cell.allocated_type().zero(), cell));
            let cells = child.phis.iter().flat_map(|(_, cells)| cells.parts());
            cells.for_each(|(_, cell)| _ = builder.store(cell.allocated_type().undefined(), cell));
        }
    }

    fn active(&self) -> Vec<Value<'c>> {
        let everyone = || self.widener.all_rows().map(|_| self.widener.mask_type().all_ones()).collect();
        self.widener.mask.clone().unwrap_or_else(everyone)
    }

    fn leave(&self, node: usize, block: Block<'c>) {
        let (widener, builder) = (&*self.widener, &self.widener.builder);
        let go_on =
            |targets: &[usize]| builder.jump(self.stops[widener.flow.visits[node].next(targets).unwrap_or(0)].start);
        let all_to = |target| {
            self.cross(node, block, target, &self.active());
            go_on(&[target]);
        };
        match self.graph.nodes[node].successors[..] {
            [then, otherwise] if widener.flow.diverges(self.graph, node) => {
                // An inactive lane's condition may be poison.
                let condition = |row| builder.freeze(widener.vectors(block.terminator().operand(0), row)[0]);
                let conditions: Vec<_> = widener.all_rows().map(condition).collect();
                let opposites = conditions.iter().map(|&condition| widener.not(condition)).collect();
                for (target, conditions) in [(then, conditions), (otherwise, opposites)] {
                    let both = |(mask, condition)| builder.binary(Opcode::LLVMAnd, mask, condition);
                    self.cross(
                        node,
                        block,
                        target,
                        &self.active().into_iter().zip(conditions).map(both).collect::<Vec<_>>(),
                    );
                }
                go_on(&[then, otherwise]);
            }
            [then, otherwise] if then != otherwise => {
                let edges = [then, otherwise].map(|target| (builder.add_block(), target));
                let test = block.terminator().operand(0);
                builder.branch(widener.base(test, 0), edges[0].0, edges[1].0);
                if test.calls(ALL_AGREE) {
                    builder.block().terminator().mark_likely();
                }
                for (edge, target) in edges {
                    builder.go_to(edge);
                    all_to(target);
                }
            }
            ref only => all_to(only[0]),
        }
    }

    /// Leaves the lanes of `mask` waiting at `target`, with their values for its phis.
    fn cross(&self, node: usize, from: Block<'c>, target: usize, mask: &[Value<'c>]) {
        let (widener, builder) = (&*self.widener, &self.widener.builder);
        for (&cell, &mask) in self.stops[target].mask_cells.iter().zip(mask) {
            builder.store(builder.binary(Opcode::LLVMOr, self.read(cell), mask), cell);
        }
        let leaves_loop = self.graph.nodes[target].depth < self.graph.nodes[node].depth;
        let others_are_there =
            widener.flow.visits[target].is_join && (leaves_loop || widener.flow.visits[node].waiting.contains(&target));
        for (phi, cells) in &self.stops[self.graph.loop_ending(target).map_or(target, |found| found.header)].phis {
            let Some((_, value)) = phi.operands().enumerate().find(|&(at, _)| phi.incoming_block(at) == from) else {
                continue;
            };
            let write = |cell, new, is_taken: &dyn Fn() -> Value<'c>| {
                builder
                    .store(if others_are_there { builder.select(is_taken(), new, self.read(cell)) } else { new }, cell);
            };
            for (row, &cell) in cells.bases.iter().enumerate() {
                write(cell, widener.base(value, row), &|| widener.any(mask[row]));
            }
            for (row, cells) in cells.vectors.iter().enumerate() {
                let parts = cells.iter().zip(widener.vectors(value, row));
                parts.for_each(|(&cell, new)| write(cell, new, &|| widener.condition(mask[row])));
            }
        }
    }
}
