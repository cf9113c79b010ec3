//! Gives the sanitizer's checks a fast way for a team in which nobody fails them. That needs no mask, and if the offsets
//! are evenly spaced only the first and the last are compared.
//!
//! Needs a team, and normal form. Leaves that form.

use super::values::Wide;
use super::{Analysed, Widener};
use crate::compiler::flow::Spread;
use crate::compiler::llvm::Opcode::*;
use crate::compiler::llvm::{Block, Builder, Compare, Editor, Value};
use crate::compiler::passes::sanitize;
use crate::compiler::pipeline::Job;
use rustc_hash::FxHashMap;

/// `i1 (i1 test, i1 wanted)`: true only if `test` is `wanted` for the whole team, and it mostly is true then.
pub const ALL_AGREE: &str = "__ferricl_all_agree";

/// Whether a value decides between going on and a report.
pub fn is_test(value: Value<'_>) -> bool {
    value.ty().bits() == 1
        && value.users().any(|user| user.is(LLVMBr) && user.block().successors().any(sanitize::reports))
}

pub fn add_fast_ways(module: &Editor<'_>, job: &mut Job) -> Result<(), String> {
    let Analysed { graph, flow, .. } = Analysed::of(module, job)?;
    for (_, block) in graph.blocks().filter(|&(node, _)| flow.diverges(&graph, node)) {
        let [first, second] = block.successors().collect::<Vec<_>>()[..] else { continue };
        let (passing, failing) = if sanitize::reports(first) { (second, first) } else { (first, second) };
        let is_diamond = passing.predecessor_count() == 1 && passing.successors().eq(failing.successors());
        if let [join] = passing.successors().collect::<Vec<_>>()[..]
            && is_diamond
            && sanitize::reports(failing)
        {
            add_fast_way(module, block.terminator(), (passing, passing == first), join);
        }
    }
    Ok(())
}

fn add_fast_way<'c>(module: &Editor<'c>, branch: Value<'c>, (passing, wanted): (Block<'c>, bool), join: Block<'c>) {
    let (context, truth, builder) = (module.context, module.context.int(1), Builder::before(module.context, branch));
    let (fast, slow) = (builder.add_block(), builder.add_block());
    let arguments = [branch.operand(0), truth.constant(wanted.into())];
    let all_pass = builder.call(module.declare(ALL_AGREE, truth, &[truth; 2]), &arguments);
    builder.branch(all_pass, fast, slow);
    Builder::at_end(context, slow).take(branch);

    let (builder, mut copies) = (Builder::at_end(context, fast), FxHashMap::default());
    for instruction in passing.instructions() {
        let copy = builder.copy(instruction);
        let renamed = instruction.operands().enumerate().filter_map(|(index, old)| Some((index, *copies.get(&old)?)));
        renamed.for_each(|(index, new)| copy.set_operand(index, new));
        copies.insert(instruction, copy);
    }
    for phi in join.instructions().take_while(|phi| phi.is(LLVMPHI)) {
        phi.incoming_from(passing).inspect(|old| phi.add_incoming(*copies.get(old).unwrap_or(old), fast));
    }
}

impl<'c> Widener<'_, 'c> {
    pub(super) fn all_agree(&self, call: Value<'c>) -> Wide<'c> {
        let (test, wanted) = (call.operand(0), call.operand(1).as_integer() == Some(1));
        let rows = self.rows_of(test).map(|row| self.builder.freeze(self.row_agrees(test, wanted, row)));
        let all = rows.reduce(|all, next| self.builder.binary(LLVMAnd, all, next));
        Wide::of_bases(vec![all.unwrap_or(call.ty().zero())])
    }

    fn row_agrees(&self, test: Value<'c>, wanted: bool, row: usize) -> Value<'c> {
        let builder = &self.builder;
        let as_wanted = |truth| if wanted { truth } else { self.not(truth) };
        if self.is_same(test) {
            return as_wanted(self.base(test, row));
        } else if test.is(if wanted { LLVMAnd } else { LLVMOr }) {
            let [one, other] = [0, 1].map(|side| self.row_agrees(test.operand(side), wanted, row));
            return builder.binary(LLVMAnd, one, other);
        } else if let Some((offset, stride)) = self.offset_kept_below(test, wanted) {
            let passes = |lane| {
                let own = self.advanced(self.base(offset, row), builder.context.u32(lane), stride);
                let sides = [0, 1]
                    .map(|side| test.operand(side))
                    .map(|side| if side == offset { own } else { self.base(side, row) });
                as_wanted(builder.like(test, &sides, test.ty()))
            };
            return builder.binary(LLVMAnd, passes(0), passes(self.lanes() - 1));
        }
        let passing = builder.freeze(as_wanted(self.vectors(test, row)[0]));
        self.all(self.mask_for(test, row).map_or(passing, |mask| builder.binary(LLVMOr, passing, self.not(mask))))
    }

    /// The offset and its stride, if the test is that an evenly spaced offset is below a limit that the lanes share. An
    /// index of 32 bits is taken not to wrap within a row whose first and last offsets are in bounds.
    fn offset_kept_below(&self, test: Value<'c>, wanted: bool) -> Option<(Value<'c>, i64)> {
        let is_left_lower = match test.is(LLVMICmp).then(|| test.predicate())? {
            Compare::LLVMIntULT | Compare::LLVMIntULE => wanted,
            Compare::LLVMIntUGT | Compare::LLVMIntUGE => !wanted,
            _ => return None,
        };
        let [offset, limit] = [!is_left_lower, is_left_lower].map(|side| test.operand(side.into()));
        match self.flow.shape(offset).spread {
            Spread::Strided { stride: stride @ -0x10_0000..=0x10_0000, bits: 32.. } if self.is_same(limit) => {
                Some((offset, stride))
            }
            _ => None,
        }
    }
}
