//! The float32 gradients of depthwise convolution and mean pooling. They go through a strip of rows that fits the
//! cache, one tap at a time. No tensor is empty.

use super::for_rows;
use super::grid::Weights;
use super::taps::{Taps, for_strips};
use super::walk::Walk;
use crate::error::AllocResult;
use crate::pool;
use crate::tensor::Scratch;

/// Elements in a strip.
const STRIP: usize = 4096;

/// The filter's gradient is summed in at most this many parts, however many threads there are.
const MAX_PARTS: usize = 16;

/// Multiply-adds that repay a part of their own.
const PART_WORK: u64 = 100_000;

fn strip_height(taps: &Taps) -> usize {
    (STRIP / taps.x_row.max(taps.dy_row)).max(1)
}

/// Shares `dy` among the inputs under each two-dimensional window, by a depthwise filter or all alike.
#[optimize(size)]
pub fn input_gradient(walk: &Walk, dy: &[f32], weights: Weights, dx: &mut [f32]) -> AllocResult<()> {
    let (taps, rows) = (Taps::new(walk, walk.channels), walk.window[1]);
    let (x_row, most) = (taps.x_row, strip_height(&taps).saturating_mul(rows.stride));
    let bytes =
        size_of_val(dx).saturating_add(size_of_val(dy).saturating_mul(walk.window[2].filter.min(walk.window[2].input)));
    for_rows(dx, x_row, bytes, 0, &|first, dx, _: &mut [f32]| {
        for_strips(first..first + dx.len() / x_row, rows.input, most, &mut |image, inputs| {
            let dx = &mut dx[(image * rows.input + inputs.start - first) * x_row..][..inputs.len() * x_row];
            let dy = &dy[image * rows.output * taps.dy_row..];
            dx.fill(0.0);
            taps.for_grids(inputs, 0..rows.output, &mut |tap, grid| match weights {
                Weights::PerChannel(filter) => grid.spread(dy, Weights::PerChannel(&filter[tap..]), dx),
                uniform => grid.spread(dy, uniform, dx),
            });
        });
    })
}

/// The gradient of a depthwise filter.
#[optimize(size)]
pub fn filter_gradient(walk: &Walk, x: &[f32], dy: &[f32], out: &mut [f32]) -> AllocResult<()> {
    let (taps, rows, len) = (Taps::new(walk, walk.channels), walk.window[1], out.len());
    let (lines, work) = (walk.images * rows.output, dy.len() as u64 * (len / walk.channels) as u64);
    // Each part has totals of its own, which take as long to add up as a few pixels do.
    let parts = (work / PART_WORK.max(32 * len as u64)).clamp(1, MAX_PARTS as u64) as usize;
    let (per_part, most) = (lines.div_ceil(parts), strip_height(&taps).max(64 / walk.window[2].output));
    let mut totals = Scratch::<f64>::with_lengths(&[lines.div_ceil(per_part), len])?;
    pool::for_pieces(&mut totals, len, &|start, totals| {
        let first = start / len * per_part;
        totals.fill(0.0);
        for_strips(first..lines.min(first + per_part), rows.output, most, &mut |image, outputs| {
            let x = &x[image * rows.input * taps.x_row..];
            let dy = &dy[(image * rows.output + outputs.start) * taps.dy_row..];
            taps.for_grids(0..rows.input, outputs, &mut |tap, grid| grid.correlate(x, dy, &mut totals[tap..]));
        });
    });
    for (at, out) in out.iter_mut().enumerate() {
        *out = totals[at..].iter().step_by(len).sum::<f64>() as f32;
    }
    Ok(())
}
