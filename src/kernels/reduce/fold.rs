//! Sums, products and extrema, in passes.
//!
//! A pass cuts the axis into *spans* and folds each to one value, so a long axis is folded as a tree and a sum's error grows
//! with the logarithm of its length. Spans depend on the shape alone, so results do not depend on the number of threads.

use bytemuck::Pod;

use super::lanes::{self, Columns, Combine, Max, Min, Product, Sum};
use super::short_rows::{are_short, for_tiles};
use super::{Extent, GROUP, STRIP, for_strips, results_per_task};
use crate::pool;
use crate::simd::SimdElement;

/// The span along a row: 32 additions into each of 32 lanes.
pub(super) const ROW_SPAN: usize = 1024;
/// The span down columns: 16 groups.
const COLUMN_SPAN: usize = 16 * GROUP;
/// Rows narrower than this many bytes are laid [`ABREAST`], so that they fill vectors.
const NARROW: usize = 128;
const ABREAST: usize = 32;

/// For `f32`, `f64`, `i32` and `i64`. Only the common dtypes get unrolled loops, which cost bytes.
pub static SUMS: [Fold; 4] = [
    Fold::new::<f32, Sum, 32, 16, 4>(),
    Fold::new::<f64, Sum, 8, 2, 2>(),
    Fold::new::<i32, Sum, 16, 4, 4>(),
    Fold::new::<i64, Sum, 2, 2, 2>(),
];
pub static PRODUCTS: [Fold; 4] = [
    Fold::new::<f32, Product, 16, 4, 4>(),
    Fold::new::<f64, Product, 2, 2, 2>(),
    Fold::new::<i32, Product, 1, 1, 1>(),
    Fold::new::<i64, Product, 1, 1, 1>(),
];

macro_rules! extrema {
    ($Op:ty) => {
        [
            Fold::new::<f32, $Op, 16, 16, 4>(),
            Fold::new::<f64, $Op, 4, 2, 2>(),
            Fold::new::<i32, $Op, 16, 4, 4>(),
            Fold::new::<i64, $Op, 1, 1, 1>(),
            Fold::new::<u64, $Op, 1, 1, 1>(),
            Fold::new::<u8, $Op, 16, 16, 16>(),
        ]
    };
}

/// For the same dtypes, then `u64` and `u8`.
pub static MINIMA: [Fold; 6] = extrema!(Min);
pub static MAXIMA: [Fold; 6] = extrema!(Max);

/// The inner loops of one operation on one dtype, stripped of their types.
pub struct Fold {
    width: usize,
    pub(super) rows: fn(&[u8], usize, &mut [u8]),
    columns: fn(&Columns, &mut [u8]),
}

impl Fold {
    /// A row is folded `ROW` lanes at a time and columns `WIDE` at a time; `NARROW` lanes fill one register.
    const fn new<T: SimdElement + Pod, Op: Combine<T>, const ROW: usize, const WIDE: usize, const NARROW: usize>()
    -> Fold {
        Fold {
            width: size_of::<T>(),
            rows: lanes::rows::<T, Op, ROW, NARROW>,
            columns: lanes::columns::<T, Op, WIDE, NARROW>,
        }
    }

    /// Bytes per element.
    pub fn width(&self) -> usize {
        self.width
    }

    fn span(&self, extent: Extent) -> usize {
        match extent.inner {
            1 => ROW_SPAN,
            inner if inner * self.width < NARROW => COLUMN_SPAN * ABREAST / 4,
            _ => COLUMN_SPAN,
        }
    }

    /// The length that one [`Fold::pass`] leaves of the axis.
    pub fn len_after_pass(&self, extent: Extent) -> usize {
        extent.len.div_ceil(self.span(extent))
    }

    /// Folds each span of `src` into one element of `dst`.
    pub fn pass(&self, extent: Extent, src: &[u8], dst: &mut [u8]) {
        let results = results_per_task(extent.len.min(self.span(extent)) * self.width);
        let piece = results.next_multiple_of(extent.inner.min(STRIP)) * self.width;
        pool::for_pieces(dst, piece, &|start, dst| match extent.inner {
            1 => self.along_rows(extent, src, start / self.width, dst),
            _ => self.down_columns(extent, src, start / self.width, dst),
        });
    }

    fn along_rows(&self, extent: Extent, src: &[u8], first: usize, dst: &mut [u8]) {
        let (len, width, spans) = (extent.len, self.width, self.len_after_pass(extent));
        if spans > 1 {
            for (at, dst) in (first..).zip(dst.chunks_mut(width)) {
                let skipped = at % spans * ROW_SPAN;
                (self.rows)(&src[(at / spans * len + skipped) * width..], ROW_SPAN.min(len - skipped), dst);
            }
            return;
        }
        let src = &src[first * len * width..][..dst.len() * len];
        if !are_short(extent) {
            return (self.rows)(src, len, dst);
        }
        for_tiles(src, len, width, &mut |tile| {
            self.in_groups(tile.bytes, tile.stride, len, false, &mut dst[tile.first * width..][..tile.rows * width]);
        });
    }

    fn down_columns(&self, extent: Extent, src: &[u8], first: usize, dst: &mut [u8]) {
        let (Extent { len, inner, .. }, width) = (extent, self.width);
        let (span, spans) = (self.span(extent), self.len_after_pass(extent));
        for_strips(first, dst.len() / width, inner, |done, row, columns| {
            let skipped = row % spans * span;
            let src = &src[((row / spans * len + skipped) * inner + columns.start) * width..];
            let (count, dst) = (span.min(len - skipped), &mut dst[done * width..][..columns.len() * width]);
            if inner * width < NARROW && count >= ABREAST {
                self.abreast(src, count, dst);
            } else {
                self.in_groups(src, inner, count, false, dst);
            }
        });
    }

    fn in_groups(&self, src: &[u8], stride: usize, count: usize, onto: bool, dst: &mut [u8]) {
        for row in (0..count).step_by(GROUP) {
            let src = &src[row * stride * self.width..];
            (self.columns)(&Columns { src, stride, count: GROUP.min(count - row), onto: onto || row > 0 }, dst);
        }
    }

    /// Folds `count` adjacent rows, each as long as `dst`, by taking [`ABREAST`] of them as one.
    #[inline(never)]
    fn abreast(&self, src: &[u8], count: usize, dst: &mut [u8]) {
        let mut buffer = [0u64; ABREAST * NARROW / 8];
        let (inner, whole) = (dst.len() / self.width, count / ABREAST);
        let wide = &mut bytemuck::cast_slice_mut(&mut buffer)[..ABREAST * dst.len()];
        self.in_groups(src, ABREAST * inner, whole, false, wide);
        self.in_groups(&src[whole * wide.len()..], 0, 1, true, &mut wide[..count % ABREAST * dst.len()]);
        self.in_groups(wide, inner, ABREAST, false, dst);
    }
}
