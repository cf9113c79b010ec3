//! Lets a running kernel be stopped: each loop polls a flag, and the work-items return once that is set.

use crate::compiler::abi::Header;
use crate::compiler::llvm::{Builder, Compare, Editor, Function, Opcode};
use crate::compiler::passes::signature::{self, Input};
use crate::compiler::pipeline::Job;

/// Only a kernel can return for the whole work-item, so these have to be inlined.
pub fn functions_with_loops<'c>(module: &Editor<'c>) -> Vec<Function<'c>> {
    module
        .functions()
        .filter(|&function| !function.is_declaration() && !function.back_edge_targets().is_empty())
        .collect()
}

/// Makes the flag's address one of the kernel's inputs.
pub fn ask_for_flag<'c>(module: &Editor<'c>, kernel: Function<'c>) {
    let flag = module.declare("__ferricl_stop_flag", module.context.int(64), &[]);
    kernel.instructions().take(1).for_each(|first| _ = Builder::before(module.context, first).call(flag, &[]));
}

pub fn poll_in_loops(module: &Editor<'_>, job: &mut Job) -> Result<(), String> {
    let (context, kernel) = (module.context, job.function(module)?);
    let is_flag = |(input, _): &(Input, _)| input.offset() == Header::word("stop_flag");
    let mut inputs = signature::inputs(kernel, job.kernel()).into_iter().zip(kernel.parameters());
    let (_, flag) = inputs.find(is_flag).ok_or("error: internal compiler error: the stop flag was lost\n")?;
    let heads = kernel.back_edge_targets();
    let stop = kernel.add_block();
    Builder::at_end(context, stop).ret(None);
    for head in heads {
        let builder = Builder::before(context, head.first_after_phis());
        let value = builder.load(context.int(8), builder.cast(Opcode::LLVMIntToPtr, flag, context.pointer(0)));
        value.set_volatile(true);
        let is_set = builder.compare(Compare::LLVMIntNE, value, context.int(8).constant(0));
        let rest = head.cut_after(is_set, context);
        Builder::at_end(context, is_set.block()).branch(is_set, stop, rest);
    }
    Ok(())
}
