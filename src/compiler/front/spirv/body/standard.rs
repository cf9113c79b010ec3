//! The instructions of `OpenCL.std`, which are the built-in functions under nearly the same names.

use super::conversions::{rounding, width};
use super::{Body, Value};
use crate::compiler::front::spirv::Result;
use crate::compiler::front::spirv::mangle::Parameter;
use crate::compiler::front::spirv::types::{Space, Ty, Type};
use crate::compiler::front::spirv::words::Instruction;
use rspirv::spirv::Op;
use rspirv::spirv::OpenclStd100Op::{self, *};

impl Body<'_> {
    pub(super) fn standard(&mut self, instruction: &Instruction<'_>, ty: &Ty) -> Result<Option<Value>> {
        if instruction.op != Op::ExtInst {
            return Ok(None);
        }
        let (which, call) = (instruction.choice(1, OpenclStd100Op::from_u32)?, instruction.inner(Op::ExtInst, 2));
        Ok(Some(match which {
            prefetch => Value::none(),
            printf => self.print(&call)?,
            vloadn | vload_half | vload_halfn | vloada_halfn => self.load_vector(which, &call, ty)?,
            vstoren | vstore_half | vstore_half_r | vstore_halfn | vstore_halfn_r | vstorea_halfn | vstorea_halfn_r => {
                self.store_vector(which, &call)?
            }
            _ => self.function(which, &call, ty)?,
        }))
    }

    fn function(&mut self, which: OpenclStd100Op, call: &Instruction<'_>, ty: &Ty) -> Result<Value> {
        let own = format!("{which:?}");
        let name = match which {
            fclamp => "clamp",
            fmax_common => "max",
            fmin_common => "min",
            _ => own.strip_prefix("s_").or(own.strip_prefix("u_")).unwrap_or(&own),
        };
        if call.operands.len() > 3 {
            refuse!("{own} has too many operands");
        }
        let mut arguments = Vec::new();
        for (index, value) in self.list(call.operands)?.into_iter().enumerate() {
            let is_last = index + 1 == call.operands.len();
            arguments.push(match which {
                fract | modf | sincos if is_last => self.pointer(value, Parameter::of(ty, true)?, "")?,
                frexp | lgamma_r | remquo if is_last => {
                    self.pointer(value, Parameter::of(&Type::int(32).times(ty.lanes()), true)?, "")?
                }
                s_upsample | shuffle | shuffle2 | nan if is_last => value.unsigned()?,
                _ => value.with_sign(!own.starts_with("u_"))?,
            });
        }
        self.call(name, ty, arguments)
    }

    fn load_vector(&mut self, which: OpenclStd100Op, call: &Instruction<'_>, ty: &Ty) -> Result<Value> {
        let [offset, pointer] = self.operands(call)?;
        let (name, element) = match which {
            vloadn => ("vload", ty.scalar().clone()),
            vloada_halfn if ty.lanes() > 1 => ("vloada_half", Type::float(16)),
            _ => ("vload_half", Type::float(16)),
        };
        let arguments = [self.size_t(offset)?, self.pointer(pointer, Parameter::of(&element, true)?, "K")?];
        self.call(&format!("{name}{}", width(ty)), ty, arguments)
    }

    fn store_vector(&mut self, which: OpenclStd100Op, call: &Instruction<'_>) -> Result<Value> {
        let [data, offset, pointer] = self.operands(call)?;
        let (name, element) = match which {
            vstoren => ("vstore", data.ty.scalar().clone()),
            vstorea_halfn | vstorea_halfn_r if data.ty.lanes() > 1 => ("vstorea_half", Type::float(16)),
            _ => ("vstore_half", Type::float(16)),
        };
        let has_mode = matches!(which, vstore_half_r | vstore_halfn_r | vstorea_halfn_r);
        let name = format!("{name}{}{}", width(&data.ty), if has_mode { rounding(call.word(3)?)? } else { "" });
        let arguments =
            [data.signed()?, self.size_t(offset)?, self.pointer(pointer, Parameter::of(&element, true)?, "")?];
        self.call(&name, &Type::void(), arguments)
    }

    fn print(&mut self, call: &Instruction<'_>) -> Result<Value> {
        let values = self.list(call.operands)?;
        let format = values.first().filter(|format| format.ty.space() == Some(Space::Constant));
        let parameters = format!("({}, ...)", format.ok_or("the format is not in constant memory")?.ty);
        self.reader.imports.borrow_mut().insert("@\"printf\"".into(), format!("declare i32 @printf{parameters}\n"));
        let list: Vec<_> = values.iter().map(Value::to_string).collect();
        Ok(emit!(self, Type::int(32), "call i32 {parameters} @printf({})", list.join(", ")))
    }
}
