//! Makes calls of the asynchronous copies fit their definitions. Clang makes `event_t` a private pointer in a language
//! version that has no generic address space, and a generic one in the built-in library. Both mangle alike.
//!
//! Needs the built-ins.

use crate::compiler::builtins::is_built_in;
use crate::compiler::llvm::{Builder, Editor, Opcode, Type, Value};

pub fn fit_calls<'c>(module: &Editor<'c>) {
    for callee in
        module.functions().filter(|&function| is_built_in(function) && function.name().ends_with("9ocl_event"))
    {
        for call in
            callee.users().filter(|call| call.callee() == Some(callee) && call.called_type() != callee.contents())
        {
            let builder = Builder::before(module.context, call);
            let cast = |value: Value<'c>, to: Type<'c>| match value.ty() == to {
                true => value,
                false => builder.cast(Opcode::LLVMAddrSpaceCast, value, to),
            };
            let arguments =
                call.arguments().zip(callee.parameters()).map(|(value, parameter)| cast(value, parameter.ty()));
            call.replace(cast(builder.call(callee, &arguments.collect::<Vec<_>>()), call.ty()));
        }
    }
}
