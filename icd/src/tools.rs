//! Entry points for the `ferricl` command. They are in no extension, and change with the command.

use crate::prelude::*;
use driver::compiler::{self, Cache, Listing, Spirv, Target};
use driver::runtime::platform;
use std::fmt::Write;

/// A text with one line per finding: the back end's name, a tab, `device` or `note`, a tab, and the finding.
pub extern "C" fn clGetDiagnosisFERRICL(room: usize, value: Out<u8>, size: Out<usize>) -> cl_int {
    guard(|| {
        let mut text = String::new();
        for backend in platform::BACKENDS.iter() {
            let devices = backend.devices.iter().map(|device| {
                let caps = device.caps();
                let (units, gib) = (caps.compute_units, caps.memory_bytes as f64 / f64::from(1 << 30));
                ("device", format!("{} ({}, {units} compute units, {gib:.1} GiB)", caps.board, caps.target.processor))
            });
            for (kind, finding) in devices.chain(backend.notes.iter().map(|note| ("note", note.replace('\n', " ")))) {
                let _ = writeln!(text, "{}\t{kind}\t{finding}", backend.name);
            }
        }
        Reply::new(room, value, size).text(text)
    })
}

/// The compile-only device for a processor such as `gfx1100` or `sm_90`; null if the compiler does not know it.
pub extern "C" fn clGetOfflineDeviceFERRICL(processor: Text) -> Raw<Device> {
    let processor = String::from_utf8_lossy(processor.bytes().unwrap_or_default());
    let nvidia =
        || Target::nvidia(processor.strip_prefix("sm_")?.parse().ok()?).filter(|target| target.processor == processor);
    let mut device = Raw::NULL;
    guard(|| {
        let target = Target::amd(&processor).or_else(nvidia);
        let target = target.ok_or_else(|| error!(CL_INVALID_VALUE, "the compiler does not know {processor}"))?;
        device = Raw::of(&platform::offline_device(target));
        Ok(())
    });
    device
}

/// A program built for one device, in the form `code`, `asm` or `ir`.
pub extern "C" fn clGetProgramFormFERRICL(
    program: Raw<Program>,
    form: Text,
    room: usize,
    value: Out<u8>,
    size: Out<usize>,
) -> cl_int {
    guard(|| {
        let program = program.get()?;
        let (device, unbuilt) =
            (&program.devices[0], || error!(CL_INVALID_PROGRAM_EXECUTABLE, "the program is not built"));
        let binary = program.build_for(device)?.binary.ok_or_else(unbuilt)?;
        let list = |listing| {
            compiler::list(&device.caps().target, binary.clone(), listing)
                .map_err(|log| error!(CL_INVALID_OPERATION, "{log}"))
        };
        Reply::new(room, value, size).list(&match form.required("form")? {
            b"asm" => list(Listing::Assembly)?,
            b"ir" => list(Listing::Ir)?,
            _ => binary.code.as_ref().ok_or_else(unbuilt)?.bytes.clone(),
        })
    })
}

/// Why a binary does not suit a device, or why SPIR-V is malformed; otherwise an empty text.
pub extern "C" fn clCheckBinaryFERRICL(
    device: Raw<Device>,
    binary: In<u8>,
    length: usize,
    room: usize,
    value: Out<u8>,
    size: Out<usize>,
) -> cl_int {
    guard(|| {
        let (device, bytes) = (device.get()?, binary.slice(length));
        let objection = match Spirv::has_magic(bytes) {
            true => Spirv::new(bytes).err(),
            false => Program::read_binary(&device, bytes).err().map(|error| error.why),
        };
        Reply::new(room, value, size).text(objection.unwrap_or_default())
    })
}

/// A text that describes the cache, after emptying it if that is asked for.
pub extern "C" fn clGetCacheFERRICL(clears: cl_bool, room: usize, value: Out<u8>, size: Out<usize>) -> cl_int {
    let describe = |cache: Cache| {
        let (folder, mib) = (cache.path.display(), |bytes| bytes as f64 / f64::from(1 << 20));
        match (if clears != 0 { cache.clear() } else { Ok(()) }).and_then(|()| cache.entries()) {
            Ok(entries) => {
                let (used, most) = (mib(entries.iter().map(|(_, found)| found.len()).sum()), mib(cache.most_bytes));
                format!("folder   {folder}\nentries  {}\nsize     {used:.1} of {most} MiB", entries.len())
            }
            Err(error) => format!("error: {folder}: {error}"),
        }
    };
    guard(|| Reply::new(room, value, size).text(Cache::get().map_or("The cache is off.".into(), describe)))
}
