//! A row's addresses as one pointer and a vector of 32-bit indices, which is half the work of a vector of pointers.

use super::Widener;
use crate::compiler::llvm::Opcode::*;
use crate::compiler::llvm::{Compare, Type, Value};

/// How far 64-bit arithmetic is followed back, to do it in 32 bits.
const NARROW_DEPTH: u32 = 5;

#[derive(Clone, Copy)]
pub struct Addresses<'c> {
    /// Signed, or whole pointers if there is no base.
    pub index: Value<'c>,
    /// The pointer that they count from, and the type that they count in.
    base: Option<(Value<'c>, Type<'c>)>,
}

impl<'c> Widener<'_, 'c> {
    pub(super) fn addresses(&self, pointer: Value<'c>, row: usize) -> Addresses<'c> {
        self.indexed(pointer, row, |index| self.narrowed(index, row, NARROW_DEPTH))
            .unwrap_or_else(|| Addresses { index: self.vector(pointer, row), base: None })
    }

    /// The address of a row's first lane, given that the active lanes lie `stride` apart. If the first is inactive its
    /// index may have wrapped, so that its own address is of no use.
    pub(super) fn first_address(
        &self,
        pointer: Value<'c>,
        row: usize,
        mask: Option<Value<'c>>,
        stride: i64,
    ) -> Value<'c> {
        if mask.is_none() || !self.has_vectors(pointer) {
            return self.base(pointer, row);
        }
        if let Some(first) =
            self.indexed(pointer, row, |index| self.builder.resize(self.base(index, row), self.module.context.int(32)))
        {
            return self.address_at(first, first.index);
        }
        let lane = self.first_lane(mask);
        self.advanced(self.in_lane(pointer, row, lane), lane, -stride)
    }

    /// The pointer for an index, or the pointers for a vector of them.
    pub(super) fn address_at(&self, addresses: Addresses<'c>, index: Value<'c>) -> Value<'c> {
        addresses.base.map_or(index, |(base, unit)| self.builder.element(unit, base, index))
    }

    /// Whether the active lanes' addresses rise by `stride`, and the address that gives the first lane.
    pub(super) fn test_stride(
        &self,
        addresses: Addresses<'c>,
        mask: Option<Value<'c>>,
        stride: i64,
    ) -> (Value<'c>, Value<'c>) {
        let (builder, context) = (&self.builder, self.module.context);
        let step = stride / addresses.base.map_or(1, |(_, unit)| self.module.size_of(unit) as i64);
        let lane = self.first_lane(mask);
        let first = self.advanced(builder.extract_at(addresses.index, lane), lane, -step);
        let expected = match addresses.base {
            Some(_) => builder.binary(LLVMAdd, self.splat(first), self.steps(first.ty(), step)),
            None => builder.offset(first, self.steps(context.int(64), step)),
        };
        let differs = self.kept(builder.compare(Compare::LLVMIntNE, addresses.index, expected));
        let differs = mask.map_or(differs, |mask| builder.binary(LLVMAnd, builder.freeze(differs), mask));
        (builder.with(LLVMXor, self.any(differs), 1), self.address_at(addresses, first))
    }

    /// An active lane's address lies in its object, and so less than 2^31 bytes from any other pointer into that.
    fn indexed(
        &self,
        mut pointer: Value<'c>,
        row: usize,
        narrow: impl Fn(Value<'c>) -> Value<'c>,
    ) -> Option<Addresses<'c>> {
        let (builder, context) = (&self.builder, self.module.context);
        let (mut constant, mut terms, mut is_inside) = (0i64, Vec::new(), true);
        while pointer.is(LLVMGetElementPtr) && !(is_inside && self.is_same(pointer)) {
            let offset = self.module.offset_of(pointer);
            constant = constant.wrapping_add(offset.constant);
            terms.extend(offset.terms);
            is_inside &= pointer.is_in_bounds();
            pointer = pointer.operand(0);
        }
        let is_near = self.setting.reach_bits <= 32 && terms.iter().all(|(index, _)| index.ty().bits() == 64);
        (is_near && self.is_same(pointer)).then_some(())?;

        let shift = terms.iter().map(|(_, factor)| factor.trailing_zeros()).min()?.min(3);
        let term = |&(index, factor): &(Value<'c>, i64)| match (narrow(index), factor >> shift) {
            (index, 1) => index,
            (index, factor) => builder.with(LLVMMul, index, factor),
        };
        let index = terms.iter().map(term).reduce(|sum, term| builder.binary(LLVMAdd, sum, term))?;
        let (whole, rest) = (constant >> shift, constant & ((1 << shift) - 1));
        // A small constant goes into the instruction; a large one may cancel an index that is out of range.
        let (index, constant) =
            if whole.abs() < 1 << 16 { (index, constant) } else { (builder.with(LLVMAdd, index, whole), rest) };
        let base = builder.offset(self.base(pointer, row), context.u64(constant as u64));
        Some(Addresses { index, base: Some((base, context.int(8 << shift))) })
    }

    /// The low 32 bits of a 64-bit value.
    fn narrowed(&self, value: Value<'c>, row: usize, depth: u32) -> Value<'c> {
        let (builder, word) = (&self.builder, self.module.context.int(32));
        let words = word.vector(self.lanes());
        let operand = |index| self.narrowed(value.operand(index), row, depth - 1);
        if !self.has_vectors(value) {
            let first = self.splat(builder.resize(self.base(value, row), word));
            return match self.flow.shape(value).spread.stride() {
                Some(stride) => builder.binary(LLVMAdd, first, self.steps(word, stride)),
                None => first,
            };
        }
        match value.operation().filter(|_| depth > 0) {
            Some(LLVMZExt) => builder.resize(self.vector(value.operand(0), row), words),
            Some(LLVMSExt) => builder.resize_signed(self.vector(value.operand(0), row), words),
            Some(opcode @ (LLVMAdd | LLVMSub | LLVMMul | LLVMAnd | LLVMOr | LLVMXor)) => {
                builder.binary(opcode, operand(0), operand(1))
            }
            Some(LLVMShl) if value.operand(1).as_integer().is_some_and(|count| count < 32) => {
                builder.binary(LLVMShl, operand(0), operand(1))
            }
            _ => builder.resize(self.vector(value, row), words),
        }
    }
}
