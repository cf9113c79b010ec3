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

    pub fn double(&self) -> Type<'_> {
        Type::new(llvm!(LLVMDoubleTypeInContext(self.raw)))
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

    /// A metadata node of strings, constants and other nodes.
    pub fn node<'c>(&'c self, operands: &[Value<'c>]) -> Value<'c> {
        let mut operands: Vec<_> = operands.iter().map(|operand| llvm!(LLVMValueAsMetadata(operand.raw))).collect();
        Value::new(llvm!(LLVMMetadataAsValue(
            self.raw,
            LLVMMDNodeInContext2(self.raw, operands.as_mut_ptr(), operands.len())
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

    pub fn vector(self, lanes: u32) -> Self {
        Self::new(llvm!(LLVMVectorType(self.raw, lanes)))
    }

    /// Of an array or a vector.
    pub fn element(self) -> Option<Self> {
        use LLVMTypeKind::*;
        let has_one = matches!(llvm!(LLVMGetTypeKind(self.raw)), LLVMArrayTypeKind | LLVMVectorTypeKind);
        has_one.then(|| Self::new(llvm!(LLVMGetElementType(self.raw))))
    }

    pub fn is_struct(self) -> bool {
        llvm!(LLVMGetTypeKind(self.raw)) == LLVMTypeKind::LLVMStructTypeKind
    }

    /// The members of a struct or the elements of an array; none for any other type.
    pub fn fields(self) -> Vec<Self> {
        llvm!(match LLVMGetTypeKind(self.raw) {
            LLVMTypeKind::LLVMStructTypeKind => {
                (0..LLVMCountStructElementTypes(self.raw))
                    .map(|at| Self::new(LLVMStructGetTypeAtIndex(self.raw, at)))
                    .collect()
            }
            LLVMTypeKind::LLVMArrayTypeKind => {
                vec![Self::new(LLVMGetElementType(self.raw)); LLVMGetArrayLength2(self.raw) as usize]
            }
            _ => Vec::new(),
        })
    }

    /// The size of a number, a pointer or a vector; 0 for any other type.
    pub fn bits(self) -> u32 {
        match self.class() {
            Class::Integer(bits) | Class::Float(bits) => bits,
            Class::Pointer { .. } => 64,
            Class::Vector(element, count) => element.bits() * count,
            Class::Other => 0,
        }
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
            return Value::new(llvm!(LLVMConstInt(
                self.raw,
                value & (u64::MAX >> 64u32.saturating_sub(self.bits())),
                0
            )));
        };
        element.constants((0..count).map(|_| value))
    }

    /// A vector of integers of this type.
    pub fn constants(self, values: impl IntoIterator<Item = u64>) -> Value<'c> {
        let mut lanes: Vec<_> = values.into_iter().map(|value| self.constant(value).raw).collect();
        Value::new(llvm!(LLVMConstVector(lanes.as_mut_ptr(), lanes.len() as u32)))
    }

    pub fn zero(self) -> Value<'c> {
        Value::new(llvm!(LLVMConstNull(self.raw)))
    }

    pub fn undefined(self) -> Value<'c> {
        Value::new(llvm!(LLVMGetUndef(self.raw)))
    }

    pub fn all_ones(self) -> Value<'c> {
        Value::new(llvm!(LLVMConstAllOnes(self.raw)))
    }

    pub fn poison(self) -> Value<'c> {
        Value::new(llvm!(LLVMGetPoison(self.raw)))
    }
}
