//! GPU kernels, compiled once more for what their launches have in common.
//!
//! A GPU executable keeps its [`Code::halfway`] bitcode, from which both the general code and each variant are
//! finished. A variant takes the same parameters as the general code, and gives the same bits.

use super::Opaque;
use crate::compiler::abi::{ArgumentKind, Header, Kernel, LOCAL_ALIGNMENT};
use crate::compiler::llvm::{Context, isolated};
use crate::compiler::{Code, Target, cache, lower, passes};
use crate::settings::{SETTINGS, Specialise};
use serde::{Deserialize, Serialize};
use std::sync::{Arc, OnceLock};

/// Variants are only for ranges of at most this size in each dimension.
pub const MOST_ITEMS: u64 = i32::MAX as u64;

/// The alignment that the widest loads and stores need.
pub(in crate::compiler) const WIDE: u64 = 16;

/// What a launch has beside its block.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Traits {
    pub opaque: Opaque,
    /// What the `local` arguments take together.
    pub local_bytes: Option<u32>,
    /// No two buffer arguments overlap.
    pub has_distinct_buffers: bool,
    /// How many groups could be merged into one, with enough left to fill the device.
    pub mergeable: u32,
}

impl Traits {
    fn shared_with(self, other: Self) -> Self {
        Self {
            opaque: std::array::from_fn(|at| if self.opaque[at] == other.opaque[at] { self.opaque[at] } else { 0 }),
            local_bytes: self.local_bytes.filter(|_| self.local_bytes == other.local_bytes),
            has_distinct_buffers: self.has_distinct_buffers && other.has_distinct_buffers,
            mergeable: self.mergeable.min(other.mergeable),
        }
    }
}

/// What some launches of a kernel agree on.
#[derive(Clone, Debug, Serialize)]
pub struct Facts {
    block: Vec<u64>,
    /// The bits of `block` that count.
    known: Vec<u64>,
    pub(in crate::compiler) traits: Traits,
}

impl Facts {
    pub fn of(block: &[u64], traits: Traits) -> Self {
        Self { block: block.to_vec(), known: vec![u64::MAX; block.len()], traits }
    }

    /// Forgets what does not hold for this launch too.
    pub fn widen(&mut self, block: &[u64], traits: Traits) {
        self.known.iter_mut().zip(self.block.iter().zip(block)).for_each(|(known, (old, new))| *known &= !(old ^ new));
        self.traits = self.traits.shared_with(traits);
    }

    pub fn hold_for(&self, block: &[u64], traits: Traits) -> bool {
        // Every launch asks this. A loop that never ends early is vectorised.
        let words = self.known.iter().zip(self.block.iter().zip(block));
        words.fold(0, |differing, (known, (old, new))| differing | known & (old ^ new)) == 0
            && self.traits.shared_with(traits) == self.traits
    }

    /// Keeps what a variant can use: the range, whole integers, and that pointers are aligned.
    pub fn useful_to(&self, kernel: &Kernel) -> Self {
        let mut useful = Self::of(&vec![0; self.block.len()], self.traits);
        useful.known.fill(0);
        let range = (0..std::mem::offset_of!(Header, printf_buffer) as u32).step_by(8).map(|offset| (offset, 8));
        let integers = kernel.arguments.iter().filter(|argument| argument.is_integer);
        for (offset, size) in range.chain(integers.map(|argument| (argument.offset, argument.size))) {
            self.value(offset, size).inspect(|&value| useful.learn(offset, bits_of(size), value));
        }
        let pointers =
            kernel.arguments.iter().filter(|a| matches!(a.kind, ArgumentKind::Global | ArgumentKind::Constant));
        for pointer in pointers.filter(|pointer| self.is_aligned(pointer.offset)) {
            useful.learn(pointer.offset, WIDE - 1, 0);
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
        (self.known[word] >> shift & bits == bits).then_some(self.block[word] >> shift & bits)
    }

    /// The integer of up to eight bytes at this offset of the block.
    pub(in crate::compiler) fn value(&self, offset: u32, size: u32) -> Option<u64> {
        self.bits(offset, bits_of(size))
    }

    pub(in crate::compiler) fn is_aligned(&self, offset: u32) -> bool {
        self.bits(offset, WIDE - 1) == Some(0)
    }

    /// A word of the [`Header`], in each dimension.
    pub(in crate::compiler) fn sizes(&self, field: &str) -> [Option<u64>; 3] {
        [0, 1, 2].map(|dimension| self.value(Header::word(&format!("{field}_{dimension}"))?, 8))
    }
}

fn bits_of(size: u32) -> u64 {
    u64::MAX >> (64 - 8 * size)
}

#[derive(Serialize, Deserialize)]
pub struct Variant {
    /// Each of the device's groups runs this many of the range's, which are neighbours in x. It needs that many
    /// times the [`Variant::local_step`] of the arguments' local memory.
    pub merged: u32,
    /// As [`Code::bytes`].
    pub bytes: Vec<u8>,
}

impl Variant {
    /// How many groups may be merged, best first.
    pub const MERGE_COUNTS: [u32; 2] = [4, 2];

    /// The room that each merged group has for `local` arguments of this size.
    pub fn local_step(bytes: u32) -> u32 {
        bytes.next_multiple_of(LOCAL_ALIGNMENT)
    }
}

/// What a program's variants are made from.
pub struct Source {
    target: Target,
    halfway: Vec<u8>,
    digest: OnceLock<blake3::Hash>,
    /// The local memory that a group may have, and a compute unit.
    local_bytes: [u64; 2],
}

impl Source {
    /// `None` for code that has no variants.
    pub fn of(code: &Code, local_bytes: [u64; 2]) -> Option<Self> {
        let target =
            code.target.clone().filter(|_| !code.halfway.is_empty() && SETTINGS.specialise != Specialise::Off)?;
        Some(Self { target, halfway: code.halfway.clone(), digest: OnceLock::new(), local_bytes })
    }

    /// An error says why the general code has to do.
    pub fn variant(self: &Arc<Self>, kernel: &Kernel, facts: &Facts) -> Result<Variant, String> {
        let digest = self.digest.get_or_init(|| blake3::hash(&self.halfway));
        let entry = cache::Entry::named(&(&self.target, digest.as_bytes(), self.local_bytes, &kernel.name, facts));
        if let Some(variant) = entry.load_value() {
            return Ok(variant);
        }
        let (source, kernel, facts) = (self.clone(), kernel.clone(), facts.clone());
        isolated(move || source.generate(&kernel, &facts)).inspect(|variant| entry.store_value(variant))
    }

    fn generate(&self, kernel: &Kernel, facts: &Facts) -> Result<Variant, String> {
        let (context, machine) = (Context::default(), self.target.machine()?);
        let module = context.extract(&self.halfway, &kernel.name, &machine)?;
        let merged = passes::gpu::specialise(&module, &machine, self.target.family, (kernel, facts), self.local_bytes)?;
        Ok(Variant { merged, bytes: lower::gpu_code(&module, &self.target, &machine)? })
    }
}
