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
        Self { raw, context: PhantomData }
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

    pub fn as_real(self) -> Option<f64> {
        Self::maybe(llvm!(LLVMIsAConstantFP(self.raw))).map(|_| llvm!(LLVMConstRealGetDouble(self.raw, &mut 0)))
    }

    pub fn as_function(self) -> Option<Function<'c>> {
        Self::maybe(llvm!(LLVMIsAFunction(self.raw))).map(Function)
    }

    /// One entry per use, so a user may come twice.
    pub fn users(self) -> impl Iterator<Item = Self> + use<'c> {
        let uses = walk(llvm!(LLVMGetFirstUse(self.raw)), |edge| llvm!(LLVMGetNextUse(edge)));
        uses.map(|edge| Self::new(llvm!(LLVMGetUser(edge)))).collect::<Vec<_>>().into_iter()
    }

    pub fn replace_uses(self, with: Self) {
        llvm!(LLVMReplaceAllUsesWith(self.raw, with.raw));
    }

    pub fn operand(self, index: usize) -> Self {
        Self::new(llvm!(LLVMGetOperand(self.raw, index as u32)))
    }

    pub fn operands(self) -> impl Iterator<Item = Self> + use<'c> {
        (0..llvm!(LLVMGetNumOperands(self.raw)) as usize).map(move |index| self.operand(index))
    }

    pub fn set_operand(self, index: usize, to: Self) {
        llvm!(LLVMSetOperand(self.raw, index as u32, to.raw));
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
        llvm!(LLVMGetAlignment(self.raw))
    }

    pub fn set_alignment(self, bytes: u32) {
        llvm!(LLVMSetAlignment(self.raw, bytes));
    }
}

/// Functions and variables.
impl<'c> Value<'c> {
    pub fn is_declaration(self) -> bool {
        llvm!(LLVMIsDeclaration(self.raw)) != 0
    }

    pub fn linkage(self) -> Linkage {
        llvm!(LLVMGetLinkage(self.raw))
    }

    pub fn set_linkage(self, linkage: Linkage) {
        llvm!(LLVMSetLinkage(self.raw, linkage));
        llvm!(LLVMSetVisibility(self.raw, llvm_sys::LLVMVisibility::LLVMDefaultVisibility));
        if !llvm!(LLVMIsAGlobalObject(self.raw)).is_null() {
            llvm!(llvm_sys::comdat::LLVMSetComdat(self.raw, std::ptr::null_mut()));
        }
    }

    /// The type of what a variable holds, or a function's signature.
    pub fn contents(self) -> Type<'c> {
        Type::new(llvm!(LLVMGlobalGetValueType(self.raw)))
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
        Self::maybe(llvm!(LLVMGetInitializer(self.raw)))
    }

    pub fn set_initial_value(self, value: Self) {
        llvm!(LLVMSetInitializer(self.raw, value.raw));
    }

    /// Keeps the optimiser from relying on a variable's initial value.
    pub fn set_externally_initialised(self) {
        llvm!(LLVMSetExternallyInitialized(self.raw, 1));
    }

    pub fn set_read_only(self, is_read_only: bool) {
        llvm!(LLVMSetGlobalConstant(self.raw, is_read_only.into()));
    }

    /// Whether a variable is never written.
    pub fn is_read_only(self) -> bool {
        llvm!(LLVMIsGlobalConstant(self.raw)) != 0
    }

    /// Leaves a variable's storage to another module. A constant keeps its value for the optimiser.
    pub fn define_elsewhere(self) {
        llvm!(shim::ferricl_define_elsewhere(self.raw));
    }

    pub fn erase_variable(self) {
        llvm!(LLVMDeleteGlobal(self.raw));
    }

    /// Rewrites constant expressions over this variable as instructions.
    pub fn expand_constant_users(self) {
        llvm!(shim::ferricl_expand_constant_users(self.raw));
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
        Block::new(llvm!(LLVMGetInstructionParent(self.raw)))
    }

    /// The function that holds this value, if it is an instruction.
    pub fn function(self) -> Option<Function<'c>> {
        self.opcode().map(|_| self.block().function())
    }

    pub fn next(self) -> Option<Self> {
        Self::maybe(llvm!(LLVMGetNextInstruction(self.raw)))
    }

    /// The function called, if this is a direct call.
    pub fn callee(self) -> Option<Function<'c>> {
        let called = self.is(Opcode::LLVMCall).then(|| llvm!(LLVMGetCalledValue(self.raw)))?;
        Self::new(called).as_function()
    }

    pub fn arguments(self) -> impl Iterator<Item = Self> + use<'c> {
        self.operands().take(llvm!(LLVMGetNumArgOperands(self.raw)) as usize)
    }

    /// The block from which a phi takes its operand `index`.
    pub fn incoming_block(self, index: usize) -> Block<'c> {
        Block::new(llvm!(LLVMGetIncomingBlock(self.raw, index as u32)))
    }

    pub fn add_incoming(self, mut value: Self, mut from: Block<'c>) {
        llvm!(LLVMAddIncoming(self.raw, &mut value.raw, &mut from.raw, 1));
    }

    pub fn allocated_type(self) -> Type<'c> {
        Type::new(llvm!(LLVMGetAllocatedType(self.raw)))
    }

    /// Whether a memory access is atomic.
    pub fn is_atomic(self) -> bool {
        self.is(Opcode::LLVMAtomicCmpXchg)
            || llvm!(LLVMGetOrdering(self.raw)) != llvm_sys::LLVMAtomicOrdering::LLVMAtomicOrderingNotAtomic
    }

    pub fn set_volatile(self, is_volatile: bool) {
        llvm!(LLVMSetVolatile(self.raw, is_volatile.into()));
    }

    pub fn is_volatile(self) -> bool {
        llvm!(LLVMGetVolatile(self.raw)) != 0
    }

    /// Whether this is a fence that only the compiler has to respect.
    pub fn is_compiler_fence(self) -> bool {
        self.is(Opcode::LLVMFence) && llvm!(LLVMIsAtomicSingleThread(self.raw)) != 0
    }

    pub fn erase(self) {
        llvm!(LLVMInstructionEraseFromParent(self.raw));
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
        !llvm!(LLVMGetMetadata(self.raw, self.metadata_kind(name))).is_null()
    }

    /// Attaches an empty node, such as `invariant.load`, to an instruction.
    pub fn mark(self, name: &str) {
        let context = self.raw_context();
        let node = llvm!(LLVMMetadataAsValue(context, LLVMMDNodeInContext2(context, std::ptr::null_mut(), 0)));
        llvm!(LLVMSetMetadata(self.raw, self.metadata_kind(name), node));
    }

    /// Attaches a [node](Context::node) to an instruction.
    pub fn attach(self, name: &str, node: Self) {
        llvm!(LLVMSetMetadata(self.raw, self.metadata_kind(name), node.raw));
    }

    /// Makes a store go past the cache.
    pub fn mark_streaming(self) {
        let context = self.raw_context();
        let mut one = llvm!(LLVMValueAsMetadata(LLVMConstInt(LLVMInt32TypeInContext(context), 1, 0)));
        let node = llvm!(LLVMMetadataAsValue(context, LLVMMDNodeInContext2(context, &mut one, 1)));
        llvm!(LLVMSetMetadata(self.raw, self.metadata_kind("nontemporal"), node));
    }

    pub fn remove_metadata(self, name: &str) {
        llvm!(LLVMSetMetadata(self.raw, self.metadata_kind(name), std::ptr::null_mut()));
    }

    /// The text of a metadata string; empty for any other value.
    pub fn metadata_text(self) -> String {
        let mut length = 0;
        copy_text(llvm!(LLVMGetMDString(self.raw, &mut length)), length as usize)
    }
}
