//! Skips the terms of a product that are zero in all the rows of a tile.
//!
//! After a `relu` about half of a network's values are zero, and neighbouring pixels have their zeros in the same channels.
//! The other terms are summed in the usual order, so the result has the same bits as [`multiply`]'s.
#![allow(unsafe_code)]

use std::array::from_fn;
use std::marker::PhantomData;
use std::mem::MaybeUninit;
use std::ops::Range;

use super::copy::load;
use super::tile::{MAX_DEPTH, addend_start, store_tile};
use super::{Matrix, PANEL, Panels, Store, Target, multiply, pieces, stack_floats};
use crate::simd::*;

/// Rows in a tile.
const ROWS: usize = 4;

/// A term is one value from each row, and then where its weights start in a panel, in bytes.
const TERM: usize = ROWS + 1;

const TERM_BYTES: i32 = size_of::<[f32; TERM]>() as i32;

/// Shallower products spend too much of their time outside the loop over terms.
const MIN_DEPTH: usize = 32;

/// Whether one tile's rows, from the middle of `left`, share enough zeros to repay listing the other terms.
///
/// Only x86 was measured. Arm needs twice as many sums in flight as this tile has.
#[inline(never)]
pub fn suits(left: &Matrix, columns: usize) -> bool {
    let (depth, panels) = (left.columns, columns / PANEL);
    if depth < MIN_DEPTH || panels < 3 || left.rows < ROWS || !is_x86() {
        return false;
    }
    let (sample, mut zeros) = (Rows::new(left, (left.rows - ROWS) / 2), i32x4::splat(0));
    let mut end = 4;
    while end <= depth {
        // SAFETY: the columns end within the rows.
        zeros -= unsafe { sample.at(end - 4) }.1;
        end = opaque(end + 4);
    }
    zeros.reduce_sum() as usize >= depth / 16 + depth * 3 / 4 / panels
}

/// Like [`multiply`], for a `left` that [`suits`]. `right` must be finite, as zero times an infinity or NaN is NaN.
#[inline(never)]
pub fn multiply_sparse(left: &Matrix, right: Panels, store: &Store, out: &mut Target) {
    let mut room = MaybeUninit::uninit();
    let room = stack_floats::<{ MAX_DEPTH * TERM }>(&mut room);
    let (rows, columns) = (out.rows(), out.columns());
    let densely = |out: &mut Target, rows: Range<usize>, columns: Range<usize>| {
        if !columns.is_empty() {
            let (left, store) = (left.block(rows.clone(), 0..left.columns), store.skip(rows.start, columns.start));
            multiply(&left, right.skip(0, columns.start), &store, &mut out.block(rows, columns));
        }
    };
    let whole = columns / PANEL * PANEL;
    for group in pieces(0..rows, ROWS) {
        let terms = Terms::list(&Rows::new(left, group.start), room);
        let done = terms.sweep(right, &store.skip(group.start, 0), &mut out.block(group.clone(), 0..whole));
        store.finish(&mut out.block(group.clone(), 0..done));
        densely(out, group, done..whole);
    }
    densely(out, 0..rows, whole..columns);
}

/// The rows of a tile, each of `depth` values.
struct Rows<'a> {
    starts: [*const f32; ROWS],
    depth: usize,
    borrow: PhantomData<&'a [f32]>,
}

impl<'a> Rows<'a> {
    /// Rows past the last of `left` repeat the last.
    #[inline(never)]
    #[optimize(size)]
    fn new(left: &Matrix<'a>, first: usize) -> Self {
        assert!(left.column_step == 1 && left.rows > 0 && (4..=MAX_DEPTH).contains(&left.columns));
        let start = left.checked_start();
        let starts = from_fn(|i| start.wrapping_add((first + i).min(left.rows - 1) * left.row_step));
        Self { starts, depth: left.columns, borrow: PhantomData }
    }

    /// Four columns of each row, and which of those columns are all zeros.
    ///
    /// # Safety
    /// `column + 4` is at most the depth.
    #[inline(always)]
    unsafe fn at(&self, column: usize) -> ([f32x4; ROWS], i32x4) {
        // SAFETY: the caller's promise.
        let values = self.starts.map(|start| unsafe { load(start.add(column)) });
        let bits = values.iter().fold(u32x4::splat(0), |bits, row: &f32x4| bits | row.to_bits());
        (values, bits.simd_eq(Simd::splat(0)).to_simd())
    }
}

/// One or more terms, whose weights lie within a panel of `depth` rows.
struct Terms<'a> {
    values: &'a [f32],
    depth: usize,
}

impl<'a> Terms<'a> {
    #[inline(always)]
    fn list(rows: &Rows, room: &'a mut [f32]) -> Self {
        /// From `n` on, what moves to the next term in the last `n` lanes and stays put in the others.
        static STEPS: [i32; 8] = [0, 0, 0, 0, TERM_BYTES, TERM_BYTES, TERM_BYTES, TERM_BYTES];
        let (mut term, mut done) = (room[..rows.depth * TERM].as_mut_ptr(), 0);
        while done < rows.depth {
            // The last four columns move back to end with the row, and those seen before are skipped.
            let end = rows.depth.min(done + 4);
            // SAFETY: the columns end within the rows, and each one before them took at most one term's room.
            unsafe {
                let (values, are_zero) = rows.at(end - 4);
                let steps = STEPS.as_ptr().add(end - done).cast::<i32x4>().read_unaligned() & !are_zero;
                // Every term is written, and one to skip is then overwritten, as a branch here could not be predicted.
                for (i, column) in transpose4(values).into_iter().enumerate() {
                    term.cast::<f32x4>().write_unaligned(column);
                    *term.add(ROWS).cast() = ((end - 4 + i) * size_of::<[f32; PANEL]>()) as u32;
                    term = term.byte_add(steps[i] as usize);
                }
            }
            done = opaque(end);
        }
        let len = (term.addr() - room.as_ptr().addr()) / size_of::<f32>();
        Self { values: &room[..len.max(TERM)], depth: rows.depth }
    }

    /// Fills whole panels of `out`, and returns how many columns it did. It stops at a sum of -0, which a skipped term might
    /// have turned into +0.
    #[inline(never)]
    fn sweep(&self, right: Panels, store: &Store, out: &mut Target) -> usize {
        let (rows, columns) = (out.rows(), out.columns());
        assert!(rows > 0 && columns.is_multiple_of(PANEL));
        assert!((columns / PANEL - 1) * right.panel_step + self.depth * PANEL <= right.data.len());
        let addend = addend_start(store, out);
        let (target, target_step) = out.raw();
        let offsets: [_; ROWS] = from_fn(|i| opaque(i.min(rows - 1) * target_step));
        let (mut panel, mut column) = (right.data.as_ptr(), 0);
        while column < columns {
            // SAFETY: the assertions put the panel's `depth` rows, and a panel's width from `column` of each row of the
            // target and the addend, in bounds.
            unsafe {
                let sums = self.sum(store.bias_at(column), panel);
                let least = sums
                    .iter()
                    .fold(sums[0].to_bits().cast(), |least: i32x8, sum| least.simd_min(sum.to_bits().cast()));
                if any(least.simd_eq(Simd::splat(i32::MIN))) {
                    break;
                }
                store_tile(sums, store, addend, target, offsets, column);
            }
            panel = panel.wrapping_add(right.panel_step);
            column += PANEL;
        }
        column
    }

    /// # Safety
    /// `panel` has `self.depth` rows.
    #[inline(always)]
    unsafe fn sum(&self, start: f32x8, panel: *const f32) -> [f32x8; ROWS] {
        let (mut sums, mut term, mut left) = ([start; ROWS], self.values.as_ptr(), self.values.len() / TERM);
        loop {
            term = opaque_pointer(term);
            // As in the dense tile, the exit after each step keeps LLVM from reordering the steps.
            macro_rules! steps {
                ($($step:literal)*) => {$(
                    // SAFETY: `$step < left`, and the term's weights lie within the panel.
                    unsafe {
                        let weights = load(panel.byte_add(*term.add($step * TERM + ROWS).cast::<u32>() as usize));
                        for (i, sum) in sums.iter_mut().enumerate() {
                            *sum = mul_add(Simd::splat(*term.add($step * TERM + i)), weights, *sum);
                        }
                    }
                    if left == $step + 1 {
                        return sums;
                    }
                )*};
            }
            steps!(0 1 2 3);
            (term, left) = (term.wrapping_add(4 * TERM), left - 4);
        }
    }
}
