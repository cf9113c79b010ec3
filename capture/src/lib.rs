//! Captures: launches of kernels, with all that another driver needs to run them.
//!
//! `docs/capture.md` describes the format, which every later release must keep reading. The names of these types'
//! fields and variants are part of it.

mod read;
mod write;

pub use read::Reader;
pub use write::Writer;

use serde::{Deserialize, Serialize};

const VERSION: u32 = 1;
/// Ends the name of a record's file. The hash of its contents comes before.
const RECORD_SUFFIX: &str = ".launch.json";
const HASH_DIGITS: usize = 16;
/// The folder of the blobs, each of which has its hash for a name.
const BLOBS: &str = "data";

#[derive(Serialize, Deserialize)]
pub struct Record {
    version: u32,
    pub kernel: String,
    /// Which of the kernel's launches it is, from 1.
    pub number: u64,
    #[serde(flatten)]
    pub contents: Contents,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Contents {
    Launch(Launch),
    /// The reason why the launch could not be captured.
    LeftOut(String),
}

#[derive(Serialize, Deserialize)]
pub struct Launch {
    /// The name of the device that the application chose the kernel and its sizes for.
    pub device: String,
    pub program: Program,
    pub offset: Vec<usize>,
    pub global: Vec<usize>,
    pub local: Option<Vec<usize>>,
    pub arguments: Vec<Argument>,
    /// All that the kernel can reach, as it was when the launch began.
    pub memory: Vec<Block>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Program {
    /// Its headers stand in place of their `#include` lines.
    Source {
        text: Blob,
        options: String,
    },
    /// The constants are the specialised ones, by their ids.
    Spirv {
        module: Blob,
        constants: Vec<(u32, Vec<u8>)>,
        options: String,
    },
    Linked {
        parts: Vec<Program>,
        options: String,
    },
    /// Where the process never saw the source.
    Binary(Blob),
}

#[derive(Serialize, Deserialize)]
pub struct Argument {
    pub name: String,
    /// As OpenCL C spells it, with no typedef.
    pub base_type: String,
    #[serde(flatten)]
    pub passed: Passed,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Passed {
    /// A null pointer is eight zeros.
    Value(Vec<u8>),
    /// The size of a `local` argument.
    Local(usize),
    /// With OpenCL's tokens.
    Sampler { is_normalised: bool, addressing: u32, filter: u32 },
    /// Part or all of one of the launch's blocks.
    Memory { block: usize, offset: usize, bytes: usize },
}

/// A stretch of memory that overlaps no other of its launch.
#[derive(Serialize, Deserialize)]
pub struct Block {
    pub contents: Blob,
    /// Where it was, if the kernel can reach it by a pointer. Other blocks and arguments may hold such pointers.
    pub address: Option<u64>,
    pub image: Option<Image>,
}

/// The fields of `cl_image_format` and `cl_image_desc`.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Image {
    pub order: u32,
    pub channel: u32,
    pub kind: u32,
    pub width: usize,
    pub height: usize,
    pub depth: usize,
    pub layers: usize,
    pub row_pitch: usize,
    pub slice_pitch: usize,
}

/// Names bytes that are stored once, however many launches have them.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Blob {
    blake3: String,
    pub bytes: usize,
}

impl Blob {
    pub fn of(contents: &[u8]) -> Self {
        Self { blake3: blake3::hash(contents).to_string(), bytes: contents.len() }
    }
}

impl Record {
    pub fn new(kernel: &str, number: u64, contents: Contents) -> Self {
        Self { version: VERSION, kernel: kernel.into(), number, contents }
    }
}

impl Program {
    fn blobs(&self) -> Vec<&Blob> {
        match self {
            Self::Source { text: blob, .. } | Self::Spirv { module: blob, .. } | Self::Binary(blob) => vec![blob],
            Self::Linked { parts, .. } => parts.iter().flat_map(Self::blobs).collect(),
        }
    }

    pub fn is_from_binary(&self) -> bool {
        match self {
            Self::Linked { parts, .. } => parts.iter().any(Self::is_from_binary),
            other => matches!(other, Self::Binary(_)),
        }
    }
}

/// How the name of a record's file with these contents ends.
fn ending_for(contents: &[u8]) -> String {
    format!(".{}{RECORD_SUFFIX}", &blake3::hash(contents).to_hex()[..HASH_DIGITS])
}
