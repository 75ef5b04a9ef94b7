//! Products of a vector and a matrix. They use each element of the matrix once, so they stream it in the order it is
//! stored and pack nothing. They read it in a few streams that lie far apart: the CPU fetches ahead in each, which it fails to
//! do for short lines side by side (twice the bytes a second, in Node 20 on a Zen 5).
#![allow(unsafe_code)]

use std::array::from_fn;
use std::mem::MaybeUninit;

use arrayvec::ArrayVec;

use super::copy::load;
use super::split::for_each_block;
use super::{Matrix, Size, pieces, stack_floats};
use crate::simd::*;

/// Terms summed before they join the total, so that long sums do not drift.
const RUN: usize = 2048;

/// Columns summed in registers by `sum_rows`, and the most that it keeps going in memory.
const CHUNK: usize = 32;
const MAX_COLUMNS: usize = 64 * CHUNK;

/// Columns that `dot_columns` reads side by side.
const STREAMS: usize = 4;
/// Rows that `sum_rows` reads side by side. With 4, the running sums in memory slow a matrix that is in the cache by half.
const BAND: usize = 8;

/// Whether the matrix's contiguous lines are long enough to fill vectors.
pub fn suits(matrix: &Matrix) -> bool {
    if matrix.row_step == 1 { matrix.rows >= 16 } else { matrix.columns >= CHUNK }
}

/// Multiplies each batch's contiguous row by its matrix, which [`suits`].
pub fn vector_product<'a>(
    batches: usize,
    operands: &(dyn Fn(usize) -> (Matrix<'a>, Matrix<'a>) + Sync),
    out: &mut [f32],
) {
    let Matrix { rows: depth, columns, .. } = operands(0).1;
    for_each_block(&Size { batches, rows: 1, depth, columns }, MAX_COLUMNS, out, &|block, out| {
        let (vector, matrix) = operands(block.batch);
        let kernel = if matrix.row_step == 1 { dot_columns } else { sum_rows };
        kernel(&vector.data[..depth], &matrix, block.columns.start, out.row(0));
    });
}

/// For contiguous columns: a dot product with each, from column `first` on.
fn dot_columns(vector: &[f32], matrix: &Matrix, first: usize, out: &mut [f32]) {
    let column = |i: usize| &matrix.data[(first + i) * matrix.column_step..][..vector.len()];
    let spacing = out.len() / STREAMS;
    for i in 0..spacing {
        let sums = dots::<STREAMS, 8>(vector, from_fn(|j| column(i + j * spacing)));
        sums.into_iter().enumerate().for_each(|(j, sum)| out[i + j * spacing] = sum);
    }
    for (i, one) in out.iter_mut().enumerate().skip(STREAMS * spacing) {
        [*one] = dots::<1, 16>(vector, [column(i)]);
    }
}

/// The dot products of `vector` with `R` lines of its length, `W` terms at a time.
#[inline(always)]
fn dots<const R: usize, const W: usize>(vector: &[f32], lines: [&[f32]; R]) -> [f32; R] {
    let whole = vector.len() / W * W;
    let mut totals = [0.0f64; R];
    for run in pieces(0..whole, RUN) {
        let (mut sums, mut at) = ([Simd::<f32, W>::splat(0.0); R], run.start);
        while at < run.end {
            // SAFETY: `at + W <= whole`, which is within the vector and each line.
            let read = |line: &[f32]| unsafe { load(opaque_pointer(line.as_ptr().add(at))) };
            let values = read(vector);
            sums = from_fn(|i| mul_add(values, read(lines[i]), sums[i]));
            at = opaque(at + W);
        }
        for (total, sum) in totals.iter_mut().zip(sums) {
            let sum = (1..W / 4).fold(register(sum, 0), |four: f32x4, i| four + register(sum, i));
            *total += f64::from((sum[0] + sum[2]) + (sum[1] + sum[3]));
        }
    }
    for at in (whole..vector.len()).map(opaque) {
        totals = from_fn(|i| totals[i] + f64::from(vector[at] * lines[i][at]));
    }
    totals.map(|total| total as f32)
}

/// For contiguous rows: their sum, each scaled by its element of the vector, from column `first` on.
fn sum_rows(vector: &[f32], matrix: &Matrix, first: usize, out: &mut [f32]) {
    assert!(matrix.column_step == 1 && matrix.rows == vector.len() && matrix.columns >= CHUNK);
    let start = matrix.checked_start();
    let mut room = MaybeUninit::uninit();
    let sums = &mut stack_floats::<MAX_COLUMNS>(&mut room).as_chunks_mut::<CHUNK>().0[..out.len().div_ceil(CHUNK)];
    // The last chunk moves left until it fits, and repeats some columns.
    let column_of = |chunk: usize| (first + chunk * CHUNK).min(matrix.columns - CHUNK);
    for run in pieces(0..vector.len(), RUN) {
        sums.as_flattened_mut().fill(0.0);
        let spacing = run.len().div_ceil(BAND);
        for top in run.start..run.start + spacing {
            let band: ArrayVec<f32, BAND> = vector[top..run.end].iter().step_by(spacing).copied().collect();
            for (chunk, slot) in sums.iter_mut().enumerate() {
                let mut sum = Simd::from_array(*slot);
                let mut from = start.wrapping_add(top * matrix.row_step + column_of(chunk));
                for &scale in &band {
                    from = opaque_pointer(from);
                    // SAFETY: the chunk lies within a row of the matrix, which was checked above.
                    sum = mul_add(Simd::splat(scale), unsafe { load(from) }, sum);
                    from = from.wrapping_add(spacing * matrix.row_step);
                }
                *slot = sum.to_array();
            }
        }
        for (chunk, out) in out.chunks_mut(CHUNK).enumerate() {
            let sums = &sums[chunk][first + chunk * CHUNK - column_of(chunk)..];
            for (out, sum) in out.iter_mut().zip(sums) {
                *out = if run.start == 0 { *sum } else { *out + sum };
            }
        }
    }
}
