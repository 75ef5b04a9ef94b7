//! Products of up to 400 multiply-adds, such as batches of 3x3 or 4x4 matrices, where any set-up would dominate.
#![allow(unsafe_code)]

use std::array::from_fn;

use super::{Batches, Matrix, Size, tasks_for};
use crate::plan::Cursor;
use crate::pool;
use crate::simd::*;

const MAX_DEPTH: usize = 16;

/// In V8 on a Zen 3, a 6 x 6 x 6 product takes 90 ns here; the blocked one needs about 150 ns however small it is.
const MAX_WORK: usize = 400;

pub fn suits(size: &Size) -> bool {
    size.depth <= MAX_DEPTH && (size.rows * size.columns).saturating_mul(size.depth) <= MAX_WORK
}

pub fn tiny_product(size: &Size, left: &Matrix, right: &Matrix, batches: Batches, out: &mut [f32]) {
    let len = size.rows * size.columns;
    pool::for_pieces(out, size.batches.div_ceil(tasks_for(size.work())) * len, &|start, out| {
        let mut cursor = Cursor::at(batches.0, start / len);
        let mut strip = [f32x4::splat(0.0); MAX_DEPTH];
        for out in out.chunks_exact_mut(len) {
            let [left_at, right_at] = cursor.offsets;
            product(&left.moved(left_at), &right.moved(right_at), &mut strip[..size.depth], out);
            cursor.advance();
        }
    });
}

#[inline(always)]
fn product(left: &Matrix, right: &Matrix, strip: &mut [f32x4], out: &mut [f32]) {
    let (a, b, columns) = (left.checked_start(), right.checked_start(), right.columns);
    assert!(strip.len() == left.columns && strip.len() == right.rows && out.len() == left.rows * columns);
    for first in (0..columns).step_by(4) {
        // Lanes past the last column repeat it.
        let lanes: [usize; 4] = from_fn(|lane| (first + lane).min(columns - 1));
        // SAFETY: every row, column and depth below is within the sizes checked above.
        unsafe {
            for (k, weights) in strip.iter_mut().enumerate() {
                *weights = lanes.map(|column| *b.add(opaque(k * right.row_step) + column * right.column_step)).into();
            }
            for row in 0..left.rows {
                let (mut sum, mut at) = (f32x4::splat(0.0), row * left.row_step);
                for &weights in strip.iter() {
                    sum = mul_add(f32x4::splat(*a.add(at)), weights, sum);
                    at = opaque(at + left.column_step);
                }
                (0..4).for_each(|lane| *out.get_unchecked_mut(row * columns + lanes[lane]) = sum[lane]);
            }
        }
    }
}
