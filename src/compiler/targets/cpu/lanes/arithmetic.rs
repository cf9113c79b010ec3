//! Widens the instructions that have no effect but their result.

use super::Widener;
use super::values::{Wide, components};
use crate::compiler::llvm::Opcode::{self, *};
use crate::compiler::llvm::{Class, Type, Value};

fn is_scalar(ty: Type<'_>) -> bool {
    !matches!(ty.class(), Class::Vector(..) | Class::Other)
}

/// Which of an aggregate's components the field at `path` covers.
fn field_range(aggregate: Type<'_>, path: &[u32]) -> std::ops::Range<usize> {
    let (mut start, mut within) = (0, aggregate);
    for &index in path {
        let fields = within.fields();
        start += fields[..index as usize].iter().map(|&field| components(field).len()).sum::<usize>();
        within = fields[index as usize];
    }
    start..start + components(within).len()
}

impl<'c> Widener<'_, 'c> {
    pub(super) fn arithmetic(&self, instruction: Value<'c>) -> Wide<'c> {
        let rows = |is_wanted| self.rows_of(instruction).filter(move |_| is_wanted);
        let vectors = |row| self.vector_form(instruction, row).unwrap_or_else(|| self.lane_by_lane(instruction, row));
        Wide {
            bases: rows(self.has_bases(instruction)).map(|row| self.scalar_form(instruction, row)).collect(),
            vectors: rows(self.has_vectors(instruction)).map(vectors).collect(),
        }
    }

    /// What the source promises about its values holds only for active lanes.
    fn scalar_form(&self, instruction: Value<'c>, row: usize) -> Value<'c> {
        let is_for_active_lane = self.mask.is_none()
            || !self.flow.shape(instruction).by_row && instruction.operands().all(|operand| self.is_same(operand));
        if !is_for_active_lane && instruction.operation() != instruction.opcode() {
            let [left, right] = [0, 1].map(|index| self.base(instruction.operand(index), row));
            return self.builder.binary(LLVMAdd, left, right);
        }
        let is_needed = instruction.is_division().then(|| self.is_needed(instruction, row)).flatten();
        let divisor = is_needed.map(|is_needed| {
            self.builder.select(is_needed, self.base(instruction.operand(1), row), instruction.ty().constant(1))
        });
        let copy = self.copy(instruction, |operand| self.base(operand, row));
        divisor.inspect(|&divisor| copy.set_operand(1, divisor));
        if !is_for_active_lane {
            copy.drop_promises();
        }
        copy
    }

    fn vector_form(&self, instruction: Value<'c>, row: usize) -> Option<Vec<Value<'c>>> {
        let (builder, ty) = (&self.builder, instruction.ty());
        let parts = |index| self.vectors(instruction.operand(index), row);
        let lane = |index| Some(instruction.operand(index).as_integer()? as usize);
        Some(match instruction.operation()? {
            LLVMExtractElement => vec![*parts(0).get(lane(1)?)?],
            LLVMInsertElement => {
                let mut whole = parts(0);
                *whole.get_mut(lane(2)?)? = parts(1)[0];
                whole
            }
            LLVMExtractValue => parts(0)[field_range(instruction.operand(0).ty(), &instruction.field_path())].to_vec(),
            LLVMInsertValue => {
                let mut whole = parts(0);
                whole.splice(field_range(ty, &instruction.field_path()), parts(1));
                whole
            }
            LLVMFreeze => parts(0).into_iter().map(|part| builder.freeze(part)).collect(),
            LLVMBitCast => self.reinterpret(&parts(0), instruction.operand(0).ty(), ty)?,
            LLVMSelect if is_scalar(instruction.operand(0).ty()) => self.select(instruction, row),
            opcode @ (LLVMAnd | LLVMOr | LLVMXor) if ty.bits() == 1 => {
                vec![builder.binary(opcode, parts(0)[0], parts(1)[0])]
            }
            _ if instruction.is_division() && is_scalar(ty) => vec![self.divide(instruction, row)],
            LLVMCall if instruction.scalar_arguments().is_none() => {
                let reductions = [("and", LLVMAnd), ("or", LLVMOr), ("xor", LLVMXor)];
                let name = instruction.intrinsic()?;
                let (_, opcode) =
                    reductions.into_iter().find(|(how, _)| name.strip_prefix("vector.reduce.") == Some(how))?;
                vec![parts(0).into_iter().reduce(|all, part| builder.binary(opcode, all, part))?]
            }
            _ => vec![self.kept(self.lane_wise(instruction, row)?)],
        })
    }

    fn lane_wise(&self, instruction: Value<'c>, row: usize) -> Option<Value<'c>> {
        let (inputs, scalars) = (instruction.inputs(), instruction.scalar_arguments().unwrap_or(0));
        let stays_scalar = |index: usize| match instruction.is(LLVMGetElementPtr) {
            true => self.is_same(inputs[index]),
            false => scalars >> index & 1 != 0,
        };
        let suits = |(index, &input): (usize, &Value<'c>)| {
            is_scalar(input.ty()) && (self.is_same(input) || !stays_scalar(index))
        };
        (is_scalar(instruction.ty()) && inputs.iter().enumerate().all(suits)).then(|| {
            let form =
                |(index, &input)| if stays_scalar(index) { self.base(input, row) } else { self.vector(input, row) };
            let operands: Vec<_> = inputs.iter().enumerate().map(form).collect();
            self.builder.like(instruction, &operands, instruction.ty().vector(self.lanes()))
        })
    }

    fn select(&self, instruction: Value<'c>, row: usize) -> Vec<Value<'c>> {
        let (builder, [condition, then, otherwise]) =
            (&self.builder, [0, 1, 2].map(|index| instruction.operand(index)));
        // This is how LLVM writes `&&` and `||`, whose second operand may be poison.
        let logical = |opcode: Opcode, other| {
            vec![builder.binary(opcode, self.vectors(condition, row)[0], builder.freeze(self.vectors(other, row)[0]))]
        };
        match (instruction.ty().bits(), then.as_integer(), otherwise.as_integer()) {
            (1, Some(1), _) => return logical(LLVMOr, otherwise),
            (1, _, Some(0)) => return logical(LLVMAnd, then),
            _ => {}
        }
        let condition = if self.is_same(condition) { self.base(condition, row) } else { self.vector(condition, row) };
        let pairs = self.vectors(then, row).into_iter().zip(self.vectors(otherwise, row));
        pairs.map(|(then, otherwise)| builder.like(instruction, &[condition, then, otherwise], then.ty())).collect()
    }

    /// No processor divides vectors of integers, but a quotient of doubles is exact for up to 32 bits.
    fn divide(&self, instruction: Value<'c>, row: usize) -> Value<'c> {
        let (builder, context) = (&self.builder, self.module.context);
        let [dividend, divisor] = [0, 1].map(|index| self.vector(instruction.operand(index), row));
        if instruction.operand(1).as_signed().is_some_and(|by| by != 0 && by != -1) {
            return builder.like(instruction, &[dividend, divisor], dividend.ty());
        }
        if instruction.ty().bits() > 32 {
            let harmless = |mask| builder.select(self.condition(mask), divisor, divisor.ty().constant(1));
            return builder.like(
                instruction,
                &[dividend, self.mask_for(instruction, row).map_or(divisor, harmless)],
                dividend.ty(),
            );
        }
        let is_signed = instruction.is(LLVMSDiv) || instruction.is(LLVMSRem);
        let (to_double, back) = if is_signed { (LLVMSIToFP, LLVMFPToSI) } else { (LLVMUIToFP, LLVMFPToUI) };
        let [left, right] =
            [dividend, divisor].map(|value| builder.cast(to_double, value, context.double().vector(self.lanes())));
        let quotient = builder.cast(back, builder.binary(LLVMFDiv, left, right), dividend.ty());
        if instruction.is(LLVMSDiv) || instruction.is(LLVMUDiv) {
            return quotient;
        }
        builder.binary(LLVMSub, dividend, builder.binary(LLVMMul, quotient, divisor))
    }

    /// The components of the same bits under another type, by shifts within each lane.
    pub(super) fn reinterpret(&self, parts: &[Value<'c>], from: Type<'c>, to: Type<'c>) -> Option<Vec<Value<'c>>> {
        let (builder, (from, _), (to, _)) = (&self.builder, from.lanes(), to.lanes());
        let integers = |like: Type<'c>| self.module.context.int(like.bits()).vector(self.lanes());
        let (small, large) = (from.bits().min(to.bits()), from.bits().max(to.bits()));
        let shifts = || (0..i64::from(large)).step_by(small as usize);
        large.is_multiple_of(small).then_some(())?;
        if from == to {
            return Some(parts.to_vec());
        }
        let parts: Vec<_> =
            parts.iter().map(|&part| builder.cast(LLVMBitCast, self.plain(part, from), integers(from))).collect();
        let moved = |opcode, part, shift| if shift == 0 { part } else { builder.with(opcode, part, shift) };
        let split = |&part| shifts().map(move |shift| builder.resize(moved(LLVMLShr, part, shift), integers(to)));
        let merge = |parts: &[Value<'c>]| {
            // An undefined component, such as the fourth of a `char3`, must not spoil the others.
            let parts = parts.iter().map(|&part| builder.resize(builder.freeze(part), integers(to)));
            let placed = parts.zip(shifts()).map(|(part, shift)| moved(LLVMShl, part, shift));
            placed.reduce(|all, part| builder.binary(LLVMOr, all, part))
        };
        let pieces: Vec<_> = match from.bits() == large {
            true => parts.iter().flat_map(split).collect(),
            false => parts.chunks((large / small) as usize).filter_map(merge).collect(),
        };
        Some(
            pieces
                .into_iter()
                .map(|piece| self.kept(builder.cast(LLVMBitCast, piece, to.vector(self.lanes()))))
                .collect(),
        )
    }
}
