//! Entry points for the `ferricl` command. They are in no extension, and change with the command.

use crate::prelude::*;
use std::fmt::Write;

/// A text with one line per finding: the back end's name, a tab, `device` or `note`, a tab, and the finding.
pub extern "C" fn clGetDiagnosisFERRICL(room: usize, value: Out<u8>, size: Out<usize>) -> cl_int {
    guard(|| {
        let mut text = String::new();
        for backend in crate::loader::platform().backends() {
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
