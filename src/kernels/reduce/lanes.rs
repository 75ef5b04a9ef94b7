//! How two values combine, and the two inner loops that fold many.

use std::ops::{Add, Mul};

use bytemuck::Pod;

use crate::simd::*;

/// An associative and commutative operation on lanes of `T`.
pub trait Combine<T: SimdElement> {
    fn combine<const N: usize>(a: Simd<T, N>, b: Simd<T, N>) -> Simd<T, N>;
}

pub struct Sum;
pub struct Product;
pub struct Min;
pub struct Max;

macro_rules! combine {
    ($Op:ty: $($T:ty),+ => $function:expr) => {$(
        impl Combine<$T> for $Op {
            #[inline(always)]
            fn combine<const N: usize>(a: Simd<$T, N>, b: Simd<$T, N>) -> Simd<$T, N> {
                $function(a, b)
            }
        }
    )+};
}

combine!(Sum: f32, f64, i32, i64 => Add::add);
combine!(Product: f32, f64, i32, i64 => Mul::mul);
combine!(Min: u8, i32, i64, u64 => SimdOrd::simd_min);
combine!(Max: u8, i32, i64, u64 => SimdOrd::simd_max);

/// The selection is wasm's pseudo-minimum or -maximum, which keeps a NaN in `a`. One in `b` sets every bit, which is a NaN too.
macro_rules! float_extremum {
    ($Op:ty, $beats:ident: $($T:ty),+) => {$(
        combine!($Op: $T => |a: Simd<$T, N>, b: Simd<$T, N>| {
            Simd::<$T, N>::from_bits(b.$beats(a).select(b, a).to_bits() | b.is_nan().to_simd().cast())
        });
    )+};
}

float_extremum!(Min, simd_lt: f32, f64);
float_extremum!(Max, simd_gt: f32, f64);

/// Folds a row that is not empty: `WIDE` lanes at a time, then one register of `NARROW`, then single elements.
#[inline(always)]
pub fn fold_row<T: SimdElement, Op: Combine<T>, const WIDE: usize, const NARROW: usize>(row: &[T]) -> T {
    let (total, rest) = if row.len() < NARROW {
        (row[0], &row[1..])
    } else {
        let (total, rest) = match row.as_chunks::<WIDE>() {
            ([first, others @ ..], rest) => {
                let total = fold_chunks::<T, Op, WIDE>((*first).into(), others);
                (across::<T, Op, NARROW>(total.as_array()), rest)
            }
            _ => (Simd::from_slice(row), &row[NARROW..]),
        };
        let (chunks, rest) = rest.as_chunks::<NARROW>();
        (across::<T, Op, 1>(fold_chunks::<T, Op, NARROW>(total, chunks).as_array())[0], rest)
    };
    fold_chunks::<T, Op, 1>(Simd::splat(total), rest.as_chunks().0)[0]
}

#[inline(always)]
fn fold_chunks<T: SimdElement, Op: Combine<T>, const N: usize>(start: Simd<T, N>, chunks: &[[T; N]]) -> Simd<T, N> {
    chunks.iter().fold(
        start,
        #[inline(always)]
        |total, &chunk| Op::combine(total, chunk.into()),
    )
}

/// Folds the lanes of a vector down to `N`.
#[inline(always)]
fn across<T: SimdElement, Op: Combine<T>, const N: usize>(lanes: &[T]) -> Simd<T, N> {
    fold_chunks::<T, Op, N>(Simd::from_slice(lanes), lanes[N..].as_chunks().0)
}

/// Folds each row of `len` elements into one element of `dst`.
pub fn rows<T: SimdElement + Pod, Op: Combine<T>, const WIDE: usize, const NARROW: usize>(
    src: &[u8],
    len: usize,
    dst: &mut [u8],
) {
    let mut src = bytemuck::cast_slice::<u8, T>(src);
    for total in bytemuck::cast_slice_mut(dst) {
        let (row, rest) = src.split_at(len);
        (*total, src) = (fold_row::<T, Op, WIDE, NARROW>(row), rest);
    }
}

/// Rows that a column kernel folds into the row `dst`, or, if `onto`, onto what that holds.
pub struct Columns<'a> {
    pub src: &'a [u8],
    /// Elements from one row to the next.
    pub stride: usize,
    pub count: usize,
    pub onto: bool,
}

pub fn columns<T: SimdElement + Pod, Op: Combine<T>, const WIDE: usize, const NARROW: usize>(
    job: &Columns,
    dst: &mut [u8],
) {
    let (src, dst) = (bytemuck::cast_slice::<u8, T>(job.src), bytemuck::cast_slice_mut::<u8, T>(dst));
    let mut done = columns_by::<T, Op, WIDE>(job, src, dst, 0);
    if NARROW < WIDE {
        done = columns_by::<T, Op, NARROW>(job, src, dst, done);
    }
    columns_by::<T, Op, 1>(job, src, dst, done);
}

/// Folds `N` columns at a time from `column` on, and returns the first that is left.
#[inline(always)]
fn columns_by<T: SimdElement, Op: Combine<T>, const N: usize>(
    job: &Columns,
    src: &[T],
    dst: &mut [T],
    mut column: usize,
) -> usize {
    for out in dst[column..].as_chunks_mut::<N>().0 {
        let mut vectors = strided::<T, N>(src, column, job.stride, job.count);
        let first = vectors.next().unwrap();
        let total = vectors.fold(first, Op::combine);
        *out = if job.onto { Op::combine(total, (*out).into()) } else { total }.into();
        column += N;
    }
    column
}
