//! Loops over slices that check their bounds once, and that LLVM leaves rolled.
//!
//! LLVM unrolls and vectorises any loop whose iterations it can count. That made these kernels over twice as large and no
//! faster, since V8 unrolls small loops itself. With an opaque step, LLVM cannot count them.
#![allow(unsafe_code)]

use std::ops::Range;

use crate::simd::{Simd, SimdElement, opaque_load};

/// `start`, `start + step` and so on, below `end`. Both `end` and `step` are at most 2^31.
#[inline(always)]
pub fn steps(mut start: usize, end: usize, step: usize) -> impl Iterator<Item = usize> + Clone {
    std::iter::from_fn(move || {
        let at = start;
        start = at.wrapping_add(step);
        (at < end).then_some(at)
    })
}

/// The indices below `end`.
#[inline(always)]
pub fn indices(end: usize) -> impl Iterator<Item = usize> {
    steps(0, end, opaque_load(&1))
}

/// # Safety
/// `src` has `N` elements from `at` on.
#[inline(always)]
unsafe fn load<T: SimdElement, const N: usize>(src: &[T], at: usize) -> Simd<T, N> {
    // SAFETY: the caller's promise.
    unsafe { src.as_ptr().add(at).cast::<Simd<T, N>>().read_unaligned() }
}

/// The whole vectors of `src`.
#[inline(always)]
pub fn vectors<T: SimdElement, const N: usize>(src: &[T]) -> impl Iterator<Item = Simd<T, N>> {
    // SAFETY: each step is a multiple of `N` below another that is within the slice.
    steps(0, src.len() / N * N, opaque_load(&N)).map(|at| unsafe { load(src, at) })
}

/// `count` vectors that start `stride` elements apart, from `start` on. Neither `count` nor `stride` is 0.
#[inline(always)]
pub fn strided<T: SimdElement, const N: usize>(
    src: &[T],
    start: usize,
    stride: usize,
    count: usize,
) -> impl Iterator<Item = Simd<T, N>> {
    let last = start.wrapping_add(count.wrapping_sub(1).wrapping_mul(stride));
    assert!(last < src.len() && N <= src.len() - last);
    // SAFETY: no step is past `last`.
    steps(start, last + 1, stride).map(move |at| unsafe { load(src, at) })
}

/// Steps through `columns` a vector at a time, giving the vectors at that place in four rows that start `pitch` elements
/// apart.
#[inline(always)]
pub fn side_by_side<T: SimdElement>(
    src: &[T],
    pitch: usize,
    columns: Range<usize>,
) -> impl Iterator<Item = [Simd<T, 4>; 4]> {
    assert!(pitch <= columns.end && columns.end <= src.len() && 3 * pitch <= src.len() - columns.end);
    // SAFETY: each vector ends within `columns`, and those of the last row end within the slice.
    let column = move |at: usize| std::array::from_fn(|row| unsafe { load(src, row * pitch + at) });
    steps(columns.start, columns.end.saturating_sub(3), opaque_load(&4)).map(column)
}
