//! Lets a running kernel be stopped: each loop polls a flag, and the work-items return once that is set.

use super::flow::loop_heads;
use crate::compiler::abi::Header;
use crate::compiler::llvm::{Builder, Compare, Function, Module, Opcode};
use crate::compiler::passes::signature::Input;

/// Only a kernel can return for the whole work-item, so these have to be inlined.
pub fn functions_with_loops<'c>(module: &Module<'c>) -> Vec<Function<'c>> {
    module.functions().filter(|&function| !loop_heads(function).is_empty()).collect()
}

/// Makes the flag's address one of the kernel's inputs.
pub fn ask_for_flag<'c>(module: &Module<'c>, kernel: Function<'c>) {
    let flag = module.declare("__ferricl_stop_flag", module.context.int(64), &[]);
    kernel.instructions().take(1).for_each(|first| _ = Builder::before(module.context, first).call(flag, &[]));
}

pub fn poll_in_loops<'c>(module: &Module<'c>, kernel: Function<'c>, inputs: &[Input]) {
    let Some(index) = inputs.iter().position(|&input| Some(input) == Header::word("stop_flag").map(Input::Block))
    else {
        return;
    };
    let (context, heads, flag) = (module.context, loop_heads(kernel), kernel.parameters()[index]);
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
}
