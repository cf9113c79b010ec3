//! Variables, loads, stores and addresses.

use super::{Body, Value};
use crate::compiler::front::spirv::types::{Shape, Space, Ty, Type};
use crate::compiler::front::spirv::words::Instruction;
use crate::compiler::front::spirv::{Id, Result};
use rspirv::spirv::{Decoration, MemoryAccess, Op::*};

struct Access {
    is_volatile: bool,
    alignment: u64,
}

impl Access {
    fn keyword(&self) -> &'static str {
        if self.is_volatile { " volatile" } else { "" }
    }
}

impl Body<'_> {
    pub(super) fn memory(&mut self, instruction: &Instruction<'_>, ty: &Ty) -> Result<Option<Value>> {
        Ok(Some(match instruction.op {
            Variable => {
                let contents = self.reader.pointee(ty)?;
                let variable = self.variable(ty, self.reader.alignment(instruction.id, &contents))?;
                if let Some(&initial) = instruction.after(1).first() {
                    let value = self.value(initial)?;
                    self.store(&variable, value, &Access { is_volatile: false, alignment: contents.alignment })?;
                }
                variable
            }
            Load => {
                let ([pointer], stored) =
                    (self.operands(instruction)?, self.stored_type(&self.reader.sized(instruction.ty)?));
                let access = self.access(instruction.word(0)?, ty.alignment, &mut instruction.after(1));
                let value =
                    emit!(self, stored, "load{} {stored}, {pointer}, align {}", access.keyword(), access.alignment);
                self.cast_space(value, ty)?
            }
            Store => {
                let [pointer, value] = self.operands(instruction)?;
                let access = self.access(instruction.word(0)?, value.ty.alignment, &mut instruction.after(2));
                self.store(&pointer, value, &access)?
            }
            CopyMemory | CopyMemorySized => self.copy(instruction)?,
            AccessChain | InBoundsAccessChain | PtrAccessChain | InBoundsPtrAccessChain => self.chain(instruction)?,
            PtrDiff => {
                let ([a, b], long) = (self.operands(instruction)?, Type::int(64));
                let size = self.reader.pointee(&a.ty)?.size.max(1);
                let (a, b) = (self.reinterpret(a, &long)?, self.reinterpret(b, &long)?);
                let bytes = emit!(self, long, "sub {a}, {}", b.name);
                let elements = emit!(self, long, "sdiv {bytes}, {size}");
                self.resize(elements, ty.bits()?, true)?
            }
            SizeOf => {
                let [pointer] = self.operands(instruction)?;
                Value::integer(ty, self.reader.pointee(&pointer.ty)?.size as i64)
            }
            LifetimeStart | LifetimeStop => {
                // LLVM knows only the lifetimes of whole variables.
                let ([pointer], size) = (self.operands(instruction)?, u64::from(instruction.word(1)?));
                let own =
                    if size == 0 { self.reader.pointee(&pointer.ty).map_or(0, |pointee| pointee.size) } else { size };
                let name = if instruction.op == LifetimeStart { "start" } else { "end" };
                match self.variables.get(&pointer.name) {
                    Some(&whole) if whole == own => {
                        emit!(self, Type::void(), "call void @llvm.lifetime.{name}({pointer})")
                    }
                    _ => Value::none(),
                }
            }
            _ => return Ok(None),
        }))
    }

    /// A new private variable, for a pointer of this type.
    pub(super) fn variable(&mut self, pointer: &Ty, alignment: u64) -> Result<Value> {
        if pointer.space() != Some(Space::Private) {
            refuse!("a function's own variables are private");
        }
        let (variable, contents) = (self.fresh(pointer.clone())?, self.reader.pointee(pointer)?);
        let (stored, space) = (contents.stored(), Space::Private.number(self.reader.target.family));
        self.reader.charge(stored.len())?;
        self.prologue += &format!("{} = alloca {stored}, align {alignment}, addrspace({space})\n", variable.name);
        self.variables.insert(variable.name.clone(), contents.size);
        Ok(variable)
    }

    fn store(&mut self, pointer: &Value, value: Value, access: &Access) -> Result<Value> {
        let value = self.stored(value)?;
        Ok(emit!(self, Type::void(), "store{} {value}, {pointer}, align {}", access.keyword(), access.alignment))
    }

    fn is_volatile(&self, pointer: Id) -> bool {
        self.volatile.contains(&pointer) || self.reader.annotations.has(pointer, Decoration::Volatile)
    }

    /// The decoration is on a variable or a parameter, and holds for each pointer that is derived from that.
    pub(super) fn inherit_volatility(&mut self, instruction: &Instruction<'_>) {
        let is_chain =
            matches!(instruction.op, AccessChain | InBoundsAccessChain | PtrAccessChain | InBoundsPtrAccessChain);
        let is_cast =
            matches!(instruction.op, Bitcast | PtrCastToGeneric | GenericCastToPtr | GenericCastToPtrExplicit);
        let sources = match instruction.op {
            CopyObject | Select | Phi => instruction.operands,
            _ if is_chain || is_cast => instruction.operands.get(..1).unwrap_or_default(),
            _ => &[],
        };
        if sources.iter().any(|&source| self.is_volatile(source))
            || is_chain && self.reader.annotations.has_volatile_members
        {
            self.volatile.insert(instruction.id);
        }
    }

    /// Takes one set of memory operands from `words`, if there is any.
    fn access(&self, pointer: Id, natural: u64, words: &mut &[u32]) -> Access {
        let mask = MemoryAccess::from_bits_truncate(words.split_off_first().copied().unwrap_or(0));
        let stated = mask.contains(MemoryAccess::ALIGNED).then(|| words.split_off_first().copied()).flatten();
        let alias_lists = mask & (MemoryAccess::ALIAS_SCOPE_INTEL_MASK | MemoryAccess::NO_ALIAS_INTEL_MASK);
        alias_lists.iter().for_each(|_| _ = words.split_off_first());
        let otherwise = if self.unaligned.contains(&pointer) { 1 } else { natural };
        Access {
            is_volatile: mask.contains(MemoryAccess::VOLATILE) || self.is_volatile(pointer),
            alignment: stated.filter(|&bytes| bytes > 0).map_or(otherwise, u64::from),
        }
    }

    fn copy(&mut self, instruction: &Instruction<'_>) -> Result<Value> {
        let ([to, from], [to_id, from_id]) = (self.operands(instruction)?, instruction.words()?);
        let (size, natural, mut words) = if instruction.op == CopyMemory {
            let contents = self.reader.pointee(&to.ty)?;
            (Value::integer(&Type::int(64), contents.size as i64), contents.alignment, instruction.after(2))
        } else {
            let size = self.value(instruction.word(2)?)?;
            (self.resize(size, 64, false)?, 1, instruction.after(3))
        };
        // One set of operands is for both sides.
        let mut both = words;
        let target = self.access(to_id, natural, &mut words);
        let source = self.access(from_id, natural, if words.is_empty() { &mut both } else { &mut words });
        let side =
            |pointer: &Value, access: &Access| format!("{} align {} {}", pointer.ty, access.alignment, pointer.name);
        let (sides, is_volatile) =
            ([side(&to, &target), side(&from, &source)], target.is_volatile || source.is_volatile);
        Ok(emit!(self, Type::void(), "call void @llvm.memcpy({}, {size}, i1 {is_volatile})", sides.join(", ")))
    }

    fn chain(&mut self, instruction: &Instruction<'_>) -> Result<Value> {
        let ([mut pointer], mut indices) = (self.operands(instruction)?, instruction.after(1));
        let mut within = self.reader.pointee(&pointer.ty)?;
        let bounds =
            if matches!(instruction.op, InBoundsAccessChain | InBoundsPtrAccessChain) { " inbounds" } else { "" };
        let mut is_unaligned = self.unaligned.contains(&instruction.word(0)?);
        if matches!(instruction.op, PtrAccessChain | InBoundsPtrAccessChain)
            && let Some(&element) = indices.split_off_first()
        {
            pointer = self.step(&pointer, bounds, &within, element)?;
        }
        for &index in indices {
            if let Shape::Struct { is_packed, .. } = within.shape {
                let (member, offset) = within.part(self.reader.integer(index)?)?;
                pointer = emit!(self, pointer.ty, "getelementptr{bounds} i8, {pointer}, i64 {offset}");
                (within, is_unaligned) = (member.clone(), is_unaligned || is_packed);
            } else {
                within = within.part(0)?.0.clone();
                pointer = self.step(&pointer, bounds, &within, index)?;
            }
        }
        self.unaligned.extend(is_unaligned.then_some(instruction.id));
        Ok(pointer)
    }

    fn step(&mut self, pointer: &Value, bounds: &str, element: &Type, index: Id) -> Result<Value> {
        let index = self.value(index)?;
        let index = self.resize(index, 64, true)?;
        if index.ty.lanes() > 1 {
            refuse!("an index is a vector");
        }
        Ok(emit!(self, pointer.ty, "getelementptr{bounds} {}, {pointer}, {index}", element.stored()))
    }
}
