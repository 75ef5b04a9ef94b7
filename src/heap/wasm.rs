//! The global allocator, and its reserve.

use std::alloc::{GlobalAlloc, Layout};
use std::cell::UnsafeCell;
use std::ptr::{NonNull, null_mut};

use super::arenas::{ALIGN, Arenas, Use};
pub use super::pages::limit;
use crate::checks;

const RESERVE: usize = 1 << 18;

struct State {
    arenas: Arenas,
    reserve: *mut u8,
}

struct Heap(UnsafeCell<State>);

// SAFETY: only the calling thread allocates; the pool's tasks never do.
unsafe impl Sync for Heap {}

#[global_allocator]
static HEAP: Heap = Heap(UnsafeCell::new(State { arenas: Arenas::new(), reserve: null_mut() }));

// SAFETY: dlmalloc meets the contract, and nothing here re-enters the allocator while the state is borrowed.
unsafe impl GlobalAlloc for Heap {
    #[inline(never)]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        checks::assert_may_allocate();
        // SAFETY: one thread uses the state, and the reserve came from the same allocator with this size.
        unsafe {
            let State { arenas, reserve } = &mut *self.0.get();
            let block = arenas.malloc(layout.size(), layout.align(), Use::Bookkeeping);
            if !block.is_null() || reserve.is_null() {
                return block;
            }
            arenas.free(std::mem::replace(reserve, null_mut()), RESERVE, ALIGN);
            arenas.malloc(layout.size(), layout.align(), Use::Bookkeeping)
        }
    }

    #[inline(never)]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        checks::assert_may_allocate();
        // SAFETY: one thread uses the state, and the caller passes a block from `alloc`.
        unsafe { (*self.0.get()).arenas.free(block, layout.size(), layout.align()) }
    }
}

/// Takes the reserve back if it is spent, and says whether it is there.
pub fn has_reserve() -> bool {
    // SAFETY: one thread uses the state.
    unsafe {
        let State { arenas, reserve } = &mut *HEAP.0.get();
        if reserve.is_null() {
            *reserve = arenas.malloc(RESERVE, ALIGN, Use::Bookkeeping);
        }
        !reserve.is_null()
    }
}

pub fn allocate(size: usize) -> Option<NonNull<u8>> {
    // SAFETY: one thread uses the state.
    NonNull::new(unsafe { (*HEAP.0.get()).arenas.malloc(size, ALIGN, Use::Data) })
}

/// # Safety
/// `block` came from [`allocate`] with this `size`, and is not used again.
pub unsafe fn free(block: NonNull<u8>, size: usize) {
    // SAFETY: one thread uses the state, and the caller vouches for the block.
    unsafe { (*HEAP.0.get()).arenas.free(block.as_ptr(), size, ALIGN) }
}
