//! From the front end's output to machine code: every pass, in order.

use super::abi::Kernel;
use super::llvm::{Machine, Module, Output, link_shared_object};
use super::spirv::FROM_SPIRV;
use super::variant::cpu::Prepared;
use super::{Code, Family, Flags, Target, builtins, passes, reflect};

/// A readable form of the machine code.
#[derive(Clone, Copy)]
pub enum Listing {
    Assembly,
    /// The optimised LLVM IR.
    Ir,
}

pub fn generate(module: &Module<'_>, target: &Target, flags: Flags) -> Result<Code, String> {
    let (machine, variable_bytes) = (target.machine()?, reflect::variable_bytes(module));
    let mut kernels = complete(module, target, &machine, flags)?;
    let (halfway, bytes) = match target.family {
        Family::X86_64 => (Vec::new(), Prepared::new(module, target, flags, &mut kernels)?.encode()),
        family => {
            (passes::gpu::lower(module, &machine, &mut kernels, family, flags)?, gpu_code(module, target, &machine)?)
        }
    };
    Ok(Code { target: Some(target.clone()), kernels, variable_bytes, halfway, bytes })
}

pub fn list(module: &Module<'_>, target: &Target, flags: Flags, listing: Listing) -> Result<Vec<u8>, String> {
    let machine = target.machine()?;
    let mut kernels = complete(module, target, &machine, flags)?;
    if target.family == Family::X86_64 {
        return Prepared::new(module, target, flags, &mut kernels)?.list(&kernels, listing);
    }
    passes::gpu::lower(module, &machine, &mut kernels, target.family, flags)?;
    match listing {
        Listing::Assembly => assembly(module, target, &machine),
        Listing::Ir => Ok(module.text().into_bytes()),
    }
}

/// What the vendor's runtime loads.
pub(super) fn gpu_code(module: &Module<'_>, target: &Target, machine: &Machine) -> Result<Vec<u8>, String> {
    match target.family {
        Family::Amdgcn => link_shared_object(&machine.emit(module, Output::Object)?),
        _ => assembly(module, target, machine),
    }
}

fn assembly(module: &Module<'_>, target: &Target, machine: &Machine) -> Result<Vec<u8>, String> {
    let text = machine.emit(module, Output::Assembly)?;
    if target.family != Family::Ptx {
        return Ok(text);
    }
    Ok(passes::gpu::ptx_text::finish(module, &String::from_utf8_lossy(&text)).into())
}

/// Gives the module its built-ins.
fn complete(module: &Module<'_>, target: &Target, machine: &Machine, flags: Flags) -> Result<Vec<Kernel>, String> {
    if target.family == Family::Ptx {
        passes::gpu::initialisers::defer_addresses(module);
    }
    passes::constructors::gather(module, target.family);
    let kernels = reflect::kernels(module, target)?;
    machine.adopt(module);

    passes::symbols::keep_only_kernels(module, machine)?;
    passes::symbols::set_apart(module);
    passes::checks::sizes(module)?;
    passes::math_intrinsics::lower(module);
    passes::aliasing::allow_type_punning(module);
    passes::alignment::raise(module);
    passes::unset::fill(module);
    passes::unspecified::define_operands(module);
    passes::unspecified::define_conversions(module);
    passes::division::guard(module);
    passes::calls::fit(module)?;
    passes::checks::calls(module)?;
    passes::unspecified::allow_in_calls(module);
    passes::checks::recursion(module, machine)?;
    if module.functions().any(|function| function.text_attribute(FROM_SPIRV).is_some()) {
        // This leaves of each built-in variable only the components that are used.
        machine.run(module, "function(sroa,instsimplify,dce),globaldce")?;
        passes::counters::narrow(module);
    }
    passes::printf::lower(module);
    if flags.has(Flags::FAST_MATH) && target.family != Family::X86_64 {
        passes::precision::relax(module);
    }
    builtins::link(module, target.family)?;
    if target.family == Family::Amdgcn {
        builtins::rocm::link(module, target)?;
    }
    passes::symbols::keep_only_kernels(module, machine)?;
    passes::symbols::check_defined(module)?;
    passes::calls::fit(module)?;
    passes::checks::calls(module)?;
    passes::unspecified::define_conversions(module);
    passes::unspecified::allow_in_calls(module);
    passes::aliasing::limit_restrict(module);
    passes::processor::answer(module, target);
    passes::collectives::give_memory(module, target);
    passes::attributes::unify(module, target.family, flags);
    if flags.has(Flags::EXACT_DIVIDE_SQRT) {
        passes::precision::make_exact(module);
    }
    Ok(kernels)
}
