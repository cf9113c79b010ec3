//! Has a CPU's kernel tell the runtime of each access of global or local memory. The runtime looks for races in global
//! memory and for reads of what nobody has written, which takes more state than a kernel can keep.

use super::access::Access;
use super::checker::Checker;
use super::races::Sharing;
use super::routines;
use super::shadow::Shadow;
use crate::compiler::llvm::Opcode::*;
use crate::compiler::llvm::{Builder, Compare};
use crate::compiler::sites::{Check, Effect, Observed, State};
use crate::compiler::target::space;
use std::mem::offset_of;

/// Comes after the access has its guard.
pub fn tell_runtime<'c>(
    checker: &Checker<'_, 'c>,
    sharing: &Sharing<'_, 'c>,
    access: &Access<'c>,
    shadow: &Shadow<'c>,
) {
    let (context, instruction, root) = (checker.module.context, access.instruction, access.pointer.root());
    let is_wanted = checker.checks.unwritten || sharing.global_epoch.is_some();
    let is_fixed = root.is_variable() && root.is_read_only();
    if !checker.target.family.can_call_host()
        || !is_wanted
        || root.is(LLVMAlloca)
        || is_fixed
        || access.is_part_of_write
    {
        return;
    }
    let (builder, word, pointer) = (Builder::before(context, instruction), context.int(64), access.address());
    let is_in = |function, space| match root.ty().address_space() {
        Some(space::GENERIC) => {
            let pointer = builder.cast(LLVMAddrSpaceCast, pointer, context.pointer(space::GENERIC));
            let there = checker.call(&builder, function, context.pointer(space), &[pointer]);
            builder.compare(Compare::LLVMIntNE, there, there.ty().zero())
        }
        own => context.int(1).constant(((own == Some(space::LOCAL)) == (space == space::LOCAL)).into()),
    };
    let (is_local, is_global) = (is_in("__to_local", space::LOCAL), is_in("__to_global", space::GLOBAL));
    let bytes = builder.select(builder.binary(LLVMOr, is_local, is_global), access.bytes, context.u64(0));

    let epoch =
        sharing.global_epoch.filter(|_| !access.races_on_purpose()).map(|epoch| builder.load(context.int(32), epoch));
    let race = epoch.map(|_| checker.add_site(Check::GlobalRace(access.effect), instruction));
    let fixed = Observed::EFFECT.with(access.effect as u64)
        | Observed::MAY_RACE.with(race.is_some().into())
        | Observed::SITE.with(race.unwrap_or(0).into());
    let fields = [
        (builder.resize(is_local, word), Observed::IS_LOCAL),
        (access.hash_of_value(&builder, Observed::VALUE.bits, sharing.agent), Observed::VALUE),
        (sharing.agent, Observed::ITEM),
    ];
    let fields = fields.map(|(value, field)| builder.with(LLVMShl, value, field.shift.into()));
    let fields = fields.into_iter().fold(context.u64(fixed), |all, field| builder.binary(LLVMOr, all, field));
    let (observer, address) =
        (checker.state_word(offset_of!(State, observer)), builder.cast(LLVMPtrToInt, pointer, word));
    let arguments = [observer, address, bytes, sharing.group, fields, epoch.unwrap_or(context.u32(0))];
    let outcome = routines::OBSERVE.call(checker.module, &builder, word, &arguments);

    let has_bits = |bits| builder.compare(Compare::LLVMIntNE, builder.with(LLVMAnd, outcome, bits), context.u64(0));
    race.inspect(|&site| checker.report_if(has_bits(!1), site, shadow.evidence(outcome)));
    // An atomic sum relies on what is there, whether or not the program looks at it.
    let accumulates = access.effect == Effect::Atomic && instruction.is_atomic_addition();
    if checker.checks.unwritten && (access.uses_value() || accumulates) {
        checker.report_if(has_bits(1), checker.add_site(Check::Written, instruction), shadow.evidence(access.bytes));
    }
}
