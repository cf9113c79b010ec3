//! Transfers between a file and a buffer. A GPU's memory is reached in chunks, so that disk and bus work together.

use super::Span;
use crate::backend::Address;
use crate::runtime::cl::*;
use crate::runtime::memory::Access;
use crate::runtime::queue::{Use, Work};
use crate::runtime::transfer::{self, End};
use crate::runtime::{Command, File, Queue, Result};
use std::ops::Range;
use std::slice;
use std::sync::Arc;

/// Makes the checks that both directions share, and returns the buffer's side.
fn check(queue: &Queue, span: &Span, file: &File, offset: usize, forbidden: cl_uint) -> Result<End> {
    queue.context.check_same(&file.context, "file")?;
    let range = span.range();
    let is_whole = !range.is_empty() && (range.start | range.end | offset).is_multiple_of(File::BLOCK_BYTES);
    ensure!(is_whole, CL_INVALID_VALUE, "the offsets and the size are not whole blocks of {} bytes", File::BLOCK_BYTES);
    ensure!(
        offset.checked_add(range.len()).is_some_and(|end| end <= i64::MAX as usize),
        CL_INVALID_VALUE,
        "the file offset overflows"
    );
    ensure!(file.flags != forbidden, CL_INVALID_OPERATION, "the file is not open for this direction");
    Ok(span.memory.end(Some(&queue.device))?.at(range.start))
}

impl Command {
    pub fn read_file(queue: &Queue, to: Span, file: Arc<File>, offset: usize) -> Result<Self> {
        let (end, size) = (check(queue, &to, &file, offset, CL_FILE_WRITE_ONLY_AMD)?, to.range().len());
        let is_inside = (offset + size) as u64 <= file.present_size().next_multiple_of(File::BLOCK_BYTES as u64);
        ensure!(is_inside, CL_INVALID_VALUE, "the range goes past the file's last block");
        to.memory.check_host_access(false, true)?;

        let read = move |part: Range<usize>, at: Address| {
            // SAFETY: the address is the buffer's or a chunk's, with room for the part.
            file.read(unsafe { slice::from_raw_parts_mut(at as *mut u8, part.len()) }, (offset + part.start) as u64)
        };
        let work = move || match &end.gpu {
            None => read(0..size, end.address),
            // SAFETY: the part lies within the buffer and the chunk.
            Some(gpu) => transfer::in_chunks(gpu, size, read, |part, chunk| unsafe {
                transfer::copy(&end.at(part.start), &End::host(chunk), part.len())
            }),
        };
        // After a failure the rest of the range still has to hold what it did.
        Ok(Self::new(CL_COMMAND_READ_SSG_FILE_AMD, Work::Host(Box::new(work))).transferring(size).using([Use::new(
            &to.memory,
            to.range(),
            Access::Modify,
        )]))
    }

    pub fn write_file(queue: &Queue, from: Span, file: Arc<File>, offset: usize) -> Result<Self> {
        let (end, size) = (check(queue, &from, &file, offset, CL_FILE_READ_ONLY_AMD)?, from.range().len());
        from.memory.check_host_access(true, false)?;

        let write = move |part: Range<usize>, at: Address| {
            // SAFETY: the address is the buffer's or a chunk's, and holds the part.
            file.write(unsafe { slice::from_raw_parts(at as *const u8, part.len()) }, (offset + part.start) as u64)
        };
        let work = move || match &end.gpu {
            None => write(0..size, end.address),
            // SAFETY: the part lies within the buffer and the chunk.
            Some(gpu) => transfer::in_chunks(
                gpu,
                size,
                |part, chunk| unsafe { transfer::copy(&End::host(chunk), &end.at(part.start), part.len()) },
                write,
            ),
        };
        Ok(Self::new(CL_COMMAND_WRITE_SSG_FILE_AMD, Work::Host(Box::new(work))).transferring(size).using([from.read()]))
    }
}
