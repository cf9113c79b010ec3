//! What the optimising passes ask of an instruction.

use super::{Compare, Opcode, Type, Update, Value, shim};
use llvm_sys::core::*;

/// Bits of [`Value::fast_math_flags`].
pub struct FastMath;

impl FastMath {
    pub const CONTRACT: u32 = llvm_sys::LLVMFastMathAllowContract;
    /// No NaNs and no infinities.
    pub const FINITE: u32 = llvm_sys::LLVMFastMathNoNaNs | llvm_sys::LLVMFastMathNoInfs;
    pub const APPROXIMATE: u32 = llvm_sys::LLVMFastMathApproxFunc;
}

impl<'c> Value<'c> {
    pub fn as_signed(self) -> Option<i64> {
        self.as_integer().map(|_| llvm!(LLVMConstIntGetSExtValue(self.raw)))
    }

    /// The opcode, but `Add` for an `or` whose operands share no bit.
    pub fn operation(self) -> Option<Opcode> {
        let is_sum = self.is(Opcode::LLVMOr) && llvm!(LLVMGetIsDisjoint(self.raw)) != 0;
        if is_sum { Some(Opcode::LLVMAdd) } else { self.opcode() }
    }

    pub fn is_binary(self) -> bool {
        !llvm!(LLVMIsABinaryOperator(self.raw)).is_null()
    }

    pub fn is_cast(self) -> bool {
        !llvm!(LLVMIsACastInst(self.raw)).is_null()
    }

    pub fn is_division(self) -> bool {
        matches!(self.opcode(), Some(Opcode::LLVMSDiv | Opcode::LLVMUDiv | Opcode::LLVMSRem | Opcode::LLVMURem))
    }

    pub fn is_in_bounds(self) -> bool {
        llvm!(LLVMIsInBounds(self.cast(LLVMIsAGetElementPtrInst))) != 0
    }

    /// Of an `icmp`.
    pub fn predicate(self) -> Compare {
        llvm!(LLVMGetICmpPredicate(self.cast(LLVMIsAICmpInst)))
    }

    /// The operands, less a call's function.
    pub fn inputs(self) -> Vec<Self> {
        if self.is(Opcode::LLVMCall) { self.arguments().collect() } else { self.operands().collect() }
    }

    /// What a pointer is an offset from.
    pub fn root(self) -> Self {
        let mut pointer = self;
        while let Some(Opcode::LLVMGetElementPtr | Opcode::LLVMAddrSpaceCast) =
            pointer.opcode().or_else(|| pointer.constant_opcode())
        {
            pointer = pointer.operand(0);
        }
        pointer
    }

    /// The path of an `extractvalue` or `insertvalue`.
    pub fn field_path(self) -> Vec<u32> {
        assert!(self.is(Opcode::LLVMExtractValue) || self.is(Opcode::LLVMInsertValue));
        llvm!(std::slice::from_raw_parts(LLVMGetIndices(self.raw), LLVMGetNumIndices(self.raw) as usize)).to_vec()
    }

    /// The address of a load, a store or an atomic operation.
    pub fn address(self) -> Option<Self> {
        match self.opcode()? {
            Opcode::LLVMLoad | Opcode::LLVMAtomicRMW | Opcode::LLVMAtomicCmpXchg => Some(self.operand(0)),
            Opcode::LLVMStore => Some(self.operand(1)),
            _ => None,
        }
    }

    /// The type that a load or store moves.
    pub fn moved_type(self) -> Type<'c> {
        if self.is(Opcode::LLVMStore) { self.operand(0).ty() } else { self.ty() }
    }

    /// Whether this is a load or store that is neither atomic nor volatile.
    pub fn is_plain_access(self) -> bool {
        (self.is(Opcode::LLVMLoad) || self.is(Opcode::LLVMStore)) && !self.is_atomic() && !self.is_volatile()
    }

    /// Whether this is inline assembly or an intrinsic of some one processor.
    pub fn is_machine_specific(self) -> bool {
        self.is(Opcode::LLVMCall)
            && self.callee().is_none_or(|callee| llvm!(shim::ferricl_is_target_intrinsic(callee.raw)))
    }

    pub fn calls(self, name: &str) -> bool {
        self.callee().is_some_and(|callee| callee.name() == name)
    }

    /// The intrinsic that this calls, less its prefix and types: `llvm.uadd.sat.i32` gives `uadd.sat`.
    pub fn intrinsic(self) -> Option<String> {
        let id = llvm!(LLVMGetIntrinsicID(self.callee()?.raw));
        let ((), name) = shim::logged(|name| llvm!(shim::ferricl_intrinsic_name(id, name)));
        name.strip_prefix("llvm.").map(str::to_owned)
    }

    /// If this calls an intrinsic that takes vectors lane by lane, a bit for each argument that stays a scalar.
    pub fn scalar_arguments(self) -> Option<u32> {
        u32::try_from(llvm!(shim::ferricl_scalar_arguments(self.raw))).ok()
    }

    /// Whether running this has no effect but its result, which depends on its operands alone. It may still trap.
    pub fn is_pure(self) -> bool {
        llvm!(shim::ferricl_is_pure(self.instruction()))
    }

    /// Whether this calls something that has no effect and reads no memory.
    pub fn is_pure_call(self) -> bool {
        llvm!(shim::ferricl_is_pure_call(self.raw))
    }

    /// Drops what an instruction promises about its operands and result, so that it may run on any.
    pub fn drop_promises(self) {
        llvm!(shim::ferricl_drop_promises(self.instruction()));
    }

    /// Makes the lanes that a `shufflevector` leaves as poison take the first lane.
    pub fn define_shuffled_lanes(self) {
        llvm!(shim::ferricl_define_shuffled_lanes(self.cast(LLVMIsAShuffleVectorInst)));
    }

    /// Whether a fence or an `atomicrmw` has this synchronisation scope. That of the system has no name.
    pub fn has_scope(self, name: &str) -> bool {
        assert!(self.is(Opcode::LLVMFence) || self.is(Opcode::LLVMAtomicRMW));
        llvm!(
            LLVMGetAtomicSyncScopeID(self.raw)
                == LLVMGetSyncScopeID(self.raw_context(), name.as_ptr().cast(), name.len())
        )
    }

    /// Replaces an atomic operation by a load and a store.
    pub fn make_non_atomic(self) {
        assert!(self.is_atomic());
        llvm!(shim::ferricl_make_non_atomic(self.raw));
    }

    fn has_fast_math_flags(self) -> bool {
        self.opcode().is_some() && llvm!(LLVMCanValueUseFastMathFlags(self.raw)) != 0
    }

    /// The operation of an `atomicrmw`.
    pub fn update(self) -> Update {
        assert!(self.is(Opcode::LLVMAtomicRMW));
        llvm!(LLVMGetAtomicRMWBinOp(self.raw))
    }

    /// For an `atomicrmw`. A sum of floats does not count.
    pub fn is_atomic_sum_or_exchange(self) -> bool {
        matches!(self.update(), Update::LLVMAtomicRMWBinOpAdd | Update::LLVMAtomicRMWBinOpXchg)
    }

    pub fn is_atomic_addition(self) -> bool {
        self.is(Opcode::LLVMAtomicRMW) && self.update() == Update::LLVMAtomicRMWBinOpAdd
    }

    /// The fast-math flags; see [`FastMath`].
    pub fn fast_math_flags(self) -> u32 {
        if self.has_fast_math_flags() { llvm!(LLVMGetFastMathFlags(self.raw)) } else { 0 }
    }

    pub fn set_fast_math_flags(self, flags: u32) {
        if self.has_fast_math_flags() {
            llvm!(shim::ferricl_clear_fast_math(self.raw));
            llvm!(LLVMSetFastMathFlags(self.raw, flags));
        }
    }
}
