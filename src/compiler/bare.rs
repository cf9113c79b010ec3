//! Bare machine code, such as an AMDGPU code object or PTX text, with no container around it.
//!
//! Its target checks it without loading it, and reads its kernels from its own metadata. A parameter is one of the
//! program's arguments unless its name gives it a [`role`](super::role).

use super::target::BareCode;
use super::{Binary, Built, Code, Family, Flags, Kind, Target};

/// Reads bare code, or says what is wrong with it.
pub fn read(bytes: &[u8]) -> Result<Binary, String> {
    let found = Family::all().find_map(|family| Some((family, family.read_bare(bytes)?)));
    let (family, code) = found.ok_or("it is not a FerriCL program binary, an AMDGPU code object or PTX")?;
    let (BareCode { processor, kernels, bytes }, flags) = (code?, Flags::default());
    let (variable_bytes, host_variables, halfway) = Default::default();
    let code = Code { target: None, flags, kernels, variable_bytes, host_variables, halfway, bytes: bytes.to_vec() };
    Ok(Binary { kind: Kind::Executable, family, processor, flags, bitcode: Vec::new(), code: Some(code) })
}

/// Builds a whole file of assembly for `target`.
pub fn assemble(target: &Target, source: &[u8]) -> Result<Built, String> {
    let (code, log) = target.family.assemble(target, source)?;
    match read(&code).and_then(|binary| target.accepts(binary.family, &binary.processor).map(|()| binary)) {
        Ok(binary) => Ok(Built { binary, log }),
        Err(why) => Err(format!("{log}error: the program cannot be used: {why}\n")),
    }
}
