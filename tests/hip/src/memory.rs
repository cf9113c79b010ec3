//! Memory and copies. An address is looked up again when its operation runs, which catches an early free.

use crate::{device, stream};
use parking_lot::Mutex;
use std::collections::{BTreeMap, VecDeque};
use std::sync::atomic::{AtomicU32, AtomicUsize, Ordering::SeqCst};

#[derive(Clone, Copy, PartialEq)]
pub enum Owner {
    Device(i32),
    Pinned,
    Registered,
    Managed,
}

#[derive(Clone, Copy)]
struct Block {
    owner: Owner,
    bytes: usize,
    /// Where the contents are. A device address itself has no access rights, for good.
    backing: usize,
    is_freed: bool,
    id: u32,
}

impl Block {
    fn new(owner: Owner, bytes: usize, backing: usize) -> Self {
        static NEXT_ID: AtomicU32 = AtomicU32::new(1);
        Self { owner, bytes, backing, is_freed: false, id: NEXT_ID.fetch_add(1, SeqCst) }
    }
}

static BLOCKS: Mutex<BTreeMap<usize, Block>> = Mutex::new(BTreeMap::new());
static PEER_BYTES: AtomicUsize = AtomicUsize::new(0);

/// How much has been copied straight from one device to the other.
#[unsafe(no_mangle)]
extern "C" fn stand_in_peer_bytes() -> usize {
    PEER_BYTES.load(SeqCst)
}

/// Each has an address, a size, the advice or 0 for a prefetch, and the device.
static HINTS: Mutex<VecDeque<[isize; 4]>> = Mutex::new(VecDeque::new());

/// Takes the oldest hint about managed memory, if there is any.
#[unsafe(no_mangle)]
extern "C" fn stand_in_next_hint(hint: &mut [isize; 4]) -> bool {
    HINTS.lock().pop_front().map(|oldest| *hint = oldest).is_some()
}

fn hint(address: usize, bytes: usize, advice: i32, device: i32) {
    rule!(bytes > 0 && locate(address, bytes).0 == Some(Owner::Managed), "a hint is about no managed memory");
    HINTS.lock().push_back([address as isize, bytes as isize, advice as isize, device as isize]);
}

/// The owner of a range and where its contents are. Pageable host memory has no owner.
fn locate(address: usize, bytes: usize) -> (Option<Owner>, usize) {
    match BLOCKS.lock().range(..=address).next_back().filter(|(base, block)| address < *base + block.bytes) {
        None => (None, address),
        Some((base, block)) => {
            rule!(!block.is_freed, "{address:#x} is used after it was freed");
            rule!(address + bytes <= base + block.bytes, "{bytes} bytes at {address:#x} overrun their block");
            (Some(block.owner), block.backing + address - base)
        }
    }
}

/// The owner of a range that `device` has to be able to reach.
pub fn reach(device: i32, address: usize, bytes: usize) -> Option<Owner> {
    let (owner, _) = locate(address, bytes);
    let is_closed = matches!(owner, Some(Owner::Device(owner)) if !device::reaches(device, owner));
    rule!(!is_closed, "device {device} uses the other's memory without peer access");
    owner
}

pub fn map(at: usize, bytes: usize, rights: i32) -> usize {
    let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | if at == 0 { 0 } else { libc::MAP_FIXED };
    // SAFETY: a fixed address is always that of an earlier mapping of ours.
    unsafe { libc::mmap(at as _, bytes, rights, flags, -1, 0) as usize }
}

pub fn allocate(owner: Owner, bytes: usize) -> usize {
    let backing = map(0, bytes, libc::PROT_READ | libc::PROT_WRITE);
    let address = if !matches!(owner, Owner::Device(_)) || device::has_large_bar() {
        backing
    } else {
        map(0, bytes, libc::PROT_NONE)
    };
    BLOCKS.lock().insert(address, Block::new(owner, bytes, backing));
    address
}

/// Enters a block of device memory whose address and contents are mapped already.
pub fn adopt(device: i32, address: usize, bytes: usize, backing: usize) {
    BLOCKS.lock().insert(address, Block::new(Owner::Device(device), bytes, backing));
}

fn live_block(address: usize) -> Option<(usize, Block)> {
    let (base, block) = BLOCKS.lock().range(..=address).next_back().map(|(&base, &block)| (base, block))?;
    (address < base + block.bytes && !block.is_freed).then_some((base, block))
}

pub fn free(address: usize, owner: Owner) {
    let mut blocks = BLOCKS.lock();
    let block = blocks.get_mut(&address).filter(|block| block.owner == owner && !block.is_freed);
    let block = block.unwrap_or_else(|| crate::broken("the address is not that of such a block"));
    block.is_freed = true;
    let Block { backing, bytes, .. } = *block;
    drop(blocks);
    stream::drain(|device| device == device::current());
    if owner == Owner::Registered {
        BLOCKS.lock().remove(&address);
    } else {
        map(backing, bytes, libc::PROT_NONE);
    }
}

pub fn free_all() {
    let mut blocks = BLOCKS.lock();
    blocks.retain(|_, block| block.owner != Owner::Registered);
    for block in blocks.values_mut() {
        block.is_freed = true;
        map(block.backing, block.bytes, libc::PROT_NONE);
    }
}

fn free_bytes() -> usize {
    let is_here = |block: &&Block| block.owner == Owner::Device(device::current()) && !block.is_freed;
    device::memory_bytes() - BLOCKS.lock().values().filter(is_here).map(|block| block.bytes).sum::<usize>()
}

fn fill<const N: usize>(to: usize, pattern: [u8; N], count: usize, stream: usize) {
    let stream = stream::own(stream);
    rule!(reach(stream.device, to, N * count).is_some() && to.is_multiple_of(N), "{to:#x} cannot be filled");
    // SAFETY: the range lies in a live block.
    stream.push(move || unsafe { std::slice::from_raw_parts_mut(locate(to, N * count).1 as _, count) }.fill(pattern));
}

/// Each side is an address and a pitch.
fn copy(to: [usize; 2], from: [usize; 2], width: usize, rows: usize, kind: i32, stream: usize) {
    rule!(width * rows > 0 && width <= to[1].min(from[1]), "the copy has a wrong shape");
    let stream = stream::own(stream);
    let owners = [to, from].map(|[address, pitch]| reach(stream.device, address, (rows - 1) * pitch + width));
    let direction = match owners.map(|owner| matches!(owner, Some(Owner::Device(_) | Owner::Managed))) {
        [true, false] => 1,
        [false, true] => 2,
        _ => 3,
    };
    let may_be_found = rows == 1 || device::version() > [6, 0];
    rule!(kind == direction || kind == 4 && may_be_found, "the copy has a wrong kind");
    if matches!(owners, [Some(Owner::Device(a)), Some(Owner::Device(b))] if a != b) {
        PEER_BYTES.fetch_add(width * rows, SeqCst);
    }
    let done = stream.push(move || {
        for row in 0..rows {
            let [to, from] = [to, from].map(|[address, pitch]| locate(address + row * pitch, width).1);
            rule!(to.abs_diff(from) >= width, "the two sides of a copy overlap");
            // SAFETY: each side lies in a live block, or in host memory that the caller vouches for.
            unsafe { std::ptr::copy_nonoverlapping(from as *const u8, to as *mut u8, width) };
        }
    });
    if owners.contains(&None) {
        done.wait();
    }
}

exports! {
    #[Allocates] fn hipMalloc(address: &mut usize, bytes: usize) {
        let is_small = device::memory_bytes() <= 512 << 20;
        if bytes > free_bytes() || is_small && bytes > device::memory_bytes() / 4 * 3 {
            return 2;
        }
        *address = allocate(Owner::Device(device::current()), bytes);
    }
    #[Allocates] fn hipHostMalloc(address: &mut usize, bytes: usize, flags: u32) {
        rule!(flags == 3, "host memory is not portable and mapped");
        *address = allocate(Owner::Pinned, bytes);
    }
    #[Allocates] fn hipMallocManaged(address: &mut usize, bytes: usize, flags: u32) {
        rule!(device::has_managed_memory() && flags == 1, "the memory would not be managed");
        *address = allocate(Owner::Managed, bytes);
    }
    #[Allocates] fn hipMemPrefetchAsync(address: usize, bytes: usize, device: i32, stream: usize) {
        stream::own(stream).push(move || hint(address, bytes, 0, device));
    }
    #[Plain] fn hipMemAdvise(address: usize, bytes: usize, advice: i32, device: i32) { hint(address, bytes, advice, device); }
    #[Allocates] fn hipHostRegister(address: usize, bytes: usize, _flags: u32) {
        if BLOCKS.lock().range(..address + bytes).next_back().is_some_and(|(base, block)| base + block.bytes > address) {
            rule!(device::version()[0] >= 7, "HIP 6 loses track of a range that is registered twice");
            return 712;
        }
        BLOCKS.lock().insert(address, Block::new(Owner::Registered, bytes, address));
    }
    #[Plain] fn hipHostGetDevicePointer(on_device: &mut usize, on_host: usize, _flags: u32) {
        rule!(matches!(locate(on_host, 1).0, Some(Owner::Pinned | Owner::Registered)), "the memory is not pinned");
        *on_device = on_host;
    }
    #[Bookkeeping] fn hipPointerGetAttribute(value: &mut u32, attribute: i32, address: usize) {
        let Some((_, block)) = live_block(address) else { return 1 };
        *value = if attribute == 7 { block.id } else { crate::broken(&format!("pointer attribute {attribute} is unknown")) };
    }
    #[Bookkeeping] fn hipPointerGetAttributes(words: &mut [i32; 8], address: usize) {
        let (kind, device) = match live_block(address).map(|(_, block)| block.owner) {
            None => (0, -2),
            Some(Owner::Pinned | Owner::Registered) => (1, 0),
            Some(Owner::Device(device)) => (2, device),
            Some(Owner::Managed) => (3, 0),
        };
        *words = [kind, device, 0, 0, 0, 0, (kind == 3).into(), 0];
    }
    #[Bookkeeping] fn hipMemGetAddressRange(start: &mut usize, bytes: &mut usize, address: usize) {
        let Some((base, block)) = live_block(address) else { return 500 };
        (*start, *bytes) = (base, block.bytes);
    }
    #[Plain] fn hipFree(address: usize) {
        free(address, locate(address, 0).0.filter(|&owner| owner == Owner::Managed).unwrap_or(Owner::Device(device::current())));
    }
    #[Plain] fn hipHostFree(address: usize) { free(address, Owner::Pinned); }
    #[Plain] fn hipHostUnregister(address: usize) { free(address, Owner::Registered); }
    #[Plain] fn hipMemGetInfo(free: &mut usize, total: &mut usize) { (*free, *total) = (free_bytes(), device::memory_bytes()); }

    #[Allocates] fn hipMemsetD8Async(to: usize, value: u8, count: usize, stream: usize) { fill(to, [value], count, stream); }
    #[Allocates] fn hipMemsetD16Async(to: usize, value: u16, count: usize, stream: usize) {
        fill(to, value.to_ne_bytes(), count, stream);
    }
    #[Allocates] fn hipMemsetD32Async(to: usize, value: u32, count: usize, stream: usize) {
        fill(to, value.to_ne_bytes(), count, stream);
    }
    #[Allocates] fn hipMemcpyAsync(to: usize, from: usize, bytes: usize, kind: i32, stream: usize) {
        copy([to, bytes], [from, bytes], bytes, 1, kind, stream);
    }
    #[Allocates] fn hipMemcpy2DAsync(
        to: usize, to_pitch: usize, from: usize, from_pitch: usize, width: usize, rows: usize, kind: i32, stream: usize
    ) {
        copy([to, to_pitch], [from, from_pitch], width, rows, kind, stream);
    }
}
