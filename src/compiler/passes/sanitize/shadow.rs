//! Gives a pointer a *shadow*: values that go with it and tell its object, and its place in that.
//!
//! The object is the one that the pointer was derived from, so an access is caught however far off it lands. A pointer
//! that comes out of memory or an integer is looked up by its address instead.

use super::checker::{Checker, Evidence};
use super::routines;
use crate::compiler::abi::ArgumentKind;
use crate::compiler::llvm::Opcode::*;
use crate::compiler::llvm::{Builder, Editor, Value};
use crate::compiler::passes::symbols::name_in_source;
use crate::compiler::sites::{ALLOCATION, Allocation, Extent, Object, State};
use crate::compiler::target::space;
use rustc_hash::FxHashMap;
use std::mem::offset_of;

/// The [`Shadow::local_start`] of an object that is not known to be in local memory.
pub const NOT_LOCAL: u64 = u64::MAX;

/// See [`Extent`].
#[derive(Clone, Copy)]
pub struct Shadow<'c> {
    pub object: Value<'c>,
    pub offset: Value<'c>,
    pub readable: Value<'c>,
    pub writable: Value<'c>,
    pub local_start: Value<'c>,
}

impl<'c> Shadow<'c> {
    fn parts(self) -> [Value<'c>; 5] {
        [self.object, self.offset, self.readable, self.writable, self.local_start]
    }

    fn of_parts([object, offset, readable, writable, local_start]: [Value<'c>; 5]) -> Self {
        Self { object, offset, readable, writable, local_start }
    }

    pub fn evidence(&self, detail: Value<'c>) -> Evidence<'c> {
        Evidence { object: self.object, offset: self.offset, detail }
    }
}

/// Makes instructions of the constant addresses within variables, which can then be followed like any other.
pub fn expand_constant_pointers(module: &Editor<'_>) {
    module
        .variables()
        .filter(|each| !each.is_declaration() && !each.is_llvm_list())
        .for_each(Value::expand_constant_users);
}

pub struct Shadows<'a, 'c> {
    checker: &'a Checker<'a, 'c>,
    known: FxHashMap<Value<'c>, Shadow<'c>>,
    /// The phis whose shadows have no operands yet.
    open: Vec<Value<'c>>,
}

impl<'a, 'c> Shadows<'a, 'c> {
    pub fn new(checker: &'a Checker<'a, 'c>) -> Self {
        Self { checker, known: FxHashMap::default(), open: Vec::new() }
    }

    pub fn of(&mut self, pointer: Value<'c>) -> Shadow<'c> {
        let shadow = self.find(pointer);
        while let Some(phi) = self.open.pop() {
            for (index, operand) in phi.operands().enumerate() {
                let pairs = self.known[&phi].parts().into_iter().zip(self.find(operand).parts());
                pairs.for_each(|(own, incoming)| own.add_incoming(incoming, phi.incoming_block(index)));
            }
        }
        shadow
    }

    fn find(&mut self, pointer: Value<'c>) -> Shadow<'c> {
        if let Some(&shadow) = self.known.get(&pointer) {
            return shadow;
        }
        let shadow = self.derive(pointer);
        *self.known.entry(pointer).or_insert(shadow)
    }

    fn derive(&mut self, pointer: Value<'c>) -> Shadow<'c> {
        let (module, context) = (self.checker.module, self.checker.module.context);
        let before = || Builder::before(context, pointer);
        match pointer.opcode() {
            Some(LLVMAddrSpaceCast | LLVMBitCast | LLVMFreeze) => self.find(pointer.operand(0)),
            Some(LLVMGetElementPtr) => {
                let (base, step, builder) = (self.find(pointer.operand(0)), module.offset_of(pointer), before());
                let add = |sum, (index, factor)| {
                    builder.binary(
                        LLVMAdd,
                        sum,
                        builder.with(LLVMMul, builder.resize_signed(index, context.int(64)), factor),
                    )
                };
                Shadow {
                    offset: step.terms.into_iter().fold(builder.with(LLVMAdd, base.offset, step.constant), add),
                    ..base
                }
            }
            Some(LLVMSelect) => {
                let ([then, otherwise], builder) =
                    ([1, 2].map(|side| self.find(pointer.operand(side)).parts()), before());
                Shadow::of_parts(std::array::from_fn(|at| builder.select(pointer.operand(0), then[at], otherwise[at])))
            }
            Some(LLVMPHI) => {
                self.open.push(pointer);
                Shadow::of_parts([32, 64, 64, 64, 64].map(|bits| before().phi(context.int(bits))))
            }
            Some(LLVMAlloca) => self.of_variable(pointer, "private", module.size_of(pointer.allocated_type())),
            Some(_) => self.by_address(&Builder::after(context, pointer), pointer),
            None if pointer.is_parameter() => self.of_parameter(pointer),
            None if pointer.is_variable() && !pointer.is_declaration() => self.of_module_variable(pointer),
            None if pointer.is_undefined() || pointer.is_null() && may_be_global(pointer) => {
                self.of_object(Object::Null, 0)
            }
            None => self.by_address(&self.checker.prologue(), pointer),
        }
    }

    fn of_object(&self, object: Object, bytes: u64) -> Shadow<'c> {
        let [offset, size, local_start] = [0, bytes, NOT_LOCAL].map(|word| self.checker.module.context.u64(word));
        Shadow { object: self.checker.add_object(object), offset, readable: size, writable: size, local_start }
    }

    fn of_variable(&self, variable: Value<'c>, space: &str, bytes: u64) -> Shadow<'c> {
        let name = variable.described_name().unwrap_or_else(|| name_in_source(variable));
        self.of_object(Object::Variable { name, space: space.into(), bytes }, bytes)
    }

    fn of_module_variable(&self, variable: Value<'c>) -> Shadow<'c> {
        let (context, bytes) = (self.checker.module.context, self.checker.module.size_of(variable.contents()));
        if variable.ty().address_space() != Some(space::LOCAL) {
            let writable = context.u64(if variable.is_read_only() { 0 } else { bytes });
            return Shadow { writable, ..self.of_variable(variable, "program", bytes) };
        }
        let start = self.checker.sites.borrow().local_bytes;
        self.checker.sites.borrow_mut().local_bytes += bytes.next_multiple_of(4);
        Shadow { local_start: context.u64(start), ..self.of_variable(variable, "local", bytes) }
    }

    fn of_parameter(&self, parameter: Value<'c>) -> Shadow<'c> {
        let checker = self.checker;
        let index = checker.function.parameters().iter().position(|&own| own == parameter).unwrap_or_default();
        let argument = &checker.kernel.arguments[index];
        let shadow = self.of_object(Object::Argument(index), argument.size.into());
        if argument.kind == ArgumentKind::Value {
            return shadow;
        }
        let word = |field| checker.state_word(size_of::<State>() + index * size_of::<Extent>() + field);
        let (readable, writable) = (word(offset_of!(Extent, readable)), word(offset_of!(Extent, writable)));
        match argument.kind {
            ArgumentKind::Local { .. } => {
                Shadow { readable, writable: readable, local_start: word(offset_of!(Extent, local_start)), ..shadow }
            }
            _ => Shadow { offset: word(offset_of!(Extent, offset)), readable, writable, ..shadow },
        }
    }

    fn by_address(&self, builder: &Builder<'c>, pointer: Value<'c>) -> Shadow<'c> {
        let (checker, context) = (self.checker, self.checker.module.context);
        let (address, unknown) = (builder.cast(LLVMPtrToInt, pointer, context.int(64)), Allocation::UNKNOWN);
        if !may_be_global(pointer) {
            let offset = builder.with(LLVMSub, address, unknown.base as i64);
            return Shadow { offset, ..self.of_object(Object::Unknown, unknown.size) };
        }
        checker.sites.borrow_mut().looks_up_pointers = true;
        let table = size_of::<State>() + checker.kernel.arguments.len() * size_of::<Extent>();
        let start =
            builder.cast(LLVMPtrToInt, checker.state_address(builder, context.u64(table as u64)), context.int(64));
        let count = builder.resize(checker.state_word(offset_of!(State, allocation_count)), context.int(32));
        let index = routines::FIND_ALLOCATION.call(checker.module, builder, context.int(32), &[start, count, address]);
        let entry = builder.with(LLVMMul, builder.resize(index, context.int(64)), size_of::<Allocation>() as i64);
        let word = |field: usize| checker.load_state(builder, builder.with(LLVMAdd, entry, (table + field) as i64));
        Shadow {
            object: builder.with(LLVMOr, index, ALLOCATION.into()),
            offset: builder.binary(LLVMSub, address, word(offset_of!(Allocation, base))),
            readable: word(offset_of!(Allocation, readable)),
            writable: word(offset_of!(Allocation, writable)),
            local_start: context.u64(NOT_LOCAL),
        }
    }
}

fn may_be_global(pointer: Value<'_>) -> bool {
    matches!(pointer.ty().address_space(), Some(space::GENERIC | space::GLOBAL | space::CONSTANT))
}
