//! Names the CPU's kernels for `perf`, in the file where that looks for code that a process has generated.

use crate::files;
use object::{Object, ObjectSymbol, SymbolKind};
use std::io::{self, Seek, SeekFrom, Write};
use std::path::Path;

/// Adds the functions of an object file, whose symbol `entry` is loaded at `address`.
pub fn add(kernel: &str, object: &[u8], entry: &str, address: usize) -> io::Result<()> {
    let object = object::read::elf::ElfFile64::<object::Endianness>::parse(object)
        .map_err(|error| io::Error::other(error.to_string()))?;
    let entry = object.symbol_by_name(entry).ok_or(io::ErrorKind::NotFound)?;
    let mut lines = String::new();
    for function in object.symbols().filter(|each| each.kind() == SymbolKind::Text && each.section() == entry.section())
    {
        let start = (address as u64 + function.address()).wrapping_sub(entry.address());
        let own = function.name().unwrap_or_default().trim_end_matches(".own");
        let name = if function.index() == entry.index() { kernel.into() } else { format!("{kernel}: {own}") };
        lines += &format!("{start:x} {:x} {}\n", function.size(), name.escape_debug());
    }
    static WRITING: parking_lot::Mutex<bool> = parking_lot::Mutex::new(false);
    let mut is_started = WRITING.lock();
    let mut file = files::open_private(Path::new(&format!("/tmp/perf-{}.map", std::process::id())))?;
    // An earlier process may have had the same id.
    if !std::mem::replace(&mut *is_started, true) {
        file.set_len(0)?;
    }
    file.seek(SeekFrom::End(0)).and_then(|_| files::growing(|| file.write_all(lines.as_bytes())))
}
