//! Products of a few rows with keys or values, which they stream from memory once, together. Vectors run along the width.
#![allow(unsafe_code)]

use std::array::from_fn;

use crate::kernels::dense::gemm::{Matrix, Target, load};
use crate::simd::*;

/// Adds `left x right` to `out`. The rows of `left` are contiguous, and so are the rows or the columns of `right`.
pub fn add_product(left: &Matrix, right: &Matrix, out: &mut Target) {
    assert!(left.column_step == 1 && left.columns == right.rows);
    assert!(left.rows == out.rows() && right.columns == out.columns());
    if right.column_step == 1 { sum_rows(left, right, out) } else { dot_columns(left, right, out) }
}

#[inline(never)]
fn dot_columns(left: &Matrix, right: &Matrix, out: &mut Target) {
    let (depth, columns) = (left.columns / 8 * 8, right.columns / 4 * 4);
    assert!(right.row_step == 1);
    let (rows, lines) = (left.checked_start(), right.checked_start());
    for column in (0..columns).step_by(4) {
        let lines: [_; 4] = from_fn(|i| lines.wrapping_add((column + i) * right.column_step));
        for row in 0..left.rows {
            let (vector, mut sums, mut at) = (rows.wrapping_add(row * left.row_step), [f32x8::splat(0.0); 4], 0);
            while at < depth {
                // SAFETY: `at + 8 <= depth`, and both matrices were checked above.
                let read = |line: *const f32| unsafe { load(opaque_pointer(line.add(at))) };
                let values = read(vector);
                sums = from_fn(|i| mul_add(values, read(lines[i]), sums[i]));
                at = opaque(at + 8);
            }
            let [a, b, c, d]: [f32x4; 4] =
                transpose4(sums.map(|sum| register::<f32, 4, _, _>(sum, 0) + register(sum, 1)));
            let out = &mut out.row(row)[column..];
            (f32x4::from_slice(out) + ((a + b) + (c + d))).copy_to_slice(out);
        }
    }
    add_edges(left, right, depth, columns, out);
}

/// Rows of `right` that are summed in registers.
const BAND: usize = 8;

#[inline(never)]
fn sum_rows(left: &Matrix, right: &Matrix, out: &mut Target) {
    let (depth, columns) = (left.columns, right.columns / 16 * 16);
    let lines = right.checked_start();
    for first in (0..depth).step_by(BAND) {
        for row in 0..left.rows {
            let scales = &left.data[row * left.row_step..][first..depth.min(first + BAND)];
            for (chunk, slot) in out.row(row).as_chunks_mut().0.iter_mut().enumerate() {
                let mut sum = f32x16::from(*slot);
                let mut from = lines.wrapping_add(first * right.row_step + chunk * 16);
                for &scale in scales {
                    from = opaque_pointer(from);
                    // SAFETY: the chunk lies within a row of `right`, which was checked above.
                    sum = mul_add(Simd::splat(scale), unsafe { load(from) }, sum);
                    from = from.wrapping_add(right.row_step);
                }
                *slot = sum.into();
            }
        }
    }
    add_edges(left, right, depth, columns, out);
}

/// Adds the terms that lie past the first `depth` rows or the first `columns` columns of `right`.
#[inline(never)]
#[optimize(size)]
fn add_edges(left: &Matrix, right: &Matrix, depth: usize, columns: usize, out: &mut Target) {
    for column in if depth < right.rows { 0 } else { columns }..right.columns {
        for row in 0..left.rows {
            let term = |at: usize| {
                left.data[row * left.row_step + at] * right.data[at * right.row_step + column * right.column_step]
            };
            let first = if column < columns { depth } else { 0 };
            out.row(row)[column] += (first..right.rows).map(opaque).map(term).sum::<f32>();
        }
    }
}
