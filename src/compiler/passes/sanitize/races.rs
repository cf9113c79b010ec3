//! Finds races in local memory. Each access leaves its work-item and its *epoch*, the number of barriers so far, in a
//! [cell](LocalCell) in global memory, and compares them with what it finds there.

use super::access::Access;
use super::barriers::{Meetings, built_in};
use super::checker::Checker;
use super::flatten::{IS_OPAQUE, ORDERS_MEMORY};
use super::shadow::{NOT_LOCAL, Shadow};
use super::{intervals, routines};
use crate::compiler::llvm::Opcode::*;
use crate::compiler::llvm::{Builder, Compare, Value};
use crate::compiler::sites::{Check, LocalCell, State};
use crate::compiler::target::space;
use rustc_hash::FxHashSet;
use std::mem::offset_of;

/// `CLK_LOCAL_MEM_FENCE` and `CLK_GLOBAL_MEM_FENCE`.
const LOCAL_FENCE: i64 = 1;
const GLOBAL_FENCE: i64 = 2;

/// What the checks for races know of the work-item that is running. The optimiser drops what none uses.
pub struct Sharing<'a, 'c> {
    checker: &'a Checker<'a, 'c>,
    pub group: Value<'c>,
    /// Its local linear id, or else its sub-group's.
    pub agent: Value<'c>,
    /// The instructions whose accesses of local memory may race.
    contested: FxHashSet<Value<'c>>,
    /// The address of the group's cells, and a variable with the work-item's and the epoch's fields of a cell.
    local: Option<[Value<'c>; 2]>,
    /// A variable that counts the barriers that order global memory, if races there are looked for.
    pub global_epoch: Option<Value<'c>>,
}

impl<'a, 'c> Sharing<'a, 'c> {
    pub fn of(checker: &'a Checker<'a, 'c>, meetings: &Meetings<'c>, accesses: &[(Access<'c>, Shadow<'c>)]) -> Self {
        let (context, builder) = (checker.module.context, checker.prologue());
        let has = |attribute| checker.function.text_attribute(attribute).is_some();
        // A kernel with flags and fences may order its accesses in ways that epochs do not show.
        let has_own_order = |space| {
            let is_flag = |(access, _): &(Access<'c>, _)| {
                let spaces = [Some(space), Some(space::GENERIC)];
                access.instruction.address().is_some_and(|at| spaces.contains(&at.root().ty().address_space()))
                    && !access.instruction.is_plain_access()
            };
            has(IS_OPAQUE) || has(ORDERS_MEMORY) && accesses.iter().any(is_flag)
        };
        let is_wanted = checker.checks.local_races && !has_own_order(space::LOCAL);
        let local = accesses.iter().filter(|(access, shadow)| {
            is_wanted && !access.races_on_purpose() && !access.is_part_of_write && may_be_local(shadow)
        });
        let local: Vec<_> = local.map(|&(access, _)| access).collect();
        let is_certain =
            |&call: &Value<'c>| fences_of(checker, call).as_signed().is_some_and(|flags| flags & LOCAL_FENCE != 0);
        let barriers = meetings.of_group.iter().copied().filter(is_certain).collect();
        let contested = intervals::contested(checker.function, &barriers, &local);
        let in_local = !contested.is_empty();
        let is_observed =
            checker.target.family.can_call_host() && (checker.checks.global_races || checker.checks.unwritten);
        let (group, agent) = (context.u64(0), context.u64(0));
        let mut this = Self { checker, group, agent, contested, local: None, global_epoch: None };
        if !in_local && !is_observed {
            return this;
        }
        this.group = checker.call(&builder, "__check_group_id", context.int(64), &[]);
        this.agent = match checker.sites.borrow().has_sub_group_barriers {
            true => {
                builder.resize(checker.call(&builder, "_Z16get_sub_group_idv", context.int(32), &[]), context.int(64))
            }
            false => checker.call(&builder, "_Z19get_local_linear_idv", context.int(64), &[]),
        };
        this.local = in_local.then(|| this.place_cells(meetings));
        this.global_epoch = (is_observed && checker.checks.global_races && !has_own_order(space::GLOBAL))
            .then(|| this.count_barriers(meetings, GLOBAL_FENCE, [context.u32(0), context.u32(1)]));
        this
    }

    fn place_cells(&self, meetings: &Meetings<'c>) -> [Value<'c>; 2] {
        let (checker, builder) = (self.checker, self.checker.prologue());
        let [cells, slot_bytes, slot_bits, rounds] = [
            offset_of!(State, cells),
            offset_of!(State, slot_bytes),
            offset_of!(State, slot_bits),
            offset_of!(State, rounds),
        ]
        .map(|field| checker.state_word(field));
        let round = builder.binary(LLVMLShr, self.group, slot_bits);
        let slot = builder.binary(LLVMSub, self.group, builder.binary(LLVMShl, round, slot_bits));
        let as_epoch = |count| builder.with(LLVMShl, count, LocalCell::EPOCH.shift.into());
        let first =
            builder.binary(LLVMOr, as_epoch(round), builder.with(LLVMShl, self.agent, LocalCell::ITEM.shift.into()));
        let own_cells = builder.binary(LLVMAdd, cells, builder.binary(LLVMMul, slot, slot_bytes));
        [own_cells, self.count_barriers(meetings, LOCAL_FENCE, [first, as_epoch(rounds)])]
    }

    /// Returns a variable that goes up a step at each barrier with this fence.
    fn count_barriers(&self, meetings: &Meetings<'c>, fence: i64, [first, step]: [Value<'c>; 2]) -> Value<'c> {
        let (context, counter) = (self.checker.module.context, self.checker.variable(first.ty()));
        self.checker.prologue().store(first, counter);
        for &call in &meetings.of_group {
            let builder = Builder::before(context, call);
            let flags = fences_of(self.checker, call);
            let is_fenced = builder.compare(Compare::LLVMIntNE, builder.with(LLVMAnd, flags, fence), flags.ty().zero());
            let step = builder.select(is_fenced, step, step.ty().zero());
            builder.store(builder.binary(LLVMAdd, builder.load(step.ty(), counter), step), counter);
        }
        counter
    }

    /// Comes after the access has its guard.
    pub fn check_local(&self, access: &Access<'c>, shadow: &Shadow<'c>) {
        let is_wanted = self.contested.contains(&access.instruction) && may_be_local(shadow);
        let Some([cells, own]) = self.local.filter(|_| is_wanted) else { return };
        let (checker, context) = (self.checker, self.checker.module.context);
        let (builder, word) = (Builder::before(context, access.instruction), context.int(64));
        let site = checker.add_site(Check::LocalRace(access.effect), access.instruction);
        let number = checker.sites.borrow().local_races.len() as u64;
        checker.sites.borrow_mut().local_races.push(site);

        let fixed = LocalCell::SITE.with(number) | LocalCell::EFFECT.with(access.effect as u64);
        let value = access.hash_of_value(&builder, LocalCell::VALUE.bits, self.agent);
        let value = builder.with(LLVMShl, value, LocalCell::VALUE.shift.into());
        let cell = builder.binary(LLVMOr, builder.with(LLVMOr, builder.load(word, own), fixed as i64), value);
        let is_elsewhere = builder.compare(Compare::LLVMIntEQ, shadow.local_start, context.u64(NOT_LOCAL));
        let [start, bytes] = [
            builder.binary(LLVMAdd, shadow.local_start, shadow.offset),
            builder.select(is_elsewhere, context.u64(0), access.bytes),
        ]
        .map(|number| builder.resize(number, context.int(32)));
        let rival = routines::LOCAL_ACCESS.call(checker.module, &builder, word, &[cells, start, bytes, cell]);
        checker.report_if(builder.compare(Compare::LLVMIntNE, rival, context.u64(0)), site, shadow.evidence(rival));
    }
}

/// The fence flags of a barrier, or of a collective.
fn fences_of<'c>(checker: &Checker<'_, 'c>, call: Value<'c>) -> Value<'c> {
    built_in(call).filter(|name| name.ends_with("barrier")).map_or(checker.module.context.u32(!0), |_| call.operand(0))
}

fn may_be_local(shadow: &Shadow<'_>) -> bool {
    let (mut pending, mut seen) = (vec![shadow.local_start], FxHashSet::default());
    while let Some(start) = pending.pop() {
        match start.opcode() {
            Some(LLVMPHI) => pending.extend(start.operands().filter(|&operand| seen.insert(operand))),
            Some(LLVMSelect) => pending.extend(start.operands().skip(1).filter(|&operand| seen.insert(operand))),
            _ if start.as_integer() != Some(NOT_LOCAL) => return true,
            _ => {}
        }
    }
    false
}
