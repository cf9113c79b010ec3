//! Tells which kernel was running when a program crashed. `src/backend/cpu/running.rs` writes what this reads.

use std::io::Write;
use std::process::Command;
use tempfile::NamedTempFile;

/// Each has a word that is 1 while its kernel runs, and then the kernel's name.
const SLOTS: usize = 64;
const SLOT_BYTES: usize = 128;

/// The signals that a stray access ends in: at once, or when the C library finds its heap damaged.
const FAULTS: [i32; 6] = [libc::SIGSEGV, libc::SIGBUS, libc::SIGILL, libc::SIGFPE, libc::SIGTRAP, libc::SIGABRT];

pub struct Witness(NamedTempFile);

impl Witness {
    /// Without a folder for temporary files, the program runs all the same.
    pub fn begin(program: &mut Command) -> Option<Self> {
        let mut file = NamedTempFile::with_prefix("ferricl-running").ok()?;
        file.write_all(&[0; SLOTS * SLOT_BYTES]).ok()?;
        program.env("FERRICL_RUNNING", file.path());
        Some(Self(file))
    }

    /// `status` is as a shell gives it, since the program may be a script that has run another.
    pub fn testimony(self, status: i32, is_sanitized: bool) -> Option<String> {
        let slots = std::fs::read(self.0.path()).ok().filter(|_| is_crash(status))?;
        let name =
            |slot: &[u8]| format!("'{}'", slot[8..].split(|&byte| byte == 0).next().unwrap_or_default().escape_ascii());
        let running: Vec<_> = slots.chunks_exact(SLOT_BYTES).filter(|slot| slot[0] == 1).map(name).collect();
        let when = match slots.get(..SLOT_BYTES)? {
            _ if !running.is_empty() => format!("while kernel {} was running", running.join(" and ")),
            first if first[8] != 0 => format!("after kernel {} had run", name(first)),
            _ => return None,
        };
        let advice = if is_sanitized { "" } else { " To look for a stray access, add --sanitize." };
        Some(format!("ferricl: the program died of signal {} {when}.{advice}\n", status - 128))
    }
}

pub fn is_crash(status: i32) -> bool {
    FAULTS.contains(&(status - 128))
}
