//! The sanitizer's passes, which make each kernel check what it does. [`sites`](crate::compiler::sites) has what it
//! then shares with the runtime.
//!
//! The checks go in before any optimisation, which might hide a mistake or invent one. Only the promotion of variables
//! comes first, since the checks follow a pointer to its object through registers and not through memory.

mod access;
mod barriers;
mod bounds;
mod checker;
mod extents;
mod flatten;
mod intervals;
mod observe;
mod private;
mod races;
mod routines;
mod shadow;

pub use routines::{has_reports, ignores_groups, is_report, reports};

use super::{INTERNALISE, LINK_BUILTINS, NORMALISE, PROMOTE_VARIABLES};
use crate::compiler::abi::Kernel;
use crate::compiler::llvm::Editor;
use crate::compiler::pipeline::{Job, Pass};
use access::Access;
use checker::Checker;
use shadow::Shadows;
use std::sync::Arc;

/// For a program that has its built-ins.
pub const INSERT_CHECKS: &[Pass] = &[
    Pass::whole("flatten-kernels", flatten::kernels).when(is_on),
    Pass::with_job("check-private-variables", private::check).when(is_on).verified(),
    PROMOTE_VARIABLES.when(|module, job| is_on(module, job) && super::has_many_blocks(module, job)),
    Pass::llvm("split-variables", "function(sroa)").when(is_on),
    NORMALISE.when(is_on),
    Pass::with_job("insert-checks", insert).when(is_on).verified(),
    super::debug::STRIP.when(is_on),
    LINK_BUILTINS.when(is_on),
    INTERNALISE.when(is_on),
];

/// For a GPU's variant.
pub const ASSUME_EXTENTS: Pass = Pass::with_job("assume-extents", extents::assume).optional().when(is_on);

/// Drops the checks that a loop's bounds or an id's range decide, which lets the optimiser unroll the loop as usual.
pub const FOLD_CHECKS: Pass = Pass::llvm(
    "fold-checks",
    "function(sroa,early-cse,instcombine<no-verify-fixpoint>,simplifycfg,loop(indvars),\
     correlated-propagation,simplifycfg)",
)
.optional()
.when(|module, job| is_on(module, job) && job.is_optimised() && !super::has_many_blocks(module, job));

/// Comes after the last optimisation.
pub const LINK_ROUTINES: Pass = Pass::whole("link-check-routines", routines::link).when(is_on);

pub fn is_on(_: &Editor<'_>, job: &Job) -> bool {
    job.target.is_sanitized()
}

/// Lets `check` add to the sites of each kernel that the application can launch.
fn for_each_kernel<'c>(module: &Editor<'c>, job: &mut Job, check: impl Fn(&Checker<'_, 'c>)) -> Result<(), String> {
    for kernel in job.kernels.iter_mut().filter(|kernel| kernel.name != Kernel::CONSTRUCTOR) {
        let sites = kernel.sites.take().map(Arc::unwrap_or_clone).unwrap_or_default();
        let checker = Checker::new(module, &job.target, kernel, sites)?;
        check(&checker);
        kernel.sites = Some(checker.into_sites().into());
    }
    Ok(())
}

/// Needs flat kernels in normal form.
fn insert(module: &Editor<'_>, job: &mut Job) -> Result<(), String> {
    shadow::expand_constant_pointers(module);
    for_each_kernel(module, job, |checker| {
        let meetings = barriers::Meetings::of(checker);
        let mut shadows = Shadows::new(checker);
        let accesses = Access::all_in(checker).into_iter().filter(|access| !private::is_checked(access));
        let accesses: Vec<_> = accesses.map(|access| (access, shadows.of(access.pointer))).collect();
        let sharing = races::Sharing::of(checker, &meetings, &accesses);
        for (access, shadow) in &accesses {
            bounds::check(checker, access, shadow);
            sharing.check_local(access, shadow);
            observe::tell_runtime(checker, &sharing, access, shadow);
        }
        meetings.check(checker);
    })
}
