//! The built-in variables. A function that uses one has a private copy, which it fills from the work-item functions.

use super::{Body, Value};
use crate::compiler::front::spirv::Result;
use crate::compiler::front::spirv::types::{Ty, Type};
use rspirv::spirv::BuiltIn::{self, *};

enum Kind {
    ByDimension,
    Size,
    Word,
    Mask,
}

fn function_for(variable: BuiltIn) -> Result<(&'static str, Kind)> {
    Ok(match variable {
        GlobalInvocationId => ("get_global_id", Kind::ByDimension),
        GlobalSize => ("get_global_size", Kind::ByDimension),
        GlobalOffset => ("get_global_offset", Kind::ByDimension),
        LocalInvocationId => ("get_local_id", Kind::ByDimension),
        WorkgroupSize => ("get_local_size", Kind::ByDimension),
        EnqueuedWorkgroupSize => ("get_enqueued_local_size", Kind::ByDimension),
        WorkgroupId => ("get_group_id", Kind::ByDimension),
        NumWorkgroups => ("get_num_groups", Kind::ByDimension),
        GlobalLinearId => ("get_global_linear_id", Kind::Size),
        LocalInvocationIndex => ("get_local_linear_id", Kind::Size),
        WorkDim => ("get_work_dim", Kind::Word),
        SubgroupSize => ("get_sub_group_size", Kind::Word),
        SubgroupMaxSize => ("get_max_sub_group_size", Kind::Word),
        NumSubgroups => ("get_num_sub_groups", Kind::Word),
        NumEnqueuedSubgroups => ("get_enqueued_num_sub_groups", Kind::Word),
        SubgroupId => ("get_sub_group_id", Kind::Word),
        SubgroupLocalInvocationId => ("get_sub_group_local_id", Kind::Word),
        SubgroupEqMask => ("get_sub_group_eq_mask", Kind::Mask),
        SubgroupGeMask => ("get_sub_group_ge_mask", Kind::Mask),
        SubgroupGtMask => ("get_sub_group_gt_mask", Kind::Mask),
        SubgroupLeMask => ("get_sub_group_le_mask", Kind::Mask),
        SubgroupLtMask => ("get_sub_group_lt_mask", Kind::Mask),
        _ => refuse!("OpenCL has no built-in variable {variable:?}"),
    })
}

impl Body<'_> {
    pub(super) fn built_in_variable(&mut self, which: BuiltIn, pointer: &Ty) -> Result<Value> {
        let (ty, (name, kind)) = (self.reader.pointee(pointer)?, function_for(which)?);
        let (variable, block) = (self.variable(pointer, ty.alignment)?, std::mem::take(&mut self.text));
        let value = match kind {
            Kind::ByDimension => {
                let mut side = |dimension| self.query(name, &Type::int(64), [Value::int(dimension).unsigned()?]);
                let sides = vec![side(0)?, side(1)?, side(2)?];
                self.gather(&Type::int(64).times(3), sides)?
            }
            Kind::Size => self.query(name, &Type::int(64), [])?,
            Kind::Word => self.query(name, &Type::int(32), [])?,
            Kind::Mask => self.query(name, &Type::int(32).times(4), [])?,
        };
        let value = self.resize(value, ty.bits()?, false)?;
        if value.ty != ty {
            refuse!("the built-in variable {which:?} cannot be {ty}");
        }
        emit!(self, Type::void(), "store {value}, {variable}, align {}", ty.alignment);
        self.prologue += &std::mem::replace(&mut self.text, block);
        Ok(variable)
    }
}
