//! What a launch may promise, and a variant may then assume.

use crate::compiler::abi::{Header, Kernel};
use serde::Serialize;
use std::fmt::Write;
use std::mem::offset_of;

/// A range with at most this many work-items in each dimension is small: its ids fit a signed 32-bit integer, even in
/// the lanes of a vector that stick out of it.
pub const SMALL_RANGE: u64 = (1 << 31) - 256;

/// The alignment that the widest loads and stores need.
pub(in crate::compiler) const WIDE_ALIGNMENT: u64 = 16;

/// How many groups may be merged into one, best first.
pub const MERGE_COUNTS: [u32; 2] = [4, 2];

/// For the first image and sampler arguments, the format or the sampler's bits; 0 if that is not known.
pub type Opaque = [u32; 16];

/// What holds for a launch, apart from the values in its block. A back end leaves at [`Traits::NONE`] what its target
/// makes no use of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Traits {
    pub groups: Groups,
    /// No global size is above [`SMALL_RANGE`].
    pub is_small: bool,
    pub has_no_offset: bool,
    /// An offset within any buffer fits a signed integer of this size, with a little to spare.
    pub reach_bits: u32,
    /// No two buffer arguments overlap.
    pub has_distinct_buffers: bool,
    /// If each work-item writes this much, the launch writes more than the cache holds. The kernel may then store
    /// past the cache, so a fence has to follow it.
    pub streams_from_bytes: u32,
    pub opaque: Opaque,
    /// What the `local` arguments take together.
    pub local_bytes: Option<u32>,
    /// How many groups could be merged into one, with enough left to fill the device.
    pub mergeable: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Groups {
    Any,
    Sized([u32; 3]),
    /// For a kernel that [ignores groups](Kernel::ignores_groups), and a small range. The range is cut into tiles that
    /// divide `tile` and hold at most `tile[0]` work-items. `tile` divides the range, except in x if that `is_ragged`.
    Ignored {
        tile: [u32; 2],
        is_ragged: bool,
    },
}

impl Traits {
    /// These hold for every launch.
    pub const NONE: Self = Self {
        groups: Groups::Any,
        is_small: false,
        has_no_offset: false,
        reach_bits: 64,
        has_distinct_buffers: false,
        streams_from_bytes: u32::MAX,
        opaque: [0; _],
        local_bytes: None,
        mergeable: 1,
    };

    /// For buffers of up to this size. The second step is the reach of a 32-bit index of 32-bit elements.
    pub fn reach_bits_for(bytes: u64) -> u32 {
        [32, 34].into_iter().find(|bits| bytes < (1 << (bits - 1)) - (1 << 20)).unwrap_or(64)
    }

    /// Whether every global id fits a signed 32-bit integer.
    pub(in crate::compiler) fn has_small_ids(&self) -> bool {
        self.is_small && self.has_no_offset
    }

    /// What holds for both.
    fn meet(&self, other: &Self) -> Self {
        Self {
            groups: if self.groups == other.groups { self.groups } else { Groups::Any },
            is_small: self.is_small && other.is_small,
            has_no_offset: self.has_no_offset && other.has_no_offset,
            reach_bits: self.reach_bits.max(other.reach_bits),
            has_distinct_buffers: self.has_distinct_buffers && other.has_distinct_buffers,
            streams_from_bytes: self.streams_from_bytes.max(other.streams_from_bytes),
            opaque: std::array::from_fn(|at| if self.opaque[at] == other.opaque[at] { self.opaque[at] } else { 0 }),
            local_bytes: self.local_bytes.filter(|_| self.local_bytes == other.local_bytes),
            mergeable: self.mergeable.min(other.mergeable),
        }
    }
}

/// What some launches of a kernel agree on.
#[derive(Clone, Debug, Serialize)]
pub struct Facts {
    pub traits: Traits,
    /// The launch block, or none of it.
    block: Vec<u64>,
    /// The bits of `block` that count.
    known: Vec<u64>,
}

impl Facts {
    pub const NONE: Self = Self { traits: Traits::NONE, block: Vec::new(), known: Vec::new() };

    pub fn of(block: &[u64], traits: Traits) -> Self {
        Self { traits, block: block.to_vec(), known: vec![u64::MAX; block.len()] }
    }

    /// Of a large launch on buffers of its own.
    pub(in crate::compiler) fn usual_for(kernel: &Kernel) -> Self {
        let groups = match kernel.required_size {
            _ if kernel.ignores_groups => Groups::Ignored { tile: [64, 8], is_ragged: false },
            size => size.map_or(Groups::Any, Groups::Sized),
        };
        let small = Traits { is_small: true, has_no_offset: true, reach_bits: 32, ..Traits::NONE };
        Self::of(&[], Traits { groups, has_distinct_buffers: true, ..small })
    }

    /// Forgets what does not hold for this launch too.
    pub fn widen(&mut self, block: &[u64], traits: &Traits) {
        self.known.iter_mut().zip(self.block.iter().zip(block)).for_each(|(known, (old, new))| *known &= !(old ^ new));
        self.traits = self.traits.meet(traits);
    }

    pub fn hold_for(&self, block: &[u64], traits: &Traits) -> bool {
        // Every launch asks this. A loop that never ends early is vectorised.
        let words = self.known.iter().zip(self.block.iter().zip(block));
        words.fold(0, |differing, (known, (old, new))| differing | known & (old ^ new)) == 0
            && self.traits.meet(traits) == self.traits
    }

    /// Keeps of the block what a variant can use: the range, whole integers, extents, and that pointers are aligned.
    pub fn useful_to(&self, kernel: &Kernel) -> Self {
        let nothing = vec![0; self.block.len()];
        let mut useful = Self { traits: self.traits, block: nothing.clone(), known: nothing };
        let words = [0..offset_of!(Header, printf_buffer) as u32, kernel.extents()];
        let words = words.into_iter().flat_map(|range| range.step_by(8)).map(|offset| (offset, 8));
        let integers = kernel.arguments.iter().filter(|argument| argument.is_integer);
        for (offset, size) in words.chain(integers.map(|argument| (argument.offset, argument.size))) {
            self.value(offset, size).inspect(|&value| useful.learn(offset, bits_of(size), value));
        }
        let pointers = kernel.arguments.iter().filter(|argument| argument.kind.is_buffer());
        for pointer in pointers.filter(|pointer| self.is_aligned(pointer.offset)) {
            useful.learn(pointer.offset, WIDE_ALIGNMENT - 1, 0);
        }
        useful
    }

    pub fn unmerged(&self) -> Self {
        Self { traits: Traits { mergeable: 1, ..self.traits }, ..self.clone() }
    }

    pub fn group_items(&self) -> Option<usize> {
        self.sizes("local_size").into_iter().map(|side| Some(side? as usize)).product()
    }

    fn learn(&mut self, offset: u32, bits: u64, value: u64) {
        let (word, shift) = (offset as usize / 8, offset % 8 * 8);
        self.known[word] |= bits << shift;
        self.block[word] |= value << shift;
    }

    fn bits(&self, offset: u32, bits: u64) -> Option<u64> {
        let (word, shift) = (offset as usize / 8, offset % 8 * 8);
        (self.known.get(word)? >> shift & bits == bits).then(|| self.block[word] >> shift & bits)
    }

    /// The integer of up to eight bytes at this offset of the block.
    pub(in crate::compiler) fn value(&self, offset: u32, size: u32) -> Option<u64> {
        self.bits(offset, bits_of(size))
    }

    pub(in crate::compiler) fn is_aligned(&self, offset: u32) -> bool {
        self.bits(offset, WIDE_ALIGNMENT - 1) == Some(0)
    }

    /// A word of the [`Header`], in each dimension.
    pub(in crate::compiler) fn sizes(&self, field: &str) -> [Option<u64>; 3] {
        [0, 1, 2].map(|dimension| self.value(Header::word(&format!("{field}_{dimension}"))?, 8))
    }

    /// For a reader, with a line for each known value.
    pub(in crate::compiler) fn describe(&self, kernel: &Kernel) -> String {
        let mut text = format!("{:#?}\n", self.traits);
        for field in ["global_offset", "global_size", "local_size", "group_count"] {
            if self.sizes(field) != [None; 3] {
                let sides = self.sizes(field).map(|side| side.map_or("?".into(), |side| side.to_string()));
                _ = writeln!(text, "{field} = {}", sides.join(", "));
            }
        }
        for argument in &kernel.arguments {
            match argument.is_integer.then(|| self.value(argument.offset, argument.size)).flatten() {
                Some(value) => _ = writeln!(text, "argument {:?} = {value}", argument.name),
                None if self.is_aligned(argument.offset) => {
                    _ = writeln!(text, "argument {:?} is aligned", argument.name)
                }
                None => {}
            }
        }
        text
    }
}

fn bits_of(size: u32) -> u64 {
    u64::MAX >> (64 - 8 * size)
}
