//! The in-process compiler: OpenCL C and SPIR-V to amdgcn, PTX and host code.
//!
//! [`front`] runs clang or the SPIR-V reader. What it yields is kept in every [`Binary`]. [`lower`] and [`variant`]
//! turn that into machine code whose kernels follow the launch ABI of [`abi`], by running the [`pipeline`] that each of
//! the [`targets`] lists. A failure is a build log.

pub mod abi;
mod bare;
mod budget;
mod builtins;
mod cache;
mod container;
pub mod facts;
mod field;
mod flow;
mod frame;
mod front;
mod graph;
mod ignored_options;
mod llvm;
mod lower;
mod options;
mod passes;
mod pipeline;
mod role;
pub mod sites;
mod target;
mod targets;
pub mod variant;

pub use bare::assemble;
pub use cache::Folder as Cache;
pub use container::{Binary, Code, Kind};
pub use field::Field;
pub use front::spirv::{self, Spirv};
pub use front::{Input, Text, Unit, inline_includes};
pub use llvm::{Image, make_room, out_of_memory};
pub use lower::Listing;
pub use options::{Flags, Options};
pub use target::{DotProducts, Family, Target};

use llvm::{Module, Session, isolated};
use std::sync::Arc;

/// Changes whenever the compiler's sources, LLVM or libclc do.
pub const ID: &str = env!("FERRICL_COMPILER_ID");

pub struct Built {
    pub binary: Binary,
    /// The compiler's warnings.
    pub log: String,
}

/// Compiles one source to an object or straight to an executable.
pub fn compile(mut unit: Unit, kind: Kind) -> Result<Built, String> {
    unit.prepare()?;
    if let (Input::Source(source), None) = (&unit.input, &unit.options.source_path)
        && unit.options.flags.has(Flags::DEBUG)
    {
        // Debuggers and profilers read the source from a file.
        unit.options.source_path = Cache::get().and_then(|cache| cache.keep_text(source));
    }
    let entry = cache::Entry::of(&unit, kind);
    if let Some(built) = entry.load() {
        return Ok(built);
    }
    let (built, inputs) = isolated(|| {
        let (session, mut inputs) = (Session::default(), cache::Inputs::default());
        let (mut module, log) = front::parse(&session, &unit, |path| inputs.record(path))?;
        match finish(&mut module, &unit.target, unit.options.flags, kind) {
            Ok(binary) => Ok((Built { binary, log }, inputs)),
            Err(errors) => Err(log + &errors),
        }
    })?;
    entry.store(&built, inputs);
    Ok(built)
}

/// Links objects and libraries into a library or an executable. An executable may be its only input.
pub fn link(target: &Target, parts: Vec<Arc<Binary>>, kind: Kind, demands: Flags) -> Result<Built, String> {
    isolated(|| {
        let session = Session::default();
        let mut units = parts.iter().map(|part| session.parse(&part.bitcode)).collect::<Result<Vec<_>, _>>()?;
        passes::check_declarations(&mut units)?;
        let mut units = units.into_iter();
        let mut module = units.next().ok_or("error: nothing to link\n")?;
        units.try_for_each(|unit| module.link(unit))?;
        module.verify()?;
        let flags = parts.iter().map(|part| part.flags).reduce(Flags::linked_with).unwrap_or_default() | demands;
        Ok(Built { binary: finish(&mut module, target, flags, kind)?, log: String::new() })
    })
}

/// Compiles an executable's bitcode again, to text.
pub fn list(target: &Target, binary: Arc<Binary>, listing: Listing) -> Result<Vec<u8>, String> {
    isolated(|| lower::list(&mut Session::default().parse(&binary.bitcode)?, target, binary.flags, listing))
}

fn finish(module: &mut Module<'_>, target: &Target, flags: Flags, kind: Kind) -> Result<Binary, String> {
    let bitcode = module.bitcode();
    let code = (kind == Kind::Executable).then(|| lower::generate(module, target, flags)).transpose()?;
    Ok(Binary { kind, family: target.family, processor: target.processor.clone(), flags, bitcode, code })
}
