//! Finds the barriers and collectives that only some work-items reach.
//!
//! Hardware cannot be trusted to bring work-items together that wait at different barriers. So if they may do so, all
//! go from each barrier, and from the kernel's end, to one *hub*. There they vote on where they have come from, and
//! go back. Unless they agree, the barrier is reported and skipped.

use super::checker::Checker;
use crate::compiler::builtins::{is_built_in, source_name};
use crate::compiler::flow::{Flow, Graph, Shape, Team};
use crate::compiler::frame;
use crate::compiler::llvm::Opcode::*;
use crate::compiler::llvm::{Builder, Compare, Value};
use crate::compiler::sites::Check;
use crate::compiler::target::space;

/// The built-in that an instruction calls.
pub fn built_in(call: Value<'_>) -> Option<String> {
    let callee = call.callee().filter(|&callee| is_built_in(callee))?;
    Some(source_name(&callee.name()).to_owned())
}

fn needs_group(name: &str) -> bool {
    name.starts_with("work_group_") || ["barrier", "wait_group_events"].contains(&name)
}

fn needs_sub_group(name: &str) -> bool {
    let is_uniform = |rest: &str| {
        ["barrier", "all", "any", "broadcast"].contains(&rest)
            || ["reduce_", "scan_"].iter().any(|s| rest.starts_with(s))
    };
    name.strip_prefix("sub_group_").is_some_and(is_uniform)
}

/// The calls that work-items have to make together.
pub struct Meetings<'c> {
    pub of_group: Vec<Value<'c>>,
    of_sub_group: Vec<Value<'c>>,
}

impl<'c> Meetings<'c> {
    /// Needs the kernel in normal form. Notes which calls are certain to be reached by all or none.
    pub fn of(checker: &Checker<'_, 'c>) -> Self {
        let calls = |is_wanted: fn(&str) -> bool| -> Vec<_> {
            checker
                .function
                .instructions()
                .filter(|&call| built_in(call).is_some_and(|name| is_wanted(&name)))
                .collect()
        };
        checker.sites.borrow_mut().has_sub_group_barriers = !calls(|name| name == "sub_group_barrier").is_empty();
        let meetings = Self { of_group: calls(needs_group), of_sub_group: calls(needs_sub_group) };
        let all = || meetings.of_group.iter().chain(&meetings.of_sub_group);
        if checker.checks.barriers && all().next().is_some() {
            let graph = Graph::of(checker.function);
            let flow = graph.as_ref().map(|graph| (graph, Flow::of(checker.module, graph, PAIR, shape_in_group)));
            let together: rustc_hash::FxHashSet<_> = flow
                .iter()
                .flat_map(|(graph, flow)| graph.blocks().filter(|&(node, _)| flow.visits[node].mask_of == 0))
                .map(|(_, block)| block)
                .collect();
            all().filter(|call| !together.contains(&call.block())).for_each(|call| call.mark(MAY_DIVERGE));
        }
        meetings
    }

    pub fn check(self, checker: &Checker<'_, 'c>) {
        let context = checker.module.context;
        for call in self.of_sub_group.into_iter().filter(|call| call.has_metadata(MAY_DIVERGE)) {
            let builder = Builder::before(context, call);
            let is_whole = checker.call(&builder, "__check_sub_group_is_whole", context.int(32), &[]);
            let is_whole = builder.compare(Compare::LLVMIntNE, is_whole, context.u32(0));
            checker.guard(call, is_whole, checker.add_site(Check::SubGroup, call), checker.no_evidence());
        }
        if self.of_group.iter().any(|call| call.has_metadata(MAY_DIVERGE)) {
            route_through_hub(checker, &self.of_group);
        }
    }
}

const MAY_DIVERGE: &str = "ferricl.may_diverge";

/// Any two work-items of a group.
const PAIR: Team = Team { lanes: 1, rows: 2 };

fn shape_in_group<'c>(value: Value<'c>, flow: &Flow<'c>) -> Option<Shape> {
    if value.is(LLVMAlloca) || value.is_parameter() && value.ty().address_space() == Some(space::GENERIC) {
        return Some(Shape::VARYING);
    }
    let name = built_in(value).filter(|_| value.intrinsic().is_none())?;
    let is_same = match &*name {
        "get_group_id" | "get_num_sub_groups" | "get_max_sub_group_size" => true,
        _ if name.starts_with("work_group_") && !name.contains("scan") => return Some(Shape::UNIFORM),
        _ => !["_id", "sub_group", "scan", "atomic", "clock", "printf"].iter().any(|part| name.contains(part)),
    };
    let is_same = is_same && value.arguments().all(|argument| flow.shape(argument).is_uniform());
    Some(if is_same { Shape::UNIFORM } else { Shape::VARYING })
}

/// Where a work-item comes to the hub from. The calls have the numbers after these.
const START: u32 = 0;
const END: u32 = 1;

/// Makes the kernel one loop, whose header sends each work-item on its way and whose latch is the hub. In any other
/// shape, a back end that runs work-items together might take some of them to the hub without the rest.
fn route_through_hub<'c>(checker: &Checker<'_, 'c>, calls: &[Value<'c>]) {
    let (module, context, function) = (checker.module, checker.module.context, checker.function);
    let returns: Vec<_> = function.instructions().filter(|last| last.is(LLVMRet)).collect();
    let (origin, agreed) = (checker.variable(context.int(32)), checker.variable(context.int(1)));
    let [header, hub, end] = [(); 3].map(|()| function.add_block());
    let leave_for_hub = |(number, &call): (u32, &Value<'c>)| {
        let builder = Builder::before(context, call);
        let (last, landing) = (builder.store(context.u32(number), origin), builder.load(context.int(1), agreed));
        call.block().cut_after(last, context);
        Builder::at_end(context, last.block()).jump(hub);
        checker.guard(call, landing, checker.add_site(Check::Group, call), checker.no_evidence());
        landing
    };
    let landings: Vec<_> = (END + 1..).zip(calls).map(leave_for_hub).collect();
    for last in returns {
        let builder = Builder::before(context, last);
        builder.store(context.u32(END), origin);
        builder.jump(hub);
        last.erase();
    }

    // If the optimiser knew the first origin, it would lead the way into the loop past the header.
    let builder = checker.prologue();
    let zero = builder.resize(checker.target.family.opaque_zero(&builder), context.int(32));
    builder.store(builder.with(LLVMAdd, zero, START.into()), origin);
    builder.store(context.int(1).zero(), agreed);
    let (start, builder) = (checker.start_at(header), Builder::at_end(context, header));
    let ways = (u64::from(END) + 1..).zip(landings.iter().map(|landing| landing.block()));
    builder.switch(builder.load(context.int(32), origin), hub, ways.chain([(START.into(), start)]));

    let votes = module.define_variable("ferricl_votes", context.int(32).array(2).poison(), space::LOCAL);
    votes.set_alignment(4);
    votes.set_externally_initialised();
    builder.go_to(hub);
    let from = builder.load(context.int(32), origin);
    let agrees = checker.call(&builder, "__check_group_agrees", context.int(32), &[votes, from]);
    let agrees = builder.compare(Compare::LLVMIntNE, agrees, context.u32(0));
    builder.store(agrees, agreed);
    builder.branch(
        builder.binary(LLVMAnd, agrees, builder.compare(Compare::LLVMIntEQ, from, context.u32(END))),
        end,
        header,
    );
    Builder::at_end(context, end).ret(None);

    let dominates = function.dominance();
    let if_cut_off = |value: Value<'c>, at: Value<'c>| {
        (!value.is_parameter() && !dominates(value.block(), at.block())).then_some(at)
    };
    for slot in frame::demote_far_values(module, function, if_cut_off) {
        let variable = checker.variable(slot.ty);
        checker.prologue().store(slot.ty.zero(), variable);
        slot.place(module, 0, |_| variable);
    }
}
