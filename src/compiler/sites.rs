//! What a sanitized kernel and the runtime agree on: the *sites* at which it checks something, the state that a launch
//! gives it, and the findings that it leaves. `builtins/cl/sanitizer.h` has the kernel's side.

use super::Field;
use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

/// Sites, frames and objects are named by their indices here.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Sites {
    pub sites: Vec<Site>,
    pub frames: Vec<Frame>,
    pub objects: Vec<Object>,
    /// The sites that check for races in local memory, by the number that a [`LocalCell`] has room for.
    pub local_races: Vec<u32>,
    /// What the kernel's own local variables take, among the bytes that have cells.
    pub local_bytes: u64,
    /// It has pointers whose object has to be found among the [`Allocation`]s.
    pub looks_up_pointers: bool,
    /// The work-items of a sub-group have a barrier of their own, so only different sub-groups count as racing.
    pub has_sub_group_barriers: bool,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Site {
    pub check: Check,
    pub frame: Option<u32>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Check {
    /// That an access is within its object, allowed there, and has this alignment.
    Bounds(Effect, u32),
    LocalRace(Effect),
    GlobalRace(Effect),
    /// That what is read has been written.
    Written,
    /// That the whole work-group is here.
    Group,
    SubGroup,
}

/// What an access does. The numbers are those in a cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Effect {
    Read = 1,
    Write = 2,
    Atomic = 3,
}

/// A place in the source.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Frame {
    pub function: String,
    pub file: String,
    /// From 1; 0 if it is not known.
    pub line: u32,
    pub column: u32,
    /// Of that line; empty if it is not known.
    pub text: String,
    pub caller: Option<u32>,
}

/// What a pointer may point into, apart from an [`Allocation`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Object {
    Argument(usize),
    /// `space` is `private`, `local` or `program`.
    Variable {
        name: String,
        space: String,
        bytes: u64,
    },
    Null,
    Unknown,
}

/// Set in the number of an object that is the index of an [`Allocation`].
pub const ALLOCATION: u32 = 1 << 31;

/// What the launch's header points at. An [`Extent`] for each argument follows it, and then the [`Allocation`]s.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct State {
    /// The address of a word that is 1 after any finding. A [`Finding`] for each site follows that. All start as zero.
    pub findings: u64,
    /// The address of some *slots*, which start as zero. Each has a [`LocalCell`] for every four bytes of local memory.
    pub cells: u64,
    pub slot_bytes: u64,
    /// A group takes the slot that so many low bits of its linear id name. The other bits are its *round*.
    pub slot_bits: u64,
    /// Odd, and above every round.
    pub rounds: u64,
    pub allocation_count: u64,
    /// On the CPU, the address of an [`Observe`]; the function gets that address too.
    pub observer: u64,
}

/// Where a pointer argument lies in its object.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Extent {
    pub offset: u64,
    /// The object's size, or 0 if it must not be read.
    pub readable: u64,
    pub writable: u64,
    /// For a `local` argument, where it starts among the bytes that have cells.
    pub local_start: u64,
}

/// The first is [`Allocation::UNKNOWN`]. The others are in order, and do not touch each other.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Allocation {
    pub base: u64,
    pub size: u64,
    pub readable: u64,
    pub writable: u64,
}

impl Allocation {
    /// Holds every address, so that only the alignment is checked.
    pub const UNKNOWN: Self = Self { base: 3 << 62, size: 1 << 63, readable: 1 << 63, writable: 1 << 63 };
}

/// How often a site's check has failed, and how it did first.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Finding {
    pub count: u64,
    pub object: u64,
    pub offset: i64,
    /// The size of the access, or for a race the other access: a [`LocalCell`], or what the observer has returned.
    pub detail: u64,
    /// The work-item's global linear id.
    pub item: u64,
}

/// The fields of the word that tells of an access to four bytes of local memory. The lowest four bits are its bytes.
pub struct LocalCell;

impl LocalCell {
    pub const EFFECT: Field = Field { shift: 4, bits: 2 };
    /// A hash of what was written.
    pub const VALUE: Field = Field { shift: 6, bits: 6 };
    /// The local linear id.
    pub const ITEM: Field = Field { shift: 12, bits: 12 };
    /// Other work-items have done the same.
    pub const MANY: Field = Field { shift: 24, bits: 1 };
    /// An index into [`Sites::local_races`].
    pub const SITE: Field = Field { shift: 25, bits: 12 };
    /// The barriers passed so far, times [`State::rounds`], plus the group's round.
    pub const EPOCH: Field = Field { shift: 37, bits: 27 };
}

/// Tells the runtime of an access: its address, size, work-group, and [`Observed`] fields, and the barriers passed so far.
/// The lowest bit of the result says that nobody has written the memory, and the other bits tell of a racing access.
pub type Observe =
    unsafe extern "C" fn(observer: u64, address: u64, bytes: u64, group: u64, fields: u64, epoch: u32) -> u64;

pub struct Observed;

impl Observed {
    pub const EFFECT: Field = Field { shift: 0, bits: 2 };
    pub const IS_LOCAL: Field = Field { shift: 2, bits: 1 };
    pub const MAY_RACE: Field = Field { shift: 3, bits: 1 };
    pub const VALUE: Field = Field { shift: 4, bits: 8 };
    pub const ITEM: Field = Field { shift: 12, bits: 12 };
    pub const SITE: Field = Field { shift: 32, bits: 24 };
}
