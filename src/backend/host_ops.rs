//! Copies and fills in host memory, on the calling thread.

use super::{Address, Transfer};
use std::ops::Range;
use std::{ptr, slice};

/// Copies the given bytes of a transfer, counted as if its rows were packed.
///
/// # Safety
/// Both sides are allocated host memory.
pub unsafe fn copy(transfer: &Transfer, mut bytes: Range<usize>) {
    let [width, rows, _] = transfer.extent;
    while !bytes.is_empty() {
        let (row, column) = (bytes.start / width, bytes.start % width);
        let [from, to] = [transfer.from, transfer.to].map(|side| side.row(row % rows, row / rows) + column as Address);
        let count = bytes.len().min(width - column);
        // Programs read a `CL_MEM_USE_HOST_PTR` buffer into its own memory.
        if from != to {
            // SAFETY: the caller vouches for the transfer.
            unsafe { ptr::copy(from as *const u8, to as *mut u8, count) };
        }
        bytes.start += count;
    }
}

/// Fills the given bytes, counted from `start`. They begin at a multiple of the pattern's length.
///
/// # Safety
/// They are allocated host memory.
pub unsafe fn fill(start: Address, bytes: Range<usize>, pattern: &[u8]) {
    let mut line = [0; 512];
    line.chunks_mut(pattern.len()).for_each(|chunk| chunk.copy_from_slice(pattern));
    // SAFETY: the caller vouches for the range.
    let target = unsafe { slice::from_raw_parts_mut((start as *mut u8).add(bytes.start), bytes.len()) };
    let (lines, rest) = target.as_chunks_mut();
    lines.fill(line);
    rest.copy_from_slice(&line[..rest.len()]);
}
