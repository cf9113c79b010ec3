//! The built-in library: libclc under an overlay of ours, both split by name at build time. Each target's
//! `builtins.cl` makes its overlay of the headers in `cl/`.

mod archive;

pub use archive::Archive;

use super::llvm::{Editor, Function, Module};
use std::collections::{BTreeSet, HashSet};

/// An archive that the build script has packed.
macro_rules! embedded {
    ($name:literal) => {
        Archive(include_bytes!(concat!(env!("OUT_DIR"), "/", $name)))
    };
}
pub(super) use embedded;

/// It uses no instruction of any one processor.
pub static GENERIC_LIBCLC: Archive = embedded!("libclc.generic");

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
pub fn link(module: &mut Module<'_>, [overlay, libclc]: [&Archive; 2]) -> Result<(), String> {
    // libclc is asked only once the overlay has seen every wanted symbol.
    let mut asked = [HashSet::new(), HashSet::new()];
    'search: loop {
        let wanted = module.edit(undefined);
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

pub fn undefined(module: &Editor<'_>) -> Vec<String> {
    module.symbols().filter(|symbol| symbol.is_declaration()).map(|symbol| symbol.name()).collect()
}

/// Whether a function is the library's, once [`link`] has run.
pub fn is_built_in(function: Function<'_>) -> bool {
    !function.is_kernel() && !function.name().contains(OWN_SUFFIX)
}
