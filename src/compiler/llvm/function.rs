//! Functions, their blocks and their attributes.

use super::{Builder, Context, Opcode, Type, Value, walk};
use llvm_sys::core::*;
use llvm_sys::prelude::*;
use std::marker::PhantomData;
use std::ops::Deref;
use std::ptr::null_mut;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Function<'c>(pub(super) Value<'c>);

impl<'c> Deref for Function<'c> {
    type Target = Value<'c>;

    fn deref(&self) -> &Value<'c> {
        &self.0
    }
}

impl<'c> Function<'c> {
    pub const AMDGPU_KERNEL: u32 = llvm_sys::LLVMCallConv::LLVMAMDGPUKERNELCallConv as u32;
    pub const PTX_KERNEL: u32 = llvm_sys::LLVMCallConv::LLVMPTXKernelCallConv as u32;

    pub fn is_intrinsic(self) -> bool {
        llvm!(LLVMGetIntrinsicID(self.raw)) != 0
    }

    pub fn parameters(self) -> Vec<Value<'c>> {
        (0..llvm!(LLVMCountParams(self.raw))).map(|index| Value::new(llvm!(LLVMGetParam(self.raw, index)))).collect()
    }

    pub fn blocks(self) -> impl Iterator<Item = Block<'c>> + use<'c> {
        walk(llvm!(LLVMGetFirstBasicBlock(self.raw)), |block| llvm!(LLVMGetNextBasicBlock(block))).map(Block::new)
    }

    pub fn instructions(self) -> impl Iterator<Item = Value<'c>> + use<'c> {
        self.blocks().flat_map(Block::instructions)
    }

    pub fn add_block(self) -> Block<'c> {
        Block::new(llvm!(LLVMAppendBasicBlockInContext(self.raw_context(), self.raw, c"".as_ptr())))
    }

    /// Moves a block to the end of this function.
    pub fn take(self, block: Block<'c>) {
        llvm!(LLVMRemoveBasicBlockFromParent(block.raw));
        llvm!(LLVMAppendExistingBasicBlock(self.raw, block.raw));
    }

    /// Appends the blocks of `old`, whose parameters become `arguments`, and deletes it. Returns its entry block.
    pub fn absorb(self, old: Self, arguments: &[Value<'c>]) -> Block<'c> {
        assert!(self != old);
        let entry = Block::new(llvm!(LLVMGetFirstBasicBlock(old.raw)));
        old.blocks().for_each(|block| self.take(block));
        old.parameters().into_iter().zip(arguments).for_each(|(parameter, &argument)| parameter.replace_uses(argument));
        old.replace_uses(*self);
        old.erase();
        entry
    }

    /// Has the unroller repeat the bodies of small loops up to `most` times, within `budget` scalar operations.
    pub fn unroll_small_loops(self, budget: u32, most: u32) {
        assert!(!self.is_declaration(), "the function has no body");
        llvm!(super::shim::ferricl_unroll_small_loops(self.raw, budget, most));
    }

    /// Has the unroller unroll in full the loops whose counters alone index a private array. All such arrays
    /// together have up to `most_bytes`, and their loops up to `budget` scalar operations once unrolled.
    pub fn unroll_array_loops(self, most_bytes: u64, budget: u64) {
        assert!(!self.is_declaration(), "the function has no body");
        llvm!(super::shim::ferricl_unroll_array_loops(self.raw, most_bytes, budget));
    }

    pub fn convention(self) -> u32 {
        llvm!(LLVMGetFunctionCallConv(self.raw))
    }

    pub fn set_convention(self, convention: u32) {
        llvm!(LLVMSetFunctionCallConv(self.raw, convention));
    }

    pub fn set_metadata(self, name: &str, operands: &[Value<'c>]) {
        let mut operands: Vec<_> = operands.iter().map(|operand| llvm!(LLVMValueAsMetadata(operand.raw))).collect();
        let node = llvm!(LLVMMDNodeInContext2(self.raw_context(), operands.as_mut_ptr(), operands.len()));
        llvm!(LLVMGlobalSetMetadata(self.raw, self.metadata_kind(name), node));
    }

    /// Gives this function the attributes of `other`, those of its parameters, and its calling convention.
    pub fn copy_attributes(self, other: Self) {
        self.set_convention(other.convention());
        for place in (0..other.parameters().len()).map(Place::Parameter).chain([Place::Function]) {
            other.attributes(place).into_iter().for_each(|attribute| self.add_attribute(place, attribute));
        }
    }
}

impl<'c> Value<'c> {
    /// The operands of a node that is attached to a function or a variable.
    pub fn metadata(self, name: &str) -> Option<Vec<Value<'c>>> {
        let (kind, mut count) = (self.metadata_kind(name), 0);
        let entries = llvm!(LLVMGlobalCopyAllMetadata(self.cast(LLVMIsAGlobalObject), &mut count));
        let found = (0..count as u32).find(|&index| llvm!(LLVMValueMetadataEntriesGetKind(entries, index)) == kind);
        let node = found.map(|index| llvm!(LLVMValueMetadataEntriesGetMetadata(entries, index)));
        llvm!(LLVMDisposeValueMetadataEntries(entries));
        let node = llvm!(LLVMMetadataAsValue(self.raw_context(), node?));
        let mut operands = vec![null_mut(); llvm!(LLVMGetMDNodeNumOperands(node)) as usize];
        llvm!(LLVMGetMDNodeOperands(node, operands.as_mut_ptr()));
        Some(operands.into_iter().filter_map(Value::maybe).collect())
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Block<'c> {
    pub(super) raw: LLVMBasicBlockRef,
    context: PhantomData<&'c Context>,
}

impl<'c> Block<'c> {
    pub(super) fn new(raw: LLVMBasicBlockRef) -> Self {
        assert!(!raw.is_null(), "there is no such block");
        Self { raw, context: PhantomData }
    }

    pub fn function(self) -> Function<'c> {
        Function(Value::new(llvm!(LLVMGetBasicBlockParent(self.raw))))
    }

    pub fn instructions(self) -> impl Iterator<Item = Value<'c>> + use<'c> {
        walk(llvm!(LLVMGetFirstInstruction(self.raw)), |at| llvm!(LLVMGetNextInstruction(at))).map(Value::new)
    }

    /// As [`Self::instructions`], but takes no time for those that the caller does not reach.
    fn leading(self) -> impl Iterator<Item = Value<'c>> + use<'c> {
        std::iter::successors(Value::maybe(llvm!(LLVMGetFirstInstruction(self.raw))), |at| at.next())
    }

    /// The block as the operand of a branch.
    pub fn label(self) -> Value<'c> {
        Value::new(llvm!(LLVMBasicBlockAsValue(self.raw)))
    }

    pub fn terminator(self) -> Value<'c> {
        Value::new(llvm!(LLVMGetLastInstruction(self.raw)))
    }

    pub fn successors(self) -> impl Iterator<Item = Self> + use<'c> {
        let last = self.terminator().cast(LLVMIsATerminatorInst);
        (0..llvm!(LLVMGetNumSuccessors(last))).map(move |index| Self::new(llvm!(LLVMGetSuccessor(last, index))))
    }

    /// One for each edge.
    pub fn predecessor_count(self) -> usize {
        self.label().users().count()
    }

    /// As [`Self::split_after`], but leaves the first part without an end.
    pub fn cut_after(self, last: Value<'c>, context: &'c Context) -> Self {
        let rest = self.split_after(last, context);
        last.block().terminator().erase();
        rest
    }

    /// Ends this block with a jump after `last`, and returns the block that holds what followed.
    pub fn split_after(self, last: Value<'c>, context: &'c Context) -> Self {
        // The C API cannot rename a block in its successors' phis, so the original block stays as the tail.
        let head = Self::new(llvm!(LLVMInsertBasicBlockInContext(context.raw, self.raw, c"".as_ptr())));
        self.label().users().for_each(|jump| jump.replace_operand(self.label(), head.label()));
        let builder = Builder::at_end(context, head);
        while let Some(instruction) = self.leading().next() {
            builder.take(instruction);
            if instruction == last {
                break;
            }
        }
        builder.jump(self);
        self
    }

    pub fn first_after_phis(self) -> Value<'c> {
        self.leading().find(|instruction| !instruction.is(Opcode::LLVMPHI)).unwrap_or(self.terminator())
    }
}

/// Where an attribute sits.
#[derive(Clone, Copy)]
pub enum Place {
    Function,
    Result,
    Parameter(usize),
}

impl Place {
    fn index(self) -> u32 {
        match self {
            Self::Function => llvm_sys::LLVMAttributeFunctionIndex,
            Self::Result => llvm_sys::LLVMAttributeReturnIndex,
            Self::Parameter(index) => index as u32 + 1,
        }
    }
}

#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Attribute<'c>(LLVMAttributeRef, PhantomData<&'c Context>);

pub(super) fn kind_of(name: &str) -> u32 {
    llvm!(LLVMGetEnumAttributeKindForName(name.as_ptr().cast(), name.len()))
}

impl Context {
    /// One of LLVM's own attributes; `value` is 0 for a plain flag.
    pub fn attribute(&self, name: &str, value: u64) -> Attribute<'_> {
        Attribute(llvm!(LLVMCreateEnumAttribute(self.raw, kind_of(name), value)), PhantomData)
    }

    pub fn text_attribute(&self, key: &str, value: &str) -> Attribute<'_> {
        let (key_length, value_length) = (key.len() as u32, value.len() as u32);
        let (key, value) = (key.as_ptr().cast(), value.as_ptr().cast());
        Attribute(llvm!(LLVMCreateStringAttribute(self.raw, key, key_length, value, value_length)), PhantomData)
    }

    /// Says that an integer parameter of this size lies in `range`.
    pub fn range_attribute(&self, bits: u32, range: std::ops::Range<u64>) -> Attribute<'_> {
        let raw = llvm!(LLVMCreateConstantRangeAttribute(self.raw, kind_of("range"), bits, &range.start, &range.end));
        Attribute(raw, PhantomData)
    }
}

impl<'c> Function<'c> {
    pub fn attributes(self, place: Place) -> Vec<Attribute<'c>> {
        let mut raw = vec![null_mut(); llvm!(LLVMGetAttributeCountAtIndex(self.raw, place.index())) as usize];
        llvm!(LLVMGetAttributesAtIndex(self.raw, place.index(), raw.as_mut_ptr()));
        raw.into_iter().map(|attribute| Attribute(attribute, PhantomData)).collect()
    }

    /// Gives this function those attributes of `other` that are text, which is how targets set their modes.
    pub fn copy_text_attributes(self, other: Self) {
        let all = other.attributes(Place::Function).into_iter();
        all.filter(|each| llvm!(LLVMIsStringAttribute(each.0)) != 0)
            .for_each(|each| self.add_attribute(Place::Function, each));
    }

    pub fn has_attribute(self, place: Place, name: &str) -> bool {
        !llvm!(LLVMGetEnumAttributeAtIndex(self.raw, place.index(), kind_of(name))).is_null()
    }

    pub fn text_attribute(self, key: &str) -> Option<String> {
        let found = llvm!(LLVMGetStringAttributeAtIndex(
            self.raw,
            Place::Function.index(),
            key.as_ptr().cast(),
            key.len() as u32
        ));
        let mut length = 0;
        (!found.is_null())
            .then(|| super::copy_text(llvm!(LLVMGetStringAttributeValue(found, &mut length)), length as usize))
    }

    pub fn add_attribute(self, place: Place, attribute: Attribute<'c>) {
        llvm!(LLVMAddAttributeAtIndex(self.raw, place.index(), attribute.0));
    }

    pub fn remove_attribute(self, place: Place, name: &str) {
        match kind_of(name) {
            0 => llvm!(LLVMRemoveStringAttributeAtIndex(
                self.raw,
                place.index(),
                name.as_ptr().cast(),
                name.len() as u32
            )),
            kind => llvm!(LLVMRemoveEnumAttributeAtIndex(self.raw, place.index(), kind)),
        }
    }

    /// The stated alignment of what a pointer parameter points at.
    pub fn pointee_alignment(self, index: usize) -> u32 {
        let found = llvm!(LLVMGetEnumAttributeAtIndex(self.raw, Place::Parameter(index).index(), kind_of("align")));
        if found.is_null() { 1 } else { llvm!(LLVMGetEnumAttributeValue(found)) as u32 }
    }

    pub fn is_kernel(self) -> bool {
        [Self::AMDGPU_KERNEL, Self::PTX_KERNEL].contains(&self.convention())
    }

    /// The struct behind a pointer parameter that stands for a value.
    pub fn passed_by_value(self, index: usize) -> Option<Type<'c>> {
        ["byval", "byref"].into_iter().find_map(|name| self.pointee(index, name))
    }

    /// The type that a parameter's attribute has, such as `sret`.
    pub fn pointee(self, index: usize, name: &str) -> Option<Type<'c>> {
        type_in(llvm!(LLVMGetEnumAttributeAtIndex(self.raw, Place::Parameter(index).index(), kind_of(name))))
    }

    pub fn result(self) -> Type<'c> {
        Type::new(llvm!(LLVMGetReturnType(self.contents().raw)))
    }
}

fn type_in<'c>(attribute: LLVMAttributeRef) -> Option<Type<'c>> {
    (!attribute.is_null()).then(|| Type::new(llvm!(LLVMGetTypeAttributeValue(attribute))))
}

impl<'c> Value<'c> {
    /// The stated alignment of what a call's argument points at.
    pub fn call_alignment(self, place: Place) -> u32 {
        let found = llvm!(LLVMGetCallSiteEnumAttribute(self.cast(LLVMIsACallInst), place.index(), kind_of("align")));
        if found.is_null() { 1 } else { llvm!(LLVMGetEnumAttributeValue(found)) as u32 }
    }

    /// As [`Function::pointee`], of a call's argument.
    pub fn call_pointee(self, index: usize, name: &str) -> Option<Type<'c>> {
        type_in(llvm!(LLVMGetCallSiteEnumAttribute(
            self.cast(LLVMIsACallInst),
            Place::Parameter(index).index(),
            kind_of(name)
        )))
    }

    /// The signature that a call takes its function to have.
    pub fn called_type(self) -> Type<'c> {
        Type::new(llvm!(LLVMGetCalledFunctionType(self.cast(LLVMIsACallInst))))
    }

    /// Whether a call involves the other work-items that make it.
    pub fn is_convergent(self) -> bool {
        self.callee().is_some_and(|callee| callee.has_attribute(Place::Function, "convergent"))
    }

    pub fn add_call_attribute(self, place: Place, attribute: Attribute<'c>) {
        llvm!(LLVMAddCallSiteAttribute(self.cast(LLVMIsACallInst), place.index(), attribute.0));
    }

    /// Removes one of LLVM's own attributes from a call.
    pub fn remove_call_attribute(self, place: Place, name: &str) {
        llvm!(LLVMRemoveCallSiteEnumAttribute(self.cast(LLVMIsACallInst), place.index(), kind_of(name)));
    }
}
