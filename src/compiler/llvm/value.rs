//! Values: constants, symbols and instructions.

use super::{Block, Class, Context, Function, Linkage, Opcode, Type, copy_text, shim, walk};
use llvm_sys::core::*;
use llvm_sys::prelude::{LLVMContextRef, LLVMValueRef};
use std::marker::PhantomData;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Value<'c> {
    pub(super) raw: LLVMValueRef,
    context: PhantomData<&'c Context>,
}

impl<'c> Value<'c> {
    pub(super) fn new(raw: LLVMValueRef) -> Self {
        assert!(!raw.is_null(), "there is no such value");
        Self { raw, context: PhantomData }
    }

    /// The handle, if it passes one of LLVM's `LLVMIsA...` tests.
    #[track_caller]
    pub(super) fn cast(self, is_a: unsafe extern "C" fn(LLVMValueRef) -> LLVMValueRef) -> LLVMValueRef {
        assert!(!llvm!(is_a(self.raw)).is_null(), "the value is of another kind");
        self.raw
    }

    #[track_caller]
    pub(super) fn instruction(self) -> LLVMValueRef {
        self.cast(LLVMIsAInstruction)
    }

    #[track_caller]
    fn memory_access(self) -> LLVMValueRef {
        assert!(self.address().is_some(), "the value is no access of memory");
        self.raw
    }

    #[track_caller]
    fn aligned(self) -> LLVMValueRef {
        if self.is_variable() || self.is(Opcode::LLVMAlloca) { self.raw } else { self.memory_access() }
    }

    pub(super) fn maybe(raw: LLVMValueRef) -> Option<Self> {
        (!raw.is_null()).then(|| Self::new(raw))
    }

    pub(super) fn raw_context(self) -> LLVMContextRef {
        llvm!(LLVMGetValueContext(self.raw))
    }

    pub fn ty(self) -> Type<'c> {
        Type::new(llvm!(LLVMTypeOf(self.raw)))
    }

    pub fn name(self) -> String {
        let mut length = 0;
        copy_text(llvm!(LLVMGetValueName2(self.raw, &mut length)), length)
    }

    pub fn set_name(self, name: &str) {
        llvm!(LLVMSetValueName2(self.raw, name.as_ptr().cast(), name.len()));
    }

    pub fn as_integer(self) -> Option<u64> {
        let constant = Self::maybe(llvm!(LLVMIsAConstantInt(self.raw)))?;
        matches!(constant.ty().class(), Class::Integer(..=64)).then(|| llvm!(LLVMConstIntGetZExtValue(self.raw)))
    }

    pub fn is_parameter(self) -> bool {
        !llvm!(LLVMIsAArgument(self.raw)).is_null()
    }

    pub fn as_function(self) -> Option<Function<'c>> {
        Self::maybe(llvm!(LLVMIsAFunction(self.raw))).map(Function)
    }

    /// One entry per use, so a user may come twice.
    pub fn users(self) -> impl Iterator<Item = Self> + use<'c> {
        let uses = walk(llvm!(LLVMGetFirstUse(self.raw)), |edge| llvm!(LLVMGetNextUse(edge)));
        uses.map(|edge| Self::new(llvm!(LLVMGetUser(edge)))).collect::<Vec<_>>().into_iter()
    }

    /// Where a constant uses a symbol, that changes only when the edit ends.
    pub fn replace_uses(self, with: Self) {
        assert!(self != with && self.ty() == with.ty(), "a value cannot be replaced by this");
        llvm!(shim::ferricl_replace_uses(self.raw, with.raw));
    }

    fn operand_count(self) -> usize {
        llvm!(if LLVMIsAUser(self.raw).is_null() { 0 } else { LLVMGetNumOperands(self.raw) as usize })
    }

    pub fn operand(self, index: usize) -> Self {
        assert!(index < self.operand_count(), "there is no such operand");
        Self::new(llvm!(LLVMGetOperand(self.raw, index as u32)))
    }

    pub fn operands(self) -> impl Iterator<Item = Self> + use<'c> {
        (0..self.operand_count()).map(move |index| self.operand(index))
    }

    pub fn set_operand(self, index: usize, to: Self) {
        assert!(index < self.operand_count(), "there is no such operand");
        llvm!(LLVMSetOperand(self.instruction(), index as u32, to.raw));
    }

    /// Replaces `old` wherever it is an operand of this instruction.
    pub fn replace_operand(self, old: Self, new: Self) {
        self.operands()
            .enumerate()
            .filter(|&(_, operand)| operand == old)
            .for_each(|(at, _)| self.set_operand(at, new));
    }

    /// Of a variable, an `alloca` or a memory access; 0 if none is stated.
    pub fn alignment(self) -> u32 {
        llvm!(LLVMGetAlignment(self.aligned()))
    }

    pub fn set_alignment(self, bytes: u32) {
        llvm!(LLVMSetAlignment(self.aligned(), bytes));
    }
}

/// Functions and variables.
impl<'c> Value<'c> {
    pub fn is_declaration(self) -> bool {
        llvm!(LLVMIsDeclaration(self.cast(LLVMIsAGlobalValue))) != 0
    }

    pub fn linkage(self) -> Linkage {
        llvm!(LLVMGetLinkage(self.cast(LLVMIsAGlobalValue)))
    }

    pub fn set_linkage(self, linkage: Linkage) {
        llvm!(LLVMSetLinkage(self.cast(LLVMIsAGlobalValue), linkage));
        llvm!(LLVMSetVisibility(self.raw, llvm_sys::LLVMVisibility::LLVMDefaultVisibility));
        if !llvm!(LLVMIsAGlobalObject(self.raw)).is_null() {
            llvm!(llvm_sys::comdat::LLVMSetComdat(self.raw, std::ptr::null_mut()));
        }
    }

    /// The type of what a variable holds, or a function's signature.
    pub fn contents(self) -> Type<'c> {
        Type::new(llvm!(LLVMGlobalGetValueType(self.cast(LLVMIsAGlobalValue))))
    }

    pub fn is_internal(self) -> bool {
        matches!(self.linkage(), Linkage::LLVMInternalLinkage | Linkage::LLVMPrivateLinkage)
    }

    pub fn is_variable(self) -> bool {
        !llvm!(LLVMIsAGlobalVariable(self.raw)).is_null()
    }

    /// Whether a variable is one of LLVM's own, such as the list of constructors.
    pub fn is_llvm_list(self) -> bool {
        self.name().starts_with("llvm.")
    }

    pub fn initial_value(self) -> Option<Self> {
        Self::maybe(llvm!(LLVMGetInitializer(self.cast(LLVMIsAGlobalVariable))))
    }

    pub fn set_initial_value(self, value: Self) {
        llvm!(LLVMSetInitializer(self.cast(LLVMIsAGlobalVariable), value.cast(LLVMIsAConstant)));
    }

    /// Keeps the optimiser from relying on a variable's initial value.
    pub fn set_externally_initialised(self) {
        llvm!(LLVMSetExternallyInitialized(self.cast(LLVMIsAGlobalVariable), 1));
    }

    pub fn set_read_only(self, is_read_only: bool) {
        llvm!(LLVMSetGlobalConstant(self.cast(LLVMIsAGlobalVariable), is_read_only.into()));
    }

    /// Whether a variable is never written.
    pub fn is_read_only(self) -> bool {
        llvm!(LLVMIsGlobalConstant(self.cast(LLVMIsAGlobalVariable))) != 0
    }

    /// Leaves a variable's storage to another module. A constant keeps its value for the optimiser.
    pub fn define_elsewhere(self) {
        llvm!(shim::ferricl_define_elsewhere(self.cast(LLVMIsAGlobalVariable)));
    }

    /// Rewrites constant expressions over this variable as instructions.
    pub fn expand_constant_users(self) {
        llvm!(shim::ferricl_expand_constant_users(self.cast(LLVMIsAGlobalValue)));
    }
}

/// Instructions.
impl<'c> Value<'c> {
    /// `None` for anything but an instruction.
    pub fn opcode(self) -> Option<Opcode> {
        Self::maybe(llvm!(LLVMIsAInstruction(self.raw))).map(|_| llvm!(LLVMGetInstructionOpcode(self.raw)))
    }

    pub fn is(self, opcode: Opcode) -> bool {
        self.opcode() == Some(opcode)
    }

    pub fn block(self) -> Block<'c> {
        Block::new(llvm!(LLVMGetInstructionParent(self.instruction())))
    }

    /// The function that holds this value, if it is an instruction.
    pub fn function(self) -> Option<Function<'c>> {
        self.opcode().map(|_| self.block().function())
    }

    pub fn next(self) -> Option<Self> {
        Self::maybe(llvm!(LLVMGetNextInstruction(self.instruction())))
    }

    /// The function called, if this is a direct call.
    pub fn callee(self) -> Option<Function<'c>> {
        let called = self.is(Opcode::LLVMCall).then(|| llvm!(LLVMGetCalledValue(self.raw)))?;
        Self::new(called).as_function()
    }

    pub fn arguments(self) -> impl Iterator<Item = Self> + use<'c> {
        self.operands().take(llvm!(LLVMGetNumArgOperands(self.cast(LLVMIsACallInst))) as usize)
    }

    /// The block from which a phi takes its operand `index`.
    pub fn incoming_block(self, index: usize) -> Block<'c> {
        assert!(index < self.operand_count(), "there is no such operand");
        Block::new(llvm!(LLVMGetIncomingBlock(self.cast(LLVMIsAPHINode), index as u32)))
    }

    pub fn incoming_from(self, block: Block<'c>) -> Option<Self> {
        self.operands().enumerate().find(|&(index, _)| self.incoming_block(index) == block).map(|(_, value)| value)
    }

    pub fn add_incoming(self, mut value: Self, mut from: Block<'c>) {
        assert!(self.function() == Some(from.function()), "the block is another function's");
        llvm!(LLVMAddIncoming(self.cast(LLVMIsAPHINode), &mut value.raw, &mut from.raw, 1));
    }

    pub fn allocated_type(self) -> Type<'c> {
        Type::new(llvm!(LLVMGetAllocatedType(self.cast(LLVMIsAAllocaInst))))
    }

    /// Whether a memory access is atomic.
    pub fn is_atomic(self) -> bool {
        self.is(Opcode::LLVMAtomicCmpXchg)
            || llvm!(LLVMGetOrdering(self.memory_access())) != llvm_sys::LLVMAtomicOrdering::LLVMAtomicOrderingNotAtomic
    }

    pub fn set_volatile(self, is_volatile: bool) {
        llvm!(LLVMSetVolatile(self.memory_access(), is_volatile.into()));
    }

    pub fn is_volatile(self) -> bool {
        llvm!(LLVMGetVolatile(self.memory_access())) != 0
    }

    /// Whether this is a fence that only the compiler has to respect.
    pub fn is_compiler_fence(self) -> bool {
        self.is(Opcode::LLVMFence) && llvm!(LLVMIsAtomicSingleThread(self.raw)) != 0
    }

    /// Unlinks an instruction, a function or a variable. Whatever still uses it gets poison.
    pub fn erase(self) {
        llvm!(shim::ferricl_erase(self.raw));
    }

    /// Puts `value` in this instruction's place.
    pub fn replace(self, value: Self) {
        self.replace_uses(value);
        self.erase();
    }
}

/// Metadata.
impl<'c> Value<'c> {
    pub(super) fn metadata_kind(self, name: &str) -> u32 {
        llvm!(LLVMGetMDKindIDInContext(self.raw_context(), name.as_ptr().cast(), name.len() as u32))
    }

    pub fn has_metadata(self, name: &str) -> bool {
        !llvm!(LLVMGetMetadata(self.instruction(), self.metadata_kind(name))).is_null()
    }

    /// Attaches an empty node, such as `invariant.load`, to an instruction.
    pub fn mark(self, name: &str) {
        let context = self.raw_context();
        let node = llvm!(LLVMMetadataAsValue(context, LLVMMDNodeInContext2(context, std::ptr::null_mut(), 0)));
        llvm!(LLVMSetMetadata(self.instruction(), self.metadata_kind(name), node));
    }

    /// Attaches a [node](Context::node) to an instruction.
    pub fn attach(self, name: &str, node: Self) {
        llvm!(LLVMSetMetadata(self.instruction(), self.metadata_kind(name), node.cast(LLVMIsAMDNode)));
    }

    /// Makes a store go past the cache.
    pub fn mark_streaming(self) {
        let context = self.raw_context();
        let mut one = llvm!(LLVMValueAsMetadata(LLVMConstInt(LLVMInt32TypeInContext(context), 1, 0)));
        let node = llvm!(LLVMMetadataAsValue(context, LLVMMDNodeInContext2(context, &mut one, 1)));
        llvm!(LLVMSetMetadata(self.instruction(), self.metadata_kind("nontemporal"), node));
    }

    /// Says that a branch nearly always takes its first way.
    pub fn mark_likely(self) {
        let context = Context { raw: self.raw_context() };
        let weights = context.node(&[context.text("branch_weights"), context.u32(1 << 20), context.u32(1)]);
        llvm!(LLVMSetMetadata(self.instruction(), self.metadata_kind("prof"), weights.raw));
    }

    pub fn remove_metadata(self, name: &str) {
        llvm!(LLVMSetMetadata(self.instruction(), self.metadata_kind(name), std::ptr::null_mut()));
    }

    /// The text of a metadata string; empty for any other value.
    pub fn metadata_text(self) -> String {
        let mut length = 0;
        copy_text(llvm!(LLVMGetMDString(self.raw, &mut length)), length as usize)
    }
}
