//! The two front ends, clang and the SPIR-V reader, which give the same IR.

mod clang;
pub mod spirv;
mod text;

pub(super) use clang::OWN_FOLDER;

use super::llvm::{Module, Session, isolated, out_of_memory};
use super::{Options, Target};
use crate::heap;
use serde::Serialize;
use spirv::Spirv;
use std::sync::Arc;

/// Everything that shapes a compilation, but for files on disk.
#[derive(Clone, Serialize)]
pub struct Unit {
    pub target: Target,
    /// The device's extensions and OpenCL C features.
    pub language: Vec<&'static str>,
    pub options: Options,
    pub input: Input,
    /// Names and texts for `#include`, found before any on disk.
    pub headers: Vec<(Vec<u8>, Text)>,
}

#[derive(Clone, Serialize)]
pub enum Input {
    Source(Text),
    Spirv(Spirv),
}

/// A source or a header, which its program shares with each build.
pub type Text = Arc<Vec<u8>>;

/// For each byte of a source, and of SPIR-V, the most that is allocated outside LLVM: for the cache's key, and by the
/// reader.
const GROWTH_OF_SOURCE: usize = 4;
const GROWTH_OF_SPIRV: usize = 32;

impl Unit {
    /// Checks the input's size, and makes a source fit for clang. A failure is a build log.
    pub(super) fn prepare(&mut self) -> Result<(), String> {
        let headers: usize = self.headers.iter().map(|(name, text)| name.len() + text.len()).sum();
        match &mut self.input {
            Input::Source(source) => {
                text::check(source)?;
                heap::check_room(GROWTH_OF_SOURCE * (source.len() + headers)).map_err(out_of_memory)?;
                text::without_marks(source).into_iter().for_each(|clean| *source = clean.into());
                Ok(())
            }
            Input::Spirv(module) => heap::check_room(GROWTH_OF_SPIRV * module.bytes().len()).map_err(out_of_memory),
        }
    }
}

/// Takes a prepared unit. Returns the module and the warnings. `probed` hears of every path that clang looks up on disk.
pub(super) fn parse<'s>(
    session: &'s Session,
    unit: &Unit,
    probed: impl FnMut(&[u8]),
) -> Result<(Module<'s>, String), String> {
    match &unit.input {
        Input::Source(source) => clang::parse(session, source, unit, probed),
        Input::Spirv(module) => Ok((parse_spirv(session, module, unit)?, String::new())),
    }
}

/// A source that needs no other file: its headers stand in place of their `#include` lines. A failure is a build log.
pub fn inline_includes(mut unit: Unit) -> Result<Vec<u8>, String> {
    unit.prepare()?;
    let Input::Source(source) = &unit.input else { return Err("error: SPIR-V has no headers\n".into()) };
    let text = isolated(|| clang::inline_includes(source, &unit))?;
    Ok(text::without_marks(&text).unwrap_or(text))
}

fn parse_spirv<'s>(session: &'s Session, spirv: &Spirv, unit: &Unit) -> Result<Module<'s>, String> {
    let text = spirv.translate(&unit.target, &unit.options).map_err(|why| format!("error: {why}\n"))?;
    let invalid = |why| format!("error: the module breaks a rule of SPIR-V, which shows in its translation:\n{why}");
    let mut module = session.parse_text(&text).map_err(invalid)?;
    unit.target.family.source_machine(&unit.target)?.adopt(&mut module);
    module.verify().map_err(invalid)?;
    Ok(module)
}
