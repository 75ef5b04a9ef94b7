//! Copies a small block of a matrix, which packing and gathering are made of.
#![allow(unsafe_code)]

use std::array::from_fn;

use super::{Matrix, Target};
use crate::simd::*;

/// Copies `from` into `to`, which has the same size.
#[inline(never)]
pub fn copy(from: &Matrix, to: &mut Target) {
    assert!(from.rows == to.rows() && from.columns == to.columns());
    let (target, target_step) = to.raw();
    let source = from.checked_start();
    let Matrix { rows, columns, row_step, column_step, .. } = *from;
    let block = Block { source, target, rows, columns, row_step, column_step, target_step };
    // SAFETY: both matrices are in bounds and of the block's size, and each arm's guard is its
    // method's condition.
    unsafe {
        match (column_step, columns) {
            (1, 16..) => block.copy_rows::<16>(),
            (1, 8..) => block.copy_rows::<8>(),
            (1, 4..) => block.copy_rows::<4>(),
            (1, 2..) => block.copy_rows::<2>(),
            (_, 4..) if row_step == 1 && rows >= 4 => block.transpose(),
            _ => block.copy_elements(),
        }
    }
}

struct Block {
    source: *const f32,
    target: *mut f32,
    rows: usize,
    columns: usize,
    row_step: usize,
    column_step: usize,
    target_step: usize,
}

impl Block {
    /// Needs contiguous rows of at least `N`. A row's last piece overlaps the one before it, so
    /// there is no tail.
    #[inline(always)]
    unsafe fn copy_rows<const N: usize>(&self) {
        let last = self.columns - N;
        for row in (0..self.rows).map(opaque) {
            // SAFETY: every piece starts at or before `last`, so it ends inside the row.
            unsafe {
                let source = self.source.add(row * self.row_step);
                let target = self.target.add(row * self.target_step);
                // As integers, since LLVM widens a pair of floats to a vector and back.
                let piece = |at: usize| match N {
                    2 => target.add(at).cast::<u64>().write_unaligned(source.add(at).cast::<u64>().read_unaligned()),
                    _ => target.add(at).cast::<Simd<f32, N>>().write_unaligned(load(source.add(at))),
                };
                if last > 0 {
                    piece(0);
                }
                let mut at = N;
                while N == 16 && at < last {
                    piece(opaque(at));
                    at += N;
                }
                piece(last);
            }
        }
    }

    /// Needs contiguous columns and at least 4 x 4 elements. Squares at the edges overlap.
    #[inline(always)]
    unsafe fn transpose(&self) {
        for column in (0..self.columns).step_by(4) {
            let column = column.min(self.columns - 4);
            for row in (0..self.rows).step_by(4) {
                let row = row.min(self.rows - 4);
                // SAFETY: the square at (row, column) is inside both matrices.
                unsafe {
                    let source = self.source.add(row + column * self.column_step);
                    let target = self.target.add(row * self.target_step + column);
                    let square = from_fn(|i| load(source.add(i * self.column_step)));
                    for (i, values) in transpose4(square).into_iter().enumerate() {
                        target.add(i * self.target_step).cast::<f32x4>().write_unaligned(values);
                    }
                }
            }
        }
    }

    #[inline(always)]
    unsafe fn copy_elements(&self) {
        for column in 0..self.columns {
            for row in 0..self.rows {
                let row = opaque(row);
                // SAFETY: (row, column) is inside both matrices.
                unsafe {
                    *self.target.add(row * self.target_step + column) =
                        *self.source.add(row * self.row_step + column * self.column_step);
                }
            }
        }
    }
}

/// # Safety
/// There are `W` values at `from`.
#[inline(always)]
pub unsafe fn load<const W: usize>(from: *const f32) -> Simd<f32, W> {
    // SAFETY: the caller has `W` values at `from`.
    unsafe { from.cast::<Simd<f32, W>>().read_unaligned() }
}
