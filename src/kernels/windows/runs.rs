//! The window loop for what has no kernel of its own: maxima of integers, float64 depthwise convolution, dilation and the places of maxima.
//!
//! A *run* is neighbouring output pixels whose windows have the same taps on the image. Each tap of a run is one contiguous
//! stretch of the input, so vectors are full however few the channels. `run_folds` has the loops over one run.

use super::slide::Slide;
use super::walk::Target;
use crate::kernels::layout::copy_rows;
use crate::pool;

/// The most bytes that a fold takes at a time.
pub const VECTOR_BYTES: usize = 64;

/// Where strided pixels are closer than a vector, the ones between them are computed too, in a line of this size, and then dropped.
const LINE_BYTES: usize = 4096;

/// The loop over one run for one dtype, stripped of its types. It may spoil the elements that follow its own.
#[derive(Clone, Copy)]
pub struct Fold {
    pub run: fn(&Windows, &Run, out: &mut [u8]),
    pub out_width: usize,
}

/// Images under a window of two axes.
pub struct Windows<'a> {
    pub x: &'a [u8],
    pub rows: Slide,
    pub columns: Slide,
    pub channels: usize,
    /// For each tap, its channels over and over, up to at least a vector past their first time. Empty for pooling.
    pub filter: &'a [u8],
    /// The elements that each tap has in `filter`.
    pub tap_len: usize,
    /// The bits that make the elements order as the signed integers of their width do.
    pub flip: u64,
    pub places: Places,
}

/// How the place of a maximum is given.
#[derive(Clone, Copy)]
pub struct Places {
    /// What it is a flat index of: the input, or [`Windows::filter`] with its copies.
    pub target: Target,
    /// Whether it counts from the start of its image.
    pub within_image: bool,
    /// Of equal values, the last tap that a fold takes wins. So for the first to win, they are taken backwards.
    pub first_wins: bool,
}

impl Places {
    pub const LAST_INPUT: Self = Self { target: Target::Input, within_image: false, first_wins: false };
}

/// Distances are in elements, and wrap if they lead backwards.
pub struct Run {
    /// It is `pieces` stretches of `len` outputs, whose inputs lie `pitch` apart.
    pub pieces: usize,
    pub len: usize,
    pub pitch: usize,
    /// How many rows and columns of taps fall on the image.
    pub taps: [usize; 2],
    /// The first tap, and the steps to the next row of taps and to the next column.
    pub first: Tap,
    pub steps: [Tap; 2],
    /// Where places count from.
    pub origin: usize,
}

/// Where a tap lies in the input and in the filter.
#[derive(Clone, Copy)]
pub struct Tap {
    pub input: usize,
    pub weights: usize,
}

impl Tap {
    #[inline(always)]
    pub fn moved(self, step: Tap, times: usize) -> Tap {
        let moved = |from: usize, step: usize| from.wrapping_add(step.wrapping_mul(times));
        Tap { input: moved(self.input, step.input), weights: moved(self.weights, step.weights) }
    }
}

impl Run {
    fn reverse_taps(&mut self) {
        for (step, count) in self.steps.iter_mut().zip(self.taps) {
            self.first = self.first.moved(*step, count.wrapping_sub(1));
            *step = Tap { input: step.input.wrapping_neg(), weights: step.weights.wrapping_neg() };
        }
    }
}

impl Windows<'_> {
    #[optimize(size)]
    pub fn run(&self, fold: Fold, out: &mut [u8]) {
        let out_row = self.columns.output * self.channels * fold.out_width;
        pool::for_pieces(out, (pool::TASK_BYTES / 4).next_multiple_of(out_row), &|start, out| {
            let mut line = [0u64; LINE_BYTES / 8];
            for at in (0..out.len()).step_by(out_row) {
                self.run_row(fold, (start + at) / out_row, bytemuck::cast_slice_mut(&mut line), &mut out[at..]);
            }
        });
    }

    /// Writes the row of outputs with this `index` among those of all images, and may spoil what follows it in `out`.
    #[optimize(size)]
    fn run_row(&self, fold: Fold, index: usize, line: &mut [u8], mut out: &mut [u8]) {
        let Self { rows, columns, channels, tap_len, .. } = *self;
        let (unit, x_row, whole) = (channels * fold.out_width, columns.input * channels, columns.whole_windows());
        let pitch = columns.stride.wrapping_mul(channels);
        let is_near = columns.stride > 1 && unit.saturating_mul(columns.stride) < VECTOR_BYTES;
        let longest = if is_near { LINE_BYTES / (unit * columns.stride) } else { usize::MAX };
        // A pooling filter is not stored, so nothing bounds its size.
        let steps = [
            Tap { input: rows.dilation.wrapping_mul(x_row), weights: columns.filter * tap_len },
            Tap { input: columns.dilation.wrapping_mul(channels), weights: tap_len },
        ];
        let (top, y) = (index / rows.output * rows.input, index % rows.output);
        let (high, origin, mut at) = (rows.taps(y), if self.places.within_image { top * x_row } else { 0 }, 0);
        let row = (top + rows.source(y, high.start).unwrap_or(0)) * x_row;
        while at < columns.output {
            let (pixels, wide) = match whole.contains(&at) {
                true => (longest.min(whole.end - at), 0..columns.filter),
                false => (1, columns.taps(at)),
            };
            let input = row + columns.source(at, wide.start).unwrap_or(0) * channels;
            let first = Tap { input, weights: high.start * steps[0].weights + wide.start * tap_len };
            let mut run =
                Run { pieces: pixels, len: channels, pitch, taps: [high.len(), wide.len()], first, steps, origin };
            if self.places.first_wins {
                run.reverse_taps();
            }
            if is_near || columns.stride == 1 {
                (run.pieces, run.len) = (1, (pixels - 1) * pitch + channels);
            }
            if is_near {
                (fold.run)(self, &run, line);
                copy_rows(pixels, unit, line, unit * columns.stride, out, unit);
            } else {
                (fold.run)(self, &run, out);
            }
            (out, at) = (&mut out[pixels * unit..], at + pixels);
        }
    }
}
