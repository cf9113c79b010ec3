//! Lets each of the device's groups run several of the range's, which are neighbours in x.
//!
//! A thread then does the work of the same work-item in each of them, instruction by instruction. It has several
//! loads in flight where it had one, and whatever does not depend on the group is done once: barriers, loop
//! counters, and the loads and local tiles that the groups have in common.

mod plan;
mod weave;

use super::{DYNAMIC_LOCAL, is_local};
use crate::compiler::abi::Fit;
use crate::compiler::facts::{Facts, MERGE_COUNTS, instructions_run_by, polls_outside_group};
use crate::compiler::graph::Graph;
use crate::compiler::llvm::{Builder, Editor, Function, Linkage, Opcode, Place, Value};
use crate::compiler::pipeline::Job;
use crate::compiler::role::ROLES;
use crate::compiler::target::{Id, space};
use plan::Plan;
use rustc_hash::FxHashMap;
use weave::Weaver;

/// The work-items that a compute unit holds at once, and so shares its local memory among.
const RESIDENT_ITEMS: u64 = 2048;
/// More would cost registers, and so occupancy.
const MOST_INSTRUCTIONS: usize = 800;

/// Needs the kernel in normal form, with one return. Leaves in the job's [`Fit`] how many groups it has merged.
pub fn groups(module: &Editor<'_>, job: &mut Job) -> Result<(), String> {
    let locals: Vec<_> = module.variables().filter(|&variable| is_local(variable)).collect();
    locals.iter().for_each(|variable| variable.expand_constant_users());
    let function = job.function(module)?;
    let graph = if instructions_run_by(function).any(polls_outside_group) {
        Err("it may wait for another group")
    } else {
        Graph::of(function)
    };
    let planned = graph.and_then(|graph| {
        let plan = Plan::of(&graph, &locals, job.target.family)?;
        let count = best_count(module, (&graph, &plan), &locals, &job.facts, job.local_limits)?;
        Ok((graph, plan, count))
    });
    match planned {
        Ok((graph, plan, count)) => {
            rewrite(module, function, (&graph, &plan), &locals, &job.facts, count);
            job.fit.merged = count;
        }
        Err(why) => log::debug!("the groups of '{}' are not merged: {why}", job.kernel().name),
    }
    Ok(())
}

/// The bytes from one group's copy of a local variable to the next.
fn step_of<'c>(module: &Editor<'c>, variable: Value<'c>, facts: &Facts) -> Option<u64> {
    if variable.name() == DYNAMIC_LOCAL {
        return facts.traits.local_bytes.map(|bytes| Fit::local_step(bytes).into());
    }
    let alignment = variable.alignment().max(module.alignment_of(variable.contents())).max(16);
    Some(module.size_of(variable.contents()).next_multiple_of(alignment.into()))
}

fn best_count<'c>(
    module: &Editor<'c>,
    (graph, plan): (&Graph<'c>, &Plan<'c>),
    locals: &[Value<'c>],
    facts: &Facts,
    [per_group, per_unit]: [u64; 2],
) -> Result<u32, &'static str> {
    let items = facts.group_items().ok_or("its local size changes")? as u64;
    let local = locals.iter().filter(|variable| variable.name() != DYNAMIC_LOCAL);
    let local: u64 = local.filter_map(|&variable| step_of(module, variable, facts)).sum();
    let local = local + u64::from(Fit::local_step(facts.traits.local_bytes.ok_or("its local memory changes")?));

    let instructions = || graph.blocks().flat_map(|(node, block)| block.instructions().map(move |each| (node, each)));
    let own = instructions().filter(|(_, instruction)| plan.own.contains(instruction)).count();
    let saves = |(node, instruction): (usize, Value<'c>)| {
        graph.nodes[node].depth > 0
            && (plan.isa.is_barrier(instruction)
                || instruction.is(Opcode::LLVMLoad) && !plan.own.contains(&instruction))
    };
    if !graph.loops.is_empty() && !instructions().any(saves) {
        return Err("its loops share nothing");
    }
    let fits = |&count: &u32| {
        count <= facts.traits.mergeable
            && own * count as usize <= MOST_INSTRUCTIONS
            && local * u64::from(count) <= per_group.min(per_unit * items / RESIDENT_ITEMS)
    };
    MERGE_COUNTS.into_iter().find(fits).ok_or("it would take too many registers or too much local memory")
}

fn rewrite<'c>(
    module: &Editor<'c>,
    old: Function<'c>,
    (graph, plan): (&Graph<'c>, &Plan<'c>),
    locals: &[Value<'c>],
    facts: &Facts,
    count: u32,
) {
    let (context, name) = (module.context, old.name());
    let mut types: Vec<_> = old.parameters().iter().map(|parameter| parameter.ty()).collect();
    old.set_name("");
    let new = module.add_function(&name, context.void(), &types);
    new.set_convention(old.convention());
    new.copy_attributes(old);
    for kind in [ROLES, "reqd_work_group_size"] {
        old.metadata(kind).inspect(|operands| new.set_metadata(kind, operands));
    }

    let builder = Builder::at_end(context, new.add_block());
    let reads: Vec<_> = old.instructions().filter(|&read| plan.isa.id_read_by(read) == Some(Id::Group(0))).collect();
    let id = reads.first().map_or(context.int(32), |read| read.ty());
    let first =
        reads.first().map_or(id.zero(), |&read| builder.multiply(builder.copy(read), id.constant(count.into())));
    let groups: Vec<_> = (0..count).map(|group| builder.add(first, id.constant(group.into()))).collect();

    let mut given: FxHashMap<_, _> =
        old.parameters().into_iter().zip(new.parameters()).map(|(old, new)| (old, vec![new])).collect();
    for &variable in locals.iter().filter(|variable| plan.own.contains(variable)) {
        let step = step_of(module, variable, facts).unwrap_or(0);
        let all = if variable.is_declaration() {
            variable
        } else {
            let contents = context.int(8).array(step * u64::from(count)).undefined();
            let all = module.define_variable(&format!("{}_merged", variable.name()), contents, space::LOCAL);
            all.set_alignment(1 << step.trailing_zeros().min(7));
            all
        };
        given.insert(
            variable,
            (0..count).map(|group| builder.in_bounds(all, context.u64(step * u64::from(group)))).collect(),
        );
    }
    builder.go_to(Weaver::weave(context, (graph, plan), builder.block(), given, &groups));

    // The old kernel becomes the function that runs one group.
    types.push(id);
    let alone = module.add_function("", context.void(), &types);
    alone.set_linkage(Linkage::LLVMInternalLinkage);
    alone.add_attribute(Place::Function, context.attribute("alwaysinline", 0));
    let parameters = alone.parameters();
    alone.absorb(old, &parameters);
    reads.into_iter().for_each(|read| read.replace(parameters[types.len() - 1]));
    builder.repeat(id.zero(), id.constant(count.into()), 1, |group| {
        builder.call(alone, &[new.parameters(), vec![builder.add(first, group)]].concat());
    });
    builder.ret(None);
}
