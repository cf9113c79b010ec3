//! The passes that all GPUs share.
//!
//! The optimiser stops halfway, before it unrolls loops in part. The general code goes on from there, and so does each
//! variant. A variant takes the same parameters as the general code, and gives the same bits.

mod assume;
mod eligibility;
mod group_use;
mod merge;
mod relaxed_math;
pub mod retries;
mod rounding;
mod signature;
mod sub_groups;
mod transpose;
mod unroll;

pub use retries::combine::Warp;

use crate::compiler::Flags;
use crate::compiler::llvm::{Editor, Value};
use crate::compiler::passes::{self, inline, sanitize};
use crate::compiler::pipeline::{Job, Pass};
use crate::compiler::target::{Id, space};

/// Both vendors place an external array of no size after the kernel's own local variables.
const DYNAMIC_LOCAL: &str = "ferricl_dynamic_local";

pub const RELAX_MATH: Pass =
    Pass::edit("relax-math", relaxed_math::select).optional().when(|_, job| job.flags.has(Flags::FAST_MATH));

/// From a linked program to kernels of the launch ABI.
pub const LOWER: &[Pass] = &[
    Pass::with_job("find-group-use", group_use::find).optional(),
    passes::UNROLL_SCANS,
    Pass::edit("mark-launch-users", inline::mark_launch_users),
    passes::INLINE_MARKED,
    Pass::with_job("give-sub-group-width", sub_groups::give_width),
    passes::FIND_GROUP_WAITS,
    LOWER_SIGNATURES,
    passes::OUTLINE,
];

pub const LOWER_SIGNATURES: Pass = Pass::with_job("lower-gpu-signatures", signature::lower).verified();

/// The first half of `default<O3>`.
pub const SIMPLIFY: Pass = Pass::llvm("simplify", "thinlto-pre-link<O3>").optimising();

pub const PIN_ROUNDING: Pass = Pass::edit("pin-rounding", rounding::pin).optimising();

pub const fn combine_retries<W: Warp>() -> Pass {
    Pass::whole("combine-retries", retries::combine::updates::<W>).optional().when(retries::may_exist).verified()
}

pub const CHECK_VARIANT: Pass = Pass::with_job("check-variant", eligibility::check);

pub const ASSUME: &[Pass] = &[
    Pass::with_job("assume-arguments", assume::arguments).optional(),
    ASSUME_RANGE,
    sanitize::ASSUME_EXTENTS,
    sanitize::FOLD_CHECKS,
];

const ASSUME_RANGE: Pass = Pass::with_job("assume-range", assume::range).optional();

pub const TRANSPOSE: Pass = Pass::with_job("transpose-groups", transpose::groups).optional();

pub const MERGE: &[Pass] = &[
    Pass::llvm("prepare-merging", "function(infer-address-spaces,mergereturn)").when(may_merge),
    passes::NORMALISE.when(may_merge),
    Pass::with_job("merge-groups", merge::groups).optional().when(may_merge).verified(),
    ASSUME_RANGE.when(has_merged),
];

pub const UNROLL_SMALL_LOOPS: Pass = Pass::with_job("mark-small-loops", unroll::mark_small_loops).optimising();

pub const FINISH: &[Pass] = &[
    // The second half of `default<O3>`, less what is of no use on a GPU.
    Pass::llvm(
        "finish",
        "function(float2int,lower-constant-intrinsics,loop(loop-rotate,loop-deletion),infer-alignment,\
         instcombine<no-verify-fixpoint>,\
         simplifycfg<bonus-inst-threshold=6;switch-to-lookup;hoist-common-insts;sink-common-insts>,\
         slp-vectorizer,vector-combine,instcombine<no-verify-fixpoint>,loop-unroll<O3>,sroa<preserve-cfg>,\
         infer-alignment,instcombine<no-verify-fixpoint>,loop-mssa(licm),instsimplify,div-rem-pairs,simplifycfg),\
         globaldce,constmerge",
    )
    .optimising(),
    passes::OPTIMISE_LIGHTLY,
    passes::RELEASE_UNSET,
    Pass::with_job("release-rounding", rounding::release),
];

fn may_merge(_: &Editor<'_>, job: &Job) -> bool {
    job.facts.traits.mergeable > 1
}

pub fn has_merged(_: &Editor<'_>, job: &Job) -> bool {
    job.fit.merged > 1
}

/// For a target whose intrinsics for the ids have these names, with `.x`, `.y` or `.z` after them.
pub fn id_read_by(instruction: Value<'_>, item: &str, group: &str) -> Option<Id> {
    let name = instruction.intrinsic()?;
    let (register, axis) = name.rsplit_once('.')?;
    let dimension = ["x", "y", "z"].iter().position(|&known| known == axis)?;
    [(item, Id::Item(dimension)), (group, Id::Group(dimension))].into_iter().find(|id| id.0 == register).map(|id| id.1)
}

fn is_local(pointer: Value<'_>) -> bool {
    pointer.ty().address_space() == Some(space::LOCAL)
}

/// Whether this calls an intrinsic that involves other work-items, or has no arguments and so asks about the launch.
fn is_about_others(call: Value<'_>) -> bool {
    call.is_machine_specific() && call.callee().is_some() && (call.arguments().count() == 0 || call.is_convergent())
}
