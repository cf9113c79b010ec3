//! Clang's front end.

use super::shim::{self, File, Invocation, Sink, logged};
use super::{Module, Session, c_string};

/// A run of `clang -cc1`.
pub struct Clang<'a> {
    pub arguments: Vec<Vec<u8>>,
    /// Names and texts, which are laid over the disk.
    pub files: Vec<(&'a [u8], &'a [u8])>,
}

impl Clang<'_> {
    /// Tells `probed` each disk path that it looks at. Returns the module, unless there were errors, and the log.
    pub fn compile<'s>(&self, session: &'s Session, probed: impl FnMut(&[u8])) -> (Option<Module<'s>>, String) {
        let (raw, log) = self.invoke(probed, |invocation| llvm!(shim::ferricl_compile(invocation, session.raw)));
        (session.own(raw).ok(), log)
    }

    /// The source with its headers in place of their `#include` lines, less those in `own_folder`; or else the log.
    pub fn inline_includes(&self, own_folder: &str) -> Result<Vec<u8>, String> {
        let (mut text, own_folder) = (Vec::new(), own_folder.as_bytes().into());
        let mut append = |part: &[u8]| text.extend_from_slice(part);
        let output = Sink::new(&mut append);
        let (succeeded, log) =
            self.invoke(|_| (), |invocation| llvm!(shim::ferricl_inline_includes(invocation, own_folder, output)));
        if succeeded { Ok(text) } else { Err(log) }
    }

    fn invoke<T>(&self, mut probed: impl FnMut(&[u8]), call: impl FnOnce(&Invocation<'_>) -> T) -> (T, String) {
        let words: Vec<_> = self.arguments.iter().map(c_string).collect();
        let argv: Vec<_> = words.iter().map(|word| word.as_ptr()).collect();
        let files: Vec<_> = self.files.iter().map(|&(name, text)| File(name.into(), text.into())).collect();
        let (arguments, argument_count, file_count) = (argv.as_ptr(), argv.len(), files.len());
        let probed = Sink::new(&mut probed);
        logged(|log| call(&Invocation { arguments, argument_count, files: files.as_ptr(), file_count, log, probed }))
    }
}
