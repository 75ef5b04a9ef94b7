//! Multiplies matrices of any element type and any strides in small tiles, against a copied strip of the right one.
#![allow(unsafe_code)]

use std::array::from_fn;
use std::mem::MaybeUninit;

use super::{Matrix, Target, pieces};
use crate::simd::*;

/// A tile is `SIDE` x `SIDE`: eight accumulators for 64-bit elements.
pub(super) const SIDE: usize = 4;

/// Rows of the right operand in a strip.
const STRIP_DEPTH: usize = 384;

/// Rows of the left operand that share a copied strip and stay in the second-level cache.
const BLOCK_ROWS: usize = 128;

type Row<T> = Simd<T, SIDE>;

/// Writes the product of two matrices to a third, or with `true` adds it.
pub type Method<T> = fn(&Matrix<T>, &Matrix<T>, bool, &mut Target<T>);

pub trait MulAdd: SimdElement + From<i8> + Send + Sync {
    /// `a * b + c`, wrapping for integers.
    fn mul_add(a: Row<Self>, b: Row<Self>, c: Row<Self>) -> Row<Self>;
}

impl MulAdd for f64 {
    #[inline(always)]
    fn mul_add(a: Row<f64>, b: Row<f64>, c: Row<f64>) -> Row<f64> {
        mul_add(a, b, c)
    }
}

impl MulAdd for i32 {
    #[inline(always)]
    fn mul_add(a: Row<i32>, b: Row<i32>, c: Row<i32>) -> Row<i32> {
        a * b + c
    }
}

impl MulAdd for i64 {
    #[inline(always)]
    fn mul_add(a: Row<i64>, b: Row<i64>, c: Row<i64>) -> Row<i64> {
        a * b + c
    }
}

#[inline(never)]
pub(super) fn by_tiles<T: MulAdd>(left: &Matrix<T>, right: &Matrix<T>, accumulate: bool, out: &mut Target<T>) {
    let mut strip = [const { MaybeUninit::uninit() }; STRIP_DEPTH];
    for rows in pieces(0..left.rows, BLOCK_ROWS) {
        for depth in pieces(0..left.columns, STRIP_DEPTH) {
            for columns in pieces(0..right.columns, SIDE) {
                let strip = copy_strip(&right.block(depth.clone(), columns.clone()), &mut strip);
                let left = left.block(rows.clone(), depth.clone());
                multiply_strip(&left, strip, accumulate || depth.start > 0, &mut out.block(rows.clone(), columns));
            }
        }
    }
}

/// Copies up to `SIDE` columns into one vector a row; spare lanes repeat the last column.
fn copy_strip<'a, T: MulAdd>(from: &Matrix<T>, strip: &'a mut [MaybeUninit<Row<T>>]) -> &'a [Row<T>] {
    let lanes: [usize; SIDE] = from_fn(|i| i.min(from.columns - 1) * from.column_step);
    let (strip, start) = (&mut strip[..from.rows], from.checked_start());
    for (row, slot) in strip.iter_mut().enumerate() {
        // SAFETY: each lane of each row lies within `from`, which was checked above.
        slot.write(lanes.map(|lane| unsafe { *start.add(opaque(row) * from.row_step + lane) }).into());
    }
    // SAFETY: the loop wrote every slot.
    unsafe { strip.assume_init_ref() }
}

fn multiply_strip<T: MulAdd>(left: &Matrix<T>, strip: &[Row<T>], accumulate: bool, out: &mut Target<T>) {
    assert!(left.columns == strip.len());
    let start = left.checked_start();
    for rows in pieces(0..left.rows, SIDE) {
        let mut sources: [_; SIDE] =
            from_fn(|i| start.wrapping_add((rows.start + i).min(rows.end - 1) * left.row_step));
        let mut sums = [Simd::splat(T::from(0)); SIDE];
        for &weights in strip {
            for (sum, source) in sums.iter_mut().zip(&mut sources) {
                // SAFETY: each source walks along one row of `left`, which was checked above.
                *sum = T::mul_add(Simd::splat(unsafe { **source }), weights, *sum);
                *source = source.wrapping_add(left.column_step);
            }
        }
        for row in rows.clone().map(opaque) {
            let (sum, row) = (sums[row - rows.start], out.row(row));
            if let (Some(whole), false) = (row.first_chunk_mut(), accumulate) {
                *whole = sum.to_array();
                continue;
            }
            let last = row.len() - 1;
            let sum = if accumulate {
                T::mul_add(sum, Simd::splat(T::from(1)), from_fn(|i| row[i.min(last)]).into())
            } else {
                sum
            };
            (0..SIDE).for_each(|i| row[i.min(last)] = sum[i]);
        }
    }
}
