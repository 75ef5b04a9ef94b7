//! The system's allocator, for native tests.

use std::alloc::{Layout, alloc_zeroed, dealloc};
use std::ptr::NonNull;

pub fn limit() -> usize {
    u32::MAX as usize
}

pub fn has_reserve() -> bool {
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
