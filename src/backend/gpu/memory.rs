//! Device memory and pinned host memory.
//!
//! Freeing device memory waits for every stream of the device, so recently released blocks are kept for reuse.

use super::Gpu;
use super::api::HOST_PORTABLE_AND_MAPPED;
use crate::backend::{Address, Fault, Memory, Placement};
use parking_lot::{Mutex, RwLock};
use std::collections::{BTreeMap, VecDeque};

/// The spare blocks of a device take at most this share of its memory.
const SPARE_SHARE: u64 = 64;
const MAX_SPARE_BLOCKS: usize = 256;

/// Released blocks with their sizes, oldest first.
#[derive(Default)]
pub struct Spares(Mutex<VecDeque<(Address, usize)>>);

/// The end of each pinned block and the device that pinned it, by its start.
static PINNED: RwLock<BTreeMap<Address, (Address, &'static Gpu)>> = RwLock::new(BTreeMap::new());

pub fn is_pinned(gpu: &Gpu, address: Address) -> bool {
    let pinned = PINNED.read();
    let block = pinned.range(..=address).next_back();
    block.is_some_and(|(_, &(end, owner))| address < end && owner.shares_vendor(gpu))
}

struct Block {
    gpu: &'static Gpu,
    address: Address,
    bytes: usize,
    placement: Placement,
}

pub fn allocate(gpu: &'static Gpu, bytes: usize, placement: Placement) -> Result<Box<dyn Memory>, Fault> {
    let bytes = size_class(bytes);
    let address = match placement {
        Placement::Device => take_spare(gpu, bytes).map_or_else(|| allocate_afresh(gpu, bytes), Ok)?,
        Placement::PinnedHost => {
            let (call, mut address) = (gpu.enter()?, 0);
            vendor!(call.allocate_host(&mut address, bytes, HOST_PORTABLE_AND_MAPPED))?;
            PINNED.write().insert(address, (address + bytes as Address, gpu));
            address
        }
    };
    Ok(Box::new(Block { gpu, address, bytes, placement }))
}

/// Counts the spare blocks as free.
pub fn free_bytes(gpu: &Gpu) -> Result<u64, Fault> {
    let (call, mut free, mut total) = (gpu.enter()?, 0, 0);
    vendor!(call.memory_info(&mut free, &mut total))?;
    Ok((free + gpu.spare_memory.0.lock().iter().map(|&(_, bytes)| bytes).sum::<usize>()) as u64)
}

/// Rounds up by at most an eighth, and at most 2 MiB, so that similar sizes can share blocks.
fn size_class(bytes: usize) -> usize {
    bytes.next_multiple_of((bytes.next_power_of_two() / 16).clamp(256, 2 << 20))
}

fn take_spare(gpu: &Gpu, bytes: usize) -> Option<Address> {
    let mut spares = gpu.spare_memory.0.lock();
    let index = spares.iter().rposition(|&(_, size)| size == bytes)?;
    spares.remove(index).map(|(address, _)| address)
}

fn allocate_afresh(gpu: &Gpu, bytes: usize) -> Result<Address, Fault> {
    let (call, mut address) = (gpu.enter()?, 0);
    if let Err(fault) = vendor!(call.allocate(&mut address, bytes)) {
        let spares = std::mem::take(&mut *gpu.spare_memory.0.lock());
        if spares.is_empty() {
            return Err(fault);
        }
        free(gpu, spares)?;
        vendor!(call.allocate(&mut address, bytes))?;
    }
    Ok(address)
}

fn free(gpu: &Gpu, blocks: impl IntoIterator<Item = (Address, usize)>) -> Result<(), Fault> {
    blocks.into_iter().try_for_each(|(address, _)| gpu.enter().and_then(|call| vendor!(call.free(address))))
}

impl Block {
    /// Adds this block to the spares, and returns those that no longer fit.
    fn make_spare(&self) -> Vec<(Address, usize)> {
        let budget = (self.gpu.caps.memory_bytes / SPARE_SHARE) as usize;
        if self.bytes > budget {
            return vec![(self.address, self.bytes)];
        }
        let mut spares = self.gpu.spare_memory.0.lock();
        spares.push_back((self.address, self.bytes));
        let (mut total, mut surplus) = (spares.iter().map(|&(_, bytes)| bytes).sum::<usize>(), Vec::new());
        while (total > budget || spares.len() > MAX_SPARE_BLOCKS)
            && let Some(oldest) = spares.pop_front()
        {
            total -= oldest.1;
            surplus.push(oldest);
        }
        surplus
    }
}

impl Memory for Block {
    fn address(&self) -> Address {
        self.address
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        let freed = match self.placement {
            Placement::Device => free(self.gpu, self.make_spare()),
            Placement::PinnedHost => {
                PINNED.write().remove(&self.address);
                self.gpu.enter().and_then(|call| vendor!(call.free_host(self.address)))
            }
        };
        if let Err(fault) = freed {
            log::debug!("memory was not freed: {fault}");
        }
    }
}

/// Host memory that is not ours, registered with every GPU of one vendor.
struct Registration {
    gpu: &'static Gpu,
    on_host: Address,
    on_device: Address,
}

pub fn register(gpu: &'static Gpu, on_host: Address, bytes: usize) -> Result<Box<dyn Memory>, Fault> {
    let call = gpu.enter()?;
    vendor!(call.register_host(on_host, bytes, HOST_PORTABLE_AND_MAPPED))?;
    let mut registration = Registration { gpu, on_host, on_device: 0 };
    vendor!(call.registered_address(&mut registration.on_device, on_host, 0))?;
    Ok(Box::new(registration))
}

impl Memory for Registration {
    fn address(&self) -> Address {
        self.on_device
    }
}

impl Drop for Registration {
    fn drop(&mut self) {
        let _ = self.gpu.enter().and_then(|call| vendor!(call.unregister_host(self.on_host)));
    }
}
