//! The files of cl_amd_liquid_flash.

use super::cl::*;
use super::handle::{Handle, object};
use super::{Context, Result};
use std::fs;
use std::io::{self, ErrorKind, Seek, SeekFrom};
use std::os::unix::fs::{FileExt, OpenOptionsExt};
use std::sync::Arc;

pub struct File {
    handle: Handle,
    pub(super) context: Arc<Context>,
    file: fs::File,
    pub(super) flags: cl_uint,
    /// When it was opened.
    pub size: u64,
}

object!(File, "file", CL_INVALID_FILE_OBJECT_AMD, context);

impl File {
    pub const BLOCK_BYTES: usize = 4096;

    /// Never creates or truncates.
    pub fn open(context: Arc<Context>, flags: cl_uint, path: &str) -> Result<Arc<Self>> {
        let is_valid = [CL_FILE_READ_ONLY_AMD, CL_FILE_WRITE_ONLY_AMD, CL_FILE_READ_WRITE_AMD].contains(&flags);
        ensure!(is_valid, CL_INVALID_VALUE, "{flags:#x} are not file flags");
        let open = || -> io::Result<_> {
            // Opening a pipe would otherwise wait for its other end.
            let mut options = fs::OpenOptions::new();
            options
                .read(flags != CL_FILE_WRITE_ONLY_AMD)
                .write(flags != CL_FILE_READ_ONLY_AMD)
                .custom_flags(libc::O_NONBLOCK);
            let mut file = options.open(path)?;
            if file.metadata()?.is_dir() {
                Err(ErrorKind::IsADirectory.into())
            } else {
                Ok((file.seek(SeekFrom::End(0))?, file))
            }
        };
        let (size, file) = open().map_err(|error| error!(CL_INVALID_VALUE, "{path} cannot be opened: {error}"))?;
        Ok(Arc::new(Self { handle: Handle::default(), context, file, flags, size }))
    }

    /// The size now, since writes may have grown the file.
    pub(super) fn present_size(&self) -> u64 {
        self.file.metadata().map_or(0, |metadata| metadata.len()).max(self.size)
    }

    /// The rest of a last, partial block reads as zeros.
    pub(super) fn read(&self, mut into: &mut [u8], mut offset: u64) -> Result<()> {
        while !into.is_empty() {
            match self.file.read_at(into, offset) {
                Ok(0) if into.len() < Self::BLOCK_BYTES => break,
                Ok(0) => return Err(failed(ErrorKind::UnexpectedEof.into())),
                Ok(count) => (into, offset) = (&mut into[count..], offset + count as u64),
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(error) => return Err(failed(error)),
            }
        }
        into.fill(0);
        Ok(())
    }

    pub(super) fn write(&self, from: &[u8], offset: u64) -> Result<()> {
        crate::files::growing(|| self.file.write_all_at(from, offset)).map_err(failed)
    }
}

fn failed(error: io::Error) -> super::Error {
    error!(CL_INVALID_OPERATION, "a file transfer failed: {error}")
}
