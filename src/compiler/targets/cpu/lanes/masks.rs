//! Masks: which lanes of a row are active.
//!
//! Without mask registers a mask's lanes are as wide as the values that they select. LLVM would otherwise pack and
//! unpack truth values wherever they cross from one block to another.

use super::Widener;
use crate::compiler::llvm::{Compare, Opcode, Type, Value};

impl<'c> Widener<'_, 'c> {
    pub(super) fn mask_type(&self) -> Type<'c> {
        self.module.context.int(self.layout.mask_bits).vector(self.lanes())
    }

    /// A mask as truth values.
    pub(super) fn condition(&self, mask: Value<'c>) -> Value<'c> {
        if self.layout.mask_bits == 1 {
            mask
        } else {
            self.builder.compare(Compare::LLVMIntSLT, mask, mask.ty().zero())
        }
    }

    /// The lanes in which `value` is needed. One that all rows share is needed wherever any row is active.
    pub(super) fn mask_for(&self, value: Value<'c>, row: usize) -> Option<Value<'c>> {
        let rows = self.mask.as_ref()?;
        Some(if self.flow.shape(value).by_row { rows[row] } else { self.union(rows) })
    }

    /// Whether anyone in `row` needs `value`; `None` if that is certain.
    pub(super) fn is_needed(&self, value: Value<'c>, row: usize) -> Option<Value<'c>> {
        self.is_row_active(row).filter(|_| self.flow.shape(value).by_row)
    }

    /// `None` if that is certain.
    pub(super) fn is_row_active(&self, row: usize) -> Option<Value<'c>> {
        self.mask.as_ref().filter(|rows| rows.len() > 1).map(|rows| self.any(rows[row]))
    }

    pub(super) fn union(&self, masks: &[Value<'c>]) -> Value<'c> {
        masks[1..].iter().fold(masks[0], |all, &mask| self.builder.binary(Opcode::LLVMOr, all, mask))
    }

    pub(super) fn not(&self, mask: Value<'c>) -> Value<'c> {
        self.builder.with(Opcode::LLVMXor, mask, -1)
    }

    /// An integer with a bit for each lane.
    pub(super) fn bits(&self, mask: Value<'c>) -> Value<'c> {
        self.builder.cast(Opcode::LLVMBitCast, self.condition(mask), self.module.context.int(mask.ty().lanes().1))
    }

    pub(super) fn any(&self, mask: Value<'c>) -> Value<'c> {
        let bits = self.bits(self.folded(mask, Opcode::LLVMOr));
        self.builder.compare(Compare::LLVMIntNE, bits, bits.ty().zero())
    }

    pub(super) fn all(&self, mask: Value<'c>) -> Value<'c> {
        let bits = self.bits(self.folded(mask, Opcode::LLVMAnd));
        self.builder.compare(Compare::LLVMIntEQ, bits, bits.ty().all_ones())
    }

    /// Combines the halves of a mask until it fits one register.
    fn folded(&self, mut mask: Value<'c>, how: Opcode) -> Value<'c> {
        while mask.ty().lanes().1 * self.layout.mask_bits.max(32) > self.setting.simd.register_bits {
            let half = mask.ty().lanes().1 / 2;
            mask = self.builder.binary(how, self.builder.pick(mask, 0..half), self.builder.pick(mask, half..2 * half));
        }
        mask
    }

    /// The first active lane, or some lane if there is none.
    pub(super) fn first_lane(&self, mask: Option<Value<'c>>) -> Value<'c> {
        let context = self.module.context;
        let Some(mask) = mask else { return context.u32(0) };
        let bits = self.builder.resize(self.bits(mask), context.int(64));
        self.lowest_bit(self.builder.with(Opcode::LLVMOr, bits, 1 << (self.lanes() - 1)))
    }

    /// The place of the lowest bit of a number that is not zero.
    pub(super) fn lowest_bit(&self, bits: Value<'c>) -> Value<'c> {
        self.builder.intrinsic("cttz", bits.ty(), &[bits, self.module.context.int(1).all_ones()])
    }
}
