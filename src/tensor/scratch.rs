//! Aligned blocks whose allocation may fail. Anything that grows with the input lives in one, never in a `Vec`.
#![allow(unsafe_code)]

use std::ops::{Deref, DerefMut};
use std::ptr::NonNull;

use bytemuck::Pod;

use crate::error::{AllocError, AllocResult, Result};
use crate::{checks, heap};

/// A cache line, so that aligned vectors never straddle two.
const ALIGN: usize = 64;

/// The longest slice that Rust allows on a 32-bit target.
pub const MAX_BYTES: usize = i32::MAX as usize;

/// A heap slice that starts on a cache line: working space, or a result on its way to becoming a tensor. It is not cleared, so
/// whoever makes one must write each element before reading it.
pub struct Scratch<T> {
    block: NonNull<u8>,
    start: NonNull<T>,
    len: usize,
}

// SAFETY: it owns its elements, as a `Box<[T]>` does.
unsafe impl<T: Sync> Sync for Scratch<T> {}

impl<T: Pod> Scratch<T> {
    pub fn new(len: usize) -> AllocResult<Self> {
        Self::with_lengths(&[len])
    }

    pub fn zeroed(len: usize) -> AllocResult<Self> {
        let mut scratch = Self::new(len)?;
        bytemuck::fill_zeroes(&mut scratch);
        Ok(scratch)
    }

    /// As many elements as the product of `lengths`, which may overflow.
    #[inline]
    pub fn with_lengths(lengths: &[usize]) -> AllocResult<Self> {
        let len = lengths.iter().fold(1, |len: u64, &length| len.min(1 << 31) * length as u64);
        let (block, start) = allocate(len.min(1 << 40) * size_of::<T>() as u64).map_err(AllocError)?;
        Ok(Self { block, start: start.cast(), len: len as usize })
    }
}

/// Large blocks get a third of a page to spare, so that neighbours of one round size do not share cache sets: adding two
/// such tensors into a third then takes an eighth less time (Node 26, Zen 3).
fn block_size(bytes: usize) -> usize {
    bytes + if bytes >= 1 << 16 { 21 * ALIGN } else { ALIGN }
}

#[inline(never)]
fn allocate(bytes: u64) -> Result<(NonNull<u8>, NonNull<u8>)> {
    ensure!(bytes <= MAX_BYTES as u64, "{bytes} bytes are past the limit of {MAX_BYTES} for one tensor");
    checks::assert_may_allocate();
    let Some(block) = heap::allocate(block_size(bytes as usize)) else {
        refuse!("out of memory: no room for {bytes} more bytes");
    };
    // SAFETY: the block has `ALIGN` bytes more than `bytes`.
    unsafe {
        let start = block.add(block.addr().get().wrapping_neg() % ALIGN);
        checks::poison(start.as_ptr(), bytes as usize);
        Ok((block, start))
    }
}

impl<T> Deref for Scratch<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        // SAFETY: the block holds `len` aligned elements whose bytes are initialised, and any bytes make a `Pod`.
        unsafe { std::slice::from_raw_parts(self.start.as_ptr(), self.len) }
    }
}

impl<T> DerefMut for Scratch<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: as in `deref`, and the borrow is unique.
        unsafe { std::slice::from_raw_parts_mut(self.start.as_ptr(), self.len) }
    }
}

impl<T> Drop for Scratch<T> {
    fn drop(&mut self) {
        checks::assert_may_allocate();
        // SAFETY: this is the block and the size that `allocate` asked for.
        unsafe { heap::free(self.block, block_size(self.len * size_of::<T>())) }
    }
}

#[cfg(all(test, debug_assertions))]
mod tests {
    use super::*;

    #[test]
    fn new_buffers_are_poisoned() {
        assert!(Scratch::<f32>::new(100).unwrap().iter().all(|value| value.is_nan()));
    }
}
