//! What the depthwise kernels are told about the shape of their work.

use std::ops::Range;

use crate::error::AllocResult;
use crate::kernels::windows::slide::Slide;
use crate::simd::opaque;
use crate::tensor::Scratch;

/// One row of outputs.
pub struct Row {
    /// The filter rows that fall on the image.
    pub taps: Range<usize>,
    /// The input under the first of them, and its weights.
    pub x: *const f32,
    pub filter: *const f32,
    pub bias: *const f32,
    /// A row of padding, for the kernel that reads it.
    pub zeros: *const f32,
    pub out: *mut f32,
}

/// How a row of outputs is cut into tiles; the same for every row. Distances are in bytes, and are worked out here because
/// Node 20 would repeat any multiplication at each use of its result.
pub struct Tiling {
    /// For each tile: where its outputs start and how many they are. Then, for each group of taps, where the first column
    /// that exists starts and a mask of those that do.
    pub records: Scratch<[usize; 2]>,
    /// A filter row is one group of taps that share their columns, or else each tap is a group.
    pub groups: usize,
    /// From one tap's weights to the next's.
    pub pixel: usize,
    /// From one of a tile's outputs to the next.
    pub spacing: usize,
    /// From one of a tile's columns to the next.
    pub pitch: usize,
    /// From the input under one filter row to that under the next.
    pub down: usize,
}

impl Tiling {
    /// Tiles of `width` outputs, for a kernel that takes a filter row's `taps` together. They read at most 32 columns.
    #[optimize(size)]
    pub fn new(rows: &Slide, columns: &Slide, channels: usize, taps: usize, width: usize) -> AllocResult<Self> {
        let Slide { filter, stride, dilation, output, .. } = *columns;
        // Under a dilated filter, the outputs that share columns are a dilation apart.
        let (spacing, pitch, step) = if taps == 1 { (1, stride, 1) } else { (dilation, dilation, stride) };
        let (groups, phases) = (filter / taps, spacing.min(output));
        let tiles_per_phase = output.div_ceil(spacing).div_ceil(width);
        let bytes = |pixels: usize| pixels.wrapping_mul(channels * size_of::<f32>());
        let mut records = Scratch::with_lengths(&[tiles_per_phase, phases, 1 + groups])?;
        for (tile, record) in records.chunks_exact_mut(1 + groups).enumerate() {
            let first = tile / phases * width * spacing + tile % phases;
            let count = output.saturating_sub(first).div_ceil(spacing).min(width);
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
        Ok(Self { records, groups, pixel, spacing, pitch, down })
    }
}
