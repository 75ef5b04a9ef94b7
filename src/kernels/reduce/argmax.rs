//! The index of the first largest or smallest element. NaNs are passed over, and if nothing beats the worst value of the
//! dtype, the index is 0.

use bytemuck::Pod;

use super::lanes::{Combine, across};
use super::short_rows::{are_short, for_tiles};
use super::walk::{steps, strided, vectors};
use super::{Extent, GROUP, for_strips, results_per_task};
use crate::pool;
use crate::simd::*;

/// A row is searched in blocks this long: only their peaks are compared, and then one block is read again.
const BLOCK: usize = 256;

/// Columns whose peaks are kept at once.
const WIDTH: usize = 256;

/// Shorter rows are searched in turned tiles, which costs less than one mispredicted branch for each.
const SHORT: usize = 64;

/// A dtype with an order that flipping some bits reverses, so that one kernel finds both extremes.
pub trait Ordered: SimdElement + Pod + PartialOrd + Sync {
    const LOWEST: &Self;
    const IS_FLOAT: bool;
    fn flipped<const N: usize>(x: Simd<Self, N>, bits: Simd<Self, N>) -> Simd<Self, N>;
    fn beats<const N: usize>(a: Simd<Self, N>, b: Simd<Self, N>) -> Mask<Self::Mask, N>;
    fn equals<const N: usize>(a: Simd<Self, N>, b: Simd<Self, N>) -> Mask<Self::Mask, N>;
    /// Whether `a` beats or equals `b`.
    fn reaches<const N: usize>(a: Simd<Self, N>, b: Simd<Self, N>) -> Mask<Self::Mask, N>;
    /// The larger of each pair, or `a` if either is NaN.
    fn larger<const N: usize>(a: Simd<Self, N>, b: Simd<Self, N>) -> Simd<Self, N>;
}

macro_rules! ordered {
    ($($T:ty: $lowest:expr, |$x:ident, $bits:ident| $flipped:expr;)+) => {$(
        impl Ordered for $T {
            const LOWEST: &$T = &$lowest;
            const IS_FLOAT: bool = 0.5 as $T != 0 as $T;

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
            fn reaches<const N: usize>(a: Simd<$T, N>, b: Simd<$T, N>) -> Mask<Self::Mask, N> {
                a.simd_ge(b)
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
    i8: i8::MIN, |x, bits| x ^ bits;
    i16: i16::MIN, |x, bits| x ^ bits;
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
    [Search::new::<f32, 16, 4>(), Search::new::<f64, 8, 2>(), Search::new::<i32, 16, 4>(), Search::new::<i64, 1, 1>()];

/// The inner loops for one dtype, stripped of their types. Their `u64` holds the bits to flip in each element.
pub struct Search {
    pub width: usize,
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
        let piece = results_per_task(len * width).next_multiple_of(inner.min(WIDTH));
        pool::for_pieces(dst, piece, &|first, dst| {
            if are_short(extent, width, SHORT) {
                for_tiles(&src[first * len * width..][..dst.len() * len * width], len, inner * width, &mut |tile| {
                    let dst = &mut dst[tile.first * inner..][..tile.rows * inner];
                    (self.columns)(tile.bytes, flip, tile.stride * inner, len, dst);
                });
            } else if inner == 1 {
                (self.rows)(&src[first * len * width..], flip, len, dst);
            } else {
                for_strips(first, dst.len(), inner, |done, row, columns| {
                    let src = &src[(row * len * inner + columns.start) * width..];
                    (self.columns)(src, flip, inner, len, &mut dst[done..][..columns.len()]);
                });
            }
        });
    }
}

pub fn low_bits<T: Pod>(bits: u64) -> T {
    bytemuck::pod_read_unaligned(&bits.to_le_bytes()[..size_of::<T>()])
}

/// The largest of `block` with the bits of `flip` flipped, NaNs aside.
#[inline(always)]
pub(super) fn peak<T: Ordered, const WIDE: usize, const NARROW: usize>(block: &[T], flip: T) -> T {
    #[inline(always)]
    fn by<T: Ordered, const N: usize, const NARROW: usize>(block: &[T], flip: T) -> T {
        let step = |peak, x| T::larger(peak, T::flipped(x, Simd::splat(flip)));
        // From a literal, LLVM would make the first step a maximum that does not pass over NaN.
        let last = step(constant(T::LOWEST), Simd::from_slice(&block[block.len() - N..]));
        across::<T, Larger, N, NARROW>(vectors(block).fold(last, step))
    }
    if WIDE > 1 && block.len() >= WIDE { by::<T, WIDE, NARROW>(block, flip) } else { by::<T, 1, 1>(block, flip) }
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
    for (number, x) in vectors::<T, N>(row).enumerate() {
        let found = T::equals(x, wanted).to_bitmask();
        if found != 0 {
            return number * N + found.trailing_zeros() as usize;
        }
    }
    steps(row.len() / N * N, row.len(), opaque_load(&1)).find(|&at| row[at] == wanted[0]).unwrap_or(0)
}

/// Searches down `len` rows that lie `stride` elements apart.
fn columns<T: Ordered, const N: usize>(src: &[u8], flip: u64, stride: usize, len: usize, dst: &mut [i32]) {
    /// Narrow rows go in larger groups, of up to this many elements, which still fit in the first-level cache.
    const CACHED: usize = 4096;
    let (src, flip, group) = (bytemuck::cast_slice::<u8, T>(src), low_bits(flip), GROUP.max(CACHED / stride));
    let mut peaks = [T::zeroed(); WIDTH];
    for (number, places) in dst.chunks_mut(WIDTH).enumerate() {
        for first in steps(0, len, group) {
            let group = Group {
                src: &src[first * stride + number * WIDTH..],
                flip,
                stride,
                first,
                rows: group.min(len - first),
            };
            let done = if N > 1 { group.by_vectors::<N>(&mut peaks, places) } else { 0 };
            for column in steps(done, places.len(), opaque_load(&1)) {
                group.by_element(column, &mut peaks[column], &mut places[column]);
            }
        }
    }
}

/// Rows from the `first` on, which update each column's peak and its place.
struct Group<'a, T> {
    src: &'a [T],
    flip: T,
    stride: usize,
    first: usize,
    rows: usize,
}

impl<T: Ordered> Group<'_, T> {
    /// Returns the first column that is left.
    #[inline(always)]
    fn by_vectors<const N: usize>(&self, peaks: &mut [T], places: &mut [i32]) -> usize {
        let (mut column, one, lowest) = (0, constant(&1), constant(T::LOWEST));
        for (peaks, places) in peaks.as_chunks_mut::<N>().0.iter_mut().zip(places.as_chunks_mut().0) {
            let (mut peak, mut place) =
                if self.first == 0 { (lowest, Simd::splat(0)) } else { ((*peaks).into(), (*places).into()) };
            let mut row = Simd::<i32, N>::splat(self.first as i32);
            for x in strided::<T, N>(self.src, column, self.stride, self.rows) {
                let x = T::flipped(x, Simd::splat(self.flip));
                // Rows only rise, so the latest winner is the maximum.
                place = place.simd_max(row & T::beats(x, peak).cast::<i32>().to_simd());
                peak = T::larger(peak, x);
                row += one;
            }
            (*peaks, *places) = (peak.into(), place.into());
            column += N;
        }
        column
    }

    #[inline(always)]
    fn by_element(&self, column: usize, peak: &mut T, place: &mut i32) {
        if self.first == 0 {
            (*peak, *place) = (opaque_load(T::LOWEST), 0);
        }
        for (row, x) in (self.first..).zip(strided::<T, 1>(self.src, column, self.stride, self.rows)) {
            let x = T::flipped(x, Simd::splat(self.flip))[0];
            if x > *peak {
                (*peak, *place) = (x, row as i32);
            }
        }
    }
}
