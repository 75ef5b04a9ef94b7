//! Where blocks go. Small ones, such as a scalar result or the table of handles, often outlive the large tensor that they were
//! made beside, and would then cut the free memory in two. So they have an arena of their own below the main one, until it is full.

use std::arch::wasm32::memory_size;
use std::cell::Cell;
use std::ptr::null_mut;

use arrayvec::ArrayVec;
use dlmalloc::Dlmalloc;

use super::LARGE;
use super::pages::{MAX_PAGES, PAGE, Pages};

pub const ALIGN: usize = 8;

/// The low arena. Tensors and their headers may fill half of it, which leaves room for the tables that list them.
const LOW_PAGES: usize = 64;
/// The most data of a tensor that goes there.
const SMALL_DATA: usize = 8 << 10;

/// Recycled blocks come in multiples of this.
const GRAIN: usize = 16;
const CLASSES: usize = 17;

#[derive(Clone, Copy, PartialEq)]
pub enum Use {
    /// A tensor's elements, or working space.
    Data,
    /// Whatever Rust allocates by itself.
    Bookkeeping,
}

/// Two dlmallocs, behind a few recently freed blocks of each small size. A tiny op frees three blocks and needs three more,
/// which through dlmalloc alone is a large part of its time.
pub struct Arenas {
    low: Dlmalloc<Pages>,
    main: Dlmalloc<Pages>,
    /// The first page of the main arena, or 0 before the first block.
    border: usize,
    recycled: [ArrayVec<*mut u8, 8>; CLASSES],
}

impl Arenas {
    pub const fn new() -> Self {
        const fn arena() -> Dlmalloc<Pages> {
            Dlmalloc::new_with_allocator(Pages { next: Cell::new(0), end: MAX_PAGES })
        }
        Self { low: arena(), main: arena(), border: 0, recycled: [const { ArrayVec::new_const() }; CLASSES] }
    }

    /// # Safety
    /// `size` and `align` make a valid layout.
    #[inline]
    pub unsafe fn malloc(&mut self, size: usize, align: usize, purpose: Use) -> *mut u8 {
        let recycled = self.recycled.get_mut(size.div_ceil(GRAIN)).filter(|_| align <= ALIGN);
        // SAFETY: the caller's promise.
        recycled.and_then(ArrayVec::pop).unwrap_or_else(|| unsafe { self.malloc_anew(size, align, purpose) })
    }

    #[inline(never)]
    unsafe fn malloc_anew(&mut self, size: usize, align: usize, purpose: Use) -> *mut u8 {
        if self.border == 0 {
            self.border = memory_size(0) + LOW_PAGES;
            self.low.allocator().next.set(memory_size(0));
            self.main.allocator().next.set(self.border);
        }
        let size = size.next_multiple_of(GRAIN);
        let is_table = purpose == Use::Bookkeeping && size >= CLASSES * GRAIN;
        self.low.allocator_mut().end = self.border - if is_table { 0 } else { LOW_PAGES / 2 };
        // SAFETY: the layout is valid, and each recycled block has its class's size and is in no other use.
        unsafe {
            let block = if is_table || size <= SMALL_DATA { self.low.malloc(size, align) } else { null_mut() };
            if !block.is_null() {
                return block;
            }
            if size >= LARGE {
                // So that no recycled block splits a hole, and the free end of the arena counts.
                for class in 0..CLASSES {
                    while let Some(block) = self.recycled[class].pop() {
                        self.give_back(block, class * GRAIN, ALIGN);
                    }
                }
                self.main.trim(0);
            }
            self.main.malloc(size, align)
        }
    }

    /// # Safety
    /// `block` came from [`Arenas::malloc`] with this layout, and is not used again.
    pub unsafe fn free(&mut self, block: *mut u8, size: usize, align: usize) {
        let recycled = self.recycled.get_mut(size.div_ceil(GRAIN)).filter(|_| align <= ALIGN);
        if recycled.is_none_or(|blocks| blocks.try_push(block).is_err()) {
            // SAFETY: the caller's promise.
            unsafe { self.give_back(block, size.next_multiple_of(GRAIN), align) }
        }
    }

    #[inline(never)]
    unsafe fn give_back(&mut self, block: *mut u8, size: usize, align: usize) {
        let arena = if block.addr() < self.border * PAGE { &mut self.low } else { &mut self.main };
        // SAFETY: the caller passes a block with its layout, and its address tells which arena it came from.
        unsafe { arena.free(block, size, align) }
    }
}
