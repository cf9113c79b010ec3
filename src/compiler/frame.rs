//! Moves values from registers into a *frame* in memory, for the passes that cut a function's control flow.

use super::llvm::{Block, Builder, Editor, Function, Opcode, Type, Value};
use rustc_hash::FxHashMap;

/// The loads and stores of one value. They have no address until the slot is placed.
pub struct Slot<'c> {
    pub ty: Type<'c>,
    pub accesses: Vec<Value<'c>>,
}

impl<'c> Slot<'c> {
    pub fn new(ty: Type<'c>) -> Self {
        Self { ty, accesses: Vec::new() }
    }

    pub fn load(&mut self, builder: &Builder<'c>) -> Value<'c> {
        let load = builder.load(self.ty, builder.context.pointer(0).poison());
        self.accesses.push(load);
        load
    }

    pub fn store(&mut self, builder: &Builder<'c>, value: Value<'c>) {
        self.accesses.push(builder.store(value, builder.context.pointer(0).poison()));
    }

    /// `frame` gives the frame's address where an access is.
    pub fn place(&self, module: &Editor<'c>, offset: u64, frame: impl Fn(Block<'c>) -> Value<'c>) {
        for &access in &self.accesses {
            let builder = Builder::before(module.context, access);
            let address = builder.in_bounds(frame(access.block()), module.context.u64(offset));
            access.set_operand(usize::from(access.is(Opcode::LLVMStore)), address);
        }
    }
}

/// The size of a frame, as it is being laid out.
#[derive(Clone, Copy)]
pub struct Extent {
    end: u64,
    pub alignment: u32,
}

impl Extent {
    pub const EMPTY: Self = Self { end: 0, alignment: 4 };

    /// Returns the offset.
    pub fn add<'c>(&mut self, module: &Editor<'c>, ty: Type<'c>, least_alignment: u32) -> u64 {
        let alignment = module.alignment_of(ty).max(least_alignment);
        let offset = self.end.next_multiple_of(alignment.into());
        *self = Self { end: offset + module.size_of(ty), alignment: self.alignment.max(alignment) };
        offset
    }

    pub fn bytes(self) -> u64 {
        self.end.next_multiple_of(self.alignment.into())
    }
}

/// Has each edge store the phi's value, and its block load it.
pub fn demote_phi<'c>(module: &Editor<'c>, phi: Value<'c>) -> Slot<'c> {
    let mut slot = Slot::new(phi.ty());
    for (index, value) in phi.operands().enumerate() {
        slot.store(&Builder::before(module.context, phi.incoming_block(index).terminator()), value);
    }
    phi.replace(slot.load(&Builder::after(module.context, phi)));
    slot
}

/// Passes instructions and parameters through slots. `reload_before` gets each with the place of a use, and tells where
/// to load it, unless it is at hand. It is stored where it is defined, and loaded once in a block.
pub fn demote_far_values<'c>(
    module: &Editor<'c>,
    function: Function<'c>,
    reload_before: impl Fn(Value<'c>, Value<'c>) -> Option<Value<'c>>,
) -> Vec<Slot<'c>> {
    let (mut slots, mut numbers, mut loaded) = (Vec::new(), FxHashMap::default(), FxHashMap::default());
    let mut values = Vec::new();
    // A phi uses its operand at the end of the block that it comes from, and so after every other user there.
    let (phis, others): (Vec<_>, Vec<_>) = function.instructions().partition(|each| each.is(Opcode::LLVMPHI));
    for user in others.into_iter().chain(phis) {
        let is_variable = |(_, value): &(_, Value<'c>)| value.opcode().is_some() || value.is_parameter();
        for (index, value) in user.operands().enumerate().filter(is_variable) {
            let at = if user.is(Opcode::LLVMPHI) { user.incoming_block(index).terminator() } else { user };
            if let Some(at) = reload_before(value, at) {
                let number = *numbers.entry(value).or_insert_with(|| {
                    values.push(value);
                    slots.push(Slot::new(value.ty()));
                    slots.len() - 1
                });
                let load = || slots[number].load(&Builder::before(module.context, at));
                user.set_operand(index, *loaded.entry((number, at.block())).or_insert_with(load));
            }
        }
    }
    let Some(entry) = function.blocks().next() else { return slots };
    for (slot, value) in slots.iter_mut().zip(values) {
        match value.is_parameter() {
            true => slot.store(&Builder::before(module.context, entry.terminator()), value),
            false => slot.store(&Builder::after(module.context, value), value),
        }
    }
    slots
}

/// Replaces a private variable by a part of a frame, whose address `frame` gives in each block.
pub fn place_variable<'c>(
    module: &Editor<'c>,
    variable: Value<'c>,
    offset: u64,
    frame: impl Fn(Block<'c>) -> Value<'c>,
) {
    let mut addresses = FxHashMap::default();
    for user in variable.users() {
        if user.intrinsic().is_some_and(|name| name.starts_with("lifetime")) {
            user.erase();
        }
        for (index, _) in user.operands().enumerate().filter(|&(_, operand)| operand == variable) {
            let block = if user.is(Opcode::LLVMPHI) { user.incoming_block(index) } else { user.block() };
            let address = addresses.entry(block).or_insert_with(|| {
                let builder = Builder::before(module.context, block.first_after_phis());
                builder.in_bounds(frame(block), module.context.u64(offset))
            });
            user.set_operand(index, *address);
        }
    }
    variable.erase();
}
