//! Loads each component by itself where the lanes share a vector of the source, since a scalar load can also broadcast.
//!
//! Needs a team, and normal form.

use super::Analysed;
use crate::compiler::flow::Spread;
use crate::compiler::llvm::{Builder, Editor, Opcode, Value};
use crate::compiler::pipeline::Job;

pub fn split<'c>(module: &Editor<'c>, job: &mut Job) -> Result<(), String> {
    let is_wide = |load: &Value<'c>| {
        let (element, lanes) = load.ty().lanes();
        load.is(Opcode::LLVMLoad) && load.is_plain_access() && lanes > 1 && element.bits() >= 32
    };
    let loads: Vec<_> = job.function(module)?.instructions().filter(is_wide).collect();
    if loads.is_empty() {
        return Ok(());
    }
    let flow = Analysed::of(module, job)?.flow;
    for load in loads.into_iter().filter(|&load| flow.shape(load).spread == Spread::Same) {
        let (builder, (element, lanes)) = (Builder::before(module.context, load), load.ty().lanes());
        let is_fixed = |user: &Value<'c>| {
            user.is(Opcode::LLVMExtractElement) && user.operand(1).as_integer().is_some_and(|at| at < lanes.into())
        };
        for component in load.users().filter(is_fixed) {
            let address = builder.element(element, load.operand(0), component.operand(1));
            component.replace(builder.load_aligned(element, address, load.alignment().min(element.bits() / 8)));
        }
    }
    Ok(())
}
