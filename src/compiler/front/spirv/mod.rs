//! Reads SPIR-V into the same LLVM IR that clang makes of source.
//!
//! The reader never calls LLVM: it writes IR as text. LLVM's parser and verifier then check every type and every
//! use, so the reader itself checks only what it needs to go on, and no module can make it build IR that is unsound.

/// Returns the reason why a module cannot be read.
macro_rules! refuse {
    ($($why:tt)+) => {
        return Err(format!($($why)+))
    };
}

mod annotations;
mod body;
mod constants;
mod declarations;
mod folding;
mod kernel;
mod lines;
mod mangle;
mod support;
mod types;
mod words;

pub use support::{CAPABILITIES, EXTENSIONS, INSTRUCTION_SETS, MINOR_VERSIONS};

use crate::compiler::{Options, Target};
use annotations::Annotations;
use declarations::Reader;
use rspirv::spirv::{Decoration, MAGIC_NUMBER, Op};
use serde::Serialize;
use std::collections::BTreeMap;
use std::sync::Arc;

type Id = u32;
type Result<T, E = String> = std::result::Result<T, E>;

/// The attribute of each function from SPIR-V, which passes structs otherwise than clang's do.
pub(in crate::compiler) const FROM_SPIRV: &str = "from-spirv";

/// The metadata of a variable that the host may access: its name there, and whether the host may read and write it.
pub(in crate::compiler) const HOST_ACCESS: &str = "host_access";

/// A module whose instructions are whole, with the values that it has been given for its specialisation constants.
#[derive(Clone, Serialize)]
pub struct Spirv {
    words: Arc<[u32]>,
    /// By `SpecId`: the size in bytes, and the value if one is given.
    constants: BTreeMap<u32, (usize, Option<u64>)>,
}

impl Spirv {
    /// In either byte order.
    pub fn has_magic(bytes: &[u8]) -> bool {
        bytes.starts_with(&MAGIC_NUMBER.to_le_bytes()) || bytes.starts_with(&MAGIC_NUMBER.to_be_bytes())
    }

    /// Checks the form alone. Whether a device can run the module shows when it is built.
    pub fn new(bytes: &[u8]) -> Result<Self> {
        let words: Arc<[u32]> = words::of(bytes)?.into();
        let instructions = words::split(&words)?;
        let annotations = Annotations::of(&instructions)?;
        let (mut sizes, mut constants) = (BTreeMap::new(), BTreeMap::new());
        for instruction in &instructions {
            let size = match instruction.op {
                Op::TypeBool => 1,
                Op::TypeInt | Op::TypeFloat => instruction.word(0)? as usize / 8,
                _ => sizes.get(&instruction.ty).copied().unwrap_or(0),
            };
            if instruction.ty == 0 {
                sizes.insert(instruction.id, size);
            } else if let Some(&[id]) = annotations.find(instruction.id, Decoration::SpecId) {
                constants.insert(id, (size.min(8), None));
            }
        }
        Ok(Self { constants, words })
    }

    pub fn bytes(&self) -> &[u8] {
        bytemuck::cast_slice(&self.words)
    }

    /// The size of a specialisation constant, if there is one with this id.
    pub fn size_of_constant(&self, id: u32) -> Option<usize> {
        self.constants.get(&id).map(|&(size, _)| size)
    }

    /// `value` has the constant's size.
    pub fn specialise(&mut self, id: u32, value: &[u8]) {
        if let Some((_, given)) = self.constants.get_mut(&id) {
            *given = Some(value.iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte)));
        }
    }

    /// The constants that have been given a value, by their ids.
    pub fn specialised(&self) -> impl Iterator<Item = (u32, Vec<u8>)> {
        self.constants.iter().filter_map(|(&id, &(size, value))| Some((id, value?.to_le_bytes()[..size].to_vec())))
    }

    pub(super) fn translate(&self, target: &Target, options: &Options) -> Result<String> {
        let instructions = words::split(&self.words)?;
        support::check(&self.words, &instructions)?;
        let given = self.constants.iter().filter_map(|(&id, &(_, value))| Some((id, value?))).collect();
        Reader::new(target, options, Annotations::of(&instructions)?, given).read(&instructions)
    }
}
