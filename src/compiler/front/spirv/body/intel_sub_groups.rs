//! The instructions of `SPV_INTEL_subgroups`. They have no scope.

use super::conversions::width;
use super::{Body, Value};
use crate::compiler::front::spirv::Result;
use crate::compiler::front::spirv::mangle::Parameter;
use crate::compiler::front::spirv::types::{Shape, Ty, Type};
use crate::compiler::front::spirv::words::Instruction;
use rspirv::spirv::Op::*;
use std::string::String;

fn block_function(verb: &str, ty: &Ty) -> Result<String> {
    let letter = match ty.scalar().shape {
        Shape::Int(8) => 'c',
        Shape::Int(16) => 's',
        Shape::Int(32) => 'i',
        Shape::Int(64) => 'l',
        _ => refuse!("a block cannot be of {ty}"),
    };
    Ok(format!("intel_sub_group_block_{verb}_u{letter}{}", width(ty)))
}

impl Body<'_> {
    pub(super) fn intel_sub_group(&mut self, instruction: &Instruction<'_>, ty: &Ty) -> Result<Option<Value>> {
        Ok(Some(match instruction.op {
            SubgroupShuffleINTEL => self.between_lanes("shuffle", instruction, ty)?,
            SubgroupShuffleXorINTEL => self.between_lanes("shuffle_xor", instruction, ty)?,
            SubgroupShuffleDownINTEL => self.between_lanes("shuffle_down", instruction, ty)?,
            SubgroupShuffleUpINTEL => self.between_lanes("shuffle_up", instruction, ty)?,
            SubgroupBlockReadINTEL => {
                let [block] = self.operands(instruction)?;
                let block = self.pointer(block, Parameter::of(ty.scalar(), false)?, "K")?;
                self.call(&block_function("read", ty)?, ty, [block])?
            }
            SubgroupBlockWriteINTEL => {
                let [block, value] = self.operands(instruction)?;
                let block = self.pointer(block, Parameter::of(value.ty.scalar(), false)?, "")?;
                self.call(&block_function("write", &value.ty)?, &Type::void(), [block, value.unsigned()?])?
            }
            SubgroupImageBlockReadINTEL => {
                let [image, place] = self.operands(instruction)?;
                self.call(&block_function("read", ty)?, ty, [image.signed()?, place.signed()?])?
            }
            SubgroupImageBlockWriteINTEL => {
                let [image, place, value] = self.operands(instruction)?;
                let name = block_function("write", &value.ty)?;
                self.call(&name, &Type::void(), [image.signed()?, place.signed()?, value.unsigned()?])?
            }
            _ => return Ok(None),
        }))
    }

    /// The last operand picks the lane, and those before it are the values.
    fn between_lanes(&mut self, name: &str, instruction: &Instruction<'_>, ty: &Ty) -> Result<Value> {
        let mut values = self.list(instruction.operands)?;
        let lane = values.pop().map(|lane| self.uint(lane)).transpose()?;
        let values = values.into_iter().map(|value| self.number(value, false)).collect::<Result<Vec<_>>>()?;
        self.call(&format!("intel_sub_group_{name}"), ty, values.into_iter().chain(lane))
    }
}
