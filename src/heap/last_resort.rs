//! Serves small allocations when the C library cannot, even with the reserve spent. It keeps an arena for each thread,
//! and a reserve that was taken from one arena is of no use to the others.

use std::alloc::Layout;
use std::cell::UnsafeCell;
use std::ptr::null_mut;
use std::sync::{Mutex, MutexGuard, PoisonError};

const BYTES: usize = 16 << 20;
const LARGEST_BLOCK: usize = super::PIECE.size();
const ALIGNMENT: usize = 4096;

/// Its pages are untouched until they are needed.
#[repr(align(4096))]
struct Region(UnsafeCell<[u8; BYTES]>);

// SAFETY: a block has one owner, and `STATE` is locked while it has none.
unsafe impl Sync for Region {}

static REGION: Region = Region(UnsafeCell::new([0; BYTES]));

struct State {
    /// The offset from which nothing has ever been handed out.
    untouched: usize,
    in_use: usize,
    /// For each power of two, the offset of the first free block of that size. Each holds the next one's.
    free: [Option<usize>; LARGEST_BLOCK.ilog2() as usize + 1],
}

const EMPTY: State = State { untouched: 0, in_use: 0, free: [None; _] };

/// The standard library's mutex never allocates.
static STATE: Mutex<State> = Mutex::new(EMPTY);

fn state() -> MutexGuard<'static, State> {
    STATE.lock().unwrap_or_else(PoisonError::into_inner)
}

fn at(offset: usize) -> *mut u8 {
    REGION.0.get().cast::<u8>().wrapping_add(offset)
}

fn size_for(layout: Layout) -> usize {
    layout.size().max(layout.align()).max(size_of::<Option<usize>>()).next_power_of_two()
}

/// Whether so little is in use that calls which take more memory may go on.
pub(super) fn has_room() -> bool {
    state().in_use < BYTES / 8
}

#[inline]
pub fn owns(block: *mut u8) -> bool {
    (at(0)..at(BYTES)).contains(&block)
}

/// Null if it has no such block.
#[cold]
pub fn allocate(layout: Layout) -> *mut u8 {
    if layout.size() > LARGEST_BLOCK || layout.align() > ALIGNMENT {
        return null_mut();
    }
    let (size, state) = (size_for(layout), &mut *state());
    let (list, fresh) = (&mut state.free[size.ilog2() as usize], state.untouched.next_multiple_of(size.min(ALIGNMENT)));
    let offset = match *list {
        Some(offset) => {
            // SAFETY: a free block holds its link.
            *list = unsafe { at(offset).cast::<Option<usize>>().read() };
            offset
        }
        None if fresh + size > BYTES => return null_mut(),
        None => {
            state.untouched = fresh + size;
            fresh
        }
    };
    state.in_use += size;
    at(offset)
}

/// # Safety
/// The block came from [`allocate`] with this layout, and is not used again.
#[cold]
pub unsafe fn free(block: *mut u8, layout: Layout) {
    let (size, state) = (size_for(layout), &mut *state());
    let next = state.free[size.ilog2() as usize].replace(block.addr() - at(0).addr());
    // SAFETY: every block has the size and the alignment for a link.
    unsafe { block.cast::<Option<usize>>().write(next) };
    state.in_use -= size;
    if state.in_use == 0 {
        *state = EMPTY;
    }
}
