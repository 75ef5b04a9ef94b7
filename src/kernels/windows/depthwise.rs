//! Depthwise convolution of float32 images with at least four channels, which are last.
//!
//! A *tile* is up to [`PIXELS`] outputs of one row. For four channels at a time their sums stay in registers, and each
//! input *column* under the tile is loaded once for all the taps of a filter row that read it. Padding is never read: the
//! filter rows that fall on it are left out, and a mask says which columns exist.

use super::slide::Slide;
use super::{advance, cover, load, store};
use crate::error::AllocResult;
use crate::kernels::dense::activation::{Activation, clamp, prelu};
use crate::pool;
use crate::simd::*;
use crate::tensor::Scratch;

pub const LANES: usize = 4;

/// Eight sums hide the latency of two multiply-add units, and leave x86 the registers for a row of five weights.
const PIXELS: usize = 8;

/// Multiply-adds in one task.
const TASK_WORK: usize = 1 << 18;

/// The operands, whose lengths agree with the geometry.
pub struct Depthwise<'a> {
    pub x: &'a [f32],
    pub filter: &'a [f32],
    pub bias: Option<&'a [f32]>,
    pub activation: Activation<'a>,
    pub rows: Slide,
    pub columns: Slide,
    pub channels: usize,
}

/// How a row of outputs is cut into tiles; the same for every row. Distances are in bytes, and are worked out here because
/// Node 20 would repeat any multiplication at each use of its result.
struct Tiling {
    /// For each tile: where its outputs start and how many they are. Then, for each group of taps, where the first column
    /// that exists starts and a mask of those that do.
    records: Scratch<[usize; 2]>,
    /// A filter row is one group of taps that share their columns, or else each tap is a group.
    groups: usize,
    /// From one tap's weights to the next's.
    pixel: usize,
    /// From one of a tile's outputs to the next.
    spacing: usize,
    /// From one of a tile's columns to the next.
    pitch: usize,
    /// From the input under one filter row to that under the next.
    down: usize,
    kernel: Kernel,
}

type Kernel = unsafe fn(&Depthwise, &Tiling, Row);

/// One row of outputs, and the filter rows that fall on the image.
struct Row {
    /// The input under the first of them.
    x: *const f32,
    filter: *const f32,
    taps: usize,
    out: *mut f32,
}

impl Tiling {
    #[optimize(size)]
    fn new(rows: &Slide, columns: &Slide, channels: usize) -> AllocResult<Self> {
        let Slide { filter, stride, dilation, output, .. } = *columns;
        let (kernel, taps): (Kernel, usize) = match (filter, stride, dilation) {
            (3, 1, _) => (convolve_row::<3, 1>, 3),
            (3, 2, 1) => (convolve_row::<3, 2>, 3),
            (5, 1, _) => (convolve_row::<5, 1>, 5),
            (5, 2, 1) => (convolve_row::<5, 2>, 5),
            _ => (convolve_row::<1, 1>, 1),
        };
        // Under a dilated filter, the outputs that share columns are a dilation apart.
        let (spacing, pitch, step) = if taps == 1 { (1, stride, 1) } else { (dilation, dilation, stride) };
        let (groups, phases) = (filter / taps, spacing.min(output));
        let tiles_per_phase = output.div_ceil(spacing).div_ceil(PIXELS);
        let bytes = |pixels: usize| pixels.wrapping_mul(channels * size_of::<f32>());
        let mut records = Scratch::with_lengths(&[tiles_per_phase, phases, 1 + groups])?;
        for (tile, record) in records.chunks_exact_mut(1 + groups).enumerate() {
            let first = tile / phases * PIXELS * spacing + tile % phases;
            let count = output.saturating_sub(first).div_ceil(spacing).min(PIXELS);
            record[0] = [bytes(first), count];
            for (group, record) in record[1..].iter_mut().enumerate() {
                let read = if count == 0 { 0 } else { (count - 1) * step + taps };
                *record = [0, 0];
                for column in (0..read).rev().map(opaque) {
                    let at = (first * stride + group * dilation + column * pitch).wrapping_sub(columns.before);
                    if at < columns.input {
                        *record = [bytes(at), record[1] | 1 << column];
                    }
                }
            }
        }
        let [pixel, spacing, pitch, down] = [1, spacing, pitch, rows.dilation.wrapping_mul(columns.input)].map(bytes);
        Ok(Self { records, groups, pixel, spacing, pitch, down, kernel })
    }
}

impl Depthwise<'_> {
    pub fn run(&self, out: &mut [f32]) -> AllocResult<()> {
        let Self { rows, columns, channels, .. } = *self;
        let (x_row, filter_row, out_row) =
            (columns.input * channels, columns.filter * channels, columns.output * channels);
        let images = out.len() / out_row / rows.output;
        assert!(
            channels >= LANES
                && self.bias.is_none_or(|bias| bias.len() == channels)
                && self.filter.len() == rows.filter * filter_row
        );
        assert!(self.x.len() == images * rows.input * x_row && out.len() == images * rows.output * out_row);
        assert!(!matches!(self.activation, Activation::Slopes(slopes) if slopes.len() != channels));
        let tiling = Tiling::new(&rows, &columns, channels)?;
        let rows_per_task = (TASK_WORK / (rows.filter * columns.filter)).div_ceil(out_row).max(1);
        pool::for_pieces(out, rows_per_task * out_row, &|start, out| {
            for (index, out) in (start / out_row..).zip(out.chunks_exact_mut(out_row)) {
                let (image, y) = (index / rows.output, index % rows.output);
                let taps = rows.taps(y);
                let top = image * rows.input + rows.source(y, taps.start).unwrap_or(0);
                let row = Row {
                    x: self.x.as_ptr().wrapping_add(top * x_row),
                    filter: self.filter[taps.start * filter_row..].as_ptr(),
                    taps: taps.len(),
                    out: out.as_mut_ptr(),
                };
                // SAFETY: the lengths were checked above, and `taps` holds only rows of the image.
                unsafe { (tiling.kernel)(self, &tiling, row) };
                self.activation.finish(out);
            }
        });
        Ok(())
    }
}

/// Repeats `$body` for each column that a tile can have, as LLVM does not unroll a loop of this size.
macro_rules! for_columns {
    ($column:ident => $body:block) => {
        for_columns!($column, $body, 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18)
    };
    ($column:ident, $body:block, $($index:literal)+) => {{
        $({ let $column: usize = $index; $body })+
    }};
}

/// Adds `TAPS` taps of one filter row to the sums of a tile whose outputs are `STEP` columns apart.
///
/// The branch before each column also fixes the order of the multiply-adds. Without it LLVM groups them by sum, which keeps
/// more columns alive than there are registers.
///
/// # Safety
/// The columns in `mask`, which are `pitch` bytes apart from `x` on, are readable.
#[inline(always)]
#[expect(unused_assignments, reason = "nothing follows the last column")]
unsafe fn accumulate<const TAPS: usize, const STEP: usize>(
    sums: &mut [f32x4; PIXELS],
    weights: [f32x4; TAPS],
    mut x: *const f32,
    pitch: usize,
    mask: usize,
) {
    for_columns!(column => {
        if column < (PIXELS - 1) * STEP + TAPS {
            // A row of up to four outputs is common at the end of a model.
            if column == 3 * STEP + TAPS && mask >> column == 0 {
                return;
            }
            if mask & 1 << column != 0 {
                // SAFETY: the mask holds only columns of the image.
                let value = unsafe { load(x) };
                // Moved on outside the branch, Node 20 would redo all the steps so far for each column.
                x = advance(x, pitch);
                for (tap, &weight) in weights.iter().enumerate() {
                    if column >= tap && (column - tap).is_multiple_of(STEP) && (column - tap) / STEP < PIXELS {
                        let sum = &mut sums[(column - tap) / STEP];
                        *sum = mul_add(value, weight, *sum);
                    }
                }
            }
        }
    });
}

/// # Safety
/// `tiling` was made for `op`, and `row` lies within its operands.
#[inline(never)]
unsafe fn convolve_row<const TAPS: usize, const STEP: usize>(op: &Depthwise, tiling: &Tiling, row: Row) {
    let Tiling { pixel, spacing, pitch, down, .. } = *tiling;
    let groups = if TAPS == 1 { tiling.groups } else { 1 };
    for record in tiling.records.chunks_exact(1 + groups) {
        let ([first, count], columns) = (&record[0], &record[1..]);
        // SAFETY: `channel + LANES` is at most `channels`, and the tile's first `count` outputs lie within the row.
        unsafe {
            cover(
                op.channels,
                LANES,
                #[inline(always)]
                |channel| {
                    let mut sums = [op.bias.map_or(Simd::splat(0.0), |bias| load(bias.as_ptr().add(channel))); PIXELS];
                    let (mut x, mut filter) = (row.x.wrapping_add(channel), row.filter.wrapping_add(channel));
                    for _ in 0..row.taps {
                        for [start, mask] in columns {
                            let weights = std::array::from_fn(|_| {
                                let weight = load(filter);
                                filter = advance(filter, pixel);
                                weight
                            });
                            // Read each time, or V8 would keep each of its bits in a register of its own.
                            let mask = opaque_load(mask);
                            accumulate::<TAPS, STEP>(&mut sums, weights, advance(x, *start), pitch, mask);
                        }
                        x = advance(x, down);
                    }
                    match op.activation {
                        Activation::Linear | Activation::Function(_) => {}
                        Activation::Clamp { low, high } => {
                            sums = sums.map(|sum| clamp(sum, Simd::splat(low), Simd::splat(high)));
                        }
                        Activation::Slopes(slopes) => {
                            let slope = load(slopes.as_ptr().add(channel));
                            sums = sums.map(|sum| prelu(sum, slope));
                        }
                    }
                    let (mut out, count) = (advance(row.out.wrapping_add(channel), *first), opaque_load(count));
                    for (pixel, sum) in sums.into_iter().enumerate() {
                        if pixel == count {
                            break;
                        }
                        store(out.cast_mut(), sum);
                        out = advance(out, spacing);
                    }
                },
            );
        }
    }
}
