//! Emits instructions.

use super::{Block, Compare, Context, Function, Opcode, Type, Value};
use llvm_sys::core::*;
use llvm_sys::prelude::LLVMBuilderRef;
use std::ffi::c_char;

const UNNAMED: *const c_char = c"".as_ptr();

pub struct Builder<'c> {
    raw: LLVMBuilderRef,
    pub context: &'c Context,
}

impl Drop for Builder<'_> {
    fn drop(&mut self) {
        llvm!(LLVMDisposeBuilder(self.raw));
    }
}

impl<'c> Builder<'c> {
    pub fn at_end(context: &'c Context, block: Block<'c>) -> Self {
        let builder = Self { raw: llvm!(LLVMCreateBuilderInContext(context.raw)), context };
        builder.go_to(block);
        builder
    }

    pub fn before(context: &'c Context, instruction: Value<'c>) -> Self {
        let builder = Self::at_end(context, instruction.block());
        llvm!(LLVMPositionBuilderBefore(builder.raw, instruction.raw));
        builder
    }

    /// The first place where the result of `instruction` can be used.
    pub fn after(context: &'c Context, instruction: Value<'c>) -> Self {
        let next = instruction.next().filter(|_| !instruction.is(Opcode::LLVMPHI));
        Self::before(context, next.unwrap_or_else(|| instruction.block().first_after_phis()))
    }

    pub fn go_to(&self, block: Block<'c>) {
        llvm!(LLVMPositionBuilderAtEnd(self.raw, block.raw));
    }

    pub fn block(&self) -> Block<'c> {
        Block::new(llvm!(LLVMGetInsertBlock(self.raw)))
    }

    /// Moves an instruction here.
    pub fn take(&self, instruction: Value<'c>) {
        llvm!(LLVMInstructionRemoveFromParent(instruction.raw));
        llvm!(LLVMInsertIntoBuilder(self.raw, instruction.raw));
    }

    /// Puts a copy of an instruction here.
    pub fn copy(&self, instruction: Value<'c>) -> Value<'c> {
        let copy = Value::new(llvm!(LLVMInstructionClone(instruction.raw)));
        llvm!(LLVMInsertIntoBuilder(self.raw, copy.raw));
        copy
    }

    pub fn binary(&self, opcode: Opcode, left: Value<'c>, right: Value<'c>) -> Value<'c> {
        Value::new(llvm!(LLVMBuildBinOp(self.raw, opcode, left.raw, right.raw, UNNAMED)))
    }

    /// An addition that is known not to wrap.
    pub fn add(&self, left: Value<'c>, right: Value<'c>) -> Value<'c> {
        Value::new(llvm!(LLVMBuildNUWAdd(self.raw, left.raw, right.raw, UNNAMED)))
    }

    /// A multiplication that is known not to wrap.
    pub fn multiply(&self, left: Value<'c>, right: Value<'c>) -> Value<'c> {
        Value::new(llvm!(LLVMBuildNUWMul(self.raw, left.raw, right.raw, UNNAMED)))
    }

    pub fn compare(&self, how: Compare, left: Value<'c>, right: Value<'c>) -> Value<'c> {
        Value::new(llvm!(LLVMBuildICmp(self.raw, how, left.raw, right.raw, UNNAMED)))
    }

    pub fn select(&self, condition: Value<'c>, then: Value<'c>, otherwise: Value<'c>) -> Value<'c> {
        Value::new(llvm!(LLVMBuildSelect(self.raw, condition.raw, then.raw, otherwise.raw, UNNAMED)))
    }

    pub fn freeze(&self, value: Value<'c>) -> Value<'c> {
        Value::new(llvm!(LLVMBuildFreeze(self.raw, value.raw, UNNAMED)))
    }

    pub fn cast(&self, opcode: Opcode, value: Value<'c>, to: Type<'c>) -> Value<'c> {
        Value::new(llvm!(LLVMBuildCast(self.raw, opcode, value.raw, to.raw, UNNAMED)))
    }

    /// Truncates or zero-extends an integer.
    pub fn resize(&self, value: Value<'c>, to: Type<'c>) -> Value<'c> {
        Value::new(llvm!(LLVMBuildIntCast2(self.raw, value.raw, to.raw, 0, UNNAMED)))
    }

    pub fn extract(&self, vector: Value<'c>, lane: u32) -> Value<'c> {
        Value::new(llvm!(LLVMBuildExtractElement(self.raw, vector.raw, self.context.u32(lane).raw, UNNAMED)))
    }

    pub fn insert(&self, vector: Value<'c>, lane: u32, value: Value<'c>) -> Value<'c> {
        Value::new(llvm!(LLVMBuildInsertElement(self.raw, vector.raw, value.raw, self.context.u32(lane).raw, UNNAMED)))
    }

    pub fn alloca(&self, of: Type<'c>) -> Value<'c> {
        Value::new(llvm!(LLVMBuildAlloca(self.raw, of.raw, UNNAMED)))
    }

    /// `pointer` advanced by a number of bytes.
    pub fn offset(&self, pointer: Value<'c>, mut bytes: Value<'c>) -> Value<'c> {
        Value::new(llvm!(LLVMBuildGEP2(self.raw, self.context.int(8).raw, pointer.raw, &mut bytes.raw, 1, UNNAMED)))
    }

    pub fn load(&self, of: Type<'c>, from: Value<'c>) -> Value<'c> {
        Value::new(llvm!(LLVMBuildLoad2(self.raw, of.raw, from.raw, UNNAMED)))
    }

    pub fn store(&self, value: Value<'c>, to: Value<'c>) -> Value<'c> {
        Value::new(llvm!(LLVMBuildStore(self.raw, value.raw, to.raw)))
    }

    /// Copies bytes, assuming nothing about alignment.
    pub fn copy_bytes(&self, to: Value<'c>, from: Value<'c>, count: u64) {
        llvm!(LLVMBuildMemCpy(self.raw, to.raw, 1, from.raw, 1, self.context.u64(count).raw));
    }

    pub fn call(&self, function: Function<'c>, arguments: &[Value<'c>]) -> Value<'c> {
        let (list, count) = (arguments.as_ptr().cast_mut().cast(), arguments.len() as u32);
        Value::new(llvm!(LLVMBuildCall2(self.raw, function.contents().raw, function.raw, list, count, UNNAMED)))
    }

    pub fn phi(&self, of: Type<'c>) -> Value<'c> {
        Value::new(llvm!(LLVMBuildPhi(self.raw, of.raw, UNNAMED)))
    }

    pub fn jump(&self, to: Block<'c>) {
        llvm!(LLVMBuildBr(self.raw, to.raw));
    }

    pub fn branch(&self, condition: Value<'c>, then: Block<'c>, otherwise: Block<'c>) {
        llvm!(LLVMBuildCondBr(self.raw, condition.raw, then.raw, otherwise.raw));
    }

    pub fn switch(&self, on: Value<'c>, default: Block<'c>, cases: impl IntoIterator<Item = (u64, Block<'c>)>) {
        let switch = llvm!(LLVMBuildSwitch(self.raw, on.raw, default.raw, 0));
        for (value, to) in cases {
            llvm!(LLVMAddCase(switch, on.ty().constant(value).raw, to.raw));
        }
    }

    pub fn ret(&self, value: Option<Value<'c>>) {
        match value {
            Some(value) => llvm!(LLVMBuildRet(self.raw, value.raw)),
            None => llvm!(LLVMBuildRetVoid(self.raw)),
        };
    }
}
