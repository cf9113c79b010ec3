//! Rust's allocator: the C library's, with a second try and a last resort when memory has run out. See [`driver::heap`].
//!
//! It calls the real functions, not the wrappers that note what LLVM allocates: see `build.rs`.

use driver::compiler;
use driver::heap::{self, last_resort};
use std::alloc::{GlobalAlloc, Layout};
use std::ptr::NonNull;

/// What `malloc` promises for a block of at least this size.
const ALIGNMENT: usize = 16;

unsafe extern "C" {
    safe fn __real_malloc(bytes: usize) -> *mut u8;
    safe fn __real_calloc(count: usize, size: usize) -> *mut u8;
    safe fn __real_aligned_alloc(alignment: usize, bytes: usize) -> *mut u8;
    fn __real_realloc(block: *mut u8, bytes: usize) -> *mut u8;
    fn __real_free(block: *mut u8);
}

struct Allocator;

#[global_allocator]
static ALLOCATOR: Allocator = Allocator;

#[inline]
fn persist(bytes: usize, attempt: impl Fn() -> *mut u8) -> *mut u8 {
    let block = attempt();
    if block.is_null() && (compiler::make_room(bytes) || heap::spend_reserve(bytes)) { attempt() } else { block }
}

fn is_plain(alignment: usize, bytes: usize) -> bool {
    alignment <= ALIGNMENT.min(bytes)
}

// SAFETY: each block has the size and the alignment that are asked for, and goes back to where it came from.
unsafe impl GlobalAlloc for Allocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let (alignment, bytes) = (layout.align(), layout.size());
        let block = if is_plain(alignment, bytes) {
            persist(bytes, || __real_malloc(bytes))
        } else {
            let alignment = alignment.max(size_of::<usize>());
            persist(bytes, || __real_aligned_alloc(alignment, bytes.next_multiple_of(alignment)))
        };
        if block.is_null() { last_resort::allocate(layout) } else { block }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        if is_plain(layout.align(), layout.size())
            && let Some(block) = NonNull::new(persist(layout.size(), || __real_calloc(1, layout.size())))
        {
            return block.as_ptr();
        }
        // SAFETY: the caller vouches for the layout, and the block has its size.
        unsafe {
            let block = self.alloc(layout);
            if !block.is_null() {
                block.write_bytes(0, layout.size());
            }
            block
        }
    }

    unsafe fn realloc(&self, old: *mut u8, layout: Layout, bytes: usize) -> *mut u8 {
        // SAFETY: the caller vouches for the old block and for the new size.
        unsafe {
            if is_plain(layout.align(), bytes)
                && !last_resort::owns(old)
                && let Some(block) = NonNull::new(persist(bytes, || __real_realloc(old, bytes)))
            {
                return block.as_ptr();
            }
            let block = self.alloc(Layout::from_size_align_unchecked(bytes, layout.align()));
            if !block.is_null() {
                block.copy_from_nonoverlapping(old, bytes.min(layout.size()));
                self.dealloc(old, layout);
            }
            block
        }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the caller vouches for the block.
        unsafe { if last_resort::owns(block) { last_resort::free(block, layout) } else { __real_free(block) } }
    }
}
