//! The operations that a stream runs.

use super::recycled::Recycled;
use super::{Address, Function, gpu};
use crate::compiler::abi::Header;
use crate::compiler::facts::Opaque;
use parking_lot::Mutex;
use smallvec::SmallVec;
use std::ops::Range;
use std::sync::Arc;

#[derive(Clone)]
pub enum Op {
    /// Only takes its place in the order.
    Nothing,
    Copy(Transfer),
    Fill(Fill),
    Launch(Launch),
    /// About ranges of managed memory. It changes no byte.
    Hint(Hint, Vec<Range<Address>>),
    Sequence(Arc<Sequence>),
    /// Only a GPU takes it.
    Handshake(Arc<gpu::Handshake>),
}

#[derive(Clone, Copy)]
pub enum Hint {
    MoveToDevice,
    MoveToHost,
    Advice(Advice),
}

/// It holds until it is withdrawn, and is about the stream's device. Both vendors use these numbers.
#[derive(Clone, Copy)]
pub enum Advice {
    /// Each reader gets a copy of its own.
    ReadMostly = 1,
    NotReadMostly = 2,
    PreferDevice = 3,
    PreferNothing = 4,
    /// The device reaches the pages wherever they are, and does not draw them over.
    MapForDevice = 5,
    UnmapForDevice = 6,
}

/// Operations that are likely to be submitted together many times, on one device.
pub struct Sequence {
    pub ops: Vec<Op>,
    pub(super) replays: Mutex<gpu::Replays>,
}

impl Sequence {
    pub fn new(ops: Vec<Op>) -> Self {
        Self { ops, replays: Mutex::default() }
    }
}

/// One side of a transfer.
#[derive(Clone, Copy)]
pub struct Pitched {
    pub address: Address,
    pub row_pitch: usize,
    pub slice_pitch: usize,
    /// False if the address is in a GPU's memory.
    pub on_host: bool,
}

impl Pitched {
    pub fn linear(address: Address, on_host: bool) -> Self {
        Self { address, row_pitch: 0, slice_pitch: 0, on_host }
    }

    pub fn row(&self, row: usize, slice: usize) -> Address {
        self.address + (row * self.row_pitch + slice * self.slice_pitch) as u64
    }
}

#[derive(Clone, Copy)]
pub struct Transfer {
    pub to: Pitched,
    pub from: Pitched,
    /// Bytes in a row, rows in a slice, and slices. None is 0.
    pub extent: [usize; 3],
}

impl Transfer {
    /// The same transfer in the fewest and longest rows.
    pub fn simplified(self) -> Self {
        // Once rows are joined, slices can become rows.
        self.joined().joined()
    }

    fn joined(mut self) -> Self {
        let [width, rows, slices] = &mut self.extent;
        let sides = [&mut self.to, &mut self.from];
        if *rows == 1 {
            (*rows, *slices) = (*slices, 1);
            sides.into_iter().for_each(|side| side.row_pitch = side.slice_pitch);
        } else if sides.iter().all(|side| side.slice_pitch == side.row_pitch * *rows) {
            (*rows, *slices) = (*rows * *slices, 1);
        }
        if [self.to, self.from].iter().all(|side| side.row_pitch == *width) {
            (*width, *rows) = (*width * *rows, 1);
        }
        self
    }
}

#[derive(Clone)]
pub struct Fill {
    pub to: Pitched,
    /// As a [`Transfer`]'s.
    pub extent: [usize; 3],
    /// Its length is a power of two that divides each row's address and size.
    pub pattern: SmallVec<[u8; 16]>,
}

#[derive(Clone)]
pub struct Launch {
    pub function: Function,
    /// The launch block of [`crate::compiler::abi`]. The range is not empty.
    pub block: Recycled<u64>,
    /// What the `local` arguments take together.
    pub local_bytes: u32,
    pub batch: Batch,
    pub reach: Reach,
    pub opaque: Opaque,
}

/// What is known of the memory behind a launch's pointer arguments.
#[derive(Clone, Copy)]
pub struct Reach {
    /// The size of the largest allocation.
    pub largest: u64,
    pub are_distinct: bool,
}

impl Reach {
    pub const UNKNOWN: Self = Self { largest: u64::MAX, are_distinct: false };

    pub fn of(allocations: &mut [Range<Address>]) -> Self {
        allocations.sort_unstable_by_key(|range| range.start);
        Self {
            largest: allocations.iter().map(|range| range.end - range.start).max().unwrap_or(0),
            are_distinct: allocations.is_sorted_by(|one, next| one.end <= next.start),
        }
    }
}

/// How many groups a CPU thread takes at a time.
#[derive(Clone, Copy, Default)]
pub struct Batch {
    /// 0 leaves it to the device.
    pub groups: u32,
    /// Added to that number.
    pub modifier: i32,
}

impl Launch {
    const HEADER_WORDS: usize = size_of::<Header>() / 8;

    pub fn header(&self) -> &Header {
        &bytemuck::cast_slice(&self.block[..Self::HEADER_WORDS])[0]
    }

    pub fn header_mut(&mut self) -> &mut Header {
        &mut bytemuck::cast_slice_mut(&mut self.block[..Self::HEADER_WORDS])[0]
    }
}
