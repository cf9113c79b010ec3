//! What a launch's pointers may reach, as it is when the launch is enqueued.

use super::{Written, checks, host};
use crate::backend::Address;
use crate::compiler::abi::ArgumentKind;
use crate::compiler::sites::{Allocation, Extent, Sites};
use crate::heap;
use crate::runtime::cl::*;
use crate::runtime::kernel::Given;
use crate::runtime::pointers::{self, Kind, Owner};
use crate::runtime::program::Entry;
use crate::runtime::queue::Resources;
use crate::runtime::{Context, Device, Kernel, Memory, Result};
use std::sync::Arc;

/// No process has memory below this address.
const NULL_BYTES: u64 = 4096;

pub struct Plan {
    pub(super) entry: Arc<Entry>,
    pub(super) sites: Arc<Sites>,
    /// For each argument.
    pub(super) arguments: Vec<(Extent, Region)>,
    /// As the kernel's [`Allocation`]s; empty if it looks up no pointer.
    pub(super) regions: Vec<Region>,
    /// The bytes of local memory that need cells.
    pub(super) local_bytes: u64,
    /// The buffers whose writes are tracked, each with the address of its storage and the end of that.
    pub(super) tracked: Vec<(Address, Address, Arc<Written>)>,
}

/// An object that the runtime knows.
#[derive(Clone, Copy)]
pub struct Region {
    pub what: What,
    pub base: Address,
    pub size: u64,
    /// `CL_MEM_READ_ONLY`, `CL_MEM_WRITE_ONLY`, or neither.
    pub flags: cl_mem_flags,
    /// All of it is mapped, and only for reading.
    pub is_lent: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum What {
    Buffer,
    SubBuffer,
    Svm,
    Usm,
    Local,
    Freed,
    Null,
    Unknown,
}

impl Region {
    pub const UNKNOWN: Self = Self::new(What::Unknown, Allocation::UNKNOWN.base, Allocation::UNKNOWN.size);
    pub const NULL: Self = Self::new(What::Null, 0, NULL_BYTES - 1);

    pub const fn new(what: What, base: Address, size: u64) -> Self {
        Self { what, base, size, flags: 0, is_lent: false }
    }

    fn of_buffer(memory: &Memory, device: &Arc<Device>) -> Result<Self> {
        let what = if memory.parent.is_some() { What::SubBuffer } else { What::Buffer };
        let flags = checked_flags(memory);
        let is_lent = checks().is_some_and(|checks| checks.host)
            && memory.mappings.has_all_of(memory.size)
            && !memory.mappings.are_written(0..memory.size);
        Ok(Self { what, base: memory.address(Some(device))?, size: memory.size as u64, flags, is_lent })
    }

    fn of_allocation(allocation: &pointers::Allocation) -> Self {
        let what = match allocation.kind {
            Kind::Buffer => What::Buffer,
            kind if kind.is_usm() => What::Usm,
            _ => What::Svm,
        };
        let flags = match &allocation.owner {
            Owner::Buffer(buffer) => buffer.upgrade().map_or(0, |buffer| checked_flags(&buffer)),
            Owner::Itself(_) => 0,
        };
        Self { what, base: allocation.base, size: allocation.size as u64, flags, is_lent: false }
    }

    fn freed(context: &Context) -> impl Iterator<Item = Self> {
        context
            .pointers
            .quarantine
            .ranges()
            .into_iter()
            .map(|range| Self::new(What::Freed, range.start, range.end - range.start))
    }

    /// A pointer just past an allocation counts as its own.
    fn around(address: Address, context: &Context) -> Self {
        let live = [address, address.wrapping_sub(1)].into_iter().find_map(|address| context.find_pointer(address));
        let holds = |region: &Self| address.wrapping_sub(region.base) <= region.size;
        let other = || Self::freed(context).chain([Self::NULL]).find(holds).unwrap_or(Self::UNKNOWN);
        live.map_or_else(other, |allocation| Self::of_allocation(&allocation))
    }

    pub fn for_kernel(&self) -> Allocation {
        let unless =
            |flag| if self.flags == flag || matches!(self.what, What::Freed | What::Null) { 0 } else { self.size };
        Allocation {
            base: self.base,
            size: self.size,
            readable: unless(CL_MEM_WRITE_ONLY),
            writable: if self.is_lent { 0 } else { unless(CL_MEM_READ_ONLY) },
        }
    }
}

impl Plan {
    /// `None` for a kernel that has no checks.
    pub(in crate::runtime) fn of(
        kernel: &Kernel,
        entry: &Arc<Entry>,
        device: &Arc<Device>,
        resources: &Resources,
    ) -> Result<Option<Arc<Self>>> {
        let Some(sites) = entry.info.sites.clone() else { return Ok(None) };
        let (context, mut arguments, mut local_bytes) = (&kernel.program.context, Vec::new(), sites.local_bytes);
        for (argument, given) in entry.info.arguments.iter().zip(kernel.given()) {
            let local_start = local_bytes;
            let (region, address) = match given {
                Given::Memory(memory) if memory.image.is_none() => {
                    if checks().is_some_and(|checks| checks.host) {
                        host::check_unmapped(&memory, &entry.info.name, &argument.name);
                    }
                    Region::of_buffer(&memory, device).map(|region| (region, region.base))?
                }
                Given::Pointer(address) => (Region::around(address, context), address),
                Given::Local(size) => {
                    local_bytes += size.next_multiple_of(4) as u64;
                    (Region::new(What::Local, 0, size as u64), 0)
                }
                _ if matches!(argument.kind, ArgumentKind::Global | ArgumentKind::Constant) => (Region::NULL, 0),
                _ => (Region::UNKNOWN, 0),
            };
            let Allocation { base, readable, writable, .. } = region.for_kernel();
            arguments.push((Extent { offset: address.wrapping_sub(base), readable, writable, local_start }, region));
        }

        let buffers = || resources.uses.iter().map(|used| &used.memory).filter(|memory| memory.image.is_none());
        let mut regions = Vec::new();
        if sites.looks_up_pointers {
            let allocations = context.allocations();
            heap::check_room(4 * size_of::<Region>() * (allocations.len() + resources.uses.len()))?;
            regions = buffers().map(|memory| Region::of_buffer(memory, device)).collect::<Result<_>>()?;
            regions.extend(allocations.iter().map(|allocation| Region::of_allocation(allocation)));
            regions.extend(Region::freed(context).chain([Region::NULL]));
            regions = [Region::UNKNOWN].into_iter().chain(set_apart(regions)).collect();
        }
        let tracked = buffers().filter_map(|memory| {
            let address = memory.address(Some(device)).ok()?;
            Some((address - memory.origin as u64, address + memory.size as u64, memory.written()?.clone()))
        });
        Ok(Some(Arc::new(Self {
            entry: entry.clone(),
            sites,
            arguments,
            regions,
            local_bytes,
            tracked: tracked.collect(),
        })))
    }

    /// The words of each argument's [`Extent`].
    pub(in crate::runtime) fn extents(&self) -> impl Iterator<Item = u64> {
        self.arguments.iter().flat_map(|(extent, _)| bytemuck::cast::<_, [u64; 4]>(*extent))
    }
}

fn checked_flags(buffer: &Memory) -> cl_mem_flags {
    let is_checked = buffer.is_immutable || checks().is_some_and(|checks| checks.flags);
    if is_checked { buffer.flags & (CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY) } else { 0 }
}

/// Puts regions in order. An address cannot tell apart those that touch, so they become one that allows what any does.
fn set_apart(mut regions: Vec<Region>) -> Vec<Region> {
    regions.sort_by_key(|region| region.base);
    regions.dedup_by(|next, last| {
        let touches = next.base <= last.base + last.size;
        if touches {
            last.size = last.size.max(next.base + next.size - last.base);
            (last.flags, last.is_lent) = (last.flags & next.flags, last.is_lent && next.is_lent);
            last.what = if last.what == What::Freed { next.what } else { last.what };
        }
        touches
    });
    regions
}
