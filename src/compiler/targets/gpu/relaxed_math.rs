//! Under `-cl-fast-relaxed-math`, turns calls of built-ins into calls of their `native_` forms.
//!
//! Comes before the built-ins are linked.

use crate::compiler::builtins::source_name;
use crate::compiler::llvm::{Class, Editor};

/// The functions of floats whose bounds under `-cl-fast-relaxed-math` a GPU's own instructions meet.
const RELAXED: [&str; 7] = ["sin", "cos", "exp", "exp2", "exp10", "log", "log2"];

pub fn select(module: &Editor<'_>) {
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
