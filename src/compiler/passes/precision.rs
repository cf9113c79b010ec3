//! The build options that ask for more precision, or allow less.

use super::all_instructions;
use crate::compiler::builtins::source_name;
use crate::compiler::llvm::{Class, Module};

/// The functions of floats whose bounds under `-cl-fast-relaxed-math` a GPU's own instructions meet.
const RELAXED: [&str; 7] = ["sin", "cos", "exp", "exp2", "exp10", "log", "log2"];

/// Withdraws the leave to approximate, which the built-in `sqrt` carries whatever the options.
pub fn make_exact(module: &Module<'_>) {
    all_instructions(module).for_each(|instruction| instruction.remove_metadata("fpmath"));
}

/// Turns calls of built-ins into calls of their `native_` forms.
pub fn relax(module: &Module<'_>) {
    for function in module.functions().filter(|function| function.is_declaration()) {
        let (symbol, parameters) = (function.name(), function.parameters());
        let name = source_name(&symbol);
        if let (Some(types), [x]) = (symbol.strip_prefix(&format!("_Z{}{name}", name.len())), &parameters[..])
            && RELAXED.contains(&name)
            && x.ty().lanes().0.class() == Class::Float(32)
        {
            let native = format!("native_{name}");
            function.replace_uses(*module.declare(&format!("_Z{}{native}{types}", native.len()), x.ty(), &[x.ty()]));
        }
    }
}
