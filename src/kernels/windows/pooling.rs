//! Pooling of float32 images. For each row of outputs, the input rows under the window are folded into one, and that is
//! folded sideways. The first pass streams whole rows, whatever the number of channels.

use super::{cover, load, store};
use crate::error::Result;
use crate::ops::window::Slide;
use crate::pool::{self, SharedPtr};
use crate::simd::*;
use crate::tensor::Scratch;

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
    divisor: f32,
}

/// `x` is not empty.
pub fn pool(kind: Pooling, x: &[f32], rows: &Slide, columns: &Slide, channels: usize, out: &mut [f32]) -> Result<()> {
    let (x_row, out_row) = (columns.input * channels, columns.output * channels);
    let fold = if kind == Pooling::Max { fold::<true> } else { fold::<false> };
    let tasks = size_of_val(x).div_ceil(pool::TASK_BYTES).min(4 * pool::threads());
    let piece_len = (out.len() / out_row).div_ceil(tasks) * out_row;
    let mut lines = Scratch::<f32>::with_lengths(&[out.len().div_ceil(piece_len), x_row])?;
    let lines = SharedPtr::new(lines.as_mut_ptr());
    pool::for_pieces(out, piece_len, &|start, out| {
        // SAFETY: there is a line for each piece.
        let line = unsafe { std::slice::from_raw_parts_mut(lines.get().add(start / piece_len * x_row), x_row) };
        for (index, mut out) in (start / out_row..).zip(out.chunks_exact_mut(out_row)) {
            let (image, y) = (index / rows.output, index % rows.output);
            let high = rows.taps(y);
            let mut source = &x[(image * rows.input + rows.source(y, high.start).unwrap_or(0)) * x_row..];
            if high.len() != 1 {
                let step = rows.dilation.wrapping_mul(x_row);
                fold(line, source, Fold { len: x_row, advance: 0, step, count: high.len(), divisor: 1.0 });
                source = line;
            }
            let mut at = 0;
            while at < columns.output {
                let wide = columns.taps(at);
                let (left, count) = (columns.source(at, wide.start).unwrap_or(0), wide.len());
                let mut run = 1;
                if count == columns.filter {
                    run += (columns.input - 1 - left - (count - 1) * columns.dilation) / columns.stride;
                    run = run.min(columns.output - at);
                }
                let (now, later) = out.split_at_mut(run * channels);
                let [advance, step] = [columns.stride, columns.dilation].map(|pixels| pixels.wrapping_mul(channels));
                let len = if columns.stride == 1 { now.len() } else { channels };
                let divisor = if kind == Pooling::Mean { (high.len() * count).max(1) as f32 } else { 1.0 };
                fold(now, &source[left * channels..], Fold { len, advance, step, count, divisor });
                (out, at) = (later, at + run);
            }
        }
    });
    Ok(())
}

#[inline(never)]
fn fold<const MAX: bool>(out: &mut [f32], source: &[f32], plan: Fold) {
    let Fold { len, advance, step, count, .. } = plan;
    assert!(count == 0 || (out.len() / len - 1) * advance + (count - 1) * step + len <= source.len());
    let mut from = source.as_ptr();
    for pixel in out.chunks_exact_mut(len) {
        let to = pixel.as_mut_ptr();
        // SAFETY: each vector lies within the pixel, and the last stretch of the last pixel within the source.
        unsafe {
            match len {
                16.. => cover(len, 16, |at| {
                    store::<16>(to.add(at), plan.combine::<MAX, _>(from.wrapping_add(at), |p| load(p)))
                }),
                4.. => cover(len, 4, |at| {
                    store::<4>(to.add(at), plan.combine::<MAX, _>(from.wrapping_add(at), |p| load(p)))
                }),
                _ => cover(len, 1, |at| {
                    *to.add(at) = plan.combine::<MAX, _>(from.wrapping_add(at), |p| f32x4::splat(*p))[0]
                }),
            }
        }
        from = from.wrapping_add(advance);
    }
}

impl Fold {
    #[inline(always)]
    fn combine<const MAX: bool, const N: usize>(
        &self,
        mut from: *const f32,
        read: impl Fn(*const f32) -> Simd<f32, N>,
    ) -> Simd<f32, N> {
        let mut total = Simd::splat(if MAX { f32::NEG_INFINITY } else { 0.0 });
        for _ in 0..self.count {
            total = if MAX { pmax(total, read(from)) } else { total + read(from) };
            from = super::advance(from, self.step.wrapping_mul(size_of::<f32>()));
        }
        if MAX || self.divisor == 1.0 { total } else { total / Simd::splat(self.divisor) }
    }
}
