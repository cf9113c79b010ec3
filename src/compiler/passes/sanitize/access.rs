//! The accesses of memory that instructions make.

use super::checker::Checker;
use crate::compiler::llvm::Opcode::*;
use crate::compiler::llvm::{Builder, Class, Place, Value};
use crate::compiler::passes::primitive;
use crate::compiler::sites::Effect;

#[derive(Clone, Copy)]
pub struct Access<'c> {
    pub instruction: Value<'c>,
    /// Which of its operands the pointer is. A dropped load may take that operand's place.
    index: usize,
    pub pointer: Value<'c>,
    /// In 64 bits.
    pub bytes: Value<'c>,
    pub alignment: u32,
    pub effect: Effect,
    /// It loads a vector only to store it again with other components.
    pub is_part_of_write: bool,
}

impl<'c> Access<'c> {
    pub fn all_in(checker: &Checker<'_, 'c>) -> Vec<Self> {
        let all = checker.function.instructions().flat_map(|instruction| Self::of(checker, instruction));
        // The checks' own loads go through a primitive.
        all.filter(|access| primitive(access.pointer.root()).is_none()).collect()
    }

    fn of(checker: &Checker<'_, 'c>, instruction: Value<'c>) -> Vec<Self> {
        let context = checker.module.context;
        let access = |index, bytes, alignment, effect| {
            let (pointer, is_part_of_write) = (instruction.operand(index), is_part_of_write(instruction));
            Self { instruction, index, pointer, bytes, alignment, effect, is_part_of_write }
        };
        if instruction.address().is_some() {
            let ty =
                if instruction.is(LLVMAtomicCmpXchg) { instruction.operand(1).ty() } else { instruction.moved_type() };
            // A vector of three is moved without its padding.
            let (element, lanes) = ty.lanes();
            let bytes = checker.module.size_of(element) * u64::from(lanes);
            let effect = match instruction.is(LLVMLoad) {
                _ if instruction.is_atomic() => Effect::Atomic,
                true => Effect::Read,
                false => Effect::Write,
            };
            let alignment = u64::from(instruction.alignment()).min(bytes.next_power_of_two()) as u32;
            return vec![access(instruction.is(LLVMStore).into(), context.u64(bytes), alignment, effect)];
        }
        let sides: &[_] = match instruction.intrinsic().as_deref() {
            Some("memcpy" | "memmove") => &[(1, Effect::Read), (0, Effect::Write)],
            Some("memset") => &[(0, Effect::Write)],
            _ => return Vec::new(),
        };
        let bytes = Builder::before(context, instruction).resize(instruction.operand(2), context.int(64));
        let side = |&(index, effect)| access(index, bytes, instruction.call_alignment(Place::Parameter(index)), effect);
        sides.iter().map(side).collect()
    }

    /// The pointer as it is now.
    pub fn address(&self) -> Value<'c> {
        self.instruction.operand(self.index)
    }

    pub fn may_change_memory(&self) -> bool {
        self.is_part_of_write || self.effect != Effect::Read && !self.instruction.is(LLVMLoad)
    }

    /// Whether the program gets to see what is there. A copy of a struct may well take members that are not set.
    pub fn uses_value(&self) -> bool {
        let is_number = self.instruction.ty().class() != Class::Other || self.instruction.is(LLVMAtomicCmpXchg);
        is_number && !self.is_part_of_write && self.instruction.users().next().is_some()
    }

    /// Programs use volatile accesses, and the load before an exchange, to race on purpose.
    pub fn races_on_purpose(&self) -> bool {
        let instruction = self.instruction;
        instruction.is(LLVMAtomicCmpXchg)
            || instruction.address().is_some() && instruction.is_volatile() && !instruction.is_atomic()
    }

    /// So many bits that are likely to differ if what is written does; zero for any other effect. `otherwise` stands for
    /// a value that is not at hand.
    pub fn hash_of_value(&self, builder: &Builder<'c>, bits: u32, otherwise: Value<'c>) -> Value<'c> {
        let (context, word) = (builder.context, builder.context.int(64));
        let value = match self.effect {
            Effect::Write if self.instruction.is(LLVMStore) => self.instruction.operand(0),
            Effect::Write => otherwise,
            _ => return context.u64(0),
        };
        let (element, lanes) = value.ty().lanes();
        let lane = |index| {
            let lane = if element == value.ty() { value } else { builder.extract(value, index) };
            match element.class() {
                Class::Integer(_) => builder.resize(lane, word),
                Class::Float(bits) => builder.resize(builder.cast(LLVMBitCast, lane, context.int(bits)), word),
                Class::Pointer { .. } => builder.cast(LLVMPtrToInt, lane, word),
                _ => otherwise,
            }
        };
        // Fibonacci hashing, which keeps neighbouring numbers apart.
        let mix =
            |hash, lane| builder.with(LLVMMul, builder.binary(LLVMAdd, hash, lane), 0x9e37_79b9_7f4a_7c15_u64 as i64);
        let hash = (0..lanes).map(|index| builder.freeze(lane(index))).fold(context.u64(0), mix);
        builder.with(LLVMLShr, hash, (64 - bits).into())
    }
}

/// Clang assigns to some components of a vector by a load, an insertion or a shuffle, and a store.
fn is_part_of_write(load: Value<'_>) -> bool {
    let is_stored_back = |changed: Value<'_>| {
        (changed.is(LLVMInsertElement) || changed.is(LLVMShuffleVector))
            && changed.users().any(|store| store.is(LLVMStore) && store.address() == load.address())
    };
    load.is(LLVMLoad) && matches!(load.users().collect::<Vec<_>>()[..], [user] if is_stored_back(user))
}
