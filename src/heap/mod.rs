//! The allocator. Large blocks may fail, which the caller reports; the small ones that Rust cannot do without (an `Rc`, an
//! error message) draw on a reserve, so that running out of memory is an error and never a trap. Caches give way first.
#![allow(unsafe_code)]

#[cfg(target_arch = "wasm32")]
mod arenas;
pub mod cache;
#[cfg(target_arch = "wasm32")]
mod pages;
#[cfg_attr(target_arch = "wasm32", path = "wasm.rs")]
#[cfg_attr(not(target_arch = "wasm32"), path = "native.rs")]
mod platform;

use std::cell::Cell;
use std::ptr::NonNull;

#[cfg(target_arch = "wasm32")]
pub use pages::set_maximum;
pub use platform::limit;

/// From this size on, a block is worth some work to place it well.
const LARGE: usize = 1 << 16;
/// Writing a block this large takes longer than making any cached table again.
const HUGE: usize = 1 << 28;

/// The bytes of all blocks from [`allocate`].
#[thread_local]
static ALLOCATED: Cell<usize> = Cell::new(0);

/// Whether the caches may hold what they do and `cached` bytes more, once `needed` more are allocated for other uses.
///
/// Evicting only when memory runs out would leave it in small holes between the tensors, so caches make way from half of it on.
/// They keep a little, so that a small model is no slower beside a large dataset.
fn caches_fit(cached: usize, needed: usize) -> bool {
    let total = ALLOCATED.get().saturating_add(cached).saturating_add(needed);
    total <= limit() / 2 || cache::bytes().saturating_add(cached) <= limit() / 32
}

/// What blocks from [`allocate`] hold outside the caches. Its growth is the size of what was made meanwhile.
pub fn uncached_bytes() -> usize {
    ALLOCATED.get() - cache::bytes()
}

/// Whether a copy of `bytes` that only saves time is worth making.
pub fn may_cache(bytes: usize) -> bool {
    caches_fit(bytes, 0)
}

/// False while the reserve is spent and cannot be had back: nothing lasting may be allocated then.
#[inline]
pub fn has_room() -> bool {
    while !platform::has_reserve() {
        if !cache::evict_newest() {
            return false;
        }
    }
    true
}

/// A block whose bytes are stale but initialised, as all of wasm's linear memory is.
#[inline]
pub fn allocate(size: usize) -> Option<NonNull<u8>> {
    if size >= LARGE {
        make_way_for(size);
    }
    while has_room() {
        if let Some(block) = platform::allocate(size) {
            ALLOCATED.update(|bytes| bytes + size);
            return Some(block);
        }
        cache::evict_newest().then_some(())?;
    }
    None
}

#[inline(never)]
fn make_way_for(size: usize) {
    // A table outlives the tensors that it was made for, so it may now stand alone in the middle of the memory.
    if size >= HUGE {
        cache::evict_tables();
    }
    while !caches_fit(0, size) && cache::evict_newest() {}
}

/// # Safety
/// `block` came from [`allocate`] with this `size`, and is not used again.
#[inline(never)]
pub unsafe fn free(block: NonNull<u8>, size: usize) {
    ALLOCATED.update(|bytes| bytes - size);
    // SAFETY: the caller vouches for the block.
    unsafe { platform::free(block, size) }
}
