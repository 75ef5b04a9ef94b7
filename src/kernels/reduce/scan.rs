//! Running sums and products. `float32` runs in `float64`, so that long ones do not drift.

use arrayvec::ArrayVec;
use bytemuck::{Pod, cast_slice, cast_slice_mut};

use super::lanes::{Combine, Product, Sum};
use super::walk::{indices, steps};
use super::{Extent, results_per_task};
use crate::pool;
use crate::simd::*;

/// Columns whose running results are kept at once.
const STRIP: usize = 256;
/// Fewer columns than this are scanned one by one.
const FEW_COLUMNS: usize = 8;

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
}

macro_rules! running {
    ($($T:ty => $Total:ty),+) => {$(
        impl Running for $T {
            type Total = $Total;

            #[inline(always)]
            fn from_total(total: $Total) -> $T {
                total as $T
            }
        }
    )+};
}

running!(f32 => f64, f64 => f64, i32 => i32, i64 => i64);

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
    pub fn run(&self, Extent { len, inner, .. }: Extent, direction: Direction, src: &[u8], dst: &mut [u8]) {
        let (step, start) = if direction.reverse { (inner.wrapping_neg(), (len - 1) * inner) } else { (inner, 0) };
        let (lag, rows) = if direction.exclusive { (step, len - 1) } else { (0, len) };
        let walk = Walk { identity: self.identity, start, step, lag, rows, block: len * inner };
        let block = walk.block * self.width;
        pool::for_pieces(dst, results_per_task(block) * block, &|start, dst| {
            if inner < FEW_COLUMNS {
                return (self.lines)(&walk, inner, &src[start..], dst);
            }
            for first in steps(0, dst.len(), block) {
                for column in steps(0, inner, STRIP) {
                    let at = first + column * self.width;
                    (self.strip)(&walk, STRIP.min(inner - column), &src[start + at..], &mut dst[at..]);
                }
            }
        });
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

/// Scans the first `columns` of a block together.
fn strip<T: Running, Op: Combine<T::Total>>(walk: &Walk, columns: usize, src: &[u8], dst: &mut [u8]) {
    let (src, dst, identity) = (cast_slice::<u8, T>(src), cast_slice_mut::<u8, T>(dst), walk.identity.into());
    let mut totals = ArrayVec::<T::Total, STRIP>::new();
    for column in indices(columns) {
        totals.push(identity);
        dst[walk.start + column] = T::from_total(identity);
    }
    let mut at = walk.start;
    for _ in indices(opaque_load(&walk.rows)) {
        let (row, out) = (&src[at..][..totals.len()], &mut dst[at.wrapping_add(walk.lag)..][..totals.len()]);
        for column in indices(totals.len()) {
            totals[column] = add::<T, Op>(totals[column], row[column]);
            out[column] = T::from_total(totals[column]);
        }
        at = at.wrapping_add(walk.step);
    }
}
