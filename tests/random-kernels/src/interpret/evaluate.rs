//! Evaluates expressions for one work-item.

use super::item::Item;
use super::memory::{Memory, Object, Value, address_of};
use super::races::Access;
use super::{Result, Undefined, arithmetic};
use crate::tree::{Expr, Location, Operator, Type};

/// Computes each lane of a number.
fn lane_by_lane(ty: &Type, mut compute: impl FnMut(usize) -> Result<Option<u64>>) -> Result<Value> {
    match ty {
        Type::Vector(_, lanes) => Ok(Value::from_lanes(ty, (0..*lanes).map(compute).collect::<Result<Vec<_>>>()?)),
        _ => compute(0).map(Value::Scalar),
    }
}

impl Item<'_> {
    pub fn scalar(&mut self, memory: &mut Memory, expression: &Expr) -> Result<Option<u64>> {
        Ok(self.evaluate(memory, expression)?.lane(&expression.ty, 0))
    }

    /// Evaluates a scalar that decides where the work-item goes or what it touches.
    pub fn specified(&mut self, memory: &mut Memory, expression: &Expr) -> Result<u64> {
        self.scalar(memory, expression)?.ok_or(Undefined::UnspecifiedDecision)
    }

    pub fn address(&mut self, memory: &mut Memory, Expr { ty, operator, operands }: &Expr) -> Result<u64> {
        match operator {
            Operator::Variable(variable) => Ok(Object::Variable(variable.id).address()),
            Operator::Field { offset, .. } => Ok(self.address(memory, &operands[0])? + *offset as u64),
            Operator::Unaligned => self.specified(memory, &operands[0]),
            Operator::Index => {
                let (base, size) = (&operands[0], ty.size());
                let offset = operands[1].ty.scalar().integer(self.specified(memory, &operands[1])?) * size as i128;
                let start = match base.ty {
                    Type::Pointer(..) => self.specified(memory, base)?,
                    _ if (0..base.ty.size() as i128).contains(&offset) => self.address(memory, base)?,
                    _ => return Err(Undefined::OutOfBounds),
                };
                if matches!(ty, Type::Scalar(_) | Type::Vector(..)) && !start.is_multiple_of(size as u64) {
                    return Err(Undefined::Misaligned);
                }
                Ok(start.wrapping_add(offset as u64))
            }
            _ => Err(Undefined::Malformed),
        }
    }

    fn load(&mut self, memory: &mut Memory, address: u64, ty: &Type) -> Result<Value> {
        Ok(Value::from_bytes(ty, self.access(memory, address, ty.size(), Access::Read)?))
    }

    pub fn store(&mut self, memory: &mut Memory, place: &Expr, value: &Value) -> Result<()> {
        let address = self.address(memory, place)?;
        value.write_to(self.access(memory, address, place.ty.size(), Access::Write)?);
        Ok(())
    }

    /// With an unspecified index, the result is specified if all entries are equal.
    fn look_up(&mut self, memory: &mut Memory, ty: &Type, table: &Expr, index: &Expr) -> Result<Option<u64>> {
        let (start, length) = (self.address(memory, table)?, (table.ty.size() / ty.size()) as u64);
        let candidates = self.scalar(memory, index)?.map_or(0..length, |index| index % length..index % length + 1);
        let entries = candidates.map(|index| Ok(self.load(memory, start + index * ty.size() as u64, ty)?.lane(ty, 0)));
        let entries = entries.collect::<Result<Vec<_>>>()?;
        Ok(entries[0].filter(|_| entries.iter().all(|entry| *entry == entries[0])))
    }

    /// Evaluates `&&` or `||`, which stops at an operand whose truth is `decisive`.
    fn logical(&mut self, memory: &mut Memory, operands: &[Expr], decisive: bool) -> Result<Option<u64>> {
        let mut result = Some(u64::from(!decisive));
        for operand in operands {
            match self.scalar(memory, operand)? {
                Some(bits) if (bits != 0) == decisive => return Ok(result.and(Some(decisive.into()))),
                Some(_) => {}
                None => result = None,
            }
        }
        Ok(result)
    }

    pub fn evaluate(&mut self, memory: &mut Memory, expression: &Expr) -> Result<Value> {
        let Expr { ty, operator, operands } = expression;
        let bits = match operator {
            Operator::Literal(bits) => Some(*bits),
            Operator::AddressLiteral(allocation) => Some(address_of(Location { allocation: *allocation, offset: 0 })),
            Operator::Query(query, dimension) => Some(self.ids.query(*query, *dimension) as u64),
            Operator::AddressOf => Some(self.address(memory, &operands[0])?),
            Operator::Volatile => self.scalar(memory, &operands[0])?,
            Operator::Lookup => self.look_up(memory, ty, &operands[0], &operands[1])?,
            Operator::LogicalAnd => self.logical(memory, operands, false)?,
            Operator::LogicalOr => self.logical(memory, operands, true)?,
            Operator::Conditional => match self.scalar(memory, &operands[0])? {
                Some(condition) => self.scalar(memory, &operands[if condition != 0 { 1 } else { 2 }])?,
                // Either arm may be the one that runs, so both must be free of faults.
                None => self.scalar(memory, &operands[1]).and(self.scalar(memory, &operands[2])).map(|_| None)?,
            },
            Operator::Variable(_) | Operator::Index | Operator::Field { .. } | Operator::Unaligned => {
                let address = self.address(memory, expression)?;
                return self.load(memory, address, ty);
            }
            _ => {
                let values: Result<Vec<_>> = operands.iter().map(|operand| self.evaluate(memory, operand)).collect();
                return compute(expression, &values?);
            }
        };
        Ok(Value::Scalar(bits))
    }
}

/// Applies an operator that needs only the values of its operands.
fn compute(Expr { ty, operator, operands }: &Expr, values: &[Value]) -> Result<Value> {
    let operand = |position: usize, lane| values[position].lane(&operands[position].ty, lane);
    let from = operands[0].ty.scalar();
    if *operator == Operator::Reinterpret {
        let mut bytes = vec![None; ty.size()];
        values[0].write_to(&mut bytes);
        return Ok(Value::from_bytes(ty, &bytes));
    }
    lane_by_lane(ty, |lane| {
        Ok(match operator {
            Operator::Compose => operand(lane, 0),
            Operator::Swizzle(lanes) => operand(0, lanes[lane]),
            Operator::Convert => operand(0, lane).and_then(|bits| arithmetic::convert(from, ty.scalar(), bits)),
            Operator::ConvertSaturated => {
                operand(0, lane).map(|bits| arithmetic::convert_saturated(from, ty.scalar(), bits))
            }
            Operator::Binary(binary) => arithmetic::binary(*binary, from, operand(0, lane), operand(1, lane))?,
            Operator::Compare(comparison) => {
                operand(0, 0).zip(operand(1, 0)).map(|(a, b)| arithmetic::compare(*comparison, from, a, b).into())
            }
            Operator::Builtin(builtin) => {
                let bits: Option<Vec<_>> = (0..values.len()).map(|position| operand(position, lane)).collect();
                bits.and_then(|bits| arithmetic::builtin(*builtin, from, &bits))
            }
            _ => unreachable!("{operator:?} needs the work-item"),
        })
    })
}
