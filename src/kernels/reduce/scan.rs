//! Running sums and products. `float32` runs in `float64`, so that long ones do not drift.

use bytemuck::Pod;

use super::lanes::{Combine, Product, Sum};
use super::walk::{indices, steps};
use super::{Extent, results_per_task};
use crate::pool;
use crate::simd::*;

/// Columns whose running results are kept at once.
const STRIP: usize = 256;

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

/// The inner loop of one operation on one dtype, stripped of its types.
pub struct Scan {
    width: usize,
    identity: u8,
    blocks: fn(&Scan, Extent, Direction, &[u8], &mut [u8]),
}

impl Scan {
    const fn new<T: Running, Op: Combine<T::Total>>(identity: u8) -> Scan {
        Scan { width: size_of::<T>(), identity, blocks: blocks::<T, Op> }
    }

    pub fn run(&self, extent: Extent, direction: Direction, src: &[u8], dst: &mut [u8]) {
        let block = extent.len * extent.inner * self.width;
        pool::for_pieces(dst, results_per_task(block) * block, &|start, dst| {
            (self.blocks)(self, extent, direction, &src[start..][..dst.len()], dst);
        });
    }
}

fn blocks<T: Running, Op: Combine<T::Total>>(
    scan: &Scan,
    extent: Extent,
    direction: Direction,
    src: &[u8],
    dst: &mut [u8],
) {
    let (src, dst) = (bytemuck::cast_slice::<u8, T>(src), bytemuck::cast_slice_mut::<u8, T>(dst));
    let (Extent { len, inner, .. }, identity) = (extent, T::Total::from(scan.identity));
    let combine = |total, x: T| Op::combine(Simd::<_, 1>::splat(total), Simd::splat(x.into()))[0];
    // An exclusive result is the inclusive one of the row before, so it is written one row later.
    let (step, start) = if direction.reverse { (inner.wrapping_neg(), (len - 1) * inner) } else { (inner, 0) };
    let (lag, rows) = if direction.exclusive { (step, len - 1) } else { (0, len) };
    let mut totals = [identity; STRIP];
    for block in steps(start, src.len(), len * inner) {
        if inner == 1 {
            let (mut at, mut total) = (block, identity);
            dst[at] = T::from_total(identity);
            for _ in indices(rows) {
                total = combine(total, src[at]);
                dst[at.wrapping_add(lag)] = T::from_total(total);
                at = at.wrapping_add(step);
            }
            continue;
        }
        for column in steps(0, inner, STRIP) {
            let (mut at, width) = (block + column, STRIP.min(inner - column));
            for i in indices(width) {
                (totals[i], dst[at + i]) = (identity, T::from_total(identity));
            }
            for _ in indices(rows) {
                let (row, out) = (&src[at..][..width], &mut dst[at.wrapping_add(lag)..][..width]);
                for i in indices(width) {
                    totals[i] = combine(totals[i], row[i]);
                    out[i] = T::from_total(totals[i]);
                }
                at = at.wrapping_add(step);
            }
        }
    }
}
