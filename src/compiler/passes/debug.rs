//! What `-g` does after the front end.

use super::KERNEL_BODY;
use crate::compiler::Flags;
use crate::compiler::builtins::OWN_SUFFIX;
use crate::compiler::llvm::{Builder, Editor, Module, Opcode, Place};
use crate::compiler::pipeline::{Job, Pass};

/// A binary may have debug information from a run under the sanitizer.
pub const STRIP: Pass = Pass::whole("strip-debug-info", strip)
    .when(|module, job| module.has_debug_info() && !job.flags.has(Flags::DEBUG) && !job.target.is_sanitized());

/// Clang makes two functions of a kernel, one of which only calls the other. A debugger or a report is to show one.
pub const HIDE_STUBS: Pass = Pass::edit("hide-kernel-stubs", hide_stubs).when(|module, _| module.has_debug_info());

/// Comes before the built-ins are linked, and before any optimisation.
pub const SHOW_VARIABLES: Pass = Pass::edit("show-variables", show_variables).when(|_, job| job.is_for_debugger());

/// Passes move code into new functions, which have no description. This comes after the last of them.
pub const DESCRIBE_FUNCTIONS: Pass =
    Pass::whole("describe-functions", describe_functions).when(|module, _| module.has_debug_info());

/// The variables that a debugger finds in every function, each with the built-in that fills it.
const IDS: [(&str, &str); 3] =
    [("global_id", "_Z13get_global_idj"), ("local_id", "_Z12get_local_idj"), ("group_id", "_Z12get_group_idj")];

fn strip(module: &mut Module<'_>, _: &mut Job) -> Result<(), String> {
    module.strip_debug_info();
    Ok(())
}

fn hide_stubs(module: &Editor<'_>) {
    for kernel in module.functions().filter(|function| function.is_kernel()) {
        module.function(&format!("{KERNEL_BODY}{}", kernel.name())).inspect(|body| body.describe_as(kernel));
    }
}

fn describe_functions(module: &mut Module<'_>, job: &mut Job) -> Result<(), String> {
    module.adopt_locations();
    // A debugger takes the lowest address of an inlined function for its start, so the blocks have to keep their order.
    module.edit(|module| {
        for function in module.functions().filter(|function| job.is_for_debugger() && !function.is_declaration()) {
            ["alwaysinline", "optsize", "minsize"]
                .iter()
                .for_each(|name| function.remove_attribute(Place::Function, name));
            for name in ["noinline", "optnone"] {
                function.add_attribute(Place::Function, module.context.attribute(name, 0));
            }
        }
    });
    Ok(())
}

/// Adds the work-item's ids to each function, and keeps all variables in memory by making their accesses volatile.
fn show_variables(module: &Editor<'_>) {
    let (context, word) = (module.context, module.context.int(64));
    for function in module.functions().filter(|each| each.name().contains(OWN_SUFFIX)) {
        let Some(first) = function.instructions().next() else { continue };
        let builder = Builder::before(context, first);
        for (name, symbol) in IDS {
            let (ids, read) = (builder.alloca(word.array(3)), module.declare(symbol, word, &[context.int(32)]));
            ids.describe_as_triple(name);
            for dimension in 0..3 {
                builder.store(
                    builder.call(read, &[context.u32(dimension)]),
                    builder.element(word, ids, context.u32(dimension)),
                );
            }
        }
    }
    for access in module.instructions().filter(|access| access.is_plain_access()) {
        let variable = access.address().map(|address| address.root()).filter(|root| root.is(Opcode::LLVMAlloca));
        access.set_volatile(variable.is_some_and(|variable| variable.described_name().is_some()));
    }
}
