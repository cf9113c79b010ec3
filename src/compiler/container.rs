//! Program binaries. `docs/binaries.md` describes the format, which every later release must keep reading.

use super::{Family, Flags, ID, Target, abi, bare};
use crate::heap::{self, Exhausted};
use crate::settings::SETTINGS;
use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

const MAGIC: [u8; 8] = *b"FerriCL\0";
const VERSION: u32 = 1;

/// The numbers are stored in program binaries.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
pub enum Kind {
    Object = 1,
    Library = 2,
    Executable = 3,
}

#[derive(Clone)]
pub struct Binary {
    pub kind: Kind,
    pub family: Family,
    pub processor: String,
    pub flags: Flags,
    /// The front end's output, before built-ins and lowering. Empty for bare code, which is then all there is.
    pub bitcode: Vec<u8>,
    /// An executable's machine code, if this very compiler made it.
    pub code: Option<Code>,
}

/// Its stored form may change freely, since only the compiler that wrote it reads it.
#[derive(Clone, Serialize, Deserialize)]
pub struct Code {
    /// `None` for bare code, which runs wherever it is accepted.
    pub target: Option<Target>,
    pub flags: Flags,
    pub kernels: Vec<abi::Kernel>,
    pub variable_bytes: u64,
    pub host_variables: Vec<abi::Variable>,
    /// The bitcode that [variants](super::variant) start from; empty if there are none.
    pub halfway: Vec<u8>,
    /// An AMDGPU code object or PTX text. For the CPU, an object file with the program's variables, if any can change.
    #[serde(skip)]
    pub bytes: Vec<u8>,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Header {
    magic: [u8; 8],
    version: u32,
    kind: u32,
    family: u32,
    flags: u32,
    processor: [u8; 32],
    /// Of the whole container. Sections follow the header, and a BLAKE3 hash of all before it ends the container.
    size: u64,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct SectionHeader {
    name: [u8; 8],
    size: u64,
}

const BITCODE: [u8; 8] = *b"bitcode\0";
const BARE: [u8; 8] = *b"bare\0\0\0\0";
const COMPILER: [u8; 8] = *b"compiler";
const KERNELS: [u8; 8] = *b"kernels\0";
const CODE: [u8; 8] = *b"code\0\0\0\0";

fn take<T: Pod>(bytes: &mut &[u8]) -> Option<T> {
    bytes.split_off(..size_of::<T>()).map(bytemuck::pod_read_unaligned)
}

impl Binary {
    pub fn encode(&self) -> Result<Vec<u8>, Exhausted> {
        // A vector may have twice the room that it needs, and the code is copied twice.
        let code_bytes = self.code.as_ref().map_or(0, |code| code.bytes.len() + code.halfway.len());
        heap::check_room(2 * self.bitcode.len() + 4 * code_bytes)?;
        let mut bytes = vec![0; size_of::<Header>()];
        let mut section = |name, contents: &[u8]| {
            bytes.extend(bytemuck::bytes_of(&SectionHeader { name, size: contents.len() as u64 }));
            bytes.extend(contents);
        };
        match &self.code {
            Some(Code { target: None, bytes, .. }) => section(BARE, bytes),
            code => {
                section(BITCODE, &self.bitcode);
                if let Some((code, Ok(kernels))) = code.as_ref().map(|code| (code, postcard::to_stdvec(code))) {
                    section(COMPILER, ID.as_bytes());
                    section(KERNELS, &kernels);
                    section(CODE, &code.bytes);
                }
            }
        }
        let mut processor = [0; 32];
        processor.iter_mut().zip(self.processor.bytes()).for_each(|(to, from)| *to = from);
        let (kind, family, flags) = (self.kind as u32, self.family.number(), self.flags.0);
        let size = (bytes.len() + blake3::OUT_LEN) as u64;
        let header = Header { magic: MAGIC, version: VERSION, kind, family, flags, processor, size };
        bytes[..size_of::<Header>()].copy_from_slice(bytemuck::bytes_of(&header));
        bytes.extend(*blake3::hash(&bytes).as_bytes());
        Ok(bytes)
    }

    /// How many of these bytes [`Binary::decode`] may keep.
    pub fn size_within(bytes: &[u8]) -> usize {
        let header = take::<Header>(&mut &*bytes).filter(|header| header.magic == MAGIC);
        header.map_or(bytes.len(), |header| bytes.len().min(header.size as usize))
    }

    /// Reads a container or bare code, or says what is wrong with it. Bytes after a container's end are ignored.
    pub fn decode(bytes: &[u8]) -> Result<Self, String> {
        if !bytes.starts_with(&MAGIC) {
            return bare::read(bytes);
        }
        let truncated = "it is truncated";
        let header: Header = take(&mut &*bytes).ok_or(truncated)?;
        if header.version != VERSION {
            return Err(format!("it has format version {}, and this release reads up to {VERSION}", header.version));
        }
        let whole = bytes.get(..header.size as usize).ok_or(truncated)?;
        let (body, hash) = whole.split_last_chunk::<{ blake3::OUT_LEN }>().ok_or(truncated)?;
        if blake3::hash(body) != *hash {
            return Err("its checksum is wrong".into());
        }
        Self::read(&header, body).ok_or_else(|| "it is malformed".into())
    }

    fn read(header: &Header, body: &[u8]) -> Option<Self> {
        let (mut rest, mut sections) = (body.get(size_of::<Header>()..)?, Vec::new());
        while !rest.is_empty() {
            let section: SectionHeader = take(&mut rest)?;
            sections.push((section.name, rest.split_off(..section.size as usize)?));
        }
        let section = |name| sections.iter().find(|(found, _)| *found == name).map(|&(_, contents)| contents);
        if let Some(bytes) = section(BARE) {
            return bare::read(bytes).ok();
        }
        let code = || {
            section(COMPILER).filter(|&id| id == ID.as_bytes())?;
            Some(Code { bytes: section(CODE)?.to_vec(), ..postcard::from_bytes(section(KERNELS)?).ok()? })
        };
        Some(Self {
            kind: [Kind::Object, Kind::Library, Kind::Executable].into_iter().find(|&k| k as u32 == header.kind)?,
            family: Family::with_number(header.family)?,
            processor: str::from_utf8(&header.processor).ok()?.trim_end_matches('\0').to_owned(),
            flags: Flags(header.flags),
            bitcode: section(BITCODE)?.to_vec(),
            code: code(),
        })
    }

    /// The machine code, if it is ready to load on `target`. Otherwise the bitcode has to be compiled afresh,
    /// as it also has to for a dump.
    pub fn code_for(&self, target: &Target) -> Option<&Code> {
        self.code
            .as_ref()
            .filter(|code| code.target.as_ref().is_none_or(|own| own == target && SETTINGS.dump.is_none()))
    }
}
