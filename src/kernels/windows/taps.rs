//! Goes through a two-dimensional window one tap at a time. The only trace of padding is that each tap has its own [`Grid`].

use std::ops::Range;

use super::grid::{Grid, Place};
use super::slide::Slide;
use super::walk::Walk;

/// A window over images, with the lengths of their rows.
pub struct Taps<'a> {
    walk: &'a Walk,
    dy_pixel: usize,
    /// Elements in a row of the input, and of the output.
    pub x_row: usize,
    pub dy_row: usize,
}

/// Calls `visit` with each tap that reads the input for some of `outputs`, the first of those, how many they are, and the
/// input that the first reads. It leaps over the other taps, as nothing bounds the size of a pooling filter.
#[inline(never)]
#[optimize(size)]
fn for_taps(slide: &Slide, outputs: &Range<usize>, visit: &mut dyn FnMut([usize; 4])) {
    let mut tap = 0;
    while tap < slide.filter {
        let readers = slide.outputs(tap);
        let (first, end) = (readers.start.max(outputs.start), readers.end.min(outputs.end));
        if end <= outputs.start {
            return;
        } else if first < end {
            visit([tap, first, end - first, slide.source(first, tap).unwrap_or(0)]);
            tap += 1;
        } else {
            tap = slide.taps(end - 1).start.max(tap + 1);
        }
    }
}

impl<'a> Taps<'a> {
    /// An output pixel has `dy_pixel` elements.
    pub fn new(walk: &'a Walk, dy_pixel: usize) -> Self {
        let columns = &walk.window[2];
        Self { walk, dy_pixel, x_row: columns.input * walk.channels, dy_row: columns.output * dy_pixel }
    }

    /// Calls `visit` with where each tap's weights start, and its grid among these rows of one image's input and output.
    /// Places count from the first of those rows.
    #[inline(never)]
    #[optimize(size)]
    pub fn for_grids(&self, inputs: Range<usize>, outputs: Range<usize>, visit: &mut dyn FnMut(usize, &Grid)) {
        let Walk { window: [_, rows, columns], channels, .. } = *self.walk;
        let (line, pixel) = (rows.stride.wrapping_mul(self.x_row), columns.stride.wrapping_mul(channels));
        for_taps(&rows.strip(inputs), &outputs, &mut |[tap_y, first_y, lines, top]| {
            for_taps(&columns, &(0..columns.output), &mut |[tap_x, first_x, pixels, left]| {
                let input = Place { start: top * self.x_row + left * channels, line, pixel };
                let start = (first_y - outputs.start) * self.dy_row + first_x * self.dy_pixel;
                let output = Place { start, line: self.dy_row, pixel: self.dy_pixel };
                let tap = tap_y.wrapping_mul(columns.filter).wrapping_add(tap_x).wrapping_mul(channels);
                visit(tap, &Grid { lines, pixels, len: channels, input, output });
            });
        });
    }
}

/// Cuts `rows`, which count on through images of `height`, into strips: each an image and at most `most` of its rows.
#[inline(never)]
pub fn for_strips(mut rows: Range<usize>, height: usize, most: usize, visit: &mut dyn FnMut(usize, Range<usize>)) {
    while !rows.is_empty() {
        let (image, top) = (rows.start / height, rows.start % height);
        let count = most.min(height - top).min(rows.len());
        visit(image, top..top + count);
        rows.start += count;
    }
}
