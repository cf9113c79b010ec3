//! Makes the kernel a plain function of its arguments, its position and the words of the launch header that it uses.
//!
//! Needs the ids to be expressed by the position.

use super::stopping;
use crate::compiler::llvm::{Builder, Editor, Function, Place};
use crate::compiler::passes::signature;
use crate::compiler::pipeline::Job;

pub fn lower(module: &Editor<'_>, job: &mut Job) -> Result<(), String> {
    if job.target.stoppable {
        stopping::ask_for_flag(module, job.function(module)?);
    }
    let function = signature::rebuild(module, &mut job.kernels[0], None)?;
    function.set_convention(0);
    copy_structs(module, function);
    Ok(())
}

/// Gives each work-item its own copy of the struct arguments, which it may change.
fn copy_structs<'c>(module: &Editor<'c>, function: Function<'c>) {
    let context = module.context;
    for (index, parameter) in function.parameters().into_iter().enumerate() {
        let (Some(contents), Some(first)) = (function.passed_by_value(index), function.instructions().next()) else {
            continue;
        };
        let builder = Builder::before(context, first);
        let copy = builder.alloca(contents);
        copy.set_alignment(function.pointee_alignment(index));
        parameter.replace_uses(copy);
        builder.copy_bytes(copy, parameter, module.size_of(contents));
        ["byval", "align", "readnone", "writeonly"]
            .iter()
            .for_each(|name| function.remove_attribute(Place::Parameter(index), name));
        for name in ["noalias", "readonly"] {
            function.add_attribute(Place::Parameter(index), context.attribute(name, 0));
        }
    }
}
