//! Continuation-based synthesis: makes a work-item's function resumable at each barrier.
//!
//! A *region* is all that is reachable from the start, or from one barrier, up to the next barriers. The function
//! gains a parameter that picks the region to run, and returns the region to run next. A caller that inlines it
//! with a constant region gets just that region's code. A value that is live across a barrier is computed again if
//! it depends on parameters alone, and otherwise kept in the group's *state*: an array per value, indexed by item.

use super::{BARRIER, memory};
use crate::compiler::llvm::{Block, Builder, Function, Linkage, Module, Opcode, Place, Type, Value};
use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

/// What a work-item returns when it has finished. Regions count from 1.
pub const FINISHED: u64 = 0;

/// The largest expression that is computed again rather than kept.
const RECOMPUTE_LIMIT: usize = 24;

/// `i32 function(inputs.., ptr state, i64 item, i64 item_count, i32 region)`.
pub struct Step<'c> {
    pub function: Function<'c>,
    pub regions: u64,
    /// Per work-item. If there are barriers, the last four bytes are an array for the caller's use.
    pub state_bytes: u64,
}

pub fn split<'c>(module: &Module<'c>, item: Function<'c>) -> Step<'c> {
    let context = module.context;
    let mut types: Vec<_> = item.parameters().into_iter().map(Value::ty).collect();
    let inputs = types.len();
    types.extend([context.pointer(0), context.int(64), context.int(64), context.int(32)]);
    let function = module.add_function("", context.int(32), &types);
    function.set_linkage(Linkage::LLVMInternalLinkage);
    function.add_attribute(Place::Function, context.attribute("alwaysinline", 0));
    let parameters = function.parameters();

    let barriers = item.instructions().filter(|call| call.callee().is_some_and(|callee| callee.name() == BARRIER));
    let barriers: Vec<_> = barriers.collect();
    if barriers.is_empty() {
        for index in (0..inputs).filter(|&index| item.has_attribute(Place::Parameter(index), "noalias")) {
            function.add_attribute(Place::Parameter(index), context.attribute("noalias", 0));
        }
    }
    let allocas = item.blocks().take(1).flat_map(Block::instructions).filter(|i| i.is(Opcode::LLVMAlloca));
    let (in_state, on_stack): (Vec<_>, Vec<_>) =
        allocas.partition(|&alloca| !barriers.is_empty() || memory::is_too_large_for_stack(module, alloca));
    // Splitting keeps a block as the tail. Going backwards, no tail is split again.
    let mut resumes: Vec<_> = barriers.iter().rev().map(|&call| call.block().split_after(call, context)).collect();
    resumes.reverse();

    let entry = function.add_block();
    let start = function.absorb(item, &parameters);
    let builder = Builder::at_end(context, entry);
    in_state.iter().chain(&on_stack).for_each(|&alloca| builder.take(alloca));
    builder.jump(start);

    let crossing = crossing_values(function, entry, &resumes);
    let kept = crossing.iter().map(|&(value, _)| value).filter(|&value| !is_recomputable(value, entry));
    let state =
        State { module, entry, base: parameters[inputs], item: parameters[inputs + 1], count: parameters[inputs + 2] };
    let (addresses, bytes) = state.lay_out(&in_state, kept.collect());
    let state_bytes = if barriers.is_empty() { bytes } else { bytes + 4 };

    let landings: Vec<_> = resumes.iter().map(|_| function.add_block()).collect();
    let cells: Vec<_> = crossing.iter().map(|(value, _)| state.at_entry().alloca(value.ty())).collect();
    let users: Vec<HashSet<_>> = crossing.iter().map(|(value, _)| value.users().collect()).collect();
    for (index, (&landing, &resume)) in landings.iter().zip(&resumes).enumerate() {
        let (builder, mut known) = (Builder::at_end(context, landing), HashMap::new());
        for ((value, _), &cell) in crossing.iter().zip(&cells).filter(|((_, at), _)| at.contains(&index)) {
            let restored = match addresses.get(value) {
                Some(&address) => builder.load(value.ty(), address),
                None => recompute(&builder, *value, entry, &mut known),
            };
            builder.store(restored, cell);
        }
        builder.jump(resume);
    }
    for (((value, _), cell), users) in crossing.iter().zip(cells).zip(users) {
        route_through(module, *value, users, cell, addresses.get(value).copied());
    }
    for alloca in in_state {
        let is_marker = |user: &Value<'_>| user.callee().is_some_and(|f| f.name().starts_with("llvm.lifetime."));
        alloca.users().filter(is_marker).for_each(Value::erase);
        alloca.replace(addresses[&alloca]);
    }

    let leave = |last: Value<'c>, next: u64| {
        Builder::before(context, last).ret(Some(context.u32(next as u32)));
        last.erase();
    };
    function
        .blocks()
        .map(Block::terminator)
        .filter(|last| last.is(Opcode::LLVMRet))
        .for_each(|last| leave(last, FINISHED));
    for (region, call) in (2..).zip(barriers) {
        leave(call.block().terminator(), region);
        call.erase();
    }
    entry.terminator().erase();
    Builder::at_end(context, entry).switch(parameters[inputs + 3], start, (2..).zip(landings));
    Step { function, regions: resumes.len() as u64 + 1, state_bytes }
}

/// Each instruction that is live at some of `resumes`, with the indices of those.
fn crossing_values<'c>(
    function: Function<'c>,
    entry: Block<'c>,
    resumes: &[Block<'c>],
) -> Vec<(Value<'c>, HashSet<usize>)> {
    if resumes.is_empty() {
        return Vec::new();
    }
    let resume_index: HashMap<_, _> = resumes.iter().copied().zip(0..).collect();
    let mut predecessors = HashMap::<_, Vec<_>>::new();
    for block in function.blocks() {
        block.successors().for_each(|successor| predecessors.entry(successor).or_default().push(block));
    }
    let live_at = |value: Value<'c>| {
        let mut pending: Vec<_> = value.users().flat_map(|user| blocks_of_use(user, value)).collect();
        let mut live_in = HashSet::new();
        while let Some(block) = pending.pop() {
            if block != value.block() && live_in.insert(block) {
                pending.extend(predecessors.get(&block).into_iter().flatten());
            }
        }
        live_in.iter().filter_map(|block| resume_index.get(block).copied()).collect::<HashSet<_>>()
    };
    let values = function.blocks().filter(|&block| block != entry).flat_map(Block::instructions);
    values.map(|value| (value, live_at(value))).filter(|(_, at)| !at.is_empty()).collect()
}

/// A phi uses its operand at the end of the block that it comes from.
fn blocks_of_use<'c>(user: Value<'c>, value: Value<'c>) -> Vec<Block<'c>> {
    if !user.is(Opcode::LLVMPHI) {
        return vec![user.block()];
    }
    user.operands()
        .enumerate()
        .filter(|&(_, operand)| operand == value)
        .map(|(at, _)| user.incoming_block(at))
        .collect()
}

/// Parameters, constants and what the entry block computes are there in every region.
fn is_always_available<'c>(value: Value<'c>, entry: Block<'c>) -> bool {
    value.opcode().is_none() || value.block() == entry
}

fn is_recomputable<'c>(value: Value<'c>, entry: Block<'c>) -> bool {
    use Opcode::*;
    let (mut pending, mut seen) = (vec![value], HashSet::new());
    while let Some(value) = pending.pop() {
        if is_always_available(value, entry) || !seen.insert(value) {
            continue;
        }
        let is_cheap = [LLVMAdd, LLVMSub, LLVMMul, LLVMShl, LLVMLShr, LLVMAShr, LLVMAnd, LLVMOr, LLVMXor, LLVMICmp]
            .into_iter()
            .chain([LLVMSelect, LLVMTrunc, LLVMZExt, LLVMSExt, LLVMGetElementPtr, LLVMAddrSpaceCast, LLVMFreeze])
            .any(|opcode| value.is(opcode));
        if !is_cheap || seen.len() > RECOMPUTE_LIMIT {
            return false;
        }
        pending.extend(value.operands());
    }
    true
}

fn recompute<'c>(
    builder: &Builder<'c>,
    value: Value<'c>,
    entry: Block<'c>,
    known: &mut HashMap<Value<'c>, Value<'c>>,
) -> Value<'c> {
    if is_always_available(value, entry) {
        return value;
    }
    if let Some(&copy) = known.get(&value) {
        return copy;
    }
    let operands: Vec<_> = value.operands().map(|operand| recompute(builder, operand, entry, known)).collect();
    let copy = builder.copy(value);
    operands.into_iter().enumerate().for_each(|(index, operand)| copy.set_operand(index, operand));
    known.insert(value, copy);
    copy
}

/// Makes `users` read `value` from `cell`, which each landing fills too. LLVM then rebuilds the SSA form.
fn route_through<'c>(
    module: &Module<'c>,
    value: Value<'c>,
    users: HashSet<Value<'c>>,
    cell: Value<'c>,
    kept: Option<Value<'c>>,
) {
    let builder = Builder::after(module.context, value);
    [cell].into_iter().chain(kept).for_each(|address| _ = builder.store(value, address));
    // A phi must get the same value along every edge from one block.
    let mut at_ends = HashMap::new();
    let load_before = |instruction| Builder::before(module.context, instruction).load(value.ty(), cell);
    for user in value.users().filter(|user| users.contains(user)) {
        for (index, _) in user.operands().enumerate().filter(|&(_, operand)| operand == value) {
            let loaded = match user.is(Opcode::LLVMPHI).then(|| user.incoming_block(index)) {
                Some(from) => *at_ends.entry(from).or_insert_with(|| load_before(from.terminator())),
                None => load_before(user),
            };
            user.set_operand(index, loaded);
        }
    }
}

struct State<'a, 'c> {
    module: &'a Module<'c>,
    entry: Block<'c>,
    base: Value<'c>,
    item: Value<'c>,
    count: Value<'c>,
}

impl<'c> State<'_, 'c> {
    fn at_entry(&self) -> Builder<'c> {
        Builder::before(self.module.context, self.entry.terminator())
    }

    /// This item's address for each private variable and kept value, and the bytes that one item takes.
    fn lay_out(&self, allocas: &[Value<'c>], values: Vec<Value<'c>>) -> (HashMap<Value<'c>, Value<'c>>, u64) {
        let (module, builder) = (self.module, self.at_entry());
        let slot = |owner, of: Type<'c>, least: u32| {
            let alignment = u64::from(module.alignment_of(of).max(least));
            (owner, module.size_of(of).next_multiple_of(alignment), alignment)
        };
        let variables = allocas.iter().map(|&alloca| slot(alloca, alloca.allocated_type(), alloca.alignment()));
        let mut slots: Vec<_> = variables.chain(values.into_iter().map(|value| slot(value, value.ty(), 1))).collect();
        // In this order every array starts aligned, whatever the number of items.
        slots.sort_by_key(|&(_, _, alignment)| Reverse(alignment));

        let (mut addresses, mut bytes) = (HashMap::new(), 0);
        for (owner, size, _) in slots {
            let array = builder.offset(self.base, builder.multiply(self.count, module.context.u64(bytes)));
            addresses.insert(owner, builder.offset(array, builder.multiply(self.item, module.context.u64(size))));
            bytes += size;
        }
        (addresses, bytes.next_multiple_of(4))
    }
}
