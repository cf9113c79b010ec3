//! The geometry of rectangular transfers.

use crate::runtime::Result;
use crate::runtime::cl::CL_INVALID_VALUE;
use std::ops::Range;

/// A box of bytes in linear memory.
#[derive(Clone, Copy)]
pub struct Rectangle {
    pub(super) start: usize,
    /// Just past the last byte.
    pub(super) end: usize,
    pub(super) row_pitch: usize,
    pub(super) slice_pitch: usize,
    pub(super) extent: [usize; 3],
}

impl Rectangle {
    /// A pitch of 0 means tightly packed.
    pub fn new(origin: [usize; 3], extent: [usize; 3], row_pitch: usize, slice_pitch: usize) -> Result<Self> {
        let shape = Self::pitched(origin, extent, row_pitch, slice_pitch)?;
        ensure!(
            shape.slice_pitch.is_multiple_of(shape.row_pitch),
            CL_INVALID_VALUE,
            "the slice pitch {slice_pitch} is not whole rows"
        );
        Ok(shape)
    }

    /// The gaps between its rows count too.
    pub(in crate::runtime) fn spans_any_of(&self, bytes: &Range<usize>) -> bool {
        self.start < bytes.end && bytes.start < self.end
    }

    /// The same, with slices at any distance.
    pub(in crate::runtime) fn pitched(
        origin: [usize; 3],
        extent: [usize; 3],
        row_pitch: usize,
        slice_pitch: usize,
    ) -> Result<Self> {
        ensure!(!extent.contains(&0), CL_INVALID_VALUE, "the region {extent:?} is empty");
        let overflow = || error!(CL_INVALID_VALUE, "the region {extent:?} at {origin:?} overflows the address space");
        let row_pitch = if row_pitch == 0 { extent[0] } else { row_pitch };
        ensure!(row_pitch >= extent[0], CL_INVALID_VALUE, "the row pitch {row_pitch} is less than the region's width");
        let packed = row_pitch.checked_mul(extent[1]).ok_or_else(overflow)?;
        let slice_pitch = if slice_pitch == 0 { packed } else { slice_pitch };
        ensure!(
            slice_pitch >= packed,
            CL_INVALID_VALUE,
            "the slice pitch {slice_pitch} is less than {} rows",
            extent[1]
        );

        let offset =
            |[x, y, z]: [usize; 3]| z.checked_mul(slice_pitch)?.checked_add(y.checked_mul(row_pitch)?)?.checked_add(x);
        let start = offset(origin).ok_or_else(overflow)?;
        let span = offset([extent[0], extent[1] - 1, extent[2] - 1]);
        let end = span.and_then(|span| start.checked_add(span)).ok_or_else(overflow)?;
        Ok(Self { start, end, row_pitch, slice_pitch, extent })
    }

    /// `size` bytes in a row, which may be none.
    pub fn linear(offset: usize, size: usize) -> Result<Self> {
        let end = offset
            .checked_add(size)
            .ok_or_else(|| error!(CL_INVALID_VALUE, "offset {offset} + size {size} overflows"))?;
        Ok(Self { start: offset, end, row_pitch: size, slice_pitch: size, extent: [size, 1, 1] })
    }

    /// Its rows, packed.
    ///
    /// # Safety
    /// It lies in host memory that starts at `base`.
    pub(in crate::runtime) unsafe fn gather(&self, base: u64) -> Vec<u8> {
        // SAFETY: the caller vouches for every row.
        let rows = self
            .rows(base as usize)
            .map(|row| unsafe { std::slice::from_raw_parts(row.start as *const u8, row.len()) });
        rows.collect::<Vec<_>>().concat()
    }

    pub(in crate::runtime) fn is_solid(&self) -> bool {
        self.end - self.start == self.extent.iter().product::<usize>()
    }

    /// The rows in rising order, moved by `shift`.
    fn rows(&self, shift: usize) -> impl Iterator<Item = Range<usize>> {
        let starts = (0..self.extent[2])
            .flat_map(move |z| (0..self.extent[1]).map(move |y| z * self.slice_pitch + y * self.row_pitch));
        starts.map(move |offset| shift + self.start + offset).map(|start| start..start + self.extent[0])
    }

    /// Whether two rectangles in the same memory share a byte, once each is moved by its shift.
    pub(super) fn overlaps(&self, shift: usize, other: &Self, other_shift: usize) -> bool {
        if self.end + shift <= other.start + other_shift || other.end + other_shift <= self.start + shift {
            return false;
        }
        let mut theirs = other.rows(other_shift).peekable();
        self.rows(shift).any(|row| {
            while theirs.next_if(|their| their.end <= row.start).is_some() {}
            theirs.peek().is_some_and(|their| their.start < row.end)
        })
    }
}
