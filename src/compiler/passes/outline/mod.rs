//! Cuts each function that is over the budget into *pieces*, which are functions of a bounded size. Many of LLVM's
//! passes take time for each pair of a function's blocks or instructions, and the code generators need some of those.
//!
//! The function is left to call its pieces in turn. Each takes the number of the block to start at, and returns that of
//! the next. Values pass between them in a frame. A loop that is cut stays a loop of those calls, so that work-items
//! meet again where they did.
//!
//! Needs all that only a kernel can do to be lowered.

mod memory;
mod pieces;
mod weight;

pub use memory::SHARED_BY_PIECES;

use super::normalise::NORMAL_FORM;
use crate::compiler::frame::{self, Slot};
use crate::compiler::graph::Graph;
use crate::compiler::llvm::{Block, Builder, Compare, Editor, Function, Linkage, Module, Opcode, Place, Value};
use crate::compiler::pipeline::Job;
use memory::Memory;
use pieces::Pieces;
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;
use weight::{BLOCK_WEIGHT, is_large};

/// Stands for the next block once the function has returned.
const RETURNED: u32 = u32::MAX;

/// A variable that is promoted before the cut need not stay in memory, and what is left may be within the budget.
const TIDY: &str = "sroa<preserve-cfg>,adce,simplifycfg<no-speculate-blocks;switch-to-lookup>";

pub fn has_large_function(module: &Editor<'_>, job: &Job) -> bool {
    module.functions().any(|function| is_large(function, job.budget))
}

pub fn large_functions(module: &mut Module<'_>, job: &mut Job) -> Result<(), String> {
    let name_of = |function: Function<'_>| {
        if function.name().is_empty() {
            function.set_name("ferricl_large");
        }
        function.name()
    };
    let large = |module: &mut Module<'_>| -> Vec<_> {
        module.edit(|module| module.functions().filter(|&each| is_large(each, job.budget)).map(name_of).collect())
    };
    for name in large(module) {
        job.machine.run_on(module, &name, TIDY)?;
    }
    module.make_reducible();
    for name in large(module) {
        module.edit(|module| module.kernel(&name).map(|function| function.stay_over_budgets(module.context)))?;
        job.machine.run_on(module, &name, &format!("{NORMAL_FORM},unreachableblockelim"))?;
        let most = job.budget.piece;
        let pieces = module.edit(|module| module.kernel(&name).map(|function| outline(module, function, most)))?;
        job.machine.run_on(module, &name, "mem2reg")?;
        pieces.iter().try_for_each(|piece| job.machine.run_on(module, piece, "simplifycfg<no-speculate-blocks>"))?;
    }
    Ok(())
}

/// Returns the names of the pieces.
fn outline<'c>(module: &Editor<'c>, function: Function<'c>, most: usize) -> Vec<String> {
    function.blocks().for_each(|block| shorten(module, block, most));
    let Ok(graph) = Graph::of(function) else { return Vec::new() };
    let cut = Cut::new(module, function, graph, most);
    let (context, entries) = (module.context, cut.entries());

    // These two blocks start and end what is left of the function.
    let (blocks, [head, tail]) = (function.blocks(), [(); 2].map(|()| function.add_block()));
    blocks.for_each(|block| function.take(block));
    let builder = Builder::at_end(context, head);
    builder.jump(tail);
    let mut slots = Vec::from_iter(cut.return_at(tail));
    for block in entries.iter().filter_map(|&node| cut.graph.block(node)) {
        let phis = block.instructions().take_while(|each| each.is(Opcode::LLVMPHI));
        slots.extend(phis.map(|phi| frame::demote_phi(module, phi)));
    }
    let variables = memory::sort_variables(&cut, function);
    slots.extend(cut.demote_shared_values(function));

    let memory = Memory::lay_out(&cut, slots, variables, head);
    let pieces: Vec<_> = (0..cut.starts.len()).map(|piece| cut.move_out(function, piece, &entries, &memory)).collect();
    head.terminator().erase();
    cut.call_in_turn(&builder, &pieces, &memory);
    builder.jump(tail);
    memory.place(&cut);
    pieces.iter().map(|piece| piece.name()).collect()
}

/// Splits a long block into parts of half a piece.
fn shorten<'c>(module: &Editor<'c>, block: Block<'c>, most: usize) {
    let length = (most / 2).saturating_sub(BLOCK_WEIGHT + 1).max(1);
    let body = block.instructions().filter(|&each| !each.is(Opcode::LLVMPHI) && each != block.terminator());
    body.skip(length - 1).step_by(length).for_each(|last| _ = block.split_after(last, module.context));
}

/// A function that is being cut. A block's number is that of its node.
struct Cut<'a, 'c> {
    module: &'a Editor<'c>,
    graph: Graph<'c>,
    pieces: Pieces,
    /// Each piece's entry block.
    starts: Vec<Block<'c>>,
    piece_of: FxHashMap<Block<'c>, usize>,
}

impl<'a, 'c> Cut<'a, 'c> {
    fn new(module: &'a Editor<'c>, function: Function<'c>, graph: Graph<'c>, most: usize) -> Self {
        let pieces = Pieces::of(&graph, most);
        let starts: Vec<_> = pieces.nodes.iter().map(|_| function.add_block()).collect();
        starts.iter().for_each(|&start| Builder::at_end(module.context, start).ret(None));
        let own = graph.blocks().map(|(node, block)| (block, pieces.at(node)));
        let piece_of = own.chain(starts.iter().copied().zip(0..)).collect();
        Self { module, graph, pieces, starts, piece_of }
    }

    fn piece_of(&self, block: Block<'c>) -> Option<usize> {
        self.piece_of.get(&block).copied()
    }

    /// The nodes at which a piece may start.
    fn entries(&self) -> BTreeSet<usize> {
        let edges = self.graph.blocks().flat_map(|(_, from)| from.successors().map(move |to| (from, to)));
        let crossing = edges.filter(|&(from, to)| self.piece_of(from) != self.piece_of(to));
        crossing.filter_map(|(_, to)| self.graph.node_of(to)).chain([0]).collect()
    }

    /// Leaves `tail` to return for the function. Gives the slot of the result, if there is one.
    fn return_at(&self, tail: Block<'c>) -> Option<Slot<'c>> {
        let (context, ty) = (self.module.context, tail.function().result());
        let mut slot = (ty != context.void()).then(|| Slot::new(ty));
        for last in self.graph.blocks().map(|(_, block)| block.terminator()).filter(|last| last.is(Opcode::LLVMRet)) {
            let builder = Builder::before(context, last);
            if let Some(slot) = &mut slot {
                slot.store(&builder, last.operand(0));
            }
            builder.ret(Some(context.u32(RETURNED)));
            last.erase();
        }
        let builder = Builder::at_end(context, tail);
        builder.ret(slot.as_mut().map(|slot| slot.load(&builder)));
        slot
    }

    /// A piece loads a value at its start if several of its blocks use that, and otherwise where it is first used.
    fn demote_shared_values(&self, function: Function<'c>) -> Vec<Slot<'c>> {
        let mut only_user = FxHashMap::default();
        for (_, block) in self.graph.blocks() {
            for value in block.instructions().flat_map(Value::operands) {
                let only = only_user.entry((value, self.piece_of(block))).or_insert(Some(block));
                only.take_if(|only| *only != block);
            }
        }
        frame::demote_far_values(self.module, function, |value, at| {
            let piece = self.piece_of(at.block())?;
            let is_at_hand =
                |value: Value<'c>| value.is(Opcode::LLVMAlloca) || self.piece_of(value.block()) == Some(piece);
            let is_only_user = only_user.get(&(value, Some(piece))) == Some(&Some(at.block()));
            (value.is_parameter() || !is_at_hand(value))
                .then(|| if is_only_user { at } else { self.starts[piece].terminator() })
        })
    }

    /// Makes `i32 piece(ptr frame, ptr variables, i32 start)`.
    fn move_out(
        &self,
        function: Function<'c>,
        index: usize,
        entries: &BTreeSet<usize>,
        memory: &Memory<'c>,
    ) -> Function<'c> {
        let (context, [frame, variables]) = (self.module.context, memory.areas);
        let piece =
            self.module.add_function("ferricl_piece", context.int(32), &[frame.ty(), variables.ty(), context.int(32)]);
        piece.set_linkage(Linkage::LLVMInternalLinkage);
        piece.copy_text_attributes(function);
        for name in ["noinline", "nounwind", "norecurse", "convergent"] {
            piece.add_attribute(Place::Function, context.attribute(name, 0));
        }
        piece.add_attribute(Place::Parameter(0), context.attribute("noalias", 0));

        let (nodes, start) = (&self.pieces.nodes[index], self.starts[index]);
        piece.take(start);
        start.terminator().erase();
        let builder = Builder::at_end(context, start);
        let cases = || entries.range(nodes.clone()).filter_map(|&node| Some((node as u64, self.graph.block(node)?)));
        cases().take(1).for_each(|(_, first)| builder.switch(piece.parameters()[2], first, cases().skip(1)));
        let mut exits = FxHashMap::default();
        for block in nodes.clone().filter_map(|node| self.graph.block(node)) {
            piece.take(block);
            for to in block.successors() {
                let Some(next) = self.graph.node_of(to).filter(|next| !nodes.contains(next)) else { continue };
                let exit = exits.entry(next).or_insert_with(|| {
                    let exit = piece.add_block();
                    Builder::at_end(context, exit).ret(Some(context.u32(next as u32)));
                    exit
                });
                block.terminator().replace_operand(to.label(), exit.label());
            }
        }
        piece
    }

    fn call_in_turn(&self, builder: &Builder<'c>, pieces: &[Function<'c>], memory: &Memory<'c>) {
        let (context, [frame, variables]) = (self.module.context, memory.areas);
        let cell = builder.alloca(context.int(32));
        builder.store(context.u32(0), cell);
        let next = || builder.load(context.int(32), cell);
        let (mut loops, mut open) = (self.pieces.cut_loops.iter().peekable(), Vec::new());
        for (index, (nodes, &piece)) in self.pieces.nodes.iter().zip(pieces).enumerate() {
            if let Some(found) = loops.next_if(|found| found.header == nodes.start) {
                let header = builder.add_block();
                builder.jump(header);
                builder.go_to(header);
                open.push((found, header));
            }
            let place = builder.with(Opcode::LLVMSub, next(), nodes.start as i64);
            let is_wanted = builder.compare(Compare::LLVMIntULT, place, context.u32(nodes.len() as u32));
            builder.if_else(
                is_wanted,
                || _ = builder.store(builder.call(piece, &[frame, variables, next()]), cell),
                || (),
            );
            while let Some((found, header)) = open.pop_if(|(found, _)| self.pieces.at(found.repeat) == index) {
                let after = builder.add_block();
                builder.branch(
                    builder.compare(Compare::LLVMIntEQ, next(), context.u32(found.header as u32)),
                    header,
                    after,
                );
                builder.go_to(after);
            }
        }
    }
}
