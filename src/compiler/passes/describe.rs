//! Reads each kernel's description from the front end's output, and lays out its launch block.

use crate::compiler::Target;
use crate::compiler::abi::{ArgumentKind, Kernel, LOCAL_ALIGNMENT};
use crate::compiler::llvm::{Class, Editor, Function, Value};
use crate::compiler::pipeline::Job;
use crate::compiler::target::space;

pub fn kernels(module: &Editor<'_>, job: &mut Job) -> Result<(), String> {
    let kernels = module.functions().filter(|function| !function.is_declaration() && function.is_kernel());
    job.kernels = kernels.map(|function| describe(module, &job.target, function)).collect::<Result<_, _>>()?;
    Ok(())
}

fn describe<'c>(module: &Editor<'c>, target: &Target, function: Function<'c>) -> Result<Kernel, String> {
    let name = function.name();
    let texts = |node| function.metadata(node).into_iter().flatten().map(Value::metadata_text).collect::<Vec<_>>();
    let [names, types, qualifiers] = ["kernel_arg_name", "kernel_arg_type", "kernel_arg_type_qual"].map(texts);
    let ([bases, accesses], parameters) =
        (["kernel_arg_base_type", "kernel_arg_access_qual"].map(texts), function.parameters());
    if [&names, &types, &qualifiers, &bases, &accesses].iter().any(|list| list.len() != parameters.len()) {
        return Err(format!("error: kernel '{name}' has a parameter that cannot be passed, such as an empty struct\n"));
    }

    let required_sub_group_size = sizes(function, "intel_reqd_sub_group_size").map(|[size]| size);
    let offered = target.sub_group_sizes();
    if let Some(size) = required_sub_group_size.filter(|size| !offered.contains(size)) {
        return Err(format!(
            "error: kernel '{name}' needs sub-groups of {size} work-items, and the device has {offered:?}\n"
        ));
    }

    let required_size = sizes(function, "reqd_work_group_size");
    let allows_non_uniform = function.text_attribute("uniform-work-group-size").as_deref() == Some("false");
    let required_sub_groups = sizes(function, "required_sub_groups").map(|[count]| count);
    let (attributes, named) = (attributes(function), Kernel::named(name));
    let mut kernel =
        Kernel { attributes, required_size, required_sub_groups, required_sub_group_size, allows_non_uniform, ..named };
    for (index, parameter) in parameters.into_iter().enumerate() {
        let (name, type_name) = (names[index].clone(), types[index].clone());
        let opaque = ArgumentKind::opaque(&bases[index], &accesses[index]);
        if opaque.is_none() && (accesses[index] != "none" || bases[index] == "queue_t") {
            return Err(format!("error: parameter '{name}': the device does not support {type_name}\n"));
        }
        let by_value = function.passed_by_value(index);
        let (kind, size) = match parameter.ty().address_space().filter(|_| by_value.is_none()) {
            _ if let Some(kind) = opaque => (kind, 8),
            None => {
                (ArgumentKind::Value, module.size_of(by_value.unwrap_or(parameter.ty())).try_into().unwrap_or(u32::MAX))
            }
            Some(space::LOCAL) => {
                let alignment = function.pointee_alignment(index).min(LOCAL_ALIGNMENT);
                (ArgumentKind::Local { alignment }, 4)
            }
            Some(space::CONSTANT) => (ArgumentKind::Constant, 8),
            Some(_) => (ArgumentKind::Global, 8),
        };
        let argument = kernel.add_argument(name, kind, size).map_err(|why| format!("error: {why}\n"))?;
        (argument.type_name, argument.qualifiers) = (type_name, qualifiers[index].clone());
        argument.base_type = bases[index].clone();
    }
    Ok(kernel)
}

/// What the program's variables in global memory take together.
pub fn variable_bytes(module: &Editor<'_>) -> u64 {
    let is_global =
        |variable: &Value<'_>| variable.ty().address_space() == Some(space::GLOBAL) && !variable.is_declaration();
    module.variables().filter(is_global).map(|variable| module.size_of(variable.contents())).sum()
}

fn sizes<const N: usize>(function: Function<'_>, node: &str) -> Option<[u32; N]> {
    let sizes: Vec<_> =
        function.metadata(node)?.into_iter().filter_map(|size| Some(size.as_integer()? as u32)).collect();
    sizes.try_into().ok()
}

fn attributes(function: Function<'_>) -> String {
    let sized = |name| sizes(function, name).map(|[x, y, z]| format!("{name}({x},{y},{z})"));
    let lanes = sizes(function, "intel_reqd_sub_group_size").map(|[size]| format!("intel_reqd_sub_group_size({size})"));
    let all = [sized("reqd_work_group_size"), sized("work_group_size_hint"), vector_hint(function), lanes];
    all.into_iter().flatten().collect::<Vec<_>>().join(" ")
}

fn vector_hint(function: Function<'_>) -> Option<String> {
    let [sample, signed] = function.metadata("vec_type_hint")?[..] else { return None };
    let (element, lanes) = sample.ty().lanes();
    let (name, unsigned) = match (element.class(), signed.as_integer() == Some(0)) {
        (Class::Integer(8), unsigned) => ("char", unsigned),
        (Class::Integer(16), unsigned) => ("short", unsigned),
        (Class::Integer(32), unsigned) => ("int", unsigned),
        (Class::Integer(_), unsigned) => ("long", unsigned),
        (Class::Float(16), _) => ("half", false),
        (Class::Float(32), _) => ("float", false),
        _ => ("double", false),
    };
    let width = if lanes > 1 { lanes.to_string() } else { String::new() };
    Some(format!("vec_type_hint({}{name}{width})", if unsigned { "u" } else { "" }))
}
