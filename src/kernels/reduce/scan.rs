//! Running sums and products. `float32` runs in `float64`, so that long ones do not drift.

use std::convert::identity;

use arrayvec::ArrayVec;
use bytemuck::{Pod, cast_slice, cast_slice_mut};

use super::lanes::{Combine, Product, Sum};
use super::short_rows::{TILE_BYTES, are_short, for_tiles};
use super::walk::{indices, steps};
use super::{Extent, results_per_task};
use crate::pool;
use crate::simd::*;

/// Columns whose running results are kept at once.
const STRIP: usize = 256;
/// Fewer columns than this are scanned one by one.
const FEW_COLUMNS: usize = 8;
/// Shorter rows are scanned in turned tiles.
const SHORT: usize = 8;

#[derive(Clone, Copy)]
pub struct Direction {
    /// Whether an element is left out of its own result.
    pub exclusive: bool,
    pub reverse: bool,
}

/// A dtype, and the one that its running results have.
trait Running: SimdElement + Pod {
    type Total: SimdElement + From<Self> + From<u8>;
    fn from_total(total: Self::Total) -> Self;
    fn to_totals(x: Simd<Self, 4>) -> Simd<Self::Total, 4>;
    fn from_totals(totals: Simd<Self::Total, 4>) -> Simd<Self, 4>;
}

macro_rules! running {
    ($($T:ty => $Total:ty: $narrow:expr),+) => {$(
        impl Running for $T {
            type Total = $Total;

            #[inline(always)]
            fn from_total(total: $Total) -> $T {
                total as $T
            }

            #[inline(always)]
            fn to_totals(x: Simd<$T, 4>) -> Simd<$Total, 4> {
                x.cast()
            }

            #[inline(always)]
            fn from_totals(totals: Simd<$Total, 4>) -> Simd<$T, 4> {
                $narrow(totals)
            }
        }
    )+};
}

running!(f32 => f64: demote, f64 => f64: identity, i32 => i32: identity, i64 => i64: identity);

/// For `f32`, `f64`, `i32` and `i64`.
pub static SUMS: [Scan; 4] =
    [Scan::new::<f32, Sum>(0), Scan::new::<f64, Sum>(0), Scan::new::<i32, Sum>(0), Scan::new::<i64, Sum>(0)];
pub static PRODUCTS: [Scan; 4] = [
    Scan::new::<f32, Product>(1),
    Scan::new::<f64, Product>(1),
    Scan::new::<i32, Product>(1),
    Scan::new::<i64, Product>(1),
];

/// The inner loops of one operation on one dtype, stripped of their types.
pub struct Scan {
    width: usize,
    identity: u8,
    lines: fn(&Walk, usize, &[u8], &mut [u8]),
    strip: fn(&Walk, usize, &[u8], &mut [u8]),
}

/// The way along the axis within one block of `[len, inner]`, in elements. A step backwards is a wrapped negative.
struct Walk {
    identity: u8,
    start: usize,
    step: usize,
    /// An exclusive result is the inclusive one of the row before, so it is written this much later, and one row is not read.
    lag: usize,
    rows: usize,
    block: usize,
}

impl Scan {
    const fn new<T: Running, Op: Combine<T::Total>>(identity: u8) -> Scan {
        Scan { width: size_of::<T>(), identity, lines: lines::<T, Op>, strip: strip::<T, Op> }
    }

    #[inline(never)]
    pub fn run(&self, extent @ Extent { len, inner, .. }: Extent, direction: Direction, src: &[u8], dst: &mut [u8]) {
        let (block, unit) = (len * inner * self.width, inner * self.width);
        pool::for_pieces(dst, results_per_task(block) * block, &|start, dst| {
            let src = &src[start..][..dst.len()];
            if !are_short(extent, self.width, SHORT) {
                return self.blocks(len, inner, direction, src, dst);
            }
            let mut turned = [0u64; TILE_BYTES / 8];
            for_tiles(src, len, unit, &mut |tile| {
                let turned = &mut cast_slice_mut(&mut turned)[..len * tile.stride * unit];
                self.blocks(len, tile.stride * inner, direction, tile.bytes, turned);
                tile.store_from(turned, dst);
            });
        });
    }

    /// Scans each block of `[len, inner]`.
    #[inline(never)]
    fn blocks(&self, len: usize, inner: usize, direction: Direction, src: &[u8], dst: &mut [u8]) {
        let (step, start) = if direction.reverse { (inner.wrapping_neg(), (len - 1) * inner) } else { (inner, 0) };
        let (lag, rows) = if direction.exclusive { (step, len - 1) } else { (0, len) };
        let walk = Walk { identity: self.identity, start, step, lag, rows, block: len * inner };
        if inner < FEW_COLUMNS {
            return (self.lines)(&walk, inner, src, dst);
        }
        for first in steps(0, dst.len(), walk.block * self.width) {
            let mut column = 0;
            while column < inner {
                // The last vector moves back to overlap its neighbour.
                column = column.min(inner - 4);
                let (at, columns) = (first + column * self.width, STRIP.min(inner - column) / 4 * 4);
                (self.strip)(&walk, columns, &src[at..], &mut dst[at..]);
                column += columns;
            }
        }
    }
}

#[inline(always)]
fn add<T: Running, Op: Combine<T::Total>>(total: T::Total, x: T) -> T::Total {
    Op::combine(Simd::<_, 1>::splat(total), Simd::splat(x.into()))[0]
}

/// Scans each column of each block on its own, with the total in a register.
fn lines<T: Running, Op: Combine<T::Total>>(walk: &Walk, columns: usize, src: &[u8], dst: &mut [u8]) {
    let (src, dst) = (cast_slice::<u8, T>(src), cast_slice_mut::<u8, T>(dst));
    for first in steps(walk.start, dst.len(), walk.block) {
        for mut at in steps(first, first + columns, opaque_load(&1)) {
            let mut total = walk.identity.into();
            dst[at] = T::from_total(total);
            for _ in indices(opaque_load(&walk.rows)) {
                total = add::<T, Op>(total, src[at]);
                dst[at.wrapping_add(walk.lag)] = T::from_total(total);
                at = at.wrapping_add(walk.step);
            }
        }
    }
}

/// Scans the first `columns` of a block together, which are a multiple of four.
fn strip<T: Running, Op: Combine<T::Total>>(walk: &Walk, columns: usize, src: &[u8], dst: &mut [u8]) {
    let (src, dst, identity) = (cast_slice::<u8, T>(src), cast_slice_mut::<u8, T>(dst), walk.identity.into());
    let mut totals = ArrayVec::<[T::Total; 4], { STRIP / 4 }>::new();
    for out in dst[walk.start..][..columns].as_chunks_mut().0 {
        totals.push([identity; 4]);
        *out = [T::from_total(identity); 4];
    }
    let mut at = walk.start;
    for _ in indices(opaque_load(&walk.rows)) {
        let row = src[at..][..columns].as_chunks().0;
        let out = dst[at.wrapping_add(walk.lag)..][..columns].as_chunks_mut().0;
        for ((total, &x), out) in totals.iter_mut().zip(row).zip(out) {
            let next = Op::combine(Simd::from_array(*total), T::to_totals(Simd::from_array(x)));
            (*total, *out) = (next.to_array(), T::from_totals(next).to_array());
        }
        at = at.wrapping_add(walk.step);
    }
}
