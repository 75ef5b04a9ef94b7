//! Kernels that read a neighbourhood of pixels for each output. Channels are last.
#![allow(unsafe_code)]

pub mod conv;
pub mod depthwise;
pub mod double_gradients;
pub mod gradients;
pub mod grid;
pub mod max_gradient;
pub mod pooling;
pub mod run_folds;
pub mod runs;
pub mod slide;
mod taps;
pub mod walk;

use bytemuck::Pod;

use crate::error::AllocResult;
use crate::pool;
use crate::simd::*;
use crate::tensor::Scratch;

type RowsTask<'a, T, S> = &'a (dyn Fn(usize, &mut [T], &mut [S]) + Sync);

/// Runs `task` on pieces of `out` that are whole rows of `row_len`, with the index of the first row and `line_len`
/// elements of its own. `bytes` is the memory that all of them touch.
#[inline(never)]
pub(super) fn for_rows<T: Send, S: Pod + Send>(
    out: &mut [T],
    row_len: usize,
    bytes: usize,
    line_len: usize,
    task: RowsTask<T, S>,
) -> AllocResult<()> {
    let most = if pool::threads() == 1 { 1 } else { 4 * pool::threads() };
    let piece_len = (out.len() / row_len).div_ceil((bytes / pool::TASK_BYTES).clamp(1, most)) * row_len;
    let mut lines = Scratch::with_lengths(&[out.len().div_ceil(piece_len), line_len.max(1)])?;
    pool::for_paired_pieces(out, piece_len, &mut lines, line_len.max(1), &|at, out, line| {
        task(at / row_len, out, line)
    });
    Ok(())
}

/// # Safety
/// `N` floats are readable at `from`.
#[inline(always)]
pub(super) unsafe fn load<const N: usize>(from: *const f32) -> Simd<f32, N> {
    // SAFETY: the caller's promise.
    unsafe { from.cast::<Simd<f32, N>>().read_unaligned() }
}

/// # Safety
/// `N` floats are writable at `to`.
#[inline(always)]
pub(super) unsafe fn store<const N: usize>(to: *mut f32, value: Simd<f32, N>) {
    // SAFETY: the caller's promise.
    unsafe { to.cast::<Simd<f32, N>>().write_unaligned(value) }
}

/// Calls `visit` with the start of each vector of `lanes` that covers `len` elements, which are at least as many. The last
/// vector overlaps the one before, so an odd length needs no other loop.
#[inline(always)]
pub(super) fn cover(len: usize, lanes: usize, mut visit: impl FnMut(usize)) {
    let (mut at, last) = (0, len - lanes);
    loop {
        visit(at);
        if at == last {
            return;
        }
        at = (at + lanes).min(last);
    }
}

/// Moves a pointer on. Were the sum visible, LLVM would keep a pointer for each load, and V8 would spill them.
#[inline(always)]
fn advance(pointer: *const f32, bytes: usize) -> *const f32 {
    std::ptr::with_exposed_provenance(opaque_each_time(pointer.expose_provenance().wrapping_add(bytes)))
}
