//! Lays out what the pieces of a function share: a frame for values, and an area for private variables.

use super::Cut;
use crate::compiler::frame::{self, Extent, Slot};
use crate::compiler::llvm::Opcode::*;
use crate::compiler::llvm::{Block, Builder, Function, Value};
use rustc_hash::{FxHashMap, FxHashSet};
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// Marks the frame and the area of the variables, which can never be promoted.
pub const SHARED_BY_PIECES: &str = "ferricl.shared-by-pieces";

/// A private variable, with the piece that it is confined to.
pub type Variable<'c> = (Value<'c>, Option<usize>);

pub struct Memory<'c> {
    /// The frame and the variables, in the function that calls the pieces.
    pub areas: [Value<'c>; 2],
    /// Each with its offset.
    slots: Vec<(Slot<'c>, u64)>,
    shared: Vec<(Value<'c>, u64)>,
    /// Each with its piece.
    confined: Vec<(Value<'c>, usize)>,
}

pub fn sort_variables<'c>(cut: &Cut<'_, 'c>, function: Function<'c>) -> Vec<Variable<'c>> {
    function.instructions().filter(|each| each.is(LLVMAlloca)).map(|each| (each, only_piece(cut, each))).collect()
}

/// The piece that can have a variable as its own: it alone sees the address, and no call of it reads what an earlier
/// one has left there.
fn only_piece<'c>(cut: &Cut<'_, 'c>, variable: Value<'c>) -> Option<usize> {
    let piece = cut.piece_of(variable.users().next()?.block())?;
    let (mut pending, mut seen, mut starts_afresh) = (vec![variable], FxHashSet::default(), false);
    while let Some(pointer) = pending.pop() {
        for user in pointer.users() {
            (cut.piece_of(user.block()) == Some(piece)).then_some(())?;
            match user.opcode()? {
                LLVMGetElementPtr | LLVMAddrSpaceCast | LLVMPHI | LLVMSelect => {
                    pending.extend(seen.insert(user).then_some(user));
                }
                LLVMLoad | LLVMICmp => {}
                LLVMStore if user.operand(0) != pointer => {}
                _ => match &*user.intrinsic()? {
                    "lifetime.start" => starts_afresh = true,
                    "lifetime.end" | "memcpy" | "memmove" | "memset" => {}
                    _ => return None,
                },
            }
        }
    }
    (starts_afresh || !cut.pieces.is_repeated(piece)).then_some(piece)
}

impl<'c> Memory<'c> {
    pub fn lay_out(cut: &Cut<'_, 'c>, slots: Vec<Slot<'c>>, variables: Vec<Variable<'c>>, head: Block<'c>) -> Self {
        let (module, mut extents) = (cut.module, [Extent::EMPTY; 2]);
        let live_range = |slot: &Slot<'c>| {
            let pieces = || slot.accesses.iter().map(|access| cut.piece_of(access.block()).unwrap_or(0));
            cut.pieces.live_range(pieces().min().unwrap_or(0), pieces().max().unwrap_or(0))
        };
        let mut slots: Vec<_> = slots.into_iter().map(|slot| (live_range(&slot), slot)).collect();
        slots.sort_by_key(|(live, _)| live.start);
        // For each type, its offsets by the piece from which they are free again.
        let mut taken = FxHashMap::<_, BinaryHeap<Reverse<(usize, u64)>>>::default();
        let mut placed = Vec::new();
        for (live, slot) in slots {
            let taken = taken.entry(slot.ty).or_default();
            let is_free = taken.peek().is_some_and(|&Reverse((end, _))| end <= live.start);
            let freed = is_free.then(|| taken.pop()).flatten();
            let offset = freed.map_or_else(|| extents[0].add(module, slot.ty, 1), |Reverse((_, offset))| offset);
            taken.push(Reverse((live.end, offset)));
            placed.push((slot, offset));
        }

        let (mut shared, mut confined) = (Vec::new(), Vec::new());
        for (variable, piece) in variables {
            match piece {
                Some(piece) => confined.push((variable, piece)),
                None => {
                    shared.push((variable, extents[1].add(module, variable.allocated_type(), variable.alignment())))
                }
            }
        }
        let builder = Builder::before(module.context, head.first_after_phis());
        let areas = extents.map(|extent| {
            let area = builder.alloca(module.context.int(8).array(extent.bytes().max(1)));
            area.set_alignment(extent.alignment);
            area.mark(SHARED_BY_PIECES);
            area
        });
        Self { areas, slots: placed, shared, confined }
    }

    /// Comes once the blocks are in their pieces.
    pub fn place(&self, cut: &Cut<'_, 'c>) {
        let area = |index: usize, block: Block<'c>| match cut.piece_of(block) {
            Some(_) => block.function().parameters()[index],
            None => self.areas[index],
        };
        self.slots.iter().for_each(|(slot, offset)| slot.place(cut.module, *offset, |block| area(0, block)));
        for &(variable, offset) in &self.shared {
            frame::place_variable(cut.module, variable, offset, |block| area(1, block));
        }
        for &(variable, piece) in &self.confined {
            Builder::before(cut.module.context, cut.starts[piece].first_after_phis()).take(variable);
        }
    }
}
