//! The arguments of a launch, and a copy of all the memory that it can reach.

use crate::backend::Address;
use crate::runtime::kernel::Given;
use crate::runtime::pointers::Owner;
use crate::runtime::transfer::{self, End};
use crate::runtime::{Context, Device, Kernel, Memory, Sampler};
use ferricl_capture::{Argument, Blob, Block, Image, Passed};
use std::any::Any;
use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

pub const TOO_LARGE: &str = "it does not fit in FERRICL_CAPTURE_SIZE";

/// A failure is the reason to leave the launch out.
type Result<T> = std::result::Result<T, String>;

pub struct Snapshot {
    pub device: Arc<Device>,
    context: Arc<Context>,
    /// Until the blocks are known, an argument's `block` is the index of its region.
    arguments: Vec<Argument>,
    regions: Vec<Region>,
    /// The bases of the allocations that have a region.
    followed: BTreeSet<Address>,
}

pub struct Taken {
    pub arguments: Vec<Argument>,
    pub memory: Vec<Block>,
    pub contents: Vec<Vec<u8>>,
}

/// A buffer, an image or an allocation. Regions may overlap.
struct Region {
    /// Where the kernel sees it.
    range: Range<Address>,
    source: End,
    is_pointed_at: bool,
    image: Option<Image>,
    _owner: Arc<dyn Any + Send + Sync>,
}

impl Snapshot {
    /// Takes the kernel's present arguments, and none of their memory yet.
    pub fn plan(kernel: &Kernel, device: &Arc<Device>) -> Result<Self> {
        let binary = kernel.program.build_for(device).map_err(|error| error.why)?.binary;
        if binary.is_some_and(|binary| binary.code.as_ref().is_some_and(|code| code.variable_bytes > 0)) {
            return Err("its program has global variables, which no replay could set".into());
        }
        let (device, context) = (device.clone(), kernel.program.context.clone());
        let mut snapshot =
            Self { device, context, arguments: Vec::new(), regions: Vec::new(), followed: BTreeSet::new() };
        for (argument, given) in kernel.info().arguments.iter().zip(kernel.given()) {
            let passed = match given {
                Given::Bytes(bytes) => Passed::Value(bytes),
                Given::Pointer(0) => Passed::Value(vec![0; 8]),
                Given::Local(bytes) => Passed::Local(bytes),
                Given::Sampler(bits) => {
                    let (is_normalised, addressing, filter) = Sampler::modes_of(bits);
                    Passed::Sampler { is_normalised, addressing, filter }
                }
                Given::Memory(memory) => snapshot.add_object(memory, false)?,
                Given::Pointer(address) => {
                    let unknown = || format!("argument '{}' points at memory of an unknown size", argument.name);
                    snapshot.add_allocation(address)?.ok_or_else(unknown)?
                }
            };
            let (name, base_type) = (argument.name.clone(), argument.base_type.clone());
            snapshot.arguments.push(Argument { name, base_type, passed });
        }
        Ok(snapshot)
    }

    fn add_object(&mut self, memory: Arc<Memory>, is_pointed_at: bool) -> Result<Passed> {
        let place = Some(&self.device);
        let (start, source) =
            memory.address(place).and_then(|start| Ok((start, memory.end(place)?))).map_err(|e| e.why)?;
        let image = memory.image.as_ref().map(|image| {
            let crate::runtime::Geometry { kind, width, height, depth, layers, row_pitch, slice_pitch } =
                image.geometry;
            let (order, channel) = (image.format.order, image.format.channel);
            Image { order, channel, kind, width, height, depth, layers, row_pitch, slice_pitch }
        });
        let (block, bytes) = (self.regions.len(), memory.size);
        self.regions.push(Region {
            range: start..start + bytes as Address,
            source,
            is_pointed_at,
            image,
            _owner: memory,
        });
        Ok(Passed::Memory { block, offset: 0, bytes })
    }

    /// `None` if no allocation holds the address.
    fn add_allocation(&mut self, address: Address) -> Result<Option<Passed>> {
        let Some(allocation) = self.context.find_pointer(address) else { return Ok(None) };
        let (block, base, size) = (self.regions.len(), allocation.base, allocation.size);
        match &allocation.owner {
            Owner::Buffer(buffer) => _ = self.add_object(buffer.upgrade().ok_or("a buffer was released")?, true)?,
            Owner::Itself(backing) => {
                let (range, source) = (base..base + size as Address, backing.device_side(base));
                self.regions.push(Region { range, source, is_pointed_at: true, image: None, _owner: allocation });
            }
        }
        self.followed.insert(base);
        let offset = (address - base) as usize;
        Ok(Some(Passed::Memory { block, offset, bytes: size - offset }))
    }

    /// Adds the allocations that these bytes point into. Any aligned word that could be such a pointer is taken for one.
    fn follow_pointers(&mut self, bytes: &[u8]) -> Result<()> {
        for &word in bytes.as_chunks().0 {
            let address = Address::from_ne_bytes(word);
            if self.context.find_pointer(address).is_some_and(|found| !self.followed.contains(&found.base)) {
                self.add_allocation(address)?;
            }
        }
        Ok(())
    }

    /// Copies the memory. The commands before the launch have ended, and its buffers are on its device.
    pub fn take(mut self, most_bytes: u64) -> Result<Taken> {
        let mut arguments = std::mem::take(&mut self.arguments);
        for argument in &arguments {
            if let Passed::Value(bytes) = &argument.passed {
                self.follow_pointers(bytes)?;
            }
        }
        let (mut copies, mut total) = (Vec::new(), 0);
        while let Some(region) = self.regions.get(copies.len()) {
            let is_repeat =
                self.regions[..copies.len().min(arguments.len())].iter().any(|own| own.range == region.range);
            let bytes = if is_repeat { 0 } else { region.range.end - region.range.start };
            total += bytes;
            let copy = if total <= most_bytes { region.read(bytes as usize)? } else { return Err(TOO_LARGE.into()) };
            self.follow_pointers(&copy)?;
            copies.push(copy);
        }

        let blocks = self.join(copies)?;
        for argument in &mut arguments {
            if let Passed::Memory { block, offset, .. } = &mut argument.passed {
                let start = self.regions[*block].range.start;
                *block = blocks.partition_point(|joined| joined.start <= start) - 1;
                *offset += (start - blocks[*block].start) as usize;
            }
        }
        let describe = |Joined { start, is_pointed_at, image, contents }| {
            (Block { contents: Blob::of(&contents), address: is_pointed_at.then_some(start), image }, contents)
        };
        let (memory, contents) = blocks.into_iter().map(describe).unzip();
        Ok(Taken { arguments, memory, contents })
    }

    /// Makes one block of the regions that overlap. The blocks are sorted.
    fn join(&self, copies: Vec<Vec<u8>>) -> Result<Vec<Joined>> {
        let mut sorted: Vec<_> = self.regions.iter().zip(copies).collect();
        sorted.sort_by_key(|(region, _)| region.range.start);
        let mut blocks = Vec::<Joined>::new();
        for (&Region { ref range, is_pointed_at, image, .. }, contents) in sorted {
            match blocks.last_mut().filter(|last| range.start < last.start + last.contents.len() as Address) {
                None => blocks.push(Joined { start: range.start, is_pointed_at, image, contents }),
                Some(last) if last.image != image || image.is_some() && (last.start != range.start) => {
                    return Err("an image shares its memory with another argument".into());
                }
                Some(last) => {
                    let known = (last.start + last.contents.len() as Address - range.start) as usize;
                    let rest = contents.get(known..).unwrap_or_default();
                    last.contents.try_reserve_exact(rest.len()).map_err(|error| error.to_string())?;
                    last.contents.extend(rest);
                    last.is_pointed_at |= is_pointed_at;
                }
            }
        }
        Ok(blocks)
    }
}

struct Joined {
    start: Address,
    is_pointed_at: bool,
    image: Option<Image>,
    contents: Vec<u8>,
}

impl Region {
    /// Its first bytes.
    fn read(&self, bytes: usize) -> Result<Vec<u8>> {
        let mut copy = Vec::new();
        copy.try_reserve_exact(bytes).map_err(|error| error.to_string())?;
        copy.resize(bytes, 0);
        if bytes > 0 {
            // SAFETY: the region's owner keeps that many bytes.
            unsafe { transfer::copy(&End::host(copy.as_mut_ptr() as Address), &self.source, bytes) }
                .map_err(|e| e.why)?;
        }
        Ok(copy)
    }
}
