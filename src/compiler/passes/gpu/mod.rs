//! Lowering for both kinds of GPU.

use super::signature::{self, Input};
use super::{inline, ptx};
use crate::compiler::Family;
use crate::compiler::abi::{Kernel, LOCAL_ALIGNMENT};
use crate::compiler::bare::role;
use crate::compiler::llvm::{Function, Machine, Module, Place, Value};
use crate::compiler::target::space;

/// The most work-items in a group, on every GPU that we know.
const MAX_GROUP_ITEMS: u64 = 1024;

pub fn lower(
    module: &Module<'_>,
    machine: &Machine,
    kernels: &mut [Kernel],
    family: Family,
    pipeline: &str,
) -> Result<(), String> {
    inline::into_kernels(module, machine, Vec::new())?;

    // Both vendors place an external array of no size after the kernel's own local variables.
    let dynamic = module.declare_variable("ferricl_dynamic_local", module.context.int(8).array(0), space::LOCAL);
    dynamic.set_alignment(LOCAL_ALIGNMENT);
    for kernel in kernels {
        let (function, inputs) = signature::rebuild(module, kernel, Some(dynamic))?;
        let offset = |input| if let Input::Block(offset) = input { Ok(offset) } else { Err("error: unknown input\n") };
        kernel.parameters = inputs.into_iter().map(offset).collect::<Result<_, _>>()?;
        state_group_size(module, function, kernel, family);
    }

    if family == Family::Ptx {
        ptx::move_constants_to_global(module);
    }
    module.verify()?;
    machine.run(module, pipeline)?;
    if family == Family::Ptx {
        ptx::approximate(module);
        super::remove_compiler_fences(module);
    }
    Ok(())
}

/// The group size bounds how many registers a work-item may have.
fn state_group_size<'c>(module: &Module<'c>, function: Function<'c>, kernel: &Kernel, family: Family) {
    let set = |key, value: &str| function.add_attribute(Place::Function, module.context.text_attribute(key, value));
    // A larger size can never be launched, and would not compile.
    let items = |size: [u32; 3]| size.iter().fold(1, |items: u64, &side| items.saturating_mul(side.into()));
    let required = kernel.required_size.filter(|&size| items(size) <= MAX_GROUP_ITEMS);
    let (most, required) = (required.map_or(MAX_GROUP_ITEMS, items), required.filter(|_| !kernel.allows_non_uniform));
    match (family, required) {
        (Family::Amdgcn, _) => {
            let least = required.map_or(1, items);
            set("amdgpu-flat-work-group-size", &format!("{least},{most}"));
            set("uniform-work-group-size", "true");
            required.inspect(|size| {
                function.set_metadata("reqd_work_group_size", &size.map(|side| module.context.u32(side)))
            });
        }
        (_, Some([x, y, z])) => set("nvvm.reqntid", &format!("{x},{y},{z}")),
        _ if most < MAX_GROUP_ITEMS => set("nvvm.maxntid", &most.to_string()),
        _ => {}
    }
}

/// The comment lines that tell a reader of PTX what each parameter is.
pub fn ptx_roles(module: &Module<'_>) -> String {
    let line = |function: Function<'_>| {
        let roles: Vec<_> = function.metadata(super::ROLES)?.into_iter().map(Value::metadata_text).collect();
        Some(format!("{} {} {}\n", role::PTX_COMMENT, function.name(), roles.join(" ")))
    };
    module.functions().filter(|function| function.is_kernel()).filter_map(line).collect()
}
