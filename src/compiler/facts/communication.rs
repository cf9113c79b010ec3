//! How work-items may see each other's stores. LLVM reasons about one thread, so each of these limits what it is told.

use super::call_tree;
use crate::compiler::builtins::is_built_in;
use crate::compiler::llvm::{Function, Opcode, Value};
use crate::compiler::target::space;
use rustc_hash::FxHashSet;

/// An atomic or volatile access of memory that another work-item can reach.
fn is_shared_access(instruction: Value<'_>) -> bool {
    instruction.address().is_some_and(|at| !instruction.is_plain_access() && !at.root().is(Opcode::LLVMAlloca))
}

/// Inline assembly or a processor's own intrinsic that accesses memory in some way that we cannot see.
fn is_opaque_access(instruction: Value<'_>) -> bool {
    let takes_pointer = || instruction.arguments().any(|argument| argument.ty().address_space().is_some());
    instruction.is_machine_specific()
        && !instruction.is_pure_call()
        && (instruction.callee().is_none() || takes_pointer())
}

/// A fence that orders memory for other groups, or for the host.
fn is_device_fence(instruction: Value<'_>) -> bool {
    let narrow = ["singlethread", "wavefront", "workgroup"];
    match instruction.intrinsic() {
        Some(name) => ["nvvm.membar.gl", "nvvm.membar.sys"].contains(&&*name),
        None => instruction.is(Opcode::LLVMFence) && !narrow.iter().any(|scope| instruction.has_scope(scope)),
    }
}

/// Whether an instruction may order this work-item's accesses with another's: a barrier, a fence, a sub-group
/// function, or an atomic or volatile access.
pub fn synchronises(instruction: Value<'_>) -> bool {
    instruction.is(Opcode::LLVMFence)
        || is_shared_access(instruction)
        || is_opaque_access(instruction)
        || is_device_fence(instruction)
        || instruction.is_machine_specific() && instruction.is_convergent()
}

/// Whether an instruction may tell a work-item of another's progress while both run. After a fence, any load may.
pub fn is_poll(instruction: Value<'_>) -> bool {
    is_shared_access(instruction) && instruction.users().next().is_some()
        || is_opaque_access(instruction)
        || is_device_fence(instruction)
}

/// Whether an instruction polls for news from outside the group, after which any global memory may have changed.
pub fn polls_outside_group(instruction: Value<'_>) -> bool {
    let is_local = instruction.address().is_some_and(|at| at.root().ty().address_space() == Some(space::LOCAL));
    is_poll(instruction) && !is_local
}

/// Whether a kernel may loop until another group has done something. The built-ins have been inlined. The polls
/// that the caller has found to wait for nobody are excused.
pub fn may_wait_for_groups<'c>(kernel: Function<'c>, is_excused: impl Fn(Value<'c>) -> bool) -> bool {
    // No built-in waits, though `printf` retries an exchange.
    call_tree(kernel).into_iter().filter(|&function| function == kernel || !is_built_in(function)).any(|function| {
        let mut polls = function
            .instructions()
            .filter(|&each| polls_outside_group(each) && !is_excused(each) && steers(each))
            .peekable();
        polls.peek().is_some() && {
            let in_cycles = function.blocks_in_cycles();
            polls.any(|poll| function != kernel || in_cycles.contains(&poll.block()))
        }
    })
}

/// Whether what a poll finds may decide a branch. A ticket that only picks where to store does not.
fn steers(poll: Value<'_>) -> bool {
    let (mut pending, mut seen) = (vec![poll], FxHashSet::default());
    while let Some(value) = pending.pop() {
        for user in value.users().filter(|&user| seen.insert(user)) {
            let escapes = match user.opcode() {
                Some(Opcode::LLVMStore) => user.operand(0) == value,
                Some(Opcode::LLVMLoad) => false,
                _ => !user.is_pure() || user == user.block().terminator(),
            };
            if escapes {
                return true;
            }
            pending.push(user);
        }
    }
    is_device_fence(poll)
}
