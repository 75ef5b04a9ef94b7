//! Sums, products and extrema, in passes.
//!
//! A pass cuts the axis into *spans* and folds each to one value, so a long axis is folded as a tree and a sum's error grows
//! with the logarithm of its length. Spans depend on the shape alone, so results do not depend on the number of threads.

use bytemuck::Pod;

use super::lanes::{self, Columns, Combine, Max, Min, Product, Sum};
use super::short_rows::{are_short, for_tiles};
use super::walk::steps;
use super::{Extent, GROUP, STRIP, for_strips, results_per_task};
use crate::pool;
use crate::simd::SimdElement;

/// The length of a span along a row. Each of 32 lanes then takes 32 additions, which bounds the rounding error.
pub(super) const ROW_SPAN: usize = 1024;
/// The length of a span down columns.
const COLUMN_SPAN: usize = 16 * GROUP;
/// Rows narrower than this many bytes would leave vectors part empty, so [`ABREAST`] of them are treated as one wide row.
const NARROW: usize = 128;
const ABREAST: usize = 32;

/// Rows up to this long are folded four at a time, where the dtype has a kernel for that. Each lane again takes at most 32
/// additions.
const BY_FOUR: usize = 128;

/// For `f32`, `f64`, `i32` and `i64`. Only the common dtypes get wide loops, which cost bytes.
pub static SUMS: [Fold; 4] = [
    Fold::new::<f32, Sum, 32, 16, 4>().by_four::<f32, Sum>(),
    Fold::new::<f64, Sum, 8, 2, 2>(),
    Fold::new::<i32, Sum, 16, 4, 4>().by_four::<i32, Sum>(),
    Fold::scalar::<i64, Sum>(),
];
pub static PRODUCTS: [Fold; 4] = [
    Fold::new::<f32, Product, 8, 4, 4>(),
    Fold::new::<f64, Product, 8, 2, 2>(),
    Fold::scalar::<i32, Product>(),
    Fold::scalar::<i64, Product>(),
];

macro_rules! extrema {
    ($Op:ty) => {
        [
            Fold::new::<f32, $Op, 16, 16, 4>().by_four::<f32, $Op>(),
            Fold::new::<f64, $Op, 8, 2, 2>(),
            Fold::new::<i32, $Op, 16, 4, 4>(),
            Fold::scalar::<i64, $Op>(),
            Fold::scalar::<u64, $Op>(),
            Fold::new::<u8, $Op, 16, 16, 16>(),
        ]
    };
}

/// For the same dtypes, then `u64` and `u8`.
pub static MINIMA: [Fold; 6] = extrema!(Min);
pub static MAXIMA: [Fold; 6] = extrema!(Max);

type Rows = fn(&[u8], usize, &mut [u8]);

/// The inner loops of one operation on one dtype, as function pointers over bytes.
pub struct Fold {
    width: usize,
    rows: Rows,
    rows_by_four: Option<Rows>,
    columns: fn(&Columns, &mut [u8]),
}

impl Fold {
    /// A row is folded `ROW` lanes at a time and columns `WIDE` at a time; `NARROW` lanes fill one register.
    const fn new<T: SimdElement + Pod, Op: Combine<T>, const ROW: usize, const WIDE: usize, const NARROW: usize>()
    -> Fold {
        let (rows, columns) = (lanes::rows::<T, Op, ROW, NARROW>, lanes::columns::<T, Op, WIDE, NARROW>);
        Fold { width: size_of::<T>(), rows, rows_by_four: None, columns }
    }

    const fn scalar<T: SimdElement + Pod, Op: Combine<T>>() -> Fold {
        Fold::new::<T, Op, 1, 1, 1>()
    }

    const fn by_four<T: SimdElement + Pod, Op: Combine<T>>(self) -> Fold {
        Fold { rows_by_four: Some(lanes::rows_by_four::<T, Op>), ..self }
    }

    /// Bytes per element.
    pub fn width(&self) -> usize {
        self.width
    }

    pub fn span(&self, extent: Extent) -> usize {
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
    #[inline(never)]
    pub fn pass(&self, extent: Extent, src: &[u8], dst: &mut [u8]) {
        let (Extent { len, inner, .. }, width) = (extent, self.width);
        let results = results_per_task(len.min(self.span(extent)) * width).next_multiple_of(inner.min(STRIP));
        let by_four = inner == 1 && self.rows_by_four.is_some();
        let turned = are_short(extent, width, if by_four { 4 } else { ABREAST });
        pool::for_pieces(dst, results * width, &|start, dst| match inner {
            _ if turned => for_tiles(&src[start * len..][..dst.len() * len], len, inner * width, &mut |tile| {
                let dst = &mut dst[tile.first * inner * width..][..tile.rows * inner * width];
                self.in_groups(tile.bytes, tile.stride * inner, len, false, dst);
            }),
            1 if len <= ROW_SPAN => self.whole_rows(&src[start * len..], len, dst),
            1 => self.spans_of_rows(len, src, start / width, dst),
            _ => self.down_columns(extent, src, start / width, dst),
        });
    }

    /// Folds rows of at most [`ROW_SPAN`] elements. A row's result does not depend on how many there are.
    pub(super) fn whole_rows(&self, src: &[u8], len: usize, dst: &mut [u8]) {
        let by_four = self.rows_by_four.filter(|_| (4..=BY_FOUR).contains(&len));
        by_four.unwrap_or(self.rows)(src, len, dst);
    }

    fn spans_of_rows(&self, len: usize, src: &[u8], first: usize, dst: &mut [u8]) {
        let spans = len.div_ceil(ROW_SPAN);
        for (at, dst) in (first..).zip(dst.chunks_mut(self.width)) {
            let skipped = at % spans * ROW_SPAN;
            (self.rows)(&src[(at / spans * len + skipped) * self.width..], ROW_SPAN.min(len - skipped), dst);
        }
    }

    #[inline(never)]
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

    #[inline(never)]
    fn in_groups(&self, src: &[u8], stride: usize, count: usize, onto: bool, dst: &mut [u8]) {
        for row in steps(0, count, GROUP) {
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
        self.in_groups(&src[whole * wide.len()..], 1, 1, true, &mut wide[..count % ABREAST * dst.len()]);
        self.in_groups(wide, inner, ABREAST, false, dst);
    }
}
