//! Conversions of numbers and of pointers.

use super::{Body, Value};
use crate::compiler::front::spirv::Result;
use crate::compiler::front::spirv::mangle::Parameter;
use crate::compiler::front::spirv::types::{Space, Ty, Type};
use crate::compiler::front::spirv::words::Instruction;
use rspirv::spirv::{Decoration, Op::*};
use std::cmp::Ordering;
use std::string::String;

/// The suffix in OpenCL C for a rounding mode.
pub fn rounding(mode: u32) -> Result<&'static str> {
    ["_rte", "_rtz", "_rtp", "_rtn"].get(mode as usize).copied().ok_or_else(|| "the rounding mode is unknown".into())
}

/// What a function's name has for the lanes of a type.
pub fn width(ty: &Type) -> String {
    if ty.lanes() == 1 { String::new() } else { ty.lanes().to_string() }
}

impl Body<'_> {
    pub(super) fn conversion(&mut self, instruction: &Instruction<'_>, ty: &Ty) -> Result<Option<Value>> {
        Ok(Some(match instruction.op {
            UConvert | ConvertUToF | ConvertFToU => self.convert(instruction, ty, [false, false])?,
            SConvert | ConvertSToF | ConvertFToS | FConvert => self.convert(instruction, ty, [true, true])?,
            SatConvertSToU => self.convert(instruction, ty, [true, false])?,
            SatConvertUToS => self.convert(instruction, ty, [false, true])?,
            Bitcast | ConvertPtrToU | ConvertUToPtr | PtrCastToGeneric | GenericCastToPtr => {
                let [value] = self.operands(instruction)?;
                self.reinterpret(value, ty)?
            }
            ConvertFToBF16INTEL | ConvertBF16ToFINTEL => {
                let ([value], way) = (self.operands(instruction)?, if ty.is_float() { "from" } else { "to" });
                self.call(&format!("__spirv_{way}_bfloat16"), ty, [value.unsigned()?])?
            }
            GenericCastToPtrExplicit => {
                let symbol = match ty.space() {
                    Some(Space::Global) => "__to_global",
                    Some(Space::Local) => "__to_local",
                    _ => "__to_private",
                };
                let pointer: [_; 1] = self.operands(instruction)?;
                self.call_symbol(symbol, ty, &pointer, "")?
            }
            GenericPtrMemSemantics => {
                let [pointer] = self.operands(instruction)?;
                let pointer = self.pointer(pointer, Parameter::Basic("v"), "")?;
                let flags = self.call("get_fence", &Type::int(32), [pointer])?;
                emit!(self, flags.ty, "shl {flags}, 8")
            }
            _ => return Ok(None),
        }))
    }

    fn convert(
        &mut self,
        instruction: &Instruction<'_>,
        ty: &Ty,
        [from_signed, to_signed]: [bool; 2],
    ) -> Result<Value> {
        let ([value], annotations) = (self.operands(instruction)?, &self.reader.annotations);
        let saturates = from_signed != to_signed || annotations.has(instruction.id, Decoration::SaturatedConversion);
        let mode = annotations.number(instruction.id, Decoration::FPRoundingMode).map_or(Ok(""), rounding)?;
        let (from, to) = (value.ty.bits()?, ty.bits()?);
        let name = match (value.ty.is_float(), ty.is_float()) {
            _ if saturates || !mode.is_empty() => {
                let integer = ["char", "short", "int", "long"][to.max(8).ilog2() as usize - 3];
                let (name, sat) = match ty.is_float() {
                    true => (ty.scalar().to_string(), ""),
                    false => {
                        (if to_signed { "" } else { "u" }.to_owned() + integer, if saturates { "_sat" } else { "" })
                    }
                };
                return self.call(
                    &format!("convert_{name}{}{sat}{mode}", width(ty)),
                    ty,
                    [value.with_sign(from_signed)?],
                );
            }
            (false, false) => return self.resize(value, to, from_signed),
            (true, true) => ["fptrunc", "bitcast", "fpext"][(to.cmp(&from) as i8 + 1) as usize],
            (false, true) => ["uitofp", "sitofp"][usize::from(from_signed)],
            (true, false) => ["fptoui", "fptosi"][usize::from(to_signed)],
        };
        Ok(emit!(self, ty, "{name} {value} to {ty}"))
    }

    /// Gives integers or truth values another number of bits.
    pub(super) fn resize(&mut self, value: Value, bits: u32, is_signed: bool) -> Result<Value> {
        let name = match bits.cmp(&value.ty.bits()?) {
            Ordering::Equal => return Ok(value),
            Ordering::Less => "trunc",
            Ordering::Greater => ["zext", "sext"][usize::from(is_signed)],
        };
        let ty = Type::int(bits).times(value.ty.lanes());
        Ok(emit!(self, ty, "{name} {value} to {ty}"))
    }

    /// The number of a pointer is what memory holds for it.
    pub(super) fn reinterpret(&mut self, value: Value, ty: &Ty) -> Result<Value> {
        // A pointer may be cast to a vector, or from one.
        let scalar = |ty: &Ty| if ty.lanes() == 1 { ty.clone() } else { Type::int(64) };
        Ok(match (value.ty.space(), ty.space()) {
            (Some(_), Some(_)) => self.cast_space(value, ty)?,
            (None, None) => emit!(self, ty, "bitcast {value} to {ty}"),
            (Some(_), None) => {
                let stored = self.stored(value)?;
                let number = emit!(self, scalar(ty), "ptrtoint {stored} to {}", scalar(ty));
                self.reinterpret(number, ty)?
            }
            (None, Some(_)) => {
                let number = emit!(self, scalar(&value.ty), "bitcast {value} to {}", scalar(&value.ty));
                let stored = emit!(self, self.stored_type(ty), "inttoptr {number} to {}", ty.stored());
                self.cast_space(stored, ty)?
            }
        })
    }

    /// Does nothing to a value that has the type already.
    pub(super) fn cast_space(&mut self, value: Value, ty: &Ty) -> Result<Value> {
        Ok(if value.ty == *ty {
            Value { ty: ty.clone(), ..value }
        } else {
            emit!(self, ty, "addrspacecast {value} to {ty}")
        })
    }

    /// See [`Type::is_widened`].
    pub(super) fn stored_type(&self, ty: &Ty) -> Ty {
        if ty.is_widened() { Type::pointer(Space::Generic, 0, self.reader.target.family) } else { ty.clone() }
    }

    pub(super) fn stored(&mut self, value: Value) -> Result<Value> {
        let ty = self.stored_type(&value.ty);
        self.cast_space(value, &ty)
    }
}
