//! The instructions of work-groups and sub-groups. Each has its scope as its first operand.

use super::{Body, Value};
use crate::compiler::front::spirv::Result;
use crate::compiler::front::spirv::mangle::Parameter;
use crate::compiler::front::spirv::types::{Ty, Type};
use crate::compiler::front::spirv::words::Instruction;
use rspirv::spirv::Op::{self, *};
use rspirv::spirv::{GroupOperation, Scope};

/// The functions that take a value, if any, and then a lane, if any.
fn function_for(op: Op) -> Option<&'static str> {
    Some(match op {
        GroupAll => "all",
        GroupAny => "any",
        GroupBroadcast => "broadcast",
        GroupNonUniformElect => "elect",
        GroupNonUniformAll => "non_uniform_all",
        GroupNonUniformAny => "non_uniform_any",
        GroupNonUniformAllEqual => "non_uniform_all_equal",
        GroupNonUniformBroadcast => "non_uniform_broadcast",
        GroupNonUniformBroadcastFirst => "broadcast_first",
        GroupNonUniformBallot => "ballot",
        GroupNonUniformInverseBallot => "inverse_ballot",
        GroupNonUniformBallotBitExtract => "ballot_bit_extract",
        GroupNonUniformBallotFindLSB => "ballot_find_lsb",
        GroupNonUniformBallotFindMSB => "ballot_find_msb",
        GroupNonUniformShuffle => "shuffle",
        GroupNonUniformShuffleXor => "shuffle_xor",
        GroupNonUniformShuffleUp => "shuffle_up",
        GroupNonUniformShuffleDown => "shuffle_down",
        _ => return None,
    })
}

/// What a scan or a reduction combines with.
fn combination(op: Op) -> Option<&'static str> {
    Some(match op {
        GroupIAdd | GroupFAdd | GroupNonUniformIAdd | GroupNonUniformFAdd => "add",
        GroupIMulKHR | GroupFMulKHR | GroupNonUniformIMul | GroupNonUniformFMul => "mul",
        GroupSMin | GroupUMin | GroupFMin | GroupNonUniformSMin | GroupNonUniformUMin | GroupNonUniformFMin => "min",
        GroupSMax | GroupUMax | GroupFMax | GroupNonUniformSMax | GroupNonUniformUMax | GroupNonUniformFMax => "max",
        GroupBitwiseAndKHR | GroupLogicalAndKHR | GroupNonUniformBitwiseAnd => "and",
        GroupBitwiseOrKHR | GroupLogicalOrKHR | GroupNonUniformBitwiseOr => "or",
        GroupBitwiseXorKHR | GroupLogicalXorKHR | GroupNonUniformBitwiseXor => "xor",
        GroupNonUniformLogicalAnd => "logical_and",
        GroupNonUniformLogicalOr => "logical_or",
        GroupNonUniformLogicalXor => "logical_xor",
        _ => return None,
    })
}

impl Body<'_> {
    pub(super) fn group(&mut self, instruction: &Instruction<'_>, ty: &Ty) -> Result<Option<Value>> {
        let op = instruction.op;
        Ok(Some(match op {
            _ if let Some(name) = function_for(op) => self.exchange(instruction, name, ty)?,
            _ if let Some(name) = combination(op) => self.scan(instruction, name, ty)?,
            GroupNonUniformBallotBitCount => {
                let name = match instruction.choice(1, GroupOperation::from_u32)? {
                    GroupOperation::InclusiveScan => "inclusive_scan",
                    GroupOperation::ExclusiveScan => "exclusive_scan",
                    _ => "bit_count",
                };
                let ballot = self.value(instruction.word(2)?)?.unsigned()?;
                let count = self.call(&format!("sub_group_ballot_{name}"), &Type::int(32), [ballot])?;
                self.resize(count, ty.bits()?, false)?
            }
            GroupNonUniformRotateKHR => {
                let ([_, value, delta], cluster) = (self.operands(instruction)?, self.cluster(instruction)?);
                let name = if cluster.is_some() { "sub_group_clustered_rotate" } else { "sub_group_rotate" };
                let arguments = [self.number(value, true)?, self.resize(delta, 32, false)?.signed()?];
                self.call(name, ty, arguments.into_iter().chain(cluster))?
            }
            GroupAsyncCopy => {
                let [_, to, from, count, stride, event] = self.operands(instruction)?;
                let element = self.reader.pointee(&to.ty)?;
                let to = self.pointer(to, Parameter::of(&element, true)?, "")?;
                let from = self.pointer(from, Parameter::of(&element, true)?, "K")?;
                let arguments = [to, from, self.size_t(count)?, self.size_t(stride)?, event.signed()?];
                self.call("async_work_group_strided_copy", ty, arguments)?
            }
            GroupWaitEvents => {
                let [_, count, events] = self.operands(instruction)?;
                let events = self.pointer(events, Parameter::Named("ocl_event".into()), "")?;
                self.call("wait_group_events", ty, [count.signed()?, events])?
            }
            _ => return Ok(None),
        }))
    }

    /// How the names of the functions for an instruction's scope begin.
    pub(super) fn group_of(&self, instruction: &Instruction<'_>) -> Result<&'static str> {
        match Scope::from_u32(self.reader.integer(instruction.word(0)?)? as u32) {
            Some(Scope::Workgroup) => Ok("work_group"),
            Some(Scope::Subgroup) => Ok("sub_group"),
            _ => refuse!("the scope is neither a work-group nor a sub-group"),
        }
    }

    fn cluster(&mut self, instruction: &Instruction<'_>) -> Result<Option<super::library::Argument>> {
        instruction.after(3).first().map(|&size| self.value(size).and_then(|size| self.uint(size))).transpose()
    }

    fn exchange(&mut self, instruction: &Instruction<'_>, name: &str, ty: &Ty) -> Result<Value> {
        let (group, mut arguments) = (self.group_of(instruction)?, Vec::new());
        let mut operands = self.list(instruction.after(1))?.into_iter();
        // Only a ballot has to be unsigned.
        arguments.extend(operands.next().map(|value| self.number(value, false)).transpose()?);
        for id in operands.next().map_or(Ok(Vec::new()), |ids| self.scatter(&ids))? {
            arguments.push(if group == "work_group" { self.size_t(id) } else { self.uint(id) }?);
        }
        self.call(&format!("{group}_{name}"), ty, arguments)
    }

    fn scan(&mut self, instruction: &Instruction<'_>, combination: &str, ty: &Ty) -> Result<Value> {
        let op = instruction.op;
        let non_uniform = GroupNonUniformIAdd as u32..=GroupNonUniformLogicalXor as u32;
        let kind = if non_uniform.contains(&(op as u32)) { "non_uniform_" } else { "" };
        let (kind, how) = match instruction.choice(1, GroupOperation::from_u32)? {
            GroupOperation::Reduce => (kind, "reduce"),
            GroupOperation::InclusiveScan => (kind, "scan_inclusive"),
            GroupOperation::ExclusiveScan => (kind, "scan_exclusive"),
            GroupOperation::ClusteredReduce => ("clustered_", "reduce"),
            other => refuse!("the device has no group operation {other:?}"),
        };
        let is_signed = !matches!(op, GroupUMin | GroupUMax | GroupNonUniformUMin | GroupNonUniformUMax);
        let value = self.value(instruction.word(2)?)?;
        let (value, cluster) = (self.number(value, is_signed)?, self.cluster(instruction)?);
        let name = format!("{}_{kind}{how}_{combination}", self.group_of(instruction)?);
        self.call(&name, ty, [value].into_iter().chain(cluster))
    }
}
