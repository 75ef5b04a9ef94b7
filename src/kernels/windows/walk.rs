//! The general loop over a window: every dtype and every gradient that has no kernel of its own is a step of it.

use bytemuck::Pod;

use super::slide::{Slide, Window};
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
    #[inline(always)]
    pub fn run<T: Pod>(&self, target: Target, out: &mut [T], start: T, step: impl Fn(&mut [T], Visit) + Sync) {
        let step = |channels: &mut [u8], visit| step(bytemuck::cast_slice_mut(channels), visit);
        self.run_on_bytes(target, bytemuck::cast_slice_mut(out), bytemuck::bytes_of(&start), &step);
    }

    /// Elements have 4 or 8 bytes.
    #[inline(never)]
    fn run_on_bytes(&self, target: Target, out: &mut [u8], start: &[u8], step: &(dyn Fn(&mut [u8], Visit) + Sync)) {
        let width = start.len();
        let (unit, pixels) = self.independent(target, out.len() / width);
        let unit = unit * width;
        pool::for_pieces(out, (pool::TASK_BYTES / 4).next_multiple_of(unit), &|first, out| {
            match width {
                4 => bytemuck::cast_slice_mut::<_, u32>(out).fill(bytemuck::pod_read_unaligned(start)),
                _ => bytemuck::cast_slice_mut::<_, u64>(out).fill(bytemuck::pod_read_unaligned(start)),
            }
            let pixels = first / unit * pixels..(first + out.len()) / unit * pixels;
            self.visit(pixels, |visit| {
                step(&mut out[visit.of(target) * width - first..][..self.channels * width], visit)
            });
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

    fn visit(&self, pixels: std::ops::Range<usize>, mut step: impl FnMut(Visit)) {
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
