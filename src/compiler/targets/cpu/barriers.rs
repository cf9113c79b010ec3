//! Continuation-based synthesis: makes a team's function resumable at each barrier and each pause.
//!
//! A *region* is all that is reachable from the start, or from one barrier, up to the next barriers. The function
//! gains a parameter that picks the region to run, and returns the region to run next. A caller that inlines it
//! with a constant region gets just that region's code. A value that is live across a barrier is kept once if the
//! whole group shares it, computed again if that is cheap, and otherwise kept in the group's *state*: an array per
//! value, indexed by team.
//!
//! That takes time for each pair of regions. So past a budget the function is called instead, with the region in a
//! variable, and keeps every such value in the state.

use super::sharing::{IN_STEP, SHARED};
use super::{BARRIER, PAUSE, memory, no_library};
use crate::compiler::budget::Budget;
use crate::compiler::frame::{self, Extent};
use crate::compiler::llvm::{Block, Builder, Editor, Function, Linkage, Opcode, Place, Type, Value};
use crate::compiler::passes::signature::Input;
use rustc_hash::{FxHashMap as HashMap, FxHashSet as HashSet};
use std::cmp::Reverse;

/// What a team returns when it has finished. Regions count from 1.
pub const FINISHED: u64 = 0;

/// The largest expression that is computed again rather than kept.
const RECOMPUTE_LIMIT: usize = 16;

/// `i32 function(inputs.., ptr state, i64 team, i64 team_count, i32 region, ptr found.., ptr left..)`.
pub struct Step<'c> {
    pub function: Function<'c>,
    pub regions: u64,
    /// Whether each region is to get a call of its own, which is inlined.
    pub is_inlined: bool,
    /// The regions from this one on follow a pause.
    pub first_pause: u64,
    /// Whether all teams of a group are certain to go through the same regions.
    pub is_in_step: bool,
    /// The types of the values that they then share. A region reads them from `found` and writes them to `left`.
    pub shared: Vec<Type<'c>>,
    /// Per team. If there are several regions, the last four bytes are an array for the caller's use.
    pub state_bytes: u64,
    /// Each region with one that it can lead to.
    links: HashSet<(u64, u64)>,
}

impl Step<'_> {
    pub fn follows(&self, region: u64, next: u64) -> bool {
        self.links.contains(&(region, next))
    }
}

pub fn split<'c>(module: &Editor<'c>, team: Function<'c>, inputs: &[Input], budget: Budget) -> Step<'c> {
    let (context, is_in_step) = (module.context, team.text_attribute(IN_STEP).is_some());
    let [barriers, pauses] =
        [BARRIER, PAUSE].map(|name| team.instructions().filter(|call| call.calls(name)).collect::<Vec<_>>());
    let (first_pause, stops) = (barriers.len() as u64 + 2, [barriers, pauses].concat());
    let (in_state, on_stack) = memory::place_private_variables(module, team, !stops.is_empty());
    let is_stop: HashSet<_> = stops.iter().copied().collect();
    // In this order no instruction moves twice.
    team.instructions()
        .filter(|call| is_stop.contains(call))
        .for_each(|call| _ = call.block().split_after(call, context));
    let resumes: Vec<_> = stops.iter().flat_map(|call| call.block().successors()).collect();
    if stops.len() > budget.stops {
        let (function, bytes) = called_step(module, team, &stops, &resumes, [&in_state, &on_stack]);
        return Step {
            function,
            regions: stops.len() as u64 + 1,
            is_inlined: false,
            first_pause,
            is_in_step: false,
            shared: Vec::new(),
            state_bytes: bytes + 4,
            links: HashSet::default(),
        };
    }

    let mut crossing = crossing_values(team, &resumes);
    crossing.retain(|(value, _)| !value.is(Opcode::LLVMAlloca));
    let is_shared = |value: Value<'c>| value.has_metadata(SHARED);
    let is_fixed = |value| is_recomputable(value, |_| false);
    let shared_at: HashMap<_, _> = crossing
        .iter()
        .filter(|&&(value, _)| is_shared(value) && !is_fixed(value))
        .map(|(value, at)| (*value, at))
        .collect();
    let shared: Vec<_> =
        crossing.iter().map(|&(value, _)| value).filter(|value| shared_at.contains_key(value)).collect();
    let is_kept = |(value, at): &&(Value<'c>, HashSet<usize>)| {
        // A shared value is at hand only where it is live itself.
        let is_at_hand = |part| shared_at.get(&part).is_some_and(|there| at.is_subset(there));
        !is_recomputable(*value, is_at_hand)
    };
    let kept: Vec<_> = crossing.iter().filter(is_kept).map(|&(value, _)| value).collect();

    let function = step_function(module, team, shared.len());
    function.add_attribute(Place::Function, context.attribute("alwaysinline", 0));
    let parameters = function.parameters();
    let [base, number, count, region, ref cells @ ..] = parameters[inputs.len()..] else { unreachable!() };
    let (found, left) = cells.split_at(shared.len());
    let entry = function.add_block();
    let start = function.absorb(team, &parameters);
    let builder = Builder::at_end(context, entry);
    in_state.iter().chain(&on_stack).for_each(|&alloca| builder.take(alloca));
    builder.jump(start);
    let state = State { module, entry, base, team: number, count };
    let (addresses, bytes) = state.lay_out(&in_state, kept);
    let sources: HashMap<_, _> = shared.iter().copied().zip(found.iter().copied()).chain(addresses.clone()).collect();
    let targets: HashMap<_, _> = shared.iter().copied().zip(left.iter().copied()).chain(addresses.clone()).collect();

    let landings: Vec<_> = resumes.iter().map(|_| function.add_block()).collect();
    let cells: Vec<_> = crossing.iter().map(|(value, _)| state.at_entry().alloca(value.ty())).collect();
    let users: Vec<HashSet<_>> = crossing.iter().map(|(value, _)| value.users().collect()).collect();
    for (index, (&landing, &resume)) in landings.iter().zip(&resumes).enumerate() {
        let builder = Builder::at_end(context, landing);
        let live = || {
            crossing
                .iter()
                .zip(&cells)
                .filter(|((_, at), _)| at.contains(&index))
                .map(|((value, _), &cell)| (*value, cell))
        };
        let restore = |(value, _): (Value<'c>, _)| Some((value, builder.load(value.ty(), *sources.get(&value)?)));
        let mut known: HashMap<_, _> = live().filter_map(restore).collect();
        live().for_each(|(value, cell)| _ = builder.store(recompute(&builder, value, &mut known), cell));
        builder.jump(resume);
    }
    for (((value, _), cell), users) in crossing.iter().zip(cells).zip(users) {
        route_through(module, *value, users, cell, targets.get(value).copied());
    }
    for alloca in in_state {
        alloca
            .users()
            .filter(|user| user.intrinsic().is_some_and(|name| name.starts_with("lifetime")))
            .for_each(Value::erase);
        alloca.replace(addresses[&alloca]);
    }

    return_at_stops(module, function, &stops);
    entry.terminator().erase();
    Builder::at_end(context, entry).switch(region, start, (2..).zip(landings.iter().copied()));
    let links = (1..)
        .zip([start].into_iter().chain(landings))
        .flat_map(|(region, first)| results_from(first).map(move |next| (region, next)));
    Step {
        function,
        regions: stops.len() as u64 + 1,
        is_inlined: true,
        first_pause,
        is_in_step,
        shared: shared.iter().map(|value| value.ty()).collect(),
        state_bytes: if stops.is_empty() { bytes } else { bytes + 4 },
        links: links.collect(),
    }
}

/// Returns the function, and the bytes of a team's state, which lie together.
fn called_step<'c>(
    module: &Editor<'c>,
    team: Function<'c>,
    stops: &[Value<'c>],
    resumes: &[Block<'c>],
    [in_state, on_stack]: [&[Value<'c>]; 2],
) -> (Function<'c>, u64) {
    let (context, function) = (module.context, step_function(module, team, 0));
    for attribute in [context.attribute("noinline", 0), context.attribute("nounwind", 0), no_library(context)] {
        function.add_attribute(Place::Function, attribute);
    }
    let parameters = function.parameters();
    let [.., base, number, _, region] = parameters[..] else { unreachable!() };
    let builder = Builder::at_end(context, function.add_block());
    let start = function.absorb(team, &parameters);
    in_state.iter().chain(on_stack).for_each(|&alloca| builder.take(alloca));
    return_at_stops(module, function, stops);
    // The size is set once it is known.
    let before = builder.multiply(number, context.u64(0));
    let own = builder.offset(base, before);
    builder.switch(region, start, (2..).zip(resumes.iter().copied()));
    let builder = Builder::before(context, builder.block().terminator());

    // A value is live across a barrier if it no longer dominates its use.
    let dominates = function.dominance();
    let if_live = |value: Value<'c>, at: Value<'c>| {
        (!is_always_available(value) && !dominates(value.block(), at.block())).then_some(at)
    };
    let mut extent = Extent::EMPTY;
    for slot in frame::demote_far_values(module, function, if_live) {
        slot.place(module, extent.add(module, slot.ty, 1), |_| own);
    }
    for &alloca in in_state {
        let offset = extent.add(module, alloca.allocated_type(), alloca.alignment());
        if alloca.described_name().is_some() {
            builder.describe_move(alloca, builder.offset(own, context.u64(offset)));
        }
        frame::place_variable(module, alloca, offset, |_| own);
    }
    before.set_operand(1, context.u64(extent.bytes()));
    (function, extent.bytes())
}

/// Has the function return the next region at each stop, and at its end.
fn return_at_stops<'c>(module: &Editor<'c>, function: Function<'c>, stops: &[Value<'c>]) {
    let context = module.context;
    let returns = function.instructions().filter(|last| last.is(Opcode::LLVMRet)).map(|last| (FINISHED, last));
    let ends: Vec<_> = returns.chain((2..).zip(stops.iter().map(|call| call.block().terminator()))).collect();
    for (next, last) in ends {
        Builder::before(context, last).ret(Some(context.u32(next as u32)));
        last.erase();
    }
    stops.iter().copied().for_each(Value::erase);
}

fn step_function<'c>(module: &Editor<'c>, team: Function<'c>, shared: usize) -> Function<'c> {
    let context = module.context;
    let mut types: Vec<_> = team.parameters().into_iter().map(Value::ty).collect();
    let unaliased: Vec<_> =
        (0..types.len()).map(Place::Parameter).filter(|&place| team.has_attribute(place, "noalias")).collect();
    types.extend([context.pointer(0), context.int(64), context.int(64), context.int(32)]);
    types.extend(vec![context.pointer(0); 2 * shared]);
    let function = module.add_function("", context.int(32), &types);
    function.set_linkage(Linkage::LLVMInternalLinkage);
    unaliased.into_iter().for_each(|place| function.add_attribute(place, context.attribute("noalias", 0)));
    function
}

/// The constants that a function may return, going on from `first`.
fn results_from(first: Block<'_>) -> impl Iterator<Item = u64> {
    let (mut pending, mut seen) = (vec![first], HashSet::from_iter([first]));
    while let Some(block) = pending.pop() {
        pending.extend(block.successors().filter(|&next| seen.insert(next)));
    }
    seen.into_iter()
        .map(Block::terminator)
        .filter(|last| last.is(Opcode::LLVMRet))
        .filter_map(|last| last.operand(0).as_integer())
}

/// Each instruction that is live at some of `resumes`, with the indices of those.
fn crossing_values<'c>(function: Function<'c>, resumes: &[Block<'c>]) -> Vec<(Value<'c>, HashSet<usize>)> {
    if resumes.is_empty() {
        return Vec::new();
    }
    let resume_index: HashMap<_, _> = resumes.iter().copied().zip(0..).collect();
    let mut predecessors = HashMap::<_, Vec<_>>::default();
    for block in function.blocks() {
        block.successors().for_each(|successor| predecessors.entry(successor).or_default().push(block));
    }
    let live_at = |value: Value<'c>| {
        let mut pending: Vec<_> = value.users().flat_map(|user| blocks_of_use(user, value)).collect();
        let mut live_in = HashSet::default();
        while let Some(block) = pending.pop() {
            if block != value.block() && live_in.insert(block) {
                pending.extend(predecessors.get(&block).into_iter().flatten());
            }
        }
        live_in.iter().filter_map(|block| resume_index.get(block).copied()).collect::<HashSet<_>>()
    };
    function.instructions().map(|value| (value, live_at(value))).filter(|(_, at)| !at.is_empty()).collect()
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

/// Parameters, constants and the addresses of variables are there in every region.
fn is_always_available(value: Value<'_>) -> bool {
    value.opcode().is_none_or(|opcode| opcode == Opcode::LLVMAlloca)
}

fn is_recomputable<'c>(value: Value<'c>, is_at_hand: impl Fn(Value<'c>) -> bool) -> bool {
    use Opcode::*;
    let (mut pending, mut seen) = (vec![value], HashSet::default());
    while let Some(value) = pending.pop() {
        if is_always_available(value) || is_at_hand(value) || !seen.insert(value) {
            continue;
        }
        let is_cheap = [LLVMAdd, LLVMSub, LLVMMul, LLVMShl, LLVMLShr, LLVMAShr, LLVMAnd, LLVMOr, LLVMXor, LLVMICmp]
            .into_iter()
            .chain([LLVMSelect, LLVMTrunc, LLVMZExt, LLVMSExt, LLVMGetElementPtr, LLVMAddrSpaceCast, LLVMFreeze])
            .chain([LLVMInsertElement, LLVMShuffleVector, LLVMBitCast])
            .any(|opcode| value.is(opcode));
        if !is_cheap || seen.len() > RECOMPUTE_LIMIT {
            return false;
        }
        pending.extend(value.operands());
    }
    true
}

fn recompute<'c>(builder: &Builder<'c>, value: Value<'c>, known: &mut HashMap<Value<'c>, Value<'c>>) -> Value<'c> {
    if is_always_available(value) {
        return value;
    }
    if let Some(&copy) = known.get(&value) {
        return copy;
    }
    let operands: Vec<_> = value.operands().map(|operand| recompute(builder, operand, known)).collect();
    let copy = builder.copy(value);
    operands.into_iter().enumerate().for_each(|(index, operand)| copy.set_operand(index, operand));
    known.insert(value, copy);
    copy
}

/// Makes `users` read `value` from `cell`, which each landing fills too. LLVM then rebuilds the SSA form.
fn route_through<'c>(
    module: &Editor<'c>,
    value: Value<'c>,
    users: HashSet<Value<'c>>,
    cell: Value<'c>,
    kept: Option<Value<'c>>,
) {
    let builder = Builder::after(module.context, value);
    [cell].into_iter().chain(kept).for_each(|address| _ = builder.store(value, address));
    // A phi must get the same value along every edge from one block.
    let mut at_ends = HashMap::default();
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
    module: &'a Editor<'c>,
    entry: Block<'c>,
    base: Value<'c>,
    team: Value<'c>,
    count: Value<'c>,
}

impl<'c> State<'_, 'c> {
    fn at_entry(&self) -> Builder<'c> {
        Builder::before(self.module.context, self.entry.terminator())
    }

    /// This team's address for each private variable and kept value, and the bytes that one team takes.
    fn lay_out(&self, allocas: &[Value<'c>], values: Vec<Value<'c>>) -> (HashMap<Value<'c>, Value<'c>>, u64) {
        let (module, builder) = (self.module, self.at_entry());
        let slot = |owner, of: Type<'c>, least: u32| {
            let alignment = u64::from(module.alignment_of(of).max(least));
            (owner, module.size_of(of).next_multiple_of(alignment), alignment)
        };
        let variables = allocas.iter().map(|&alloca| slot(alloca, alloca.allocated_type(), alloca.alignment()));
        let mut slots: Vec<_> = variables.chain(values.into_iter().map(|value| slot(value, value.ty(), 1))).collect();
        // In this order every array starts aligned, whatever the number of teams.
        slots.sort_by_key(|&(_, _, alignment)| Reverse(alignment));

        let (mut addresses, mut bytes) = (HashMap::default(), 0);
        for (owner, size, _) in slots {
            let array = builder.offset(self.base, builder.multiply(self.count, module.context.u64(bytes)));
            addresses.insert(owner, builder.offset(array, builder.multiply(self.team, module.context.u64(size))));
            bytes += size;
        }
        (addresses, bytes.next_multiple_of(4))
    }
}
