//! Types and their constants.

use super::{Context, Value};
use llvm_sys::LLVMTypeKind;
use llvm_sys::core::*;
use llvm_sys::prelude::LLVMTypeRef;
use std::marker::PhantomData;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Type<'c> {
    pub(super) raw: LLVMTypeRef,
    context: PhantomData<&'c Context>,
}

/// What a type is; sizes are in bits.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Class<'c> {
    Integer(u32),
    Float(u32),
    Pointer { address_space: u32 },
    Vector(Type<'c>, u32),
    Other,
}

impl Context {
    pub fn void(&self) -> Type<'_> {
        Type::new(llvm!(LLVMVoidTypeInContext(self.raw)))
    }

    pub fn int(&self, bits: u32) -> Type<'_> {
        Type::new(llvm!(LLVMIntTypeInContext(self.raw, bits)))
    }

    pub fn pointer(&self, address_space: u32) -> Type<'_> {
        Type::new(llvm!(LLVMPointerTypeInContext(self.raw, address_space)))
    }

    /// A string for use in metadata.
    pub fn text(&self, text: &str) -> Value<'_> {
        Value::new(llvm!(LLVMMetadataAsValue(
            self.raw,
            LLVMMDStringInContext2(self.raw, text.as_ptr().cast(), text.len())
        )))
    }

    pub fn u32(&self, value: u32) -> Value<'_> {
        self.int(32).constant(value.into())
    }

    pub fn u64(&self, value: u64) -> Value<'_> {
        self.int(64).constant(value)
    }
}

impl<'c> Type<'c> {
    pub(super) fn new(raw: LLVMTypeRef) -> Self {
        Self { raw, context: PhantomData }
    }

    pub(super) fn function(result: Self, parameters: &[Self]) -> Self {
        Self::new(llvm!(LLVMFunctionType(
            result.raw,
            parameters.as_ptr().cast_mut().cast(),
            parameters.len() as u32,
            0
        )))
    }

    pub fn array(self, length: u64) -> Self {
        Self::new(llvm!(LLVMArrayType2(self.raw, length)))
    }

    pub fn class(self) -> Class<'c> {
        use LLVMTypeKind::*;
        llvm!(match LLVMGetTypeKind(self.raw) {
            LLVMIntegerTypeKind => Class::Integer(LLVMGetIntTypeWidth(self.raw)),
            LLVMHalfTypeKind => Class::Float(16),
            LLVMFloatTypeKind => Class::Float(32),
            LLVMDoubleTypeKind => Class::Float(64),
            LLVMPointerTypeKind => Class::Pointer { address_space: LLVMGetPointerAddressSpace(self.raw) },
            LLVMVectorTypeKind => Class::Vector(Self::new(LLVMGetElementType(self.raw)), LLVMGetVectorSize(self.raw)),
            _ => Class::Other,
        })
    }

    /// The element type and count of a vector; a scalar is one lane of itself.
    pub fn lanes(self) -> (Self, u32) {
        match self.class() {
            Class::Vector(element, count) => (element, count),
            _ => (self, 1),
        }
    }

    pub fn address_space(self) -> Option<u32> {
        match self.class() {
            Class::Pointer { address_space } => Some(address_space),
            _ => None,
        }
    }

    /// An integer constant, repeated in every lane of a vector.
    pub fn constant(self, value: u64) -> Value<'c> {
        let Class::Vector(element, count) = self.class() else {
            return Value::new(llvm!(LLVMConstInt(self.raw, value, 0)));
        };
        let mut lanes = vec![element.constant(value).raw; count as usize];
        Value::new(llvm!(LLVMConstVector(lanes.as_mut_ptr(), count)))
    }

    pub fn all_ones(self) -> Value<'c> {
        Value::new(llvm!(LLVMConstAllOnes(self.raw)))
    }

    pub fn poison(self) -> Value<'c> {
        Value::new(llvm!(LLVMGetPoison(self.raw)))
    }
}
