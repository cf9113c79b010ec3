//! Copies and fills. Those that touch no device memory are done by the calling thread, once the stream is idle.

use super::api::Handle;
use super::call::Call;
use super::{Gpu, memory, registrations, staging};
use crate::backend::{Address, Fault, Fill, Pitched, Transfer, host_ops};

/// The vendors take pitches as 31 bits.
const MAX_PITCH: usize = i32::MAX as usize;

/// Returns whether the copy has ended, and with it all that the stream had.
///
/// # Safety
/// Both sides stay allocated until the stream has run the copy.
pub unsafe fn copy(gpu: &'static Gpu, call: &Call, stream: Handle, transfer: Transfer) -> Result<bool, Fault> {
    let simple @ Transfer { to, from, extent: [width, rows, slices] } = transfer.simplified();
    // SAFETY: the caller vouches for both sides.
    unsafe {
        if to.on_host && from.on_host {
            return gpu.drain(stream).map(|()| host_ops::copy(&simple, 0..width * rows * slices)).map(|()| true);
        } else if [to, from].iter().any(|side| memory::is_pageable(gpu, side)) {
            if rows * slices == 1 && staging::copy(gpu, stream, to, from, width)? {
                return Ok(true);
            } else if to.on_host || rows * slices > 1 {
                // The vendor would spin meanwhile.
                gpu.drain(stream)?;
            }
        }
        issue(call, stream, simple).map(|()| false)
    }
}

/// # Safety
/// As for `copy`.
unsafe fn issue(call: &Call, stream: Handle, transfer: Transfer) -> Result<(), Fault> {
    let Transfer { to, from, extent: [width, rows, slices] } = transfer;
    let bytes_alike =
        |side: Pitched| if side.on_host { registrations::bytes_alike(call.vendor, side.address) } else { usize::MAX };
    let is_plain = from.row_pitch >= width && to.row_pitch.max(from.row_pitch) <= MAX_PITCH;
    let copy_row = |mut sides: [Pitched; 2]| {
        let mut left = width;
        while left > 0 {
            let bytes = sides.into_iter().map(bytes_alike).fold(left, usize::min);
            // SAFETY: this is a part of the transfer, which the caller vouches for.
            unsafe { call.vendor.copy(sides[0].address, sides[1].address, bytes, stream) }?;
            sides.iter_mut().for_each(|side| side.address += bytes as Address);
            left -= bytes;
        }
        Ok(())
    };
    (0..slices).try_for_each(|slice| {
        let sides_at = |row| [to, from].map(|side| Pitched { address: side.row(row, slice), ..side });
        let is_alike = |&side: &Pitched| bytes_alike(side) >= (rows - 1) * side.row_pitch + width;
        match sides_at(0) {
            // SAFETY: as above.
            sides @ [to, from] if rows > 1 && is_plain && sides.iter().all(is_alike) => unsafe {
                call.vendor.copy_rows(to, from, width, rows, stream)
            },
            _ => (0..rows).try_for_each(|row| copy_row(sides_at(row))),
        }
    })
}

/// # Safety
/// The range stays allocated until the stream has run the fill.
pub unsafe fn fill(gpu: &'static Gpu, call: &Call, stream: Handle, fill: &Fill) -> Result<(), Fault> {
    let (to, [width, rows, slices]) = (fill.to, fill.extent);
    if to.on_host {
        // SAFETY: the caller vouches for the range.
        return gpu.drain(stream).map(|()| unsafe { host_ops::fill(fill, 0..width * rows * slices) });
    }
    // SAFETY: all of these are parts of the fill, which the caller vouches for.
    unsafe {
        fill_row(call, stream, to.address, width, &fill.pattern)?;
        for (filled, more) in doublings(1, rows) {
            issue(
                call,
                stream,
                Transfer { to: Pitched { address: to.row(filled, 0), ..to }, from: to, extent: [width, more, 1] }
                    .simplified(),
            )?;
        }
        let (rest, first) = (Pitched { address: to.row(0, 1), ..to }, Pitched { slice_pitch: 0, ..to });
        if slices > 1 {
            issue(call, stream, Transfer { to: rest, from: first, extent: [width, rows, slices - 1] }.simplified())
        } else {
            Ok(())
        }
    }
}

/// The steps that grow `first` things to `all` by copying what is there: how many are there, and how many to add.
fn doublings(first: usize, all: usize) -> impl Iterator<Item = (usize, usize)> {
    let sizes = std::iter::successors(Some(first), |filled| filled.checked_mul(2));
    sizes.take_while(move |&filled| filled < all).map(move |filled| (filled, filled.min(all - filled)))
}

/// # Safety
/// As for [`fill`].
unsafe fn fill_row(call: &Call, stream: Handle, to: Address, bytes: usize, mut pattern: &[u8]) -> Result<(), Fault> {
    while let (low, high) = pattern.split_at(pattern.len() / 2)
        && low == high
    {
        pattern = low;
    }
    match *pattern {
        [a] => return vendor!(call.set_8(to, a, bytes, stream)),
        [a, b] => return vendor!(call.set_16(to, u16::from_ne_bytes([a, b]), bytes / 2, stream)),
        [a, b, c, d] => return vendor!(call.set_32(to, u32::from_ne_bytes([a, b, c, d]), bytes / 4, stream)),
        _ => {}
    }
    // The vendors have no wider fill: write the pattern once, then keep doubling it.
    for (address, &word) in (to..).step_by(4).zip(pattern.as_chunks().0) {
        vendor!(call.set_32(address, u32::from_ne_bytes(word), 1, stream))?;
    }
    // SAFETY: both ranges are parts of the row, which the caller vouches for.
    doublings(pattern.len(), bytes)
        .try_for_each(|(filled, more)| unsafe { call.vendor.copy(to + filled as Address, to, more, stream) })
}
