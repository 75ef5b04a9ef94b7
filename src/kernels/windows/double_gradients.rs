//! The float64 gradients of convolutions and of mean pooling, one tap of one line at a time. No tensor is empty.

use super::taps::Taps;
use super::walk::{Target, Walk};
use crate::kernels::dense::gemm::thin::{add_scaled, dot, method_for};
use crate::kernels::dense::gemm::{self, Matrix, pieces};
use crate::kernels::reduce::walk::indices;
use crate::simd::*;

/// Elements in a strip of rows, which stays in the cache for all the taps.
const STRIP: usize = 4096;

/// Neighbouring output pixels for which one tap falls on the input. All but `pixels` count elements.
struct Line {
    pixels: usize,
    input: usize,
    /// From one pixel's input to the next one's.
    step: usize,
    output: usize,
    /// The tap's index times the input's channels.
    tap: usize,
}

/// An output pixel has `dy_pixel` elements.
#[inline(never)]
#[optimize(size)]
fn for_lines(walk: &Walk, dy_pixel: usize, visit: &mut dyn FnMut(Line)) {
    let ([planes, rows, columns], taps) = (&walk.window, Taps::new(walk, dy_pixel));
    // A pooling filter is not stored, so nothing bounds its size.
    let filter_plane = rows.filter.wrapping_mul(columns.filter).wrapping_mul(walk.channels);
    for plane in 0..walk.images * planes.output {
        let (image, z) = (plane / planes.output, plane % planes.output);
        for deep in planes.taps(z) {
            let x_plane = (image * planes.input + planes.source(z, deep).unwrap_or(0)) * rows.input * taps.x_row;
            for outputs in pieces(0..rows.output, STRIP.div_ceil(taps.dy_row)) {
                let dy_strip = (plane * rows.output + outputs.start) * taps.dy_row;
                taps.for_grids(0..rows.input, outputs, &mut |tap, grid| {
                    for line in 0..grid.lines {
                        visit(Line {
                            pixels: grid.pixels,
                            input: x_plane + grid.input.start + line * grid.input.line,
                            step: if grid.pixels > 1 { grid.input.pixel } else { walk.channels },
                            output: dy_strip + grid.output.start + line * grid.output.line,
                            tap: tap.wrapping_add(deep.wrapping_mul(filter_plane)),
                        });
                    }
                });
            }
        }
    }
}

/// The gradient for `target` of a convolution to `out_channels`, from the other operand and `dy`.
#[optimize(size)]
pub fn convolution(walk: &Walk, out_channels: usize, target: Target, other: &[f64], dy: &[f64], out: &mut [f64]) {
    let channels = walk.channels;
    if channels == 1 && out_channels == 1 {
        return depthwise(walk, target, other, dy, out);
    }
    out.fill(0.0);
    for_lines(walk, out_channels, &mut |Line { pixels, input, step, output, tap }| {
        let (dy, weights) = (Matrix::new(&dy[output..], pixels, out_channels), tap * out_channels);
        let (left, right, start, row_step) = match target {
            Target::Input => (dy, Matrix::new(&other[weights..], channels, out_channels).transposed(), input, step),
            Target::Filter => {
                (Matrix::strided(&other[input..], pixels, channels, step).transposed(), dy, weights, out_channels)
            }
        };
        let mut sums = gemm::Target::strided(&mut out[start..], left.rows, right.columns, row_step);
        method_for(&left, &right)(&left, &right, true, &mut sums);
    });
}

/// The same for a depthwise convolution whose multiplier is 1.
#[inline(never)]
#[optimize(size)]
pub fn depthwise(walk: &Walk, target: Target, other: &[f64], dy: &[f64], out: &mut [f64]) {
    let channels = walk.channels;
    out.fill(0.0);
    for_lines(walk, channels, &mut |Line { pixels, input, step, output, tap }| {
        let dy = &dy[output..][..pixels * channels];
        match (target, step) {
            (Target::Input, 1) => add_scaled(&mut out[input..][..pixels], dy, other[tap]),
            (Target::Filter, 1) => out[tap] += dot(dy, &other[input..]),
            (Target::Input, _) => add_products(&mut out[input..], step, &other[tap..], 0, dy, channels),
            (Target::Filter, _) => add_products(&mut out[tap..], 0, &other[input..], step, dy, channels),
        }
    });
}

/// Adds `share` of each of `dy` to each input under its window.
#[optimize(size)]
pub fn spread(walk: &Walk, share: f64, dy: &[f64], dx: &mut [f64]) {
    /// A pixel of fewer channels does not repay a call of its own.
    const FEW: usize = 16;
    dx.fill(0.0);
    for_lines(walk, walk.channels, &mut |Line { pixels, input, step, output, .. }| {
        if step != walk.channels && walk.channels < FEW {
            let dy = &dy[output..][..pixels * walk.channels];
            return add_products(&mut dx[input..], step, &[share; FEW], 0, dy, walk.channels);
        }
        let (runs, len) = if step == walk.channels { (1, pixels * step) } else { (pixels, walk.channels) };
        for run in 0..runs {
            add_scaled(&mut dx[input + run * step..][..len], &dy[output + run * len..], share);
        }
    });
}

/// For each pixel of `dy`, adds its channels times those of `factors` to `sums`. Both then move on by their steps.
#[inline(never)]
fn add_products(sums: &mut [f64], sum_step: usize, factors: &[f64], factor_step: usize, dy: &[f64], channels: usize) {
    const LANES: usize = 8;
    let (whole, pixels) = (channels / LANES, dy.len() / channels);
    for pixel in 0..if whole > 0 { pixels } else { 0 } {
        let sums = &mut sums[pixel * sum_step..].as_chunks_mut::<LANES>().0[..whole];
        let factors = &factors[pixel * factor_step..].as_chunks::<LANES>().0[..whole];
        let dy = &dy[pixel * channels..].as_chunks::<LANES>().0[..whole];
        for at in indices(whole) {
            sums[at] = mul_add(factors[at].into(), dy[at].into(), f64x8::from(sums[at])).into();
        }
    }
    for channel in whole * LANES..channels {
        let product = |pixel: usize| factors[pixel * factor_step + channel] * dy[pixel * channels + channel];
        if sum_step == 0 {
            sums[channel] += indices(pixels).map(product).sum::<f64>();
        } else {
            indices(pixels).for_each(|pixel| sums[pixel * sum_step + channel] += product(pixel));
        }
    }
}
