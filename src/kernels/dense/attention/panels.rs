//! Products with a panel of eight queries, on the tile of `matMul`. Keys and values are its left operand, so they are read in
//! place, whatever their layout.

use crate::kernels::dense::gemm::{Addend, Matrix, PANEL, Panels, Store, Target, multiply, multiply_transposed};
use crate::simd::*;

/// Adds `left x panel` to `out`, or if not `adds`, overwrites it. The rows or the columns of `left` are contiguous.
#[inline(never)]
pub fn product(left: &Matrix, panel: &[f32], adds: bool, out: &mut [f32]) {
    let store = Store { addend: if adds { Addend::Target } else { Addend::Nothing }, ..Store::PLAIN };
    let tiled = match left.column_step {
        _ if left.columns == 0 => 0,
        1 => left.rows,
        _ => left.rows / 4 * 4,
    };
    if tiled > 0 {
        let multiply = if left.column_step == 1 { multiply } else { multiply_transposed };
        multiply(left, Panels::new(panel, left.columns), &store, &mut Target::new(out, tiled, PANEL));
    }
    if tiled < left.rows {
        let rest = &mut out[tiled * PANEL..left.rows * PANEL];
        if !adds {
            rest.fill(0.0);
        }
        add_by_rows(left, tiled, panel, false, rest);
    }
}

/// Adds the product of `left`, from row `first` on, to `out`. With `skips_zeros`, a zero of `panel` cancels even a NaN.
#[inline(never)]
pub fn add_by_rows(left: &Matrix, first: usize, panel: &[f32], skips_zeros: bool, out: &mut [f32]) {
    let skipped = f32x8::splat(if skips_zeros { 0.0 } else { f32::NAN });
    for (row, out) in (first..left.rows).zip(out.as_chunks_mut::<PANEL>().0) {
        let mut sums = f32x8::from(*out);
        for (column, &weights) in panel.as_chunks().0[..left.columns].iter().enumerate() {
            let (value, weights) = (left.data[row * left.row_step + column * left.column_step], f32x8::from(weights));
            sums = blend(weights.simd_eq(skipped), sums, mul_add(Simd::splat(value), weights, sums));
        }
        *out = sums.into();
    }
}
