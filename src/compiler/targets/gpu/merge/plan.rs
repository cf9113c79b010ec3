//! Finds what neighbouring groups can do once for all of them, and whether they can be merged at all.

use crate::compiler::graph::Graph;
use crate::compiler::llvm::Opcode::*;
use crate::compiler::llvm::{Block, Value};
use crate::compiler::target::{Family, Id, space};
use crate::compiler::targets::gpu::is_about_others;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeSet;

/// What becomes of a branch that the groups may take differently.
pub enum Fork<'c> {
    /// It is a way out before anything is done. The groups go on together if all pass, to the successor with this
    /// index, and otherwise start again one by one.
    Guard(usize),
    /// Each group goes through these blocks in its turn, and all meet at `join`.
    Region { blocks: Vec<Block<'c>>, join: Block<'c> },
}

pub struct Plan<'c> {
    pub isa: Family,
    /// The values, local variables and effects that each group has for itself.
    pub own: FxHashSet<Value<'c>>,
    pub forks: FxHashMap<Block<'c>, Fork<'c>>,
}

/// Whether running an instruction for other groups in between changes nothing.
fn can_interleave(instruction: Value<'_>, isa: Family) -> bool {
    if isa.is_barrier(instruction) || isa.id_read_by(instruction).is_some() {
        return true;
    }
    let Some(name) = instruction.intrinsic() else { return !instruction.is(LLVMCall) && !instruction.is(LLVMAlloca) };
    instruction.is_pure() && !is_about_others(instruction)
        || ["assume", "experimental.noalias.scope.decl"].contains(&&*name)
}

impl<'c> Plan<'c> {
    /// `locals` are the local variables, which no constant refers to.
    pub fn of(graph: &Graph<'c>, locals: &[Value<'c>], isa: Family) -> Result<Self, &'static str> {
        let instructions: Vec<_> = graph.blocks().flat_map(|(_, block)| block.instructions()).collect();
        if !instructions.iter().all(|&instruction| can_interleave(instruction, isa)) {
            return Err("it has a call, a private array or a sub-group function");
        }
        let may_part = locals.is_empty() && !instructions.iter().any(|&instruction| isa.is_barrier(instruction));
        let mut plan = Self { isa, own: FxHashSet::default(), forks: FxHashMap::default() };
        loop {
            let before = plan.own.len();
            instructions.iter().for_each(|&instruction| plan.spread(instruction, locals));
            let mut within = Vec::new();
            plan.forks.clear();
            for (node, block) in graph.blocks() {
                if plan.own.contains(&block.terminator()) && !within.contains(&block) {
                    let fork =
                        guard(graph, node, isa).filter(|_| may_part).map_or_else(|| region(graph, node, isa), Ok)?;
                    if let Fork::Region { blocks, join } = &fork {
                        plan.own.extend(blocks.iter().flat_map(|block| block.instructions()));
                        plan.own.extend(join.instructions().filter(|instruction| instruction.is(LLVMPHI)));
                        within.extend(blocks);
                    }
                    plan.forks.insert(block, fork);
                }
            }
            if plan.own.len() == before {
                return Ok(plan);
            }
        }
    }

    fn spread(&mut self, instruction: Value<'c>, locals: &[Value<'c>]) {
        let is_update = instruction.is(LLVMAtomicRMW) || instruction.is(LLVMAtomicCmpXchg);
        if is_update
            || self.isa.id_read_by(instruction) == Some(Id::Group(0))
            || instruction.operands().any(|operand| self.own.contains(&operand))
        {
            self.own.insert(instruction);
        }
        let is_own_write = self.own.contains(&instruction) && !instruction.is(LLVMLoad);
        match instruction.address().filter(|_| is_own_write).map(Value::root) {
            Some(variable) if locals.contains(&variable) => _ = self.own.insert(variable),
            Some(pointer) if pointer.ty().address_space() != Some(space::GLOBAL) => self.own.extend(locals),
            _ => {}
        }
    }

    /// Whether a block is part of a [`Fork::Region`].
    pub fn is_in_region(&self, block: Block<'c>) -> bool {
        self.forks.values().any(|fork| matches!(fork, Fork::Region { blocks, .. } if blocks.contains(&block)))
    }
}

fn guard<'c>(graph: &Graph<'c>, node: usize, isa: Family) -> Option<Fork<'c>> {
    let has_no_effect = |instruction: Value<'c>| instruction.is_pure() || isa.id_read_by(instruction).is_some();
    let is_harmless = |earlier: usize| {
        graph.nodes[earlier].depth == 0
            && graph.block(earlier).is_some_and(|block| block.instructions().all(has_no_effect))
    };
    let only_returns = |block: Block<'c>| block.instructions().all(|instruction| instruction.is(LLVMRet));
    let way_out = graph.block(node)?.successors().position(only_returns)?;
    (0..=node).all(is_harmless).then_some(Fork::Guard(1 - way_out))
}

fn region<'c>(graph: &Graph<'c>, fork: usize, isa: Family) -> Result<Fork<'c>, &'static str> {
    const LOOP: &str = "its groups may differ in the loops that they run";
    let (mut nodes, mut ahead) = (vec![fork], BTreeSet::from_iter(graph.nodes[fork].successors.iter().copied()));
    while ahead.len() > 1
        && let Some(node) = ahead.pop_first()
    {
        let block = graph.block(node).filter(|_| graph.loop_at(node).is_none()).ok_or(LOOP)?;
        if !nodes.contains(&graph.nodes[node].dominator) || block.instructions().any(|each| isa.is_barrier(each)) {
            return Err("its groups may take ways that do not meet again in time");
        }
        nodes.push(node);
        ahead.extend(&graph.nodes[node].successors);
    }
    let join = ahead.first().and_then(|&node| graph.block(node)).ok_or(LOOP)?;
    Ok(Fork::Region { blocks: nodes[1..].iter().filter_map(|&node| graph.block(node)).collect(), join })
}
