//! Products with a vector on one side. They use each element of the matrix once, so they stream it
//! in the order it is stored and pack nothing.

use std::array::from_fn;
use std::mem::MaybeUninit;
use std::simd::prelude::*;

use super::split::for_each_block;
use super::{Matrix, Size, pieces, scratch};
use crate::simd::mul_add;

/// Terms summed before they join the total, so that long sums do not drift.
const RUN: usize = 2048;

/// The most sums that `sum_rows` keeps going at once.
const WIDTH: usize = 2048;

/// The vector and the matrix of each batch.
type Operands<'a, 'b> = &'b (dyn Fn(usize) -> (&'a [f32], Matrix<'a>) + Sync);

/// Multiplies vectors by matrices with contiguous columns: a dot product for each column.
pub fn dot_columns(size: &Size, operands: Operands, out: &mut [f32]) {
    for_each_block(size, usize::MAX, out, &|block, out| {
        let (vector, matrix) = operands(block.batch);
        let (vector, out) = (&vector[..size.depth], out.row(0));
        let row = |i: usize| &matrix.data[(block.columns.start + i) * matrix.column_step..][..size.depth];
        let (fours, rest) = out.as_chunks_mut::<4>();
        for (i, four) in fours.iter_mut().enumerate() {
            *four = dots::<4, 8>(vector, from_fn(|j| row(4 * i + j)));
        }
        for (i, one) in rest.iter_mut().enumerate() {
            [*one] = dots::<1, 16>(vector, [row(4 * fours.len() + i)]);
        }
    });
}

#[inline(always)]
fn dots<const R: usize, const W: usize>(vector: &[f32], rows: [&[f32]; R]) -> [f32; R] {
    let whole = vector.len() / W;
    let (vectors, tail) = vector.as_chunks::<W>();
    let chunks = rows.map(|row| &row.as_chunks::<W>().0[..whole]);
    let mut totals = [0.0f64; R];
    for run in pieces(0..whole, RUN / W) {
        let mut sums = [Simd::<f32, W>::splat(0.0); R];
        for at in run.start..run.end.min(whole) {
            for (sum, row) in sums.iter_mut().zip(chunks) {
                *sum = mul_add(vectors[at].into(), row[at].into(), *sum);
            }
        }
        for (total, sum) in totals.iter_mut().zip(sums) {
            let sum: f32x4 = sum.as_array().as_chunks().0.iter().map(|&four| f32x4::from(four)).sum();
            *total += f64::from((sum[0] + sum[2]) + (sum[1] + sum[3]));
        }
    }
    for (at, &value) in (whole * W..).zip(tail) {
        for (total, row) in totals.iter_mut().zip(rows) {
            *total += f64::from(value * row[at]);
        }
    }
    totals.map(|total| total as f32)
}

/// Multiplies vectors by matrices with contiguous rows: sums the rows, each scaled by its element of the vector.
pub fn sum_rows(size: &Size, operands: Operands, out: &mut [f32]) {
    for_each_block(size, WIDTH, out, &|block, out| {
        let (vector, matrix) = operands(block.batch);
        let out = out.row(0);
        let mut sums = MaybeUninit::uninit();
        let sums = &mut scratch::<WIDTH>(&mut sums)[..out.len()];
        let row = |i: usize| &matrix.data[i * matrix.row_step..][block.columns.clone()];
        out.fill(0.0);
        for run in pieces(0..size.depth, RUN) {
            sums.fill(0.0);
            let (eights, rest) = vector[run.clone()].as_chunks::<8>();
            for (i, &eight) in eights.iter().enumerate() {
                add_scaled(sums, eight, from_fn(|j| row(run.start + 8 * i + j)));
            }
            for (i, &one) in rest.iter().enumerate() {
                add_scaled(sums, [one], [row(run.end - rest.len() + i)]);
            }
            add_scaled(out, [1.0], [sums]);
        }
    });
}

#[inline(never)]
fn add_scaled<const R: usize>(sums: &mut [f32], scales: [f32; R], rows: [&[f32]; R]) {
    let (vectors, tail) = sums.as_chunks_mut::<8>();
    let whole = vectors.len();
    let chunks = rows.map(|row| &row.as_chunks::<8>().0[..whole]);
    for (at, sum) in vectors.iter_mut().enumerate() {
        let add = |sum, (scale, row): (f32, &[[f32; 8]])| mul_add(f32x8::splat(scale), row[at].into(), sum);
        *sum = scales.into_iter().zip(chunks).fold(f32x8::from(*sum), add).into();
    }
    for (at, sum) in (whole * 8..).zip(tail) {
        *sum += scales.iter().zip(rows).map(|(scale, row)| scale * row[at]).sum::<f32>();
    }
}
