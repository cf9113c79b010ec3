//! The built-in library: libclc under an overlay of ours (`cl/`), both split by name at build time.

mod archive;
pub mod rocm;

use super::Family;
use super::llvm::{Function, Module};
use archive::Archive;
use std::collections::{BTreeSet, HashSet};

macro_rules! embedded {
    ($name:literal) => {
        Archive(include_bytes!(concat!(env!("OUT_DIR"), "/", $name)))
    };
}

static GENERIC_LIBCLC: Archive = embedded!("libclc.generic");
static AMDGCN_LIBCLC: Archive = embedded!("libclc.amdgcn");
static AMDGCN_OVERLAY: Archive = embedded!("overlay.amdgcn");
static PTX_OVERLAY: Archive = embedded!("overlay.ptx");
static CPU_OVERLAY: Archive = embedded!("overlay.cpu");

/// Ends the name of each function and variable that the program defines, but for its kernels.
pub const OWN_SUFFIX: &str = ".own";

/// The name in the source: `_Z3sinf` gives `sin`.
pub fn source_name(symbol: &str) -> &str {
    let demangled = symbol.strip_prefix("_Z").and_then(|rest| {
        let (length, rest) = rest.split_at(rest.find(|c: char| !c.is_ascii_digit())?);
        rest.get(..length.parse().ok()?)
    });
    demangled.unwrap_or(symbol)
}

/// Defines each built-in that `module` uses, directly or not. Unknown names are left undefined.
pub fn link(module: &Module<'_>, family: Family) -> Result<(), String> {
    let [overlay, libclc] = match family {
        Family::Amdgcn => [&AMDGCN_OVERLAY, &AMDGCN_LIBCLC],
        Family::Ptx => [&PTX_OVERLAY, &GENERIC_LIBCLC],
        Family::X86_64 => [&CPU_OVERLAY, &GENERIC_LIBCLC],
    };
    // libclc is asked only once the overlay has seen every wanted symbol.
    let mut asked = [HashSet::new(), HashSet::new()];
    'search: loop {
        let wanted: Vec<_> = module.symbols().filter(|s| s.is_declaration()).map(|symbol| symbol.name()).collect();
        for (archive, asked) in [overlay, libclc].into_iter().zip(&mut asked) {
            let fresh = wanted.iter().filter(|&symbol| asked.insert(symbol.clone()));
            let names: BTreeSet<_> = fresh.map(|symbol| source_name(symbol)).collect();
            let members: Vec<_> = names.into_iter().filter_map(|name| archive.member(name)).collect();
            if !members.is_empty() {
                members.into_iter().try_for_each(|member| module.link_needed(member))?;
                continue 'search;
            }
        }
        return Ok(());
    }
}

/// Whether a function is the library's, once [`link`] has run.
pub fn is_built_in(function: Function<'_>) -> bool {
    !function.is_kernel() && !function.name().contains(OWN_SUFFIX)
}
