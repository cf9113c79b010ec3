//! Turns the intrinsics that LLVM leaves to a C library into calls of the built-in library, since a GPU has no other.
//! Clang makes them of `__builtin_sin` and its like.
//!
//! Has to come before the built-ins are linked.

use crate::compiler::llvm::{Builder, Class, Editor, Opcode, Type, Value};

/// Each is a built-in of the same name.
const SAME_NAME: [&str; 17] = [
    "acos", "asin", "atan", "atan2", "cos", "cosh", "exp", "exp10", "exp2", "log", "log10", "log2", "pow", "sin",
    "sinh", "tan", "tanh",
];

pub fn lower(module: &Editor<'_>) {
    for instruction in module.instructions() {
        let name = if instruction.is(Opcode::LLVMFRem) { Some("frem".into()) } else { instruction.intrinsic() };
        let built_in = match name.as_deref() {
            Some(name) if SAME_NAME.contains(&name) => name,
            Some("frem") => "fmod",
            Some("powi") => "pown",
            Some("lround" | "llround") => "round",
            Some("lrint" | "llrint") => "rint",
            _ => continue,
        };
        let (builder, inputs) = (Builder::before(module.context, instruction), instruction.inputs());
        let Some(symbol) = mangled(built_in, &inputs) else { continue };
        let types: Vec<_> = inputs.iter().map(|input| input.ty()).collect();
        let result = builder.call(module.declare(&symbol, types[0], &types), &inputs);
        instruction.replace(match instruction.ty() {
            ty if ty == result.ty() => result,
            integer => builder.cast(Opcode::LLVMFPToSI, result, integer),
        });
    }
}

/// The symbol of the overload for these arguments, if their types are OpenCL C's.
fn mangled(name: &str, arguments: &[Value<'_>]) -> Option<String> {
    let scalar = |ty: Type<'_>| match ty.class() {
        Class::Float(16) => Some("Dh"),
        Class::Float(32) => Some("f"),
        Class::Float(64) => Some("d"),
        Class::Integer(32) => Some("i"),
        _ => None,
    };
    let parameter = |(index, argument): (usize, &Value<'_>)| match argument.ty().class() {
        Class::Vector(..) if index > 0 => Some("S_".to_owned()),
        Class::Vector(element, lanes) => Some(format!("Dv{lanes}_{}", scalar(element)?)),
        _ => scalar(argument.ty()).map(str::to_owned),
    };
    let parameters: String = arguments.iter().enumerate().map(parameter).collect::<Option<_>>()?;
    Some(format!("_Z{}{name}{parameters}", name.len()))
}
