//! Turns an AMDGPU object file into a loadable code object with lld.

use super::c_string;
use super::shim::{ferricl_lld, logged};
use parking_lot::Mutex;
use std::fs::File;
use std::io::{self, Read, Write};
use std::os::fd::{AsRawFd, FromRawFd};
use std::thread;

/// lld keeps its state in globals.
static LLD: Mutex<()> = Mutex::new(());

/// Links an object that LLVM has just emitted. lld exits the process on a malformed one.
pub fn link_shared_object(object: &[u8]) -> Result<Vec<u8>, String> {
    link(object).unwrap_or_else(|error| Err(format!("error: cannot run the linker: {error}\n")))
}

/// Given a regular file as its output, lld needs a writable folder and installs signal handlers to clean up in
/// it. Given a pipe, it does neither.
fn link(object: &[u8]) -> io::Result<Result<Vec<u8>, String>> {
    let mut input = memory_file()?;
    input.write_all(object)?;
    let (mut reader, writer) = io::pipe()?;
    let collector = thread::Builder::new().spawn(move || {
        let mut code = Vec::new();
        reader.read_to_end(&mut code).map(|_| code)
    })?;

    let [input_path, output_path] = [input.as_raw_fd(), writer.as_raw_fd()].map(|fd| format!("/proc/self/fd/{fd}"));
    let arguments = ["ld.lld", "-shared", "--threads=1", "--no-undefined", &input_path, "-o", &output_path];
    let arguments = arguments.map(c_string);
    let pointers = arguments.each_ref().map(|argument| argument.as_ptr());
    let (linked, log) = {
        let _alone = LLD.lock();
        logged(|log| llvm!(ferricl_lld(pointers.as_ptr(), pointers.len(), log)))
    };
    drop(writer);
    let code = collector.join().map_err(|_| io::Error::other("its output was lost"))??;
    Ok(if linked { Ok(code) } else { Err(log) })
}

fn memory_file() -> io::Result<File> {
    // SAFETY: the name is a C string, and a descriptor that the call returns has no other owner.
    unsafe {
        match libc::memfd_create(c"ferricl".as_ptr(), libc::MFD_CLOEXEC) {
            -1 => Err(io::Error::last_os_error()),
            descriptor => Ok(File::from_raw_fd(descriptor)),
        }
    }
}
