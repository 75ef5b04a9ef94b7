//! Resampling along rows and columns, which resizing and cropping share.

use std::ops::Range;

use super::{cover, load, store};
use crate::error::Result;
use crate::kernels::copy::take;
use crate::pool;
use crate::simd::*;
use crate::tensor::Scratch;

const OUTSIDE: u32 = u32::MAX;

/// For each output along an axis: the two inputs around it, and the weight of the second.
pub struct Taps {
    /// [`OUTSIDE`], or like `high` below `input`.
    low: Scratch<u32>,
    high: Scratch<u32>,
    weight: Scratch<f32>,
    input: usize,
    output: usize,
}

impl Taps {
    /// `sets` runs of `output` taps. `position(set, index)` is a place on the input, and rises or falls within a set.
    pub fn new(sets: usize, input: usize, output: usize, position: &dyn Fn(usize, usize) -> f64) -> Result<Self> {
        let len = sets * output;
        let mut taps =
            Self { low: Scratch::new(len)?, high: Scratch::new(len)?, weight: Scratch::new(len)?, input, output };
        for at in 0..len {
            let place = position(at / output, at % output);
            taps.low[at] = if place >= 0.0 && place <= input as f64 - 1.0 { place as u32 } else { OUTSIDE };
            taps.high[at] = (place.ceil() as usize).min(input.saturating_sub(1)) as u32;
            taps.weight[at] = (place - place.floor()) as f32;
        }
        Ok(taps)
    }

    /// Where the taps for output image `image` start: one set serves all.
    fn set(&self, image: usize) -> usize {
        if self.low.len() == self.output { 0 } else { image * self.output }
    }

    /// Those of a set that lie on the input.
    fn inside(&self, set: usize) -> Range<usize> {
        let low = &self.low[set..][..self.output];
        let end = low.iter().rposition(|&low| low != OUTSIDE).map_or(0, |last| last + 1);
        set + low[..end].iter().position(|&low| low != OUTSIDE).unwrap_or(0)..set + end
    }

    fn shares(&self, at: usize) -> [(usize, f32); 2] {
        [(self.low[at] as usize, 1.0 - self.weight[at]), (self.high[at] as usize, self.weight[at])]
    }
}

pub struct Resampling<'a> {
    pub rows: Taps,
    pub columns: Taps,
    pub channels: usize,
    /// The input image for each output image, if not its own.
    pub sources: Option<&'a [u32]>,
    /// What lies outside the input. Only float32 images have taps there.
    pub fill: f32,
}

impl Resampling<'_> {
    /// Nearest-neighbour taps lie on whole pixels, and copy elements of any `width`. Bilinear ones need float32.
    pub fn run(&self, nearest: bool, x: &[u8], width: usize, out: &mut [u8]) {
        let (Self { rows, columns, .. }, unit) = (self, self.channels * width);
        let (x_row, out_row) = (columns.input.wrapping_mul(unit), columns.output * unit);
        pool::for_pieces(out, (pool::TASK_BYTES / 2).next_multiple_of(out_row), &|start, out| {
            for (index, out) in (start / out_row..).zip(out.chunks_exact_mut(out_row)) {
                let image = index / rows.output;
                let (y, set) = (rows.set(image) + index % rows.output, columns.set(image));
                let inside = if rows.low[y] == OUTSIDE { set..set } else { columns.inside(set) };
                let (before, rest) = out.split_at_mut((inside.start - set) * unit);
                let (out, after) = rest.split_at_mut(inside.len() * unit);
                for margin in [before, after].into_iter().filter(|margin| !margin.is_empty()) {
                    bytemuck::cast_slice_mut(margin).fill(self.fill);
                }
                if out.is_empty() {
                    continue;
                }
                let first_row = self.sources.map_or(image, |sources| sources[image] as usize) * rows.input;
                let [top, bottom] = [rows.low[y], rows.high[y]].map(|row| &x[(first_row + row as usize) * x_row..]);
                if nearest {
                    take(&top[..x_row], &columns.low[inside], unit, out);
                } else {
                    let lines = [top, bottom].map(bytemuck::cast_slice);
                    self.interpolate(lines, rows.weight[y], inside, bytemuck::cast_slice_mut(out));
                }
            }
        });
    }

    /// One row of outputs, from two input rows, each given with all that follows it in the tensor.
    #[inline(never)]
    fn interpolate(&self, [top, bottom]: [&[f32]; 2], down: f32, inside: Range<usize>, out: &mut [f32]) {
        let (Self { columns, .. }, channels) = (self, self.channels);
        let readable = top.len().min(bottom.len());
        assert!(readable >= columns.input * channels && out.len() == inside.len() * channels);
        let (top, bottom, down) = (top.as_ptr(), bottom.as_ptr(), f32x4::splat(down));
        let lerp = |a: f32x4, b: f32x4, weight| mul_add(b - a, weight, a);
        let blend = |[a, b, c, d]: [f32x4; 4], across| lerp(lerp(a, b, across), lerp(c, d, across), down);
        let taps = columns.low[inside.clone()].iter().zip(&columns.high[inside.clone()]).zip(&columns.weight[inside]);
        let mut taps = taps.map(|((&low, &high), &across)| {
            let [left, right] = [low.min(high), high].map(|column| column as usize * channels);
            let corners = [
                top.wrapping_add(left),
                top.wrapping_add(right),
                bottom.wrapping_add(left),
                bottom.wrapping_add(right),
            ];
            (corners, f32x4::splat(across))
        });
        let mut to = out.as_mut_ptr();
        // SAFETY: the taps lie within both rows, and `out` has a pixel for each. A pixel narrower than a vector is read
        // and written whole only where the excess stays within the tensor and the row; the next pixel overwrites it.
        unsafe {
            if channels >= 4 {
                for (corners, across) in taps {
                    cover(channels, 4, |at| store(to.add(at), blend(corners.map(|p| load(p.add(at))), across)));
                    to = to.add(channels);
                }
                return;
            }
            let whole = if readable >= columns.input * channels + 3 {
                out.len().saturating_sub(3).div_ceil(channels)
            } else {
                0
            };
            for (corners, across) in taps.by_ref().take(whole) {
                store(to, blend(corners.map(|p| load(p)), across));
                to = to.add(channels);
            }
            for (corners, across) in taps {
                cover(channels, 1, |at| *to.add(at) = blend(corners.map(|p| f32x4::splat(*p.add(at))), across)[0]);
                to = to.add(channels);
            }
        }
    }

    /// The transpose of a resize: each of `dy` goes back to the pixels that it was read from.
    pub fn gradient(&self, dy: &[f32], dx: &mut [f32]) {
        let (Self { rows, columns, .. }, channels) = (self, self.channels);
        let image_len = rows.input * columns.input * channels;
        pool::for_pieces(dx, image_len, &|start, dx| {
            dx.fill(0.0);
            let pixels = rows.output * columns.output;
            for (pixel, dy) in dy.chunks_exact(channels).skip(start / image_len * pixels).take(pixels).enumerate() {
                let (high, wide) = (rows.shares(pixel / columns.output), columns.shares(pixel % columns.output));
                for corner in 0..4 {
                    let ((y, down), (x, across)) = (high[corner / 2], wide[corner % 2]);
                    if down * across != 0.0 {
                        let sums = &mut dx[(y * columns.input + x) * channels..];
                        sums.iter_mut().zip(dy).for_each(|(sum, dy)| *sum += down * across * dy);
                    }
                }
            }
        });
    }
}
