//! Arithmetic, bits, comparisons and logic.

use super::{Body, Value};
use crate::compiler::front::spirv::Result;
use crate::compiler::front::spirv::types::{Ty, Type};
use crate::compiler::front::spirv::words::Instruction;
use rspirv::spirv::Op::{self, *};
use rspirv::spirv::{Decoration, FPFastMathMode};
use std::string::String;

/// The instructions that LLVM has too.
fn counterpart(op: Op) -> Option<&'static str> {
    Some(match op {
        IAdd => "add",
        ISub => "sub",
        IMul => "mul",
        UDiv => "udiv",
        SDiv => "sdiv",
        UMod => "urem",
        SRem => "srem",
        FAdd => "fadd",
        FSub => "fsub",
        FMul | VectorTimesScalar => "fmul",
        FDiv => "fdiv",
        ShiftLeftLogical => "shl",
        ShiftRightLogical => "lshr",
        ShiftRightArithmetic => "ashr",
        BitwiseAnd | LogicalAnd => "and",
        BitwiseOr | LogicalOr => "or",
        BitwiseXor | LogicalNotEqual => "xor",
        _ => return None,
    })
}

fn comparison(op: Op) -> Option<(&'static str, &'static str)> {
    let integers = |predicate| Some(("icmp", predicate));
    let floats = |predicate| Some(("fcmp", predicate));
    match op {
        IEqual | LogicalEqual | PtrEqual => integers("eq"),
        INotEqual | PtrNotEqual => integers("ne"),
        ULessThan => integers("ult"),
        ULessThanEqual => integers("ule"),
        UGreaterThan => integers("ugt"),
        UGreaterThanEqual => integers("uge"),
        SLessThan => integers("slt"),
        SLessThanEqual => integers("sle"),
        SGreaterThan => integers("sgt"),
        SGreaterThanEqual => integers("sge"),
        FOrdEqual => floats("oeq"),
        FOrdNotEqual | LessOrGreater => floats("one"),
        FOrdLessThan => floats("olt"),
        FOrdLessThanEqual => floats("ole"),
        FOrdGreaterThan => floats("ogt"),
        FOrdGreaterThanEqual => floats("oge"),
        FUnordEqual => floats("ueq"),
        FUnordNotEqual => floats("une"),
        FUnordLessThan => floats("ult"),
        FUnordLessThanEqual => floats("ule"),
        FUnordGreaterThan => floats("ugt"),
        FUnordGreaterThanEqual => floats("uge"),
        Ordered => floats("ord"),
        Unordered => floats("uno"),
        _ => None,
    }
}

impl Body<'_> {
    pub(super) fn arithmetic(&mut self, instruction: &Instruction<'_>, ty: &Ty) -> Result<Option<Value>> {
        let op = instruction.op;
        Ok(Some(match op {
            _ if let Some(name) = counterpart(op) => self.binary(instruction, name)?,
            _ if let Some((name, predicate)) = comparison(op) => {
                let [a, b] = self.operands(instruction)?;
                let flags = if a.ty.is_float() { self.flags(instruction, &a.ty) } else { String::new() };
                emit!(self, Type::bool().times(a.ty.lanes()), "{name}{flags} {predicate} {a}, {}", b.name)
            }
            SNegate | FNegate | Not | LogicalNot | BitCount | BitReverse | Any | All => self.unary(instruction, ty)?,
            IsNan | IsInf | IsFinite | IsNormal | SignBitSet => self.classify(instruction)?,
            SMod | FMod | FRem => self.modulo(instruction)?,
            IAddCarry | ISubBorrow | UMulExtended | SMulExtended => self.extended(instruction, ty)?,
            Dot => self.dot(instruction)?,
            SDot | UDot | SUDot | SDotAccSat | UDotAccSat | SUDotAccSat => self.integer_dot(instruction, ty)?,
            Select => {
                let [condition, a, b] = self.operands(instruction)?;
                emit!(self, a.ty, "select {condition}, {a}, {b}")
            }
            BitFieldInsert => {
                let [base, new, offset, count] = self.operands(instruction)?;
                let arguments = [base.signed()?, new.signed()?, self.uint(offset)?, self.uint(count)?];
                self.call("bitfield_insert", ty, arguments)?
            }
            BitFieldSExtract | BitFieldUExtract => {
                let [base, offset, count] = self.operands(instruction)?;
                let name = if op == BitFieldSExtract { "bitfield_extract_signed" } else { "bitfield_extract_unsigned" };
                let arguments = [base.signed()?, self.uint(offset)?, self.uint(count)?];
                self.call(name, ty, arguments)?
            }
            _ => return Ok(None),
        }))
    }

    /// What the decorations and the build options let LLVM assume of an operation on this type.
    fn flags(&self, instruction: &Instruction<'_>, ty: &Ty) -> String {
        let has = |decoration| self.reader.annotations.has(instruction.id, decoration);
        let mode = self.reader.annotations.number(instruction.id, Decoration::FPFastMathMode).unwrap_or(0);
        let allows = |flag| ty.is_float() && FPFastMathMode::from_bits_truncate(mode).contains(flag);
        let may_wrap = matches!(instruction.op, IAdd | ISub | IMul | ShiftLeftLogical | SNegate);
        let flags = [
            (" nsw", may_wrap && has(Decoration::NoSignedWrap)),
            (" nuw", may_wrap && has(Decoration::NoUnsignedWrap)),
            (" nnan", allows(FPFastMathMode::NOT_NAN)),
            (" ninf", allows(FPFastMathMode::NOT_INF)),
            (" nsz", allows(FPFastMathMode::NSZ)),
            (" arcp", allows(FPFastMathMode::ALLOW_RECIP)),
            (" fast", allows(FPFastMathMode::FAST)),
            (&self.reader.fast_math_flags, ty.is_float() && !has(Decoration::NoContraction)),
        ];
        flags.iter().filter(|(_, holds)| *holds).map(|&(flag, _)| flag).collect()
    }

    fn binary(&mut self, instruction: &Instruction<'_>, name: &str) -> Result<Value> {
        let [a, b] = self.operands(instruction)?;
        let b = match instruction.op {
            ShiftLeftLogical | ShiftRightLogical | ShiftRightArithmetic => self.resize(b, a.ty.bits()?, false)?,
            VectorTimesScalar => self.gather(&a.ty, vec![b; a.ty.lanes() as usize])?,
            _ => b,
        };
        let (flags, is_inexact) = (self.flags(instruction, &a.ty), instruction.op == FDiv && a.ty.bits()? == 32);
        let precision = if is_inexact { ", !fpmath !{float 2.5}" } else { "" };
        Ok(emit!(self, a.ty, "{name}{flags} {a}, {}{precision}", b.name))
    }

    fn unary(&mut self, instruction: &Instruction<'_>, ty: &Ty) -> Result<Value> {
        let [a] = self.operands(instruction)?;
        let (own, flags) = (&a.ty, self.flags(instruction, &a.ty));
        own.bits()?;
        Ok(match instruction.op {
            SNegate => emit!(self, own, "sub{flags} {own} zeroinitializer, {}", a.name),
            FNegate => emit!(self, own, "fneg{flags} {a}"),
            BitReverse => emit!(self, own, "call {own} @llvm.bitreverse({a})"),
            BitCount => {
                let count = emit!(self, own, "call {own} @llvm.ctpop({a})");
                self.resize(count, ty.bits()?, false)?
            }
            Any | All => {
                let (name, mut lanes) = (if instruction.op == Any { "or" } else { "and" }, self.scatter(&a)?);
                let first = lanes.remove(0);
                lanes
                    .iter()
                    .try_fold(first, |all, lane| self.emit(all.ty.clone(), format!("{name} {all}, {}", lane.name)))?
            }
            _ => emit!(self, own, "xor {a}, {}", Value::integer(own, -1).name),
        })
    }

    fn classify(&mut self, instruction: &Instruction<'_>) -> Result<Value> {
        let [a] = self.operands(instruction)?;
        let ty = Type::bool().times(a.ty.lanes());
        // LLVM's classes, from the lowest bit: two kinds of NaN, then minus infinity up to infinity.
        let classes = match instruction.op {
            IsNan => 0b00_0000_0011,
            IsInf => 0b10_0000_0100,
            IsFinite => 0b01_1111_1000,
            IsNormal => 0b01_0000_1000,
            _ => {
                let integer = Type::int(a.ty.bits()?).times(a.ty.lanes());
                let bits = emit!(self, integer, "bitcast {a} to {integer}");
                return Ok(emit!(self, ty, "icmp slt {bits}, zeroinitializer"));
            }
        };
        Ok(emit!(self, ty, "call {ty} @llvm.is.fpclass({a}, i32 {classes})"))
    }

    /// But for `FRem`, a remainder that is not zero has the sign of the divisor.
    fn modulo(&mut self, instruction: &Instruction<'_>) -> Result<Value> {
        let [a, b] = self.operands(instruction)?;
        let (ty, truth) = (a.ty.clone(), Type::bool().times(a.ty.lanes()));
        let (rest, [add, less, unequal]) = match instruction.op {
            SMod => (emit!(self, ty, "srem {a}, {}", b.name), ["add", "icmp slt", "icmp ne"]),
            _ => (self.call("fmod", &ty, [a.signed()?, b.clone().signed()?])?, ["fadd", "fcmp olt", "fcmp one"]),
        };
        if instruction.op == FRem {
            return Ok(rest);
        }
        let is_negative = emit!(self, truth, "{less} {rest}, zeroinitializer");
        let should_be = emit!(self, truth, "{less} {b}, zeroinitializer");
        let differs = emit!(self, truth, "xor {is_negative}, {}", should_be.name);
        let has_rest = emit!(self, truth, "{unequal} {rest}, zeroinitializer");
        let is_wrong = emit!(self, truth, "and {differs}, {}", has_rest.name);
        let moved = emit!(self, ty, "{add} {rest}, {}", b.name);
        Ok(emit!(self, ty, "select {is_wrong}, {moved}, {rest}"))
    }

    /// A struct of the low half and the high half.
    fn extended(&mut self, instruction: &Instruction<'_>, ty: &Ty) -> Result<Value> {
        let [a, b] = self.operands(instruction)?;
        let (op, own, truth) = (instruction.op, a.ty.clone(), Type::bool().times(a.ty.lanes()));
        let name = [(IAddCarry, "add"), (ISubBorrow, "sub")]
            .iter()
            .find(|(known, _)| *known == op)
            .map_or("mul", |pair| pair.1);
        let low = emit!(self, own, "{name} {a}, {}", b.name);
        let high = match op {
            IAddCarry => emit!(self, truth, "icmp ult {low}, {}", a.name),
            ISubBorrow => emit!(self, truth, "icmp ult {a}, {}", b.name),
            _ => self.call("mul_hi", &own, [a.with_sign(op == SMulExtended)?, b.with_sign(op == SMulExtended)?])?,
        };
        let high = self.resize(high, own.bits()?, false)?;
        self.gather(ty, vec![low, high])
    }

    fn dot(&mut self, instruction: &Instruction<'_>) -> Result<Value> {
        let [a, b] = self.operands(instruction)?;
        let ty = a.ty.scalar().clone();
        if a.ty.lanes() <= 4 {
            return self.call("dot", &ty, [a.signed()?, b.signed()?]);
        }
        let pairs = self.scatter(&a)?.into_iter().zip(self.scatter(&b)?);
        let add = |sum, (a, b)| self.emit(ty.clone(), format!("call {ty} @llvm.fmuladd({a}, {b}, {sum})"));
        { pairs }.try_fold(Value::new(ty.clone(), "-0.0"), add)
    }

    fn integer_dot(&mut self, instruction: &Instruction<'_>, ty: &Ty) -> Result<Value> {
        let ([a, b], op, word) = (self.operands(instruction)?, instruction.op, Type::int(32));
        let (signs, is_signed) = match op {
            SDot | SDotAccSat => ("ss_int", true),
            SUDot | SUDotAccSat => ("su_int", true),
            _ => ("uu_uint", false),
        };
        if a.ty != word && a.ty != Type::int(8).times(4) {
            refuse!("the device has dot products of four bytes only");
        }
        let packed =
            [emit!(self, word, "bitcast {a} to i32").unsigned()?, emit!(self, word, "bitcast {b} to i32").unsigned()?];
        let product = self.call(&format!("dot_4x8packed_{signs}"), &word, packed)?;
        let product = self.resize(product, ty.bits()?, is_signed)?;
        if matches!(op, SDot | UDot | SUDot) {
            return Ok(product);
        }
        let (sum, sign) = (self.value(instruction.word(2)?)?, if is_signed { 's' } else { 'u' });
        Ok(emit!(self, ty, "call {ty} @llvm.{sign}add.sat({product}, {sum})"))
    }
}
