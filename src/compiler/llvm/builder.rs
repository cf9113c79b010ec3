//! Emits instructions.

use super::{Block, Compare, Context, Function, Opcode, Type, Value};
use llvm_sys::core::*;
use llvm_sys::prelude::LLVMBuilderRef;
use std::cell::Cell;
use std::ffi::c_char;

pub(super) const UNNAMED: *const c_char = c"".as_ptr();

pub struct Builder<'c> {
    raw: LLVMBuilderRef,
    position: Cell<Position<'c>>,
    pub context: &'c Context,
}

#[derive(Clone, Copy, PartialEq)]
enum Position<'c> {
    Before(Value<'c>),
    End(Block<'c>),
}

impl Drop for Builder<'_> {
    fn drop(&mut self) {
        llvm!(LLVMDisposeBuilder(self.raw));
    }
}

impl<'c> Builder<'c> {
    fn new(context: &'c Context, position: Position<'c>) -> Self {
        Self { raw: llvm!(LLVMCreateBuilderInContext(context.raw)), position: position.into(), context }
    }

    pub fn at_end(context: &'c Context, block: Block<'c>) -> Self {
        Self::new(context, Position::End(block))
    }

    pub fn before(context: &'c Context, instruction: Value<'c>) -> Self {
        Self::new(context, Position::Before(instruction))
    }

    /// LLVM's builder keeps a block and a place in it, which part when that instruction moves. So it is placed anew
    /// for each use.
    pub(super) fn raw(&self) -> LLVMBuilderRef {
        match self.position.get() {
            Position::Before(instruction) => llvm!(LLVMPositionBuilderBefore(self.raw, instruction.instruction())),
            Position::End(block) => llvm!(LLVMPositionBuilderAtEnd(self.raw, block.raw)),
        }
        self.raw
    }

    /// The first place where the result of `instruction` can be used.
    pub fn after(context: &'c Context, instruction: Value<'c>) -> Self {
        let next = instruction.next().filter(|_| !instruction.is(Opcode::LLVMPHI));
        Self::before(context, next.unwrap_or_else(|| instruction.block().first_after_phis()))
    }

    pub fn go_to(&self, block: Block<'c>) {
        self.position.set(Position::End(block));
    }

    pub fn block(&self) -> Block<'c> {
        Block::new(llvm!(LLVMGetInsertBlock(self.raw())))
    }

    /// Moves an instruction here.
    pub fn take(&self, instruction: Value<'c>) {
        // A phi names blocks without being their user, so it must not outlive them in another function.
        assert!(!instruction.is(Opcode::LLVMPHI) || instruction.function() == Some(self.block().function()));
        if self.position.get() != Position::Before(instruction) {
            llvm!(LLVMInstructionRemoveFromParent(instruction.instruction()));
            llvm!(LLVMInsertIntoBuilder(self.raw(), instruction.raw));
        }
    }

    /// Puts a copy of an instruction here, which is no phi.
    pub fn copy(&self, instruction: Value<'c>) -> Value<'c> {
        assert!(!instruction.is(Opcode::LLVMPHI));
        let copy = Value::new(llvm!(LLVMInstructionClone(instruction.instruction())));
        llvm!(LLVMInsertIntoBuilder(self.raw(), copy.raw));
        copy
    }

    pub fn binary(&self, opcode: Opcode, left: Value<'c>, right: Value<'c>) -> Value<'c> {
        Value::new(llvm!(LLVMBuildBinOp(self.raw(), opcode, left.raw, right.raw, UNNAMED)))
    }

    pub fn negate(&self, float: Value<'c>) -> Value<'c> {
        Value::new(llvm!(LLVMBuildFNeg(self.raw(), float.raw, UNNAMED)))
    }

    /// An addition that is known not to wrap, signed or unsigned.
    pub fn add(&self, left: Value<'c>, right: Value<'c>) -> Value<'c> {
        self.without_wrapping(Opcode::LLVMAdd, left, right)
    }

    /// A multiplication that is known not to wrap, signed or unsigned.
    pub fn multiply(&self, left: Value<'c>, right: Value<'c>) -> Value<'c> {
        self.without_wrapping(Opcode::LLVMMul, left, right)
    }

    fn without_wrapping(&self, opcode: Opcode, left: Value<'c>, right: Value<'c>) -> Value<'c> {
        let result = self.binary(opcode, left, right);
        if result.is(opcode) {
            llvm!(LLVMSetNUW(result.raw, 1));
            llvm!(LLVMSetNSW(result.raw, 1));
        }
        result
    }

    /// A binary operation with a constant, which is repeated in every lane of a vector.
    pub fn with(&self, opcode: Opcode, left: Value<'c>, right: i64) -> Value<'c> {
        self.binary(opcode, left, left.ty().constant(right as u64))
    }

    pub fn compare(&self, how: Compare, left: Value<'c>, right: Value<'c>) -> Value<'c> {
        Value::new(llvm!(LLVMBuildICmp(self.raw(), how, left.raw, right.raw, UNNAMED)))
    }

    pub fn select(&self, condition: Value<'c>, then: Value<'c>, otherwise: Value<'c>) -> Value<'c> {
        Value::new(llvm!(LLVMBuildSelect(self.raw(), condition.raw, then.raw, otherwise.raw, UNNAMED)))
    }

    pub fn freeze(&self, value: Value<'c>) -> Value<'c> {
        Value::new(llvm!(LLVMBuildFreeze(self.raw(), value.raw, UNNAMED)))
    }

    pub fn cast(&self, opcode: Opcode, value: Value<'c>, to: Type<'c>) -> Value<'c> {
        Value::new(llvm!(LLVMBuildCast(self.raw(), opcode, value.raw, to.raw, UNNAMED)))
    }

    /// Truncates or zero-extends an integer.
    pub fn resize(&self, value: Value<'c>, to: Type<'c>) -> Value<'c> {
        Value::new(llvm!(LLVMBuildIntCast2(self.raw(), value.raw, to.raw, 0, UNNAMED)))
    }

    /// Truncates or sign-extends an integer.
    pub fn resize_signed(&self, value: Value<'c>, to: Type<'c>) -> Value<'c> {
        Value::new(llvm!(LLVMBuildIntCast2(self.raw(), value.raw, to.raw, 1, UNNAMED)))
    }

    pub fn extract(&self, vector: Value<'c>, lane: u32) -> Value<'c> {
        self.extract_at(vector, self.context.u32(lane))
    }

    pub fn insert(&self, vector: Value<'c>, lane: u32, value: Value<'c>) -> Value<'c> {
        Value::new(llvm!(LLVMBuildInsertElement(
            self.raw(),
            vector.raw,
            value.raw,
            self.context.u32(lane).raw,
            UNNAMED
        )))
    }

    pub fn alloca(&self, of: Type<'c>) -> Value<'c> {
        Value::new(llvm!(LLVMBuildAlloca(self.raw(), of.raw, UNNAMED)))
    }

    /// `pointer` advanced by a number of bytes.
    pub fn offset(&self, pointer: Value<'c>, mut bytes: Value<'c>) -> Value<'c> {
        Value::new(llvm!(LLVMBuildGEP2(self.raw(), self.context.int(8).raw, pointer.raw, &mut bytes.raw, 1, UNNAMED)))
    }

    /// The same, if both lie in one object.
    pub fn in_bounds(&self, pointer: Value<'c>, mut bytes: Value<'c>) -> Value<'c> {
        Value::new(llvm!(LLVMBuildInBoundsGEP2(
            self.raw(),
            self.context.int(8).raw,
            pointer.raw,
            &mut bytes.raw,
            1,
            UNNAMED
        )))
    }

    pub fn load(&self, of: Type<'c>, from: Value<'c>) -> Value<'c> {
        Value::new(llvm!(LLVMBuildLoad2(self.raw(), of.raw, from.raw, UNNAMED)))
    }

    pub fn store(&self, value: Value<'c>, to: Value<'c>) -> Value<'c> {
        Value::new(llvm!(LLVMBuildStore(self.raw(), value.raw, to.raw)))
    }

    /// Copies bytes, assuming nothing about alignment.
    pub fn copy_bytes(&self, to: Value<'c>, from: Value<'c>, count: u64) {
        llvm!(LLVMBuildMemCpy(self.raw(), to.raw, 1, from.raw, 1, self.context.u64(count).raw));
    }

    pub fn fill_bytes(&self, to: Value<'c>, byte: Value<'c>, count: u64, alignment: u32) {
        llvm!(LLVMBuildMemSet(self.raw(), to.raw, byte.raw, self.context.u64(count).raw, alignment));
    }

    pub fn call(&self, function: Function<'c>, arguments: &[Value<'c>]) -> Value<'c> {
        let (list, count) = (arguments.as_ptr().cast_mut().cast(), arguments.len() as u32);
        Value::new(llvm!(LLVMBuildCall2(self.raw(), function.contents().raw, function.raw, list, count, UNNAMED)))
    }

    /// Calls inline assembly that has side effects.
    pub fn assembly(&self, text: &str, constraints: &str, result: Type<'c>, arguments: &[Value<'c>]) -> Value<'c> {
        let mut types: Vec<_> = arguments.iter().map(|argument| argument.ty().raw).collect();
        let (list, count) = (arguments.as_ptr().cast_mut().cast(), arguments.len() as u32);
        let [text, constraints] = [text, constraints].map(|part| (part.as_ptr().cast(), part.len()));
        let dialect = llvm_sys::LLVMInlineAsmDialect::LLVMInlineAsmDialectATT;
        Value::new(llvm!({
            let signature = LLVMFunctionType(result.raw, types.as_mut_ptr(), count, 0);
            let code = LLVMGetInlineAsm(signature, text.0, text.1, constraints.0, constraints.1, 1, 0, dialect, 0);
            LLVMBuildCall2(self.raw(), signature, code, list, count, UNNAMED)
        }))
    }

    pub fn phi(&self, of: Type<'c>) -> Value<'c> {
        Value::new(llvm!(LLVMBuildPhi(self.raw(), of.raw, UNNAMED)))
    }

    pub fn jump(&self, to: Block<'c>) {
        llvm!(LLVMBuildBr(self.raw(), to.raw));
    }

    pub fn branch(&self, condition: Value<'c>, then: Block<'c>, otherwise: Block<'c>) {
        llvm!(LLVMBuildCondBr(self.raw(), condition.raw, then.raw, otherwise.raw));
    }

    pub fn switch(&self, on: Value<'c>, default: Block<'c>, cases: impl IntoIterator<Item = (u64, Block<'c>)>) {
        let switch = llvm!(LLVMBuildSwitch(self.raw(), on.raw, default.raw, 0));
        for (value, to) in cases {
            llvm!(LLVMAddCase(switch, on.ty().constant(value).raw, to.raw));
        }
    }

    /// Emits a loop over every `step`th number of `from..to`, which is not empty.
    pub fn repeat(&self, from: Value<'c>, to: Value<'c>, step: u64, body: impl FnOnce(Value<'c>)) {
        if from.as_integer().zip(to.as_integer()).is_some_and(|(from, to)| from + step >= to) {
            return body(from);
        }
        let (before, head) = (self.block(), self.add_block());
        self.jump(head);
        self.go_to(head);
        let index = self.phi(from.ty());
        index.add_incoming(from, before);
        body(index);
        let (next, after) = (self.add(index, from.ty().constant(step)), self.add_block());
        index.add_incoming(next, self.block());
        self.branch(self.compare(Compare::LLVMIntULT, next, to), head, after);
        self.go_to(after);
    }

    pub fn if_else(&self, condition: Value<'c>, then: impl FnOnce(), otherwise: impl FnOnce()) {
        fn no_values<T>(emit: impl FnOnce()) -> Vec<T> {
            emit();
            Vec::new()
        }
        self.either(condition, || no_values(then), || no_values(otherwise));
    }

    /// Emits both arms of a branch, and returns the values of the one that ran.
    pub fn either(
        &self,
        condition: Value<'c>,
        then: impl FnOnce() -> Vec<Value<'c>>,
        otherwise: impl FnOnce() -> Vec<Value<'c>>,
    ) -> Vec<Value<'c>> {
        let [first, second, after] = [(); 3].map(|()| self.add_block());
        self.branch(condition, first, second);
        let close = |values| {
            self.jump(after);
            (values, self.block())
        };
        self.go_to(first);
        let (firsts, first) = close(then());
        self.go_to(second);
        let (seconds, second) = close(otherwise());
        self.go_to(after);
        let merge = |(one, other): (Value<'c>, Value<'c>)| {
            let phi = self.phi(one.ty());
            phi.add_incoming(one, first);
            phi.add_incoming(other, second);
            phi
        };
        firsts.into_iter().zip(seconds).map(merge).collect()
    }

    /// Adds a float at the address of a `cmpxchg`, in its order and scope.
    pub fn atomic_float_sum(&self, exchange: Value<'c>, addend: Value<'c>) -> Value<'c> {
        let (address, exchange) = (exchange.operand(0), exchange.cast(LLVMIsAAtomicCmpXchgInst));
        let sum = llvm_sys::LLVMAtomicRMWBinOp::LLVMAtomicRMWBinOpFAdd;
        Value::new(llvm!({
            let (order, scope) = (LLVMGetCmpXchgSuccessOrdering(exchange), LLVMGetAtomicSyncScopeID(exchange));
            LLVMBuildAtomicRMWSyncScope(self.raw(), sum, address.raw, addend.raw, order, scope)
        }))
    }

    pub fn load_aligned(&self, of: Type<'c>, from: Value<'c>, alignment: u32) -> Value<'c> {
        let load = self.load(of, from);
        load.set_alignment(alignment);
        load
    }

    pub fn add_block(&self) -> Block<'c> {
        self.block().function().add_block()
    }

    pub fn ret(&self, value: Option<Value<'c>>) {
        match value {
            Some(value) => llvm!(LLVMBuildRet(self.raw(), value.raw)),
            None => llvm!(LLVMBuildRetVoid(self.raw())),
        };
    }
}
