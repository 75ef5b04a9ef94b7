//! Resampling along rows and columns, which resizing and cropping share.

use std::ops::Range;

use super::convert::Sample;
use super::lerp;
use crate::error::AllocResult;
use crate::kernels::layout::take;
use crate::kernels::windows::{cover, for_rows, load, store};
use crate::pool;
use crate::simd::*;
use crate::tensor::Scratch;

const OUTSIDE: u32 = u32::MAX;

/// For each output along an axis: the two inputs around it, and the weight of the second.
pub struct Taps {
    /// The first input, or [`OUTSIDE`].
    low: Scratch<u32>,
    /// Both inputs times a pitch, and the weight's bits. They are inputs also for an output that lies outside.
    spans: Scratch<[u32; 3]>,
    input: usize,
    output: usize,
}

impl Taps {
    /// `sets` runs of `output` taps. `position(set, index)` is a place on the input, and rises or falls within a set. The
    /// `pitch` is 1 for rows, and the number of channels for columns.
    pub fn new(
        sets: usize,
        input: usize,
        output: usize,
        pitch: usize,
        position: &dyn Fn(usize, usize) -> f64,
    ) -> AllocResult<Self> {
        let mut taps = Self { low: Scratch::new(sets * output)?, spans: Scratch::new(sets * output)?, input, output };
        for (at, (low, span)) in taps.low.iter_mut().zip(taps.spans.iter_mut()).enumerate() {
            let place = position(at / output, at % output);
            let inside = place >= 0.0 && place <= input as f64 - 1.0;
            let (first, fraction) = if inside { (place as u32, place - place.floor()) } else { (0, 0.0) };
            *low = if inside { first } else { OUTSIDE };
            *span =
                [first * pitch as u32, (first + u32::from(fraction > 0.0)) * pitch as u32, (fraction as f32).to_bits()];
        }
        Ok(taps)
    }

    /// Whether a set has at least three outputs for each two inputs that it passes.
    fn enlarges(&self, set: usize) -> bool {
        (self.low[set].abs_diff(self.low[set + self.output - 1]) as usize) < self.output / 3 * 2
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
        let [low, high, weight] = self.spans[at];
        [(low as usize, 1.0 - f32::from_bits(weight)), (high as usize, f32::from_bits(weight))]
    }
}

/// An input row at the output's width, kept for the next output row when enlarging.
struct Line<'a> {
    values: &'a mut [f32],
    /// The output image and the input row.
    holds: Option<(usize, u32)>,
}

#[inline(never)]
fn blend_lines([top, bottom]: [&[f32]; 2], down: f32, out: &mut [f32]) {
    let (vectors, rest) = out.as_chunks_mut::<16>();
    for ((out, top), bottom) in vectors.iter_mut().zip(top.as_chunks().0).zip(bottom.as_chunks().0) {
        *out = lerp(Simd::from_array(*top), Simd::from_array(*bottom), Simd::splat(down)).to_array();
    }
    for (at, out) in (16 * vectors.len()..).zip(rest) {
        *out = lerp(f32x4::splat(top[at]), Simd::splat(bottom[at]), Simd::splat(down))[0];
    }
}

pub struct Resampling<'a> {
    pub rows: Taps,
    pub columns: Taps,
    pub channels: usize,
    /// The input image for each output image, if not its own.
    pub sources: Option<&'a [u32]>,
    /// What lies outside the input. Only float32 results have taps there.
    pub fill: f32,
    /// For an input that is converted as it is read.
    pub sample: Option<Sample>,
}

impl Resampling<'_> {
    /// Nearest-neighbour taps lie on whole pixels, and copy elements of any `width`. Bilinear ones give float32.
    pub fn run(&self, nearest: bool, x: &[u8], width: usize, out: &mut [u8]) -> AllocResult<()> {
        let (Self { rows, columns, channels, .. }, unit) = (self, self.channels * if nearest { width } else { 4 });
        let (x_row, out_row) = (columns.input.wrapping_mul(channels * width), columns.output * unit);
        let line_len = if nearest || rows.output == 1 { 0 } else { columns.output * channels };
        for_rows(out, out_row, out.len().saturating_mul(2), 2 * line_len, &|first, out, lines| {
            let (upper, lower) = lines.split_at_mut(line_len);
            let mut lines = [Line { values: upper, holds: None }, Line { values: lower, holds: None }];
            for (index, out) in (first..).zip(out.chunks_exact_mut(out_row)) {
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
                let from = |row: u32| &x[(first_row + row as usize) * x_row..];
                if nearest {
                    take(&from(rows.low[y])[..x_row], &columns.low[inside], unit, out);
                    continue;
                }
                let [low, high, down] = rows.spans[y];
                let (pair, down, out) = ([low, high], f32::from_bits(down), bytemuck::cast_slice_mut(out));
                if let Some(sample) = self.sample {
                    sample(pair.map(from), &columns.spans[inside], down, *channels, out);
                    continue;
                }
                if !rows.enlarges(rows.set(image)) {
                    self.interpolate::<2>(pair.map(|row| bytemuck::cast_slice(from(row))), down, inside, out);
                    continue;
                }
                if lines[1].holds == Some((image, pair[0])) && lines[0].holds != lines[1].holds {
                    lines.swap(0, 1);
                }
                for (line, row) in lines.iter_mut().zip(pair) {
                    if line.holds.replace((image, row)) != Some((image, row)) {
                        let values = &mut line.values[..out.len()];
                        self.interpolate::<1>([bytemuck::cast_slice(from(row))], 0.0, inside.clone(), values);
                    }
                }
                blend_lines([&*lines[0].values, &*lines[1].values], down, out);
            }
        })
    }

    /// One row of outputs, from one or two input rows, each given with all that follows it in the tensor.
    #[inline(never)]
    fn interpolate<const ROWS: usize>(&self, rows: [&[f32]; ROWS], down: f32, inside: Range<usize>, out: &mut [f32]) {
        let (Self { columns, .. }, channels) = (self, self.channels);
        let readable = rows[0].len().min(rows[ROWS - 1].len());
        assert!(readable >= columns.input * channels && out.len() == inside.len() * channels);
        let (top, bottom, down) = (rows[0].as_ptr(), rows[ROWS - 1].as_ptr(), f32x4::splat(down));
        let (mut spans, mut to) = (&columns.spans[inside], out.as_mut_ptr());
        // The next pixel overwrites what a vector writes past a narrower one, so only the last few go lane by lane.
        let whole =
            if readable >= columns.input * channels + 3 { out.len().saturating_sub(3).div_ceil(channels) } else { 0 };
        macro_rules! sample {
            ($span:expr, $at:expr, $read:expr) => {{
                let ([left, right, across], at) = (*$span, $at);
                let (left, right, across) =
                    (left as usize + at, right as usize + at, f32x4::splat(f32::from_bits(across)));
                let line = |row: *const f32| lerp($read(row.add(left)), $read(row.add(right)), across);
                if ROWS == 1 { line(top) } else { lerp(line(top), line(bottom), down) }
            }};
        }
        // SAFETY: the spans lie within the rows, and `out` has a pixel for each. A pixel narrower than a vector is read and
        // written whole only where the excess stays within the tensor and the row.
        unsafe {
            if channels > 4 {
                for span in spans {
                    let span = &{ *span };
                    if ROWS == 1 && channels >= 16 {
                        cover(
                            channels,
                            16,
                            #[inline(always)]
                            |at| (0..4).for_each(|i| store(to.add(at + 4 * i), sample!(span, at + 4 * i, load))),
                        );
                        to = to.add(channels);
                        continue;
                    }
                    cover(
                        channels,
                        4,
                        #[inline(always)]
                        |at| store(to.add(at), sample!(span, at, load)),
                    );
                    to = to.add(channels);
                }
                return;
            }
            for span in spans.split_off(..if channels == 4 { spans.len() } else { whole }).unwrap_or_default() {
                store(to, sample!(span, 0, load));
                to = to.add(channels);
            }
            for span in spans {
                cover(channels, 1, |at| *to.add(at) = sample!(span, at, |from: *const f32| f32x4::splat(*from))[0]);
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
                for corner in 0..opaque(4) {
                    let ((y, down), (x, across)) = (high[corner / 2], wide[corner % 2]);
                    if down * across != 0.0 {
                        let sums = &mut dx[y * columns.input * channels + x..];
                        sums.iter_mut().zip(dy).for_each(|(sum, dy)| *sum += down * across * dy);
                    }
                }
            }
        });
    }
}
