//! The forms that a value of the source takes in the widened function.

use super::Widener;
use crate::compiler::flow::Spread;
use crate::compiler::llvm::{Class, Opcode, Type, Value};

/// How far the computation of an address is followed back, before a lane is simply taken from the vector.
const RECOMPUTE_DEPTH: u32 = 8;

/// Each list has an entry for each row, or one for all rows, or none if the value lacks that form.
#[derive(Clone, Default)]
pub struct Wide<'c> {
    /// The value in a row's first lane, active or not.
    pub bases: Vec<Value<'c>>,
    /// A vector for each of the type's [`components`]. A truth value is a mask.
    pub vectors: Vec<Vec<Value<'c>>>,
}

impl<'c> Wide<'c> {
    pub fn of_bases(bases: Vec<Value<'c>>) -> Self {
        Self { bases, vectors: Vec::new() }
    }

    /// Each value with its row.
    pub fn parts(&self) -> impl Iterator<Item = (usize, Value<'c>)> {
        let vectors =
            self.vectors.iter().enumerate().flat_map(|(row, parts)| parts.iter().map(move |&part| (row, part)));
        self.bases.iter().copied().enumerate().chain(vectors)
    }

    /// The same forms, of other values in the order of [`Self::parts`].
    pub fn with_parts(&self, mut parts: impl Iterator<Item = Value<'c>>) -> Self {
        let bases = parts.by_ref().take(self.bases.len()).collect();
        Self { bases, vectors: self.vectors.iter().map(|row| parts.by_ref().take(row.len()).collect()).collect() }
    }
}

/// The numbers and pointers that make up a type.
pub fn components(ty: Type<'_>) -> Vec<Type<'_>> {
    match ty.class() {
        Class::Vector(element, count) => vec![element; count as usize],
        Class::Other => ty.fields().into_iter().flat_map(components).collect(),
        _ => vec![ty],
    }
}

impl<'c> Widener<'_, 'c> {
    pub(super) fn has_bases(&self, value: Value<'c>) -> bool {
        matches!(self.flow.shape(value).spread, Spread::Same | Spread::Strided { bits: 1.., .. })
    }

    pub(super) fn has_vectors(&self, value: Value<'c>) -> bool {
        !self.flow.shape(value).is_exact(value.ty().bits())
    }

    pub(super) fn is_same(&self, value: Value<'c>) -> bool {
        self.flow.shape(value).spread == Spread::Same
    }

    /// From a result for each row: a scalar if the lanes agree, and otherwise the vectors.
    pub(super) fn wide_from(&self, value: Value<'c>, rows: Vec<Vec<Value<'c>>>) -> Wide<'c> {
        if self.is_same(value) { Wide::of_bases(rows.concat()) } else { Wide { bases: Vec::new(), vectors: rows } }
    }

    pub(super) fn base(&self, value: Value<'c>, row: usize) -> Value<'c> {
        match self.values.get(&value) {
            None => value,
            Some(wide) if wide.bases.is_empty() => self.extracted(value, row, self.module.context.u32(0)),
            Some(wide) => wide.bases[row % wide.bases.len()],
        }
    }

    pub(super) fn vectors(&self, value: Value<'c>, row: usize) -> Vec<Value<'c>> {
        if let Some(wide) = self.values.get(&value).filter(|wide| !wide.vectors.is_empty()) {
            return wide.vectors[row % wide.vectors.len()].clone();
        }
        let base = self.base(value, row);
        match self.flow.shape(value).spread {
            Spread::Strided { stride, .. } if base.ty().address_space().is_some() => {
                vec![self.builder.offset(base, self.steps(self.module.context.int(64), stride))]
            }
            Spread::Strided { stride, .. } => {
                vec![self.builder.binary(Opcode::LLVMAdd, self.splat(base), self.steps(base.ty(), stride))]
            }
            _ => self.take_apart(base).into_iter().map(|part| self.splat(part)).collect(),
        }
    }

    /// Of a number or a pointer, as LLVM's instructions take it.
    pub(super) fn vector(&self, value: Value<'c>, row: usize) -> Value<'c> {
        self.plain(self.vectors(value, row)[0], value.ty())
    }

    /// Turns a mask back into truth values, if that is what it stands for.
    pub(super) fn plain(&self, vector: Value<'c>, component: Type<'c>) -> Value<'c> {
        if component.bits() == 1 { self.condition(vector) } else { vector }
    }

    /// The opposite of [`Self::plain`].
    pub(super) fn kept(&self, vector: Value<'c>) -> Value<'c> {
        if vector.ty().lanes().0.bits() == 1 { self.builder.resize_signed(vector, self.mask_type()) } else { vector }
    }

    pub(super) fn vector_type(&self, component: Type<'c>) -> Type<'c> {
        if component.bits() == 1 { self.mask_type() } else { component.vector(self.lanes()) }
    }

    pub(super) fn splat(&self, scalar: Value<'c>) -> Value<'c> {
        let (element, _) = self.vector_type(scalar.ty()).lanes();
        let scalar = if element == scalar.ty() { scalar } else { self.builder.resize_signed(scalar, element) };
        self.builder.splat(scalar, self.lanes())
    }

    /// 0, `stride`, twice that, and so on.
    pub(super) fn steps(&self, of: Type<'c>, stride: i64) -> Value<'c> {
        of.constants((0..self.lanes()).map(|lane| stride.wrapping_mul(lane.into()) as u64))
    }

    /// An integer or a pointer, `lanes` strides on.
    pub(super) fn advanced(&self, value: Value<'c>, lanes: Value<'c>, stride: i64) -> Value<'c> {
        let is_pointer = value.ty().address_space().is_some();
        let of = if is_pointer { self.module.context.int(64) } else { value.ty() };
        let distance = self.builder.with(Opcode::LLVMMul, self.builder.resize(lanes, of), stride);
        if is_pointer {
            self.builder.offset(value, distance)
        } else {
            self.builder.binary(Opcode::LLVMAdd, value, distance)
        }
    }

    /// The value in one lane, by scalar arithmetic as far as that is cheap.
    pub(super) fn in_lane(&self, value: Value<'c>, row: usize, lane: Value<'c>) -> Value<'c> {
        self.recomputed(value, row, lane, RECOMPUTE_DEPTH)
    }

    fn recomputed(&self, value: Value<'c>, row: usize, lane: Value<'c>, depth: u32) -> Value<'c> {
        match self.flow.shape(value).spread {
            Spread::Same => self.base(value, row),
            Spread::Strided { stride, .. } if !self.has_vectors(value) => {
                self.advanced(self.base(value, row), lane, stride)
            }
            Spread::Strided { bits: 1.., .. } if depth > 0 && !value.is(Opcode::LLVMPHI) => {
                let inputs = value.inputs().into_iter().map(|input| self.recomputed(input, row, lane, depth - 1));
                self.builder.like(value, &inputs.collect::<Vec<_>>(), value.ty())
            }
            _ => self.extracted(value, row, lane),
        }
    }

    fn extracted(&self, value: Value<'c>, row: usize, lane: Value<'c>) -> Value<'c> {
        let vectors = self.vectors(value, row).into_iter().zip(components(value.ty()));
        let mut parts = vectors.map(|(vector, component)| self.builder.extract_at(self.plain(vector, component), lane));
        self.put_together(value.ty(), &mut parts)
    }

    /// The [`components`] of a scalar function's value.
    pub(super) fn take_apart(&self, value: Value<'c>) -> Vec<Value<'c>> {
        match value.ty().class() {
            Class::Vector(_, count) => (0..count).map(|lane| self.builder.extract(value, lane)).collect(),
            Class::Other => {
                let fields = 0..value.ty().fields().len() as u32;
                fields.flat_map(|field| self.take_apart(self.builder.field(value, field))).collect()
            }
            _ => vec![value],
        }
    }

    pub(super) fn put_together(&self, ty: Type<'c>, parts: &mut dyn Iterator<Item = Value<'c>>) -> Value<'c> {
        match ty.class() {
            Class::Vector(_, count) => {
                (0..count).zip(parts).fold(ty.poison(), |whole, (lane, part)| self.builder.insert(whole, lane, part))
            }
            Class::Other => (0..).zip(ty.fields()).fold(ty.poison(), |whole, (index, field)| {
                self.builder.set_field(whole, index, self.put_together(field, parts))
            }),
            _ => parts.next().unwrap_or(ty.poison()),
        }
    }

    /// An instruction as it is, on other operands.
    pub(super) fn copy(&self, instruction: Value<'c>, operand: impl FnMut(Value<'c>) -> Value<'c>) -> Value<'c> {
        let operands: Vec<_> = instruction.operands().map(operand).collect();
        let copy = self.builder.copy(instruction);
        operands.into_iter().enumerate().for_each(|(index, operand)| copy.set_operand(index, operand));
        // These compare the accesses of one work-item.
        ["alias.scope", "noalias"].into_iter().for_each(|name| copy.remove_metadata(name));
        copy
    }
}
