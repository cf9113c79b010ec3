//! The passes that all CPUs share: from a function for one work-item to a function for a row of groups.
//!
//! A build stops halfway. Each kernel is finished when it is first launched, since the best code depends on the launch,
//! and most programs launch few of their kernels.

mod assume;
mod barriers;
mod gpu_form;
mod inlining;
mod item_loops;
mod lanes;
mod local_atomics;
mod lock_free;
mod memory;
mod needs;
mod polling;
mod regions;
mod sharing;
mod signature;
mod stopping;
mod variables;
mod volatile;

use crate::compiler::abi::split_dimension;
use crate::compiler::builtins::{Archive, embedded};
use crate::compiler::llvm::{Attribute, Builder, Context, Editor, Module, Output, Value};
use crate::compiler::passes::{self, primitive};
use crate::compiler::pipeline::{Job, Pass};
use crate::compiler::target::Id;
use lanes::{has_team, has_vector_team};

pub const MAX_GROUP_ITEMS: u32 = 4096;

/// `void ()`: waits for the rest of the group.
pub const BARRIER: &str = "__ferricl_barrier";
/// `void ()`: lets the rest of the group run.
const PAUSE: &str = "__ferricl_pause";

pub static OVERLAY: Archive = embedded!("overlay.cpu");

/// From a linked program to kernels that hold all that needs the launch, scratch memory or a pause.
pub const LOWER: &[Pass] = &[
    passes::UNROLL_SCANS,
    Pass::with_job("mark-kernel-code", inlining::mark_kernel_code),
    passes::INLINE_MARKED,
    // Kernels pass their local ids to functions that ignore them.
    Pass::llvm("drop-unused-arguments", "deadargelim,function(dce)").optional(),
    Pass::with_job("find-cpu-needs", needs::find),
    passes::FIND_GROUP_WAITS,
];

pub const PLACE_LOCAL_VARIABLES: Pass = Pass::with_job("place-local-variables", memory::place_local_variables);

pub const EXPORT_VARIABLES: &[Pass] = &[passes::DROP_UNUSED, Pass::edit("export-variables", variables::export)];

pub const KEEP_ONLY_VARIABLES: &[Pass] =
    &[Pass::edit("drop-functions", variables::drop_functions), passes::DROP_UNUSED];

pub const IMPORT_VARIABLES: Pass = Pass::edit("import-variables", variables::import);

pub const ENTER_GPU_FORM: Pass = Pass::with_job("enter-gpu-form", gpu_form::enter);
pub const LEAVE_GPU_FORM: Pass = Pass::with_job("leave-gpu-form", gpu_form::leave);

/// Builds the launch's facts into the function for one work-item, and simplifies that.
pub const ASSUME: &[Pass] = &[
    Pass::with_job("place-ids", assume::place_ids),
    Pass::with_job("lower-cpu-signature", signature::lower),
    Pass::with_job("bound-inputs", assume::bound_inputs).optional(),
    Pass::edit("ignore-private-volatile", volatile::ignore_on_private_integers).optimising(),
    Pass::edit("keep-barriers-single", regions::forbid_duplicates).optimising(),
    Pass::with_job("mark-all-for-inlining", inlining::mark_all).optimising(),
    Pass::llvm("inline", "always-inline,cgscc(inline),globaldce").optimising(),
    passes::ASSUME_IMAGES,
    passes::SEPARATE_BUFFERS,
    passes::sanitize::FOLD_CHECKS,
    // Jump threading and unswitching are left out, since they keep work-items from meeting again after a branch.
    Pass::llvm(
        "simplify-for-lanes",
        "function(sroa,early-cse<memssa>,instcombine<no-verify-fixpoint>,simplifycfg,\
         loop-mssa(loop-rotate,licm<allowspeculation>),loop-unroll<O3;no-partial;no-runtime;no-peeling;no-upperbound>,\
         sroa,gvn<no-pre>,instcombine<no-verify-fixpoint>,correlated-propagation,dse,loop-mssa(licm<allowspeculation>),\
         adce,simplifycfg<hoist-common-insts;sink-common-insts;switch-to-lookup>,instcombine<no-verify-fixpoint>)",
    )
    .optional()
    .when(|module, job| job.is_optimised() && !is_intricate(module, job)),
    // LLVM goes over the whole function for each loop that it rotates or unrolls, and `instcombine` over all dominators
    // for each `freeze`.
    Pass::llvm("simplify-quickly", "function(sroa,early-cse,adce,simplifycfg)")
        .optional()
        .when(|module, job| job.is_optimised() && is_intricate(module, job)),
];

fn is_intricate(module: &Editor<'_>, job: &Job) -> bool {
    let mut defined = module.functions().filter(|function| !function.is_declaration());
    passes::has_many_blocks(module, job)
        || defined.any(|function| function.back_edge_targets().len() > job.budget.loops)
}

/// From there to a function for a team of work-items, if the kernel gets one.
pub const VECTORISE: &[Pass] = &[
    passes::NORMALISE,
    Pass::with_job("rule-out-group-waits", polling::rule_out_group_waits)
        .optional()
        .when(|_, job| job.kernel().waits_for_groups),
    Pass::with_job("pause-in-polling-loops", polling::pause_in_loops),
    Pass::with_job("take-sub-group-as-team", lanes::team::of_sub_group).when(|_, job| job.kernel().uses_sub_groups),
    Pass::with_job("choose-team", lanes::team::choose)
        .optional()
        .when(|_, job| job.is_optimised() && !job.kernel().uses_sub_groups),
    passes::RELEASE_UNSET.when(has_team),
    Pass::with_job("interleave-private", lanes::private::share_out).when(has_team),
    Pass::llvm("scalarise", "function(scalarizer<variable-insert-extract>,early-cse,adce)")
        .optional()
        .when(has_vector_team),
    passes::NORMALISE.when(has_team),
    Pass::with_job("prefetch-strided-loads", lanes::prefetch::strided_loads).optional().when(has_team),
    Pass::with_job("split-uniform-loads", lanes::uniform_loads::split).optional().when(has_vector_team),
    Pass::with_job("mark-streaming-stores", lanes::streaming::mark_stores).optional().when(has_team),
    Pass::with_job("add-fast-checks", lanes::fast_checks::add_fast_ways).optional().when(has_team_with_checks),
    Pass::with_job("widen", lanes::widen).when(has_team).verified(),
    passes::PROMOTE_VARIABLES,
    // `instcombine` is left out, since it would narrow the masks.
    Pass::llvm("tidy-team", "function(sroa<preserve-cfg>,early-cse,adce,simplifycfg<no-speculate-blocks>)")
        .optional()
        .when(|module, job| has_team(module, job) && !passes::has_many_blocks(module, job)),
    Pass::llvm("sink-slow-checks", "function(sink)")
        .optional()
        .when(|module, job| has_team_with_checks(module, job) && !passes::has_many_blocks(module, job)),
];

fn has_team_with_checks(module: &Editor<'_>, job: &Job) -> bool {
    passes::sanitize::has_reports(module) && has_team(module, job)
}

/// From there to the [entry point](crate::compiler::abi::CpuEntry).
pub const FINISH: &[Pass] = &[
    passes::DROP_COMPILER_FENCES,
    Pass::edit("unlock-local-atomics", local_atomics::unlock).optional(),
    Pass::with_job("poll-stop-flag", stopping::poll_in_loops).when(|_, job| job.target.stoppable),
    passes::NORMALISE.when(|module, _| !module.calls_of(BARRIER).is_empty()),
    Pass::with_job("mark-shared-values", sharing::mark).optimising(),
    Pass::with_job("mark-regions-noalias", regions::mark_noalias).optimising(),
    Pass::with_job("loop-over-items", item_loops::wrap).verified(),
    Pass::llvm("inline-regions", "always-inline,globaldce"),
    passes::OUTLINE,
    // This is `default<O3>` less `rel-lookup-table-converter`, which makes invalid IR of a table in `constant` memory.
    Pass::llvm("finish-scalars", "lto-pre-link<O3>").optional().when(|_, job| job.fit.lanes == 1 && job.is_optimised()),
    passes::OPTIMISE_LIGHTLY.when(|_, job| job.fit.lanes == 1 && !job.is_optimised()),
    Pass::llvm(
        "finish-vectors",
        "function(sroa<preserve-cfg>,simplifycfg<no-speculate-blocks>,early-cse<memssa>,\
         loop-mssa(licm<allowspeculation>),loop(indvars),adce,simplifycfg<no-speculate-blocks>)",
    )
    .optional()
    .when(|_, job| job.fit.lanes > 1),
    passes::RELEASE_UNSET,
];

/// A program that has no variables gets no object file.
pub fn emit(module: &mut Module<'_>, job: &Job, output: Output) -> Result<Vec<u8>, String> {
    match job.fit.tile {
        _ if module.edit(|module| module.symbols().next().is_none()) => Ok(Vec::new()),
        [1, 1] => job.machine.emit(module, output),
        _ => job.machine.emit_in_order(module, output),
    }
}

/// There is no C library to turn loops into calls of.
fn no_library(context: &Context) -> Attribute<'_> {
    context.text_attribute("no-builtins", "")
}

pub fn id_read_by(instruction: Value<'_>) -> Option<Id> {
    match split_dimension(&primitive(instruction)?)? {
        ("local_id", dimension) => Some(Id::Item(dimension)),
        ("group_id", dimension) => Some(Id::Group(dimension)),
        _ => None,
    }
}

/// The call of a primitive that the built-in library would have made.
fn call_primitive<'c>(
    module: &Editor<'c>,
    builder: &Builder<'c>,
    (name, dimension): (&str, usize),
    bits: u32,
) -> Value<'c> {
    builder
        .call(module.declare(&format!("{}{name}_{dimension}", passes::PRIMITIVE), module.context.int(bits), &[]), &[])
}
