//! `layerNorm` and `rmsNorm` along rows. A row is read from memory once, and again from the cache.

use bytemuck::{cast_slice, cast_slice_mut};

use super::results_per_task;
use super::walk::{indices, vectors};
use crate::pool;
use crate::simd::*;

const LANES: usize = 8;

/// The most values that are summed in `float32`, so that a long row's error does not grow with its length.
const SPAN: usize = 1024;

/// The floats are given as bytes, so that one loop over rows serves both dtypes.
pub struct Settings<'a> {
    /// As long as a row, like `bias`.
    pub gain: &'a [u8],
    pub bias: &'a [u8],
    pub epsilon: f64,
    /// Otherwise a row's mean counts as 0.
    pub centred: bool,
}

pub fn for_rows(normalise: fn(&[u8], &Settings, &mut [u8]), src: &[u8], settings: &Settings, dst: &mut [u8]) {
    let len = settings.gain.len();
    pool::for_pieces(dst, results_per_task(2 * len) * len, &|start, dst| {
        for (row, out) in src[start..].chunks(len).zip(dst.chunks_mut(len)) {
            normalise(row, settings, out);
        }
    });
}

pub fn single(row: &[u8], &Settings { gain, bias, epsilon, centred }: &Settings, out: &mut [u8]) {
    let row: &[f32] = cast_slice(row);
    // Squares about a first estimate of the mean do not cancel, and `rest` is what that estimate missed.
    let centre = if centred { moments(row, row[0])[0] as f32 + row[0] } else { 0.0 };
    let [rest, square] = moments(row, centre);
    let rest = if centred { rest } else { 0.0 };
    let scale = ((square - rest * rest).abs() + epsilon).sqrt().recip();
    write(row, [centre, rest as f32, scale as f32], cast_slice(gain), cast_slice(bias), cast_slice_mut(out));
}

pub fn double(row: &[u8], &Settings { gain, bias, epsilon, centred }: &Settings, out: &mut [u8]) {
    let ([row, gain, bias], out) = ([row, gain, bias].map(cast_slice::<u8, f64>), cast_slice_mut::<u8, f64>(out));
    let centre = if centred { double_moments(row, row[0])[0] + row[0] } else { 0.0 };
    let scale = (double_moments(row, centre)[1] + epsilon).sqrt().recip();
    for (((slot, x), gain), bias) in out.iter_mut().zip(row).zip(gain).zip(bias) {
        *slot = (x - centre) * scale * gain + bias;
    }
}

/// Like [`moments`].
#[inline(never)]
fn double_moments(row: &[f64], centre: f64) -> [f64; 2] {
    let (mut sums, mut squares) = (f64x8::splat(0.0), f64x8::splat(0.0));
    for x in vectors::<f64, LANES>(row) {
        let x = x - Simd::splat(centre);
        (sums, squares) = (sums + x, mul_add(x, x, squares));
    }
    let (mut sum, mut square, tail) = (sums.reduce_sum(), squares.reduce_sum(), row.as_chunks::<LANES>().1);
    for x in indices(tail.len()).map(|i| tail[i] - centre) {
        (sum, square) = (sum + x, square + x * x);
    }
    [sum / row.len() as f64, square / row.len() as f64]
}

/// The means of `x - centre` and of its square.
#[inline(never)]
fn moments(row: &[f32], centre: f32) -> [f64; 2] {
    let (mut total, mut total_square) = (0.0, 0.0);
    for span in row.chunks(SPAN) {
        let (mut sums, mut squares) = (f32x8::splat(0.0), f32x8::splat(0.0));
        for x in vectors::<f32, LANES>(span) {
            let x = x - Simd::splat(centre);
            (sums, squares) = (sums + x, mul_add(x, x, squares));
        }
        let (mut sum, mut square) = (across(sums), across(squares));
        let tail = span.as_chunks::<LANES>().1;
        for x in indices(tail.len()).map(|i| tail[i] - centre) {
            (sum, square) = (sum + x, square + x * x);
        }
        (total, total_square) = (total + f64::from(sum), total_square + f64::from(square));
    }
    [total / row.len() as f64, total_square / row.len() as f64]
}

/// The sum of the lanes, as a tree: `reduce_sum` adds them one after another.
#[inline(always)]
fn across(x: f32x8) -> f32 {
    let x = x.extract::<0, 4>() + x.extract::<4, 4>();
    let x = x + x.rotate_elements_left::<2>();
    x[0] + x[1]
}

#[inline(always)]
fn write(row: &[f32], [centre, rest, scale]: [f32; 3], gain: &[f32], bias: &[f32], out: &mut [f32]) {
    let (out, out_tail) = out.as_chunks_mut::<LANES>();
    let [row_vectors, gains, biases] = [row, gain, bias].map(|values| &values.as_chunks::<LANES>().0[..out.len()]);
    for i in indices(out.len()) {
        let x = (f32x8::from(row_vectors[i]) - Simd::splat(centre) - Simd::splat(rest)) * Simd::splat(scale);
        out[i] = (x * f32x8::from(gains[i]) + f32x8::from(biases[i])).into();
    }
    for i in indices(out_tail.len()) {
        let at = out.len() * LANES + i;
        out_tail[i] = (row[at] - centre - rest) * scale * gain[at] + bias[at];
    }
}
