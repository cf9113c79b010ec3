//! Checks an AMDGPU code object and reads its metadata. HIP trusts the sizes in the file, so we must not.

use super::processors::AMD_PROCESSORS;
use crate::compiler::abi::{ArgumentKind, Kernel};
use crate::compiler::role;
use object::LittleEndian as Little;
use object::elf::{self, FileHeader64};
use object::read::elf::{FileHeader, ProgramHeader, SectionHeader, Sym};
use rmpv::Value;

const HSA_ABI: u8 = 64;
const METADATA_NOTE: u32 = 32;
/// Code object versions 4 to 6.
const ABI_VERSIONS: std::ops::RangeInclusive<u8> = 2..=4;
const DESCRIPTOR_BYTES: u64 = 64;

/// Returns the target id and the kernels.
pub fn read(bytes: &[u8]) -> Result<(String, Vec<Kernel>), String> {
    let header = FileHeader64::<Little>::parse(bytes).map_err(|error| format!("its ELF header is bad: {error}"))?;
    if header.e_machine(Little) != elf::EM_AMDGPU || header.e_ident.os_abi != HSA_ABI {
        return Err("it is an ELF file, but not an AMDGPU code object".into());
    }
    if header.e_type(Little) != elf::ET_DYN {
        return Err("it is not linked".into());
    }
    if !ABI_VERSIONS.contains(&header.e_ident.abi_version) {
        return Err(format!("its code object version is {}, not 4 to 6", u32::from(header.e_ident.abi_version) + 2));
    }
    let contents = Contents::read(header, bytes).map_err(|error| format!("it is truncated or corrupt: {error}"))?;
    let metadata = contents.metadata.and_then(|mut note| rmpv::decode::read_value_with_max_depth(&mut note, 32).ok());
    let kernels =
        metadata.as_ref().and_then(|all| all["amdhsa.kernels"].as_array()).ok_or("it has no readable metadata")?;
    let kernels = kernels.iter().map(|kernel| describe(kernel, &contents.descriptors)).collect::<Result<_, _>>()?;
    Ok((target_id(header.e_flags(Little))?, kernels))
}

struct Contents<'a> {
    metadata: Option<&'a [u8]>,
    /// The symbols that name a whole kernel descriptor inside the file.
    descriptors: Vec<&'a [u8]>,
}

impl<'a> Contents<'a> {
    fn read(header: &FileHeader64<Little>, bytes: &'a [u8]) -> Result<Self, Box<dyn std::error::Error>> {
        let (segments, sections) = (header.program_headers(Little, bytes)?, header.sections(Little, bytes)?);
        let mut metadata = None;
        for segment in segments {
            let size = segment.data(Little, bytes).map_err(|()| "a segment lies outside the file")?.len() as u64;
            let end = segment.p_vaddr(Little).checked_add(segment.p_memsz(Little)).filter(|&end| end < 1 << 40);
            end.filter(|_| size <= segment.p_memsz(Little)).ok_or("a segment has an impossible size")?;
            if let Some(mut notes) = segment.notes(Little, bytes)? {
                while let Some(note) = notes.next()? {
                    metadata = metadata
                        .or((note.name() == b"AMDGPU" && note.n_type(Little) == METADATA_NOTE).then(|| note.desc()));
                }
            }
        }
        for section in sections.iter() {
            section.data(Little, bytes).and(sections.section_name(Little, section))?;
        }
        let is_loaded = |address| {
            segments.iter().any(|s| matches!(s.data_range(Little, bytes, address, DESCRIPTOR_BYTES), Ok(Some(_))))
        };
        let (symbols, mut descriptors) = (sections.symbols(Little, bytes, elf::SHT_DYNSYM)?, Vec::new());
        for symbol in symbols.iter() {
            descriptors
                .extend(Some(symbols.symbol_name(Little, symbol)?).filter(|_| is_loaded(symbol.st_value(Little))));
        }
        Ok(Self { metadata, descriptors })
    }
}

fn target_id(flags: u32) -> Result<String, String> {
    let known = AMD_PROCESSORS.iter().find(|&&(_, number)| number == flags & 0xff);
    let mut id = known.ok_or_else(|| format!("its processor, number {:#x}, is unknown", flags & 0xff))?.0.to_owned();
    for (mode, shift) in [("sramecc", 10), ("xnack", 8)] {
        // 0 and 1 stand for "unsupported" and "any".
        if let setting @ 2.. = flags >> shift & 3 {
            id += &format!(":{mode}{}", if setting == 2 { '-' } else { '+' });
        }
    }
    Ok(id)
}

fn number(value: &Value) -> Option<u32> {
    value.as_u64()?.try_into().ok()
}

fn describe(metadata: &Value, descriptors: &[&[u8]]) -> Result<Kernel, String> {
    let name = metadata[".name"].as_str().ok_or("a kernel has no name")?;
    if !metadata[".symbol"].as_str().is_some_and(|symbol| descriptors.contains(&symbol.as_bytes())) {
        return Err(format!("kernel '{name}' has no descriptor"));
    }
    let sides = metadata[".reqd_workgroup_size"].as_array().into_iter().flatten().filter_map(number);
    let required_size = sides.collect::<Vec<_>>().try_into().ok();
    let mut kernel = Kernel { is_native: true, required_size, ..Kernel::named(name.to_owned()) };
    let room = number(&metadata[".kernarg_segment_size"]).unwrap_or(0);

    for parameter in metadata[".args"].as_array().into_iter().flatten() {
        let place = number(&parameter[".offset"]).zip(number(&parameter[".size"]));
        let place = place.filter(|&(offset, size)| offset.checked_add(size).is_some_and(|end| end <= room));
        let (_, size) = place.ok_or_else(|| format!("a parameter of kernel '{name}' lies outside its segment"))?;
        let kind = match (parameter[".value_kind"].as_str().unwrap_or("nameless"), parameter[".address_space"].as_str())
        {
            (kind, _) if kind.starts_with("hidden_") => continue,
            ("by_value", _) => ArgumentKind::Value,
            ("global_buffer", Some("constant")) if size == 8 => ArgumentKind::Constant,
            ("global_buffer", _) if size == 8 => ArgumentKind::Global,
            (kind, _) => return Err(format!("kernel '{name}' has a {kind} parameter, which HIP cannot pass")),
        };
        role::add_parameter(&mut kernel, parameter[".name"].as_str().unwrap_or_default(), kind, size)?;
    }
    Ok(kernel)
}
