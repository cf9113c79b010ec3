//! Lowering for both kinds of GPU.
//!
//! The optimiser stops halfway, before it unrolls loops in part. The general code goes on from there, and so does
//! each [variant](crate::compiler::variant::gpu).

mod arrays;
mod assume;
mod groups;
pub mod initialisers;
mod merge;
mod ptx;
pub mod ptx_text;
mod rounding;

use super::signature::{self, Input};
use super::{all_instructions, find, inline};
use crate::compiler::abi::{Kernel, LOCAL_ALIGNMENT};
use crate::compiler::llvm::{Class, Function, Machine, Module, Place, Value};
use crate::compiler::target::space;
use crate::compiler::variant::gpu::Facts;
use crate::compiler::{Family, Flags, facts};

/// The most work-items in a group, on every GPU that we know.
const MAX_GROUP_ITEMS: u64 = 1024;

/// A larger kernel gains too little from a variant for the time that it takes.
const MOST_SPECIALISED_INSTRUCTIONS: usize = 20_000;

/// A launch's facts are about integers and addresses, so they do nothing for loops of floating-point arithmetic.
const MOST_FLOAT_SHARE: f64 = 0.8;

/// A variant repeats the body of a small loop so often at most, and up to this size.
const MOST_UNROLLED: u32 = 8;
const UNROLLED_OPERATIONS: u32 = 256;

/// Both vendors place an external array of no size after the kernel's own local variables.
const DYNAMIC_LOCAL: &str = "ferricl_dynamic_local";

/// The two halves of `default<O3>`, less what is of no use on a GPU.
const FIRST_HALF: &str = "thinlto-pre-link<O3>";
const SECOND_HALF: &str = "function(float2int,lower-constant-intrinsics,loop(loop-rotate,loop-deletion),\
    infer-alignment,instcombine<no-verify-fixpoint>,simplifycfg<switch-to-lookup;hoist-common-insts;sink-common-insts>,\
    slp-vectorizer,vector-combine,instcombine<no-verify-fixpoint>,loop-unroll<O3>,sroa<preserve-cfg>,infer-alignment,\
    instcombine<no-verify-fixpoint>,loop-mssa(licm),instsimplify,div-rem-pairs,simplifycfg),globaldce,constmerge";

/// Leaves the module ready for the code generator. Returns its bitcode of halfway, if it may have variants.
pub fn lower(
    module: &Module<'_>,
    machine: &Machine,
    kernels: &mut [Kernel],
    family: Family,
    flags: Flags,
) -> Result<Vec<u8>, String> {
    for kernel in kernels.iter_mut() {
        kernel.ignores_groups = groups::are_ignored_by(find(module, &kernel.name)?);
    }
    inline::into_kernels(module, machine, Vec::new())?;
    for kernel in kernels.iter_mut() {
        kernel.waits_for_groups = facts::may_wait_for_groups(find(module, &kernel.name)?);
        kernel.ignores_groups &= !kernel.waits_for_groups;
    }

    let dynamic = module.declare_variable(DYNAMIC_LOCAL, module.context.int(8).array(0), space::LOCAL);
    dynamic.set_alignment(LOCAL_ALIGNMENT);
    for kernel in kernels {
        let (function, inputs) = signature::rebuild(module, kernel, Some(dynamic))?;
        let offset = |input| if let Input::Block(offset) = input { Ok(offset) } else { Err("error: unknown input\n") };
        kernel.parameters = inputs.into_iter().map(offset).collect::<Result<_, _>>()?;
        for (argument, parameter) in kernel.arguments.iter_mut().zip(function.parameters()) {
            argument.is_integer = matches!(parameter.ty().class(), Class::Integer(..=64));
        }
        state_group_size(module, function, kernel.required_size, !kernel.allows_non_uniform, family);
    }

    if family == Family::Ptx {
        ptx::move_constants_to_global(module);
    }
    module.verify()?;
    if flags.has(Flags::UNOPTIMISED) {
        // Even this code gets -O1: it removes the hidden arguments that would make HIP set up host calls.
        return machine
            .run(module, "default<O1>")
            .and_then(|()| suit_target(module, machine, family))
            .map(|()| Vec::new());
    }
    simplify(module, machine, family)?;
    rounding::pin(module);
    let halfway = module.bitcode();
    finish(module, machine, family).map(|()| halfway)
}

/// Finishes the one kernel of a module from halfway. Returns how many groups it has merged into one.
pub fn specialise(
    module: &Module<'_>,
    machine: &Machine,
    family: Family,
    (kernel, facts): (&Kernel, &Facts),
    local_bytes: [u64; 2],
) -> Result<u32, String> {
    if module.variables().any(|variable| !variable.is_read_only() && !is_local(variable)) {
        return Err("it uses the program's variables".into());
    } else if all_instructions(module).count() > MOST_SPECIALISED_INSTRUCTIONS {
        return Err("it is too large".into());
    } else if find(module, &kernel.name)?.share_of_float_loops() > MOST_FLOAT_SHARE {
        return Err("it would gain nothing".into());
    }
    assume::arguments(module, find(module, &kernel.name)?, kernel, facts);
    assume::range(module, find(module, &kernel.name)?, facts, family, 1);
    simplify(module, machine, family)?;
    let merged = merge::groups(module, machine, &kernel.name, facts, local_bytes)?;
    if merged > 1 {
        assume::range(module, find(module, &kernel.name)?, facts, family, merged);
        simplify(module, machine, family)?;
    }
    find(module, &kernel.name)?.unroll_small_loops(UNROLLED_OPERATIONS, MOST_UNROLLED);
    finish(module, machine, family).map(|()| merged)
}

fn simplify(module: &Module<'_>, machine: &Machine, family: Family) -> Result<(), String> {
    machine.run(module, FIRST_HALF)?;
    if family == Family::Ptx { arrays::promote(module, machine) } else { Ok(()) }
}

fn finish(module: &Module<'_>, machine: &Machine, family: Family) -> Result<(), String> {
    machine.run(module, SECOND_HALF).and_then(|()| suit_target(module, machine, family))
}

fn suit_target(module: &Module<'_>, machine: &Machine, family: Family) -> Result<(), String> {
    super::unset::release(module);
    rounding::release(module, family);
    if family == Family::Amdgcn {
        return machine.run(module, "amdgpu-attributor");
    }
    ptx::unlock_private(module);
    ptx::approximate(module);
    ptx::convert_by_adding(module);
    ptx::skip_needless_scaling(module);
    super::remove_compiler_fences(module);
    Ok(())
}

fn is_local(pointer: Value<'_>) -> bool {
    pointer.ty().address_space() == Some(space::LOCAL)
}

/// Whether this calls an intrinsic that involves other work-items, or has no arguments and so asks about the launch.
fn is_about_others(call: Value<'_>) -> bool {
    let is_so =
        |callee: Function<'_>| callee.parameters().is_empty() || callee.has_attribute(Place::Function, "convergent");
    call.is_machine_specific() && call.callee().is_some_and(is_so)
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Id {
    Item(usize),
    Group(usize),
}

impl Id {
    /// The id that an instruction reads from the hardware.
    fn read_by(instruction: Value<'_>) -> Option<Self> {
        let name = instruction.intrinsic()?;
        let (register, axis) = name.rsplit_once('.')?;
        let dimension = ["x", "y", "z"].iter().position(|&known| known == axis)?;
        match register {
            "nvvm.read.ptx.sreg.tid" | "amdgcn.workitem.id" => Some(Self::Item(dimension)),
            "nvvm.read.ptx.sreg.ctaid" | "amdgcn.workgroup.id" => Some(Self::Group(dimension)),
            _ => None,
        }
    }
}

/// The group size bounds how many registers a work-item may have.
fn state_group_size<'c>(
    module: &Module<'c>,
    function: Function<'c>,
    size: Option<[u32; 3]>,
    is_exact: bool,
    family: Family,
) {
    let set = |key, value: &str| function.add_attribute(Place::Function, module.context.text_attribute(key, value));
    // A larger size can never be launched, and would not compile.
    let items = |size: [u32; 3]| size.iter().fold(1, |items: u64, &side| items.saturating_mul(side.into()));
    let required = size.filter(|&size| items(size) <= MAX_GROUP_ITEMS);
    let (most, required) = (required.map_or(MAX_GROUP_ITEMS, items), required.filter(|_| is_exact));
    match (family, required) {
        (Family::Amdgcn, _) => {
            let least = required.map_or(1, items);
            set("amdgpu-flat-work-group-size", &format!("{least},{most}"));
            set("uniform-work-group-size", "true");
            required.inspect(|size| {
                function.set_metadata("reqd_work_group_size", &size.map(|side| module.context.u32(side)))
            });
        }
        (_, Some([x, y, z])) => {
            function.remove_attribute(Place::Function, "nvvm.maxntid");
            set("nvvm.reqntid", &format!("{x},{y},{z}"));
        }
        _ if most < MAX_GROUP_ITEMS => set("nvvm.maxntid", &most.to_string()),
        _ => {}
    }
}
