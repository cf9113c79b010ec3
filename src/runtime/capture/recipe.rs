//! What each program was made from.
//!
//! A recipe is found by the code that came of it, and so also for a binary that the application has taken out and
//! given back.

use crate::compiler::{self, Binary, Flags, Input, Kind, Options, Text, Unit};
use dashmap::DashMap;
use ferricl_capture::{Blob, Program};
use std::sync::{Arc, LazyLock};

static RECIPES: LazyLock<DashMap<Key, Arc<Recipe>>> = LazyLock::new(DashMap::new);

pub type Key = (blake3::Hash, Flags, Kind);

pub fn key(binary: &Binary) -> Key {
    let bare = binary.code.as_ref().filter(|_| binary.bitcode.is_empty());
    (blake3::hash(bare.map_or(&binary.bitcode, |code| &code.bytes)), binary.flags, binary.kind)
}

pub struct Recipe {
    /// Or else the reason why it cannot be captured.
    pub(super) program: Result<Program, String>,
    /// The contents of the program's blobs.
    pub(super) texts: Vec<(Blob, Text)>,
}

impl Recipe {
    /// Reads the unit's headers now, since they may be temporary.
    pub fn of_unit(unit: &Unit, options: &[u8]) -> Self {
        let options = String::from_utf8_lossy(&Options::without_includes(options)).into_owned();
        match &unit.input {
            Input::Source(_) => {
                let text = compiler::inline_includes(unit.clone());
                Self::of_text(text.map_err(|log| format!("its headers cannot be read: {log}")), |text| {
                    Program::Source { text, options }
                })
            }
            Input::Spirv(spirv) => {
                Self::of_text(crate::heap::copy_of(spirv.bytes()).map_err(|e| e.to_string()), |module| Program::Spirv {
                    module,
                    constants: spirv.specialised().collect(),
                    options,
                })
            }
        }
    }

    pub fn of_link(parts: &[Arc<Binary>], options: &[u8]) -> Self {
        let (parts, options): (Vec<_>, _) =
            (parts.iter().map(|part| Self::behind(part)).collect(), String::from_utf8_lossy(options).into_owned());
        let programs: Result<_, _> = parts.iter().map(|part| part.program.clone()).collect();
        let texts = parts.iter().flat_map(|part| part.texts.iter().cloned()).collect();
        Self { program: programs.map(|parts| Program::Linked { parts, options }), texts }
    }

    pub fn note_as_origin_of(self, binary: &Binary) {
        RECIPES.insert(key(binary), self.into());
    }

    /// The recipe that has been noted, or else one that is the binary itself.
    pub(super) fn behind(binary: &Binary) -> Arc<Self> {
        let itself = || Self::of_text(binary.encode().map_err(|error| error.to_string()), Program::Binary).into();
        RECIPES.get(&key(binary)).map_or_else(itself, |noted| noted.clone())
    }

    fn of_text(text: Result<Vec<u8>, String>, program: impl FnOnce(Blob) -> Program) -> Self {
        match text.map(|text| (Blob::of(&text), text)) {
            Ok((blob, text)) => Self { program: Ok(program(blob.clone())), texts: vec![(blob, text.into())] },
            Err(why) => Self { program: Err(why), texts: Vec::new() },
        }
    }
}
