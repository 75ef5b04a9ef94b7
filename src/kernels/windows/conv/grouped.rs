//! Convolutions with too few output channels to fill a panel. A *group* of neighbouring pixels is computed as one pixel with
//! all their channels, under a wider filter that holds the real one once for each pixel and zeros elsewhere.

use super::Geometry;
use crate::error::AllocResult;
use crate::kernels::dense::all_finite;
use crate::kernels::dense::gemm::{Batches, Matrix, PANEL, Right, Store, Target, copy, gemm};
use crate::kernels::layout::copy_rows;
use crate::kernels::windows::slide::Slide;
use crate::tensor::Scratch;

/// Fewer output pixels do not repay making the filter.
const MIN_PIXELS: usize = 512;

/// Gathering an element takes as long as multiplying it by this many columns (Node 26, Zen 3).
const GATHER_COLUMNS: usize = 6;

/// How many pixels to take together, if more than one is faster.
pub fn group_size(geometry: &Geometry) -> Option<usize> {
    let [.., x] = geometry.window;
    let applies = geometry.out_channels < PANEL && geometry.in_channels > 0 && x.dilation == 1 && x.stride <= x.filter;
    if !applies || geometry.is_own_patches() || geometry.size().rows < MIN_PIXELS {
        return None;
    }
    let cost = |&pixels: &usize| {
        let run = (x.filter as u64 + (pixels as u64 - 1) * x.stride as u64) * geometry.in_channels as u64;
        let columns = (pixels * geometry.out_channels).next_multiple_of(PANEL / 2).max(3 * PANEL / 4);
        // A short run takes as long to gather as one of a panel's width.
        x.output.div_ceil(pixels) as u64 * (run * columns as u64 + run.max(PANEL as u64) * GATHER_COLUMNS as u64)
    };
    [1, 2, 4, PANEL].into_iter().filter(|&pixels| pixels <= x.output).min_by_key(cost).filter(|&pixels| pixels > 1)
}

/// Convolves, with no addend, and returns whether the result is finite. If not, it must be computed directly: a zero of
/// the wider filter may have met an infinity or a NaN that its pixel does not read.
#[optimize(size)]
pub fn convolve(
    geometry: &Geometry,
    pixels: usize,
    input: &[f32],
    filter: &[f32],
    store: &Store,
    out: &mut [f32],
) -> AllocResult<bool> {
    let Geometry { window: [z, y, x], out_channels, .. } = *geometry;
    let (stride, output) = (pixels * x.stride, x.output.div_ceil(pixels));
    let across = Slide { filter: x.filter + stride - x.stride, stride, output, ..x };
    let grouped = Geometry { window: [z, y, across], out_channels: pixels * out_channels, ..*geometry };
    let filter = widened(geometry, &grouped, filter)?;

    let size = grouped.size();
    let right = Right::Stored(Matrix::new(&filter, size.depth, size.columns));
    let multiply = |out: &mut [f32]| {
        store.repeated(out_channels, &mut |store| {
            grouped.with_patches(input, |patches| gemm(&size, &patches, &right, Batches::ONE, store, out))
        })
    };
    if x.output.is_multiple_of(pixels) {
        multiply(out);
    } else {
        let mut spare = Scratch::with_lengths(&[size.rows, size.columns])?;
        multiply(&mut spare);
        let [wanted, made] = [x.output * out_channels, output * size.columns].map(|len| len * size_of::<f32>());
        let (spare, out) = (bytemuck::cast_slice(&spare), bytemuck::cast_slice_mut(out));
        copy_rows(size.rows / output, wanted, spare, made, out, wanted);
    }
    Ok(all_finite(out))
}

/// The filter of `grouped`, in which each pixel's copy lies a stride further on than its neighbour's.
#[optimize(size)]
fn widened(geometry: &Geometry, grouped: &Geometry, filter: &[f32]) -> AllocResult<Scratch<f32>> {
    let Geometry { window: [z, y, x], in_channels, out_channels, .. } = *geometry;
    let (run, columns, lines) = (x.filter * in_channels, grouped.out_channels, z.filter * y.filter);
    let mut wide = Scratch::with_lengths(&[lines, grouped.window[2].filter, in_channels, columns])?;
    wide.fill(0.0);
    let wide_line = wide.len() / lines;
    for (line, wide) in filter.chunks(run * out_channels).zip(wide.chunks_mut(wide_line)) {
        for pixel in 0..columns / out_channels {
            let corner = &mut wide[pixel * (x.stride * in_channels * columns + out_channels)..];
            copy(&Matrix::new(line, run, out_channels), &mut Target::strided(corner, run, out_channels, columns));
        }
    }
    Ok(wide)
}
