//! Rust's allocator: the C library's, with a second try when memory has run out. See [`driver::heap`].
//!
//! It calls the real functions, not the wrappers that note what LLVM allocates: see `build.rs`.

use driver::{compiler, heap};
use std::alloc::{GlobalAlloc, Layout};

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

// SAFETY: each block has the size and the alignment that are asked for, and the C library frees any of them.
unsafe impl GlobalAlloc for Allocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let (alignment, bytes) = (layout.align(), layout.size());
        if is_plain(alignment, bytes) {
            return persist(bytes, || __real_malloc(bytes));
        }
        let alignment = alignment.max(size_of::<usize>());
        persist(bytes, || __real_aligned_alloc(alignment, bytes.next_multiple_of(alignment)))
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        if is_plain(layout.align(), layout.size()) {
            return persist(layout.size(), || __real_calloc(1, layout.size()));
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
            if is_plain(layout.align(), bytes) {
                return persist(bytes, || __real_realloc(old, bytes));
            }
            let block = self.alloc(Layout::from_size_align_unchecked(bytes, layout.align()));
            if !block.is_null() {
                block.copy_from_nonoverlapping(old, bytes.min(layout.size()));
                __real_free(old);
            }
            block
        }
    }

    unsafe fn dealloc(&self, block: *mut u8, _: Layout) {
        // SAFETY: the caller vouches for the block.
        unsafe { __real_free(block) }
    }
}
