//! A sub-group is the lanes of one row, so its two primitives stay in registers. The built-in library makes all the
//! rest from them.

use super::Widener;
use super::values::Wide;
use crate::compiler::flow::{Flow, Shape, Spread};
use crate::compiler::llvm::{Compare, Opcode, Value};
use crate::compiler::passes::SUB_GROUP_WIDTH;

/// `i64 (i32 vote)`: a bit for each active lane whose vote is not zero.
const BALLOT: &str = "__ferricl_ballot";
/// `i32 (i32 value, i32 lane)`: the value in another lane, counted modulo their number.
const SHUFFLE: &str = "__ferricl_shuffle";

/// A kernel that has such a call has to run in rows of exactly [`SUB_GROUP_WIDTH`] lanes.
pub fn is_primitive(instruction: Value<'_>) -> bool {
    instruction
        .callee()
        .is_some_and(|callee| [BALLOT, SHUFFLE, SUB_GROUP_WIDTH, super::MEMBER].contains(&&*callee.name()))
}

pub fn shape<'c>(name: &str, call: Value<'c>, flow: &Flow<'c>) -> Option<Shape> {
    let is_same = |argument| flow.shape(argument).spread == Spread::Same;
    match name {
        SHUFFLE if !call.arguments().any(is_same) => Some(Shape::VARYING),
        BALLOT | SHUFFLE => Some(Shape { by_row: true, ..Shape::UNIFORM }),
        _ => None,
    }
}

impl<'c> Widener<'_, 'c> {
    pub(super) fn sub_group_operation(&self, call: Value<'c>) -> Option<Wide<'c>> {
        let emit = match &*call.callee()?.name() {
            BALLOT => Self::ballot,
            SHUFFLE => Self::shuffle,
            _ => return None,
        };
        Some(self.wide_from(call, self.rows_of(call).map(|row| vec![emit(self, call, row)]).collect()))
    }

    fn ballot(&self, call: Value<'c>, row: usize) -> Value<'c> {
        let (builder, votes) = (&self.builder, self.vector(call.operand(0), row));
        let ayes = builder.freeze(self.kept(builder.compare(Compare::LLVMIntNE, votes, votes.ty().zero())));
        let ayes = self.mask_for(call, row).map_or(ayes, |mask| builder.binary(Opcode::LLVMAnd, ayes, mask));
        builder.resize(self.bits(ayes), call.ty())
    }

    fn shuffle(&self, call: Value<'c>, row: usize) -> Value<'c> {
        let (builder, value, lane) = (&self.builder, call.operand(0), call.operand(1));
        if self.is_same(value) {
            return self.base(value, row);
        }
        let values = builder.freeze(self.vector(value, row));
        let wrapped = |lane| builder.with(Opcode::LLVMAnd, builder.freeze(lane), i64::from(self.lanes()) - 1);
        if self.is_same(lane) {
            return builder.extract_at(values, wrapped(self.base(lane, row)));
        }
        // Code generators know this pattern as a permutation.
        let lanes = wrapped(self.vector(lane, row));
        self.put_together(
            values.ty(),
            &mut (0..self.lanes()).map(|at| builder.extract_at(values, builder.extract(lanes, at))),
        )
    }
}
