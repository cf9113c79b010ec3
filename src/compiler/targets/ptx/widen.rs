//! Keeps bytes and shorts in 32-bit registers, extended with zeros, where no operation on them sets the upper bits.
//!
//! NVIDIA's GPUs have no narrower registers, and their assembler clears the upper bits again at each use of such a value.
//!
//! Needs to follow `instcombine`, which would narrow them again.

use crate::compiler::llvm::Opcode::*;
use crate::compiler::llvm::{Builder, Class, Editor, Function, Value};
use rustc_hash::{FxHashMap, FxHashSet};

pub fn narrow_integers(module: &Editor<'_>) {
    module.functions().filter(|function| !function.is_declaration()).for_each(|function| widen_in(module, function));
}

fn is_narrow(value: Value<'_>) -> bool {
    matches!(value.ty().class(), Class::Integer(8 | 16))
}

/// Whether this gives the same on operands that are extended with zeros.
fn keeps_zeros(value: Value<'_>) -> bool {
    let is_operation = matches!(value.opcode(), Some(LLVMPHI | LLVMSelect | LLVMAnd | LLVMOr | LLVMXor));
    is_narrow(value) && (is_operation || is_extreme(value))
}

fn is_extreme(value: Value<'_>) -> bool {
    value.opcode().is_some() && matches!(value.intrinsic().as_deref(), Some("umin" | "umax"))
}

fn widen_in<'c>(module: &Editor<'c>, function: Function<'c>) {
    let (context, word) = (module.context, module.context.int(32));
    // Only what leads to an extension or to a minimum or maximum has anything to save.
    let needs_zeros = |each: &Value<'c>| each.is(LLVMZExt) || is_extreme(*each);
    let mut pending: Vec<_> =
        function.instructions().filter(needs_zeros).flat_map(|each| [each, each.operand(0)]).collect();
    let (mut chosen, mut seen) = (Vec::new(), FxHashSet::default());
    while let Some(value) = pending.pop() {
        if keeps_zeros(value) && seen.insert(value) {
            chosen.push(value);
            pending.extend(value.inputs());
        }
    }

    // Each is made with a stand-in for its operands, since phis form cycles. A constant would be folded.
    let unknown = after(module, function, word.zero()).freeze(word.zero());
    let stand_in = |input: Value<'c>| if is_narrow(input) { unknown } else { input };
    let make = |&narrow: &Value<'c>| {
        let builder = Builder::before(context, narrow);
        let inputs: Vec<_> = narrow.inputs().into_iter().map(stand_in).collect();
        (narrow, if narrow.is(LLVMPHI) { builder.phi(word) } else { builder.like(narrow, &inputs, word) })
    };
    let wide: FxHashMap<_, _> = chosen.iter().map(make).collect();
    let mut extended = FxHashMap::default();
    let mut wide_of = |value: Value<'c>| {
        wide.get(&value).copied().unwrap_or_else(|| {
            *extended.entry(value).or_insert_with(|| after(module, function, value).resize(value, word))
        })
    };
    for &narrow in &chosen {
        for (index, input) in narrow.inputs().into_iter().enumerate().filter(|&(_, input)| is_narrow(input)) {
            match narrow.is(LLVMPHI) {
                true => wide[&narrow].add_incoming(wide_of(input), narrow.incoming_block(index)),
                false => wide[&narrow].set_operand(index, wide_of(input)),
            }
        }
    }
    unknown.erase();
    for narrow in chosen {
        let (builder, own) = (after(module, function, narrow), wide[&narrow]);
        let extensions: Vec<_> = narrow.users().filter(|user| user.is(LLVMZExt) && user.ty().bits() >= 32).collect();
        let replacements: Vec<_> = extensions.iter().map(|extension| builder.resize(own, extension.ty())).collect();
        let truncated = builder.resize(own, narrow.ty());
        extensions.into_iter().zip(replacements).for_each(|(extension, value)| extension.replace(value));
        narrow.replace(truncated);
    }
}

/// At the first place that has the value.
fn after<'c>(module: &Editor<'c>, function: Function<'c>, value: Value<'c>) -> Builder<'c> {
    match function.blocks().next().filter(|_| value.opcode().is_none()) {
        Some(entry) => Builder::before(module.context, entry.first_after_phis()),
        None => Builder::after(module.context, value),
    }
}
