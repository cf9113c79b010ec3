//! Constants, and how LLVM spells them.

use super::declarations::Reader;
use super::types::{Shape, Ty, Type};
use super::words::Instruction;
use super::{Id, Result};
use rspirv::spirv::{Decoration, Op};
use std::rc::Rc;

#[derive(Clone)]
pub struct Constant {
    pub ty: Ty,
    pub form: Form,
}

#[derive(Clone)]
pub enum Form {
    /// A scalar, with no bits beyond its width.
    Bits(u64),
    Parts(Rc<[Constant]>),
    Zero,
    Undefined,
    /// What is known only once the program is loaded: an address, or an expression of one.
    Expression(Rc<str>),
}

impl Constant {
    pub fn scalar(ty: Ty, bits: u64) -> Result<Self> {
        if ty.lanes() > 1 {
            refuse!("a scalar is needed, not {ty}");
        }
        Ok(Self { form: Form::Bits(bits & u64::MAX >> (64 - ty.bits()?)), ty })
    }

    pub fn composite(ty: Ty, parts: Vec<Self>) -> Result<Self> {
        let fits = |(index, part): (u64, &Self)| ty.part(index).is_ok_and(|(own, _)| *own == part.ty);
        if !(ty.is_aggregate() || ty.lanes() > 1) || ty.count() != parts.len() as u64 || !(0..).zip(&parts).all(fits) {
            refuse!("the parts do not make up {ty}");
        }
        Ok(Self { ty, form: Form::Parts(parts.into()) })
    }

    pub fn bits(&self) -> Result<u64> {
        match self.form {
            Form::Bits(bits) => Ok(bits),
            Form::Zero | Form::Undefined if self.ty.count() == 0 => Ok(0),
            _ => refuse!("a number is needed that is known when the program is built"),
        }
    }

    pub fn signed(&self) -> Result<i64> {
        let spare = 64 - self.ty.bits()?;
        Ok((self.bits()? << spare) as i64 >> spare)
    }

    pub fn part(&self, index: u64) -> Result<Self> {
        let ty = self.ty.part(index)?.0.clone();
        match &self.form {
            Form::Parts(parts) if let Some(part) = parts.get(index as usize) => Ok(part.clone()),
            Form::Zero | Form::Undefined => Ok(Self { ty, form: self.form.clone() }),
            _ => refuse!("{} has no part {index}", self.ty),
        }
    }
}

impl Reader<'_> {
    pub fn declare_constant(&mut self, instruction: &Instruction<'_>) -> Result<()> {
        let ty = self.sized(instruction.ty)?;
        let given = self.annotations.number(instruction.id, Decoration::SpecId).and_then(|id| self.given.get(&id));
        let constant = match (instruction.op, instruction.operands) {
            (Op::SpecConstantTrue | Op::SpecConstantFalse, _) if let Some(&value) = given => {
                Constant::scalar(ty, (value != 0).into())?
            }
            (Op::SpecConstant, _) if let Some(&value) = given => Constant::scalar(ty, value)?,
            (Op::ConstantTrue | Op::SpecConstantTrue, _) => Constant::scalar(ty, 1)?,
            (Op::ConstantFalse | Op::SpecConstantFalse, _) => Constant::scalar(ty, 0)?,
            (Op::Constant | Op::SpecConstant, words) => Constant::scalar(ty, number(words))?,
            (Op::ConstantComposite | Op::SpecConstantComposite, parts) => {
                Constant::composite(ty, parts.iter().map(|&id| self.constant(id).cloned()).collect::<Result<_>>()?)?
            }
            (Op::ConstantSampler, &[addressing @ 0..=4, normalised @ 0..=1, filter @ 0..=1]) => {
                let (bits, ty) = (addressing << 1 | normalised | 0x10 << filter, Type::sampler());
                Constant { form: Form::Expression(format!("inttoptr (i64 {bits} to {ty})").into()), ty }
            }
            (Op::SpecConstantOp, _) => self.fold(&instruction.inner(instruction.choice(0, Op::from_u32)?, 1), ty)?,
            (Op::ConstantNull, _) => Constant { ty, form: Form::Zero },
            (Op::Undef, _) => Constant { ty, form: Form::Undefined },
            _ => refuse!("the constant is malformed"),
        };
        self.constants.insert(instruction.id, constant);
        Ok(())
    }

    pub fn constant(&self, id: Id) -> Result<&Constant> {
        self.constants.get(&id).ok_or_else(|| format!("%{id} is not a constant that is defined before this"))
    }

    pub fn integer(&self, id: Id) -> Result<u64> {
        self.constant(id)?.bits()
    }

    /// Without its type.
    pub fn spell(&self, constant: &Constant) -> Result<String> {
        let ty = &constant.ty;
        let text = match (&constant.form, &ty.shape) {
            (Form::Bits(bits), Shape::Float(width)) => format!("bitcast (i{width} {bits} to {ty})"),
            (Form::Bits(bits), _) => bits.to_string(),
            (Form::Zero, _) if ty.is_widened() => format!("addrspacecast (ptr null to {ty})"),
            (Form::Zero, _) => "zeroinitializer".into(),
            (Form::Undefined, _) => "undef".into(),
            (Form::Expression(text), _) => text.to_string(),
            (Form::Parts(parts), shape) => {
                let list = parts.iter().map(|part| self.spell_stored(part)).collect::<Result<Vec<_>>>()?.join(", ");
                return Ok(match shape {
                    Shape::Struct { is_packed: true, .. } => format!("<{{{list}}}>"),
                    Shape::Struct { .. } => format!("{{{list}}}"),
                    Shape::Array(..) => format!("[{list}]"),
                    _ => format!("<{list}>"),
                });
            }
        };
        self.charge(text.len()).map(|()| text)
    }

    /// With its type, as memory or an aggregate holds it.
    pub fn spell_stored(&self, constant: &Constant) -> Result<String> {
        let ty = &constant.ty;
        self.charge(ty.stored().len() + 4)?;
        Ok(match constant.form {
            Form::Zero => format!("{} zeroinitializer", ty.stored()),
            _ if ty.is_widened() => format!("ptr addrspacecast ({ty} {} to ptr)", self.spell(constant)?),
            _ => format!("{ty} {}", self.spell(constant)?),
        })
    }
}

/// A literal of one word or two.
pub fn number(words: &[u32]) -> u64 {
    words.iter().take(2).rfold(0, |bits, &word| bits << 32 | u64::from(word))
}
