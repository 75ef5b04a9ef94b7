//! Products of a few rows with keys or values, which they stream from memory once, together. Vectors run along the width.
#![allow(unsafe_code)]

use std::array::from_fn;
use std::ops::Range;

use crate::kernels::dense::gemm::{Matrix, Target, load};
use crate::simd::*;

/// Adds `left x right` to `out`. The rows of `left` are contiguous, and so are the rows or the columns of `right`.
///
/// Lines of `right` that are read together lie far apart, so that the CPU fetches several streams from memory. That takes two
/// fifths off the time for a cache that is not in the CPU's own (Node 20 and 26, Zen 5).
#[inline(never)]
pub fn add_product(left: &Matrix, right: &Matrix, out: &mut Target) {
    let Matrix { rows: depth, columns, .. } = *right;
    assert!(left.column_step == 1 && left.columns == depth && left.rows == out.rows() && columns == out.columns());
    assert!(right.column_step == 1 || right.row_step == 1);
    let operands = Operands { left, right, starts: [left.checked_start(), right.checked_start()], out: out.raw() };
    let whole = if right.column_step == 1 { [depth, columns / 4 * 4] } else { [depth / 4 * 4, columns] };
    if whole[0] > 0 && whole[1] > 0 {
        // SAFETY: the matrices and their sizes were checked above.
        unsafe {
            if right.column_step == 1 {
                operands.sum_rows::<BAND>(0..depth / BAND);
                operands.sum_rows::<1>(depth / BAND * BAND..depth);
            } else {
                operands.dot_columns();
            }
        }
    }
    if whole != [depth, columns] {
        add_edges(left, right, whole[0], whole[1], out);
    }
}

/// Rows of the right operand that are summed in registers.
const BAND: usize = 6;

struct Operands<'a> {
    left: &'a Matrix<'a>,
    right: &'a Matrix<'a>,
    starts: [*const f32; 2],
    /// The first element, and the step between rows.
    out: (*mut f32, usize),
}

impl Operands<'_> {
    /// Adds the whole vectors of `N` runs of rows, of which `first_run` is the first.
    ///
    /// # Safety
    /// The right operand has those rows, which are contiguous and hold a vector.
    #[inline(never)]
    unsafe fn sum_rows<const N: usize>(&self, first_run: Range<usize>) {
        let (&Matrix { rows, row_step, .. }, right, spacing) = (self.left, *self.right, first_run.len());
        for first in first_run {
            for row in (0..rows).map(opaque) {
                // SAFETY: the caller's promise.
                unsafe {
                    let scales = self.starts[0].add(row * row_step + first);
                    let scales: [_; N] = from_fn(|i| f32x4::splat(*scales.add(i * spacing)));
                    let mut lines: [_; N] = from_fn(|i| self.starts[1].add((first + i * spacing) * right.row_step));
                    let (mut sums, mut vectors) = (self.out.0.add(row * self.out.1), right.columns / 4);
                    'line: loop {
                        (lines, sums) = (lines.map(opaque_pointer), opaque_pointer(sums).cast_mut());
                        for vector in 0..if N > 1 { 4 } else { 1 } {
                            let term = |sum, i: usize| mul_add(scales[i], load(lines[i].add(4 * vector)), sum);
                            let sum = (0..N).fold(load(sums.add(4 * vector)), term);
                            sums.add(4 * vector).cast::<f32x4>().write_unaligned(sum);
                            if vectors == vector + 1 {
                                break 'line;
                            }
                        }
                        let done = if N > 1 { 4 } else { 1 };
                        (lines, sums) = (lines.map(|line| line.add(4 * done)), sums.add(4 * done));
                        vectors = opaque(vectors - done);
                    }
                }
            }
        }
    }

    /// Adds the terms that make whole vectors.
    ///
    /// # Safety
    /// The right operand's columns are contiguous, and hold a vector.
    #[inline(never)]
    unsafe fn dot_columns(&self) {
        let (&Matrix { rows, row_step, .. }, right) = (self.left, *self.right);
        let spacing = right.columns.div_ceil(4);
        for first in 0..spacing {
            // Columns past the last repeat the first.
            let columns: [_; 4] =
                from_fn(|i| Some(first + i * spacing).filter(|&at| at < right.columns).unwrap_or(first));
            for row in (0..rows).map(opaque) {
                // SAFETY: the caller's promise.
                unsafe {
                    let lines = columns.map(|column| self.starts[1].add(column * right.column_step));
                    let products = dots(self.starts[0].add(row * row_step), lines, right.rows / 4 * 4);
                    let sums = columns.map(|column| self.out.0.add(row * self.out.1 + column));
                    let totals = products + f32x4::from(sums.map(|sum| *sum));
                    (0..4).for_each(|i| *sums[i] = totals[i]);
                }
            }
        }
    }
}

/// # Safety
/// `depth` is a positive multiple of 4, and the vector and each line have that many values.
#[inline(always)]
unsafe fn dots(mut vector: *const f32, mut lines: [*const f32; 4], mut depth: usize) -> f32x4 {
    let mut sums = [[f32x4::splat(0.0); 2]; 4];
    loop {
        (vector, lines, depth) = (opaque_pointer(vector), lines.map(opaque_pointer), opaque(depth));
        // The exit after each step keeps the compilers from interleaving the steps, which would spill.
        macro_rules! steps {
            ($($step:literal)*) => {$(
                for (sums, line) in sums.iter_mut().zip(lines) {
                    // SAFETY: `4 * $step < depth`, or the step before would have ended the loop.
                    sums[$step % 2] = unsafe { mul_add(load(vector.add(4 * $step)), load(line.add(4 * $step)), sums[$step % 2]) };
                }
                if depth == 4 * $step + 4 {
                    break;
                }
            )*};
        }
        steps!(0 1 2 3);
        (vector, lines, depth) = (vector.wrapping_add(16), lines.map(|line| line.wrapping_add(16)), depth - 16);
    }
    let [a, b, c, d] = transpose4(sums.map(|[a, b]| a + b));
    (a + b) + (c + d)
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
