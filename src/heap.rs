//! The allocator. Large blocks may fail, which the caller reports; the small ones that Rust cannot do without (an `Rc`, an
//! error message) draw on a reserve, so that running out of memory is an error and never a trap.
#![allow(unsafe_code)]

pub use platform::{allocate, free, has_room};

#[cfg(target_arch = "wasm32")]
mod platform {
    use std::alloc::{GlobalAlloc, Layout};
    use std::arch::wasm32::{memory_grow, memory_size};
    use std::cell::UnsafeCell;
    use std::ptr::{NonNull, null_mut};

    use arrayvec::ArrayVec;
    use dlmalloc::Dlmalloc;

    const PAGE: usize = 1 << 16;
    /// One page short of 4 GiB, so that no block ends at an address that wraps to zero.
    const MAX_PAGES: usize = (1 << 16) - 1;
    const RESERVE: usize = 1 << 18;
    const ALIGN: usize = 8;

    struct Pages;

    // SAFETY: `alloc` returns fresh pages that nothing else uses, and none is ever given back.
    unsafe impl dlmalloc::Allocator for Pages {
        fn alloc(&self, size: usize) -> (*mut u8, usize, u32) {
            let (current, needed) = (memory_size(0), size.div_ceil(PAGE));
            // Growing detaches every JavaScript view and prods the collector, so grow seldom.
            let generous = needed.max(current / 8).max(32);
            [generous, needed]
                .into_iter()
                .find(|&pages| current + pages <= MAX_PAGES && memory_grow(0, pages) != usize::MAX)
                .map_or((null_mut(), 0, 0), |pages| ((current * PAGE) as *mut u8, pages * PAGE, 0))
        }
        fn remap(&self, _: *mut u8, _: usize, _: usize, _: bool) -> *mut u8 {
            null_mut()
        }
        fn free_part(&self, _: *mut u8, _: usize, _: usize) -> bool {
            false
        }
        fn free(&self, _: *mut u8, _: usize) -> bool {
            false
        }
        fn can_release_part(&self, _: u32) -> bool {
            false
        }
        fn allocates_zeros(&self) -> bool {
            true
        }
        fn page_size(&self) -> usize {
            PAGE
        }
    }

    /// Small blocks come in multiples of this.
    const GRAIN: usize = 16;
    const CLASSES: usize = 17;
    /// Before a block this large is placed, the recycled ones go back, so that none of them splits a hole.
    const LARGE: usize = 1 << 16;

    /// dlmalloc, behind a few recently freed blocks of each small size. A tiny op frees three blocks and needs three more,
    /// which through dlmalloc alone is a large part of its time.
    struct Blocks {
        all: Dlmalloc<Pages>,
        recycled: [ArrayVec<*mut u8, 8>; CLASSES],
    }

    impl Blocks {
        #[inline]
        unsafe fn malloc(&mut self, size: usize, align: usize) -> *mut u8 {
            let recycled = self.recycled.get_mut(size.div_ceil(GRAIN)).filter(|_| align <= ALIGN);
            // SAFETY: the caller passes a valid layout.
            recycled.and_then(ArrayVec::pop).unwrap_or_else(|| unsafe { self.malloc_anew(size, align) })
        }

        #[inline(never)]
        unsafe fn malloc_anew(&mut self, size: usize, align: usize) -> *mut u8 {
            // SAFETY: each recycled block came from `all` with its class's size, and is in no other use.
            unsafe {
                for (class, blocks) in self.recycled.iter_mut().enumerate().take_while(|_| size >= LARGE) {
                    while let Some(block) = blocks.pop() {
                        self.all.free(block, class * GRAIN, ALIGN);
                    }
                }
                self.all.malloc(size.next_multiple_of(GRAIN), align)
            }
        }

        unsafe fn free(&mut self, block: *mut u8, size: usize, align: usize) {
            let recycled = self.recycled.get_mut(size.div_ceil(GRAIN)).filter(|_| align <= ALIGN);
            if recycled.is_none_or(|blocks| blocks.try_push(block).is_err()) {
                // SAFETY: the caller passes a block from `malloc`, with its layout.
                unsafe { self.all.free(block, size.next_multiple_of(GRAIN), align) }
            }
        }
    }

    struct State {
        blocks: Blocks,
        reserve: *mut u8,
    }

    struct Heap(UnsafeCell<State>);

    // SAFETY: only the calling thread allocates; the pool's tasks never do.
    unsafe impl Sync for Heap {}

    #[global_allocator]
    static HEAP: Heap = Heap(UnsafeCell::new(State {
        blocks: Blocks {
            all: Dlmalloc::new_with_allocator(Pages),
            recycled: [const { ArrayVec::new_const() }; CLASSES],
        },
        reserve: null_mut(),
    }));

    // SAFETY: dlmalloc meets the contract, and nothing here re-enters the allocator while the state is borrowed.
    unsafe impl GlobalAlloc for Heap {
        #[inline(never)]
        unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
            crate::checks::assert_may_allocate();
            // SAFETY: one thread uses the state, and the reserve came from the same allocator with this size.
            unsafe {
                let State { blocks, reserve } = &mut *self.0.get();
                let block = blocks.malloc(layout.size(), layout.align());
                if !block.is_null() || reserve.is_null() {
                    return block;
                }
                blocks.free(std::mem::replace(reserve, null_mut()), RESERVE, ALIGN);
                blocks.malloc(layout.size(), layout.align())
            }
        }

        #[inline(never)]
        unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
            crate::checks::assert_may_allocate();
            // SAFETY: one thread uses the state, and the caller passes a block from `alloc`.
            unsafe { (*self.0.get()).blocks.free(block, layout.size(), layout.align()) }
        }
    }

    /// False while the reserve is spent and cannot be had back: nothing lasting may be allocated then.
    pub fn has_room() -> bool {
        // SAFETY: one thread uses the state.
        unsafe {
            let State { blocks, reserve } = &mut *HEAP.0.get();
            if reserve.is_null() {
                *reserve = blocks.malloc(RESERVE, ALIGN);
            }
            !reserve.is_null()
        }
    }

    /// A block whose bytes are stale but initialised, as all of wasm's linear memory is.
    pub fn allocate(size: usize) -> Option<NonNull<u8>> {
        // SAFETY: one thread uses the state.
        has_room().then(|| NonNull::new(unsafe { (*HEAP.0.get()).blocks.malloc(size, ALIGN) }))?
    }

    /// # Safety
    /// `block` came from [`allocate`] with this `size`, and is not used again.
    #[inline(never)]
    pub unsafe fn free(block: NonNull<u8>, size: usize) {
        // SAFETY: one thread uses the state, and the caller vouches for the block.
        unsafe { (*HEAP.0.get()).blocks.free(block.as_ptr(), size, ALIGN) }
    }
}

/// The same interface for native tests.
#[cfg(not(target_arch = "wasm32"))]
mod platform {
    use std::alloc::{Layout, alloc_zeroed, dealloc};
    use std::ptr::NonNull;

    pub fn has_room() -> bool {
        true
    }

    pub fn allocate(size: usize) -> Option<NonNull<u8>> {
        // SAFETY: the layout's size is not zero.
        NonNull::new(unsafe { alloc_zeroed(Layout::array::<u8>(size.max(1)).ok()?) })
    }

    /// # Safety
    /// `block` came from [`allocate`] with this `size`, and is not used again.
    pub unsafe fn free(block: NonNull<u8>, size: usize) {
        // SAFETY: this is the layout that `allocate` accepted.
        unsafe { dealloc(block.as_ptr(), Layout::from_size_align_unchecked(size.max(1), 1)) }
    }
}
