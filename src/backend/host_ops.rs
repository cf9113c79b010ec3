//! Copies and fills in host memory, on the calling thread.

use super::{Address, Fill, Pitched, Transfer};
use std::arch::x86_64::{__m128i, _mm_sfence, _mm_stream_si128};
use std::ops::Range;
use std::{ptr, slice};

/// A row of this size is gone from the cache before anyone reads it.
pub const STREAMED_FROM: usize = 32 << 20;

/// Splits bytes of a box, counted as if its rows were packed, into runs: each one's length, and how to find it.
fn runs(
    [width, rows, _]: [usize; 3],
    mut bytes: Range<usize>,
) -> impl Iterator<Item = (usize, impl Fn(Pitched) -> *mut u8)> {
    std::iter::from_fn(move || {
        let (row, column) = (bytes.start / width, bytes.start % width);
        let count = bytes.len().min(width - column);
        bytes.start += count;
        (count > 0)
            .then_some((count, move |side: Pitched| (side.row(row % rows, row / rows) + column as Address) as *mut u8))
    })
}

/// Copies the given bytes of a transfer.
///
/// # Safety
/// Both sides are allocated host memory.
pub unsafe fn copy(transfer: &Transfer, bytes: Range<usize>) {
    let is_streamed = transfer.extent[0] >= STREAMED_FROM
        && transfer.to.address.abs_diff(transfer.from.address) >= transfer.extent[0] as u64;
    for (count, find) in runs(transfer.extent, bytes) {
        // SAFETY: the caller vouches for the transfer.
        unsafe {
            match (find(transfer.from), find(transfer.to)) {
                // Programs read a `CL_MEM_USE_HOST_PTR` buffer into its own memory.
                (from, to) if from == to => {}
                (from, to) if is_streamed => stream(from, to, count),
                (from, to) => ptr::copy(from, to, count),
            }
        }
    }
}

/// Copies past the cache, which saves reading the target first. The C library does so only for larger pieces.
///
/// # Safety
/// Both ranges are allocated host memory, and do not overlap.
pub unsafe fn stream(from: *const u8, to: *mut u8, count: usize) {
    let head = to.align_offset(64).min(count);
    let tail = count - (count - head) % 64;
    // SAFETY: the caller vouches for both ranges, and the streaming stores are aligned.
    unsafe {
        ptr::copy(from, to, head);
        for at in (head..tail).step_by(size_of::<__m128i>()) {
            _mm_stream_si128(to.add(at).cast(), from.add(at).cast::<__m128i>().read_unaligned());
        }
        _mm_sfence();
        ptr::copy(from.add(tail), to.add(tail), count - tail);
    }
}

/// Fills the given bytes, which begin at a multiple of the pattern's length.
///
/// # Safety
/// They are allocated host memory.
pub unsafe fn fill(fill: &Fill, bytes: Range<usize>) {
    let mut line = [0; 512];
    line.chunks_mut(fill.pattern.len()).for_each(|chunk| chunk.copy_from_slice(&fill.pattern));
    for (count, find) in runs(fill.extent, bytes) {
        // SAFETY: the caller vouches for the range.
        let (lines, rest) = unsafe { slice::from_raw_parts_mut(find(fill.to), count) }.as_chunks_mut();
        lines.fill(line);
        rest.copy_from_slice(&line[..rest.len()]);
    }
}
