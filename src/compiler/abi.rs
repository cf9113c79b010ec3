//! The launch ABI, the same on every device.
//!
//! A launch is one block of bytes: a [`Header`], then each argument at its [`Argument::offset`]. A buffer is a
//! 64-bit device address, an image that of its [`ImageDescriptor`], a sampler its literal's bits in 64, and a `local`
//! argument a 32-bit offset into the launch's local memory. A GPU kernel takes the parts that it uses as separate
//! parameters; a CPU kernel takes the block. Under the sanitizer, the arguments' [extents](Kernel::extents) end it.

use super::Target;
use super::sites::{Extent, Sites};
use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};
use std::mem::offset_of;
use std::ops::Range;
use std::sync::Arc;

/// What the work-item functions answer from. Unused dimensions have size 1.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Header {
    pub global_offset: [u64; 3],
    pub global_size: [u64; 3],
    /// Of the groups that are running, which are smaller at the far edges of a non-uniform range.
    pub local_size: [u64; 3],
    pub enqueued_size: [u64; 3],
    pub group_count: [u64; 3],
    /// The id of the group that the device counts as 0: a large range takes several launches.
    pub first_group: [u64; 3],
    /// The global id of that group's first work-item.
    pub first_item: [u64; 3],
    pub dimensions: u64,
    /// 1 if the kernel may reach memory that is not its device's own, and otherwise 0.
    pub crosses_bus: u64,
    pub printf_buffer: u64,
    /// The address of a byte that turns non-zero when the kernel has to stop; 0 if it never has to.
    pub stop_flag: u64,
    /// The address of the sanitizer's [`State`](super::sites::State), for a kernel that has [`Kernel::sites`].
    pub checks: u64,
}

/// A box of groups that have one size.
#[derive(Clone, Copy)]
pub struct Part {
    pub first_group: [u64; 3],
    pub groups: [u64; 3],
    pub local_size: [u64; 3],
}

impl Part {
    pub fn is_empty(&self) -> bool {
        self.groups.contains(&0)
    }
}

impl Header {
    /// The whole groups, of which there may be none.
    pub fn bulk(&self) -> Part {
        let has_edge = |d: usize| self.group_count[d].wrapping_mul(self.enqueued_size[d]) != self.global_size[d];
        let groups = [0, 1, 2].map(|d| self.group_count[d] - u64::from(has_edge(d)));
        Part { first_group: [0; 3], groups, local_size: self.enqueued_size }
    }

    /// What a non-uniform range has besides its bulk: each edge and corner.
    pub fn edges(&self) -> impl Iterator<Item = Part> {
        let whole = self.bulk().groups;
        let part = move |edges: usize| {
            let mut part = self.bulk();
            for d in (0..3).filter(|d| edges >> d & 1 == 1) {
                (part.first_group[d], part.groups[d]) = (whole[d], self.group_count[d] - whole[d]);
                part.local_size[d] = self.global_size[d] - whole[d] * self.enqueued_size[d];
            }
            part
        };
        (1..if whole == self.group_count { 1 } else { 8 }).map(part).filter(|part| !part.is_empty())
    }

    /// Makes the groups of this size, from this one on, those that the device counts from 0.
    pub fn start_at(&mut self, first_group: [u64; 3], local_size: [u64; 3]) {
        self.first_item = [0, 1, 2].map(|d| self.global_offset[d] + first_group[d] * self.enqueued_size[d]);
        (self.first_group, self.local_size) = (first_group, local_size);
    }

    /// The offset of the word that the built-in library reads as `__ferricl_<name>()`.
    pub(super) fn word(name: &str) -> Option<u32> {
        let (field, index) = split_dimension(name).unwrap_or((name, 0));
        let start = match field {
            "global_offset" => offset_of!(Self, global_offset),
            "global_size" => offset_of!(Self, global_size),
            "local_size" => offset_of!(Self, local_size),
            "enqueued_size" => offset_of!(Self, enqueued_size),
            "group_count" => offset_of!(Self, group_count),
            "first_group" => offset_of!(Self, first_group),
            "first_item" => offset_of!(Self, first_item),
            "dimensions" => offset_of!(Self, dimensions),
            "crosses_bus" => offset_of!(Self, crosses_bus),
            "printf_buffer" => offset_of!(Self, printf_buffer),
            "stop_flag" => offset_of!(Self, stop_flag),
            "checks" => offset_of!(Self, checks),
            _ => return None,
        };
        Some((start + 8 * index) as u32).filter(|&offset| (offset as usize) < size_of::<Self>())
    }
}

/// `local_id_2` gives `local_id` and 2.
pub(super) fn split_dimension(name: &str) -> Option<(&str, usize)> {
    let (field, digit) = name.rsplit_once('_')?;
    Some((field, digit.parse().ok().filter(|&dimension| dimension < 3)?))
}

/// What an image argument points at; `builtins/cl/images.h` reads it. The layers of a 1D array are its rows.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct ImageDescriptor {
    /// The channel order above the channel type, 16 bits each.
    pub format: u32,
    pub size: [u32; 3],
    pub pixels: u64,
    pub row_pitch: u64,
    pub slice_pitch: u64,
}

/// The alignment of the local memory that `local` arguments point into: that of `long16`.
pub const LOCAL_ALIGNMENT: u32 = 128;

/// A CPU kernel runs the groups `x_begin..x_end` of one row, or those tiles if it ignores groups. `local` holds the
/// kernel's own local variables, then its `local` arguments; `state` has
/// [`Fit::group_state_bytes`] bytes.
///
/// The three words before `local` tell the address spaces apart: they hold where local memory ends, where the
/// state ends, and where the stack was before the call.
pub type CpuEntry =
    unsafe extern "C" fn(block: *const u8, x_begin: u64, x_end: u64, y: u64, z: u64, local: *mut u8, state: *mut u8);

/// How a variant has to be launched.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Fit {
    /// Each of the device's groups runs this many of the range's, which are neighbours in x.
    pub merged: u32,
    /// CPU: the work-items that run together, in x and y.
    pub tile: [u32; 2],
    /// CPU: if the kernel ignores groups, a call runs a column of tiles, and its x and y are exchanged.
    pub is_transposed: bool,
    /// CPU: its optimised code shows that [`Kernel::waits_for_groups`] was too cautious.
    pub never_waits: bool,
    /// CPU: as [`Kernel::local_bytes`].
    pub local_bytes: u64,
    /// CPU: the width of the vectors that a tile runs in.
    pub lanes: u32,
    pub(super) state_bytes: u64,
    /// Whether the tiles of a group take turns, so that each needs a state of its own.
    pub(super) takes_turns: bool,
}

impl Fit {
    pub const PLAIN: Self = Self {
        merged: 1,
        tile: [1, 1],
        is_transposed: false,
        never_waits: false,
        local_bytes: 0,
        lanes: 1,
        state_bytes: 0,
        takes_turns: false,
    };

    pub fn group_state_bytes(self, [x, y, z]: [u64; 3]) -> u64 {
        let tiles = x.div_ceil(self.tile[0].into()) * y.div_ceil(self.tile[1].into()) * z;
        self.state_bytes * if self.takes_turns { tiles } else { 1 }
    }

    /// The local memory that a group of the device needs for `local` arguments of this size.
    pub fn argument_bytes(self, bytes: u32) -> u32 {
        if self.merged == 1 { bytes } else { Self::local_step(bytes) * self.merged }
    }

    /// The room that each merged group has for `local` arguments of this size.
    pub(super) fn local_step(bytes: u32) -> u32 {
        bytes.next_multiple_of(LOCAL_ALIGNMENT)
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Kernel {
    pub name: String,
    pub arguments: Vec<Argument>,
    /// As `CL_KERNEL_ATTRIBUTES` spells them.
    pub attributes: String,
    pub required_size: Option<[u32; 3]>,
    /// How many sub-groups a group has to have.
    pub required_sub_groups: Option<u32>,
    /// How many work-items a sub-group has to have.
    pub required_sub_group_size: Option<u32>,
    /// How many its source is likely to count on, though it requires none.
    pub implied_sub_group_size: Option<u32>,
    /// Whether the local size may leave smaller groups at the edges of the range.
    pub allows_non_uniform: bool,
    pub block_bytes: u32,
    pub prints: bool,
    /// GPU: where in the block each parameter of the machine code is.
    pub parameters: Vec<u32>,
    /// GPU: the code is not ours, and reads its ids from the hardware alone. So it takes no offset and one launch.
    pub is_native: bool,
    /// CPU: the size of the kernel's own local variables, rounded up to [`LOCAL_ALIGNMENT`] if arguments follow them.
    pub local_bytes: u64,
    /// CPU: the size of a work-item's private variables.
    pub private_bytes: u64,
    /// CPU: it has to run in rows of one sub-group.
    pub uses_sub_groups: bool,
    /// Nothing that the kernel does depends on how the range is cut into groups.
    pub ignores_groups: bool,
    /// A group may wait for another, so groups have to start in order, and as many at once as there are compute units.
    pub waits_for_groups: bool,
    /// What the sanitizer checks in it, if it is on.
    pub sites: Option<Arc<Sites>>,
}

impl Kernel {
    /// The name of the kernel that constructs a C++ program's variables. The runtime runs it once, and hides it.
    pub const CONSTRUCTOR: &str = "__construct_program";

    pub(super) fn named(name: String) -> Self {
        Self { name, block_bytes: size_of::<Header>() as u32, ..Self::default() }
    }

    pub fn sub_group_size(&self, target: &Target) -> u32 {
        self.required_sub_group_size.or(self.implied_sub_group_size).unwrap_or(target.sub_group_size)
    }

    pub fn required_local(&self) -> Option<[usize; 3]> {
        self.required_size.map(|size| size.map(|side| side as usize))
    }

    /// Where a sanitized launch's block repeats the [`Extent`] of each argument, so that a variant can count on them.
    pub(super) fn extents(&self) -> Range<u32> {
        let start = self.block_bytes.next_multiple_of(8);
        start..start + (self.arguments.len() * size_of::<Extent>()) as u32
    }

    /// Whether there is an argument with this index, and it points at global or constant memory.
    pub(super) fn is_buffer(&self, index: usize) -> bool {
        self.arguments.get(index).is_some_and(|each| each.kind.is_buffer())
    }

    pub(super) fn has_local_arguments(&self) -> bool {
        self.arguments.iter().any(|argument| matches!(argument.kind, ArgumentKind::Local { .. }))
    }

    /// Gives the next argument its place in the launch block.
    pub(super) fn add_argument(
        &mut self,
        name: String,
        kind: ArgumentKind,
        size: u32,
    ) -> Result<&mut Argument, String> {
        let offset = self.block_bytes.next_multiple_of(size.min(8).next_power_of_two());
        let end = offset.checked_add(size).filter(|&end| end <= 1 << 20);
        self.block_bytes = end.ok_or_else(|| format!("the parameters of kernel '{}' are too large", self.name))?;
        Ok(self.arguments.push_mut(Argument::new(name, kind, offset, size)))
    }
}

/// A variable of the program that the host may access.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Variable {
    /// What the application calls it.
    pub name: String,
    /// What the machine code does.
    pub symbol: String,
    pub bytes: u64,
    pub is_readable: bool,
    pub is_writable: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Argument {
    pub name: String,
    pub type_name: String,
    /// The same with no typedef.
    pub base_type: String,
    /// The words `const`, `restrict` and `volatile`, as far as they apply.
    pub qualifiers: String,
    pub kind: ArgumentKind,
    pub offset: u32,
    pub size: u32,
    /// GPU: the machine code takes it as a scalar integer.
    pub is_integer: bool,
}

impl Argument {
    pub(super) fn new(name: String, kind: ArgumentKind, offset: u32, size: u32) -> Self {
        let (type_name, base_type, qualifiers) = Default::default();
        Self { name, type_name, base_type, qualifiers, kind, offset, size, is_integer: false }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ArgumentKind {
    Value,
    Global,
    Constant,
    Local {
        alignment: u32,
    },
    /// Eight bytes of PTX that may be a pointer or a number. A buffer's handle is taken as the one, all else as the
    /// other.
    GlobalOrValue,
    Image {
        shape: ImageShape,
        reads: bool,
        writes: bool,
    },
    Sampler,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ImageShape {
    Line,
    Buffer,
    Lines,
    Plane,
    Planes,
    Volume,
}

impl ArgumentKind {
    /// An image or a sampler, from its type and access qualifier as OpenCL C spells them.
    pub(super) fn opaque(type_name: &str, access: &str) -> Option<Self> {
        let shape = match &*type_name.replace("_depth", "") {
            "sampler_t" => return Some(Self::Sampler),
            "image1d_t" => ImageShape::Line,
            "image1d_buffer_t" => ImageShape::Buffer,
            "image1d_array_t" => ImageShape::Lines,
            "image2d_t" => ImageShape::Plane,
            "image2d_array_t" => ImageShape::Planes,
            "image3d_t" => ImageShape::Volume,
            _ => return None,
        };
        Some(Self::Image { shape, reads: access != "write_only", writes: access != "read_only" })
    }

    pub(super) fn is_buffer(self) -> bool {
        matches!(self, Self::Global | Self::Constant)
    }

    pub fn is_opaque(self) -> bool {
        matches!(self, Self::Image { .. } | Self::Sampler)
    }
}

/// The records that `printf` leaves in [`Header::printf_buffer`]; `builtins/cl/printf.h` writes them.
///
/// A GPU's buffer has a [`BufferHeader`](printf::BufferHeader), then records. A record is a `u32` size,
/// the format with its NUL, and the arguments. An argument is a tag, a lane size and a lane count, one byte each,
/// then its lanes; a string is its tag and its text with the NUL. Nothing is aligned.
pub mod printf {
    /// The launch's `printf_buffer` is the address of `claimed`. Users' bare code counts on what lies from there on.
    #[repr(C)]
    pub struct BufferHeader {
        /// The calls that found no room.
        pub dropped: u64,
        /// The bytes of the records so far.
        pub claimed: u32,
        pub room: u32,
    }

    pub const INTEGER: u8 = 1;
    pub const FLOAT: u8 = 2;
    /// A pointer to constant memory, which becomes a [`STRING`] if the format says `%s`.
    pub const CONSTANT_POINTER: u8 = 3;
    pub const STRING: u8 = 4;
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_bulk_and_the_edges_hold_each_work_item_once() {
        let (sizes, enqueued_size) = ([1, 4, 7, 8], [4, 2, 4]);
        for global_size in (0..64).map(|choice| [0, 2, 4].map(|shift| sizes[choice >> shift & 3])) {
            let group_count = [0, 1, 2].map(|d| u64::div_ceil(global_size[d], enqueued_size[d]));
            let header = Header { global_size, enqueued_size, group_count, ..Header::zeroed() };
            let mut visits = vec![0; global_size.iter().product::<u64>() as usize];
            for part in header.edges().chain([header.bulk()]) {
                let ids = |d: usize| {
                    let first = part.first_group[d] * enqueued_size[d];
                    first..first + part.groups[d] * part.local_size[d]
                };
                for row in ids(2).flat_map(|z| ids(1).map(move |y| z * global_size[1] + y)) {
                    ids(0).for_each(|x| visits[(row * global_size[0] + x) as usize] += 1);
                }
            }
            assert!(visits.iter().all(|&count| count == 1), "{global_size:?}");
            assert!(header.edges().all(|edge| !edge.is_empty() && edge.local_size != enqueued_size));
        }
    }
}
