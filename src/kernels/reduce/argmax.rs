//! The index of the first largest or smallest element. NaNs are passed over, and if nothing beats the worst value of the
//! dtype, the index is 0.

use bytemuck::Pod;

use super::lanes::{Combine, fold_row};
use super::short_rows::{are_short, for_tiles};
use super::{Extent, GROUP, STRIP, for_strips, results_per_task};
use crate::pool;
use crate::simd::*;

/// A row is searched in blocks this long: only their peaks are compared, and then one block is read again.
const BLOCK: usize = 256;

/// A dtype with an order that flipping some bits reverses, so that one kernel finds both extremes.
pub trait Ordered: SimdElement + Pod + PartialOrd + Sync {
    const LOWEST: &Self;
    fn flipped<const N: usize>(x: Simd<Self, N>, bits: Simd<Self, N>) -> Simd<Self, N>;
    fn beats<const N: usize>(a: Simd<Self, N>, b: Simd<Self, N>) -> Mask<Self::Mask, N>;
    fn equals<const N: usize>(a: Simd<Self, N>, b: Simd<Self, N>) -> Mask<Self::Mask, N>;
    /// The larger of each pair, or `a` if either is NaN.
    fn larger<const N: usize>(a: Simd<Self, N>, b: Simd<Self, N>) -> Simd<Self, N>;
}

macro_rules! ordered {
    ($($T:ty: $lowest:expr, |$x:ident, $bits:ident| $flipped:expr;)+) => {$(
        impl Ordered for $T {
            const LOWEST: &$T = &$lowest;

            #[inline(always)]
            fn flipped<const N: usize>($x: Simd<$T, N>, $bits: Simd<$T, N>) -> Simd<$T, N> {
                $flipped
            }

            #[inline(always)]
            fn beats<const N: usize>(a: Simd<$T, N>, b: Simd<$T, N>) -> Mask<Self::Mask, N> {
                a.simd_gt(b)
            }

            #[inline(always)]
            fn equals<const N: usize>(a: Simd<$T, N>, b: Simd<$T, N>) -> Mask<Self::Mask, N> {
                a.simd_eq(b)
            }

            #[inline(always)]
            fn larger<const N: usize>(a: Simd<$T, N>, b: Simd<$T, N>) -> Simd<$T, N> {
                b.simd_gt(a).select(b, a)
            }
        }
    )+};
}

ordered! {
    f32: f32::NEG_INFINITY, |x, bits| SimdFloat::from_bits(x.to_bits() ^ bits.to_bits());
    f64: f64::NEG_INFINITY, |x, bits| SimdFloat::from_bits(x.to_bits() ^ bits.to_bits());
    i32: i32::MIN, |x, bits| x ^ bits;
    i64: i64::MIN, |x, bits| x ^ bits;
}

struct Larger;

impl<T: Ordered> Combine<T> for Larger {
    #[inline(always)]
    fn combine<const N: usize>(a: Simd<T, N>, b: Simd<T, N>) -> Simd<T, N> {
        T::larger(a, b)
    }
}

/// For `f32`, `f64`, `i32` and `i64`.
pub static SEARCHES: [Search; 4] =
    [Search::new::<f32, 16, 4>(), Search::new::<f64, 1, 1>(), Search::new::<i32, 16, 4>(), Search::new::<i64, 1, 1>()];

/// The inner loops for one dtype, stripped of their types. Their `u64` holds the bits to flip in each element.
pub struct Search {
    width: usize,
    rows: fn(&[u8], u64, usize, &mut [i32]),
    columns: fn(&[u8], u64, usize, usize, &mut [i32]),
}

impl Search {
    /// `WIDE` lanes are taken at a time; `NARROW` fill one register.
    const fn new<T: Ordered, const WIDE: usize, const NARROW: usize>() -> Search {
        Search { width: size_of::<T>(), rows: rows::<T, WIDE, NARROW>, columns: columns::<T, NARROW> }
    }

    /// Writes the index of each maximum of `src` once the bits of `flip` are flipped in every element.
    pub fn run(&self, extent: Extent, src: &[u8], flip: u64, dst: &mut [i32]) {
        let (Extent { len, inner, .. }, width) = (extent, self.width);
        let piece = results_per_task(len * width).next_multiple_of(inner.min(STRIP));
        pool::for_pieces(dst, piece, &|first, dst| {
            if inner > 1 {
                return for_strips(first, dst.len(), inner, |done, row, columns| {
                    let src = &src[(row * len * inner + columns.start) * width..];
                    (self.columns)(src, flip, inner, len, &mut dst[done..][..columns.len()]);
                });
            }
            let src = &src[first * len * width..][..dst.len() * len * width];
            if !are_short(extent) {
                return (self.rows)(src, flip, len, dst);
            }
            for_tiles(src, len, width, &mut |tile| {
                (self.columns)(tile.bytes, flip, tile.stride, len, &mut dst[tile.first..][..tile.rows]);
            });
        });
    }
}

fn low_bits<T: Pod>(bits: u64) -> T {
    bytemuck::pod_read_unaligned(&bits.to_le_bytes()[..size_of::<T>()])
}

/// The largest of `block` with the bits of `flip` flipped, NaNs aside.
#[inline(always)]
pub(super) fn peak<T: Ordered, const WIDE: usize, const NARROW: usize>(block: &[T], flip: T) -> T {
    #[inline(always)]
    fn by<T: Ordered, const N: usize, const NARROW: usize>(block: &[T], flip: T) -> T {
        let step = |peak, chunk: &[T; N]| T::larger(peak, T::flipped((*chunk).into(), Simd::splat(flip)));
        // From a literal, LLVM would make the first step a maximum that does not pass over NaN.
        let last = step(constant(T::LOWEST), block.last_chunk().unwrap());
        fold_row::<T, Larger, N, NARROW>(block.as_chunks().0.iter().fold(last, step).as_array())
    }
    if block.len() >= WIDE { by::<T, WIDE, NARROW>(block, flip) } else { by::<T, 1, 1>(block, flip) }
}

fn rows<T: Ordered, const WIDE: usize, const NARROW: usize>(src: &[u8], flip: u64, len: usize, dst: &mut [i32]) {
    let flip = low_bits::<T>(flip);
    for (row, index) in bytemuck::cast_slice::<u8, T>(src).chunks(len).zip(dst) {
        let (mut best, mut start) = (*T::LOWEST, 0);
        for (number, block) in row.chunks(BLOCK).enumerate() {
            let peak = peak::<T, WIDE, NARROW>(block, flip);
            (best, start) = std::hint::select_unpredictable(peak > best, (peak, number * BLOCK), (best, start));
        }
        *index = if best > *T::LOWEST { start + find::<T, NARROW>(&row[start..], flip, best) } else { 0 } as i32;
    }
}

/// The first place in `row` whose flipped value is `peak`, which is there.
#[inline(always)]
fn find<T: Ordered, const N: usize>(row: &[T], flip: T, peak: T) -> usize {
    let wanted = T::flipped(Simd::<T, N>::splat(peak), Simd::splat(flip));
    let (chunks, rest) = row.as_chunks::<N>();
    for (number, &chunk) in chunks.iter().enumerate() {
        let found = T::equals(chunk.into(), wanted).to_bitmask();
        if found != 0 {
            return number * N + found.trailing_zeros() as usize;
        }
    }
    chunks.len() * N + rest.iter().take_while(|&&x| x != wanted[0]).count()
}

/// Searches down `len` rows that lie `stride` elements apart.
fn columns<T: Ordered, const N: usize>(src: &[u8], flip: u64, stride: usize, len: usize, dst: &mut [i32]) {
    const WIDTH: usize = 256;
    let (src, flip) = (bytemuck::cast_slice::<u8, T>(src), low_bits(flip));
    for (number, indices) in dst.chunks_mut(WIDTH).enumerate() {
        let mut peaks = arrayvec::ArrayVec::<T, WIDTH>::new();
        peaks.extend(indices.iter().map(|_| *T::LOWEST));
        indices.fill(0);
        for first in (0..len).step_by(GROUP) {
            let group = Group {
                src: &src[first * stride + number * WIDTH..],
                flip,
                stride,
                rows: first..len.min(first + GROUP),
            };
            let done = group.search::<N>(0, &mut peaks, indices);
            group.search::<1>(done, &mut peaks, indices);
        }
    }
}

struct Group<'a, T> {
    src: &'a [T],
    flip: T,
    stride: usize,
    rows: std::ops::Range<usize>,
}

impl<T: Ordered> Group<'_, T> {
    /// Updates `N` columns at a time from `column` on, and returns the first that is left.
    #[inline(always)]
    fn search<const N: usize>(&self, mut column: usize, peaks: &mut [T], indices: &mut [i32]) -> usize {
        for (peaks, indices) in
            peaks[column..].as_chunks_mut::<N>().0.iter_mut().zip(indices[column..].as_chunks_mut().0)
        {
            let (mut peak, mut index) = (Simd::from(*peaks), Simd::<i32, N>::from(*indices));
            let mut row = Simd::splat(self.rows.start as i32);
            for x in strided::<T, N>(self.src, column, self.stride, self.rows.len()) {
                let x = T::flipped(x, Simd::splat(self.flip));
                // Rows only rise, so the latest winner is the maximum.
                index = index.simd_max(row & T::beats(x, peak).cast::<i32>().to_simd());
                peak = T::larger(peak, x);
                row += Simd::splat(1);
            }
            (*peaks, *indices) = (peak.into(), index.into());
            column += N;
        }
        column
    }
}
