//! Constants.

use super::{Opcode, Type, Value, shim};
use llvm_sys::core::*;
use llvm_sys::{LLVMTypeKind, LLVMValueKind};

impl<'c> Value<'c> {
    pub fn is_constant(self) -> bool {
        llvm!(LLVMIsConstant(self.raw)) != 0
    }

    pub fn is_null(self) -> bool {
        llvm!(LLVMIsNull(self.raw)) != 0
    }

    /// Whether this is `undef` or `poison`.
    pub fn is_undefined(self) -> bool {
        llvm!(LLVMIsUndef(self.raw)) != 0
    }

    /// Whether this is a constant struct, array or vector whose parts are its operands.
    pub fn is_aggregate(self) -> bool {
        use LLVMValueKind::*;
        let kind = llvm!(LLVMGetValueKind(self.raw));
        matches!(kind, LLVMConstantStructValueKind | LLVMConstantArrayValueKind | LLVMConstantVectorValueKind)
    }

    /// Whether this is a constant that has no parts of its own, and is no address nor an expression of one.
    pub fn is_plain_data(self) -> bool {
        self.is_constant() && llvm!(LLVMIsAGlobalValue(self.raw)).is_null() && self.operands().next().is_none()
    }

    /// A part of a constant struct, array or vector.
    pub fn part(self, index: u32) -> Option<Self> {
        let constant = Self::maybe(llvm!(LLVMIsAConstant(self.raw)))?;
        Self::maybe(llvm!(LLVMGetAggregateElement(constant.raw, index)))
    }

    /// Of a constant expression.
    pub(super) fn constant_opcode(self) -> Option<Opcode> {
        Self::maybe(llvm!(LLVMIsAConstantExpr(self.raw))).map(|_| llvm!(LLVMGetConstOpcode(self.raw)))
    }

    /// A constant pointer as an integer.
    pub fn address_as(self, integer: Type<'c>) -> Self {
        Self::new(llvm!(LLVMConstPtrToInt(self.cast(LLVMIsAConstant), integer.raw)))
    }

    /// A constant, with zero for each part that is `undef` or `poison`.
    pub fn without_undefined(self) -> Self {
        Self::new(llvm!(shim::ferricl_without_undefined(self.cast(LLVMIsAConstant))))
    }
}

impl<'c> Type<'c> {
    /// The constant of this struct, array or vector type that has these parts.
    pub fn aggregate(self, parts: &[Value<'c>]) -> Value<'c> {
        assert!(parts.iter().all(|part| part.is_constant()));
        let (list, count) = (parts.as_ptr().cast_mut().cast(), parts.len() as u32);
        Value::new(llvm!(match LLVMGetTypeKind(self.raw) {
            LLVMTypeKind::LLVMStructTypeKind => LLVMConstNamedStruct(self.raw, list, count),
            LLVMTypeKind::LLVMArrayTypeKind => LLVMConstArray2(LLVMGetElementType(self.raw), list, count.into()),
            _ => LLVMConstVector(list, count),
        }))
    }
}
