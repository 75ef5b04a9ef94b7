//! The float32 gradient of max pooling, which finds each window's maximum again.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::for_rows;
use super::grid::{Grid, Place};
use super::pooling::maxima_across;
use super::slide::Slide;
use super::walk::Walk;
use crate::error::AllocResult;
use crate::simd::*;

/// An image of more elements is taken a few rows at a time, which then stay in the cache and can go to different threads.
const SMALL_IMAGE: usize = 1 << 19;

/// Sends each of `dy` to the first of the largest inputs under its window, or to the last. No tensor is empty.
#[optimize(size)]
pub fn max_gradient(walk: &Walk, x: &[f32], dy: &[f32], last: bool, dx: &mut [f32]) -> AllocResult<()> {
    let Walk { window: [planes, rows, columns], images, channels } = *walk;
    if !last && planes == Slide::POINT && rows.dilation == 1 {
        let is_large = x.len() / images > SMALL_IMAGE;
        if is_large && rows.filter <= rows.stride && rows.before == 0 && rows.input == rows.output * rows.stride {
            // Each row of windows has inputs of its own, and so can count as an image.
            let window = [planes, Slide { input: rows.stride, output: 1, ..rows }, columns];
            return by_windows(&Walk { window, images: images * rows.output, channels }, x, dy, last, dx);
        }
        if (is_large || rows.filter > 2 * rows.stride) && by_axes(walk, x, dy, dx)? {
            return Ok(());
        }
    }
    by_windows(walk, x, dy, last, dx)
}

/// Visits every tap of every window. Threads share out whole images.
#[inline(never)]
#[optimize(size)]
fn by_windows(walk: &Walk, x: &[f32], dy: &[f32], last: bool, dx: &mut [f32]) -> AllocResult<()> {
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

/// Sends `dy` to the first row of its window that has the maximum, and from there to the first column. A task owns rows of `dx`,
/// and takes every window that reaches them. Gives false if a row of a window has the maximum -infinity, which may come of NaN alone.
#[optimize(size)]
fn by_axes(walk: &Walk, x: &[f32], dy: &[f32], dx: &mut [f32]) -> AllocResult<bool> {
    let Walk { window: [_, rows, columns], channels, .. } = *walk;
    let (x_row, dy_row, slots) = (columns.input * channels, columns.output * channels, rows.filter.min(rows.input));
    let (ring_len, most_taps) = (slots.saturating_mul(dy_row), slots.max(columns.filter.min(columns.input)));
    let is_right = AtomicBool::new(true);
    let room_len = ring_len.saturating_mul(2).saturating_add(most_taps);
    for_rows(dx, x_row, size_of_val(x).saturating_mul(4), room_len, &|first, dx, room: &mut [usize]| {
        let (taps, rings) = room.split_at_mut(most_taps);
        // For each row under the present windows: its maxima across them, and the gradient for those so far.
        let (maxima, sums) = bytemuck::cast_slice_mut(rings)[..2 * ring_len].split_at_mut(ring_len);
        let slot = |row: usize| row % slots * dy_row..(row % slots + 1) * dy_row;
        let (end, mut unfinished, mut held_end) = (first + dx.len() / x_row, first, 0);
        let lines = first / rows.input * rows.output..end.div_ceil(rows.input) * rows.output;
        for line in lines.start..=lines.end {
            let window = if line < lines.end { rows_under(&rows, line) } else { end..end };
            while unfinished < window.start.min(end) {
                let dx = &mut dx[(unfinished - first) * x_row..][..x_row];
                dx.fill(0.0);
                if unfinished < held_end {
                    route_across(&columns, channels, taps, &x[unfinished * x_row..], &sums[slot(unfinished)], dx);
                }
                unfinished += 1;
            }
            if window.start.max(first) >= window.end.min(end) {
                continue;
            }
            for row in held_end.max(window.start)..window.end {
                maxima_across(&x[row * x_row..], &columns, channels, &mut maxima[slot(row)]);
                if has_negative_infinity(&maxima[slot(row)]) {
                    return is_right.store(false, Relaxed);
                }
                sums[slot(row)].fill(0.0);
            }
            held_end = window.end;
            window.clone().zip(taps.iter_mut()).for_each(|(row, tap)| *tap = slot(row).start);
            let whole = Place { start: 0, line: 0, pixel: 0 };
            let grid = Grid { lines: 1, pixels: 1, len: dy_row, input: whole, output: whole };
            grid.route(maxima, &dy[line * dy_row..], &taps[..window.len()], sums);
        }
    })?;
    Ok(is_right.into_inner())
}

/// The input rows under a `line` of windows. Both count through all the images.
fn rows_under(rows: &Slide, line: usize) -> Range<usize> {
    let (top, y) = (line / rows.output * rows.input, line % rows.output);
    let edge = |tap: usize| top + (y * rows.stride + tap).saturating_sub(rows.before).min(rows.input);
    edge(0)..edge(rows.filter)
}

/// Routes a line of `dy` within one row. `taps` is working space.
#[optimize(size)]
fn route_across(columns: &Slide, channels: usize, taps: &mut [usize], x: &[f32], dy: &[f32], dx: &mut [f32]) {
    columns.for_runs(&mut |pixels, wide| {
        let Some(first) = columns.source(pixels.start, wide.start).filter(|_| !wide.is_empty()) else { return };
        let taps = &mut taps[..wide.len()];
        taps.iter_mut().enumerate().for_each(|(at, tap)| *tap = opaque(at) * columns.dilation * channels);
        let input = Place { start: first * channels, line: 0, pixel: columns.stride.wrapping_mul(channels) };
        let output = Place { start: pixels.start * channels, line: 0, pixel: channels };
        Grid { lines: 1, pixels: pixels.len(), len: channels, input, output }.route(x, dy, taps, dx);
    });
}

fn has_negative_infinity(line: &[f32]) -> bool {
    let (vectors, rest) = line.as_chunks();
    let least = vectors.iter().fold(f32x16::splat(0.0), |least, &vector| pmin(least, Simd::from_array(vector)));
    least.simd_eq(constant(&f32::NEG_INFINITY)).any() || rest.contains(&f32::NEG_INFINITY)
}
