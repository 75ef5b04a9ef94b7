//! The float32 gradients of depthwise convolution and pooling. Those that are sums go through a strip of rows that fits the
//! cache, one tap at a time. No tensor is empty.

use super::for_rows;
use super::grid::{Grid, Place, Weights};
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

/// Sends each of `dy` to the first of the largest inputs under its window, or to the last.
#[optimize(size)]
pub fn max_gradient(walk: &Walk, x: &[f32], dy: &[f32], last: bool, dx: &mut [f32]) -> AllocResult<()> {
    let Walk { window: [planes, rows, columns], images, channels } = *walk;
    let (x_row, dy_row, image_len) = (columns.input * channels, columns.output * channels, dx.len() / images);
    let most_taps = walk.window.iter().map(|slide| slide.filter.min(slide.input)).product();
    let bytes = size_of_val(dx).saturating_add(size_of_val(dy).saturating_mul(most_taps));
    for_rows(dx, image_len, bytes, most_taps, &|first, dx, room: &mut [usize]| {
        for (image, dx) in (first..).zip(dx.chunks_exact_mut(image_len)) {
            dx.fill(0.0);
            for z in 0..planes.output {
                rows.for_runs(&mut |lines, high| {
                    columns.for_runs(&mut |pixels, wide| {
                        let mut count = 0;
                        for plane in planes.taps(z).filter_map(|tap| planes.source(z, tap)) {
                            for row in high.clone().filter_map(|tap| rows.source(lines.start, tap)) {
                                for column in wide.clone().filter_map(|tap| columns.source(pixels.start, tap)) {
                                    room[count] = (plane * rows.input + row) * x_row + column * channels;
                                    count += 1;
                                }
                            }
                        }
                        if last {
                            room[..count].reverse();
                        }
                        let [line, pixel] = [rows.stride.wrapping_mul(x_row), columns.stride.wrapping_mul(channels)];
                        let top = (image * planes.output + z) * rows.output + lines.start;
                        let output =
                            Place { start: top * dy_row + pixels.start * channels, line: dy_row, pixel: channels };
                        let input = Place { start: 0, line, pixel };
                        let grid = Grid { lines: lines.len(), pixels: pixels.len(), len: channels, input, output };
                        if count > 0 {
                            grid.route(&x[image * image_len..], dy, &room[..count], dx);
                        }
                    })
                });
            }
        }
    })
}
