//! How two values combine, and the inner loops that fold many.

use bytemuck::{Pod, cast_slice, cast_slice_mut};

use super::walk::{side_by_side, strided, vectors};
use crate::simd::*;

/// An associative and commutative operation on lanes of `T`.
pub trait Combine<T: SimdElement> {
    fn combine<const N: usize>(a: Simd<T, N>, b: Simd<T, N>) -> Simd<T, N>;

    /// For a last vector that overlaps the one before: combines only the last `fresh` lanes of `b`, since the others are
    /// already in `a`. A minimum or maximum may see a value twice, so by default all lanes are combined.
    #[inline(always)]
    fn combine_tail<const N: usize>(a: Simd<T, N>, b: Simd<T, N>, _fresh: usize) -> Simd<T, N> {
        Self::combine(a, b)
    }
}

pub struct Sum;
pub struct Product;
pub struct Min;
pub struct Max;

/// The most lanes that [`Combine::combine_tail`] takes.
const MAX_LANES: usize = 32;

macro_rules! arithmetic {
    ($Op:ty, $operator:tt: $($T:ty => $Bits:ty),+) => {$(
        impl Combine<$T> for $Op {
            #[inline(always)]
            fn combine<const N: usize>(a: Simd<$T, N>, b: Simd<$T, N>) -> Simd<$T, N> {
                a $operator b
            }

            #[inline(always)]
            fn combine_tail<const N: usize>(a: Simd<$T, N>, b: Simd<$T, N>, fresh: usize) -> Simd<$T, N> {
                static EDGE: [[$Bits; MAX_LANES]; 2] = [[0; MAX_LANES], [-1; MAX_LANES]];
                let edge = Simd::<$Bits, N>::from_slice(&EDGE.as_flattened()[MAX_LANES - N + fresh..]);
                edge.is_negative().select(a $operator b, a)
            }
        }
    )+};
}

arithmetic!(Sum, +: f32 => i32, f64 => i64, i32 => i32, i64 => i64);
arithmetic!(Product, *: f32 => i32, f64 => i64, i32 => i32, i64 => i64);

macro_rules! extremum {
    ($Op:ty, $($T:ty),+ => |$a:ident, $b:ident| $result:expr) => {$(
        impl Combine<$T> for $Op {
            #[inline(always)]
            fn combine<const N: usize>($a: Simd<$T, N>, $b: Simd<$T, N>) -> Simd<$T, N> {
                $result
            }
        }
    )+};
}

extremum!(Min, u8, i32, i64, u64 => |a, b| a.simd_min(b));
extremum!(Max, u8, i32, i64, u64 => |a, b| a.simd_max(b));
// The selection compiles to wasm's `pmin` or `pmax`, which keeps a NaN in `a`. For a NaN in `b`, the mask sets every bit of
// the result, which is a NaN too.
extremum!(Min, f32, f64 => |a, b| SimdFloat::from_bits(b.simd_lt(a).select(b, a).to_bits() | b.is_nan().to_simd().cast()));
extremum!(Max, f32, f64 => |a, b| SimdFloat::from_bits(b.simd_gt(a).select(b, a).to_bits() | b.is_nan().to_simd().cast()));

/// Folds the lanes of a vector: first its registers of `NARROW` lanes, then the halves of the last.
#[inline(always)]
pub fn across<T: SimdElement, Op: Combine<T>, const WIDE: usize, const NARROW: usize>(lanes: Simd<T, WIDE>) -> T {
    let registers = lanes.as_array().as_chunks::<NARROW>().0;
    let mut total = registers[1..].iter().fold(registers[0].into(), |total, &next| Op::combine(total, next.into()));
    macro_rules! halve {
        ($($half:literal),+) => {$(
            if NARROW > $half {
                total = Op::combine(total, total.rotate_elements_left::<$half>());
            }
        )+};
    }
    halve!(8, 4, 2, 1);
    total[0]
}

/// Folds a row of at least `N` elements into `N` lanes.
#[inline(always)]
fn along<T: SimdElement, Op: Combine<T>, const N: usize>(row: &[T]) -> Simd<T, N> {
    let total = vectors::<T, N>(&row[N..]).fold(Simd::from_slice(row), Op::combine);
    match row.len() % N {
        0 => total,
        fresh => Op::combine_tail(total, Simd::from_slice(&row[row.len() - N..]), fresh),
    }
}

/// Folds each row of `len` elements into one element of `dst`.
pub fn rows<T: SimdElement + Pod, Op: Combine<T>, const WIDE: usize, const NARROW: usize>(
    src: &[u8],
    len: usize,
    dst: &mut [u8],
) {
    let mut src = cast_slice::<u8, T>(src);
    for total in cast_slice_mut(dst) {
        let len = opaque_load(&len);
        let (row, rest) = src.split_at(len);
        *total = match len {
            _ if WIDE == 1 || len < WIDE => along::<T, Op, 1>(row)[0],
            _ => across::<T, Op, WIDE, NARROW>(along::<T, Op, WIDE>(row)),
        };
        src = rest;
    }
}

/// [`rows`] for rows of at least four 4-byte elements. Four rows are folded side by side, so that one transpose replaces
/// four folds across lanes.
pub fn rows_by_four<T: SimdElement + Pod, Op: Combine<T>>(src: &[u8], len: usize, dst: &mut [u8]) {
    let (src, dst) = (cast_slice::<u8, T>(src), cast_slice_mut::<u8, T>(dst));
    let (whole, mut first) = (dst.len() / 4 * 4, 0);
    while first < dst.len() {
        // A leftover row is read as all four rows, by a pitch of 0.
        let (block, pitch) = (&src[first * len..], if first < whole { len } else { 0 });
        let mut columns = side_by_side(block, pitch, 0..len);
        let mut totals = columns.next().unwrap();
        for next in columns {
            totals = std::array::from_fn(|row| Op::combine(totals[row], next[row]));
        }
        if !len.is_multiple_of(4) {
            let tails = side_by_side(block, pitch, len - 4..len).next().unwrap();
            totals = std::array::from_fn(|row| Op::combine_tail(totals[row], tails[row], len % 4));
        }
        let [a, b, c, d] = transpose4(totals);
        let results = Op::combine(Op::combine(a, b), Op::combine(c, d));
        if first < whole {
            results.copy_to_slice(&mut dst[first..]);
            first += 4;
        } else {
            dst[first] = results[0];
            first += 1;
        }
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
    let (src, dst) = (cast_slice::<u8, T>(job.src), cast_slice_mut::<u8, T>(dst));
    let mut done = columns_by::<T, Op, WIDE>(job, src, dst, 0);
    if NARROW < WIDE {
        done = columns_by::<T, Op, NARROW>(job, src, dst, done);
    }
    if NARROW > 1 {
        columns_by::<T, Op, 1>(job, src, dst, done);
    }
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
        *out = if opaque_load(&job.onto) { Op::combine(total, (*out).into()) } else { total }.into();
        column += N;
    }
    column
}
