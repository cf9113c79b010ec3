//! Emits instructions on vectors and aggregates, and instructions modelled on others.

use super::builder::UNNAMED;
use super::{Builder, Opcode, Type, Value, shim};
use llvm_sys::core::*;

impl<'c> Builder<'c> {
    pub fn extract_at(&self, vector: Value<'c>, lane: Value<'c>) -> Value<'c> {
        Value::new(llvm!(LLVMBuildExtractElement(self.raw(), vector.raw, lane.raw, UNNAMED)))
    }

    /// Picks lanes from two vectors of one type, counting on through the second.
    pub fn shuffle(&self, first: Value<'c>, second: Value<'c>, lanes: impl IntoIterator<Item = u32>) -> Value<'c> {
        let lanes = self.context.int(32).constants(lanes.into_iter().map(u64::from));
        Value::new(llvm!(LLVMBuildShuffleVector(self.raw(), first.raw, second.raw, lanes.raw, UNNAMED)))
    }

    pub fn pick(&self, vector: Value<'c>, lanes: impl IntoIterator<Item = u32>) -> Value<'c> {
        self.shuffle(vector, vector.ty().poison(), lanes)
    }

    pub fn splat(&self, value: Value<'c>, lanes: u32) -> Value<'c> {
        self.pick(self.insert(value.ty().vector(lanes).poison(), 0, value), (0..lanes).map(|_| 0))
    }

    /// The lanes of vectors of one type, one after another. Their number is made up to a power of two.
    pub fn join(&self, vectors: &[Value<'c>]) -> Value<'c> {
        let mut vectors = vectors.to_vec();
        while vectors.len() > 1 {
            let (ty, (_, lanes)) = (vectors[0].ty(), vectors[0].ty().lanes());
            let pair =
                |pair: &[Value<'c>]| self.shuffle(pair[0], pair.get(1).copied().unwrap_or(ty.poison()), 0..2 * lanes);
            vectors = vectors.chunks(2).map(pair).collect();
        }
        vectors[0]
    }

    pub fn field(&self, aggregate: Value<'c>, index: u32) -> Value<'c> {
        Value::new(llvm!(LLVMBuildExtractValue(self.raw(), aggregate.raw, index, UNNAMED)))
    }

    pub fn set_field(&self, aggregate: Value<'c>, index: u32, value: Value<'c>) -> Value<'c> {
        Value::new(llvm!(LLVMBuildInsertValue(self.raw(), aggregate.raw, value.raw, index, UNNAMED)))
    }

    /// The address of an element of an array. Either operand may be a vector.
    pub fn element(&self, of: Type<'c>, array: Value<'c>, mut index: Value<'c>) -> Value<'c> {
        Value::new(llvm!(LLVMBuildGEP2(self.raw(), of.raw, array.raw, &mut index.raw, 1, UNNAMED)))
    }

    /// Calls `llvm.<name>`, in the overload that the types select.
    pub fn intrinsic(&self, name: &str, result: Type<'c>, arguments: &[Value<'c>]) -> Value<'c> {
        let name = format!("llvm.{name}");
        let id = llvm!(LLVMLookupIntrinsicID(name.as_ptr().cast(), name.len()));
        assert!(id != 0, "there is no {name}");
        let (list, count) = (arguments.as_ptr().cast(), arguments.len());
        Value::new(llvm!(shim::ferricl_call_intrinsic(self.raw(), id, result.raw, list, count)))
    }

    /// What `model` does, on operands that may be of other types, and without its promises about overflow.
    /// It is arithmetic, a comparison, a cast, an address, a selection or an intrinsic.
    pub fn like(&self, model: Value<'c>, operands: &[Value<'c>], result: Type<'c>) -> Value<'c> {
        let [first, second] = [0, 1].map(|index| operands.get(index).map_or(std::ptr::null_mut(), |value| value.raw));
        let made = match model.operation() {
            Some(Opcode::LLVMFNeg) => self.negate(operands[0]),
            Some(Opcode::LLVMICmp) => self.compare(model.predicate(), operands[0], operands[1]),
            Some(Opcode::LLVMFCmp) => {
                Value::new(llvm!(LLVMBuildFCmp(self.raw(), LLVMGetFCmpPredicate(model.raw), first, second, UNNAMED)))
            }
            Some(Opcode::LLVMSelect) => self.select(operands[0], operands[1], operands[2]),
            Some(Opcode::LLVMFreeze) => self.freeze(operands[0]),
            Some(Opcode::LLVMGetElementPtr) => {
                let (indices, count) = (operands[1..].as_ptr().cast_mut().cast(), operands.len() as u32 - 1);
                let of = llvm!(LLVMGetGEPSourceElementType(model.raw));
                Value::new(llvm!(LLVMBuildGEP2(self.raw(), of, first, indices, count, UNNAMED)))
            }
            Some(opcode) if model.is_binary() => self.binary(opcode, operands[0], operands[1]),
            Some(opcode) if model.is_cast() => self.cast(opcode, operands[0], result),
            _ => self.intrinsic(&model.intrinsic().unwrap_or_default(), result, operands),
        };
        if !operands.contains(&made) {
            made.set_fast_math_flags(model.fast_math_flags());
        }
        made
    }
}
