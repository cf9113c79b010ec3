//! Turns an AMDGPU object file into a loadable code object with lld.

use super::c_string;
use super::isolate::abandonable;
use super::shim::{ferricl_lld, logged};
use crate::{files, threads};
use parking_lot::Mutex;
use std::io::{self, Read, Write};
use std::os::fd::AsRawFd;

/// lld keeps its state in globals.
static LLD: Mutex<()> = Mutex::new(());

/// Links an object that LLVM has just emitted. lld exits the process on a malformed one.
pub fn link_shared_object(object: &[u8]) -> Result<Vec<u8>, String> {
    link(object).unwrap_or_else(|error| Err(format!("error: cannot run the linker: {error}\n")))
}

/// Given a regular file as its output, lld needs a writable folder and installs signal handlers to clean up in
/// it. Given a pipe, it does neither.
fn link(object: &[u8]) -> io::Result<Result<Vec<u8>, String>> {
    let mut input = files::in_memory(c"ferricl")?;
    files::growing(|| input.write_all(object))?;
    let ((reader, mut writer), end) = (io::pipe()?, blake3::hash(object));
    let collector = threads::spawn("link", move || read_until(end.as_bytes(), reader))?;

    let [input_path, output_path] = [input.as_raw_fd(), writer.as_raw_fd()].map(|fd| format!("/proc/self/fd/{fd}"));
    let arguments =
        ["ld.lld", "-shared", "-Bsymbolic", "--threads=1", "--no-undefined", &input_path, "-o", &output_path];
    let arguments = arguments.map(c_string);
    let pointers = arguments.each_ref().map(|argument| argument.as_ptr());
    let linked = {
        let _alone = LLD.lock();
        abandonable(true, || {
            let (linked, log) = logged(|log| llvm!(ferricl_lld(pointers.as_ptr(), pointers.len(), log)));
            if linked { Ok(()) } else { Err(log) }
        })
    };
    let written = writer.write_all(end.as_bytes());
    let code = collector.join().map_err(|_| io::Error::other("its output was lost"))??;
    written.map(|()| linked.map(|()| code))
}

/// A forked child may keep the pipe open, so a mark ends the output.
fn read_until(end: &[u8], mut pipe: impl Read) -> io::Result<Vec<u8>> {
    let (mut code, mut chunk) = (Vec::new(), [0; 1 << 16]);
    while !code.ends_with(end) {
        match pipe.read(&mut chunk) {
            Ok(0) => return Err(io::ErrorKind::UnexpectedEof.into()),
            Ok(count) => code.try_reserve(count).map(|()| code.extend(&chunk[..count]))?,
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
    code.truncate(code.len() - end.len());
    Ok(code)
}
