//! Gives a kernel a team of work-items to run together, or leaves it without one.
//!
//! Needs the kernel in normal form. Leaves the team's [`Layout`] as an attribute of the kernel.

use super::{Layout, Setting, plan};
use crate::compiler::facts::Provenance;
use crate::compiler::flow::Team;
use crate::compiler::graph::Graph;
use crate::compiler::llvm::{Editor, Function};
use crate::compiler::passes::signature;
use crate::compiler::pipeline::Job;
use crate::compiler::targets::cpu::assume::Walk;
use crate::compiler::targets::cpu::polling::polling_loops;

/// With less than this for each work-item, 32 bits reach all of a team's private memory.
const MOST_NEAR_PRIVATE_BYTES: u64 = 16 << 20;

fn setting_for(function: Function<'_>, job: &Job) -> Setting {
    // The launch knows the sizes of its arguments alone.
    let is_near =
        Provenance::of(function, job.kernel()).is_complete() && job.kernel().private_bytes < MOST_NEAR_PRIVATE_BYTES;
    Setting { simd: job.target.simd, reach_bits: if is_near { job.facts.traits.reach_bits } else { 64 } }
}

/// A kernel that uses sub-groups has no choice: a sub-group is one row.
pub fn of_sub_group(module: &Editor<'_>, job: &mut Job) -> Result<(), String> {
    let (function, team) = (job.function(module)?, Team { lanes: job.kernel().sub_group_size(&job.target), rows: 1 });
    Graph::of(function).map_err(|why| format!("error: '{}' cannot run in sub-groups: {why}\n", job.kernel().name))?;
    assign(module, function, plan::layout_for(team, 0, 32, job.target.simd), setting_for(function, job));
    Ok(())
}

pub fn choose(module: &Editor<'_>, job: &mut Job) -> Result<(), String> {
    let function = job.function(module)?;
    let setting = setting_for(function, job);
    match best_layout(module, function, job, setting) {
        Ok(layout) => assign(module, function, layout, setting),
        Err(why) => {
            log::info!("'{}' is not vectorised: {why}", job.kernel().name);
            job.why_scalar = why;
        }
    }
    Ok(())
}

fn assign<'c>(module: &Editor<'c>, function: Function<'c>, layout: Layout, setting: Setting) {
    let (Team { lanes, rows }, axis) = (layout.team, ["x", "y"][layout.lane_axis]);
    log::info!("'{}' runs in teams of {lanes}x{rows} work-items, with the lanes along {axis}", function.name());
    layout.attach_to(module, function, setting);
}

fn best_layout<'c>(
    module: &Editor<'c>,
    function: Function<'c>,
    job: &Job,
    setting: Setting,
) -> Result<Layout, &'static str> {
    let (graph, room) = (Graph::of(function)?, Walk::of(job).room);
    if !polling_loops(module, &graph).is_empty() {
        // The lanes of a vector would wait for each other.
        return Err("a loop in it polls an atomic or volatile variable");
    } else if job.kernel().prints {
        // Each work-item's lines then stay together.
        return Err("it calls printf");
    } else if graph.nodes.len() > job.budget.blocks {
        return Err("it has too many branches");
    }
    let Some([lanes, rows, lane_axis]) = job.target.settings.cpu_team else {
        let inputs = signature::inputs(function, job.kernel());
        return plan::choose(module, (function, &graph), &inputs, room, setting);
    };
    let widths = (0..=lanes.ilog2()).rev().map(|power| 1 << power);
    let shapes = widths.flat_map(|lanes| [(lanes, rows, 1), (lanes, rows, 0), (lanes, 1, 0)]);
    let layouts = shapes.map(|(lanes, rows, axis)| plan::layout_for(Team { lanes, rows }, axis, 32, job.target.simd));
    let turned = layouts.clone().filter(|_| lane_axis == 1).map(Layout::transposed);
    turned
        .chain(layouts)
        .find(|&layout| room.holds(layout) && layout.team != Team::ALONE)
        .ok_or("FERRICL_CPU_TEAM or its range allows no more")
}
