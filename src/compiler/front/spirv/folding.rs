//! Works out `OpSpecConstantOp`. The result may be the length of an array, so this cannot be left to LLVM.

use super::Result;
use super::constants::{Constant, Form};
use super::declarations::Reader;
use super::types::Ty;
use super::words::Instruction;
use half::f16;
use rspirv::spirv::Op::{self, *};
use std::string::String;

impl Reader<'_> {
    pub fn fold(&self, operation: &Instruction<'_>, ty: Ty) -> Result<Constant> {
        let operand = |index| self.constant(operation.word(index)?);
        let result = match operation.op {
            CompositeExtract => {
                operation.after(1).iter().try_fold(operand(0)?.clone(), |whole, &index| whole.part(index.into()))?
            }
            CompositeInsert => self.insert(operand(1)?, operation.after(2), operand(0)?)?,
            VectorShuffle => {
                let (first, second) = (operand(0)?, operand(1)?);
                let lane = |&lane: &u32| match lane.checked_sub(first.ty.lanes()) {
                    _ if lane == u32::MAX => Ok(Constant { ty: ty.scalar().clone(), form: Form::Undefined }),
                    Some(lane) => second.part(lane.into()),
                    None => first.part(lane.into()),
                };
                Constant::composite(ty.clone(), operation.after(2).iter().map(lane).collect::<Result<_>>()?)?
            }
            Select if operand(0)?.ty.lanes() == 1 => operand(if operand(0)?.bits()? == 0 { 2 } else { 1 })?.clone(),
            AccessChain | InBoundsAccessChain | PtrAccessChain | InBoundsPtrAccessChain => {
                self.chain(operation, &ty)?
            }
            Bitcast | PtrCastToGeneric | GenericCastToPtr | ConvertPtrToU | ConvertUToPtr
                if ty.space().or(operand(0)?.ty.space()).is_some() =>
            {
                self.cast_pointer(operand(0)?, &ty)?
            }
            Bitcast => reinterpret(operand(0)?, &ty)?,
            op => {
                let operands = operation.operands.iter().map(|&id| self.constant(id)).collect::<Result<Vec<_>>>()?;
                self.by_lanes(op, &ty, &operands)?
            }
        };
        if result.ty != ty {
            refuse!("the result is {}, not {ty}", result.ty);
        }
        Ok(Constant { ty, ..result })
    }

    fn expression(&self, ty: &Ty, text: String) -> Result<Constant> {
        // LLVM's parser recurses.
        if text.len() > 4096 {
            refuse!("the expression is too long");
        }
        Ok(Constant { ty: ty.clone(), form: Form::Expression(text.into()) })
    }

    fn insert(&self, whole: &Constant, path: &[u32], new: &Constant) -> Result<Constant> {
        let Some((&at, rest)) = path.split_first() else { return Ok(new.clone()) };
        self.charge((whole.ty.count() as usize).saturating_mul(size_of::<Constant>()))?;
        let part = |index| {
            if index == u64::from(at) { self.insert(&whole.part(index)?, rest, new) } else { whole.part(index) }
        };
        Constant::composite(whole.ty.clone(), (0..whole.ty.count()).map(part).collect::<Result<_>>()?)
    }

    fn chain(&self, operation: &Instruction<'_>, ty: &Ty) -> Result<Constant> {
        let (base, mut indices) = (self.constant(operation.word(0)?)?, operation.after(1));
        let (mut within, mut bytes) = (self.pointee(&base.ty)?, 0);
        if matches!(operation.op, PtrAccessChain | InBoundsPtrAccessChain)
            && let Some(&element) = indices.split_off_first()
        {
            bytes = within.size.wrapping_mul(self.constant(element)?.signed()? as u64);
        }
        for &index in indices {
            let (part, offset) = within.part(self.constant(index)?.signed()? as u64)?;
            (within, bytes) = (part.clone(), bytes.wrapping_add(offset));
        }
        self.expression(ty, format!("getelementptr (i8, {} {}, i64 {bytes})", base.ty, self.spell(base)?))
    }

    /// By way of a generic pointer where the two differ in size.
    fn cast_pointer(&self, from: &Constant, to: &Ty) -> Result<Constant> {
        let (stored, plain) = (self.spell_stored(from)?, self.spell(from)?);
        let text = match (from.ty.space(), to.space()) {
            _ if from.ty == *to => plain,
            (Some(_), Some(_)) => format!("addrspacecast ({} {plain} to {to})", from.ty),
            (Some(_), None) => format!("ptrtoint ({stored} to {to})"),
            _ if to.is_widened() => format!("addrspacecast (ptr inttoptr ({stored} to ptr) to {to})"),
            _ => format!("inttoptr ({stored} to {to})"),
        };
        self.expression(to, text)
    }

    fn by_lanes(&self, op: Op, ty: &Ty, operands: &[&Constant]) -> Result<Constant> {
        if ty.lanes() > 1 {
            let lane = |lane| {
                let operands = operands.iter().map(|operand| operand.part(lane)).collect::<Result<Vec<_>>>()?;
                self.by_lanes(op, ty.scalar(), &operands.iter().collect::<Vec<_>>())
            };
            return Constant::composite(ty.clone(), (0..ty.count()).map(lane).collect::<Result<_>>()?);
        }
        let has_address = operands.iter().any(|operand| matches!(operand.form, Form::Expression(_)));
        let bits = match (op, operands) {
            (IAdd | ISub, [a, b]) if has_address => {
                let name = if op == IAdd { "add" } else { "sub" };
                return self.expression(ty, format!("{name} ({}, {})", self.spell_stored(a)?, self.spell_stored(b)?));
            }
            (Select, [condition, a, b]) => if condition.bits()? == 0 { b } else { a }.bits()?,
            (_, [a]) => unary(op, ty, a)?,
            (_, [a, b]) if ty.is_float() => float_bits(ty, real_operation(op, real(a)?, real(b)?)?)?,
            (_, [a, b]) => integer_operation(op, [a.bits()?, b.bits()?], [a.signed()?, b.signed()?])?,
            _ => refuse!("Op{op:?} is not an operation on constants"),
        };
        Constant::scalar(ty.clone(), bits)
    }
}

fn reinterpret(from: &Constant, to: &Ty) -> Result<Constant> {
    let mut bytes = Vec::new();
    for lane in 0..from.ty.lanes() {
        let bits = if from.ty.lanes() == 1 { from.bits() } else { from.part(lane.into())?.bits() }?;
        bytes.extend(&bits.to_le_bytes()[..from.ty.bits()? as usize / 8]);
    }
    let size = to.bits()? as usize / 8;
    if size == 0 || bytes.len() != size * to.lanes() as usize {
        refuse!("{} and {to} differ in size", from.ty);
    }
    let lane = |bytes: &[u8]| {
        Constant::scalar(to.scalar().clone(), bytes.iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte)))
    };
    if to.lanes() == 1 {
        return lane(&bytes);
    }
    Constant::composite(to.clone(), bytes.chunks(size).map(lane).collect::<Result<_>>()?)
}

fn real(constant: &Constant) -> Result<f64> {
    let bits = constant.bits()?;
    Ok(match constant.ty.bits()? {
        16 => f16::from_bits(bits as u16).into(),
        32 => f32::from_bits(bits as u32).into(),
        _ => f64::from_bits(bits),
    })
}

fn float_bits(ty: &Ty, value: f64) -> Result<u64> {
    Ok(match ty.bits()? {
        16 => f16::from_f64_const(value).to_bits().into(),
        32 => (value as f32).to_bits().into(),
        _ => value.to_bits(),
    })
}

fn unary(op: Op, ty: &Ty, a: &Constant) -> Result<u64> {
    // By way of a double, a long would be rounded twice.
    let of_integer = |value: i128| float_bits(ty, if ty.bits()? == 32 { (value as f32).into() } else { value as f64 });
    match op {
        UConvert => a.bits(),
        SConvert => Ok(a.signed()? as u64),
        SNegate => Ok(a.bits()?.wrapping_neg()),
        Not | LogicalNot => Ok(!a.bits()?),
        FConvert => float_bits(ty, real(a)?),
        FNegate => float_bits(ty, -real(a)?),
        ConvertFToS => Ok(real(a)? as i64 as u64),
        ConvertFToU => Ok(real(a)? as u64),
        ConvertSToF => of_integer(a.signed()?.into()),
        ConvertUToF => of_integer(a.bits()?.into()),
        _ => refuse!("Op{op:?} is not an operation on one constant"),
    }
}

fn real_operation(op: Op, a: f64, b: f64) -> Result<f64> {
    Ok(match op {
        FAdd => a + b,
        FSub => a - b,
        FMul => a * b,
        FDiv => a / b,
        FMod if a % b != 0.0 && (a % b < 0.0) != (b < 0.0) => a % b + b,
        FRem | FMod => a % b,
        _ => refuse!("Op{op:?} is not an operation on two constants"),
    })
}

/// What is undefined, such as a division by zero, gives some number.
fn integer_operation(op: Op, [a, b]: [u64; 2], [x, y]: [i64; 2]) -> Result<u64> {
    let remainder = x.checked_rem(y).unwrap_or(0);
    Ok(match op {
        IAdd => a.wrapping_add(b),
        ISub => a.wrapping_sub(b),
        IMul => a.wrapping_mul(b),
        UDiv => a.checked_div(b).unwrap_or(0),
        SDiv => x.checked_div(y).unwrap_or(x) as u64,
        UMod => a.checked_rem(b).unwrap_or(0),
        SMod if remainder != 0 && (remainder < 0) != (y < 0) => (remainder + y) as u64,
        SRem | SMod => remainder as u64,
        ShiftLeftLogical => a.wrapping_shl(b as u32),
        ShiftRightLogical => a.wrapping_shr(b as u32),
        ShiftRightArithmetic => x.wrapping_shr(b as u32) as u64,
        BitwiseAnd | LogicalAnd => a & b,
        BitwiseOr | LogicalOr => a | b,
        BitwiseXor => a ^ b,
        IEqual | LogicalEqual => (a == b).into(),
        INotEqual | LogicalNotEqual => (a != b).into(),
        ULessThan => (a < b).into(),
        ULessThanEqual => (a <= b).into(),
        UGreaterThan => (a > b).into(),
        UGreaterThanEqual => (a >= b).into(),
        SLessThan => (x < y).into(),
        SLessThanEqual => (x <= y).into(),
        SGreaterThan => (x > y).into(),
        SGreaterThanEqual => (x >= y).into(),
        _ => refuse!("Op{op:?} is not an operation on two constants"),
    })
}
