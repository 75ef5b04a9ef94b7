//! A compact product for any element type and any strides, which serves float64 and the integers.
#![allow(unsafe_code)]

use std::array::from_fn;
use std::mem::MaybeUninit;
use std::ops::{Add, Mul};
use std::simd::{Simd, SimdElement};

use super::split::for_each_block;
use super::{Batches, Matrix, Size, Target, pieces};

/// A tile is `SIDE` x `SIDE`: eight accumulators for 64-bit elements.
const SIDE: usize = 4;

/// Rows of the right operand in a strip.
const STRIP_DEPTH: usize = 128;

/// Rows of the left operand that share a copied strip and stay in the second-level cache.
const BLOCK_ROWS: usize = 128;

pub trait Scalar: SimdElement + Default + Send + Sync {
    /// `a * b + c`, wrapping for integers.
    fn mul_add(a: Simd<Self, SIDE>, b: Simd<Self, SIDE>, c: Simd<Self, SIDE>) -> Simd<Self, SIDE>;
    fn add(a: Simd<Self, SIDE>, b: Simd<Self, SIDE>) -> Simd<Self, SIDE>;
}

impl<T: SimdElement + Default + Send + Sync> Scalar for T
where
    Simd<T, SIDE>: Add<Output = Simd<T, SIDE>> + Mul<Output = Simd<T, SIDE>>,
{
    fn mul_add(a: Simd<T, SIDE>, b: Simd<T, SIDE>, c: Simd<T, SIDE>) -> Simd<T, SIDE> {
        a * b + c
    }

    fn add(a: Simd<T, SIDE>, b: Simd<T, SIDE>) -> Simd<T, SIDE> {
        a + b
    }
}

/// Writes each batch's product to `out`.
pub fn plain_product<T: Scalar>(size: &Size, left: &Matrix<T>, right: &Matrix<T>, batches: Batches, out: &mut [T]) {
    for_each_block(size, usize::MAX, out, &|block, out| {
        let (left, right) = batches.operands(left, right, block.batch);
        let left = left.block(block.rows.clone(), 0..size.depth);
        let right = right.block(0..size.depth, block.columns.clone());
        let mut strip = [const { MaybeUninit::uninit() }; STRIP_DEPTH];
        for rows in pieces(0..left.rows, BLOCK_ROWS) {
            for depth in pieces(0..size.depth, STRIP_DEPTH) {
                for columns in pieces(0..right.columns, SIDE) {
                    let strip = copy_strip(&right.block(depth.clone(), columns.clone()), &mut strip);
                    let left = left.block(rows.clone(), depth.clone());
                    multiply_strip(&left, strip, depth.start > 0, &mut out.block(rows.clone(), columns));
                }
            }
        }
    });
}

/// Copies up to `SIDE` columns into one vector a row; spare lanes repeat the last column.
fn copy_strip<'a, T: Scalar>(from: &Matrix<T>, strip: &'a mut [MaybeUninit<Simd<T, SIDE>>]) -> &'a [Simd<T, SIDE>] {
    let lanes: [usize; SIDE] = from_fn(|i| i.min(from.columns - 1) * from.column_step);
    let strip = &mut strip[..from.rows];
    for (row, slot) in strip.iter_mut().enumerate() {
        slot.write(lanes.map(|lane| from.data[row * from.row_step + lane]).into());
    }
    // SAFETY: the loop wrote every slot.
    unsafe { strip.assume_init_ref() }
}

fn multiply_strip<T: Scalar>(left: &Matrix<T>, strip: &[Simd<T, SIDE>], accumulate: bool, out: &mut Target<T>) {
    assert!(left.columns == strip.len());
    let start = left.checked_start();
    for rows in pieces(0..left.rows, SIDE) {
        let mut sources: [_; SIDE] =
            from_fn(|i| start.wrapping_add((rows.start + i).min(rows.end - 1) * left.row_step));
        let mut sums = [Simd::splat(T::default()); SIDE];
        for &weights in strip {
            for (sum, source) in sums.iter_mut().zip(&mut sources) {
                // SAFETY: each source walks along one row of `left`, which was checked above.
                *sum = T::mul_add(Simd::splat(unsafe { **source }), weights, *sum);
                *source = source.wrapping_add(left.column_step);
            }
        }
        for (row, &sum) in rows.zip(&sums) {
            let row = out.row(row);
            let last = row.len() - 1;
            let sum = if accumulate { T::add(sum, from_fn(|i| row[i.min(last)]).into()) } else { sum };
            (0..SIDE).for_each(|i| row[i.min(last)] = sum[i]);
        }
    }
}
