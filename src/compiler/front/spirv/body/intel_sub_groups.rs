//! The instructions of `SPV_INTEL_subgroups`, but for those of images. They have no scope.

use super::conversions::width;
use super::{Body, Value};
use crate::compiler::front::spirv::Result;
use crate::compiler::front::spirv::mangle::Parameter;
use crate::compiler::front::spirv::types::{Ty, Type};
use crate::compiler::front::spirv::words::Instruction;
use rspirv::spirv::Op::*;

impl Body<'_> {
    pub(super) fn intel_sub_group(&mut self, instruction: &Instruction<'_>, ty: &Ty) -> Result<Option<Value>> {
        Ok(Some(match instruction.op {
            SubgroupShuffleINTEL => self.between_lanes("sub_group_non_uniform_broadcast", instruction, ty)?,
            SubgroupShuffleXorINTEL => self.between_lanes("__spirv_shuffle_xor", instruction, ty)?,
            SubgroupShuffleDownINTEL => self.between_lanes("__spirv_shuffle_down", instruction, ty)?,
            SubgroupShuffleUpINTEL => self.between_lanes("__spirv_shuffle_up", instruction, ty)?,
            SubgroupBlockReadINTEL => {
                let [block] = self.operands(instruction)?;
                let block = self.pointer(block, Parameter::of(ty.scalar(), false)?, "")?;
                self.call(&format!("__spirv_block_read{}", width(ty)), ty, [block])?
            }
            SubgroupBlockWriteINTEL => {
                let [block, value] = self.operands(instruction)?;
                let block = self.pointer(block, Parameter::of(value.ty.scalar(), false)?, "")?;
                self.call("__spirv_block_write", &Type::void(), [block, value.unsigned()?])?
            }
            _ => return Ok(None),
        }))
    }

    /// The last operand picks the lane, and those before it are the values.
    fn between_lanes(&mut self, name: &str, instruction: &Instruction<'_>, ty: &Ty) -> Result<Value> {
        let mut values = self.list(instruction.operands)?;
        let lane = values.pop().map(|lane| self.uint(lane)).transpose()?;
        let values = values.into_iter().map(|value| self.number(value, false)).collect::<Result<Vec<_>>>()?;
        self.call(name, ty, values.into_iter().chain(lane))
    }
}
