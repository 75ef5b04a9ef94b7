//! The general loop over a window: every dtype and every gradient that has no kernel of its own is a step of it.

use crate::ops::window::{Slide, Window};
use crate::pool;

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

/// The one of the three tensors that a walk writes.
#[derive(Clone, Copy)]
pub enum Target {
    Input,
    Filter,
    Output,
}

impl Visit {
    pub fn of(&self, target: Target) -> usize {
        match target {
            Target::Input => self.input,
            Target::Filter => self.tap,
            Target::Output => self.output,
        }
    }
}

impl Walk {
    /// Fills `out` with `start`, then calls `step` on the channels of `out` that each visit touches, taps in order.
    pub fn run<T: Copy + Send + Sync>(
        &self,
        target: Target,
        out: &mut [T],
        start: T,
        step: impl Fn(&mut [T], Visit) + Sync,
    ) {
        let (unit, pixels) = self.independent(target, out.len());
        let units = (pool::TASK_BYTES / size_of::<T>() / 4).div_ceil(unit);
        pool::for_pieces(out, units * unit, &|first, out| {
            out.fill(start);
            let pixels = first / unit * pixels..(first + out.len()) / unit * pixels;
            self.visit(pixels, &mut |visit| step(&mut out[visit.of(target) - first..][..self.channels], visit));
        });
    }

    /// The fewest elements of the target that a task can have to itself, and the output pixels that touch them.
    fn independent(&self, target: Target, len: usize) -> (usize, usize) {
        let pixels: usize = self.window.iter().map(|slide| slide.output).product();
        match target {
            Target::Input => (len / self.images, pixels),
            Target::Filter => (len, self.images * pixels),
            Target::Output => (self.channels, 1),
        }
    }

    #[inline(never)]
    fn visit(&self, pixels: std::ops::Range<usize>, step: &mut dyn FnMut(Visit)) {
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
                            step(Visit { input, tap: first_tap.wrapping_add(j).wrapping_mul(channels), output, taps });
                        }
                    }
                }
            }
        }
    }
}
