//! Keeps the process alive when host memory runs out.
//!
//! Rust aborts when an ordinary allocation fails. So one whose size the application decides is fallible, or is preceded
//! by [`check_room`]. For all the small ones there is a reserve, which the allocator frees when one of them fails.
//! Calls that would take more memory are then refused, until the reserve can be had again.

pub mod last_resort;

use std::alloc::{self, Layout};
use std::collections::TryReserveError;
use std::ffi::c_void;
use std::ptr::null_mut;
use std::sync::atomic::{AtomicBool, AtomicPtr, Ordering::Relaxed, Ordering::SeqCst};

/// The reserve's pages are never touched.
const RESERVE_BYTES: usize = PIECES * PIECE.size();
const PIECE: Layout = Layout::new::<[u8; 1 << 20]>();
const PIECES: usize = 32;

/// The reserve as a mapping of its own. Once that is unmapped, each of the C library's arenas can grow.
static MAPPED: AtomicPtr<c_void> = AtomicPtr::new(null_mut());
/// The reserve in pieces, for when the memory that the application has freed stays in a fragmented heap.
static RESERVE: [AtomicPtr<u8>; PIECES] = [const { AtomicPtr::new(null_mut()) }; PIECES];
static HAS_RESERVE: AtomicBool = AtomicBool::new(false);

#[derive(Debug, thiserror::Error)]
#[error("the host is out of memory")]
pub struct Exhausted;

impl From<TryReserveError> for Exhausted {
    fn from(_: TryReserveError) -> Self {
        Self
    }
}

/// Fails while the reserve is spent and cannot be had again.
#[inline]
pub fn check() -> Result<(), Exhausted> {
    if HAS_RESERVE.load(Relaxed) { Ok(()) } else { take_reserve() }
}

/// Whether the reserve is spent. Threads that only add speed are not started then, since their stacks would use it up.
pub fn is_short() -> bool {
    !HAS_RESERVE.load(Relaxed)
}

/// Comes before work that allocates about so many bytes in ways that cannot fail.
#[inline]
pub fn check_room(bytes: usize) -> Result<(), Exhausted> {
    if bytes > PIECE.size() {
        let mut probe = Vec::<u8>::new();
        probe.try_reserve_exact(bytes)?;
        // The optimiser may assume that an unused allocation succeeds.
        std::hint::black_box(&probe);
    }
    check()
}

pub fn copy_of<T: Copy>(values: &[T]) -> Result<Vec<T>, Exhausted> {
    let mut copy = Vec::new();
    copy.try_reserve_exact(values.len())?;
    copy.extend_from_slice(values);
    Ok(copy)
}

/// For an allocator that has failed to get so many bytes. Returns whether another try may succeed.
pub extern "C" fn spend_reserve(bytes: usize) -> bool {
    // The allocation may be a fallible one, which must leave enough for the others.
    let is_enough = bytes <= RESERVE_BYTES / 2;
    if is_enough {
        HAS_RESERVE.store(false, SeqCst);
        replace_mapping(null_mut());
        RESERVE.iter().for_each(|slot| replace_piece(slot, null_mut()));
    }
    is_enough
}

#[cold]
fn take_reserve() -> Result<(), Exhausted> {
    if !last_resort::has_room() {
        return Err(Exhausted);
    }
    HAS_RESERVE.store(true, SeqCst);
    let (access, flags) = (libc::PROT_READ | libc::PROT_WRITE, libc::MAP_PRIVATE | libc::MAP_ANONYMOUS);
    // SAFETY: the kernel chooses the address.
    let mapping = unsafe { libc::mmap(null_mut(), RESERVE_BYTES, access, flags, -1, 0) };
    if mapping != libc::MAP_FAILED {
        replace_mapping(mapping);
        return Ok(());
    }
    for slot in &RESERVE {
        // SAFETY: the size is not zero.
        replace_piece(slot, unsafe { alloc::alloc(PIECE) });
        // An allocation that fails spends the pieces before it.
        if !HAS_RESERVE.load(SeqCst) {
            replace_piece(slot, null_mut());
            return Err(Exhausted);
        }
    }
    Ok(())
}

fn replace_mapping(mapping: *mut c_void) {
    let old = MAPPED.swap(mapping, SeqCst);
    if !old.is_null() {
        // SAFETY: the slot was the mapping's only owner.
        unsafe { libc::munmap(old, RESERVE_BYTES) };
    }
}

fn replace_piece(slot: &AtomicPtr<u8>, piece: *mut u8) {
    let old = slot.swap(piece, SeqCst);
    if !old.is_null() {
        // SAFETY: the slot was the piece's only owner.
        unsafe { alloc::dealloc(old, PIECE) };
    }
}
