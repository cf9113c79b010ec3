//! Removes the metadata of type-based alias analysis. Kernels fill and read arrays through pointers of other widths,
//! and the vendors' drivers run them.
//!
//! Needs to come before any optimisation. The built-in library has none of that metadata.

use crate::compiler::llvm::Editor;

pub fn allow(module: &Editor<'_>) {
    for instruction in module.instructions() {
        ["tbaa", "tbaa.struct"].into_iter().for_each(|name| instruction.remove_metadata(name));
    }
}
