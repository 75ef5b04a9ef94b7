//! The general loop over a window, one tap of one pixel at a time, for the float64 gradients.

use super::slide::{Slide, Window};

/// Images under a window.
#[derive(Clone, Copy)]
pub struct Walk {
    pub window: Window,
    pub images: usize,
    pub channels: usize,
}

/// One tap of one output that falls on the input: where the channels of each of the three start.
#[derive(Clone, Copy)]
pub struct Visit {
    pub input: usize,
    pub tap: usize,
    pub output: usize,
    /// How many taps of this output fall on the input.
    pub taps: usize,
}

/// The tensor that a gradient is for.
#[derive(Clone, Copy)]
pub enum Target {
    Input,
    Filter,
}

impl Walk {
    /// Calls `step` for each tap of these output pixels that falls on the input.
    #[inline(never)]
    pub fn visit(&self, pixels: std::ops::Range<usize>, step: &mut dyn FnMut(Visit)) {
        let ([planes, rows, columns], channels) = (&self.window, self.channels);
        let source = |slide: &Slide, at: usize, tap: usize| at * slide.stride + tap * slide.dilation - slide.before;
        let mut pixel = pixels.start;
        while pixel < pixels.end {
            let (row, left) = (pixel / columns.output, pixel % columns.output);
            let (y, z, image) =
                (row % rows.output, row / rows.output % planes.output, row / rows.output / planes.output);
            let (deep, high) = (planes.taps(z), rows.taps(y));
            for x in left..columns.output.min(left + pixels.end - pixel) {
                let wide = columns.taps(x);
                let (output, taps) = (pixel * channels, deep.len() * high.len() * wide.len());
                pixel += 1;
                if taps == 0 {
                    continue;
                }
                for k in deep.clone() {
                    for i in high.clone() {
                        let line = (image * planes.input + source(planes, z, k)) * rows.input + source(rows, y, i);
                        // A pooling filter is not stored, so nothing bounds its size.
                        let first_tap = k.wrapping_mul(rows.filter).wrapping_add(i).wrapping_mul(columns.filter);
                        for j in wide.clone() {
                            let input = (line * columns.input + source(columns, x, j)) * channels;
                            let tap = first_tap.wrapping_add(j).wrapping_mul(channels);
                            step(Visit { input, tap, output, taps });
                        }
                    }
                }
            }
        }
    }
}
