//! Bare machine code: an AMDGPU code object or PTX text, with no container around it.
//!
//! It is checked here, without loading it, and its kernels are read from its own metadata. A parameter is one of
//! the program's arguments unless its name gives it a [`role`].

mod code_object;
mod ptx;
pub mod role;

use super::llvm::{Machine, isolated, link_shared_object};
use super::{Binary, Built, Code, Family, Flags, Kind, Target};

const ELF_MAGIC: &[u8] = b"\x7fELF";

/// Reads bare code, or says what is wrong with it.
pub fn read(bytes: &[u8]) -> Result<Binary, String> {
    let (family, bytes, (processor, kernels)) = if bytes.starts_with(ELF_MAGIC) {
        (Family::Amdgcn, bytes, code_object::read(bytes)?)
    } else {
        let text = str::from_utf8(bytes).ok().filter(|text| text.contains(".version"));
        let text =
            text.ok_or("it is not a FerriCL program binary, an AMDGPU code object or PTX")?.trim_end_matches('\0');
        (Family::Ptx, text.as_bytes(), ptx::read(text)?)
    };
    let code = Some(Code { target: None, kernels, variable_bytes: 0, halfway: Vec::new(), bytes: bytes.to_vec() });
    Ok(Binary { kind: Kind::Executable, family, processor, flags: Flags::default(), bitcode: Vec::new(), code })
}

/// Builds a whole file of AMDGPU assembly, or PTX, for `target`.
pub fn assemble(target: &Target, source: &[u8]) -> Result<Built, String> {
    let (code, log) = match target.family {
        Family::Amdgcn => {
            let (target, source) = (target.clone(), source.to_vec());
            isolated(move || {
                let machine = Machine::new(target.source_triple(), &target.processor, &modes_named_in(&source))?;
                let (object, log) = machine.assemble(&source)?;
                Ok((link_shared_object(&object)?, log))
            })?
        }
        Family::Ptx => (source.to_vec(), String::new()),
        Family::X86_64 => return Err("error: the CPU takes no assembly programs\n".into()),
    };
    match read(&code).and_then(|binary| target.accepts(binary.family, &binary.processor).map(|()| binary)) {
        Ok(binary) => Ok(Built { binary, log }),
        Err(why) => Err(format!("{log}error: the program cannot be used: {why}\n")),
    }
}

/// The assembler insists that its features are those of the `.amdgcn_target` line.
fn modes_named_in(source: &[u8]) -> String {
    let source = String::from_utf8_lossy(source);
    let line = source.lines().find(|line| line.trim_start().starts_with(".amdgcn_target")).unwrap_or_default();
    let modes = ["sramecc", "xnack"].into_iter().flat_map(|mode| ['+', '-'].map(|sign| (mode, sign)));
    let named = modes.filter(|(mode, sign)| line.contains(&format!(":{mode}{sign}")));
    named.map(|(mode, sign)| format!("{sign}{mode}")).collect::<Vec<_>>().join(",")
}
