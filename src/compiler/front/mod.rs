//! The two front ends, clang and the SPIR-V reader, which give the same IR.

mod clang;
pub mod spirv;
mod text;

pub(super) use clang::OWN_FOLDER;

use super::llvm::{Module, Session};
use super::{Options, Target};
use serde::Serialize;
use spirv::Spirv;

/// Everything that shapes a compilation, but for files on disk.
#[derive(Serialize)]
pub struct Unit {
    pub target: Target,
    /// The device's extensions and OpenCL C features.
    pub language: Vec<&'static str>,
    pub options: Options,
    pub input: Input,
    /// Names and texts for `#include`, found before any on disk.
    pub headers: Vec<(Vec<u8>, Vec<u8>)>,
}

#[derive(Clone, Serialize)]
pub enum Input {
    Source(Vec<u8>),
    Spirv(Spirv),
}

/// Returns the module and the warnings. `probed` hears of every path that clang looks up on disk.
pub(super) fn parse<'s>(
    session: &'s Session,
    unit: &Unit,
    probed: impl FnMut(&[u8]),
) -> Result<(Module<'s>, String), String> {
    match &unit.input {
        Input::Source(source) => clang::parse(session, &text::prepare(source)?, unit, probed),
        Input::Spirv(module) => Ok((parse_spirv(session, module, unit)?, String::new())),
    }
}

fn parse_spirv<'s>(session: &'s Session, spirv: &Spirv, unit: &Unit) -> Result<Module<'s>, String> {
    let text = spirv.translate(&unit.target, &unit.options).map_err(|why| format!("error: {why}\n"))?;
    let invalid = |why| format!("error: the module breaks a rule of SPIR-V, which shows in its translation:\n{why}");
    let mut module = session.parse_text(&text).map_err(invalid)?;
    unit.target.family.source_machine(&unit.target)?.adopt(&mut module);
    module.verify().map_err(invalid)?;
    Ok(module)
}
