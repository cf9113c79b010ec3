//! Writes the merged kernel: each instruction once, or once for each group in a row.

use super::plan::{Fork, Plan};
use crate::compiler::graph::Graph;
use crate::compiler::llvm::Opcode::*;
use crate::compiler::llvm::{Block, Builder, Context, Value};
use crate::compiler::target::Id;
use rustc_hash::FxHashMap;

pub struct Weaver<'a, 'c> {
    plan: &'a Plan<'c>,
    builder: Builder<'c>,
    /// The id of each group in x.
    groups: &'a [Value<'c>],
    /// What stands for an old value in each group; one entry if they share it.
    values: FxHashMap<Value<'c>, Vec<Value<'c>>>,
    /// Where the code of each old block begins.
    heads: FxHashMap<Block<'c>, Block<'c>>,
    /// The jumps that stand for the old edges: an old target, the new source, and what its phis get from each group.
    edges: Vec<(Block<'c>, Block<'c>, Vec<Vec<Value<'c>>>)>,
}

impl<'a, 'c> Weaver<'a, 'c> {
    /// Goes on from the end of `start`. `given` has the parameters and local variables of the old function.
    /// Returns the empty block that failed guards lead to.
    pub fn weave(
        context: &'c Context,
        (graph, plan): (&Graph<'c>, &'a Plan<'c>),
        start: Block<'c>,
        given: FxHashMap<Value<'c>, Vec<Value<'c>>>,
        groups: &'a [Value<'c>],
    ) -> Block<'c> {
        let function = start.function();
        let blocks: Vec<_> =
            graph.blocks().map(|(_, block)| block).filter(|&block| !plan.is_in_region(block)).collect();
        let heads: FxHashMap<_, _> = blocks.iter().map(|&block| (block, function.add_block())).collect();
        let (builder, one_by_one) = (Builder::at_end(context, start), function.add_block());
        builder.jump(heads[&blocks[0]]);
        let mut weaver = Self { plan, builder, groups, values: given, heads, edges: Vec::new() };
        for &block in &blocks {
            weaver.builder.go_to(weaver.heads[&block]);
            for instruction in block.instructions().filter(|&instruction| instruction != block.terminator()) {
                let copies = match plan.isa.id_read_by(instruction) {
                    Some(Id::Group(0)) => groups.to_vec(),
                    _ => (0..weaver.copies_of(instruction)).map(|group| weaver.copy(instruction, group)).collect(),
                };
                weaver.values.insert(instruction, copies);
            }
            weaver.leave(block, one_by_one);
        }
        for (target, source, inputs) in &weaver.edges {
            for (phi, inputs) in phis(*target).zip(inputs) {
                weaver.values[&phi].iter().zip(inputs).for_each(|(new, &input)| new.add_incoming(input, *source));
            }
        }
        one_by_one
    }

    fn copies_of(&self, instruction: Value<'c>) -> usize {
        if self.plan.own.contains(&instruction) { self.groups.len() } else { 1 }
    }

    fn get(&self, old: Value<'c>, group: usize) -> Value<'c> {
        self.values.get(&old).map_or(old, |copies| copies[group.min(copies.len() - 1)])
    }

    /// A phi comes without its inputs, and a branch with its old targets.
    fn copy(&self, instruction: Value<'c>, group: usize) -> Value<'c> {
        if instruction.is(LLVMPHI) {
            return self.builder.phi(instruction.ty());
        }
        let copy = self.builder.copy(instruction);
        instruction.operands().enumerate().for_each(|(index, old)| copy.set_operand(index, self.get(old, group)));
        copy
    }

    fn leave(&mut self, block: Block<'c>, one_by_one: Block<'c>) {
        let terminator = block.terminator();
        match self.plan.forks.get(&block) {
            None => {
                let copy = self.copy(terminator, 0);
                for target in block.successors() {
                    copy.replace_operand(target.label(), self.heads[&target].label());
                    self.note_edge(block, target);
                }
            }
            Some(&Fork::Guard(onward)) => {
                let conditions = (0..self.groups.len()).map(|group| self.get(terminator.operand(0), group));
                let all = if onward == 0 { LLVMAnd } else { LLVMOr };
                let condition = conditions.reduce(|one, other| self.builder.binary(all, one, other));
                let mut targets = [one_by_one; 2];
                if let (Some(condition), Some(target)) = (condition, block.successors().nth(onward)) {
                    targets[onward] = self.heads[&target];
                    self.builder.branch(condition, targets[0], targets[1]);
                    self.note_edge(block, target);
                }
            }
            Some(Fork::Region { blocks, join }) => {
                let results: Vec<_> =
                    (0..self.groups.len()).map(|group| self.take_turn(block, blocks, *join, group)).collect();
                let by_phi = (0..phis(*join).count()).map(|phi| results.iter().map(|each| each[phi]).collect());
                self.edges.push((*join, self.builder.block(), by_phi.collect()));
                self.builder.jump(self.heads[join]);
            }
        }
    }

    fn note_edge(&mut self, from: Block<'c>, to: Block<'c>) {
        let inputs =
            phis(to).map(|phi| (0..self.groups.len()).map(|group| self.get(input_from(phi, from), group)).collect());
        self.edges.push((to, self.builder.block(), inputs.collect()));
    }

    /// Copies a region for one group, and returns what the phis of its join get.
    fn take_turn(&mut self, fork: Block<'c>, blocks: &[Block<'c>], join: Block<'c>, group: usize) -> Vec<Value<'c>> {
        let new: FxHashMap<_, _> = blocks.iter().chain([&join]).map(|&old| (old, self.builder.add_block())).collect();
        let sources: Vec<_> = [fork].into_iter().chain(blocks.iter().copied()).collect();
        let (fork_copy, end) = (self.builder.block(), new[&join]);
        let copy_of = |weaver: &Self, old: Value<'c>, new: &FxHashMap<Block<'c>, Block<'c>>| {
            if weaver.plan.isa.id_read_by(old) == Some(Id::Group(0)) {
                return weaver.groups[group];
            }
            let copy = weaver.copy(old, group);
            for index in (0..old.operands().count()).filter(|_| old.is(LLVMPHI)) {
                let from = old.incoming_block(index);
                if sources.contains(&from) {
                    let source = if from == fork { fork_copy } else { new[&from] };
                    copy.add_incoming(weaver.get(old.operand(index), group), source);
                }
            }
            if old == old.block().terminator() {
                old.block().successors().for_each(|target| copy.replace_operand(target.label(), new[&target].label()));
            }
            copy
        };
        copy_of(self, fork.terminator(), &new);
        for &block in blocks {
            self.builder.go_to(new[&block]);
            for instruction in block.instructions() {
                let copy = copy_of(self, instruction, &new);
                self.values.insert(instruction, vec![copy]);
            }
        }
        self.builder.go_to(end);
        phis(join).map(|phi| copy_of(self, phi, &new)).collect()
    }
}

fn phis(block: Block<'_>) -> impl Iterator<Item = Value<'_>> {
    block.instructions().filter(|instruction| instruction.is(LLVMPHI))
}

fn input_from<'c>(phi: Value<'c>, block: Block<'c>) -> Value<'c> {
    let mut inputs = phi.operands().enumerate();
    inputs.find(|&(index, _)| phi.incoming_block(index) == block).map_or(phi.ty().poison(), |(_, input)| input)
}
