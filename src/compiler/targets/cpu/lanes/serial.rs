//! Runs an instruction for one active lane after another: atomics, calls, and whatever else has no vector form.

use super::values::components;
use super::{TEMPORARY, Widener};
use crate::compiler::llvm::{Compare, Opcode, Type, Value};

/// A vector in memory, where a lane can be picked at run time.
#[derive(Clone, Copy)]
struct SpillSlot<'c> {
    address: Value<'c>,
    component: Type<'c>,
    /// A truth value takes a byte, and an odd integer the next size up.
    stored: Type<'c>,
}

impl<'c> Widener<'_, 'c> {
    /// Returns the row's result: a scalar if there is one lane, and otherwise its vectors.
    pub(super) fn lane_by_lane(&self, instruction: Value<'c>, row: usize) -> Vec<Value<'c>> {
        if self.lanes() > 1 {
            return self.lanes_of(self.mask_for(instruction, row), instruction, row);
        }
        let result = |value: Value<'c>| if value.ty() == self.module.context.void() { Vec::new() } else { vec![value] };
        let once = || result(self.copy(instruction, |operand| self.base(operand, row)));
        match self.is_needed(instruction, row) {
            Some(is_needed) => {
                self.builder.either(is_needed, once, || result(instruction).iter().map(|v| v.ty().zero()).collect())
            }
            None => once(),
        }
    }

    pub(super) fn lanes_of(&self, mask: Option<Value<'c>>, instruction: Value<'c>, row: usize) -> Vec<Value<'c>> {
        let builder = &self.builder;
        let readers: Vec<_> = instruction.operands().map(|operand| self.reader(instruction, operand, row)).collect();
        let is_used = instruction.users().next().is_some();
        let results: Vec<_> =
            components(instruction.ty()).into_iter().filter(|_| is_used).map(|part| self.spill_slot(part)).collect();
        self.each_active_lane(mask, |lane| {
            let mut readers = readers.iter();
            let copy = self.copy(instruction, |operand| readers.next().map_or(operand, |read| read(lane)));
            for (slot, part) in results.iter().zip(if is_used { self.take_apart(copy) } else { Vec::new() }) {
                builder.store(self.converted(part, slot.stored), builder.element(slot.stored, slot.address, lane));
            }
        });
        let fetch = |slot: SpillSlot<'c>| {
            let vector = builder.load(slot.address.allocated_type(), slot.address);
            self.kept(self.converted(vector, slot.component.vector(self.lanes())))
        };
        results.into_iter().map(fetch).collect()
    }

    /// Prepares for reading an operand's value in any lane.
    fn reader(
        &self,
        instruction: Value<'c>,
        operand: Value<'c>,
        row: usize,
    ) -> Box<dyn Fn(Value<'c>) -> Value<'c> + '_> {
        if !self.has_vectors(operand) {
            return Box::new(move |lane| self.in_lane(operand, row, lane));
        }
        if instruction.address() == Some(operand)
            && instruction.operands().filter(|&other| other == operand).count() == 1
        {
            let addresses = self.addresses(operand, row);
            let slot = self.spill(addresses.index);
            return Box::new(move |lane| self.address_at(addresses, self.take(slot, lane)));
        }
        let vectors = self.vectors(operand, row).into_iter().zip(components(operand.ty()));
        let slots: Vec<_> = vectors.map(|(vector, component)| self.spill(self.plain(vector, component))).collect();
        Box::new(move |lane| self.put_together(operand.ty(), &mut slots.iter().map(|&slot| self.take(slot, lane))))
    }

    fn spill_slot(&self, component: Type<'c>) -> SpillSlot<'c> {
        let bits = component.bits().next_power_of_two().max(8);
        let stored = if bits == component.bits() { component } else { self.module.context.int(bits) };
        let address = self.variable(stored.vector(self.lanes()));
        address.mark(TEMPORARY);
        SpillSlot { address, component, stored }
    }

    fn spill(&self, vector: Value<'c>) -> SpillSlot<'c> {
        let slot = self.spill_slot(vector.ty().lanes().0);
        self.builder.store(self.converted(vector, slot.address.allocated_type()), slot.address);
        slot
    }

    fn take(&self, slot: SpillSlot<'c>, lane: Value<'c>) -> Value<'c> {
        self.converted(
            self.builder.load(slot.stored, self.builder.element(slot.stored, slot.address, lane)),
            slot.component,
        )
    }

    fn converted(&self, value: Value<'c>, to: Type<'c>) -> Value<'c> {
        if value.ty() == to { value } else { self.builder.resize(value, to) }
    }

    fn each_active_lane(&self, mask: Option<Value<'c>>, body: impl FnOnce(Value<'c>)) {
        let (builder, context) = (&self.builder, self.module.context);
        let Some(mask) = mask else { return builder.repeat(context.u64(0), context.u64(self.lanes().into()), 1, body) };
        let all = builder.resize(self.bits(mask), context.int(64));
        let (before, head, after) = (builder.block(), builder.add_block(), builder.add_block());
        let go_on_with = |left| builder.branch(builder.compare(Compare::LLVMIntNE, left, context.u64(0)), head, after);
        go_on_with(all);
        builder.go_to(head);
        let left = builder.phi(all.ty());
        left.add_incoming(all, before);
        body(self.lowest_bit(left));
        let rest = builder.binary(Opcode::LLVMAnd, left, builder.with(Opcode::LLVMAdd, left, -1));
        left.add_incoming(rest, builder.block());
        go_on_with(rest);
        builder.go_to(after);
    }
}
