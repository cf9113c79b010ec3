//! Atomic instructions, fences and barriers. `builtins/cl/spirv.h` says what scopes and semantics mean.

use super::library::Argument;
use super::{Body, Value};
use crate::compiler::front::spirv::Result;
use crate::compiler::front::spirv::mangle::Parameter;
use crate::compiler::front::spirv::types::{Ty, Type};
use crate::compiler::front::spirv::words::Instruction;
use rspirv::spirv::Op::*;

impl Body<'_> {
    pub(super) fn atomic(&mut self, instruction: &Instruction<'_>, ty: &Ty) -> Result<Option<Value>> {
        let name = match instruction.op {
            AtomicLoad => "load",
            AtomicStore | AtomicFlagClear => "store",
            AtomicExchange | AtomicFlagTestAndSet => "exchange",
            AtomicIAdd | AtomicIIncrement | AtomicFAddEXT => "fetch_add",
            AtomicISub | AtomicIDecrement => "fetch_sub",
            AtomicSMin | AtomicUMin | AtomicFMinEXT => "fetch_min",
            AtomicSMax | AtomicUMax | AtomicFMaxEXT => "fetch_max",
            AtomicAnd => "fetch_and",
            AtomicOr => "fetch_or",
            AtomicXor => "fetch_xor",
            AtomicCompareExchange | AtomicCompareExchangeWeak => {
                return self.compare_exchange(instruction, ty).map(Some);
            }
            ControlBarrier => return self.barrier(instruction).map(Some),
            MemoryBarrier => {
                let [scope, semantics] = self.operands(instruction)?;
                let arguments = [self.fence_flags(semantics.clone())?, self.order(semantics)?, self.scope(scope)?];
                return self.call("atomic_work_item_fence", &Type::void(), arguments).map(Some);
            }
            _ => return Ok(None),
        };
        let [pointer, scope, semantics] = self.operands(instruction)?;
        let operand = match instruction.op {
            AtomicLoad => None,
            AtomicFlagClear => Some(Value::int(0)),
            AtomicFlagTestAndSet => Some(Value::int(1)),
            AtomicIIncrement | AtomicIDecrement => Some(Value::integer(ty, 1)),
            _ => Some(self.value(instruction.word(3)?)?),
        };
        let is_signed = !matches!(instruction.op, AtomicUMin | AtomicUMax);
        let mut arguments =
            vec![self.atomic_pointer(pointer, operand.as_ref().map_or(ty, |value| &value.ty), is_signed)?];
        arguments.extend(operand.map(|value| value.with_sign(is_signed)).transpose()?);
        arguments.extend([self.order(semantics)?, self.scope(scope)?]);
        self.call(&format!("atomic_{name}_explicit"), ty, arguments).map(Some)
    }

    fn compare_exchange(&mut self, instruction: &Instruction<'_>, ty: &Ty) -> Result<Value> {
        let [pointer, scope, success, failure, value, expected] = self.operands(instruction)?;
        let (pointer, scope) = (self.atomic_pointer(pointer, ty, true)?, self.scope(scope)?);
        let arguments =
            [pointer, value.signed()?, expected.signed()?, self.order(success)?, self.order(failure)?, scope];
        self.call("__spirv_compare_exchange", ty, arguments)
    }

    fn barrier(&mut self, instruction: &Instruction<'_>) -> Result<Value> {
        let (group, [_, scope, semantics]) = (self.group_of(instruction)?, self.operands(instruction)?);
        let arguments = [self.fence_flags(semantics)?, self.scope(scope)?];
        self.call(&format!("{group}_barrier"), &Type::void(), arguments)
    }

    fn atomic_pointer(&mut self, pointer: Value, to: &Ty, is_signed: bool) -> Result<Argument> {
        self.pointer(pointer, Parameter::Atomic(Parameter::of(to, is_signed)?.into()), "V")
    }

    fn translated(&mut self, function: &str, value: Value, to: Parameter) -> Result<Argument> {
        let value = self.uint(value)?;
        Ok(Argument(self.query(function, &Type::int(32), [value])?, to))
    }

    fn scope(&mut self, scope: Value) -> Result<Argument> {
        self.translated("__spirv_scope", scope, Parameter::Named("memory_scope".into()))
    }

    fn order(&mut self, semantics: Value) -> Result<Argument> {
        self.translated("__spirv_order", semantics, Parameter::Named("memory_order".into()))
    }

    fn fence_flags(&mut self, semantics: Value) -> Result<Argument> {
        self.translated("__spirv_fence_flags", semantics, Parameter::Basic("j"))
    }
}
