//! Device memory, pinned host memory and managed memory.

use super::api::{HOST_PORTABLE_AND_MAPPED, MANAGED_GLOBAL};
use super::{Gpu, managed};
use crate::backend::{Address, Fault, Memory, Pitched, Placement};
use parking_lot::RwLock;
use std::collections::BTreeMap;

/// The end of each pinned block and the device that pinned it, by its start.
static PINNED: RwLock<BTreeMap<Address, (Address, &'static Gpu)>> = RwLock::new(BTreeMap::new());

/// Whether one side of a transfer is host memory that the GPU cannot reach.
pub fn is_pageable(gpu: &Gpu, side: &Pitched) -> bool {
    let holds = |(_, &(end, owner)): (_, &(Address, &Gpu))| {
        side.address < end && owner.shares_vendor(gpu) && owner.check_known_loss().is_ok()
    };
    side.on_host && !PINNED.read().range(..=side.address).next_back().is_some_and(holds)
}

struct Block {
    gpu: &'static Gpu,
    address: Address,
    bytes: usize,
    placement: Placement,
}

pub fn allocate(gpu: &'static Gpu, bytes: usize, placement: Placement) -> Result<Box<dyn Memory>, Fault> {
    let bytes = size_class(bytes);
    let afresh = || {
        let (call, mut address) = (gpu.enter()?, 0);
        match placement {
            Placement::Device => vendor!(call.allocate(&mut address, bytes)),
            Placement::PinnedHost => vendor!(call.allocate_host(&mut address, bytes, HOST_PORTABLE_AND_MAPPED)),
            Placement::Managed => vendor!(call.allocate_managed(&mut address, bytes, MANAGED_GLOBAL)),
        }
        .inspect(|()| _ = gpu.blocks.lock().insert(address, address + bytes as Address))
        .map(|()| address)
    };
    let spare = gpu.take_spare(placement, bytes);
    let address = spare.map_or_else(|| gpu.with_room(afresh), Ok)?;
    let range = address..address + bytes as Address;
    match placement {
        Placement::PinnedHost => _ = PINNED.write().insert(address, (range.end, gpu)),
        Placement::Managed if spare.is_some() => managed::withdraw_advice(gpu, &gpu.enter()?, &range),
        _ => {}
    }
    Ok(Box::new(Block { gpu, address, bytes, placement }))
}

/// Counts the spare blocks as free.
pub fn free_bytes(gpu: &Gpu) -> Result<u64, Fault> {
    let (call, mut free, mut total) = (gpu.enter()?, 0, 0);
    vendor!(call.memory_info(&mut free, &mut total)).map(|()| free as u64 + gpu.spare_device_bytes())
}

/// Rounds up by at most an eighth, and at most 2 MiB, so that similar sizes can share blocks.
fn size_class(bytes: usize) -> usize {
    bytes.next_multiple_of((bytes.next_power_of_two() / 16).clamp(256, 2 << 20))
}

impl Memory for Block {
    fn address(&self) -> Address {
        self.address
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        if self.placement == Placement::PinnedHost {
            // After a reset, another block may have the address.
            let is_its = |_: &_, &mut (_, owner): &mut (_, &Gpu)| std::ptr::eq(owner, self.gpu);
            PINNED.write().extract_if(self.address..=self.address, is_its).for_each(drop);
        }
        self.gpu.release_block(self.placement, self.address, self.bytes);
    }
}
