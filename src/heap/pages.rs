//! Ranges of wasm memory, which an allocator takes from the bottom up and gives back from the top down.

use std::arch::wasm32::{memory_grow, memory_size};
use std::cell::Cell;
use std::ptr::null_mut;

pub const PAGE: usize = 1 << 16;
/// One page short of 4 GiB, so that no block ends at an address that wraps to zero.
pub const MAX_PAGES: usize = (1 << 16) - 1;

/// The most pages that the memory could still come to have.
#[thread_local]
static MAXIMUM: Cell<usize> = Cell::new(MAX_PAGES);

pub fn set_maximum(pages: usize) {
    MAXIMUM.update(|maximum| maximum.min(pages));
}

/// In bytes. A refusal to grow may have been temporary, so the memory can pass it after all.
pub fn limit() -> usize {
    MAXIMUM.get().max(memory_size(0)) * PAGE
}

/// Grows the memory to at least `end` pages, if the engine lets it.
fn reach(end: usize) -> bool {
    let current = memory_size(0);
    // Growing detaches every JavaScript view and prods the collector, so grow seldom.
    let generous = (current + (current / 8).max(32)).clamp(end, MAX_PAGES);
    let reached = end <= current || [generous, end].into_iter().any(|to| memory_grow(0, to - current) != usize::MAX);
    if !reached {
        set_maximum(end - 1);
    }
    reached
}

/// The pages below `next` are taken, and those from there up to `end` can be.
pub struct Pages {
    pub next: Cell<usize>,
    pub end: usize,
}

// SAFETY: `alloc` returns pages that exist and that nothing else uses, as the ranges of two `Pages` do not overlap.
unsafe impl dlmalloc::Allocator for Pages {
    fn alloc(&self, size: usize) -> (*mut u8, usize, u32) {
        let (start, count) = (self.next.get(), size.div_ceil(PAGE));
        if start + count > self.end || !reach(start + count) {
            return (null_mut(), 0, 0);
        }
        self.next.set(start + count);
        ((start * PAGE) as *mut u8, count * PAGE, 0)
    }

    /// dlmalloc asks for the whole of a block that its free end cannot hold. Taking that end back makes it count.
    fn free_part(&self, start: *mut u8, _: usize, new_size: usize) -> bool {
        // Each `alloc` carries on from the last, so dlmalloc has one segment, which ends at `next`.
        self.next.set((start.addr() + new_size) / PAGE);
        true
    }

    fn can_release_part(&self, _: u32) -> bool {
        true
    }

    fn remap(&self, _: *mut u8, _: usize, _: usize, _: bool) -> *mut u8 {
        null_mut()
    }

    fn free(&self, _: *mut u8, _: usize) -> bool {
        false
    }

    fn allocates_zeros(&self) -> bool {
        false
    }

    fn page_size(&self) -> usize {
        PAGE
    }
}
