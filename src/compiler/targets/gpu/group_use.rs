//! Finds the kernels that cannot tell how their range is cut into groups.

use super::{is_about_others, is_local};
use crate::compiler::builtins::source_name;
use crate::compiler::llvm::{Editor, Function, Opcode};
use crate::compiler::passes::{primitive, sanitize};
use crate::compiler::pipeline::Job;
use std::collections::HashSet;

const OF_THE_RANGE: [&str; 5] =
    ["get_global_id", "get_global_linear_id", "get_global_offset", "get_global_size", "get_work_dim"];

/// Needs the built-ins linked and not yet inlined: afterwards a GPU's global id is made of group and local ids.
pub fn find(module: &Editor<'_>, job: &mut Job) -> Result<(), String> {
    for kernel in &mut job.kernels {
        kernel.ignores_groups = are_ignored_by(module.kernel(&kernel.name)?);
    }
    Ok(())
}

fn are_ignored_by(kernel: Function<'_>) -> bool {
    let (mut seen, mut pending) = (HashSet::from([kernel]), vec![kernel]);
    while let Some(function) = pending.pop() {
        for instruction in function.instructions() {
            if instruction.operands().any(is_local)
                || primitive(instruction).is_some_and(|name| {
                    !["printf_buffer", "crosses_bus"].contains(&&*name) && !sanitize::ignores_groups(&name)
                })
            {
                return false;
            }
            match instruction.callee() {
                Some(_) if is_about_others(instruction) => return false,
                Some(callee) => pending.extend(
                    Some(callee)
                        .filter(|&callee| !OF_THE_RANGE.contains(&source_name(&callee.name())) && seen.insert(callee)),
                ),
                None if instruction.is(Opcode::LLVMCall) => return false,
                None => {}
            }
        }
    }
    true
}
