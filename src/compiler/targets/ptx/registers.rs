//! Passes `-cl-nv-maxrregcount` on to the assembler.
//!
//! Needs the limit on each kernel's groups, which the assembler would ignore in favour of this one.

use crate::compiler::llvm::{Editor, Place};
use crate::compiler::pipeline::Job;

const REGISTERS_OF_GROUP: u32 = 64 << 10;

pub fn limit(module: &Editor<'_>, job: &mut Job) -> Result<(), String> {
    let Some(wanted) = job.flags.register_limit() else { return Ok(()) };
    for kernel in module.functions().filter(|function| function.is_kernel()) {
        let size = kernel.text_attribute("nvvm.reqntid").or_else(|| kernel.text_attribute("nvvm.maxntid"));
        let threads: u32 = size.unwrap_or_default().split(',').filter_map(|side| side.parse::<u32>().ok()).product();
        // Registers are handed out by the eight, and to warps by the four.
        let room = REGISTERS_OF_GROUP / threads.max(1).next_multiple_of(128) / 8 * 8;
        let count = wanted.min(room).to_string();
        kernel.add_attribute(Place::Function, module.context.text_attribute("nvvm.maxnreg", &count));
    }
    Ok(())
}
