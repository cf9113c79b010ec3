//! Lowering for the CPU: from a function for one work-item to a function for a row of groups.
//!
//! A build only [`prepare`]s the program. Each kernel is [`specialise`]d when it is first launched, since the best
//! code depends on the launch, and most programs launch few of their kernels.

mod assume;
mod atomics;
mod barriers;
mod flow;
mod groups;
mod halves;
mod lanes;
mod memory;
mod sharing;
mod stopping;

use super::signature::{self, Input};
use super::{aliasing, arguments, find, inline, primitive, unset};
use crate::compiler::abi::{Kernel, split_dimension};
use crate::compiler::facts::{self, Provenance};
use crate::compiler::llvm::{Function, Machine, Module, Place};
use crate::compiler::variant::cpu::{Assumptions, Fit};
use crate::compiler::{Flags, Target};
use crate::settings::SETTINGS;
use assume::{Order, Walk};
use flow::{Graph, Team, normalise};
use lanes::{Layout, Setting, plan, sub_groups};

/// `void ()`: waits for the rest of the group.
const BARRIER: &str = "__ferricl_barrier";
/// `void ()`: lets the rest of the group run.
const PAUSE: &str = "__ferricl_pause";

/// With less than this for each work-item, 32 bits reach all of a team's private memory.
const MOST_NEAR_PRIVATE_BYTES: u64 = 16 << 20;

/// Leaves out what would keep work-items from meeting again after a branch: jump threading and unswitching.
const SIMPLIFY: &str = "function(sroa,early-cse<memssa>,instcombine<no-verify-fixpoint>,simplifycfg,\
    loop-mssa(loop-rotate,licm<allowspeculation>),loop-unroll<O3;no-partial;no-runtime;no-peeling;no-upperbound>,sroa,\
    gvn<no-pre>,instcombine<no-verify-fixpoint>,correlated-propagation,dse,loop-mssa(licm<allowspeculation>),adce,\
    simplifycfg<hoist-common-insts;sink-common-insts;switch-to-lookup>,instcombine<no-verify-fixpoint>)";

/// Leaves out `instcombine`, which would narrow the masks.
const TIDY_VECTORS: &str = "function(sroa<preserve-cfg>,early-cse,adce,simplifycfg<no-speculate-blocks>)";
const FINISH_VECTORS: &str = "function(sroa<preserve-cfg>,simplifycfg<no-speculate-blocks>,early-cse<memssa>,\
    loop-mssa(licm<allowspeculation>),loop(indvars),adce,simplifycfg<no-speculate-blocks>)";

/// Does what is the same for every launch, and completes the kernels' descriptions.
pub fn prepare(module: &Module<'_>, machine: &Machine, kernels: &mut [Kernel], stoppable: bool) -> Result<(), String> {
    let mut inlined = memory::functions_needing_scratch(module);
    inlined.extend(atomics::functions_that_poll(module));
    if stoppable {
        inlined.extend(stopping::functions_with_loops(module));
    }
    inline::into_kernels(module, machine, inlined)?;
    // Kernels pass their local ids to functions that ignore them.
    machine.run(module, "deadargelim,function(dce)")?;
    for kernel in kernels {
        let function = find(module, &kernel.name)?;
        kernel.local_bytes = memory::place_local_variables(module, function, kernel);
        kernel.private_bytes = memory::private_bytes(module, function);
        let used: Vec<_> = function.instructions().filter_map(primitive).collect();
        let is_of_range = |name: &String| {
            let word = split_dimension(name).map_or(&name[..], |(word, _)| word);
            ["global_id", "global_size", "global_offset", "dimensions", "printf_buffer"].contains(&word)
        };
        kernel.waits_for_groups = facts::may_wait_for_groups(function);
        kernel.ignores_groups =
            used.iter().all(is_of_range) && !kernel.has_local_arguments() && !kernel.waits_for_groups;
        kernel.prints = used.iter().any(|name| name == "printf_buffer");
    }
    machine.run(module, "globaldce")
}

/// Replaces the kernel by a [`CpuEntry`](crate::compiler::abi::CpuEntry) called `symbol`.
pub fn specialise(
    module: &Module<'_>,
    machine: &Machine,
    (target, flags): (&Target, Flags),
    (kernel, assumptions): (&Kernel, &Assumptions),
    symbol: &str,
) -> Result<Fit, String> {
    let (simd, function) = (target.simd(), find(module, &kernel.name)?);
    let has_sub_groups = sub_groups::PRIMITIVES.iter().any(|name| !module.calls_of(name).is_empty());
    let walk = Walk::of(assumptions.groups, has_sub_groups.then_some(simd.lanes()));
    assume::place_ids(module, function, walk, assumptions.has_small_ids, simd.lanes());
    if target.stoppable {
        stopping::ask_for_flag(module, function);
    }
    let (function, inputs) = signature::rebuild(module, &mut kernel.clone(), None)?;
    function.set_convention(0);
    memory::copy_structs(module, function);
    assume::bound_inputs(module, function, &inputs, walk, assumptions.has_small_ids);
    let is_optimised = !flags.has(Flags::UNOPTIMISED);
    let mut are_buffers_apart = false;
    if is_optimised {
        // Unrolling a loop with a barrier would only multiply the regions.
        module
            .function(BARRIER)
            .inspect(|barrier| barrier.add_attribute(Place::Function, module.context.attribute("noduplicate", 0)));
        memory::ignore_volatile_integers(module);
        inline::everything(module, machine, function)?;
        arguments::fix_opaque(module, function, kernel, assumptions.opaque);
        are_buffers_apart = assumptions.has_distinct_buffers && aliasing::separate_buffers(module, function, kernel);
        machine.run(module, SIMPLIFY)?;
    }
    normalise(module, machine)?;

    let is_near = Provenance::of(function, kernel).is_complete() && kernel.private_bytes < MOST_NEAR_PRIVATE_BYTES;
    // Only a fence instruction orders a store that goes past the cache, and x86's plain fences have none.
    let may_stream = !facts::instructions_run_by(function).any(facts::listens);
    let setting = Setting {
        simd,
        reach_bits: if is_near { assumptions.reach_bits } else { 64 },
        streams_from_bytes: if may_stream { assumptions.streams_from_bytes } else { u32::MAX },
    };
    let job = Job { module, machine, kernel, inputs: &inputs, walk, setting };
    let layout = job.vectorise(has_sub_groups, is_optimised)?;
    super::remove_compiler_fences(module);
    atomics::unlock_local(module);
    if target.stoppable {
        stopping::poll_in_loops(module, job.function()?, &inputs);
    }
    // One work-item at a time is the oracle for all else, so it then shares as little as it can.
    let may_share = is_optimised && SETTINGS.cpu_team != Some([1, 1]);
    if !module.calls_of(BARRIER).is_empty() {
        normalise(module, machine)?;
    }
    let team = job.function()?;
    let shared = may_share.then(|| sharing::shared_values(module, team, kernel, &inputs, are_buffers_apart)).flatten();
    if are_buffers_apart {
        // The function now stands for a team, and is about to return at each barrier.
        let is_memory = |&index: &usize| kernel.is_buffer(index) || inputs[index] == Input::LocalMemory;
        for index in (0..inputs.len()).filter(is_memory) {
            team.add_attribute(Place::Parameter(index), module.context.attribute("noalias", 0));
        }
    }
    let step = barriers::split(module, team, &inputs, shared);
    groups::wrap(module, symbol, &step, &inputs, walk, layout.tile());
    module.verify()?;
    let finish = match layout.team.lanes {
        1 if is_optimised => "default<O3>",
        1 => "default<O1>",
        _ => FINISH_VECTORS,
    };
    machine.run(module, &format!("always-inline,globaldce,{finish}"))?;
    unset::release(module);
    memory::forget_alignment(module);
    halves::keep_rounding(module);
    Ok(Fit { tile: layout.tile(), state_bytes: step.state_bytes, takes_turns: step.regions > 1 })
}

struct Job<'a, 'c> {
    module: &'a Module<'c>,
    machine: &'a Machine,
    kernel: &'a Kernel,
    inputs: &'a [Input],
    walk: Walk,
    setting: Setting,
}

impl<'c> Job<'_, 'c> {
    fn function(&self) -> Result<Function<'c>, String> {
        find(self.module, &self.kernel.name)
    }

    fn vectorise(&self, has_sub_groups: bool, is_optimised: bool) -> Result<Layout, String> {
        let Self { module, machine, kernel: Kernel { name, prints, .. }, inputs, walk, setting } = *self;
        let graph = Graph::of(self.function()?);
        let polls = graph.as_ref().map(|graph| atomics::polling_loops(module, graph)).unwrap_or_default();
        let fixed = |lanes, rows, axis| plan::layout_for(Team { lanes, rows }, axis, 32, setting);
        let chosen = match SETTINGS.cpu_team {
            _ if has_sub_groups => Ok(fixed(setting.simd.lanes(), 1, 0)),
            _ if !is_optimised => Err("optimisation is off"),
            // The lanes of a vector would wait for each other.
            _ if !polls.is_empty() => Err("a loop in it polls an atomic or volatile variable"),
            // Each work-item's lines then stay together.
            _ if *prints => Err("it calls printf"),
            Some([lanes, rows]) => {
                let smaller = (0..=lanes.ilog2())
                    .rev()
                    .flat_map(|power| [(1 << power, rows, 1), (1 << power, rows, 0), (1 << power, 1, 0)]);
                let mut layouts = smaller.map(|(lanes, rows, axis)| fixed(lanes, rows, axis));
                layouts
                    .find(|&layout| walk.room.holds(layout) && layout.team != Team::ALONE)
                    .ok_or("FERRICL_CPU_TEAM or its range allows no more")
            }
            None => plan::choose(module, self.function()?, inputs, walk.room, setting),
        };
        if walk.order != Order::Range {
            atomics::pause_in(module, &polls);
        }
        let layout = match graph.and(chosen) {
            Err(why) if has_sub_groups => return Err(format!("error: '{name}' cannot run in sub-groups: {why}\n")),
            Err(why) => {
                log::info!("'{name}' is not vectorised: {why}");
                return Ok(Layout::SCALAR);
            }
            Ok(layout) => layout,
        };
        let Team { lanes, rows } = layout.team;
        log::info!("'{name}' runs in teams of {lanes}x{rows} work-items");
        unset::release(module);
        lanes::private::share_out(module, self.function()?, layout.team.items());
        if lanes > 1 {
            machine.run(module, "function(scalarizer<variable-insert-extract>,early-cse,adce)")?;
        }
        normalise(module, machine)?;
        lanes::widen(module, self.function()?, inputs, layout, setting)
            .map_err(|why| format!("error: '{name}': {why}\n"))?;
        module.verify()?;
        machine.run(module, TIDY_VECTORS)?;
        Ok(layout)
    }
}
