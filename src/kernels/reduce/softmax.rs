//! `softmax` and `logSoftmax` along rows of `float32`.

use super::argmax::peak;
use super::fold::{ROW_SPAN, SUMS};
use super::short_rows::{Tile, are_short, for_tiles};
use super::walk::{indices, steps};
use super::{Extent, results_per_task};
use crate::kernels::elementwise::math::{exp_nonpositive, log};
use crate::pool;
use crate::simd::*;

const LANES: usize = 16;

/// Rows go through each step in batches of up to this many elements, so that short rows overlap in the CPU.
const BATCH: usize = 2048;

/// Writes each row's probabilities, or their logarithms.
pub fn softmax(extent: Extent, logarithm: bool, src: &[f32], dst: &mut [f32]) {
    let len = extent.len;
    // Tasks are sized in bytes, and an exponential takes as long as moving about 16 of them.
    let piece = results_per_task(len.saturating_mul(16)) * len;
    pool::for_pieces(dst, piece, &|start, dst| {
        let src = &src[start..][..dst.len()];
        if len < LANES || are_short(extent, size_of::<f32>(), 2 * LANES) {
            return for_tiles(bytemuck::cast_slice(src), len, size_of::<f32>(), &mut |tile| {
                down_columns(tile, logarithm);
                tile.store(bytemuck::cast_slice_mut(dst));
            });
        }
        let batch = (BATCH / len).clamp(1, LANES) * len;
        for (src, dst) in src.chunks(batch).zip(dst.chunks_mut(batch)) {
            along_rows(len, logarithm, src, dst);
        }
    });
}

/// What turns exponentials with these sums into results: a factor, or for logarithms a term to subtract.
#[inline(never)]
fn normalisers(sums: [f32; LANES], logarithm: bool) -> [f32; LANES] {
    if !logarithm {
        return (constant(&1.0) / f32x16::from(sums)).into();
    }
    log(sums.into()).into()
}

/// Takes up to [`LANES`] rows, each of at least [`LANES`] elements.
fn along_rows(len: usize, logarithm: bool, src: &[f32], dst: &mut [f32]) {
    let (mut peaks, mut sums) = ([0.0; LANES], [1.0; LANES]);
    for (row, top) in src.chunks(len).zip(&mut peaks) {
        *top = peak::<f32, LANES, 4>(row, 0.0);
    }
    for ((row, out), &top) in src.chunks(len).zip(dst.chunks_mut(len)).zip(&peaks) {
        map(
            row,
            out,
            #[inline(always)]
            |x| exp_nonpositive(x - Simd::splat(top)),
        );
    }
    if len <= ROW_SPAN {
        SUMS[0].whole_rows(bytemuck::cast_slice(dst), len, bytemuck::cast_slice_mut(&mut sums[..src.len() / len]));
    } else {
        dst.chunks(len).zip(&mut sums).for_each(|(row, total)| *total = long_sum(row));
    }
    let normalisers = normalisers(sums, logarithm);
    for (i, (row, out)) in src.chunks(len).zip(dst.chunks_mut(len)).enumerate() {
        let (top, normaliser) = (f32x16::splat(peaks[i]), f32x16::splat(normalisers[i]));
        if logarithm {
            map(row, out, |x| x - top - normaliser);
        } else {
            let last = f32x16::from_slice(&out[len - LANES..]) * normaliser;
            let chunks = out.as_chunks_mut().0;
            indices(chunks.len()).for_each(|i| chunks[i] = (f32x16::from(chunks[i]) * normaliser).into());
            last.copy_to_slice(&mut out[len - LANES..]);
        }
    }
}

fn long_sum(row: &[f32]) -> f32 {
    let span_sum = |span: &[f32]| {
        let mut total = 0f32;
        SUMS[0].whole_rows(bytemuck::cast_slice(span), span.len(), bytemuck::bytes_of_mut(&mut total));
        f64::from(total)
    };
    row.chunks(ROW_SPAN).map(span_sum).sum::<f64>() as f32
}

/// The last vector moves back to overlap its neighbour.
#[inline(always)]
fn map(row: &[f32], out: &mut [f32], function: impl Fn(f32x16) -> f32x16) {
    let last = row.len() - LANES;
    for at in steps(0, row.len(), LANES).map(|at| at.min(last)) {
        function(Simd::from_slice(&row[at..])).copy_to_slice(&mut out[at..]);
    }
}

/// Like [`along_rows`], in place, for a transposed tile in which each row has one lane.
fn down_columns(tile: &mut Tile, logarithm: bool) {
    let (len, step) = (tile.len, tile.stride / LANES);
    let vectors = bytemuck::cast_slice_mut::<u8, [f32; LANES]>(tile.bytes);
    for first in 0..tile.rows.div_ceil(LANES) {
        let places = steps(first, len * step, step);
        let top = places.clone().fold(constant(&f32::NEG_INFINITY), |top, at| pmax(top, vectors[at].into()));
        let mut sums = f32x16::splat(0.0);
        for at in places.clone() {
            let shifted = f32x16::from(vectors[at]) - top;
            vectors[at] = shifted.into();
            let exponential = exp_nonpositive(shifted);
            sums += exponential;
            if !logarithm {
                vectors[at] = exponential.into();
            }
        }
        let normaliser = f32x16::from(normalisers(sums.into(), logarithm));
        for at in places {
            let x = f32x16::from(vectors[at]);
            vectors[at] = if logarithm { x - normaliser } else { x * normaliser }.into();
        }
    }
}
