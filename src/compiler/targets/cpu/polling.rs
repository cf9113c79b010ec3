//! Lets a work-item wait for another of its group, given that one thread runs them all: each loop that polls gets a
//! pause.

use super::assume::{Order, Walk};
use super::lock_free::Body;
use super::{BARRIER, PAUSE};
use crate::compiler::builtins::is_built_in;
use crate::compiler::facts::{is_poll, may_wait_for_groups};
use crate::compiler::flow::{Flow, Graph, Shape, Team};
use crate::compiler::llvm::{Builder, Editor, Function, Opcode, Place, Value};
use crate::compiler::pipeline::Job;
use rustc_hash::FxHashSet;

/// Only a kernel can pause, so these have to be inlined. A built-in that stays a call, such as `printf`, never waits.
pub fn functions_that_poll<'c>(module: &Editor<'c>) -> Vec<Function<'c>> {
    let stays_call =
        |function: Function<'_>| is_built_in(function) && function.has_attribute(Place::Function, "noinline");
    module.functions().filter(|&function| !stays_call(function) && function.instructions().any(is_poll)).collect()
}

/// The last instruction of each loop that may be waiting for another work-item: one whose end depends on what it reads
/// atomically, through a volatile pointer, or after a fence.
pub fn polling_loops<'c>(module: &Editor<'c>, graph: &Graph<'c>) -> Vec<Value<'c>> {
    let polls_in = |body: Body<'_, 'c>| -> Vec<_> {
        // A barrier has fences too, but lets the rest of the group run by itself.
        let is_fenced = body.instructions().any(|each| each.is(Opcode::LLVMFence))
            && !body.instructions().any(|each| each.calls(BARRIER));
        let polls = body.instructions().filter(|&each| is_poll(each) || is_fenced && each.is(Opcode::LLVMLoad));
        polls.filter(|&poll| !body.runs_out(poll)).collect()
    };
    let (mut loops, mut polls) = (Vec::new(), FxHashSet::default());
    for body in graph.loops.iter().map(|found| Body(graph, found)) {
        let own = polls_in(body);
        loops.extend((!own.is_empty() && !body.is_retry()).then_some(body));
        polls.extend(own);
    }
    if !loops.is_empty() {
        // These are the loops that would diverge if work-items differed in nothing but what those polls find.
        let given = |value: Value<'c>, flow: &Flow<'c>| match value.is(Opcode::LLVMCall) && !value.is_pure() {
            _ if polls.contains(&value) => Some(Shape::VARYING),
            _ if is_poll(value) || only_skips_effects(value) => Some(Shape::UNIFORM),
            true if value.arguments().all(|argument| flow.shape(argument).is_uniform()) => Some(Shape::UNIFORM),
            _ => None,
        };
        let flow = Flow::of(module, graph, Team { lanes: 1, rows: 2 }, given);
        loops.retain(|body| flow.visits[body.1.header].starts_divergent_loop);
    }
    loops.into_iter().filter_map(|body| Some(body.blocks().next_back()?.terminator())).collect()
}

/// Whether this is the condition of an `if` whose body, a single block, changes no value that is used after it.
fn only_skips_effects(condition: Value<'_>) -> bool {
    let is_such_branch = |branch: Value<'_>| {
        let [one, other] = branch.block().successors().collect::<Vec<_>>()[..] else { return false };
        let skipped = [(one, other), (other, one)].into_iter().find(|&(body, after)| body.successors().eq([after]));
        skipped.is_some_and(|(body, after)| {
            let mut phis = after.instructions().take_while(|phi| phi.is(Opcode::LLVMPHI));
            phis.all(|phi| phi.incoming_from(body) == phi.incoming_from(branch.block()))
        })
    };
    let mut users = condition.users().map(|user| user.is(Opcode::LLVMBr) && is_such_branch(user));
    users.next() == Some(true) && users.next().is_none()
}

/// Asks again whether the kernel may wait for another group, now that its retries can be told from waits. If not,
/// its groups need not be handed out one by one. Needs normal form.
pub fn rule_out_group_waits<'c>(module: &Editor<'c>, job: &mut Job) -> Result<(), String> {
    let function = job.function(module)?;
    let Ok(graph) = Graph::of(function) else { return Ok(()) };
    // A loop around the retries could wait for what they have seen.
    let tells_nothing = |body: &Body<'_, 'c>| {
        graph.nodes[body.1.header].depth == 1 || body.instructions().flat_map(Value::users).all(|user| body.has(user))
    };
    let retries = graph.loops.iter().map(|found| Body(&graph, found)).filter(|body| body.is_retry());
    let excused: FxHashSet<_> = retries.filter(tells_nothing).flat_map(Body::instructions).collect();
    job.fit.never_waits = !may_wait_for_groups(function, |poll| excused.contains(&poll));
    Ok(())
}

/// Lets the rest of the group run before each further round of those loops. Needs the kernel in normal form.
pub fn pause_in_loops(module: &Editor<'_>, job: &mut Job) -> Result<(), String> {
    if let Ok(graph) = Graph::of(job.function(module)?)
        && Walk::of(job).order != Order::Range
    {
        for last in polling_loops(module, &graph) {
            Builder::before(module.context, last).call(module.declare(PAUSE, module.context.void(), &[]), &[]);
        }
    }
    Ok(())
}
