//! The passes that all targets share, in the sections that their tables are made of.

mod alignment;
mod attributes;
mod buffers;
mod call_depth;
mod calls;
mod checks;
mod collectives;
pub mod constructors;
mod counters;
pub mod debug;
pub mod describe;
mod division;
mod exact_math;
mod fences;
mod group_waits;
pub mod host_variables;
mod images;
pub mod inline;
mod intel_sub_groups;
mod link;
mod math_intrinsics;
mod normalise;
mod outline;
mod printf;
mod processor;
mod promote;
mod restrict;
pub mod sanitize;
mod scans;
pub mod signature;
mod symbols;
mod type_punning;
mod unset;
mod unspecified;

pub use buffers::BUFFERS_ARE_APART;
pub use checks::check_declarations;
pub use outline::SHARED_BY_PIECES;
pub use promote::has_many_blocks;

use super::Flags;
use super::front::spirv::FROM_SPIRV;
use super::llvm::{Editor, Value};
use super::pipeline::{Job, Pass};

/// Starts the name of each function that the built-in library leaves for a pass to replace.
pub const PRIMITIVE: &str = "__ferricl_";

/// `i32 ()`: the work-items in a full sub-group of the kernel that runs.
pub const SUB_GROUP_WIDTH: &str = "__ferricl_sub_group_width";

/// Clang puts a kernel's body in a function of this name, so that other kernels can call it.
const KERNEL_BODY: &str = "__clang_ocl_kern_imp_";

/// For the program's own code, before the built-ins are linked. No optimisation may come before what gives its
/// operations OpenCL's meaning.
pub const PREPARE_PROGRAM: &[Pass] = &[
    debug::STRIP,
    debug::HIDE_STUBS,
    Pass::with_job("gather-constructors", constructors::gather),
    Pass::with_job("describe-kernels", describe::kernels),
    Pass::with_job("imply-sub-group-size", intel_sub_groups::imply_size),
    Pass::whole("retarget", attributes::retarget),
    Pass::with_job("expose-variables", host_variables::expose),
    INTERNALISE,
    DROP_UNUSED,
    Pass::edit("rename-own-symbols", symbols::set_apart),
    debug::SHOW_VARIABLES,
    Pass::with_job("check-sizes", checks::sizes),
    Pass::edit("lower-math-intrinsics", math_intrinsics::lower),
    Pass::edit("allow-type-punning", type_punning::allow),
    Pass::edit("align-arrays", alignment::raise),
    Pass::edit("fill-unset", unset::fill),
    Pass::edit("define-operands", unspecified::define_operands),
    DEFINE_CONVERSIONS,
    Pass::edit("guard-divisions", division::guard),
    FIT_CALLS,
    CHECK_CALLS,
    ALLOW_ANY_ARGUMENTS,
    Pass::llvm("loop-tail-calls", "function(sroa,simplifycfg,tailcallelim)").when(checks::has_recursion),
    Pass::with_job("check-recursion", checks::recursion),
    // This leaves of each built-in variable only the components that are used.
    Pass::llvm("tidy-spirv", "function(sroa,instsimplify,dce),globaldce").optional().when(has_spirv),
    Pass::edit("narrow-counters", counters::narrow).optional().when(has_spirv),
    Pass::edit("lower-printf", printf::lower),
];

pub const LINK_BUILTINS: Pass = Pass::whole("link-builtins", link::builtins);

/// For the program and its built-ins together, before any inlining.
pub const CHECK_LINKING: &[Pass] = &[
    INTERNALISE,
    DROP_UNUSED,
    Pass::with_job("check-defined", symbols::check_defined),
    FIT_CALLS,
    CHECK_CALLS,
    DEFINE_CONVERSIONS,
    ALLOW_ANY_ARGUMENTS,
    Pass::edit("limit-restrict", restrict::limit),
];

/// Follows that, and the sanitizer's passes.
pub const FINISH_LINKING: &[Pass] = &[
    Pass::with_job("answer-processor-queries", processor::answer),
    Pass::with_job("give-collectives-memory", collectives::give_memory),
    PROMOTE_VARIABLES,
    Pass::with_job("limit-inlining", call_depth::limit).optional(),
    Pass::with_job("unify-attributes", attributes::unify),
    Pass::edit("make-division-exact", exact_math::require).when(|_, job| job.flags.has(Flags::EXACT_DIVIDE_SQRT)),
];

const INTERNALISE: Pass = Pass::edit("internalise", symbols::internalise);
const DEFINE_CONVERSIONS: Pass = Pass::edit("define-conversions", unspecified::define_conversions);
const FIT_CALLS: Pass = Pass::with_job("fit-spirv-calls", calls::fit).when(has_spirv);
const CHECK_CALLS: Pass = Pass::with_job("check-calls", checks::calls);
const ALLOW_ANY_ARGUMENTS: Pass = Pass::edit("allow-any-arguments", unspecified::allow_in_calls);

pub const DROP_UNUSED: Pass = Pass::llvm("drop-unused", "globaldce");
pub const INLINE_MARKED: Pass =
    Pass::llvm("inline-marked", "function(sroa),always-inline,globaldce,function(sroa,early-cse,simplifycfg)");
pub const UNROLL_SCANS: Pass = Pass::whole("unroll-scans", scans::unroll).optimising();
pub const FIND_GROUP_WAITS: Pass = Pass::with_job("find-group-waits", group_waits::find);
pub const NORMALISE: Pass = Pass::whole("normalise", normalise::normalise);

pub const PROMOTE_VARIABLES: Pass =
    Pass::whole("promote-variables", promote::variables).optional().when(has_many_blocks);
pub const OUTLINE: Pass =
    Pass::whole("outline", outline::large_functions).optional().when(outline::has_large_function).verified();

pub const INLINE_IMAGE_ACCESSES: &[Pass] = &[
    Pass::edit("mark-image-accesses", images::mark_accesses).optional().when(images::has_accesses),
    INLINE_MARKED.optional().when(images::has_accesses),
];
pub const ASSUME_MEMORY: &[Pass] = &[ASSUME_IMAGES, SEPARATE_BUFFERS];
pub const ASSUME_IMAGES: Pass = Pass::with_job("assume-images", images::assume).optimising();
pub const SEPARATE_BUFFERS: Pass = Pass::with_job("separate-buffers", buffers::separate).optimising();

/// What `-cl-opt-disable` gets. The built-in library relies on its arguments being folded.
pub const OPTIMISE_LIGHTLY: Pass =
    Pass::llvm("optimise-lightly", "lto-pre-link<O1>").optional().when(|_, job| !job.is_optimised());
pub const RELEASE_UNSET: Pass = Pass::edit("release-unset", unset::release);
pub const DROP_COMPILER_FENCES: Pass = Pass::edit("drop-compiler-fences", fences::drop_compiler_fences);

fn has_spirv(module: &Editor<'_>, _: &Job) -> bool {
    module.functions().any(|function| function.text_attribute(FROM_SPIRV).is_some())
}

/// The name of the primitive that `instruction` calls, less the prefix.
pub fn primitive(instruction: Value<'_>) -> Option<String> {
    let callee = instruction.callee().filter(|callee| callee.is_declaration())?;
    callee.name().strip_prefix(PRIMITIVE).map(str::to_owned)
}
