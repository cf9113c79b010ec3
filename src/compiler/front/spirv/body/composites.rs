//! Putting vectors, arrays and structs together, and taking them apart.

use super::{Body, Value};
use crate::compiler::front::spirv::Result;
use crate::compiler::front::spirv::types::Ty;
use crate::compiler::front::spirv::words::Instruction;
use rspirv::spirv::Op::*;

impl Body<'_> {
    pub(super) fn composite(&mut self, instruction: &Instruction<'_>, ty: &Ty) -> Result<Option<Value>> {
        Ok(Some(match instruction.op {
            CompositeExtract => {
                let [whole] = self.operands(instruction)?;
                instruction.after(1).iter().try_fold(whole, |whole, &index| self.extract(&whole, index.into()))?
            }
            CompositeInsert => {
                let [new, whole] = self.operands(instruction)?;
                self.insert_deep(&whole, instruction.after(2), new)?
            }
            CompositeConstruct => {
                let mut parts = self.list(instruction.operands)?;
                if ty.lanes() > 1 {
                    parts = parts.iter().map(|part| self.scatter(part)).collect::<Result<Vec<_>>>()?.concat();
                }
                self.gather(ty, parts)?
            }
            VectorExtractDynamic => {
                let [vector, lane] = self.operands(instruction)?;
                emit!(self, vector.ty.scalar(), "extractelement {vector}, {lane}")
            }
            VectorInsertDynamic => {
                let [vector, new, lane] = self.operands(instruction)?;
                emit!(self, vector.ty, "insertelement {vector}, {new}, {lane}")
            }
            VectorShuffle => {
                let [a, b] = self.operands(instruction)?;
                let (first, width) = (a.ty.lanes(), a.ty.lanes().max(b.ty.lanes()));
                let moved = |&lane: &u32| if lane < first { lane } else { lane.saturating_add(width - first) };
                let lanes: Vec<_> = instruction.after(2).iter().map(moved).collect();
                let (a, b) = (self.with_lanes(a, width)?, self.with_lanes(b, width)?);
                self.shuffle(&a, &b, &lanes)?
            }
            CopyLogical => {
                let [value] = self.operands(instruction)?;
                self.copy_as(value, ty)?
            }
            _ => return Ok(None),
        }))
    }

    /// A lane that neither vector has is undefined.
    fn shuffle(&mut self, a: &Value, b: &Value, lanes: &[u32]) -> Result<Value> {
        if !(2..=16).contains(&lanes.len()) {
            refuse!("a vector cannot have {} lanes", lanes.len());
        }
        let spell = |&lane: &u32| if lane < 2 * a.ty.lanes() { format!("i32 {lane}") } else { "i32 poison".into() };
        let (count, list) = (lanes.len() as u32, lanes.iter().map(spell).collect::<Vec<_>>().join(", "));
        Ok(emit!(self, a.ty.scalar().times(count), "shufflevector {a}, {b}, <{count} x i32> <{list}>"))
    }

    /// Drops lanes, or adds undefined ones. A scalar counts as one lane.
    pub(super) fn with_lanes(&mut self, value: Value, lanes: u32) -> Result<Value> {
        value.ty.bits()?;
        match (value.ty.lanes(), lanes) {
            (own, _) if own == lanes => Ok(value),
            (_, 1) => self.extract(&value, 0),
            (1, _) => self.insert(&Value::new(value.ty.times(lanes), "undef"), 0, value),
            _ => self.shuffle(&value, &Value::new(value.ty.clone(), "undef"), &(0..lanes).collect::<Vec<_>>()),
        }
    }

    pub(super) fn extract(&mut self, whole: &Value, index: u64) -> Result<Value> {
        let ty = whole.ty.part(index)?.0;
        if whole.ty.lanes() > 1 {
            return Ok(emit!(self, ty, "extractelement {whole}, i64 {index}"));
        }
        let stored = emit!(self, self.stored_type(ty), "extractvalue {whole}, {index}");
        self.cast_space(stored, ty)
    }

    fn insert(&mut self, whole: &Value, index: u64, new: Value) -> Result<Value> {
        if *whole.ty.part(index)?.0 != new.ty {
            refuse!("part {index} of {} is not {}", whole.ty, new.ty);
        } else if whole.ty.lanes() > 1 {
            return Ok(emit!(self, whole.ty, "insertelement {whole}, {new}, i64 {index}"));
        }
        let stored = self.stored(new)?;
        Ok(emit!(self, whole.ty, "insertvalue {whole}, {stored}, {index}"))
    }

    fn insert_deep(&mut self, whole: &Value, path: &[u32], new: Value) -> Result<Value> {
        let new = match *path {
            [] => return Ok(new),
            [_] => new,
            [index, ref rest @ ..] => {
                let part = self.extract(whole, index.into())?;
                self.insert_deep(&part, rest, new)?
            }
        };
        self.insert(whole, path[0].into(), new)
    }

    /// The lanes of a vector; anything else is its own one lane.
    pub(super) fn scatter(&mut self, value: &Value) -> Result<Vec<Value>> {
        match value.ty.lanes() {
            1 => Ok(vec![value.clone()]),
            lanes => (0..lanes).map(|lane| self.extract(value, lane.into())).collect(),
        }
    }

    /// A composite of these parts; a scalar is made of itself.
    pub(super) fn gather(&mut self, ty: &Ty, parts: Vec<Value>) -> Result<Value> {
        match &parts[..] {
            [only] if only.ty == *ty => Ok(only.clone()),
            _ if parts.len() as u64 != ty.count() || !ty.is_aggregate() && parts.is_empty() => {
                refuse!("{ty} is not made of {} parts", parts.len())
            }
            _ => (0..)
                .zip(parts)
                .try_fold(Value::new(ty.clone(), "undef"), |whole, (index, part)| self.insert(&whole, index, part)),
        }
    }

    /// Between types that differ only in what is packed.
    fn copy_as(&mut self, value: Value, ty: &Ty) -> Result<Value> {
        if value.ty == *ty {
            return Ok(value);
        } else if !ty.is_aggregate() || value.ty.count() != ty.count() {
            refuse!("{} does not match {ty}", value.ty);
        }
        let mut part = |index| self.extract(&value, index).and_then(|part| self.copy_as(part, ty.part(index)?.0));
        let parts = (0..ty.count()).map(&mut part).collect::<Result<_>>()?;
        self.gather(ty, parts)
    }
}
