//! float64 products with a side too short for a tile, as loops over contiguous rows or columns.

use super::strips::{Method, SIDE, by_tiles};
use super::{Matrix, Target};
use crate::kernels::reduce::walk::{indices, vectors};
use crate::simd::*;

const LANES: usize = 8;

/// The fastest method for these operands. Each gives an element the same bits, whichever block it is part of.
#[inline(never)]
#[optimize(size)]
pub fn method_for(left: &Matrix<f64>, right: &Matrix<f64>) -> Method<f64> {
    let (rows, depth, columns) = (left.rows, left.columns, right.columns);
    if rows.min(columns) < SIDE && depth >= LANES && left.column_step == 1 && right.row_step == 1 {
        by_dots
    } else if rows.min(depth) < SIDE && columns >= LANES && right.column_step == 1 {
        by_rows
    } else if columns == 1 && rows >= LANES && left.row_step == 1 {
        by_columns
    } else {
        by_tiles
    }
}

#[optimize(size)]
fn by_dots(left: &Matrix<f64>, right: &Matrix<f64>, accumulate: bool, out: &mut Target<f64>) {
    for row in 0..left.rows {
        let factors = &left.data[row * left.row_step..][..left.columns];
        for (column, slot) in out.row(row).iter_mut().enumerate() {
            *slot = dot(factors, &right.data[column * right.column_step..]) + if accumulate { *slot } else { 0.0 };
        }
    }
}

/// Each row of the result is a sum of rows of `right`.
#[inline(never)]
#[optimize(size)]
fn by_rows(left: &Matrix<f64>, right: &Matrix<f64>, accumulate: bool, out: &mut Target<f64>) {
    for row in 0..left.rows {
        let sums = out.row(row);
        if !accumulate {
            sums.fill(0.0);
        }
        for at in 0..left.columns {
            add_scaled(
                sums,
                &right.data[at * right.row_step..],
                left.data[row * left.row_step + at * left.column_step],
            );
        }
    }
}

/// Transposed, a result of one column is one row, unless there are gaps between its elements.
#[optimize(size)]
fn by_columns(left: &Matrix<f64>, right: &Matrix<f64>, accumulate: bool, out: &mut Target<f64>) {
    match out.joined(left.rows) {
        Some(mut row) => by_rows(&right.transposed(), &left.transposed(), accumulate, &mut row),
        None => by_tiles(left, right, accumulate, out),
    }
}

/// The sum of the products of `a` and the start of `b`.
#[inline(never)]
pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    let (b, whole) = (&b[..a.len()], a.len() / LANES * LANES);
    let sums = vectors(a).zip(vectors(b)).fold(f64x8::splat(0.0), |sums, (a, b)| mul_add(a, b, sums));
    let sums = sums.extract::<0, 4>() + sums.extract::<4, 4>();
    let sums = sums.extract::<0, 2>() + sums.extract::<2, 2>();
    indices(a.len() - whole).fold(sums[0] + sums[1], |sum, at| sum + a[whole + at] * b[whole + at])
}

/// Adds `factor` times the start of `values` to `sums`. It is not fused, so that the vectors round as the rest does.
#[inline(never)]
pub fn add_scaled(sums: &mut [f64], values: &[f64], factor: f64) {
    let values = &values[..sums.len()];
    let (whole, rest) = sums.as_chunks_mut::<LANES>();
    for (sum, value) in whole.iter_mut().zip(vectors(values)) {
        *sum = (f64x8::from(*sum) + value * Simd::splat(factor)).into();
    }
    let values = &values[values.len() - rest.len()..];
    indices(rest.len()).for_each(|at| rest[at] += values[at] * factor);
}
