//! The instructions of one function.

/// Emits an instruction, and gives its result.
macro_rules! emit {
    ($body:ident, $ty:expr, $($text:tt)+) => {
        $body.emit(($ty).clone(), format!($($text)+))?
    };
}

mod arithmetic;
mod atomics;
mod built_in_variables;
mod composites;
mod control;
mod conversions;
mod groups;
mod images;
mod intel_sub_groups;
mod library;
mod memory;
mod standard;

use super::declarations::{Reader, is_remark};
use super::types::{Ty, Type};
use super::words::Instruction;
use super::{Id, Result};
use rspirv::spirv::Op::*;
use rustc_hash::{FxHashMap, FxHashSet};
use std::fmt::{self, Display};
use std::rc::Rc;
use std::string::String;

/// LLVM takes an aggregate that is not in memory apart, so its size has to be bounded.
const MOST_PARTS: u64 = 1 << 16;

#[derive(Clone)]
pub struct Value {
    ty: Ty,
    name: Rc<str>,
}

/// With its type, as an operand.
impl Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.ty, self.name)
    }
}

impl Value {
    fn new(ty: Ty, name: impl Into<Rc<str>>) -> Self {
        Self { ty, name: name.into() }
    }

    fn none() -> Self {
        Self::new(Type::void(), "")
    }

    /// An integer, repeated in every lane of a vector.
    fn integer(ty: &Ty, value: i64) -> Self {
        let name = if ty.lanes() == 1 { value.to_string() } else { format!("splat ({} {value})", ty.scalar()) };
        Self::new(ty.clone(), name)
    }

    fn int(value: u32) -> Self {
        Self::integer(&Type::int(32), value.into())
    }
}

pub struct Body<'r> {
    reader: &'r Reader<'r>,
    values: FxHashMap<Id, Value>,
    /// The size of each private variable, by its name.
    variables: FxHashMap<Rc<str>, u64>,
    /// The pointers into packed structs.
    unaligned: FxHashSet<Id>,
    /// The pointers that are derived from a volatile variable, parameter or member.
    volatile: FxHashSet<Id>,
    /// The variables, and what fills the built-in ones.
    prologue: String,
    /// Of the block that is being read.
    text: String,
    names: u32,
    function: Id,
    /// The debug location that ends each instruction, if they have any.
    location: String,
}

impl Body<'_> {
    fn emit(&mut self, ty: Ty, text: String) -> Result<Value> {
        let text = text + &self.location;
        self.reader.charge(text.len() + 16)?;
        if ty == Type::void() {
            self.text += &format!("{text}\n");
            return Ok(Value::none());
        }
        let result = self.fresh(ty)?;
        self.text += &format!("{} = {text}\n", result.name);
        Ok(result)
    }

    fn fresh(&mut self, ty: Ty) -> Result<Value> {
        self.names += 1;
        Self::check_size(&ty).map(|()| Value::new(ty, format!("%v{}", self.names)))
    }

    fn check_size(ty: &Type) -> Result<()> {
        if ty.parts > MOST_PARTS {
            refuse!("a value outside memory may have at most {MOST_PARTS} parts");
        }
        Ok(())
    }

    fn value(&mut self, id: Id) -> Result<Value> {
        if let Some(value) = self.values.get(&id) {
            // A constant is as long as its spelling, each time that it is used.
            return self.reader.charge(value.name.len()).map(|()| value.clone());
        }
        let value = match (self.reader.constants.get(&id), self.reader.built_in_variables.get(&id)) {
            (Some(constant), _) => {
                Self::check_size(&constant.ty)?;
                Value::new(constant.ty.clone(), self.reader.spell(constant)?)
            }
            (_, Some((which, pointer))) => self.built_in_variable(*which, pointer)?,
            _ => refuse!("%{id} is not a value that is defined before this"),
        };
        Ok(self.values.entry(id).or_insert(value).clone())
    }

    /// The first operands of an instruction.
    fn operands<const N: usize>(&mut self, instruction: &Instruction<'_>) -> Result<[Value; N]> {
        let values = self.list(&instruction.words::<N>()?)?;
        Ok(std::array::from_fn(|index| values[index].clone()))
    }

    fn list(&mut self, ids: &[Id]) -> Result<Vec<Value>> {
        ids.iter().map(|&id| self.value(id)).collect()
    }

    /// Any instruction but a label, a phi or a terminator.
    fn translate(&mut self, instruction: &Instruction<'_>) -> Result<()> {
        if matches!(instruction.op, Line | NoLine) && self.reader.wants_lines() {
            self.location = self.reader.locate(self.function, instruction.words().ok());
        }
        if is_remark(instruction.op)
            || instruction.op == ExtInst && !self.reader.annotations.standard_sets.contains(&instruction.word(0)?)
        {
            return Ok(());
        }
        let ty = if instruction.ty == 0 { Type::void() } else { self.reader.ty(instruction.ty)? };
        let chapters = [
            Self::arithmetic,
            Self::memory,
            Self::composite,
            Self::conversion,
            Self::standard,
            Self::atomic,
            Self::group,
            Self::intel_sub_group,
            Self::image,
            Self::other,
        ];
        let result = chapters.iter().find_map(|chapter| chapter(self, instruction, &ty).transpose());
        let result = result.ok_or("the device has no such instruction")??;
        if instruction.id != 0 {
            if result.ty != ty {
                refuse!("the result is {}, not {ty}", result.ty);
            }
            self.inherit_volatility(instruction);
            self.values.insert(instruction.id, Value { ty, ..result });
        }
        Ok(())
    }

    /// Like each chapter, this gives `None` for an instruction that is not its own.
    fn other(&mut self, instruction: &Instruction<'_>, ty: &Ty) -> Result<Option<Value>> {
        Ok(Some(match instruction.op {
            Undef => Value::new(Self::check_size(ty).and_then(|()| self.reader.sized(instruction.ty))?, "undef"),
            CopyObject | ExpectKHR => self.value(instruction.word(0)?)?,
            AssumeTrueKHR | SelectionMerge | LoopMerge => Value::none(),
            FunctionCall => {
                let callee = self.reader.functions.get(&instruction.word(0)?).ok_or("it calls no function")?;
                let values = self.list(instruction.after(1))?;
                if callee.result != *ty || !values.iter().map(|v| &v.ty).eq(callee.parameters.iter().map(|p| &p.ty)) {
                    refuse!("the call does not fit the function's type");
                }
                let arguments = values.iter().zip(&callee.parameters);
                let arguments: Vec<_> =
                    arguments.map(|(v, own)| format!("{}{} {}", v.ty, own.attributes, v.name)).collect();
                emit!(self, ty, "call {ty} {}({})", callee.symbol, arguments.join(", "))
            }
            ReadClockKHR => {
                let scope = match self.reader.integer(instruction.word(0)?)? {
                    2 => "work_group",
                    3 => "sub_group",
                    _ => "device",
                };
                let ticks = self.call(&format!("clock_read_{scope}"), &Type::int(64), [])?;
                emit!(self, ty, "bitcast {ticks} to {ty}")
            }
            _ => return Ok(None),
        }))
    }
}
