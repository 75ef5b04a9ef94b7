//! Pooling of float images. For each row of outputs, the input rows under the window are folded into one, and that is
//! folded sideways. Small windows that move by more than a pixel share too little for that, and are read in one pass.
//!
//! A float64 is moved as two float32 channels, and only the arithmetic knows that it is `DOUBLE`.

use super::slide::Slide;
use super::{advance, cover, for_rows, load, store};
use crate::error::AllocResult;
use crate::simd::*;

const SQUARE_LANES: usize = 8;

/// Padding takes no part in any of them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pooling {
    /// Skips NaN.
    Max,
    Mean,
    Sum,
}

/// How each of a run of output pixels combines `count` stretches of the source. Distances are in elements.
#[derive(Clone, Copy)]
struct Fold {
    /// Elements in a pixel.
    len: usize,
    /// From one pixel's first stretch to the next pixel's.
    advance: usize,
    /// From one stretch to the next.
    step: usize,
    count: usize,
    divisor: f64,
}

/// Like [`fold`], for windows whose rows are the stretches of a second plan.
type Square = fn(&mut [f32], &[f32], Fold, Fold);

/// `x` is not empty.
pub fn pool(
    kind: Pooling,
    is_double: bool,
    x: &[f32],
    rows: &Slide,
    columns: &Slide,
    channels: usize,
    out: &mut [f32],
) -> AllocResult<()> {
    let channels = channels << usize::from(is_double);
    let (x_row, out_row) = (columns.input * channels, columns.output * channels);
    let fold = match (kind, is_double) {
        (Pooling::Max, false) => fold::<true, false>,
        (Pooling::Max, true) => fold::<true, true>,
        (_, false) => fold::<false, false>,
        (_, true) => fold::<false, true>,
    };
    let square = square_kernel(kind, is_double, rows, columns).filter(|_| channels >= SQUARE_LANES);
    let whole = columns.whole_windows();
    let [advance, step] = [columns.stride, columns.dilation].map(|pixels| pixels.wrapping_mul(channels));
    for_rows(out, out_row, size_of_val(x), if square.is_some() { 0 } else { x_row }, &|first, out, line| {
        for (index, mut out) in (first..).zip(out.chunks_exact_mut(out_row)) {
            let (image, y) = (index / rows.output, index % rows.output);
            let high = rows.taps(y);
            let mut source = &x[(image * rows.input + rows.source(y, high.start).unwrap_or(0)) * x_row..];
            let down = Fold {
                len: x_row,
                advance: 0,
                step: rows.dilation.wrapping_mul(x_row),
                count: high.len(),
                divisor: 1.0,
            };
            if square.is_none() && high.len() != 1 {
                fold(line, source, down);
                source = line;
            }
            let mut at = 0;
            while at < columns.output {
                let (run, wide) =
                    if whole.contains(&at) { (whole.len(), 0..columns.filter) } else { (1, columns.taps(at)) };
                let (now, later) = out.split_at_mut(run * channels);
                let source = &source[columns.source(at, wide.start).unwrap_or(0) * channels..];
                let len = if columns.stride == 1 { now.len() } else { channels };
                let divisor = if kind == Pooling::Mean { (high.len() * wide.len()).max(1) as f64 } else { 1.0 };
                let across = Fold { len, advance, step, count: wide.len(), divisor };
                match square {
                    Some(_) if high.is_empty() || wide.is_empty() => fold(now, source, Fold { count: 0, ..across }),
                    Some(square) => square(now, source, across, down),
                    None => fold(now, source, across),
                }
                (out, at) = (later, at + run);
            }
        }
    })
}

/// The maxima of one row under windows of one row.
#[optimize(size)]
pub(super) fn maxima_across(row: &[f32], columns: &Slide, channels: usize, out: &mut [f32]) {
    let [advance, step] = [columns.stride, columns.dilation].map(|pixels| pixels.wrapping_mul(channels));
    columns.for_runs(&mut |pixels, wide| {
        let out = &mut out[pixels.start * channels..pixels.end * channels];
        let len = if columns.stride == 1 { out.len() } else { channels };
        let source = &row[columns.source(pixels.start, wide.start).unwrap_or(0) * channels..];
        fold::<true, false>(out, source, Fold { len, advance, step, count: wide.len(), divisor: 1.0 });
    });
}

fn square_kernel(kind: Pooling, is_double: bool, rows: &Slide, columns: &Slide) -> Option<Square> {
    let is_unpadded = |slide: &Slide| slide.whole_windows() == (0..slide.output);
    match (kind, rows.filter, columns.filter) {
        _ if columns.stride == 1 => None,
        (Pooling::Max, 2, 2) => Some(if is_double { square::<true, true, 2> } else { square::<true, false, 2> }),
        (Pooling::Max, 3, 3) if !is_double => Some(square::<true, false, 3>),
        (Pooling::Mean, 2, 2) if is_unpadded(rows) && is_unpadded(columns) => {
            Some(if is_double { square::<false, true, 2> } else { square::<false, false, 2> })
        }
        _ => None,
    }
}

/// Where a maximum starts. Were it a literal, LLVM would start from the first tap instead, and keep that if it is NaN.
#[inline(always)]
fn lowest<const DOUBLE: bool, const N: usize>() -> Simd<f32, N> {
    if !DOUBLE {
        return constant(&f32::NEG_INFINITY);
    }
    let lowest: f64x2 = constant(&f64::NEG_INFINITY);
    from_registers(|_| lowest)
}

/// A window of fewer than `SIDE` rows or columns repeats its last, which changes no maximum.
#[inline(never)]
fn square<const MAX: bool, const DOUBLE: bool, const SIDE: usize>(
    out: &mut [f32],
    source: &[f32],
    across: Fold,
    down: Fold,
) {
    let offsets = |plan: Fold| std::array::from_fn::<_, SIDE, _>(|tap| tap.min(plan.count - 1) * plan.step);
    let (rows, columns, len) = (offsets(down), offsets(across), across.len);
    let reach = (out.len() / len - 1) * across.advance + rows[SIDE - 1] + columns[SIDE - 1] + len;
    assert!(len >= SQUARE_LANES && reach <= source.len());
    let [rows, columns] = [rows, columns].map(|offsets| offsets.map(|offset| offset * size_of::<f32>()));
    let (mut from, share) = (source.as_ptr(), across.divisor.recip());
    let zero = if DOUBLE { from_registers(|_| f64x2::splat(-0.0)) } else { Simd::splat(-0.0) };
    let start = if MAX { lowest::<DOUBLE, _>() } else { zero };
    let pitch = opaque_each_time(across.advance.wrapping_mul(size_of::<f32>()));
    for pixel in out.chunks_exact_mut(len) {
        // SAFETY: each vector lies within the pixel, and the last tap of the last pixel within the source.
        cover(
            len,
            SQUARE_LANES,
            #[inline(always)]
            |at| unsafe {
                let corner = advance(from, at * size_of::<f32>());
                let mut total = start;
                for row in rows {
                    let left = advance(corner, row);
                    for column in columns {
                        let value = load(left.wrapping_byte_add(column));
                        total = joined::<MAX, DOUBLE, SQUARE_LANES>(total, value);
                    }
                }
                let result = match (MAX, DOUBLE) {
                    (true, _) => total,
                    (false, true) => from_registers(|i| register::<f64, 2, _, _>(total, i) * Simd::splat(share)),
                    (false, false) => total * Simd::splat(share as f32),
                };
                store(pixel.as_mut_ptr().add(at), result);
            },
        );
        from = advance(from, pitch);
    }
}

#[inline(never)]
fn fold<const MAX: bool, const DOUBLE: bool>(out: &mut [f32], source: &[f32], plan: Fold) {
    let Fold { len, step, count, .. } = plan;
    assert!(count == 0 || (out.len() / len - 1) * plan.advance + (count - 1) * step + len <= source.len());
    let (mut from, start, end) = (source.as_ptr(), out.as_mut_ptr(), out.len());
    // A vector may overhang a narrower pixel, as the next overwrites the excess. The last three leave it room to.
    let overhang_end = end.saturating_sub(3 * len);
    for first in (0..end).step_by(len) {
        let to = start.wrapping_add(first);
        // SAFETY: no vector reaches past the last pixel, whose last stretch lies within the source.
        unsafe {
            match len {
                // The commonest window, with its loop unrolled.
                16.. if count == 3 && !DOUBLE => cover(len, 16, |at| {
                    let plan = Fold { count: 3, ..plan };
                    store::<16>(to.add(at), plan.combine::<MAX, DOUBLE, _>(from.wrapping_add(at), |p| load(p)))
                }),
                16.. => cover(len, 16, |at| {
                    store::<16>(to.add(at), plan.combine::<MAX, DOUBLE, _>(from.wrapping_add(at), |p| load(p)))
                }),
                4.. => cover(len, 4, |at| {
                    store::<4>(to.add(at), plan.combine::<MAX, DOUBLE, _>(from.wrapping_add(at), |p| load(p)))
                }),
                _ if first < overhang_end => store::<4>(to, plan.combine::<MAX, DOUBLE, _>(from, |p| load(p))),
                _ if DOUBLE => {
                    let single = |p: *const f32| register(f64x2::splat(*p.cast()), 0);
                    *to.cast() = register::<f64, 2, _, 4>(plan.combine::<MAX, DOUBLE, _>(from, single), 0)[0];
                }
                _ => cover(len, 1, |at| {
                    *to.add(at) = plan.combine::<MAX, DOUBLE, _>(from.wrapping_add(at), |p| f32x4::splat(*p))[0]
                }),
            }
        }
        from = from.wrapping_add(plan.advance);
    }
}

impl Fold {
    #[inline(always)]
    fn combine<const MAX: bool, const DOUBLE: bool, const N: usize>(
        &self,
        mut from: *const f32,
        read: impl Fn(*const f32) -> Simd<f32, N>,
    ) -> Simd<f32, N> {
        let mut total = if MAX { lowest::<DOUBLE, N>() } else { Simd::splat(0.0) };
        for _ in 0..self.count {
            total = joined::<MAX, DOUBLE, N>(total, read(from));
            from = advance(from, self.step.wrapping_mul(size_of::<f32>()));
        }
        if MAX || opaque_each_time(usize::from(self.divisor == 1.0)) != 0 {
            total
        } else if DOUBLE {
            from_registers(|i| register::<f64, 2, _, _>(total, i) / f64x2::splat(self.divisor))
        } else {
            total / Simd::splat(self.divisor as f32)
        }
    }
}

/// The maxima of `total` and `value`, or their sums.
#[inline(always)]
fn joined<const MAX: bool, const DOUBLE: bool, const N: usize>(
    total: Simd<f32, N>,
    value: Simd<f32, N>,
) -> Simd<f32, N> {
    if !DOUBLE {
        return if MAX { pmax(total, value) } else { total + value };
    }
    from_registers(
        #[inline(always)]
        |i| {
            let (total, value): (f64x2, f64x2) = (register(total, i), register(value, i));
            if MAX { pmax(total, value) } else { total + value }
        },
    )
}
