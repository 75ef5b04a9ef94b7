//! Products of a vector and a matrix. They use each element of the matrix once, so they stream it in the order it is
//! stored and pack nothing. They read it in a few streams that lie far apart: the CPU fetches ahead in each, which it fails to
//! do for short lines side by side (twice the bytes a second, in Node 20 on a Zen 5).
#![allow(unsafe_code)]

use std::array::from_fn;
use std::mem::MaybeUninit;

use super::copy::load;
use super::split::for_each_block;
use super::{Matrix, Size, pieces, stack_floats};
use crate::simd::*;

/// Terms summed before they join the total, so that long sums do not drift.
const RUN: usize = 2048;

/// Columns that `sum_rows` takes at a time, and the most that it keeps going in memory.
const CHUNK: usize = 16;
const MAX_COLUMNS: usize = 128 * CHUNK;

/// Lines that are read side by side.
const STREAMS: usize = 4;

/// Whether the matrix's contiguous lines are long enough to fill vectors.
pub fn suits(matrix: &Matrix) -> bool {
    if matrix.row_step == 1 { matrix.rows >= 16 } else { matrix.columns >= 32 }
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
    let mut room = MaybeUninit::uninit();
    // Whole chunks, which move left until they fit and then repeat some columns.
    let width = out.len().next_multiple_of(CHUNK).min(matrix.columns / CHUNK * CHUNK);
    let start = first.min(matrix.columns - width);
    if start + width < first + out.len() {
        let (whole, rest) = out.split_at_mut(width);
        sum_rows(vector, matrix, first, whole);
        return sum_rows(vector, matrix, first + width, rest);
    }
    let sums = &mut stack_floats::<MAX_COLUMNS>(&mut room)[..width];
    let corner = matrix.checked_start().wrapping_add(start);
    let line = |row: usize| (vector[row], corner.wrapping_add(row * matrix.row_step));
    for run in pieces(0..vector.len(), RUN) {
        sums.fill(0.0);
        let spacing = run.len() / STREAMS;
        // SAFETY: each row of the matrix, which was checked above, has `width` elements from `start` on.
        unsafe {
            for row in run.start..run.start + spacing {
                add_lines::<STREAMS>(from_fn(|i| line(row + i * spacing)), sums);
            }
            for row in run.start + STREAMS * spacing..run.end {
                add_lines([line(row)], sums);
            }
        }
        for (out, sum) in out.iter_mut().zip(&sums[first - start..]) {
            *out = if run.start == 0 { *sum } else { *out + sum };
        }
    }
}

/// Adds each line, times its scale, to `sums`.
///
/// # Safety
/// `sums` is whole chunks, and each line is as long.
#[inline(always)]
unsafe fn add_lines<const R: usize>(lines: [(f32, *const f32); R], sums: &mut [f32]) {
    let (lines, mut at) = (lines.map(|(scale, line)| (Simd::<f32, CHUNK>::splat(scale), line)), 0);
    while at < sums.len() {
        // SAFETY: a chunk starts at `at` in the sums and in each line.
        unsafe {
            let place = sums.as_mut_ptr().add(at);
            let add = |sum, &(scale, line): &(_, *const f32)| mul_add(scale, load(opaque_pointer(line.add(at))), sum);
            place.cast::<Simd<f32, CHUNK>>().write_unaligned(lines.iter().fold(load(place), add));
        }
        at = opaque(at + CHUNK);
    }
}
