//! Checks the direct accesses of private variables, before LLVM splits those up and drops what lies outside them.
//!
//! For reads of what nobody has written, a variable gets a *mirror* with a byte for each of its own. One whose address
//! goes elsewhere has none, since it may be written unseen.
//!
//! Needs flat kernels. Leaves a mark on each access that it has checked.

use super::access::Access;
use super::checker::Checker;
use super::shadow::{Shadow, Shadows};
use super::{bounds, for_each_kernel};
use crate::compiler::llvm::Opcode::*;
use crate::compiler::llvm::{Builder, Compare, Editor, Value};
use crate::compiler::passes::unset::FILL;
use crate::compiler::pipeline::Job;
use crate::compiler::sites::Check;
use rustc_hash::FxHashMap;

const CHECKED: &str = "ferricl.checked";

/// Accesses that LLVM has made anew lose the mark, but have constant offsets.
pub fn is_checked(access: &Access<'_>) -> bool {
    access.instruction.has_metadata(CHECKED) && access.pointer.root().is(LLVMAlloca)
}

pub fn check(module: &Editor<'_>, job: &mut Job) -> Result<(), String> {
    for_each_kernel(module, job, |checker| {
        let (mut shadows, mut mirrors) = (Shadows::new(checker), FxHashMap::default());
        let direct = Access::all_in(checker).into_iter().filter(|access| access.pointer.root().is(LLVMAlloca));
        let accesses: Vec<_> =
            direct.map(|access| (access, access.pointer.root(), shadows.of(access.pointer))).collect();
        for (access, variable, shadow) in &accesses {
            let mirror = *mirrors.entry(*variable).or_insert_with(|| mirror_of(checker, *variable));
            bounds::check(checker, access, shadow);
            access.instruction.mark(CHECKED);
            mirror.inspect(|&mirror| track(checker, access, shadow, mirror));
        }
    })
}

fn mirror_of<'c>(checker: &Checker<'_, 'c>, variable: Value<'c>) -> Option<Value<'c>> {
    // The built-in library's variables have no fill, and it may have been optimised to read them unset.
    let is_programs = variable.users().any(|user| user.has_metadata(FILL));
    let bytes = checker.module.size_of(variable.allocated_type());
    (checker.checks.unwritten && is_programs && is_only_accessed(variable))
        .then(|| checker.variable(checker.module.context.int(8).array(bytes)))
}

fn is_only_accessed(pointer: Value<'_>) -> bool {
    pointer.users().all(|user| match user.opcode() {
        Some(LLVMGetElementPtr | LLVMAddrSpaceCast) => is_only_accessed(user),
        Some(LLVMStore) => user.operand(0) != pointer,
        Some(LLVMCall) => user.intrinsic().is_some_and(|name| name.starts_with("mem") || name.starts_with("lifetime")),
        _ => user.is(LLVMLoad),
    })
}

/// Comes after the access has its guard.
fn track<'c>(checker: &Checker<'_, 'c>, access: &Access<'c>, shadow: &Shadow<'c>, mirror: Value<'c>) {
    let (context, instruction) = (checker.module.context, access.instruction);
    let (builder, byte) = (Builder::before(context, instruction), context.int(8));
    let marks = builder.offset(mirror, shadow.offset);
    if access.may_change_memory() {
        let mark = byte.constant((!instruction.has_metadata(FILL)).into());
        builder.intrinsic("memset", context.void(), &[marks, mark, access.bytes, context.int(1).zero()]).mark(CHECKED);
    } else if access.uses_value() {
        // A vector is loaded whole for any of its components.
        let (element, lanes) = instruction.ty().lanes();
        let mark_of =
            |lane| builder.load(byte, builder.offset(marks, context.u64(lane * checker.module.size_of(element))));
        let loads = (0..lanes.into()).map(mark_of).inspect(|load| load.mark(CHECKED));
        let any = loads.fold(byte.zero(), |any, mark| builder.binary(LLVMOr, any, mark));
        let is_unwritten = builder.compare(Compare::LLVMIntEQ, any, byte.zero());
        checker.report_if(is_unwritten, checker.add_site(Check::Written, instruction), shadow.evidence(access.bytes));
    }
}
