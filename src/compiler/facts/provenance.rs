//! Which objects each pointer of a kernel may point into.
//!
//! A pointer has a known origin only if it can be followed back to one, through address arithmetic, selections, phis
//! and calls. Every other pointer, such as one made of an integer or loaded from memory, may point anywhere.

use super::instructions_run_by;
use crate::compiler::abi::{ArgumentKind, Kernel};
use crate::compiler::llvm::Opcode::*;
use crate::compiler::llvm::{Function, Value};
use crate::compiler::target::space;
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Origin {
    /// The buffer, the image's pixels or the struct that the argument with this index stands for.
    Argument(usize),
    Private,
    Local,
    /// A variable that nothing writes.
    Constant,
    /// Anywhere. The program's writable variables count as this, since an argument may point at one.
    Unknown,
}

pub type Origins = BTreeSet<Origin>;

pub struct Provenance<'c> {
    /// For the pointers that are instructions or parameters.
    origins: FxHashMap<Value<'c>, Origins>,
    /// Each instruction that accesses memory, in the kernel and in what it calls.
    accesses: Vec<Value<'c>>,
    /// The address of some buffer becomes an integer, so an offset from one buffer may lead into another.
    exposes_buffer: bool,
}

fn is_pointer(value: Value<'_>) -> bool {
    value.ty().lanes().0.address_space().is_some()
}

/// Whether an instruction gives one of its pointer operands, moved or not.
fn passes_on(instruction: Value<'_>) -> bool {
    let arithmetic = [LLVMGetElementPtr, LLVMAddrSpaceCast, LLVMBitCast, LLVMFreeze];
    let choices = [LLVMPHI, LLVMSelect, LLVMExtractElement, LLVMInsertElement, LLVMShuffleVector];
    instruction.opcode().is_some_and(|opcode| arithmetic.contains(&opcode) || choices.contains(&opcode))
}

/// The pointers through which an instruction itself accesses memory, each with whether it may write there.
fn accessed(instruction: Value<'_>) -> Vec<(Value<'_>, bool)> {
    if let Some(address) = instruction.address() {
        return vec![(address, !instruction.is(LLVMLoad))];
    }
    let is_leaf = instruction.is(LLVMCall) && instruction.callee().is_none_or(|callee| callee.is_declaration());
    if !is_leaf || instruction.is_pure_call() {
        return Vec::new();
    }
    let only_reads = |index| match instruction.intrinsic().as_deref() {
        Some("memcpy" | "memmove") => index == 1,
        name => matches!(name, Some("masked.load" | "masked.gather" | "prefetch")),
    };
    let pointers = instruction.arguments().enumerate().filter(|&(_, argument)| is_pointer(argument));
    pointers.map(|(index, pointer)| (pointer, !only_reads(index))).collect()
}

impl<'c> Provenance<'c> {
    /// The first parameters of `function` are the arguments of `kernel`.
    pub fn of(function: Function<'c>, kernel: &Kernel) -> Self {
        let instructions: Vec<_> = instructions_run_by(function).collect();
        let accesses = instructions.iter().copied().filter(|&each| !accessed(each).is_empty()).collect();
        let mut this = Self { origins: FxHashMap::default(), accesses, exposes_buffer: false };

        let parameters = function.parameters();
        let mut pending: Vec<_> = (0..).map(Origin::Argument).zip(parameters.iter().copied()).collect();
        let is_image = |index: usize| matches!(kernel.arguments[index].kind, ArgumentKind::Image { .. });
        let images: Vec<_> = (0..kernel.arguments.len()).filter(|&index| is_image(index)).collect();
        let image_read_by = |load: Value<'c>| {
            let descriptor = load.is(LLVMLoad).then(|| load.operand(0).root())?;
            images.iter().copied().find(|&index| parameters[index] == descriptor)
        };

        // Where each pointer goes next.
        let mut flows = FxHashMap::<Value<'c>, Vec<Value<'c>>>::default();
        let mut connect = |from: Value<'c>, to: Value<'c>, pending: &mut Vec<_>| match from.is_constant() {
            true => pending.extend(origin_of_constant(from, to.is(LLVMGetElementPtr)).map(|origin| (origin, to))),
            false => flows.entry(from).or_default().push(to),
        };
        for &instruction in &instructions {
            let sources = match instruction.callee().filter(|callee| !callee.is_declaration()) {
                Some(callee) => {
                    let pairs = instruction.arguments().zip(callee.parameters()).filter(|&(from, _)| is_pointer(from));
                    pairs.for_each(|(argument, parameter)| connect(argument, parameter, &mut pending));
                    let returns = callee.blocks().map(|block| block.terminator()).filter(|last| last.is(LLVMRet));
                    returns.take_while(|_| is_pointer(instruction)).map(|last| last.operand(0)).collect()
                }
                None if !is_pointer(instruction) => continue,
                None if passes_on(instruction) => instruction.operands().filter(|&from| is_pointer(from)).collect(),
                None => {
                    let origin = match image_read_by(instruction) {
                        Some(index) => Origin::Argument(index),
                        None if instruction.is(LLVMAlloca) => Origin::Private,
                        None => Origin::Unknown,
                    };
                    pending.push((origin, instruction));
                    Vec::new()
                }
            };
            sources.into_iter().for_each(|source| connect(source, instruction, &mut pending));
        }

        while let Some((origin, pointer)) = pending.pop() {
            let origin = if is_local(pointer) { Origin::Local } else { origin };
            if is_pointer(pointer) && this.origins.entry(pointer).or_default().insert(origin) {
                pending.extend(flows.get(&pointer).into_iter().flatten().map(|&next| (origin, next)));
            }
        }

        let is_buffer = |origin: &Origin| matches!(*origin, Origin::Argument(index) if kernel.is_buffer(index));
        let mut conversions = instructions.iter().filter(|instruction| instruction.is(LLVMPtrToInt));
        this.exposes_buffer = conversions.any(|conversion| this.origins(conversion.operand(0)).iter().any(is_buffer));
        this
    }

    fn origins(&self, pointer: Value<'c>) -> Origins {
        match pointer.is_constant() {
            true => origin_of_constant(pointer, true).into_iter().collect(),
            false => self.origins.get(&pointer).cloned().unwrap_or_default(),
        }
    }

    pub fn accesses(&self) -> &[Value<'c>] {
        &self.accesses
    }

    /// What an instruction itself may read or write.
    pub fn accessed_by(&self, instruction: Value<'c>) -> Origins {
        accessed(instruction).into_iter().flat_map(|(pointer, _)| self.origins(pointer)).collect()
    }

    /// What an instruction itself may write.
    pub fn written_by(&self, instruction: Value<'c>) -> Origins {
        let written = accessed(instruction).into_iter().filter(|&(_, writes)| writes);
        written.flat_map(|(pointer, _)| self.origins(pointer)).collect()
    }

    /// Whether every access is of an object that the compiler or the launch knows. Only then does what a launch says
    /// of its arguments, that they are small or do not overlap, hold for all that the kernel accesses.
    pub fn is_complete(&self) -> bool {
        let is_known = |&access: &Value<'c>| !self.accessed_by(access).contains(&Origin::Unknown);
        !self.exposes_buffer && self.accesses.iter().all(is_known)
    }
}

fn is_local(pointer: Value<'_>) -> bool {
    pointer.ty().lanes().0.address_space() == Some(space::LOCAL)
}

/// A null or undefined pointer has no origin, unless it `is_base` of an address: then the offset is the address.
fn origin_of_constant(pointer: Value<'_>, is_base: bool) -> Option<Origin> {
    match pointer.root() {
        root if is_local(pointer) || is_local(root) => Some(Origin::Local),
        root if root.is_variable() && root.is_read_only() => Some(Origin::Constant),
        _ if !is_base && (pointer.is_null() || pointer.is_undefined()) => None,
        _ => Some(Origin::Unknown),
    }
}
