//! The window loop for what has no float32 kernel of its own: other dtypes, dilation and the places of maxima.
//!
//! A *run* is neighbouring output pixels whose windows have the same taps on the image. Each tap of a run is one contiguous
//! stretch of the input, so vectors are full however few the channels. `run_folds` has the loops over one run.

use super::slide::Slide;
use crate::kernels::layout::copy_rows;
use crate::pool;

/// The most bytes that a fold takes at a time.
pub const VECTOR_BYTES: usize = 64;

/// Where strided pixels are at most this many bytes apart, the ones between them are computed too, and then dropped.
const NEAR_BYTES: usize = 2 * VECTOR_BYTES;
const LINE_BYTES: usize = 4096;

/// The loop over one run for one dtype, stripped of its types. It writes `len` elements, and may spoil those that follow.
#[derive(Clone, Copy)]
pub struct Fold {
    pub run: fn(&Windows, &Run, len: usize, out: &mut [u8]),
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
    /// Whether sums are divided by their number of taps.
    pub averages: bool,
    /// Whether places count from the start of each image.
    pub within_image: bool,
}

/// Distances are in elements.
pub struct Run {
    /// How many rows and columns of taps fall on the image.
    pub taps: [usize; 2],
    /// From one row of taps to the next in the input, and from one column to the next.
    pub steps: [usize; 2],
    /// Where the first of them starts in the input, and in the filter.
    pub input: usize,
    pub filter: usize,
    /// Where places count from.
    pub origin: usize,
}

impl Windows<'_> {
    #[optimize(size)]
    pub fn run(&self, fold: Fold, out: &mut [u8]) {
        let Self { rows, columns, channels, .. } = *self;
        let (unit, x_row, whole) = (channels * fold.out_width, columns.input * channels, columns.whole_windows());
        let (out_row, pitch) = (columns.output * unit, unit.saturating_mul(columns.stride));
        let steps = [rows.dilation.wrapping_mul(x_row), columns.dilation.wrapping_mul(channels)];
        let longest = match columns.stride {
            1 => usize::MAX,
            _ if pitch <= NEAR_BYTES => LINE_BYTES / pitch,
            _ => 1,
        };
        pool::for_pieces(out, (pool::TASK_BYTES / 4).next_multiple_of(out_row), &|start, mut out| {
            let mut line = [0u64; LINE_BYTES / 8];
            let line = bytemuck::cast_slice_mut(&mut line);
            for index in start / out_row..(start + out.len()) / out_row {
                let (top, y) = (index / rows.output * rows.input, index % rows.output);
                let (high, origin, mut at) = (rows.taps(y), if self.within_image { top * x_row } else { 0 }, 0);
                let row = (top + rows.source(y, high.start).unwrap_or(0)) * x_row;
                while at < columns.output {
                    let (pixels, wide) = match whole.contains(&at) {
                        true => (longest.min(whole.end - at), 0..columns.filter),
                        false => (1, columns.taps(at)),
                    };
                    let input = row + columns.source(at, wide.start).unwrap_or(0) * channels;
                    // A pooling filter is not stored, so nothing bounds its size.
                    let filter = high.start.wrapping_mul(columns.filter).wrapping_add(wide.start) * self.tap_len;
                    let run = Run { taps: [high.len(), wide.len()], steps, input, filter, origin };
                    let len = ((pixels - 1) * columns.stride + 1) * channels;
                    if len == pixels * channels {
                        (fold.run)(self, &run, len, out);
                    } else {
                        (fold.run)(self, &run, len, line);
                        copy_rows(pixels, unit, line, pitch, out, unit);
                    }
                    (out, at) = (&mut out[pixels * unit..], at + pixels);
                }
            }
        });
    }
}
